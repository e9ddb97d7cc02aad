//! The Pacing panel, and the clocks and captures of live play.

use super::window::Window;
use crate::{history::clock::ClockKind, ui::session::Pacing};

#[test]
fn schedules_are_played_and_one_opens_as_a_branch() {
    let mut window = Window::open(&[]);
    window.click("Pacing");
    window.click("Play all");
    assert_eq!(window.session().pacer.trials.len(), 5);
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
fn the_chosen_clock_counts_live_frames() {
    let mut window = Window::open(&[&"racer"]);
    window.click("Clock");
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
    window.send(Pacing::Simulate(path.display().to_string()));
    window.click("Frame forward");
    assert_eq!(window.step(), 3);
}
