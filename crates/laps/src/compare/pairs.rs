//! The channels and flags of two runs, paired up by name.

use std::{
    collections::{HashMap, VecDeque},
    ops::Range,
    sync::Arc,
};

use tickscope_run::{
    telemetry::{ChannelSamples, name_key},
    units::{Conversion, Unit},
};

use super::{
    interpolated,
    main_channels::{MainChannel, is_detail},
    side::Side,
};

/// A channel that both runs have.
#[derive(Clone, Debug, PartialEq)]
pub struct ChannelPair {
    pub name: String,
    /// The unit of both sides' values: `own_unit`, unless another was chosen.
    pub unit: String,
    /// A's unit, or B's if A names none.
    pub own_unit: String,
    /// Whether it changes in either run.
    pub varies: bool,
    /// At most one pair has each kind.
    pub main: Option<MainChannel>,
    /// It counts something, as a gear does, so it has no values between its samples.
    pub is_stepped: bool,
    /// It is bookkeeping, such as the distance itself, or a detail of the car.
    pub is_detail: bool,
    /// The rows of each run in which the logger only interpolated it.
    pub interpolated: [Vec<Range<usize>>; 2],
    pub(super) samples: PairSamples,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum PairSamples {
    /// The index of each run's channel, and the conversion from its unit.
    Stored([usize; 2], [Conversion; 2]),
    /// Each run's value at every row.
    Computed([Arc<[f32]>; 2]),
}

/// A flag that either run has.
#[derive(Clone, Debug, PartialEq)]
pub struct FlagPair {
    pub name: String,
    pub(super) index_a: Option<usize>,
    pub(super) index_b: Option<usize>,
}

impl ChannelPair {
    pub(super) fn computed(name: &str, values: [Arc<[f32]>; 2]) -> Self {
        Self {
            name: name.to_owned(),
            unit: String::new(),
            own_unit: String::new(),
            varies: values.iter().any(|values| varies(values)),
            main: None,
            is_stepped: values.iter().all(|values| is_stepped(values)),
            is_detail: false,
            interpolated: Default::default(),
            samples: PairSamples::Computed(values),
        }
    }
}

pub(super) fn pair_channels(a: &Side, b: &Side) -> Vec<ChannelPair> {
    let (channels_a, channels_b) = (&a.telemetry.channels, &b.telemetry.channels);
    let mut unpaired: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, channel) in channels_b.iter().enumerate() {
        unpaired.entry(name_key(&channel.name)).or_default().push_back(index);
    }
    let pair = |index_a: usize| {
        let own = &channels_a[index_a];
        let same_name = unpaired.get_mut(&name_key(&own.name))?;
        let (position, b_to_a) = same_name.iter().enumerate().find_map(|(position, &index)| {
            Some((position, Conversion::between(&channels_b[index].unit, &own.unit)?))
        })?;
        let index_b = same_name.remove(position)?;
        let other = &channels_b[index_b];
        let unit = if own.unit.is_empty() { &other.unit } else { &own.unit }.clone();
        let values = [&own.values[a.travel.rows()], &other.values[b.travel.rows()]];
        let pair = ChannelPair {
            name: own.name.clone(),
            varies: values.into_iter().any(varies),
            main: None,
            is_stepped: Unit::parse(&unit).is_none() && values.into_iter().all(is_stepped),
            own_unit: unit.clone(),
            unit,
            is_detail: is_detail(own),
            interpolated: interpolated::gaps([(a, own), (b, other)]),
            samples: PairSamples::Stored([index_a, index_b], [Conversion::NONE, b_to_a]),
        };
        Some((own, pair))
    };
    ranked((0..channels_a.len()).filter_map(pair).collect())
}

/// Sorts the main channels first, then the others that vary, then the constant ones.
fn ranked(mut pairs: Vec<(&ChannelSamples, ChannelPair)>) -> Vec<ChannelPair> {
    // Of several channels of one kind, the one with the shortest name is the main one.
    let mut by_length: Vec<_> = pairs.iter_mut().filter(|(_, pair)| pair.varies).collect();
    by_length.sort_by_key(|(_, pair)| pair.name.len());
    let mut taken = Vec::new();
    for (own, pair) in by_length {
        pair.main = MainChannel::of(own).filter(|kind| !taken.contains(kind));
        taken.extend(pair.main);
    }
    pairs.sort_by_key(|(_, it)| (it.main.is_none(), it.main, !it.varies, it.is_detail));
    pairs.into_iter().map(|(_, pair)| pair).collect()
}

/// Whole numbers that mostly stay as they are. A rounded measurement changes at most samples.
fn is_stepped(values: &[f32]) -> bool {
    let samples = || values.iter().filter(|value| value.is_finite());
    let steps = || samples().zip(samples().skip(1));
    samples().all(|value| value.fract() == 0.0)
        && 2 * steps().filter(|(before, after)| before != after).count() <= steps().count()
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

/// A warning for each run with gaps in its speed or controls. The plots name those of the others.
pub(super) fn interpolation_warnings(channels: &[ChannelPair], sides: [&Side; 2]) -> Vec<String> {
    let warning = |(run, side): (usize, &Side)| {
        let gaps: Vec<String> = (channels.iter())
            .filter(|pair| pair.main.is_some() && !pair.interpolated[run].is_empty())
            .map(|pair| format!("{} from {}", pair.name, side.spans_of(&pair.interpolated[run])))
            .collect();
        (!gaps.is_empty())
            .then(|| format!("{}: the logger only interpolated {}.", side.label(), gaps.join("; ")))
    };
    let mut warnings: Vec<String> = sides.into_iter().enumerate().filter_map(warning).collect();
    warnings.dedup();
    warnings
}
