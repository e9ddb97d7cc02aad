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
mod question;
mod split;
#[cfg(test)]
pub mod tests;
mod time;
mod warnings;

use std::path::Path;

use tickscope_run::{job::Progress, telemetry::Telemetry};

use crate::table::{Table, TextColumns, without_controls};
use field::Field;
pub(super) use heading::Tag;
pub use question::{ColumnChoice, LapFileError, LapFileProblem, Preview, RequiredColumn};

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
