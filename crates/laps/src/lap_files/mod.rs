//! Reads laps from a logger's file, and finds its columns by their names, units and numbers.

mod assemble;
mod beacons;
mod channels;
mod choose;
mod columns;
mod distance;
mod faults;
mod field;
mod gate;
pub(super) mod heading;
mod hemispheres;
mod lap_times;
mod late_clock;
mod loggers;
mod motion;
mod names;
mod order;
mod position;
mod split;
#[cfg(test)]
pub mod tests;
mod time;
mod warnings;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use tickscope_run::{job::Progress, telemetry::Telemetry};

use crate::{
    compare::wording::list,
    table::{Table, TableError, TextColumns, without_controls},
};
use field::Field;
pub(super) use heading::Tag;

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

impl RequiredColumn {
    fn other_way(self) -> &'static str {
        if self == Self::Time {
            ", or give the rate of its rows, as in \"row [60 Hz]\""
        } else {
            ""
        }
    }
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
    #[error("no column reads as {axis}; name one with --{axis}{} (columns that rise: {})", .axis.other_way(), list(.rising))]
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

impl LapFileProblem {
    pub fn lacks_clock(&self) -> bool {
        matches!(self, Self::Missing { axis: RequiredColumn::Time, .. })
    }
}

/// The top of a file, for a person to choose columns from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preview {
    /// One for each column. Each is valid in a [`ColumnChoice`].
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The headers of the columns that rise, the likeliest time first, and then `row`.
    pub time_candidates: Vec<String>,
    /// The same, with speeds, and the likeliest distance first.
    pub distance_candidates: Vec<String>,
    has_speed: bool,
}

impl Preview {
    /// Whether some choice of columns could give a time and a distance.
    pub fn offers_a_pair(&self) -> bool {
        self.distance_candidates.len() > 1 || self.has_speed
    }
}

pub fn read_laps(
    path: &Path,
    choice: &ColumnChoice,
    progress: &Progress,
) -> Result<Telemetry, LapFileError> {
    from_table(path, open(path, progress)?, choice)
}

/// Previews a file that was read without an error, so that its columns can be changed.
pub fn read_preview(path: &Path, progress: &Progress) -> Result<Preview, LapFileError> {
    let table = open(path, progress)?;
    Ok(columns::preview(&field::from_columns(table.columns), table.first_rows))
}

fn open(path: &Path, progress: &Progress) -> Result<Table, LapFileError> {
    Table::open_with_progress(path, TextColumns::Skip, progress).map_err(|error| LapFileError {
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
    let hemispheres = hemispheres::find(&table.columns);
    let mut fields = field::from_columns(table.columns);
    hemispheres::apply(&hemispheres, &mut fields);
    let mut telemetry = if choice.time.is_none() && is_exported_recording(&fields) {
        exported_recording(name, fields)
    } else {
        assemble::laps(name, &mut fields, &table.preamble, &table.comments, choice).map_err(
            |cause| error(cause, Some(Box::new(columns::preview(&fields, table.first_rows)))),
        )?
    };
    telemetry.is_partial = table.is_cut;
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
