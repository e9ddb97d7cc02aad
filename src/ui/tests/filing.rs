//! Saving and opening.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use egui::{Key, Modifiers};
use tickscope_fixtures::{piloted, platformer, racer};
use tickscope_run::{job::Progress, recording, run::Run};

use super::window::{Window, launch};

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("a dropped file is read by its path".into())
    }
}

impl Window {
    pub fn drop_files(&mut self, paths: &[&Path]) {
        for path in paths {
            self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
        }
        self.settle();
    }

    pub fn answer_with_path(&mut self, path: &Path) {
        self.enter("Path", path.to_str().unwrap());
    }
}

#[test]
fn a_run_is_saved_and_reopened_with_its_branches_and_bookmarks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bug.tick");
    let mut window = Window::open(&[]);
    window.press(Key::B);
    window.choose("Edit", "Find…");
    window.enter("Note at 37", "the second press");
    window.press(Key::R);
    window.assert_shows("(not saved)");
    window.press_with(Modifiers::COMMAND, Key::S);
    window.answer_with_path(&path);
    assert!(!window.shows("(not saved)"));

    let mut other = Window::open(&[&"racer"]);
    other.drop_files(&[&path]);
    let run = &other.session().run;
    assert_eq!((run.branches[run.current].name.as_str(), run.branches.len()), ("Rewind to 37", 2));
    assert_eq!((run.bookmarks[0].step, run.bookmarks[0].note.as_str()), (37, "the second press"));
    other.press(Key::End);
    other.assert_shows("player.jump_held: false → true");
    assert_eq!(other.app().settings.recent_files, [path]);
}

#[test]
fn unsaved_play_is_not_dropped_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[&"racer"]);
    window.press(Key::Period);
    window.press_with(Modifiers::COMMAND, Key::N);
    window.click("Cancel");
    assert_eq!(window.step(), 1);

    window.press_with(Modifiers::COMMAND, Key::N);
    window.click("Save");
    window.answer_with_path(&folder.path().join("missing/run.tick"));
    window.assert_shows("Not saved: ");
    assert!(window.step() == 1 && window.session().is_unsaved);

    window.press_with(Modifiers::COMMAND, Key::N);
    window.click("Save");
    window.answer_with_path(&folder.path().join("run.tick"));
    assert!(window.step() == 0 && folder.path().join("run.tick").exists());
}

#[test]
fn a_bad_file_is_named_and_leaves_the_run_open() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.tick");
    std::fs::write(&path, "these are only notes").unwrap();
    let mut window = Window::open(&[]);
    window.press_with(Modifiers::COMMAND, Key::O);
    window.answer_with_path(&path);
    window.assert_shows("notes.tick: this is not a Tickscope recording");
    assert_eq!(window.step(), 37);
}

#[test]
fn a_recording_opens_without_its_game() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lap.tick");
    recording::save(&Run::new(0, piloted(racer(), 0, 600, "60").1), &path, &Progress::default())
        .unwrap();
    let mut window = Window::of(launch(vec![platformer()], &[&path]));
    window.assert_shows("this build does not have the game racer");
    window.assert_shows("Throttle lane");
    window.press(Key::End);
    window.press(Key::Period);
    window.assert_shows("That needs the game");
    window.click("Events");
    window.assert_shows("Checkpoint(passed: 1) in step");
}

#[test]
fn a_recording_that_no_longer_replays_is_flagged_and_its_states_are_withheld() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.tick");
    let wrong_seed = Run::new(2, piloted(platformer(), 1, 50, "60").1);
    recording::save(&wrong_seed, &path, &Progress::default()).unwrap();
    let mut window = Window::open(&[&path]);
    window.assert_shows("The code has changed. The play first differs at step 0. Fields: random.");
    window.send(crate::session::EditCommand::SwitchTo(0));
    window.assert_shows("step 0 differs from what was recorded");
    assert!(window.session().state().pair().is_none());
    window.press(Key::H);
    window.assert_shows("cannot go on from here");
}

#[test]
fn a_run_saved_as_a_scenario_opens_at_the_cursor_and_reloads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bug.ron");
    let mut window = Window::open(&[]);
    window.click("File");
    window.click("Save as a test…");
    window.click("The whole state has the same hash");
    window.click("Save…");
    window.answer_with_path(&path);

    let mut reopened = Window::open(&[&path]);
    assert_eq!((reopened.step(), &reopened.app().error()), (37, &None));
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, text.replace(r#"Press("Right")"#, r#"Press("Left")"#)).unwrap();
    reopened.wait_until(|window| window.session().run.branches.len() == 2);
    reopened.settle();
    reopened.assert_shows("The scenario fails at step 37");
}

#[test]
fn a_typed_path_replaces_a_file_only_when_told_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("precious.tick");
    std::fs::write(&path, "precious").unwrap();
    let mut window = Window::open(&[]);
    window.press_with(Modifiers::COMMAND, Key::S);
    window.answer_with_path(&path);
    assert_eq!(std::fs::read(&path).unwrap(), b"precious");
    window.click("Replace that file");
    assert!(tickscope_format::chunks::is_recording(&path));
}

#[test]
fn a_file_that_another_window_has_saved_is_replaced_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shared.tick");
    let steps_in_file =
        || recording::open(&path, &Progress::default()).unwrap().run.branch().lanes.steps();
    recording::save(&Run::new(0, piloted(racer(), 0, 20, "60").1), &path, &Progress::default())
        .unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Window::open(&[&path]));
    first.press(Key::End);
    first.press(Key::Period);
    first.press_with(Modifiers::COMMAND, Key::S);

    second.press_with(Modifiers::COMMAND, Key::S);
    second.assert_shows("The file has changed");
    second.click("Cancel");
    assert_eq!(steps_in_file(), 21);
    second.press_with(Modifiers::COMMAND, Key::S);
    second.click("Replace it");
    assert_eq!(steps_in_file(), 20);

    second.send(crate::ui::command::FileCommand::ExportChannels(path.clone()));
    assert!(second.app().error().is_some() && steps_in_file() == 20);
}

#[test]
fn a_refused_config_value_has_a_banner_that_the_next_change_removes() {
    let mut window = Window::open(&[]);
    let set = |value: &str| crate::session::ConfigCommand::Set {
        path: "jump.coyote_ms".into(),
        value: value.into(),
        drag: Some(1),
    };
    window.send(set("-1"));
    window.assert_shows("The last good config stays in force");
    window.click("Dismiss");
    assert_eq!(window.app().error(), None);
    window.send(set("-1"));
    window.send(set("90"));
    assert_eq!(window.app().error(), None);
}
