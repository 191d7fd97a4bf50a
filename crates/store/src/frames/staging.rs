//! The hidden folder in which frames are written. It stays small, so sweeping it is quick.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

use super::durable::{create_folder, sync_folder};

const FOLDER: &str = ".staging";
const PREFIX: &str = "nightwarden-";
const SUFFIX: &str = ".part";

pub(super) struct Staging(PathBuf);

impl Staging {
    pub fn open(root: &Path) -> io::Result<Self> {
        let staging = Self(root.join(FOLDER));
        create_folder(&staging.0)?;
        staging.sweep()?;
        // A file system that cannot rename without replacing should fail now, and not at the first frame.
        let probe = staging.0.join(format!("{PREFIX}probe{SUFFIX}"));
        staging.new_file()?.persist_noclobber(&probe)?;
        fs::remove_file(probe)?;
        Ok(staging)
    }

    /// The file is removed when it is dropped.
    pub fn new_file(&self) -> io::Result<NamedTempFile> {
        if !self.0.is_dir() {
            // Never its parent: if that is gone, so is the disk.
            fs::create_dir(&self.0)?;
        }
        // As the umask allows, since other users' programs fetch the frames.
        Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&self.0)
    }

    /// An error leaves the file in neither place.
    pub fn move_out(&self, file: TempPath, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        create_folder(folder)?;
        file.persist_noclobber(path)?;
        sync_folder(folder).and_then(|()| sync_folder(&self.0)).inspect_err(|_| drop(fs::remove_file(path)))
    }

    fn sweep(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            let name = entry.file_name();
            let is_ours =
                name.to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
            if is_ours && entry.file_type()?.is_file() {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}
