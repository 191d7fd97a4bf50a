//! An all-sky picture from a URL or a file.
