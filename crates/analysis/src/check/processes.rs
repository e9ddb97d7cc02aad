//! Checks a run of an external game in new processes, and guesses why it drifts.

use std::ops::ControlFlow;

use tickscope_format::{exec::Exec, tree::Value};
use tickscope_run::{
    branch::Branch,
    host::Host,
    job::Progress,
    replay::{CONTINUE, Halt, Replayer},
    runner::{Reads, Runner},
    stored::StoredTrees,
};

use super::{Divergence, DivergenceKind, Field, Fields, Leniency};

/// Its keyframes hold only input.
const KEYFRAME_BYTES: usize = 16 << 20;
/// Two processes may agree by chance, as on the order of a small set.
const MORE_PROCESSES: usize = 2;

pub(super) fn verify_in_processes(
    branch: &Branch,
    host: &Host,
    seed: u64,
    leniency: &Leniency,
    progress: &Progress,
) -> Result<Option<Divergence>, Halt> {
    let leniency = leniency.with_ignored_of(&branch.info);
    let new_process = || Replayer::new(host.matching(&branch.info), seed, KEYFRAME_BYTES);
    let differing = |exec: Exec, trees: [Value; 2]| {
        let (step, found) = (branch.lanes.exec(exec).step.into(), leniency.differences(&trees));
        (!found.is_empty()).then(|| Fields::of_differences(step, found, trees))
    };

    let (mut execs, mut first) = ((0..branch.results.len()).map(Exec::at), None);
    let share = progress.part(0, 2);
    Runner::walk(
        &new_process(),
        &branch.lanes,
        &mut execs,
        Reads::STATE,
        &share,
        &mut |exec, state, _| {
            if state.hash()? == branch.results.hash(exec) {
                return CONTINUE;
            }
            let (step, replayed) = (branch.lanes.exec(exec).step.into(), state.tree()?);
            let fields = match branch.results.stored_tree(exec) {
                Some(recorded) => differing(exec, [recorded, replayed.clone()]),
                None => Some(Fields { step, ..Fields::default() }),
            };
            first = fields.map(|fields| (exec, fields, replayed));
            Ok(first.as_ref().map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(())))
        },
    )?;
    let Some((exec, fields, replayed)) = first else { return Ok(None) };

    let step = fields.step;
    for _ in 0..MORE_PROCESSES {
        let state = new_process().state_at(&branch.lanes, exec, progress)?;
        let mut state = state.try_clone().map_err(Halt::at(step))?;
        state.set_drawn(false);
        let again = state.reach(progress).and_then(|()| state.tree().map_err(Halt::at(step)))?;
        if let Some(fields) = differing(exec, [replayed.clone(), again]) {
            let kind = DivergenceKind::Processes { likely_cause: likely_cause(&fields) };
            return Ok(Some(Divergence { step, exec, kind, fields }));
        }
    }
    Ok(Some(Divergence { step, exec, kind: DivergenceKind::NewProcess, fields }))
}

fn likely_cause(fields: &Fields) -> &'static str {
    const WORDS_FOR_TIME: [&str; 6] = ["time", "clock", "date", "stamp", "elapsed", "fps"];
    let texts = |side: usize| {
        let mut texts =
            Vec::from_iter(fields.list.iter().map(|it| format!("{:?}", it.values[side])));
        texts.sort();
        texts
    };
    let is_time =
        |field: &Field| WORDS_FOR_TIME.iter().any(|it| field.path.to_lowercase().contains(it));
    let is_address = |field: &Field| match &field.values[0] {
        Some(Value::Text(text)) => text.contains(" at 0x"),
        Some(Value::Int(number)) => (1 << 44..1 << 48).contains(number) && number % 8 == 0,
        _ => false,
    };
    if fields.list.len() > 1 && texts(0) == texts(1) {
        "the order of a set or a map of objects, since the same values are in other places"
    } else if fields.list.iter().any(is_address) {
        "the address of an object"
    } else if fields.list.iter().any(is_time) {
        "a clock that Tickscope does not control"
    } else {
        "randomness that is not from the seed, a thread, or the order of a set of objects"
    }
}
