//! Finds where a logger lost a channel and drew a straight line across the gap. Its export has a
//! number in every cell, so this shows only in the values.

use std::ops::Range;

use tickscope_run::telemetry::{ChannelSamples, name_words};

use super::{main_channels::is_detail, side::Side};
use crate::stats::median;

/// A gap is straight for at least this long, and for this many samples.
const MIN_GAP_S: f64 = 4.0;
const MIN_GAP_SAMPLES: usize = 12;
/// It is this many times as long as the channel's usual straight piece, of which there are this many.
/// A made-up or simulated channel that is straight everywhere therefore has no gaps.
const MIN_TIMES_USUAL: f64 = 15.0;
const MIN_PIECES: usize = 20;
/// It rises or falls by this many times the rounding, so that a steady value is no gap.
const MIN_RISE: f64 = 50.0;
/// Files round their times to this.
const TIME_ROUNDING_S: f64 = 0.001;
const PLACE_WORDS: [&str; 6] = ["latitude", "longitude", "lat", "lon", "long", "lng"];

/// A run of samples on one straight line in time, which is not level.
struct Piece {
    rows: Range<usize>,
    seconds: f64,
    could_be_gap: bool,
}

/// The rows of each run in which its channel was only interpolated. The two are judged together,
/// since one lap may be nothing but a gap.
pub fn gaps(runs: [(&Side, &ChannelSamples); 2]) -> [Vec<Range<usize>>; 2] {
    let pieces = runs.map(|(side, channel)| {
        // A game logs every step, and a steady speed makes a place rise in a straight line.
        let is_place = |word: &String| PLACE_WORDS.contains(&word.as_str());
        let is_exempt = side.telemetry.is_recording()
            || is_detail(channel)
            || channel.is_clock()
            || name_words(&channel.name).iter().any(is_place);
        if is_exempt { Vec::new() } else { straight_pieces(side, &channel.values) }
    });
    let lengths_s = || pieces.iter().flatten().map(|piece| piece.seconds);
    let Some(usual_s) = median(lengths_s()).filter(|_| lengths_s().count() >= MIN_PIECES) else {
        return Default::default();
    };
    let is_gap = |it: &Piece| it.could_be_gap && it.seconds >= MIN_TIMES_USUAL * usual_s;
    pieces.map(|pieces| pieces.into_iter().filter(is_gap).map(|piece| piece.rows).collect())
}

fn straight_pieces(side: &Side, values: &[f32]) -> Vec<Piece> {
    let samples: Vec<(usize, f64, f64)> = (side.travel.rows().zip(side.travel.time_s()))
        .filter(|&(row, _)| values[row].is_finite())
        .map(|(row, &time_s)| (row, time_s, values[row].into()))
        .collect();
    let rounding = rounding_of(&values[side.travel.rows()]);
    let (mut pieces, mut first) = (Vec::new(), 0);
    while let Some(&(first_row, first_s, first_value)) = samples.get(first) {
        // The slopes of the lines from the first sample that pass every later one.
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        let is_on_line = |&&(_, time_s, value): &&(usize, f64, f64)| {
            let (seconds, rise) = ((time_s - first_s).max(TIME_ROUNDING_S), value - first_value);
            let slack = rounding + (rise / seconds).abs() * TIME_ROUNDING_S;
            (low, high) = (low.max((rise - slack) / seconds), high.min((rise + slack) / seconds));
            low <= high
        };
        let more = samples[first + 1..].iter().take_while(is_on_line).count();
        let (last_row, last_s, last_value) = samples[first + more];
        let (seconds, rise) = (last_s - first_s, (last_value - first_value).abs());
        let could_be_gap =
            seconds >= MIN_GAP_S && more >= MIN_GAP_SAMPLES && rise >= MIN_RISE * rounding;
        pieces.extend((rise > 0.0).then_some(Piece {
            rows: first_row..last_row + 1,
            seconds,
            could_be_gap,
        }));
        first += more.max(1);
    }
    pieces
}

