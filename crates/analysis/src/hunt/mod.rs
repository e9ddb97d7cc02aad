//! Searches for input that meets a target or makes the game panic, by playing on from saved states
//! that showed something new. The result depends on the seed, and not on the number of cores.

mod novelty;
mod random;
#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
    sync::Arc,
};

use tickscope_format::{
    entry::{Entry, Frame},
    game::GameInfo,
};
use tickscope_run::{
    evaluate::vocabulary_of,
    expression::Wanted,
    job::Progress,
    replay::Halt,
    runner::{Report, Runner},
    schedule::Schedule,
};

use self::{
    novelty::{Features, Novelty, Sample},
    random::RandomInput,
};
use crate::experiment::{ExperimentError, Kept, Monitor, Script, ScriptStart, Segment, Target};

pub const DEFAULT_BUDGET_STEPS: u64 = 1_000_000;
const EXTERNAL_BUDGET_STEPS: u64 = 50_000;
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

pub fn default_budget_steps(game: &GameInfo) -> u64 {
    if game.is_external() { EXTERNAL_BUDGET_STEPS } else { DEFAULT_BUDGET_STEPS }
}

pub struct Hunt<'a> {
    pub runner: &'a dyn Runner,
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
pub fn read_target(runner: &dyn Runner, until: Option<&str>) -> Result<Target, String> {
    let Some(text) = until else { return Ok(Target::Crash) };
    let (schedule, progress) =
        (Schedule::rate(runner.info().steps_per_second), Progress::default());
    let idle = Segment::default().first_frame(&Default::default());
    let mut frames = (0..PILOT_STEPS).map(|frame| {
        Entry::Frame(Frame { dt_ns: schedule.frame_ns(frame), by_pilot: true, ..idle.clone() })
    });
    // If the game panics, the steps before that still have names.
    let (branch, _) = runner
        .new_branch(runner.built_in_config(), &progress)
        .and_then(|start| {
            runner.play_log(start, &mut frames, PILOT_STEPS as usize, true, &progress)
        })
        .map_err(|halt| halt.to_string())?;
    let condition = vocabulary_of(&branch).read(text, Wanted::Condition);
    condition.map(Target::Condition).map_err(|error| error.located(text))
}

struct Saved<'a> {
    start: ScriptStart<'a>,
    /// The saved state that `segments` were played from.
    parent: usize,
    segments: Vec<Segment>,
}

/// Random play from one saved state.
struct Attempt {
    segments: Vec<Segment>,
    steps: u64,
    /// The states that may be new, each with the number of segments that led to it.
    states: Vec<(usize, Kept, Features)>,
    is_found: bool,
}

