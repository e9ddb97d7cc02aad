//! One change to a branch, and the branch that results from it.

use std::sync::Arc;

use tickscope_format::entry::{Entry, Frame};
use tickscope_run::{branch::Branch, edit::Edit, job::Progress, replay::Halt, runner::Runner};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Input(Edit),
    /// Configs or changes of state, just before this step.
    Before(u64, Vec<Entry>),
    /// The whole run under another config.
    Config {
        text: Arc<str>,
        pilot_again: bool,
    },
}

impl Change {
    /// Simulates from the first step that changes. A fault ends the new branch early, and is
    /// returned with it.
    pub fn play(
        &self,
        runner: &dyn Runner,
        old: &Branch,
        progress: &Progress,
    ) -> Result<(Branch, Option<Halt>), Halt> {
        let mut branch = match self {
            Self::Input(edit) => edit.apply(old)?,
            Self::Before(step, entries) => with_entries_before(old, *step, entries)?,
            Self::Config { text, pilot_again } => {
                let mut entries = old.log.iter().filter(|it| !matches!(it, Entry::Config(_)));
                let start = runner.new_branch(text.clone(), progress)?;
                return runner.play_log(start, &mut entries, old.log.len(), *pilot_again, progress);
            }
        };
        match runner.fill_results(&mut branch, progress) {
            Err(Halt::Cancelled) => Err(Halt::Cancelled),
            result => Ok((branch, result.err())),
        }
    }

    /// The number that a frame of `old` has after the change, which may split an earlier frame.
    pub fn renumbered(&self, old: &Branch, frame: usize) -> usize {
        let Self::Before(step, _) = self else { return frame };
        let exec = old.lanes.exec_of(*step);
        let split = old.lanes.exec(exec).frame as usize;
        frame + usize::from(split < frame && old.lanes.frames.at(split).first != exec)
    }
}

fn with_entries_before(old: &Branch, step: u64, new: &[Entry]) -> Result<Branch, Halt> {
    let exec = old.lanes.exec_of(step);
    let row = old.lanes.frames.at(old.lanes.exec(exec).frame as usize);
    let (index, steps_before) = (row.entry as usize, exec.0 - row.first.0);
    let (before, after) = match old.log.at(index) {
        // The step is not the first of its frame, so the frame is split.
        Entry::Frame(frame) if steps_before > 0 => {
            let steps = frame.steps - steps_before;
            let rest = Frame { dt_ns: 0, steps, dropped: 0, edges: Vec::new(), ..frame.clone() };
            (Some(Entry::Frame(Frame { steps: steps_before, ..frame })), Entry::Frame(rest))
        }
        whole => (None, whole),
    };
    let mut branch = old.clone();
    branch.truncate(index);
    let later = old.log.range(index + 1..old.log.len());
    let entries = before.into_iter().chain(new.iter().cloned()).chain([after]);
    entries.chain(later).try_for_each(|entry| branch.push(entry))?;
    Ok(branch)
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::{platformer, scripted};

    use super::*;

    #[test]
    fn a_change_inside_a_frame_moves_the_later_frames_up() {
        let (replayer, old, _) = scripted(platformer(), "20", "Until(30)");
        let frame_of = |branch: &Branch| branch.lanes.exec(branch.lanes.exec_of(20)).frame as usize;
        let shifts = [4, 5, 26].map(|step| {
            let change = Change::Before(step, vec![Entry::Config(old.lanes.config().clone())]);
            let (new, _) = change.play(&replayer, &old, &Progress::default()).unwrap();
            assert_eq!(change.renumbered(&old, frame_of(&old)), frame_of(&new));
            frame_of(&new) - frame_of(&old)
        });
        assert_eq!(shifts, [0, 1, 0]);
    }
}
