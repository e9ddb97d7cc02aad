//! Plays on from one saved state for as long as that shows something new. It reads the whole state
//! now and then, and otherwise only the player's position and a few fields.

use std::{collections::HashSet, ops::ControlFlow};

use tickscope_format::game::Fault;
use tickscope_run::runner::Report;

use super::{
    archive::{Kind, key_of},
    fields::{NewFields, Role},
    player::{CELL_STEPS, Place, Way},
    sample::number_of,
    saved::{STILL_STEPS, Saved, View},
    search::{Played, Search},
};
use crate::experiment::{ExperimentError, Kept, Monitor, Segment};

/// Further than this many cells, and this many times the last stretch, the player was moved.
const MOVED_CELLS: f64 = 1.5;
const MOVED_FACTOR: f64 = 2.5;
/// A straight fall at this many times the pace of a walk, for this long, is most likely a death. Each
/// of its places would be new.
const FALLING_PACE: f64 = 1.5;
const FALLING_STEPS: u64 = 16;
/// While there is a player, the whole state is read this often.
const WHOLE_STEPS: u64 = 32;
/// A state is kept this often, to back up to.
const KEPT_STEPS: u64 = 5;
/// A move fades from the course in about this many steps.
const COURSE_STEPS: f64 = 48.0;

/// A state that an attempt may save, or learn from.
pub struct Sighting {
    /// How many segments led to it.
    pub segments: usize,
    pub view: View,
    /// `None` unless the whole state was read.
    pub new_fields: Option<NewFields>,
    /// How many of them no earlier state had.
    pub growth: usize,
    pub way: Option<Way>,
    pub kept: Kept,
}

pub struct Attempt {
    pub played: Played,
    pub sightings: Vec<Sighting>,
    /// The cells that it came through.
    pub visited: HashSet<u64>,
    /// Where the player was last, if it ended with them put back to a known place.
    pub death: Option<Place>,
    /// How many cells the player got from the start.
    pub reach: f64,
    /// How far they went in each segment, unless the game moved them.
    pub moves: Vec<Option<[f64; 3]>>,
}

