//! From a place in the comparison to that step in the debugger.

use super::{
    command::CompareEffect,
    runs::{Played, RunChoice, Stamp},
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
        runner: RunLabel,
    ) -> CommandResult<CompareEffect> {
        let study = self.study()?.clone();
        let entrant = study.entrants[runner.index()].clone();
        let Some(played) = entrant.as_played() else { return Ok(CompareEffect::ShowComparison) };
        let step = study.row_at(runner, self.cursor) as u64;
        let other = study.entrants[runner.other().index()].as_played();

        let branch = match self.source(runner, session) {
            Some(RunChoice::Live) => Some(session.run.current),
            _ => branch_like(played, session),
        };
        let was_automatic = self.is_automatic();
        if branch != Some(session.run.current) {
            // The live run and the baseline are about to become other runs; A and B must not.
            self.pin(session);
            for (slot, entrant) in self.slots.iter_mut().zip(&study.entrants) {
                slot.chosen = Some(RunChoice::Fixed(entrant.clone()));
            }
        }
        let Some(branch) = branch else {
            let mut session = factory.resume(played.run.clone(), played.title.clone());
            if let Some(path) = played.whole_file() {
                session.file.origin =
                    RunOrigin::Recording { path: path.to_owned(), version: played.version };
            }
            seek(&mut session, step)?;
            return Ok(CompareEffect::Open(session.into()));
        };

        if branch != session.run.current {
            session.apply(EditCommand::SwitchTo(branch))?;
            session
                .apply(EditCommand::SetBaseline(other.and_then(|it| branch_like(it, session))))?;
            self.frozen_with = RunChoice::Baseline.stamp(session).filter(|_| was_automatic);
        }
        seek(session, step).map(|()| CompareEffect::ShowDebugger)
    }

    /// An automatic comparison that was held still goes on with the next baseline.
    pub(super) fn thaw(&mut self, session: &Session) {
        if self.frozen_with.is_some() && self.frozen_with != RunChoice::Baseline.stamp(session) {
            self.clear();
        }
    }
}

/// The branch of the open run that holds the same steps, the current one if it does.
fn branch_like(played: &Played, session: &Session) -> Option<usize> {
    let (stamp, run) = (played.stamp(), &session.run);
    let mut indices = std::iter::once(run.current).chain(0..run.branches.len());
    indices.find(|&index| Stamp::of(run.seed, &run.branches[index].branch) == stamp)
}

fn seek(session: &mut Session, step: u64) -> CommandResult {
    session.apply(TransportCommand::Seek(Cursor::on_step(session.lanes(), step)))
}
