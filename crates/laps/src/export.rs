//! Writes runs and comparisons as CSV.

use std::{fmt::Write as _, io, ops::RangeInclusive, path::Path};

use tickscope_format::{
    files::error::FileError,
    tree::{Path as FieldPath, Value},
    words::steers_terminal,
};
use tickscope_run::{
    branch::Branch,
    fields::{all_fields, is_leaf},
    job::Progress,
    source::TreeCursor,
    telemetry::Telemetry,
};

use crate::{
    compare::{ChannelPair, Comparison, Corner, RunLabel},
    lap_files::Tag,
    long_text::replace_lines,
    table::without_controls,
};

/// The characters that start a formula in a spreadsheet.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// A column of any values, which follows a recording's channels and flags.
pub struct ExtraColumn {
    name: String,
    /// The cells end to end, and where each ends.
    cells: String,
    ends: Vec<usize>,
}

impl ExtraColumn {
    pub fn new(name: String) -> Self {
        Self { name, cells: String::new(), ends: Vec::new() }
    }

    pub fn push(&mut self, value: Option<&Value>) {
        self.cells += &value.map(cell_of).unwrap_or_default();
        self.ends.push(self.cells.len());
    }

    fn cell(&self, row: usize) -> &str {
        &self.cells[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }
}

/// A bool is 1 or 0, like a flag. `None` is left empty.
fn cell_of(value: &Value) -> String {
    match value {
        _ if value.is_empty_option() => String::new(),
        &Value::Bool(is_true) => u8::from(is_true).to_string(),
        Value::Text(text) => text_cell(text),
        Value::Group(_) => text_cell(&value.to_string()),
        number => number.to_string(),
    }
}

pub struct Exported {
    pub rows: usize,
    /// Channels, or the fields that take their place.
    pub channels: usize,
    /// Some rows lack their fields, because their states are not stored.
    pub has_unread_steps: bool,
}

/// Saves a run's channels and flags, and then `extra`, which has a cell for each row. A capture with
/// no channels and no `extra` gets a column for every field that any of its states has.
pub fn save_run(
    branch: &Branch,
    extra: Vec<ExtraColumn>,
    path: &Path,
    progress: &Progress,
) -> Result<Exported, FileError> {
    let has_fields =
        branch.info.has_undeclared_fields && branch.info.channels.is_empty() && extra.is_empty();
    let fields = has_fields.then(|| all_fields(branch, &progress.part(0, 2))).transpose();
    let fields = fields.map_err(|halt| FileError::new(path, halt))?.unwrap_or_default();
    let telemetry = Telemetry::with_channels(String::new(), branch, Vec::new());
    let steps = Vec::from_iter((0..=branch.lanes.steps()).filter(|&step| branch.has_step(step)));
    let (mut cursor, mut has_unread_steps) = (TreeCursor::default(), false);

    let names = extra.iter().map(|column| column.name.clone());
    let names: Vec<_> = names.chain(fields.iter().map(FieldPath::to_string)).collect();
    replace_lines(path, steps.len(), &progress.part(1, 2), |file| {
        let mut csv = CsvWriter::new(file, true);
        csv.headings(&telemetry, &names)?;
        for (row, &step) in steps.iter().enumerate() {
            csv.samples(&telemetry, step as usize, branch.lanes.number_of(step))?;
            extra.iter().try_for_each(|column| csv.cell(column.cell(row)))?;
            let is_read =
                has_fields && cursor.go_to(branch, branch.lanes.exec_of(step)) == Ok(true);
            has_unread_steps |= has_fields && !is_read;
            let tree = is_read.then(|| cursor.tree());
            for field in &fields {
                let value = tree.and_then(|it| field.0.iter().try_fold(it, Value::child));
                csv.cell(&value.filter(|it| is_leaf(it)).map(cell_of).unwrap_or_default())?;
            }
            csv.end_row()?;
        }
        csv.writer.flush()
    })?;
    let channels = branch.info.channels.len() + fields.len();
    Ok(Exported { rows: steps.len(), channels, has_unread_steps })
}

/// Writes a recording under one line of headings. Reading it back gives the same bits, roles and flags.
pub fn write_telemetry(telemetry: &Telemetry, out: impl io::Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(out, true);
    csv.headings(telemetry, &[])?;
    for row in 0..telemetry.rows() {
        csv.samples(telemetry, row, row as u64)?;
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
        let [a_s, b_s] = RunLabel::BOTH.map(|run| comparison.side(run).travel.time_at(distance));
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
    // The reader of headings takes an apostrophe off again, so one that is there is escaped too.
    escaped(&text, |_, part| part.starts_with(FORMULA_STARTS) || part.starts_with('\''))
}

/// The text as it is, unless a spreadsheet would run it or a terminal obey it.
fn text_cell(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\t' | '\n' | '\r' => letter.to_string(),
        _ if steers_terminal(letter) => letter.escape_unicode().to_string(),
        _ => letter.to_string(),
    };
    let text: String = text.chars().map(shown).collect();
    escaped(&text, |is_first, part| match is_first {
        true => part.starts_with(FORMULA_STARTS) && text.trim().parse::<f64>().is_err(),
        // Inside a text, a minus starts a formula only with something to call.
        false => {
            part.starts_with('=') || (part.starts_with(FORMULA_STARTS) && part.contains(['(', '|']))
        }
    })
}

/// Puts an apostrophe before each part that `is_formula`, which is told whether the part is the first.
fn escaped(text: &str, is_formula: impl Fn(bool, &str) -> bool) -> String {
    // A spreadsheet that is set to other separators or to no quoting starts a cell at each of these.
    let parts = text.split_inclusive([',', ';', '\n']).enumerate();
    let escape = |(index, part): (usize, &str)| {
        let start = part.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"');
        if is_formula(index == 0, start) { format!("'{part}") } else { part.to_owned() }
    };
    parts.map(escape).collect()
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
        self.cell(&text_cell(text))
    }

    fn cell(&mut self, cell: &str) -> io::Result<()> {
        self.writer.write_field(cell).map_err(plain_io_error)
    }

    /// Those of a recording, and then `more`.
    fn headings(
        &mut self,
        Telemetry { channels, flags, .. }: &Telemetry,
        more: &[String],
    ) -> io::Result<()> {
        let mut headings = vec!["step".to_owned(), heading("time", "s", Some(Tag::Time))];
        headings
            .extend(channels.iter().map(|it| heading(&it.name, &it.unit, it.role.map(Tag::Role))));
        headings.extend(flags.iter().map(|flag| heading(&flag.name, "", Some(Tag::Flag))));
        headings.extend(more.iter().map(|name| match name.as_str() {
            "" => "state".into(),
            // A log's own field need not be the number in the first column.
            "step" => "state.step".into(),
            name => heading(name, "", None),
        }));
        self.writer.write_record(headings).map_err(plain_io_error)
    }

    /// Begins the row of the step with this number.
    fn samples(&mut self, telemetry: &Telemetry, row: usize, number: u64) -> io::Result<()> {
        self.cell(&number.to_string())?;
        self.number(telemetry.time_s[row])?;
        telemetry.channels.iter().try_for_each(|channel| self.sample(channel.values[row]))?;
        telemetry.flags.iter().try_for_each(|flag| self.number(u8::from(flag.on[row]).into()))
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
