//! Searches for input that meets a target, by playing on from saved states that showed something
//! new. The result depends on the seed, and not on the number of cores.

mod novelty;
mod random;
#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
    sync::Arc,
};

use self::{
    novelty::{Features, Novelty},
    random::RandomInput,
};
use super::{
    evaluate::vocabulary_of,
    experiment::{Finding, Script, ScriptTrial, Segment, Target},
};
use crate::{
    history::{
        job::Progress,
        play::InputSource,
        replay::{Halt, Replayer},
        schedule::Schedule,
    },
    sim::expression::Wanted,
};

pub const DEFAULT_BUDGET_STEPS: u64 = 1_000_000;
/// This many attempts run in parallel, and then their results are merged in order.
const BATCH: u64 = 16;
const ATTEMPT_STEPS: u64 = 48;
/// The first batch is longer, and shows how each field of the state behaves, with input and without.
const SURVEY_STEPS: u64 = 160;
const RANDOM_PLAY_STEPS: u64 = 3_600;
const PILOT_STEPS: u64 = 1_200;
const MAX_SAVED_BYTES: usize = 256 << 20;
/// What a saved state costs besides the game's own data.
const SAVED_OVERHEAD_BYTES: usize = 4 << 10;

pub struct Hunt<'a> {
    pub replayer: &'a Replayer,
    pub config: Arc<str>,
    pub target: &'a Target,
    pub budget_steps: u64,
    pub seed: u64,
}

#[derive(Clone, Debug, Default)]
pub struct HuntStatus {
    pub steps_simulated: u64,
    pub states_saved: usize,
    /// One position of the player in each cell of a grid, if the game has position channels.
    pub places: Vec<[f32; 2]>,
}

/// The target for a hunt that has no run. A short run by the pilot supplies the names for `until`.
pub fn read_target(replayer: &mut Replayer, until: Option<&str>) -> Result<Target, String> {
    let Some(text) = until else { return Ok(Target::Crash) };
    let mut branch =
        replayer.begin(replayer.host.built_in_config.into()).map_err(|it| it.to_string())?;
    let schedule = Schedule::rate(branch.info.steps_per_second);
    // If the game panics, the steps before that still have names.
    _ = replayer.play_until(
        &mut branch,
        PILOT_STEPS,
        &schedule,
        InputSource::Pilot,
        &Progress::default(),
    );
    let condition = vocabulary_of(&branch).read(text, Wanted::Condition);
    condition.map(Target::Condition).map_err(|error| error.located(text))
}

struct Saved<'a> {
    player: ScriptTrial<'a>,
    /// The saved state that `segments` were played from.
    parent: usize,
    segments: Vec<Segment>,
}

/// Random play from one saved state.
#[derive(Default)]
struct Attempt<'a> {
    segments: Vec<Segment>,
    steps: u64,
    /// The states that may be new, each with the number of segments that led to it.
    states: Vec<(usize, ScriptTrial<'a>, Features)>,
    is_found: bool,
}

impl<'a> Hunt<'a> {
    /// Returns the input that it found, not yet shrunk. It calls `show` as it goes.
    pub fn run(
        &self,
        progress: &Progress,
        show: &dyn Fn(&HuntStatus),
    ) -> Result<(Option<Script>, HuntStatus), Halt> {
        let (mut status, halt) = (HuntStatus::default(), Halt::at(0u64));
        let mut saved = vec![Saved { player: self.start()?, parent: 0, segments: Vec::new() }];

        let samples = self.batch(
            &Vec::from_iter(0..BATCH as usize),
            SURVEY_STEPS,
            &mut status,
            progress,
            |index, random, steps| {
                let random = if index == 0 { random.without_input() } else { random };
                let mut trees = Vec::new();
                let attempt = self.attempt(&saved[0].player, random, steps, |player| {
                    trees.extend(
                        novelty::Sample::of(&player.trial.state, &self.replayer.host.info).ok(),
                    );
                    None
                });
                (attempt, trees)
            },
        )?;
        if let Some((attempt, _)) = samples.iter().find(|(attempt, _)| attempt.is_found) {
            return Ok((Some(self.script(attempt.segments.clone())), status));
        }
        let novelty = Novelty::new(samples.into_iter().map(|(_, samples)| samples));

        // The least tried state is next. Half of the attempts go to states that have a new value or
        // place, since those with only a new combination are many more.
        let mut queues = [(); 2].map(|()| BinaryHeap::from([(Reverse(0u32), 0usize)]));
        let (mut seen, mut saved_bytes) = (HashSet::new(), 0);
        while status.steps_simulated < self.budget_steps {
            let mut pick = |turn: u64| {
                let mut next =
                    queues[turn as usize % 2].peek_mut().expect("step 0 is always queued");
                next.0.0 += 1;
                next.1
            };
            let parents: Vec<usize> = (0..BATCH).map(&mut pick).collect();
            let attempts = self.batch(
                &parents,
                ATTEMPT_STEPS,
                &mut status,
                progress,
                |parent, random, steps| {
                    let attempt = self.attempt(&saved[parent].player, random, steps, |player| {
                        let sample =
                            novelty::Sample::of(&player.trial.state, &self.replayer.host.info)
                                .ok()?;
                        Some(novelty.features(&sample))
                            .filter(|it| it.all().any(|it| !seen.contains(it)))
                    });
                    (attempt, parent)
                },
            )?;
            for (attempt, parent) in attempts {
                if attempt.is_found {
                    let line = std::iter::successors(Some(parent), |&it| {
                        (it > 0).then(|| saved[it].parent)
                    });
                    let mut parts: Vec<&[Segment]> =
                        line.map(|it| &saved[it].segments[..]).collect();
                    parts.reverse();
                    parts.push(&attempt.segments);
                    return Ok((Some(self.script(parts.concat())), status));
                }
                for (count, player, features) in attempt.states {
                    let is_new_place = features.place.filter(|(cell, _)| !seen.contains(cell));
                    status.places.extend(is_new_place.map(|(_, position)| position));
                    let mut add =
                        |list: &[u64]| list.iter().filter(|&&it| seen.insert(it)).count() > 0;
                    let (has_value, has_pair) = (add(&features.values), add(&features.pairs));
                    if (has_value || has_pair) && saved_bytes < MAX_SAVED_BYTES {
                        saved_bytes += player.trial.state.estimated_bytes().map_err(halt)?
                            + SAVED_OVERHEAD_BYTES;
                        let queues = &mut queues[..1 + usize::from(has_value)];
                        queues.iter_mut().for_each(|queue| queue.push((Reverse(0), saved.len())));
                        saved.push(Saved {
                            player,
                            parent,
                            segments: attempt.segments[..count].to_vec(),
                        });
                    }
                }
            }
            status.states_saved = saved.len();
            show(&status);
        }
        Ok((None, status))
    }

