//! Plays one timed input under several frame schedules. `docs/how-to/pacing.md` is the manual.

mod presses;
#[cfg(test)]
mod tests;
mod timed;

use tickscope_format::{game::GameInfo, limits::Limit, words::grouped};
use tickscope_run::{
    branch::Branch, job::Progress, replay::Halt, runner::Runner, schedule::Schedule,
};

use self::timed::TimedInput;
pub use self::{presses::Presses, timed::Conditions};
use crate::difference::differing_steps;

/// Frames of this many steps or more are counted together.
pub const BUSIEST_COUNTED: usize = 5;

pub struct PacingTest<'a> {
    /// The run that provides the input. Each trial is compared with it.
    pub original: &'a Branch,
    /// Without a game, everything but the outcome is still computed.
    pub game: Option<&'a dyn Runner>,
    pub conditions: Conditions,
    /// How long a rate plays. A capture plays once, whole.
    pub length_ns: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PacingError {
    #[error(
        "this run has steps that bypassed the input queues or that a captured rollback replaced, so their input has no time"
    )]
    Untimed,
    #[error(transparent)]
    Halt(#[from] Halt),
}

/// The result of playing the input under one schedule.
#[derive(Clone)]
pub struct PacingTrial {
    pub schedule: Schedule,
    /// It has step results unless the outcome is unknown.
    pub branch: Branch,
    pub longest_frame_ns: u64,
    /// How many frames ran no step, one step, and so on.
    pub frames_by_steps: [u64; BUSIEST_COUNTED + 1],
    /// The minimum, mean and maximum.
    pub alpha: [f32; 3],
    pub presses: Presses,
    pub outcome: PacingOutcome,
}

/// How a trial compares with the original, over the steps that both have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PacingOutcome {
    Same,
    /// It differs from this step on for a while, and is the same at the end.
    Rejoins(u64),
    Differs(u64),
    Stops(Halt),
    /// There is no game, or it does not replay the original even under its own frames.
    Unknown,
}

impl PacingOutcome {
    pub fn first_difference(&self) -> Option<u64> {
        match *self {
            Self::Rejoins(step) | Self::Differs(step) | Self::Stops(Halt::Fault { step, .. }) => {
                Some(step)
            }
            _ => None,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Same => "same".into(),
            Self::Rejoins(step) => format!("differs at step {}, ends the same", grouped(*step)),
            Self::Differs(step) => format!("differs from step {}", grouped(*step)),
            Self::Stops(halt) => format!("stops at {halt}"),
            Self::Unknown => "unknown".into(),
        }
    }
}

impl PacingTest<'_> {
    /// A trial for each schedule, in order, played on all cores.
    pub fn run(
        &self,
        schedules: &[Schedule],
        progress: &Progress,
    ) -> Result<Vec<PacingTrial>, PacingError> {
        let input = TimedInput::of(self.original).ok_or(PacingError::Untimed)?;
        // Refuse a schedule with too many frames before anything is played.
        for schedule in schedules {
            let frames = match schedule.capture() {
                Some(capture) => capture.frames_ns.len() as u64,
                None => (self.length_ns as f64 / schedule.mean_frame_ns()) as u64,
            };
            Limit::check(0, frames, 0).map_err(Halt::from)?;
        }
        let replays = match self.game.map(|game| {
            game.with_own_cache()
                .first_mismatch(self.original, &progress.part(0, schedules.len() + 1))
        }) {
            Some(Err(Halt::Cancelled)) => return Err(Halt::Cancelled.into()),
            mismatch => mismatch == Some(Ok(None)),
        };
        let progress = progress.rest(1, schedules.len() + 1);
        let trials = progress.map_parallel(schedules, |schedule, progress| {
            self.trial(&input, schedule, self.game.filter(|_| replays), progress)
        });
        Ok(trials.into_iter().collect::<Result<_, _>>()?)
    }

    fn trial(
        &self,
        input: &TimedInput,
        schedule: &Schedule,
        game: Option<&dyn Runner>,
        progress: &Progress,
    ) -> Result<PacingTrial, Halt> {
        // Here even a capture's input waits in the queues.
        let info = GameInfo { has_reported_steps: false, ..(*self.original.info).clone() };
        let mut branch = Branch::new(info.into(), self.original.lanes.configs[0].clone());
        input.play(&mut branch, schedule, self.conditions, self.length_ns, progress)?;
        let outcome =
            match game.map(|game| game.with_own_cache().fill_results(&mut branch, progress)) {
                None => PacingOutcome::Unknown,
                Some(Ok(())) => outcome(self.original, &branch),
                Some(Err(halt @ Halt::Fault { .. })) => PacingOutcome::Stops(halt),
                Some(Err(halt)) => return Err(halt),
            };

        let frames = || (1..=branch.lanes.frame_count()).filter_map(|frame| branch.frame(frame));
        let mut frames_by_steps = [0; BUSIEST_COUNTED + 1];
        frames().for_each(|it| frames_by_steps[(it.steps as usize).min(BUSIEST_COUNTED)] += 1);
        let alphas = || frames().map(|frame| frame.alpha);
        let mean = alphas().map(f64::from).sum::<f64>() / branch.lanes.frame_count().max(1) as f64;
        let [min, max] = [f32::min, f32::max].map(|pick| alphas().reduce(pick).unwrap_or(0.0));
        Ok(PacingTrial {
            schedule: schedule.clone(),
            longest_frame_ns: frames().map(|frame| frame.dt_ns).max().unwrap_or(0),
            frames_by_steps,
            alpha: [min, mean as f32, max],
            presses: Presses::follow(self.original, &branch),
            outcome,
            branch,
        })
    }
}

fn outcome(original: &Branch, trial: &Branch) -> PacingOutcome {
    let last = original.lanes.steps().min(trial.lanes.steps());
    let first_from = |from| differing_steps([original, trial], from..=last).next();
    match first_from(0) {
        None => PacingOutcome::Same,
        Some([step, _]) if first_from(last).is_some() => PacingOutcome::Differs(step),
        Some([step, _]) => PacingOutcome::Rejoins(step),
    }
}
