//! Files that leave something unsaid: the clock, the distance, a unit or the order of the rows.

use super::*;

fn rows(count: u32, line: impl Fn(f64) -> String) -> String {
    (0..count).map(|row| format!("\n{}", line(f64::from(row)))).collect()
}

/// The latitude of a point that many metres north of 48°.
fn north(metres: f64) -> f64 {
    48.0 + metres / 111_195.0
}

#[track_caller]
fn assert_lap(telemetry: &Arc<Telemetry>, metres: f64, seconds: f64) {
    let side = against_itself(telemetry).a;
    let is_near =
        (side.travel.length() - metres).abs() < 0.1 && (side.time_s() - seconds).abs() < 1e-3;
    assert!(is_near, "{}", side.description());
}

fn unchecked_guess(telemetry: &Telemetry) -> Option<&str> {
    let TelemetrySource::LapFile { unchecked_guess, .. } = &telemetry.source else { panic!() };
    unchecked_guess.as_deref()
}

#[test]
fn a_name_counts_only_as_a_whole_word() {
    let data = rows(11, |s| format!("{s},{},{},5", 50.0 + s, 2.0 + s));
    for speed in ["speed_meters_per_sec", "nominalSpeed [m/s]", "Speed (metres/second)"] {
        assert_lap(&read(format!("time,fuel_level,distortion,{speed}{data}")), 50.0, 10.0);
    }
}

#[test]
fn coordinates_settle_a_missing_unit() {
    for (per_mps, unit) in [(1.0, "m/s"), (3.6, "km/h"), (2.236_936, "mph"), (1.943_844, "kn")] {
        let data = rows(11, |s| format!("{s},{},11,{}", north(30.0 * s), 30.0 * per_mps));
        let telemetry = read(format!("time,lat,lon,speed{data}"));
        assert_lap(&telemetry, 300.0, 10.0);
        assert_eq!((&*telemetry.channels[2].unit, unchecked_guess(&telemetry)), (unit, None));
    }
    let data = rows(11, |s| format!("{s},{},11,{}", north(30.0 * s), 0.03 * s));
    assert_lap(&read(format!("time,lat,lon,distance{data}")), 300.0, 10.0);
}

#[test]
fn a_guess_that_nothing_confirms_is_kept_for_the_window_to_ask() {
    let data = rows(11, |s| format!("{s},{},36", 10.0 * s));
    assert!(
        unchecked_guess(&read(format!("time,other,speed{data}")))
            .unwrap()
            .contains("no known unit")
    );
    assert!(unchecked_guess(&read(format!("time,dist_rear,other{data}"))).is_some());
    assert_eq!(unchecked_guess(&read(format!("time,dist_rear,speed_kmh{data}"))), None);
}

#[test]
fn distance_comes_from_the_path_if_nothing_else_gives_it() {
    let data = rows(6, |s| format!("{s},{},1,{}", 6.0 * s, 8.0 * s));
    assert_lap(&read(format!("t,x,y,z{data}")), 50.0, 5.0);
    assert_lap(
        &read(format!("t,Body World Pos X,Body World Pos Y,Body World Pos Z{data}")),
        50.0,
        5.0,
    );
    assert!(
        read_with(format!("t,Wheel Pos X,Wheel Pos Y,Wheel Pos Z{data}"), &Default::default())
            .is_err()
    );

    // It stands for 10 s while the fix wanders by a metre, and then drives for 5 s.
    let metres = |row: f64| if row < 100.0 { row % 2.0 } else { 2.0 * (row - 100.0) };
    let data = rows(151, |row| format!("{},{},11", row / 10.0, north(metres(row))));
    assert_lap(&read(format!("t,latitude,longitude{data}")), 100.0, 15.0);
}

#[test]
fn rows_without_a_clock_get_a_rate_from_the_logger_or_the_flag() {
    let data = rows(121, |row| format!("45,{},{},11", row / 120.0, north(0.75 * row)));
    assert_lap(&read(format!("Speed,LapDistPct,Lat,Lon{data}")), 90.0, 2.0);

    let other = format!("speed_mps,a,b,c{data}");
    let error = read_with(&other, &ColumnChoice::default()).unwrap_err();
    assert!(
        error.to_string().contains("\"row [60 Hz]\"") && error.preview.unwrap().offers_a_pair()
    );
    let choice = ColumnChoice { time: Some("row [20 Hz]".into()), distance: None };
    assert_lap(&read_with(other, &choice).unwrap().into(), 270.0, 6.0);
}

