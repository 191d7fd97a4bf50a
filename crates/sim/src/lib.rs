//! The simulated rig and its faults.
