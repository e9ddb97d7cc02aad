//! Files of several laps.

use super::*;

/// Laps of the given seconds and metres at 10 Hz. `line` gets the lap's place, the time and distance
/// within the lap, and the time and distance since the start.
fn session(
    header: &str,
    laps: &[(u32, f64)],
    line: impl Fn(usize, [f64; 4]) -> String,
) -> Arc<Telemetry> {
    let (mut text, mut start_s, mut start_m) = (header.to_owned(), 0.0, 0.0);
    for (lap, &(seconds, metres)) in laps.iter().enumerate() {
        for tenth in 0..seconds * 10 {
            let s = f64::from(tenth) / 10.0;
            let m = metres * s / f64::from(seconds);
            text += &format!("\n{}", line(lap, [s, m, start_s + s, start_m + m]));
        }
        (start_s, start_m) = (start_s + f64::from(seconds), start_m + metres);
    }
    read(text)
}

const LAPS: [(u32, f64); 4] = [(22, 1000.0), (20, 1000.0), (21, 1000.0), (8, 400.0)];

fn numbers_and_default(telemetry: &Arc<Telemetry>) -> (Vec<i64>, Option<i64>) {
    (telemetry.laps.iter().map(|lap| lap.number).collect(), against_itself(telemetry).a.lap)
}

#[test]
fn resets_of_time_or_distance_start_laps_counted_from_one() {
    for (time, distance) in [(0, 1), (0, 3), (2, 1)] {
        let telemetry =
            session("time,distance", &LAPS, |_, at| format!("{},{}", at[time], at[distance]));
        assert_eq!(numbers_and_default(&telemetry), (vec![1, 2, 3, 4], Some(2)));
    }
}

#[test]
fn a_lap_column_gives_the_numbers() {
    let telemetry = session("time,distance,Lap #", &LAPS, |lap, [_, _, s, m]| match lap {
        3 => format!("{s},{m},"),
        _ => format!("{s},{m},{}", lap + 7),
    });
    assert_eq!(numbers_and_default(&telemetry), (vec![7, 8, 9], Some(8)));
}

#[test]
fn a_lap_column_that_never_changes_does_not_hide_resets() {
    let telemetry = session("time,distance,lap", &LAPS, |_, [s, m, ..]| format!("{s},{m},5"));
    assert_eq!(numbers_and_default(&telemetry), (vec![1, 2, 3, 4], Some(2)));
}

#[test]
fn a_lap_number_that_changes_late_makes_no_extra_laps() {
    let telemetry = session("time,distance,lap", &LAPS, |lap, [s, m, ..]| {
        format!("{s},{m},{}", if s < 0.15 { lap.max(1) } else { lap + 1 })
    });
    assert_eq!(numbers_and_default(&telemetry), (vec![1, 2, 3, 4], Some(2)));
}

#[test]
fn a_lap_time_that_lingers_makes_no_extra_laps() {
    let telemetry = session("lap_time,distance,lap", &LAPS[..3], |lap, [s, m, ..]| {
        format!("{},{m},{}", if s < 1.5 { s + 21.0 } else { s }, lap + 4)
    });
    assert_eq!(numbers_and_default(&telemetry), (vec![4, 5, 6], Some(5)));
}

#[test]
fn a_lap_that_is_cut_just_short_does_not_win() {
    let laps = [(100, 1000.0), (98, 960.0)];
    let telemetry = session("time,distance", &laps, |_, [s, m, ..]| format!("{s},{m}"));
    assert_eq!(numbers_and_default(&telemetry).1, Some(1));
}

#[test]
fn a_dip_is_not_a_new_lap() {
    let telemetry = read("time,distance\n0,0\n1,10\n2,20\n3,12\n4,30\n5,40\n6,50\n");
    assert_eq!(telemetry.laps.len(), 1);
}
