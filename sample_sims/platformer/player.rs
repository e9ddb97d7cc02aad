//! Running, jumping, dashing and bumping into things.

use serde::{Deserialize, Serialize};
use tickscope::engine::{Countdown, Every, STEPS_PER_SECOND, TickInput};

use super::{
    Action, Event,
    config::{Config, retime},
    level::{Kind, LEDGES, LEFT_WALL, Ledge, RIGHT_WALL, START_LEDGE, Vector},
};

pub const DT: f32 = 1.0 / STEPS_PER_SECOND as f32;
/// Like the level's measures these are exact in binary, so a standing player is exactly on top.
pub const HALF_WIDTH: f32 = 0.375;
pub const HALF_HEIGHT: f32 = 0.5;
const FASTEST_FALL: f32 = 30.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Player {
    /// The middle of the body.
    pub position: Vector,
    pub velocity: Vector,
    pub grounded: bool,
    pub coyote: Countdown,
    pub jump_buffer: Countdown,
    pub dash: Countdown,
    pub dash_cooldown: Countdown,
    pub jump_held: bool,
    /// 1 for right, -1 for left.
    pub facing: i8,
    /// The ledge last stood on.
    pub ledge: usize,
}

impl Player {
    pub fn new(config: &Config) -> Self {
        Self::standing_on(START_LEDGE, config)
    }

    /// Puts the player back on the last ledge, or on the one before it if the last one moves.
    pub fn respawn(&mut self, config: &Config) {
        let moves = LEDGES[self.ledge].kind == Kind::Platform;
        *self = Self::standing_on(self.ledge - usize::from(moves), config);
    }

    pub fn retime(&mut self, config: &Config) {
        retime(&mut self.coyote, config.jump.coyote_ms);
        retime(&mut self.jump_buffer, config.jump.buffer_ms);
        retime(&mut self.dash, config.dash.duration_ms);
        retime(&mut self.dash_cooldown, config.dash.cooldown_ms);
    }

    pub fn feet(&self) -> f32 {
        self.position.y - HALF_HEIGHT
    }

    pub fn dashing(&self) -> bool {
        !self.dash.ready()
    }

    pub fn can_dash(&self) -> bool {
        self.dash_cooldown.ready() && !self.dashing()
    }

    /// `platform` is the moving platform's timer, already advanced for this step.
    pub fn step(
        &mut self,
        input: &TickInput,
        platform: Every,
        config: &Config,
        events: &mut Vec<Event>,
    ) {
        self.run(input, config);
        if self.try_jump(input, config) {
            events.push(Event::Jumped);
        }
        self.try_dash(input, config);

        let was_grounded = self.grounded;
        self.move_across(platform);
        self.move_vertically(platform, config);
        if self.grounded && !was_grounded {
            self.coyote.left = 0;
            events.push(Event::Landed);
        } else if was_grounded && !self.grounded {
            // A jump has cleared `grounded` already, so this is a walk off the edge.
            self.coyote.restart();
            tickscope::log!(
                "walked off ledge {}, {} steps left to jump",
                self.ledge,
                self.coyote.left
            );
        }
    }

    fn standing_on(ledge: usize, config: &Config) -> Self {
        let idle = Countdown::new_ready(0);
        let mut player = Self {
            position: Vector { x: LEDGES[ledge].middle(), y: LEDGES[ledge].top + HALF_HEIGHT },
            velocity: Vector::default(),
            grounded: true,
            coyote: idle,
            jump_buffer: idle,
            dash: idle,
            dash_cooldown: idle,
            jump_held: false,
            facing: 1,
            ledge,
        };
        player.retime(config);
        player
    }

