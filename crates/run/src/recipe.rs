//! Branches that can be simulated again, so that their results need not all stay in memory.

use crate::entries::Log;

/// How a branch was made: by playing `log` from the start under the branch's first config.
#[derive(Clone)]
pub struct Recipe {
    /// The recipes of a series of configs share this.
    pub log: Log,
    pub pilot_again: bool,
    /// The branch has been cut back to step 0 to save memory.
    pub is_dropped: bool,
    /// The length of the whole branch.
    pub steps: u64,
}
