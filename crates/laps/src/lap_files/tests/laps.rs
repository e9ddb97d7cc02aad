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

/// Each lap's number, kind and time in milliseconds.
fn lap_list(telemetry: &Arc<Telemetry>) -> Vec<(i64, String, i64)> {
    let row = |lap: &LapRow| (lap.number, lap.kind.name(), (1e3 * lap.time_s).round() as i64);
    against_itself(telemetry).a.laps.laps.iter().map(row).collect()
}

fn times_ms(telemetry: &Arc<Telemetry>) -> Vec<i64> {
    lap_list(telemetry).into_iter().map(|(_, _, time_ms)| time_ms).collect()
}

#[test]
fn a_missed_beacon_makes_a_double_and_the_true_laps_stay_complete() {
    let laps = [(9, 300.0), (44, 2000.0), (21, 1000.0), (20, 1000.0), (8, 400.0)];
    let telemetry =
        session("time,distance,lap", &laps, |lap, [_, m, s, _]| format!("{s},{m},{}", lap + 1));
    let kinds: Vec<String> = lap_list(&telemetry).into_iter().map(|(_, kind, _)| kind).collect();
    assert_eq!(kinds, ["partial", "double", "complete", "complete", "partial"]);
    let comparison = against_itself(&telemetry);
    assert_eq!(comparison.a.laps.two_best(), Some([4, 3]));
    assert!(comparison.a.description().contains("lap 4: 1,000 in 20.000 s"));
    assert!(comparison.warnings[0].contains("lap 2 is a double"));
}

#[test]
fn one_half_lap_does_not_make_the_others_doubles() {
    let laps = [(20, 1000.0), (10, 500.0), (21, 1000.0)];
    let telemetry = session("time,distance", &laps, |_, [s, m, ..]| format!("{s},{m}"));
    assert_eq!(against_itself(&telemetry).a.laps.two_best(), Some([1, 3]));
}

#[test]
fn beacons_cut_laps_and_count_from_the_start_of_the_file() {
    for beacons in ["22.04,42.02,63", "\"22.04, 42.02, 63\"", "\"22,04 42,02 63\""] {
        let header = format!("Beacon Markers,{beacons}\ntime,speed_mps");
        let telemetry = session(&header, &LAPS, |_, [_, _, s, _]| format!("{},50", 500.0 + s));
        assert_eq!(times_ms(&telemetry), [22_040, 19_980, 20_980, 7_900], "{beacons}");
    }
}

#[test]
fn a_lap_runs_from_line_to_line_between_its_samples() {
    // 100 m at 9.6 m/s takes 10.417 s, and is sampled once a second.
    let lap_s = 100.0 / 9.6;
    let rows = |line: &dyn Fn(f64) -> String| (0..36).map(|s| line(s.into())).collect::<String>();
    let running_clock = rows(&|s| format!("\n{s},{}", 9.6 * s % 100.0));
    let lap_clock = rows(&|s| format!("\n{},{}", s % lap_s, 9.6 * s % 100.0));
    for data in [running_clock, lap_clock] {
        assert_eq!(times_ms(&read(format!("time,distance{data}")))[..3], [10_417; 3]);
    }
}

#[test]
fn the_loggers_own_lap_time_wins_if_the_rows_agree_with_it() {
    let own_s = [21.96, 20.03, 35.0, 0.0];
    for (name, lag, per_second) in
        [("LastLapTime", 1, 1.0), ("iLastTime", 1, 1e3), ("Lap Time", 0, 1.0)]
    {
        let telemetry =
            session(&format!("time,distance,{name}"), &LAPS, |lap, [s, m, run_s, _]| {
                // The column changes a second late.
                let shown =
                    lap.checked_sub(lag + usize::from(s < 1.0)).map_or(0.0, |lap| own_s[lap]);
                format!("{run_s},{m},{}", shown * per_second)
            });
        assert_eq!(times_ms(&telemetry)[..3], [21_960, 20_030, 21_000], "{name}");
    }
}

#[test]
fn a_last_lap_that_never_reached_the_line_does_not_win_by_a_row() {
    let laps = [(20, 1000.0), (20, 1000.0)];
    let telemetry = session("time,distance,last_lap", &laps, |lap, [s, m, ..]| {
        format!("{s},{m},{}", lap as f64 * 19.95)
    });
    assert_eq!(numbers_and_default(&telemetry).1, Some(1));
}

#[test]
fn the_loggers_numbers_stay_when_distance_resets_well_after_them() {
    let telemetry = session("time,distance,lap", &LAPS, |lap, [s, m, run_s, _]| {
        format!("{run_s},{m},{}", lap + 5 + usize::from(s > 16.0))
    });
    assert_eq!(numbers_and_default(&telemetry).0, [5, 6, 7, 8]);
}

#[test]
fn two_whole_laps_have_the_gap_in_lap_time_as_their_headline() {
    let laps = [(22, 1000.0), (20, 990.0), (8, 400.0)];
    let telemetry = session("time,distance", &laps, |_, [_, m, s, _]| format!("{s},{m}"));
    let against = |lap| {
        let options = Options { lap_a: Some(1), lap_b: Some(lap), ..Options::default() };
        compare(&telemetry, &telemetry, &options).unwrap().summary(&[])
    };
    assert_eq!(against(2).headline, "B is 2.000 s faster.");
    assert!(against(2).details[0].contains("to the -1.780 s over the distance"));
    assert!(against(3).headline.ends_with("faster over the distance that both cover."));
}

#[test]
fn a_distance_that_starts_elsewhere_gets_a_warning() {
    let [a, b] = [0, 150].map(|start| read(format!("t,dist_m\n0,{start}\n2,{}\n", start + 1000)));
    let comparison = compare(&a, &b, &Options::default()).unwrap();
    assert!(comparison.warnings[0].starts_with("B's distance starts at 150 m, and A's at 0 m."));
}
