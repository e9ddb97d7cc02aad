use tickscope_fixtures::{scripted, toy};

use super::*;
use crate::schedule::Schedule;

fn counts(kind: ClockKind, cap: u32, backlog: bool, frames_ms: &[u64]) -> Vec<(u32, u64)> {
    let mut clock = FrameClock::new(ClockChoice { kind, cap: NonZeroU32::new(cap), backlog }, 10);
    let dues = frames_ms.iter().map(|&ms| clock.advance(Duration::from_millis(ms)));
    dues.map(|due| (due.steps, due.dropped)).collect()
}

#[test]
fn a_cap_stops_the_spiral_after_a_stall() {
    assert_eq!(counts(ClockKind::Exact, 5, false, &[10_000, 100, 100]), [(5, 95), (1, 0), (1, 0)]);
    assert_eq!(counts(ClockKind::Float, 5, false, &[10_050, 100, 100]), [(5, 95), (1, 0), (1, 0)]);
}

#[test]
fn a_backlog_is_worked_off_at_the_cap() {
    for kind in [ClockKind::Exact, ClockKind::Float] {
        assert_eq!(counts(kind, 5, true, &[1050, 100, 100, 100]), [(5, 0), (5, 0), (2, 0), (1, 0)]);
    }
}

#[test]
fn the_loop_clock_begins_with_a_step_and_drops_none() {
    assert_eq!(counts(ClockKind::Loop, 0, false, &[100, 100, 50]), [(2, 0), (1, 0), (0, 0)]);
    assert_eq!(counts(ClockKind::Loop, 5, false, &[1000, 100, 100]), [(5, 0), (5, 0), (3, 0)]);
}

#[test]
fn the_float_clock_drifts_and_the_exact_one_does_not() {
    let steps_in_ten_minutes = |kind| {
        let mut clock = FrameClock::new(ClockChoice { kind, ..ClockChoice::default() }, 60);
        let frames = (0..144 * 600).map(|frame| Schedule::rate(144).frame_ns(frame));
        let steps: u32 = frames.map(|ns| clock.advance(Duration::from_nanos(ns)).steps).sum();
        f64::from(steps) + f64::from(clock.alpha())
    };
    assert_eq!(steps_in_ten_minutes(ClockKind::Exact), 36_000.0);
    let drift = (steps_in_ten_minutes(ClockKind::Float) - 36_000.0).abs();
    assert!(drift > 1e-4 && drift < 1.0, "{drift}");
}

#[test]
fn a_backlog_waits_while_the_game_is_paused() {
    let script = "Clock(kind: Exact, cap: 2, backlog: true), FrameMs(100), Cover, Frames(3)";
    assert_eq!(scripted(toy(), "60", script).1.lanes.steps(), 2);
}
