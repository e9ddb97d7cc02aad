//! The platformer's moves, its coins and its pilot.

use tickscope::sim::{Game, Scene};

use crate::{
    platformer::{
        Action::{Dash, Jump, Left, Right},
        Event::{Coin, Hurt, Jumped, Landed},
        Platformer,
    },
    play::{FRAME_RATES, Play, default_config},
};

/// The first step in the air when Right is held from the start.
const OFF_THE_LEDGE: u32 = 36;
/// The default length of both coyote time and the jump buffer.
const GRACE: u32 = 6;

fn start() -> Play<Platformer> {
    Play::new(0)
}

#[test]
fn the_first_ledge_is_a_short_run_away_and_safe_to_fall_from() {
    let mut play = start();
    assert!(play.hold(&[Right], OFF_THE_LEDGE - 1).game.player.grounded);
    assert!(!play.hold(&[Right], 1).game.player.grounded);
    assert!(play.hold(&[Right], 300).game.player.grounded);
    assert_eq!(play.game.respawns, 0);
}

#[test]
fn a_late_jump_works_within_coyote_time_only() {
    let jumps = |late: u32| {
        let mut play = start();
        play.hold(&[Right], OFF_THE_LEDGE + late - 1).hold(&[Right, Jump], 1).steps_of(Jumped).len()
    };
    assert_eq!([1, GRACE, GRACE + 1].map(jumps), [1, 1, 0]);
}

#[test]
fn coyote_time_gives_no_second_jump() {
    assert_eq!(start().hold(&[Jump], 1).hold(&[], 1).hold(&[Jump], 3).steps_of(Jumped), [1]);
}

#[test]
fn an_early_jump_is_kept_within_the_buffer_only() {
    let first_chance = start().hold(&[Jump], 1).hold(&[], 60).steps_of(Landed)[0] + 1;
    let jumps = |early: u32| {
        let mut play = start();
        play.hold(&[Jump], 1).hold(&[], first_chance as u32 - early - 2).hold(&[Jump], 20);
        play.steps_of(Jumped).split_off(1)
    };
    assert_eq!(jumps(1), [first_chance]);
    assert_eq!(jumps(GRACE), [first_chance]);
    assert_eq!(jumps(GRACE + 1), [0; 0]);
}

#[test]
fn a_longer_press_jumps_higher_up_to_the_configured_height() {
    let height = |held_steps: u32| {
        let mut play = start();
        let ground = play.game.player.position.y;
        let heights = (0..60).map(|step| {
            play.hold(if step < held_steps { &[Jump] } else { &[] }, 1).game.player.position.y
        });
        heights.fold(ground, f32::max) - ground
    };
    let [tap, half, full] = [1, 8, 60].map(height);
    assert!(tap + 0.5 < half && half + 0.5 < full, "{tap}, {half}, {full}");
    assert!((full - default_config::<Platformer>().jump.height).abs() < 0.02);
}

#[test]
fn a_dash_ignores_gravity_and_waits_for_its_cooldown() {
    let mut play = start();
    let from = play.hold(&[Jump], 10).game.player.position;
    let to = play.hold(&[Dash], 9).game.player.position;
    assert!((to.x - from.x - 3.0).abs() < 0.01 && to.y == from.y, "{from:?} to {to:?}");

    assert!(!play.hold(&[], 44).hold(&[Dash], 1).game.player.dashing());
    assert!(play.hold(&[], 1).hold(&[Dash], 1).game.player.dashing());
}

#[test]
fn the_platform_carries_the_player_even_through_a_new_config() {
    let mut play = start();
    play.game.player.position.x = 32.0;
    play.game.player.position.y = 3.0;
    let before = play.hold(&[], 50).game.player.position.x;
    assert!(before > 34.0);

    let mut config = default_config::<Platformer>();
    config.platform_ms = 1000;
    play.game.reconfigure(&config);
    assert_eq!(play.game.platform.period(), 60);
    assert!((play.hold(&[], 600).game.player.position.x - before).abs() < 0.1);
    assert_eq!(play.steps_of(Hurt), [0; 0]);
}

/// The shape that is painted as the player, as `Debug` shows it.
fn drawn_player(game: &Platformer, previous: &Platformer, alpha: f32) -> String {
    let mut scene = Scene::default();
    game.draw(previous, alpha, &mut scene);
    let shapes = format!("{scene:?}");
    let (up_to_player, _) = shapes.split_once(", Player)").unwrap();
    up_to_player.rsplit_once('(').unwrap().1.to_owned()
}

#[test]
fn every_move_is_blended_except_a_respawn() {
    let mut play = start();
    for _ in 0..90 {
        let previous = play.game.clone();
        let game = &play.hold(&[Left], 1).game;
        let blended = drawn_player(game, &previous, 0.5) != drawn_player(game, game, 0.5);
        assert_eq!(blended, game.respawns == previous.respawns);
    }
    assert_eq!(play.steps_of(Hurt).len(), 1);
}

#[test]
fn a_coin_that_nobody_takes_expires() {
    let mut play = start();
    assert!(play.hold(&[], 479).game.coins.contains_key(&2));
    assert!(!play.hold(&[], 1).game.coins.contains_key(&2));
    assert!(!play.hold(&[], 3000).game.coins.is_empty());
}

#[test]
fn the_seed_decides_where_coins_appear() {
    let coins = |seed| Play::<Platformer>::new(seed).hold(&[], 400).game.coins.clone();
    assert_ne!(coins(0), coins(1));
}

#[test]
fn the_pilot_collects_unhurt_at_any_frame_rate() {
    for rate in FRAME_RATES {
        for seed in [0, 1, 2, 3, u64::MAX] {
            let mut play = Play::<Platformer>::new(seed);
            let coins = play.pilot(60, rate).steps_of(Coin).len();
            assert!(coins >= 20, "{rate} Hz, seed {seed}: {coins} coins");
            assert_eq!(play.steps_of(Hurt), [0; 0], "{rate} Hz, seed {seed}");
            assert!(play.game.score.points > coins as u64, "it never had a streak");
            assert!(play.presses < 60 * 4, "{} presses", play.presses);
        }
    }
}

#[test]
fn the_pilot_adapts_to_the_jump_and_the_run() {
    for (height, speed) in [(1.8, 8.0), (2.1, 7.0), (2.6, 6.0), (2.6, 11.0), (4.0, 8.0)] {
        let mut play = Play::<Platformer>::with_config(0, |config| {
            config.jump.height = height;
            config.run.speed = speed;
        });
        let Platformer { score, respawns, .. } = &play.pilot(120, 30).game;
        assert!(score.coins >= 30 && *respawns <= 2, "{height}, {speed}: {score:?}, {respawns}");
    }
}

#[test]
fn the_pilot_takes_over_from_anywhere() {
    for seed in 0..40 {
        let mut play = Play::<Platformer>::new(seed);
        let before = play.pilot(seed as u32 % 20, 30).mash(4, seed).game.score.coins;
        let gained = play.pilot(20, 30).game.score.coins - before;
        assert!(gained >= 5, "seed {seed} gained {gained} coins");
    }
}
