//! How the car moves.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};
use tickscope::engine::{Countdown, STEPS_PER_SECOND, steps_from_ms};

use super::{
    config::Config,
    course::{BARRIER, HALF_WIDTH, Pose},
    vector::Vector,
};

const DT: f32 = 1.0 / STEPS_PER_SECOND as f32;
/// How far a pedal moves in a step.
const PEDAL_TRAVEL: f32 = 0.2;
const TIGHTEST_RADIUS: f32 = 6.0;
/// On the throttle the car turns as if it were at least this fast, so it needs no reverse gear.
const PIVOT_SPEED: f32 = 10.0;
/// Full lock asks this much of the grip, so that the tail steps out a little.
const OVERSTEER: f32 = 1.1;
/// How fast the tyres take out a slide while they have grip to spare, per second.
const TYRE_BITE: f32 = 9.0;
/// What slows a coasting car, in m/s².
const ROLLING_DRAG: f32 = 2.0;
/// The car's centre stays this far from the barrier.
const CLEARANCE: f32 = 1.5;
/// The share of its speed into the barrier that the car gets back.
const BOUNCE: f32 = 0.3;

/// What the driver asks for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Controls {
    pub throttle: bool,
    pub brake: bool,
    /// 1 for left, -1 for right.
    pub turn: i8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Car {
    pub position: Vector,
    pub velocity: Vector,
    /// Radians anticlockwise from east.
    pub heading: f32,
    /// From 0 to 1. The pedals and the wheel follow the keys with a little lag.
    pub throttle: f32,
    pub brake: f32,
    /// From -1 to 1. Left is positive.
    pub steering: f32,
    pub off_track: bool,
    pub boost: Countdown,
    pub boost_cooldown: Countdown,
}

impl Car {
    /// At rest on the start line.
    pub fn new(config: &Config) -> Self {
        Self {
            position: Vector::default(),
            velocity: Vector::default(),
            heading: 0.0,
            throttle: 0.0,
            brake: 0.0,
            steering: 0.0,
            off_track: false,
            boost: Countdown::new_ready(steps_from_ms(config.boost.duration_ms)),
            boost_cooldown: Countdown::new_ready(steps_from_ms(config.boost.cooldown_ms)),
        }
    }

    pub fn retime(&mut self, config: &Config) {
        for (timer, ms) in [
            (&mut self.boost, config.boost.duration_ms),
            (&mut self.boost_cooldown, config.boost.cooldown_ms),
        ] {
            timer.length = steps_from_ms(ms);
            timer.left = timer.left.min(timer.length);
        }
    }

    pub fn speed(&self) -> f32 {
        self.velocity.length()
    }

    pub fn boosting(&self) -> bool {
        !self.boost.ready()
    }

    pub fn can_boost(&self) -> bool {
        self.boost_cooldown.ready() && !self.boosting()
    }

    /// Runs the boost's timers, and returns whether a boost began.
    pub fn update_boost(&mut self, wanted: bool) -> bool {
        self.boost.advance(1);
        self.boost_cooldown.advance(1);
        let begins = wanted && self.can_boost();
        if begins {
            self.boost.restart();
            self.boost_cooldown.restart();
        }
        begins
    }

    /// Radians a second at full lock. It falls with speed, which is why corners need braking.
    pub fn turn_rate(&self, config: &Config) -> f32 {
        let speed = self.speed().max(PIVOT_SPEED * self.throttle);
        (speed / TIGHTEST_RADIUS).min(OVERSTEER * self.grip(config) / speed)
    }

    pub fn drive(&mut self, controls: Controls, config: &Config) {
        let wheel_travel = 1.0 / steps_from_ms(config.steering_ms) as f32;
        approach(&mut self.throttle, controls.throttle.into(), PEDAL_TRAVEL);
        approach(&mut self.brake, controls.brake.into(), PEDAL_TRAVEL);
        approach(&mut self.steering, controls.turn.into(), wheel_travel);

        let turn = self.steering * self.turn_rate(config) * DT;
        self.heading = libm::remainderf(self.heading + turn, TAU);
        let forward = Vector::from_angle(self.heading);
        let mut ahead = self.velocity.dot(forward);
        let mut slide = self.velocity.dot(forward.left());

        ahead += self.push(ahead, config) * DT;
        let resistance = self.brake * config.braking + (1.0 - self.throttle) * ROLLING_DRAG;
        approach(&mut ahead, 0.0, resistance * DT);
        // The constant part ends a slide, which would otherwise only shrink for ever.
        let bite = (slide.abs() * TYRE_BITE + ROLLING_DRAG).min(self.grip(config));
        approach(&mut slide, 0.0, bite * DT);

        let kept = if self.off_track { 1.0 - config.grass.drag * DT } else { 1.0 };
        self.velocity = (forward * ahead + forward.left() * slide) * kept;
        self.position = self.position + self.velocity * DT;
    }

    /// Updates `off_track` and keeps the car between the barriers. `centre` is the nearest point of
    /// the centre line.
    pub fn meet_course(&mut self, centre: Pose) {
        let offset = centre.offset_of(self.position);
        self.off_track = offset.abs() > HALF_WIDTH;

        let overshoot = offset.abs() - (BARRIER - CLEARANCE);
        if overshoot > 0.0 {
            let outward = centre.forward.left() * offset.signum();
            let impact = self.velocity.dot(outward).max(0.0);
            self.position = self.position - outward * overshoot;
            self.velocity = self.velocity - outward * (impact * (1.0 + BOUNCE));
        }
    }

    fn grip(&self, config: &Config) -> f32 {
        if self.off_track { config.grip * config.grass.grip } else { config.grip }
    }

    /// Engine and boost, less air drag, in m/s².
    fn push(&self, ahead: f32, config: &Config) -> f32 {
        let pace = ahead / config.top_speed;
        let engine = config.acceleration * (self.throttle - pace * pace.abs());
        if self.boosting() && !self.off_track { engine + config.boost.acceleration } else { engine }
    }
}

/// Moves `value` towards `target` by at most `limit`.
fn approach(value: &mut f32, target: f32, limit: f32) {
    *value = target.clamp(*value - limit, *value + limit);
}
