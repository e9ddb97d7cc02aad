//! A limit is enforced before the memory is spent.

use serde::Serialize;
use tickscope::{
    actions,
    engine::{TickInput, TickSim},
    open_trace,
    sim::Game,
    testing,
};

use crate::support::Scratch;

const MAX_FIELDS: usize = 4_000_000;
/// A tree of that many fields takes ten times this.
const ROOM: u64 = 40 << 20;

#[test]
fn a_document_with_too_large_a_state_is_refused_unbuilt() {
    let scratch = Scratch::new();
    let half = format!("[{}]", "0,".repeat(MAX_FIELDS / 2));
    for text in [
        format!(r#"{{"state": {{"a": {half}, "b": {half}}}}}"#),
        format!("{{\n\"steps\": [[{half}, {half}]]}}"),
        format!("[\n[{half}, {half}]]"),
    ] {
        scratch.write("run.json", text);
        let mut message = String::new();
        let spent = allocation_counter::measure(|| {
            message = open_trace(scratch.path("run.json")).unwrap_err().to_string();
        });
        assert!(message.contains("at most 4 million fields"), "{message}");
        assert!(spent.bytes_max < ROOM, "{spent:?}");
    }
}

#[test]
fn the_steps_of_a_document_are_built_one_at_a_time() {
    let scratch = Scratch::new();
    let step = format!(r#"{{"cells": [{}]}},"#, "0,".repeat(20));
    scratch.write("run.json", format!("{{\n\"steps\": [{}]}}", step.repeat(20_000)));
    let spent = allocation_counter::measure(|| _ = open_trace(scratch.path("run.json")).unwrap());
    assert!(spent.bytes_max < ROOM / 2, "{spent:?}");
}

actions! {
    enum Action { Wait }
}

#[derive(Clone, Serialize)]
struct Terrain {
    cells: Vec<u8>,
}

impl TickSim for Terrain {
    type Event = ();

    fn step(&mut self, _: &TickInput) -> Vec<()> {
        Vec::new()
    }
}

impl Game for Terrain {
    type Action = Action;
    type Config = ();
    const NAME: &'static str = "terrain";

    fn start(_: &(), _: u64) -> Self {
        Self { cells: vec![0; MAX_FIELDS] }
    }
}

#[test]
fn a_game_with_too_large_a_state_plays_without_a_tree() {
    let scratch = Scratch::new();
    scratch.write("wait.ron", "(script: [Until(1)])");
    let play = || testing::assert_scenario::<Terrain>(scratch.path("wait.ron"));
    let spent = allocation_counter::measure(play);
    assert!(spent.bytes_max < ROOM, "{spent:?}");
}
