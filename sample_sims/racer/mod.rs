//! A top-down time trial: brake for the corners, and boost down the straights.

mod car;
mod config;
mod course;
mod draw;
mod pilot;
mod race;
mod vector;

use serde::{Deserialize, Serialize};
use tickscope::{
    engine::{ActionSet, TickInput, TickSim},
    sim::{Channel, Flag, Game, Rejection, Restore, Role, Scene},
};

use self::{
    car::{Car, Controls},
    config::Config,
    course::COURSE,
    race::Race,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Throttle,
    Brake,
    Left,
    Right,
    Boost,
}

impl ActionSet for Action {
    const ALL: &'static [Self] =
        &[Self::Throttle, Self::Brake, Self::Left, Self::Right, Self::Boost];

    fn name(self) -> &'static str {
        match self {
            Self::Throttle => "Throttle",
            Self::Brake => "Brake",
            Self::Left => "Left",
            Self::Right => "Right",
            Self::Boost => "Boost",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Event {
    Lap { lap: u32, steps: u32 },
    Checkpoint { passed: u32 },
    Boost,
    OffTrack,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Racer {
    pub car: Car,
    pub race: Race,
    controls: Controls,
    /// Only the pilot reads it.
    seed: u64,
    #[serde(skip)]
    config: Config,
}

impl TickSim for Racer {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        // A tap shorter than a frame is never held, and still counts for a step.
        let down = |action| input.held(action) || input.pressed(action);
        self.controls = Controls {
            throttle: down(Action::Throttle),
            brake: down(Action::Brake),
            turn: i8::from(down(Action::Left)) - i8::from(down(Action::Right)),
        };

        let mut events = Vec::new();
        if self.car.update_boost(down(Action::Boost)) {
            events.push(Event::Boost);
        }
        self.car.drive(self.controls, &self.config);
        self.race.follow(self.car.position, &mut events);

        let was_off_track = self.car.off_track;
        self.car.meet_course(COURSE.pose(self.race.along));
        if self.car.off_track && !was_off_track {
            events.push(Event::OffTrack);
        }
        events
    }
}

impl Game for Racer {
    type Action = Action;
    type Config = Config;

    const NAME: &'static str = "racer";
    const CONFIG: &'static str = include_str!("config.ron");
    const RESTORE: Option<Restore<Self>> =
        Some(Restore::new(|saved, config| Self { config: *config, ..saved }));
    const KEYS: &'static [(&'static str, Action)] = &[
        ("Up", Action::Throttle),
        ("W", Action::Throttle),
        ("Down", Action::Brake),
        ("S", Action::Brake),
        ("Left", Action::Left),
        ("A", Action::Left),
        ("Right", Action::Right),
        ("D", Action::Right),
        ("Space", Action::Boost),
        ("X", Action::Boost),
    ];

    fn start(config: &Config, seed: u64) -> Self {
        Self {
            car: Car::new(config),
            race: Race::default(),
            controls: Controls::default(),
            seed,
            config: *config,
        }
    }

    fn check(config: &Config) -> Result<(), Rejection> {
        config.check()
    }

    fn reconfigure(&mut self, config: &Config) -> bool {
        self.config = *config;
        self.car.retime(config);
        true
    }

    fn channels() -> Vec<Channel<Self>> {
        let channel = Channel::<Self>::new;
        vec![
            channel("speed", "m/s", |racer| racer.car.speed()),
            channel("throttle", "", |racer| racer.car.throttle),
            channel("brake", "", |racer| racer.car.brake),
            channel("steering", "", |racer| racer.car.steering),
            channel("distance", "m", |racer| racer.race.distance as f32).role(Role::Distance),
            channel("lap", "", |racer| racer.race.lap() as f32).role(Role::Lap),
            channel("checkpoint", "", |racer| racer.race.checkpoints as f32).role(Role::Checkpoint),
            channel("position.x", "m", |racer| racer.car.position.x).role(Role::PositionX),
            channel("position.y", "m", |racer| racer.car.position.y).role(Role::PositionY),
        ]
    }

    fn flags() -> Vec<Flag<Self>> {
        let flag = Flag::<Self>::new;
        vec![
            flag("off track", |racer| racer.car.off_track),
            flag("boosting", |racer| racer.car.boosting()),
        ]
    }

    fn pilot(&self) -> Option<Vec<Action>> {
        Some(pilot::actions(self))
    }

    fn draw(&self, previous: &Self, alpha: f32, scene: &mut Scene) {
        draw::draw(self, previous, alpha, scene);
    }
}
