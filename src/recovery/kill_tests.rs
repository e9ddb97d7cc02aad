//! Kills real processes while they write, at seeded random moments, and opens what they left.

use std::{
    io::{BufRead, BufReader},
    iter,
    path::Path,
    process::Stdio,
    sync::Arc,
    thread,
    time::{Duration, SystemTime},
};

use tickscope_analysis::check;
use tickscope_engine::{FrameInput, sim::Game};
use tickscope_fixtures::{
    self, child,
    turret::{Action, Config, Turret},
};
use tickscope_format::tree::tree_of;
use tickscope_record::{Capture, Recorder};
use tickscope_run::{
    branch::Branch, host::host_for, job::Progress, play::InputSource, recording, run::Run,
    schedule::Schedule, stored::StoredTrees,
};

use super::{Autosaver, unsaved_runs};

const AT_ONCE: u64 = 4;
const LATEST_KILL_MS: u64 = 1200;
const STEP: Duration = Duration::from_millis(4);
/// A child whose parent is gone ends by itself.
const LAST_STEP: u64 = 5000;
/// Tells a child's own lines from those of the test harness.
const PLAYED: &str = "played ";

#[derive(Clone, Copy)]
enum Writer {
    Recorder,
    Capture,
    Autosaver,
    Saver,
}

#[test]
fn a_killed_recorder_leaves_a_true_beginning() {
    kill(Writer::Recorder, 4);
}

#[test]
fn a_killed_capture_leaves_a_true_beginning() {
    kill(Writer::Capture, 4);
}

#[test]
fn a_killed_autosaver_leaves_a_true_beginning() {
    kill(Writer::Autosaver, 4);
}

#[test]
fn a_killed_save_leaves_a_whole_file() {
    kill(Writer::Saver, 4);
}

#[test]
#[ignore = "takes 20 seconds"]
fn a_hundred_kills_of_a_recorder() {
    kill(Writer::Recorder, 100);
}

#[test]
#[ignore = "takes 20 seconds"]
fn a_hundred_kills_of_a_capture() {
    kill(Writer::Capture, 100);
}

#[test]
#[ignore = "takes 20 seconds"]
fn a_hundred_kills_of_an_autosaver() {
    kill(Writer::Autosaver, 100);
}

#[test]
#[ignore = "takes 20 seconds"]
fn a_hundred_kills_of_a_save() {
    kill(Writer::Saver, 100);
}

fn kill(writer: Writer, times: u64) {
    if let Some(folder) = child::folder() {
        return writer.play(&folder);
    }
    let test = &child::this_test();
    let share = |first: u64| {
        let seeds = (first..times).step_by(AT_ONCE as usize);
        move || seeds.map(|seed| kill_once(writer, test, seed)).max()
    };
    let longest_loss = thread::scope(|scope| {
        let killers: Vec<_> = (0..AT_ONCE).map(|first| scope.spawn(share(first))).collect();
        killers.into_iter().filter_map(|killer| killer.join().unwrap()).max()
    });
    println!("{times} kills lost at most {:.0?} of play", longest_loss.unwrap());
}

/// Returns how long before the kill the first step that is lost was played.
fn kill_once(writer: Writer, test: &str, seed: u64) -> Duration {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut process = child::command(test, folder).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
    let mut played = lines.filter_map(|line| line.split_once(PLAYED)?.1.parse().ok());
    let first: u64 = played.next().expect("the child begins to play");
    while writer.steps_on_disk(folder).is_none() {
        thread::sleep(STEP);
    }

    let wait_ms = twox_hash::XxHash3_64::oneshot(&seed.to_le_bytes()) % LATEST_KILL_MS;
    thread::sleep(Duration::from_millis(wait_ms));
    let on_disk = writer.steps_on_disk(folder).unwrap();
    process.kill().unwrap();
    let killed = now();
    assert!(!process.wait().unwrap().success(), "the child ended by itself");

    let run = writer.reopen(folder);
    assert!(is_true(&run) && furthest_step(&run) >= on_disk, "seed {seed}");
    let first_lost = iter::once(first).chain(played).nth(furthest_step(&run) as usize);
    first_lost.map_or(Duration::ZERO, |nanos| killed.saturating_sub(Duration::from_nanos(nanos)))
}

