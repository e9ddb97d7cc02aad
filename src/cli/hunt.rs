//! `hunt`, which saves each failure that it finds as a short scenario.

use std::{
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use serde_json::json;
use tickscope_analysis::{
    experiment::{ExperimentError, Script, Target},
    hunt::{
        Found, HANG, Hunt, HuntStatus, News, default_budget_steps, script_up_to, vocabulary_for,
    },
    scenario::{write_script, write_shrunk},
    shrink::{FoundBy, shrink},
};
use tickscope_format::{
    files::{atomic, error::FileError},
    words::{counted, grouped},
};
use tickscope_run::{
    expression::{Checked, Wanted},
    file_version::check_not_input,
    host::Host,
    replay::Replayer,
};

use super::{
    args, check_same_kind,
    evaluate::{Questions, parse_all},
    meter::{metered, stoppable},
    open::Scope,
    output::{Failure, Output, note, warn},
    run::KEYFRAME_BYTES,
    shrink::UNFINISHED,
    why::failure_in,
};

/// What a hunt starts with.
struct Setup {
    replayer: Replayer,
    from: Option<Script>,
    until: Option<Checked>,
    toward: Option<Checked>,
}

/// A failure whose scenario has been written.
struct Saved {
    finding: String,
    summary: String,
    script: Script,
    path: PathBuf,
}

pub fn hunt(scope: Scope<'_>, args: &args::Hunt, output: Output) -> Result<(), Failure> {
    if let Some(path) = &args.furthest {
        if *path == args.out {
            return Err(Failure::input("--furthest and --out need different files"));
        }
        check_output(args, path)?;
    }
    let Setup { replayer, from, until, toward } = setup(scope, args)?;
    let target = until.map_or(Target::Crash, Target::Condition);
    let budget_steps = args.budget.unwrap_or(default_budget_steps(&replayer.host.info));
    let mut hunt = Hunt::new(&replayer, &target, budget_steps, args.seed);
    (hunt.from, hunt.toward, hunt.goes_on) = (from.unwrap_or(hunt.from), toward.as_ref(), args.all);

    let (saved, steps) = (Mutex::new(Vec::new()), AtomicU64::new(0));
    let list = || saved.lock().unwrap_or_else(PoisonError::into_inner);
    let save = |text: String, finding: String, summary, script| {
        let path = numbered(&args.out, list().len());
        write(args, &path, &text).map_err(|error| error.to_string())?;
        list().push(Saved { finding, summary, script, path });
        Ok::<(), String>(())
    };
    let show = |news: News<'_>| match news {
        News::Status(status) => steps.store(status.steps_simulated, Ordering::Relaxed),
        // The step cannot be ended, and so neither can the hunt.
        News::Hang(script) => {
            let status = HuntStatus {
                steps_simulated: steps.load(Ordering::Relaxed),
                ..HuntStatus::default()
            };
            let summary = format!("In step {} or just before, {HANG}.", grouped(script.steps()));
            let text = write_script(&replayer, &script, "Hang", HANG);
            let written = text.and_then(|text| save(text, HANG.into(), summary, script));
            let reported = written
                .map_err(Failure::Check)
                .and_then(|()| report(&status, &list(), args, output));
            _ = reported.map_err(Failure::report);
            std::process::exit(1);
        }
    };
    let (mut has_found, mut is_finished) = (false, true);
    let status = stoppable("Hunting", |done| {
        hunt.run(done, &show, &mut |Found { script, .. }| {
            has_found = true;
            let shrunk = shrink(&replayer, script.clone(), FoundBy::Hunt, &target, done, &|_| {})?;
            is_finished &= shrunk.is_finished;
            let written = write_shrunk(&replayer, &shrunk, &target, done);
            let (finding, summary) = (shrunk.finding.to_string(), shrunk.summary());
            written
                .and_then(|(text, _)| save(text, finding, summary, shrunk.script))
                .map_err(ExperimentError::Refused)
        })
    });
    let status = status.map_err(|error| match error {
        ExperimentError::Condition { .. } => Failure::input(error),
        _ if has_found => Failure::Check(error.to_string()),
        _ => Failure::input(error),
    })?;
    if !is_finished {
        note(UNFINISHED);
    }
    if let (Some(path), Some(furthest)) = (&args.furthest, &status.furthest) {
        let text = write_script(&replayer, &furthest.script(), "Furthest", &furthest.ending());
        write(args, path, &text.map_err(Failure::Check)?)?;
    }
    report(&status, &list(), args, output)
}

