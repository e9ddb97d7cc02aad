//! A run's time against its distance, cleaned so that neither ever falls.

use std::ops::{Range, RangeInclusive};

use tickscope_engine::{Bracket, fraction_between};
use tickscope_run::telemetry::{Distance, Lap, Telemetry};

use crate::{spikes::find_spikes, stats::median};

/// The typical speed is the median over this many equal parts of the distance.
const SPEED_PARTS: usize = 200;

/// What cleaning did to a distance channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repairs {
    /// The row and the value of each sample that was left out as a spike.
    pub spikes: Vec<(usize, f64)>,
    /// Rows that had no distance.
    pub gaps: usize,
    /// Rows that were raised to the furthest distance before them.
    pub dips: usize,
    pub deepest_dip: f64,
}

/// Distance and time for an unbroken range of rows. It always covers some distance.
#[derive(Clone, Debug)]
pub struct Travel {
    first_row: usize,
    distance: Vec<f64>,
    time_s: Vec<f64>,
    pub repairs: Repairs,
}

impl Travel {
    /// Cleans a whole run. `None` if it covers no distance.
    pub(crate) fn of_run(
        telemetry: &Telemetry,
        distance: &Distance,
        keep_spikes: bool,
    ) -> Option<Self> {
        Self::new(distance.values.clone(), &telemetry.time_s, 0..telemetry.rows(), keep_spikes)
    }

    /// Cleans one lap, up to the line that ends it.
    pub(crate) fn of_lap(
        telemetry: &Telemetry,
        distance: &Distance,
        lap: &Lap,
        keep_spikes: bool,
    ) -> Option<Self> {
        let rows = lap.rows.start..lap.rows.end + lap.closing_rows;
        let (mut values, time_s) =
            (distance.values[rows.clone()].to_vec(), &telemetry.time_s[rows.clone()]);
        // Where the distance has already reset for the next lap, continue at the last speed.
        let mut own = (0..lap.rows.len()).rev().filter(|&index| values[index].is_finite());
        if let Some((last, before)) = own.next().zip(own.next()) {
            let speed = (values[last] - values[before]) / (time_s[last] - time_s[before]);
            for index in lap.rows.len()..rows.len() {
                if values[index] < values[last] {
                    values[index] = values[last] + speed.max(0.0) * (time_s[index] - time_s[last]);
                }
            }
        }
        Self::new(values, &telemetry.time_s, rows, keep_spikes)
    }

    /// The same rows, measured in another way. `None` if that is not finite or covers no distance.
    pub(super) fn with_distance(&self, mut distance: Vec<f64>) -> Option<Self> {
        distance.iter().all(|value| value.is_finite()).then_some(())?;
        for index in 1..distance.len() {
            distance[index] = distance[index].max(distance[index - 1]);
        }
        let (time_s, repairs) = (self.time_s.clone(), self.repairs.clone());
        Some(Self { first_row: self.first_row, distance, time_s, repairs })
            .filter(|it| it.length() > 0.0)
    }

    fn new(
        mut distance: Vec<f64>,
        time_s: &[f64],
        rows: Range<usize>,
        keep_spikes: bool,
    ) -> Option<Self> {
        let time_s = &time_s[rows.clone()];
        let gaps = distance.iter().filter(|value| !value.is_finite()).count();
        let spikes = if keep_spikes { Vec::new() } else { find_spikes(&distance, time_s) };
        let spikes = spikes
            .into_iter()
            .map(|index| (rows.start + index, std::mem::replace(&mut distance[index], f64::NAN)))
            .collect();

        let first = distance.iter().position(|value| value.is_finite())?;
        let last = distance.iter().rposition(|value| value.is_finite())?;
        distance.truncate(last + 1);
        distance.drain(..first);
        let mut travel = Self {
            first_row: rows.start + first,
            distance,
            time_s: time_s[first..=last].to_vec(),
            repairs: Repairs { spikes, gaps, ..Repairs::default() },
        };
        travel.raise_dips_and_bridge_gaps();
        let is_measurable = travel.length().is_finite() && travel.duration_s().is_finite();
        (is_measurable && travel.length() > 0.0).then_some(travel)
    }

