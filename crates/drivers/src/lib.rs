//! Clients for real gear.

mod epoch;
pub mod indi;

pub use epoch::Epoch;