impl Search<'_> {
    /// It ends after `patience` steps with nothing new, counted from step `since` at the earliest.
    pub(super) fn attempt(
        &self,
        from: &Saved<'_>,
        segments: Vec<Segment>,
        patience: u64,
        since: u64,
    ) -> Result<Attempt, ExperimentError> {
        let (mut sightings, mut visited, mut own) = (Vec::new(), HashSet::new(), HashSet::new());
        let (mut view, mut stretch, mut has_died) = (from.view.clone(), 0.0, false);
        let (mut last_new, [mut last_whole, mut last_kept]) =
            (since.max(view.step), [view.step; 2]);
        let mut last_place = None;
        let features = self.fields.features(&view.facts);
        let (first, mut stage, last) =
            (key_of(view.place, &features), features.stage, segments.len());
        let (mut reach, mut moves, mut falling_steps, mut was_moved) = (0.0, Vec::new(), 0, false);
        let played = self.play(from, segments, &mut |count, report, monitor| {
            let before = view.clone();
            last_place = before.place;
            view = self.view_of(report, monitor, &before)?;
            let mut is_whole =
                count == last || view.place.is_none() || view.step >= last_whole + WHOLE_STEPS;
            for (id, path, role) in &self.fields.watched {
                let number = report.state.value_at(path)?.as_ref().and_then(number_of);
                let has_changed =
                    number.is_some_and(|it| self.fields.set(&mut view.facts, *id, it.0));
                is_whole |= has_changed && *role != Role::Mode;
                has_died |= has_changed && *role == Role::Deaths;
            }
            let places = before.place.zip(view.place);
            let cells = places.map_or(0.0, |(from, to)| from.cells_to(&to));
            let is_moved = cells > MOVED_CELLS.max(MOVED_FACTOR * stretch);
            stretch = if is_moved { 0.0 } else { cells };
            let walked = places.filter(|_| !is_moved);
            let walk = walked.map(|(from, to)| from.way_to(&to));
            let left = 1.0 - (view.step - before.step) as f64 / COURSE_STEPS;
            view.course = walk.map_or([0.0; 3], |way| {
                [0, 1, 2].map(|axis| left * before.course[axis] + way[axis])
            });
            moves.push(walk);
            let away = from.view.place.zip(view.place).map_or(0.0, |(from, to)| from.cells_to(&to));
            was_moved |= is_moved || has_died;
            reach = if was_moved { reach } else { away.max(reach) };
            let way = before.place.map(|from| Way { from, is_moved });

            let is_straight = walked.is_some_and(|(from, to)| {
                let axis = self.players[from.player].0.walking_axis;
                from.at[axis] == to.at[axis]
                    && cells * CELL_STEPS > FALLING_PACE * (view.step - before.step) as f64
            });
            falling_steps = if is_straight { falling_steps + view.step - before.step } else { 0 };
            if falling_steps > FALLING_STEPS && count < last {
                has_died |= view.step >= last_new + patience / 4 && !self.is_restarting;
                return Ok(if has_died {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                });
            }

            let mut new_fields = None;
            if is_whole || is_moved || view.step >= last_new + patience && !view.may_be_held {
                new_fields = Some(self.fields.read(&*report.state.shared_tree()?, &mut view.facts));
                last_whole = view.step;
            }
            let features = self.fields.features(&view.facts);
            let verdict = self.archive.judge(&view, &features);
            let is_first = verdict.is_some_and(|it| it.new.is_some() && own.insert(it.key));
            let is_new = match verdict.and_then(|it| it.new) {
                Some(Kind::Record) => true,
                Some(Kind::Wait) | None => false,
                Some(_) => is_first,
            };
            let is_new_stage = std::mem::replace(&mut stage, features.stage) != stage
                && !self.archive.has_stage(&features);
            view.may_be_held |= view.place.is_some() && (is_moved || is_new_stage);
            // Any other wait is tried once in each stage, for twice as long with each attempt.
            let is_waiting = verdict.is_some_and(|it| it.new == Some(Kind::Wait))
                && view.still < 2 * from.view.still;
            if is_new || is_waiting || view.may_be_held {
                last_new = view.step;
            }
            if is_new {
                view.still = view.still.min(STILL_STEPS - 1);
            }
            if verdict.is_some() || new_fields.is_some() || view.step >= last_kept + KEPT_STEPS {
                last_kept = view.step;
                let kept = Kept::of(report, monitor).map_err(|it| Fault(it.to_string()))?;
                sightings.push(Sighting {
                    segments: count,
                    view: view.clone(),
                    new_fields,
                    growth: 0,
                    way,
                    kept,
                });
            }
            visited.insert(key_of(view.place, &features));
            has_died |= is_moved
                && !is_new
                && features.region == self.fields.features(&before.facts).region;
            has_died &= !self.is_restarting;
            let is_over = has_died || view.step >= last_new + patience;
            Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        visited.remove(&first);
        Ok(Attempt {
            played,
            sightings,
            visited,
            death: last_place.filter(|_| has_died),
            reach,
            moves,
        })
    }

    /// The whole states at the same steps as those of `like`, with no input, until `segments` are played.
    pub(super) fn without_input(
        &self,
        from: &Saved<'_>,
        like: &Attempt,
        segments: usize,
    ) -> Result<(Played, Vec<(View, NewFields)>), ExperimentError> {
        let (mut input, mut views) = (self.input_after(from, u64::MAX), Vec::new());
        let wanted = like.sightings.iter().filter(|it| it.new_fields.is_some());
        let mut wanted = Vec::from_iter(wanted.map(|it| it.segments));
        wanted.truncate(wanted.partition_point(|&it| it < segments) + 1);
        for segment in &like.played.segments[..wanted.last().copied().unwrap_or(0)] {
            input.hold(input.at_rest(self.game()), segment.steps);
        }
        let played = self.play(from, input.segments, &mut |count, report, monitor| {
            if wanted[views.len()] == count {
                let mut view = self.view_of(report, monitor, &from.view)?;
                let new_fields = self.fields.read(&*report.state.shared_tree()?, &mut view.facts);
                views.push((view, new_fields));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((played, views))
    }

    /// It has the facts of `before`.
    pub(super) fn view_of(
        &self,
        report: &Report<'_>,
        monitor: Option<&Monitor>,
        before: &View,
    ) -> Result<View, Fault> {
        let mut place = None;
        for (player, reader) in self.players.iter().enumerate().rev() {
            if let Some(at) = reader.0.read(report.state)? {
                place = Some(Place { player, at });
                break;
            }
        }
        let motion = before.place.zip(place).map_or([0; 3], |(from, to)| from.motion_to(&to));
        let still =
            if place == before.place { before.still + report.step - before.step } else { 0 };
        let mut toward = self.hunt.toward.map(Monitor::new);
        toward.iter_mut().try_for_each(|toward| toward.read(report))?;
        let merits =
            [monitor, toward.as_ref()].map(|it| it.map_or(0.0, |it| it.merit(report.step)));
        Ok(View {
            step: report.step,
            facts: before.facts.clone(),
            place,
            motion,
            course: before.course,
            still,
            may_be_held: before.may_be_held && still > 0 && place.is_some(),
            merits,
        })
    }
}
