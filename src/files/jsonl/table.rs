//! Reads a table with a row for each step as a log.

use std::{io::Read, path::Path};

use super::{
    document::nested,
    json::{NULL, number},
    reader::{Form, LogError, LogReader},
    record::{NUMBER_KEYS, Record},
    steps::Line,
};
use crate::{
    files::{
        error::open_file,
        table::{TableError, WrittenCell, WrittenRows},
    },
    sim::tree::{Key, Value},
};

/// Whether it has a column that numbers steps, and none of the tags of a lap that Tickscope exported.
pub fn is_step_table(path: &Path) -> bool {
    let rows = open_file(path).map_err(TableError::from).and_then(WrittenRows::new);
    rows.is_ok_and(|WrittenRows { names, .. }| {
        let is_number = |name: &String| NUMBER_KEYS.iter().any(|it| it.eq_ignore_ascii_case(name));
        names.iter().any(is_number) && !names.iter().any(|name| name.ends_with("{distance}"))
    })
}

impl LogReader {
    pub fn read_table<E>(&mut self, bytes: impl Read) -> Result<(), E>
    where
        E: From<TableError> + From<LogError>,
    {
        let table = WrittenRows::new(bytes)?;
        let paths = paths_of(&table.names);
        self.form = Form::Finished;
        table.warnings.iter().for_each(|warning| self.steps.remarks.note(0, warning));
        if !table.preamble.is_empty() {
            self.steps.remarks.note(0, "the rows above its header are log lines");
        }
        table.preamble.iter().try_for_each(|row| self.add(Line::Text(row.clone())))?;
        table.for_each(|place, row| -> Result<(), E> {
            let cells = match row {
                Ok(cells) => cells,
                Err(comment) => return Ok(self.add(Line::Text(comment))?),
            };
            if cells.len() != paths.len() {
                let text = "it has another number of cells than the header";
                self.steps.remarks.note_loss(place, text);
            }
            let values = paths.iter().map(|path| &path[..]).zip(cells.into_iter().map(value_of));
            Ok(self.add(Line::Record(Record::of(place, Value::Group(nested(values)))))?)
        })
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
