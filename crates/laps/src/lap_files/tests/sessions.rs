//! Whole sessions with the faults that real logs have. Each must open on its true best lap.

use std::f64::consts::TAU;

use super::*;
use crate::compare::LapKind;

/// A row of a session that is driven at a steady speed in each lap.
#[derive(Clone, Copy)]
struct Row {
    lap: usize,
    /// Since the line.
    s: f64,
    m: f64,
    /// Since the start.
    session_s: f64,
    mps: f64,
    /// The share of the lap that is done.
    done: f64,
    /// The time of the lap before.
    last_lap_s: f64,
}

/// Laps of the given seconds and metres, at four rows a second.
fn session(header: &str, laps: &[(f64, f64)], line: impl Fn(Row) -> String) -> String {
    let (mut text, mut start_s, mut last_lap_s) = (header.to_owned(), 0.0, 0.0);
    for (lap, &(seconds, metres)) in (1..).zip(laps) {
        for s in (0..(seconds * 4.0) as u32).map(|row| f64::from(row) / 4.0) {
            let (done, mps, session_s) = (s / seconds, metres / seconds, start_s + s);
            let row = line(Row { lap, s, m: mps * s, session_s, mps, done, last_lap_s });
            text.extend(["\n", &row]);
        }
        (start_s, last_lap_s) = (start_s + seconds, seconds);
    }
    text
}

const LAPS: [(f64, f64); 5] =
    [(32.0, 800.0), (31.0, 800.0), (30.0, 800.0), (33.0, 800.0), (9.0, 200.0)];

/// Checks the default lap's number, time and length.
#[track_caller]
fn check(text: &str, (lap, seconds, length): (i64, f64, f64)) -> Comparison {
    let comparison = against_itself(&read(text));
    let side = &comparison.a;
    let found = side.laps.lap(lap).filter(|_| side.lap == Some(lap));
    let is_right = found.is_some_and(|found| {
        (found.time_s - seconds).abs() < 0.02 && (found.length / length - 1.0).abs() < 0.015
    });
    assert!(is_right, "{} {:#?}", side.description(), comparison.warnings);
    comparison
}

fn kind(comparison: &Comparison, lap: i64) -> String {
    comparison.a.laps.lap(lap).unwrap().kind.name()
}

/// The latitude and longitude on a circle of 800 m, whose line is at 48° north and 11° east.
fn on_circle(done: f64) -> [f64; 2] {
    let ((sin, cos), radius) = ((done * TAU).sin_cos(), 800.0 / TAU);
    [48.0 + radius * sin / 111_195.0, 11.0 + radius * (1.0 - cos) / 74_404.0]
}

#[test]
fn a_lap_clock_that_resets_after_the_line_gives_true_lap_times() {
    type Clock = fn(Row) -> f64;
    let runs_on: Clock = |row| if row.s < 1.5 { row.last_lap_s + row.s } else { row.s };
    let holds: Clock = |row| if row.s < 1.5 && row.lap > 1 { row.last_lap_s } else { row.s };
    for clock in [runs_on, holds] {
        for (header, has_session_clock) in [
            ("Lap,LapDist,LapCurrentLapTime,Speed,SessionTime", true),
            ("Lap,LapDist,LapCurrentLapTime,Speed,Fuel", false),
            ("Lap,A,LapCurrentLapTime,Speed,Fuel", false),
            ("A,LapDist,LapCurrentLapTime,Speed,Fuel", false),
        ] {
            let text = session(header, &LAPS, |row| {
                let last = if has_session_clock { 100.0 + row.session_s } else { 5.0 };
                format!("{},{},{},{},{last}", row.lap, row.m, clock(row), row.mps)
            });
            let laps = check(&text, (3, 30.0, 800.0)).a.laps.laps;
            let times_s: Vec<f64> = laps.iter().map(|lap| lap.time_s.round()).collect();
            assert_eq!(times_s[..4], [32.0, 31.0, 30.0, 33.0], "{header}");
        }
    }
}

