//! Finds the columns of a capture by their names.

use std::borrow::Cow;

use tickscope_run::units::{Quantity, Unit};

use crate::{
    lap_files::heading::Heading,
    stats::{differences, rises},
    table::{Cells, Column, Format, Numbers},
};

/// Names for the length of a frame, in lower case and letters only, the most trusted first.
const LENGTH_NAMES: &[&str] = &[
    "msbetweenpresents",
    "frametime",
    "frametimes",
    "frametimems",
    "msbetweenappstart",
    "framedelta",
    "frameduration",
    "framelength",
    "frameinterval",
    "framedt",
    "deltatime",
    "delta",
    "dt",
    "msperframe",
];
/// Names of columns that may hold either lengths or the time since the start.
const TIME_NAMES: &[&str] = &[
    "time",
    "timestamp",
    "elapsed",
    "elapsedtime",
    "timeinseconds",
    "t",
    "duration",
    "interval",
    "ms",
    "milliseconds",
    "seconds",
];
const MAX_LISTED: usize = 12;

pub struct NamedColumn<'a> {
    column: &'a Column,
    /// The name without its unit, in lower case and with only letters and digits.
    pub key: String,
    pub unit_seconds: Option<f64>,
}

pub struct Columns<'a> {
    all: Vec<NamedColumn<'a>>,
    pub rows: usize,
    pub is_from_afterburner: bool,
}

impl<'a> Columns<'a> {
    pub fn of(columns: &'a [Column], rows: usize) -> Self {
        Self {
            all: columns.iter().map(NamedColumn::of).collect(),
            rows,
            is_from_afterburner: false,
        }
    }

    /// The columns that have these names, in the order of `names`.
    pub fn named(&self, names: &[&str]) -> impl Iterator<Item = &NamedColumn<'a>> {
        names.iter().flat_map(|name| self.all.iter().filter(move |column| column.key == *name))
    }

    /// The first column of numbers that has one of these names.
    pub fn numeric(&self, names: &[&str]) -> Option<&NamedColumn<'a>> {
        self.named(names).find(|column| column.has_numbers())
    }

    pub fn fps(&self) -> Option<&NamedColumn<'a>> {
        self.numeric(&["fps", "framerate", "framespersecond"])
    }

    /// A column that holds the time since the start.
    pub fn clock(&self, rows: &[usize]) -> Option<&NamedColumn<'a>> {
        self.named(TIME_NAMES).find(|column| rises(&column.values(rows)))
    }

    fn only(&self, fits: impl Fn(&NamedColumn<'a>) -> bool) -> Option<&NamedColumn<'a>> {
        let mut fitting = self.all.iter().filter(|column| column.has_numbers() && fits(column));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    pub fn lengths(&self) -> Option<&NamedColumn<'a>> {
        self.numeric(LENGTH_NAMES)
            .or_else(|| self.only(|column| column.key == "frame" && column.unit_seconds.is_some()))
            .or_else(|| self.only(|column| column.key.contains("frametime")))
    }

    /// PresentMon 2.0 writes no frame time, only the two parts that add up to it, in milliseconds.
    pub fn busy_and_wait(&self) -> Option<[&NamedColumn<'a>; 2]> {
        Some([self.numeric(&["cpubusy", "mscpubusy"])?, self.numeric(&["cpuwait", "mscpuwait"])?])
    }

    /// Of several time columns, one that does not rise is the most likely to hold lengths.
    pub fn times(&self, rows: &[usize]) -> Option<&NamedColumn<'a>> {
        let times = self.named(TIME_NAMES).filter(|column| column.has_numbers());
        times.min_by_key(|column| rises(&column.values(rows)))
    }

    pub fn unnamed(&self, rows: &[usize]) -> Option<&NamedColumn<'a>> {
        let counts = |column: &NamedColumn<'_>| {
            differences(&column.values(rows)).iter().all(|&by| by == 1.0)
        };
        (self.only(|_| true).or_else(|| self.only(|column| !counts(column))))
            .filter(|column| column.key.is_empty() || column.unit_seconds.is_some())
    }

    /// A list written across one line.
    pub fn single_line(&self) -> Option<Vec<f64>> {
        (self.rows == 1 && self.all.iter().all(|column| column.key.is_empty())).then(|| {
            self.all
                .iter()
                .map(|column| column.numbers().map_or(f64::NAN, |it| it.values[0]))
                .collect()
        })
    }

    pub fn why_no_frame_times(&self) -> String {
        if let Some(column) = self.named(LENGTH_NAMES).chain(self.named(TIME_NAMES)).next() {
            return format!("the column {} holds no numbers", column.name());
        }
        let names = self.all.iter().map(|column| column.name());
        let names: Vec<&str> = names.filter(|name| !name.is_empty()).take(MAX_LISTED).collect();
        let among = if names.is_empty() { "its unnamed columns".into() } else { names.join(", ") };
        format!("found no frame times among {among}; name their column frame_time_ms")
    }
}

impl<'a> NamedColumn<'a> {
    fn of(column: &'a Column) -> Self {
        let Heading { name, unit, .. } = Heading::parse(&column.name, &column.unit);
        let key: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        let unit = match (&column.cells, key.as_str()) {
            (Cells::Numbers(Numbers { format: Format::Clock | Format::Date, .. }), _) => "s",
            _ if !unit.is_empty() => &unit,
            (_, "timeinseconds") => "s",
            (_, key) if key.starts_with("ms") => "ms",
            (_, key) => key,
        };
        let unit_seconds = Unit::parse_as(unit, Quantity::Time).map(|unit| unit.size);
        Self { column, key, unit_seconds }
    }

    pub fn name(&self) -> &str {
        &self.column.name
    }

    pub fn numbers(&self) -> Option<&Numbers> {
        match &self.column.cells {
            Cells::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    fn has_numbers(&self) -> bool {
        self.numbers().is_some_and(|numbers| numbers.values.iter().any(|value| value.is_finite()))
    }

    pub fn values(&self, rows: &[usize]) -> Vec<f64> {
        let pick = |numbers: &Numbers| rows.iter().map(|&row| numbers.values[row]).collect();
        self.numbers().map(pick).unwrap_or_default()
    }

    pub fn text(&self, row: usize) -> Cow<'a, str> {
        match &self.column.cells {
            Cells::Numbers(numbers) => numbers.values[row].to_string().into(),
            Cells::Text { words, rows } => words[rows[row] as usize].as_str().into(),
            Cells::Skipped => "".into(),
        }
    }

    /// A number that is equal for equal cells.
    pub fn cell_id(&self, row: usize) -> u64 {
        match &self.column.cells {
            Cells::Numbers(numbers) => numbers.values[row].to_bits(),
            Cells::Text { rows, .. } => rows[row].into(),
            Cells::Skipped => 0,
        }
    }
}
