//! `verify` and `diff`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use tickscope_analysis::check::{
    self, Divergence, DivergenceKind, Field, FirstStep, HowItDiffers, Verification,
};
use tickscope_format::{
    files::error::FileError,
    tree::Value,
    words::{counted, grouped},
};
use tickscope_run::{
    host::{Host, host_for},
    job::Progress,
    recording::OpenedRecording,
    replay::Halt,
};

use super::{
    args,
    meter::metered,
    open::{Coverage, read_run, warn_of_notes},
    output::{Failure, Output, aligned, warn},
};

/// Reading a file counts as one of this many parts of verifying it.
const READING_SHARE: usize = 5;
const MAX_PRINTED: usize = 12;
const MAX_VALUE_CHARS: usize = 48;

/// These are structs because `json!` would turn an `f32` into a longer `f64`.
#[derive(Serialize)]
struct Answer<'a, More> {
    ok: bool,
    divergence: Option<DivergenceJson<'a>>,
    /// False if a file is unfinished, cut short or damaged.
    complete: bool,
    steps_checked: u64,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize)]
pub(super) struct DivergenceJson<'a> {
    step: u64,
    fields: Vec<FieldJson<'a>>,
    fields_step: u64,
    more_fields: bool,
    kind: &'static str,
    sides: [&'static str; 2],
    message: String,
}

#[derive(Serialize)]
struct FieldJson<'a> {
    path: &'a str,
    a: &'a Option<Value>,
    b: &'a Option<Value>,
}

impl<'a> DivergenceJson<'a> {
    pub fn new(divergence: &'a Divergence, message: String) -> Self {
        let field = |Field { path, values: [a, b] }: &'a Field| FieldJson { path, a, b };
        Self {
            step: divergence.step,
            fields: divergence.fields.list.iter().map(field).collect(),
            fields_step: divergence.fields.step,
            more_fields: divergence.fields.has_more,
            kind: match divergence.kind {
                DivergenceKind::Replay | DivergenceKind::NewProcess => "replay",
                DivergenceKind::SecondReplay => "second_replay",
                DivergenceKind::FreshStart | DivergenceKind::Processes { .. } => "fresh_start",
                DivergenceKind::Rerun { .. } | DivergenceKind::RolledBack { .. } => "rerun",
                DivergenceKind::SaveAndLoad { .. } => "save_and_load",
                DivergenceKind::SharedClone => "shared_clone",
                DivergenceKind::Fault(_) => "fault",
                DivergenceKind::TwoRuns => "two_runs",
            },
            sides: divergence.kind.sides(),
            message,
        }
    }
}

impl<'a, More> Answer<'a, More> {
    fn new(
        divergence: Option<&'a Divergence>,
        complete: bool,
        steps_checked: u64,
        more: More,
    ) -> Self {
        let json = divergence.map(|it| DivergenceJson::new(it, sentences(it).join(" ")));
        Self { ok: complete && json.is_none(), divergence: json, complete, steps_checked, more }
    }
}

struct VerifiedFile<'a> {
    path: &'a Path,
    /// The steps that passed.
    steps: u64,
    /// Why only a part of the file could be read.
    damage: Option<String>,
    divergence: Option<Divergence>,
    /// The name of the branch that diverges, if the run has several.
    branch: Option<String>,
    caveat: Option<String>,
    is_replayable: bool,
}

impl<'a> VerifiedFile<'a> {
    fn of(
        path: &'a Path,
        hosts: &[Host],
        args: &args::Verify,
        progress: &Progress,
    ) -> Result<Self, Failure> {
        let OpenedRecording { run, warning: mut damage, notes, .. } =
            read_run(path, &args.log.options(), &progress.part(0, READING_SHARE))?;
        notes.iter().for_each(|note| warn(FileError::new(path, note)));
        let (leniency, progress) = (args.lenient.leniency(), progress.rest(1, READING_SHARE));
        let is_replayable = run.branch().info.is_replayable;
        let verified = if !is_replayable {
            check::verify_rollbacks(&run, &leniency, &progress)
        } else if leniency.is_strict() || run.branch().info.is_external() {
            let host =
                host_for(hosts, &run.branch().info).map_err(|why| FileError::new(path, why))?;
            check::verify_leniently(
                &run,
                &host,
                &leniency.with_ignored_of(&host.declared),
                &progress,
            )
        } else {
            let cause =
                "a hosted run is verified by its hashes. `replay` takes --ignore and --tolerance";
            return Err(FileError::new(path, cause).into());
        };
        let Verification { steps, failure, mut caveat } =
            verified.map_err(|it| Failure::input(Halt::from(it)))?;
        if !is_replayable {
            damage = damage.or(caveat.take());
            if steps == 0 && failure.is_none() && damage.is_none() {
                return Err(FileError::new(path, check::NOTHING_RAN_TWICE).into());
            }
        }
        let (index, divergence) = failure.unzip();
        let branch =
            index.filter(|_| run.branches.len() > 1).map(|it| run.branches[it].name.clone());
        Ok(Self { path, steps, damage, divergence, branch, caveat, is_replayable })
    }

