//! Reads the channels of any recording as a `TickTrace`.

use std::path::Path;

use super::{
    error::{FileError, RecordError},
    recording,
};
use crate::{analysis::telemetry::Telemetry, engine::TickTrace, history::job::Progress};

/// The channels and flags of a recording, a log or a saved trace, with row n at step n. A run that
/// declares no channels gives its first 64 numeric fields, each named by its path.
///
/// ```
/// # use tickscope::engine::{Role, TickTrace};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("best.tick");
/// # let mut best = TickTrace::named(&[("distance", "m")]);
/// # [0.0, 4.0, 8.0].iter().for_each(|&metres| best.push(&[metres], 0));
/// # tickscope::save_trace(&path, &best)?;
/// let ghost = tickscope::open_trace(&path)?;
/// let distance = ghost.channel_with(Role::Distance).unwrap();
/// assert_eq!(ghost.tick_at(distance, 6.0), Some(1.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file cannot be read to its end. A ghost that stopped at the damage would seem to have
/// finished there.
pub fn open_trace(path: impl AsRef<Path>) -> Result<TickTrace, RecordError> {
    let path = path.as_ref();
    let opened = recording::open(path, &Progress::default()).map_err(RecordError)?;
    let branch = opened.run.branch();
    let run = Telemetry::of_branch(String::new(), branch);
    match opened.warning.as_ref().or(run.warnings.first()) {
        Some(damage) => Err(RecordError(FileError::new(path, damage))),
        None => Ok(trace_of(&run).with_ticks_per_second(branch.info.steps_per_second)),
    }
}

fn trace_of(run: &Telemetry) -> TickTrace {
    let names: Vec<_> = run.channels.iter().map(|it| (&*it.name, &*it.unit)).collect();
    let flag_names: Vec<_> = run.flags.iter().map(|flag| &*flag.name).collect();
    let mut trace = TickTrace::named(&names).with_flags(&flag_names);
    for (name, role) in run.channels.iter().rev().filter_map(|it| Some((&it.name, it.role?))) {
        trace = trace.with_role(name, role);
    }
    let mut row = Vec::new();
    for step in 0..run.rows() {
        row.clear();
        row.extend(run.channels.iter().map(|channel| channel.values[step]));
        let flags = run.flags.iter().rfold(0, |bits, flag| bits << 1 | u8::from(flag.on[step]));
        trace.push(&row, flags);
    }
    trace
}
