//! `compare` and `export`.

use std::{path::Path, sync::Arc};

use serde_json::json;

use super::{
    args, compare_report,
    inspect::open_recording,
    meter::metered,
    output::{Failure, Output, warn},
};
use crate::{
    analysis::{
        compare::{self, Options},
        telemetry::Telemetry,
    },
    files::{
        error::FileError,
        export::save_telemetry,
        kind::{FileKind, file_title},
        laps::{ColumnChoice, read_laps},
    },
    words::counted,
};

pub fn compare(args: args::Compare, output: Output) -> Result<(), Failure> {
    let columns = ColumnChoice { time: args.time, distance: args.distance.clone() };
    let (a, b) = (read(&args.a, &columns)?, read(&args.b, &columns)?);
    let distance_channel = args.distance;
    let options = Options {
        align: Some(args.align),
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
            Ok(Telemetry::of_branch(file_title(path), open_recording(path)?.branch()).into())
        }
        FileKind::Table => Ok(metered("Reading", |progress| read_laps(path, columns, progress))
            .map_err(Failure::input)?
            .into()),
        FileKind::Config | FileKind::KeyMap | FileKind::Scenario(_) => {
            Err(FileError::new(path, "this is RON, not a recording or a lap file").into())
        }
    }
}

pub fn export(args: &args::Export, output: Output) -> Result<(), Failure> {
    let run = open_recording(&args.file)?;

    let telemetry = Telemetry::of_branch(file_title(&args.file), run.branch());
    metered("Writing", |done| save_telemetry(&telemetry, &args.out, done))?;
    let (rows, channels) = (run.branch().lanes.steps() + 1, run.branch().info.channels.len());
    output.print_lines(
        &json!({ "out": args.out.to_string_lossy(), "rows": rows, "channels": channels }),
        || {
            vec![format!(
                "wrote {} of {} to {}",
                counted(rows, "row"),
                counted(channels, "channel"),
                args.out.display()
            )]
        },
    )
}
