//! Which events are delivered, before and after the two rewinds.

use crate::support::{
    Action::{A, B},
    TestDriver,
};

/// A tap of A in steps 1 and 5.
fn after_two_taps() -> TestDriver {
    let mut rig = TestDriver::default();
    assert_eq!(rig.play("1: +A -A | 1: | 1: | 1: | 1: +A -A"), [(1, A), (5, A)]);
    rig
}

fn counts(rig: &TestDriver) -> (u64, u64) {
    (rig.driver.steps(), rig.driver.handed())
}

#[test]
fn a_step_without_events_counts_as_delivered() {
    let mut rig = TestDriver::default();
    rig.play("3:");
    assert_eq!(counts(&rig), (3, 3));
}

#[test]
fn steps_that_run_again_deliver_nothing() {
    let mut rig = after_two_taps();
    rig.driver.rewind_to(2);
    assert_eq!(counts(&rig), (2, 5));
    assert_eq!(rig.play("1: | 1: | 1: +A -A | 1: +A -A"), [(6, A)]);
    assert_eq!(rig.sim.seen.len(), 9);
}

#[test]
fn forgetting_delivers_them_again() {
    let mut rig = after_two_taps();
    rig.driver.rewind_and_forget(2);
    assert_eq!(counts(&rig), (2, 2));
    assert_eq!(rig.play("1: +B -B | 1: | 1: +A -A"), [(3, B), (5, A)]);
}

#[test]
fn a_step_that_is_not_in_the_past_changes_nothing() {
    let mut rig = after_two_taps();
    rig.driver.rewind_to(2);
    for step in [2, 3, u64::MAX] {
        rig.driver.rewind_to(step);
        rig.driver.rewind_and_forget(step);
        assert_eq!(counts(&rig), (2, 5));
    }
}

#[test]
fn queued_edges_outlive_a_rewind() {
    let mut rig = TestDriver::default();
    rig.play("2: | 0: +A -A");
    rig.driver.rewind_to(0);
    rig.play("2:");
    assert_eq!(rig.seen(), ". | . | +A | -A");
}
