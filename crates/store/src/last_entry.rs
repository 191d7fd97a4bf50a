//! When the journal was last written, read without touching the folder.

use std::path::Path;

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};

use crate::DATABASE;

/// The latest of the last entries, as a rig that started on a wrong clock has since written more.
pub fn last_journalled(data: &Path) -> Option<Timestamp> {
    let path = data.join(DATABASE).canonicalize().ok()?;
    // Even a reader leaves files beside a database that nobody has open, unless it is called immutable.
    let is_closed = !path.with_file_name(format!("{DATABASE}-wal")).exists();
    let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{name}?immutable={}", u8::from(is_closed));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let query = "SELECT max(time) FROM (SELECT time FROM journal ORDER BY id DESC LIMIT 100)";
    let database = Connection::open_with_flags(uri, flags).ok()?;
    database.query_row(query, [], |row| row.get::<_, String>(0)).ok()?.parse().ok()
}
