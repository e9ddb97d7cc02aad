//! Saves the states of an attempt that are worth it, and learns from how it went.

use std::sync::Arc;

use tickscope_format::game::ActionIndex;

use super::{
    archive::Kind,
    attempt::{Attempt, Sighting},
    lead::{Ending, TRAIL_STEPS},
    plan::{Plan, Style},
    player::{Coordinate, Player},
    saved::Saved,
    search::Search,
};
use crate::experiment::{ExperimentError, Segment};

/// A cell that an attempt has crossed is worth this much of a new one.
const REACH_GAIN: f64 = 0.2;
/// What a death counts against the state just before it, and how far back it counts at all.
const DEATH_EFFORT: f64 = 1.5;
const DEATH_STEPS: f64 = 16.0;
/// An attempt that has gained more than this is worth playing elsewhere.
const GOOD_INPUT_GAIN: f64 = 1.0;
const FAVOURITES: usize = 8;

impl<'a> Search<'a> {
    pub(super) fn harvest(
        &mut self,
        Plan { pick, style, .. }: &Plan<'a>,
        mut attempt: Attempt,
    ) -> Result<(), ExperimentError> {
        let from = &pick.saved;
        // Each state that is saved goes on from the last, so they share their input.
        let (mut parent, mut done) = (from.clone(), 0);
        let step = from.view.step + attempt.played.steps;
        let mut ending =
            Ending { trail: vec![from.clone()], step, death: attempt.death, has_new_place: false };
        let (mut gain, mut gainful) = (REACH_GAIN * attempt.reach, 0);
        for Sighting { segments: count, view, kept, growth, .. } in
            std::mem::take(&mut attempt.sightings)
        {
            let (features, is_last) = (self.fields.features(&view.facts), view.step == step);
            let effort = effort_of_death(&attempt, step - view.step);
            let has_grown =
                view.place.is_none() && growth >= self.grown.as_ref().map_or(1, |it| it.0);
            // Input that presses anything may have paused the game, so it gives no other way to a place.
            let is_sound = effort <= DEATH_EFFORT / 2.0
                && (!matches!(style, Style::Wild) || view.place.is_none());
            let verdict =
                self.archive.judge(&view, &features).filter(|it| it.new.is_some() || is_sound);
            let is_trail = attempt.death.is_some() && !is_last && view.step + TRAIL_STEPS >= step;
            if verdict.is_none() && !is_trail && !has_grown {
                continue;
            }
            let segments = &attempt.played.segments[done..count];
            (done, parent) = (count, parent.then(segments, view, kept)?);
            if is_trail || attempt.death.is_none() {
                ending.trail.push(parent.clone());
            }
            if has_grown {
                self.grown = Some((growth, parent.clone()));
            }
            let Some(verdict) = verdict else { continue };
            let effort = if is_last { 0.0 } else { effort };
            if let Some(kind) = verdict.new {
                self.note_new(&parent, kind, segments);
                ending.has_new_place |= matches!(kind, Kind::Frontier | Kind::Revisit) && !is_last;
            }
            if verdict.new == Some(Kind::Frontier) {
                gain += 1.0 / (1.0 + effort);
                gainful = if is_sound { count } else { gainful };
            }
            self.archive.insert(verdict, parent.clone(), features, effort);
            self.test_count(&parent)?;
        }

        let (Some(place), Attempt { played, moves, .. }) = (from.view.place, attempt) else {
            return Ok(());
        };
        let (controls, pose) =
            (&mut self.players[place.player].1, self.fields.features(&from.view.facts).pose);
        match style {
            Style::Wild => return Ok(()),
            Style::Playing(habits) => {
                self.archive.poses.learn(pose, gain);
                controls.learn_habits(habits, played.steps, gain);
                self.lead.offer(ending);
            }
            Style::Dodging(dodge, _) => {
                controls.learn_dodge(*dodge, self.lead.follow(*dodge, ending))
            }
        }
        controls.learn_keys(&played.segments, &moves);
        if gain > GOOD_INPUT_GAIN {
            self.good_inputs.add(pose, &from.view, &played.segments[..gainful], &moves);
        }
        Ok(())
    }

    /// `segments` led to a state that has something new.
    fn note_new(&mut self, saved: &Arc<Saved<'a>>, kind: Kind, segments: &[Segment]) {
        match (kind, saved.view.place) {
            (Kind::Wait, _) => self.unsurveyed = Some(saved.clone()),
            (_, None) => {
                self.unsurveyed = Some(saved.clone());
                let presses =
                    segments.iter().rev().find_map(|it| it.input.seats[0].presses.first());
                self.favourites.splice(..0, presses.map(|&it| ActionIndex(it)));
                self.favourites.truncate(FAVOURITES);
            }
            (Kind::Frontier, Some(place)) => {
                let Player { coordinates, cell_width, is_certain, .. } =
                    &self.players[place.player].0;
                if !is_certain {
                    self.unsurveyed = Some(saved.clone());
                }
                if matches!(coordinates[0], Coordinate::Channel(_))
                    && self.marked.insert(place.cell())
                {
                    self.status
                        .places
                        .push([0, 1].map(|axis| (place.at[axis] * cell_width) as f32));
                }
            }
            _ => {}
        }
    }
}

/// What counts against a state that came `steps` before the end of an attempt. The nearer to a death,
/// the likelier it is that nothing could have helped.
pub fn effort_of_death(attempt: &Attempt, steps: u64) -> f64 {
    let nearness = (1.0 - steps as f64 / DEATH_STEPS).max(0.0);
    if attempt.death.is_some() { DEATH_EFFORT * nearness } else { 0.0 }
}
