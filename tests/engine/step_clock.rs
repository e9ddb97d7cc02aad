//! The exact clock.

use std::time::Duration;

use tickscope::engine::{Due, StepClock};

use crate::support::nonzero;

fn clock(rate: u32) -> StepClock {
    StepClock::new(nonzero(rate))
}

fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

#[test]
fn fifty_milliseconds_are_exactly_three_steps() {
    let mut clock = clock(60);
    assert_eq!((clock.advance(ms(50)), clock.alpha()), (Due { steps: 3, dropped: 0 }, 0.0));
}

#[test]
fn uneven_frames_never_drift() {
    let mut clock = clock(60);
    for _second in 0..3600 {
        let frames = [16, 17, 17].into_iter().cycle().take(60);
        assert_eq!(frames.map(|length| clock.advance(ms(length)).steps).sum::<u32>(), 60);
    }
    assert_eq!(clock.alpha(), 0.0);
}

#[test]
fn steps_over_the_cap_are_dropped_and_counted() {
    let mut clock = clock(60);
    assert_eq!(clock.advance(ms(600_000)), Due { steps: 4, dropped: 35_996 });
    assert_eq!(clock.advance(ms(1)), Due::default());
}

#[test]
fn dropping_steps_keeps_the_fraction() {
    let mut clock = clock(10);
    assert_eq!((clock.advance(ms(1025)), clock.alpha()), (Due { steps: 4, dropped: 6 }, 0.25));
}

#[test]
fn a_stall_starts_no_spiral() {
    let mut clock = clock(10).max_steps_per_frame(Some(nonzero(5)));
    let due = [10_000, 100, 100].map(|length| clock.advance(ms(length)));
    assert_eq!(due.map(|due| (due.steps, due.dropped)), [(5, 95), (1, 0), (1, 0)]);
}

#[test]
fn a_kept_backlog_is_paid_off_at_the_cap() {
    let mut clock = clock(10).keep_backlog(true);
    let due = [1000, 0, 100, 100].map(|length| clock.advance(ms(length)));
    assert_eq!(due.map(|due| (due.steps, due.dropped)), [(4, 0), (4, 0), (3, 0), (1, 0)]);
}

#[test]
fn without_a_cap_every_step_runs() {
    let due = clock(60).max_steps_per_frame(None).advance(ms(600_000));
    assert_eq!(due, Due { steps: 36_000, dropped: 0 });
}

#[test]
fn reset_forgets_the_fraction_and_the_backlog() {
    let mut clock = clock(10).keep_backlog(true);
    clock.advance(ms(1050));
    clock.reset();
    assert_eq!((clock.advance(ms(50)).steps, clock.alpha()), (0, 0.5));
}

#[test]
fn alpha_stays_below_one_a_nanosecond_before_a_step() {
    let mut clock = clock(1);
    assert_eq!(clock.advance(Duration::from_nanos(999_999_999)).steps, 0);
    assert!((0.999..1.0).contains(&clock.alpha()));
}

#[test]
fn the_longest_frame_at_the_highest_rate_saturates() {
    let due = clock(u32::MAX).max_steps_per_frame(None).advance(Duration::MAX);
    assert_eq!(due, Due { steps: u32::MAX, dropped: u64::MAX });
}
