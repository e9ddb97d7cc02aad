use std::collections::BTreeMap;

use serde::Serialize;
use tickscope_engine::Countdown;
use tickscope_fixtures::world::{Coin, Mode, world};
use tickscope_format::tree::{GroupKind, tree_of};

use super::*;

fn changes(a: impl Serialize, b: impl Serialize, limit: usize) -> Vec<String> {
    let text = |side: Option<Value>| side.map_or("-".into(), |value| value.to_string());
    let found = differences(&tree_of(&a).unwrap(), &tree_of(&b).unwrap(), limit).into_iter();
    found.map(|Difference { path, a, b }| format!("{path}: {} > {}", text(a), text(b))).collect()
}

#[test]
fn ten_thousand_entities_are_compared() {
    let coins = |ids: std::ops::Range<u32>| -> BTreeMap<_, _> {
        ids.map(|id| (id, Coin { life: Countdown::new(id) })).collect()
    };
    let (a, b) = (coins(0..10_000), coins(1..10_001));
    assert_eq!(
        changes(&a, &b, 9),
        ["[0]: (life: 0 of 0 left) > -", "[10000]: - > (life: 10000 of 10000 left)"]
    );
}

#[test]
fn differences_are_the_leaves_that_changed() {
    let mut later = world();
    later.player.position.0 = 0.2;
    later.player.dash.advance(1);
    later.modes[0] = Mode::Idle;
    later.modes.pop();
    let expected = [
        "player.position[0]: 0.1 > 0.2",
        "player.dash: 6 of 6 left > 5 of 6 left",
        "modes[0]: None > Idle",
        "modes[2]: Lap(2, \"x\") > -",
    ];
    assert_eq!(changes(world(), &later, 9), expected);
    assert_eq!(changes(world(), &later, 2), expected[..2]);
    assert_eq!(changes((0.0, f32::NAN), (-0.0, -f32::NAN), 9), ["[0]: 0.0 > -0.0"]);
}

#[test]
fn a_map_in_another_order_differs_as_a_whole() {
    let map = |pairs: [(u8, u8); 2]| {
        [serde_json::Value::from_iter(pairs.map(|(key, value)| (key.to_string(), value)))]
    };
    let a = map([(1, 1), (2, 2)]);
    assert_eq!(changes(&a, map([(2, 2), (1, 1)]), 9), ["[0]: {1: 1, 2: 2} > {2: 2, 1: 1}"]);
    assert_eq!(changes(&a, map([(2, 5), (1, 1)]), 9), ["[0][2]: 2 > 5"]);
}

#[test]
fn none_inside_some_differs_from_none() {
    assert_eq!(changes([None::<Option<u8>>], [Some(None::<u8>)], 9), ["[0]: None > Some(None)"]);
}

#[test]
fn the_deepest_trees_can_be_compared() {
    let nested = |leaf| {
        (0..1024).fold(Value::Int(leaf), |inner, _| {
            let children = vec![(Key::Index(0), inner)];
            Value::Group(Group { kind: GroupKind::List, variant: None, children })
        })
    };
    assert_eq!(differences(&nested(1), &nested(2), 9)[0].path.0.len(), 1024);
}
