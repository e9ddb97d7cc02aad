//! Reads the channels of any recording as a `TickTrace`.

use std::path::Path;

use tickscope_engine::{Bracket, TickTrace};
use tickscope_format::{
    files::error::{FileError, RecordError},
    limits::Limit,
};

use crate::{branch::Branch, job::Progress, recording, telemetry::Telemetry};

/// The channels and flags of a recording, a log or a saved trace, with its first step as row 0. A run
/// that declares no channels gives its first 64 numeric fields, each named by its path. Steps that it
/// left out are interpolated, so that the ghost keeps its pace.
///
/// ```
/// # use tickscope_fixtures as tickscope;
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
/// finished there. Also if its steps span more than a run can hold.
pub fn open_trace(path: impl AsRef<Path>) -> Result<TickTrace, RecordError> {
    let path = path.as_ref();
    let opened = recording::open(path, &Progress::default()).map_err(RecordError)?;
    let branch = opened.run.branch();
    let run = Telemetry::of_branch(String::new(), branch);
    let refused = |cause: &dyn std::fmt::Display| RecordError(FileError::new(path, cause));
    match opened.warning.as_ref().or(run.warnings.first()) {
        Some(damage) => Err(refused(damage)),
        None => trace_of(&run, branch).map_err(|limit| refused(&limit)),
    }
}

fn trace_of(run: &Telemetry, Branch { lanes, info, .. }: &Branch) -> Result<TickTrace, Limit> {
    let tick_of = |step: usize| lanes.number_of(step as u64) - lanes.number_of(0);
    let last_tick = tick_of(run.rows() - 1);
    Limit::check(last_tick, 0, run.channels.len())?;

    let names: Vec<_> = run.channels.iter().map(|it| (&*it.name, &*it.unit)).collect();
    let flag_names: Vec<_> = run.flags.iter().map(|flag| &*flag.name).collect();
    let mut trace = TickTrace::named(&names).with_flags(&flag_names);
    for (name, role) in run.channels.iter().rev().filter_map(|it| Some((&it.name, it.role?))) {
        trace = trace.with_role(name, role);
    }
    let mut row = Vec::new();
    for tick in 0..=last_tick {
        let steps = Bracket::find(run.rows(), |step| tick_of(step) as f64, tick as f64);
        let value = |values: &[f32]| match steps.fraction {
            0.0 => values[steps.before],
            _ => steps.read(|step| values[step].into()) as f32,
        };
        row.clear();
        row.extend(run.channels.iter().map(|channel| value(&channel.values)));
        let flags = run.flags.iter().rfold(0, |bits, it| bits << 1 | u8::from(it.on[steps.before]));
        trace.push(&row, flags);
    }
    Ok(trace.with_ticks_per_second(info.steps_per_second))
}
