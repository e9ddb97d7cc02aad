use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickscope::engine::{Countdown, TickInput, TickSim, steps_from_ms_at};
use tickscope::sim::Game;

tickscope::actions! { enum Action { Left, Right, Fire } }

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Config {
    speed: f32,
    blast: f32,
}

#[derive(Clone, Serialize)]
enum Event {
    Fired,
    Burst { hit: bool },
}

#[derive(Clone, Serialize)]
struct Shell {
    x: f32,
    fuse: Countdown,
}

#[derive(Clone, Default, Serialize)]
struct Mortar {
    gun: f32,
    balloon: f32,
    fired: u32,
    hits: u32,
    shells: BTreeMap<u32, Shell>,
    #[serde(skip)]
    config: Config,
}

impl TickSim for Mortar {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        let way = f32::from(input.held(Action::Right)) - f32::from(input.held(Action::Left));
        self.gun = (self.gun + way * self.config.speed).clamp(0.0, 20.0);
        self.balloon = (self.balloon + 0.05) % 20.0;

        let mut events = Vec::new();
        for (_, shell) in self.shells.extract_if(.., |_, shell| shell.fuse.advance(1)) {
            let hit = (shell.x - self.balloon).abs() < self.config.blast;
            self.hits += u32::from(hit);
            events.push(Event::Burst { hit });
        }
        if input.pressed(Action::Fire) {
            let fuse = Countdown::new(steps_from_ms_at(500, Self::STEPS_PER_SECOND));
            self.fired += 1;
            self.shells.insert(self.fired, Shell { x: self.gun, fuse });
            events.push(Event::Fired);
        }
        events
    }
}

impl Game for Mortar {
    type Action = Action;
    type Config = Config;

    const NAME: &str = "mortar";
    const CONFIG: &str = "(speed: 0.2, blast: 1.0)";
    const KEYS: &[(&str, Action)] =
        &[("Left", Action::Left), ("Right", Action::Right), ("Space", Action::Fire)];

    fn start(&config: &Config, _seed: u64) -> Self {
        Self { gun: 2.0, config, ..Self::default() }
    }

    fn draw(&self, previous: &Self, alpha: f32, scene: &mut tickscope::sim::Scene) {
        use tickscope::sim::{Paint, blend};

        scene.look_at([10.0, 5.0], [24.0, 13.0]);
        scene.circle([self.balloon, 10.0], 0.6, Paint::Mover);
        for Shell { x, fuse } in self.shells.values() {
            let height = 10.0 * fuse.elapsed() as f32 / fuse.length() as f32;
            scene.circle([*x, height], 0.2, Paint::Hazard);
        }
        let gun = blend([previous.gun, 0.0], [self.gun, 0.0], alpha);
        scene.rect(gun, [1.2, 0.8], Paint::Player);
        scene.caption(format!("{} of {} hit", self.hits, self.fired));
    }

    fn channels() -> Vec<tickscope::sim::Channel<Self>> {
        vec![tickscope::sim::Channel::new("hits", "", |game| game.hits as f32)]
    }

    fn pilot(&self) -> Option<Vec<Action>> {
        let has_aim = (self.gun - self.balloon - 1.5).abs() < 0.1;
        Some(if has_aim { vec![Action::Fire] } else { vec![] })
    }
}

fn main() -> std::process::ExitCode {
    tickscope::Debugger::new::<Mortar>().run()
}

#[test]
fn the_first_shell_hits() {
    tickscope::testing::assert_scenario::<Mortar>("tests/scenarios/first_hit.ron");
}

#[test]
fn a_loop_of_its_own_replays() -> Result<(), Box<dyn std::error::Error>> {
    use tickscope::engine::{FrameInput, StepClock};

    let path = std::env::temp_dir().join("mortar.tick");
    let (config, seed) = (Config { speed: 0.2, blast: 1.0 }, 0);
    let mut game = Mortar::start(&config, seed);
    let mut recorder = tickscope::Recorder::create(&path, &game, &config, seed)?;
    let mut clock = StepClock::new(Mortar::STEPS_PER_SECOND.try_into()?);

    for frame in 0..300 {
        let dt = std::time::Duration::from_millis(7);
        let due = clock.advance(dt);
        let input = FrameInput::new(due.steps).with_dt(dt.as_secs_f32());
        let input = input.with_alpha(clock.alpha()).with_dropped(due.dropped);
        let input = if frame == 20 { input.with_press(Action::Fire) } else { input };
        for (_step, _event) in recorder.update(&mut game, &input) {
            // Play a sound.
        }
    }
    recorder.finish()?;
    tickscope::testing::assert_replays::<Mortar>(&path);
    Ok(())
}
