//! Lists the columns that could be time, distance, speed or lap number, each judged by itself.

use tickscope_engine::sim::Role;
use tickscope_run::{telemetry::name_key, units::Quantity};

use super::{
    field::{Field, Trend},
    heading::{Heading, Tag, split_brackets},
    names::{self, ColumnWords, Fit},
    question::{LapFileProblem, Preview, RequiredColumn},
};
use crate::table::{Format, Numbers};

/// Two columns agree if they never differ by more than this fraction of their total rise.
const AGREEMENT: f64 = 0.001;
/// A column is coarse if it rises less often than this, relative to the finest column. The limit
/// for time is stricter, because repeated times spoil every split.
const FINE_TIME: f64 = 0.9;
const FINE_DISTANCE: f64 = 0.3;

/// The name that stands for the row number, in a file that has no column of that name.
const ROW: &str = "row";

/// The reasons not to pick a column, the most serious first. The lowest value wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Penalties {
    loosely_named: bool,
    coarse: bool,
    /// It has no unit and stays within 0 to 1.
    like_a_fraction: bool,
    /// It is a lap's own clock, and does not show when the run crossed the line.
    misses_line: bool,
    fit: Fit,
    no_unit: bool,
}

/// A column that could be time or distance.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub index: usize,
    /// `None` if its name was not what made it a candidate.
    penalties: Option<Penalties>,
}

impl Candidate {
    pub fn given(index: usize) -> Self {
        Self { index, penalties: None }
    }

    pub fn is_loosely_named(self) -> bool {
        self.penalties.is_some_and(|penalties| penalties.loosely_named)
    }

    /// Whether the other is as good a candidate, and yet another measurement.
    pub fn contests(self, other: Self, fields: &[Field]) -> bool {
        self.penalties == other.penalties && !agree(&fields[self.index], &fields[other.index])
    }
}

/// Whether time falls from row to row, and no distance rises as it would beside a countdown.
pub fn is_newest_first(fields: &mut [Field], asked_time: Option<&str>) -> bool {
    let asked = asked_time.and_then(|it| Some(named(fields, RequiredColumn::Time, it).ok()?.index));
    let trends = |axis| {
        let is_candidate = move |field: &&Field| match asked {
            Some(index) if axis == RequiredColumn::Time => field.index == index,
            _ => axis_fit(field, axis).is_some(),
        };
        fields.iter().filter(is_candidate).map(Field::trend)
    };
    // A column that rarely changes, such as a lap time, shows no direction.
    let rises = |trend: Trend| trend.is_rising() && trend.rises * 20 >= row_count(fields);
    !trends(RequiredColumn::Time).any(rises)
        && trends(RequiredColumn::Time).map(Trend::reversed).any(rises)
        && !trends(RequiredColumn::Distance).any(rises)
}

/// The clock that a person asked for. If it is the row number, this adds a field for it.
pub fn asked_time(fields: &mut Vec<Field>, asked: &str) -> Result<usize, LapFileProblem> {
    let axis = RequiredColumn::Time;
    match (named(fields, axis, asked), split_brackets(asked.trim())) {
        (Ok(field), _) => rising(axis, field),
        (Err(_), Some((name, rate))) if name_key(name) == ROW => Ok(add_row_numbers(fields, rate)),
        (Err(_), None) if name_key(asked) == ROW => Ok(add_row_numbers(fields, "rows")),
        (Err(problem), _) => Err(problem),
    }
}

/// The distance that a person asked for. It may be a speed.
pub fn asked_distance(fields: &mut [Field], asked: &str) -> Result<usize, LapFileProblem> {
    match named(fields, RequiredColumn::Distance, asked)? {
        field if is_speed(field) => Ok(field.index),
        field => rising(RequiredColumn::Distance, field),
    }
}

fn row_count(fields: &[Field]) -> usize {
    fields.iter().map(|field| field.numbers.values.len()).max().unwrap_or(0)
}

pub fn add_row_numbers(fields: &mut Vec<Field>, unit: &str) -> usize {
    let values = (0..row_count(fields)).map(|row| row as f64).collect();
    fields.push(Field {
        index: fields.len(),
        label: ROW.to_owned(),
        heading: Heading { name: ROW.to_owned(), unit: unit.to_owned(), tag: None },
        numbers: Numbers { values, format: Format::Plain, unreadable: None },
    });
    fields.len() - 1
}

