//! Clients for real gear.

pub mod all_sky;
pub mod alpaca;
mod epoch;
pub mod indi;
mod link;
pub mod phd2;
mod program;
pub mod survey;

pub use epoch::Epoch;
pub use program::Program;
