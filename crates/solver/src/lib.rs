//! Plate solving.
