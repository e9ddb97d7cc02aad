//! Values to plot, with a pyramid of minima and maxima so that drawing costs pixels, not samples.

use std::ops::Range;

use tickscope_format::{sorted::first_where, tree::Value};

use crate::{
    branch::{Branch, StateId},
    packed_vec::PackedVec,
};

const FAN_OUT: usize = 16;

/// What a stretch of samples holds. NaN and infinities are gaps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub min: f64,
    pub max: f64,
    pub has_gap: bool,
}

impl Extent {
    const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, has_gap: false };

    pub fn of(value: f64) -> Self {
        if value.is_finite() {
            Self { min: value, max: value, has_gap: false }
        } else {
            Self { has_gap: true, ..Self::EMPTY }
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            // Neither is NaN, and a plain choice is quicker than `f64::min`.
            min: if other.min < self.min { other.min } else { self.min },
            max: if other.max > self.max { other.max } else { self.max },
            has_gap: self.has_gap | other.has_gap,
        }
    }

    /// By their middles.
    fn is_below(self, other: Self) -> bool {
        self.min + self.max <= other.min + other.max
    }

    pub fn has_values(self) -> bool {
        self.min <= self.max
    }
}

#[derive(Clone, Debug, Default)]
pub struct Series {
    values: PackedVec<f64>,
    /// Each level sums up whole groups of `FAN_OUT` of the one below.
    levels: Vec<Vec<Extent>>,
    /// The running total of the values, at the end of each whole group of `FAN_OUT`.
    totals: Vec<f64>,
}

impl FromIterator<f64> for Series {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut series = Self::default();
        values.into_iter().for_each(|value| series.push(value));
        series
    }
}

impl Series {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<f64> {
        self.values.get(index)
    }

    /// Panics past the end, as indexing does.
    #[inline]
    pub fn at(&self, index: usize) -> f64 {
        self.values.at(index)
    }

    pub fn values(&self) -> Vec<f64> {
        self.values.iter().collect()
    }

    pub fn push(&mut self, value: f64) {
        self.values.push(value);
        let (mut level, mut len) = (0, self.values.len());
        if len.is_multiple_of(FAN_OUT) {
            let group: f64 = self.values.range(len - FAN_OUT..len).sum();
            self.totals.push(self.totals.last().unwrap_or(&0.0) + group);
        }
        while len.is_multiple_of(FAN_OUT) {
            let extent = self.cells(level, len - FAN_OUT..len);
            if level == self.levels.len() {
                self.levels.push(Vec::new());
            }
            self.levels[level].push(extent);
            (level, len) = (level + 1, len / FAN_OUT);
        }
    }

    pub fn truncate(&mut self, mut len: usize) {
        self.values.truncate(len);
        self.totals.truncate(len / FAN_OUT);
        for level in &mut self.levels {
            len /= FAN_OUT;
            level.truncate(len);
        }
    }

    /// The mean of the values in `range`, in constant time. It is meant for series with no gap: it
    /// is not finite after one, or for an empty range.
    pub fn mean(&self, range: Range<usize>) -> f64 {
        let [start, end] = [range.start, range.end].map(|index| index.min(self.values.len()));
        let total_before = |index: usize| {
            let groups = index / FAN_OUT;
            let rest: f64 = self.values.range(groups * FAN_OUT..index).sum();
            groups.checked_sub(1).map_or(0.0, |last| self.totals[last]) + rest
        };
        if start < end {
            (total_before(end) - total_before(start)) / (end - start) as f64
        } else {
            f64::NAN
        }
    }

    pub fn extent(&self, range: Range<usize>) -> Extent {
        let (mut start, mut end) = (range.start, range.end.min(self.values.len()));
        let (mut extent, mut level) = (Extent::EMPTY, 0);
        while start < end {
            // The cells that do not fill a group of the next level.
            let head = start.next_multiple_of(FAN_OUT).min(end);
            let tail = (end / FAN_OUT * FAN_OUT).max(head);
            extent =
                extent.union(self.cells(level, start..head)).union(self.cells(level, tail..end));
            (start, end, level) = (head / FAN_OUT, tail / FAN_OUT, level + 1);
        }
        extent
    }

    /// Lines of about two points a pixel through the samples in `range`, broken at gaps, with no
    /// peak lost. A line of one point is a sample with a gap on each side.
    pub fn lines(
        &self,
        range: Range<usize>,
        pixels: usize,
        x_of: impl Fn(usize) -> f64,
    ) -> Vec<Vec<[f64; 2]>> {
        let end = range.end.min(self.values.len());
        let stride = stride_for(end.saturating_sub(range.start), pixels);
        let (unit, mut lines) = (unit_of(stride), vec![Vec::with_capacity(2 * pixels + 2)]);
        let cells = unit.ilog(FAN_OUT).checked_sub(1).and_then(|it| self.levels.get(it as usize));
        let (first, cells_each) = (range.start / stride, stride / unit);
        // Buckets keep to a fixed grid, so that the line does not shimmer while it pans.
        for (bucket, start) in (first..).zip((first * stride..end).step_by(stride)) {
            let last = (start + stride).min(self.values.len()) - 1;
            let whole = cells.and_then(|it| it.get(bucket * cells_each..(bucket + 1) * cells_each));
            let (extent, rising) = match whole {
                Some(all @ [first, .., last]) => {
                    (all.iter().copied().fold(Extent::EMPTY, Extent::union), first.is_below(*last))
                }
                _ => (self.extent(start..last + 1), self.rises(&(start..last + 1))),
            };
            let line = lines.last_mut().expect("there is always an open line");
            if extent.has_values() {
                let (from, to) =
                    if rising { (extent.min, extent.max) } else { (extent.max, extent.min) };
                line.push([x_of(start), from]);
                line.extend((last > start).then(|| [x_of(last), to]));
            }
            if extent.has_gap && !line.is_empty() {
                lines.push(Vec::new());
            }
        }
        lines.retain(|line| !line.is_empty());
        lines
    }

