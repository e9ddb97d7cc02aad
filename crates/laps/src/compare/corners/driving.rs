//! What a run's channels show in a corner: the braking point, the lowest speed and the throttle.

use std::ops::Range;

use tickscope_engine::fraction_between;

use super::find::Bend;
use crate::compare::{comparison::Comparison, main_channels::MainChannel, options::RunLabel};

/// How many decimals a speed has, in a sentence and in every table.
pub const SPEED_DECIMALS: usize = 1;
/// A control is on above this fraction of the range that the two runs use.
const BRAKE_ON: f64 = 0.12;
const THROTTLE_ON: f64 = 0.3;
/// Without a brake channel, a run slows when it decelerates at this fraction of its hardest.
const SLOWING_ON: f64 = 0.35;
/// Deceleration is measured over this long on each side.
const SLOWING_WINDOW_S: f64 = 0.25;
/// A shorter use of the throttle is a blip for a downshift.
const BLIP_S: f64 = 0.3;
/// A shorter lift of either pedal, as for an upshift, does not end its use.
const LIFT_S: f64 = 0.5;
/// The first use of the throttle that lasts this long is the one that leaves the corner.
const COMMITTED_S: f64 = 1.0;
/// A use of the brake that is shorter than this fraction of the longest one is only a touch.
const MIN_BRAKING_SHARE: f64 = 0.4;

/// One run in one corner. Each is `None` where the channels do not show it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Driving {
    /// The distance at which it starts to brake.
    pub braking: Option<f64>,
    /// The distance at which that use of the brake ends.
    pub(super) released: Option<f64>,
    /// The distance and the value of its lowest speed, in the speed channel's unit.
    pub slowest: Option<(f64, f64)>,
    /// The distance at which it is back on the throttle.
    pub throttle: Option<f64>,
}

impl Driving {
    pub fn lowest_speed(&self) -> Option<f64> {
        self.slowest.map(|(_, speed)| speed)
    }
}

/// `(time_s, value)`, in order.
type Samples = Vec<(f64, f64)>;

/// The main channels of both runs, prepared once for all corners.
pub struct Controls<'a> {
    comparison: &'a Comparison,
    speeds: [Samples; 2],
    /// The times over which each run brakes, and is on the throttle.
    braking: [Vec<Range<f64>>; 2],
    throttle: [Vec<Range<f64>>; 2],
}

impl<'a> Controls<'a> {
    pub fn of(comparison: &'a Comparison) -> Self {
        let speeds = read(comparison, MainChannel::Speed).unwrap_or_default();
        let braking = match read(comparison, MainChannel::Brake) {
            Some(brake) => on_ranges(&brake, BRAKE_ON, 0.0),
            None => on_ranges(&speeds.each_ref().map(|it| slowing(it)), SLOWING_ON, BLIP_S),
        };
        let throttle = read(comparison, MainChannel::Throttle).unwrap_or_default();
        Self { comparison, speeds, braking, throttle: on_ranges(&throttle, THROTTLE_ON, BLIP_S) }
    }

    /// Braking belongs to the first apex after it starts, so `since` is the previous corner's apex.
    /// The throttle is looked for up to `until`.
    pub fn driving(&self, run: RunLabel, bend: Bend, since: f64, until: f64) -> Driving {
        let side = self.comparison.side(run);
        // A line that the logger drew across a gap shows nothing of the driving.
        let is_measured = |kind: MainChannel, from: f64, to: f64| {
            let mut spans = self
                .comparison
                .main_channel(kind)
                .into_iter()
                .flat_map(|it| &it.interpolated[run.index()])
                .map(|rows| side.distances_of(rows));
            !spans.any(|span| *span.start() < to && from < *span.end())
        };
        let has_brake = self.comparison.main_channel(MainChannel::Brake).is_some();
        let slowing = if has_brake { MainChannel::Brake } else { MainChannel::Speed };
        let (travel, run) = (&side.travel, run.index());
        let [since_s, entry_s, apex_s, exit_s, until_s] =
            [since, bend.entry, bend.apex, bend.exit, until].map(|it| travel.time_at(it));
        let slowest = slowest(within(&self.speeds[run], entry_s..exit_s, |sample| sample.0))
            .filter(|_| is_measured(MainChannel::Speed, bend.entry, bend.exit));
        let uses = within(&self.braking[run], since_s..apex_s, |it| it.start);
        let min_s = longest(uses).map_or(0.0, |it| MIN_BRAKING_SHARE * (it.end - it.start));
        let braking = uses
            .iter()
            .find(|it| it.end - it.start >= min_s)
            .filter(|_| is_measured(slowing, since, bend.apex));

        // A run that is on the throttle from the entry to the slowest point never lifted for it.
        let slowest_s = slowest.map_or(apex_s, |(time_s, _)| time_s.max(apex_s));
        let lifted = self.throttle[run].partition_point(|it| it.end <= slowest_s);
        let uses = &self.throttle[run][..];
        let uses = match uses.get(lifted) {
            Some(on) if on.start < entry_s => &[],
            _ => within(uses, entry_s..until_s, |it| it.start),
        };
        let throttle = uses
            .iter()
            .find(|it| it.end - it.start >= COMMITTED_S)
            .or(longest(uses))
            .filter(|_| is_measured(MainChannel::Throttle, bend.entry, until));
        Driving {
            braking: braking.map(|it| travel.distance_at(it.start)),
            released: braking.map(|it| travel.distance_at(it.end)),
            slowest: slowest.map(|(time_s, speed)| (travel.distance_at(time_s), speed)),
            throttle: throttle.map(|it| travel.distance_at(it.start)),
        }
    }
}

