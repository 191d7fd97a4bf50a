//! The router, driven in process on the simulator and a real store. Time is paused throughout.
#![cfg(test)]

mod approvals;
mod bad_input;
mod every_route;
mod guardian;
mod harness;
mod import;
mod library;
mod manual;
mod mcp;
mod network;
mod owner_api;
mod planning;
mod pushes;
mod routines;
mod run;
mod setup;
mod sign_in;