/// Whether the run holds what the child played.
fn is_true(run: &Run) -> bool {
    let Branch { info, lanes, results, .. } = run.branch();
    if !info.is_replayable {
        let tree = |step: u64| results.stored_tree(lanes.exec_of(step));
        return (0..=lanes.steps()).all(|step| tree(step) == tree_of(&captured_state(step)).ok());
    }
    let host =
        host_for(&[tickscope_fixtures::racer(), tickscope_fixtures::turret()], info).unwrap();
    check::verify(run, &host, &Progress::default()).unwrap().failure.is_none()
}

fn captured_state(step: u64) -> (u64, f64) {
    (step, (step as f64).sqrt())
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap()
}

fn furthest_step(run: &Run) -> u64 {
    run.branches.iter().map(|named| named.branch.lanes.steps()).max().unwrap()
}

impl Writer {
    fn play(self, folder: &Path) {
        let path = folder.join("run.tick");
        let each_step = |play: &mut dyn FnMut(u64)| {
            for step in 0..LAST_STEP {
                println!("{PLAYED}{}", now().as_nanos());
                play(step + 1);
                thread::sleep(STEP);
            }
        };
        if let Self::Capture = self {
            let mut capture = Capture::create(path, "roots", 250);
            capture.step(&captured_state(0));
            return each_step(&mut |step| {
                capture.frame(STEP);
                capture.step(&captured_state(step));
            });
        }
        if let Self::Recorder = self {
            let config = Config { speed: 1.0 };
            let mut game = Turret::start(&config, 0);
            let mut recorder = Recorder::create(path, &game, &config, 0).unwrap();
            return each_step(&mut |step| {
                let frame = FrameInput::new(1);
                let frame = if step % 7 == 0 { frame.with_press(Action::Fire) } else { frame };
                recorder.update(&mut game, &frame);
            });
        }
        let (mut replayer, branch) = tickscope_fixtures::begin(tickscope_fixtures::racer(), 0);
        let (mut run, mut autosaver) =
            (Run::new(0, branch), Autosaver::new(folder, Arc::new(|| {})));
        let (rate, progress) = (Schedule::rate(60), Progress::default());
        each_step(&mut |step| {
            if step % 50 == 0 {
                run.fork("again", run.branch().clone());
                run.bookmark(step, "forked".into());
            }
            replayer
                .play_until(run.branch_mut(), step, &rate, InputSource::Pilot, &progress)
                .unwrap();
            match self {
                Self::Saver => _ = recording::save(&run, &path, &progress).unwrap(),
                _ if autosaver.time_to_next().is_zero() => _ = autosaver.keep(&run, "racer", None),
                _ => {}
            }
        });
    }

    /// Reads the file while the child is still running.
    fn steps_on_disk(self, folder: &Path) -> Option<u64> {
        let folder = match self {
            Self::Autosaver => {
                assert_eq!(unsaved_runs(folder), []);
                folder.read_dir().ok()?.next()?.ok()?.path()
            }
            _ => folder.to_owned(),
        };
        let opened = recording::open(&folder.join("run.tick"), &Progress::default());
        opened.ok().map(|opened| furthest_step(&opened.run))
    }

    fn reopen(self, folder: &Path) -> Run {
        let path = match self {
            Self::Autosaver => {
                super::tests::wait_for_left_runs(folder, 1)[0].claim().unwrap().run_path()
            }
            _ => folder.join("run.tick"),
        };
        let opened = recording::open(&path, &Progress::default()).unwrap();
        assert_eq!(opened.warning.is_none(), matches!(self, Self::Saver));
        opened.run
    }
}
