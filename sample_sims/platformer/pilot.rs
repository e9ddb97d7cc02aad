//! A player who heads for the nearest coin, and jumps whenever that would land it nearer.

use super::{
    Action, Platformer,
    coins::position_of,
    config::Config,
    level::{LEDGES, Ledge, START_LEDGE, Vector},
    player::{DT, HALF_HEIGHT},
};

/// How far in from a ledge's ends the pilot likes to be.
const SAFE_MARGIN: f32 = 0.4;
/// In the air a smaller margin is enough, so that a rounding error does not abort a jump.
const MIN_MARGIN: f32 = -0.1;
/// A leap or a dash must gain this much to be worth it.
const WORTHWHILE: f32 = 0.5;
/// Near enough to stop. At 30 frames a second, the player runs less than this in one frame.
const NEAR: f32 = 0.3;

pub fn actions(game: &Platformer) -> Vec<Action> {
    let goal = goal(game);
    let plan = if game.player.grounded { on_ground(game, goal) } else { in_air(game, goal) };
    [(plan.jump, Action::Jump), (plan.dash, Action::Dash)]
        .into_iter()
        .filter_map(|(held, action)| held.then_some(action))
        .chain(steer(game, plan.aim))
        .collect()
}

struct Plan {
    /// The x to head for.
    aim: f32,
    jump: bool,
    dash: bool,
}

/// The nearest coin that will still be there, or else the place where the game began.
fn goal(game: &Platformer) -> Vector {
    let away = |coin: &Vector| (coin.x - game.player.position.x).abs();
    let home = LEDGES[START_LEDGE];
    game.coins
        .iter()
        .map(|(&spot, life)| (position_of(spot), life.remaining() as f32 * DT))
        .filter_map(|(coin, life)| (away(&coin) < life * game.config.run.speed).then_some(coin))
        .min_by(|a, b| away(a).total_cmp(&away(b)))
        .unwrap_or(Vector { x: home.middle(), y: home.top + HALF_HEIGHT })
}

fn on_ground(game: &Platformer, goal: Vector) -> Plan {
    let player = &game.player;
    let here = Landing::on(LEDGES[player.ledge].at(game.platform, 0.0), goal);
    let leap = Flight { rise: game.config.jump.takeoff_speed(), ..Flight::of(game) };
    let gains = |there: &Landing| there.beats(&here);
    let waiting = player.velocity.x == 0.0;
    let better = leap.best_landing(game, goal, SAFE_MARGIN).filter(gains).or_else(|| {
        waiting.then(|| leap.landing_after_dash(game, goal, 2.0 * SAFE_MARGIN))?.filter(gains)
    });
    let overhead = goal.y - player.position.y > 0.75 && (goal.x - player.position.x).abs() < 1.5;

    // Only a press jumps, so a key that is still down must come up first.
    let jump = (better.is_some() || overhead) && !player.jump_held;
    let aim = better.filter(|_| jump).unwrap_or(here).aim;
    Plan { aim, jump, dash: false }
}

fn in_air(game: &Platformer, goal: Vector) -> Plan {
    let player = &game.player;
    let flight = Flight::of(game);
    let landing = flight.best_landing(game, goal, MIN_MARGIN);
    let dashed = flight
        .landing_after_dash(game, goal, SAFE_MARGIN)
        .filter(|there| landing.is_none_or(|landing| there.beats(&landing)))
        .filter(|there| (there.aim - player.position.x) * f32::from(player.facing) > 1.0);

    let aim = dashed.or(landing).map_or(goal.x, |landing| landing.aim);
    let rising = player.velocity.y > 0.0;
    Plan { aim, jump: rising, dash: dashed.is_some() && !rising }
}

/// Runs towards `aim`, and lets go in time to stop there.
fn steer(Platformer { player, config, .. }: &Platformer, aim: f32) -> Option<Action> {
    let grip = if player.grounded { config.run.acceleration } else { config.run.air_acceleration };
    let speed = player.velocity.x.clamp(-config.run.speed, config.run.speed);
    let short = aim - (player.position.x + speed * speed.abs() / (2.0 * grip));
    (short.abs() > NEAR).then_some(if short > 0.0 { Action::Right } else { Action::Left })
}

