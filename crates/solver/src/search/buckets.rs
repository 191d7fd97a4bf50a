//! Items grouped by a small number, in one allocation.

use std::ops::RangeInclusive;

#[derive(Default)]
pub(super) struct Buckets<T> {
    /// Where each bucket starts, then where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Items keep their order within a bucket. Those numbered `count` or more are left out.
    #[expect(clippy::indexing_slicing, reason = "both passes see the same buckets, all under `count`")]
    pub fn new(count: usize, entries: &[(usize, T)]) -> Self {
        let entries = entries.iter().filter(|(bucket, _)| *bucket < count);
        let mut starts = vec![0; count + 1];
        entries.clone().for_each(|(bucket, _)| starts[*bucket] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each bucket is filled from its end, which leaves the mark at its start.
        let mut items = vec![T::default(); total as usize];
        for &(bucket, item) in entries.rev() {
            starts[bucket] -= 1;
            items[starts[bucket] as usize] = item;
        }
        Self { starts, items }
    }

    /// The items of a run of buckets, or none if it goes past the last.
    pub fn get(&self, buckets: RangeInclusive<usize>) -> &[T] {
        let start = |bucket: usize| self.starts.get(bucket).map(|start| *start as usize);
        let span = start(*buckets.start()).zip(start(buckets.end() + 1));
        span.and_then(|(from, to)| self.items.get(from..to)).unwrap_or_default()
    }
}
