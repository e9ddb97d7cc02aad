//! Makes a run that opens whole without its game.

use std::ops::RangeInclusive;

use tickscope_format::words::grouped;

use crate::{
    job::Progress,
    replay::Halt,
    run::Run,
    source::{CannotSimulate, Sources, store_states},
};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PackError {
    #[error("there is no step {}; the last is {}", grouped(*.step), grouped(*.last))]
    NoSuchStep { step: u64, last: u64 },
    #[error("the first step comes after the last")]
    Backwards,
    #[error("it has no step in that range")]
    NoStepBetween,
    #[error("the state of step {} is not stored, and {why}", grouped(*.step))]
    NoState { step: u64, why: String },
    #[error(transparent)]
    Halt(#[from] Halt),
}

/// The current branch up to the last of `numbers`, with the state and scene of each of those steps.
/// The log
/// before them stays, so steps keep their numbers and a hosted run still replays.
pub fn pack(
    run: &Run,
    sources: &mut Sources,
    numbers: RangeInclusive<u64>,
    progress: &Progress,
) -> Result<Run, PackError> {
    let (mut branch, (from, to)) = (run.branch().clone(), numbers.into_inner());
    let last = branch.lanes.last_number();
    if from.max(to) > last {
        return Err(PackError::NoSuchStep { step: from.max(to), last });
    } else if from > to {
        return Err(PackError::Backwards);
    }
    let (from, to) =
        (branch.lanes.steps_below(from), branch.lanes.steps_below(to.saturating_add(1)));
    let to = to.checked_sub(1).filter(|&to| from <= to).ok_or(PackError::NoStepBetween)?;
    let steps = from..=to;
    if to < branch.lanes.steps() {
        branch.truncate_after(branch.lanes.exec_of(to));
    }
    // This keeps the times that the first step ran before a rollback.
    let first = from.checked_sub(1).map_or(0, |before| branch.lanes.exec_of(before).index() + 1);
    branch.results.states.remove(0..first);
    let stored = store_states(&mut branch, sources, first..usize::MAX, progress);

    let lacks_state = |&step: &u64| {
        branch.has_step(step) && !branch.results.states.has(branch.lanes.exec_of(step))
    };
    let lacking = steps.clone().find(lacks_state);
    match (stored, lacking) {
        (Err(halt @ Halt::Cancelled), _) | (Err(halt), Some(_)) => return Err(halt.into()),
        (Ok(()), Some(step)) => {
            let why = match sources.game() {
                Err(CannotSimulate::NoGame(why)) => why,
                _ => "this build does not replay to it".into(),
            };
            return Err(PackError::NoState { step: branch.lanes.number_of(step), why });
        }
        (_, None) => {}
    }
    let mut packed = Run::new(run.seed, branch);
    packed.branches[0].name.clone_from(&run.current().name);
    packed.bookmarks =
        run.bookmarks.iter().filter(|it| steps.contains(&it.step)).cloned().collect();
    Ok(packed)
}
