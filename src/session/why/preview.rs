//! Simulates the line that is pointed at, and shows it as the ghost.

use std::time::Duration;

use tickscope_analysis::why::{Alternative, reach};
use tickscope_run::{branch::Branch, run::NamedBranch};

use crate::session::{
    context::SessionContext,
    document::{Document, Preview},
    jobs::{JobSlot, SAME_FRAME_WAIT},
};

#[derive(Default)]
pub struct Pointing {
    pub at: Option<Alternative>,
    job: JobSlot<Option<Branch>>,
}

impl Pointing {
    /// The alternative changes `base`, or else the current branch.
    pub fn point_at(
        &mut self,
        cx: &mut SessionContext,
        alternative: Option<Alternative>,
        base: Option<&Branch>,
    ) {
        (self.at, cx.document.preview) = (alternative.clone(), None);
        self.job.cancel();
        let (Some(Alternative { change, steps, .. }), Ok(game)) = (alternative, cx.game()) else {
            return;
        };
        let mut branch = base.unwrap_or(cx.document.branch()).clone();
        // It starts with each move of the pointer, so a progress bar would flicker.
        self.job.start(&cx.jobs.unlisted(), "Simulating the ghost", move |progress| {
            // The ghost's trail reaches past the steps that play. The rest of a long run would only
            // make it wait.
            let last = steps.end() + reach(&branch);
            if last < branch.lanes.steps() {
                branch.truncate_after(branch.lanes.exec_of(last));
            }
            change.play(&game, &branch, progress).ok().map(|(branch, _)| branch)
        });
        self.poll(&mut cx.document, SAME_FRAME_WAIT);
    }

    /// A change that cannot be played has no ghost. Choosing it shows the error.
    pub fn poll(&mut self, document: &mut Document, wait: Duration) {
        if let (Ok(Some(Some(branch))), Some(at)) = (self.job.poll(wait), &self.at) {
            let steps = *at.steps.start()..=branch.lanes.steps().min(*at.steps.end());
            let named = NamedBranch::new(at.name.clone(), branch);
            document.preview = Some(Preview { named, steps });
        }
    }
}