    fn answer(&self) -> Answer<'_, serde_json::Value> {
        let Self { path, steps, damage, divergence, branch, .. } = self;
        let more = json!({ "file": path.to_string_lossy(), "branch": branch, "damage": damage });
        Answer::new(divergence.as_ref(), damage.is_none(), *steps, more)
    }

    fn lines(&self) -> Vec<String> {
        let (file, steps) = (self.path.display(), counted(self.steps, "step"));
        let damage = self.damage.as_ref().map(|damage| format!("{file}: incomplete: {damage}"));
        let Some(divergence) = &self.divergence else {
            let lines = match damage {
                Some(damage) => {
                    vec![damage, format!("{steps} passed, and the rest was not checked.")]
                }
                None if !self.is_replayable => {
                    vec![format!("{file}: ok, {steps} ran again with the same result")]
                }
                None => vec![format!("{file}: ok, {steps} replayed and run again")],
            };
            return lines.into_iter().chain(self.caveat.clone()).collect();
        };
        let branch =
            self.branch.as_ref().map(|name| format!(", branch {name}")).unwrap_or_default();
        let mut lines = sentences(divergence);
        lines[0] = format!("{file}{branch}: {}", lines[0]);
        lines.into_iter().chain(table(divergence)).chain(damage).collect()
    }
}

pub fn verify(hosts: &[Host], args: &args::Verify, output: Output) -> Result<(), Failure> {
    let results = metered("Verifying", |progress| {
        let paths: Vec<&Path> = args.files.iter().map(PathBuf::as_path).collect();
        progress
            .map_parallel(&paths, |path, progress| VerifiedFile::of(path, hosts, args, progress))
    });
    let files: Vec<VerifiedFile<'_>> = results.into_iter().collect::<Result<_, _>>()?;

    #[derive(Serialize)]
    struct Files<Each> {
        files: Vec<Each>,
    }
    let answer = Answer::new(
        files.iter().find_map(|file| file.divergence.as_ref()),
        files.iter().all(|file| file.damage.is_none()),
        files.iter().map(|file| file.steps).sum(),
        Files { files: files.iter().map(VerifiedFile::answer).collect() },
    );
    output.print_lines(&answer, || files.iter().flat_map(VerifiedFile::lines).collect())?;
    match answer.more.files.iter().filter(|file| !file.ok).count() {
        0 => Ok(()),
        failed => Err(Failure::Check(format!("{} failed the check", counted(failed, "recording")))),
    }
}