fn setup(scope: Scope<'_>, args: &args::Hunt) -> Result<Setup, Failure> {
    let host = Host::chosen(scope.hosts, Some(&args.sim)).map_err(Failure::input)?;
    let [until, toward] = [&args.until, &args.toward].map(|it| parse_all(it.as_slice()));
    let wishes = [(until?.pop(), Wanted::Condition), (toward?.pop(), Wanted::Number)];
    let Some(path) = &args.from else {
        let replayer = Replayer::new(host.clone(), args.seed, KEYFRAME_BYTES);
        let has_names = wishes.iter().any(|it| it.0.is_some());
        let names =
            has_names.then(|| vocabulary_for(&replayer)).transpose().map_err(Failure::input)?;
        let [until, toward] = wishes.map(|(expression, wanted)| {
            let checked = expression.zip(names.as_ref()).map(|(it, names)| {
                names.check(&it, wanted).map_err(|error| Failure::input(error.located(it.text())))
            });
            checked.transpose().inspect(|it| it.iter().flat_map(Checked::warnings).for_each(warn))
        });
        return Ok(Setup { replayer, from: None, until: until?, toward: toward? });
    };
    let open = scope.open(path, &Default::default())?;
    let (replayer, branch) = (open.game()?.clone(), open.run.branch());
    if replayer.host.info.name != host.info.name {
        let cause = format!("this is a run of {}, not of {}", branch.info.name, host.info.name);
        return Err(FileError::new(path, cause).into());
    }
    let step = branch.lanes.step_asked_for(args.step.unwrap_or(branch.lanes.last_number()));
    let step = step.map_err(|cause| FileError::new(path, cause))?;
    let from = metered("Replaying", |done| script_up_to(&replayer, branch, step, done));
    let from = from.map_err(|error| failure_in(path, error))?;
    let mut questions = Questions::new(&open);
    let [until, toward] = wishes.map(|(expression, wanted)| {
        expression
            .map(|it| questions.ask(&it, wanted, |checked, _, _| Ok(checked.clone())))
            .transpose()
    });
    Ok(Setup { replayer, from: Some(from), until: until?, toward: toward? })
}

/// `found.ron`, `found-2.ron` and so on.
fn numbered(first: &Path, index: usize) -> PathBuf {
    let mut name = first.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{}", index + 1));
    if let Some(extension) = first.extension() {
        name.push(".");
        name.push(extension);
    }
    if index == 0 { first.into() } else { first.with_file_name(name) }
}

fn check_output(args: &args::Hunt, path: &Path) -> Result<(), FileError> {
    check_not_input(path, [Path::new(&args.sim)].into_iter().chain(args.from.as_deref()))?;
    check_same_kind(path, false)?;
    atomic::check_writable(path)
}

fn write(args: &args::Hunt, path: &Path, text: &str) -> Result<(), FileError> {
    check_output(args, path)?;
    atomic::replace(path, |file| writeln!(file, "{text}"))
}

fn report(
    status: &HuntStatus,
    saved: &[Saved],
    args: &args::Hunt,
    output: Output,
) -> Result<(), Failure> {
    let findings = saved.iter().map(|it| {
        json!({ "finding": it.finding, "steps": it.script.steps(), "presses": it.script.presses(), "file": it.path.display().to_string() })
    });
    let (first, furthest) = (saved.first(), status.furthest.as_ref());
    let json = json!({
        "found": first.is_some(),
        "steps": first.map(|it| it.script.steps()),
        "presses": first.map(|it| it.script.presses()),
        "steps_simulated": status.steps_simulated,
        "finding": first.map(|it| &it.finding),
        "findings": Vec::from_iter(findings),
        "furthest": furthest.map(|it| json!({ "step": it.step, "where": it.ending() })),
        "stopped": status.was_stopped,
    });
    output.print_lines(&json, || {
        let simulated = counted(status.steps_simulated, "simulated step");
        let mut lines = vec![match (saved.len(), status.was_stopped) {
            (0, false) => format!("Nothing found in {simulated}."),
            (0, true) => format!("Stopped, with nothing found in {simulated}."),
            (1, _) if !args.all => format!("Found after {simulated}."),
            (count, _) => format!("{} in {simulated}.", counted(count, "finding")),
        }];
        lines.extend(
            saved
                .iter()
                .flat_map(|it| [it.summary.clone(), format!("saved {}", it.path.display())]),
        );
        if let Some(it) =
            furthest.filter(|_| first.is_none() || args.all || args.furthest.is_some())
        {
            lines.push(format!(
                "It came furthest in step {}, where {}.",
                grouped(it.step),
                it.ending()
            ));
            lines.extend(args.furthest.iter().map(|path| format!("saved {}", path.display())));
        }
        lines
    })?;
    let failures =
        Vec::from_iter(saved.iter().map(|it| format!("found input after which {}", it.finding)));
    if failures.is_empty() { Ok(()) } else { Err(Failure::Checks(failures)) }
}
