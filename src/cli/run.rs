//! `run`: play a sim with no window.

use std::path::Path;

use serde_json::json;
use tickscope_analysis::scenario::{Overrides, Scenario, ScenarioOutcome};
use tickscope_engine::NANOS_PER_SECOND;
use tickscope_format::{
    config::RonError, entry::Entry, files::error::FileError, limits::Limit, words::counted,
};
use tickscope_run::{
    branch::Branch,
    host::Host,
    play::InputSource,
    recording,
    replay::{Halt, Replayer},
    run::Run,
    schedule::Schedule,
    source::Sources,
    text::read_ron,
};

use super::{
    args,
    meter::metered,
    output::{Failure, Output, note},
};

pub const DEFAULT_STEPS: u64 = 3600;
/// For a scenario's rewinds.
pub const KEYFRAME_BYTES: usize = 32 << 20;
/// The pilot never goes back. Keyframes only serve a save that has to replay after all.
const PILOT_KEYFRAME_BYTES: usize = 256 << 10;

pub fn run(hosts: &[Host], args: args::Run, output: Output) -> Result<(), Failure> {
    let host = Host::chosen(hosts, Some(&args.sim)).map_err(Failure::input)?;
    let scenario = args.scenario.as_deref().map(read_scenario).transpose()?;
    let prepared = scenario.as_ref().map(|it| it.prepare(host).map_err(Failure::input));
    let host = &prepared.transpose()?.unwrap_or_else(|| host.clone());
    let of_scenario =
        scenario.as_ref().and_then(|it| it.config.clone()).zip(args.scenario.as_deref());
    let config = config_of(host, args.config.as_deref(), &args.set, of_scenario)?;
    let frames = args.frames.as_deref().map(|text| args.timing.schedule(text)).transpose()?;
    if let Some(capture) = frames.as_ref().and_then(Schedule::capture) {
        note(format!("{}: read {}", capture.name, capture.origin));
    }
    let schedule = frames.clone().unwrap_or_else(|| Schedule::rate(host.info.steps_per_second));
    let steps = args.steps.unwrap_or(DEFAULT_STEPS);
    check_size(host, steps, &schedule)
        .map_err(|limit| Failure::input(format!("--steps {steps}: {limit}")))?;

    let seed = args.seed.or(scenario.as_ref().map(|scenario| scenario.seed)).unwrap_or(0);
    let keyframe_bytes = if scenario.is_some() { KEYFRAME_BYTES } else { PILOT_KEYFRAME_BYTES };
    let mut replayer = Replayer::new(host.clone(), seed, keyframe_bytes);
    let mut branch =
        replayer.begin(config.into()).map_err(|halt| Failure::Check(halt.to_string()))?;
    let clock = args.timing.clock();
    if let Some(clock) = clock {
        branch.push(Entry::Clock(clock)).map_err(Failure::input)?;
    }
    let expectations = scenario.as_ref().map_or(0, Scenario::expectations);
    let outcome = match scenario.zip(args.scenario.as_ref()) {
        Some((scenario, path)) => {
            let overrides =
                Overrides { schedule: frames, last_step: args.steps, keeps_clock: clock.is_some() };
            metered("Playing", |done| scenario.play(&mut replayer, &mut branch, overrides, done))
                .map_err(|cause| FileError::new(path, cause))?
        }
        None => {
            let play =
                if args.out.is_some() { Replayer::play_for_saving } else { Replayer::play_until };
            let halt = metered("Playing", |done| {
                play(&mut replayer, &mut branch, steps, &schedule, InputSource::Pilot, done).err()
            });
            ScenarioOutcome { halt, ..ScenarioOutcome::default() }
        }
    };

    let mut run = Run::new(seed, branch);
    if let Some(path) = &args.out {
        let mut sources = Sources::from(replayer);
        metered("Storing states", |done| sources.store_for_saving(run.branch_mut(), done));
        metered("Saving", |done| recording::save(&run, path, done))?;
    }
    report(&run, &outcome, expectations, args.out.as_deref(), output)?;
    match outcome.halt {
        Some(Halt::Limit(limit)) => Err(Failure::input(limit)),
        Some(halt) => Err(Failure::Check(format!("the run stopped at {halt}"))),
        None if outcome.failures.is_empty() => Ok(()),
        None => Err(Failure::Checks(outcome.failures)),
    }
}

