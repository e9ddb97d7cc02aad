//! The time from saving a config to the picture of a one-minute racer run under it.
//!
//! It counts the real watcher, the replay, and laying out and tessellating the
//! whole window. Only the graphics card's share is left out.

use std::{
    fs,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use egui_kittest::{Harness, kittest::Queryable};
use tickscope::{internals, sim::Game};

use crate::{
    Outcome,
    racer::Racer,
    report::{self, percentile, scaled},
};

const SAVES: u64 = 40;
const GOAL: Duration = Duration::from_millis(100);

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (scenario, config) = (folder.path().join("minute.ron"), folder.path().join("config.ron"));
    fs::write(&scenario, "(script: [PilotUntil(1800), Here, PilotUntil(3600)])")?;
    fs::write(&config, Racer::CONFIG)?;

    let (sender, woken) = mpsc::channel();
    let mut window = Harness::builder().with_size([1920.0, 1080.0]).build_eframe(|creation| {
        let wake = Arc::new(move || _ = sender.send(()));
        internals::window::<Racer>(
            &creation.egui_ctx,
            &scenario,
            Some(&config),
            folder.path(),
            wake,
        )
        .expect("the window opens")
    });

    let mut times = Vec::new();
    for grip in (27..).take(scaled(SAVES) as usize) {
        // The name of the new branch, which shows once it has been simulated.
        let branch = format!("grip {}.0 → {grip}.0", grip - 1);
        let saved = Instant::now();
        fs::write(&config, Racer::CONFIG.replace("grip: 26.0", &format!("grip: {grip}.0")))?;
        // Like a paused window, it draws only when it is woken.
        while window.query_by_label(&branch).is_none() {
            woken.recv_timeout(Duration::from_secs(10))?;
            window.step();
        }
        window.ctx.tessellate(window.output().shapes.clone(), 1.0);
        times.push(saved.elapsed());

        while woken.recv_timeout(Duration::from_millis(100)).is_ok() {
            window.step();
        }
    }

    report::alone("From saving a config to its picture, median", percentile(&mut times, 50), GOAL);
    report::alone(&format!("    worst of {SAVES}"), percentile(&mut times, 100), GOAL);
    Ok(())
}
