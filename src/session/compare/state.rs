//! What is being compared and how, and the result.

use std::{ops::Range, path::Path, sync::Arc};

use tickscope_format::files::error::FileError;
use tickscope_laps::compare::{Align, CompareError, RunLabel};
use tickscope_run::job::Progress;

use super::{
    background::BackgroundValue,
    lap_choice::{LapChoice, has_two_laps},
    reference::Reference,
    run_states::RunStates,
    runs::{BranchId, ColumnQuestion, ComparedRun, LoadedRun, RunChoice},
    view::{ComparisonView, Setup},
};
use crate::session::{
    Session,
    jobs::{JobSlot, Jobs},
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
    pub run_states: RunStates,
    pub reference: Reference,
    /// Set while an automatic comparison is frozen for debugging. It holds the ghost at that
    /// time.
    pub frozen_with: Option<(String, BranchId)>,
    /// The run that "Debug here" last opened.
    pub(super) debugging: Option<RunLabel>,
    /// The table that the window should bring to the front, once.
    pub wanted_table: Option<ResultTable>,
    /// The step of the open run that the cursor last followed.
    pub(super) followed_step: Option<u64>,
    pub(super) computing: BackgroundValue<Inputs, Option<Result<ComparisonView, CompareError>>>,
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
            run_states: RunStates::default(),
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

    /// With nothing chosen, the ghost is compared with the current branch, or else two laps of
    /// that. One lap file alone is both A and B.
    pub fn choice(&self, label: RunLabel, session: &Session) -> Option<RunChoice> {
        let choice = match &self.slots[label.index()].chosen {
            None if self.is_automatic() && session.chosen_ghost.is_some() => {
                if label == RunLabel::A { RunChoice::Ghost } else { RunChoice::Live }
            }
            None if self.compares_own_laps(session) => RunChoice::Live,
            None if self.has_one_file() => self.slots[0].chosen.clone()?,
            chosen => chosen.clone()?,
        };
        (!matches!(choice, RunChoice::Ghost) || session.chosen_ghost.is_some()).then_some(choice)
    }

    pub(super) fn has_one_file(&self) -> bool {
        let is_file = |run: &ComparedRun| matches!(run, ComparedRun::LapFile { .. });
        matches!(&self.slots[0].chosen, Some(RunChoice::Fixed(run)) if is_file(run))
            && self.slots[1].is_empty()
    }

    fn compares_own_laps(&self, session: &Session) -> bool {
        self.is_automatic() && session.chosen_ghost.is_none() && has_two_laps(session.branch())
    }

    pub(super) fn lap_choice(&self, session: &Session) -> LapChoice {
        match self.setup.laps {
            _ if self.has_one_file() => LapChoice::TwoBestOrAlone,
            _ if self.compares_own_laps(session) => LapChoice::TwoBest,
            laps => laps,
        }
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
        (*self.setup.options.lap_mut(label), self.setup.laps) = (None, LapChoice::Best);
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
}
