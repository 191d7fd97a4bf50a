//! The data folder: SQLite and the journal's hash chain.
