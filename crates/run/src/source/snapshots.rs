//! Reaches a far step from a stored tree near it, instead of replaying from step 0.

use std::sync::Arc;

use tickscope_format::exec::Exec;

use crate::{
    branch::Branch,
    host::State,
    job::Progress,
    replay::{Halt, Replayer},
    stored::StoredTrees,
};

/// A snapshot is used only if it saves at least this many steps.
pub const MIN_STEPS_SAVED: u32 = 1024;
const KEYFRAME_BYTES: usize = 16 << 20;

/// It has a replayer of its own. A snapshot may be from other code, and a state that came from one
/// must never be cached as what this build makes of the same input.
#[derive(Clone, Default)]
pub struct Snapshots(Option<Replayer>);

impl Snapshots {
    /// The recorded state after `exec`, if a snapshot is the faster way to it and leads to it.
    pub fn state(
        &mut self,
        game: &Replayer,
        branch: &Branch,
        exec: Exec,
        progress: &Progress,
    ) -> Result<Option<Arc<State>>, Halt> {
        let Branch { lanes, results, .. } = branch;
        if !game.host.can_restore
            || !lanes.is_on_line(exec)
            || game.has_state_within(lanes, exec, MIN_STEPS_SAVED)
        {
            return Ok(None);
        }
        let mut earlier =
            results.trees.range(0..results.trees_before(exec.index() + 1)).rev().map(|(at, _)| *at);
        let nearest = if results.states.has(exec) {
            Some(exec)
        } else {
            earlier.find(|&at| lanes.is_on_line(at))
        };
        let Some(snapshot) = nearest else { return Ok(None) };
        let distance = lanes.exec(exec).step - lanes.exec(snapshot).step;
        if game.has_state_within(lanes, exec, distance + MIN_STEPS_SAVED) {
            return Ok(None);
        }

        let own = self.0.get_or_insert_with(|| game.with_own_keyframes(KEYFRAME_BYTES));
        if !own.has_state_within(lanes, exec, distance) {
            let Some(tree) = results.stored_tree(snapshot) else { return Ok(None) };
            if own.continue_from(lanes, snapshot, tree).is_err() {
                return Ok(None);
            }
        }
        match own.recorded_state(branch, exec, progress) {
            Err(Halt::Cancelled) => Err(Halt::Cancelled),
            // The replay from step 0 will tell whether the game or only its restoring is at fault.
            state => Ok(state.ok().flatten()),
        }
    }
}
