//! Frame times from PresentMon, CapFrameX, OCAT, FRAPS, MangoHud and home-made logs.
//! `docs/pacing.md` says how each is read.

mod columns;
mod swap_chain;
#[cfg(test)]
mod tests;

use std::{ops::RangeInclusive, path::Path, sync::Arc};

use self::columns::{FrameTimes, Heads};
use super::{
    error::FileError,
    kind::file_title,
    table::{Table, TableError, TextColumns},
};
use crate::{
    history::schedule::{Capture, Schedule},
    words::{counted, milliseconds},
};

const LONGEST_FRAME_SECONDS: f64 = 3600.0;
/// The same bounds as a rate has: 10,000 to 0.1 frames a second.
const MEAN_FRAME_NS: RangeInclusive<u64> = 100_000..=10_000_000_000;

/// A schedule as a person gives it: a rate, or the path of a capture.
pub fn schedule_from(text: &str, process: Option<&str>) -> Result<Schedule, String> {
    let (path, refusal) = match text.parse() {
        Ok(rate) => return Ok(rate),
        Err(refusal) => (Path::new(text), refusal),
    };
    let first_part = text.split(',').next().unwrap_or_default().trim();
    if path.exists() {
        open(path, process).map_err(|error| error.to_string())
    } else if first_part.is_empty() || first_part.parse::<f64>().is_ok() {
        Err(refusal.to_string())
    } else {
        Err(format!("{text}: no such file, and not a frame rate such as 59.94 either"))
    }
}

/// Takes the busiest swap chain of `process`, or else of any program but the desktop.
pub fn open(path: &Path, process: Option<&str>) -> Result<Schedule, FileError> {
    let table = Table::open(path, TextColumns::Keep).map_err(|error| match error {
        TableError::Io(error) => FileError::from_io(path, &error),
        _ => FileError::new(path, error),
    })?;
    let capture = capture_of(&table, file_title(path), process);
    Ok(Schedule::Captured(Arc::new(capture.map_err(|cause| FileError::new(path, cause))?)))
}

pub fn capture_of(table: &Table, name: String, process: Option<&str>) -> Result<Capture, String> {
    let (heads, mut warnings) = (Heads::of(table), table.warnings.clone());
    let chain = swap_chain::busiest(&heads, process)?;
    if let (None, Some(process)) = (&chain, process) {
        warnings.push(format!("it names no processes, so all of it is taken for {process}"));
    }
    let rows = chain.as_ref().map_or_else(|| (0..table.rows).collect(), |chain| chain.rows.clone());
    let times = FrameTimes::find(&heads, &rows, &mut warnings)?;

    let is_length = |seconds: &&f64| (0.0..=LONGEST_FRAME_SECONDS).contains(*seconds);
    let frames_ns: Vec<u64> =
        times.seconds.iter().filter(is_length).map(|s| (s * 1e9).round() as u64).collect();
    let left_out = times.seconds.len() - frames_ns.len();
    if left_out > 0 {
        let rows = counted(left_out, "row");
        warnings.push(format!("left out {rows} with no frame time from 0 to an hour"));
    }
    let sampling_seconds = times.sampling_interval(&heads, &rows);
    warnings.extend(sampling_seconds.map(|seconds| {
        let interval = seconds.map_or(String::new(), |seconds| {
            format!(" every {} ms", milliseconds((seconds * 1e9) as u64))
        });
        format!(
            "it is sampled{interval} and does not hold every frame, so stalls may be missing; \
             MangoHud logs them all with log_interval=0"
        )
    }));

    let origin = match &chain {
        Some(chain) => format!("{} of {}", times.origin, chain.description),
        None => times.origin,
    };
    let processes = chain.as_ref().map_or(Vec::new(), |chain| chain.processes.clone());
    let (process, is_sampled) = (chain.map(|chain| chain.process), sampling_seconds.is_some());
    let capture = Capture { name, frames_ns, process, processes, origin, is_sampled, warnings };
    match capture.length_ns().checked_div(capture.frames_ns.len() as u64) {
        Some(mean_ns) if MEAN_FRAME_NS.contains(&mean_ns) => Ok(capture),
        Some(mean_ns) => Err(format!(
            "by {} a frame lasts {} ms on average, and the limits are 0.1 ms and 10 s",
            capture.origin,
            mean_ns as f64 / 1e6
        )),
        None => Err(format!("{} holds no frame times", capture.origin)),
    }
}
