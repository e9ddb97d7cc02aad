//! Takes in the runs that have loaded, and keeps what is in view up to date.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use tickscope_laps::compare::{CompareError, RunLabel};

use super::{
    background::BackgroundValue,
    reference::Reference,
    runs::{LoadedRun, RunChoice},
    state::{CompareState, ResultTable},
    view::{ComparisonView, Setup},
};
use crate::session::{CommandResult, Session, SessionFactory};

impl CompareState {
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
        let setup = Setup { laps: self.lap_choice(session), ..self.setup.clone() };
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
        for (label, choice) in RunLabel::BOTH.into_iter().zip([a, b]) {
            if matches!(choice, RunChoice::Live) {
                self.follow_step(label, session.step());
            }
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
        // A stretch that was marked in other runs means nothing in these.
        let names =
            |view: &ComparisonView| BTreeSet::from_iter(view.runs.iter().map(|it| it.name()));
        let are_same_runs = old.as_ref().is_some_and(|old| names(old) == names(new));
        self.second_cursor = self.second_cursor.filter(|_| are_same_runs).and_then(carried);
    }

    /// Moves the cursor when the debugger's cursor moves, unless that is in another lap.
    fn follow_step(&mut self, label: RunLabel, step: u64) {
        let Ok(view) = self.view() else { return };
        let (extent, side) = (view.extent(), view.comparison.side(label));
        let rows = side.travel.rows();
        if side.lap.is_some() && !rows.contains(&(step as usize)) {
            return;
        }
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
            let (choice, options) = self.reference_choice(session);
            self.reference.update(choice, options, self.choices, &self.jobs, session)
        };
        let steps = match self.view() {
            Ok(view) if shows_ghosts => self.run_states.steps_at(view, self.cursor).map(Some),
            _ if !shows_comparison => self.debugger_ghost_steps(session),
            _ => [None; 2],
        };
        let view = self.view().ok().cloned();
        self.run_states.update(view.as_deref(), steps, session, factory);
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
