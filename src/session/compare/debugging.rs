//! Opens the step at the comparison's cursor in the debugger.

use super::{
    command::CompareEffect,
    runs::{BranchId, RecordedRun, RunChoice},
    state::CompareState,
};
use crate::{
    analysis::compare::RunLabel,
    history::cursor::Cursor,
    session::{
        CommandResult, EditCommand, Session, SessionFactory, TransportCommand, file::RunOrigin,
    },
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
        if branch != Some(session.run.current) {
            // The live run and the baseline are about to become other runs; A and B must not.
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
            session
                .apply(EditCommand::SetBaseline(other.and_then(|it| branch_like(it, session))))?;
            self.frozen_with = RunChoice::Baseline.id(session).filter(|_| was_automatic);
        }
        seek(session, step).map(|()| CompareEffect::ShowDebugger)
    }

    /// A frozen automatic comparison resumes when the baseline changes.
    pub(super) fn unfreeze(&mut self, session: &Session) {
        if self.frozen_with.is_some() && self.frozen_with != RunChoice::Baseline.id(session) {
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
