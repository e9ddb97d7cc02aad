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

/// What a driver looks at first, in order, each by the words that loggers use for it.
const TELLING: &[&[&str]] = &[
    &["speed", "velocity"],
    &["throttle", "tps", "accelerator", "gas"],
    &["brake"],
    &["steer"],
    &["rpm", "revs"],
    &["gear"],
];
/// Words that make a channel a detail of one of those, or bookkeeping.
const DETAILS: &[&str] = &["temp", "bias", "wind", "limit", "wear", "time", "dist", "index"];

/// A channel that both runs have.
#[derive(Clone, Debug, PartialEq)]
pub struct ChannelPair {
    pub name: String,
    /// The unit of both sides' values, as B's are converted to A's.
    pub unit: String,
    /// Whether it changes in either run.
    pub varies: bool,
    track_a: usize,
    track_b: usize,
    b_to_a: Conversion,
}

/// A flag that either run has.
#[derive(Clone, Debug, PartialEq)]
pub struct FlagPair {
    pub name: String,
    band_a: Option<usize>,
    band_b: Option<usize>,
}

impl Comparison {
    /// One side's value at a time on its clock, or `None` where it has no sample.
    pub fn value_at_time(&self, pair: &ChannelPair, runner: RunLabel, time_s: f64) -> Option<f32> {
        let (side, (values, conversion)) = (self.side(runner), self.values(pair, runner));
        side.trace.times_s().contains(&time_s).then_some(())?;
        side.blend_at(time_s, |row| values[row].into()).map(|value| conversion.apply(value as f32))
    }

    /// The rows of one side's run in which the flag is on.
    pub fn rows_with(&self, flag: &FlagPair, runner: RunLabel) -> Vec<Range<usize>> {
        let band = if runner == RunLabel::A { flag.band_a } else { flag.band_b };
        let Some(band) = band else { return Vec::new() };
        let (mut stretches, mut start) = (Vec::new(), 0);
        for run in self.side(runner).telemetry.bands[band].on.chunk_by(|a, b| a == b) {
            stretches.extend(run[0].then_some(start..start + run.len()));
            start += run.len();
        }
        stretches
    }

    pub(super) fn values(&self, pair: &ChannelPair, runner: RunLabel) -> (&[f32], Conversion) {
        match runner {
            RunLabel::A => (&self.a.telemetry.tracks[pair.track_a].values, Conversion::NONE),
            RunLabel::B => (&self.b.telemetry.tracks[pair.track_b].values, pair.b_to_a),
        }
    }
}

pub(super) fn pair_tracks(a: &Side, b: &Side) -> Vec<ChannelPair> {
    let (tracks_a, tracks_b) = (&a.telemetry.tracks, &b.telemetry.tracks);
    let mut unpaired: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, track) in tracks_b.iter().enumerate() {
        unpaired.entry(name_key(&track.name)).or_default().push_back(index);
    }
    let pair = |(track_a, own): (usize, &ChannelSamples)| {
        let namesakes = unpaired.get_mut(&name_key(&own.name))?;
        let (place, b_to_a) = namesakes.iter().enumerate().find_map(|(place, &index)| {
            Some((place, Conversion::between(&tracks_b[index].unit, &own.unit)?))
        })?;
        let track_b = namesakes.remove(place)?;
        let other = &tracks_b[track_b];
        let unit = if own.unit.is_empty() { &other.unit } else { &own.unit }.clone();
        let varies = varies(&own.values[a.trace.rows()]) || varies(&other.values[b.trace.rows()]);
        Some(ChannelPair { name: own.name.clone(), unit, varies, track_a, track_b, b_to_a })
    };
    let mut pairs: Vec<ChannelPair> = tracks_a.iter().enumerate().filter_map(pair).collect();
    rank(&mut pairs, tracks_a);
    pairs
}

/// First one channel of each telling kind, then the other varying ones, then the constant ones.
fn rank(pairs: &mut [ChannelPair], tracks_a: &[ChannelSamples]) {
    let is_detail = |pair: &ChannelPair| {
        let key = name_key(&pair.name);
        tracks_a[pair.track_a].role.is_some() || DETAILS.iter().any(|word| key.contains(word))
    };
    let plainest = |words: &[&str]| {
        (pairs.iter().filter(|pair| pair.varies && !is_detail(pair)))
            .filter(|pair| words.iter().any(|word| name_key(&pair.name).contains(word)))
            .min_by_key(|pair| pair.name.len())
            .map(|pair| pair.track_a)
    };
    let mut leaders: Vec<Option<usize>> = TELLING.iter().map(|words| plainest(words)).collect();
    // Without a speed, engine speed tells most of the same story.
    leaders[0] = leaders[0].or_else(|| plainest(&["rpm", "revs"]));
    pairs.sort_by_cached_key(|pair| {
        let place = leaders.iter().position(|&leader| leader == Some(pair.track_a));
        (place.unwrap_or(usize::MAX), !pair.varies, is_detail(pair))
    });
}

fn varies(values: &[f32]) -> bool {
    let mut samples = values.iter().filter(|value| !value.is_nan());
    samples.next().is_some_and(|first| samples.any(|value| value != first))
}

pub(super) fn pair_bands(a: &Side, b: &Side) -> Vec<FlagPair> {
    let mut flags: Vec<FlagPair> = (a.telemetry.bands.iter().enumerate())
        .map(|(index, band)| FlagPair {
            name: band.name.clone(),
            band_a: Some(index),
            band_b: None,
        })
        .collect();
    let mut unpaired: HashMap<String, usize> =
        flags.iter().enumerate().map(|(index, flag)| (name_key(&flag.name), index)).collect();
    for (index, band) in b.telemetry.bands.iter().enumerate() {
        let band_b = Some(index);
        match unpaired.remove(&name_key(&band.name)) {
            Some(flag) => flags[flag].band_b = band_b,
            None => flags.push(FlagPair { name: band.name.clone(), band_a: None, band_b }),
        }
    }
    flags
}
