//! `why`: explains a press, or finds the presses that a condition depends on.

use std::path::Path;

use serde_json::json;
use tickscope_analysis::{
    experiment::ExperimentError,
    search::first_step_where,
    why::{Answer, Explanation, Fix, Press, Report, explain, find_causes},
};
use tickscope_format::files::error::FileError;
use tickscope_run::{
    branch::Branch,
    expression::Wanted,
    host::{Host, host_for},
    replay::Replayer,
    run::Run,
};

use super::{
    args,
    evaluate::{Questions, parse_all},
    meter::metered,
    open::open_run,
    output::{Failure, Output},
    run::KEYFRAME_BYTES,
};

pub fn why(hosts: &[Host], args: &args::Why, output: Output) -> Result<(), Failure> {
    let want = parse_all(args.want.as_slice())?.pop();
    let (run, _) = open_run(hosts, &args.file, &Default::default())?;
    let (branch, replayer) = (run.branch(), game_of(hosts, &args.file, &run)?);
    let steps = args.step.map_or(1..=u64::MAX, |step| step..=step);
    let mut first_true = None;
    let want = want.map(|want| {
        Questions::new(hosts, &args.file, &run).ask(
            &want,
            Wanted::Condition,
            |want, sources, done| {
                if args.press.is_none() {
                    first_true = first_step_where(want, true, branch, sources, steps, done)?;
                }
                Ok(want.clone())
            },
        )
    });
    let (want, failed) = (want.transpose()?, |error| failure_in(&args.file, error));

    if let Some(text) = &args.press {
        let press = press_named(branch, text)
            .map_err(|why| Failure::input(format!("--press {text}: {why}")))?;
        let found = metered("Trying", |done| {
            explain(&replayer, branch, press, want.as_ref(), done, &|_| {})
        })
        .map_err(failed)?;
        return output.print_lines(&json_of(&found), || lines_of(found.report(branch)));
    }
    let Some((want, step)) = want.zip(first_true) else {
        let place = args.step.map_or("any step".into(), |step| format!("step {step}"));
        return Err(FileError::new(&args.file, format!("--want is not true in {place}")).into());
    };
    let causes = metered("Trying", |done| find_causes(&replayer, branch, &want, step, done))
        .map_err(failed)?;
    let presses = causes.presses.iter().map(|(press, instead)| {
        let action = branch.info.action_name(press.control.action);
        json!({ "action": action, "seat": press.control.seat, "step": press.step, "instead": instead })
    });
    let json =
        json!({ "step": step, "tried": causes.tried, "depends_on": presses.collect::<Vec<_>>() });
    output.print_lines(&json, || lines_of(causes.report(branch)))
}

pub fn game_of(hosts: &[Host], path: &Path, run: &Run) -> Result<Replayer, FileError> {
    let host = host_for(hosts, &run.branch().info);
    let host =
        host.map_err(|why| FileError::new(path, format!("this needs the game, and {why}")))?;
    Ok(Replayer::new(host, run.seed, KEYFRAME_BYTES))
}

pub fn failure_in(path: &Path, error: ExperimentError) -> Failure {
    match error {
        ExperimentError::Refused(why) => FileError::new(path, why).into(),
        ExperimentError::Condition { .. } => FileError::new(path, error).into(),
        other => Failure::Check(FileError::new(path, other).to_string()),
    }
}

/// Of several seats that pressed the action in that step, it takes the first.
fn press_named(branch: &Branch, text: &str) -> Result<Press, String> {
    let parts =
        text.rsplit_once('@').and_then(|(name, step)| Some((name, step.parse::<u64>().ok()?)));
    let (name, step) = parts.ok_or("expected ACTION@STEP, such as Jump@43")?;
    let action = branch.info.action_named(name)?;
    let presses = (1..=branch.lanes.steps()).flat_map(|step| Press::all_at(&branch.lanes, step));
    match presses.filter(|it| it.control.action == action).min_by_key(|it| it.step.abs_diff(step)) {
        Some(press) if press.step == step => Ok(press),
        Some(press) => Err(format!(
            "step {step} took no press of {name}; the nearest that did is {}",
            press.step
        )),
        None => Err(format!("no step took a press of {name}")),
    }
}

fn json_of(found: &Explanation) -> serde_json::Value {
    let fixes = |fixes: &[Fix]| -> Vec<_> {
        fixes.iter().map(|it| json!({ "path": it.path, "value": it.value })).collect()
    };
    let effects = found.effects.iter().map(|(step, event)| json!({ "step": step, "event": event }));
    let timing = found.timing.as_ref();
    let working = timing.iter().flat_map(|it| &it.working);
    json!({
        "works": timing.map(|it| it.works),
        "want": timing.and_then(|it| it.goal.outcome.expression()),
        "effects": effects.collect::<Vec<_>>(),
        "timing": working.map(|it| json!({ "from": it.start(), "to": it.end() })).collect::<Vec<_>>(),
        "config": fixes(found.config.as_ref().map_or(&[], |it| it.list())),
        "state": fixes(found.state.as_deref().unwrap_or_default()),
    })
}

fn lines_of(Report { headline, findings, options_title, options, notes }: Report) -> Vec<String> {
    let mut lines = vec![headline];
    for Answer { text, details, .. } in findings {
        lines.push(format!("  {text}"));
        lines.extend(details.iter().map(|detail| format!("    {detail}")));
    }
    lines.extend((!options.is_empty()).then_some(options_title));
    lines.extend(options.iter().map(|option| format!("  {:<7} {}", option.kind, option.text)));
    lines.extend(notes);
    lines
}
