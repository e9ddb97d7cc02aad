//! The distance in metres: from its own column, from speed, or along the path.
//!
//! Those three measure the same thing, so each can show the unit that another leaves out.

use super::{
    LapFileProblem,
    columns::{self, DistanceColumn},
    field::Field,
    position::MapPath,
    warnings::Warnings,
};
use crate::analysis::{
    spikes::find_spikes,
    telemetry::{Distance, Lap},
    units::{Unit, convert_to_metres},
};

/// Two measurements of one distance may differ by this fraction and still confirm a unit.
const LENGTH_TOLERANCE: f64 = 0.15;
/// Stricter, because knots and miles per hour are only 15% apart.
const SPEED_TOLERANCE: f64 = 0.07;
/// Measurements are compared over steps of at least this long, so that noise does not add up.
const COMPARED_STEP_S: f64 = 1.0;

/// The distance, and a phrase that says where it came from. It also gives the speed a unit, if it
/// has none and the other columns show it.
pub fn read(
    fields: &mut [Field],
    column: DistanceColumn,
    path: Option<&MapPath>,
    time_s: &[f64],
    warnings: &mut Warnings,
) -> Result<(Distance, String), LapFileProblem> {
    let speed = match column {
        DistanceColumn::FromSpeed(index) => Some(index),
        _ => columns::speed(fields).map(|field| field.index),
    };
    let path_metres = || Some(path.filter(|path| path.unit == "m")?.lengths(time_s));
    if let Some(index) = speed.filter(|&index| fields[index].heading.unit.is_empty())
        && let Some(metres) = path_metres().or_else(|| in_metres(&fields[column.written()?]))
    {
        let (speed, units) = (&mut fields[index], ["m/s", "km/h", "mph", "kn"]);
        let size = size_of_unit(&integrate(speed, time_s), &metres, time_s);
        if let Some(unit) = unit_of_size(size, &units, SPEED_TOLERANCE) {
            unit.clone_into(&mut speed.heading.unit);
            warnings.confirm_guesses();
        }
    }
    let speed = speed.map(|index| &fields[index]);
    Ok(match (column, speed, path) {
        (DistanceColumn::Written(index), ..) => {
            written(&fields[index], speed, path_metres, time_s, warnings)
        }
        (_, Some(speed), _) => from_speed(speed, time_s, warnings),
        (_, None, Some(path)) => from_path(path, time_s),
        // The only rows with a position were left out.
        (_, None, None) => return Err(LapFileProblem::TooFewRows),
    })
}

/// Makes a computed distance start at 0 in every lap, so that its drift does not add up.
pub fn restart_at_laps(distance: &mut [f64], laps: &[Lap]) {
    let ends = laps.iter().skip(1).map(|next| next.rows.start).chain([distance.len()]);
    for (lap, end) in laps.iter().zip(ends) {
        let values = &mut distance[lap.rows.start..end];
        let start = values.iter().copied().find(|value| value.is_finite()).unwrap_or(0.0);
        values.iter_mut().for_each(|value| *value -= start);
    }
}

fn written(
    field: &Field,
    speed: Option<&Field>,
    path_metres: impl FnOnce() -> Option<Vec<f64>>,
    time_s: &[f64],
    warnings: &mut Warnings,
) -> (Distance, String) {
    let mut values = field.numbers.values.clone();
    let mut unit = field.heading.unit.as_str();
    if unit.is_empty() || warnings.unchecked_guess.is_some() {
        let speed = speed.filter(|speed| speed.unit().is_some());
        let metres = speed.map(|speed| integrate(speed, time_s)).or_else(path_metres);
        let size = metres.map_or(f64::NAN, |metres| size_of_unit(&values, &metres, time_s));
        let candidates: &[&str] = if unit.is_empty() { &["m", "km", "ft", "mi"] } else { &[unit] };
        if let Some(shown) = unit_of_size(size, candidates, LENGTH_TOLERANCE) {
            if unit.is_empty() && shown != "m" {
                let (label, witness) = (&field.label, speed.map_or("path", |_| "speed"));
                warnings.push(format!(
                    "\"{label}\" has no unit, and the {witness} shows it to be {shown}"
                ));
            }
            // The path says nothing about time, so only the speed confirms every guess.
            if speed.is_some() {
                warnings.confirm_guesses();
            }
            unit = shown;
        }
    }
    let phrase = match unit {
        "" => format!("distance from \"{}\", which has no unit", field.label),
        unit => format!("distance from \"{}\" in {unit}", field.label),
    };
    let unit = convert_to_metres(&mut values, unit);
    (Distance { name: field.heading.name.clone(), unit, values }, phrase)
}

