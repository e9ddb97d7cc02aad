//! The laps of a run: their times, the best one, and the sum of the best sectors.

use super::{CompareError, marks, trace::DistanceTrace};
use crate::analysis::telemetry::{Distance, Lap, Telemetry};

/// A lap is complete if it covers this share of the longest.
const COMPLETE_SHARE: f64 = 0.95;
/// A first or last lap under this share of the longest was probably cut by the logger.
const UNCUT_SHARE: f64 = 0.99;

#[derive(Clone, Debug, PartialEq)]
pub struct LapRow {
    pub number: i64,
    pub time_s: f64,
    pub length: f64,
    pub complete: bool,
    /// The time in each sector. Only a complete lap has them.
    pub sectors_s: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LapTable {
    /// Every lap that covers some distance.
    pub laps: Vec<LapRow>,
    /// The number of the fastest complete lap.
    pub best: Option<i64>,
    /// The sum of the best time in each sector.
    pub best_possible_s: Option<f64>,
}

impl LapTable {
    /// The best lap, and the fastest other complete one or else the longest other.
    pub fn two_best(&self) -> Option<[i64; 2]> {
        let best = self.best?;
        let others = || self.laps.iter().filter(|lap| lap.number != best);
        let second = (others().filter(|lap| lap.complete))
            .min_by(|a, b| a.time_s.total_cmp(&b.time_s))
            .or_else(|| others().max_by(|a, b| a.length.total_cmp(&b.length)))?;
        Some([best, second.number])
    }
}

/// Returns the lap that was asked for. The default is a lap file's best lap, and no lap (the whole
/// run) for a recording.
pub(super) fn choose<'a>(
    telemetry: &'a Telemetry,
    distance: &Distance,
    asked: Option<i64>,
) -> Result<Option<&'a Lap>, CompareError> {
    let numbered = |number| telemetry.laps.iter().find(|lap| lap.number == number);
    match asked {
        Some(lap) => numbered(lap).map(Some).ok_or_else(|| CompareError::NoSuchLap {
            run: telemetry.name.clone(),
            lap,
            laps: telemetry.laps.iter().map(|lap| lap.number).collect(),
        }),
        None if telemetry.is_recording() => Ok(None),
        None if telemetry.laps.len() == 1 => Ok(telemetry.laps.first()),
        None => Ok(table(telemetry, distance).best.and_then(numbered).or(telemetry.laps.first())),
    }
}

pub(super) fn table(telemetry: &Telemetry, distance: &Distance) -> LapTable {
    let traces: Vec<(i64, DistanceTrace)> = (telemetry.laps.iter())
        .filter_map(|lap| {
            Some((
                lap.number,
                DistanceTrace::new(&distance.values, &telemetry.time_s, lap.rows.clone(), false)?,
            ))
        })
        .collect();
    let (first, last) = (telemetry.laps.first(), telemetry.laps.last());
    let is = |lap: Option<&Lap>, number| lap.is_some_and(|lap| lap.number == number);
    // A recording's last lap is unfinished: crossing the line would have started another.
    let finished = |number| !(telemetry.is_recording() && is(last, number));
    let longest = (traces.iter().filter(|(number, _)| finished(*number)))
        .fold(0.0, |longest, (_, trace)| trace.length().max(longest));
    let complete = |(number, trace): &&(i64, DistanceTrace)| {
        finished(*number) && trace.length() >= COMPLETE_SHARE * longest
    };
    // A cut lap must not win by being short, so its time is scaled up to the full length.
    let time_factor = |number, length: f64| {
        let is_cut = (is(first, number) || is(last, number)) && length < UNCUT_SHARE * longest;
        if is_cut { longest / length } else { 1.0 }
    };

    let checkpoints = |trace| marks::checkpoints(telemetry, trace);
    let mut counts = traces.iter().filter(complete).map(|(_, trace)| checkpoints(trace).len());
    let by_checkpoints =
        counts.next().is_some_and(|first| first > 0 && counts.all(|count| count == first));
    let laps: Vec<LapRow> = (traces.iter())
        .map(|lap @ (number, trace)| LapRow {
            number: *number,
            time_s: trace.duration_s(),
            length: trace.length(),
            complete: complete(&lap),
            sectors_s: match (complete(&lap), by_checkpoints) {
                (false, _) => Vec::new(),
                (true, true) => sector_times(trace, &checkpoints(trace)),
                (true, false) => sector_times(
                    trace,
                    &marks::equal_marks(&trace.distances(), marks::DEFAULT_SECTORS),
                ),
            },
        })
        .collect();

    let complete_laps = || laps.iter().filter(|lap| lap.complete);
    let full_time_s = |lap: &LapRow, time_s: f64| time_s * time_factor(lap.number, lap.length);
    let best = complete_laps()
        .min_by(|a, b| full_time_s(a, a.time_s).total_cmp(&full_time_s(b, b.time_s)));
    let best_possible_s = best.map(|best| {
        let best_in = |(sector, own_s): (usize, &f64)| {
            complete_laps()
                .map(|lap| full_time_s(lap, lap.sectors_s[sector]))
                .fold(*own_s, f64::min)
        };
        best.sectors_s.iter().enumerate().map(best_in).sum()
    });
    LapTable { best: best.map(|lap| lap.number), best_possible_s, laps }
}

fn sector_times(trace: &DistanceTrace, marks: &[f64]) -> Vec<f64> {
    let mut times_s = vec![*trace.times_s().start()];
    times_s.extend(marks.iter().map(|&mark| trace.time_at(mark)));
    times_s.push(*trace.times_s().end());
    times_s.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
