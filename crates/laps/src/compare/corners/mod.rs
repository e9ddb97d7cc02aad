//! The corners of the course: the time gained in each, and the reason.

mod driving;
mod explain;
mod find;
#[cfg(test)]
mod tests;

pub use driving::Driving;

use self::{driving::Controls, explain::Explainer, find::Bend};
use super::{
    comparison::Comparison, options::RunLabel, sectors::Sector, summary::Highlight, travel::Travel,
    wording,
};

/// A corner's sector starts this long before the first of the runs slows down for it.
const LEAD_S: f64 = 0.5;
/// A run has not started to slow down while it is above this fraction of its top speed there.
const STILL_FAST: f64 = 0.98;
/// Two corners are linked, as in a chicane, if it takes less than this from one to the next.
const LINKED_S: f64 = 0.75;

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
    /// Whether it follows the corner before with no straight between. A small change of line, or a
    /// small error in position, moves much time between such corners, so their sum says more.
    is_linked: bool,
    pub driving: [Driving; 2],
    /// How many decimals its distances have, in its sentence and in every table.
    pub decimals: usize,
    /// Whether the other run would gain here, if the offset of B's GPS were treated the other way.
    pub depends_on_offset: bool,
    /// The time gained or lost, and what the runs did differently.
    pub explanation: String,
}

impl Corner {
    pub const SPEED_DECIMALS: usize = driving::SPEED_DECIMALS;

    pub fn name(&self) -> String {
        match self.lap {
            Some(lap) => format!("Lap {lap}, turn {}", self.number),
            None => format!("Turn {}", self.number),
        }
    }

    pub fn sentence(&self) -> String {
        format!("{}: {}", self.name(), self.explanation)
    }

    /// Such as `turns 1, 4 and 6`, in lower case. Turns of several laps are only counted.
    pub(super) fn names(corners: &[&Self]) -> String {
        match corners {
            [only] => only.name().to_lowercase(),
            [others @ .., last] if last.lap.is_none() => {
                let numbers: Vec<usize> = others.iter().map(|it| it.number).collect();
                format!("turns {} and {}", wording::list(&numbers), last.number)
            }
            _ => format!("{} turns", corners.len()),
        }
    }

    /// Each corner alone, as the table has it, but for linked ones between which time has only
    /// moved. A long group says too little about where, so it is taken apart.
    pub(super) fn groups(corners: &[Self]) -> impl Iterator<Item = Highlight> {
        const MAX_GROUPED: usize = 3;
        let groups = corners.chunk_by(|_, next| next.is_linked);
        let size = |linked: &[Self]| {
            let is_mixed = explain::is_mixed(linked.iter().map(|it| it.sector.change_s()));
            if is_mixed && linked.len() <= MAX_GROUPED { MAX_GROUPED } else { 1 }
        };
        groups.flat_map(move |linked| linked.chunks(size(linked))).map(|linked| {
            let (from, to) = (linked[0].sector.from, linked[linked.len() - 1].sector.to);
            let (name, change_s) = Self::group(linked);
            Highlight { from, to, place: format!("in {name}"), change_s }
        })
    }

    /// Its name in lower case, and the time that B loses.
    fn group(linked: &[Self]) -> (String, f64) {
        let mut name = linked[0].name().to_lowercase();
        if let [_, .., last] = linked {
            let word = if linked.len() == 2 { "and" } else { "to" };
            name = format!("{} {word} {}", name.replace("turn", "turns"), last.number);
        }
        (name, linked.iter().map(|corner| corner.sector.change_s()).sum())
    }
}

impl Comparison {
    pub fn corners(&self) -> Vec<Corner> {
        let mut bends = find::bends([&self.a, &self.b]);
        bends.retain(|bend| *self.common.start() < bend.apex && bend.apex < *self.common.end());
        if bends.is_empty() {
            return Vec::new();
        }
        let speed = self.a.travel.typical_speed();
        let cuts = bends.array_windows().map(|&[bend, next]| self.cut_between(bend, next, speed));
        let sectors = self.sectors_ending_at(cuts.collect());
        let decimals = wording::decimals_for(self.a.travel.length() / bends.len() as f64);
        let (controls, explainer) = (Controls::of(self), Explainer::new(self, decimals));
        let (mut corners, mut previous_exit_s) = (Vec::<Corner>::new(), f64::NEG_INFINITY);
        for (bend, sector) in bends.into_iter().zip(sectors) {
            let (previous, lap) = (corners.last(), self.lap_at(bend.apex));
            let since = previous.map_or(*self.common.start(), |corner| corner.apex);
            let number = previous.filter(|corner| corner.lap == lap).map_or(1, |it| it.number + 1);
            let driving = RunLabel::BOTH.map(|run| controls.driving(run, bend, since, sector.to));
            let mut explanation = explainer.explain(&sector, bend, driving);
            let reversal = self.reversal_by_offset(&sector);
            explanation.extend(reversal.as_deref());
            let is_linked =
                number > 1 && self.a.travel.time_at(bend.entry) - previous_exit_s < LINKED_S;
            previous_exit_s = self.a.travel.time_at(bend.exit);
            corners.push(Corner {
                number,
                lap,
                sector,
                apex: bend.apex,
                is_linked,
                driving,
                decimals,
                depends_on_offset: reversal.is_some(),
                explanation,
            });
        }
        for linked in corners.chunk_by_mut(|_, next| next.is_linked) {
            let sentence = explain::linked_sentence(
                linked.iter().map(|it| it.sector.change_s()),
                &Corner::group(linked).0,
            );
            linked.iter_mut().for_each(|corner| corner.explanation += &sentence);
        }
        corners
    }

    /// A sentence, if the other run gains in `sector` when B's GPS offset is treated the other way.
    fn reversal_by_offset(&self, sector: &Sector) -> Option<String> {
        let offset = self.gps_offset.as_ref()?;
        let since_start_s = |b: &Travel, at: f64| b.time_at(at) - b.times_s().start();
        let later_s = |at: f64| {
            let is_line =
                self.are_whole_laps() && [self.common.start(), self.common.end()].contains(&&at);
            if is_line {
                0.0
            } else {
                since_start_s(&offset.other_b, at) - since_start_s(&self.b.travel, at)
            }
        };
        let other_s = sector.change_s() + later_s(sector.to) - later_s(sector.from);
        explain::reversal_sentence(sector.change_s(), other_s, offset.is_removed)
    }

    fn lap_at(&self, distance: f64) -> Option<i64> {
        let (laps, travel) = (&self.a.telemetry.laps, &self.a.travel);
        let row = travel.row_at_time(travel.time_at(distance));
        let started = laps.partition_point(|lap| lap.rows.start <= row);
        (self.a.lap.is_none() && laps.len() > 1).then(|| laps[started.saturating_sub(1)].number)
    }

    fn cut_between(&self, bend: Bend, next: Bend, typical_speed: f64) -> f64 {
        let slows_at = RunLabel::BOTH.map(|run| {
            let speeds = find::speeds(&self.side(run).travel, typical_speed, bend.exit..next.entry);
            let top = speeds.iter().map(|(_, speed)| *speed).fold(0.0, f64::max);
            let last_fast = speeds.iter().rfind(|(_, speed)| *speed >= STILL_FAST * top);
            last_fast.map_or(bend.exit, |(distance, _)| *distance)
        });
        (slows_at[0].min(slows_at[1]) - LEAD_S * typical_speed).max(bend.exit).min(next.entry)
    }
}
