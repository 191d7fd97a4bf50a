//! The binary, run as its users run it, on loopback ports that the system picks.
#![cfg(test)]

mod command_line;
mod configuration;
mod daemon;
mod frames;
mod inspect;
mod lifecycle;
mod restarts;
mod runs;
