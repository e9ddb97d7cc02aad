//! Recording steps, and replaying them.

use tickscope::engine::{TickDriver, TickRecord};

use crate::support::{
    Action::{A, B},
    Echo, TestDriver,
};

fn recorded(script: &str) -> TestDriver {
    let mut rig = TestDriver {
        driver: TickDriver::new().recording(TickRecord::new(7)),
        ..TestDriver::default()
    };
    rig.play(script);
    rig
}

fn record(rig: &TestDriver) -> &TickRecord {
    rig.driver.record().unwrap()
}

/// What the steps of a replay see.
fn replayed(rig: &TestDriver) -> String {
    let mut replay = TestDriver::default();
    record(rig).replay(&mut replay.sim);
    replay.seen()
}

#[test]
fn a_replay_sees_the_same_input_and_sends_the_same_events() {
    let rig = recorded("0: +A -A | 3: | 2: +B {B}");
    assert_eq!((record(&rig).seed(), record(&rig).len()), (7, 5));
    assert_eq!(replayed(&rig), "+A | -A | . | +B {B} | {B}");
    assert_eq!(record(&rig).replay(&mut Echo::default()), [(1, A), (4, B)]);
}

#[test]
fn equal_neighbours_are_stored_once() {
    let size = |script| ron::to_string(record(&recorded(script))).unwrap().len();
    assert_eq!(size("1000: {A} | 8000: {A}"), size("1000: {A}"));
}

#[test]
fn a_rewind_leaves_the_record_of_a_shorter_run() {
    let frames = ["1:", "1:", "1: +A {A}", "1: {A}", "1: {A}", "1: -A"];
    for step in 0..frames.len() {
        let mut rig = recorded(&frames.join("|"));
        rig.driver.rewind_to(step as u64);
        let shorter = recorded(&[&["0:"], &frames[..step]].concat().join("|"));
        assert_eq!(record(&rig), record(&shorter), "step {step}");
    }
}

#[test]
fn a_record_that_began_late_is_cut_to_match() {
    let mut rig = TestDriver::default();
    rig.play("10:");
    rig.driver = rig.driver.recording(TickRecord::new(0));
    rig.play("5: +A -A");
    rig.driver.rewind_to(12);
    assert_eq!(replayed(&rig), "+A | -A");

    rig.driver.rewind_and_forget(4);
    assert!(record(&rig).is_empty());
    rig.play("1: +B {B}");
    assert_eq!(replayed(&rig), "+B {B}");
}

#[test]
fn taking_the_record_stops_recording() {
    let mut rig = recorded("3:");
    assert_eq!(rig.driver.take_record().map(|record| record.len()), Some(3));
    rig.play("1:");
    assert_eq!(rig.driver.record(), None);
}

#[test]
fn a_record_survives_a_save() {
    let rig = recorded("2: +B +A {A B} | 3:");
    let text = ron::to_string(record(&rig)).unwrap();
    assert_eq!(&ron::from_str::<TickRecord>(&text).unwrap(), record(&rig));
}

#[test]
fn a_saved_record_whose_steps_do_not_rise_is_refused() {
    for [first, second] in [[5, 2], [5, 5], [0, 1]] {
        let stretches =
            format!("(input: [], last_step: {first}), (input: [], last_step: {second})");
        let loaded = ron::from_str::<TickRecord>(&format!("(seed: 0, stretches: [{stretches}])"));
        assert!(loaded.unwrap_err().to_string().contains("must rise"), "{first}, {second}");
    }
}
