//! Channels sampled once per tick.

use crate::{Role, STEPS_PER_SECOND, bracket::Bracket};

/// One row of `f32` channels and a byte of flags per tick, from tick 0.
///
/// A tick past the end reads the last row, as a finished runner stays where they finished. An
/// empty trace reads as zeros. A wrong row length or channel number is a bug, and panics.
///
/// `tickscope::save_trace` writes one for the window, and `tickscope::open_trace` reads any
/// recording as one.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// let mut trace = tickscope::engine::TickTrace::named(&[("distance", "m")]);
/// for distance in [0.0, 4.0, 9.0] {
///     trace.push(&[distance], 0);
/// }
/// assert_eq!(trace.tick_at_or_before(0, 5.0), Some(1));
/// assert_eq!(trace.tick_at(0, 6.5), Some(1.5));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TickTrace {
    channels: usize,
    values: Vec<f32>,
    flags: Vec<u8>,
    /// Empty, or one for each channel.
    named_channels: Vec<TraceChannel>,
    flag_names: Vec<String>,
    ticks_per_second: u32,
}

/// What one channel of a [`TickTrace`] holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TraceChannel {
    /// Its name in plots and expressions.
    pub name: String,
    /// It may be empty.
    pub unit: String,
    /// What it means to a comparison.
    pub role: Option<Role>,
}

impl TickTrace {
    /// An empty trace with `channels` values a row, called `channel_0` and so on.
    pub fn new(channels: usize) -> Self {
        let (values, flags, named_channels, flag_names) = Default::default();
        let ticks_per_second = STEPS_PER_SECOND;
        Self { channels, values, flags, named_channels, flag_names, ticks_per_second }
    }

    /// An empty trace with a channel for each name and unit. The first channels called `distance`,
    /// `lap`, `x` and `y` get those [roles](Role).
    pub fn named(channels: &[(&str, &str)]) -> Self {
        let mut trace = Self::new(channels.len());
        for &(name, unit) in channels {
            let role = Role::suggested_by(name).filter(|&role| trace.channel_with(role).is_none());
            trace.named_channels.push(TraceChannel { name: name.into(), unit: unit.into(), role });
        }
        trace
    }

    /// Gives `role` to the channel called `name`, and takes it from any other.
    ///
    /// # Panics
    /// If no channel has that name.
    #[must_use]
    pub fn with_role(mut self, name: &str, role: Role) -> Self {
        let channel = self.channel_named(name).unwrap_or_else(|| panic!("no channel {name:?}"));
        self.named_channels = (0..self.channels).map(|index| self.channel(index)).collect();
        self.named_channels.iter_mut().for_each(|it| _ = it.role.take_if(|old| *old == role));
        self.named_channels[channel].role = Some(role);
        self
    }

    /// Names the flags, from the lowest bit up.
    ///
    /// # Panics
    /// If there are more than 8.
    #[must_use]
    pub fn with_flags(self, names: &[&str]) -> Self {
        assert!(names.len() <= u8::BITS as usize, "a row has 8 flags, not {}", names.len());
        Self { flag_names: names.iter().map(|&name| name.into()).collect(), ..self }
    }

    /// Sets how many ticks make a second. The default is 60.
    #[must_use]
    pub fn with_ticks_per_second(self, ticks_per_second: u32) -> Self {
        Self { ticks_per_second, ..self }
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

    /// The name, unit and role of a channel.
    pub fn channel(&self, channel: usize) -> TraceChannel {
        self.check_channel(channel);
        self.named_channels.get(channel).cloned().unwrap_or_else(|| TraceChannel {
            name: format!("channel_{channel}"),
            unit: String::new(),
            role: None,
        })
    }

    /// The number of the channel with this name.
    pub fn channel_named(&self, name: &str) -> Option<usize> {
        (0..self.channels).find(|&channel| self.channel(channel).name == name)
    }

    /// The number of the channel with this role.
    pub fn channel_with(&self, role: Role) -> Option<usize> {
        self.named_channels.iter().position(|channel| channel.role == Some(role))
    }

    /// The names of the flags, from the lowest bit up to the highest that is named or ever set.
    /// One that was given no name is called `flag_3`, by its bit.
    pub fn flag_names(&self) -> Vec<String> {
        let ever_set = self.flags.iter().fold(0, |all, flags| all | flags);
        let unnamed = self.flag_names.len()..(u8::BITS - ever_set.leading_zeros()) as usize;
        self.flag_names.iter().cloned().chain(unnamed.map(|bit| format!("flag_{bit}"))).collect()
    }

    /// How many ticks make a second.
    pub fn ticks_per_second(&self) -> u32 {
        self.ticks_per_second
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
            self.check_channel(channel);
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
        Some(self.bracket(channel, value)?.before)
    }

    /// As [`tick_at_or_before`](Self::tick_at_or_before), with the part of the next tick that it
    /// took to reach `value`. This is the time that `tickscope compare` uses.
    pub fn tick_at(&self, channel: usize, value: f32) -> Option<f64> {
        Some(self.bracket(channel, value)?.read(|tick| tick as f64))
    }

    /// Keeps the first `len` rows.
    pub fn truncate(&mut self, len: usize) {
        self.flags.truncate(len);
        self.values.truncate(self.flags.len() * self.channels);
    }

    fn bracket(&self, channel: usize, value: f32) -> Option<Bracket> {
        let sample = |tick| self.channel_at(tick, channel).into();
        (!self.is_empty()).then(|| Bracket::find(self.len(), sample, value.into()))
    }

    fn check_channel(&self, channel: usize) {
        assert!(channel < self.channels, "no channel {channel} among {}", self.channels);
    }

    fn row_for(&self, tick: usize) -> Option<usize> {
        self.len().checked_sub(1).map(|last| tick.min(last))
    }

    fn check_width(&self, given: usize) {
        assert!(given == self.channels, "a row has {} channels, not {given}", self.channels);
    }
}