#[derive(Clone, Copy)]
struct Landing {
    aim: f32,
    /// How far the goal still is from that ledge.
    shortfall: f32,
}

impl Landing {
    fn on(ledge: Ledge, goal: Vector) -> Self {
        let aim = ledge.nearest(goal.x, SAFE_MARGIN);
        Self { aim, shortfall: (goal.x - aim).abs() + 0.4 * (goal.y - ledge.top).abs() }
    }

    fn beats(&self, other: &Self) -> bool {
        self.shortfall + WORTHWHILE < other.shortfall
    }
}

/// A path through the air, with Jump held all the way up.
struct Flight {
    x: f32,
    feet: f32,
    speed: f32,
    rise: f32,
    /// Seconds until it begins, which is when a dash ends.
    delay: f32,
}

impl Flight {
    fn of(game: &Platformer) -> Self {
        let player = &game.player;
        let (speed, rise) = (player.velocity.x, player.velocity.y);
        let flight = Self { x: player.position.x, feet: player.feet(), speed, rise, delay: 0.0 };
        if player.dashing() { flight.dashing(game, player.dash.remaining() - 1) } else { flight }
    }

    fn dashing(self, game: &Platformer, steps: u32) -> Self {
        let (facing, seconds) = (f32::from(game.player.facing), steps as f32 * DT);
        let (x, delay) = (self.x + facing * game.config.dash.speed * seconds, self.delay + seconds);
        Self { x, speed: facing * game.config.run.speed, rise: 0.0, delay, ..self }
    }

    /// The best landing with a dash at the top of the flight, if a dash is available.
    fn landing_after_dash(&self, game: &Platformer, goal: Vector, margin: f32) -> Option<Landing> {
        let Platformer { player, config, .. } = game;
        if !player.can_dash() {
            return None;
        }
        let delay = self.rise.max(0.0) / config.jump.gravity;
        let x = self.furthest(player.facing.into(), delay, config);
        let top = Self { x, feet: self.feet + self.rise * delay / 2.0, delay, ..*self };
        top.dashing(game, player.dash.length()).best_landing(game, goal, margin)
    }

    /// The landing nearest to `goal`, among the ledges that it can reach at least `margin` from an
    /// end.
    fn best_landing(&self, game: &Platformer, goal: Vector, margin: f32) -> Option<Landing> {
        let landing = |ledge: &Ledge| {
            let seconds = self.seconds_to(ledge.top, &game.config)?;
            let ledge = ledge.at(game.platform, (self.delay + seconds) / DT);
            let [left, right] = [-1.0, 1.0].map(|side| self.furthest(side, seconds, &game.config));
            let reachable = left <= ledge.right - margin && right >= ledge.left + margin;
            reachable.then(|| Landing::on(ledge, goal))
        };
        LEDGES.iter().filter_map(landing).min_by(|a, b| a.shortfall.total_cmp(&b.shortfall))
    }

    /// When it comes down through `height`, if it gets that high.
    fn seconds_to(&self, height: f32, Config { jump, .. }: &Config) -> Option<f32> {
        let (climb, sink) = (self.rise.max(0.0), (-self.rise).max(0.0));
        let drop = self.feet + climb * climb / (2.0 * jump.gravity) - height;
        let pull = jump.gravity * jump.fall_factor;
        let falling = ((sink * sink + 2.0 * pull * drop).sqrt() - sink) / pull;
        (drop >= 0.0).then_some(climb / jump.gravity + falling)
    }

    /// The x after `seconds` of steering towards `side`.
    fn furthest(&self, side: f32, seconds: f32, Config { run, .. }: &Config) -> f32 {
        let speed = (self.speed * side).clamp(-run.speed, run.speed);
        let speeding_up = ((run.speed - speed) / run.air_acceleration).min(seconds);
        let reached = speed + run.air_acceleration * speeding_up;
        self.x + side * (speed.midpoint(reached) * speeding_up + reached * (seconds - speeding_up))
    }
}
