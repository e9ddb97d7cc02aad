//! `sims` and `show`.

use std::{io::Write, path::Path, sync::Arc};

use serde::Serialize;
use serde_json::json;
use tickscope_engine::sim::Scene;
use tickscope_format::{
    exec::Exec,
    files::error::FileError,
    tree::{Key, Value},
    words::grouped,
};
use tickscope_run::{
    branch::Branch,
    evaluate::value_at,
    expression::{Expression, Wanted},
    host::{Host, host_for},
    job::Progress,
    logs::Question,
    recording::{IndexedRecording, RecordedStep},
    replay::Replayer,
    source::{CannotSimulate, MIN_STEPS_SAVED, Sources, StateError, StateSource},
    stored::StoredTrees,
};

use super::{
    args,
    evaluate::{Questions, parse_all},
    meter::metered,
    open::{Coverage, MIN_BYTES_READ_IN_PART, open_for},
    output::{Failure, Output, note, warn},
};
use crate::ui::Clip;

/// A value whose one-line form is longer than this is spread over lines.
const MAX_INLINE_BYTES: usize = 60;
const MAX_INDENT: usize = 32;

pub fn sims(hosts: &[Host], output: Output) -> Result<(), Failure> {
    let games = || hosts.iter().map(|host| &*host.info);
    let sims = games().map(|game| {
        let channels: Vec<&String> = game.channels.iter().map(|channel| &channel.name).collect();
        json!({ "name": game.name, "steps_per_second": game.steps_per_second, "actions": game.actions, "channels": channels })
    });
    output.print_lines(&json!({ "sims": sims.collect::<Vec<_>>() }), || {
        let width = games().map(|game| game.name.len()).max().unwrap_or(0);
        games()
            .map(|game| {
                format!(
                    "{:width$}  {} steps a second; {}",
                    game.name,
                    game.steps_per_second,
                    game.actions.join(", ")
                )
            })
            .collect()
    })
}

/// This is a struct because `json!` would turn an `f32` into a longer `f64`.
#[derive(Serialize)]
struct Shown {
    sim: String,
    seed: u64,
    steps: u64,
    step: u64,
    hash: String,
    events: Vec<Arc<str>>,
    state: Option<Value>,
    values: Vec<Option<Value>>,
    #[serde(flatten)]
    coverage: Coverage,
}

pub fn show(hosts: &[Host], args: &args::Show, output: Output) -> Result<(), Failure> {
    let expressions = parse_all(&args.eval)?;
    let is_plain = expressions.is_empty() && args.picture.is_none();
    let step = args.step.filter(|_| is_plain);
    if let Some(shown) = step.and_then(|step| from_part_of_file(hosts, &args.file, step)) {
        let text = "only what this step needs was read, so damage elsewhere would not show";
        note(FileError::new(&args.file, text));
        return output.print_lines(&shown, || lines_of(&shown, &[], true));
    }
    let question = is_plain.then_some(Question::Step(args.step));
    let (open, _) = open_for(hosts, &args.file, &args.log.options(), question)?;
    let (branch, coverage) = (open.run.branch(), open.coverage);
    let steps = branch.lanes.last_number();
    let step = branch.lanes.step_asked_for(args.step.unwrap_or(steps));
    let step = step.map_err(|cause| FileError::new(&args.file, cause))?;
    let exec = branch.lanes.exec_of(step);
    let stored = || branch.results.stored_tree(exec);
    let mut questions = Questions::new(&open);
    let values = expressions.iter().map(|expression| {
        questions.ask(expression, Wanted::Anything, |checked, sources, progress| {
            value_at(checked, branch, sources, step, progress)
        })
    });
    let (values, sources) = (values.collect::<Result<_, _>>()?, &mut questions.sources);
    let tree = metered("Replaying", |progress| sources.of(branch)?.tree(branch, step, progress));
    // A stored state may have stood in for the game's.
    let tree = match sources.can_simulate(branch, exec) {
        Err(CannotSimulate::Mismatch) if tree.is_ok() => {
            let halt = sources.mismatch(branch).and_then(|mismatch| mismatch.halt);
            Err(halt.map_or(StateError::Differs { step }, StateError::Halt))
        }
        _ => tree,
    };
    let (state, problem) = match tree {
        Ok(tree) => (Some(tree), None),
        Err(StateError::Differs { .. }) => {
            let cause = "the game has changed, or is not deterministic";
            (stored(), Some(format!("step {step} does not replay to its recorded hash; {cause}")))
        }
        Err(StateError::Halt(halt)) => (stored(), Some(format!("the replay stopped at {halt}"))),
        Err(StateError::NoGame(why)) => {
            let state = stored();
            if state.is_none() {
                let cause = format!("the state at this step is not stored, and {why}");
                warn(FileError::new(&args.file, cause));
            }
            (state, None)
        }
    };

    if let Some(path) = &args.picture {
        let clip = Clip::exact(branch.clone(), sources.clone());
        metered("Drawing", |progress| clip.save_png(exec, path, progress))?;
    }
    let events = events_of(branch, exec);
    let hash = branch.results.hash(exec).to_string();
    let shown = Shown {
        sim: branch.info.name.clone(),
        seed: open.run.seed,
        steps,
        step: branch.lanes.number_of(step),
        hash,
        events,
        coverage: Coverage { complete: coverage.complete && state.is_some(), ..coverage },
        state,
        values,
    };
    output.print_lines(&shown, || lines_of(&shown, &expressions, args.picture.is_none()))?;
    problem.map_or(Ok(()), |problem| {
        Err(Failure::Check(FileError::new(&args.file, problem).to_string()))
    })
}

