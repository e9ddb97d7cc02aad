//! The parts together, without a window.

use std::{fs, sync::Arc, time::Duration};

use tickscope_analysis::scenario;
use tickscope_engine::sim::Game;
use tickscope_fixtures::{
    builds::{Reshaped, Walker, old_run},
    scripted,
};
use tickscope_run::{
    cursor::Cursor, host::Host, job::Progress, keyframes::DEFAULT_BUDGET_BYTES, recording, run::Run,
};

use super::*;

pub(super) fn factory<G: Game>() -> SessionFactory {
    SessionFactory {
        log_options: Default::default(),
        hosts: vec![Host::of::<G>()],
        keyframe_bytes: DEFAULT_BUDGET_BYTES,
        wake: Arc::new(|| {}),
    }
}

impl Session {
    fn of<G: Game>(run: Run) -> Self {
        let mut session = factory::<G>().resume(run, "test".into());
        session.settle();
        session
    }

    fn settle(&mut self) {
        self.update(Duration::ZERO);
        while self.context.jobs.oldest().is_some() || self.context.is_seeking() {
            std::thread::sleep(Duration::from_millis(1));
            self.update(Duration::ZERO);
        }
    }

    fn run(&mut self, command: impl Into<SessionCommand>) {
        self.poll(Topic::Run, |session| session.apply(command));
        self.settle();
    }

    /// Moves the cursor to `step`.
    pub(super) fn value(&mut self, step: u64, path: &str) -> String {
        self.run(TransportCommand::Seek(Cursor::on_step(self.lanes(), step)));
        self.state()
            .pair()
            .unwrap()
            .current
            .value_at(&path.parse().unwrap())
            .unwrap()
            .unwrap()
            .to_string()
    }

    pub(super) fn banners(&self) -> Vec<&str> {
        self.context.notices.banners().iter().map(|banner| banner.text.as_str()).collect()
    }

    fn set(&mut self, path: &str, value: &str) {
        self.run(EditCommand::SetValue { path: path.into(), value: value.into() });
    }

    fn set_speed(&mut self, speed: u32) {
        self.run(ConfigCommand::Set { path: "speed".into(), value: speed.to_string(), drag: None });
    }
}

#[test]
fn an_old_recording_is_played_under_the_new_code_with_itself_as_the_ghost() {
    let mut session = Session::of::<Walker<true>>(old_run());
    assert_eq!((&*session.run.current().name, session.is_unsaved), ("New code", false));
    assert!(
        session.banners()[0]
            .starts_with("The code has changed. The play first differs at step 101. Fields: y.")
    );
    assert_eq!(
        (session.value(200, "y"), session.ghost.first_difference()),
        ("3".into(), Some(101))
    );

    session.run(EditCommand::SwitchTo(0));
    assert!(session.banners().len() == 1 && session.banners()[0].contains("step 101 differs"));
    session.run(EditCommand::SwitchTo(1));
    assert_eq!(session.banners(), [""; 0]);
}

#[test]
fn added_fields_and_channels_are_no_difference() {
    let mut session = Session::of::<Reshaped<false>>(old_run());
    assert!(session.banners()[0].contains("New in the state: heat."), "{:?}", session.banners());
    assert_eq!((session.value(200, "y"), session.ghost.first_difference()), ("2".into(), None));
    let channel_at_end = |index: usize| {
        let branch = &session.run.branches[index].branch;
        branch.results.channel(branch.lanes.tip(), 0)
    };
    assert!(channel_at_end(0).is_nan() && channel_at_end(1) == 2.0);
}

#[test]
fn new_code_can_go_on_from_the_old_past() {
    let script = r#"Until(100), Tap("Jump"), Until(150), Tap("Jump"), Until(160)"#;
    let (game, mut old, _) = scripted(Host::of::<Walker<false>>(), "20", script);
    tickscope_run::source::store_states(
        &mut old,
        &mut game.into(),
        0..usize::MAX,
        &Progress::default(),
    )
    .unwrap();
    let steps = old.lanes.steps();
    let mut session = Session::of::<Reshaped<true>>(Run::new(0, old));
    assert_eq!([session.value(steps, "y"), session.value(130, "y")], ["4", "2"]);

    session.run(EditCommand::NewCodeFromHere);
    assert_eq!((session.step(), session.lanes().steps(), session.banners()), (131, steps, vec![]));
    assert_eq!(
        [session.value(130, "y"), session.value(131, "heat"), session.value(steps, "y")],
        ["1", "3", "3"]
    );
    session.run(TransportCommand::Step(tickscope_analysis::search::Direction::Forward));
    assert_eq!((session.lanes().steps(), session.banners()), (steps + 1, vec![]));
}

