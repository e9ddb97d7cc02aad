//! What recording to a file adds to a step, with a hash of the whole state at each.

use std::{hint::black_box, path::Path, time::Duration};

use cpu_time::{ProcessTime, ThreadTime};
use tickscope::{
    Recorder,
    engine::{FrameInput, TickDriver},
    sim::Game,
};
use tickwise::{RecorderConfig, serde_probe::SerdeProbe};

use crate::{
    HOUR, MINUTE, Outcome,
    bodies::{Action, Bodies, SIZES, is_pushed},
    report::{self, Goal, fastest},
};

/// One second of input.
type Second = [FrameInput<Action>; 60];

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run");
    let second: Second = std::array::from_fn(|step| {
        FrameInput::new(1).with_held(&[Action::Push][..is_pushed(step as u64).into()])
    });
    for (count, steps) in SIZES.into_iter().zip([HOUR / 4, MINUTE]) {
        let game = Bodies::start(&count, 0);
        let mut unaligned = game.clone();
        unaligned.filler = 0;
        let [plain, times @ ..] = fastest(25, |_| {
            let [plain, _] = cpu_times(|| unrecorded(count, steps, &second))?;
            let [ours, both_threads] = cpu_times(|| recorded(count, steps, &second, &path))?;
            let [theirs, _] = cpu_times(|| with_tickwise(&game, steps, &second, &path))?;
            let [slower, _] = cpu_times(|| with_tickwise(&unaligned, steps, &second, &path))?;
            Ok([plain, ours, both_threads, theirs, slower])
        })?;
        let [ours, both_threads, theirs, slower] =
            times.map(|time| time.saturating_sub(plain) / steps as u32);
        let work = format!("Record a step of {count} bodies, game's thread / tickwise");
        report::row(&work, ours, theirs, Goal::AtMost(0.5));
        report::row("    when tickwise's floats are not aligned", ours, slower, Goal::None);
        report::row("    counting the writer's thread too", both_threads, theirs, Goal::None);
    }
    Ok(())
}

/// Returns the CPU time of this thread, and of the whole process.
fn cpu_times(work: impl FnOnce() -> Outcome) -> Outcome<[Duration; 2]> {
    let (thread, process) = (ThreadTime::now(), ProcessTime::now());
    work()?;
    Ok([thread.elapsed(), process.elapsed()])
}

fn frames(steps: u64, second: &Second) -> impl Iterator<Item = &FrameInput<Action>> {
    second.iter().cycle().take(steps as usize)
}

fn unrecorded(count: usize, steps: u64, second: &Second) -> Outcome {
    let (mut game, mut driver) = (Bodies::start(&count, 0), TickDriver::new());
    for frame in frames(steps, second) {
        driver.update(black_box(&mut game), frame);
    }
    Ok(())
}

fn recorded(count: usize, steps: u64, second: &Second, path: &Path) -> Outcome {
    let mut game = Bodies::start(&count, 0);
    let mut recorder = Recorder::create(path, &game, &count, 0)?;
    for frame in frames(steps, second) {
        recorder.update(black_box(&mut game), frame);
    }
    Ok(recorder.finish()?)
}

fn with_tickwise(start: &Bodies, steps: u64, second: &Second, path: &Path) -> Outcome {
    let (mut game, mut driver) = (start.clone(), TickDriver::new());
    let mut recorder = tickwise::Recorder::create(path, RecorderConfig::default())?;
    for (step, frame) in (0..).zip(frames(steps, second)) {
        driver.update(black_box(&mut game), frame);
        recorder.record_tick_typed(step, &is_pushed(step), &SerdeProbe::new(&game))?;
    }
    recorder.finish()?;
    Ok(())
}
