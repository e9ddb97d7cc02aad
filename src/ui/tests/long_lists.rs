//! However long a list is, only the rows in view are made.

use std::sync::Arc;

use egui::Key;
use egui_kittest::kittest::Queryable;
use tickscope_fixtures::crowd::Crowd;
use tickscope_format::{
    entry::{Control, RewindKind},
    exec::Exec,
    game::ActionIndex,
    results::EventRow,
};
use tickscope_run::{cursor::Cursor, host::Host};

use super::window::{Window, launch};
use crate::{
    session::{EditCommand, TransportCommand},
    ui::{command::ViewCommand, layout::Pane},
};

/// A few more than the panel has room for.
const IN_VIEW: std::ops::Range<usize> = 8..22;

#[track_caller]
fn assert_one_screenful(window: &Window, words: &str) {
    let rows = window.harness.query_all_by_label_contains(words).count();
    assert!(IN_VIEW.contains(&rows), "{rows} rows have {words:?}");
}

#[test]
fn a_state_of_ten_thousand_entities_shows_one_screenful() {
    let mut window = Window::of(launch(vec![Host::of::<Crowd>()], &[&"crowd"]));
    window.send(ViewCommand::Focus(Pane::State));
    assert!(window.focused().unwrap().starts_with("Filter or watch"));
    window.press(Key::Tab);
    window.press(Key::End);
    assert_eq!(window.focused().unwrap(), "bodies: 10,000 items");
    window.press(Key::ArrowRight);
    window.press(Key::End);
    assert_eq!(window.focused().unwrap(), "bodies[9999]: (9999.0, 9999.0)");
    assert_one_screenful(&window, "bodies[");

    window.send(TransportCommand::Toggle(Control::first_seat(ActionIndex(0))));
    window.press(Key::Period);
    window.press(Key::End);
    window.assert_shows("bodies[9999]: (10000.0, 9999.0)");
    assert_one_screenful(&window, "bodies[");
}

#[test]
fn a_ledger_of_a_million_events_shows_one_screenful_with_or_without_a_filter() {
    let mut window = Window::open(&[&"platformer"]);
    window.send(TransportCommand::TogglePilot);
    (0..10).for_each(|_| window.press(Key::Period));
    let events =
        &mut window.harness.state_mut().session.context.document.run.branch_mut().results.events;
    let names: [Arc<str>; 2] = ["Spark".into(), "Thud".into()];
    events.truncate(0);
    for index in 0..1_000_000 {
        let name = names[usize::from(index % 1000 == 999)].clone();
        events.push(EventRow { exec: Exec::at(1 + index / 100_000), name });
    }
    window.send(ViewCommand::Show(Pane::Events));
    window.assert_shows("counting, ");
    assert_one_screenful(&window, " in step ");
    window.wait_until(|window| window.shows("1,000,000 delivered"));

    window.enter("Filter events", "thud");
    window.wait_until(|window| !window.shows("counting, "));
    window.assert_shows("1,000 delivered");
    assert_one_screenful(&window, "Thud in step ");
    assert!(!window.shows("Spark in step "));
}

#[test]
fn two_branches_that_end_in_one_state_have_ledgers_of_their_own() {
    let mut window = Window::open_example("A coyote jump");
    window.send(ViewCommand::Show(Pane::Events));
    for rewind in [RewindKind::HoldEvents, RewindKind::ResendEvents] {
        window.send(EditCommand::SwitchTo(0));
        window.press(Key::End);
        let cursor = Cursor::on_step(window.session().lanes(), 75);
        window.send(TransportCommand::Seek(cursor));
        window.send(TransportCommand::Rewind(rewind));
        (0..3).for_each(|_| window.press(Key::Period));
    }
    window.assert_shows("0 repeat");
    window.send(EditCommand::SwitchTo(1));
    window.assert_shows("1 repeat");
}
