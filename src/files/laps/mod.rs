//! Reads laps from a logger's CSV, finding its columns by what they mean.

mod channels;
mod columns;
mod distance;
mod field;
pub(super) mod heading;
mod names;
mod split;
#[cfg(test)]
pub(super) mod tests;
mod time;

use std::{
    fmt,
    path::{Path, PathBuf},
};

pub(super) use heading::Tag;

use super::table::{Table, TableError, TextColumns, without_controls};
use crate::analysis::{
    compare::wording::list,
    telemetry::{Telemetry, TelemetryOrigin},
};
use field::Field;

/// The columns to use instead of those that would be recognised. Each is a name or a number from 1,
/// and may end in a unit that overrides the file's, as in `t [ms]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColumnChoice {
    pub time: Option<String>,
    /// A column of speed is integrated.
    pub distance: Option<String>,
}

/// One of the two columns that a comparison needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequiredColumn {
    Time,
    Distance,
}

impl fmt::Display for RequiredColumn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Time { "time" } else { "distance" })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", without_controls(&.path.to_string_lossy()))]
pub struct LapFileError {
    pub path: PathBuf,
    pub cause: LapFileProblem,
    /// Present when choosing other columns could help.
    pub preview: Option<Box<Preview>>,
}

#[derive(Debug, thiserror::Error)]
pub enum LapFileProblem {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("it has fewer than two rows of data")]
    TooFewRows,
    #[error("no column reads as {axis}; name one with --{axis} (columns that rise: {})", list(.rising))]
    Missing { axis: RequiredColumn, rising: Vec<String> },
    #[error("{axis} could be any of {}, and they disagree; choose with --{axis}", list(.candidates))]
    Ambiguous { axis: RequiredColumn, candidates: Vec<String> },
    #[error("--{axis} \"{asked}\" is not one of its columns of numbers: {}", list(.columns))]
    NoSuchColumn { axis: RequiredColumn, asked: String, columns: Vec<String> },
    #[error(
        "\"{column}\" does not rise from row to row, so it cannot be {axis}; choose another with --{axis}"
    )]
    DoesNotRise { axis: RequiredColumn, column: String },
    #[error(
        "\"{unit}\" is not a unit of time; give one, as in --time \"{column} [ms]\" or \"{column} [60 Hz]\""
    )]
    NotATimeUnit { column: String, unit: String },
}

/// The top of a file, for a person to choose columns from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preview {
    /// One for each column. Each is valid in a [`ColumnChoice`].
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The headers of the columns that rise, the likeliest time first.
    pub time_candidates: Vec<String>,
    /// The same, with speeds, and the likeliest distance first.
    pub distance_candidates: Vec<String>,
}

impl Preview {
    /// Whether there are two columns that could be a time and a distance.
    pub fn offers_a_pair(&self) -> bool {
        !self.time_candidates.is_empty() && self.distance_candidates.len() > 1
    }
}

pub fn read_laps(path: &Path, choice: &ColumnChoice) -> Result<Telemetry, LapFileError> {
    from_table(path, open(path)?, choice)
}

/// Previews a file that was read without an error, so that its columns can be changed.
pub fn read_preview(path: &Path) -> Result<Preview, LapFileError> {
    let table = open(path)?;
    Ok(columns::preview(&field::from_columns(table.columns), table.first_rows))
}

fn open(path: &Path) -> Result<Table, LapFileError> {
    Table::open(path, TextColumns::Skip).map_err(|error| LapFileError {
        path: path.to_owned(),
        cause: error.into(),
        preview: None,
    })
}

pub fn from_table(
    path: &Path,
    table: Table,
    choice: &ColumnChoice,
) -> Result<Telemetry, LapFileError> {
    let error = |cause, preview| LapFileError { path: path.to_owned(), cause, preview };
    if table.rows < 2 {
        return Err(error(LapFileProblem::TooFewRows, None));
    }
    let name = without_controls(&path.file_name().unwrap_or_default().to_string_lossy());
    let mut fields = field::from_columns(table.columns);
    let mut telemetry = if choice.time.is_none() && is_exported_recording(&fields) {
        exported_recording(name, fields)
    } else {
        log(name, &mut fields, choice).map_err(|cause| {
            error(cause, Some(Box::new(columns::preview(&fields, table.first_rows))))
        })?
    };
    telemetry.warnings.splice(..0, table.warnings);
    Ok(telemetry)
}

fn is_exported_recording(fields: &[Field]) -> bool {
    let [step, time, ..] = fields else { return false };
    let times_s = &time.numbers.values;
    step.heading.name == "step"
        && time.heading.tag == Some(Tag::Time)
        && !times_s.is_empty()
        && times_s.iter().all(|time_s| time_s.is_finite())
        && times_s.is_sorted()
}

fn exported_recording(name: String, mut fields: Vec<Field>) -> Telemetry {
    let (channels, flags) = channels::channels_and_flags(fields.split_off(2));
    Telemetry::from_timed_steps(name, fields.swap_remove(1).numbers.values, channels, flags)
}

/// Reads a logger's file. On failure, `fields` is left intact for the preview.
fn log(
    name: String,
    fields: &mut Vec<Field>,
    choice: &ColumnChoice,
) -> Result<Telemetry, LapFileProblem> {
    let mut warnings = Vec::new();
    let time_column = columns::time(fields, choice.time.as_deref(), &mut warnings)?;
    let distance_column = columns::distance(fields, choice.distance.as_deref(), &mut warnings)?;
    let clock = time::read(fields, time_column, distance_column, &mut warnings)?;

    let kept = time::ordered_rows(&clock.time_s, &mut warnings);
    let time_s = field::only_rows(clock.time_s, &kept);
    if time_s.len() < 2 {
        return Err(LapFileProblem::TooFewRows);
    }
    let mut fields = std::mem::take(fields);
    for field in &mut fields {
        field.numbers.values = field::only_rows(std::mem::take(&mut field.numbers.values), &kept);
    }

    let lap_numbers = columns::lap(&fields).map(|field| field.numbers.values.as_slice());
    let (distance, distance_phrase) =
        distance::read(&fields, distance_column, &time_s, lap_numbers, &mut warnings);
    let laps = split::laps(&time_s, &distance.values, lap_numbers, &mut warnings);

    let used = [Some(time_column), distance_column.written()];
    fields.retain(|field| !used.contains(&Some(field.index)));
    let gps = channels::gps(&fields);
    let (mut channels, flags) = channels::channels_and_flags(fields);
    channels::find_position(&mut channels);
    let source = TelemetryOrigin::Log {
        columns: format!("{}, {distance_phrase}", clock.phrase),
        distance_choice: choice.distance.clone(),
    };
    Ok(Telemetry {
        name,
        source,
        time_s,
        distance: Some(distance),
        laps,
        channels,
        flags,
        gps,
        warnings,
    })
}