/// How far two values may be from their true difference: the last decimal of the file, and of `f32`.
fn rounding_of(values: &[f32]) -> f64 {
    let finite = || values.iter().filter(|value| value.is_finite()).map(|&value| f64::from(value));
    let precision = 2.0 * f64::from(f32::EPSILON) * finite().map(f64::abs).fold(0.0, f64::max);
    let is_step =
        |step: &f64| finite().all(|it| (it - (it / step).round() * step).abs() <= precision);
    (0..8).map(|decimals| 0.1_f64.powi(decimals)).find(is_step).unwrap_or(0.0) + precision
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::laps::{TestLap, three_corners};

    use crate::compare::{Comparison, Options, RunLabel, XAxis, compare};

    /// A foot that is never still, as a logger rounds it.
    fn pedal(at: f64) -> f64 {
        50.0 + 49.0 * (at / 17.0).sin()
    }

    fn against_pedal(decimals: i32, throttle: impl Fn(f64) -> f64) -> Comparison {
        let round = |value: f64| (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals);
        let lap = TestLap::steady(&three_corners(), 25.0);
        let a = lap.clone().with_column("throttle [%]", |at| round(throttle(at)));
        let b = lap.with_column("throttle [%]", |at| round(pedal(at)));
        compare(&a.read(), &b.read(), &Options::default()).unwrap()
    }

    fn ramp(from: f64, to: f64, rise: f64) -> impl Fn(f64) -> f64 {
        move |at| {
            if (from..=to).contains(&at) {
                20.0 + rise * (at - from) / (to - from)
            } else {
                pedal(at)
            }
        }
    }

    #[test]
    fn only_a_long_slope_is_a_gap() {
        for (decimals, [from, to, rise], expected) in [
            (5, [300.0, 600.0, 4.0], "300 to 600 m"),
            (2, [300.0, 600.0, 17.3], "300 to 600 m"),
            (5, [0.0, 1200.0, 9.0], "0 to 1,200 m"),
            (5, [300.0, 600.0, 0.0], "none"),
            (0, [300.0, 600.0, 3.0], "none"),
            (5, [300.0, 360.0, 60.0], "none"),
        ] {
            let comparison = against_pedal(decimals, ramp(from, to, rise));
            let [a, b] = &comparison.channels[0].interpolated;
            assert_eq!((&*comparison.a.spans_of(a), b.len()), (expected, 0), "{decimals} {rise}");
        }
    }

    #[test]
    fn a_channel_that_is_straight_everywhere_has_no_gap() {
        let lap =
            TestLap::steady(&three_corners(), 25.0).with_column("throttle", |at| at / 13.0).read();
        assert_eq!(compare(&lap, &lap, &Options::default()).unwrap().warnings, [""; 0]);
    }

    #[test]
    fn a_gap_is_named_drawn_apart_and_gives_no_reading() {
        let comparison = against_pedal(5, ramp(300.0, 600.0, 30.0));
        assert!(comparison.warnings[0].ends_with("only interpolated throttle from 300 to 600 m."));
        assert_eq!(comparison.corners()[0].driving.map(|it| it.throttle.is_some()), [false, true]);

        let curve = comparison.channel_along(&comparison.channels[0], RunLabel::A, XAxis::Distance);
        let ends = |view| {
            let ends = |line: &Vec<[f64; 2]>| [0, line.len() - 1].map(|it| line[it][0].round());
            curve.lines(&view, 2000).map(|lines| lines.iter().map(ends).collect::<Vec<_>>())
        };
        assert_eq!(ends(-1.0..2e3), [vec![[0., 300.], [600., 1200.]], vec![[300., 600.]]]);
        assert_eq!(ends(401.0..449.0), [vec![], vec![[400., 450.]]]);
        assert_eq!(ends(701.0..749.0), [vec![[700., 750.]], vec![]]);
    }
}
