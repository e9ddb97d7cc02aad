//! The corners of the course: the time gained in each, and the reason.

mod driving;
mod explain;
mod find;
#[cfg(test)]
mod tests;

pub use driving::Driving;

use self::{driving::Controls, explain::Explainer, find::Bend};
use super::{Comparison, RunLabel, Sector};

/// A corner's sector starts this long before the first of the runs slows down for it.
const LEAD_S: f64 = 0.5;
/// A run has not started to slow down while it is above this fraction of its top speed there.
const STILL_FAST: f64 = 0.98;

#[derive(Clone, Debug, PartialEq)]
pub struct Corner {
    /// From 1, in order of distance. It starts again in each lap.
    pub number: usize,
    /// A's lap, if A is a whole run of several laps.
    lap: Option<i64>,
    /// From before the braking point to the next corner's sector, so it includes the straight that
    /// the exit speed carries into. Together they cover the common distance.
    pub sector: Sector,
    pub apex: f64,
    pub driving: [Driving; 2],
    /// The time gained or lost, and what the runs did differently.
    pub explanation: String,
}

impl Corner {
    pub fn name(&self) -> String {
        match self.lap {
            Some(lap) => format!("Lap {lap}, turn {}", self.number),
            None => format!("Turn {}", self.number),
        }
    }

    pub fn sentence(&self) -> String {
        format!("{}: {}", self.name(), self.explanation)
    }
}

impl Comparison {
    pub fn corners(&self) -> Vec<Corner> {
        let mut bends = find::bends([&self.a, &self.b]);
        bends.retain(|bend| *self.common.start() < bend.apex && bend.apex < *self.common.end());
        if bends.is_empty() {
            return Vec::new();
        }
        let speed = self.a.trace.typical_speed();
        let cuts = bends.array_windows().map(|&[bend, next]| self.cut_between(bend, next, speed));
        let sectors = self.sectors_ending_at(cuts.collect());
        let (controls, explainer) = (Controls::of(self), Explainer::new(self));
        let mut corners: Vec<Corner> = Vec::new();
        for (bend, sector) in bends.into_iter().zip(sectors) {
            let (previous, lap) = (corners.last(), self.lap_at(bend.apex));
            let since = previous.map_or(*self.common.start(), |corner| corner.apex);
            let number = previous.filter(|corner| corner.lap == lap).map_or(1, |it| it.number + 1);
            let driving = RunLabel::BOTH.map(|run| controls.driving(run, bend, since, sector.to));
            let explanation = explainer.explain(&sector, bend, driving);
            corners.push(Corner { number, lap, sector, apex: bend.apex, driving, explanation });
        }
        corners
    }

    fn lap_at(&self, distance: f64) -> Option<i64> {
        let (laps, trace) = (&self.a.telemetry.laps, &self.a.trace);
        let row = trace.row_at_time(trace.time_at(distance));
        let started = laps.partition_point(|lap| lap.rows.start <= row);
        (self.a.lap.is_none() && laps.len() > 1).then(|| laps[started.saturating_sub(1)].number)
    }

    fn cut_between(&self, bend: Bend, next: Bend, typical_speed: f64) -> f64 {
        let slows_at = RunLabel::BOTH.map(|run| {
            let speeds = find::speeds(&self.side(run).trace, typical_speed, bend.exit..next.entry);
            let top = speeds.iter().map(|(_, speed)| *speed).fold(0.0, f64::max);
            let last_fast = speeds.iter().rfind(|(_, speed)| *speed >= STILL_FAST * top);
            last_fast.map_or(bend.exit, |(distance, _)| *distance)
        });
        (slows_at[0].min(slows_at[1]) - LEAD_S * typical_speed).max(bend.exit).min(next.entry)
    }
}
