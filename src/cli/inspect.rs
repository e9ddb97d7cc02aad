//! `sims` and `show`.

use std::{io::Write, path::Path};

use serde::Serialize;
use serde_json::json;

use super::{
    args,
    meter::metered,
    output::{Failure, Output, warn},
};
use crate::{
    files::{error::FileError, recording},
    history::{
        replay::{Halt, Replayer},
        rows::Exec,
        run::Run,
    },
    sim::{
        host::{Host, host_for},
        tree::{Key, Value},
    },
    words::grouped,
};

/// A value whose one-line form is longer than this is spread over lines.
const LONGEST_LINE: usize = 60;
const DEEPEST_INDENT: usize = 32;

pub fn sims(hosts: &[Host], output: Output) -> Result<(), Failure> {
    let games = || hosts.iter().map(|host| &*host.info);
    let sims = games().map(|game| {
        let channels: Vec<&String> = game.channels.iter().map(|channel| &channel.name).collect();
        json!({ "name": game.name, "steps_per_second": game.steps_per_second, "actions": game.actions, "channels": channels })
    });
    output.print(&json!({ "sims": sims.collect::<Vec<_>>() }), || {
        let width = games().map(|game| game.name.len()).max().unwrap_or(0);
        games()
            .map(|game| {
                format!(
                    "{:width$}  {} steps a second; {}\n",
                    game.name,
                    game.steps_per_second,
                    game.actions.join(", ")
                )
            })
            .collect()
    })
}

pub fn open_recording(path: &Path) -> Result<Run, Failure> {
    let opened = metered("Reading", |done| recording::open(path, done))?;
    opened.warning.inspect(|warning| warn(FileError::new(path, warning)));
    Ok(opened.run)
}

/// A struct, since `json!` would turn an `f32` into a longer `f64`.
#[derive(Serialize)]
struct Shown<'a> {
    sim: &'a str,
    seed: u64,
    steps: u64,
    step: u64,
    hash: String,
    events: Vec<&'a str>,
    state: Option<Value>,
}

pub fn show(hosts: &[Host], args: &args::Show, output: Output) -> Result<(), Failure> {
    let run = open_recording(&args.file)?;
    let branch = run.branch();
    let steps = branch.lanes.steps();
    let step = args.step.unwrap_or(steps);
    if step > steps {
        return Err(FileError::new(
            &args.file,
            format!("there is no step {step}; the last is {steps}"),
        )
        .into());
    }
    let exec = branch.lanes.exec_of(step);
    let stored =
        || branch.results.tree_near(exec).filter(|(at, _)| *at == exec).map(|(_, tree)| tree);
    let (state, problem) = match host_for(hosts, &branch.info) {
        Ok(host) => match replay(host, &run, exec) {
            Ok(Some(tree)) => (Some(tree), None),
            Ok(None) => (
                stored(),
                Some(format!(
                    "step {step} does not replay to its recorded hash; the game has changed, or is not deterministic"
                )),
            ),
            Err(halt) => (stored(), Some(format!("the replay stopped at {halt}"))),
        },
        Err(why) => {
            let state = stored();
            if state.is_none() {
                warn(FileError::new(
                    &args.file,
                    format!("the state at this step is not stored, and {why}"),
                ));
            }
            (state, None)
        }
    };

    let events = branch
        .results
        .events
        .range(branch.results.events_of(exec))
        .map(|event| &*event.name)
        .collect();
    let hash = branch.results.hash(exec).to_string();
    let shown = Shown { sim: &branch.info.name, seed: run.seed, steps, step, hash, events, state };
    output.print(&shown, || text_of(&shown))?;
    problem.map_or(Ok(()), |problem| {
        Err(Failure::Check(FileError::new(&args.file, problem).to_string()))
    })
}

/// `None` if the replay does not end in the recorded state.
fn replay(host: Host, run: &Run, exec: Exec) -> Result<Option<Value>, Halt> {
    let (branch, no_keyframes) = (run.branch(), 0);
    let mut replayer = Replayer::new(host, run.seed, no_keyframes);
    let state = metered("Replaying", |done| replayer.recorded_state(branch, exec, done))?;
    state.map(|state| state.tree()).transpose().map_err(Halt::at(branch.lanes.exec(exec).step))
}

fn text_of(shown: &Shown<'_>) -> String {
    let Shown { sim, seed, steps, step, hash, events, state } = shown;
    let mut text = format!(
        "{sim}, seed {seed}: step {} of {}\nhash {hash}\n",
        grouped(*step),
        grouped(*steps)
    );
    if !events.is_empty() {
        text += &format!("events {}\n", events.join(", "));
    }
    if let Some(state) = state {
        write_value(&mut text, "state", state, 0);
    }
    text
}

fn write_value(text: &mut String, name: &str, value: &Value, depth: usize) {
    let indent = "  ".repeat(depth.min(DEEPEST_INDENT));
    // It stops where the line is full, or a deep tree would be written out once for each level.
    let fits_a_line = || write!(&mut [0; LONGEST_LINE][..], "{value}").is_ok();
    match value {
        Value::Group(group) if !fits_a_line() => {
            *text += format!("{indent}{name}: {}", group.variant.as_deref().unwrap_or_default())
                .trim_end();
            text.push('\n');
            for (key, child) in &group.children {
                let name = if let Key::Field(name) = key {
                    name.to_string()
                } else {
                    format!("[{}]", key.text())
                };
                write_value(text, &name, child, depth + 1);
            }
        }
        _ => *text += &format!("{indent}{name}: {value}\n"),
    }
}
