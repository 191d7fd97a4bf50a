//! The folder of saved frames.

mod durable;
mod names;
mod staging;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use jiff::civil::Date;
use parking_lot::Mutex;
use rig::{Archive, Negative, StorageError};
use staging::Staging;
use tempfile::TempPath;
use vision::{Caption, Frame};

use crate::Error;

const MEGABYTE: u64 = 1_000_000;
/// The journal may share the disk, and must still be able to say that it is full.
pub const RESERVE_BYTES: u64 = 200 * MEGABYTE;

#[derive(Clone)]
pub struct FrameFolder(Arc<Shared>);

struct Shared {
    root: PathBuf,
    staging: Staging,
    /// By the path that each is to have. Locked only on blocking threads, as it is held over disk work.
    staged: Mutex<HashMap<String, TempPath>>,
    /// One frame at a time, as a run needs the memory for its own.
    drawing: Arc<tokio::sync::Mutex<()>>,
}

impl FrameFolder {
    /// Creates the folder if need be, proves it writable, and removes the frames that a crash left staged.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let shared = Shared::open(path).map_err(|cause| Error::File { path: path.into(), cause })?;
        Ok(Self(Arc::new(shared)))
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shared) -> io::Result<T> + Send + 'static,
    ) -> Result<T, StorageError> {
        let shared = self.0.clone();
        let done = tokio::task::spawn_blocking(move || work(&shared)).await;
        done.unwrap_or_else(|stopped| Err(stopped.into()))
            .map_err(|cause| Error::File { path: self.0.root.clone(), cause }.into())
    }
}

#[async_trait]
impl Archive for FrameFolder {
    async fn check_room(&self, bytes: u64) -> Result<(), StorageError> {
        self.on_disk(move |shared| shared.check_room(bytes)).await
    }

    async fn stage(
        &self,
        night: Date,
        number: u32,
        caption: Caption,
        negative: Negative,
    ) -> Result<String, StorageError> {
        self.on_disk(move |shared| shared.stage(&names::stem(night, number, &caption), &caption, negative))
            .await
    }

    async fn publish(&self, path: &str) -> Result<(), StorageError> {
        let path = path.to_owned();
        self.on_disk(move |shared| shared.publish(&path)).await
    }

    fn holds(&self, path: &str) -> bool {
        self.0.find(path).is_ok()
    }

    async fn open(&self, path: &str) -> Result<File, StorageError> {
        let path = path.to_owned();
        self.on_disk(move |shared| File::open(shared.find(&path)?)).await
    }

    async fn picture(&self, path: &str, is_close_up: bool) -> Result<Vec<u8>, StorageError> {
        let (path, turn) = (path.to_owned(), self.0.drawing.clone().lock_owned().await);
        self.on_disk(move |shared| {
            let _turn = turn;
            let frame = Frame::open(shared.find(&path)?).map_err(io::Error::other)?;
            let picture = if is_close_up { vision::close_up(&frame) } else { vision::preview(&frame) };
            Ok(picture.map_err(io::Error::other)?.jpeg)
        })
        .await
    }
}

impl Shared {
    fn open(path: &Path) -> io::Result<Self> {
        let root = std::path::absolute(path)?;
        let staging = Staging::open(&root)?;
        // The staging folder may be older than a change to its parent's permissions.
        tempfile::tempfile_in(&root)?;
        Ok(Self { root, staging, staged: Mutex::default(), drawing: Arc::default() })
    }

    fn find(&self, path: &str) -> io::Result<PathBuf> {
        let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let found = Some(self.root.join(path)).filter(|file| is_inside && file.is_file());
        found.ok_or_else(|| io::Error::new(ErrorKind::NotFound, format!("{path} has been moved or deleted")))
    }

    fn check_room(&self, bytes: u64) -> io::Result<()> {
        let disk = rustix::fs::statvfs(&self.root)?;
        let (free, needed) =
            (disk.f_bavail.saturating_mul(disk.f_frsize), bytes.saturating_add(RESERVE_BYTES));
        if free >= needed {
            return Ok(());
        }
        let [free, needed, reserve] = [free / MEGABYTE, needed.div_ceil(MEGABYTE), RESERVE_BYTES / MEGABYTE];
        let cause =
            format!("only {free} MB are free, and {needed} MB are needed, with a reserve of {reserve} MB");
        Err(io::Error::new(ErrorKind::StorageFull, cause))
    }

    fn stage(&self, stem: &str, caption: &Caption, negative: Negative) -> io::Result<String> {
        let mut file = self.staging.new_file()?;
        negative(caption, file.as_file_mut())?;
        file.as_file().sync_all()?;
        let mut staged = self.staged.lock();
        let mut path = format!("{stem}.fits");
        let mut copy = 1;
        // On exFAT, names that differ only in case are the same file.
        while staged.keys().any(|other| other.eq_ignore_ascii_case(&path)) || self.is_taken(&path)? {
            copy += 1;
            path = format!("{stem}-{copy}.fits");
        }
        staged.insert(path.clone(), file.into_temp_path());
        Ok(path)
    }

    /// Even a link to nothing takes up its name.
    fn is_taken(&self, path: &str) -> io::Result<bool> {
        match self.root.join(path).symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            found => found.map(|_| true),
        }
    }

    fn publish(&self, path: &str) -> io::Result<()> {
        // Held to the end, so that the name is never both off the list and off the disk.
        let mut staged = self.staged.lock();
        let file = staged.remove(path).ok_or_else(|| io::Error::other("no such frame is staged"));
        file.and_then(|file| self.staging.move_out(file, &self.root.join(path)))
            .map_err(|cause| io::Error::new(cause.kind(), format!("{path}: {cause}")))
    }
}
