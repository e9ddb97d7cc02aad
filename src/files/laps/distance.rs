//! The distance column in metres, or one made from speed.

use super::{
    columns::{self, DistanceColumn},
    field::Field,
};
use crate::analysis::{
    spikes::find_spikes,
    telemetry::Distance,
    units::{Unit, convert_to_metres},
};

/// How far distance and integrated speed may differ and still confirm a unit.
const CONFIRMS: std::ops::Range<f64> = 0.85..1.15;

/// The distance, and a phrase that says where it came from.
pub fn read(
    fields: &[Field],
    column: DistanceColumn,
    time_s: &[f64],
    lap_numbers: Option<&[f64]>,
    warnings: &mut Vec<String>,
) -> (Distance, String) {
    match column {
        DistanceColumn::Written(index) => {
            written(&fields[index], columns::speed(fields), time_s, warnings)
        }
        DistanceColumn::FromSpeed(index) => {
            from_speed(&fields[index], time_s, lap_numbers, warnings)
        }
    }
}

fn written(
    field: &Field,
    speed: Option<&Field>,
    time_s: &[f64],
    warnings: &mut Vec<String>,
) -> (Distance, String) {
    let mut values = field.numbers.values.clone();
    let mut unit = field.heading.unit.as_str();
    if unit.is_empty() {
        unit = speed.and_then(|speed| unit_by_speed(&values, speed, time_s)).unwrap_or("");
        if !["", "m"].contains(&unit) {
            warnings.push(format!(
                "\"{}\" has no unit, and the speed shows it to be {unit}",
                field.label
            ));
        }
    }
    let phrase = match unit {
        "" => format!("distance from \"{}\", which has no unit", field.label),
        unit => format!("distance from \"{}\" in {unit}", field.label),
    };
    let unit = convert_to_metres(&mut values, unit);
    (Distance { name: field.heading.name.clone(), unit, values }, phrase)
}

fn unit_by_speed(distance: &[f64], speed: &Field, time_s: &[f64]) -> Option<&'static str> {
    let mut metres = integrate(speed, speed.unit()?.size, time_s, None);
    let mut distance = distance.to_vec();
    find_spikes(&distance, time_s).into_iter().for_each(|row| distance[row] = f64::NAN);
    let [metres, units] = [&mut metres, &mut distance].map(|values| {
        values.retain(|value| value.is_finite());
        values.windows(2).map(|pair| (pair[1] - pair[0]).max(0.0)).sum::<f64>()
    });
    (["m", "km", "ft", "mi"].into_iter().filter_map(Unit::parse))
        .find(|unit| CONFIRMS.contains(&(units * unit.size / metres)))
        .map(|unit| unit.symbol)
}

fn from_speed(
    speed: &Field,
    time_s: &[f64],
    lap_numbers: Option<&[f64]>,
    warnings: &mut Vec<String>,
) -> (Distance, String) {
    let label = &speed.label;
    let (unit, size) = speed.unit().map_or(("", 1.0), |unit| ("m", unit.size));
    warnings.push(format!("distance is integrated from the speed in \"{label}\", and may drift"));
    if unit.is_empty() {
        warnings.push(format!(
            "\"{label}\" has no known unit, so distances may not be metres; give one, as in \
             --distance \"{label} [km/h]\""
        ));
    }
    let distance = Distance {
        name: "distance".to_owned(),
        unit: unit.to_owned(),
        values: integrate(speed, size, time_s, lap_numbers),
    };
    (distance, format!("distance integrated from \"{label}\""))
}

/// By trapezoids, from 0 again at every lap so that drift does not pile up.
fn integrate(speed: &Field, size: f64, time_s: &[f64], lap_numbers: Option<&[f64]>) -> Vec<f64> {
    let speeds = &speed.numbers.values;
    let mut distance = vec![f64::NAN; time_s.len()];
    let mut previous: Option<usize> = None;
    for row in (0..time_s.len()).filter(|&row| speeds[row].is_finite()) {
        let same_lap = |&before: &usize| {
            let renumbered = lap_numbers.is_some_and(|laps| (laps[row] - laps[before]).abs() > 0.0);
            time_s[row] >= time_s[before] && !renumbered
        };
        distance[row] = previous.filter(same_lap).map_or(0.0, |before| {
            let mean_speed = speeds[before].midpoint(speeds[row]) * size;
            distance[before] + mean_speed * (time_s[row] - time_s[before])
        });
        previous = Some(row);
    }
    distance
}
