//! Checks a run against its game, and the game against itself.

use std::collections::HashMap;

use tickscope_format::exec::Exec;
use tickscope_run::{
    branch::Branch,
    host::{Host, State},
    job::{Cancelled, Progress},
    lanes::Lanes,
    replay::{Halt, Replayer},
    run::Run,
    stored::StoredTrees,
};

use super::{
    divergence::{Divergence, DivergenceKind},
    fields::{Fields, StoredValues},
    leniency::Leniency,
    processes::verify_in_processes,
    reruns::{ancestry, divergence_between, lockstep_test, save_and_load_test, sync_test},
};

/// How many stored trees after a bad hash are tried before falling back on the channels.
const MAX_TREES_TRIED: usize = 4;

#[derive(Clone, Debug)]
pub struct Verification {
    /// The steps that passed, over all branches.
    pub steps: u64,
    /// The index of the first branch that failed, and how.
    pub failure: Option<(usize, Divergence)>,
    /// A sentence on the branches that have no hashes to check, if there are any.
    pub caveat: Option<String>,
}

/// Replays each branch twice against its hashes and runs the sync test on it, the current branch first.
/// `host` must match the run, as `host_for` makes it.
pub fn verify(run: &Run, host: &Host, progress: &Progress) -> Result<Verification, Cancelled> {
    verify_leniently(run, host, &Leniency::default(), progress)
}

/// As [`verify`]. Only the run of an external game has the states that `leniency` needs.
pub fn verify_leniently(
    run: &Run,
    host: &Host,
    leniency: &Leniency,
    progress: &Progress,
) -> Result<Verification, Cancelled> {
    let no_keyframes = 0;
    let mut game = Replayer::new(host.clone(), run.seed, no_keyframes);
    let others = (0..run.branches.len()).filter(|&index| index != run.current);
    let (mut steps, all) = (0, run.branches.len());
    let dropped = all - run.whole_branches().count();
    let caveat = (dropped > 0).then(|| {
        format!(
            "Not checked: {dropped} of {all} branches, whose results were dropped to save memory."
        )
    });
    for (done, index) in [run.current].into_iter().chain(others).enumerate() {
        let branch = &run.branches[index].branch;
        let share = progress.part(done, all);
        let verified = match branch.info.is_external() {
            true => verify_in_processes(branch, host, run.seed, leniency, &share),
            false => verify_branch(&mut game, branch, &share),
        };
        let divergence = match verified {
            Ok(divergence) => divergence,
            Err(Halt::Fault { step, fault }) => {
                Some(Divergence::of_fault(step, branch.lanes.exec_of(step), fault))
            }
            Err(Halt::Cancelled | Halt::Limit(_)) => return Err(Cancelled),
        };
        if let Some(divergence) = divergence {
            steps += divergence.step.saturating_sub(1);
            return Ok(Verification { steps, failure: Some((index, divergence)), caveat });
        }
        steps += branch.lanes.steps();
    }
    Ok(Verification { steps, failure: None, caveat })
}

fn verify_branch(
    game: &mut Replayer,
    branch: &Branch,
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let (lanes, part) = (&branch.lanes, |stage| progress.part(stage, 4));
    // The replays come first: a sync test would disturb any state that is kept outside the game.
    let mismatch = match first_bad_hash(game, branch, DivergenceKind::Replay, &part(0))? {
        None => first_bad_hash(game, branch, DivergenceKind::SecondReplay, &part(1))
            .map_err(only_in_second_replay)?,
        mismatch => mismatch,
    };
    let Some((divergence, state)) = mismatch else {
        let line = ancestry(lanes, lanes.tip());
        return match sync_test(game, lanes, &line, &part(2))? {
            None if game.host.can_restore => save_and_load_test(game, lanes, &line, &part(3)),
            found => Ok(found),
        };
    };
    // If the game disagrees with itself, that is the cause, and both states are available.
    let line = ancestry(lanes, divergence.exec);
    let mut cause = sync_test(game, lanes, &line, &part(1))?;
    if cause.is_none() {
        cause = lockstep_test(game, lanes, &line, &part(1))?;
    }
    if cause.is_none() && divergence.kind == DivergenceKind::Replay {
        cause = second_replay_test(game, lanes, divergence.exec, &state, &part(2))?;
    }
    Ok(cause.or(Some(divergence)))
}

