//! The sequence format and the importers, through the crate's public interface.
#![cfg(test)]

mod ekos;
mod horizons;
mod manifest;
mod nina;
mod own_format;
mod properties;
mod reading;
mod target_lists;
mod times;
