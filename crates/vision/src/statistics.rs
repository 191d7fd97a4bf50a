//! Order statistics.

/// The standard deviation of a normal distribution, in median absolute deviations.
pub(crate) const SIGMA_PER_MAD: f32 = 1.4826;

/// Reorders `values`.
pub(crate) fn median(values: &mut [f32]) -> Option<f32> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

/// The median, and a standard deviation that outliers do not move. Overwrites `values`.
pub(crate) fn median_and_sigma(values: &mut [f32]) -> Option<(f32, f32)> {
    let centre = median(values)?;
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    Some((centre, median(values)? * SIGMA_PER_MAD))
}

/// `count` places in `0..len`, spread evenly but with no period that could beat against a row's length.
pub(crate) fn scattered(len: usize, count: usize) -> impl Iterator<Item = usize> {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let count = count.min(len) as u64;
    (0..count).map(move |index| {
        let (start, end) = (index * len as u64 / count, (index + 1) * len as u64 / count);
        (start + (((index.wrapping_mul(GOLDEN_RATIO) >> 32) * (end - start)) >> 32)) as usize
    })
}
