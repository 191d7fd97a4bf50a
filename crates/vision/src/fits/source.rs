//! The bytes of a FITS file, wherever they are.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;

pub(crate) type Bytes = Arc<dyn Deref<Target = [u8]> + Send + Sync>;

pub(crate) enum Source {
    /// Read piecewise, so that a header is judged before its pixels cost anything.
    File {
        file: File,
        len: u64,
    },
    Memory(Bytes),
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            return Ok(Self::File { file, len: metadata.len() });
        }
        // A pipe cannot be read out of order. The first block shows whether the rest is worth having.
        let mut bytes = Vec::new();
        file.by_ref().take(super::BLOCK).read_to_end(&mut bytes)?;
        if bytes.starts_with(super::SIGNATURE) {
            file.read_to_end(&mut bytes)?;
        }
        Ok(Self::Memory(Arc::new(bytes)))
    }

    /// Maps a file into memory, where its file system allows that.
    #[expect(
        unsafe_code,
        reason = "copying a frame out of the page cache takes a third of the time to measure it"
    )]
    pub fn mapped(self) -> Self {
        let Self::File { file, .. } = &self else { return self };
        // SAFETY: sound while no other process changes the file, which `Frame::map` asks of its caller. The
        // mapping is only read, and every offset into it is checked against its length.
        unsafe { Mmap::map(file) }.map_or(self, |pages| Self::Memory(Arc::new(pages)))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        match self {
            Self::File { file, .. } => file.read_exact_at(into, offset),
            Self::Memory(bytes) => bytes.get(offset as usize..).unwrap_or_default().read_exact(into),
        }
    }

    pub fn into_bytes(self) -> io::Result<Bytes> {
        if let Self::Memory(bytes) = self {
            return Ok(bytes);
        }
        let mut bytes = vec![0; self.len() as usize];
        self.read_at(0, &mut bytes)?;
        Ok(Arc::new(bytes))
    }
}
