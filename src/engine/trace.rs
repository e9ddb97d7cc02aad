//! Channels sampled once per tick.

/// One row of `f32` channels and a byte of flags per tick, from tick 0.
///
/// A tick past the end reads the last row, as a finished runner stays where they finished. An
/// empty trace reads as zeros. A wrong row length or channel number is a bug, and panics.
///
/// ```
/// let mut trace = tickscope::engine::TickTrace::new(1);
/// for distance in [0.0, 4.0, 9.0] {
///     trace.push(&[distance], 0);
/// }
/// assert_eq!(trace.tick_at_or_before(0, 5.0), Some(1));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TickTrace {
    channels: usize,
    values: Vec<f32>,
    flags: Vec<u8>,
}

impl TickTrace {
    /// An empty trace with `channels` values a row.
    pub fn new(channels: usize) -> Self {
        Self { channels, values: Vec::new(), flags: Vec::new() }
    }

    /// Like [`new`](Self::new), with room for `capacity` ticks. It grows past that as needed.
    pub fn with_capacity(channels: usize, capacity: usize) -> Self {
        let mut trace = Self::new(channels);
        // The capacity is only a hint, so failing to reserve it is not an error.
        let _ = trace.values.try_reserve_exact(channels.saturating_mul(capacity));
        let _ = trace.flags.try_reserve_exact(capacity);
        trace
    }

    /// The number of values in a row.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.flags.len()
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.flags.is_empty()
    }

    /// Appends a row.
    pub fn push(&mut self, values: &[f32], flags: u8) {
        self.check_width(values.len());
        self.values.extend_from_slice(values);
        self.flags.push(flags);
    }

    /// Copies a row into `out`.
    pub fn sample(&self, tick: usize, out: &mut [f32]) {
        self.check_width(out.len());
        match self.row_for(tick) {
            Some(row) => out.copy_from_slice(&self.values[row * self.channels..][..self.channels]),
            None => out.fill(0.0),
        }
    }

    /// One value of a row.
    pub fn channel_at(&self, tick: usize, channel: usize) -> f32 {
        self.row_for(tick).map_or(0.0, |row| {
            assert!(channel < self.channels, "no channel {channel} among {}", self.channels);
            self.values[row * self.channels + channel]
        })
    }

    /// The flags of a row.
    pub fn flags_at(&self, tick: usize) -> u8 {
        self.row_for(tick).map_or(0, |row| self.flags[row])
    }

    /// The last tick at which `channel` is at or below `value`. The channel must never decrease.
    /// With the first such tick, a runner who stalled would be shown ahead by the length of the
    /// stall.
    ///
    /// A value below the first gives tick 0. Only an empty trace gives `None`.
    pub fn tick_at_or_before(&self, channel: usize, value: f32) -> Option<usize> {
        let (mut low, mut high) = (0, self.len().checked_sub(1)?);
        while low < high {
            let middle = low + (high - low).div_ceil(2);
            if self.channel_at(middle, channel) <= value {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        Some(low)
    }

    /// Keeps the first `len` rows.
    pub fn truncate(&mut self, len: usize) {
        self.flags.truncate(len);
        self.values.truncate(self.flags.len() * self.channels);
    }

    fn row_for(&self, tick: usize) -> Option<usize> {
        self.len().checked_sub(1).map(|last| tick.min(last))
    }

    fn check_width(&self, given: usize) {
        assert!(given == self.channels, "a row has {} channels, not {given}", self.channels);
    }
}
