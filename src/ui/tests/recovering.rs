//! Unsaved work outlives its window, and goes only when it is saved or given up.

use std::{fs, path::Path, time::Duration};

use egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use tickscope_laps::compare::RunLabel;

use super::window::Window;
use crate::{
    recovery::tests::wait_for_left_runs,
    session::{ConfigCommand, EditCommand, compare::CompareCommand},
    ui::command::{FileCommand, RecoveryCommand},
};

impl Window {
    pub fn keeping_in(mut self, shelf: &Path) -> Self {
        let app = self.harness.state_mut();
        app.recovery = crate::ui::recovery::Recovery::in_folder(shelf, app.factory.wake.clone());
        self.settle();
        self
    }

    /// Ends it with no question asked, and waits until its run can be offered.
    pub fn abandon(self, shelf: &Path, left: usize) {
        drop(self);
        wait_for_left_runs(shelf, left);
    }

    fn play_to(&mut self, step: u64) {
        self.press(Key::P);
        while self.step() < step {
            self.harness.step();
        }
        self.press(Key::P);
    }

    pub fn next_frame_in(&self) -> Duration {
        self.harness.output().viewport_output[&ViewportId::ROOT].repaint_delay
    }
}

fn racer(shelf: &Path) -> Window {
    Window::open(&[&"racer"]).keeping_in(shelf)
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().next().is_none()
}

