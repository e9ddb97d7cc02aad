//! Searches for input that meets a target or makes the game panic, by playing on from saved states
//! that showed something new. The result depends on the seed, and not on the number of cores.

mod archive;
mod attempt;
mod field;
mod fields;
mod furthest;
mod good_inputs;
mod habits;
mod harvest;
mod lead;
mod lessons;
mod plan;
mod player;
mod poses;
mod random;
mod route;
mod sample;
mod saved;
mod search;
mod survey;
#[cfg(test)]
mod tests;
mod watchdog;

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use tickscope_format::{
    entry::{Entry, Frame},
    game::GameInfo,
};
use tickscope_run::{
    branch::Branch,
    evaluate::vocabulary_of,
    expression::{Checked, Vocabulary, Wanted},
    job::Progress,
    replay::Halt,
    runner::Runner,
    schedule::Schedule,
};

pub use self::furthest::Furthest;
use self::{
    random::{Input, Random},
    route::Route,
    search::Search,
    watchdog::Watchdog,
};
use crate::experiment::{ExperimentError, Finding, Script, ScriptStart, Segment, Start, Target};

const DEFAULT_BUDGET_STEPS: u64 = 1_000_000;
const EXTERNAL_BUDGET_STEPS: u64 = 100_000;
const RANDOM_PLAY_STEPS: u64 = 3_600;
const PILOT_STEPS: u64 = 1_200;
/// An external game has no pilot, and each of its states takes long to read.
const EXTERNAL_PILOT_STEPS: u64 = 60;
/// As long as an external game has to answer.
const HANG_TIME: Duration = Duration::from_secs(10);

/// The finding for [`News::Hang`].
pub const HANG: &str = "the game hangs";

pub fn default_budget_steps(game: &GameInfo) -> u64 {
    if game.is_external() { EXTERNAL_BUDGET_STEPS } else { DEFAULT_BUDGET_STEPS }
}

pub struct Hunt<'a> {
    pub runner: &'a dyn Runner,
    /// The play that comes before the search.
    pub from: Script,
    pub target: &'a Target,
    /// A number to raise, or a condition to come near to.
    pub toward: Option<&'a Checked>,
    pub budget_steps: u64,
    pub seed: u64,
    /// It uses its whole budget, whatever it finds.
    pub goes_on: bool,
    /// A game in this process hangs if a few steps take this long.
    pub hang_time: Duration,
    /// It gives [`Furthest`] a picture, if the game draws one.
    pub takes_pictures: bool,
}

/// Input that is not yet shrunk.
#[derive(Clone)]
pub struct Found {
    pub script: Script,
    pub finding: Finding,
}

#[derive(Clone, Default)]
pub struct HuntStatus {
    pub steps_simulated: u64,
    pub states_saved: usize,
    /// One position of the player in each cell of a grid, if the game has position channels.
    pub places: Vec<[f32; 2]>,
    pub furthest: Option<Furthest>,
    /// No two are the same failure.
    pub found: Vec<Found>,
    /// It was asked to stop before it had used its budget.
    pub was_stopped: bool,
}

/// What a hunt tells its caller while it runs.
pub enum News<'a> {
    Status(&'a HuntStatus),
    /// A game in this process is in a step of this input that does not end, and so the hunt will not.
    Hang(Script),
}

/// Gets each new failure while the search waits.
pub type EachFound<'a> = dyn FnMut(&Found) -> Result<(), ExperimentError> + 'a;

/// The input of `branch` through `step`, for a hunt to go on from. The game must still replay it.
pub fn script_up_to(
    runner: &dyn Runner,
    branch: &Branch,
    step: u64,
    progress: &Progress,
) -> Result<Script, ExperimentError> {
    let mut script = Script::of(branch)?;
    script.truncate(step);
    Start::recorded(runner, branch, step, None, progress).map(|_| script)
}