#[test]
fn a_few_wild_times_do_not_decide_the_unit() {
    for wild in [7e6, 1.7e9] {
        let text = session("lap,time,speed_kmh,dist_km", &LAPS, |row| {
            let s = row.session_s + if row.lap == 5 && row.s > 8.0 { wild } else { 0.0 };
            format!("{},{},{},{}", row.lap, s * 1e3, row.mps * 3.6, row.m / 1e3)
        });
        check(&text, (3, 30.0, 800.0));
    }
}

#[test]
fn speed_is_not_integrated_across_a_pause() {
    // RaceBox puts `lng` for `long`, and the satellites last.
    let header = "[header]\nvelocity kmh\n[laptiming]\nStart +2880.0 -660.0 +2880.0 -660.01\n\
                  [column names]\ntime lat lng velocity sats\n[data]";
    let text = session(header, &LAPS, |row| {
        let s = row.session_s + if (row.lap, row.s) > (2, 9.9) { 3_000.0 } else { 0.0 };
        let ([north, east], clock) =
            (on_circle(row.done), 1e5 + (s / 60.0).floor() * 100.0 + s % 60.0);
        format!("{clock:.2} {} {} {} 9", north * 60.0, -east * 60.0, row.mps * 3.6)
    });
    let comparison = check(&text, (3, 30.0, 800.0));
    assert_eq!(kind(&comparison, 2), "has a gap");
    assert!((comparison.a.laps.lap(2).unwrap().length - 800.0).abs() < 2.0);
}

#[test]
fn a_lap_whose_clock_stood_still_does_not_win() {
    // The clock of lap 2 misses 1.25 s, which takes only 4% off a distance that is integrated.
    for header in ["lap,lap_time,lap_distance,speed", "lap,lap_time,a,speed"] {
        let text = session(header, &LAPS, |row| {
            let lost_s = if row.lap == 2 { (row.s - 5.0).clamp(0.0, 1.25) } else { 0.0 };
            let ripple = if row.s % 0.5 == 0.0 { 0.1 } else { -0.1 };
            format!("{},{},{},{}", row.lap, row.s + 0.125 - lost_s, row.m, row.mps + ripple)
        });
        assert_eq!(kind(&check(&text, (3, 30.0, 800.0)), 2), "frozen", "{header}");
    }
}

#[test]
fn a_paused_game_and_a_coarse_clock_are_not_frozen() {
    let paused = session("time,distance,speed", &LAPS, |row| {
        let line = format!("{},{},{}", row.session_s, row.m, row.mps);
        vec![line; if row.s == 7.0 { 40 } else { 1 }].join("\n")
    });
    let coarse =
        session("time,distance", &LAPS, |row| format!("{},{}", row.session_s.floor(), row.m));
    for text in [paused, coarse] {
        let laps = against_itself(&read(text)).a.laps;
        assert!(laps.laps[..4].iter().all(|lap| lap.kind == LapKind::Complete), "{laps:?}");
    }
}

#[test]
fn a_lap_that_skips_a_part_of_the_course_does_not_win() {
    let laps = [LAPS[0], (12.0, 300.0), LAPS[2], LAPS[4]];
    let text = session("time,distance", &laps, |row| {
        format!(
            "{},{}",
            row.session_s,
            row.m + if row.lap == 2 && row.s > 8.0 { 500.0 } else { 0.0 }
        )
    });
    assert_eq!(kind(&check(&text, (3, 30.0, 800.0)), 2), "has a gap");
}

#[test]
fn laps_of_odd_lengths_do_not_win() {
    for (laps, best, odd) in [
        (
            &[
                (40.0, 760.0),
                (125.0, 3_020.0),
                (30.0, 800.0),
                (29.0, 660.0),
                (99.0, 2_200.0),
                (9.0, 90.0),
            ][..],
            3,
            "4 laps",
        ),
        (&[LAPS[0], (29.0, 1_000.0), LAPS[2], LAPS[3], LAPS[1]], 3, "too long"),
    ] {
        let text = session("time,lap,speed_mps", laps, |row| {
            format!("{},{},{}", row.session_s, row.lap, row.mps)
        });
        assert_eq!(kind(&check(&text, (best, 30.0, 800.0)), 2), odd);
    }
}

