//! Why in a game with no events and no engine timers, as most external games are.

use serde::{Deserialize, Serialize};
use tickscope_engine::{
    TickInput, TickSim,
    sim::{Game, Restore, Scene},
};

use super::*;

tickscope_engine::actions! { pub enum Action { Jump, Fire, Wave, Crouch, Pause } }

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Config {
    coyote_steps: i32,
    buffer_seconds: f32,
    reload_steps: i32,
}

/// The floor is missing from step 40 to step 79.
#[derive(Clone, Serialize, Deserialize)]
struct Plain {
    time: u32,
    speed: f32,
    height: f32,
    in_air: i32,
    buffer: f32,
    reload: i32,
    shots: Vec<u32>,
    keys: [bool; 3],
    crouches: u32,
    is_paused: bool,
    config: Config,
}

impl TickSim for Plain {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.is_paused ^= input.pressed(Action::Pause);
        if self.is_paused {
            return Vec::new();
        }
        self.time += 1;
        self.crouches += u32::from(input.held(Action::Crouch));
        self.keys = [Action::Jump, Action::Fire, Action::Wave].map(|it| input.pressed(it));
        self.in_air = if (40..80).contains(&self.time) { self.in_air + 1 } else { 0 };
        self.buffer = (self.buffer - 1.0 / 60.0).max(0.0);
        if input.pressed(Action::Jump) {
            self.buffer = self.config.buffer_seconds;
        }
        self.speed = (self.speed - 1.0).max(0.0);
        if self.buffer > 0.0 && self.in_air <= self.config.coyote_steps {
            (self.speed, self.buffer) = (3.0, 0.0);
        }
        self.height += self.speed;
        self.reload = (self.reload - 1).max(0);
        if input.pressed(Action::Fire) && self.reload == 0 {
            self.reload = self.config.reload_steps;
            self.shots.push(self.time);
        }
        Vec::new()
    }
}

impl Game for Plain {
    type Action = Action;
    type Config = Config;

    const NAME: &'static str = "plain";
    const CONFIG: &'static str = "(coyote_steps: 2, buffer_seconds: 0.09, reload_steps: 200)";
    const RESTORE: Option<Restore<Self>> = Some(Restore::new(|saved, _| saved));

    fn start(&config: &Config, _: u64) -> Self {
        let (time, speed, height, in_air, buffer, reload, shots, keys) = Default::default();
        let (crouches, is_paused) = (0, false);
        Self {
            time,
            speed,
            height,
            in_air,
            buffer,
            reload,
            shots,
            keys,
            crouches,
            is_paused,
            config,
        }
    }

    fn reconfigure(&mut self, config: &Config) -> bool {
        self.config = *config;
        true
    }

    fn draw(&self, _: &Self, _: f32, _: &mut Scene) {}
}

#[track_caller]
fn check(script: &str, step: u64, lines: &[&str]) {
    for_each_pace(Host::of::<Plain>(), script, |runner, branch| {
        assert_says(&explained_by(runner, branch, step, None).report(branch), lines);
    });
}

#[test]
fn a_late_jump_gets_its_goal_and_the_counter_in_its_way() {
    let lines = [
        "This Jump press does not make speed > 0 true",
        "in_air had already counted up to 4.",
        "it comes 3 steps earlier",
        "in_air is 1, not 4",
        "coyote_steps is 5, not 2",
    ];
    check(r#"Until(43), Tap("Jump"), Until(150)"#, 44, &lines);
}

#[test]
fn a_constant_is_changed_from_step_0() {
    let (game, branch, _) =
        scripted(Host::of::<Plain>(), "60", r#"Until(43), Tap("Jump"), Until(150)"#);
    let slow = Slow { has_constants: true, ..Slow::new(&game, false) };
    let found = explained_by(&slow, &branch, 44, None);
    assert_eq!(values(&found.fixes.config), ["coyote_steps 5"]);
    assert_eq!(found.fixes.config[0].holds, Some(Holds::FromStart(None)));
}

#[test]
fn an_early_jump_names_the_float_that_ran_out() {
    let lines =
        ["buffer ran out in step 78, 3 steps too soon.", "buffer_seconds is 0.1334, not 0.09"];
    check(r#"Tap("Jump"), Until(71), Tap("Jump"), Until(150)"#, 72, &lines);
}

#[test]
fn a_press_that_works_is_not_held_to_what_a_failed_one_does() {
    let lines = ["This Jump press makes speed > 0 true"];
    check(
        r#"Until(45), Tap("Jump"), Until(55), Tap("Jump"), Until(81), Tap("Jump"), Until(150)"#,
        82,
        &lines,
    );
}

#[test]
fn a_long_wait_is_changed_before_it_starts() {
    let lines = [
        "This Fire press does not make count(shots) > prev(count(shots)) true",
        "reload still had 41 left.",
        "reload_steps is 160, not 200",
    ];
    check(r#"Until(9), Tap("Fire"), Until(169), Tap("Fire"), Until(250)"#, 170, &lines);
}

#[test]
fn a_key_that_the_game_only_notes_does_not_work() {
    check(r#"Until(9), Tap("Wave"), Until(90)"#, 10, &["This Wave press changes nothing but keys"]);
}

#[test]
fn a_tap_that_the_game_never_sees_needs_one_step_more() {
    let lines = [
        "This Crouch press changes nothing",
        "It was released in step 10, 1 step too soon.",
        "it is held until step 11",
    ];
    check(r#"Until(9), Tap("Crouch"), Until(90)"#, 10, &lines);
}

#[test]
fn pausing_avoids_nothing() {
    for_each_pace(Host::of::<Plain>(), "Until(150)", |runner, branch| {
        let (fall, progress) = (condition(branch, "in_air > 35"), Progress::default());
        let found = find_avoidance(runner, branch, &fall, 75, None, &progress, &|_| {}).unwrap();
        let options = Vec::from_iter(found.report(branch).options.into_iter().map(|it| it.text));
        assert!(options.iter().all(|it| !it.to_lowercase().contains("pause")), "{options:#?}");
    });
}
