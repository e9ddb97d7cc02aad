//! `compare`.

use std::{path::Path, sync::Arc};

use tickscope_format::files::error::FileError;
use tickscope_laps::{
    compare::{self, Align, Comparison, Difference, Options},
    lap_files::{ColumnChoice, read_laps},
    step_table::is_step_table,
};
use tickscope_run::{
    file_kind::{FileKind, file_title},
    logs::LogOptions,
    run::Run,
    telemetry::Telemetry,
};

use super::{
    args, compare_report,
    meter::metered,
    open::{read_run, warn_of_notes, with_input},
    output::{Failure, Output, warn},
};

pub fn compare(args: args::Compare, output: Output) -> Result<(), Failure> {
    let (comparison, differences) = compared(&args)?;
    let corners = comparison.corners();
    let json = compare_report::json(&comparison, &differences, &corners, &args.at)
        .map_err(Failure::input)?;
    let lines = compare_report::lines(&comparison, &differences, &corners, &args.at)
        .map_err(Failure::input)?;
    comparison.warnings.iter().for_each(warn);
    output.print_lines(&json, || lines)
}

fn compared(args: &args::Compare) -> Result<(Comparison, Vec<Difference>), Failure> {
    let columns = ColumnChoice { time: args.time.clone(), distance: args.distance.clone() };
    if [&args.a, &args.b].iter().all(|path| path.as_os_str() == "-") {
        return Err(Failure::input("only one of the two runs can be standard input"));
    }
    let log = args.log.options();
    let ((a, run_a), (b, run_b)) = (read(&args.a, &columns, &log)?, read(&args.b, &columns, &log)?);
    let options = Options {
        // A distance that is asked for is a reading of each run's own odometer.
        align: args.align.or((!args.at.is_empty()).then_some(Align::Distance)),
        origin: args.origin,
        scale: args.scale,
        lap_a: args.lap_a,
        lap_b: args.lap_b,
        distance_channel: args.distance.clone(),
        ..Options::default()
    };

    let comparison =
        metered("Comparing", |_| compare::compare(&a, &b, &options)).map_err(Failure::input)?;
    let differences = run_a.zip(run_b).map(|(a, b)| comparison.differences([&a, &b]));
    Ok((comparison, differences.unwrap_or_default()))
}

/// With the run itself, if it has a config and a seed.
fn read(
    path: &Path,
    columns: &ColumnChoice,
    log: &LogOptions,
) -> Result<(Arc<Telemetry>, Option<Run>), Failure> {
    let name = if path.as_os_str() == "-" { "standard input".into() } else { file_title(path) };
    let read_steps = |file: &Path| {
        let opened = metered("Reading", |progress| read_run(file, log, progress))?;
        warn_of_notes(path, &opened);
        let along = columns.distance.as_deref();
        let mut run = Telemetry::of_branch_along(name.clone(), opened.run.branch(), along);
        run.is_partial = opened.warning.is_some();
        run.warnings.extend(opened.warning);
        let is_replayable = opened.run.branch().info.is_replayable;
        Ok::<_, FileError>((run, is_replayable.then_some(opened.run)))
    };
    let (telemetry, run) = with_input(path, |file| match FileKind::of(file)? {
        // The flags for logs make a table of steps one.
        FileKind::Table if *log == LogOptions::default() || !is_step_table(file) => {
            match metered("Reading", |progress| read_laps(file, columns, progress)) {
                Ok(laps) => Ok((Telemetry { name: name.clone(), ..laps }, None)),
                Err(error) if error.cause.lacks_clock() && is_step_table(file) => {
                    let (mut telemetry, run) = read_steps(file)?;
                    telemetry.warnings.push(
                        "it has no clock, and is read at 60 steps a second; give another rate as \
                         in --time \"step [30 Hz]\""
                            .into(),
                    );
                    Ok((telemetry, run))
                }
                Err(error) => Err(FileError::new(file, error.cause)),
            }
        }
        FileKind::Recording | FileKind::Table => read_steps(file),
        FileKind::Config | FileKind::KeyMap | FileKind::Scenario(_) => {
            Err(FileError::new(file, "this is RON, not a recording or a lap file"))
        }
    })?;
    Ok((telemetry.into(), run))
}

#[cfg(test)]
mod tests;
