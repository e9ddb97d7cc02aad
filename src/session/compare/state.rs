//! What is being compared and how, and the result.

use std::{path::Path, sync::Arc, time::Duration};

use super::{
    background::BackgroundValue,
    ghosts::Ghosts,
    reference::Reference,
    runs::{LoadedRun, Question, RunChoice, Stamp},
    view::{ComparisonView, Setup},
};
use crate::{
    analysis::compare::{CompareError, RunLabel},
    files::error::FileError,
    history::job::Progress,
    session::{
        CommandResult, Session, SessionFactory,
        jobs::{JobSlot, Jobs},
    },
};

/// All that a study depends on: the count of choices, the runs that change, and the setup.
type Inputs = (u64, [Option<(String, Stamp)>; 2], Setup);

pub struct CompareState {
    pub jobs: Jobs,
    pub slots: [RunSlot; 2],
    /// Goes up whenever other runs or laps are chosen.
    pub choices: u64,
    pub setup: Setup,
    pub outcome: Option<Result<Arc<ComparisonView>, CompareError>>,
    /// On the study's axis.
    pub cursor: f64,
    pub second_cursor: Option<f64>,
    /// Distances.
    pub marks: Vec<f64>,
    pub ghosts: Ghosts,
    pub rival: Reference,
    /// The baseline at the time that an automatic comparison was held still for debugging.
    pub frozen_with: Option<(String, Stamp)>,
    /// Which of the open run's steps the cursor last went to.
    followed_step: Option<u64>,
    studying: BackgroundValue<Inputs, Option<Result<ComparisonView, CompareError>>>,
}

/// The place of A or of B.
#[derive(Default)]
pub struct RunSlot {
    pub chosen: Option<RunChoice>,
    pub question: Option<Arc<Question>>,
    pub reading: JobSlot<Result<LoadedRun, String>>,
}

impl RunSlot {
    pub fn is_empty(&self) -> bool {
        self.chosen.is_none() && self.question.is_none() && !self.reading.is_running()
    }
}

impl CompareState {
    pub fn new(jobs: Jobs) -> Self {
        Self {
            jobs,
            slots: Default::default(),
            choices: 0,
            setup: Setup::default(),
            outcome: None,
            cursor: 0.0,
            second_cursor: None,
            marks: Vec::new(),
            ghosts: Ghosts::default(),
            rival: Reference::default(),
            frozen_with: None,
            followed_step: None,
            studying: BackgroundValue::default(),
        }
    }

