//! Clients for real gear.

mod epoch;
pub mod indi;
mod link;
pub mod phd2;

pub use epoch::Epoch;