#[test]
fn play_edits_and_bookmarks_come_back_and_their_file_goes_once_they_are_saved() {
    let [shelf, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let shelf = shelf.path();
    let mut first = racer(shelf);
    first.play_to(20);
    first.send(EditCommand::Annotate(7, "here".into()));
    let config = first.session().config.text().replace("grip: 26.0", "grip: 20.0");
    first.send(ConfigCommand::Restore(config.into()));
    first.play_to(30);
    let (run, steps) = (first.session().run.clone(), first.step());
    first.abandon(shelf, 1);

    let mut second = Window::open(&[]).keeping_in(shelf);
    second.assert_shows(&format!("{steps} steps · 2 branches · "));
    second.click("Decide later");
    assert!(!second.shows("Restore an unsaved run?"));
    second.send(RecoveryCommand::Offer);
    second.click("Restore racer");
    assert!(second.session().run.is_same_as(&run) && second.session().is_unsaved);
    assert_eq!((second.step(), &second.app().error()), (steps, &None));

    // It is still kept, in the same place, and still this window's alone.
    second.press(Key::Period);
    assert!(!racer(shelf).shows("Restore an unsaved run?"));
    second.abandon(shelf, 1);
    let mut third = racer(shelf);
    third.click("Restore racer");
    assert_eq!(third.step(), steps + 1);
    third.send(FileCommand::SaveAs(folder.path().join("run.tick")));
    third.wait_until(|_| is_empty(shelf));
}

#[test]
fn a_place_from_before_a_fork_does_not_choose_the_restored_branch() {
    let shelf = tempfile::tempdir().unwrap();
    let shelf = shelf.path();
    let mut first = racer(shelf);
    first.play_to(20);
    let old_place = ron::to_string(&first.session().place()).unwrap();
    let config = first.session().config.text().replace("grip: 26.0", "grip: 20.0");
    first.send(ConfigCommand::Restore(config.into()));
    let run = first.session().run.clone();
    first.abandon(shelf, 1);

    let file = shelf.read_dir().unwrap().next().unwrap().unwrap().path().join("place.ron");
    assert!(fs::read_to_string(&file).unwrap().contains(&run.current().name));
    fs::write(file, format!("(place:{old_place},file:None)")).unwrap();
    let mut second = racer(shelf);
    second.click("Restore racer");
    assert_eq!((second.session().run.current, run.current), (1, 1));
}

#[test]
fn looking_around_leaves_nothing_and_neither_does_work_that_is_discarded() {
    let shelf = tempfile::tempdir().unwrap();
    let shelf = shelf.path();
    let mut window = Window::open(&[]).keeping_in(shelf);
    [Key::Period, Key::End, Key::Comma].into_iter().for_each(|key| window.press(key));
    drop(window);
    assert!(is_empty(shelf));

    for leave in
        [FileCommand::NewRun(0), FileCommand::Example { game: 0, example: 1 }, FileCommand::Quit]
    {
        let mut window = racer(shelf);
        window.press(Key::Period);
        window.wait_until(|_| !is_empty(shelf));
        window.send(leave);
        window.click("Discard");
        drop(window);
        assert!(is_empty(shelf));
    }

    let mut window = racer(shelf);
    window.press(Key::Period);
    window.abandon(shelf, 1);
    racer(shelf).click("Discard racer");
    assert!(is_empty(shelf));
}

#[test]
fn every_way_out_asks_first_and_cancelling_keeps_both_runs() {
    let [shelf, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (shelf, path) = (shelf.path(), folder.path().join("other.tick"));
    let mut other = racer(shelf);
    other.send(FileCommand::SaveAs(path.clone()));
    other.press(Key::Period);
    other.abandon(shelf, 1);

    let mut window = racer(shelf);
    window.click("Decide later");
    window.play_to(5);
    let run = window.session().run.clone();
    let ways_out: [&dyn Fn(&mut Window); 5] = [
        &|window| window.send(FileCommand::NewRun(0)),
        &|window| window.press_with(Modifiers::COMMAND, Key::Q),
        &|window| window.send(FileCommand::Open(vec![path.clone()])),
        &|window| window.drop_files(&[&path]),
        &|window| {
            window.send(RecoveryCommand::Offer);
            window.click("Restore other.tick");
        },
    ];
    for leave in ways_out {
        leave(&mut window);
        window.assert_shows("Save this run first?");
        window.click("Cancel");
        assert!(window.session().run.is_same_as(&run));
    }
    // A side of the comparison holds only a copy.
    window.send(CompareCommand::WithBranch(0));
    window.send(CompareCommand::Open(RunLabel::B, path.clone()));
    assert!(window.session().run.is_same_as(&run) && window.session().is_unsaved);
    window.abandon(shelf, 2);
}

#[test]
fn closing_a_minimized_window_brings_it_back_to_ask() {
    let mut window = Window::open(&[&"racer"]);
    window.press(Key::Period);
    let mut input = egui::RawInput::default();
    input.viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    // This is all that eframe calls while the window is hidden.
    let output = window.harness.ctx.clone().run_logic(&input, |ctx| {
        eframe::App::logic(window.harness.state_mut(), ctx, &mut eframe::Frame::_new_kittest());
    });
    let commands = &output.viewport_commands[&ViewportId::ROOT];
    assert_eq!(commands[..2], [ViewportCommand::CancelClose, ViewportCommand::Minimized(false)]);
    window.settle();
    window.assert_shows("Save this run first?");
}

#[test]
fn undoing_a_bookmark_keeps_what_was_played_after_it() {
    let mut window = Window::open(&[&"racer"]);
    window.press(Key::B);
    window.play_to(10);
    let steps = window.step();
    for (command, bookmarks) in [(EditCommand::Undo, 0), (EditCommand::Redo, 1)] {
        window.send(command);
        let session = window.session();
        assert_eq!((session.lanes().steps(), session.run.bookmarks.len()), (steps, bookmarks));
        assert!(session.is_unsaved);
    }
}

#[test]
fn a_paused_window_asks_for_no_frame_and_its_last_step_reaches_the_disk() {
    let shelf = tempfile::tempdir().unwrap();
    let mut window = racer(shelf.path());
    window.play_to(10);
    window.wait_until(|window| window.next_frame_in() == Duration::MAX);

    // No frame is drawn from here on.
    let wanted = format!("steps:{},", window.step());
    let is_written = (0..5000).any(|_| {
        std::thread::sleep(Duration::from_millis(2));
        let mut lockers = shelf.path().read_dir().unwrap().flatten();
        let label = lockers.find_map(|it| fs::read_to_string(it.path().join("label.ron")).ok());
        label.is_some_and(|label| label.contains(&wanted))
    });
    assert!(is_written);
    window.harness.step();
    assert_eq!(window.next_frame_in(), Duration::MAX);
}

#[test]
#[cfg(unix)]
fn on_a_full_disk_play_goes_on_and_a_save_leaves_the_old_file() {
    use tickscope_fixtures::child;

    let Some(folder) = child::folder() else {
        let folder = tempfile::tempdir().unwrap();
        let test = child::this_test();
        return child::assert_passes(child::command_with_room(8, &test, folder.path()));
    };
    let (shelf, path) = (folder.join("shelf"), folder.join("run.tick"));
    let mut window = racer(&shelf);
    window.press(Key::Period);
    window.send(FileCommand::SaveAs(path.clone()));
    let old = fs::read(&path).unwrap();

    window.send(crate::session::TransportCommand::Speed(4));
    window.press(Key::P);
    window.wait_until(|window| window.app().error().is_some());
    window.settle();
    window.assert_shows("No recovery file can be written in ");
    window.click("Dismiss");
    let step = window.step();
    window.wait_until(|window| window.step() > step + 600);
    assert_eq!(window.app().error(), None);

    window.press(Key::P);
    let run = window.session().run.clone();
    window.press_with(Modifiers::COMMAND, Key::Q);
    window.click("Save");
    window.assert_shows("Not saved: ");
    assert!(window.session().is_unsaved && window.session().run.is_same_as(&run));
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (old, 2));
}

#[test]
fn undo_does_not_forget_that_a_save_failed() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open(&[&"racer"]));
    window.press(Key::Period);
    // The bookmark comes before the window has heard from the save.
    let (ctx, save) =
        (window.harness.ctx.clone(), FileCommand::SaveAs(folder.path().join("no/run.tick")));
    window.harness.state_mut().apply(&ctx, save.into());
    window.send(crate::session::EditCommand::BookmarkHere);
    window.assert_shows("Not saved");
    window.press_with(egui::Modifiers::COMMAND, Key::Z);
    assert!(window.session().is_unsaved && window.session().run.bookmarks.is_empty());
}
