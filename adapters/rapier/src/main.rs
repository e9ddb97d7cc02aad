//! A ball knocks over a stack of crates, in rapier2d. The tree shows each body by name, and the
//! scene shows the colliders.
//!
//! ```sh
//! cargo run --example crates -- crates.tick
//! tickscope crates.tick
//! ```

mod physics;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, error::Error, path::Path};

use rapier2d::prelude::*;
use serde::Serialize;
use tickscope::{
    Recorder,
    engine::{FrameInput, TickInput, TickSim},
    sim::{Game, Paint, Scene},
};

use self::physics::{BodyView, Physics, draw_body};

tickscope::actions! { enum Action { Kick } }

const KICK_STEP: u32 = 30;
const LAST_STEP: u32 = 240;

#[derive(Clone, Serialize)]
enum Event {
    Kicked,
}

#[derive(Clone, Serialize)]
struct Crates {
    physics: Physics,
    bodies: BTreeMap<String, RigidBodyHandle>,
}

#[derive(Serialize)]
struct View<'a> {
    bodies: BTreeMap<&'a str, BodyView>,
}

impl TickSim for Crates {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        let is_kicked = input.pressed(Action::Kick);
        if is_kicked {
            self.physics.0.bodies[self.bodies["ball"]].set_linvel(Vector::new(9.0, 4.0), true);
        }
        self.physics.0.step();
        Vec::from_iter(is_kicked.then_some(Event::Kicked))
    }
}

impl Game for Crates {
    type Action = Action;
    type Config = ();

    const NAME: &str = "crates";
    const KEYS: &[(&str, Action)] = &[("Space", Action::Kick)];

    fn start(_config: &(), _seed: u64) -> Self {
        let (mut world, mut bodies) = (PhysicsWorld::new(), BTreeMap::new());
        let mut add = |name: &str, body: RigidBodyBuilder, [x, y]: [f32; 2], collider| {
            let (handle, _) = world.insert(body.translation(Vector::new(x, y)), collider);
            bodies.insert(name.to_owned(), handle);
        };
        add("floor", RigidBodyBuilder::fixed(), [0.0, -0.25], ColliderBuilder::cuboid(9.0, 0.25));
        add("wall", RigidBodyBuilder::fixed(), [8.75, 2.0], ColliderBuilder::cuboid(0.25, 2.0));
        let ball = ColliderBuilder::ball(0.5).density(3.0);
        add("ball", RigidBodyBuilder::dynamic(), [-5.0, 0.5], ball);
        for level in 0..4 {
            let (name, center) = (format!("crate{level}"), [1.0, 0.5 + level as f32]);
            add(&name, RigidBodyBuilder::dynamic(), center, ColliderBuilder::cuboid(0.5, 0.5));
        }
        Self { physics: Physics(world), bodies }
    }

    fn view(&self) -> Option<impl Serialize> {
        let view_of = |handle| BodyView::of(&self.physics.0.bodies[handle]);
        let bodies = self.bodies.iter().map(|(name, &handle)| (name.as_str(), view_of(handle)));
        Some(View { bodies: bodies.collect() })
    }

    fn draw(&self, _previous: &Self, _alpha: f32, scene: &mut Scene) {
        scene.look_at([0.0, 2.5], [19.0, 8.0]);
        for (name, &handle) in &self.bodies {
            let body = &self.physics.0.bodies[handle];
            let paint = match name.as_str() {
                "ball" => Paint::Player,
                _ if body.is_fixed() => Paint::Solid,
                _ => Paint::Mover,
            };
            scene.of(format_args!("bodies[{name}]"), |scene| {
                draw_body(body, &self.physics.0.colliders, paint, scene);
            });
        }
    }
}

fn play(path: &Path) -> Result<(), Box<dyn Error>> {
    let mut game = Crates::start(&(), 0);
    // With its states, the file opens in the stock `tickscope`, which does not have this game.
    let mut recorder = Recorder::create_with_states(path, &game, &(), 0)?;
    for step in 1..=LAST_STEP {
        let input = FrameInput::new(1);
        let input = if step == KICK_STEP { input.with_press(Action::Kick) } else { input };
        recorder.update(&mut game, &input);
    }
    Ok(recorder.finish()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    play(std::env::args_os().nth(1).ok_or("usage: crates FILE.tick")?.as_ref())
}
