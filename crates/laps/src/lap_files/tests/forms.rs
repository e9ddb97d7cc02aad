//! One lap, written in every form, must give the same splits as the plain form.

use super::*;

/// The lap takes 70 s and speeds up evenly, so that integrating its speed is exact.
#[derive(Clone, Copy)]
struct Row {
    index: usize,
    s: f64,
    m: f64,
    mps: f64,
}

fn file(header: &str, line: impl Fn(Row) -> String) -> String {
    let rows = (0..=280).map(|index| {
        let s = index as f64 / 4.0;
        line(Row { index, s, m: 16.0 * s + s * s / 4.0, mps: 16.0 + s / 2.0 }) + "\n"
    });
    format!("{header}\n{}", rows.collect::<String>())
}

fn clean() -> String {
    file("time,distance,speed", |row| format!("{},{},{}", row.s, row.m, row.mps))
}

fn minutes(s: f64) -> String {
    format!("{:02}:{:06.3}", s as u32 / 60, s % 60.0)
}

/// Against a steady lap that is sampled at another rate.
#[track_caller]
fn assert_same_splits(bytes: impl AsRef<[u8]>) -> Comparison {
    let steady = read("time_s,distance\n0,0\n35,1172.5\n70,2345\n");
    let comparison = compare(&steady, &read(&bytes), &Options::default()).unwrap();
    for at in [100.0_f64, 777.7, 1500.0, 2300.0] {
        let expected_s = (1024.0 + 4.0 * at).sqrt() - 32.0 - at / 33.5;
        let delta_s = comparison.delta_at(at).unwrap();
        assert!(
            (delta_s - expected_s).abs() < 0.003,
            "{delta_s} at {at}: {:#?}",
            comparison.description()
        );
    }
    comparison
}

#[test]
fn as_people_and_spreadsheets_save_it() {
    let clean = clean();
    let semicolons = clean.replace(',', ";");
    for text in [
        clean.clone(),
        semicolons.replace('.', ","),
        format!("sep=;\n{semicolons}"),
        clean.replace(',', "\t").replace('.', ","),
        clean.replace(',', "|"),
        clean.replace(',', " , ").to_uppercase(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",\n,,,\n\n"),
        format!("\u{feff}{clean}"),
        format!("# {clean}"),
        format!("My best lap,,\nSaved,2025-03-04,12:30\nDriver,Ada,Team\n,,\n{clean}"),
        format!("{clean}70.25,2"),
        format!("{clean}Total,,\n"),
        clean.replace("\n5,", "\ntime,distance,speed\n5,"),
        file("\"time\",\"distance\"", |row| {
            format!("\"{}\";\"{}\"", row.s, row.m).replace('.', ",").replace(';', ",")
        }),
    ] {
        assert_same_splits(text);
    }
}

#[test]
fn in_every_encoding() {
    let text = format!("Température à Nürburg\n{}", clean());
    let marked = format!("\u{feff}{text}");
    assert_same_splits(encoding_rs::WINDOWS_1252.encode(&text).0);
    for text in [&text, &marked] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_same_splits(text.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>());
        }
    }
}

#[test]
fn with_every_kind_of_time() {
    type Spelling = fn(f64) -> String;
    let forms: [(&str, Spelling); 11] = [
        ("time", |s| (s / 86_400.0).to_string()),
        ("time_ms", |s| (s * 1e3).to_string()),
        ("TIMEMS", |s| (s * 1e3).to_string()),
        ("Time (ms)", |s| (s * 1e3).to_string()),
        ("time", |s| (s * 1e3).to_string()),
        ("Lap time", minutes),
        ("Date", |s| format!("2025-03-04T10:{}Z", minutes(s))),
        ("when", |s| format!("2025-03-04 10:{}", minutes(s))),
        ("timestamp", |s| (1.7e9 + s).to_string()),
        ("timestamp", |s| (1.7e12 + s * 1e3).to_string()),
        ("clock", |s| {
            if s < 60.0 { format!("23:59:{s:06.3}") } else { format!("00:{}", minutes(s - 60.0)) }
        }),
    ];
    for (name, time) in forms {
        assert_same_splits(file(&format!("{name},distance"), |row| {
            format!("{},{}", time(row.s), row.m)
        }));
    }
}

#[test]
fn with_every_kind_of_distance() {
    for (name, metres, start) in [
        ("dist_km", 1000.0, 0.0),
        ("Distance (ft)", 0.3048, 0.0),
        ("DistanceMiles", 1609.344, 0.0),
        ("s [m]", 1.0, 0.0),
        ("\"Distance\"|\"mi\"|0|10", 1609.344, 0.0),
        ("Odometer", 1.0, 87_654_321.0),
        ("distance", 1000.0, 0.0),
    ] {
        let line = |row: Row| format!("{},{},{}", row.s, start + row.m / metres, row.mps);
        assert_same_splits(file(&format!("t,{name},speed_ms"), line));
    }
}

