#![cfg(test)]

mod alignment;
mod approvals;
mod autofocus;
mod autopilot;
mod bench;
mod centering;
mod checks;
mod dial;
mod equipment;
mod guardian;
mod guiding;
mod halting;
mod limits;
mod mount_kinds;
mod moves;
mod planning;
mod position;
mod readings;
mod receipts;
mod runs;
