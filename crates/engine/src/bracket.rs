//! Finds a value among samples that never fall. A trace and a comparison both ask "when was the
//! other run here?" through this.

/// The two samples around a value. Beyond either end, it stays at that end.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bracket {
    /// The last sample at or below the value, so that a runner who stalled is not shown ahead.
    pub before: usize,
    pub after: usize,
    /// How far the value is from the one to the other, from 0 to 1.
    pub fraction: f64,
}

impl Bracket {
    /// Searches `len` samples, which must be at least one.
    pub fn find(len: usize, sample: impl Fn(usize) -> f64, value: f64) -> Self {
        let (mut before, mut high) = (0, len - 1);
        while before < high {
            let middle = before + (high - before).div_ceil(2);
            if sample(middle) <= value {
                before = middle;
            } else {
                high = middle - 1;
            }
        }
        let after = (before + 1).min(len - 1);
        Self { before, after, fraction: fraction_between(value, sample(before), sample(after)) }
    }

    /// Reads another series at the same place, on the straight line between its samples.
    pub fn read(self, series: impl Fn(usize) -> f64) -> f64 {
        series(self.before) + (series(self.after) - series(self.before)) * self.fraction
    }
}

/// How far `value` is from `from` towards `to`, from 0 to 1.
pub fn fraction_between(value: f64, from: f64, to: f64) -> f64 {
    if to > from { ((value - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 }
}