/// The columns of speed, the best named first. A column of zeros, from a dead sensor, is ignored.
pub fn speeds(fields: &[Field]) -> Vec<usize> {
    let candidates = fields.iter().filter_map(|field| {
        let fit = fit(field, &names::SPEED, Quantity::Speed)?;
        let rank = (fit, field.unit().is_none(), field.index);
        field.samples().any(|speed| speed > 0.0).then_some(rank)
    });
    let mut ranks: Vec<_> = candidates.collect();
    ranks.sort();
    ranks.into_iter().map(|(.., index)| index).collect()
}

/// The columns that rise, and that neither name nor unit shows to be something other than a clock.
pub fn unnamed_clocks(fields: &[Field]) -> impl Iterator<Item = &Field> {
    fields.iter().filter(|field| {
        [RequiredColumn::Time, RequiredColumn::Distance]
            .iter()
            .all(|&it| axis_fit(field, it).is_none())
            && field.heading.tag.is_none()
            && !is_speed(field)
            && field.unit().is_none_or(|unit| unit.quantity == Quantity::Time)
            && field.trend().is_rising()
            && field.trend().rises * 2 > field.numbers.values.len()
    })
}

/// The column that numbers the laps. One that changes is better than one that does not.
pub fn lap(fields: &[Field]) -> Option<&Field> {
    let candidates = fields.iter().filter_map(|field| {
        let is_tagged = field.heading.tag == Some(Tag::Role(Role::Lap));
        let rank = if is_tagged { 0 } else { names::lap_rank(&field.heading.name)? };
        let trend = field.trend();
        let changes = trend.rises + trend.falls;
        // `CurrentLap` is a running time in some games, and a steady `Laps` is the race's length.
        let counts_laps = field.unit().is_none()
            && field.samples().all(|number| number.fract() == 0.0)
            && (changes * 2 < field.numbers.values.len())
            && trend.risen <= 10.0 * trend.rises as f64
            && field.samples().next().is_some()
            && (changes > 0 || rank == 0);
        counts_laps.then_some(((changes == 0, rank), field))
    });
    candidates.min_by_key(|(rank, _)| *rank).map(|(_, field)| field)
}

pub fn preview(fields: &[Field], rows: Vec<Vec<String>>) -> Preview {
    let candidates = |axis| {
        let serves = |field: &&Field| {
            field.trend().is_rising() || axis == RequiredColumn::Distance && is_speed(field)
        };
        let mut fields: Vec<&Field> = fields.iter().filter(serves).collect();
        fields.sort_by_cached_key(|field| {
            let fit = axis_fit(field, axis);
            (fit.is_none(), fit)
        });
        fields.iter().map(|field| field.label.clone()).collect()
    };
    let mut time_candidates: Vec<String> = candidates(RequiredColumn::Time);
    if !time_candidates.iter().any(|label| name_key(label) == ROW) {
        time_candidates.push(ROW.to_owned());
    }
    Preview {
        headers: fields.iter().map(|field| field.label.clone()).collect(),
        rows,
        time_candidates,
        has_speed: fields.iter().any(is_speed),
        distance_candidates: candidates(RequiredColumn::Distance),
    }
}

pub fn is_speed(field: &Field) -> bool {
    match field.unit() {
        Some(unit) => unit.quantity == Quantity::Speed,
        None => names::SPEED.fit(&field.heading.name).is_some(),
    }
}

fn fit(field: &Field, words: &ColumnWords, quantity: Quantity) -> Option<Fit> {
    field.unit().is_none_or(|unit| unit.quantity == quantity).then_some(())?;
    words.fit(&field.heading.name).map(|(fit, _)| fit)
}

fn axis_fit(field: &Field, axis: RequiredColumn) -> Option<Fit> {
    let is_named_s = || name_key(&field.heading.name) == "s";
    match (axis, field.heading.tag) {
        (RequiredColumn::Time, Some(Tag::Time))
        | (RequiredColumn::Distance, Some(Tag::Role(Role::Distance))) => Some(Fit::Tagged),
        (RequiredColumn::Time, _) => fit(field, &names::TIME, Quantity::Time)
            .or_else(|| (field.numbers.format >= Format::Clock).then_some(Fit::Loose)),
        // Physics writes distance as `s`. Only a unit shows that it does not mean seconds.
        (RequiredColumn::Distance, _) => {
            fit(field, &names::DISTANCE, Quantity::Length).or_else(|| {
                (is_named_s() && field.unit()?.quantity == Quantity::Length)
                    .then_some(Fit::Known(1))
            })
        }
    }
}

