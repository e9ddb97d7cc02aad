//! The field, the flock and its leader.

use std::f32::consts::TAU;

use tickscope::{
    engine::ms_from_steps,
    sim::{Paint, Scene, blend},
};

use super::{BEACON_RADIUS, Swarm, fault::Fault, space::Vector};

/// The ring of a scatter takes this many steps to reach its radius.
const RING_STEPS: f32 = 14.0;
/// Bodies shade from one to the other with their speed. Both show on dark and on light.
const SLOW: [f32; 3] = [140.0, 100.0, 235.0];
const FAST: [f32; 3] = [30.0, 185.0, 190.0];

pub fn draw(swarm: &Swarm, previous: &Swarm, alpha: f32, scene: &mut Scene) {
    let between = |before: Vector, now: Vector| {
        let [x, y] = blend(before, now, alpha);
        Vector::new(x, y)
    };
    let field = swarm.reach() * 2.0 + Vector::new(2.0, 2.0);
    scene.look_at(Vector::default(), field);
    scene.rect(Vector::default(), field, Paint::Backdrop);

    // In a larger field the bodies look smaller, but the leader and the beacon keep their size on
    // screen.
    let zoom = swarm.field_scale();
    scene.of("beacon", |scene| scene.circle(swarm.beacon, 0.7 * zoom, Paint::Pickup));
    scene.line(ring(swarm.beacon, BEACON_RADIUS * zoom), 0.15 * zoom, Paint::Pickup);

    for (index, (body, before)) in swarm.bodies.iter().zip(&previous.bodies).enumerate() {
        let pace = (2.0 * body.velocity.length() / swarm.config.speed - 1.0).clamp(0.0, 1.0);
        let [red, green, blue] = [0, 1, 2].map(|c| (SLOW[c] + (FAST[c] - SLOW[c]) * pace) as u8);
        let paint = if body.fright.ready() { Paint::Rgb(red, green, blue) } else { Paint::Hazard };
        let position = between(before.position, body.position);
        let corners = dart(position, body.velocity.unit() * 0.7);
        scene.of(format_args!("bodies[{index}]"), |scene| scene.polygon(corners, paint));
    }

    let leader = &swarm.leader;
    let position = between(previous.leader.position, leader.position);
    let spread = leader.scatter.elapsed() as f32 / RING_STEPS;
    if !leader.scatter.ready() && spread < 1.0 {
        scene.line(ring(position, swarm.config.scatter.radius * spread), 0.25, Paint::Hazard);
    }
    let corners = dart(position, leader.heading * (2.0 * zoom));
    scene.of("leader", |scene| scene.polygon(corners, Paint::Player));
    write_captions(swarm, scene);
}

fn dart(position: Vector, nose: Vector) -> [Vector; 3] {
    let (tail, wing) = (position - nose * 0.7, nose.left() * 0.5);
    [position + nose, tail + wing, tail - wing]
}

fn ring(centre: Vector, radius: f32) -> impl Iterator<Item = Vector> {
    (0..=40).map(move |corner| {
        let (y, x) = ((corner % 40) as f32 / 40.0 * TAU).sin_cos();
        centre + Vector::new(x, y) * radius
    })
}

fn write_captions(swarm: &Swarm, scene: &mut Scene) {
    let scatter = match swarm.leader.scatter.remaining() {
        0 => "ready".to_owned(),
        steps => format!("in {:.1} s", ms_from_steps(steps) as f64 / 1000.0),
    };
    scene.caption(format!("Beacons {}   scatter {scatter}", swarm.score));
    if swarm.config.fault != Fault::None {
        scene.caption(format!("Fault: {:?}", swarm.config.fault));
    }
}
