//! Times each lap from line to line. The logger's own lap time wins over what the rows show.

use std::collections::HashMap;

use tickscope_run::{
    telemetry::{Lap, MAX_SAMPLE_GAP_S},
    units::Quantity,
};

use super::{
    field::Field,
    names::{LapTimeName, lap_time_name},
};
use crate::{stats::typical_rise, table::parse_clock};

/// The logger's lap time must be within this many rows of the measured one, or this many seconds.
const OWN_TIME_STEPS: f64 = 2.5;
const OWN_TIME_S: f64 = 0.25;

/// The rows of a file, as far as timing needs them.
pub struct LapTimer<'a> {
    time_s: &'a [f64],
    distance: &'a [f64],
    step_s: f64,
}

impl<'a> LapTimer<'a> {
    pub fn new(time_s: &'a [f64], distance: &'a [f64]) -> Self {
        Self { time_s, distance, step_s: typical_rise(time_s).unwrap_or(0.0) }
    }

    pub fn time_laps(
        &self,
        laps: &mut [Lap],
        crossings_s: &[f64],
        fields: &[Field],
        comments: &[String],
    ) {
        let next_starts: Vec<usize> = laps.iter().skip(1).map(|lap| lap.rows.start).collect();
        let has_lap_clock = !self.time_s.is_sorted();
        for (index, lap) in laps.iter_mut().enumerate() {
            match self.line_row(lap, next_starts.get(index).copied()) {
                Some(line_row) => self.by_running_clock(lap, line_row),
                None if has_lap_clock => self.by_lap_clock(lap),
                None => {}
            }
        }
        let own_times =
            (fields.iter().flat_map(|field| self.times_in_column(laps, field))).chain([
                self.times_between_crossings(laps, crossings_s),
                self.times_in_comments(laps, comments),
            ]);
        // Of several readings, take the one that fits the most laps, and then the closest.
        let fit = |times_s: &Vec<Option<f64>>| {
            let errors_s = || {
                let pairs = laps.iter().zip(times_s);
                pairs
                    .filter_map(|(lap, own_s)| Some((own_s.as_ref()? - self.measured_s(lap)).abs()))
            };
            (errors_s().count(), -errors_s().sum::<f64>())
        };
        let fits: Vec<_> = own_times.map(|times_s| (fit(&times_s), times_s)).collect();
        let best =
            fits.into_iter().max_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for (lap, own_s) in laps.iter_mut().zip(best.into_iter().flat_map(|(_, times_s)| times_s)) {
            if own_s.is_some() {
                (lap.time_s, lap.reaches_line) = (own_s, true);
            }
        }
    }

    /// The first row after the line that ends `lap`, if the clock runs on to it.
    fn line_row(&self, lap: &Lap, next_start: Option<usize>) -> Option<usize> {
        let last = lap.rows.end - 1;
        let follows = |&row: &usize| {
            let times_s = self.time_s.get(last..=row).unwrap_or_default();
            let gap_s = times_s.last().map_or(f64::NAN, |time_s| time_s - self.time_s[last]);
            gap_s <= MAX_SAMPLE_GAP_S.max(3.0 * self.step_s) && times_s.is_sorted()
        };
        next_start.into_iter().chain([lap.rows.end]).find(follows)
    }

    fn by_running_clock(&self, lap: &mut Lap, line_row: usize) {
        let rows = [lap.rows.start, line_row];
        let correction_s = match rows.map(|row| self.seconds_since_line(row)) {
            [Some(start_s), Some(end_s)] => start_s - end_s,
            _ => 0.0,
        };
        lap.time_s = Some(self.time_s[line_row] - self.time_s[lap.rows.start] + correction_s);
        (lap.closing_rows, lap.reaches_line) = (line_row + 1 - lap.rows.end, true);
    }

    /// A distance that starts again at the line shows how long before `row` the run crossed it.
    fn seconds_since_line(&self, row: usize) -> Option<f64> {
        let (distance, next) = (self.distance[row], self.distance.get(row + 1)?);
        let steps = distance / (next - distance);
        (0.0..1.5).contains(&steps).then(|| steps * (self.time_s[row + 1] - self.time_s[row]))
    }

