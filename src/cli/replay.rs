//! `replay`: a recording's input under this build.

use serde_json::json;
use tickscope_analysis::check;
use tickscope_format::{files::error::FileError, words::counted};
use tickscope_run::{
    host::host_for, recording, replay::Replayer, run::Run, runner::Runner, text::read_ron,
};

use super::{
    args,
    check::{DivergenceJson, table},
    meter::metered,
    open::{OpenRun, Scope, ignore_fields},
    output::{Failure, Output},
};

/// The comparison goes back to earlier steps, and so does a rewind.
const KEYFRAME_BYTES: usize = 64 << 20;

#[derive(serde::Serialize)]
struct Answer<'a> {
    steps: u64,
    changed: bool,
    divergence: Option<DivergenceJson<'a>>,
    #[serde(flatten)]
    more: serde_json::Value,
}

/// Returns the new run.
pub fn replay(scope: Scope<'_>, args: &args::Replay, output: Output) -> Result<OpenRun, Failure> {
    let OpenRun { path, run: mut recorded, coverage, .. } =
        scope.open(&args.file, &Default::default())?;
    let leniency = args.lenient.leniency();
    let ignored = Vec::from_iter(leniency.ignored.iter().map(|field| field.0.clone()));
    ignore_fields(&mut recorded, &args.file, &ignored)?;
    let (old, seed) = (recorded.branch(), recorded.seed);
    let host = host_for(scope.hosts, &old.info).map_err(|why| FileError::new(&args.file, why))?;
    let mut game = Replayer::new(host.extended(), seed, KEYFRAME_BYTES);
    let config = args.config.as_ref().map(|path| {
        let text = read_ron(path)?;
        game.check_config(&text).map_err(|error| FileError::new(path, error)).map(|()| text)
    });
    let config = config.transpose()?;
    let replayed =
        metered("Replaying", |done| check::replay(old, &game, config.as_deref(), &leniency, done));
    let (new, report) = replayed.map_err(|halt| FileError::new(&args.file, halt))?;

    let steps = new.lanes.steps();
    let mut run = Run { bookmarks: recorded.bookmarks.clone(), ..Run::new(seed, new) };
    if let Some(out) = &args.out {
        metered("Saving", |progress| {
            game.store_last_tree(run.branch_mut(), progress);
            recording::save(&run, out, progress)
        })?;
    }
    let divergence = report.divergence.as_ref();
    let more = json!({
        "complete": coverage.complete,
        "fields_added": report.fields_added,
        "fields_removed": report.fields_removed,
        "earliest_step": divergence.map(|_| report.earliest_step),
        "config_added": report.config.added,
        "config_dropped": report.config.dropped,
        "config_reset": report.config.reset,
        "input_removed": report.input_removed,
        "stopped": report.halt.as_ref().map(ToString::to_string),
    });
    let headline = format!("{}.", report.headline());
    let json = divergence.map(|it| DivergenceJson::new(it, headline.clone()));
    output.print_lines(
        &Answer { steps, changed: json.is_some(), divergence: json, more },
        || {
            let played = format!("{}: {} replayed", args.file.display(), counted(steps, "step"));
            let lines =
                [played, headline].into_iter().chain(divergence.into_iter().flat_map(table));
            lines.chain(report.notes()).collect()
        },
    )?;
    Ok(OpenRun { path, run, coverage, sources: game.into() })
}
