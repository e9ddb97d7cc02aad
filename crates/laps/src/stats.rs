//! Statistics of a column. They skip empty cells, which are NaN.

/// The difference from each number to the next.
pub fn differences(values: &[f64]) -> Vec<f64> {
    let numbers = || values.iter().filter(|value| value.is_finite());
    numbers().zip(numbers().skip(1)).map(|(before, after)| after - before).collect()
}

/// Whether the values look like a clock. One may repeat a value, or restart in a log of several
/// runs, but only rarely.
pub fn rises(values: &[f64]) -> bool {
    let gaps = differences(values);
    gaps.iter().filter(|&&gap| gap > 0.0).count() * 5 > gaps.len() * 4
}

/// Of an even count, the lower of the middle two.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut numbers: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
    let middle = numbers.len().checked_sub(1)? / 2;
    Some(*numbers.select_nth_unstable_by(middle, f64::total_cmp).1)
}

pub fn mean(values: &[f64]) -> f64 {
    let numbers = || values.iter().filter(|value| value.is_finite());
    numbers().sum::<f64>() / numbers().count() as f64
}

/// The median of the steps by which `values` goes up, or `None` if it never does.
pub fn typical_rise(values: &[f64]) -> Option<f64> {
    median(values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&rise| rise > 0.0))
}
