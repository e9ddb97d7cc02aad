//! What a person can choose about a lap file's columns, and what they are told if they must.

use std::{fmt, path::PathBuf};

use crate::{
    compare::wording::list,
    table::{TableError, without_controls},
};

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
    pub(super) has_speed: bool,
}

impl Preview {
    /// Whether some choice of columns could give a time and a distance.
    pub fn offers_a_pair(&self) -> bool {
        self.distance_candidates.len() > 1 || self.has_speed
    }
}