impl Hunt<'_> {
    /// Returns the input that it found, not yet shrunk. It calls `show` as it goes.
    pub fn run(
        &self,
        progress: &Progress,
        show: &dyn Fn(&HuntStatus),
    ) -> Result<(Option<Script>, HuntStatus), ExperimentError> {
        let mut status = HuntStatus::default();
        let mut saved =
            vec![Saved { start: self.start(progress)?, parent: 0, segments: Vec::new() }];

        let samples = self.batch(
            &Vec::from_iter(0..BATCH as usize),
            SURVEY_STEPS,
            &mut status,
            progress,
            |index, random, steps| {
                let random = if index == 0 { random.without_input() } else { random };
                let mut trees = Vec::new();
                let attempt = self.attempt(&saved[0].start, random, steps, |sample| {
                    trees.push(sample);
                    None
                })?;
                Ok((attempt, trees))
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
                    let attempt = self.attempt(&saved[parent].start, random, steps, |sample| {
                        Some(novelty.features(&sample))
                            .filter(|it| it.all().any(|it| !seen.contains(it)))
                    })?;
                    Ok((attempt, parent))
                },
            )?;
            for (attempt, mut parent) in attempts {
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
                // Each state that is saved goes on from the last, so they share their input.
                let mut done = 0;
                for (count, kept, features) in attempt.states {
                    let is_new_place = features.place.filter(|(cell, _)| !seen.contains(cell));
                    status.places.extend(is_new_place.map(|(_, position)| position));
                    let mut add =
                        |list: &[u64]| list.iter().filter(|&&it| seen.insert(it)).count() > 0;
                    let (has_value, has_pair) = (add(&features.values), add(&features.pairs));
                    if (has_value || has_pair) && saved_bytes < MAX_SAVED_BYTES {
                        let segments = attempt.segments[done..count].to_vec();
                        let bytes = kept.snapshot.as_ref().map_or(Ok(0), |it| it.bytes());
                        let start = saved[parent].start.after(&segments, Some(kept))?;
                        saved_bytes +=
                            bytes.map_err(Halt::at(start.step()))? + SAVED_OVERHEAD_BYTES;
                        let queues = &mut queues[..1 + usize::from(has_value)];
                        queues.iter_mut().for_each(|queue| queue.push((Reverse(0), saved.len())));
                        saved.push(Saved { start, parent, segments });
                        (parent, done) = (saved.len() - 1, count);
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
    pub fn random_play(&self, progress: &Progress) -> Result<Option<u64>, ExperimentError> {
        let (start, mut steps) = (self.start(progress)?, 0);
        while steps < self.budget_steps {
            let (random, length) = (
                RandomInput::new(self.seed, steps),
                RANDOM_PLAY_STEPS.min(self.budget_steps - steps),
            );
            let segments = random.segments(self.runner.info(), start.levels(), length);
            if let Some((step, _)) = start.find(&segments, None)? {
                return Ok(Some(steps + step));
            }
            steps += length;
        }
        Ok(None)
    }

    fn script(&self, segments: Vec<Segment>) -> Script {
        Script { config: self.config.clone(), segments, is_whole_steps: false }
    }

    fn start<'a>(&'a self, progress: &'a Progress) -> Result<ScriptStart<'a>, ExperimentError> {
        ScriptStart::new(self.runner, &self.script(Vec::new()), self.target, progress)
    }

    /// Runs one attempt of at most `steps` from each of `parents`, as far as the budget allows.
    fn batch<T: Send>(
        &self,
        parents: &[usize],
        steps: u64,
        status: &mut HuntStatus,
        progress: &Progress,
        run: impl Fn(usize, RandomInput, u64) -> Result<(Attempt, T), ExperimentError> + Sync,
    ) -> Result<Vec<(Attempt, T)>, ExperimentError> {
        let done = status.steps_simulated;
        progress.report(done as usize, self.budget_steps as usize)?;
        let firsts = (done..self.budget_steps).step_by(steps as usize);
        let plans: Vec<(usize, u64)> = parents.iter().copied().zip(firsts).collect();
        let attempts = progress.map_parallel(&plans, |&(parent, first), _| {
            let random = RandomInput::new(self.seed, done.rotate_left(32) ^ first);
            run(parent, random, steps.min(self.budget_steps - first))
        });
        let attempts = attempts.into_iter().collect::<Result<Vec<_>, _>>()?;
        status.steps_simulated += attempts.iter().map(|(attempt, _)| attempt.steps).sum::<u64>();
        Ok(attempts)
    }

    /// `observe` sees the state after each segment, and returns its features if it should be kept.
    fn attempt(
        &self,
        start: &ScriptStart<'_>,
        random: RandomInput,
        steps: u64,
        mut observe: impl FnMut(Sample) -> Option<Features>,
    ) -> Result<Attempt, ExperimentError> {
        let (info, mut states, mut played) = (self.runner.info(), Vec::new(), 0);
        let mut segments = random.segments(info, start.levels(), steps);
        let mut look = |report: &Report<'_>, monitor: Option<&Monitor>| {
            played += 1;
            let sample = Sample::of(report.state, info).map_err(Halt::at(report.step))?;
            if let Some(features) = observe(sample) {
                states.push((played, Kept::of(report, monitor)?, features));
            }
            Ok(())
        };
        let found = start.find(&segments, Some(&mut look))?;
        segments.truncate(played + 1);
        let steps = found.as_ref().map_or(steps, |(step, _)| step - start.step());
        Ok(Attempt { segments, steps, states, is_found: found.is_some() })
    }
}
