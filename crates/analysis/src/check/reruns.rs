//! Compares a game with itself. It bypasses the replayer's caches, which would run a step only once.

use tickscope_format::{exec::Exec, game::Fault};
use tickscope_run::{
    host::State,
    job::Progress,
    lanes::Lanes,
    replay::{Halt, Replayer},
};

use super::{
    divergence::{Divergence, DivergenceKind},
    fields::Fields,
};

/// How far the sync test goes back, in turn. With one distance, it would miss a hidden counter
/// that repeats with the same period.
const DISTANCES: [usize; 5] = [1, 2, 7, 3, 13];

/// A prime, so that the saves do not keep missing the same phase of a game's cycle.
const STEPS_BETWEEN_SAVES: usize = 29;

/// Every execution that led to `last`, without the start.
pub fn ancestry(lanes: &Lanes, last: Exec) -> Vec<Exec> {
    let back = std::iter::successors(Some(last), |&exec| Some(lanes.exec(exec).parent));
    let mut line: Vec<Exec> = back.take_while(|&exec| exec != Exec::START).collect();
    line.reverse();
    line
}

/// Saves the state, runs a few steps, and runs them again from what it saved, all along `line`.
pub fn sync_test(
    game: &mut Replayer,
    lanes: &Lanes,
    line: &[Exec],
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let mut state = game.start(lanes).map_err(Halt::at(0_u64))?;
    let mut done = 0;
    for distance in DISTANCES.into_iter().cycle() {
        let window = &line[done..line.len().min(done + distance)];
        if window.is_empty() {
            break;
        }
        progress.report(done, line.len())?;
        if let Some(divergence) = run_twice(game, lanes, window, &mut state)? {
            return Ok(Some(divergence));
        }
        done += window.len();
    }
    Ok(None)
}

fn run_twice(
    game: &mut Replayer,
    lanes: &Lanes,
    window: &[Exec],
    state: &mut State,
) -> Result<Option<Divergence>, Halt> {
    let from = u64::from(lanes.exec(window[0]).step) - 1;
    let mut saved = state.try_clone().map_err(Halt::at(from))?;
    let mut first_time = Vec::with_capacity(window.len());
    for &exec in window {
        let halt = Halt::at(lanes.exec(exec).step);
        game.step(lanes, exec, state).map_err(halt)?;
        first_time.push((state.hash().map_err(halt)?, state.try_clone().map_err(halt)?));
    }
    for (&exec, (hash, first)) in window.iter().zip(first_time) {
        let halt = Halt::at(lanes.exec(exec).step);
        game.step(lanes, exec, &mut saved).map_err(halt)?;
        if saved.hash().map_err(halt)? == hash {
            continue;
        }
        if first.hash().map_err(halt)? == hash {
            return divergence_between(
                lanes,
                exec,
                DivergenceKind::Rerun { from },
                [&first, &saved],
            )
            .map(Some);
        }
        // The copy of the first outcome has changed by itself. One more step shows where.
        let before = first.tree().map_err(halt)?;
        game.step(lanes, exec, &mut saved).map_err(halt)?;
        let step = lanes.exec(exec).step.into();
        let fields = Fields::of_trees(step, [before, first.tree().map_err(halt)?]);
        return Ok(Some(Divergence { step, exec, kind: DivergenceKind::SharedClone, fields }));
    }
    Ok(None)
}

/// Runs `line` from a state that is never saved, beside one that is serialized and restored every
/// few steps.
pub fn save_and_load_test(
    game: &mut Replayer,
    lanes: &Lanes,
    line: &[Exec],
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let mut state = game.start(lanes).map_err(Halt::at(0_u64))?;
    for (index, window) in line.chunks(STEPS_BETWEEN_SAVES).enumerate() {
        progress.report(index * STEPS_BETWEEN_SAVES, line.len())?;
        let before = lanes.exec(lanes.exec(window[0]).parent);
        let loaded = state
            .tree()
            .and_then(|tree| game.restore(tree, &lanes.configs[before.config as usize]));
        let cannot_load = |fault: Fault| Fault(format!("its state cannot be restored: {fault}"));
        let mut loaded = loaded.map_err(cannot_load).map_err(Halt::at(before.step))?;
        for &exec in window {
            let halt = Halt::at(lanes.exec(exec).step);
            game.step(lanes, exec, &mut state).map_err(halt)?;
            game.step(lanes, exec, &mut loaded).map_err(halt)?;
            if state.hash().map_err(halt)? != loaded.hash().map_err(halt)? {
                let kind = DivergenceKind::SaveAndLoad { from: before.step.into() };
                return divergence_between(lanes, exec, kind, [&state, &loaded]).map(Some);
            }
        }
    }
    Ok(None)
}

/// Builds two first states and runs both along `line`. This finds what a clone preserves, such as
/// the order of a `HashMap`.
pub fn lockstep_test(
    game: &mut Replayer,
    lanes: &Lanes,
    line: &[Exec],
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let mut start = || game.start(lanes).map_err(Halt::at(0_u64));
    let (mut one, mut other) = (start()?, start()?);
    for (done, &exec) in [Exec::START].iter().chain(line).enumerate() {
        progress.report(done, line.len())?;
        let halt = Halt::at(lanes.exec(exec).step);
        if exec != Exec::START {
            game.step(lanes, exec, &mut one).map_err(halt)?;
            game.step(lanes, exec, &mut other).map_err(halt)?;
        }
        if one.hash().map_err(halt)? != other.hash().map_err(halt)? {
            return divergence_between(lanes, exec, DivergenceKind::FreshStart, [&one, &other])
                .map(Some);
        }
    }
    Ok(None)
}

pub fn divergence_between(
    lanes: &Lanes,
    exec: Exec,
    kind: DivergenceKind,
    states: [&State; 2],
) -> Result<Divergence, Halt> {
    let step = lanes.exec(exec).step.into();
    let [a, b] = states.map(|state| state.tree().map_err(Halt::at(step)));
    Ok(Divergence { step, exec, kind, fields: Fields::of_trees(step, [a?, b?]) })
}
