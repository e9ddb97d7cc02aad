//! From a place in the comparison to that step in the debugger.

use super::{
    bench::CompareState,
    entrant::{Played, RunChoice, Stamp},
};
use crate::{
    analysis::compare::RunLabel,
    history::cursor::Cursor,
    ui::{
        app::App,
        layout::Workspace,
        session::{self, EditCommand, Handled, Session, TransportCommand},
    },
};

impl App {
    pub(super) fn debug(&mut self, runner: RunLabel) -> Handled {
        let study = self.compare.study()?.clone();
        let entrant = study.entrants[runner.index()].clone();
        let Some(played) = entrant.as_played() else { return Ok(()) };
        let step = study.row_at(runner, self.compare.cursor) as u64;
        let other = study.entrants[runner.other().index()].as_played();

        let branch = match self.compare.source(runner, &self.session) {
            Some(RunChoice::Live) => Some(self.session.run.current),
            _ => branch_like(played, &self.session),
        };
        let was_automatic = self.compare.is_automatic();
        if branch != Some(self.session.run.current) {
            // The live run and the baseline are about to become other runs; A and B must not.
            self.compare.pin(&self.session);
            for (slot, entrant) in self.compare.slots.iter_mut().zip(&study.entrants) {
                slot.chosen = Some(RunChoice::Fixed(entrant.clone()));
            }
        }
        let Some(branch) = branch else {
            let factory = self.factory.clone();
            self.open_with(move |_| {
                let played = entrant.as_played().expect("it was played a moment ago");
                let mut session = factory.resume(played.run.clone(), played.title.clone());
                if let Some(path) = played.whole_file() {
                    session.source = session::RunOrigin::Recording(path.to_owned());
                }
                seek(&mut session, step).map(|()| session)
            });
            return Ok(());
        };

        let session = &mut self.session;
        if branch != session.run.current {
            session.edit(EditCommand::SwitchTo(branch))?;
            session
                .edit(EditCommand::SetBaseline(other.and_then(|it| branch_like(it, session))))?;
            self.compare.frozen_with = RunChoice::Baseline.stamp(session).filter(|_| was_automatic);
        }
        self.workspace = Workspace::Debug;
        seek(session, step)
    }
}

impl CompareState {
    /// An automatic comparison that was held still goes on with the next baseline.
    pub(super) fn thaw(&mut self, session: &Session) {
        if self.frozen_with.is_some() && self.frozen_with != RunChoice::Baseline.stamp(session) {
            self.clear();
        }
    }
}

/// The branch of the open run that holds the same steps, the current one if it does.
fn branch_like(played: &Played, Session { run, .. }: &Session) -> Option<usize> {
    let stamp = played.stamp();
    let mut indices = std::iter::once(run.current).chain(0..run.branches.len());
    indices.find(|&index| Stamp::of(run.seed, &run.branches[index].branch) == stamp)
}

fn seek(session: &mut Session, step: u64) -> Handled {
    session.transport(TransportCommand::Seek(Cursor::on_step(session.lanes(), step)))
}