#[test]
fn the_clock_is_the_column_that_agrees_with_the_motion() {
    // `time` counts rows, and `fuel_used` rises but keeps no time.
    for header in ["n,fuel_used,px,py,speed,stamp_b", "time,fuel_used,px,py,speed,stamp_b"] {
        let text = session(header, &[(20.0, 60.0)], |row| {
            let (count, fuel) = (row.s * 4.0, row.s * row.s / 20.0);
            format!("{count},{fuel},{},{},3,{}", 0.6 * row.m, 0.8 * row.m, 70.0 + row.s)
        });
        let comparison = check(&text, (1, 19.75, 59.25));
        assert!(comparison.warnings[0].contains("took \"stamp_b\" for time"));
    }
}

#[test]
fn a_speed_for_each_frame_does_not_make_frames_seconds() {
    let text = session("frame,time,distance,speed", &[(20.0, 60.0)], |row| {
        format!("{},{},{},0.75", row.s * 4.0, row.s, row.m)
    });
    assert_eq!(check(&text, (1, 19.75, 59.25)).warnings, [""; 0]);
    let error = read_with(text.replace("time", "distance"), &ColumnChoice::default()).unwrap_err();
    assert!(error.to_string().contains("no column reads as time"), "{error}");
}

#[test]
fn a_column_that_disagrees_with_the_others_is_passed_over() {
    for (header, passed_over) in [
        ("time,lat,lon,speed_kmh,a,b", "speed_kmh"),
        ("time,lat,lon,speed_kmh,gps_speed_mps,b", "speed_kmh"),
        ("time,lat,lon,a,speed_mps,dist_m", "dist_m"),
    ] {
        let text = session(header, &[(30.0, 800.0)], |row| {
            let [north, east] = on_circle(row.done / 2.0);
            format!("{},{north},{east},{},{},{}", row.s, row.mps, row.mps / 2.0, row.m)
        });
        let warnings = check(&text, (1, 29.75, 396.7)).warnings;
        assert!(warnings[0].contains(&format!("\"{passed_over}\" does not agree")), "{warnings:?}");
    }
    let rivals = session("time,dist_a,dist_b,speed_mps", &[(30.0, 800.0)], |row| {
        format!("{},{},{},{}", row.s, 1.4 * row.m, row.m, row.mps)
    });
    check(&rivals, (1, 29.75, 793.3));
}

#[test]
fn two_sets_of_units_that_agree_are_both_named() {
    let text = session("time,distance,speed", &LAPS, |row| {
        format!("{},{},{}", row.session_s, row.m / 1e3, row.mps * 3.6)
    });
    let warning = &check(&text, (3, 30.0, 800.0)).warnings[0];
    assert!(warning.ends_with("and the other is --distance \"distance [mi]\"."), "{warning}");
    let choice = ColumnChoice { time: None, distance: Some("distance [mi]".into()) };
    let telemetry = read_with(text, &choice).unwrap();
    assert_eq!((&*telemetry.channels[0].unit, telemetry.warnings.len()), ("mph", 0));
}

#[test]
fn fastf1_has_km_h_and_tenths_of_a_metre_whichever_columns_are_kept() {
    for header in [
        "Time,Speed,X,Y,nGear",
        "Time,Speed,X,Y,a",
        "Time,Speed,a,b,nGear",
        "Time,a,X,Y,nGear,Speed",
    ] {
        let text = session(header, &[(30.0, 800.0)], |row| {
            let (kmh, [x, y]) = (row.mps * 3.6, [6.0 * row.m, 8.0 * row.m]);
            let last = if header.ends_with("Speed") { format!(",{kmh}") } else { String::new() };
            format!("0 days 00:00:{:06.3},{kmh},{x},{y},7{last}", row.s)
        });
        let telemetry = check(&text, (1, 29.75, 793.3)).a.telemetry;
        assert!(telemetry.channels.iter().all(|it| it.name != "X" || it.unit == "dm"), "{header}");
    }
}

