//! Reads a table with a row for each step as a log.

use std::{io::Read, path::Path};

use tickscope_format::{
    chunks::error::ReadError,
    files::error::{FileError, open_file},
    tree::{Key, Value},
};
use tickscope_run::{
    file_kind::FileKind,
    job::Progress,
    logs::{LogOptions, LogReader, NULL, NUMBER_KEYS, number},
    recording::{self, OpenedRecording},
    run::Run,
};

use crate::table::{TableError, WrittenCell, WrittenRows};

/// As `recording::open_watched`, and a table is a log too.
pub fn open_any(
    path: &Path,
    options: &LogOptions,
    progress: &Progress,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, FileError> {
    let size = path.metadata().map_or(0, |file| file.len());
    if size == 0 || !matches!(FileKind::of(path), Ok(FileKind::Table)) {
        return recording::open_watched(path, options, progress, on_growth);
    }
    let file = open_file(path).map_err(|error| FileError::from_io(path, &error))?;
    let mut reader = LogReader::new(options.clone(), false);
    let error = read_table(progress.reading(file, size), &mut reader).err();
    progress.check().map_err(|cancelled| FileError::new(path, std::io::Error::from(cancelled)))?;
    OpenedRecording::of_log(&mut reader, error).map_err(|cause| FileError::new(path, cause))
}

/// Whether it has a column that numbers steps, and none of the tags of a lap that Tickscope exported.
pub fn is_step_table(path: &Path) -> bool {
    let rows = open_file(path).map_err(TableError::from).and_then(WrittenRows::new);
    rows.is_ok_and(|WrittenRows { names, .. }| {
        is_numbered(&names) && !names.iter().any(|name| name.ends_with("{distance}"))
    })
}

fn is_numbered(names: &[String]) -> bool {
    names.iter().any(|name| NUMBER_KEYS.iter().any(|it| it.eq_ignore_ascii_case(name)))
}

fn read_table(bytes: impl Read, reader: &mut LogReader) -> Result<(), ReadError> {
    let table = WrittenRows::new(bytes)?;
    let (paths, is_numbered) = (paths_of(&table.names), is_numbered(&table.names));
    table.warnings.iter().for_each(|warning| reader.note(warning));
    if !table.preamble.is_empty() {
        reader.note("the rows above its header are log lines");
    }
    table.preamble.iter().try_for_each(|row| reader.add_text(row.clone()))?;
    table.for_each(|line, row| -> Result<(), ReadError> {
        Ok(match row.map(|cells| Vec::from_iter(cells.into_iter().map(value_of))) {
            // Such as a row of units, or the header again.
            Ok(cells) if is_numbered && cells.iter().all(|cell| cell.number().is_none()) => {
                reader.note("a row with no number in it is a log line");
                reader.add_text(Vec::from_iter(cells.iter().map(Value::to_string)).join(", "))
            }
            Ok(cells) => reader.add_row(line, &paths, cells),
            Err(comment) => reader.add_text(comment),
        }?)
    })?;
    Ok(reader.read_last_line()?)
}

impl From<TableError> for ReadError {
    fn from(error: TableError) -> Self {
        Self::Log(format!(
            "this is not a Tickscope recording or a log in JSON, and as a table, {error}"
        ))
    }
}

fn value_of(cell: WrittenCell) -> Value {
    match cell {
        WrittenCell::Empty => NULL,
        WrittenCell::Whole(number) => Value::Int(number),
        WrittenCell::Number(value) => number(value),
        WrittenCell::Text(text) if let Ok(is_true) = text.to_lowercase().parse() => {
            Value::Bool(is_true)
        }
        WrittenCell::Text(text) => Value::Text(text),
    }
}

/// `player.x` is the field `x` of `player`, unless a column is called `player`. No two paths are equal.
fn paths_of(names: &[String]) -> Vec<Vec<Key>> {
    let path = |(index, name): (usize, &String)| {
        let starts_it =
            |other: &String| name.strip_prefix(other).is_some_and(|it| it.starts_with('.'));
        let keys = if name.is_empty() {
            vec![format!("column_{}", index + 1)]
        } else if names[..index].contains(name) {
            vec![format!("{name}_{}", index + 1)]
        } else if names.iter().any(starts_it) || name.split('.').any(str::is_empty) {
            vec![name.clone()]
        } else {
            name.splitn(16, '.').map(String::from).collect()
        };
        keys.into_iter().map(|key| Key::Field(key.into())).collect()
    };
    names.iter().enumerate().map(path).collect()
}
