//! A run that is opened again, or recovered, is as the person left it.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use egui::Key;
use tempfile::{TempDir, tempdir};
use tickscope_analysis::search::Query;
use tickscope_fixtures::hosts;
use tickscope_run::{expression::Wanted, file_version::FileVersion};

use super::window::{Window, launch};
use crate::{
    session::{ConfigCommand, EditCommand, FindCommand, TransportCommand},
    ui::{
        Launch,
        command::{FileCommand, ViewCommand},
        settings::{Settings, SettingsFile},
    },
};

#[derive(Default)]
struct Storage(HashMap<String, String>);

impl eframe::Storage for Storage {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.into(), value);
    }

    fn remove_string(&mut self, key: &str) {
        self.0.remove(key);
    }

    fn flush(&mut self) {}
}

impl Window {
    /// Closes it, and starts another with the settings that it stored.
    pub fn followed_by(mut self, launch: Launch) -> Self {
        let mut storage = Storage::default();
        eframe::App::save(self.harness.state_mut(), &mut storage);
        let mut next = Self::of(launch);
        let ctx = next.harness.ctx.clone();
        next.harness.state_mut().attach(&ctx, Some(&storage));
        next.settle();
        next
    }

    fn reopened(self, path: &Path) -> Self {
        self.followed_by(launch(hosts(), &[&path]))
    }

    fn whereabouts(&self) -> String {
        let (session, span) = (self.session(), self.app().panels.timeline.span());
        format!(
            "{} on {} against {:?} at {:?}, view {} for {}, {:?}, {:?}, {:?}",
            session.title,
            session.run.current().name,
            session.chosen_ghost.as_ref().map(|ghost| &ghost.name),
            session.cursor,
            span.start,
            span.len,
            Vec::from_iter(session.transport.breakpoints.iter().map(Query::to_string)),
            session.config.path(),
            session.file.recording_path(),
        )
    }
}

/// A saved run of two branches, with every kind of thing that a place has.
fn at_work() -> (TempDir, PathBuf, Window) {
    let folder = tempdir().unwrap();
    let path = super::comparing::race(&folder, 1).0;
    let mut window = Window::open(&[&path]);
    window.send(ConfigCommand::Set { path: "grip".into(), value: "20.0".into(), drag: None });
    window.send(FileCommand::Save);
    window.send(EditCommand::SwitchTo(0));
    window.send(ConfigCommand::WriteTo(folder.path().join("racer.ron")));
    let fast = window.session().vocabulary().read("speed > 30", Wanted::Condition).unwrap();
    for query in [
        Query::Condition(fast),
        Query::event("NotYetSent").unwrap(),
        Query::change(&"car".parse().unwrap()),
        Query::MissedEdge,
    ] {
        window.send(FindCommand::ToggleBreakpoint(query));
    }
    window.send(TransportCommand::ToStep(432));
    window.send(ViewCommand::ZoomIn);
    assert!(window.session().chosen_ghost.is_some() && !window.session().is_unsaved);
    (folder, path, window)
}

#[test]
fn a_recording_opens_where_it_was_left_and_is_not_written_to() {
    let (folder, path, mut window) = at_work();
    let (left, version) = (window.whereabouts(), FileVersion::of(&path).unwrap());
    window.send(FileCommand::NewRun(0));
    window.send(FileCommand::Open(vec![path.clone()]));
    assert_eq!(window.whereabouts(), left);

    // The config has changed meanwhile. It takes effect only when it is saved again.
    let config = folder.path().join("racer.ron");
    let text = fs::read_to_string(&config).unwrap();
    fs::write(&config, text.replace("26.0", "11.0")).unwrap();
    let mut window = window.reopened(&path);
    assert_eq!(window.whereabouts(), left);
    window.assert_shows("racer.ron differs from this run's config");
    assert!(!window.session().is_unsaved && FileVersion::of(&path).unwrap() == version);
    fs::write(&config, text.replace("26.0", "12.0")).unwrap();
    window.wait_until(|it| it.session().run.current().name == "grip 26.0 → 12.0");
}