#[test]
fn beacons_count_from_the_start_of_the_session_in_an_export_of_its_middle() {
    // The export covers 20 s to 110 s, and its clock may start at either 20 or 0.
    for (stated, first_s) in [
        ("Start Time,20.0,s", 20.0),
        ("Start Time,20.0,s", 0.0),
        ("Origin Time,20.0,s", 0.0),
        ("", 20.0),
    ] {
        let header = format!(
            "Format,MoTeC CSV File,,,{stated}\nBeacon Markers,32.0 63.01 93.0 126.0\n\nTime,Lap Time,Speed\ns,s,m/s"
        );
        let text = session(&header, &LAPS, |row| match row.session_s {
            s @ 20.0..=110.0 => format!("{},{},{}", s - 20.0 + first_s, row.s, row.mps),
            _ => String::new(),
        });
        assert!((check(&text, (3, 29.99, 800.0)).a.laps.laps[1].time_s - 31.01).abs() < 1e-9);
    }
}

#[test]
fn lap_times_in_comments_win_over_a_lap_number_that_lags() {
    let text = session("Time,Lap,Speed (m/s)", &LAPS, |row| {
        let comment = if (row.lap, row.s) == (4, 0.0) { "# Lap 3: 00:00:30.612\n" } else { "" };
        format!("{comment}{},{},{}", row.session_s, row.lap, row.mps)
    });
    check(&text, (3, 30.612, 800.0));
}

/// A course of 800 m with square corners. It starts with its longest straight, of 250 m.
fn on_course(m: f64) -> String {
    let corners = [
        [0.0, 0.0],
        [250.0, 0.0],
        [250.0, 150.0],
        [125.0, 150.0],
        [125.0, 100.0],
        [0.0, 100.0],
        [0.0, 0.0],
    ];
    let mut left = m.rem_euclid(800.0);
    for [from, to] in corners.array_windows::<2>() {
        let length = f64::hypot(to[0] - from[0], to[1] - from[1]);
        if left <= length {
            let [x, y] = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * left / length);
            return format!("{},{}", 48.0 + y / 111_195.0, 11.0 + x / 74_404.0);
        }
        left -= length;
    }
    unreachable!()
}

#[test]
fn a_session_that_marks_no_laps_is_cut_by_its_positions() {
    // The speed changes in the middle of the longest straight, and the log starts elsewhere.
    for start_m in [300.0, 550.0] {
        let laps = [(20.0, 800.0 - start_m), LAPS[0], LAPS[2], LAPS[1], (4.0, 100.0)];
        let text = session("time,lat,lon", &laps, |row| {
            let m = 125.0 + row.m + if row.lap == 1 { start_m } else { 0.0 };
            format!("{},{}", row.session_s, on_course(m))
        });
        let side = against_itself(&read(text)).a;
        assert!(
            side.lap == Some(3) && (side.time_s() - 30.0).abs() < 0.05,
            "{}",
            side.description()
        );
    }
    let from_line = session("time,lat,lon", &LAPS[..4], |row| {
        format!("{},{}", row.session_s, on_course(30.0 + row.m))
    });
    check(&from_line, (3, 30.0, 795.0));
    let once_round = session("time,lat,lon", &[LAPS[0], LAPS[4]], |row| {
        format!("{},{}", row.session_s, on_course(row.m))
    });
    assert_eq!(read(once_round).laps.len(), 1);
}

fn gpx(laps: &[(f64, f64)], between_laps: &str) -> String {
    let header = "<?xml version=\"1.0\"?>\n<gpx xmlns=\"http://www.topografix.com/GPX/1/1\">\
                  <metadata><time>2031-01-01T00:00:00Z</time></metadata>\
                  <wpt lat=\"1\" lon=\"2\"><name>Café, 1, 2</name></wpt><trk><trkseg>";
    let points = session(header, laps, |row| {
        let ([north, east], s) = (on_circle(row.done), row.session_s);
        format!(
            "{}<trkpt lon='{east}' lat=\"{north}\"><ele>5</ele>\n <time>2024-05-06T07:{:02}:{:06.3}+02:00</time>\
             <extensions><x:more><x:hr>140</x:hr></x:more></extensions></trkpt>",
            if row.s == 0.0 && row.lap > 1 { between_laps } else { "" },
            s as u32 / 60,
            s % 60.0
        )
    });
    points + "</trkseg></trk></gpx>\n"
}

