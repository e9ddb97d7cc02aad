//! The window's loop on the C sample. A shell script around it stands for a source that is saved.

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;
use tickscope_analysis::search::{Direction, Query};
use tickscope_external::{ExternalGame, GameCommand};
use tickscope_fixtures::child;
use tickscope_format::entry::{Control, RewindKind};
use tickscope_run::{expression::Wanted, job::Progress, recording, replay::Replayer};

use super::*;
use crate::session::{
    ConfigCommand, EditCommand, FindCommand, HuntCommand, SessionFactory, TransportCommand::*,
    WhyCommand, tests::factory,
};

/// Its state has the id of its process.
const DRIFTING: &str = r#"n=0; echo '@tickscope {}'
while read -r request rest; do
    [ "$request" = step ] && n=$((n + 1))
    echo "@tickscope {\"state\":{\"n\":$n,\"foes\":[{\"id\":$((n > 2 ? $$ : 0))}]}}"
done"#;

struct Game {
    session: Session,
    folder: TempDir,
}

fn any_factory() -> SessionFactory {
    factory::<tickscope_fixtures::builds::Walker<true>>()
}

/// The sample, as if its source had these constants.
fn hopper(constants: &str) -> String {
    let worker = tickscope_fixtures::worker();
    format!("TICKSCOPE_CONFIG=\"$TICKSCOPE_CONFIG {constants}\" exec '{}'", worker.display())
}

fn command(folder: &Path) -> GameCommand {
    GameCommand { path: folder.join("game.sh"), runtime: Some("sh".into()), arguments: Vec::new() }
}

/// As many editors do.
fn save(folder: &Path, source: &str) {
    fs::write(folder.join("new"), source).unwrap();
    fs::rename(folder.join("new"), folder.join("game.sh")).unwrap();
}

impl Game {
    fn of(source: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        save(folder.path(), source);
        let mut session = any_factory().external(command(folder.path()), "()", 7).unwrap();
        session.transport.speed = 4;
        Self { session, folder }
    }

    /// It has run up to the pit, jumped in step 6 and reached step 300.
    fn played() -> Self {
        let mut game = Self::of(&hopper(""));
        game.toggle("Right");
        game.step(5);
        game.toggle("Space");
        game.step(25);
        game.toggle("Right");
        game.step(270);
        game
    }

