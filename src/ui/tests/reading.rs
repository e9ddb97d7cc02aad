//! A long recording, while it is being read.

use std::{
    path::PathBuf,
    sync::mpsc::{self, Sender},
};

use egui::{Key, Modifiers};
use tickscope_fixtures::{piloted, racer};
use tickscope_format::exec::Exec;
use tickscope_run::{
    job::Progress,
    recording::{self, OpenedRecording},
    run::Run,
    source::Sources,
    stored::StoredTrees,
};

use super::window::Window;
use crate::{
    session::{CursorState, TransportCommand, file::Loading},
    ui::command::FileCommand,
};

/// The file is read up to each step that is sent, and to its end when the sender is dropped.
fn reading(whole: Run, path: PathBuf) -> (Window, Sender<usize>) {
    let (mut window, (sender, steps)) = (Window::open(&[]), mpsc::channel());
    let factory = window.app().factory.clone();
    window.harness.state_mut().open_with(move |progress| {
        let read = move |_: &Progress, show: &dyn Fn(&Run)| {
            for step in steps {
                let mut part = whole.clone();
                part.branches[0].branch.truncate(step);
                show(&part);
            }
            Ok(OpenedRecording::whole(whole))
        };
        factory.load(|jobs| Loading::start_with(&path, jobs, read), progress)
    });
    sender.send(100).unwrap();
    window.wait_until(|window| window.session().title == "long.tick");
    (window, sender)
}

fn press_while_busy(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.harness.key_press_modifiers(modifiers, key);
    window.harness.run_steps(3);
}

fn send_while_busy(window: &mut Window, command: TransportCommand) {
    window.harness.state_mut().session.apply(command).unwrap();
    window.harness.run_steps(3);
}

#[test]
fn a_step_that_has_not_been_read_shows_at_once_and_the_cursor_follows() {
    let (game, mut branch) = piloted(racer(), 0, 300, "60");
    Sources::from(game).store_for_saving(&mut branch, &Progress::default());
    let (run, folder) = (Run::new(0, branch.clone()), tempfile::tempdir().unwrap());
    let path = folder.path().join("long.tick");
    recording::save(&run, &path, &Progress::default()).unwrap();
    let (mut window, sender) = reading(run, path);
    let shown = |window: &Window| match window.session().state() {
        CursorState::Awaited { stored, .. } => stored.clone(),
        _ => None,
    };

    press_while_busy(&mut window, Modifiers::NONE, Key::End);
    window.assert_shows("Step 300. The timeline is still reading");
    send_while_busy(&mut window, TransportCommand::ToStep(200));
    press_while_busy(&mut window, Modifiers::NONE, Key::Comma);
    window.assert_shows("Step 199. The timeline is still reading");
    let (tree, scene) = shown(&window).unwrap();
    assert_eq!(Some(tree), branch.results.stored_tree(Exec(199)));

    sender.send(250).unwrap();
    window.wait_until(|window| window.step() == 199 && window.session().state().pair().is_some());
    assert_eq!(window.session().state().pair().unwrap().scene(None), Ok(scene));

    send_while_busy(&mut window, TransportCommand::ToStep(280));
    press_while_busy(&mut window, Modifiers::NONE, Key::Home);
    assert_eq!(shown(&window), None);
    drop(sender);
    window.settle();
    assert_eq!(window.step(), 0, "the person went elsewhere");
}

#[test]
fn with_no_index_the_end_is_that_of_the_whole_file() {
    let (mut window, sender) = reading(long_run(), "long.tick".into());
    press_while_busy(&mut window, Modifiers::NONE, Key::End);
    window.assert_shows("Reading the recording to its end");
    drop(sender);
    window.settle();
    assert_eq!(window.step(), 250);
}

#[test]
fn a_file_opens_on_three_seconds_however_much_of_it_has_been_read() {
    let whole = long_run();
    let (mut window, sender) = reading(whole, "long.tick".into());
    assert_eq!(window.app().panels.timeline.span().len, 180.0);
    drop(sender);
    window.settle();
    assert_eq!(window.app().panels.timeline.span().len, 180.0);
}

fn long_run() -> Run {
    let mut run = Run::new(0, piloted(racer(), 0, 300, "60").1);
    run.fork("Shorter", piloted(racer(), 0, 250, "30").1);
    run.bookmark(5, "early".into());
    run
}

#[test]
fn it_shows_and_grows_but_cannot_be_changed_until_it_is_whole() {
    let (mut window, sender) = reading(long_run(), "long.tick".into());
    send_while_busy(&mut window, TransportCommand::ToStep(100));
    window.assert_shows("Reading the recording");
    window.assert_shows("Throttle lane");
    let changes = [Key::B, Key::Period, Key::H].map(|key| (Modifiers::NONE, key));
    for (modifiers, key) in changes.into_iter().chain([(Modifiers::COMMAND, Key::S)]) {
        window.wait_until(|window| window.session().state().pair().is_some());
        window.harness.state_mut().session.context.notices.clear_all();
        press_while_busy(&mut window, modifiers, key);
        window.assert_shows("still being read");
    }

    sender.send(200).unwrap();
    window.wait_until(|window| window.session().lanes().steps() == 200);
    drop(sender);
    window.settle();
    let session = window.session();
    assert!(session.run.is_same_as(&long_run()) && !session.is_unsaved);
    assert_eq!((window.step(), session.file.recording_path()), (100, Some("long.tick".as_ref())));
}

#[test]
fn cancelling_keeps_the_start_which_cannot_be_saved_over_the_whole() {
    let (mut window, _sender) = reading(long_run(), "long.tick".into());
    window.click("Cancel");
    window.assert_shows("Stopped reading long.tick at step 100.");
    window.send(FileCommand::Save);
    window.assert_shows("Save the run");
}
