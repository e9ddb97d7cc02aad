//! The Check panel.

use tickscope_run::{
    job::Progress, play::InputSource, recording, replay::Replayer, run::Run, schedule::Schedule,
};

use super::window::Window;
use crate::session::CheckCommand;

fn swarm_recording(folder: &tempfile::TempDir, fault: &str) -> std::path::PathBuf {
    let (host, progress) = (tickscope_fixtures::swarm(), Progress::default());
    let config = host.built_in_config.replace("fault: None", &format!("fault: {fault}"));
    let mut replayer = Replayer::new(host, 0, 0);
    let mut branch = replayer.begin(config.into()).unwrap();
    replayer
        .play_until(&mut branch, 10, &Schedule::rate(60), InputSource::Pilot, &progress)
        .unwrap();
    let path = folder.path().join(format!("{fault}.tick"));
    recording::save(&Run::new(0, branch), &path, &progress).unwrap();
    path
}

#[test]
fn a_sound_run_verifies() {
    let mut window = Window::open(&[]);
    window.click("Check");
    window.click("Verify");
    window.assert_shows("The run is deterministic");
    assert_eq!(window.session().checks.failed_step(window.session().branch()), None);
}

#[test]
fn a_recording_that_does_not_replay_is_checked_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[&swarm_recording(&folder, "WallClock")]);
    window.assert_shows("This branch does not replay");
    window.click("Check");
    for text in ["Step 1 is not deterministic", "second time", "wind"] {
        window.assert_shows(text);
    }
    window.click("Go to step");
    assert_eq!(window.step(), 1);
}

#[test]
fn a_diff_with_a_file_says_what_differed_first() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[&swarm_recording(&folder, "None")]);
    window.send(CheckCommand::DiffWith(swarm_recording(&folder, "HashOrder")));
    window.assert_shows("The runs diverge at step 1");
    window.assert_shows("fault is HashOrder in A and None in B");
    window.assert_shows("A is HashOrder.tick, and B is this run.");
}

#[test]
fn a_diff_with_a_file_that_is_cut_short_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, cut) = (swarm_recording(&folder, "None"), folder.path().join("cut.tick"));
    let bytes = std::fs::read(&whole).unwrap();
    std::fs::write(&cut, &bytes[..bytes.len() - 1]).unwrap();
    let mut window = Window::open(&[&whole]);
    window.send(CheckCommand::DiffWith(cut));
    window.assert_shows("A is incomplete: the recording is cut short");
}

#[test]
fn a_diff_lets_a_field_and_a_small_difference_pass() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = [("a", 7, 1.0), ("b", 8, 1.001)].map(|(name, clock, x)| {
        let path = folder.path().join(name).with_extension("jsonl");
        let line = |tick, x| format!("{{\"tick\":{tick},\"clock\":{clock},\"x\":{x}}}\n");
        std::fs::write(&path, line(500, 0.0) + &line(502, x)).unwrap();
        path
    });
    let mut window = Window::open(&[&a]);
    window.send(CheckCommand::DiffWith(b));
    window.assert_shows("The runs diverge at step 500");
    window.click("Ignore clock");
    window.assert_shows("The runs diverge at step 502");
    window.enter("Tolerance", "0.01");
    window.assert_shows("The states are the same");
}

#[test]
fn a_value_that_one_config_leaves_out_is_called_the_default() {
    let runs = ["()", "(gravity: 1200)"].map(|config| {
        let (_, mut branch, _) = tickscope_fixtures::scripted(tickscope_fixtures::toy(), "60", "");
        let mut start = tickscope_run::branch::Branch::new(branch.info.clone(), config.into());
        std::mem::swap(&mut start.results, &mut branch.results);
        Run::new(0, start)
    });
    let (leniency, progress) = (Default::default(), Progress::default());
    let diff = tickscope_analysis::check::diff(runs.each_ref(), &[], &leniency, &progress).unwrap();
    assert_eq!(diff.causes[0].detail, "gravity is the default in A and 1200 in B");
}

#[test]
fn a_ghost_with_no_distance_leads_from_compare_to_the_diff() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = [("a", 0), ("b", -1)].map(|(name, x)| {
        let path = folder.path().join(name).with_extension("jsonl");
        std::fs::write(&path, format!("{{\"x\":1}}\n{{\"x\":{x}}}\n")).unwrap();
        path
    });
    let ghost = Window::open(&[&a]).session().run.current().clone();
    let mut window = Window::open(&[&b]);
    window.harness.state_mut().session.context.document.chosen_ghost = Some(ghost);
    window.click("Compare view");
    assert!(!window.shows("Choose two runs to see"));
    window.click("Show where they part");
    window.assert_shows("A is “Original”, and B is this run.");
}