/// What reading the whole file would show, if that is a state and no problem.
fn from_part_of_file(hosts: &[Host], path: &Path, step: u64) -> Option<Shown> {
    path.metadata().ok().filter(|file| file.len() >= MIN_BYTES_READ_IN_PART)?;
    let mut file = IndexedRecording::open(path)?;
    let (seed, steps, start) = (file.start.seed, file.steps, file.start.branch().clone());
    let RecordedStep { hash, events, tree, .. } = match host_for(hosts, &start.info) {
        Err(_) => file.stored_step(step)?,
        Ok(host) => {
            let mut game = Replayer::new(host, seed, 0);
            restored(&mut game, &mut file, step)
                .or_else(|| metered("Replaying", |done| replayed(game, file, step, done)))?
        }
    };
    // The file has its end, and no rewind.
    let coverage = Coverage::WHOLE;
    let (sim, hash) = (start.info.name.clone(), hash.to_string());
    Some(Shown {
        sim,
        seed,
        steps,
        step,
        hash,
        events,
        state: Some(tree),
        values: Vec::new(),
        coverage,
    })
}

/// Near the start a replay is as fast, and checks more.
fn restored(game: &mut Replayer, file: &mut IndexedRecording, step: u64) -> Option<RecordedStep> {
    let stored = file.stored_step(step).filter(|_| step > MIN_STEPS_SAVED.into())?;
    let tree = file.restore(game, &stored)?.tree().ok()?;
    Some(RecordedStep { tree, ..stored })
}

fn replayed(
    game: Replayer,
    file: IndexedRecording,
    step: u64,
    progress: &Progress,
) -> Option<RecordedStep> {
    let run = file.read_through(step, &progress.part(0, 2))?;
    let (branch, mut sources) = (run.branch(), Sources::from(game));
    let tree = sources.tree(branch, step, &progress.part(1, 2)).ok()?;
    let exec = branch.lanes.exec_of(step);
    sources.can_simulate(branch, exec).ok()?;
    let (hash, events) = (branch.results.hash(exec), events_of(branch, exec));
    Some(RecordedStep { hash, events, tree, scene: Scene::default() })
}

fn events_of(Branch { results, .. }: &Branch, exec: Exec) -> Vec<Arc<str>> {
    results.events.range(results.events_of(exec)).map(|event| event.name.clone()).collect()
}

fn lines_of(shown: &Shown, expressions: &[Expression], has_state: bool) -> Vec<String> {
    let Shown { sim, seed, steps, step, hash, events, state, values, .. } = shown;
    let mut lines = vec![
        format!("{sim}, seed {seed}: step {} of {}", grouped(*step), grouped(*steps)),
        format!("hash {hash}"),
    ];
    if !events.is_empty() {
        lines.push(format!("events {}", events.join(", ")));
    }
    lines.extend(expressions.iter().zip(values).map(|(expression, value)| match value {
        Some(value) => format!("{expression} = {value}"),
        None => format!("{expression} is absent"),
    }));
    if let Some(state) = state.as_ref().filter(|_| has_state && values.is_empty()) {
        add_value(&mut lines, "state", state, 0);
    }
    lines
}

/// Formatting stops when the buffer is full, so a deep tree is not formatted once per level.
pub fn fits_in<const BYTES: usize>(value: &Value) -> bool {
    write!(&mut [0; BYTES][..], "{value}").is_ok()
}

fn add_value(lines: &mut Vec<String>, name: &str, value: &Value, depth: usize) {
    let indent = "  ".repeat(depth.min(MAX_INDENT));
    match value {
        Value::Group(group) if !fits_in::<MAX_INLINE_BYTES>(value) => {
            let variant = group.variant.as_deref().unwrap_or_default();
            lines.push(format!("{indent}{name}: {variant}").trim_end().into());
            for (key, child) in &group.children {
                let name = if let Key::Field(name) = key {
                    name.to_string()
                } else {
                    format!("[{}]", key.text())
                };
                add_value(lines, &name, child, depth + 1);
            }
        }
        _ => lines.push(format!("{indent}{name}: {value}")),
    }
}
