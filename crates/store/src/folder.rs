//! The data folder's own files.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::Error;

const CLAIM_CODE: &str = "claim-code";
/// Whoever can create this file may reset the owner's password.
const RESET_REQUEST: &str = "reset-password";

pub struct Folder {
    path: PathBuf,
    /// Two daemons on one folder would be two keepers for one mount.
    _lock: File,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(at(path))?;
        let lock = File::open(path).map_err(at(path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(path.into())),
            Err(TryLockError::Error(error)) => Err(at(path)(error)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn claim_code(&self) -> Result<Option<String>, Error> {
        let path = self.path.join(CLAIM_CODE);
        let code = unless_missing(fs::read_to_string(&path)).map_err(at(&path))?;
        Ok(code.map(|code| code.trim().to_owned()).filter(|code| !code.is_empty()))
    }

    pub fn save_claim_code(&self, code: &str) -> Result<(), Error> {
        self.remove_claim_code()?;
        let path = self.private_file(CLAIM_CODE)?;
        fs::write(&path, format!("{code}\n")).map_err(at(&path))
    }

    pub fn remove_claim_code(&self) -> Result<(), Error> {
        self.remove(CLAIM_CODE)
    }

    pub fn has_reset_request(&self) -> bool {
        self.path.join(RESET_REQUEST).exists()
    }

    pub fn remove_reset_request(&self) -> Result<(), Error> {
        self.remove(RESET_REQUEST)
    }

    /// Creates the file, if it is missing, so that only its owner can read it.
    pub(crate) fn private_file(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.path.join(name);
        OpenOptions::new().append(true).create(true).mode(0o600).open(&path).map_err(at(&path))?;
        Ok(path)
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        unless_missing(fs::remove_file(&path)).map(drop).map_err(at(&path))
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.into(), cause }
}