    /// The same random input, always from step 0, to measure the search against. Returns how many
    /// steps it took to meet the target.
    pub fn random_play(&self) -> Result<Option<u64>, Halt> {
        let (start, mut steps) = (self.start()?, 0);
        while steps < self.budget_steps {
            let (random, length) = (
                RandomInput::new(self.seed, steps),
                RANDOM_PLAY_STEPS.min(self.budget_steps - steps),
            );
            let attempt = self.attempt(&start, random, length, |_| None);
            steps += attempt.steps;
            if attempt.is_found {
                return Ok(Some(steps));
            }
        }
        Ok(None)
    }

    fn script(&self, segments: Vec<Segment>) -> Script {
        Script { config: self.config.clone(), segments, is_whole_steps: false }
    }

    fn start(&self) -> Result<ScriptTrial<'a>, Halt> {
        let start = ScriptTrial::start(self.replayer, &self.script(Vec::new()), self.target);
        start.map_err(Halt::at(0u64))
    }

    /// Runs one attempt of at most `steps` from each of `parents`, as far as the budget allows.
    fn batch<T: Send>(
        &self,
        parents: &[usize],
        steps: u64,
        status: &mut HuntStatus,
        progress: &Progress,
        run: impl Fn(usize, RandomInput, u64) -> (Attempt<'a>, T) + Sync,
    ) -> Result<Vec<(Attempt<'a>, T)>, Halt> {
        let done = status.steps_simulated;
        progress.report(done as usize, self.budget_steps as usize)?;
        let firsts = (done..self.budget_steps).step_by(steps as usize);
        let plans: Vec<(usize, u64)> = parents.iter().copied().zip(firsts).collect();
        let attempts = progress.map_parallel(&plans, |&(parent, first), _| {
            // An attempt that panics ends early, so only both numbers together never repeat.
            let random = RandomInput::new(self.seed, done.rotate_left(32) ^ first);
            run(parent, random, steps.min(self.budget_steps - first))
        });
        status.steps_simulated += attempts.iter().map(|(attempt, _)| attempt.steps).sum::<u64>();
        Ok(attempts)
    }

    /// `observe` sees the state after each segment, and returns its features if it should be kept.
    fn attempt(
        &self,
        start: &ScriptTrial<'a>,
        mut random: RandomInput,
        steps: u64,
        mut observe: impl FnMut(&ScriptTrial<'a>) -> Option<Features>,
    ) -> Attempt<'a> {
        let mut attempt = Attempt::default();
        let Ok(mut player) = start.try_clone() else { return Attempt { steps, ..attempt } };
        while attempt.steps < steps {
            let mut segment = random.segment(&self.replayer.host.info, &player.levels);
            segment.steps = segment.steps.min(steps - attempt.steps);
            let finding = player.play(&segment);
            attempt.segments.push(segment);
            attempt.steps = player.trial.step - start.trial.step;
            if let Some(finding) = finding {
                attempt.is_found =
                    *self.target == Target::Crash || matches!(finding, Finding::Holds(_));
                break;
            }
            let kept = observe(&player)
                .and_then(|it| Some((attempt.segments.len(), player.try_clone().ok()?, it)));
            attempt.states.extend(kept);
        }
        attempt
    }
}
