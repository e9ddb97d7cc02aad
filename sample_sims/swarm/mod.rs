//! A flock that follows its leader from beacon to beacon. It has a large state, and three faults
//! that can be switched on to see the checks at work.

mod config;
mod draw;
pub mod fault;
mod flock;
mod space;

use serde::{Deserialize, Serialize};
use tickscope::{
    engine::{ActionSet, Countdown, STEPS_PER_SECOND, TickInput, TickSim, steps_from_ms},
    sim::{Channel, Flag, Game, Rejection, Restore, Role, Scene},
};

use self::{
    config::Config,
    flock::Body,
    space::{Random, Vector},
};

const STEP_SECONDS: f32 = 1.0 / STEPS_PER_SECOND as f32;
/// Half the field's size, for up to `BASE_BODIES`.
const REACH: Vector = Vector::new(38.0, 20.0);
const BASE_BODIES: f32 = 300.0;
const BEACON_RADIUS: f32 = 2.0;
const STRONGEST_GUST: Vector = Vector::new(12.0, 12.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Left,
    Right,
    Up,
    Down,
    Scatter,
}

impl ActionSet for Action {
    const ALL: &'static [Self] = &[Self::Left, Self::Right, Self::Up, Self::Down, Self::Scatter];

    fn name(self) -> &'static str {
        match self {
            Self::Left => "Left",
            Self::Right => "Right",
            Self::Up => "Up",
            Self::Down => "Down",
            Self::Scatter => "Scatter",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Event {
    Beacon { score: u32 },
    Scatter { frightened: u32 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leader {
    pub position: Vector,
    velocity: Vector,
    heading: Vector,
    /// Counts down until the leader can scatter the flock again.
    scatter: Countdown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Swarm {
    pub leader: Leader,
    beacon: Vector,
    pub score: u32,
    wind: Vector,
    random: Random,
    pub bodies: Vec<Body>,
    #[serde(skip)]
    config: Config,
}

impl Swarm {
    /// The field grows so that each body has the same room.
    fn field_scale(&self) -> f32 {
        (self.config.bodies as f32 / BASE_BODIES).max(1.0).sqrt()
    }

    pub fn reach(&self) -> Vector {
        REACH * self.field_scale()
    }

    fn steer(&mut self, input: &TickInput) {
        // A tap shorter than a frame is never held, and still counts for a step.
        let down = |action| f32::from(input.held(action) || input.pressed(action));
        let direction = Vector::new(
            down(Action::Right) - down(Action::Left),
            down(Action::Up) - down(Action::Down),
        );
        let (reach, leader) = (self.reach(), &mut self.leader);
        leader.velocity += (direction.unit() * self.config.leader_speed - leader.velocity) * 0.08;
        leader.position = (leader.position + leader.velocity * STEP_SECONDS).inside(reach);
        if leader.velocity.length() > 0.5 {
            leader.heading = leader.velocity.unit();
        }
    }

    fn scatter(&mut self) -> Event {
        let (scatter, centre) = (self.config.scatter, self.leader.position);
        self.leader.scatter = Countdown::new(steps_from_ms(scatter.cooldown_ms));
        let mut frightened = 0;
        for body in &mut self.bodies {
            if (body.position - centre).length() < scatter.radius {
                body.fright = Countdown::new(steps_from_ms(scatter.fright_ms));
                frightened += 1;
            }
        }
        Event::Scatter { frightened }
    }

    fn move_beacon(&mut self) {
        self.beacon = self.random.within(self.reach() * 0.8);
    }

    fn mean(&self, of: impl Fn(&Body) -> f32) -> f32 {
        self.bodies.iter().map(of).sum::<f32>() / self.bodies.len() as f32
    }

    /// How far the bodies are from the leader, on average.
    pub fn spread(&self) -> f32 {
        self.mean(|body| (body.position - self.leader.position).length())
    }
}

impl TickSim for Swarm {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        let mut events = Vec::new();
        self.steer(input);
        self.leader.scatter.advance(1);
        if input.pressed(Action::Scatter) && self.leader.scatter.ready() {
            events.push(self.scatter());
        }
        if (self.beacon - self.leader.position).length() < BEACON_RADIUS * self.field_scale() {
            self.score += 1;
            self.move_beacon();
            events.push(Event::Beacon { score: self.score });
        }
        let gust = Random(self.config.fault.gust_seed(&mut self.random)).within(STRONGEST_GUST);
        self.wind += (gust - self.wind) * 0.05;
        flock::fly(self);
        events
    }
}

impl Game for Swarm {
    type Action = Action;
    type Config = Config;

    const NAME: &'static str = "swarm";
    const CONFIG: &'static str = include_str!("config.ron");
    const RESTORE: Option<Restore<Self>> =
        Some(Restore::new(|saved, config| Self { config: *config, ..saved }));
    const KEYS: &'static [(&'static str, Action)] = &[
        ("Left", Action::Left),
        ("A", Action::Left),
        ("Right", Action::Right),
        ("D", Action::Right),
        ("Up", Action::Up),
        ("W", Action::Up),
        ("Down", Action::Down),
        ("S", Action::Down),
        ("Space", Action::Scatter),
    ];

    fn start(config: &Config, seed: u64) -> Self {
        let centre = Vector::default();
        let (heading, scatter) = (Vector::new(1.0, 0.0), Countdown::new_ready(0));
        let mut swarm = Self {
            leader: Leader { position: centre, velocity: centre, heading, scatter },
            beacon: centre,
            score: 0,
            wind: centre,
            random: Random(seed),
            bodies: Vec::new(),
            config: *config,
        };
        let reach = swarm.reach() * 0.9;
        let place = |_| Body::placed(&mut swarm.random, reach, config.speed);
        swarm.bodies = (0..config.bodies).map(place).collect();
        swarm.move_beacon();
        swarm
    }

    fn check(config: &Config) -> Result<(), Rejection> {
        config.check()
    }

    /// The bodies are placed at the start, so another number of them needs a new one.
    fn reconfigure(&mut self, config: &Config) -> bool {
        let fits = config.bodies == self.config.bodies;
        if fits {
            self.config = *config;
        }
        fits
    }

    fn channels() -> Vec<Channel<Self>> {
        let channel = Channel::<Self>::new;
        vec![
            channel("spread", "m", Self::spread),
            channel("mean speed", "m/s", |swarm| swarm.mean(|body| body.velocity.length())),
            channel("frightened", "%", |swarm| {
                100.0 * swarm.mean(|it| f32::from(!it.fright.ready()))
            }),
            channel("position.x", "m", |swarm| swarm.leader.position.x).role(Role::PositionX),
            channel("position.y", "m", |swarm| swarm.leader.position.y).role(Role::PositionY),
        ]
    }

    fn flags() -> Vec<Flag<Self>> {
        vec![Flag::<Self>::new("can scatter", |swarm| swarm.leader.scatter.ready())]
    }

    /// Heads for the beacon, and scatters the flock on its way to every fourth.
    fn pilot(&self) -> Option<Vec<Action>> {
        let way = self.beacon - self.leader.position - self.leader.velocity * 0.2;
        let choices = [
            (Action::Left, way.x < -0.8),
            (Action::Right, way.x > 0.8),
            (Action::Up, way.y > 0.8),
            (Action::Down, way.y < -0.8),
            (Action::Scatter, self.score % 4 == 3 && self.leader.scatter.ready()),
        ];
        Some(choices.into_iter().filter_map(|(action, wanted)| wanted.then_some(action)).collect())
    }

    fn draw(&self, previous: &Self, alpha: f32, scene: &mut Scene) {
        draw::draw(self, previous, alpha, scene);
    }
}
