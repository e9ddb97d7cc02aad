//! Turns the columns of a logger's file into laps. The steps are here, in order.

use super::{
    ColumnChoice, LapFileProblem, beacons, channels, columns, distance,
    field::{self, Field},
    lap_times::LapTimer,
    loggers, order,
    position::{self, MapPath},
    split, time,
    warnings::Warnings,
};
use crate::analysis::telemetry::{Telemetry, TelemetryOrigin};

/// On failure, `fields` is left for the preview.
pub fn read(
    name: String,
    fields: &mut Vec<Field>,
    preamble: &[Vec<String>],
    choice: &ColumnChoice,
) -> Result<Telemetry, LapFileProblem> {
    let mut warnings = Warnings::default();
    let row_rate = loggers::complete_units(fields, preamble);
    position::tag_coordinates(fields);
    if columns::is_newest_first(fields, choice.time.as_deref()) {
        fields.iter_mut().for_each(|field| field.numbers.values.reverse());
        warnings.push("its rows are newest first, so they are read from the end".to_owned());
    }
    let time_column = columns::time(fields, choice.time.as_deref(), row_rate, &mut warnings)?;
    let distance_column = columns::distance(fields, choice.distance.as_deref(), &mut warnings)?;
    let clock = time::read(fields, time_column, distance_column, &mut warnings)?;

    let lap_column = columns::lap(fields).map(|field| field.index);
    let [written, numbers] = [distance_column.written(), lap_column]
        .map(|index| Some(fields[index?].numbers.values.as_slice()));
    let kept = order::rows_to_keep(&clock.time_s, written, numbers, &mut warnings);
    let time_s = field::only_rows(clock.time_s, &kept);
    if time_s.len() < 2 {
        return Err(LapFileProblem::TooFewRows);
    }
    for field in fields.iter_mut() {
        field.numbers.values = field::only_rows(std::mem::take(&mut field.numbers.values), &kept);
    }

    let gps = position::gps(fields);
    let path = MapPath::of(fields, gps.as_ref());
    let (mut distance, distance_phrase) =
        distance::read(fields, distance_column, path.as_ref(), &time_s, &mut warnings)?;

    let lap_column = lap_column.map(|index| &fields[index]);
    let crossings_s = beacons::crossings(preamble, &time_s, gps.as_ref());
    let has_own_numbers = lap_column.is_some_and(|field| field.trend().rises > 0);
    let from_beacons = (!has_own_numbers && !crossings_s.is_empty())
        .then(|| beacons::lap_numbers(&crossings_s, &time_s));
    let lap_numbers = from_beacons.as_ref().or(lap_column.map(|field| &field.numbers.values));
    let mut laps =
        split::laps(&time_s, &distance.values, lap_numbers.map(Vec::as_slice), &mut warnings);
    if distance_column.written().is_none() {
        distance::restart_at_laps(&mut distance.values, &laps);
    }

    let used = [Some(time_column), distance_column.written()];
    let mut fields = std::mem::take(fields);
    fields.retain(|field| !used.contains(&Some(field.index)));
    LapTimer::new(&time_s, &distance.values).time_laps(&mut laps, &crossings_s, &fields);
    let (channels, flags) = channels::channels_and_flags(fields);
    let source = TelemetryOrigin::Log {
        columns: format!("{}, {distance_phrase}", clock.phrase),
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
        warnings: warnings.all,
    })
}