    pub fn study(&self) -> Result<&Arc<ComparisonView>, &'static str> {
        let study = self.outcome.as_ref().and_then(|outcome| outcome.as_ref().ok());
        study.ok_or("Choose two runs to compare first.")
    }

    /// With nothing chosen, the baseline is compared with the current branch.
    pub fn source(&self, runner: RunLabel, session: &Session) -> Option<RunChoice> {
        let source =
            match &self.slots[runner.index()].chosen {
                None if self.is_automatic() && session.baseline.is_some() => {
                    if runner == RunLabel::A { RunChoice::Baseline } else { RunChoice::Live }
                }
                chosen => chosen.clone()?,
            };
        (!matches!(source, RunChoice::Baseline) || session.baseline.is_some()).then_some(source)
    }

    /// Whether the open run, as it changes, is one of the two.
    pub fn follows(&self, session: &Session) -> bool {
        RunLabel::BOTH
            .into_iter()
            .any(|it| matches!(self.source(it, session), Some(RunChoice::Live)))
    }

    pub fn is_automatic(&self) -> bool {
        self.slots.iter().all(RunSlot::is_empty)
    }

    /// The files that are compared.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.slots.iter().filter_map(|slot| match &slot.chosen {
            Some(RunChoice::Fixed(run)) => run.path(),
            _ => None,
        })
    }

    /// What keeps the chosen runs from being compared until a person steps in.
    pub fn obstacle(&self) -> Option<String> {
        let mut questions = self.slots.iter().filter_map(|slot| slot.question.as_ref());
        let unclear = questions.find_map(|asked| {
            Some(FileError::new(&asked.path, asked.problem.as_ref()?).to_string())
        });
        unclear.or_else(|| Some(self.outcome.as_ref()?.as_ref().err()?.to_string()))
    }

    pub fn choose(&mut self, runner: RunLabel, source: RunChoice) {
        self.slots[runner.index()] = RunSlot { chosen: Some(source), ..RunSlot::default() };
        (*self.setup.options.lap_mut(runner), self.setup.two_laps) = (None, false);
        (self.choices, self.frozen_with) = (self.choices + 1, None);
    }

    pub fn read(
        &mut self,
        runner: RunLabel,
        work: impl FnOnce(&Progress) -> Result<LoadedRun, String> + Send + 'static,
    ) {
        let slot = &mut self.slots[runner.index()];
        slot.question = None;
        slot.reading.start(&self.jobs, "Loading a run", work);
    }

    /// Forgets the runs and all that was chosen for them.
    pub fn clear(&mut self) {
        *self = Self { choices: self.choices + 1, ..Self::new(self.jobs.clone()) };
    }

    fn collect_readings(&mut self) -> CommandResult {
        for runner in RunLabel::BOTH {
            let slot = &mut self.slots[runner.index()];
            match slot.reading.poll(Duration::ZERO)?.transpose()? {
                Some(LoadedRun::Ready(entrant)) => {
                    self.choose(runner, RunChoice::Fixed(entrant.into()))
                }
                Some(LoadedRun::Unclear(question)) => slot.question = Some(question.into()),
                None => {}
            }
        }
        Ok(())
    }

    fn update_study(&mut self, session: &Session) -> CommandResult {
        let [Some(a), Some(b)] = RunLabel::BOTH.map(|runner| self.source(runner, session)) else {
            (self.outcome, self.studying) = (None, BackgroundValue::default());
            return Ok(());
        };
        let inputs = (self.choices, [a.stamp(session), b.stamp(session)], self.setup.clone());
        let is_live = session.transport.is_live() && inputs.1.iter().any(Option::is_some);
        let prepare = || {
            let (entrants, setup) =
                (a.entrant(session).zip(b.entrant(session)), self.setup.clone());
            move || entrants.map(|entrants| ComparisonView::new(entrants.into(), setup))
        };
        if let Some(outcome) = self.studying.follow(inputs, is_live, &self.jobs, prepare)?.flatten()
        {
            if let Ok(study) = &outcome {
                self.carry_cursors_to(study);
                // Channels that were picked for other runs may all be missing from these.
                self.setup.channels.take_if(|names| !names.is_empty() && !study.has_any_of(names));
            }
            self.outcome = Some(outcome.map(Arc::new));
        }
        let live =
            RunLabel::BOTH.into_iter().zip([a, b]).find(|(_, it)| matches!(it, RunChoice::Live));
        if let Some((runner, _)) = live {
            self.follow_step(runner, session.step());
        }
        Ok(())
    }

    /// Keeps them at their distances, or else starts in the middle.
    fn carry_cursors_to(&mut self, new: &ComparisonView) {
        let (old, extent) = (self.study().ok().cloned(), new.extent());
        let carried = |x: f64| {
            let old = old.as_ref()?;
            let x = if old.along == new.along { x } else { new.place_of(old.distance_at(x)) };
            (extent.start..=extent.end).contains(&x).then_some(x)
        };
        self.cursor = carried(self.cursor).unwrap_or(extent.start.midpoint(extent.end));
        self.second_cursor = self.second_cursor.and_then(carried);
    }

    /// The debugger's cursor takes this one along.
    fn follow_step(&mut self, runner: RunLabel, step: u64) {
        let Ok(study) = self.study() else { return };
        let (extent, rows) = (study.extent(), study.comparison.side(runner).trace.rows());
        let place = study.place_of_row(runner, (step as usize).min(rows.end - 1));
        if let Some(x) = place.filter(|_| self.followed_step != Some(step)) {
            (self.cursor, self.followed_step) = (x.clamp(extent.start, extent.end), Some(step));
        }
    }
}

impl CompareState {
    /// Keeps up to date only what is in view: the comparison, or else the debugger's running delta.
    pub fn update(
        &mut self,
        session: &Session,
        factory: &SessionFactory,
        shows_comparison: bool,
        shows_ghosts: bool,
    ) -> CommandResult {
        let read = self.collect_readings();
        self.thaw(session);
        let updated = if shows_comparison {
            self.rival = Reference::default();
            self.update_study(session)
        } else {
            self.studying = BackgroundValue::default();
            self.update_rival(session)
        };
        if shows_ghosts {
            self.update_ghosts(session, factory);
        } else {
            self.ghosts.rest();
        }
        read.and(updated)
    }

    /// Blocks until the files are read and compared. Fails unless the window could put it right.
    pub fn wait(&mut self, session: &Session) -> CommandResult {
        while self.jobs.oldest().is_some() {
            std::thread::sleep(Duration::from_millis(2));
            self.collect_readings()?;
            self.update_study(session)?;
        }
        match &self.outcome {
            Some(Err(CompareError::NothingInCommon { .. }) | Ok(_)) | None => Ok(()),
            Some(Err(CompareError::NoDistance { rising, .. })) if !rising.is_empty() => Ok(()),
            Some(Err(error)) => Err(error.to_string().into()),
        }
    }
}