#[test]
fn a_vbo_file_is_cut_at_its_start_line() {
    // From 10 s before midnight, on a circle of 400 m at 5° west, with 20.5 s for a lap.
    let minutes = |s: f64| {
        let (sin, cos) = ((s - 3.25) / 20.5 * std::f64::consts::TAU).sin_cos();
        [60.0 * north(63.662 * sin), 60.0 * (5.0 + 63.662 * cos / 74_404.0)]
    };
    let data = rows(500, |row| {
        let ([north, west], s) = (minutes(row / 10.0), row / 10.0);
        let clock = if s < 10.0 { 235_950.0 + s } else { s - 10.0 };
        format!("009 {clock:09.2} +{north:011.6} +{west:012.6} 070.244 ")
    });
    let [north, west] = minutes(3.25);
    let telemetry = read(format!(
        "File created on 02/03/2024 @ 23:59\n\n[header]\ntime\nvelocity kmh\n\n[laptiming]\n\
         Start   +{west} +{north} +{west} +2879.9 Start / Finish\n\n[column names]\n\
         sats time lat long velocity\n\n[comments]\nLogged at 10 Hz by a box on the dash\n\n[data]{data}"
    ));
    assert_lap(&telemetry, 400.0, 20.5);
    assert_eq!(telemetry.laps.len(), 4);
    assert!((telemetry.gps.as_ref().unwrap().longitude[0] + 5.0).abs() < 0.001);
}

#[test]
fn spaces_separate_cells_and_an_ambiguous_header_is_refused() {
    let data = rows(11, |s| format!("  {s:4.1}   {:6.3} ", 0.02 * s));
    for header in ["time dist_km", "# time [s]  distance (km)", "\"lap time\" dist\n[s] [km]"] {
        assert_lap(&read(format!("{header}{data}")), 200.0, 10.0);
    }
    let error = read_with(format!("lap time distance{data}"), &ColumnChoice::default());
    assert!(error.unwrap_err().to_string().contains("3 words over 2 columns"));
}

#[test]
fn newest_first_is_read_from_the_end_but_a_countdown_is_not() {
    let data = rows(11, |row| format!("{},{}", 10.0 - row, (10.0 - row).powi(2)));
    let telemetry = read(format!("time,distance{data}"));
    assert_eq!(against_itself(&telemetry).a.travel.time_at(9.0), 3.0);
    assert!(telemetry.warnings[0].contains("newest first"));

    let countdown = rows(11, |row| format!("{},{row}", 10.0 - row));
    assert!(read_with(format!("time,distance{countdown}"), &ColumnChoice::default()).is_err());
}

#[test]
fn where_the_game_went_back_the_later_rows_win() {
    // It crawls from `back_s` until 20 s, goes back to `back_s`, and does better.
    for back_s in [4.0, 17.0] {
        let crawl = |s: f64| 10.0 * s.min(back_s) + (s - back_s).max(0.0);
        let before = rows(41, |row| format!("{},{}", row / 2.0, crawl(row / 2.0)));
        let after = rows(61 - 2 * back_s as u32, |row| {
            format!("{},{}", back_s + row / 2.0, 10.0 * back_s + 5.0 * row)
        });
        let telemetry = read(format!("time,distance{before}{after}"));
        assert_eq!(telemetry.time_s, (0..61).map(|row| f64::from(row) / 2.0).collect::<Vec<_>>());
        assert_eq!(against_itself(&telemetry).a.travel.time_at(180.0), 18.0);
        assert!(telemetry.warnings[0].ends_with("rows that the game undid by going back in time"));
    }
}

#[test]
fn going_back_across_the_line_undoes_the_start_of_the_next_lap() {
    let part = |lap: u32, from: f64, count| {
        rows(count, |s| format!("{lap},{},{}", from + s, 10.0 * (from + s)))
    };
    let parts = [part(1, 0.0, 20), part(2, 0.0, 4), part(1, 12.0, 8), part(2, 0.0, 20)];
    let telemetry = read(format!("lap,time,distance{}", parts.concat()));
    let laps: Vec<_> = telemetry.laps.iter().map(|lap| (lap.number, lap.rows.clone())).collect();
    assert_eq!(laps, [(1, 0..20), (2, 20..40)]);
}

#[test]
fn reading_reports_progress_and_stops_when_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lap.csv");
    std::fs::write(&path, format!("time,distance{}", rows(9, |s| format!("{s},{s}")))).unwrap();
    let progress = Progress::default();
    read_laps(&path, &ColumnChoice::default(), &progress).unwrap();
    assert_eq!(progress.fraction(), 1.0);
    progress.cancel();
    let error = read_laps(&path, &ColumnChoice::default(), &progress).unwrap_err();
    assert!(error.to_string().ends_with("cancelled"), "{error}");
}