    /// The clock was at 0 on the line. The next lap's first time shows when this one ended.
    fn by_lap_clock(&self, lap: &mut Lap) {
        if !(0.0..=MAX_SAMPLE_GAP_S.max(1.5 * self.step_s)).contains(&self.time_s[lap.rows.start]) {
            return;
        }
        let next_s = self.time_s.get(lap.rows.end);
        // A logger that writes a row at exactly 0 also ends each lap with a row on the line.
        let rest_s = next_s.filter(|&&it| it > 0.0).map_or(0.0, |it| (self.step_s - it).max(0.0));
        lap.time_s = Some(self.time_s[lap.rows.end - 1] + rest_s);
        lap.reaches_line = next_s.is_some();
    }

    fn measured_s(&self, lap: &Lap) -> f64 {
        lap.time_s.unwrap_or(self.time_s[lap.rows.end - 1] - self.time_s[lap.rows.start])
    }

    fn is_plausible(&self, lap: &Lap, own_s: f64) -> bool {
        let tolerance_s = OWN_TIME_S.max(OWN_TIME_STEPS * self.step_s);
        own_s > 0.0 && (own_s - self.measured_s(lap)).abs() <= tolerance_s
    }

    fn times_between_crossings(&self, laps: &[Lap], crossings_s: &[f64]) -> Vec<Option<f64>> {
        let time_of = |lap: &Lap| {
            let middle_s = self.time_s[lap.rows.start.midpoint(lap.rows.end)];
            let end = crossings_s.partition_point(|&crossing_s| crossing_s <= middle_s);
            let start_s = end.checked_sub(1).map_or(self.time_s[0], |start| crossings_s[start]);
            Some(crossings_s.get(end)? - start_s).filter(|&own_s| self.is_plausible(lap, own_s))
        };
        laps.iter().map(time_of).collect()
    }

    /// TrackAddict writes `# Lap 2: 00:01:47.089`. Its lap number changes only with a new fix, so
    /// the rows can be a second off.
    fn times_in_comments(&self, laps: &[Lap], comments: &[String]) -> Vec<Option<f64>> {
        let listed = |comment: &String| {
            let (number, time) = comment.strip_prefix("# Lap ")?.split_once(": ")?;
            Some((number.parse().ok()?, parse_clock(time)?))
        };
        let times_s: HashMap<i64, f64> = comments.iter().filter_map(listed).collect();
        let time_of = |lap: &Lap| {
            let own_s = *times_s.get(&lap.number)?;
            ((own_s - self.measured_s(lap)).abs() <= MAX_SAMPLE_GAP_S).then_some(own_s)
        };
        laps.iter().map(time_of).collect()
    }

    /// The ways to read lap times from a column: it may hold each lap's own time or the previous
    /// lap's, in seconds or milliseconds.
    fn times_in_column(&self, laps: &[Lap], field: &Field) -> Vec<Vec<Option<f64>>> {
        let lags: &[usize] = match lap_time_name(&field.heading.name) {
            Some(LapTimeName::Previous) => &[1],
            Some(LapTimeName::Either) => &[1, 0],
            None => return Vec::new(),
        };
        let unit = field.unit().filter(|unit| unit.quantity == Quantity::Time);
        // Some games update the column a second or two late, so read the lap's second half. A
        // column that changes there is a running clock.
        let value_in = |lap: &Lap| {
            let half = &field.numbers.values[lap.rows.start.midpoint(lap.rows.end)..lap.rows.end];
            let mut values = half.iter().filter(|value| value.is_finite());
            let first = *values.next()?;
            values.next().is_none_or(|second| *second == first).then_some(first)
        };
        let times_s = |lag: usize| {
            let time_of = |(index, lap): (usize, &Lap)| {
                let value = value_in(laps.get(index + lag)?)?;
                let sizes = unit.map_or([1.0, 1e-3], |unit| [unit.size; 2]);
                sizes.map(|size| value * size).into_iter().find(|&it| self.is_plausible(lap, it))
            };
            laps.iter().enumerate().map(time_of).collect()
        };
        lags.iter().copied().map(times_s).collect()
    }
}
