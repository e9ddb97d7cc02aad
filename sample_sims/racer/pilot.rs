//! A driver who chases a point on the racing line and brakes for the corners ahead.
//!
//! Each key has a dead band, and stays as it was inside it. That keeps the keys from chattering.

use std::f32::consts::PI;

use super::{
    Action, Racer,
    course::{COURSE, Corner},
    vector::Vector,
};

/// How far from the centre line the racing line goes, at most.
const LINE_WIDTH: f32 = 3.0;
/// The line swings out this far before a corner, and is wide again this far after it.
const SWING: f32 = 22.0;
/// The pilot plans on this share of the brakes.
const BRAKING_SHARE: f32 = 0.8;
/// The speed for turning round or getting back on line, in m/s.
const RECOVERY_SPEED: f32 = 9.0;
const SPEED_BAND: f32 = 2.0;
const STEERING_BAND: f32 = 0.25;

pub fn actions(racer: &Racer) -> Vec<Action> {
    let (car, last) = (&racer.car, racer.controls);
    let speed = car.speed();
    let to_aim = racing_line(racer, racer.race.along + 7.0 + 0.26 * speed) - car.position;
    let bearing = Vector::from_angle(car.heading).angle_to(to_aim);
    let limit = if bearing.abs() > 1.0 { RECOVERY_SPEED } else { speed_limit(racer) };

    // The turn that would carry the car to the aim on an arc, as a share of full lock.
    let turn = 2.0 * bearing * speed.max(RECOVERY_SPEED) / to_aim.length();
    let lock = turn / car.turn_rate(&racer.config).max(0.1);
    let steers = |side: i8| {
        let band = if last.turn == side { -STEERING_BAND } else { STEERING_BAND };
        let (wanted, wheel) = (lock * f32::from(side), car.steering * f32::from(side));
        wanted > 0.0 && wanted > wheel + band
    };

    let spare = limit - speed;
    let clear_ahead = spare > 1.2 * speed && bearing.abs() < 0.15 && !car.off_track;
    [
        (Action::Throttle, spare > if last.throttle { 0.0 } else { SPEED_BAND }),
        (Action::Brake, spare < if last.brake { 0.0 } else { -SPEED_BAND }),
        (Action::Left, steers(1)),
        (Action::Right, steers(-1)),
        (Action::Boost, clear_ahead && car.can_boost()),
    ]
    .into_iter()
    .filter_map(|(action, held)| held.then_some(action))
    .collect()
}

/// Wide into each corner, close to its apex, and wide out.
fn racing_line(racer: &Racer, along: f32) -> Vector {
    let pull = |(index, corner): (usize, &Corner)| {
        let reach = (corner.exit - corner.entry) / 2.0 + SWING;
        let from_apex = COURSE.gap(along, corner.entry.midpoint(corner.exit)).abs() / reach;
        let inside = match from_apex {
            ..1.0 => libm::cosf(PI * from_apex),
            1.0..2.0 => from_apex - 2.0,
            _ => return 0.0,
        };
        corner.side * inside * (0.6 + 0.4 * boldness(racer, index))
    };
    let offset: f32 = COURSE.corners.iter().enumerate().map(pull).sum();
    COURSE.pose(along).beside(LINE_WIDTH * offset.clamp(-1.0, 1.0))
}

/// The highest speed from which the car can still slow down for every corner.
fn speed_limit(racer: &Racer) -> f32 {
    let config = &racer.config;
    let limit = |(index, corner): (usize, &Corner)| {
        // From two thirds of the way through a corner, the exit is in sight.
        let slow_part = (corner.exit - corner.entry) * 2.0 / 3.0;
        let to_end = (corner.entry + slow_part - racer.race.along).rem_euclid(COURSE.length);
        let braking_room = (to_end - slow_part).max(0.0);
        let cornering = config.grip * corner.radius * (0.8 + 0.25 * boldness(racer, index));
        (cornering + 2.0 * BRAKING_SHARE * config.braking * braking_room).sqrt()
    };
    COURSE.corners.iter().enumerate().map(limit).fold(f32::INFINITY, f32::min)
}

/// How boldly this seed takes a corner, from 0 to 1. The mixing is SplitMix64's.
fn boldness(racer: &Racer, corner: usize) -> f32 {
    let mut bits = racer.seed.wrapping_add((corner as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    f32::from((bits >> 48) as u16) / f32::from(u16::MAX)
}
