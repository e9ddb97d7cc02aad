//! Frame times from PresentMon, CapFrameX, OCAT, FRAPS, MangoHud, Afterburner and home-made logs.
//! `docs/reference/frame-times.md` says how each is read.

mod afterburner;
mod columns;
mod generated;
mod json;
mod lengths;
mod period;
mod swap_chain;
#[cfg(test)]
mod tests;

use std::{
    io::{BufRead, BufReader, Read},
    ops::RangeInclusive,
    path::Path,
    sync::Arc,
};

use tickscope_format::{
    files::error::{FileError, open_file},
    words::counted,
};
use tickscope_run::{
    file_kind::file_title,
    schedule::{Capture, Schedule},
    text::decoding_reader,
};

use self::{columns::Columns, lengths::FrameTimes};
use crate::table::{MAX_BYTES, Table, TableError, TextColumns};

const MAX_FRAME_SECONDS: f64 = 3600.0;
/// The same bounds as a rate has: 10,000 to 0.1 frames a second.
const MEAN_FRAME_NS: RangeInclusive<u64> = 100_000..=10_000_000_000;

/// Parses a schedule that the user typed: a rate, or the path of a capture.
pub fn schedule_from(text: &str, process: Option<&str>) -> Result<Schedule, String> {
    let (path, rate_error) = match text.parse() {
        Ok(rate) => return Ok(rate),
        Err(rate_error) => (Path::new(text), rate_error),
    };
    let first_part = text.split(',').next().unwrap_or_default().trim();
    if path.exists() {
        open(path, process).map_err(|error| error.to_string())
    } else if first_part.is_empty() || first_part.parse::<f64>().is_ok() {
        Err(rate_error.to_string())
    } else {
        Err(format!("{text}: no such file, and not a frame rate such as 59.94 either"))
    }
}

/// Takes the busiest swap chain of `process`, or else of any program but the desktop.
pub fn open(path: &Path, process: Option<&str>) -> Result<Schedule, FileError> {
    let io_error = |error| FileError::from_io(path, &error);
    let file = open_file(path).map_err(io_error)?;
    let mut text = BufReader::new(decoding_reader(file.take(MAX_BYTES)));
    let capture = if json::is_json(path, text.fill_buf().map_err(io_error)?) {
        let mut warnings = Vec::new();
        json::read(text, &mut warnings).and_then(|(columns, rows)| {
            capture_from(&Columns::of(&columns, rows), warnings, file_title(path), process)
        })
    } else {
        let table = Table::open(path, TextColumns::Keep).map_err(|error| match error {
            TableError::Io(error) => io_error(error),
            _ => FileError::new(path, error),
        })?;
        capture_of(&table, file_title(path), process)
    };
    Ok(Schedule::Captured(Arc::new(capture.map_err(|cause| FileError::new(path, cause))?)))
}

pub fn capture_of(table: &Table, name: String, process: Option<&str>) -> Result<Capture, String> {
    let mut columns = Columns::of(&table.columns, table.rows);
    columns.is_from_afterburner = table.is_from_afterburner();
    capture_from(&columns, table.warnings.clone(), name, process)
}

fn capture_from(
    columns: &Columns<'_>,
    mut warnings: Vec<String>,
    name: String,
    process: Option<&str>,
) -> Result<Capture, String> {
    let chain = swap_chain::busiest(columns, process)?;
    if let (None, Some(process)) = (&chain, process) {
        warnings.push(format!("it names no processes, so all of it is taken for {process}"));
    }
    let rows =
        chain.as_ref().map_or_else(|| (0..columns.rows).collect(), |chain| chain.rows.clone());
    let times = FrameTimes::find(columns, &rows, &mut warnings)?;

    let is_length = |seconds: &&f64| (0.0..=MAX_FRAME_SECONDS).contains(*seconds);
    let frames_ns: Vec<u64> =
        times.seconds.iter().filter(is_length).map(|s| (s * 1e9).round() as u64).collect();
    let left_out = times.seconds.len() - frames_ns.len();
    if left_out > 0 {
        let rows = counted(left_out, "row");
        warnings.push(format!("left out {rows} with no frame time from 0 to an hour"));
    }
    let is_sampled = times.sampling.is_some();
    warnings.extend(times.sampling);

    let origin = match &chain {
        Some(chain) => format!("{} of {}", times.origin, chain.description),
        None => times.origin,
    };
    let processes = chain.as_ref().map_or(Vec::new(), |chain| chain.processes.clone());
    let process = chain.map(|chain| chain.process);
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
