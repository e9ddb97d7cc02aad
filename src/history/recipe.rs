//! Branches that can be simulated again, so that their results need not all stay in memory.

use super::{branch::Branch, log::Entry, rows::Exec, run::NamedBranch, shared_vec::SharedVec};

/// A rough size of a branch for each step, without its channels.
const BYTES_PER_STEP: usize = 240;

/// How a branch was made: by playing `log` from the start under the branch's first config.
#[derive(Clone)]
pub struct Recipe {
    /// The recipes of a series of configs share this.
    pub log: SharedVec<Entry>,
    pub pilot_again: bool,
    /// The branch has been cut back to step 0 to save memory.
    pub is_dropped: bool,
    /// The length of the whole branch.
    pub steps: u64,
}

impl NamedBranch {
    pub fn is_dropped(&self) -> bool {
        self.recipe.as_ref().is_some_and(|recipe| recipe.is_dropped)
    }

    /// The log to play under another config.
    pub fn log_to_replay(&self, pilot_again: bool) -> &SharedVec<Entry> {
        match &self.recipe {
            // What the pilot pressed under this config is only in the branch's own log.
            Some(recipe) if pilot_again || !recipe.pilot_again => &recipe.log,
            _ => &self.branch.log,
        }
    }

    /// An estimate of the memory that [`drop_results`](Self::drop_results) would free.
    pub fn droppable_bytes(&self) -> usize {
        let Branch { lanes, results, .. } = &self.branch;
        let can_drop = self.recipe.is_some() && !self.is_dropped();
        if can_drop { lanes.execs.len() * (BYTES_PER_STEP + 4 * results.channels()) } else { 0 }
    }

    pub fn drop_results(&mut self) {
        let (Some(recipe), old) = (&mut self.recipe, &self.branch) else { return };
        // A new branch, since a truncated one would keep its first blocks.
        let mut start = Branch::new(old.info.clone(), old.lanes.configs[0].clone());
        let channels: Vec<f32> =
            (0..old.results.channels()).map(|it| old.results.channel(Exec::START, it)).collect();
        start.results.push_row(
            old.results.hash(Exec::START),
            &channels,
            old.results.flags(Exec::START),
        );
        (self.branch, recipe.is_dropped) = (start, true);
    }
}
