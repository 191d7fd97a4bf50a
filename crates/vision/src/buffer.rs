//! Memory for whole planes of pixels.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// A slice that asks for huge pages when it is large: faulting a frame in 4 kB at a time takes longer
/// than measuring it.
pub(crate) enum Buffer<T> {
    Heap(Vec<T>),
    Mapped { pages: MmapMut, len: usize },
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        if bytes >= HUGE_PAGE / 4
            && let Ok(pages) = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))
        {
            // A kernel without huge pages declines, and the memory works all the same.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            return Self::Mapped { pages, len };
        }
        Self::Heap(vec![T::zeroed(); len])
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped { pages, len } => bytemuck::cast_slice(pages).split_at(*len).0,
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped { pages, len } => bytemuck::cast_slice_mut(pages).split_at_mut(*len).0,
        }
    }
}

/// A borrowed, non-empty rectangle of values, row after row.
#[derive(Clone, Copy)]
pub(crate) struct Plane<'a, T> {
    pub values: &'a [T],
    pub width: usize,
    pub height: usize,
}

impl<'a, T> Plane<'a, T> {
    #[expect(clippy::indexing_slicing, reason = "the row is clamped to the plane")]
    pub fn row(&self, y: usize) -> &'a [T] {
        &self.values[y.min(self.height - 1) * self.width..][..self.width]
    }
}
