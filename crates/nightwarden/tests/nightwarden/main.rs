//! The binary, run as its users run it, on loopback ports that the system picks.
#![cfg(test)]

mod command_line;
mod configuration;
mod daemon;
mod doctor;
mod frames;
mod inspect;
mod lifecycle;
mod mock_indi;
mod reach;
mod restarts;
mod runs;
mod setup;
mod setup_in_app;
