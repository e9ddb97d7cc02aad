//! `pace`: the same timed input under several frame schedules.

use std::path::Path;

use serde_json::{Value, json};
use tickscope_analysis::pacing::{
    BUSIEST_COUNTED, Conditions, PacingOutcome, PacingTest, PacingTrial,
};
use tickscope_engine::NANOS_PER_SECOND;
use tickscope_external::GameCommand;
use tickscope_format::{
    files::error::FileError,
    limits::Limit,
    words::{grouped, milliseconds},
};
use tickscope_run::{
    file_kind::FileKind,
    host::{Host, host_for},
    play::InputSource,
    replay::Replayer,
    run::Run,
    schedule::Schedule,
};

use super::{
    args,
    meter::metered,
    open::{open_run, play_scenario},
    output::{Failure, Output, aligned, warn},
    run::{DEFAULT_STEPS, KEYFRAME_BYTES, check_size},
};

pub fn pace(hosts: &[Host], args: &args::Pace, output: Output) -> Result<(), Failure> {
    let schedules = args.frames.iter().map(|text| args.timing.schedule(text));
    let schedules: Vec<Schedule> = schedules.collect::<Result<_, _>>()?;
    Limit::check(args.steps.unwrap_or(0), 0, 0)
        .map_err(|limit| Failure::input(format!("--steps: {limit}")))?;
    let name = args.source.to_string_lossy();
    let named = if GameCommand::is_game(&args.source) {
        Host::chosen(hosts, Some(&name))
    } else {
        Host::named(hosts, &name)
    };
    let (run, steps) = match named {
        Ok(host) => {
            let steps = args.steps.unwrap_or(DEFAULT_STEPS);
            (piloted(host, args.seed.unwrap_or(0), steps, &schedules)?, Some(steps))
        }
        Err(_) if args.source.exists() && args.seed.is_some() => {
            return Err(Failure::input("--seed: a recording or a scenario has its own"));
        }
        Err(_) if args.source.exists() => (read_run(hosts, &args.source)?, args.steps),
        Err(no_sim) => return Err(Failure::input(format!("no such file, and {no_sim}"))),
    };

    let (original, host) = (run.branch(), host_for(hosts, &run.branch().info));
    let own_length_ns = original.lanes.length_ns();
    let rate = u64::from(original.info.steps_per_second);
    let clock = args.timing.clock().unwrap_or_default();
    let game =
        host.as_ref().ok().cloned().map(|host| Replayer::new(host, run.seed, KEYFRAME_BYTES));
    let test = PacingTest {
        original,
        game: game.as_ref().map(|game| game as _),
        conditions: Conditions { clock, step_cost_ns: args.step_cost },
        length_ns: steps.map_or(own_length_ns, |steps| (steps * NANOS_PER_SECOND).div_ceil(rate)),
        keeps_results: false,
    };
    let trials = metered("Pacing", |done| test.run(&schedules, done)).map_err(Failure::input)?;
    if trials.iter().any(|trial| trial.outcome == PacingOutcome::Unknown) {
        let why = host.err().unwrap_or("the game does not replay this run; try verify".into());
        warn(format!("the outcomes are unknown, since {why}"));
    }

    let none_lost = trials.iter().all(|trial| trial.presses.lost == 0);
    let rows = args.frames.iter().zip(&trials).map(|(given, trial)| json_of(given, trial));
    let (sim, rows) = (&original.info.name, rows.collect::<Vec<_>>());
    let json = json!({ "sim": sim, "clock": clock.label(), "ok": none_lost, "schedules": rows });
    output.print_lines(&json, || {
        let title = vec![format!("{sim}, seed {}. {}.", run.seed, clock.label())];
        [title, table_of(&trials), notes_on(&trials, none_lost)].join(&String::new())
    })?;
    match trials.iter().find(|trial| matches!(trial.outcome, PacingOutcome::Stops(_))) {
        Some(PacingTrial { schedule, outcome, .. }) => {
            Err(Failure::Check(format!("under {schedule} the run {}", outcome.label())))
        }
        None if none_lost => Ok(()),
        None => Err(Failure::Check("not every press and release arrived".into())),
    }
}

/// Lets the pilot play at one step per frame, for at least as long as the longest capture.
fn piloted(host: &Host, seed: u64, steps: u64, schedules: &[Schedule]) -> Result<Run, Failure> {
    let rate = host.info.steps_per_second;
    let captures = schedules.iter().filter_map(Schedule::capture);
    let captured =
        captures.map(|it| (it.length_ns() as f64 * 1e-9 * f64::from(rate)).ceil() as u64);
    let has_rate = schedules.iter().any(|schedule| schedule.capture().is_none());
    let steps = captured.fold(if has_rate { steps } else { 0 }, u64::max);
    Limit::check(steps, steps, host.info.channels.len()).map_err(Failure::input)?;
    for rate in schedules.iter().filter(|schedule| schedule.capture().is_none()) {
        check_size(host, steps, rate)
            .map_err(|limit| Failure::input(format!("--frames {rate}: {limit}")))?;
    }

    let mut replayer = Replayer::new(host.clone(), seed, KEYFRAME_BYTES);
    let stopped = |halt| Failure::Check(format!("the run stopped at {halt}"));
    let mut branch = replayer.begin(host.built_in_config.into()).map_err(stopped)?;
    let schedule = Schedule::rate(rate);
    metered("Playing", |done| {
        replayer.play_until(&mut branch, steps, &schedule, InputSource::Pilot, done)
    })
    .map_err(stopped)?;
    Ok(Run::new(seed, branch))
}