fn from_speed(speed: &Field, time_s: &[f64], warnings: &mut Warnings) -> (Distance, String) {
    let label = &speed.label;
    warnings.push(format!("distance is integrated from the speed in \"{label}\", and may drift"));
    let mut phrase = format!("distance integrated from \"{label}\"");
    match speed.unit() {
        Some(unit) => phrase += &format!(" in {}", unit.symbol),
        None => warnings.push_guess(format!(
            "\"{label}\" has no known unit, so distances may not be metres; give one, as in \
             --distance \"{label} [km/h]\""
        )),
    }
    (computed(integrate(speed, time_s), speed.unit().map_or("", |_| "m")), phrase)
}

fn from_path(path: &MapPath, time_s: &[f64]) -> (Distance, String) {
    let phrase = format!("distance along the path of {}", path.source);
    (computed(path.lengths(time_s), path.unit), phrase)
}

fn computed(values: Vec<f64>, unit: &str) -> Distance {
    Distance { name: "distance".to_owned(), unit: unit.to_owned(), values }
}

fn in_metres(distance: &Field) -> Option<Vec<f64>> {
    let size = distance.unit()?.size;
    Some(distance.numbers.values.iter().map(|value| value * size).collect())
}

/// How many metres one unit of `distance` is, given the same distance in `metres`. It is the median
/// over short steps, so spikes, dropouts and new laps do not change it.
fn size_of_unit(distance: &[f64], metres: &[f64], time_s: &[f64]) -> f64 {
    let mut distance = distance.to_vec();
    find_spikes(&distance, time_s).into_iter().for_each(|row| distance[row] = f64::NAN);
    let mut rows = (0..time_s.len()).filter(|&row| (distance[row] + metres[row]).is_finite());
    let (mut from, mut steps) = (rows.next().unwrap_or(0), Vec::new());
    for row in rows {
        let (units, metres) = (distance[row] - distance[from], metres[row] - metres[from]);
        if (time_s[row] - time_s[from]).abs() >= COMPARED_STEP_S && units != 0.0 {
            steps.extend((units > 0.0 && metres > 0.0).then_some((metres / units, units)));
            from = row;
        }
    }
    // Weighted by distance, because the steps of a run that stands still are only noise.
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut below_half = steps.iter().map(|(_, units)| units).sum::<f64>() / 2.0;
    let median = steps.iter().find(|(_, units)| {
        below_half -= units;
        below_half <= 0.0
    });
    median.map_or(f64::NAN, |(size, _)| *size)
}

fn unit_of_size(size: f64, candidates: &[&str], tolerance: f64) -> Option<&'static str> {
    let mut units = candidates.iter().filter_map(|symbol| Unit::parse(symbol));
    units.find(|unit| (size / unit.size - 1.0).abs() <= tolerance).map(|unit| unit.symbol)
}

/// Integrates by trapezoids, in metres if the speed has a unit.
fn integrate(speed: &Field, time_s: &[f64]) -> Vec<f64> {
    let (speeds, size) = (&speed.numbers.values, speed.unit().map_or(1.0, |unit| unit.size));
    let mut distance = vec![f64::NAN; time_s.len()];
    let mut previous: Option<usize> = None;
    for row in (0..time_s.len()).filter(|&row| speeds[row].is_finite()) {
        distance[row] = previous.map_or(0.0, |before| {
            let mean_speed = speeds[before].midpoint(speeds[row]) * size;
            distance[before] + mean_speed * (time_s[row] - time_s[before]).max(0.0)
        });
        previous = Some(row);
    }
    distance
}
