//! A linked `Recorder`, whose run replays both in the window and from its file.

use std::fs;

use serde::{Deserialize, Serialize};
use tickscope_engine::{
    FrameInput, TickInput, TickSim,
    sim::{Game, Paint, Restore, Scene},
};
use tickscope_fixtures::turret::{self, Turret};
use tickscope_record::{Recorder, link::Request};
use tickscope_run::{recording, run::Run};

use super::*;
use crate::session::{ConfigCommand, EditCommand};

tickscope_engine::actions! { enum Action { Push } }

#[derive(Clone, Serialize, Deserialize)]
struct Cart {
    x: i64,
    #[serde(skip)]
    speed: i64,
}

#[derive(Clone, Serialize, Deserialize)]
struct CartConfig {
    speed: i64,
}

impl TickSim for Cart {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.x += self.speed * i64::from(input.held(Action::Push));
        Vec::new()
    }
}

impl Game for Cart {
    type Action = Action;
    type Config = CartConfig;
    const NAME: &'static str = "cart";
    const CONFIG: &'static str = "(speed: 1)";
    const RESTORE: Option<Restore<Self>> =
        Some(Restore::new(|cart, config: &CartConfig| Self { speed: config.speed, ..cart }));

    fn start(config: &CartConfig, _: u64) -> Self {
        Self { x: 0, speed: config.speed }
    }

    fn reconfigure(&mut self, config: &CartConfig) -> bool {
        self.speed = config.speed;
        true
    }

    fn draw(&self, _: &Self, _: f32, scene: &mut Scene) {
        scene.circle([self.x as f32, 0.0], 1.0, Paint::Player);
    }
}

#[test]
fn a_recorder_takes_states_and_configs_and_its_file_replays() {
    let folder = tempfile::tempdir().unwrap();
    let (path, config_path) = (folder.path().join("cart.tick"), folder.path().join("cart.ron"));
    let mut debugger = Debugger::in_folder(folder.path());
    let (config, link) = (CartConfig { speed: 1 }, link_to(folder.path()));
    let mut cart = Cart::start(&config, 0);
    let mut recorder =
        Recorder::create(&path, &cart, &config, 0).unwrap().with_link(&cart, &config, link);
    let mut play_until =
        |debugger: &mut Debugger, is_done: &dyn Fn(&Debugger, &Cart, bool) -> bool| {
            debugger.until(|debugger| {
                let is_paused = matches!(recorder.request(&mut cart), Request::Pause);
                if !is_paused {
                    recorder.update(&mut cart, &FrameInput::new(1).with_held(&[Action::Push]));
                }
                is_done(debugger, &cart, is_paused)
            })
        };
    play_until(&mut debugger, &|it, _, _| it.games() == 1);
    let step = debugger.steps() + 2;
    play_until(&mut debugger, &|it, _, _| it.steps() > step + 8);
    assert_eq!(debugger.session.game().actions, ["Push"]);
    assert_eq!(debugger.session.state().pair().unwrap().scene(None).unwrap().shapes.len(), 1);

    debugger.seek(step);
    play_until(&mut debugger, &|_, cart, is_paused| is_paused && cart.x == step as i64);
    fs::write(&config_path, "(speed: 10)").unwrap();
    debugger.send(ConfigCommand::Watch(config_path));
    play_until(&mut debugger, &|it, _, _| it.status() == "speed 1 → 10. The game has taken it.");
    debugger.send(EditCommand::SetValue { path: "x".into(), value: "500".into() });
    play_until(&mut debugger, &|it, _, _| it.session.run.current == 1);
    assert_eq!((debugger.steps(), debugger.number(step + 1, "x")), (step + 1, Some(510)));
    assert_eq!(&**debugger.session.lanes().config(), "(speed: 10)");

    assert_eq!((recorder.driver().steps(), cart.x), (step + 1, 510));
    recorder.finish().unwrap();
    tickscope_analysis::testing::assert_replays::<Cart>(&path);
    assert_each_branch_replays::<Cart>(&debugger);
}

