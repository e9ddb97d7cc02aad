//! Turns the columns of a logger's file into laps. The steps are here, in order.

use tickscope_run::telemetry::{Telemetry, TelemetrySource};

use super::{
    beacons, channels,
    choose::{self, DistanceColumn},
    columns, distance, faults,
    field::{self, Field},
    gate::Course,
    lap_times::LapTimer,
    late_clock, loggers, order,
    position::{self, MapPath},
    question::{ColumnChoice, LapFileProblem},
    split, time,
    warnings::Warnings,
};

/// On failure, `fields` is left for the preview.
pub fn laps(
    name: String,
    fields: &mut Vec<Field>,
    preamble: &[Vec<String>],
    comments: &[String],
    choice: &ColumnChoice,
) -> Result<Telemetry, LapFileProblem> {
    let mut warnings = Warnings::default();
    let row_rate = loggers::complete_units(fields, preamble);
    position::tag_coordinates(fields);
    if columns::is_newest_first(fields, choice.time.as_deref()) {
        fields.iter_mut().for_each(|field| field.numbers.values.reverse());
        warnings.push("its rows are newest first, so they are read from the end".to_owned());
    }
    let lap_column = columns::lap(fields).map(|field| field.index);
    let context =
        choose::Context { row_rate, lap_column, has_beacons: beacons::has_beacons(preamble) };
    let chosen = choose::columns(fields, choice, context, &mut warnings)?;

    let mut time_s = time::seconds(&fields[chosen.time], chosen.time_unit);
    let [written, numbers] = [chosen.distance.written(), lap_column]
        .map(|index| Some(fields[index?].numbers.values.as_slice()));
    late_clock::run_on(&mut time_s, written, numbers);
    let kept = order::rows_to_keep(&time_s, written, numbers, &mut warnings);
    let time_s = field::only_rows(time_s, &kept);
    if time_s.len() < 2 {
        return Err(LapFileProblem::TooFewRows);
    }
    for field in fields.iter_mut() {
        field.numbers.values = field::only_rows(std::mem::take(&mut field.numbers.values), &kept);
    }

    let gps = position::gps(fields);
    let path = MapPath::of(fields, gps.as_ref());
    let (mut distance, distance_phrase) =
        distance::read(fields, chosen.distance, path.as_ref(), &time_s, &mut warnings)?;

    let course = path.as_ref().and_then(|path| Course::of(path, &time_s));
    let own_numbers = lap_column.map(|index| &fields[index]);
    let mut crossings_s = beacons::crossings(preamble, &time_s, course.as_ref().zip(gps.as_ref()));
    let cut = |crossings_s: &[f64], warnings: &mut Warnings| {
        let has_own_numbers = own_numbers.is_some_and(|field| field.trend().rises > 0);
        let counted = (!has_own_numbers && !crossings_s.is_empty())
            .then(|| beacons::lap_numbers(crossings_s, &time_s));
        let numbers = counted.as_ref().or(own_numbers.map(|field| &field.numbers.values));
        split::laps(&time_s, &distance.values, numbers.map(Vec::as_slice), warnings)
    };
    let mut laps = cut(&crossings_s, &mut warnings);
    if laps.len() == 1
        && crossings_s.is_empty()
        && let Some((found_s, place)) = course.and_then(|course| course.find_laps())
    {
        warnings.push(format!("it marks no laps, so they are timed at {place}"));
        laps = cut(&found_s, &mut warnings);
        crossings_s = found_s;
    }
    // A distance that is integrated from speed stands still when the clock does.
    let motion = match (chosen.distance, &path) {
        (DistanceColumn::FromSpeed(_), Some(path)) => &path.lengths(&time_s),
        (DistanceColumn::FromSpeed(speed), None) => &fields[speed].numbers.values,
        _ => &distance.values,
    };
    faults::mark(&mut laps, &time_s, &distance.values, motion);
    if chosen.distance.written().is_none() {
        distance::restart_at_laps(&mut distance.values, &laps);
    }

    let used = [Some(chosen.time), chosen.distance.written()];
    let mut fields = std::mem::take(fields);
    fields.retain(|field| !used.contains(&Some(field.index)));
    LapTimer::new(&time_s, &distance.values).time_laps(&mut laps, &crossings_s, &fields, comments);
    let (channels, flags) = channels::channels_and_flags(fields);
    let source = TelemetrySource::LapFile {
        columns: format!("{}, {distance_phrase}", chosen.time_phrase),
        distance_choice: choice.distance.clone(),
        unchecked_guess: warnings.unchecked_guess,
    };
    Ok(Telemetry {
        name,
        source,
        time_s,
        distance: Some(distance),
        laps,
        channels,
        flags,
        actions: Vec::new(),
        gps,
        is_partial: false,
        warnings: warnings.all,
    })
}
