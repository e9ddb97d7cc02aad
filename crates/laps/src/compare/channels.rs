//! Reads the channels and flags of two compared runs.

use std::ops::Range;

use tickscope_run::units::Conversion;

use super::{
    comparison::Comparison,
    main_channels::MainChannel,
    options::RunLabel,
    pairs::{ChannelPair, FlagPair, PairSamples},
    side::interpolate,
};

impl Comparison {
    pub fn main_channel(&self, kind: MainChannel) -> Option<&ChannelPair> {
        self.channels.iter().find(|pair| pair.main == Some(kind))
    }

    /// Empty if the runs share no speed channel.
    pub fn speed_unit(&self) -> &str {
        self.main_channel(MainChannel::Speed).map_or("", |pair| &pair.unit)
    }

    /// One side's value at a time on its clock, or `None` where it has no sample.
    pub fn value_at_time(&self, pair: &ChannelPair, run: RunLabel, time_s: f64) -> Option<f32> {
        let (side, (values, conversion)) = (self.side(run), self.values(pair, run));
        side.travel.times_s().contains(&time_s).then_some(())?;
        let ([before, after], fraction) = side.samples_around(time_s, |row| values[row].into())?;
        let value = if pair.is_stepped { before } else { interpolate(before, after, fraction) };
        Some(conversion.apply(value as f32))
    }

    /// The rows of one side's run in which the flag is on.
    pub fn rows_with(&self, flag: &FlagPair, run: RunLabel) -> Vec<Range<usize>> {
        let flag = if run == RunLabel::A { flag.index_a } else { flag.index_b };
        let Some(flag) = flag else { return Vec::new() };
        let (mut ranges, mut start) = (Vec::new(), 0);
        for rows in self.side(run).telemetry.flags[flag].on.chunk_by(|a, b| a == b) {
            ranges.extend(rows[0].then_some(start..start + rows.len()));
            start += rows.len();
        }
        ranges
    }

    pub(super) fn values<'a>(
        &'a self,
        pair: &'a ChannelPair,
        run: RunLabel,
    ) -> (&'a [f32], Conversion) {
        match &pair.samples {
            PairSamples::Stored(indices, b_to_a) => (
                &self.side(run).telemetry.channels[indices[run.index()]].values,
                if run == RunLabel::A { Conversion::NONE } else { *b_to_a },
            ),
            PairSamples::Computed(values) => (&values[run.index()], Conversion::NONE),
        }
    }
}