#[test]
fn a_value_is_set_on_a_branch_that_can_be_undone_and_made_a_scenario() {
    let mut session = Session::of::<Walker<false>>(old_run());
    session.value(150, "y");
    session.set("y", "40");
    assert_eq!((session.step(), &*session.run.current().name), (151, "y = 40"));
    assert_eq!([session.value(150, "y"), session.value(200, "y")], ["2", "40"]);

    let text = scenario::write_scenario(session.branch(), 0, session.cursor, "set").unwrap();
    let factory = factory::<Walker<false>>();
    let again = factory.scenario(&text, &factory.hosts[0], &Progress::default()).unwrap();
    assert!(text.contains(r#"Set("y", "40")"#) && again.banners().is_empty(), "{text}");

    session.set("x", "7");
    assert_eq!((session.lanes().steps(), session.value(201, "x")), (201, "9".into()));
    session.run(EditCommand::Undo);
    session.run(EditCommand::Undo);
    assert_eq!((session.run.branches.len(), session.value(200, "y")), (1, "2".into()));
}

#[test]
fn a_refused_value_is_an_error_and_changes_nothing() {
    let mut session = Session::of::<Walker<false>>(old_run());
    for (path, value) in [("y", "-1"), ("y", "true"), ("z", "1"), ("", "1")] {
        session.set(path, value);
        assert!(
            session.banners()[0].starts_with(&format!("{path} cannot be set to {value}: ")),
            "{:?}",
            session.banners()
        );
        assert!(session.run.branches.len() == 1 && !session.is_unsaved);
    }
}

#[test]
fn dropped_results_are_simulated_again_when_their_branch_is_wanted() {
    let mut session = Session::of::<Walker<false>>(old_run());
    (3..=7).for_each(|speed| session.set_speed(speed));
    session.context.document.drop_old_results(0);
    let dropped = |session: &Session| {
        session.run.branches.iter().map(|it| it.is_dropped()).collect::<Vec<_>>()
    };
    assert_eq!(dropped(&session), [false, true, true, true, true, false]);

    session.value(10, "x");
    session.run(EditCommand::SwitchTo(2));
    assert_eq!((session.step(), session.value(200, "x")), (10, "800".into()));
    assert_eq!(dropped(&session), [false, true, false, true, true, false]);
    while session.undo_stack.can_undo() {
        session.run(EditCommand::Undo);
        assert_eq!(session.lanes().steps(), 200);
    }
}

#[test]
fn a_dropped_branch_is_never_current() {
    let mut session = Session::of::<Walker<false>>(old_run());
    (3..=6).for_each(|speed| session.set_speed(speed));
    session.run(EditCommand::SetGhost(None));
    session.context.document.drop_old_results(0);
    session.apply(EditCommand::SwitchTo(2)).unwrap();
    session.context.jobs.cancel_all();
    session.settle();
    assert!(session.run.current == 4 && session.run.branches[2].is_dropped());

    session.run(EditCommand::Delete(4));
    assert_eq!((session.run.current, session.lanes().steps()), (0, 200));
    assert!(session.apply(EditCommand::Delete(0)).is_err());
}

#[test]
fn the_keyframes_of_a_dropped_branch_are_freed() {
    let mut session = Session::of::<Walker<false>>(old_run());
    (3..=5).for_each(|speed| session.set_speed(speed));
    let keyframes: Vec<_> =
        session.run.branches.iter().map(|it| it.branch.lanes.lineage_of(96)).collect();
    session.context.document.drop_old_results(0);
    session.set_speed(6);
    let game = session.context.game().unwrap();
    let is_kept = keyframes[1..].iter().map(|&it| game.keyframes().get(it).is_some());
    assert_eq!(is_kept.collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_step_either_way_keeps_the_tree_that_both_steps_show() {
    let mut session = Session::of::<Walker<false>>(old_run());
    let mut addresses = |step| {
        session.value(step, "x");
        let pair = session.state().pair().unwrap();
        let fresh = [&pair.previous, &pair.current].map(|state| state.tree().unwrap());
        assert_eq!(pair.trees().unwrap(), fresh.each_ref());
        pair.trees().unwrap().map(|tree| tree.children().as_ptr())
    };
    let [ten, eleven, ten_again] = [10, 11, 10].map(&mut addresses);
    assert_eq!([eleven[0], ten_again[1]], [ten[1]; 2]);
}

#[test]
fn a_mended_scenario_takes_its_banner_away() {
    let (folder, factory) = (tempfile::tempdir().unwrap(), factory::<Walker<false>>());
    let (path, text) = (folder.path().join("walk.ron"), "(script: [Until(5)])");
    fs::write(&path, text).unwrap();
    let mut session =
        factory.scenario_file(&path, text, &factory.hosts[0], &Progress::default()).unwrap();
    for (text, banners, steps) in
        [("", 1, 5), ("(script: [Tap(\"Fly\")])", 1, 5), ("(script: [Until(7)])", 0, 7)]
    {
        let before = session.banners().concat();
        fs::write(&path, text).unwrap();
        while session.banners().concat() == before {
            session.settle();
        }
        assert_eq!((session.banners().len(), session.lanes().steps()), (banners, steps));
    }
}

#[test]
fn a_condition_that_holds_throughout_is_not_called_absent() {
    let mut session = Session::of::<Walker<false>>(old_run());
    let condition = session
        .vocabulary()
        .read("x > -100", tickscope_run::expression::Wanted::Condition)
        .unwrap();
    let query = tickscope_analysis::search::Query::Condition(condition);
    session.run(FindCommand::Search(query, tickscope_analysis::search::Direction::Forward));
    assert!(
        session.context.notices.status.starts_with("x > -100 holds here already"),
        "{}",
        session.context.notices.status
    );
}

#[test]
fn a_save_by_someone_else_is_noticed() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let save = || recording::save(&old_run(), &path, &Progress::default()).unwrap();
    save();
    let mut session = factory::<Walker<false>>().recording(&path, &Progress::default()).unwrap();
    session.finish_loading();
    assert!(!session.file.has_changed_on_disk(&path));
    let saved = save();
    assert!(session.file.has_changed_on_disk(&path));
    session.file.note_saved(saved);
    assert!(!session.file.has_changed_on_disk(&path));
}
