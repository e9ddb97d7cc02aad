//! Plays whole branches with nothing but trials.

use tickscope_format::{entry::Entry, exec::Exec};

use super::{Item, Origin, Prefix, Reads, Runner, Trial};
use crate::{
    branch::Branch,
    job::Progress,
    lanes::Lanes,
    replay::{Halt, WalkVisit},
};

pub fn walk_by_trials(
    runner: &(impl Runner + ?Sized),
    lanes: &Lanes,
    execs: &[Exec],
    reads: Reads<'_>,
    progress: &Progress,
    visit: &mut WalkVisit<'_>,
) -> Result<(), Halt> {
    let (mut done, mut is_stopped) = (0, false);
    for stretch in execs.chunk_by(|&last, &next| lanes.exec(next).parent == last) {
        let prefix = Prefix::new(Origin::Recorded(lanes, lanes.exec(stretch[0]).parent));
        let mut script = stretch.iter().flat_map(|&exec| match exec {
            Exec::START => vec![Item::Look { is_whole: false }],
            _ => Item::before(lanes, exec).chain([Item::step_of(lanes, exec)]).collect(),
        });
        runner.play(
            Trial { prefix: &prefix, script: &mut script, reads },
            progress,
            &mut |it| {
                let flow = visit(execs[done], it.state, it.events.to_vec())?;
                (done, is_stopped) = (done + 1, flow.is_break());
                // The trial itself notices a cancel.
                _ = progress.report(done, execs.len());
                Ok(flow)
            },
        )?;
        if is_stopped {
            break;
        }
    }
    Ok(())
}

pub fn play_log_at_once(
    runner: &(impl Runner + ?Sized),
    mut branch: Branch,
    mut entries: impl Iterator<Item = Entry>,
    progress: &Progress,
) -> Result<(Branch, Option<Halt>), Halt> {
    let start = branch.lanes.lineage_of(0);
    let limit = entries.try_for_each(|entry| branch.push(entry)).err();
    // A log that begins by loading a save replaces step 0.
    if branch.lanes.lineage_of(0) != start {
        branch.results.truncate(0);
    }
    match runner.fill_results(&mut branch, progress) {
        Err(halt) if halt == Halt::Cancelled || branch.results.len() == 0 => Err(halt),
        result => Ok((branch, result.err().or(limit.map(Halt::from)))),
    }
}
