//! The table reader, and the laps and captures that are read with it.

use std::{path::Path, sync::Arc};

use tickscope_format::words::steers_terminal;
use tickscope_laps::{
    compare::{Options, compare},
    export::{write_comparison, write_telemetry},
    frame_times::capture_of,
    lap_files::{ColumnChoice, from_table},
    table::{Cells, Table, TextColumns},
};
use tickscope_run::telemetry::Telemetry;

pub fn seeds() -> Vec<String> {
    let seeds = [
        "time,distance,lap,speed_kmh\n0,0,1,36\n1,10,1,36\n2,20,1,36\n0,0,2,\n1,9,2,x\n2,20,2,40\n",
        "\"Format\",\"Log\"\r\n\r\n\"Time\";\"Speed\";\"GPS Latitude\";\"GPS Longitude\";\"Brake\"\r\n\
         \"s\";\"km/h\";\"deg\";\"deg\";\"\"\r\n0,0;1.000,5;48,1;11,5;true\r\n0,5;12;48,2;11,6;false\r\n\
         1,0;13;48,3;11,4;true\r\n",
        "step,time [s] {time},d [km] {distance},l {lap},c {checkpoint},x {x},y {y},on {flag}\n\
         0,0,0,1,0,0,0,1\n1,0.5,0.1,1,1,inf,NaN,0\n2,1,0.3,2,1,2,-inf,1\n",
        "# remark\nZeit\tdist\n23:59:59.5\t1 km\n0:00:01\t2 km\n0:00:02\t3 km\n",
        "date|odo (mi)\n2025-03-04T13:02:03Z|1e3\n2025-03-04T13:02:04Z|1001\n",
        "Application,ProcessID,SwapChainAddress,TimeInSeconds,MsBetweenPresents\n\
         a.exe,7,0xA,0.01,16.6\ndwm.exe,8,0xB,0.02,NA\na.exe,7,0xA,0.03,17\n",
        "os,cpu\nLinux,x\nfps,frametime,elapsed\n60,16.6,100000000\n59,16.9,200000000\n",
        "Frame, Time (ms)\n1, 0.000\n2, 16.5\n3, 33.4\n",
        "16.6\n16.7\n33\n",
        "[laptiming]\nStart -600.0 2880.01\n[column names]\nsats time lat long velocity\n[data]\n\
         9 235959.0 2880.0 -600 36\n9 000000.0 2880.01 -600 36\n9 000001.0 2880.02 -600.01 36\n",
        "<gpx><trk><trkseg><trkpt lat='48' lon='11'><time>2025-03-04T13:02:03Z</time></trkpt>\n\
         <trkpt lat='48.001' lon='11'><ele>4</ele><time>2025-03-04T13:02:04Z</time></trkpt>\n\
         <trkpt lat='48.002' lon='11.001'><time>2025-03-04T13:02:05Z</time></trkpt></trkseg></trk></gpx>",
        "00, 13:02:03, Hardware monitoring log v1.6\n02, 13:02:03, Framerate,Frametime\n\
         80, 13:02:03, 60,20\n80, 13:02:04, 50,31\n80, 13:02:05, N/A,0\n",
        "Beacon Markers,1.5,3\ntime,x,y,last_lap\n0,0,0,0\n1,9,1,0\n2,9,9,1.5\n3,1,8,1.5\n4,0,1,1.5\n",
    ];
    seeds.map(String::from).to_vec()
}

pub fn check(bytes: &[u8]) -> Option<()> {
    let table = Table::read(bytes, TextColumns::Keep).ok()?;
    for column in &table.columns {
        assert!(![&column.name, &column.unit].iter().any(|text| text.contains(steers_terminal)));
        match &column.cells {
            Cells::Numbers(numbers) => assert_eq!(numbers.values.len(), table.rows),
            Cells::Text { rows, .. } => assert_eq!(rows.len(), table.rows),
            Cells::Skipped => panic!("text was to be kept"),
        }
    }
    let capture = capture_of(&table, String::new(), None).ok();
    assert!(capture.iter().all(|capture| capture.length_ns() > 0));
    let laps = laps_of(table).map(check_telemetry);
    laps.or(capture.map(drop))
}

fn laps_of(table: Table) -> Option<Telemetry> {
    from_table(Path::new("laps.csv"), table, &ColumnChoice::default()).ok()
}

/// Checks that it is well formed, that it ties with itself, and that its export holds no formula.
pub fn check_telemetry(telemetry: Telemetry) {
    let rows = telemetry.rows();
    assert!(telemetry.time_s.iter().all(|time_s| time_s.is_finite()));
    assert!(telemetry.channels.iter().all(|channel| channel.values.len() == rows));
    assert!(telemetry.flags.iter().all(|flag| flag.on.len() == rows));
    assert!(telemetry.is_recording() || !telemetry.laps.is_empty());
    assert!(telemetry.laps.iter().all(|lap| telemetry.time_s[lap.rows.clone()].is_sorted()));

    let mut csv = Vec::new();
    write_telemetry(&telemetry, &mut csv).expect("a Vec takes any bytes");
    assert_no_formulas(&csv);

    let telemetry = Arc::new(telemetry);
    let Ok(comparison) = compare(&telemetry, &telemetry, &Options::default()) else { return };
    assert!(comparison.delta_curve().iter().all(|[_, delta_s]| *delta_s == 0.0));
    let sectors = comparison.sectors(&comparison.default_splitting());
    assert_eq!(comparison.summary(&sectors).winner, None);
    comparison.corners();
    if let Ok(by_position) =
        compare(&telemetry, &telemetry, &Options { align: None, ..Options::default() })
    {
        assert!(by_position.delta_curve().iter().all(|[_, delta_s]| delta_s.abs() < 1e-9));
    }
    comparison.course().map(|course| course.line(&comparison.common, 5));
    csv.clear();
    write_comparison(&comparison, &comparison.channels, &comparison.common, &mut csv)
        .expect("a Vec takes any bytes");
    assert_no_formulas(&csv);
}

/// Checks the headings with each separator that a spreadsheet may split them at.
fn assert_no_formulas(csv: &[u8]) {
    let text = str::from_utf8(csv).expect("an export is UTF-8");
    let (headings, rows) = text.split_once('\n').expect("an export has headings");
    assert!(!headings.contains(steers_terminal), "{headings:?}");
    for cell in headings.split([',', ';']) {
        let start = cell.trim_start_matches([' ', '"']);
        assert!(!start.starts_with(['=', '+', '-', '@']), "{headings}");
    }
    assert!(rows.split([',', '\n']).all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok()));
}
