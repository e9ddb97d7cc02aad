//! What recording to a file adds to a step, with a hash of the whole state at each.

use std::{
    hint::black_box,
    iter::{Cycle, Take},
    path::Path,
    slice,
    time::Duration,
};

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
    report::{self, Goal, cpu_time, fastest, scaled},
};

/// One second of input, over and over.
type Frames<'a> = Take<Cycle<slice::Iter<'a, FrameInput<Action>>>>;

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run");
    let second: [FrameInput<Action>; 60] = std::array::from_fn(|step| {
        FrameInput::new(1).with_held(&[Action::Push][..is_pushed(step as u64).into()])
    });
    for (count, steps) in SIZES.into_iter().zip([HOUR / 4, MINUTE].map(scaled)) {
        let game = Bodies::start(&count, 0);
        let mut unaligned = game.clone();
        unaligned.filler = 0;
        let frames = || second.iter().cycle().take(steps as usize);
        let [plain, times @ ..] = fastest(25, |_| {
            let plain = unrecorded(&game, frames());
            let process = ProcessTime::now();
            let ours = recorded(count, frames(), &path)?;
            let both_threads = process.elapsed();
            let theirs = with_tickwise(&game, frames(), &path)?;
            Ok([plain, ours, both_threads, theirs, with_tickwise(&unaligned, frames(), &path)?])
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

/// Each of these three returns this thread's CPU time for the frames, without opening and closing.
fn unrecorded(start: &Bodies, frames: Frames<'_>) -> Duration {
    let (mut game, mut driver) = (start.clone(), TickDriver::new());
    cpu_time(|| frames.for_each(|frame| drop(driver.update(black_box(&mut game), frame))))
}

fn recorded(count: usize, frames: Frames<'_>, path: &Path) -> Outcome<Duration> {
    let mut game = Bodies::start(&count, 0);
    let mut recorder = Recorder::create(path, &game, &count, 0)?;
    let time = cpu_time(|| frames.for_each(|it| drop(recorder.update(black_box(&mut game), it))));
    recorder.finish()?;
    Ok(time)
}

fn with_tickwise(start: &Bodies, frames: Frames<'_>, path: &Path) -> Outcome<Duration> {
    let (mut game, mut driver) = (start.clone(), TickDriver::new());
    let mut recorder = tickwise::Recorder::create(path, RecorderConfig::default())?;
    let before = ThreadTime::now();
    for (step, frame) in (0..).zip(frames) {
        driver.update(black_box(&mut game), frame);
        recorder.record_tick_typed(step, &is_pushed(step), &SerdeProbe::new(&game))?;
    }
    let time = before.elapsed();
    recorder.finish()?;
    Ok(time)
}
