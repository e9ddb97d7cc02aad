//! A coin chase over ledges and spikes, with the forgiving jump of a modern platformer.

mod coins;
mod config;
mod draw;
mod level;
mod pilot;
mod player;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickscope::{
    engine::{ActionSet, Countdown, Every, TickInput, TickSim, steps_from_ms},
    sim::{Channel, Flag, Game, Rejection, Restore, Role, Scene},
};

use self::{
    coins::Score,
    config::{Config, retime},
    level::SPIKES,
    player::Player,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Left,
    Right,
    Jump,
    Dash,
}

impl ActionSet for Action {
    const ALL: &'static [Self] = &[Self::Left, Self::Right, Self::Jump, Self::Dash];

    fn name(self) -> &'static str {
        match self {
            Self::Left => "Left",
            Self::Right => "Right",
            Self::Jump => "Jump",
            Self::Dash => "Dash",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Event {
    Jumped,
    Landed,
    Coin,
    Hurt,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Platformer {
    pub player: Player,
    /// The time that each coin has left, by the number of its spot.
    pub coins: BTreeMap<u8, Countdown>,
    pub spawner: Every,
    /// One period is the moving platform's trip there and back.
    pub platform: Every,
    pub score: Score,
    pub respawns: u32,
    /// Metres covered to the left and right. An `f32` would stop counting them within a day.
    pub distance: f64,
    random: u64,
    #[serde(skip)]
    config: Config,
}

impl TickSim for Platformer {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        let mut events = Vec::new();
        let from = self.player.position.x;
        self.platform.advance(1);
        self.player.step(input, self.platform, &self.config, &mut events);
        self.distance += f64::from((self.player.position.x - from).abs());

        if self.player.feet() < SPIKES {
            self.player.respawn(&self.config);
            self.respawns = self.respawns.wrapping_add(1);
            self.score.streak.left = 0;
            events.push(Event::Hurt);
        }
        self.update_coins(&mut events);
        events
    }
}

impl Game for Platformer {
    type Action = Action;
    type Config = Config;

    const NAME: &'static str = "platformer";
    const CONFIG: &'static str = include_str!("config.ron");
    const RESTORE: Option<Restore<Self>> =
        Some(Restore::new(|saved, config| Self { config: *config, ..saved }));
    const KEYS: &'static [(&'static str, Action)] = &[
        ("Left", Action::Left),
        ("A", Action::Left),
        ("Right", Action::Right),
        ("D", Action::Right),
        ("Space", Action::Jump),
        ("Up", Action::Jump),
        ("W", Action::Jump),
        ("Z", Action::Jump),
        ("X", Action::Dash),
        ("S", Action::Dash),
    ];
    const EXAMPLES: &'static [&'static str] = &[
        include_str!("scenarios/late_jump.ron"),
        include_str!("scenarios/demonstration.ron"),
        include_str!("scenarios/tap_between_steps.ron"),
        include_str!("scenarios/double_tap.ron"),
        include_str!("scenarios/stall.ron"),
        include_str!("scenarios/cleared_press.ron"),
        include_str!("scenarios/coyote_jump.ron"),
        include_str!("scenarios/lost_event.ron"),
    ];

    fn start(config: &Config, seed: u64) -> Self {
        let first_coin = (2, Countdown::new(steps_from_ms(config.coins.life_ms)));
        Self {
            player: Player::new(config),
            coins: BTreeMap::from([first_coin]),
            spawner: Every::new(steps_from_ms(config.coins.spawn_ms)),
            platform: Every::new(steps_from_ms(config.platform_ms)),
            score: Score::new(config.coins.streak_ms),
            respawns: 0,
            distance: 0.0,
            random: seed,
            config: *config,
        }
    }

    fn check(config: &Config) -> Result<(), Rejection> {
        config.check()
    }

    fn reconfigure(&mut self, config: &Config) -> bool {
        self.config = *config;
        self.player.retime(config);
        retime(&mut self.score.streak, config.coins.streak_ms);
        for life in self.coins.values_mut() {
            retime(life, config.coins.life_ms);
        }
        stretch(&mut self.spawner, config.coins.spawn_ms);
        stretch(&mut self.platform, config.platform_ms);
        true
    }

    fn channels() -> Vec<Channel<Self>> {
        let channel = Channel::<Self>::new;
        vec![
            channel("velocity.y", "m/s", |game| game.player.velocity.y),
            channel("position.x", "m", |game| game.player.position.x).role(Role::PositionX),
            channel("position.y", "m", |game| game.player.position.y).role(Role::PositionY),
            channel("velocity.x", "m/s", |game| game.player.velocity.x),
            channel("distance", "m", |game| game.distance as f32).role(Role::Distance),
            channel("coins", "", |game| game.score.coins as f32),
        ]
    }

    fn flags() -> Vec<Flag<Self>> {
        let flag = Flag::<Self>::new;
        vec![
            flag("grounded", |game| game.player.grounded),
            flag("dashing", |game| game.player.dashing()),
        ]
    }

    fn pilot(&self) -> Option<Vec<Action>> {
        Some(pilot::actions(self))
    }

    fn draw(&self, previous: &Self, alpha: f32, scene: &mut Scene) {
        draw::draw(self, previous, alpha, scene);
    }
}

/// Gives a timer a new period and keeps its phase, so that the platform stays under the player.
fn stretch(timer: &mut Every, ms: u32) {
    let period = steps_from_ms(ms);
    timer.since = (u64::from(timer.since) * u64::from(period) / u64::from(timer.period())) as u32;
    timer.period = period;
}
