//! The memory that the window takes for many saves of a config, on an hour of the racer.
//!
//! It reads the peak of the whole process, which only Linux tells in this way.

use std::{
    fs,
    sync::{Arc, mpsc},
    time::Duration,
};

use egui_kittest::{Harness, kittest::Queryable};
use tickscope::{internals, sim::Game};

use crate::{
    HOUR, Outcome,
    racer::Racer,
    report::{self, scaled},
};

const SAVES: u64 = 500;
const GOAL_MIB: u64 = 1024;

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (scenario, config) = (folder.path().join("hour.ron"), folder.path().join("config.ron"));
    fs::write(&scenario, format!("(script: [PilotUntil({})])", scaled(HOUR)))?;
    fs::write(&config, Racer::CONFIG)?;
    // Resets the peak, which earlier parts have raised.
    fs::write("/proc/self/clear_refs", "5")?;

    let (sender, woken) = mpsc::channel();
    let mut window = Harness::builder().with_size([1920.0, 1080.0]).build_eframe(|creation| {
        let (ctx, wake) = (&creation.egui_ctx, Arc::new(move || _ = sender.send(())));
        let opened = internals::window::<Racer>(ctx, &scenario, Some(&config), folder.path(), wake);
        opened.expect("the window opens")
    });
    let grip = |save: u64| format!("{:?}", (2600 + save) as f64 / 100.0);
    for save in 1..=scaled(SAVES) {
        fs::write(&config, Racer::CONFIG.replace("grip: 26.0", &format!("grip: {}", grip(save))))?;
        let branch = format!("grip {} → {}", grip(save - 1), grip(save));
        while window.query_all_by_label(&branch).next().is_none() {
            woken.recv_timeout(Duration::from_secs(30))?;
            window.step();
        }
        if save % scaled(100) == 0 {
            let peak = peak_mib()?;
            let met = report::met(peak <= GOAL_MIB);
            report::note(&format!(
                "Peak memory after {save} saves: {peak} MiB; goal {GOAL_MIB}: {met}"
            ));
        }
    }
    Ok(())
}

pub fn peak_mib() -> Outcome<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    Ok(line.trim().trim_end_matches(" kB").parse::<u64>()? / 1024)
}
