//! A quantity along distance or time. Reading or drawing any part of it costs no more for a long
//! run than for a short one.

use std::ops::Range;

use tickscope_engine::Bracket;
use tickscope_run::{
    series::{Extent, Series},
    telemetry::MAX_SAMPLE_GAP_S,
};

use super::{
    comparison::Comparison,
    options::RunLabel,
    pairs::ChannelPair,
    side::interpolate,
    travel::{Travel, bracket},
};

/// The x axis of the plots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum XAxis {
    #[default]
    Distance,
    Time,
}

impl XAxis {
    /// Where each of the run's rows is on this axis.
    pub fn xs(self, travel: &Travel) -> &[f64] {
        match self {
            Self::Distance => travel.distance(),
            Self::Time => travel.time_s(),
        }
    }

    pub fn time_at(self, travel: &Travel, x: f64) -> f64 {
        if self == Self::Time { x } else { travel.time_at(x) }
    }

    pub fn distance_at(self, travel: &Travel, x: f64) -> f64 {
        if self == Self::Distance { x } else { travel.distance_at(x) }
    }

    pub fn x_at_distance(self, travel: &Travel, distance: f64) -> f64 {
        if self == Self::Distance { distance } else { travel.time_at(distance) }
    }
}

/// The statistics of a curve between two values of x.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    pub change: f64,
    pub min: f64,
    pub max: f64,
    /// Weighted by time, so that uneven sampling does not bias it.
    pub mean: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Integral {
    area: f64,
    /// Gaps add nothing to this.
    seconds: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// Never falls.
    xs: Vec<f64>,
    series: Series,
    /// From the first sample up to each.
    integrals: Vec<Integral>,
    /// The ranges of x that were only interpolated, in order of their starts.
    interpolated: Vec<Range<f64>>,
}

impl Curve {
    /// From samples of `[x, time_s, value]`.
    fn new(samples: impl Iterator<Item = [f64; 3]>) -> Self {
        let (mut curve, mut sum) = (Self::default(), Integral::default());
        let (mut last_s, mut last) = (0.0, f64::NAN);
        for [x, time_s, value] in samples {
            if (value + last).is_finite() {
                sum.area += (time_s - last_s) * value.midpoint(last);
                sum.seconds += time_s - last_s;
            }
            (last_s, last) = (time_s, value);
            curve.xs.push(x);
            curve.series.push(value);
            curve.integrals.push(sum);
        }
        curve
    }

    /// The same curve, moved along the x axis.
    pub fn shifted(mut self, by: f64) -> Self {
        self.xs.iter_mut().for_each(|x| *x += by);
        self.interpolated.iter_mut().for_each(|xs| *xs = xs.start + by..xs.end + by);
        self
    }

    /// `None` in a gap, and beyond either end.
    pub fn value_at(&self, x: f64) -> Option<f64> {
        self.reading_at(x).filter(|value| value.is_finite())
    }

    /// Like `value_at`, but returns the NaN or infinity that causes a gap.
    pub fn reading_at(&self, x: f64) -> Option<f64> {
        (*self.xs.first()?..=*self.xs.last()?).contains(&x).then_some(())?;
        let Bracket { before, after, fraction } = bracket(&self.xs, x);
        Some(interpolate(self.series.at(before), self.series.at(after), fraction))
    }

    /// Covers the curve between two values of x, given in either order.
    pub fn statistics(&self, [one, other]: [f64; 2]) -> Option<Statistics> {
        let from = one.min(other).max(*self.xs.first()?);
        let to = one.max(other).min(*self.xs.last()?);
        let (first, last) = (self.value_at(from)?, self.value_at(to)?);
        let [before_from, before_to] = [from, to].map(|x| bracket(&self.xs, x).before);
        let inner = self.series.extent(before_from + 1..before_to + 1);
        let (start, end) = (self.integral_to(from, first), self.integral_to(to, last));
        let seconds = end.seconds - start.seconds;
        Some(Statistics {
            change: last - first,
            min: inner.min.min(first).min(last),
            max: inner.max.max(first).max(last),
            mean: if seconds > 0.0 { (end.area - start.area) / seconds } else { first },
        })
    }

    pub fn extent(&self, view: &Range<f64>) -> Extent {
        self.series.extent(self.samples_in(view))
    }

