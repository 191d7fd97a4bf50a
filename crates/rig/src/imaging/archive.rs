//! The port through which frames reach a disk.

use std::fs::File;
use std::io::{self, Write};

use async_trait::async_trait;
use jiff::civil::Date;
use vision::Caption;

use crate::StorageError;

/// A frame's pixels, able to write themselves as FITS. It blocks.
pub type Negative = Box<dyn FnOnce(&Caption, &mut dyn Write) -> io::Result<()> + Send>;

/// Saving has two steps, so that the checkpoint can name a frame before the frame can be seen. Paths
/// are relative to the folder of frames.
#[async_trait]
pub trait Archive: Send + Sync {
    /// Fails unless this many bytes would leave a reserve for the journal.
    async fn check_room(&self, bytes: u64) -> Result<(), StorageError>;

    /// Writes and syncs the frame out of sight, and gives the unused path that it is to have. An error
    /// leaves no file.
    async fn stage(
        &self,
        night: Date,
        number: u32,
        caption: Caption,
        negative: Negative,
    ) -> Result<String, StorageError>;

    /// Gives the staged frame its path, never in place of another file, and syncs that. An error leaves
    /// no file.
    async fn publish(&self, path: &str) -> Result<(), StorageError>;

    /// Whether a frame was published there. It blocks, and is asked only as the rig starts.
    fn holds(&self, path: &str) -> bool;

    /// A published frame, to be read from its start.
    async fn open(&self, _path: &str) -> Result<File, StorageError> {
        Err(keeps_no_pixels())
    }

    /// A published frame as a stretched JPEG.
    async fn picture(&self, _path: &str, _is_close_up: bool) -> Result<Vec<u8>, StorageError> {
        Err(keeps_no_pixels())
    }
}

fn keeps_no_pixels() -> StorageError {
    StorageError("this rig keeps no pixels".into())
}
