//! Plays one timed input under several frame schedules. `docs/how-to/pacing.md` is the manual.

mod presses;
#[cfg(test)]
mod tests;
mod timed;

use tickscope_engine::StateHash;
use tickscope_format::{
    entry::{Entry, Frame},
    exec::Exec,
    game::GameInfo,
    limits::Limit,
    words::grouped,
};
use tickscope_run::{
    branch::Branch,
    job::Progress,
    replay::{CONTINUE, Halt},
    runner::{Reads, Runner},
    schedule::Schedule,
};

use self::timed::TimedInput;
pub use self::{presses::Presses, timed::Conditions};
use crate::difference::shared_steps;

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
    /// Whether a trial's branch may be opened. An outcome alone costs far less.
    pub keeps_results: bool,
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
    /// It has step results if the test keeps them, and the outcome is known.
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
        let outcome = match game {
            Some(game) => self.outcome(game, &mut branch, progress)?,
            None => PacingOutcome::Unknown,
        };

        let (mut frames_by_steps, mut longest_frame_ns) = ([0; BUSIEST_COUNTED + 1], 0);
        let (mut extremes, mut sum) = (None, 0.0);
        for entry in branch.log.iter() {
            let Entry::Frame(Frame { steps, dt_ns, alpha, .. }) = entry else { continue };
            frames_by_steps[(steps as usize).min(BUSIEST_COUNTED)] += 1;
            longest_frame_ns = longest_frame_ns.max(dt_ns);
            let [min, max] = extremes.unwrap_or([alpha; 2]);
            extremes = Some([alpha.min(min), alpha.max(max)]);
            sum += f64::from(alpha);
        }
        let [min, max] = extremes.unwrap_or_default();
        let mean = sum / branch.lanes.frame_count().max(1) as f64;
        Ok(PacingTrial {
            schedule: schedule.clone(),
            longest_frame_ns,
            frames_by_steps,
            alpha: [min, mean as f32, max],
            presses: Presses::follow(self.original, &branch),
            outcome,
            branch,
        })
    }

    /// `game` replays the original. After a fault, the trial ends at the last good step.
    fn outcome(
        &self,
        game: &dyn Runner,
        trial: &mut Branch,
        progress: &Progress,
    ) -> Result<PacingOutcome, Halt> {
        if !self.keeps_results {
            if has_same_steps(self.original, trial) {
                return Ok(PacingOutcome::Same);
            }
            match hashes_of(&*game.with_own_cache(), trial, progress) {
                Ok(hashes) => return Ok(compare(self.original, trial, |it| hashes[it.index()])),
                // Only a branch with results can be ended at a fault.
                Err(Halt::Fault { .. }) => {}
                Err(halt) => return Err(halt),
            }
        }
        match game.with_own_cache().fill_results(trial, progress) {
            Ok(()) => Ok(compare(self.original, trial, |exec| trial.results.hash(exec))),
            Err(halt @ Halt::Fault { .. }) => Ok(PacingOutcome::Stops(halt)),
            Err(halt) => Err(halt),
        }
    }
}

/// Whether the trial would run only steps that the replay of the original has run already.
fn has_same_steps(original: &Branch, trial: &Branch) -> bool {
    let (old, new) = (&original.lanes, &trial.lanes);
    [old, new].iter().all(|it| it.is_straight() && it.last_load(it.tip()) == Exec::START)
        && new.steps() <= old.steps()
        && new.tip_lineage() == old.exec(old.exec_of(new.steps())).lineage
}

/// That of each execution.
fn hashes_of(
    game: &dyn Runner,
    Branch { lanes, .. }: &Branch,
    progress: &Progress,
) -> Result<Vec<StateHash>, Halt> {
    let (mut hashes, mut execs) = (Vec::new(), (0..lanes.execs.len()).map(Exec::at));
    let (reads, mut channels) =
        (Reads { hash: true, channels: true, ..Reads::default() }, Vec::new());
    game.walk(lanes, &mut execs, reads, progress, &mut |_, state, _| {
        hashes.push(state.hash()?);
        // A channel that panics stops a run too.
        state.sample(&mut channels).and(CONTINUE)
    })?;
    Ok(hashes)
}

fn compare(
    original: &Branch,
    trial: &Branch,
    trial_hash: impl Fn(Exec) -> StateHash,
) -> PacingOutcome {
    let last = original.lanes.steps().min(trial.lanes.steps());
    let differs = |&[a, b]: &[u64; 2]| original.hash_at(a) != trial_hash(trial.lanes.exec_of(b));
    let first_from = |from| shared_steps([original, trial], from..=last).find(differs);
    match first_from(0) {
        None => PacingOutcome::Same,
        Some([step, _]) if first_from(last).is_some() => PacingOutcome::Differs(step),
        Some([step, _]) => PacingOutcome::Rejoins(step),
    }
}
