//! Chooses between replay and stored states, step by step.

use std::{ops::ControlFlow, sync::Arc};

use tickscope_format::exec::Exec;

use super::{
    Sources,
    state::{ScanVisit, StateError, StateSource, StepState},
    stored::StoredState,
};
use crate::{branch::Branch, job::Progress, replay::Halt};

/// Replay comes first, because only the game can draw between two steps. But an external game is
/// never asked: it is slow, and all its states are stored.
impl StateSource for Sources {
    fn state(
        &mut self,
        branch: &Branch,
        exec: Exec,
        progress: &Progress,
    ) -> Result<Arc<dyn StepState>, StateError> {
        let is_stored = branch.results.states.has(exec);
        let is_external = branch.store.is_some();
        if is_external && !is_stored {
            return Err(StateError::NoGame("this file leaves out that step's".into()));
        }
        let skips_game = is_external || self.mismatch_up_to(branch, exec).is_some();
        if let (Ok(game), false) = (&self.game, skips_game)
            && let Some(state) = self.snapshots.state(game, branch, exec, progress)?
        {
            return Ok(state);
        }
        match &mut self.game {
            Ok(_) if is_stored && skips_game => {}
            Ok(game) => match game.state(branch, exec, progress) {
                Err(StateError::Differs { .. }) if is_stored => {
                    self.note_mismatch(branch, exec, None);
                }
                Err(StateError::Halt(halt @ Halt::Fault { .. })) if is_stored => {
                    self.note_halt(branch, halt);
                }
                replayed => return replayed,
            },
            Err(why) if !is_stored => return Err(StateError::NoGame(why.clone())),
            Err(_) => {}
        }
        let state = self.stored.state(branch, exec).map_err(Halt::at(branch.lanes.number_at(exec)));
        Ok(Arc::new(state?.expect("it is stored")))
    }

    fn scan(
        &mut self,
        branch: &Branch,
        execs: &mut dyn ExactSizeIterator<Item = Exec>,
        progress: &Progress,
        visit: &mut ScanVisit<'_>,
    ) -> Result<(), Halt> {
        let states = &branch.results.states;
        if let (Ok(game), true) = (&mut self.game, states.is_empty()) {
            return game.scan(branch, execs, progress, visit);
        }
        let execs: Vec<Exec> = execs.collect();
        let Some(replayed) = self.scan_replayed(branch, &execs, progress, visit)? else {
            return Ok(());
        };
        for (done, &exec) in execs.iter().enumerate().skip(replayed) {
            let halt = Halt::at(branch.lanes.number_at(exec));
            let state = self.stored.state(branch, exec).map_err(halt)?;
            // With no game, a step that was left out of a capture or a slice simply has no fields.
            let state =
                state.or_else(|| self.game.is_err().then(|| StoredState::empty(branch, exec)));
            if visit(exec, state.as_ref().map(|state| state as _)).map_err(halt)?.is_break() {
                break;
            }
            if done + 1 < execs.len() {
                progress.report(done + 1, execs.len())?;
            }
        }
        Ok(())
    }

    fn focus(&mut self, step: u32) {
        if let Ok(game) = &mut self.game {
            game.focus(step);
        }
    }
}

impl Sources {
    /// Replays `execs` until the rest can only come from stored states. Returns how many it
    /// visited, or `None` if the visitor ended the scan.
    fn scan_replayed(
        &mut self,
        branch: &Branch,
        execs: &[Exec],
        progress: &Progress,
        visit: &mut ScanVisit<'_>,
    ) -> Result<Option<usize>, Halt> {
        let states = &branch.results.states;
        let needs_replay =
            |&exec: &Exec| !states.has(exec) || self.mismatch_up_to(branch, exec).is_none();
        let count = execs.iter().rposition(needs_replay).map_or(0, |last| last + 1);
        let (Ok(game), false) = (&mut self.game, branch.info.is_external()) else {
            return Ok(Some(0));
        };

        let (mut visited, mut has_ended, mut first_stored) = (0, false, None);
        let mut replayed = execs[..count].iter().copied();
        let result = game.scan(branch, &mut replayed, progress, &mut |exec, state| {
            let stored = if state.is_none() { self.stored.state(branch, exec)? } else { None };
            first_stored = first_stored.or(stored.as_ref().map(|_| exec));
            let flow = visit(exec, state.or(stored.as_ref().map(|state| state as _)));
            (visited, has_ended) = (visited + 1, flow != Ok(ControlFlow::Continue(())));
            flow
        });
        if let Some(exec) = first_stored {
            self.note_mismatch(branch, exec, None);
        }
        match result {
            Err(halt @ Halt::Fault { .. })
                if !has_ended && execs.get(visited).is_some_and(|&next| states.has(next)) =>
            {
                self.note_halt(branch, halt);
            }
            result => result?,
        }
        Ok((!has_ended).then_some(visited))
    }

    fn note_halt(&self, branch: &Branch, halt: Halt) {
        if let Halt::Fault { step, .. } = halt {
            self.note_mismatch(branch, branch.lanes.exec_of(step), Some(halt));
        }
    }
}
