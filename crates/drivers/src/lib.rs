//! Clients for real gear.

mod epoch;
pub mod indi;
mod link;
pub mod phd2;
mod program;

pub use epoch::Epoch;
pub use program::Program;
