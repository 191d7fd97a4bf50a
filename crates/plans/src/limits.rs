//! How large a plan may be. Below these, reading takes time in proportion to the file's length.

/// Of one file, and again of all the queues that a scheduler list names.
pub const MOST_BYTES: usize = 8 << 20;
/// Of N.I.N.A. containers and XML elements.
pub const MOST_NESTING: usize = 32;
/// N.I.N.A. instructions, conditions and triggers, counted each time that a reference leads to them.
pub const MOST_INSTRUCTIONS: usize = 50_000;
pub const MOST_TARGETS: usize = 5_000;
/// Of `before`, and again of `after`.
pub const MOST_COMMANDS: usize = 20;
/// Rows of frames in one target.
pub const MOST_ROWS: usize = 200;
/// Rows of frames in all the targets together.
pub const MOST_ROWS_IN_ALL: usize = 20_000;
/// Frames in one row.
pub const MOST_FRAMES: u32 = 1_000_000;
pub const MOST_SECONDS: f64 = 86_400.0;
pub const MOST_NAME_CHARACTERS: usize = 300;
pub const MOST_HORIZON_POINTS: usize = 10_000;
/// Lines of `skipped`. A last line counts the rest.
pub const MOST_SKIPPED: usize = 1_000;
