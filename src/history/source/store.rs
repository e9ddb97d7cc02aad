//! Fills in a branch's stored states by replaying it.

use std::ops::Range;

use super::{Sources, StateSource};
use crate::history::{
    branch::Branch,
    job::Progress,
    replay::{CONTINUE, Halt},
    rows::Exec,
    stored::{BlockBuilder, SceneDetail, StateSpan},
};

/// A state is small if its tree, with its names, takes at most this much.
const MAX_SMALL_TREE_BYTES: usize = 4096;

/// Stores the tree and scene of each of `execs` that this build reproduces. The others keep what
/// they had. After a halt, the branch keeps all that was stored before it.
pub fn store_states(
    branch: &mut Branch,
    sources: &mut Sources,
    execs: Range<usize>,
    progress: &Progress,
) -> Result<(), Halt> {
    store_in_detail(branch, sources, execs, SceneDetail::Whole, progress)
}

impl Sources {
    /// Adds what every save holds: the last tree, and for a small state each step's tree with the
    /// player's shapes. If the game does not get that far, the save simply holds fewer.
    pub fn store_for_saving(&mut self, branch: &mut Branch, progress: &Progress) {
        let Ok(game) = &mut self.game else { return };
        game.store_last_tree(branch, progress);
        if branch.results.trees.iter().all(|(_, tree)| tree.len() <= MAX_SMALL_TREE_BYTES) {
            _ = store_in_detail(branch, self, 0..usize::MAX, SceneDetail::Player, progress);
        }
    }
}

fn store_in_detail(
    branch: &mut Branch,
    sources: &mut Sources,
    execs: Range<usize>,
    detail: SceneDetail,
    progress: &Progress,
) -> Result<(), Halt> {
    let Ok(game) = &mut sources.game else { return Ok(()) };
    let gaps = branch.results.states.gaps(execs.start..execs.end.min(branch.results.len()), detail);
    for (index, gap) in gaps.iter().enumerate() {
        let (mut states, mut builder) = (branch.results.states.clone(), BlockBuilder::new(detail));
        let mut end = gap.start;
        let mut end_block = |builder: &mut BlockBuilder, end: usize| {
            if let Some(block) = builder.take() {
                states.insert(StateSpan::whole(end - block.rows, block));
            }
        };
        let (mut execs, progress) = (gap.clone().map(Exec::at), progress.part(index, gaps.len()));
        let result = game.scan(branch, &mut execs, &progress, &mut |exec, state| {
            if builder.is_full() || state.is_none() {
                end_block(&mut builder, end);
            }
            if let Some(state) = state {
                // A state that cannot be drawn is still worth reading.
                builder.push(&state.tree()?, state.scene(state, 1.0).ok().as_ref());
                end = exec.index() + 1;
            }
            CONTINUE
        });
        end_block(&mut builder, end);
        branch.results.states = states;
        result?;
    }
    Ok(())
}