fn only_in_second_replay(mut halt: Halt) -> Halt {
    if let Halt::Fault { fault, .. } = &mut halt {
        fault.0 += ". The first replay in this process ran that step, so look for a static";
    }
    halt
}

/// Finds the first bad hash, and goes on to a stored tree that can name its fields. It also returns
/// the replayed state that has the bad hash.
fn first_bad_hash(
    game: &mut Replayer,
    branch: &Branch,
    kind: DivergenceKind,
    progress: &Progress,
) -> Result<Option<(Divergence, State)>, Halt> {
    let (lanes, results) = (&branch.lanes, &branch.results);
    let mut walk = Walk::start(game, lanes)?;
    while walk.state.hash().map_err(Halt::at(walk.step()))? == results.hash(walk.exec) {
        if walk.exec.index() + 1 == results.len() {
            return Ok(None);
        }
        walk.advance(game, progress)?;
    }

    let (exec, step) = (walk.exec, walk.step());
    let state = walk.state.try_clone().map_err(Halt::at(step))?;
    let replayed = StoredValues::replayed(branch, &state).map_err(Halt::at(step))?;
    let fields = match fields_at_next_tree(game, branch, walk, progress) {
        Err(Halt::Cancelled) => return Err(Halt::Cancelled),
        Ok(Some(fields)) => fields,
        // A changed game may panic further on, but the bad hash came first.
        _ => Fields::of_stored_values(step, StoredValues::recorded(branch, exec), &replayed),
    };
    Ok(Some((Divergence { step, exec, kind, fields }, state)))
}

/// Replays the whole run, then replays it up to `exec` and compares that state with `first`. This
/// finds a static that a later step writes, also when the first replay already had a bad hash.
fn second_replay_test(
    game: &mut Replayer,
    lanes: &Lanes,
    exec: Exec,
    first: &State,
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let last = lanes.last_exec();
    // A changed game may panic after the bad hash. The steps before that have still run.
    if Walk::start(game, lanes)?.advance_to(last, game, progress) == Err(Halt::Cancelled) {
        return Err(Halt::Cancelled);
    }
    let mut second = Walk::start(game, lanes)?;
    second.advance_to(exec, game, progress)?;
    let halt = Halt::at(second.step());
    if first.hash().map_err(halt)? == second.state.hash().map_err(halt)? {
        return Ok(None);
    }
    divergence_between(lanes, exec, DivergenceKind::SecondReplay, [first, &second.state]).map(Some)
}

fn fields_at_next_tree(
    game: &mut Replayer,
    branch: &Branch,
    mut walk: Walk<'_>,
    progress: &Progress,
) -> Result<Option<Fields>, Halt> {
    let results = &branch.results;
    let later = results.trees.range(results.trees_before(walk.exec.index())..results.trees.len());
    let here = Some(walk.exec).filter(|&exec| results.states.has(exec));
    for exec in here.into_iter().chain(later.map(|(exec, _)| *exec)).take(MAX_TREES_TRIED) {
        walk.advance_to(exec, game, progress)?;
        let Some(recorded) = results.stored_tree(exec) else { continue };
        let step = walk.step();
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

    fn step(&self) -> u64 {
        self.lanes.exec(self.exec).step.into()
    }

    fn advance_to(
        &mut self,
        exec: Exec,
        game: &mut Replayer,
        progress: &Progress,
    ) -> Result<(), Halt> {
        (self.exec.0..exec.0).try_for_each(|_| self.advance(game, progress))
    }

    fn advance(&mut self, game: &mut Replayer, progress: &Progress) -> Result<(), Halt> {
        progress.report(self.exec.index(), self.lanes.execs.len())?;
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