    fn run(&mut self, input: &TickInput, Config { run, .. }: &Config) {
        // A tap shorter than a frame is never held, and still counts for a step.
        let down = |action| i8::from(input.held(action) || input.pressed(action));
        let direction = down(Action::Right) - down(Action::Left);
        if direction != 0 && !self.dashing() {
            self.facing = direction;
        }
        let change = DT * if self.grounded { run.acceleration } else { run.air_acceleration };
        // The clamp takes off what is left of a dash.
        let speed = self.velocity.x.clamp(-run.speed, run.speed);
        self.velocity.x = (f32::from(direction) * run.speed).clamp(speed - change, speed + change);
    }

    /// The buffer forgives a press that comes early, and coyote time one that comes late.
    fn try_jump(&mut self, input: &TickInput, config: &Config) -> bool {
        let pressed = input.pressed(Action::Jump);
        let wanted = pressed || !self.jump_buffer.ready();
        let allowed = self.grounded || !self.coyote.ready();
        self.jump_held = input.held(Action::Jump);
        self.jump_buffer.advance(1);
        self.coyote.advance(1);

        if wanted && allowed {
            self.velocity.y = config.jump.takeoff_speed();
            self.grounded = false;
            for spent in [&mut self.jump_buffer, &mut self.coyote, &mut self.dash] {
                spent.left = 0;
            }
        } else if pressed {
            tickscope::log!(
                "Jump pressed in the air at {:.1} m/s, so it is buffered",
                self.velocity.y
            );
            self.jump_buffer.restart();
        }
        wanted && allowed
    }

    fn try_dash(&mut self, input: &TickInput, config: &Config) {
        self.dash.advance(1);
        self.dash_cooldown.advance(1);
        if input.pressed(Action::Dash) && self.can_dash() {
            self.dash.restart();
            self.dash_cooldown.restart();
        }
        if self.dashing() {
            self.velocity = Vector { x: f32::from(self.facing) * config.dash.speed, y: 0.0 };
        }
    }

    fn move_across(&mut self, platform: Every) {
        let (from, feet) = (self.position.x, self.feet());
        let mut to = from + self.velocity.x * DT;
        if self.grounded {
            let ledge = LEDGES[self.ledge];
            to += ledge.at(platform, 0.0).left - ledge.at(platform, -1.0).left;
        }

        let (mut left, mut right) = (LEFT_WALL, RIGHT_WALL);
        for rock in LEDGES.iter().filter(|ledge| ledge.kind == Kind::Rock && feet < ledge.top) {
            if from < rock.middle() {
                right = right.min(rock.left);
            } else {
                left = left.max(rock.right);
            }
        }
        self.position.x = to.clamp(left + HALF_WIDTH, right - HALF_WIDTH);
        if self.position.x != to {
            self.velocity.x = 0.0;
        }
    }

    fn move_vertically(&mut self, platform: Every, config: &Config) {
        let (from, speed) = (self.feet(), self.velocity.y);
        self.velocity.y = (speed - self.gravity(config) * DT).max(-FASTEST_FALL);
        // The mean of the two speeds makes a jump as high as the config says.
        self.position.y += speed.midpoint(self.velocity.y) * DT;

        let passed = self.feet()..=from;
        let catches = |ledge: &Ledge| {
            passed.contains(&ledge.top) && self.velocity.y <= 0.0 && {
                let x = self.position.x;
                (ledge.at(platform, 0.0).nearest(x, 0.0) - x).abs() < HALF_WIDTH
            }
        };
        let landing = LEDGES.iter().position(catches);
        self.grounded = landing.is_some();
        if let Some(ledge) = landing {
            self.ledge = ledge;
            self.position.y = LEDGES[ledge].top + HALF_HEIGHT;
            self.velocity.y = 0.0;
        }
    }

    fn gravity(&self, Config { jump, .. }: &Config) -> f32 {
        if self.dashing() {
            0.0
        } else if self.velocity.y <= 0.0 {
            jump.gravity * jump.fall_factor
        } else if self.jump_held {
            jump.gravity
        } else {
            jump.gravity * jump.release_factor
        }
    }
}
