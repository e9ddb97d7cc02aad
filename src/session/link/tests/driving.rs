//! The transport, breakpoints, loads, edits and configs.

use std::fs;

use tickscope_analysis::search::Direction;
use tickscope_fixtures::linked::{LAP_STEPS, WalkerConfig};
use tickscope_format::entry::RewindKind;
use tickscope_record::Capture;
use tickscope_run::{job::Progress, recording};

use super::*;
use crate::session::{ConfigCommand, EditCommand};

const STEP: TransportCommand = TransportCommand::Step(Direction::Forward);

#[test]
fn the_transport_pauses_steps_and_speeds_the_game() {
    let (_folder, mut debugger, mut game) = linked(|link| link);
    debugger.pause(&mut game);
    let paused_at = game.state.step;
    assert_eq!(debugger.session.number(), paused_at);

    (0..3).for_each(|_| debugger.send(STEP));
    debugger.play_until(&mut game, |it, game| it.steps() == paused_at + 3 && game.is_paused);
    assert_eq!([game.state.step, debugger.session.number()], [paused_at + 3; 2]);

    debugger.send(TransportCommand::Speed(-2));
    debugger.send(TransportCommand::TogglePlay);
    debugger.play_until(&mut game, |it, game| game.speed == 0.25 && it.steps() > 300);
    let first = debugger.session.lanes().number_of(0);
    assert!((first..=300).all(|step| debugger.number(step, "x") == Some(step as i64)));
    // The blocks of one step each have been merged.
    let spans = debugger.session.branch().results.states.spans();
    assert!(spans.iter().any(|span| span.execs.len() == 128));
}

#[test]
fn a_breakpoint_says_how_late_it_was_and_lockstep_is_exact() {
    let (_folder, mut debugger, mut game) = linked(|link| link);
    debugger.until(|it| it.steps() == game.state.step);
    debugger.break_on("Lap");
    let lap = (game.state.step + 1).next_multiple_of(LAP_STEPS);
    (game.state.step..lap + 4).for_each(|_| game.frame());
    debugger.until(|it| it.steps() == lap + 4);
    let said = format!("Paused on the event Lap in step {lap}. The game stopped 4 steps late.");
    assert_eq!((debugger.session.number(), debugger.status()), (lap, &*said));
    debugger.play_until(&mut game, |it, game| game.is_paused && it.steps() == game.state.step);

    debugger.send(TransportCommand::ToggleLockstep);
    for _ in 0..2 {
        let lap = (game.state.step + 1).next_multiple_of(LAP_STEPS);
        debugger.send(TransportCommand::ToEnd);
        debugger.send(TransportCommand::TogglePlay);
        debugger
            .play_until(&mut game, |it, game| !it.session.transport.is_live() && game.is_paused);
        assert_eq!([game.state.step, debugger.session.number()], [lap; 2]);
        assert_eq!(debugger.status(), format!("Paused on the event Lap in step {lap}."));
    }
}

#[test]
fn scrubbing_shows_the_past_in_the_game_and_play_goes_on_as_a_new_branch() {
    let (folder, mut debugger, mut game) = linked(Link::loads_states);
    debugger.play_until(&mut game, |it, _| it.steps() > 40);
    debugger.pause(&mut game);
    let end = debugger.steps();
    for step in [end - 3, end - 20, end - 9] {
        debugger.seek(step);
        debugger.play_until(&mut game, |_, game| game.state.step == step);
    }
    assert_eq!((debugger.branch_names().len(), debugger.steps()), (1, end));

    (game.config.stride, game.held) = (100, "Up");
    debugger.send(TransportCommand::PlayFromHere);
    debugger.play_until(&mut game, |it, _| it.session.run.current == 1 && it.steps() > end);
    debugger.pause(&mut game);
    let from = end as i64 - 9;
    assert_eq!(debugger.branch_names(), ["Original", &format!("From step {from}")]);
    assert_eq!(
        [end - 9, end - 8].map(|step| debugger.number(step, "x")),
        [Some(from), Some(from + 100)]
    );
    assert!(debugger.session.lanes().is_straight());
    assert_eq!(debugger.session.ghost.first_difference(), Some(end - 8));

    // The old branch goes on from its own end.
    debugger.send(EditCommand::SwitchTo(0));
    debugger.send(TransportCommand::ToEnd);
    debugger.send(STEP);
    debugger.play_until(&mut game, |it, _| it.steps() == end + 1);
    assert_eq!((debugger.branch_names().len(), debugger.session.number()), (2, end + 1));
    assert_eq!(debugger.number(end + 1, "x"), Some(end as i64 + 100));

    let path = folder.path().join("saved.tick");
    recording::save(&debugger.session.run, &path, &Progress::default()).unwrap();
    let opened = recording::open(&path, &Progress::default()).unwrap();
    assert!(opened.warning.is_none() && opened.run.is_same_as(&debugger.session.run));
}

#[test]
fn a_rewind_ends_a_new_branch_at_the_cursor() {
    let (_folder, mut debugger, mut game) = linked(Link::loads_states);
    debugger.pause(&mut game);
    let step = debugger.steps() - 1;
    debugger.seek(step);
    debugger.send(TransportCommand::Rewind(RewindKind::HoldEvents));
    assert_eq!(debugger.steps(), step);
    debugger.send(STEP);
    debugger.play_until(&mut game, |it, _| it.steps() == step + 1);
    assert_eq!(debugger.branch_names(), ["Original", &format!("Rewind to {step}")]);
    assert_eq!([game.state.step, debugger.session.number()], [step + 1; 2]);
}