pub fn diff(hosts: &[Host], args: &args::Diff, output: Output) -> Result<(), Failure> {
    let open = |path| {
        let opened = metered("Reading", |progress| read_run(path, &args.log.options(), progress));
        opened.inspect(|opened| warn_of_notes(path, opened))
    };
    let (a, b) = (open(&args.a)?, open(&args.b)?);
    let [game_a, game_b] = [&a, &b].map(|opened| &opened.run.branch().info.name);
    if game_a != game_b {
        let cause = format!("it is a run of {game_b}, and {} of {game_a}", args.a.display());
        return Err(FileError::new(&args.b, cause).into());
    }
    let (runs, leniency) = ([&a.run, &b.run], args.lenient.leniency());
    let diff = metered("Comparing", |progress| check::diff(runs, hosts, &leniency, progress))
        .map_err(|it| Failure::input(Halt::from(it)))?;
    if diff.shared.is_none() && diff.unread == 0 {
        let cause = format!("it has no step in common with {}", args.a.display());
        return Err(FileError::new(&args.b, cause).into());
    }

    let [causes, outputs] = [&diff.causes, &diff.outputs].map(|list| {
        let each = list.iter();
        Vec::from_iter(
            each.map(|it| json!({ "what": it.what, "step": it.step, "detail": it.detail })),
        )
    });
    let first_steps = &diff.first_steps.list;
    let paths =
        |how| Vec::from_iter(first_steps.iter().filter(|it| it.how == how).map(|it| &it.path));
    let more = json!({
        "steps": diff.steps,
        "first_difference": diff.causes.first().map(|cause| cause.what),
        "differences": causes,
        "output_differences": outputs,
        "unshared_steps": diff.unshared,
        "first_steps": Vec::from_iter(first_steps.iter().map(|it| json!({ "path": it.path, "step": it.step }))),
        "only_in_a": paths(HowItDiffers::OnlyIn(0)),
        "only_in_b": paths(HowItDiffers::OnlyIn(1)),
        "only_order_differs": paths(HowItDiffers::Order),
        "wrong_predictions": diff.wrong_predictions,
        "replaced": Coverage::of(&a).replaced + Coverage::of(&b).replaced,
        "damage": [a.warning, b.warning],
    });
    let mut problems: Vec<String> = [(&args.a, a.warning), (&args.b, b.warning)]
        .into_iter()
        .filter_map(|(path, damage)| Some(FileError::new(path, damage?).to_string()))
        .collect();
    let is_damaged = !problems.is_empty();
    problems.extend((diff.unread > 0).then(|| "some steps could not be compared".into()));
    let answer =
        Answer::new(diff.divergence.as_ref(), problems.is_empty(), diff.steps_checked, more);
    output.print_lines(&answer, || {
        let mut lines = vec![diff.headline() + "."];
        lines.extend(diff.explanation());
        lines.extend(diff.divergence.as_ref().and_then(Divergence::caveat));
        let [last_a, last_b] = diff.steps.map(grouped);
        if is_damaged {
            lines.push("A file is incomplete, so the rest was not compared.".into());
        } else if last_a != last_b {
            lines.push(format!("A ends at step {last_a} and B at {last_b}."));
        }
        let Some(divergence) = &diff.divergence else { return lines };
        let is_news = |it: &FirstStep| it.step != divergence.fields.step || !it.remark().is_empty();
        lines.extend(table(divergence));
        if first_steps.iter().any(is_news) {
            lines.extend(first_steps_table(first_steps));
        }
        lines
    })?;
    problems.extend(diff.divergence.map(|_| "the recordings differ".into()));
    if problems.is_empty() { Ok(()) } else { Err(Failure::Checks(problems)) }
}

fn first_steps_table(list: &[FirstStep]) -> Vec<String> {
    let rows = list
        .iter()
        .take(MAX_PRINTED)
        .map(|it| [it.path.clone(), format!("step {}", grouped(it.step)), it.remark().into()]);
    let lines = aligned(&Vec::from_iter(rows), 3, "  ").into_iter().map(|line| format!("  {line}"));
    let rest = (list.len() > MAX_PRINTED).then(|| "  and more, which --json lists".into());
    let heading = "Where each field first differs (--ignore and --tolerance let one pass):".into();
    [heading].into_iter().chain(lines).chain(rest).collect()
}

fn sentences(divergence: &Divergence) -> Vec<String> {
    let headline = Some(divergence.headline() + ".");
    [headline, divergence.explanation(), divergence.caveat()].into_iter().flatten().collect()
}

/// The first fields, with both values.
pub(super) fn table(divergence: &Divergence) -> Vec<String> {
    let (fields, [a, b]) = (&divergence.fields, divergence.kind.sides());
    if fields.list.is_empty() {
        return Vec::new();
    }
    let mut rows = vec![["field", a, b].map(String::from)];
    rows.extend(fields.list.iter().take(MAX_PRINTED).map(|Field { path, values: [a, b] }| {
        [path.clone(), value_text(a.as_ref()), value_text(b.as_ref())]
    }));
    let lines = aligned(&rows, 3, "  ").into_iter().map(|line| format!("  {line}"));
    let (rest, over) =
        (fields.list.len().saturating_sub(MAX_PRINTED), if fields.has_more { "over " } else { "" });
    lines.chain((rest > 0).then(|| format!("  and {over}{rest} more"))).collect()
}

fn value_text(value: Option<&Value>) -> String {
    let text = value.map_or("(absent)".into(), Value::to_string);
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
