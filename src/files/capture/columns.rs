//! Finds the frame times among a table's columns, and works out their unit.

use crate::{
    analysis::units::{Quantity, Unit},
    files::{
        laps::heading::Heading,
        table::{Cells, Column, Format, Numbers, Table},
    },
};

/// Names of a frame's length, in lower case and letters only, the most trusted first.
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
/// These may hold either lengths or the time since the start.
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
/// Each unit's name and size in seconds, and the typical frame below which it is assumed.
const GUESSES: [(&str, f64, f64); 4] = [
    ("seconds", 1.0, 0.2),
    ("milliseconds", 1e-3, 1e3 + 1.0),
    ("microseconds", 1e-6, 1e6),
    ("nanoseconds", 1e-9, f64::INFINITY),
];
/// Fewer lengths than this may rise by chance.
const FEWEST_TO_TELL: usize = 8;
/// How far a complete log's frames may be from adding up to the time that passed.
const SAMPLING_TOLERANCE: f64 = 0.1;
const MAX_LISTED: usize = 12;

pub struct Head<'a> {
    pub column: &'a Column,
    key: String,
    unit_seconds: Option<f64>,
}

pub struct Heads<'a> {
    all: Vec<Head<'a>>,
    pub rows: usize,
}

impl<'a> Heads<'a> {
    pub fn of(table: &'a Table) -> Self {
        Self { all: table.columns.iter().map(Head::of).collect(), rows: table.rows }
    }

    /// In the order of `names`.
    pub fn named(&self, names: &[&str]) -> impl Iterator<Item = &Head<'a>> {
        names.iter().flat_map(|name| self.all.iter().filter(move |head| head.key == *name))
    }

    fn only(&self, fits: impl Fn(&Head<'a>) -> bool) -> Option<&Head<'a>> {
        let mut fitting = self.all.iter().filter(|head| head.has_numbers() && fits(head));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    fn lengths(&self) -> Option<&Head<'a>> {
        (self.named(LENGTH_NAMES).find(|head| head.has_numbers()))
            .or_else(|| self.only(|head| head.key == "frame" && head.unit_seconds.is_some()))
            .or_else(|| self.only(|head| head.key.contains("frametime")))
    }

    /// Of several times, one that does not rise is more likely to be the length.
    fn times(&self, rows: &[usize]) -> Option<&Head<'a>> {
        let times = self.named(TIME_NAMES).filter(|head| head.has_numbers());
        times.min_by_key(|head| rises(&head.values(rows)))
    }

    fn unnamed(&self, rows: &[usize]) -> Option<&Head<'a>> {
        let counts = |head: &Head<'_>| differences(&head.values(rows)).iter().all(|&by| by == 1.0);
        (self.only(|_| true).or_else(|| self.only(|head| !counts(head))))
            .filter(|head| head.key.is_empty() || head.unit_seconds.is_some())
    }

    /// A list written across one line.
    fn single_line(&self) -> Option<Vec<f64>> {
        (self.rows == 1 && self.all.iter().all(|head| head.key.is_empty()))
            .then(|| self.all.iter().flat_map(|head| head.values(&[0])).collect())
    }

    fn refusal(&self) -> String {
        if let Some(head) = self.named(LENGTH_NAMES).chain(self.named(TIME_NAMES)).next() {
            return format!("the column {} holds no numbers", head.column.name);
        }
        let names = self.all.iter().map(|head| head.column.name.as_str());
        let names: Vec<&str> = names.filter(|name| !name.is_empty()).take(MAX_LISTED).collect();
        let among = if names.is_empty() { "its unnamed columns".into() } else { names.join(", ") };
        format!("found no frame times among {among}; name their column frame_time_ms")
    }
}

impl<'a> Head<'a> {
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

