//! Chooses the states and the input for the attempts of a round.

use super::{
    archive::Pick,
    habits::{Dodge, Habits, capped},
    random::{Input, Random},
    saved::{STILL_STEPS, Saved},
    search::Search,
};
use crate::experiment::Segment;

/// A round has one attempt for each so many steps so far, within these limits. Attempts that run side
/// by side cannot learn from each other, so a short hunt has few.
const STEPS_PER_ATTEMPT: u64 = 16_000;
const ROUND_ATTEMPTS: [u64; 2] = [2, 16];
/// An attempt ends after this many steps with nothing new, or this many in all.
pub const PATIENCE_STEPS: u64 = 24;
const MAX_ATTEMPT_STEPS: u64 = 256;
/// One in this many attempts presses anything at all, also what pauses or quits.
const WILD_ATTEMPTS: usize = 40;
/// This share of such attempts, and of those in a menu, press one key again and again. They wait
/// longer, as a line of dialogue may.
const MASH_SHARE: f64 = 0.4;
const MASH_PATIENCE_STEPS: u64 = 40;

/// An attempt that is yet to be played.
pub struct Plan<'a> {
    pub pick: Pick<'a>,
    pub segments: Vec<Segment>,
    pub style: Style,
    /// It ends after this many steps with nothing new.
    pub patience: u64,
}

pub enum Style {
    /// It presses anything.
    Wild,
    Playing(Habits),
    /// It tries to get past the death in this step.
    Dodging(Dodge, u64),
}

impl<'a> Search<'a> {
    /// An attempt ends after this many steps with nothing new.
    pub(super) fn patience(&self, from: &Saved<'_>) -> u64 {
        match self.is_restarting {
            true => (from.view.step / 4).max(8 * PATIENCE_STEPS),
            false => PATIENCE_STEPS,
        }
    }

    /// A death that is worth dodging comes before the archive.
    pub(super) fn plan_round(&mut self) -> Vec<Plan<'a>> {
        let [least, most] = ROUND_ATTEMPTS;
        let count = (self.status.steps_simulated / STEPS_PER_ATTEMPT).clamp(least, most) as usize;
        let (mut plans, mut steps_left, mut random) =
            (Vec::new(), self.steps_left(), self.random());
        let mut input_for = |search: &Self, from: &Saved<'_>| {
            let steps = MAX_ATTEMPT_STEPS.max(4 * search.patience(from)).min(steps_left);
            steps_left -= steps;
            search.input_after(from, steps)
        };
        for _ in 0..count / 2 {
            let Some((step, saved)) = self.lead.back_up(&mut random) else { break };
            let Some(place) = saved.view.place else { break };
            let (controls, input) = (&self.players[place.player].1, input_for(self, &saved));
            plans.extend(controls.dodge(&self.lead.failed, self.game(), &mut random, input).map(
                |(dodge, segments)| Plan {
                    pick: Pick::of(saved, &self.fields),
                    segments,
                    style: Style::Dodging(dodge, step),
                    patience: PATIENCE_STEPS,
                },
            ));
        }
        if plans.is_empty() {
            for pick in self.archive.pick(count, &mut random) {
                let input = input_for(self, &pick.saved);
                plans.push(self.plan(pick, input, &mut random));
            }
        }
        plans.retain(|it| !it.segments.is_empty());
        plans
    }

    fn plan(&self, pick: Pick<'a>, mut input: Input, random: &mut Random) -> Plan<'a> {
        let (game, view, patience) = (self.game(), &pick.saved.view, self.patience(&pick.saved));
        let is_wild = random.below(WILD_ATTEMPTS) == 0;
        let is_playing = !is_wild && (view.still < STILL_STEPS || random.below(2) == 0);
        let Some(place) = view.place.filter(|_| is_playing) else {
            let favourites = if is_wild { &[][..] } else { &self.favourites };
            let (segments, patience) = match random.share() < MASH_SHARE {
                true => (random.mash(game, favourites, input), patience.max(MASH_PATIENCE_STEPS)),
                false => (
                    random.any_input(game, favourites, !self.hunt.from.is_whole_steps, input),
                    patience,
                ),
            };
            return Plan { pick, segments, style: Style::Wild, patience };
        };
        let controls = &self.players[place.player].1;
        let habits = controls.draw_habits(random);
        let course = if habits.keeps_course { capped(view.course) } else { [0.0; 3] };
        let aim = capped([0, 1, 2].map(|axis| pick.aim[axis] + course[axis]));
        if habits.opens_with_good_input {
            let pose = self.fields.features(&view.facts).pose;
            self.good_inputs.play(pose, view, aim, random, &mut input);
        }
        let segments = controls.play(&habits, aim, game, random, input);
        let patience = if self.is_restarting { patience } else { habits.patience() };
        Plan { pick, segments, style: Style::Playing(habits), patience }
    }
}
