//! `pack`: a run, or a slice of it, with every state and scene.

use serde_json::json;
use tickscope_format::{
    files::error::FileError,
    words::{counted, grouped},
};
use tickscope_run::{host::Host, recording};

use super::{
    args,
    meter::metered,
    open::{OpenRun, open_run},
    output::{Failure, Output},
};

pub fn pack(hosts: &[Host], args: &args::Pack, output: Output) -> Result<(), Failure> {
    let OpenRun { run, coverage, mut sources, .. } =
        open_run(hosts, &args.file, &args.log.options())?;
    let branch = run.branch();
    let (from, to) = (
        args.from.unwrap_or(branch.lanes.number_of(0)),
        args.to.unwrap_or(branch.lanes.last_number()),
    );
    let packed = metered("Packing", |done| recording::pack(&run, &mut sources, from..=to, done))
        .map_err(|error| FileError::new(&args.file, error))?;
    metered("Saving", |done| recording::save(&packed, &args.out, done))?;

    let bytes = args.out.metadata().map_err(|error| FileError::from_io(&args.out, &error))?.len();
    let json = json!({ "out": args.out.to_string_lossy(), "steps": to, "bytes": bytes, "complete": coverage.complete, "replaced": coverage.replaced });
    output.print_lines(&json, || {
        let (from, to, size) = (grouped(from), grouped(to), counted(bytes, "byte"));
        vec![format!("packed steps {from} to {to} into {}: {size}", args.out.display())]
    })
}
