//! The distance in metres: from its own column, from speed, or along the path.

use tickscope_run::{
    telemetry::{Distance, Lap},
    units::convert_to_metres,
};

use super::{
    choose::DistanceColumn,
    faults,
    field::Field,
    motion::integrate,
    position::{MapPath, apart},
    question::LapFileProblem,
    warnings::Warnings,
};

/// The distance, and a phrase that says where it came from.
pub fn read(
    fields: &[Field],
    column: DistanceColumn,
    path: Option<&MapPath>,
    time_s: &[f64],
    warnings: &mut Warnings,
) -> Result<(Distance, String), LapFileProblem> {
    Ok(match (column, path) {
        (DistanceColumn::Written(index), _) => written(&fields[index]),
        (DistanceColumn::FromSpeed(index), _) => from_speed(&fields[index], path, time_s, warnings),
        (DistanceColumn::FromPath, Some(path)) => {
            let phrase = format!("distance along the path of {}", path.source);
            (computed(path.lengths(time_s), path.unit), phrase)
        }
        // The only rows with a position were left out.
        (DistanceColumn::FromPath, None) => return Err(LapFileProblem::TooFewRows),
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

fn written(field: &Field) -> (Distance, String) {
    let mut values = field.numbers.values.clone();
    let phrase = match field.heading.unit.as_str() {
        "" => format!("distance from \"{}\", which has no unit", field.label),
        unit => format!("distance from \"{}\" in {unit}", field.label),
    };
    let unit = convert_to_metres(&mut values, &field.heading.unit);
    (Distance { name: field.heading.name.clone(), unit, values }, phrase)
}

fn from_speed(
    speed: &Field,
    path: Option<&MapPath>,
    time_s: &[f64],
    warnings: &mut Warnings,
) -> (Distance, String) {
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
    let (unit, size) = speed.unit().map_or(("", 1.0), |unit| ("m", unit.size));

    // The speed during a pause in the log is not known, but the positions show how far it went.
    let (pause_s, points) =
        (faults::pause_s(time_s), path.filter(|it| it.unit == unit).map(|it| &it.points));
    let (mut logged_s, mut skipped) = (time_s.to_vec(), vec![0.0; time_s.len()]);
    let mut paused_s = 0.0;
    for row in 1..time_s.len() {
        skipped[row] = skipped[row - 1];
        if time_s[row] - time_s[row - 1] > pause_s {
            paused_s += time_s[row] - time_s[row - 1];
            let ends = points.map(|points| [points[row - 1], points[row]]);
            // `max` turns a missing position into 0.
            skipped[row] += ends.map_or(0.0, |[a, b]| apart(a, b).max(0.0));
        }
        logged_s[row] -= paused_s;
    }
    let logged = integrate(&speed.numbers.values, &logged_s);
    let values = logged.iter().zip(skipped).map(|(logged, skipped)| logged * size + skipped);
    (computed(values.collect(), unit), phrase)
}

fn computed(values: Vec<f64>, unit: &str) -> Distance {
    Distance { name: "distance".to_owned(), unit: unit.to_owned(), values }
}
