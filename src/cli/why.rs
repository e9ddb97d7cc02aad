//! `why`: explains a press, finds the presses that a condition depends on, or what would avoid it.

use std::path::Path;

use serde_json::{Value, json};
use tickscope_analysis::{
    blame::Decision,
    experiment::ExperimentError,
    search::first_step_where,
    why::{
        Answer, Avoidance, AvoidingInput, Explanation, Fix, Fixes, Holds, NewValue, Press, Report,
        Scan, explain, find_avoidance, find_causes,
    },
};
use tickscope_format::files::error::FileError;
use tickscope_run::{branch::Branch, expression::Wanted};

use super::{
    args,
    evaluate::{Questions, parse_all},
    meter::metered,
    open::Scope,
    output::{Failure, Output},
};

const MAX_EFFECTS: usize = 4;

pub fn why(scope: Scope<'_>, args: &args::Why, output: Output) -> Result<(), Failure> {
    let want = parse_all(args.want.clone().or(args.avoid.clone()).as_slice())?.pop();
    let open = scope.open(&args.file, &Default::default())?;
    let (branch, replayer) = (open.run.branch(), open.game()?);
    let steps = args.step.map_or(1..=u64::MAX, |step| step..=step);
    let mut first_true = None;
    let want = want.map(|want| {
        Questions::new(&open).ask(&want, Wanted::Condition, |want, sources, done| {
            if args.press.is_none() {
                first_true = first_step_where(want, true, branch, sources, steps, done)?;
            }
            Ok(want.clone())
        })
    });
    let (want, failed) = (want.transpose()?, |error| failure_in(&args.file, error));

    let named = |text| {
        press_named(branch, text).map_err(|why| Failure::input(format!("--press {text}: {why}")))
    };
    let press = args.press.as_deref().map(named).transpose()?;

    if let Some(press) = press.filter(|_| args.avoid.is_none()) {
        let found = metered("Trying", |done| {
            explain(replayer, branch, press, want.as_ref(), done, &|_| {})
        })
        .map_err(failed)?;
        return output.print_lines(&json_of(&found), || lines_of(found.report(branch)));
    }
    let Some((condition, step)) = want.zip(press.map(|it| it.step).or(first_true)) else {
        let flag = if args.avoid.is_some() { "--avoid" } else { "--want" };
        let place = args.step.map_or("any step".into(), |step| format!("step {step}"));
        return Err(FileError::new(&args.file, format!("{flag} is not true in {place}")).into());
    };
    if args.avoid.is_some() {
        let found = metered("Trying", |done| {
            find_avoidance(replayer, branch, &condition, step, press, done, &|_| {})
        })
        .map_err(failed)?;
        let json = json_of_avoidance(&found, branch);
        return output.print_lines(&json, || lines_of(found.report(branch)));
    }
    let causes = metered("Trying", |done| find_causes(replayer, branch, &condition, step, done))
        .map_err(failed)?;
    let presses = (causes.presses.iter()).map(|&(press, instead)| {
        joined(json_of_press(press, branch), json!({ "instead": instead }))
    });
    let json =
        json!({ "step": step, "tried": causes.tried, "depends_on": presses.collect::<Vec<_>>() });
    output.print_lines(&json, || lines_of(causes.report(branch)))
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

fn json_of(found: &Explanation) -> Value {
    let effects = found.effects.iter().take(MAX_EFFECTS);
    let effects = effects.map(|(step, event)| json!({ "step": step, "event": event }));
    let timing = found.timing.as_ref();
    let json = json!({
        "works": timing.map(|it| it.works),
        "want": timing.and_then(|it| it.goal.outcome.expression()),
        "goals": Vec::from_iter(found.goals.iter().map(ToString::to_string)),
        "effects": effects.collect::<Vec<_>>(),
        "timing": json_of_steps(timing.map(|it| &it.steps)),
        "release": json_of_steps(found.release.as_ref()),
        "decided_at": found.decision.as_ref().map(json_of_decision),
    });
    joined(json, json_of_fixes(&found.fixes))
}

fn json_of_avoidance(found: &Avoidance, branch: &Branch) -> Value {
    let edges = |input: Option<&AvoidingInput>| {
        json!({
            "timing": json_of_steps(input.and_then(|it| it.timing.as_ref())),
            "release": json_of_steps(input.and_then(|it| it.release.as_ref())),
        })
    };
    let recorded = || found.inputs.iter().filter(|it| it.added_for().is_none());
    let presses = recorded().map(|it| {
        let press = joined(json_of_press(it.press(), branch), json!({ "without": it.without }));
        joined(press, edges(Some(it)))
    });
    let added = found.inputs.iter().filter_map(|it| {
        let (control, steps) = (it.press().control, it.timing.as_ref()?);
        let (action, timing) = (branch.info.action_name(control.action), json_of_steps(Some(steps)));
        let json = json!({ "action": action, "seat": control.seat, "held": it.added_for()?, "timing": timing });
        (!steps.working.is_empty()).then_some(json)
    });
    let json = json!({
        "works": found.step.is_none(),
        "avoid": found.condition.to_string(),
        "step": found.step,
        "until": found.watched.end(),
        "press": recorded().next().map(|it| json_of_press(it.press(), branch)),
        "presses": presses.collect::<Vec<_>>(),
        "added": added.collect::<Vec<_>>(),
        "state_step": found.step.map(|_| found.fix_step),
        "decided_at": found.decision.as_ref().map(json_of_decision),
    });
    joined(joined(json, edges(recorded().next())), json_of_fixes(&found.fixes))
}

fn json_of_decision(Decision { at, .. }: &Decision) -> Value {
    let values = at.values.iter().map(|(name, value)| (name.clone(), json!(value)));
    let values = serde_json::Map::from_iter(values);
    json!({ "file": *at.place.file, "line": at.place.line, "code": at.code(), "values": values })
}

fn json_of_press(Press { control, step }: Press, branch: &Branch) -> Value {
    json!({ "action": branch.info.action_name(control.action), "seat": control.seat, "step": step })
}

fn json_of_steps(scan: Option<&Scan>) -> Value {
    let working = scan.iter().flat_map(|it| &it.working);
    working.map(|it| json!({ "from": it.start(), "to": it.end() })).collect()
}

fn json_of_fixes(Fixes { state, config, .. }: &Fixes) -> Value {
    let values = |fix: &Fix| {
        let limit = match fix.holds {
            Some(Holds::OnlyAfter(step)) => json!({ "from_step": step, "from_start": false }),
            Some(Holds::After(step)) => json!({ "from_step": step, "from_start": null }),
            Some(Holds::FromStart(_)) | None => json!({}),
        };
        let value =
            |it: &NewValue| joined(json!({ "path": it.path, "value": it.value }), limit.clone());
        Vec::from_iter(fix.values.iter().map(value))
    };
    let [(state, together), (config, config_together)] = [state, config]
        .map(|fixes| fixes.iter().map(values).partition::<Vec<_>, _>(|it| it.len() == 1));
    json!({
        "config": config.concat(),
        "state": state.concat(),
        "together": together,
        "config_together": config_together,
    })
}

/// One object with the keys of two.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

fn lines_of(report: Report) -> Vec<String> {
    let Report { headline, findings, options_title, options, decision, effects, goals, notes } =
        report;
    let indented = |indent: &'static str| {
        move |Answer { text, details, .. }| {
            let details = details.into_iter().map(move |detail| format!("{indent}  {detail}"));
            [format!("{indent}{text}")].into_iter().chain(details)
        }
    };
    let mut lines = vec![headline];
    lines.extend(findings.into_iter().flat_map(indented("  ")));
    lines.extend((!options.is_empty()).then_some(options_title));
    lines.extend(options.iter().map(|option| format!("  {:<7} {}", option.kind, option.text)));
    if let Some(decision) = decision {
        lines.push(format!("Decided at {}, `{}`", decision.at.place, decision.at.code()));
        lines.extend(decision.values().iter().map(|value| format!("  {value}")));
    }
    lines.extend(effects.into_iter().flat_map(indented("")));
    lines.extend(goals.iter().map(|goal| format!("Another goal: --want '{goal}'")));
    lines.extend(notes);
    lines
}