    /// The lines to draw: the measured ones, and those that were only interpolated. See
    /// [`Series::lines`].
    pub fn lines(&self, view: &Range<f64>, pixels: usize) -> [Vec<Vec<[f64; 2]>>; 2] {
        let (samples, mut lines) = (self.samples_in(view), [Vec::new(), Vec::new()]);
        let mut add = |kind: usize, part: Range<usize>| {
            let pixels = (pixels * part.len()).div_ceil(samples.len().max(1));
            lines[kind].extend(self.series.lines(part, pixels, |index| self.xs[index]));
        };
        let mut next = samples.start;
        for xs in &self.interpolated {
            let [first, last] = [xs.start, xs.end]
                .map(|x| bracket(&self.xs, x).before.clamp(next, samples.end - 1));
            if first < last {
                // Neighbouring parts share a sample, so that they meet.
                if next < first {
                    add(0, next..first + 1);
                }
                add(1, first..last + 1);
                next = last;
            }
        }
        if next == samples.start || next + 1 < samples.end.min(self.xs.len()) {
            add(0, next..samples.end);
        }
        lines
    }

    /// Includes one more sample at each end, so that the line reaches the edges.
    fn samples_in(&self, view: &Range<f64>) -> Range<usize> {
        let first = self.xs.partition_point(|&x| x < view.start).saturating_sub(1);
        first..self.xs.partition_point(|&x| x <= view.end).max(first + 1) + 1
    }

    fn integral_to(&self, x: f64, value: f64) -> Integral {
        let Bracket { before, after, fraction } = bracket(&self.xs, x);
        let Integral { area, seconds } = self.integrals[before];
        let more_s = fraction * (self.integrals[after].seconds - seconds);
        Integral {
            area: area + more_s * value.midpoint(self.series.at(before)),
            seconds: seconds + more_s,
        }
    }
}

impl Comparison {
    /// The delta curve. On the time axis, x is A's time. Two whole laps end on the gap at the
    /// line, as the headline and the last sector do.
    pub fn delta_along(&self, along: XAxis) -> Curve {
        let (travel, [_, [a_s, b_s]]) = (&self.a.travel, self.timed_s());
        let at_line = self.are_whole_laps().then_some([*self.common.end(), b_s - a_s]);
        Curve::new(self.delta_curve().into_iter().chain(at_line).map(|[distance, delta_s]| {
            [along.x_at_distance(travel, distance), travel.time_at(distance), delta_s]
        }))
    }

    /// One run's channel. NaN makes a gap. In a lap file only a long gap counts, because a slow
    /// channel leaves short ones.
    pub fn channel_along(&self, pair: &ChannelPair, run: RunLabel, along: XAxis) -> Curve {
        let (side, (values, conversion)) = (self.side(run), self.values(pair, run));
        let (travel, mut sampled_s) = (&side.travel, f64::NEG_INFINITY);
        let rows = along.xs(travel).iter().zip(travel.time_s()).zip(&values[travel.rows()]);
        let samples = rows.filter_map(|((&x, &time_s), &value)| {
            if !value.is_nan() {
                sampled_s = time_s;
            } else if !side.telemetry.is_recording() && time_s - sampled_s <= MAX_SAMPLE_GAP_S {
                return None;
            }
            Some([x, time_s, conversion.apply(value).into()])
        });
        let mut last = f64::NAN;
        let curve = Curve::new(samples.flat_map(|[x, time_s, value]| {
            let before = std::mem::replace(&mut last, value);
            let is_step = pair.is_stepped && (value - before).abs() > 0.0;
            is_step.then_some([x, time_s, before]).into_iter().chain([[x, time_s, value]])
        }));
        let x_of = |row: usize| along.xs(travel)[row - travel.rows().start];
        let gaps = pair.interpolated[run.index()].iter();
        Curve {
            interpolated: gaps.map(|rows| x_of(rows.start)..x_of(rows.end - 1)).collect(),
            ..curve
        }
    }

    /// `b` minus `a`, at every sample of either.
    pub fn difference_along(&self, [a, b]: [&Curve; 2], along: XAxis) -> Curve {
        let mut xs = [a.xs.as_slice(), &b.xs].concat();
        xs.sort_by(f64::total_cmp);
        // Where a curve steps, the difference does too.
        let has_step = |x: f64| {
            [a, b].iter().any(|it| it.xs.get(it.xs.partition_point(|&at| at < x) + 1) == Some(&x))
        };
        xs.dedup();
        let xs =
            xs.into_iter().flat_map(|x| has_step(x).then(|| x.next_down()).into_iter().chain([x]));
        let curve = Curve::new(xs.filter_map(|x| {
            Some([x, along.time_at(&self.a.travel, x), b.reading_at(x)? - a.reading_at(x)?])
        }));
        let mut interpolated = [a.interpolated.as_slice(), &b.interpolated].concat();
        interpolated.sort_by(|one, other| one.start.total_cmp(&other.start));
        Curve { interpolated, ..curve }
    }
}
