//! The all-sky picture.