#[test]
fn a_step_that_is_asked_for_wins_and_what_no_longer_fits_is_left_out() {
    let (folder, path, window) = at_work();
    let mut window = window.followed_by(Launch { step: Some(0), ..launch(hosts(), &[&path]) });
    assert_eq!((window.step(), window.session().transport.breakpoints.len()), (0, 4));

    window.send(TransportCommand::ToStep(432));
    fs::remove_file(folder.path().join("racer.ron")).unwrap();
    super::comparing::race_of(&folder, 1, 100);
    let window = window.reopened(&path);
    assert_eq!((window.step(), window.app().error()), (100, None));
    assert!(window.session().chosen_ghost.is_none());
    window.assert_shows("The config is no longer watched");

    Window::open(&[]).send(FileCommand::SaveAs(path.clone()));
    let window = window.reopened(&path);
    assert_eq!((window.step(), window.session().transport.breakpoints.len()), (0, 0));
}

#[test]
fn a_config_that_is_given_with_the_run_is_in_force() {
    let (folder, path, window) = at_work();
    let config = folder.path().join("other.ron");
    fs::write(&config, window.session().config.text().replace("26.0", "12.0")).unwrap();
    let launch = Launch { config: Some(config.clone()), ..launch(hosts(), &[&path]) };
    let window = window.followed_by(launch);
    assert!(window.session().lanes().config().contains("grip: 12.0"));
    assert_eq!((window.step(), window.session().config.path()), (432, Some(&*config)));
}

#[test]
fn a_recovered_run_has_its_place_and_its_file() {
    for is_replaced in [false, true] {
        let (shelf, (folder, path, window)) = (tempdir().unwrap(), at_work());
        let mut window = window.keeping_in(shelf.path());
        window.send(EditCommand::Annotate(7, "here".into()));
        window.press(Key::Comma);
        // The place is kept a moment after it changes.
        window.wait_until(|window| window.next_frame_in() == std::time::Duration::MAX);
        let left = window.whereabouts();
        window.abandon(shelf.path(), 1);
        if is_replaced {
            super::comparing::race_of(&folder, 1, 100);
        }

        let mut window = Window::open(&[]).keeping_in(shelf.path());
        window.click("Restore 1.tick");
        assert_eq!(window.whereabouts(), left);
        window.send(FileCommand::Save);
        assert_eq!(window.app().file_jobs.question.is_some(), is_replaced);
        let bookmarks = Window::open(&[&path]).session().run.bookmarks.len();
        assert_eq!(bookmarks, usize::from(!is_replaced));
    }
}

#[test]
fn two_windows_keep_each_others_settings() {
    let folder = tempdir().unwrap();
    let (file, runs) = (folder.path().join("app.ron"), ["a", "b"].map(|it| folder.path().join(it)));
    let mut windows = [(); 2].map(|()| {
        let mut window = Window::open(&[&"racer"]);
        window.harness.state_mut().settings_file.path = Some(file.clone());
        (window, Storage::default())
    });
    let mut change_and_save = |index: usize, change: &dyn Fn(&mut Settings)| {
        let (window, storage) = &mut windows[index];
        change(&mut window.harness.state_mut().settings);
        eframe::App::save(window.harness.state_mut(), storage);
        fs::write(&file, ron::to_string(&storage.0).unwrap()).unwrap();
        SettingsFile::default().load(storage).unwrap()
    };
    change_and_save(0, &|settings| {
        settings.is_dark = false;
        settings.toggle_watch("racer", "speed".into());
        settings.note_file(&runs[0]);
    });
    let both = change_and_save(1, &|settings| {
        settings.toggle_watch("platformer", "x".into());
        settings.note_file(&runs[1]);
    });
    assert_eq!(["racer", "platformer"].map(|game| both.watches_of(game)), [["speed"], ["x"]]);
    assert!(!both.is_dark && both.recent_files.iter().eq(runs.iter().rev()));

    // A change that is taken back counts, and a window that changes nothing undoes nothing.
    change_and_save(0, &|settings| {
        settings.is_dark = true;
        settings.toggle_watch("racer", "speed".into());
    });
    let last = change_and_save(1, &|_| {});
    assert!(last.is_dark && last.watches_of("racer").is_empty());
    assert_eq!(last.watches_of("platformer"), ["x"]);
    assert_eq!(last.recent_files, both.recent_files);
}