/// The columns whose name, unit and numbers fit `axis`, the best first.
pub fn candidates(
    fields: &[Field],
    axis: RequiredColumn,
    misses_line: impl Fn(&Field) -> bool,
) -> Vec<Candidate> {
    let candidates: Vec<_> = (fields.iter())
        .filter_map(|field| Some((field, axis_fit(field, axis)?, field.trend())))
        // A time that rarely rises is a lap time, not a clock.
        .filter(|(field, _, trend)| {
            trend.is_rising() && trend.rises * 1000 >= field.samples().count()
        })
        .collect();
    let well_named = candidates.iter().filter(|(_, fit, _)| *fit != Fit::Loose);
    let most_rises = well_named.map(|(_, _, trend)| trend.rises).max().unwrap_or(0);
    let fine = if axis == RequiredColumn::Time { FINE_TIME } else { FINE_DISTANCE };
    let scored = candidates.iter().map(|&(field, fit, trend)| {
        let no_unit = field.unit().is_none();
        let penalties = Penalties {
            loosely_named: fit == Fit::Loose,
            coarse: (trend.rises as f64) < fine * most_rises as f64,
            like_a_fraction: no_unit && field.samples().all(|value| value.abs() <= 1.01),
            misses_line: trend.falls > 0 && misses_line(field),
            fit,
            no_unit,
        };
        Candidate { index: field.index, penalties: Some(penalties) }
    });
    let mut scored: Vec<Candidate> = scored.collect();
    scored.sort_by_key(|candidate| candidate.penalties);
    scored
}

/// Whether two columns are one measurement, apart from their units and where they start.
fn agree(a: &Field, b: &Field) -> bool {
    let [size_a, size_b] = [a, b].map(|field| field.unit().map_or(1.0, |unit| unit.size));
    let gaps = a.numbers.values.iter().zip(&b.numbers.values).map(|(a, b)| a * size_a - b * size_b);
    let (least, most) = gaps.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), gap| {
        (least.min(gap), most.max(gap))
    });
    most - least <= AGREEMENT * a.trend().risen * size_a
}

/// The column that a person asked for, with the unit that they gave it.
fn named<'a>(
    fields: &'a mut [Field],
    axis: RequiredColumn,
    asked: &str,
) -> Result<&'a Field, LapFileProblem> {
    let with_numbers = || fields.iter().filter(|field| !field.numbers.values.is_empty());
    let labelled = |text: &str| {
        (with_numbers().find(|field| field.label == text))
            .or_else(|| with_numbers().find(|field| name_key(&field.label) == name_key(text)))
    };
    let (name, unit) = split_brackets(asked.trim()).unzip();
    let name = name.unwrap_or(asked.trim());
    let index = (labelled(asked).or_else(|| labelled(name)))
        .or_else(|| with_numbers().find(|field| name_key(&field.heading.name) == name_key(name)))
        .or_else(|| with_numbers().find(|field| name.parse() == Ok(field.index + 1)))
        .map(|field| field.index)
        .ok_or_else(|| LapFileProblem::NoSuchColumn {
            axis,
            asked: asked.to_owned(),
            columns: with_numbers().map(|field| field.label.clone()).collect(),
        })?;
    let field = &mut fields[index];
    if let Some(unit) = unit.filter(|_| field.numbers.format < Format::Clock) {
        unit.clone_into(&mut field.heading.unit);
    }
    Ok(field)
}

fn rising(axis: RequiredColumn, field: &Field) -> Result<usize, LapFileProblem> {
    if field.trend().is_rising() {
        Ok(field.index)
    } else {
        Err(LapFileProblem::DoesNotRise { axis, column: field.label.clone() })
    }
}

pub fn missing(fields: &[Field], axis: RequiredColumn) -> LapFileProblem {
    let rising = fields.iter().filter(|field| field.trend().is_rising());
    LapFileProblem::Missing { axis, rising: rising.map(|field| field.label.clone()).collect() }
}