#[test]
fn gpx_reads_the_same_however_it_was_saved() {
    let text = gpx(&LAPS[..4], "");
    let channels = check(&text, (3, 30.0, 800.0)).a.telemetry.channels.clone();
    assert!(channels.iter().any(|it| it.name == "hr") && channels.iter().any(|it| it.unit == "m"));
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        utf16,
        encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "").into_bytes(),
    ] {
        assert_eq!(read(bytes).channels, channels);
    }
}

#[test]
fn a_gpx_segment_is_a_lap_only_if_it_goes_round() {
    for between_laps in ["</trkseg><trkseg>", "</trkseg></trk><trk><trkseg>"] {
        let laps = [(9.0, 800.0), (8.0, 800.0)];
        assert_eq!(check(&gpx(&laps, between_laps), (2, 7.75, 775.0)).warnings, [""; 0]);
    }
    let paused = gpx(&LAPS[..1], "").replace("</trkpt>", "</trkpt></trkseg><trkseg>");
    check(&paused, (1, 31.75, 793.7));
}

#[test]
fn a_broken_gpx_file_says_what_is_wrong() {
    let text = gpx(&LAPS[..1], "");
    let cut = check(&text[..text.len() - 28], (1, 31.5, 787.5));
    assert!(cut.warnings[0].contains("cut short"));
    for (text, cause) in [
        (text.replace("time>", "desc>"), "no track points with a time"),
        (text.replacen("</ele>", "</eel>", 1), "its XML is broken after 0 track points"),
    ] {
        let message = read_with(text, &ColumnChoice::default()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_speed_has_the_unit_that_the_positions_show() {
    for (header, times_mps, unit) in [
        ("time,lat,lon,speed [km/h],a", 3.6, "km/h"),
        ("time,lat,lon,speed [km/h],a", 1.0, "m/s"),
        ("time,lat,lon,speed [km/h],dist_m", 1.0, "m/s"),
        ("time,lat,lon,speed [mph],a", 3.6, "km/h"),
        ("time,lat,lon,speed [m/s],a", 2.237, "mph"),
        ("time,lat,lon,speed [km/h],a", 1.4, ""),
    ] {
        let text = session(header, &[(30.0, 400.0)], |row| {
            let [north, east] = on_circle(row.done / 2.0);
            format!("{},{north},{east},{},{}", row.s, row.mps * times_mps, row.m)
        });
        let channels = check(&text, (1, 29.75, 396.7)).channels;
        let speed = channels.iter().find(|it| it.name == "speed").unwrap();
        assert_eq!(speed.unit, unit, "{header} {times_mps}");
    }
}

#[test]
fn columns_of_hemispheres_sign_the_coordinates() {
    for (header, row, expected) in [
        ("time,lat,N/S,lon,E/W", "Y,S,X,W", [-48.0, -11.0]),
        ("time,lat,N/S,lon,E/W", "Y,N,X,E", [48.0, 11.0]),
        ("time,lat,N/S,lon,E/W", "-Y,S,-X,W", [-48.0, -11.0]),
        ("time,lat,a,lon,b", "Y,n,X,w", [48.0, -11.0]),
        ("time,lat,lon,EW,NS", "Y,X,East,South", [-48.0, 11.0]),
        ("time,lat,lon,LatitudeRef,LongitudeRef", "Y,X,S,W", [-48.0, -11.0]),
        ("time,lat,lon,wind,tyre", "Y,X,W,S", [48.0, 11.0]),
    ] {
        let text = session(header, &[(30.0, 400.0)], |at| {
            let [north, east] = on_circle(at.done / 2.0).map(|it| it.to_string());
            format!("{},{}", at.s, row.replace('Y', &north).replace('X', &east))
        });
        let telemetry = check(&text, (1, 29.75, 396.7)).a.telemetry;
        assert_eq!(telemetry.gps.as_ref().unwrap().fix(0), expected, "{header} {row}");
    }
}
