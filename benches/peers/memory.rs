//! The time and peak memory of ten hours of the racer, beside one minute.
//!
//! Each figure is from a process of its own: this program again, acting as the command line or the
//! window. Only Linux tells the peak in this way.

use std::{
    env,
    path::Path,
    process::{Command, ExitCode},
    time::{Duration, Instant},
};

use tickscope::Debugger;

use crate::{
    HOUR, MINUTE, Outcome, frames,
    racer::Racer,
    report::{self, Goal, met, scaled},
    saves::peak_mib,
};

/// Set in the processes that this part starts.
const ROLE: &str = "TICKSCOPE_BENCH_ROLE";

struct Usage {
    wall: Duration,
    cpu: Duration,
    peak_mib: u64,
}

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let empty = measure("window", "racer 0", folder.path())?.peak_mib;
    for (name, steps) in [("a minute", MINUTE), ("ten hours", scaled(10 * HOUR))] {
        let command = |arguments: &str, goal_mib: Option<u64>| -> Outcome<[Duration; 2]> {
            let Usage { wall, cpu, peak_mib } = measure("command", arguments, folder.path())?;
            let goal = goal_mib.map(|goal| format!("; goal {goal}: {}", met(peak_mib <= goal)));
            let goal = goal.unwrap_or_default();
            report::note(&format!(
                "{arguments}: {wall:.2?}, {cpu:.2?} of CPU, {peak_mib} MiB{goal}"
            ));
            Ok([wall, cpu])
        };
        let [_, playing] = command(&format!("run racer --steps {steps} --out F.tick"), Some(150))?;
        let megabytes = folder.path().join("F.tick").metadata()?.len() as f64 / 1e6;
        report::note(&format!("the file takes {megabytes:.1} MB"));
        command("show F.tick", None)?;
        let step = steps / 4 * 3;
        let [show, _] = command(&format!("show F.tick --step {step}"), Some(100))?;
        let [verify, verifying] = command("verify F.tick", None)?;
        let goal = if steps == MINUTE { Goal::None } else { Goal::AtMost(0.05) };
        report::row(&format!("One step of {name} / verifying it"), show, verify, goal);
        let goal = if steps == MINUTE { Goal::None } else { Goal::AtMost(1.2) };
        report::row(
            &format!("Playing and saving {name} / verifying it, CPU"),
            playing,
            verifying,
            goal,
        );

        let window = measure("window", &format!("F.tick {step}"), folder.path())?;
        let more = window.peak_mib.saturating_sub(empty);
        report::alone(
            &format!("The window opens at a late step of {name}"),
            window.wall,
            Duration::from_secs(1),
        );
        let goal = met(more <= 250);
        report::note(&format!("it takes {more} MiB more than an empty one; goal 250: {goal}"));
    }
    Ok(())
}

fn measure(role: &str, arguments: &str, folder: &Path) -> Outcome<Usage> {
    let mut command = Command::new(env::current_exe()?);
    let output = command.env(ROLE, role).args(arguments.split(' ')).current_dir(folder).output()?;
    let stderr = String::from_utf8(output.stderr)?;
    let last_line = stderr.lines().last().filter(|_| output.status.success());
    let usage = last_line.ok_or_else(|| format!("{arguments}: {stderr}"))?;
    let (wall, cpu, peak_mib) = serde_json::from_str(usage)?;
    Ok(Usage { wall, cpu, peak_mib })
}

/// If `measure` started this process, does what it asks and reports on standard error.
pub fn play_role() -> Option<Outcome> {
    let role = env::var(ROLE).ok()?;
    let play = || {
        let (start, arguments) = (Instant::now(), env::args().collect::<Vec<_>>());
        let wall = match (role.as_str(), &arguments[..]) {
            ("window", [_, target, step]) => {
                frames::open_and_settle(target.as_ref(), step.parse()?)?
            }
            _ if Debugger::new::<Racer>().run() == ExitCode::SUCCESS => start.elapsed(),
            _ => return Err("the command failed".into()),
        };
        let cpu = cpu_time::ProcessTime::now().as_duration();
        eprintln!("{}", serde_json::to_string(&(wall, cpu, peak_mib()?))?);
        Ok(())
    };
    Some(play())
}
