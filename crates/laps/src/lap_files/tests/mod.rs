mod choices;
mod forms;
mod laps;
mod loggers;
mod sessions;

use std::sync::Arc;

use proptest::prelude::*;
use tickscope_run::telemetry::TelemetrySource;

use super::*;
use crate::compare::{Comparison, LapRow, Options, Splitting, compare};

pub fn read_with(
    bytes: impl AsRef<[u8]>,
    choice: &ColumnChoice,
) -> Result<Telemetry, LapFileError> {
    let path = Path::new("lap.csv");
    let table = Table::read(bytes.as_ref(), TextColumns::Skip).map_err(|error| LapFileError {
        path: path.to_owned(),
        cause: error.into(),
        preview: None,
    })?;
    from_table(path, table, choice)
}

pub fn read(bytes: impl AsRef<[u8]>) -> Arc<Telemetry> {
    Arc::new(read_with(bytes, &ColumnChoice::default()).unwrap())
}

fn against_itself(telemetry: &Arc<Telemetry>) -> Comparison {
    compare(telemetry, telemetry, &Options::default()).unwrap()
}

/// Rows of cells that loggers write, and cells that they should not.
fn malformed_file() -> impl Strategy<Value = String> {
    const HEADERS: &[&str] = &[
        "time,distance,lap,speed",
        "t;speed_kmh;lat;lon",
        "Beacon Markers,3,9\ntime,x,y,lap,last_lap_time",
        "step,time [s] {time},d [km] {distance},l {lap},c {checkpoint}",
        "Zeit\tdist\tx\ty\ns\tkm",
        "\"",
    ];
    const ODD: &[&str] =
        &["", "inf", "-1e308", "1e308", "1:2", "1,5", "é", "\"", "\n", "true", "0"];
    let cell = prop_oneof![5 => Just(None), 1 => prop::sample::select(ODD).prop_map(Some)];
    let rows = prop::collection::vec((-3..8, prop::collection::vec(cell, 3..6)), 0..25);
    (prop::sample::select(HEADERS), rows).prop_map(|(header, rows)| {
        let delimiter = [";", "\t"].into_iter().find(|mark| header.contains(mark)).unwrap_or(",");
        let (mut text, mut count) = (header.to_owned(), 0);
        for (step, cells) in rows {
            count += step;
            let number = count.to_string();
            let cells: Vec<&str> = cells.iter().map(|cell| cell.unwrap_or(&number)).collect();
            text += &format!("\n{}", cells.join(delimiter));
        }
        text
    })
}

proptest! {
    #![proptest_config(tickscope_fixtures::seeded_cases(1000))]

    #[test]
    fn no_file_panics_and_whatever_reads_equals_itself(
        bytes in prop_oneof![9 => malformed_file().prop_map(String::into_bytes), 1 => any::<Vec<u8>>()],
    ) {
        if let Ok(telemetry) = read_with(bytes, &ColumnChoice::default()).map(Arc::new)
            && let Ok(comparison) = compare(&telemetry, &telemetry, &Options::default())
        {
            prop_assert!(comparison.delta_curve().iter().all(|point| point[1] == 0.0));
            let sectors = comparison.sectors(&Splitting::Equal(3));
            prop_assert_eq!(comparison.summary(&sectors).winner, None);
            comparison.corners();
if let Ok(by_position) = compare(&telemetry, &telemetry, &Options { align: None, ..Options::default() }) { assert!(by_position.delta_curve().iter().all(|[_, delta_s]| delta_s.abs() < 1e-9)); }
            comparison.course().map(|course| course.line(&comparison.common, 5));
        }
    }
}
