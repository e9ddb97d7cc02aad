//! From the edges of frames to the input of steps.

use tickscope::engine::{ActionSet, FrameInput, TickDriver, TickInput, TickSim};

use crate::support::{
    Action::{A, B, C},
    TestDriver, frame,
};

#[track_caller]
fn check(frames: &str, steps: &str) {
    let mut rig = TestDriver::default();
    rig.play(frames);
    assert_eq!(rig.seen(), steps, "after {frames}");
}

#[test]
fn a_press_waits_for_a_step_and_reaches_only_one() {
    check("0: +A -A | 1: | 1: | 1:", "+A | -A | .");
    check("0: +A {A} | 0: {A} | 2: {A}", "+A {A} | {A}");
}

#[test]
fn a_release_never_shares_a_step_with_its_own_press() {
    check("3: +A -A", "+A | -A | .");
}

#[test]
fn a_release_shares_a_step_with_the_next_press() {
    check("0: +A -A +A -A | 4:", "+A | -A +A | -A | .");
    check("1: +A {A} | 0: -A +A {A} | 1: {A}", "+A {A} | -A +A {A}");
}

#[test]
fn one_action_does_not_wait_behind_another() {
    check("0: +A -A +A -A +B {B} | 2: {B}", "+A +B {B} | -A +A {B}");
}

#[test]
fn a_press_of_what_is_down_is_ignored() {
    check("1: +A {A} | 1: +A {A} | 1: -A", "+A {A} | {A} | -A");
    check("3: +A +A -A", "+A | -A | .");
    check("1: {A} | 1: +A {A}", "{A} | {A}");
}

#[test]
fn being_held_makes_no_press_and_earns_no_release() {
    check("1: {A} | 1: -A", "{A} | .");
}

#[test]
fn a_missing_release_is_supplied() {
    check("1: +A {A} | 2:", "+A {A} | -A | .");
    check("3: +A", "+A | -A | .");
}

#[test]
fn clear_drops_what_waits_but_still_closes_a_press_that_a_step_had() {
    check("1: +A {A} | 0: +B {A B} | clear | 2:", "+A {A} | -A | .");
    check("1: +A {A} | 0: -A | clear | 2: +A -A", "+A {A} | -A +A | -A");
    check("1: +A {A} | clear | 1: {A} | 1: -A", "+A {A} | {A} | -A");
}

#[test]
fn clear_forgets_what_was_down() {
    check("1: +A {A} | clear | 1: +A {A}", "+A {A} | -A +A {A}");
}

#[test]
fn a_resumed_frame_clears_first_and_keeps_its_own_edges() {
    check("0: +A -A | 1: resumed", ".");
    check("0: +A -A | 1: resumed +B {B}", "+B {B}");
}

#[test]
fn a_step_lists_its_presses_in_the_order_they_were_read() {
    assert_eq!(
        TestDriver::default().play("0: +C {C} | 1: +A +B {A B C}"),
        [(1, C), (1, A), (1, B)]
    );
}

#[test]
fn the_driver_runs_as_many_steps_as_it_is_told() {
    let mut rig = TestDriver::default();
    rig.update(&FrameInput::new(10_000).with_dt(0.001));
    assert_eq!((rig.sim.seen.len(), rig.driver.steps()), (10_000, 10_000));
}

#[test]
fn a_frame_gives_back_what_it_was_built_from() {
    let frame = frame("3: resumed +B -C +A {A B}").with_dt(0.05);
    assert_eq!((frame.ticks(), frame.dt(), frame.resumed()), (3, 0.05, true));
    assert_eq!([frame.presses(), frame.releases(), frame.held()], [&[B, A][..], &[C], &[A, B]]);
}

/// One of a set of `N` actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct OneOf<const N: usize>(usize);

impl<const N: usize> ActionSet for OneOf<N> {
    const ALL: &'static [Self] = &{
        let mut all = [Self(0); N];
        let mut index = 0;
        while index < N {
            all[index] = Self(index);
            index += 1;
        }
        all
    };

    fn name(self) -> &'static str {
        "one of many"
    }
}

/// Sends each step's input as its event.
struct Mirror;

impl TickSim for Mirror {
    type Event = TickInput;

    fn step(&mut self, input: &TickInput) -> Vec<TickInput> {
        vec![input.clone()]
    }
}

#[test]
fn each_of_sixty_four_actions_is_told_apart() {
    let mut driver = TickDriver::new();
    for &action in OneOf::<64>::ALL {
        let down = FrameInput::new(1).with_press(action).with_held(&[action]);
        let (_, down) = driver.update(&mut Mirror, &down).remove(0);
        let (_, up) = driver.update(&mut Mirror, &FrameInput::new(1)).remove(0);
        for &other in OneOf::<64>::ALL {
            let seen = [down.pressed(other), down.held(other), up.released(other)];
            assert_eq!(seen, [other == action; 3], "{other:?} when {action:?} is tapped");
        }
    }
}

#[test]
#[should_panic(expected = "at most 64 actions, not 65")]
fn a_sixty_fifth_action_names_the_limit() {
    TickDriver::new().update(&mut Mirror, &FrameInput::new(1).with_press(OneOf::<65>(0)));
}

#[test]
#[should_panic(expected = "OneOf(7) is missing from ActionSet::ALL")]
fn an_unlisted_action_is_named() {
    TickInput::default().held(OneOf::<2>(7));
}
