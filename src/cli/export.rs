//! `export`: a run's channels, and any expressions, as CSV.

use std::ops::ControlFlow;

use serde_json::json;

use super::{
    args,
    evaluate::{Questions, parse_all},
    meter::metered,
    open::open_run,
    output::{Failure, Output},
};
use crate::{
    analysis::{
        evaluate::scan,
        fields::{numeric_fields, scan_fields},
        telemetry::Telemetry,
    },
    files::{
        error::FileError,
        export::{ExtraColumn, save_telemetry},
        kind::file_title,
    },
    history::{branch::Branch, replay::Halt},
    sim::{expression::Wanted, host::Host},
    words::counted,
};

pub fn export(hosts: &[Host], args: &args::Export, output: Output) -> Result<(), Failure> {
    let expressions = parse_all(&args.column)?;
    let run = open_run(hosts, &args.file)?;
    let (branch, mut questions) = (run.branch(), Questions::new(hosts, &args.file, &run));
    let mut columns = Vec::new();
    for expression in &expressions {
        let mut column = ExtraColumn::new(expression.to_string());
        questions.ask(expression, Wanted::Anything, |checked, sources, progress| {
            scan(checked, branch, sources, 0..=u64::MAX, progress, |step, value| {
                if branch.has_step(step) {
                    column.push(value?.as_ref());
                }
                Ok(ControlFlow::Continue(()))
            })
        })?;
        columns.push(column);
    }

    let mut channels = branch.info.channels.len();
    if branch.info.is_captured && columns.is_empty() {
        columns = field_columns(branch).map_err(|halt| FileError::new(&args.file, halt))?;
        channels = columns.len();
    }

    let telemetry = Telemetry::with_channels(file_title(&args.file), branch, Vec::new());
    let has_step = |step| branch.has_step(step);
    metered("Writing", |done| save_telemetry(&telemetry, &columns, &has_step, &args.out, done))?;
    let rows = (0..=branch.lanes.steps()).filter(|&step| has_step(step)).count();
    let json = json!({ "out": args.out.to_string_lossy(), "rows": rows, "channels": channels });
    output.print_lines(&json, || {
        let mut written = counted(channels, "channel");
        if !expressions.is_empty() {
            written += &format!(" and {}", counted(columns.len(), "expression"));
        }
        vec![format!("wrote {} of {written} to {}", counted(rows, "row"), args.out.display())]
    })
}

/// A captured run has no channels, so its first fields take their place, exactly as stored.
fn field_columns(branch: &Branch) -> Result<Vec<ExtraColumn>, Halt> {
    let fields = numeric_fields(branch);
    let mut columns: Vec<_> = fields.iter().map(|it| ExtraColumn::new(it.to_string())).collect();
    metered("Reading the fields", |progress| {
        scan_fields(branch, &fields, progress, |step, index, value| {
            if branch.has_step(step) {
                columns[index].push(value.as_ref());
            }
        })
    })?;
    Ok(columns)
}
