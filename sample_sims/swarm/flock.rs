//! How the bodies steer. Each looks at a bounded number of others, so a step is linear in them.

use serde::{Deserialize, Serialize};
use tickscope::engine::Countdown;

use super::{
    STEP_SECONDS, Swarm,
    space::{Random, Vector},
};

/// How far a body sees, and the side of a cell of the grid.
const SIGHT: f32 = 2.0;
const MAX_SEEN_PER_CELL: usize = 6;
/// A body that is slower than this share of the top speed speeds up.
const MIN_PACE: f32 = 0.45;
const FRIGHT_PACE: f32 = 1.8;
/// Nearer to the leader than this, bodies circle it and come no closer.
const ORBIT: f32 = 5.0;
/// How far from the edge bodies start to turn back, and how hard for each metre past that.
const MARGIN: f32 = 4.0;
const EDGE_PUSH: f32 = 22.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Body {
    pub position: Vector,
    pub velocity: Vector,
    /// The body flees from the leader while this runs.
    pub fright: Countdown,
}

impl Body {
    pub fn placed(random: &mut Random, reach: Vector, speed: f32) -> Self {
        let (position, heading) = (random.within(reach), random.within(Vector::new(1.0, 1.0)));
        Self { position, velocity: heading.unit() * speed, fright: Countdown::new_ready(0) }
    }
}

/// The bodies as they were before the step, sorted by the cell that they are in.
struct Grid {
    columns: usize,
    /// The cell of each body.
    cells: Vec<usize>,
    /// Where each cell's bodies begin in `sorted`.
    starts: Vec<usize>,
    sorted: Vec<Body>,
}

impl Grid {
    fn of(bodies: &[Body], reach: Vector) -> Self {
        // A border of empty cells saves the neighbour search from checking bounds.
        let along = |place: f32, reach: f32| ((place + reach) / SIGHT) as usize + 1;
        let (columns, rows) = (along(reach.x, reach.x) + 2, along(reach.y, reach.y) + 2);
        let cell = |Body { position, .. }: &Body| {
            along(position.y, reach.y) * columns + along(position.x, reach.x)
        };
        let cells: Vec<usize> = bodies.iter().map(cell).collect();

        let mut starts = vec![0; columns * rows + 1];
        cells.iter().for_each(|&cell| starts[cell] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut sorted = bodies.to_vec();
        for (body, &cell) in bodies.iter().zip(&cells) {
            starts[cell] -= 1;
            sorted[starts[cell]] = *body;
        }
        Self { columns, cells, starts, sorted }
    }

    /// The way out of the crowd around `body`, and how its neighbours move relative to it.
    fn sense(&self, body: &Body, cell: usize) -> (Vector, Vector) {
        let (mut away, mut drift, mut seen) = (Vector::default(), Vector::default(), 0.0_f32);
        for row in [cell - self.columns, cell, cell + self.columns] {
            for cell in row - 1..row + 2 {
                let (start, end) = (self.starts[cell], self.starts[cell + 1]);
                for other in &self.sorted[start..end.min(start + MAX_SEEN_PER_CELL)] {
                    let offset = body.position - other.position;
                    let distance = offset.length();
                    if distance > 1e-6 && distance < SIGHT {
                        let closeness = 1.0 - distance / SIGHT;
                        away += offset * (closeness / distance);
                        drift += other.velocity - body.velocity;
                        seen += 1.0;
                    }
                }
            }
        }
        (away, drift * seen.max(1.0).recip())
    }
}

pub fn fly(swarm: &mut Swarm) {
    let (config, reach) = (swarm.config, swarm.reach());
    let (steering, grid) = (config.steering, Grid::of(&swarm.bodies, reach));
    let calm_reach = reach - Vector::new(MARGIN, MARGIN);
    for index in config.fault.turn_order(&grid.cells) {
        let body = &mut swarm.bodies[index];
        body.fright.advance(1);
        let (away, drift) = grid.sense(body, grid.cells[index]);
        let to_leader = swarm.leader.position - body.position;
        let (inward, nearness) = (to_leader.unit(), ORBIT / to_leader.length().max(1.0));
        let (pull, top_speed) = if body.fright.ready() {
            (inward * (1.0 - nearness * nearness) + inward.left() * nearness.min(1.0), config.speed)
        } else {
            (inward * -4.0, config.speed * FRIGHT_PACE)
        };
        let push = away * steering.separation
            + drift * steering.alignment
            + pull * steering.loyalty
            + swarm.random.within(Vector::new(steering.wander, steering.wander))
            + (body.position.inside(calm_reach) - body.position) * EDGE_PUSH
            + swarm.wind;

        let velocity = body.velocity + push * STEP_SECONDS;
        let speed = velocity.length();
        let wanted = speed.clamp(MIN_PACE * config.speed, top_speed);
        body.velocity = velocity.unit() * (speed + (wanted - speed) * 0.2);
        body.position = (body.position + body.velocity * STEP_SECONDS).inside(reach);
    }
}
