//! The channels and flags of two runs, paired up and read by distance.

use std::{
    collections::{HashMap, VecDeque},
    ops::RangeInclusive,
};

use super::{Comparison, Runner, Side};
use crate::analysis::{
    telemetry::{Track, name_key},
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

/// A channel's value at one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub distance: f64,
    pub time_s: f64,
    pub value: f32,
}

/// A stretch over which a flag is on.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub distance: RangeInclusive<f64>,
    pub time_s: RangeInclusive<f64>,
}

/// A channel between two distances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    pub change: f32,
    pub min: f32,
    pub max: f32,
    /// Weighted by time, so that uneven sampling does not tilt it.
    pub mean: f32,
}

impl Comparison {
    /// Every sample of one side, for plotting. A recording keeps its NaNs, to be shown as gaps.
    pub fn samples(&self, pair: &ChannelPair, runner: Runner) -> impl Iterator<Item = Sample> {
        let (side, (values, conversion)) = (self.side(runner), self.values(pair, runner));
        let trace = &side.trace;
        (trace.distance().iter().zip(trace.time_s()).zip(&values[trace.rows()]))
            .filter(|(_, value)| side.telemetry.is_recording() || !value.is_nan())
            .map(move |((&distance, &time_s), &value)| Sample {
                distance,
                time_s,
                value: conversion.apply(value),
            })
    }

    /// One side's value at a time on its clock, or `None` where it has no sample.
    pub fn value_at_time(&self, pair: &ChannelPair, runner: Runner, time_s: f64) -> Option<f32> {
        let (side, (values, conversion)) = (self.side(runner), self.values(pair, runner));
        side.trace.times_s().contains(&time_s).then_some(())?;
        side.blend_at(time_s, |row| values[row].into()).map(|value| conversion.apply(value as f32))
    }

    /// One side's value at a distance, or `None` where it has no sample.
    pub fn value_at(&self, pair: &ChannelPair, runner: Runner, distance: f64) -> Option<f32> {
        let trace = &self.side(runner).trace;
        trace.distances().contains(&distance).then_some(())?;
        self.value_at_time(pair, runner, trace.time_at(distance))
    }

    /// B's value minus A's.
    pub fn difference_at(&self, pair: &ChannelPair, distance: f64) -> Option<f32> {
        Some(self.value_at(pair, Runner::B, distance)? - self.value_at(pair, Runner::A, distance)?)
    }

    /// One side's figures between two distances, given in either order.
    pub fn statistics(
        &self,
        pair: &ChannelPair,
        runner: Runner,
        between: [f64; 2],
    ) -> Option<Statistics> {
        let (trace, (values, conversion)) = (&self.side(runner).trace, self.values(pair, runner));
        let (from, to) = (between[0].min(between[1]), between[0].max(between[1]));
        let end =
            |distance| Some((trace.time_at(distance), self.value_at(pair, runner, distance)?));
        let inner = (trace.row_at_distance(from) + 1..=trace.row_at_distance(to))
            .map(|row| (trace.time_s()[row - trace.rows().start], conversion.apply(values[row])));
        let mut points = end(from)
            .into_iter()
            .chain(inner)
            .chain(end(to))
            .filter(|(_, value)| value.is_finite());

        let first = points.next()?;
        let (mut last, mut min, mut max, mut area) = (first, first.1, first.1, 0.0);
        for (time_s, value) in points {
            (min, max) = (min.min(value), max.max(value));
            area += (time_s - last.0) * f64::from(value.midpoint(last.1));
            last = (time_s, value);
        }
        let mean = if last.0 > first.0 { (area / (last.0 - first.0)) as f32 } else { first.1 };
        Some(Statistics { change: last.1 - first.1, min, max, mean })
    }

    /// Where one side has the flag on. Each stretch lasts until the row that turns it off.
    pub fn stretches(&self, flag: &FlagPair, runner: Runner) -> Vec<Stretch> {
        let Side { telemetry, trace, .. } = self.side(runner);
        let band = if runner == Runner::A { flag.band_a } else { flag.band_b };
        let Some(band) = band else { return Vec::new() };
        let (mut stretches, mut start) = (Vec::new(), 0);
        for run in telemetry.bands[band].on[trace.rows()].chunk_by(|a, b| a == b) {
            let end = (start + run.len()).min(trace.rows().len() - 1);
            if run[0] {
                stretches.push(Stretch {
                    distance: trace.distance()[start]..=trace.distance()[end],
                    time_s: trace.time_s()[start]..=trace.time_s()[end],
                });
            }
            start += run.len();
        }
        stretches
    }

    fn values(&self, pair: &ChannelPair, runner: Runner) -> (&[f32], Conversion) {
        match runner {
            Runner::A => (&self.a.telemetry.tracks[pair.track_a].values, Conversion::NONE),
            Runner::B => (&self.b.telemetry.tracks[pair.track_b].values, pair.b_to_a),
        }
    }
}

pub(super) fn pair_tracks(a: &Side, b: &Side) -> Vec<ChannelPair> {
    let (tracks_a, tracks_b) = (&a.telemetry.tracks, &b.telemetry.tracks);
    let mut unpaired: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, track) in tracks_b.iter().enumerate() {
        unpaired.entry(name_key(&track.name)).or_default().push_back(index);
    }
    let pair = |(track_a, own): (usize, &Track)| {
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
fn rank(pairs: &mut [ChannelPair], tracks_a: &[Track]) {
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
