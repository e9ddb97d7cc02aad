//! Picks the columns of time, distance, speed and lap number. Name, unit and numbers must agree.

use super::{
    LapFileProblem, Preview, RequiredColumn,
    field::{Field, Trend},
    heading::{Heading, Tag, split_brackets},
    names::{self, ColumnWords, Fit},
    position::has_positions,
    warnings::Warnings,
};
use crate::{
    analysis::{telemetry::name_key, units::Quantity},
    files::table::{Format, Numbers},
    sim::Role,
};

/// Two columns agree if they never differ by more than this fraction of their total rise.
const AGREEMENT: f64 = 0.001;
/// A column is coarse if it rises less often than this, relative to the finest column. The limit
/// for time is stricter, because repeated times spoil every split.
const FINE_TIME: f64 = 0.9;
const FINE_DISTANCE: f64 = 0.3;

/// The name that stands for the row number, in a file that has no column of that name.
const ROW: &str = "row";

/// Where distance comes from, as an index into the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DistanceColumn {
    Written(usize),
    FromSpeed(usize),
    FromPath,
}

impl DistanceColumn {
    pub fn written(self) -> Option<usize> {
        if let Self::Written(index) = self { Some(index) } else { None }
    }
}

/// The reasons not to pick a column, the most serious first. The lowest value wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Penalties {
    loosely_named: bool,
    coarse: bool,
    /// It has no unit and stays within 0 to 1.
    like_a_fraction: bool,
    fit: Fit,
    no_unit: bool,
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

/// If time is the row number, this adds a field for it. `row_rate` is a known logger's rate.
pub fn time(
    fields: &mut Vec<Field>,
    asked: Option<&str>,
    row_rate: Option<&str>,
    warnings: &mut Warnings,
) -> Result<usize, LapFileProblem> {
    let axis = RequiredColumn::Time;
    let index = match asked {
        Some(asked) => match (named(fields, axis, asked), split_brackets(asked.trim())) {
            (Ok(field), _) => rising(axis, field)?,
            (Err(_), Some((name, rate))) if name_key(name) == ROW => add_row_numbers(fields, rate),
            (Err(_), None) if name_key(asked) == ROW => add_row_numbers(fields, "rows"),
            (Err(problem), _) => return Err(problem),
        },
        None => match (recognised(fields, axis, warnings)?, row_rate) {
            (Some(index), _) => index,
            (None, Some(rate)) => add_row_numbers(fields, rate),
            (None, None) => return Err(missing(fields, axis)),
        },
    };
    warnings.all.extend(fields[index].unreadable_warning());
    Ok(index)
}

fn row_count(fields: &[Field]) -> usize {
    fields.iter().map(|field| field.numbers.values.len()).max().unwrap_or(0)
}

fn add_row_numbers(fields: &mut Vec<Field>, unit: &str) -> usize {
    let values = (0..row_count(fields)).map(|row| row as f64).collect();
    fields.push(Field {
        index: fields.len(),
        label: ROW.to_owned(),
        heading: Heading { name: ROW.to_owned(), unit: unit.to_owned(), tag: None },
        numbers: Numbers { values, format: Format::Plain, unreadable: None },
    });
    fields.len() - 1
}

pub fn distance(
    fields: &mut [Field],
    asked: Option<&str>,
    warnings: &mut Warnings,
) -> Result<DistanceColumn, LapFileProblem> {
    use DistanceColumn::{FromPath, FromSpeed, Written};
    let column = match asked {
        Some(asked) => match named(fields, RequiredColumn::Distance, asked)? {
            field if is_speed(field) => FromSpeed(field.index),
            field => Written(rising(RequiredColumn::Distance, field)?),
        },
        None => (recognised(fields, RequiredColumn::Distance, warnings)?.map(Written))
            .or_else(|| speed(fields).map(|field| FromSpeed(field.index)))
            .or_else(|| has_positions(fields).then_some(FromPath))
            .ok_or_else(|| missing(fields, RequiredColumn::Distance))?,
    };
    if let Written(index) | FromSpeed(index) = column {
        warnings.all.extend(fields[index].unreadable_warning());
    }
    Ok(column)
}

/// The column whose name fits speed best. A column of zeros, from a dead sensor, is ignored.
pub fn speed(fields: &[Field]) -> Option<&Field> {
    let candidates = fields.iter().filter_map(|field| {
        let fit = fit(field, &names::SPEED, Quantity::Speed)?;
        field.samples().any(|speed| speed > 0.0).then_some((fit, field))
    });
    candidates.min_by_key(|(fit, field)| (*fit, field.unit().is_none())).map(|(_, field)| field)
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

fn is_speed(field: &Field) -> bool {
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

fn recognised(
    fields: &[Field],
    axis: RequiredColumn,
    warnings: &mut Warnings,
) -> Result<Option<usize>, LapFileProblem> {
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
            fit,
            no_unit,
        };
        (penalties, field)
    });
    let scored: Vec<(Penalties, &Field)> = scored.collect();
    let Some(&(least, best)) = scored.iter().min_by_key(|(penalties, _)| *penalties) else {
        return Ok(None);
    };

    let equals =
        || scored.iter().filter(|(penalties, _)| *penalties == least).map(|(_, field)| *field);
    if !equals().skip(1).all(|other| agree(best, other)) {
        let candidates = equals().map(|field| field.label.clone()).collect();
        return Err(LapFileProblem::Ambiguous { axis, candidates });
    }
    if least.loosely_named {
        warnings
            .push_guess(format!("took \"{}\" for {axis}; if it is not, use --{axis}", best.label));
    }
    Ok(Some(best.index))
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

fn missing(fields: &[Field], axis: RequiredColumn) -> LapFileProblem {
    let rising = fields.iter().filter(|field| field.trend().is_rising());
    LapFileProblem::Missing { axis, rising: rising.map(|field| field.label.clone()).collect() }
}
