//! The circuit, the car and the lap times.

use std::{f32::consts::TAU, sync::LazyLock};

use tickscope::{
    engine::ms_from_steps,
    sim::{Paint, Scene, blend},
};

use super::{
    Racer,
    car::Car,
    course::{BARRIER, CHECKPOINTS, COURSE, Corner, HALF_WIDTH},
    vector::Vector,
};

const VIEW: [f32; 2] = [140.0, 77.0];
/// The camera looks this many seconds ahead, but no further than keeps the car in view.
const LEAD_SECONDS: f32 = 0.6;
const MAX_LEAD: f32 = 28.0;
const GLASS: Paint = Paint::Rgb(16, 24, 36);

/// The centre and radius of each. Without them a straight gives no sense of speed.
static TREES: LazyLock<Vec<(Vector, f32)>> = LazyLock::new(plant_trees);
static ROAD: LazyLock<Vec<Line>> = LazyLock::new(lay_road);

/// Its points, width and paint.
type Line = (Vec<Vector>, f32, Paint);

pub fn draw(racer: &Racer, previous: &Racer, alpha: f32, scene: &mut Scene) {
    let (car, before) = (&racer.car, &previous.car);
    let position = Vector::from(blend(before.position, car.position, alpha));
    let heading = before.heading + libm::remainderf(car.heading - before.heading, TAU) * alpha;
    let velocity = Vector::from(blend(before.velocity, car.velocity, alpha));

    if scene.wants_only_player() {
        return draw_car(car, position, Vector::from_angle(heading), scene);
    }
    scene.look_at(position + velocity * LEAD_SECONDS.min(MAX_LEAD / velocity.length()), VIEW);
    for &(centre, radius) in TREES.iter() {
        scene.circle(centre, radius, Paint::Backdrop);
        scene.circle(centre + Vector::new(-0.2, 0.2) * radius, radius / 2.0, Paint::Solid);
    }
    for (points, width, paint) in ROAD.iter() {
        scene.line(points.iter().copied(), *width, *paint);
    }
    draw_gates(racer.race.checkpoints, scene);
    draw_car(car, position, Vector::from_angle(heading), scene);
    write_captions(racer, scene);
}

/// Scatters trees along both sides, and leaves out those that would touch a barrier.
fn plant_trees() -> Vec<(Vector, f32)> {
    let road: Vec<_> = (0..200).map(|at| COURSE.pose(COURSE.length * at as f32 / 200.0)).collect();
    let tree = |number: usize| {
        let [side, depth, size] = [0.5, 0.618, 0.414].map(|step| (number as f32 * step).fract());
        let offset = (BARRIER + 5.0 + 20.0 * depth) * if side == 0.0 { 1.0 } else { -1.0 };
        (road[number].beside(offset), 2.0 + 1.5 * size)
    };
    let clear = |&(centre, radius): &(Vector, f32)| {
        road.iter().all(|pose| (pose.point - centre).length() > BARRIER + radius + 1.0)
    };
    (0..road.len()).step_by(3).map(tree).filter(clear).collect()
}

fn lay_road() -> Vec<Line> {
    let mut lines = vec![
        (circuit(0.0), 2.0 * BARRIER, Paint::Backdrop),
        (circuit(0.0), 2.0 * HALF_WIDTH, Paint::Solid),
    ];
    for side in [-1.0, 1.0] {
        lines.push((circuit(side * BARRIER), 0.7, Paint::Solid));
        lines.push((circuit(side * HALF_WIDTH), 0.25, Paint::Marking));
    }
    for along in (1..100).map(|dash| dash as f32 / 100.0 * COURSE.length) {
        let ends = [along, along + 3.0].map(|end| COURSE.pose(end).point);
        lines.push((ends.into(), 0.25, Paint::Marking));
    }
    lines.extend(COURSE.corners.iter().flat_map(kerb));
    lines
}

/// A loop `offset` metres left of the centre line. Only the corners need points.
fn circuit(offset: f32) -> Vec<Vector> {
    let corners = COURSE.corners.iter().flat_map(|corner| through(corner, 2.0));
    corners
        .chain([COURSE.corners[0].entry])
        .map(|along| COURSE.pose(along).beside(offset))
        .collect()
}