    fn until(&mut self, is_done: impl Fn(&Session) -> bool) {
        let start = Instant::now();
        while {
            self.session.update(Duration::ZERO);
            !is_done(&self.session)
        } {
            let banners = self.session.banners();
            assert!(start.elapsed() < Duration::from_secs(60), "stuck with {banners:?}");
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Waits until play has stopped and no job is left.
    fn run(&mut self, command: impl Into<SessionCommand>) {
        self.session.poll(Topic::Run, |it| it.apply(command));
        self.rest();
    }

    fn rest(&mut self) {
        self.until(|it| {
            let External { playing, opening, .. } = &it.context.external;
            let is_playing = it.transport.is_moving() || playing.is_busy() || opening.is_running();
            !is_playing && !it.is_changing() && it.context.jobs.oldest().is_none()
        });
    }

    fn step(&mut self, count: usize) {
        (0..count).for_each(|_| self.session.apply(Step(Direction::Forward)).unwrap());
        self.rest();
    }

    fn toggle(&mut self, name: &str) {
        let game = self.session.game();
        let action = game.slots().find(|&it| game.action_name(it) == name).unwrap();
        self.session.apply(Toggle(Control::first_seat(action))).unwrap();
    }

    fn condition(&self, text: &str) -> Query {
        Query::Condition(self.session.vocabulary().read(text, Wanted::Condition).unwrap())
    }

    fn save(&mut self, source: &str, is_taken: impl Fn(&Session) -> bool) {
        save(self.folder.path(), source);
        self.until(is_taken);
        self.rest();
    }

    fn banner(&self, topic: Topic) -> &str {
        banner(&self.session, topic).unwrap_or_else(|| panic!("{:?}", self.session.banners()))
    }

    fn branches(&self) -> Vec<(&str, u64)> {
        self.session.run.branches.iter().map(|it| (&*it.name, it.branch.lanes.steps())).collect()
    }

    fn trusted(&mut self) {
        self.until(|it| it.trust() == Some(Trust::Replays(it.lanes().steps())));
    }
}

fn banner(session: &Session, topic: Topic) -> Option<&str> {
    session.context.notices.banners().iter().find(|it| it.topic == topic).map(|it| &*it.text)
}

#[test]
fn live_play_stops_on_the_step_of_a_breakpoint_and_goes_on_after_single_steps() {
    let mut game = Game::of(&hopper(""));
    game.session.update(Duration::ZERO);
    for height in ["player.y < 20", "player.fall_speed == 3"] {
        game.run(FindCommand::ToggleBreakpoint(game.condition(height)));
    }
    game.toggle("Space");
    game.run(TogglePlay);
    assert_eq!(game.branches(), [("Original", 3)]);
    assert_eq!(game.session.context.notices.status, "Paused on player.y < 20 in step 3.");

    game.step(2);
    game.session.apply(TogglePlay).unwrap();
    assert!(!game.session.context.external.playing.is_starting(), "the same process goes on");
    game.rest();
    assert_eq!(game.branches(), [("Original", 10)]);
    game.trusted();
}

#[test]
fn four_expected_trials_need_no_new_process() {
    let mut game = Game::of(&format!("echo >>starts; {}", hopper("")));
    game.step(30);
    game.trusted();
    let (branch, progress) = (game.session.branch(), Progress::default());
    // Its workers are its own, so the session takes none of them.
    let host = game.session.context.sources.game().unwrap().host.matching(&branch.info);
    let mut replayer = Replayer::new(host, 7, 1 << 20);
    let starts = || fs::read(game.folder.path().join("starts")).unwrap().len();
    let before = starts();
    for step in [5, 10] {
        let state = replayer.state_at(&branch.lanes, branch.lanes.exec_of(step), &progress);
        state.unwrap().expect_trials(&progress).unwrap();
        assert_eq!(starts() - before, 4);
    }
    for (step, expected) in [(24, 4), (23, 4), (22, 4), (21, 4), (20, 5)] {
        let state = replayer.recorded_state(branch, branch.lanes.exec_of(step), &progress);
        assert_eq!((state.unwrap().is_some(), starts() - before), (true, expected));
    }
}

#[test]
fn play_from_an_earlier_step_makes_a_branch_that_undo_takes_back() {
    for command in [PlayFromHere, Rewind(RewindKind::HoldEvents)] {
        let mut game = Game::played();
        game.run(FindCommand::ToggleBreakpoint(game.condition("player.fall_speed == 3")));
        game.run(ToStep(8));
        game.run(command.clone());
        if command != PlayFromHere {
            game.run(TogglePlay);
        }
        assert_eq!(Vec::from_iter(game.branches().iter().map(|it| it.1)), [300, 15]);
        // Nobody holds Right in the new window.
        assert_eq!(game.session.value(15, "player.x"), "16");
        game.run(EditCommand::Undo);
        assert_eq!(game.branches(), [("Original", 300)]);
    }
}

#[test]
fn a_config_that_changes_during_play_enters_the_same_branch() {
    let mut game = Game::of(&hopper(""));
    game.session.apply(TogglePlay).unwrap();
    game.until(|it| it.step() > 5);
    let (path, value) = ("JUMP_SPEED".into(), "5".into());
    game.session.apply(ConfigCommand::Set { path, value, drag: None }).unwrap();
    assert!(game.session.context.notices.status.starts_with("JUMP_SPEED 7 → 5, from step"));
    game.until(|it| it.lanes().configs.len() == 2);
    game.run(TogglePlay);
    game.toggle("Space");
    game.step(1);
    assert_eq!(game.session.value(u64::MAX, "player.y"), "31");
    assert_eq!(game.branches().len(), 1);
    game.trusted();
}

#[test]
fn an_error_stops_live_play_at_the_last_good_step_and_can_be_shrunk() {
    let mut game = Game::of(&hopper(""));
    game.step(3);
    game.run(EditCommand::SetValue { path: "lives".into(), value: "0".into() });
    game.run(EditCommand::SetValue { path: "player.x".into(), value: "45".into() });
    game.run(TogglePlay);
    let text = game.banner(Topic::GameStopped);
    assert!(text.starts_with("Stopped at step 15. Step 16 cannot run: OutOfLives"), "{text}");
    game.until(|it| it.hunting.has_panic);
    game.run(HuntCommand::Shrink(None));
    assert!(game.session.hunting.found().unwrap().summary.contains("OutOfLives"));

    game.save(&hopper("JUMP_SPEED=5"), |it| it.context.replays == 1);
    assert!(game.banner(Topic::GameStopped).starts_with("This run ends just before step 16"));
    let mended = tickscope_fixtures::worker_with(&[("lives < 0", "0")]);
    game.save(&format!("exec '{}'", mended.display()), |it| it.context.replays == 2);
    assert_eq!(game.session.context.notices.status, "Step 16, which failed, now runs.");
    assert_eq!((game.session.banners(), game.session.hunting.found().is_some()), (vec![], true));
}

#[test]
fn a_save_replays_all_the_input_and_a_bad_one_loses_none() {
    let mut game = Game::played();
    game.run(ToStep(20));
    game.save("if then", |it| banner(it, Topic::Start).is_some());
    assert!(game.banner(Topic::Start).contains("game.sh"), "{}", game.banner(Topic::Start));
    assert_eq!(game.branches(), [("Original", 300)]);

    // It dies after its tenth request for a step.
    let dying = format!("sed -u '/^step/{{x;s/^/./;/.\\{{11\\}}/Q;x}}' | {{ {}; }}", hopper(""));
    game.save(&dying, |it| banner(it, Topic::GameStopped).is_some());
    assert_eq!(game.branches(), [("Original", 300), ("New code", 10)]);

    game.save(&hopper("JUMP_SPEED=5"), |it| it.lanes().steps() == 300);
    assert_eq!(game.branches(), [("Original", 300), ("New code", 300)]);
    let ghost = game.session.chosen_ghost.as_ref().unwrap();
    assert_eq!((&*ghost.name, game.session.step()), ("Original", 20));
    assert_eq!(
        game.session.banners(),
        [
            "The code has changed. The play first differs at step 6. Fields: player.fall_speed, player.y."
        ]
    );

    let version = game.session.context.game_version;
    game.save(&hopper("JUMP_SPEED=5 "), |it| it.context.game_version > version);
    assert_eq!(game.branches().len(), 2, "the same play adds no branch");

    game.run(EditCommand::SwitchTo(0));
    game.until(|it| it.trust() == Some(Trust::Differs(6)));
    assert!(game.session.drift().is_none(), "old code is no drift");
}

#[test]
fn live_play_goes_on_under_the_saved_code() {
    let mut game = Game::played();
    game.session.apply(TogglePlay).unwrap();
    game.until(|it| it.step() > 310);
    save(game.folder.path(), &hopper("JUMP_SPEED=5"));
    game.until(|it| it.run.current == 1 && it.step() > it.run.branches[0].branch.lanes.steps() + 5);
    game.run(TogglePlay);
    game.trusted();
}

#[test]
fn a_recording_gets_its_game_later() {
    let Game { session, folder } = Game::played();
    let path = folder.path().join("run.tick");
    recording::save(&session.run, &path, &Progress::default()).unwrap();
    let open = || any_factory().recording(&path, &Progress::default()).unwrap();
    let mut game = Game { session: open(), folder };
    assert_eq!(game.session.value(5, "player.x"), "13");
    assert_eq!(game.session.apply(PlayFromHere).unwrap_err().to_string(), GAME_NOT_CHOSEN);
    game.run(ExternalCommand::Use(command(game.folder.path())));
    assert_eq!((game.session.trust(), game.branches().len()), (Some(Trust::Replays(300)), 1));

    save(game.folder.path(), &hopper("JUMP_SPEED=5"));
    game.session = open();
    game.session.offer_game(ExternalGame::open(command(game.folder.path())).unwrap()).unwrap();
    game.until(|it| it.run.current == 1 && it.lanes().steps() == 300);
    assert_eq!(game.session.ghost.first_difference(), Some(6));
}

#[test]
fn a_field_that_drifts_is_named_and_stops_experiments_until_it_is_ignored() {
    // The list of ignored fields is in the home folder.
    if child::folder().is_none() {
        let home = tempfile::tempdir().unwrap();
        let mut test = child::command(&child::this_test(), home.path());
        test.env("HOME", home.path()).env_remove("XDG_DATA_HOME");
        return child::assert_passes(test);
    }
    let mut game = Game::of(DRIFTING);
    game.session.update(Duration::ZERO);
    game.run(FindCommand::ToggleBreakpoint(game.condition("n == 9")));
    game.run(TogglePlay);
    game.until(|it| it.drift().is_some());
    let (result, fields) = game.session.drift().unwrap();
    assert_eq!(result.headline, "Step 3 is not deterministic");
    assert_eq!(fields, ["foes[*].id".parse().unwrap()]);
    let why = WhyCommand::Ask(game.condition("n == 2"), 2);
    assert_eq!(game.session.apply(why.clone()).unwrap_err().to_string(), DOES_NOT_REPLAY);

    game.run(ExternalCommand::Ignore(fields));
    game.trusted();
    game.run(why);
    assert_eq!((&game.session.why.problem, game.session.banners()), (&None, vec![]));
    let again = ExternalGame::open(command(game.folder.path())).unwrap();
    assert_eq!(again.ignored(), ["foes[*].id".parse().unwrap()]);
}
