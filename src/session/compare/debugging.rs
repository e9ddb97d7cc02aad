//! Opens the step at the comparison's cursor in the debugger, and says which run it faces there.

use tickscope_laps::compare::{Options, RunLabel, Side};
use tickscope_run::cursor::Cursor;

use super::{
    command::CompareEffect,
    runs::{BranchId, RecordedRun, RunChoice},
    state::CompareState,
};
use crate::session::{
    CommandResult, EditCommand, Session, SessionFactory, TransportCommand, file::RunOrigin,
};

impl CompareState {
    pub(super) fn debug(
        &mut self,
        session: &mut Session,
        factory: &SessionFactory,
        label: RunLabel,
    ) -> CommandResult<CompareEffect> {
        let view = self.view()?.clone();
        let run = view.runs[label.index()].clone();
        let Some(recorded) = run.as_recorded() else { return Ok(CompareEffect::ShowComparison) };
        let step = view.row_at(label, self.cursor) as u64;
        let other = view.runs[label.other().index()].as_recorded();

        let branch = match self.choice(label, session) {
            Some(RunChoice::Live) => Some(session.run.current),
            _ => branch_like(recorded, session),
        };
        let was_automatic = self.is_automatic();
        self.debugging = Some(label);
        if branch != Some(session.run.current) {
            // The live run and the ghost are about to become other runs; A and B must not.
            self.pin(session);
            for (slot, run) in self.slots.iter_mut().zip(&view.runs) {
                slot.chosen = Some(RunChoice::Fixed(run.clone()));
            }
        }
        let Some(branch) = branch else {
            let mut session = factory.resume(recorded.run.clone(), recorded.title.clone());
            if let Some(path) = recorded.whole_file() {
                session.file.origin =
                    RunOrigin::Recording { path: path.to_owned(), version: recorded.version };
            }
            seek(&mut session, step)?;
            return Ok(CompareEffect::Open(session.into()));
        };

        if branch != session.run.current {
            session.apply(EditCommand::SwitchTo(branch))?;
            session.apply(EditCommand::SetGhost(other.and_then(|it| branch_like(it, session))))?;
            self.frozen_with = RunChoice::Ghost.id(session).filter(|_| was_automatic);
        }
        seek(session, step).map(|()| CompareEffect::ShowDebugger)
    }

    /// The compared run that the debugger shows, from "Debug here" until its branch changes.
    pub fn debugged(&self, session: &Session) -> Option<RunLabel> {
        let run = self.view().ok()?.runs[self.debugging?.index()].as_recorded()?;
        self.debugging.filter(|_| run.id() == BranchId::of(session.run.seed, session.branch()))
    }

    /// The step at which the other run is drawn in the debugger's scene: the same time into the
    /// comparison. It has none if the ghost already shows it there.
    pub fn debugger_ghost_steps(&self, session: &Session) -> [Option<u64>; 2] {
        RunLabel::BOTH.map(|label| {
            let (view, own) =
                (self.view().ok()?, self.debugged(session).filter(|it| *it != label)?);
            let other = view.runs[label.index()].as_recorded()?;
            let (branch, lanes) = (other.run.branch(), &other.run.branch().lanes);
            // The time in each run at which its clock in the comparison is at zero.
            let [own_s, other_s] = [own, label].map(|it| {
                let Side { telemetry, travel, .. } = view.comparison.side(it);
                telemetry.time_s[travel.rows().start] - travel.times_s().start()
            });
            let shift = ((other_s - own_s) * lanes.rate).round() as i64;
            let is_ghost = RunChoice::Ghost.id(session).is_some_and(|(_, id)| id == other.id());
            let is_shown = is_ghost && shift == 0;
            let number = session.lanes().number_of(session.step()).checked_add_signed(shift)?;
            let has_it = (lanes.number_of(0)..=lanes.last_number()).contains(&number);
            (!is_shown && *branch.info == *session.game() && has_it)
                .then(|| lanes.step_near(number))
        })
    }

    /// The reference run, and options that have its lap as `lap_a`.
    pub(super) fn reference_choice(&self, session: &Session) -> (RunChoice, Options) {
        let is_live = |label: RunLabel| match self.choice(label, session) {
            Some(RunChoice::Live) => true,
            // A recording that was opened in the debugger, until there is a ghost to prefer.
            Some(RunChoice::Fixed(run)) if session.chosen_ghost.is_none() => {
                let current = BranchId::of(session.run.seed, session.branch());
                run.as_recorded().is_some_and(|recorded| recorded.id() == current)
            }
            _ => false,
        };
        let facing = (self.debugged(session).map(RunLabel::other))
            .or_else(|| RunLabel::BOTH.into_iter().find(|label| is_live(label.other())));
        let chosen = facing.and_then(|label| {
            let mut options = self.setup.options.clone();
            options.lap_a = *options.lap_mut(label);
            if self.debugged(session).is_some() {
                options.lap_a = self.view().ok()?.comparison.side(label).lap;
            }
            let is_itself = is_live(label) && options.lap_a.is_none();
            Some((self.choice(label, session).filter(|_| !is_itself)?, options))
        });
        chosen.unwrap_or((RunChoice::Ghost, Options::default()))
    }

    /// A frozen automatic comparison resumes when the ghost changes.
    pub(super) fn unfreeze(&mut self, session: &Session) {
        if self.frozen_with.is_some() && self.frozen_with != RunChoice::Ghost.id(session) {
            self.clear();
        }
    }
}

/// The branch of the open run that holds the same steps, the current one if it does.
fn branch_like(recorded: &RecordedRun, session: &Session) -> Option<usize> {
    let (id, run) = (recorded.id(), &session.run);
    let mut indices = std::iter::once(run.current).chain(0..run.branches.len());
    indices.find(|&index| BranchId::of(run.seed, &run.branches[index].branch) == id)
}

fn seek(session: &mut Session, step: u64) -> CommandResult {
    session.apply(TransportCommand::Seek(Cursor::on_step(session.lanes(), step)))
}
