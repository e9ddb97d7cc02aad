//! From keys to actions.

use tickscope::engine::InputCollector;

use crate::support::{
    Action::{self, A, B},
    TestDriver,
};

/// `a` and `z` both do A, `b` does B, and `x` does both.
fn keyboard() -> InputCollector<char, Action> {
    InputCollector::new([('a', A), ('z', A), ('b', B), ('x', A), ('x', B), ('a', A)])
}

/// What the steps see of key events, with one step for each `|`-separated part. `+a` is a key
/// going down, `-a` coming up, `~a` repeating, and `blur` is the loss of focus.
fn seen(script: &str) -> String {
    let (mut keys, mut rig) = (keyboard(), TestDriver::default());
    for part in script.split('|') {
        for word in part.split_whitespace() {
            match word.chars().collect::<Vec<_>>()[..] {
                ['+', key] => keys.key_down(key),
                ['-', key] => keys.key_up(key),
                ['~', key] => keys.key_repeat(key),
                _ if word == "blur" => keys.focus_lost(),
                _ => panic!("{word} is no key event"),
            }
        }
        rig.update(&keys.frame(1));
    }
    rig.seen()
}

#[test]
fn repeats_are_dropped() {
    assert_eq!(seen("+a | +a | ~a | -a |"), "+A {A} | {A} | {A} | -A | .");
}

#[test]
fn two_keys_on_one_action_make_one_press_and_one_release() {
    assert_eq!(
        seen("+a | | +z | | -a | | | -z"),
        "+A {A} | {A} | {A} | {A} | {A} | {A} | {A} | -A"
    );
}

#[test]
fn one_key_can_do_two_actions() {
    assert_eq!(seen("+x | +b | -x"), "+A +B {A B} | {A B} | -A {B}");
}

#[test]
fn unbound_keys_and_stray_key_ups_do_nothing() {
    assert_eq!(seen("+q | -a | -q"), ". | . | .");
}

#[test]
fn losing_focus_releases_once_and_regaining_it_presses_nothing() {
    let steps = seen("+a +z +b | blur | ~a | -a | +a");
    assert_eq!(steps, "+A +B {A B} | -A -B | . | . | +A {A}");
}

#[test]
fn a_frame_lists_only_the_edges_that_count() {
    let mut keys = keyboard();
    for key in ['a', 'a', 'z'] {
        keys.key_down(key);
    }
    keys.key_up('a');
    let frame = keys.frame(1);
    assert_eq!([frame.presses(), frame.releases(), frame.held()], [&[A][..], &[], &[A]]);
}

#[test]
fn a_tap_from_no_key_runs_no_step_and_leaves_other_keys_down() {
    let (mut keys, mut rig) = (keyboard(), TestDriver::default());
    keys.key_down('b');
    rig.update(&keys.tap(A));
    assert_eq!(rig.driver.steps(), 0);
    rig.update(&keys.frame(3));
    assert_eq!(rig.seen(), "+A +B {B} | -A {B} | {B}");
}

#[test]
fn a_tap_of_a_held_action_presses_again_and_leaves_it_down() {
    let (mut keys, mut rig) = (keyboard(), TestDriver::default());
    keys.key_down('a');
    rig.update(&keys.frame(1));
    rig.update(&keys.tap(A));
    rig.update(&keys.frame(2));
    keys.key_up('a');
    rig.update(&keys.frame(1));
    assert_eq!(rig.seen(), "+A {A} | -A +A {A} | {A} | -A");
}
