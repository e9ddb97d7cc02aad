//! The Pacing panel, and the clocks and captures of live play.

use tickscope_format::clock::ClockKind;

use super::window::Window;
use crate::session::PacingCommand;

#[test]
fn schedules_are_played_and_one_opens_as_a_branch() {
    let mut window = Window::open(&[]);
    window.click("Pacing");
    window.click("Play all");
    assert_eq!(window.session().pacing.trials.len(), 5);
    window.click("Open 30 Hz");
    assert_eq!(window.session().branch().frame(1).unwrap().steps, 2);
    window.assert_shows("The run or the clock has changed since.");
}

#[test]
fn a_schedule_is_added_or_refused() {
    let mut window = Window::open(&[]);
    window.click("Pacing");
    window.enter("Add a schedule", "47");
    window.assert_shows("Open 47 Hz");
    window.enter("Add a schedule", "0");
    window.assert_shows("`0` is not a frame rate");
}

#[test]
fn vsync_noise_is_offered_once_and_gives_frames_of_no_step_and_of_two() {
    let mut window = Window::open(&[]);
    window.click("Pacing");
    window.click("Add vsync noise");
    window.assert_shows("Open 60 Hz + noise");
    assert!(!window.shows("Add vsync noise"));
    let [none, _, two, ..] = window.session().pacing.trials[0].frames_by_steps;
    assert!(none > 100 && two > 100, "{none} and {two}");
}

#[test]
fn live_play_can_run_on_vsync_noise() {
    let mut window = Window::open(&[&"racer"]);
    window.click("Frame rate");
    window.click("60 Hz + noise");
    (0..12).for_each(|_| window.click("Frame forward"));
    let ran =
        |steps| (1..=12).any(|at| window.session().branch().frame(at).unwrap().steps == steps);
    assert!(ran(0) && ran(2));
}

#[test]
fn a_press_that_overtakes_another_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("taps.ron");
    let taps = r#"Tap("Jump"), Frames(1), Tap("Jump"), Frames(1), Tap("Dash")"#;
    std::fs::write(&path, format!("(script: [Until(6), {taps}, Until(20)])")).unwrap();
    let mut window = Window::open(&[&path]);
    window.click("Pacing");
    window.enter("Add a schedule", "20");
    window.assert_shows("1 out of order: a press of Dash (step 7) overtook");
}

#[test]
fn the_chosen_clock_counts_live_frames() {
    let mut window = Window::open(&[&"racer"]);
    window.click("Run");
    window.click_containing("Clock");
    window.click("Loop clock");
    window.click("Frame forward");
    assert_eq!((window.step(), window.session().lanes().clock().kind), (2, ClockKind::Loop));
}

#[test]
fn a_capture_drives_live_play() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frames.txt");
    std::fs::write(&path, "50\n5\n").unwrap();
    let mut window = Window::open(&[&"racer"]);
    window.send(PacingCommand::Simulate(path.display().to_string()));
    window.click("Frame forward");
    assert_eq!(window.step(), 3);
}

#[test]
fn another_process_of_a_capture_is_picked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("desk.csv");
    let rows = "game.exe,10\ngame.exe,10\neditor.exe,50\n".repeat(4);
    std::fs::write(&path, format!("Application,MsBetweenPresents\n{rows}")).unwrap();
    let mut window = Window::open(&[]);
    window.send(PacingCommand::Add(path.display().to_string()));
    let first_frames_ms = |window: &Window| -> Vec<u64> {
        let captures = window.session().pacing.trials.iter().filter_map(|it| it.schedule.capture());
        captures.map(|capture| capture.frames_ns[0] / 1_000_000).collect()
    };
    assert_eq!(first_frames_ms(&window), [10]);
    window.click("Process of desk.csv");
    window.click("editor.exe");
    assert_eq!(first_frames_ms(&window), [50]);
}
