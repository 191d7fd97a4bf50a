#![cfg(test)]

mod approvals;
mod autopilot;
mod bench;
mod checks;
mod dial;
mod halting;
mod limits;
mod moves;
mod position;
mod readings;
mod receipts;
