//! The channels and flags of two runs, paired up and read by distance.

use std::{
    collections::{HashMap, VecDeque},
    ops::Range,
};

use super::{Comparison, RunLabel, Side};
use crate::analysis::{
    telemetry::{ChannelSamples, name_key},
    units::Conversion,
};

/// The channels that a driver looks at first, in order, with the words that loggers use for each.
const MAIN_CHANNELS: &[&[&str]] = &[
    &["speed", "velocity"],
    &["throttle", "tps", "accelerator", "gas"],
    &["brake"],
    &["steer"],
    &["rpm", "revs"],
    &["gear"],
];
/// A name with one of these words is not a main channel, as in `brake temp`.
const DETAIL_WORDS: &[&str] = &["temp", "bias", "wind", "limit", "wear", "time", "dist", "index"];

/// A channel that both runs have.
#[derive(Clone, Debug, PartialEq)]
pub struct ChannelPair {
    pub name: String,
    /// The unit of both sides' values, as B's are converted to A's.
    pub unit: String,
    /// Whether it changes in either run.
    pub varies: bool,
    index_a: usize,
    index_b: usize,
    b_to_a: Conversion,
}

/// A flag that either run has.
#[derive(Clone, Debug, PartialEq)]
pub struct FlagPair {
    pub name: String,
    index_a: Option<usize>,
    index_b: Option<usize>,
}

impl Comparison {
    /// One side's value at a time on its clock, or `None` where it has no sample.
    pub fn value_at_time(&self, pair: &ChannelPair, run: RunLabel, time_s: f64) -> Option<f32> {
        let (side, (values, conversion)) = (self.side(run), self.values(pair, run));
        side.trace.times_s().contains(&time_s).then_some(())?;
        side.interpolate_at(time_s, |row| values[row].into())
            .map(|value| conversion.apply(value as f32))
    }

    /// The rows of one side's run in which the flag is on.
    pub fn rows_with(&self, flag: &FlagPair, run: RunLabel) -> Vec<Range<usize>> {
        let flag = if run == RunLabel::A { flag.index_a } else { flag.index_b };
        let Some(flag) = flag else { return Vec::new() };
        let (mut ranges, mut start) = (Vec::new(), 0);
        for run in self.side(run).telemetry.flags[flag].on.chunk_by(|a, b| a == b) {
            ranges.extend(run[0].then_some(start..start + run.len()));
            start += run.len();
        }
        ranges
    }

    pub(super) fn values(&self, pair: &ChannelPair, run: RunLabel) -> (&[f32], Conversion) {
        match run {
            RunLabel::A => (&self.a.telemetry.channels[pair.index_a].values, Conversion::NONE),
            RunLabel::B => (&self.b.telemetry.channels[pair.index_b].values, pair.b_to_a),
        }
    }
}

pub(super) fn pair_channels(a: &Side, b: &Side) -> Vec<ChannelPair> {
    let (channels_a, channels_b) = (&a.telemetry.channels, &b.telemetry.channels);
    let mut unpaired: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, channel) in channels_b.iter().enumerate() {
        unpaired.entry(name_key(&channel.name)).or_default().push_back(index);
    }
    let pair = |(index_a, own): (usize, &ChannelSamples)| {
        let same_name = unpaired.get_mut(&name_key(&own.name))?;
        let (place, b_to_a) = same_name.iter().enumerate().find_map(|(place, &index)| {
            Some((place, Conversion::between(&channels_b[index].unit, &own.unit)?))
        })?;
        let index_b = same_name.remove(place)?;
        let other = &channels_b[index_b];
        let unit = if own.unit.is_empty() { &other.unit } else { &own.unit }.clone();
        let varies = varies(&own.values[a.trace.rows()]) || varies(&other.values[b.trace.rows()]);
        Some(ChannelPair { name: own.name.clone(), unit, varies, index_a, index_b, b_to_a })
    };
    let mut pairs: Vec<ChannelPair> = channels_a.iter().enumerate().filter_map(pair).collect();
    rank(&mut pairs, channels_a);
    pairs
}

/// Sorts the main channels first, then the others that vary, then the constant ones.
fn rank(pairs: &mut [ChannelPair], channels_a: &[ChannelSamples]) {
    let is_detail = |pair: &ChannelPair| {
        let key = name_key(&pair.name);
        channels_a[pair.index_a].role.is_some()
            || DETAIL_WORDS.iter().any(|word| key.contains(word))
    };
    let shortest_name = |words: &[&str]| {
        (pairs.iter().filter(|pair| pair.varies && !is_detail(pair)))
            .filter(|pair| words.iter().any(|word| name_key(&pair.name).contains(word)))
            .min_by_key(|pair| pair.name.len())
            .map(|pair| pair.index_a)
    };
    let mut main: Vec<Option<usize>> =
        MAIN_CHANNELS.iter().map(|words| shortest_name(words)).collect();
    // Without a speed, engine speed is the closest substitute.
    main[0] = main[0].or_else(|| shortest_name(&["rpm", "revs"]));
    pairs.sort_by_cached_key(|pair| {
        let place = main.iter().position(|&index| index == Some(pair.index_a));
        (place.unwrap_or(usize::MAX), !pair.varies, is_detail(pair))
    });
}

fn varies(values: &[f32]) -> bool {
    let mut samples = values.iter().filter(|value| !value.is_nan());
    samples.next().is_some_and(|first| samples.any(|value| value != first))
}

pub(super) fn pair_flags(a: &Side, b: &Side) -> Vec<FlagPair> {
    let mut flags: Vec<FlagPair> = (a.telemetry.flags.iter().enumerate())
        .map(|(index, flag)| FlagPair {
            name: flag.name.clone(),
            index_a: Some(index),
            index_b: None,
        })
        .collect();
    let mut unpaired: HashMap<String, usize> =
        flags.iter().enumerate().map(|(index, flag)| (name_key(&flag.name), index)).collect();
    for (index, flag) in b.telemetry.flags.iter().enumerate() {
        let index_b = Some(index);
        match unpaired.remove(&name_key(&flag.name)) {
            Some(flag) => flags[flag].index_b = index_b,
            None => flags.push(FlagPair { name: flag.name.clone(), index_a: None, index_b }),
        }
    }
    flags
}
