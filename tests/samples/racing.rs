//! The racer's handling, its lap counting and its pilot.

use tickscope::sim::Game;

use crate::{
    play::{FRAME_RATES, Play, default_config},
    racer::{
        Action::{self, Boost, Brake, Left, Throttle},
        Event, Racer,
    },
};

fn best_lap_seconds(play: &Play<Racer>) -> f32 {
    play.game.race.best_lap_steps.expect("a lap was finished") as f32 / 60.0
}

/// Lets the pilot drive for `seconds`, and returns the share of frames spent off the track.
fn share_off_track(play: &mut Play<Racer>, seconds: u32, rate: u32) -> f32 {
    let mut frames_off = 0;
    play.run(seconds, rate, |racer| {
        frames_off += u32::from(racer.car.off_track);
        racer.pilot().unwrap()
    });
    frames_off as f32 / (seconds * rate) as f32
}

#[test]
fn the_pilot_laps_cleanly_at_any_frame_rate() {
    for rate in FRAME_RATES {
        for seed in [0, 1, 2, 3, u64::MAX] {
            let mut play = Play::<Racer>::new(seed);
            let off = share_off_track(&mut play, 65, rate);
            let lap = best_lap_seconds(&play);
            assert!(off < 0.01 && (25.0..31.0).contains(&lap), "{rate} Hz, {seed}: {off}, {lap}");
            assert!(!play.steps_of(Event::Boost).is_empty());
            assert!(play.presses < 65 * 6, "{} presses", play.presses);
        }
    }
}

#[test]
fn the_pilot_adapts_to_the_grip() {
    let laps = [16.0, 26.0, 40.0].map(|grip| {
        let mut play = Play::<Racer>::with_config(1, |config| config.grip = grip);
        assert!(share_off_track(&mut play, 75, 30) < 0.05, "grip {grip}");
        best_lap_seconds(&play)
    });
    assert!(laps[0] > laps[1] && laps[1] > laps[2], "{laps:?}");
}

#[test]
fn the_pilot_takes_over_from_anywhere() {
    for seed in 0..40 {
        let mut play = Play::<Racer>::new(seed);
        play.pilot(seed as u32 % 28, 30).mash(6, seed).hold(&[Throttle, Left], 7 * seed as u32);
        let before = play.game.race.distance;
        let gained = play.pilot(15, 30).game.race.distance - before;
        assert!(gained > 250.0, "seed {seed} gained {gained} m");
    }
}

#[test]
fn braking_beats_not_braking() {
    let flat_out = |racer: &Racer| {
        let mut held = racer.pilot().unwrap();
        held.retain(|&action| action != Brake);
        held.push(Throttle);
        held
    };
    let reckless = best_lap_seconds(Play::new(0).run(80, 60, flat_out));
    assert!(best_lap_seconds(Play::new(0).pilot(80, 60)) + 3.0 < reckless);
}

#[test]
fn two_seeds_set_slightly_different_times() {
    let [first, second] = [0, 1].map(|seed| best_lap_seconds(Play::new(seed).pilot(32, 60)));
    assert!((0.05..2.0).contains(&(first - second).abs()), "{first} and {second}");
}

#[test]
fn a_lap_is_four_checkpoints() {
    let mut play = Play::<Racer>::new(0);
    play.pilot(32, 60);
    let passed = [1, 2, 3, 4].map(|passed| play.steps_of(Event::Checkpoint { passed })[0]);
    assert!(passed.is_sorted());
    assert_eq!(play.steps_of(Event::Lap { lap: 1, steps: passed[3] as u32 }), [passed[3]]);
    assert_eq!(play.game.race.lap(), 2);
}

#[test]
fn crossing_the_line_backwards_and_again_earns_nothing() {
    let mut play = Play::<Racer>::new(0);
    play.game.car.heading = std::f32::consts::PI;
    play.hold(&[Throttle], 120);
    assert!(play.game.race.metres_lost() > 30.0);
    assert_eq!(play.game.race.distance, 0.0);

    play.pilot(8, 60);
    assert!((10.0..200.0).contains(&play.game.race.distance), "{:?}", play.game.race);
    assert_eq!(play.game.race.checkpoints, 0);
}

#[test]
fn grass_is_slow_even_with_a_boost() {
    let mut play = Play::<Racer>::new(0);
    play.game.car.position.y = 9.0;
    play.hold(&[Throttle], 120).hold(&[Throttle, Boost], 50);
    assert!(play.game.car.speed() < 9.0);
    assert_eq!(play.steps_of(Event::OffTrack), [1]);
}

#[test]
fn the_barrier_closes_the_infield() {
    let mut play = Play::<Racer>::new(0);
    play.game.car.heading = std::f32::consts::FRAC_PI_2;
    assert!(play.hold(&[Throttle, Boost], 300).game.car.position.y < 13.0);
}

#[test]
fn a_boost_is_faster_and_waits_for_its_cooldown() {
    let speed = |held: &[Action]| Play::<Racer>::new(0).hold(held, 50).game.car.speed();
    assert!(speed(&[Throttle, Boost]) > speed(&[Throttle]) + 10.0);
    assert_eq!(Play::<Racer>::new(0).hold(&[Boost], 400).steps_of(Event::Boost), [1, 361]);
}

#[test]
fn a_new_config_shortens_a_running_cooldown() {
    let mut play = Play::<Racer>::new(0);
    let mut config = default_config::<Racer>();
    config.boost.cooldown_ms = 1000;
    play.hold(&[Boost], 1).game.reconfigure(&config);
    assert_eq!(play.hold(&[Boost], 130).steps_of(Event::Boost), [1, 61, 121]);
}

#[test]
fn a_top_speed_of_zero_is_refused() {
    let mut config = default_config::<Racer>();
    config.top_speed = 0.0;
    let message = Racer::check(&config).unwrap_err().to_string();
    assert_eq!(message, "top_speed: must be from 5 to 150, not 0");
}
