//! Checks a run against its game, and the game against itself.

use std::collections::HashMap;

use super::{
    Divergence, DivergenceKind, Fields,
    fields::{StoredValues, stored_tree},
    reruns::{ancestry, sync_test, twin_test},
};
use crate::{
    history::{
        branch::Branch,
        job::{Cancelled, Progress},
        lanes::Lanes,
        replay::{Halt, Replayer},
        rows::Exec,
        run::Run,
    },
    sim::host::{Host, State},
};

/// How many stored trees after a bad hash are tried before the channels have to do.
const MAX_TREES_TRIED: usize = 4;

#[derive(Clone, Debug)]
pub struct Verification {
    /// Of all the branches that passed.
    pub steps: u64,
    /// The index of the first branch that failed, and how.
    pub failure: Option<(usize, Divergence)>,
}

/// Replays each branch against its hashes and runs the sync test on it, the current branch first.
/// `host` must match the run, as `host_for` makes it.
pub fn verify(run: &Run, host: &Host, progress: &Progress) -> Result<Verification, Cancelled> {
    let no_keyframes = 0;
    let mut game = Replayer::new(host.clone(), run.seed, no_keyframes);
    let others = (0..run.branches.len()).filter(|&index| index != run.current);
    let mut steps = 0;
    for (done, index) in [run.current].into_iter().chain(others).enumerate() {
        let branch = &run.branches[index].branch;
        let share = progress.part(done, run.branches.len());
        let divergence = match verify_branch(&mut game, branch, &share) {
            Ok(divergence) => divergence,
            Err(Halt::Fault { step, fault }) => Some(Divergence {
                step,
                exec: branch.lanes.exec_of(step),
                kind: DivergenceKind::Fault(fault),
                fields: Fields { step, ..Fields::default() },
            }),
            Err(Halt::Cancelled | Halt::Limit(_)) => return Err(Cancelled),
        };
        if let Some(divergence) = divergence {
            return Ok(Verification { steps, failure: Some((index, divergence)) });
        }
        steps += branch.lanes.steps();
    }
    Ok(Verification { steps, failure: None })
}

fn verify_branch(
    game: &mut Replayer,
    branch: &Branch,
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let (lanes, second_half) = (&branch.lanes, progress.part(1, 2));
    // The replay comes first: a sync test would disturb any state that is kept outside the game.
    let Some(mismatch) = replay(game, branch, &progress.part(0, 2))? else {
        return sync_test(game, lanes, &ancestry(lanes, lanes.tip()), &second_half);
    };
    // If the game disagrees with itself by then, that is the cause, and both states are at hand.
    let line = ancestry(lanes, mismatch.exec);
    Ok(match sync_test(game, lanes, &line, &second_half)? {
        Some(divergence) => Some(divergence),
        None => twin_test(game, lanes, &line, &second_half)?.or(Some(mismatch)),
    })
}

/// Finds the first bad hash, and goes on to a stored tree that can name its fields.
fn replay(
    game: &mut Replayer,
    branch: &Branch,
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let (lanes, results) = (&branch.lanes, &branch.results);
    let mut walk = Walk::start(game, lanes)?;
    let step_of = |walk: &Walk<'_>| u64::from(lanes.exec(walk.exec).step);
    while walk.state.hash().map_err(Halt::at(step_of(&walk)))? == results.hash(walk.exec) {
        if walk.exec.index() + 1 == results.len() {
            return Ok(None);
        }
        progress.report(walk.exec.index(), results.len())?;
        walk.advance(game)?;
    }

    let (exec, step) = (walk.exec, step_of(&walk));
    let replayed = StoredValues::replayed(branch, &walk.state).map_err(Halt::at(step))?;
    let traces = Fields::of_traces(step, StoredValues::recorded(branch, exec), &replayed);
    let fields = match fields_at_next_tree(game, branch, walk, progress) {
        Err(Halt::Cancelled) => return Err(Halt::Cancelled),
        // A changed game may well panic further on. The bad hash came first.
        found => found.ok().flatten().unwrap_or(traces),
    };
    Ok(Some(Divergence { step, exec, kind: DivergenceKind::Replay, fields }))
}

fn fields_at_next_tree(
    game: &mut Replayer,
    branch: &Branch,
    mut walk: Walk<'_>,
    progress: &Progress,
) -> Result<Option<Fields>, Halt> {
    let results = &branch.results;
    let later = results.trees.range(results.trees_before(walk.exec.index())..results.trees.len());
    for &(exec, _) in later.take(MAX_TREES_TRIED) {
        while walk.exec < exec {
            progress.report(walk.exec.index(), results.len())?;
            walk.advance(game)?;
        }
        let Some(recorded) = stored_tree(branch, exec) else { continue };
        let step = branch.lanes.exec(exec).step.into();
        let fields = Fields::of_trees(step, [recorded, walk.state.tree().map_err(Halt::at(step))?]);
        if !fields.list.is_empty() {
            return Ok(Some(fields));
        }
    }
    Ok(None)
}

/// Runs every execution once, in the order that they happened, rewinds included.
struct Walk<'a> {
    lanes: &'a Lanes,
    exec: Exec,
    state: State,
    /// For each state that a rewind returns to, the last execution that starts from it.
    last_uses: HashMap<Exec, Exec>,
    saved: HashMap<Exec, State>,
}

impl<'a> Walk<'a> {
    fn start(game: &mut Replayer, lanes: &'a Lanes) -> Result<Self, Halt> {
        let links = (1..lanes.execs.len()).map(Exec::at).map(|it| (lanes.exec(it).parent, it));
        Ok(Self {
            lanes,
            exec: Exec::START,
            state: game.start(lanes).map_err(Halt::at(0_u64))?,
            last_uses: links.filter(|(parent, exec)| parent.0 + 1 != exec.0).collect(),
            saved: HashMap::new(),
        })
    }

    fn advance(&mut self, game: &mut Replayer) -> Result<(), Halt> {
        let next = Exec(self.exec.0 + 1);
        let row = self.lanes.exec(next);
        let halt = Halt::at(row.step);
        if self.last_uses.contains_key(&self.exec) {
            self.saved.insert(self.exec, self.state.try_clone().map_err(halt)?);
        }
        if row.parent != self.exec {
            self.state = self.saved[&row.parent].try_clone().map_err(halt)?;
            if self.last_uses[&row.parent] == next {
                self.saved.remove(&row.parent);
            }
        }
        self.exec = next;
        game.step(self.lanes, next, &mut self.state).map(drop).map_err(halt)
    }
}
