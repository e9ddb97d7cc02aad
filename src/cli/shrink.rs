//! `shrink` and `hunt`, which both end in a short scenario.

use std::path::Path;

use serde_json::json;
use tickscope_analysis::{
    experiment::{ExperimentError, Script, Target},
    hunt::{Hunt, default_budget_steps, read_target},
    scenario::write_shrunk,
    shrink::{self, FoundBy, Shrunk},
};
use tickscope_format::{files::atomic, words::counted};
use tickscope_run::{expression::Wanted, host::Host, replay::Replayer, runner::Runner};

use super::{
    args,
    evaluate::{Questions, parse_all},
    meter::metered,
    open::open_run,
    output::{Failure, Output, note, warn},
    run::KEYFRAME_BYTES,
    why::{failure_in, game_of},
};

pub fn shrink(hosts: &[Host], args: &args::Shrink, output: Output) -> Result<(), Failure> {
    let until = parse_all(args.until.as_slice())?.pop();
    let (run, _) = open_run(hosts, &args.file, &Default::default())?;
    let replayer = game_of(hosts, &args.file, &run)?;
    let target = match until {
        Some(until) => {
            Questions::new(hosts, &args.file, &run)
                .ask(&until, Wanted::Condition, |it, _, _| Ok(Target::Condition(it.clone())))?
        }
        None => Target::Crash,
    };
    let failed = |error| failure_in(&args.file, error);
    let script = Script::for_target(run.branch(), &target).map_err(failed)?;
    let shrunk = shrink_and_save(&replayer, script, FoundBy::Play, &target, &args.out, failed)?;
    let json = json!({
        "steps": shrunk.script.steps(),
        "presses": shrunk.script.presses(),
        "steps_before": shrunk.steps_before,
        "presses_before": shrunk.presses_before,
        "finding": shrunk.finding.to_string(),
    });
    output.print_lines(&json, || vec![shrunk.summary(), format!("saved {}", args.out.display())])
}

pub fn hunt(hosts: &[Host], args: &args::Hunt, output: Output) -> Result<(), Failure> {
    let host = Host::chosen(hosts, Some(&args.sim)).map_err(Failure::input)?;
    let replayer = Replayer::new(host.clone(), args.seed, KEYFRAME_BYTES);
    let target = read_target(&replayer, args.until.as_deref()).map_err(Failure::input)?;
    target.condition().iter().flat_map(|it| it.warnings()).for_each(warn);
    let (config, budget_steps) =
        (replayer.built_in_config(), args.budget.unwrap_or(default_budget_steps(&host.info)));
    let hunt = Hunt { runner: &replayer, config, target: &target, budget_steps, seed: args.seed };
    let (script, status) =
        metered("Hunting", |done| hunt.run(done, &|_| {})).map_err(Failure::input)?;
    let failed = |error| match error {
        ExperimentError::Condition { .. } => Failure::input(error),
        other => Failure::Check(other.to_string()),
    };
    let shrunk = script
        .map(|it| shrink_and_save(&replayer, it, FoundBy::Hunt, &target, &args.out, failed))
        .transpose()?;
    let json = json!({
        "found": shrunk.is_some(),
        "steps": shrunk.as_ref().map(|it| it.script.steps()),
        "presses": shrunk.as_ref().map(|it| it.script.presses()),
        "steps_simulated": status.steps_simulated,
        "finding": shrunk.as_ref().map(|it| it.finding.to_string()),
    });
    let simulated = counted(status.steps_simulated, "simulated step");
    output.print_lines(&json, || match &shrunk {
        Some(it) => vec![
            format!("Found after {simulated}."),
            it.summary(),
            format!("saved {}", args.out.display()),
        ],
        None => vec![format!("Nothing found in {simulated}.")],
    })?;
    shrunk
        .map_or(Ok(()), |it| Err(Failure::Check(format!("found input after which {}", it.finding))))
}

fn shrink_and_save(
    replayer: &Replayer,
    script: Script,
    found_by: FoundBy,
    target: &Target,
    out: &Path,
    failed: impl Fn(ExperimentError) -> Failure,
) -> Result<Shrunk, Failure> {
    let shrunk = metered("Shrinking", |done| {
        shrink::shrink(replayer, script, found_by, target, done, &|_| {})
    })
    .map_err(failed)?;
    if !shrunk.is_finished {
        note("the shrink used up its budget; shrink its result to go on");
    }
    let (text, _) = metered("Replaying", |done| write_shrunk(replayer, &shrunk, target, done))
        .map_err(Failure::Check)?;
    atomic::replace(out, |file| writeln!(file, "{text}"))?;
    Ok(shrunk)
}
