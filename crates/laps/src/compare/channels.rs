//! Reads the channels and flags of two compared runs.

use std::{collections::BTreeMap, ops::Range};

use tickscope_run::units::{Conversion, Unit};

use super::{
    comparison::Comparison,
    main_channels::MainChannel,
    options::RunLabel,
    pairs::{ChannelPair, FlagPair, PairSamples},
    side::{Side, interpolate},
};

impl Comparison {
    pub fn main_channel(&self, kind: MainChannel) -> Option<&ChannelPair> {
        self.channels.iter().find(|pair| pair.main == Some(kind))
    }

    /// Empty if the runs share no speed channel.
    pub fn speed_unit(&self) -> &str {
        self.main_channel(MainChannel::Speed).map_or("", |pair| &pair.unit)
    }

    /// Converts each channel whose own unit is a key of `units`. Keys and values are symbols.
    pub fn show_in(&mut self, units: &BTreeMap<String, String>) {
        for pair in &mut self.channels {
            let wanted = Unit::parse(&pair.own_unit).and_then(|own| units.get(own.symbol));
            let (Some(wanted), PairSamples::Stored(indices, conversions)) =
                (wanted, &mut pair.samples)
            else {
                continue;
            };
            let from = |(side, index): (&Side, usize)| {
                let unit = &side.telemetry.channels[index].unit;
                Conversion::between(if unit.is_empty() { &pair.own_unit } else { unit }, wanted)
            };
            if let [Some(a), Some(b)] = [(&self.a, indices[0]), (&self.b, indices[1])].map(from) {
                (*conversions, pair.unit) = ([a, b], wanted.clone());
            }
        }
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
            PairSamples::Stored(indices, conversions) => (
                &self.side(run).telemetry.channels[indices[run.index()]].values,
                conversions[run.index()],
            ),
            PairSamples::Computed(values) => (&values[run.index()], Conversion::NONE),
        }
    }
}
