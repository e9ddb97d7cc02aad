//! A linked `Recorder`, whose file must still replay.

use std::fs;

use serde::{Deserialize, Serialize};

use super::*;
use crate::{
    Recorder,
    engine::{FrameInput, TickInput, TickSim},
    link::Request,
    session::{ConfigCommand, EditCommand},
    sim::{Game, Paint, Restore, Scene},
};

crate::actions! { enum Action { Push } }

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
    crate::testing::assert_replays::<Cart>(&path);
}