/// The names for a hunt that has no run. A short run by the pilot supplies them.
pub fn vocabulary_for(runner: &dyn Runner) -> Result<Vocabulary, Halt> {
    let (game, progress) = (runner.info(), Progress::default());
    let steps = if game.is_external() { EXTERNAL_PILOT_STEPS } else { PILOT_STEPS };
    let schedule = Schedule::rate(game.steps_per_second);
    let idle = Segment::default().first_frame(&Default::default());
    let mut frames = (0..steps).map(|frame| {
        Entry::Frame(Frame { dt_ns: schedule.frame_ns(frame), by_pilot: true, ..idle.clone() })
    });
    // If the game panics, the steps before that still have names.
    let start = runner.new_branch(runner.built_in_config(), &progress)?;
    let (branch, _) = runner.play_log(start, &mut frames, steps as usize, true, &progress)?;
    Ok(vocabulary_of(&branch))
}

/// The target for a hunt that has no run.
pub fn read_target(runner: &dyn Runner, until: Option<&str>) -> Result<Target, String> {
    let Some(text) = until else { return Ok(Target::Crash) };
    let vocabulary = vocabulary_for(runner).map_err(|halt| halt.to_string())?;
    let condition = vocabulary.read(text, Wanted::Condition);
    condition.map(Target::Condition).map_err(|error| error.located(text))
}

impl<'a> Hunt<'a> {
    /// From step 0 under the built-in config, until the first finding.
    pub fn new(runner: &'a dyn Runner, target: &'a Target, budget_steps: u64, seed: u64) -> Self {
        let config: Arc<str> = runner.built_in_config();
        let from = Script { config, segments: Vec::new(), is_whole_steps: false };
        let (toward, goes_on, hang_time) = (None, false, HANG_TIME);
        Self {
            runner,
            from,
            target,
            toward,
            budget_steps,
            seed,
            goes_on,
            hang_time,
            takes_pictures: false,
        }
    }

    /// It ends early, with what it has, if `progress` is stopped.
    pub fn run(
        &self,
        progress: &Progress,
        show: &(dyn Fn(News<'_>) + Sync),
        each: &mut EachFound<'_>,
    ) -> Result<HuntStatus, ExperimentError> {
        if self.toward.is_some_and(|it| it.steps_back() > 0) {
            return Err(ExperimentError::Refused(
                "a direction cannot look back at earlier steps".into(),
            ));
        }
        let watchdog = &Watchdog::default();
        std::thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            if !self.runner.info().is_external() {
                let time = self.hang_time;
                scope.spawn(move || {
                    watchdog.wait_for_hang(time, &ended).map(|it| show(News::Hang(it)))
                });
            }
            let mut search = Search::new(self, progress, watchdog)?;
            while !search.is_done() {
                progress
                    .report(search.status.steps_simulated as usize, self.budget_steps as usize)?;
                let known = search.status.found.len();
                search.round()?;
                search.note_furthest()?;
                show(News::Status(&search.status));
                search.status.found[known..].iter().try_for_each(&mut *each)?;
            }
            search.status.was_stopped = progress.is_stopping() && search.steps_left() > 0;
            search.note_furthest()?;
            Ok(search.status)
        })
    }

    /// Random input, always from the start, to measure the search against. Returns how many steps it
    /// took to meet the target.
    pub fn random_play(&self, progress: &Progress) -> Result<Option<u64>, ExperimentError> {
        let start = ScriptStart::new(self.runner, &self.from, self.target, progress)?;
        let mut steps = 0;
        while steps < self.budget_steps {
            let length = RANDOM_PLAY_STEPS.min(self.budget_steps - steps);
            let input = Input::after(start.levels(), length);
            let segments =
                Random::new(self.seed, steps).any_input(self.runner.info(), &[], true, input);
            if let Some((step, _)) = start.find(&segments, None)? {
                return Ok(Some(steps + step));
            }
            steps += length;
        }
        Ok(None)
    }
}
