//! Puts a change of state into the middle of a branch.

use tickscope_format::entry::{Entry, Frame, StateChange};

use crate::{
    branch::Branch,
    config::ConfigRepairs,
    cursor::Cursor,
    job::Progress,
    replay::{Halt, Replayer},
};

impl Replayer {
    /// `old` with `change` at `cursor`, and the rest of its input after that. At least one step
    /// follows the change. A fault ends the branch early, and is returned with it.
    pub fn play_with_change(
        &mut self,
        old: &Branch,
        cursor: Cursor,
        change: StateChange,
        progress: &Progress,
    ) -> Result<(Branch, Option<Halt>), Halt> {
        let past = cursor.branch_so_far(old);
        let kept = past.log.len();
        let empty_frame = Frame {
            dt_ns: 0,
            steps: 1,
            dropped: 0,
            alpha: 0.0,
            by_pilot: false,
            edges: Vec::new(),
            levels: past.lanes.levels.clone(),
        };
        // The cursor may have cut a frame, whose other steps must still run.
        let rest_of_frame = match (past.log.last(), old.log.get(kept.wrapping_sub(1))) {
            (Some(cut), Some(Entry::Frame(whole))) if cut.steps() < whole.steps => {
                Some(Frame { steps: whole.steps - cut.steps(), alpha: whole.alpha, ..empty_frame })
            }
            _ => (past.lanes.execs.len() == old.lanes.execs.len()).then_some(empty_frame),
        };

        // The configs may be from another build, if the change loads one of its states.
        let host = self.host.clone();
        let upgrade = |text: &str| {
            host.upgrade_config(text, &mut ConfigRepairs::default()).ok().filter(|new| new != text)
        };
        let config = upgrade(past.lanes.config()).map(|text| Entry::Config(text.into()));
        let later = old.log.range(kept..old.log.len()).map(|entry| match entry {
            Entry::Config(text) => Entry::Config(upgrade(&text).map_or(text, Into::into)),
            other => other,
        });
        let entries = config
            .into_iter()
            .chain([Entry::State(change.into())])
            .chain(rest_of_frame.map(Entry::Frame));
        match self.play_log(past, entries.chain(later), old.log.len() - kept, false, progress)? {
            (_, Some(Halt::Cancelled)) => Err(Halt::Cancelled),
            played => Ok(played),
        }
    }
}
