use tickscope_format::{entry::Control, game::ActionIndex};
use tickscope_run::edit::{Edit, PressAt};

use super::{played, steps_saw};

const HIT: Control = Control { seat: 0, action: ActionIndex(0) };
const HOLD_2_TO_4: &str = r#"Until(1), Press("Hit"), Until(3), Release("Hit"), Until(6)"#;

fn edited(script: &str, edit: Edit) -> Vec<String> {
    steps_saw(&edit.apply(&played("60", script)).unwrap())
}

#[test]
fn a_press_is_added() {
    let add = |frames| edited("Until(4)", Edit::Add { control: HIT, frames });
    assert_eq!(add(2..=2), [".", "+Hit", "-Hit", "."]);
    assert_eq!(add(1..=3), ["+Hit {Hit}", "{Hit}", "-Hit", "."]);
}

#[test]
fn a_press_added_inside_a_hold_is_a_new_press() {
    let steps = edited(HOLD_2_TO_4, Edit::Add { control: HIT, frames: 3..=3 });
    assert_eq!(steps, [".", "+Hit {Hit}", "-Hit +Hit {Hit}", "-Hit", ".", "."]);
}

#[test]
fn a_press_moves_with_its_release() {
    let press = PressAt { frame: 2, place: 0 };
    let moved = |to| edited(HOLD_2_TO_4, Edit::Move { control: HIT, press, to });
    assert_eq!(moved(1), ["+Hit {Hit}", "{Hit}", "-Hit", ".", ".", "."]);
    assert_eq!(moved(4), [".", ".", ".", "+Hit {Hit}", "{Hit}", "-Hit"]);
    // Its release would be past the end, so it stays down.
    assert_eq!(moved(6), [".", ".", ".", ".", ".", "+Hit {Hit}"]);
}

#[test]
fn a_release_moves_without_its_press() {
    let press = PressAt { frame: 2, place: 0 };
    let held = |to| edited(HOLD_2_TO_4, Edit::Hold { control: HIT, press, frames: 2..=to });
    assert_eq!(held(2), [".", "+Hit", "-Hit", ".", ".", "."]);
    assert_eq!(held(5), [".", "+Hit {Hit}", "{Hit}", "{Hit}", "-Hit", "."]);
}

#[test]
fn removing_or_moving_one_of_two_taps_leaves_the_other() {
    let script = r#"Tap("Hit"), Tap("Trap"), Tap("Hit"), Until(4)"#;
    let press = PressAt { frame: 1, place: 4 };
    assert_eq!(
        edited(script, Edit::Remove { control: HIT, press }),
        ["+Hit +Trap", "-Hit -Trap", ".", "."]
    );
    assert_eq!(
        edited(script, Edit::Move { control: HIT, press, to: 3 }),
        ["+Hit +Trap", "-Hit -Trap", "+Hit", "-Hit"]
    );
}

#[test]
fn a_tap_moved_onto_another_does_not_replace_it() {
    let script = r#"Tap("Hit"), Until(1), Tap("Hit"), Until(4)"#;
    let steps =
        edited(script, Edit::Move { control: HIT, press: PressAt { frame: 2, place: 0 }, to: 1 });
    assert_eq!(steps, ["+Hit", "-Hit +Hit", "-Hit", "."]);
}
