//! The owner's controls.
