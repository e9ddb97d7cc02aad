//! The game loop, on a time that moves only when it is told to.

use std::{cell::Cell, time::Duration};

use tickscope::engine::{
    Clock,
    Tick::{self, Update},
    TimeSource,
};

use crate::support::nonzero;

#[derive(Default)]
struct FakeTime {
    now: Cell<Duration>,
    sleeps: Cell<u32>,
    /// How much too long each sleep lasts.
    oversleep: Duration,
}

impl FakeTime {
    fn clock(&self, rate: u32) -> Clock<&Self> {
        Clock::with_time_source(nonzero(rate), self)
    }

    fn pass_ms(&self, ms: u64) {
        self.now.update(|now| now + Duration::from_millis(ms));
    }

    /// The milliseconds at which the next `count` renders come.
    fn renders(&self, clock: &mut Clock<&Self>, count: usize) -> Vec<u128> {
        let renders = clock.filter(|&tick| tick != Update);
        renders.take(count).map(|_| self.now.get().as_millis()).collect()
    }
}

impl TimeSource for &FakeTime {
    fn now(&mut self) -> Duration {
        self.now.get()
    }

    fn sleep(&mut self, duration: Duration) {
        assert!(!duration.is_zero(), "a sleep of no time is a busy loop");
        self.sleeps.update(|sleeps| sleeps + 1);
        self.now.update(|now| now + duration + self.oversleep);
    }
}

fn render(interpolation: f32) -> Tick {
    Tick::Render { interpolation }
}

fn next<const N: usize>(clock: &mut Clock<&FakeTime>) -> [Tick; N] {
    std::array::from_fn(|_| clock.next().unwrap())
}

#[test]
fn it_starts_with_one_update_however_long_loading_took() {
    let time = FakeTime::default();
    let mut clock = time.clock(10);
    time.pass_ms(5000);
    assert_eq!(next(&mut clock), [Update, render(0.0), render(0.0)]);
    assert_eq!(time.sleeps.get(), 0);
}

#[test]
fn due_updates_come_before_the_render() {
    let time = FakeTime::default();
    let mut clock = time.clock(10);
    clock.next();
    time.pass_ms(325);
    assert_eq!(next(&mut clock), [Update, Update, Update, render(0.25)]);

    time.pass_ms(100_000);
    assert_eq!(clock.take_while(|&tick| tick == Update).count(), 1000);
}

#[test]
fn the_update_cap_forces_a_render_and_keeps_the_backlog() {
    let time = FakeTime::default();
    let mut clock = time.clock(10).max_updates_per_frame(2);
    assert_eq!(next(&mut clock), [Update, render(0.0)]);
    time.pass_ms(350);
    assert_eq!(next(&mut clock), [Update, Update, render(1.0), Update, render(0.5)]);
}

#[test]
fn a_cap_of_zero_still_updates() {
    let time = FakeTime::default();
    assert_eq!(next(&mut time.clock(10).max_updates_per_frame(0)), [Update, render(0.0)]);
}

#[test]
fn a_frame_limit_sleeps_once_for_each_deadline() {
    let time = FakeTime::default();
    let mut clock = time.clock(10).max_frame_rate(nonzero(4));
    assert_eq!(next(&mut clock), [Update, render(0.0), Update, Update, render(0.5)]);
    assert_eq!((time.now.get().as_millis(), time.sleeps.get()), (250, 3));
}

#[test]
fn oversleeping_does_not_move_the_grid() {
    let time = FakeTime { oversleep: Duration::from_millis(2), ..FakeTime::default() };
    let mut clock = time.clock(60).max_frame_rate(nonzero(60));
    assert_eq!(time.renders(&mut clock, 3601).last(), Some(&60_002));
}

#[test]
fn missed_frames_are_skipped_rather_than_rushed() {
    let time = FakeTime::default();
    let mut clock = time.clock(10).max_frame_rate(nonzero(20));
    assert_eq!(time.renders(&mut clock, 2), [0, 50]);
    time.pass_ms(420);
    assert_eq!(time.renders(&mut clock, 3), [470, 500, 550]);
}
