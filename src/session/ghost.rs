//! The ghost at the cursor's step, and where it first differs from the current branch.

use std::time::Duration;

use tickscope_analysis::difference::FirstDifference;
use tickscope_run::source::Sources;

use super::{
    cursor_state::CursorState,
    document::{Document, Preview},
};

pub struct Ghost {
    pub state: CursorState,
    /// Its step that has the cursor's number, unless a preview is playing.
    pub step: u64,
    /// For how long the preview has played.
    played: Duration,
    /// A copy with its own recent states, so that the two branches do not evict each other's.
    pub(super) sources: Sources,
    difference: FirstDifference,
    /// Replaces that result if the two branches are from different builds, or are linked peers.
    pub(super) known_difference: Option<Option<u64>>,
}

impl Ghost {
    pub fn new(sources: Sources) -> Self {
        Self {
            state: CursorState::Nothing,
            step: 0,
            played: Duration::ZERO,
            sources,
            difference: FirstDifference::default(),
            known_difference: None,
        }
    }

    /// The first step at which the current branch has another state than the ghost.
    pub fn first_difference(&self) -> Option<u64> {
        self.known_difference.unwrap_or(self.difference.step)
    }

    /// While the cursor stands still, a preview plays on by `dt`.
    pub fn update(&mut self, document: &Document, dt: Duration, is_moving: bool) {
        (self.step, self.played) = match document.preview.as_ref().filter(|_| !is_moving) {
            Some(Preview { steps, .. }) => {
                let rate = f64::from(document.game().steps_per_second);
                let count = steps.end().saturating_sub(*steps.start()) + 1;
                let done = (self.played.as_secs_f64() * rate) as u64;
                (steps.start() + done % count, self.played + dt)
            }
            None => (document.step(), Duration::ZERO),
        };
        let shown = document.ghost_branch().map(|it| &it.branch);
        match shown.and_then(|it| Some((it, it.lanes.step_matching(document.lanes(), self.step)?)))
        {
            Some((branch, step)) => {
                self.step = step;
                self.state.update(&mut self.sources, branch, branch.lanes.exec_of(step))
            }
            None => self.state = CursorState::Nothing,
        }
        self.difference
            .update(document.branch(), document.chosen_ghost.as_ref().map(|it| &it.branch));
    }
}