    /// Interpolates the distance of a row that has none. This changes no split, and lets the row's
    /// other channels be plotted.
    fn raise_dips_and_bridge_gaps(&mut self) {
        let mut previous = 0;
        for index in 1..self.distance.len() {
            if !self.distance[index].is_finite() {
                continue;
            }
            let from = self.distance[previous];
            if self.distance[index] < from {
                self.repairs.dips += 1;
                self.repairs.deepest_dip =
                    self.repairs.deepest_dip.max(from - self.distance[index]);
                self.distance[index] = from;
            }
            let to = self.distance[index];
            for gap in previous + 1..index {
                let share =
                    fraction_between(self.time_s[gap], self.time_s[previous], self.time_s[index]);
                self.distance[gap] = (from + (to - from) * share).min(to);
            }
            previous = index;
        }
    }

    /// The rows of the run that this holds. In a recording they are steps.
    pub fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.distance.len()
    }

    /// The distance at each of [`rows`](Self::rows).
    pub fn distance(&self) -> &[f64] {
        &self.distance
    }

    /// The time at each of [`rows`](Self::rows).
    pub fn time_s(&self) -> &[f64] {
        &self.time_s
    }

    pub fn distances(&self) -> RangeInclusive<f64> {
        self.distance[0]..=self.distance[self.distance.len() - 1]
    }

    pub fn times_s(&self) -> RangeInclusive<f64> {
        self.time_s[0]..=self.time_s[self.time_s.len() - 1]
    }

    pub fn length(&self) -> f64 {
        self.distances().end() - self.distances().start()
    }

    pub(crate) fn duration_s(&self) -> f64 {
        self.times_s().end() - self.times_s().start()
    }

    /// The median speed by distance, which standing still does not lower.
    pub(crate) fn typical_speed(&self) -> f64 {
        let part = self.length() / SPEED_PARTS as f64;
        let time_s = |index: usize| self.time_at(self.distance[0] + index as f64 * part);
        let speeds = (0..SPEED_PARTS).map(|it| part / (time_s(it + 1) - time_s(it)));
        median(speeds).unwrap_or(self.length() / self.duration_s())
    }

    /// When the run left `distance`, so that standing still is never a lead. This and the other
    /// lookups stop at the ends of the run.
    pub fn time_at(&self, distance: f64) -> f64 {
        bracket(&self.distance, distance).read(|index| self.time_s[index])
    }

    /// When the run first reached `distance`.
    pub(crate) fn arrival_at(&self, distance: f64) -> f64 {
        let Bracket { before, after, .. } = bracket(&self.distance, distance.next_down());
        let first_there = [before, after].into_iter().find(|&it| self.distance[it] == distance);
        first_there.map_or_else(|| self.time_at(distance), |index| self.time_s[index])
    }

    pub fn distance_at(&self, time_s: f64) -> f64 {
        bracket(&self.time_s, time_s).read(|index| self.distance[index])
    }

    /// The last row at or before `time_s`.
    pub fn row_at_time(&self, time_s: f64) -> usize {
        self.first_row + bracket(&self.time_s, time_s).before
    }

    /// Where the run was at `row`, for lining up a recording's presses.
    pub fn distance_at_row(&self, row: usize) -> Option<f64> {
        self.distance.get(row.checked_sub(self.first_row)?).copied()
    }

    pub(super) fn measure_from_start(&mut self) {
        for series in [&mut self.distance, &mut self.time_s] {
            let first = series[0];
            series.iter_mut().for_each(|value| *value -= first);
        }
    }

    pub(super) fn start_clock_at(&mut self, distance: f64) {
        let zero_s = self.time_at(distance);
        self.time_s.iter_mut().for_each(|time_s| *time_s -= zero_s);
    }

    /// Stretches the distance from its start, and returns the factor.
    pub(super) fn stretch_to(&mut self, length: f64) -> f64 {
        let (start, own_length) = (self.distance[0], self.length());
        if own_length != length {
            for distance in &mut self.distance {
                *distance = start + length * ((*distance - start) / own_length);
            }
        }
        length / own_length
    }
}

pub(super) fn bracket(sorted: &[f64], value: f64) -> Bracket {
    Bracket::find(sorted.len(), |index| sorted[index], value)
}
