//! Hours of the racer: the time to record them, their size, and the recorder's worst frame.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use tickscope::{Recorder, engine::FrameInput, internals::Played, sim::Game};

use crate::{
    HOUR, Outcome,
    racer::Racer,
    report::{self, Goal, medians, met, percentile, scaled, time},
};

/// An hour goes by in eleven seconds, so the writer has to keep up with over 300 times real speed.
const FRAME_TIME: Duration = Duration::from_micros(50);

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run.tick");
    let record = |steps: u64| time(|| Played::by_pilot::<Racer>(Racer::CONFIG, steps)?.save(&path));
    let [ten, one] = medians(3, |_| Ok([record(scaled(10 * HOUR))?, record(scaled(HOUR))?]))?;
    report::row("Play and save ten hours of the racer / one hour", ten, one, Goal::AtMost(12.0));
    let megabytes = path.metadata()?.len() as f64 / 1e6;
    report::note(&format!("an hour is {megabytes:.1} MB; goal 12 MB {}", met(megabytes <= 12.0)));

    let mut frames = own_loop(&path)?;
    let [median, worst] = [50, 100].map(|percent| percentile(&mut frames, percent));
    report::alone("Worst frame of an hour in a Recorder", worst, Duration::from_secs(1) / 240);
    report::note(&format!("the median is {median:.2?}"));
    Ok(())
}

fn own_loop(path: &Path) -> Outcome<Vec<Duration>> {
    let config = ron::from_str(Racer::CONFIG)?;
    let mut game = Racer::start(&config, 0);
    let mut recorder = Recorder::create(path, &game, &config, 0)?;
    let frames = (0..scaled(HOUR)).map(|_| {
        let input = FrameInput::new(1).with_held(&game.pilot().unwrap_or_default());
        let start = Instant::now();
        recorder.update(&mut game, &input);
        let time = start.elapsed();
        while start.elapsed() < FRAME_TIME {}
        time
    });
    let frames = frames.collect();
    recorder.finish()?;
    Ok(frames)
}
