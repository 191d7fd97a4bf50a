//! The operator guide as an agent skill.

use std::io::{self, Cursor, Write};

use trust::guide;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Also the name of its folder, as the format requires.
pub const NAME: &str = "nightwarden";
pub const FILE: &str = "SKILL.md";

/// An agent reads this alone to decide whether to load the rest.
const DESCRIPTION: &str = "How to operate a telescope rig safely through the Nightwarden MCP tools. Use it before \
    calling any of them, and whenever the person asks about their telescope, mount, camera, guiding, \
    tonight's targets or an imaging run.";

pub fn text() -> String {
    format!("---\nname: {NAME}\ndescription: {DESCRIPTION}\n---\n\n{}", body())
}

/// Without the header that makes it a skill.
pub fn body() -> String {
    let instructions = guide::instructions();
    let opening = instructions.lines().next().unwrap_or_default();
    let rules: String = guide::rules().iter().map(|rule| format!("- {rule}\n")).collect();
    format!("# Operating a Nightwarden rig\n\n{opening}\n\n{rules}")
}

/// The skill's folder, in the form that assistants take as an upload.
pub fn zip() -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(format!("{NAME}/{FILE}"), SimpleFileOptions::default().unix_permissions(0o644))?;
    archive.write_all(text().as_bytes())?;
    Ok(archive.finish()?.into_inner())
}
