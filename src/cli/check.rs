//! `verify` and `diff`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{
    args,
    inspect::open_recording,
    meter::metered,
    output::{Failure, Output, warn},
};
use crate::{
    analysis::check::{self, Divergence, DivergenceKind, Field, Verification},
    files::{
        error::FileError,
        recording::{self, OpenedRecording},
    },
    history::{job::Progress, replay::Halt},
    sim::{
        host::{Host, host_for},
        tree::Value,
    },
    words::{column_width, counted, grouped},
};

/// Reading a file counts as one of this many parts of verifying it.
const READING_SHARE: usize = 5;
const MAX_PRINTED: usize = 12;
const LONGEST_VALUE: usize = 48;

/// These are structs, since `json!` would turn an `f32` into a longer `f64`.
#[derive(Serialize)]
struct Answer<'a, More> {
    ok: bool,
    divergence: Option<DivergenceJson<'a>>,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize)]
struct DivergenceJson<'a> {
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

impl<'a, More> Answer<'a, More> {
    fn new(divergence: Option<&'a Divergence>, more: More) -> Self {
        let field = |Field { path, values: [a, b] }: &'a Field| FieldJson { path, a, b };
        let json = divergence.map(|divergence| DivergenceJson {
            step: divergence.step,
            fields: divergence.fields.list.iter().map(field).collect(),
            fields_step: divergence.fields.step,
            more_fields: divergence.fields.has_more,
            kind: match divergence.kind {
                DivergenceKind::Replay => "replay",
                DivergenceKind::FreshStart => "fresh_start",
                DivergenceKind::Rerun { .. } => "rerun",
                DivergenceKind::SharedClone => "shared_clone",
                DivergenceKind::Fault(_) => "fault",
                DivergenceKind::TwoRuns => "two_runs",
            },
            sides: divergence.kind.sides(),
            message: sentences(divergence).join(" "),
        });
        Self { ok: json.is_none(), divergence: json, more }
    }
}

struct Verified<'a> {
    path: &'a Path,
    steps: u64,
    /// With the name of its branch, if the run has several.
    failure: Option<(Option<String>, Divergence)>,
}

impl Verified<'_> {
    fn divergence(&self) -> Option<&Divergence> {
        self.failure.as_ref().map(|(_, divergence)| divergence)
    }

    fn text(&self) -> String {
        let file = self.path.display();
        let Some((branch, divergence)) = &self.failure else {
            return format!("{file}: ok, {} replayed and run again\n", counted(self.steps, "step"));
        };
        let branch = branch.as_ref().map(|name| format!(", branch {name}")).unwrap_or_default();
        format!("{file}{branch}: {}\n{}", sentences(divergence).join("\n"), table(divergence))
    }
}

pub fn verify(hosts: &[Host], args: &args::Verify, output: Output) -> Result<(), Failure> {
    let verify_file = |path: &PathBuf, progress: &Progress| {
        let OpenedRecording { run, warning, .. } =
            recording::open(path, &progress.part(0, READING_SHARE))?;
        let host = host_for(hosts, &run.branch().info).map_err(|why| FileError::new(path, why))?;
        let Verification { steps, failure } =
            check::verify(&run, &host, &progress.rest(1, READING_SHARE))
                .map_err(|it| Failure::input(Halt::from(it)))?;
        let name =
            |index: usize| (run.branches.len() > 1).then(|| run.branches[index].name.clone());
        Ok((steps, warning, failure.map(|(index, divergence)| (name(index), divergence))))
    };
    let results = metered("Verifying", |done| done.on_all_cores(&args.files, verify_file));
    let files = args.files.iter().zip(results).map(|(path, result)| {
        result.map(|(steps, warning, failure)| {
            warning.inspect(|warning| warn(FileError::new(path, warning)));
            Verified { path, steps, failure }
        })
    });
    let files: Vec<Verified<'_>> = files.collect::<Result<_, Failure>>()?;

    #[derive(Serialize)]
    struct Files<Each> {
        files: Vec<Each>,
    }
    let each = files.iter().map(|file| {
        let branch = file.failure.as_ref().and_then(|(branch, _)| branch.as_ref());
        let more = serde_json::json!({ "file": file.path.to_string_lossy(), "branch": branch });
        Answer::new(file.divergence(), more)
    });
    let first = files.iter().find_map(Verified::divergence);
    let answer = Answer::new(first, Files { files: each.collect() });
    output.print(&answer, || files.iter().map(Verified::text).collect())?;
    match files.iter().filter_map(Verified::divergence).count() {
        0 => Ok(()),
        failed => Err(Failure::Check(format!("{} failed the check", counted(failed, "recording")))),
    }
}

pub fn diff(hosts: &[Host], args: &args::Diff, output: Output) -> Result<(), Failure> {
    let (a, b) = (open_recording(&args.a)?, open_recording(&args.b)?);
    let [game_a, game_b] = [&a, &b].map(|run| &run.branch().info.name);
    if game_a != game_b {
        let cause = format!("it is a run of {game_b}, and {} of {game_a}", args.a.display());
        return Err(FileError::new(&args.b, cause).into());
    }
    let diff = metered("Comparing", |done| check::diff([&a, &b], hosts, done))
        .map_err(|it| Failure::input(Halt::from(it)))?;

    let causes = diff
        .causes
        .iter()
        .map(|it| serde_json::json!({ "what": it.what, "step": it.step, "detail": it.detail }));
    let more = serde_json::json!({
        "steps": diff.steps,
        "first_difference": diff.causes.first().map(|cause| cause.what),
        "differences": causes.collect::<Vec<_>>(),
    });
    output.print(&Answer::new(diff.divergence.as_ref(), more), || {
        let [a, b] = diff.steps;
        let (mut lines, table) = match &diff.divergence {
            Some(divergence) => (sentences(divergence), table(divergence)),
            None => (
                vec![format!("The states are the same up to step {}.", grouped(a.min(b)))],
                String::new(),
            ),
        };
        lines.splice(1..1, diff.explanation());
        lines.extend(
            (a != b).then(|| format!("A has {} and B {}.", counted(a, "step"), grouped(b))),
        );
        format!("{}\n{table}", lines.join("\n"))
    })?;
    diff.divergence.map_or(Ok(()), |_| Err(Failure::Check("the recordings differ".into())))
}

fn sentences(divergence: &Divergence) -> Vec<String> {
    let headline = Some(divergence.headline() + ".");
    [headline, divergence.explanation(), divergence.caveat()].into_iter().flatten().collect()
}

/// The first fields, with both values.
fn table(divergence: &Divergence) -> String {
    let (fields, [a, b]) = (&divergence.fields, divergence.kind.sides());
    if fields.list.is_empty() {
        return String::new();
    }
    let mut rows = vec![["field", a, b].map(String::from)];
    rows.extend(fields.list.iter().take(MAX_PRINTED).map(|Field { path, values: [a, b] }| {
        [path.clone(), value_text(a.as_ref()), value_text(b.as_ref())]
    }));
    let [first, second] = [0, 1].map(|column| column_width(rows.iter().map(|row| &row[column])));
    let lines = rows.iter().map(|[path, a, b]| format!("  {path:first$}  {a:second$}  {b}\n"));
    let rest = match fields.list.len().saturating_sub(MAX_PRINTED) {
        0 => String::new(),
        rest => format!("  and {}{rest} more\n", if fields.has_more { "over " } else { "" }),
    };
    lines.chain([rest]).collect()
}

fn value_text(value: Option<&Value>) -> String {
    let text = value.map_or("(absent)".into(), Value::to_string);
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
