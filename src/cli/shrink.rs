//! `shrink`, which ends in a short scenario.

use serde_json::json;
use tickscope_analysis::{
    experiment::{Script, Target},
    scenario::write_shrunk,
    shrink::{self, FoundBy},
};
use tickscope_format::files::atomic;
use tickscope_run::expression::Wanted;

use super::{
    args,
    evaluate::{Questions, parse_all},
    meter::{metered, stoppable},
    open::Scope,
    output::{Failure, Output, note},
    why::failure_in,
};

pub const UNFINISHED: &str = "the shrink ended early; shrink its result to go on";

pub fn shrink(scope: Scope<'_>, args: &args::Shrink, output: Output) -> Result<(), Failure> {
    let until = parse_all(args.until.as_slice())?.pop();
    let open = scope.open(&args.file, &Default::default())?;
    let replayer = open.game()?;
    let target = match until {
        Some(until) => Questions::new(&open)
            .ask(&until, Wanted::Condition, |it, _, _| Ok(Target::Condition(it.clone())))?,
        None => Target::Crash,
    };
    let failed = |error| failure_in(&args.file, error);
    let script = Script::for_target(open.run.branch(), &target).map_err(failed)?;
    let shrunk = stoppable("Shrinking", |done| {
        shrink::shrink(replayer, script, FoundBy::Play, &target, done, &|_| {})
    })
    .map_err(failed)?;
    if !shrunk.is_finished {
        note(UNFINISHED);
    }
    let (text, _) = metered("Replaying", |done| write_shrunk(replayer, &shrunk, &target, done))
        .map_err(Failure::Check)?;
    atomic::replace(&args.out, |file| writeln!(file, "{text}"))?;
    let json = json!({
        "steps": shrunk.script.steps(),
        "presses": shrunk.script.presses(),
        "steps_before": shrunk.steps_before,
        "presses_before": shrunk.presses_before,
        "finding": shrunk.finding.to_string(),
    });
    output.print_lines(&json, || vec![shrunk.summary(), format!("saved {}", args.out.display())])
}
