//! `compare`.

use std::{path::Path, sync::Arc};

use tickscope_format::files::error::FileError;
use tickscope_laps::{
    compare::{self, Align, Options},
    lap_files::{ColumnChoice, read_laps},
};
use tickscope_run::{
    file_kind::{FileKind, file_title},
    telemetry::Telemetry,
};

use super::{
    args, compare_report,
    meter::metered,
    open::open_run,
    output::{Failure, Output, warn},
};

pub fn compare(args: args::Compare, output: Output) -> Result<(), Failure> {
    let columns = ColumnChoice { time: args.time, distance: args.distance.clone() };
    let (a, b) = (read(&args.a, &columns)?, read(&args.b, &columns)?);
    let distance_channel = args.distance;
    let options = Options {
        // A distance that is asked for is a reading of each run's own odometer.
        align: args.align.or((!args.at.is_empty()).then_some(Align::Distance)),
        origin: args.origin,
        scale: args.scale,
        lap_a: args.lap_a,
        lap_b: args.lap_b,
        distance_channel,
        ..Options::default()
    };

    let comparison =
        metered("Comparing", |_| compare::compare(&a, &b, &options)).map_err(Failure::input)?;
    let corners = comparison.corners();
    let json = compare_report::json(&comparison, &corners, &args.at).map_err(Failure::input)?;
    let lines = compare_report::lines(&comparison, &corners, &args.at).map_err(Failure::input)?;
    comparison.warnings.iter().for_each(warn);
    output.print_lines(&json, || lines)
}

fn read(path: &Path, columns: &ColumnChoice) -> Result<Arc<Telemetry>, Failure> {
    match FileKind::of(path)? {
        FileKind::Recording => {
            let (run, along) =
                (open_run(&[], path, &Default::default())?.0, columns.distance.as_deref());
            Ok(Telemetry::of_branch_along(file_title(path), run.branch(), along).into())
        }
        FileKind::Table => Ok(metered("Reading", |progress| read_laps(path, columns, progress))
            .map_err(Failure::input)?
            .into()),
        FileKind::Config | FileKind::KeyMap | FileKind::Scenario(_) => {
            Err(FileError::new(path, "this is RON, not a recording or a lap file").into())
        }
    }
}