    fn numbers(&self) -> Option<&Numbers> {
        match &self.column.cells {
            Cells::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    fn has_numbers(&self) -> bool {
        self.numbers().is_some_and(|numbers| numbers.values.iter().any(|value| value.is_finite()))
    }

    fn values(&self, rows: &[usize]) -> Vec<f64> {
        let pick = |numbers: &Numbers| rows.iter().map(|&row| numbers.values[row]).collect();
        self.numbers().map(pick).unwrap_or_default()
    }
}

pub struct FrameTimes {
    /// NaN for a row that has none.
    pub seconds: Vec<f64>,
    pub origin: String,
}

impl FrameTimes {
    pub fn find(
        heads: &Heads<'_>,
        rows: &[usize],
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        if let Some(values) = heads.single_line() {
            let seconds = in_seconds(values, None, warnings);
            return Ok(Self { seconds, origin: "the list".into() });
        }
        let (head, fewest_rising) = (heads.lengths().map(|head| (head, FEWEST_TO_TELL)))
            .or_else(|| Some((heads.times(rows)?, 2)))
            .or_else(|| Some((heads.unnamed(rows)?, FEWEST_TO_TELL)))
            .ok_or_else(|| heads.refusal())?;
        if let Some(cell) = head.numbers().and_then(|numbers| numbers.unreadable.as_ref()) {
            warnings
                .push(format!("`{}` on line {} is no number", cell.first_text, cell.first_line));
        }

        let mut values = head.values(rows);
        let mut origin = match head.column.name.as_str() {
            "" => "the list".to_owned(),
            name => format!("the column {name}"),
        };
        // Lengths can rise too, but they do not start from nothing or grow many times over.
        let outgrows = || values[values.len() - 1] > values[0] * FEWEST_TO_TELL as f64;
        if values.len() >= fewest_rising && rises(&values) && (fewest_rising == 2 || outgrows()) {
            values = differences(&values);
            origin = format!("the gaps in {origin}");
        }
        Ok(Self { seconds: in_seconds(values, head.unit_seconds, warnings), origin })
    }

    /// `Some` if the rows are samples and not every frame, with the seconds from one to the next
    /// where the table's unit of time is known.
    pub fn sampling_interval(&self, heads: &Heads<'_>, rows: &[usize]) -> Option<Option<f64>> {
        let clock = heads.named(TIME_NAMES).find(|head| rises(&head.values(rows)))?;
        let fps = heads.named(&["fps"]).next();
        let frames: Vec<f64> = match heads.lengths() {
            Some(_) => self.seconds.iter().skip(1).copied().collect(),
            None => fps?.values(rows).into_iter().map(f64::recip).collect(),
        };
        let gaps = differences(&clock.values(rows));
        let gap = median(&gaps)?;
        // A pause upsets the means, and a clock of whole milliseconds the medians.
        let ratios = [gap / median(&frames)?, mean(&gaps) / mean(&frames)];
        let agrees =
            |unit: f64| ratios.iter().any(|it| (it * unit - 1.0).abs() < SAMPLING_TOLERANCE);
        // MangoHud counts in nanoseconds and does not say so. Old versions counted microseconds.
        let is_mangohud = clock.key == "elapsed" && fps.is_some();
        match clock.unit_seconds.or((is_mangohud && gap > 2e6).then_some(1e-9)) {
            Some(unit) => (!agrees(unit)).then_some(Some(gap * unit)),
            None => (!GUESSES.iter().any(|&(_, unit, _)| agrees(unit))).then_some(None),
        }
    }
}

fn in_seconds(values: Vec<f64>, unit: Option<f64>, warnings: &mut Vec<String>) -> Vec<f64> {
    let unit = unit.unwrap_or_else(|| {
        let typical = median(&values).filter(|&typical| typical > 0.0).unwrap_or(1.0);
        let guess = GUESSES.into_iter().find(|&(_, _, below)| typical < below);
        let (name, size, _) = guess.expect("the last guess takes any number");
        if name != "milliseconds" {
            warnings.push(format!("its times have no unit; by their size they are {name}"));
        }
        size
    });
    values.into_iter().map(|value| value * unit).collect()
}

/// From each number to the next, across any empty cells.
fn differences(values: &[f64]) -> Vec<f64> {
    let numbers = || values.iter().filter(|value| value.is_finite());
    numbers().zip(numbers().skip(1)).map(|(before, after)| after - before).collect()
}

/// A clock may stand still, and start again in a log of several runs, but seldom.
fn rises(values: &[f64]) -> bool {
    let gaps = differences(values);
    gaps.iter().filter(|&&gap| gap > 0.0).count() * 5 > gaps.len() * 4
}

fn median(values: &[f64]) -> Option<f64> {
    let mut numbers: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    let middle = numbers.len().checked_sub(1)? / 2;
    Some(*numbers.select_nth_unstable_by(middle, f64::total_cmp).1)
}

fn mean(values: &[f64]) -> f64 {
    let numbers = || values.iter().filter(|value| value.is_finite());
    numbers().sum::<f64>() / numbers().count() as f64
}