#[test]
fn with_units_in_the_cells() {
    let text = file("time,distance", |row| match row.index {
        9 => format!("{} ms,{} m", row.s * 1e3, row.m),
        _ => format!("{} ms,{} km", row.s * 1e3, row.m / 1e3),
    });
    assert!(assert_same_splits(text).warnings[0].contains("could not read 1 cell"));
}

#[test]
fn with_speed_alone() {
    let text = file("Time,Speed [km/h],LapDistPct", |row| {
        format!("{},{},{}", row.s, row.mps * 3.6, row.m / 2345.0)
    });
    assert!(assert_same_splits(text).warnings[0].contains("integrated"));
}

#[test]
fn with_uneven_sampling_and_faults() {
    let text = file("time,distance", |row| match row.index {
        index if index % 7 == 3 => String::new(),
        40 => format!("{},99999", row.s),
        60 | 61 => format!("{},0", row.s),
        70 => format!("9999,{}", row.m),
        200..=203 => format!("{},0", row.s),
        210 => format!("0,{}", row.m),
        _ => format!("{},{}", row.s, row.m),
    });
    assert_eq!(assert_same_splits(text).b.telemetry.laps.len(), 1);
}

#[test]
fn as_motec_exports_it() {
    let header = r#""Format","MoTeC CSV File",,,"Workbook",""
"Log Time","10:15:00",,,"Start Time","0.000","s"
"Sample Rate","4.000","Hz",,"End Time","70.000","s"
"Beacon Markers","30.5 100.5"


"Time","Distance","Ground Speed","Oil Temp","Lap Time"
"s","m","km/h","C","s"

"#;
    let text = file(header, |row| {
        let [m, oil] = [row.m, row.s].map(|value| value.to_string());
        let (m, oil) = if row.index % 2 == 0 { (m.as_str(), "") } else { ("", oil.as_str()) };
        format!(r#""{}","{m}","{}","{oil}","71.2""#, row.s, row.mps * 3.6)
    });
    let comparison = against_itself(&assert_same_splits(text).b.telemetry);
    let oil = comparison.channels.iter().find(|pair| pair.name == "Oil Temp").unwrap();
    let run = crate::compare::RunLabel::A;
    assert_eq!(comparison.value_at_time(oil, run, 10.0), Some(10.0));
}

#[test]
fn as_pandas_exports_it() {
    let header = ",Date,SessionTime,DriverAhead,DistanceToDriverAhead,Time,Speed,Brake,Source,\
                  RelativeDistance,Distance,X,Y,Z";
    let text = file(header, |Row { index, s, m, mps }| {
        let (clock, share) = (minutes(s), m / 2345.0);
        format!(
            "{},2025-03-04 15:{clock},0 days 01:{clock}000,,{s},0 days 00:{clock}000,{},False,car,\
             {share},{m},{m},{},7",
            index + 2,
            mps * 3.6,
            m / 2.0
        )
    });
    let comparison = assert_same_splits(text);
    assert!(
        comparison.description()[1].contains("time from \"Time\" in s, distance from \"Distance\"")
    );
    assert_eq!(comparison.flags[0].name, "Brake");
    assert_eq!(
        comparison.course().unwrap().line(&comparison.common, 1)[1].position,
        [2345.0, 1172.5]
    );
}

#[test]
fn as_sim_loggers_write_it() {
    let header = "player,v8,Ada\nGame,Track,LapTime [s],S1,S2,S3,S4,S5\nRacer,Hills,70,1,2,3,4,5\n\
                  TrackLen [m],2345\nLapCount,BestLapTime,LapDistance [%],TotalDistance [m],\
                  LapDistance [m],Sector1Time [s],lap_time";
    let text = file(header, |Row { s, m, .. }| {
        format!("3,69.5,{},{},{m},{},{s}", m / 23.45, m + 7000.0, s.min(20.0))
    });
    assert!(assert_same_splits(text).warnings.is_empty());
}

#[test]
fn as_data_loggers_write_it() {
    let twice = "Time,Distance,A,B\nTime,Distance,A,B\nsec,km,#,°C\n,,1,2\n";
    let text = file(twice, |row| format!("{},{},0,0", row.s, row.m / 1e3));
    assert!(assert_same_splits(text).warnings.is_empty());

    let starred = "Time (s),Lap #,Speed (km/h) *obd";
    let text = file(starred, |row| format!("{},1,{}", 1.7e9 + row.s, row.mps * 3.6));
    assert_same_splits(text);

    let sources = "timestamp,distance_traveled,latitude,longitude,speed,speed\n\
                   unix time,m,deg,deg,m/s,m/s\n,,1: gps,1: gps,1: gps,2: obd";
    let text = file(sources, |Row { s, m, mps, .. }| {
        format!("{},{},60,{},{mps},{mps}", 1.7e9 + s, 2e4 + m, 10.0 + m / 55_597.5)
    });
    let comparison = assert_same_splits(text);
    let [east, north] = comparison.course().unwrap().line(&comparison.common, 1)[1].position;
    assert!((east - 2345.0).abs() < 0.01 && north == 0.0, "{east}, {north}");
}