#[test]
fn a_game_that_loads_nothing_goes_on_only_from_its_end() {
    let (_folder, mut debugger, mut game) = linked(|link| link);
    debugger.pause(&mut game);
    let end = debugger.steps();
    debugger.seek(end - 2);
    let refusal = debugger.session.apply(TransportCommand::PlayFromHere).unwrap_err();
    assert_eq!(refusal.to_string(), "This game has not said that it can load a state.");
    // Playback reaches the end, and the game then runs.
    debugger.send(TransportCommand::TogglePlay);
    debugger.play_until(&mut game, |it, _| it.steps() > end + 5);
    assert_eq!(debugger.branch_names(), ["Original"]);
}

#[test]
fn an_edited_value_reaches_the_game_and_a_bad_one_changes_nothing() {
    let (_folder, mut debugger, mut game) = linked(Link::loads_states);
    debugger.pause(&mut game);
    let end = debugger.steps();
    debugger.send(EditCommand::SetValue { path: "y".into(), value: "far".into() });
    debugger.play_until(&mut game, |it, _| it.banner(Topic::Refusal).is_some());
    let refusal = debugger.banner(Topic::Refusal).unwrap();
    assert!(
        refusal.starts_with("The game did not load the state: y cannot be set to far"),
        "{refusal}"
    );
    assert_eq!(debugger.branch_names(), ["Original"]);

    debugger.send(EditCommand::SetValue { path: "y".into(), value: "-7".into() });
    debugger.play_until(&mut game, |it, _| it.branch_names() == ["Original", "y = -7"]);
    assert_eq!((game.state.step, game.state.y), (end + 1, -7));
    assert_eq!([end, end + 1].map(|step| debugger.number(step, "y")), [Some(0), Some(-7)]);
    assert_eq!(debugger.session.run.branches[0].branch.lanes.last_number(), end);
}

#[test]
fn a_saved_config_reaches_the_game_and_a_bad_one_is_explained() {
    let (folder, mut debugger, mut game) =
        linked(|link| link.takes_config(&WalkerConfig { stride: 1 }));
    let path = folder.path().join("walker.ron");
    debugger.send(ConfigCommand::WriteTo(path.clone()));
    fs::write(&path, "(strid: 5)").unwrap();
    debugger.play_until(&mut game, |it, _| {
        it.banner(Topic::ConfigFile).is_some_and(|it| it.contains("strid"))
    });
    assert_eq!(game.config.stride, 1);

    fs::write(&path, "(stride: 5)").unwrap();
    debugger.play_until(&mut game, |it, _| &**it.session.lanes().config() == "(stride: 5)");
    assert_eq!((game.config.stride, debugger.banner(Topic::ConfigFile)), (5, None));
    assert_eq!(debugger.status(), "stride 1 → 5. The game has taken it.");
}

#[test]
fn the_games_own_file_has_every_step_and_shows_a_load_as_a_rollback() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.tick");
    let capture =
        Capture::create(&path, "walker", 200).with_link(link_to(folder.path()).loads_states());
    let mut game = Walker::with(capture);
    (0..50).for_each(|_| game.frame());
    let mut debugger = Debugger::in_folder(folder.path());
    debugger.play_until(&mut game, |it, _| it.games() == 1);
    let linked_at = debugger.steps();
    debugger.play_until(&mut game, |it, _| it.steps() > linked_at + 5);
    debugger.pause(&mut game);
    let end = debugger.steps();
    debugger.seek(end - 4);
    debugger.send(TransportCommand::Rewind(RewindKind::HoldEvents));
    debugger.send(STEP);
    debugger.play_until(&mut game, |it, _| it.steps() == end - 3);

    game.capture.finish().unwrap();
    let run = recording::open(&path, &Progress::default()).unwrap().run;
    assert_eq!((run.branch().lanes.steps(), run.branch().results.len() as u64), (end - 3, end + 2));
    assert!((0..=end - 3).all(|step| run.branch().has_step(step)));
    let linked = debugger.session.branch();
    assert_eq!(run.branch().hash_at(end - 3), linked.hash_at(linked.lanes.steps()));
}

#[test]
fn with_no_window_and_no_file_nothing_is_copied() {
    struct NeverCopied;
    impl serde::Serialize for NeverCopied {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            panic!("it was copied")
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let mut capture = Capture::linked("alone", 60, link_to(folder.path()));
    wait_until(|| capture.requests().count() == 1 && capture.is_idle());
    for _ in 0..100 {
        let requests: Vec<_> = capture.requests().collect();
        assert!(matches!(requests[..], [tickscope_record::link::Request::Run { speed: 1.0 }]));
        capture.step(&NeverCopied);
    }
    assert_eq!(capture.finish(), Ok(()));
}

#[test]
fn a_game_is_only_offered_while_the_open_run_is_unsaved() {
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    debugger.send(STEP);
    let mut game = Walker::linked(link_to(folder.path()));
    debugger.play_until(&mut game, |it, _| it.lobby.offer() == Some("walker"));
    debugger.play_until(&mut game, |_, game| game.capture.is_idle());
    assert!(!game.capture.is_linked() && debugger.steps() == 1);

    debugger.lobby.accept_offer();
    debugger.play_until(&mut game, |it, _| it.games() == 1);
    assert!(game.capture.is_linked() && debugger.session.lanes().number_of(0) > 0);
}