fn assert_each_branch_replays<G: Game>(debugger: &Debugger) {
    let (folder, run) = (tempfile::tempdir().unwrap(), &debugger.session.run);
    let path = folder.path().join("window.tick");
    for named in &run.branches {
        recording::save(&Run::new(run.seed, named.branch.clone()), &path, &Default::default())
            .unwrap();
        tickscope_analysis::testing::assert_replays::<G>(&path);
    }
}

#[test]
fn a_window_that_opens_late_gets_the_run_from_step_0_and_replays_it() {
    let folder = tempfile::tempdir().unwrap();
    let config = turret::Config { speed: 1.0 };
    let (path, mut game) = (folder.path().join("run.tick"), Turret::start(&config, 7));
    let recorder = Recorder::create(&path, &game, &config, 7).unwrap();
    let mut recorder = recorder.with_link(&game, &config, link_to(folder.path()));
    // Some frames run no step, and their presses wait for the next.
    let mut frames = (0..).map(|it| FrameInput::new(it % 3).with_press(turret::Action::Fire));
    frames.by_ref().take(600).for_each(|frame| drop(recorder.update(&mut game, &frame)));

    let mut debugger = Debugger::in_folder(folder.path());
    debugger.until(|it| it.games() == 1 && it.steps() == 600);
    frames.take(600).for_each(|frame| drop(recorder.update(&mut game, &frame)));
    recorder.finish().unwrap();
    debugger.until(|it| it.games() == 0);

    let file = recording::open(&path, &Default::default()).unwrap().run;
    let (session, branch) = (&debugger.session, debugger.session.branch());
    assert!(session.has_game() && branch.log.iter().eq(file.branch().log.iter()));
    assert_eq!((session.run.seed, branch.hash_at(1200)), (7, file.branch().hash_at(1200)));
    assert_each_branch_replays::<Turret>(&debugger);
    tickscope_analysis::testing::assert_replays::<Turret>(&path);

    // The window has the game, so it can play on by itself.
    debugger.until(|it| !it.session.context.is_seeking());
    debugger.send(TransportCommand::Step(tickscope_analysis::search::Direction::Forward));
    assert_eq!(debugger.steps(), 1201);
}

#[test]
fn a_rollback_after_a_state_from_a_longer_branch_replays() {
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    let config = CartConfig { speed: 1 };
    let mut cart = Cart::start(&config, 7);
    let mut recorder = Recorder::linked_with_seed(&cart, &config, 7, link_to(folder.path()));
    let push = |steps| FrameInput::new(steps).with_held(&[Action::Push]);
    debugger.until(|it| it.games() == 1);
    recorder.update(&mut cart, &push(40));
    debugger.until(|it| it.steps() == 40);
    assert_eq!(debugger.session.run.seed, 7);

    for (step, branches) in [(5, 2), (30, 3)] {
        debugger.send(EditCommand::SwitchTo(0));
        debugger.seek(step);
        debugger.until(|_| {
            recorder.request(&mut cart);
            // A paused game goes on drawing frames.
            recorder.update(&mut cart, &push(0));
            cart.x == step as i64
        });
        recorder.update(&mut cart, &push(1));
        let (saved, saved_step) = (cart.clone(), recorder.driver().steps());
        recorder.update(&mut cart, &FrameInput::new(3));
        cart = saved;
        recorder.rewind_to(saved_step);
        recorder.update(&mut cart, &push(4));
        debugger.until(|it| it.session.run.branches.len() == branches && it.steps() == step + 5);
        assert_eq!(debugger.number(step + 5, "x"), Some(step as i64 + 5));
    }
    assert_eq!(debugger.branch_names(), ["Original", "From step 5", "From step 30"]);
    assert_eq!(debugger.session.run.branches[0].branch.lanes.frame_count(), 1);
    assert_each_branch_replays::<Cart>(&debugger);
}