    fn cells(&self, level: usize, range: Range<usize>) -> Extent {
        match level.checked_sub(1) {
            None => self.values.range(range).map(Extent::of).fold(Extent::EMPTY, Extent::union),
            Some(level) => {
                self.levels[level][range].iter().copied().fold(Extent::EMPTY, Extent::union)
            }
        }
    }

    /// Whether the line goes up through `bucket`. A wide one is judged by its first and last cells.
    fn rises(&self, bucket: &Range<usize>) -> bool {
        let unit = unit_of(bucket.len());
        let [first, last] =
            [bucket.start, bucket.end - unit].map(|start| self.extent(start..start + unit));
        first.is_below(last)
    }
}

/// How many samples share a pixel. It is a whole number of the pyramid's cells, so that a bucket is
/// a short run of one level.
fn stride_for(samples: usize, pixels: usize) -> usize {
    let least = samples.div_ceil(pixels.max(1)).max(1);
    least.next_multiple_of(unit_of(least))
}

/// The size of the largest cells that fit in `len` at least twice.
fn unit_of(len: usize) -> usize {
    FAN_OUT.pow((len / 2).max(1).ilog(FAN_OUT))
}

const STAMP_SPACING: usize = 64;
/// A series has at most this many labels. The last one stands for all further values.
const MAX_LABELS: usize = 256;

/// A series with a value for each step of a line. It knows which of its values still
/// hold after a rewind, an edit or a switch of branch.
#[derive(Clone, Debug, Default)]
pub struct StepSeries {
    pub series: Series,
    /// For a bool, an enum or a text, each value is an index into these. Numbers have none.
    pub labels: Vec<String>,
    has_numbers: bool,
    /// The state at the end of each group of `STAMP_SPACING` steps, and of the group begun.
    stamps: Vec<StateId>,
}

impl StepSeries {
    /// Drops the values that do not belong to this line, and returns the steps that it lacks.
    pub fn missing(&mut self, branch: &Branch) -> Range<u64> {
        let groups = self.groups_that_hold(branch);
        self.stamps.truncate(groups);
        self.series.truncate(groups * STAMP_SPACING);
        self.lacking(branch)
    }

    /// The steps past its end.
    pub fn lacking(&self, branch: &Branch) -> Range<u64> {
        self.series.values.len() as u64..branch.lanes.steps() + 1
    }

    pub fn belongs_to(&self, branch: &Branch) -> bool {
        self.groups_that_hold(branch) == self.stamps.len()
    }

    fn groups_that_hold(&self, branch: &Branch) -> usize {
        let len = self.series.values.len();
        first_where(0..self.stamps.len(), |group| {
            let step = ((group + 1) * STAMP_SPACING).min(len) as u64 - 1;
            step > branch.lanes.steps()
                || branch.state_id(branch.lanes.exec_of(step)) != self.stamps[group]
        })
    }

    /// As `push`, for any value. The first one decides whether the series has numbers or labels, and
    /// a value of the other kind is a gap.
    pub fn push_value(&mut self, branch: &Branch, value: Option<Value>) {
        let number = value.and_then(|value| self.number_for(&value));
        self.push(branch, number.unwrap_or(f64::NAN));
    }

    fn number_for(&mut self, value: &Value) -> Option<f64> {
        let label = match value {
            Value::Bool(value) => {
                if *value {
                    "true"
                } else {
                    "false"
                }
            }
            Value::Text(text) => text,
            Value::Group(_) if value.is_empty_option() => return None,
            Value::Group(group) => group.variant.as_deref()?,
            number => {
                let number = number.number().filter(|_| self.labels.is_empty())?;
                self.has_numbers = true;
                return Some(number);
            }
        };
        if self.has_numbers {
            return None;
        }
        if self.labels.is_empty() && matches!(value, Value::Bool(_)) {
            self.labels = vec!["false".into(), "true".into()];
        }
        let index = self.labels.iter().position(|known| known == label).unwrap_or_else(|| {
            if self.labels.len() < MAX_LABELS {
                self.labels
                    .push(if self.labels.len() + 1 < MAX_LABELS { label } else { "…" }.into());
            }
            self.labels.len() - 1
        });
        Some(index as f64)
    }

    /// Appends the value of the first missing step.
    pub fn push(&mut self, branch: &Branch, value: f64) {
        let step = self.series.values.len();
        self.stamps.truncate(step / STAMP_SPACING);
        self.stamps.push(branch.state_id(branch.lanes.exec_of(step as u64)));
        self.series.push(value);
    }
}
