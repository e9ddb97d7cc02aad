//! `Countdown`, `Every`, and milliseconds.

use tickscope::engine::{
    Countdown, Every, ms_from_steps, ms_from_steps_at, steps_from_ms, steps_from_ms_at,
};

#[test]
fn milliseconds_round_up_to_steps() {
    let steps = [0, 1, 16, 17, 50, 1000, u32::MAX].map(steps_from_ms);
    assert_eq!(steps, [0, 1, 1, 2, 3, 60, 257_698_038]);
}

#[test]
fn steps_round_down_to_milliseconds() {
    assert_eq!([1, 2, 3, 60, u32::MAX].map(ms_from_steps), [16, 33, 50, 1000, 71_582_788_250]);
}

#[test]
fn conversions_work_at_any_rate() {
    let rates = [0, 1, 30, 50, 144, 1000, u32::MAX];
    assert_eq!(rates.map(|rate| steps_from_ms_at(1010, rate)), [2, 2, 31, 51, 146, 1010, u32::MAX]);
    assert_eq!(rates.map(|rate| ms_from_steps_at(7, rate)), [7000, 7000, 233, 140, 48, 7, 0]);
    for (rate, steps) in (1..=1000).flat_map(|rate| [0, 1, 7, 9999].map(|steps| (rate, steps))) {
        assert_eq!(steps_from_ms_at(ms_from_steps_at(steps, rate) as u32, rate), steps);
    }
}

#[test]
fn a_countdown_runs_out_and_restarts() {
    let mut timer = Countdown::new(5);
    assert!(!timer.advance(2));
    assert_eq!((timer.ready(), timer.remaining(), timer.elapsed()), (false, 3, 2));
    assert!(timer.advance(9));
    assert_eq!((timer.ready(), timer.remaining(), timer.length()), (true, 0, 5));
    assert_eq!(timer, Countdown::new_ready(5));
    timer.restart();
    assert_eq!(timer, Countdown { length: 5, left: 5 });
}

#[test]
fn a_countdown_of_no_length_never_fires() {
    let mut timer = Countdown::new(0);
    assert!(timer.ready() && !timer.advance(1));
}

#[test]
fn a_countdown_fires_once_however_long_the_pause_after_it() {
    let mut timer = Countdown::new(1);
    assert!(timer.advance(1));
    assert!((0..100).all(|_| !timer.advance(0)));
    assert!(!timer.advance(1));
}

#[test]
fn a_countdown_loaded_past_its_length_counts_what_is_left() {
    let mut timer: Countdown = ron::from_str("(length: 2, left: 9)").unwrap();
    assert_eq!(timer.elapsed(), 0);
    assert!(!timer.advance(8));
    assert!(timer.advance(1));
}

#[test]
fn a_five_minute_timer_does_not_drift() {
    let mut timer = Countdown::new(steps_from_ms(300_000));
    assert_eq!((1..20_000).find(|_| timer.advance(1)), Some(18_000));
}

#[test]
fn every_first_fires_after_a_whole_period() {
    let mut timer = Every::new(8);
    let firings: Vec<_> = (1..=11).filter(|_| timer.advance(1) == 1).collect();
    assert_eq!((firings, timer.until_next()), (vec![8], 5));
    timer.reset();
    assert_eq!(timer.until_next(), 8);
}

#[test]
fn every_drops_no_repeats_in_a_long_advance() {
    let mut timer = Every::new(3);
    assert_eq!((timer.advance(10), timer.until_next()), (3, 2));
}

#[test]
fn every_loaded_overdue_catches_up() {
    let mut timer: Every = ron::from_str("(period: 3, since: 10)").unwrap();
    assert_eq!(timer.until_next(), 1);
    assert_eq!((timer.advance(0), timer.since), (3, 1));
}

#[test]
fn a_period_of_zero_counts_as_one_and_firings_saturate() {
    let mut timer = Every { period: 0, since: u32::MAX };
    assert_eq!((timer.period(), timer.advance(u32::MAX), timer.until_next()), (1, u32::MAX, 1));
}
