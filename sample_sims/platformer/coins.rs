//! Coins that come and go, and the score for catching them.

use serde::{Deserialize, Serialize};
use tickscope::engine::{Countdown, steps_from_ms};

use super::{
    Event, Platformer,
    level::{COIN_SPOTS, Vector},
    player::{HALF_HEIGHT, HALF_WIDTH},
};

pub const COIN_RADIUS: f32 = 0.3;
const MAX_POINTS: u32 = 9;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score {
    pub coins: u32,
    pub points: u64,
    /// What the last coin was worth.
    pub worth: u32,
    /// While it runs, the next coin is worth more.
    pub streak: Countdown,
}

impl Score {
    pub fn new(streak_ms: u32) -> Self {
        let streak = Countdown::new_ready(steps_from_ms(streak_ms));
        Self { coins: 0, points: 0, worth: 0, streak }
    }

    fn add_coin(&mut self) {
        self.worth = if self.streak.ready() { 1 } else { (self.worth + 1).min(MAX_POINTS) };
        self.coins = self.coins.saturating_add(1);
        self.points += u64::from(self.worth);
        self.streak.restart();
    }
}

pub fn position_of(spot: u8) -> Vector {
    COIN_SPOTS[usize::from(spot)]
}

impl Platformer {
    pub(super) fn update_coins(&mut self, events: &mut Vec<Event>) {
        self.score.streak.advance(1);
        let player = self.player.position;
        self.coins.retain(|&spot, life| {
            let coin = position_of(spot);
            let caught = (coin.x - player.x).abs() < HALF_WIDTH + COIN_RADIUS
                && (coin.y - player.y).abs() < HALF_HEIGHT + COIN_RADIUS;
            if caught {
                self.score.add_coin();
                events.push(Event::Coin);
            }
            !caught && !life.advance(1)
        });
        for _ in 0..self.spawner.advance(1) {
            self.spawn_coin();
        }
    }

    /// Picks a free spot, though not one where the player could wait for it.
    fn spawn_coin(&mut self) {
        let free = |spot: &u8| {
            let far = (position_of(*spot).x - self.player.position.x).abs() > 3.0;
            far && !self.coins.contains_key(spot)
        };
        let spots: Vec<u8> = (0..COIN_SPOTS.len() as u8).filter(free).collect();
        if !spots.is_empty() {
            let spot = spots[self.roll() % spots.len()];
            self.coins.insert(spot, Countdown::new(steps_from_ms(self.config.coins.life_ms)));
        }
    }

    /// A linear congruential generator. Only its high bits are any good.
    fn roll(&mut self) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.random >> 48) as usize
    }
}
