use std::collections::BTreeMap;

use proptest::prelude::*;
use serde::{Serialize, Serializer};
use tickscope_engine::{Countdown, Every};
use tickscope_fixtures::{
    seeded_cases,
    world::{Coin, Mode, world},
};

use super::*;

fn tree(state: impl Serialize) -> Value {
    tree_of(&state).unwrap()
}

fn path(text: &str) -> Path {
    text.parse().unwrap()
}

fn timers(state: impl Serialize) -> Vec<String> {
    let mut found = Vec::new();
    for_each_timer(&state, &mut |path, timer| {
        found.push(format!("{path}: {timer}"));
        std::ops::ControlFlow::Continue(())
    })
    .unwrap();
    found
}

struct Refuses;

impl Serialize for Refuses {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("locked"))
    }
}

/// A map in the order given.
struct Pairs<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Pairs<K, V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[test]
fn a_tree_reads_like_ron() {
    assert_eq!(
        tree(world()).to_string(),
        "(player: (position: [0.1, -2.5], grounded: true, dash: 6 of 6 left), \
         coins: {3: (life: 4 of 9 left)}, names: {\"a]\\\"b\": None, ann: 7}, \
         spawner: 5 of 8 to go, modes: [None, Inside(Chase(speed: -1)), Lap(2, \"x\")])"
    );
    assert_eq!(tree(Countdown::new_ready(3)).to_string(), "0 of 3 left");
    assert_eq!(tree((u128::MAX, i128::MIN)).to_string(), format!("[{}, {}]", u128::MAX, i128::MIN));
    assert_eq!(tree(c"hi").to_string(), "[104, 105]");
}

#[test]
fn timers_are_found_wherever_they_are() {
    assert_eq!(
        timers(world()),
        ["player.dash: 6 of 6 left", "coins[3].life: 4 of 9 left", "spawner: 5 of 8 to go"]
    );
    let timer = Every::new(2);
    assert_eq!(timers(Pairs(vec![((1, -2), [timer])])), ["[(1, -2)][0]: 2 of 2 to go"]);
    assert_eq!(timers(Pairs(vec![(Mode::Idle, timer)])), ["[Idle]: 2 of 2 to go"]);
}

#[test]
fn a_struct_that_only_shares_a_name_is_no_timer() {
    #[derive(Serialize)]
    struct Countdown {
        length: u32,
        left: f32,
    }
    #[derive(Serialize)]
    struct Every {
        period: u32,
    }
    let state = (Countdown { length: 1, left: 0.5 }, Every { period: 2 });
    assert!(timers(&state).is_empty());
    assert_eq!(tree(&state).to_string(), "[(length: 1, left: 0.5), (period: 2)]");
}

#[test]
fn a_path_finds_the_same_part_in_a_state_and_in_its_tree() {
    for (text, expected) in [
        ("player.position[0]", Some("0.1")),
        ("player.position.1", Some("-2.5")),
        ("coins[3]", Some("(life: 4 of 9 left)")),
        ("coins[3].life.left", Some("4")),
        ("spawner.since", Some("3")),
        ("names.ann", Some("7")),
        (r#"names["a]\"b"]"#, Some("None")),
        ("modes[1][0].speed", Some("-1")),
        ("coins[03]", None),
        ("modes[3]", None),
        ("player.grounded.x", None),
        ("player.dash.since", None),
    ] {
        let found = value_at(&world(), &path(text));
        assert_eq!(found.as_ref().map(Value::to_string).as_deref(), expected, "{text}");
    }
    assert_eq!(value_at(&world(), &Path::default()), Some(tree(world())));
    assert_eq!(value_at(&world(), &path("coins[3].life")).unwrap().number(), Some(4.0));
    assert_eq!(value_at(&world(), &path("player.grounded")).unwrap().number(), Some(1.0));
}

#[test]
fn nothing_off_the_path_is_serialized() {
    assert_eq!(value_at(&(Refuses, 5, Refuses), &path("[1]")), Some(Value::Int(5)));
}

#[test]
fn a_refusal_names_its_path() {
    let error = tree_of(&Pairs(vec![("door", (1, Refuses))])).unwrap_err();
    assert_eq!(error.to_string(), "cannot serialize [door][1]: locked");
    assert_eq!(tree_of(&Refuses).unwrap_err().to_string(), "cannot serialize the state: locked");
}

#[test]
fn endless_states_are_refused() {
    struct Endless(u8);
    impl Serialize for Endless {
        fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            match self.0 {
                0 => out.serialize_some(self),
                1 => out.collect_seq([self]),
                _ => out.collect_map([(self, 0)]),
            }
        }
    }
    for way in 0..3 {
        let error = tree_of(&Endless(way)).unwrap_err().to_string();
        assert!(error.ends_with("nested more than 1024 deep"), "{error}");
    }
}

#[derive(Serialize)]
struct Link {
    fuse: Countdown,
    next: Option<Box<Link>>,
}

fn linked_list(nodes: usize) -> Option<Box<Link>> {
    (0..nodes).fold(None, |next, _| Some(Box::new(Link { fuse: Countdown::new(1), next })))
}

#[test]
fn the_longest_linked_list_can_be_hashed_shown_and_stored() {
    // The fields of the last node's timer are one level further down.
    let list = linked_list(MAX_DEPTH - 1);
    let value = tree(&list);
    assert!(tickscope_engine::state_hash(&list).is_ok());
    assert_eq!(timers(&list).len(), MAX_DEPTH - 1);
    assert_eq!(value.to_string().matches("next").count(), MAX_DEPTH - 1);
    assert_eq!(Value::from_bytes(&value.to_bytes()), Some(value.clone()));
    assert!(serde_json::to_string(&value).is_ok());
    let error = tree_of(&linked_list(MAX_DEPTH)).unwrap_err().to_string();
    assert!(error.ends_with("next.fuse.length: nested more than 1024 deep"), "{error}");
}

