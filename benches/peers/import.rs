//! Reading a logger's CSV of 100 MB, and comparing two long laps by position.

use std::{fmt::Write, fs, path::Path};

use tickscope::internals::{compare_by_position, import_laps};

use crate::{
    Outcome,
    bodies::scattered,
    report::{self, Goal, medians, scaled, time, timed},
};

const BYTES: u64 = 100_000_000;
const LAP_ROWS: usize = 100_000;
const HEADER: &str = "Time [s],Distance [m],Speed [km/h],Throttle [%],Brake [%],Steering [deg],\
                      RPM,Lateral [g],Longitudinal [g],Oil [bar],Water [C],Fuel [l]";

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("log.csv");
    fs::write(&path, log()?)?;
    let [ours, theirs] =
        medians(5, |_| Ok([time(|| import_laps(&path))?, time(|| sum_of_numbers(&path))?]))?;
    report::row(
        "Import 100 MB of CSV / csv crate, keeping nothing",
        ours,
        theirs,
        Goal::AtMost(2.0),
    );
    Ok(())
}

pub fn by_position() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [a, b] = ["a.csv", "b.csv"].map(|name| folder.path().join(name));
    fs::write(&a, lap(0, LAP_ROWS)?)?;
    fs::write(&b, lap(1, LAP_ROWS)?)?;
    let mut corners = 0;
    let [comparing, reading] = medians(9, |_| {
        let (reading, laps) = timed(|| Ok([import_laps(&a)?, import_laps(&b)?]))?;
        let (comparing, found) = timed(|| compare_by_position(&laps))?;
        corners = found;
        Ok([comparing, reading])
    })?;
    report::row(
        "Compare 100,000-row laps by position / reading them",
        comparing,
        reading,
        Goal::AtMost(2.0),
    );
    report::note(&format!("It includes finding and explaining {corners} corners."));
    Ok(())
}

/// A winding road at 100 Hz, with a metre of GPS noise. Each driver has another pace and odometer.
pub fn lap(driver: usize, rows: usize) -> Outcome<String> {
    let mut text =
        "Time [s],Distance [m],Speed [m/s],Throttle [%],Brake [%],Latitude,Longitude\n".to_owned();
    let (mut at, mut x, mut y, other) = (0.0_f64, 0.0, 0.0, driver as f64);
    for row in 0..rows {
        let (bend, change) = (at / 100.0).sin_cos();
        let speed = 50.0 - 20.0 * bend * bend + other * (at / 900.0).sin();
        let pedal = -200.0 * bend * change;
        let [east, north] = [0, 1]
            .map(|axis| f64::from(scattered((4 * row + 2 * driver + axis) as u64)) * 2.0 - 1.0);
        writeln!(
            text,
            "{:.2},{:.2},{speed:.2},{:.0},{:.0},{:.7},{:.7}",
            row as f64 / 100.0,
            at * (1.0 + other / 200.0),
            pedal.max(0.0),
            (-pedal).max(0.0),
            60.0 + (y + north) / 111_195.0,
            10.0 + (x + east) / 55_597.5,
        )?;
        let (sin, cos) = (1.2 * change).sin_cos();
        (at, x, y) = (at + speed / 100.0, x + cos * speed / 100.0, y + sin * speed / 100.0);
    }
    Ok(text)
}

fn log() -> Outcome<String> {
    let (mut text, mut row) = (format!("{HEADER}\n"), 0);
    while text.len() < scaled(BYTES) as usize {
        write!(text, "{:.3},{:.3}", row as f64 / 100.0, row as f64 * 0.41)?;
        for column in 0..10 {
            write!(text, ",{:.4}", scattered(10 * row + column) * 200.0 - 50.0)?;
        }
        text.push('\n');
        row += 1;
    }
    Ok(text)
}

/// With one reused record of bytes, as the crate's tutorial advises for speed.
fn sum_of_numbers(path: &Path) -> Outcome<f64> {
    let (mut reader, mut record, mut sum) =
        (csv::Reader::from_path(path)?, csv::ByteRecord::new(), 0.0);
    while reader.read_byte_record(&mut record)? {
        for field in &record {
            sum += str::from_utf8(field)?.parse::<f64>()?;
        }
    }
    Ok(sum)
}
