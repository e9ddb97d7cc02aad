//! A column with its parsed heading, and the trend of its numbers.

use std::collections::HashMap;

use tickscope_format::words::counted;
use tickscope_run::{telemetry::name_key, units::Unit};

use super::{
    heading::{Heading, Tag},
    names,
};
use crate::table::{Cells, Column, Format, Numbers};

pub struct Field {
    /// Its index among the file's columns.
    pub index: usize,
    /// Its heading as written, made unique.
    pub label: String,
    pub heading: Heading,
    /// Empty for a column of text.
    pub numbers: Numbers,
}

/// How often a column goes up and down from one sample to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trend {
    pub rises: usize,
    pub falls: usize,
    /// The sums of those rises and falls.
    pub risen: f64,
    pub fallen: f64,
}

pub fn from_columns(columns: Vec<Column>) -> Vec<Field> {
    let is_export = columns.iter().any(|column| column.name.ends_with(Tag::Time.text()));
    let mut seen: HashMap<String, usize> = HashMap::new();
    let field = |(index, column): (usize, Column)| {
        let mut heading = if is_export {
            Heading::parse_exported(&column.name)
        } else {
            Heading::parse(&column.name, &column.unit)
        };
        let numbers = match column.cells {
            Cells::Numbers(numbers) => numbers,
            Cells::Text { .. } | Cells::Skipped => Numbers::default(),
        };
        if !is_export {
            complete_unit(&mut heading, numbers.format);
        }
        let same_name = seen.entry(name_key(&column.name)).or_default();
        *same_name += 1;
        let label = match *same_name {
            _ if column.name.is_empty() => format!("column {}", index + 1),
            1 => column.name,
            nth => format!("{} #{nth}", column.name),
        };
        Field { index, label, heading, numbers }
    };
    columns.into_iter().enumerate().map(field).collect()
}

/// Adds what the name or the cells say about the unit.
fn complete_unit(heading: &mut Heading, format: Format) {
    // `speed_ms` is not in milliseconds.
    if heading.unit == "ms" && names::SPEED.fit(&heading.name).is_some() {
        heading.unit = "m/s".to_owned();
    }
    if matches!(format, Format::Clock | Format::Date) {
        heading.unit = "s".to_owned();
    } else if heading.unit.is_empty() {
        let mut kinds = [names::TIME, names::DISTANCE, names::SPEED].into_iter();
        let unit = kinds.find_map(|kind| kind.fit(&heading.name)?.1);
        heading.unit = unit.map_or("", |unit| unit.symbol).to_owned();
    }
}

/// The `values` of the rows that are `kept`.
pub fn only_rows(mut values: Vec<f64>, kept: &[bool]) -> Vec<f64> {
    if kept.contains(&false) {
        let mut kept = kept.iter();
        values.retain(|_| kept.next() == Some(&true));
    }
    values
}

impl Field {
    pub fn unit(&self) -> Option<Unit> {
        Unit::parse(&self.heading.unit)
    }

    /// A unit that the file gives stays.
    pub fn complete_unit(&mut self, unit: &str) {
        if self.heading.unit.is_empty() {
            unit.clone_into(&mut self.heading.unit);
        }
    }

    pub fn samples(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.numbers.values.iter().copied().filter(|value| value.is_finite())
    }

    pub fn trend(&self) -> Trend {
        let mut trend = Trend::default();
        for (before, after) in self.samples().zip(self.samples().skip(1)) {
            if after > before {
                trend.rises += 1;
                trend.risen += after - before;
            } else if after < before {
                trend.falls += 1;
                trend.fallen += before - after;
            }
        }
        trend
    }

    /// A warning about the cells that were not numbers.
    pub fn unreadable_warning(&self) -> Option<String> {
        let unreadable = self.numbers.unreadable.as_ref()?;
        Some(format!(
            "could not read {} of \"{}\", starting with \"{}\" on line {}",
            counted(unreadable.count, "cell"),
            self.label,
            unreadable.first_text,
            unreadable.first_line
        ))
    }
}

impl Trend {
    /// The trend of the same column, read from its end.
    pub fn reversed(self) -> Self {
        Self { rises: self.falls, falls: self.rises, risen: self.fallen, fallen: self.risen }
    }

    /// Whether it mostly goes up. Dips, spikes and new laps make every real column fall at times.
    pub fn is_rising(self) -> bool {
        self.rises > 0 && (self.rises >= 2 * self.falls || self.risen >= 4.0 * self.fallen)
    }
}
