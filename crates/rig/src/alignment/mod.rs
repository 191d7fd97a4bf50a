//! Polar alignment.
