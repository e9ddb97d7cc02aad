//! `export`: a run's channels, and any expressions, as CSV.

use std::ops::ControlFlow;

use serde_json::json;
use tickscope_format::words::counted;
use tickscope_laps::export::{Exported, ExtraColumn, save_run};
use tickscope_run::{evaluate::scan, expression::Wanted, host::Host};

use super::{
    args,
    evaluate::{Questions, parse_all},
    meter::metered,
    open::open_run,
    output::{Failure, Output},
};

pub fn export(hosts: &[Host], args: &args::Export, output: Output) -> Result<(), Failure> {
    let expressions = parse_all(&args.column)?;
    let open = open_run(hosts, &args.file, &args.log.options())?;
    let (branch, coverage, mut questions) =
        (open.run.branch(), open.coverage, Questions::new(&open));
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

    let Exported { rows, channels, has_unread_steps } =
        metered("Writing", |done| save_run(branch, columns, &args.out, done))?;
    let complete = coverage.complete && !has_unread_steps && !questions.has_unread_steps;
    let json = json!({ "out": args.out.to_string_lossy(), "rows": rows, "channels": channels, "complete": complete, "replaced": coverage.replaced });
    output.print_lines(&json, || {
        let mut written = counted(channels, "channel");
        if !expressions.is_empty() {
            written += &format!(" and {}", counted(expressions.len(), "expression"));
        }
        vec![format!("wrote {} of {written} to {}", counted(rows, "row"), args.out.display())]
    })
}
