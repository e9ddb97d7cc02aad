//! A game that panics, in each of its parts.

use egui::Key;
use tickscope_fixtures::{
    brittle::{KNOCKED_IN, Part, brittle},
    child,
};
use tickscope_format::panics;

use super::window::{Window, launch};
use crate::{
    session::{ConfigCommand, TransportCommand},
    ui::command::{FileCommand, ViewCommand},
};

fn breaking(part: Part) -> ConfigCommand {
    ConfigCommand::Restore(format!("(breaks: {part:?})").into())
}

fn played_until_it_stops(part: Part) -> Window {
    let mut window = Window::of(launch(vec![brittle()], &[]));
    window.send(TransportCommand::Simulate("60".parse().ok()));
    if part != Part::Reconfigure {
        window.send(breaking(part));
    }
    window.press(Key::P);
    if part == Part::Reconfigure {
        window.wait_until(|window| window.step() >= KNOCKED_IN);
        window.send(breaking(part));
    }
    window.wait_until(|window| !window.session().transport.is_moving());
    window.settle();
    window
}

#[test]
fn the_window_stops_says_why_and_saves_a_run_that_meets_the_panic_again() {
    const KNOCK: &str = ". Its input: Knock pressed, Knock held, Lean held.";
    let cases = [
        (Part::Step, Some(KNOCKED_IN - 1), KNOCK),
        (Part::Serialize, Some(KNOCKED_IN - 1), KNOCK),
        (Part::Channel, Some(KNOCKED_IN - 1), KNOCK),
        (Part::Draw, Some(KNOCKED_IN), KNOCK),
        (Part::Pilot, Some(KNOCKED_IN), "."),
        (Part::Clone, Some(KNOCKED_IN), ". Its input: "),
        (Part::Reconfigure, None, ". Its input: "),
    ];
    for (part, last_good_step, input) in cases {
        let folder = tempfile::tempdir().unwrap();
        let (path, panic) = (folder.path().join("bug.tick"), format!("panicked: {part:?} broke"));
        let mut window = played_until_it_stops(part);
        let step = window.step();
        assert_eq!(step, last_good_step.unwrap_or(step), "{part:?}");
        window.assert_shows(&format!("Stopped at step {step}"));
        window.assert_shows(&format!("{panic}{input}"));
        assert!(window.session().state().pair().is_some(), "{part:?}");
        window.send(FileCommand::SaveAs(path.clone()));

        let mut reopened = Window::of(launch(vec![brittle()], &[&path]));
        assert_eq!(reopened.session().mismatch(), None, "{part:?}");
        assert_eq!(reopened.shows("ends just before"), !matches!(part, Part::Draw | Part::Pilot));
        reopened.send(ViewCommand::Dismiss(None));
        assert!(!reopened.shows(&panic), "{part:?}");
        reopened.press(Key::End);
        if part != Part::Draw {
            reopened.press(Key::Period);
        }
        reopened.assert_shows(&panic);
        assert_eq!(reopened.step(), step, "{part:?}");
    }
}

#[test]
fn a_panic_says_where_it_happened() {
    // The hook belongs to the whole process.
    if child::folder().is_none() {
        return child::assert_passes(child::command(&child::this_test(), ".".as_ref()));
    }
    panics::note_places();
    let window = played_until_it_stops(Part::Step);
    window.assert_shows("the game panicked at crates");
    window.assert_shows("brittle.rs:");
}
