//! Writes runs and comparisons as CSV.

use std::{fmt::Write as _, io, ops::RangeInclusive, path::Path};

use super::{atomic, error::FileError, laps::Tag, table::without_controls};
use crate::{
    analysis::{
        compare::{ChannelPair, Comparison, Corner, RunLabel},
        fields::{numeric_fields, scan_fields},
        telemetry::Telemetry,
    },
    history::{branch::Branch, job::Progress, replay::Halt},
    sim::tree::Value,
};

/// The characters that start a formula in a spreadsheet, and the apostrophe that escapes them.
const FORMULA_STARTS: [char; 5] = ['=', '+', '-', '@', '\''];

/// A column of any values, which follows a recording's channels and flags.
pub struct ExtraColumn {
    name: String,
    /// A line for each row.
    cells: String,
}

impl ExtraColumn {
    pub fn new(name: String) -> Self {
        Self { name, cells: String::new() }
    }

    /// A bool is 1 or 0, like a flag. What is absent or `None` is left empty.
    pub fn push(&mut self, value: Option<&Value>) {
        self.cells += &match value.filter(|value| !value.is_empty_option()) {
            None => String::new(),
            Some(&Value::Bool(is_true)) => u8::from(is_true).to_string(),
            Some(Value::Text(text)) => without_formulas(&without_controls(text)),
            Some(group @ Value::Group(_)) => {
                without_formulas(&without_controls(&group.to_string()))
            }
            Some(number) => number.to_string(),
        };
        self.cells.push('\n');
    }
}

/// Saves a run's channels and flags, and then `extra`. Returns how many channels that was.
pub fn save_run(
    branch: &Branch,
    mut extra: Vec<ExtraColumn>,
    path: &Path,
    progress: &Progress,
) -> Result<usize, FileError> {
    let mut channels = branch.info.channels.len();
    if branch.info.is_captured && channels == 0 && extra.is_empty() {
        let fields = field_columns(branch, &progress.part(0, 2));
        extra = fields.map_err(|halt| FileError::new(path, halt))?;
        channels = extra.len();
    }
    let telemetry = Telemetry::with_channels(String::new(), branch, Vec::new());
    atomic::replace_lines(path, telemetry.rows(), &progress.part(1, 2), |file| {
        write_telemetry(&telemetry, &extra, &|step| branch.has_step(step), file)
    })?;
    Ok(channels)
}

/// A captured run has no channels, so its first fields take their place, exactly as stored.
fn field_columns(branch: &Branch, progress: &Progress) -> Result<Vec<ExtraColumn>, Halt> {
    let fields = numeric_fields(branch);
    let mut columns: Vec<_> = fields.iter().map(|it| ExtraColumn::new(it.to_string())).collect();
    scan_fields(branch, &fields, progress, |step, index, value| {
        if branch.has_step(step) {
            columns[index].push(value.as_ref());
        }
    })?;
    Ok(columns)
}

/// Writes a recording under one line of headings. Reading it back gives the same bits, roles and
/// flags. A step that a captured run lacks has no row, and no cell in `extra`.
pub fn write_telemetry(
    telemetry: &Telemetry,
    extra: &[ExtraColumn],
    has_step: &dyn Fn(u64) -> bool,
    out: impl io::Write,
) -> io::Result<()> {
    let (mut csv, channels) = (CsvWriter::new(out, true), &telemetry.channels);
    let mut headings = vec!["step".to_owned(), heading("time", "s", Some(Tag::Time))];
    headings.extend(channels.iter().map(|it| heading(&it.name, &it.unit, it.role.map(Tag::Role))));
    headings.extend(telemetry.flags.iter().map(|flag| heading(&flag.name, "", Some(Tag::Flag))));
    headings.extend(extra.iter().map(|column| heading(&column.name, "", None)));
    csv.writer.write_record(headings)?;

    let mut extra: Vec<_> = extra.iter().map(|column| column.cells.lines()).collect();
    for step in (0..telemetry.rows()).filter(|&step| has_step(step as u64)) {
        csv.number(step as f64)?;
        csv.number(telemetry.time_s[step])?;
        channels.iter().try_for_each(|channel| csv.sample(channel.values[step]))?;
        telemetry.flags.iter().try_for_each(|flag| csv.number(u8::from(flag.on[step]).into()))?;
        for cells in &mut extra {
            csv.writer.write_field(cells.next().unwrap_or_default()).map_err(plain_io_error)?;
        }
        csv.end_row()?;
    }
    csv.writer.flush()
}

