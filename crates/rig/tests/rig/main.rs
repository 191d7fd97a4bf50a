#![cfg(test)]

mod approvals;
mod autofocus;
mod autopilot;
mod bench;
mod centering;
mod checks;
mod dial;
mod guardian;
mod guiding;
mod halting;
mod limits;
mod moves;
mod planning;
mod position;
mod readings;
mod receipts;
mod runs;
