//! Putting a new configuration in the old one's place, whole or not at all.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use super::Plan;
use super::edit::edited;
use crate::config::{Config, Source, is_missing};

/// A configuration that the daemon would start from, not yet on disk.
pub struct Draft {
    pub config: Config,
    replaces: String,
}

impl Draft {
    pub fn new(present: &Config, plan: &Plan) -> anyhow::Result<Self> {
        let config = Config::parse(Source::new(&present.source.path, edited(present, plan)?))?;
        config.settings(None)?;
        Ok(Self { config, replaces: present.source.text.clone() })
    }

    /// Gives the path of the old file's copy, if there was one to replace.
    pub fn save(&self) -> anyhow::Result<Option<PathBuf>> {
        let Source { path, text } = &self.config.source;
        let on_disk = Config::load_or_blank(path)?.source.text;
        ensure!(on_disk == self.replaces, "{} was edited meanwhile, so it is left alone", path.display());
        if on_disk == *text {
            return Ok(None);
        }
        replace(path, &on_disk, text).with_context(|| format!("{} cannot be written", path.display()))
    }
}

fn replace(path: &Path, old: &str, new: &str) -> std::io::Result<Option<PathBuf>> {
    let is_new = is_missing(path);
    // A link stays a link, as into a folder of dotfiles.
    let path = if is_new { std::path::absolute(path)? } else { path.canonicalize()? };
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let staged = |text: &str| {
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        if let Ok(present) = path.metadata() {
            // Under sudo, the daemon's account must still be able to read it. Nobody else may give it away.
            let _ = std::os::unix::fs::fchown(&file, Some(present.uid()), Some(present.gid()));
            file.as_file().set_permissions(present.permissions())?;
        }
        file.as_file().sync_all().map(|()| file)
    };
    if !is_new {
        // A rename would get past a file that its owner has made read-only.
        File::options().append(true).open(&path)?;
    }
    let replacement = staged(new)?;
    let copy = if is_new { None } else { Some(keep_beside(&path, staged(old)?)?) };
    replacement.persist(&path)?;
    File::open(folder)?.sync_all()?;
    Ok(copy)
}

/// Under the first free number, so that no later save loses the one that the owner wrote.
fn keep_beside(path: &Path, mut copy: NamedTempFile) -> std::io::Result<PathBuf> {
    let mut number = 1u32;
    loop {
        let name = path.with_added_extension(format!("{number}.bak"));
        match copy.persist_noclobber(&name) {
            Ok(_) => return Ok(name),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => copy = taken.file,
            Err(other) => return Err(other.error),
        }
        number += 1;
    }
}
