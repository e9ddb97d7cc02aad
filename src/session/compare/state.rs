//! What is being compared and how, and the result.

use std::{ops::Range, path::Path, sync::Arc, time::Duration};

use super::{
    background::BackgroundValue,
    ghosts::Ghosts,
    reference::Reference,
    runs::{BranchId, ColumnQuestion, ComparedRun, LoadedRun, RunChoice},
    view::{ComparisonView, LapChoice, Setup},
};
use crate::{
    analysis::compare::{Align, CompareError, RunLabel},
    files::error::FileError,
    history::job::Progress,
    session::{
        CommandResult, Session, SessionFactory,
        jobs::{JobSlot, Jobs},
    },
};

/// The view is computed again when one of these changes: the count of choices, the ids of the runs
/// that can change, or the setup.
type Inputs = (u64, [Option<(String, BranchId)>; 2], Setup);

pub struct CompareState {
    pub jobs: Jobs,
    pub slots: [RunSlot; 2],
    pub(super) loading_overlays: Vec<JobSlot<Result<LoadedRun, String>>>,
    /// Goes up whenever other runs or laps are chosen.
    pub choices: u64,
    pub setup: Setup,
    pub outcome: Option<Result<Arc<ComparisonView>, CompareError>>,
    /// A value of x.
    pub cursor: f64,
    pub second_cursor: Option<f64>,
    /// The range of x that the plots show, if they are zoomed in.
    pub zoomed: Option<Range<f64>>,
    /// The distances at which the person ended sectors.
    pub marks: Vec<f64>,
    pub ghosts: Ghosts,
    pub reference: Reference,
    /// Set while an automatic comparison is frozen for debugging. It holds the baseline at that
    /// time.
    pub frozen_with: Option<(String, BranchId)>,
    /// The run that "Debug here" last opened.
    pub(super) debugging: Option<RunLabel>,
    /// The table that the window should bring to the front, once.
    pub wanted_table: Option<ResultTable>,
    /// The step of the open run that the cursor last followed.
    followed_step: Option<u64>,
    computing: BackgroundValue<Inputs, Option<Result<ComparisonView, CompareError>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultTable {
    Splits,
    Laps,
}

/// The run that was chosen as A or as B, or is being loaded for it.
#[derive(Default)]
pub struct RunSlot {
    pub chosen: Option<RunChoice>,
    pub question: Option<Arc<ColumnQuestion>>,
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
            loading_overlays: Vec::new(),
            choices: 0,
            setup: Setup::default(),
            outcome: None,
            cursor: 0.0,
            second_cursor: None,
            zoomed: None,
            marks: Vec::new(),
            ghosts: Ghosts::default(),
            reference: Reference::default(),
            frozen_with: None,
            debugging: None,
            wanted_table: None,
            followed_step: None,
            computing: BackgroundValue::default(),
        }
    }

    pub fn view(&self) -> Result<&Arc<ComparisonView>, &'static str> {
        let view = self.outcome.as_ref().and_then(|outcome| outcome.as_ref().ok());
        view.ok_or("Choose two runs to compare first.")
    }

    /// With nothing chosen, the baseline is compared with the current branch. One lap file alone is
    /// both A and B.
    pub fn choice(&self, label: RunLabel, session: &Session) -> Option<RunChoice> {
        let choice =
            match &self.slots[label.index()].chosen {
                None if self.is_automatic() && session.baseline.is_some() => {
                    if label == RunLabel::A { RunChoice::Baseline } else { RunChoice::Live }
                }
                None if self.has_one_file() => self.slots[0].chosen.clone()?,
                chosen => chosen.clone()?,
            };
        (!matches!(choice, RunChoice::Baseline) || session.baseline.is_some()).then_some(choice)
    }

    fn has_one_file(&self) -> bool {
        let is_file = |run: &ComparedRun| matches!(run, ComparedRun::LapFile { .. });
        matches!(&self.slots[0].chosen, Some(RunChoice::Fixed(run)) if is_file(run))
            && self.slots[1].is_empty()
    }

    pub(super) fn lap_choice(&self) -> LapChoice {
        if self.has_one_file() { LapChoice::TwoBestOrAlone } else { self.setup.laps }
    }

    /// Whether the open run, as it changes, is one of the two.
    pub fn follows(&self, session: &Session) -> bool {
        RunLabel::BOTH
            .into_iter()
            .any(|it| matches!(self.choice(it, session), Some(RunChoice::Live)))
    }

    pub fn is_automatic(&self) -> bool {
        self.slots.iter().all(RunSlot::is_empty)
    }

    /// The files that are compared.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let chosen = self.slots.iter().filter_map(|slot| match &slot.chosen {
            Some(RunChoice::Fixed(run)) => Some(run),
            _ => None,
        });
        chosen.chain(self.setup.overlays.iter().map(|it| &it.run)).filter_map(|run| run.path())
    }

    /// The problem that a person must solve before the chosen runs can be compared.
    pub fn obstacle(&self) -> Option<String> {
        let mut questions = self.slots.iter().filter_map(|slot| slot.question.as_ref());
        let unclear = questions.find_map(|asked| {
            Some(FileError::new(&asked.path, asked.problem.as_ref()?).to_string())
        });
        unclear.or_else(|| Some(self.outcome.as_ref()?.as_ref().err()?.to_string()))
    }

    pub fn choose(&mut self, label: RunLabel, choice: RunChoice) {
        self.slots[label.index()] = RunSlot { chosen: Some(choice), ..RunSlot::default() };
        (*self.setup.options.lap_mut(label), self.setup.laps) = (None, LapChoice::AsChosen);
        // The new run may have no positions.
        self.setup.options.align.take_if(|align| *align == Align::Position);
        (self.choices, self.frozen_with, self.debugging) = (self.choices + 1, None, None);
    }

    pub fn read(
        &mut self,
        label: RunLabel,
        work: impl FnOnce(&Progress) -> Result<LoadedRun, String> + Send + 'static,
    ) {
        let slot = &mut self.slots[label.index()];
        slot.question = None;
        slot.reading.start(&self.jobs, "Loading a run", work);
    }

    /// Forgets the runs and all that was chosen for them.
    pub fn clear(&mut self) {
        *self = Self { choices: self.choices + 1, ..Self::new(self.jobs.clone()) };
    }

    fn collect_loaded_runs(&mut self) -> CommandResult {
        for label in RunLabel::BOTH {
            let slot = &mut self.slots[label.index()];
            match slot.reading.poll(Duration::ZERO)?.transpose()? {
                Some(LoadedRun::Ready(run)) => {
                    let is_second = label == RunLabel::B && slot.chosen.is_none();
                    self.choose(label, RunChoice::Fixed(run.into()));
                    self.wanted_table = match self.has_one_file() {
                        true => Some(ResultTable::Laps),
                        false => is_second.then_some(ResultTable::Splits).or(self.wanted_table),
                    };
                }
                Some(LoadedRun::NeedsColumns(question)) => slot.question = Some(question.into()),
                None => {}
            }
        }
        self.collect_loaded_overlays()
    }

    fn update_view(&mut self, session: &Session) -> CommandResult {
        let [Some(a), Some(b)] = RunLabel::BOTH.map(|label| self.choice(label, session)) else {
            (self.outcome, self.computing) = (None, BackgroundValue::default());
            return Ok(());
        };
        let setup = Setup { laps: self.lap_choice(), ..self.setup.clone() };
        let inputs = (self.choices, [a.id(session), b.id(session)], setup.clone());
        let is_live = session.transport.is_live() && inputs.1.iter().any(Option::is_some);
        let prepare = || {
            let runs = a.run(session).zip(b.run(session));
            move || runs.map(|runs| ComparisonView::new(runs.into(), setup))
        };
        if let Some(outcome) =
            self.computing.follow(inputs, is_live, &self.jobs, prepare)?.flatten()
        {
            if let Ok(view) = &outcome {
                self.carry_cursors_to(view);
                // Channels that were picked for other runs may all be missing from these.
                self.setup.channels.take_if(|names| !names.is_empty() && !view.has_any_of(names));
            }
            self.outcome = Some(outcome.map(Arc::new));
        }
        let live =
            RunLabel::BOTH.into_iter().zip([a, b]).find(|(_, it)| matches!(it, RunChoice::Live));
        if let Some((label, _)) = live {
            self.follow_step(label, session.step());
        }
        Ok(())
    }

    /// Keeps the cursors at their distances. Otherwise the cursor starts in the middle.
    fn carry_cursors_to(&mut self, new: &ComparisonView) {
        let (old, extent) = (self.view().ok().cloned(), new.extent());
        let carried = |x: f64| {
            let old = old.as_ref()?;
            let x = if old.along == new.along { x } else { new.x_of(old.distance_at(x)) };
            (extent.start..=extent.end).contains(&x).then_some(x)
        };
        self.cursor = carried(self.cursor).unwrap_or(extent.start.midpoint(extent.end));
        self.second_cursor = self.second_cursor.and_then(carried);
    }

    /// Moves the cursor when the debugger's cursor moves.
    fn follow_step(&mut self, label: RunLabel, step: u64) {
        let Ok(view) = self.view() else { return };
        let (extent, rows) = (view.extent(), view.comparison.side(label).trace.rows());
        let place = view.x_of_row(label, (step as usize).min(rows.end - 1));
        if let Some(x) = place.filter(|_| self.followed_step != Some(step)) {
            (self.cursor, self.followed_step) = (x.clamp(extent.start, extent.end), Some(step));
        }
    }

    /// Keeps up to date only what is in view: the comparison, or else the debugger's running delta.
    pub fn update(
        &mut self,
        session: &Session,
        factory: &SessionFactory,
        shows_comparison: bool,
        shows_ghosts: bool,
    ) -> CommandResult {
        let read = self.collect_loaded_runs();
        self.unfreeze(session);
        let updated = if shows_comparison {
            self.reference = Reference::default();
            self.update_view(session)
        } else {
            self.computing = BackgroundValue::default();
            self.update_reference(session)
        };
        let steps = match self.view() {
            Ok(view) if shows_ghosts => self.ghosts.steps_at(view, self.cursor).map(Some),
            _ if !shows_comparison => self.debugger_ghost_steps(session),
            _ => [None; 2],
        };
        self.update_ghosts(steps, session, factory);
        read.and(updated)
    }

    /// Blocks until the files are read and compared. Returns only errors that the window's controls
    /// cannot fix.
    pub fn wait(&mut self, session: &Session) -> CommandResult {
        while self.jobs.oldest().is_some() {
            std::thread::sleep(Duration::from_millis(2));
            self.collect_loaded_runs()?;
            self.update_view(session)?;
        }
        match &self.outcome {
            Some(Err(CompareError::NothingInCommon { .. }) | Ok(_)) | None => Ok(()),
            Some(Err(CompareError::NoDistance { rising, .. })) if !rising.is_empty() => Ok(()),
            Some(Err(error)) => Err(error.to_string().into()),
        }
    }
}