/// Places from a corner's entry to its exit, about `spacing` metres apart.
fn through(corner: &Corner, spacing: f32) -> impl Iterator<Item = f32> {
    let length = corner.exit - corner.entry;
    let parts = (length / spacing).ceil();
    (0..=parts as u32).map(move |part| corner.entry + length * part as f32 / parts)
}

fn kerb(corner: &Corner) -> Vec<Line> {
    let inside = corner.side * (HALF_WIDTH + 0.6);
    let joints: Vec<_> = through(corner, 3.5).map(|at| COURSE.pose(at).beside(inside)).collect();
    let stripes = [Paint::Hazard, Paint::Marking].into_iter().cycle();
    joints.windows(2).zip(stripes).map(|(stone, paint)| (stone.into(), 1.2, paint)).collect()
}

/// The chequered start line, and the checkpoints with the next one lit.
fn draw_gates(passed: u32, scene: &mut Scene) {
    let square = HALF_WIDTH / 5.0;
    for row in 0..10 {
        let centre = [((row % 2) as f32 - 0.5) * square, (row as f32 - 4.5) * square];
        scene.rect(centre, [square, square], Paint::Marking);
    }
    for gate in 1..=CHECKPOINTS {
        let pose = COURSE.pose(COURSE.length * gate as f32 / CHECKPOINTS as f32);
        let posts = [-1.0, 1.0].map(|side| pose.beside(side * (HALF_WIDTH + 1.5)));
        let paint = if gate == passed % CHECKPOINTS + 1 { Paint::Goal } else { Paint::Marking };
        scene.line(posts, 0.4, paint);
        for post in posts {
            scene.circle(post, 0.9, paint);
        }
    }
}

fn draw_car(car: &Car, position: Vector, forward: Vector, scene: &mut Scene) {
    // Shapes below are in metres ahead of and to the left of the car's centre.
    let place = |(ahead, left): (f32, f32)| position + forward * ahead + forward.left() * left;

    let sliding = car.velocity.dot(forward.left()).abs() > 2.0;
    for side in [-1.0, 1.0] {
        if sliding || car.off_track {
            let tyre = place((-1.8, side * 1.2));
            scene.line([tyre, tyre - car.velocity * 0.2], 0.4, Paint::Marking);
        }
        if car.brake > 0.0 {
            scene.circle(place((-2.9, side * 0.9)), 0.7 * car.brake, Paint::Hazard);
        }
    }
    if car.boosting() {
        let tip = -7.0 - (car.boost.remaining() % 3) as f32;
        scene.polygon([(-2.7, 0.9), (tip, 0.0), (-2.7, -0.9)].map(place), Paint::Pickup);
    }
    let body = [(2.9, 0.7), (1.5, 1.4), (-2.7, 1.4), (-2.7, -1.4), (1.5, -1.4), (2.9, -0.7)];
    scene.of("car", |scene| {
        scene.polygon(body.map(place), Paint::Player);
        scene.polygon([(1.3, 0.8), (0.2, 1.0), (0.2, -1.0), (1.3, -0.8)].map(place), GLASS);
    });
}

fn write_captions(Racer { car, race, .. }: &Racer, scene: &mut Scene) {
    scene.caption(format!("Lap {}   {}", race.lap(), seconds(race.lap_steps)));
    if let (Some(last), Some(best)) = (race.last_lap_steps, race.best_lap_steps) {
        scene.caption(format!("Last {}   best {}", seconds(last), seconds(best)));
    }
    let boost = match car.boost_cooldown.remaining() {
        0 => "ready".to_owned(),
        steps => format!("in {}", seconds(steps)),
    };
    scene.caption(format!("{:.0} km/h   boost {boost}", car.speed() * 3.6));
    if race.metres_lost() > 15.0 && car.velocity.dot(COURSE.pose(race.along).forward) < 0.0 {
        scene.caption("Wrong way");
    }
}

fn seconds(steps: u32) -> String {
    format!("{:.2} s", ms_from_steps(steps) as f64 / 1000.0)
}
