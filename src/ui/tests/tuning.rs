//! Changing the config, in a file or in the panel.

use std::path::PathBuf;

use egui::{Key, Modifiers, vec2};
use tempfile::TempDir;

use super::window::{Window, launch};
use crate::{
    fixtures::{fresh_platformer_hashes, hosts, platformer},
    history::rows::MarkKind,
    ui::Launch,
};

struct Tuned {
    window: Window,
    path: PathBuf,
    _folder: TempDir,
}

fn config_with(speed: &str) -> String {
    platformer().built_in_config.replace("speed: 8.0", &format!("speed: {speed}"))
}

impl Tuned {
    /// The demonstration, watching a config.
    fn start(speed: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.ron");
        std::fs::write(&path, config_with(speed)).unwrap();
        let window = Window::of(Launch { config: Some(path.clone()), ..launch(hosts(), &[]) });
        Self { window, path, _folder: folder }
    }

    fn save(&mut self, speed: &str) {
        let text = config_with(speed);
        std::fs::write(&self.path, &text).unwrap();
        self.window.wait_until(|window| **window.session().lanes().config() == text);
        self.window.settle();
    }

    #[track_caller]
    fn assert_true_to_its_log(&self) {
        let (session, branch) = (self.window.session(), self.window.session().branch());
        let fresh = fresh_platformer_hashes(branch, 0);
        assert_eq!(
            session.sight.moment().unwrap().current.hash().unwrap(),
            fresh[session.step() as usize]
        );
    }
}

#[test]
fn a_save_while_paused_replays_beside_the_old_run() {
    let mut tuned = Tuned::start("8.0");
    tuned.window.assert_shows("config.ron is current");
    tuned.save("4.0");
    let session = tuned.window.session();
    assert_eq!(
        (session.step(), session.run.branches[1].name.as_str()),
        (37, "run.speed 8.0 → 4.0")
    );
    assert!(session.ghost.moment().is_some());
    // At 80 m/s², the fourth step is the first that would pass 4 m/s.
    assert_eq!(session.first_difference(), Some(4));
    tuned.assert_true_to_its_log();
}

#[test]
fn a_save_during_live_play_applies_from_that_step() {
    let mut tuned = Tuned::start("8.0");
    tuned.window.press(Key::End);
    tuned.window.press(Key::P);
    tuned.save("4.0");
    let session = tuned.window.session();
    assert!(session.is_live() && session.run.branches.len() == 1);
    assert_eq!(session.lanes().marks.last().unwrap().kind, MarkKind::Config(1));
    tuned.assert_true_to_its_log();
}

#[test]
fn a_broken_config_names_its_line_and_the_old_one_holds() {
    let mut tuned = Tuned::start("8.0,,");
    tuned.window.assert_shows("config.ron: line 6");
    assert_eq!(**tuned.window.session().lanes().config(), config_with("8.0"));
    tuned.save("7.0");
    assert!(!tuned.window.shows("line 6"));

    std::fs::write(&tuned.path, config_with("NaN")).unwrap();
    tuned.window.wait_until(|window| window.shows("line 6, run.speed"));
    assert_eq!(**tuned.window.session().lanes().config(), config_with("7.0"));
}

#[test]
fn the_panel_changes_resets_and_saves_one_value() {
    let mut tuned = Tuned::start("8.0");
    tuned.window.click("Config");
    let field = tuned.window.rect_of_field("run.speed").center();
    tuned.window.drag(field, field + vec2(40.0, 0.0), Modifiers::NONE);
    assert_eq!(tuned.window.session().run.branches.len(), 2, "one drag is one branch");
    tuned.assert_true_to_its_log();
    tuned.window.click("Reset run.speed to 8.0");
    assert_eq!(**tuned.window.session().lanes().config(), config_with("8.0"));

    tuned.window.click_at(field, Modifiers::NONE);
    tuned.window.type_over("6.5");
    tuned.window.click("Save");
    assert_eq!(std::fs::read_to_string(&tuned.path).unwrap(), config_with("6.5"));
    tuned.window.assert_shows("config.ron is current");
}

#[test]
fn the_built_in_config_is_written_out_and_watched() {
    let folder = tempfile::tempdir().unwrap();
    let mut tuned =
        Tuned { window: Window::open(&[]), path: folder.path().join("mine.ron"), _folder: folder };
    tuned.window.click("Config");
    tuned.window.click("Write to a file…");
    tuned.window.answer_with_path(&tuned.path);
    assert_eq!(std::fs::read_to_string(&tuned.path).unwrap(), config_with("8.0"));
    tuned.save("5.0");
    tuned.window.assert_shows("mine.ron is current");
}
