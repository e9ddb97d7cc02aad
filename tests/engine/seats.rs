//! Several players, analog axes, and steps that bypass the queues.

use tickscope::engine::{MAX_AXES, MAX_SEATS, SeatInput, TickDriver, TickInput, TickRecord};

use crate::support::{
    Action::{A, B},
    TestDriver, frame,
};

fn pressing_b() -> SeatInput {
    SeatInput::default().with_press(B).with_held(&[B])
}

#[test]
fn each_seat_has_its_own_queues() {
    let mut rig = TestDriver::default();
    rig.update(&frame("2: +A {A}").with_seat(MAX_SEATS - 1, &frame("0: +A -A")));
    assert_eq!(rig.seen(), "+A {A} | {A}");

    let last_seat = [0, 1].map(|step| rig.sim.seen[step].seat(MAX_SEATS - 1).clone());
    let idle = SeatInput::default;
    assert_eq!(last_seat, [idle().with_press(A), idle().with_release(A)]);
}

#[test]
fn a_seat_that_nobody_took_does_nothing() {
    let input = TickInput::default().with_seat(0, pressing_b());
    assert_eq!([input.seat(1), input.seat(99)], [&SeatInput::default(); 2]);
}

#[test]
fn a_player_who_leaves_lets_go() {
    let mut rig = TestDriver::default();
    rig.update(&frame("1:").with_seat(1, &frame("0: +B {B}")));
    rig.play("1:");
    assert_eq!(rig.sim.seen[1].seat(1), &SeatInput::default().with_release(B));
}

#[test]
fn axes_last_for_the_steps_of_their_frame() {
    let mut rig = TestDriver::default();
    let other = frame("0:").with_axis(MAX_AXES - 1, 7);
    rig.update(&frame("2:").with_axis(0, i16::MIN).with_seat(1, &other));
    rig.play("1:");
    let axes =
        |input: &TickInput| [input.axis(0), input.seat(1).axis(MAX_AXES - 1), input.axis(99)];
    let seen: Vec<_> = rig.sim.seen.iter().map(axes).collect();
    assert_eq!(seen, [[i16::MIN, 7, 0], [i16::MIN, 7, 0], [0, 0, 0]]);
}

#[test]
fn a_whole_step_leaves_the_queues_alone() {
    let mut rig = TestDriver::default();
    rig.play("0: +A -A");
    let whole = TickInput::default().with_seat(0, pressing_b());
    assert_eq!(rig.driver.step(&mut rig.sim, &whole), [(1, B)]);
    rig.play("2:");
    assert_eq!(rig.seen(), "+B {B} | +A | -A");
}

#[test]
fn rollback_puts_a_late_input_into_the_record() {
    let mut rig = TestDriver {
        driver: TickDriver::new().recording(TickRecord::new(0)),
        ..TestDriver::default()
    };
    rig.play("1: | 2: +A -A");
    let mut inputs = rig.sim.seen.clone();
    inputs[1] = inputs[1].clone().with_seat(1, pressing_b());

    rig.driver.rewind_to(1);
    for input in &inputs[1..] {
        assert_eq!(rig.driver.step(&mut rig.sim, input), []);
    }
    assert!(rig.driver.record().unwrap().inputs().eq(&inputs));
}

#[test]
fn an_input_keeps_its_seats_through_a_save() {
    let input = TickInput::default().with_seat(2, pressing_b().with_axis(3, -9));
    assert_eq!(ron::from_str(&ron::to_string(&input).unwrap()), Ok(input));
}

#[test]
fn a_saved_input_with_too_many_seats_is_refused() {
    let text = ron::to_string(&vec![pressing_b(); MAX_SEATS + 1]).unwrap();
    let error = ron::from_str::<TickInput>(&text).unwrap_err().to_string();
    assert!(error.contains("at most 4 seats, not 5"), "{error}");
}

#[test]
#[should_panic(expected = "there are 8 axes, so none is number 8")]
fn an_axis_past_the_limit_names_it() {
    let _ = frame("1:").with_axis(MAX_AXES, 1);
}