/// Writes both times, the delta and `channels`, at each distance in `range` that either run sampled.
pub fn write_comparison(
    comparison: &Comparison,
    channels: &[ChannelPair],
    range: &RangeInclusive<f64>,
    out: impl io::Write,
) -> io::Result<()> {
    let is_recorded = RunLabel::BOTH.map(|run| comparison.side(run).telemetry.is_recording());
    let mut csv = CsvWriter::new(out, is_recorded == [true; 2]);
    let mut headings = vec![heading("distance", comparison.unit(), None)];
    headings.extend(["time A", "time B", "delta"].map(|name| heading(name, "s", None)));
    for pair in channels {
        headings.extend(
            RunLabel::BOTH.map(|run| heading(&format!("{} {run}", pair.name), &pair.unit, None)),
        );
    }
    csv.writer.write_record(headings)?;

    let mut distances: Vec<f64> = comparison.delta_curve().iter().map(|point| point[0]).collect();
    distances.dedup();
    distances.retain(|distance| range.contains(distance));
    for distance in distances {
        let [a_s, b_s] = RunLabel::BOTH.map(|run| comparison.side(run).trace.time_at(distance));
        [distance, a_s, b_s, b_s - a_s].into_iter().try_for_each(|value| csv.number(value))?;
        for pair in channels {
            for (run, time_s) in RunLabel::BOTH.into_iter().zip([a_s, b_s]) {
                csv.sample(comparison.value_at_time(pair, run, time_s).unwrap_or(f32::NAN))?;
            }
        }
        csv.end_row()?;
    }
    csv.writer.flush()
}

/// Writes a row for each corner. A cell is empty where the channels do not show its value.
pub fn write_corners(
    comparison: &Comparison,
    corners: &[Corner],
    out: impl io::Write,
) -> io::Result<()> {
    let (mut csv, unit) = (CsvWriter::new(out, false), comparison.unit());
    let speed_unit = comparison.speed_unit();
    let mut headings = vec!["corner".to_owned()];
    headings.extend(["from", "apex", "to"].map(|name| heading(name, unit, None)));
    headings.extend(["time A", "time B", "change"].map(|name| heading(name, "s", None)));
    for (name, unit) in [("braking", unit), ("lowest speed", speed_unit), ("throttle", unit)] {
        headings.extend(RunLabel::BOTH.map(|run| heading(&format!("{name} {run}"), unit, None)));
    }
    headings.push("explanation".to_owned());
    csv.writer.write_record(headings)?;

    for corner @ Corner { sector, apex, driving, .. } in corners {
        csv.text(&corner.name())?;
        let own = [sector.from, *apex, sector.to, sector.a_s, sector.b_s, sector.change_s()];
        let of_runs = [
            driving.map(|run| run.braking),
            driving.map(|run| run.lowest_speed()),
            driving.map(|run| run.throttle),
        ];
        for value in own.map(Some).into_iter().chain(of_runs.concat()) {
            csv.number(value.map_or(f64::NAN, |value| (value * 1e3).round() / 1e3))?;
        }
        csv.text(&corner.explanation)?;
        csv.end_row()?;
    }
    csv.writer.flush()
}

/// `name [unit] {tag}`, in a form that no spreadsheet runs.
fn heading(name: &str, unit: &str, tag: Option<Tag>) -> String {
    let (name, unit) = (without_controls(name), without_controls(unit).replace(['[', ']'], ""));
    // Empty brackets keep a name from being read as a number, or its end as a unit or tag.
    let is_plain = name.starts_with(char::is_alphabetic) && !name.ends_with([']', '}']);
    let mut text = if unit.is_empty() && is_plain { name } else { format!("{name} [{unit}]") };
    if let Some(tag) = tag {
        text = format!("{text} {}", tag.text());
    }
    without_formulas(&text)
}

fn without_formulas(text: &str) -> String {
    // A spreadsheet that is set to other separators or to no quoting starts a cell at each of these.
    let escape = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(FORMULA_STARTS);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    text.split_inclusive([',', ';']).map(escape).collect()
}

struct CsvWriter<W: io::Write> {
    writer: csv::Writer<W>,
    cell: String,
    /// In a recording NaN is a value that the game had. In a log it is a gap, and left empty.
    writes_nan: bool,
}

impl<W: io::Write> CsvWriter<W> {
    fn new(out: W, writes_nan: bool) -> Self {
        Self { writer: csv::Writer::from_writer(out), cell: String::new(), writes_nan }
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        self.writer.write_field(without_formulas(&without_controls(text))).map_err(plain_io_error)
    }

    fn number(&mut self, value: f64) -> io::Result<()> {
        self.cell.clear();
        if self.writes_nan || !value.is_nan() {
            write!(self.cell, "{value}").map_err(io::Error::other)?;
        }
        self.writer.write_field(&self.cell).map_err(plain_io_error)
    }

    fn sample(&mut self, value: f32) -> io::Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}").map_err(io::Error::other)?;
        // Readers go through `f64`, and rounding twice changes a few short forms.
        if self.cell.parse().is_ok_and(|read: f64| read as f32 == value) {
            self.writer.write_field(&self.cell).map_err(plain_io_error)
        } else {
            self.number(value.into())
        }
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(plain_io_error)
    }
}

/// Keeps the error's kind, by which the caller knows a closed pipe from a full disk.
fn plain_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests;
