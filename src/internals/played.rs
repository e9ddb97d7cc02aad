//! A run in memory, with the game that played it.

use std::{error::Error, path::Path};

use tickscope_analysis::{
    check,
    search::{Hits, Query},
};
use tickscope_engine::{StateHash, TickInput, sim::Game};
use tickscope_format::exec::Exec;
use tickscope_run::{
    evaluate::vocabulary_of, expression::Wanted, host::Host, job::Progress,
    keyframes::DEFAULT_BUDGET_BYTES, play::InputSource, recording, replay::Replayer, run::Run,
    runner::Runner, schedule::Schedule, source::StateSource,
};

pub(super) type Outcome<T> = Result<T, Box<dyn Error>>;

/// A run that its game's pilot played.
pub struct Played {
    pub(super) run: Run,
    pub(super) replayer: Replayer,
}

impl Played {
    /// As `tickscope run` plays it, but with the keyframes that the window would keep.
    pub fn by_pilot<G: Game>(config: &str, steps: u64) -> Outcome<Self> {
        let mut replayer = Replayer::new(Host::of::<G>(), 0, DEFAULT_BUDGET_BYTES);
        let mut branch = replayer.begin(config.into())?;
        let schedule = Schedule::rate(G::STEPS_PER_SECOND);
        replayer.play_until(
            &mut branch,
            steps,
            &schedule,
            InputSource::Pilot,
            &Progress::default(),
        )?;
        Ok(Self { run: Run::new(0, branch), replayer })
    }

    /// What each step saw, from step 1.
    pub fn inputs(&self) -> impl Iterator<Item = &TickInput> {
        let lanes = &self.run.branch().lanes;
        (1..lanes.execs.len()).map(|exec| &**lanes.exec(Exec::at(exec)).input)
    }

    /// Gets the states that the window needs to show `step`, as it does.
    pub fn seek(&mut self, step: u64) -> Outcome<StateHash> {
        let branch = self.run.branch();
        let pair = self.replayer.pair(branch, branch.lanes.exec_of(step), &Progress::default())?;
        Ok(pair.current.hash()?)
    }

    /// The memory that the keyframes are estimated to take, and their budget.
    pub fn keyframe_bytes(&self) -> [usize; 2] {
        let keyframes = self.replayer.keyframes();
        [keyframes.bytes(), keyframes.budget_bytes]
    }

    /// The first step at which the sync test fails.
    pub fn sync_test(&mut self) -> Outcome<Option<u64>> {
        let lanes = &self.run.branch().lanes;
        let line = check::ancestry(lanes, lanes.tip());
        let divergence = check::sync_test(&mut self.replayer, lanes, &line, &Progress::default())?;
        Ok(divergence.map(|divergence| divergence.step))
    }

    /// Runs every step again and checks its hash, as opening a recording does.
    pub fn replay(&mut self) -> Outcome<()> {
        match self.replayer.first_mismatch(self.run.branch(), &Progress::default())? {
            Some(_) => Err("the run does not replay".into()),
            None => Ok(()),
        }
    }

    /// The number of hits that Find all gives for a condition.
    pub fn find_all(&self, condition: &str) -> Outcome<usize> {
        let (branch, mut sources) = (self.run.branch(), self.replayer.clone().into());
        let query = Query::Condition(vocabulary_of(branch).read(condition, Wanted::Condition)?);
        let mut hits = Hits::new();
        query.find_all(branch, &mut sources, &Progress::default(), |step| {
            query.add_hit(&mut hits, step)
        })?;
        Ok(hits.len())
    }

    /// Writes it as a recording.
    pub fn save(&self, path: &Path) -> Outcome<()> {
        recording::save(&self.run, path, &Progress::default())?;
        Ok(())
    }
}