#[test]
fn none_inside_some_is_not_none() {
    let options = [None, Some(None), Some(Some(None)), Some(Some(Some([None::<u8>])))];
    let value = tree(options);
    assert_eq!(value.to_string(), "[None, Some(None), Some(Some(None)), [None]]");
    let json = serde_json::to_string(&value).unwrap();
    assert_eq!(json, r#"[null,"Some(None)","Some(Some(None))",[null]]"#);
    assert_eq!(Value::from_bytes(&value.to_bytes()), Some(value));
}

#[test]
fn event_names_keep_the_spelling_that_files_store() {
    let event = (Countdown::new_ready(3), Countdown::new(2), Some(None::<u8>));
    assert_eq!(tree(event).into_event_name(), "[ready, 2 of 2 left, None]");
}

#[test]
fn ten_thousand_entities_are_walked() {
    let coins = BTreeMap::from_iter((0..10_000).map(|id| (id, Coin { life: Countdown::new(id) })));
    assert_eq!(timers(&coins).len(), 10_000);
    assert_eq!(value_at(&coins, &path("[9999].life.left")), Some(Value::Int(9999)));
}

#[test]
fn stored_trees_keep_every_bit() {
    let floats = (0.091_443_385_120_928_87_f64, 0.1_f32, -0.0, f32::from_bits(0x7fc0_0123));
    assert_eq!(tree(floats).to_string(), "[0.09144338512092887, 0.1, -0.0, NaN]");
    let value = tree((world(), floats, u128::MAX, ()));
    let bytes = value.to_bytes();
    assert_eq!(Value::from_bytes(&bytes), Some(value));
    assert!((0..bytes.len()).all(|cut| Value::from_bytes(&bytes[..cut]).is_none()));
    assert_eq!(Value::from_bytes(&[bytes, vec![0]].concat()), None);
}

#[test]
fn the_stored_form_is_fixed_and_its_claims_are_not_trusted() {
    let list_of_one = [8, 1, 0, 1, 1, 0];
    assert_eq!(tree([true]).to_bytes(), [&list_of_one[..], &[1, 1]].concat());
    assert_eq!(tree(Countdown { length: 6, left: 2 }).to_bytes(), [7, 0, 6, 2]);
    assert_eq!(tree(Every { period: 8, since: 3 }).to_bytes(), [7, 1, 8, 3]);
    assert_eq!(tree(-65).to_bytes(), [2, 0x81, 1]);
    for number in [0, 63, 64, i64::MAX.into(), i64::MIN.into(), u64::MAX.into(), i128::MIN] {
        let bytes = [vec![2], postcard::to_stdvec(&number).unwrap()].concat();
        assert_eq!(Value::Int(number).to_bytes(), bytes);
    }
    let nested = |depth| [list_of_one.repeat(depth), vec![0]].concat();
    assert!(Value::from_bytes(&nested(MAX_DEPTH)).is_some());
    assert_eq!(Value::from_bytes(&nested(200_000)), None);
    assert_eq!(Value::from_bytes(&[8, 1, 0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]), None);
}

#[test]
fn json_is_what_the_state_itself_gives() {
    let state = (world(), 0.091_443_385_120_928_87, u64::MAX, u128::MAX, (), c"hi");
    let json = |value: &Value| serde_json::to_string(value).unwrap();
    assert_eq!(json(&tree(&state)), serde_json::to_string(&state).unwrap());
    let odd = (f32::NAN, f64::INFINITY, f32::NEG_INFINITY, Pairs(vec![((1, 2), 3)]));
    assert_eq!(json(&tree(odd)), r#"["NaN","inf","-inf",{"(1, 2)":3}]"#);
}

#[test]
fn bad_paths_say_what_was_expected() {
    for (text, expected) in [
        ("a..b", "expected a field name at `.b`"),
        ("a[3", "expected `]` at the end"),
        ("a[] > 1", "expected an index or a key at `] > 1`"),
        ("a b", "expected `.` or `[` at ` b`"),
    ] {
        assert_eq!(text.parse::<Path>().unwrap_err().to_string(), expected);
    }
}

proptest! {
    #![proptest_config(seeded_cases(2000))]

    #[test]
    fn paths_that_parse_survive_their_text(
        text in r#"(a|é|7|-|\.|\[|\]|"|\\| |\n|==|<|!=|inf){0,9}"#,
    ) {
        if let Ok(parsed) = text.parse::<Path>() {
            prop_assert_eq!(path(&parsed.to_string()).to_string(), parsed.to_string());
        }
    }

    #[test]
    fn the_path_of_any_map_key_finds_it(key in r#"[\[\]"\\ \n.07]{0,4}|.{0,4}"#) {
        let text = Path::default().child(Key::Entry(key.clone())).to_string();
        prop_assert_eq!(value_at(&Pairs(vec![(key, 1)]), &path(&text)), Some(Value::Int(1)));
    }

    #[test]
    fn damaged_bytes_give_a_whole_tree_or_none(
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = tree(world()).to_bytes();
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Some(value) = Value::from_bytes(&bytes) {
            prop_assert_eq!(Value::from_bytes(&value.to_bytes()), Some(value));
        }
    }
}