fn read_scenario(path: &Path) -> Result<Scenario, FileError> {
    Scenario::parse(&read_ron(path)?).map_err(|error| FileError::new(path, error))
}

/// The text of the config after every `--set`, which the game has accepted.
pub fn config_of(
    host: &Host,
    file: Option<&Path>,
    set: &[String],
    of_scenario: Option<(String, &Path)>,
) -> Result<String, Failure> {
    let (mut text, source) = match (file, of_scenario) {
        (Some(path), _) => (read_ron(path)?, path.display().to_string()),
        (None, Some((text, path))) => (text, format!("{}: its config", path.display())),
        (None, None) => (host.built_in_config.to_owned(), "the built-in config".into()),
    };
    let source_error = host.parse_config(&text).err();
    let blame_source = |error: &RonError| Failure::input(format!("{source}: {error}"));
    let blame_flag = |flag: &str, error: RonError| {
        Failure::input(format!("--set {flag}: {}", RonError { line: None, column: None, ..error }))
    };

    // One value may only make sense with another, so the flag to blame is the last that broke it.
    let mut blamed = None;
    for flag in set {
        let (path, value) = flag
            .split_once('=')
            .ok_or_else(|| Failure::input(format!("--set {flag}: expected PATH=VALUE")))?;
        text = host.set_in_config(&text, path.trim(), value.trim()).map_err(|error| {
            source_error.as_ref().map_or_else(|| blame_flag(flag, error), blame_source)
        })?;
        blamed = host.parse_config(&text).err().map(|error| match blamed.take() {
            Some((earlier, same)) if same == error => (earlier, same),
            _ => (flag, error),
        });
    }
    match (blamed, source_error) {
        (Some((_, error)), Some(fault)) if error.field == fault.field => Err(blame_source(&fault)),
        (Some((flag, error)), _) => Err(blame_flag(flag, error)),
        (None, Some(fault)) if set.is_empty() => Err(blame_source(&fault)),
        (None, _) => Ok(text),
    }
}

/// Refuses a run up front if it would reach a limit only after minutes of play.
pub fn check_size(host: &Host, steps: u64, schedule: &Schedule) -> Result<(), Limit> {
    let step_ns = NANOS_PER_SECOND as f64 / f64::from(host.info.steps_per_second);
    let frame_ns = schedule.mean_frame_ns();
    Limit::check(steps, (steps as f64 * step_ns / frame_ns) as u64, host.info.channels.len())
}

fn report(
    run: &Run,
    outcome: &ScenarioOutcome,
    expectations: usize,
    saved: Option<&Path>,
    output: Output,
) -> Result<(), Failure> {
    let Branch { info, lanes, results, .. } = run.branch();
    let hash = results.hash(lanes.tip()).to_string();
    let met = outcome.expectations_met;
    let unreached = expectations - met - outcome.failures.len();
    let json = json!({
        "sim": info.name,
        "seed": run.seed,
        "steps": lanes.steps(),
        "frames": lanes.frame_count(),
        "dropped_steps": lanes.dropped,
        "clock": lanes.clock().label(),
        "hash": hash,
        "events": results.events.len(),
        "expectations_met": met,
        "expectations_unreached": unreached,
        "failures": outcome.failures,
    });
    output.print_lines(&json, || {
        let (steps, frames) =
            (counted(lanes.steps(), "step"), counted(lanes.frame_count(), "frame"));
        let (name, seed, dropped) = (&info.name, run.seed, lanes.dropped);
        let mut lines = vec![
            format!("{name}, seed {seed}: {steps} in {frames}, {dropped} dropped"),
            format!("hash {hash}"),
        ];
        if expectations > 0 {
            let rest =
                if unreached > 0 { format!(", {unreached} not reached") } else { String::new() };
            lines.push(format!("{met} of {} met{rest}", counted(expectations, "expectation")));
        }
        lines.extend(saved.map(|path| format!("saved {}", path.display())));
        lines
    })
}

#[cfg(test)]
mod tests;
