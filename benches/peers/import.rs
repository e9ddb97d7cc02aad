//! Reading a logger's CSV of 100 MB.

use std::{fmt::Write, fs, path::Path};

use tickscope::internals::import_laps;

use crate::{
    Outcome,
    bodies::scattered,
    report::{self, Goal, medians, time},
};

const BYTES: usize = 100_000_000;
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

fn log() -> Outcome<String> {
    let (mut text, mut row) = (format!("{HEADER}\n"), 0);
    while text.len() < BYTES {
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