fn read_run(hosts: &[Host], path: &Path) -> Result<Run, Failure> {
    match FileKind::of(path)? {
        FileKind::Recording => Ok(open_run(hosts, path, &Default::default())?.run),
        FileKind::Scenario(text) => match play_scenario(hosts, &text) {
            Ok((run, None)) => Ok(run),
            Ok((_, Some(halt))) => Err(FileError::new(path, halt).into()),
            Err(cause) => Err(FileError::new(path, cause).into()),
        },
        FileKind::Config | FileKind::KeyMap | FileKind::Table => {
            let cause = "not a recording or a scenario; a capture goes after --frames";
            Err(FileError::new(path, cause).into())
        }
    }
}

fn json_of(given: &str, trial: &PacingTrial) -> Value {
    let PacingTrial { branch, presses, outcome, .. } = trial;
    let (lanes, capture) = (&branch.lanes, trial.schedule.capture());
    let ms = |ns: u64| ns as f64 / 1e6;
    let [min, mean, max] = trial.alpha.map(|alpha| (f64::from(alpha) * 1e6).round() / 1e6);
    json!({
        "schedule": given,
        "frames": lanes.frame_count(),
        "seconds": seconds(trial),
        "longest_ms": ms(trial.longest_frame_ns),
        "steps": lanes.steps(),
        "dropped_steps": lanes.dropped,
        "frames_by_steps": trial.frames_by_steps,
        "alpha": { "min": min, "mean": mean, "max": max },
        "presses": {
            "arrived": presses.arrived,
            "cleared": presses.cleared,
            "waiting": presses.waiting,
            "lost": presses.lost,
            "moved": presses.moved.len(),
            "overtaking": presses.overtakes.len(),
            "mean_wait_ms": ms(presses.mean_wait_ns()),
            "longest_wait_ms": ms(presses.longest_wait_ns),
        },
        "outcome_differs": match outcome {
            PacingOutcome::Same | PacingOutcome::Rejoins(_) => Some(false),
            PacingOutcome::Differs(_) | PacingOutcome::Stops(_) => Some(true),
            PacingOutcome::Unknown => None,
        },
        "first_different_step": outcome.first_difference(),
        "process": capture.and_then(|capture| capture.process.as_ref()),
        "read_from": capture.map(|capture| &capture.origin),
        "sampled": capture.is_some_and(|capture| capture.is_sampled),
        "warnings": capture.map_or(&[][..], |capture| &capture.warnings),
    })
}

fn seconds(trial: &PacingTrial) -> f64 {
    trial.branch.lanes.length_ns() as f64 / 1e9
}

/// Formats the trials as a table, with a column for each schedule.
fn table_of(trials: &[PacingTrial]) -> Vec<String> {
    let row = |name: &str, cell: &dyn Fn(&PacingTrial) -> String| -> Vec<String> {
        [name.to_owned()].into_iter().chain(trials.iter().map(cell)).collect()
    };
    let mut rows = vec![
        row("", &|trial| trial.schedule.to_string()),
        row("frames", &|trial| grouped(trial.branch.lanes.frame_count())),
        row("seconds", &|trial| format!("{:.3}", seconds(trial))),
        row("longest frame, ms", &|trial| milliseconds(trial.longest_frame_ns)),
        row("steps", &|trial| grouped(trial.branch.lanes.steps())),
        row("dropped steps", &|trial| grouped(trial.branch.lanes.dropped)),
    ];
    for steps in 0..=BUSIEST_COUNTED {
        if trials.iter().any(|trial| trial.frames_by_steps[steps] > 0) {
            let more = if steps == BUSIEST_COUNTED { "+" } else { "" };
            let name = format!("{steps}{more}-step frames");
            rows.push(row(&name, &|trial| grouped(trial.frames_by_steps[steps])));
        }
    }
    rows.extend([
        row("alpha", &|trial| format!("{:.2} to {:.2}", trial.alpha[0], trial.alpha[2])),
        row("presses", &|trial| trial.presses.summary()),
        row("mean wait, ms", &|trial| milliseconds(trial.presses.mean_wait_ns())),
        row("longest wait, ms", &|trial| milliseconds(trial.presses.longest_wait_ns)),
        row("on another step", &|trial| grouped(trial.presses.moved.len())),
        row("overtaking presses", &|trial| grouped(trial.presses.overtakes.len())),
        row("outcome", &|trial| trial.outcome.label()),
    ]);

    aligned(&rows, 1, "  ")
}

fn notes_on(trials: &[PacingTrial], none_lost: bool) -> Vec<String> {
    let captures = trials.iter().filter_map(|trial| trial.schedule.capture()).map(|capture| {
        let sampled = if capture.is_sampled { " It is sampled, not every frame." } else { "" };
        format!("{}: read {}.{sampled}", capture.name, capture.origin)
    });
    let overtakes = trials.iter().filter_map(|trial| {
        let first = trial.presses.overtakes.first()?.describe(&trial.branch);
        Some(format!("Under {}, {first}.", trial.schedule.label()))
    });
    let is_in_order = trials.iter().all(|trial| trial.presses.overtakes.is_empty());
    let order = if is_in_order { ", and every press kept its order" } else { "" };
    let summary = none_lost.then(|| format!("No press or release was lost{order}."));
    captures.chain(overtakes).chain(summary).collect()
}