fn read(comparison: &Comparison, kind: MainChannel) -> Option<[Samples; 2]> {
    let pair = comparison.main_channel(kind)?;
    Some(RunLabel::BOTH.map(|run| {
        let (travel, (values, conversion)) =
            (&comparison.side(run).travel, comparison.values(pair, run));
        (travel.time_s().iter().zip(&values[travel.rows()]))
            .filter(|(_, value)| value.is_finite())
            .map(|(&time_s, &value)| (time_s, conversion.apply(value).into()))
            .collect()
    }))
}

/// How fast the speed falls at each sample. It is 0 where the speed rises.
fn slowing(speeds: &[(f64, f64)]) -> Samples {
    let (mut before, mut after) = (0, 0);
    let sample = |&(time_s, _): &(f64, f64)| {
        while speeds.get(before + 1).is_some_and(|it| it.0 <= time_s - SLOWING_WINDOW_S) {
            before += 1;
        }
        while after + 1 < speeds.len() && speeds[after].0 < time_s + SLOWING_WINDOW_S {
            after += 1;
        }
        let ((from_s, from), (to_s, to)) = (speeds[before], speeds[after]);
        (time_s, ((from - to) / (to_s - from_s).max(SLOWING_WINDOW_S)).max(0.0))
    };
    speeds.iter().map(sample).collect()
}

/// Where the lowest speed is held for a while, this is the middle of that.
fn slowest(speeds: &[(f64, f64)]) -> Option<(f64, f64)> {
    let lowest = speeds.iter().map(|(_, speed)| *speed).min_by(f64::total_cmp)?;
    let mut times_s = speeds.iter().filter(|(_, speed)| *speed == lowest).map(|(at, _)| *at);
    let first = times_s.next()?;
    Some((first.midpoint(times_s.next_back().unwrap_or(first)), lowest))
}

fn within<T>(sorted: &[T], range: Range<f64>, time_s: impl Fn(&T) -> f64) -> &[T] {
    let [start, end] =
        [range.start, range.end].map(|it| sorted.partition_point(|item| time_s(item) < it));
    &sorted[start..end.max(start)]
}

fn longest(ranges: &[Range<f64>]) -> Option<&Range<f64>> {
    ranges.iter().max_by(|a, b| (a.end - a.start).total_cmp(&(b.end - b.start)))
}

/// When each run's control is above `fraction` of its range for at least `min_s`. If it is on at the
/// first sample, its start is not known, and is minus infinity.
fn on_ranges(runs: &[Samples; 2], fraction: f64, min_s: f64) -> [Vec<Range<f64>>; 2] {
    // Percentiles, so that neither a sensor's offset nor a spike moves the threshold.
    let mut values: Vec<f64> = runs.iter().flatten().map(|(_, value)| *value).collect();
    let Some(last) = values.len().checked_sub(1) else { return Default::default() };
    let [low, high] = [last / 50, last - last / 200]
        .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
    let threshold = low + fraction * (high - low);
    runs.each_ref().map(|samples| {
        let starts_on = samples.first().filter(|(_, value)| *value > threshold);
        let mut ranges = Vec::from_iter(starts_on.map(|(time_s, _)| f64::NEG_INFINITY..*time_s));
        for &[(from, before), (to, after)] in samples.array_windows() {
            if before <= threshold && after > threshold {
                ranges.push(from + (to - from) * fraction_between(threshold, before, after)..to);
            } else if let Some(range) = ranges.last_mut().filter(|_| after > threshold) {
                range.end = to;
            }
        }
        ranges.retain(|range| range.end - range.start >= min_s);
        ranges.dedup_by(|next, range| {
            let is_same_use = next.start - range.end < LIFT_S;
            if is_same_use {
                range.end = next.end;
            }
            is_same_use
        });
        ranges
    })
}
