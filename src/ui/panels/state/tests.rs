use std::collections::{BTreeMap, HashSet};

use proptest::{prelude::*, sample::Index};
use serde::Serialize;
use tickscope_engine::Countdown;
use tickscope_fixtures::seeded_cases;
use tickscope_format::tree::{Group, GroupKind, Key, Path, Value, tree_of};

use super::{
    differences::{Differences, Line},
    filter::PathFilter,
    ghost::{in_short, told_apart},
    outline::{Outline, ToggledGroups},
    rows::{Row, is_inline, summary},
};

fn all_rows<'a>(before: &'a Value, now: &'a Value, toggled: &ToggledGroups) -> Vec<Row<'a>> {
    let outline = Outline::new(before, now, toggled, None);
    (0..outline.len()).map(|index| outline.row(index, before, now)).collect()
}

#[derive(Serialize)]
struct World {
    position: (f32, f32),
    grounded: bool,
    lives: u8,
    coins: BTreeMap<u8, Countdown>,
}

#[test]
fn numbers_that_are_not_coordinates_keep_their_names() {
    let of = |names: [&'static str; 2]| {
        let children = names.map(|name| (Key::Field(name.into()), Value::F32(1.0))).into();
        summary(&Value::Group(Group { kind: GroupKind::Struct, variant: None, children }))
    };
    assert_eq!([of(["x", "y"]), of(["vx", "x"])], ["(1.0, 1.0)", "(vx: 1.0, x: 1.0)"]);
}

#[test]
fn rows_say_what_the_step_changed() {
    let world = |x: f32, grounded: bool, spot: u8| {
        let coins = BTreeMap::from([(spot, Countdown::new(6))]);
        tree_of(&World { position: (x, 2.0), grounded, lives: 3, coins }).unwrap()
    };
    let (before, now) = (world(1.0, true, 1), world(1.25, false, 2));
    let line = |row: &Row<'_>| {
        format!("{}{} {}", if row.has_changed() { "*" } else { "" }, row.path, row.texts()[0])
    };
    assert_eq!(
        all_rows(&before, &now, &ToggledGroups::default()).iter().map(line).collect::<Vec<_>>(),
        [
            "*position (1.250, 2.0)",
            "*grounded true → false",
            "lives 3",
            "*coins 1 item",
            "*coins[2] new: 6 of 6 left",
            "*coins[1] removed",
        ]
    );
}

/// A simple reference: builds every row in order, with no outline.
fn walk<'a>(group: &Row<'a>, flipped: &HashSet<Path>, rows: &mut Vec<Row<'a>>) {
    let [before, now] = [group.before, group.value].map(|value| match value {
        Some(Value::Group(group)) => group.children.as_slice(),
        _ => &[],
    });
    let find = |among: &'a [(Key, Value)], key: &Key| {
        among.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    };
    let parent = rows.len().checked_sub(1);
    for (key, _) in now.iter().chain(before.iter().filter(|(key, _)| find(now, key).is_none())) {
        let (path, value) = (group.path.child(key.clone()), find(now, key));
        let is_open = match value {
            Some(Value::Group(it)) if !it.children.is_empty() => {
                let starts_open = path.0.len() == 1 && it.children.len() <= 16 && !is_inline(it);
                Some(starts_open != flipped.contains(&path))
            }
            _ => None,
        };
        let row = Row { path, parent, value, before: find(before, key), is_open, constants: None };
        rows.push(row.clone());
        if is_open == Some(true) {
            walk(&row, flipped, rows);
        }
    }
}

/// Uses few keys, so that two random groups share many.
fn group_of(child: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let children = prop::collection::btree_map(0..5_usize, child, 1..5);
    children.prop_map(|children| {
        let children = children.into_iter().map(|(key, it)| (Key::Index(key), it)).collect();
        Value::Group(Group { kind: GroupKind::List, variant: None, children })
    })
}

fn trees() -> impl Strategy<Value = Value> {
    let leaves = prop_oneof![(0..2_i128).prop_map(Value::Int), Just(Value::F32(1.0))];
    group_of(leaves.prop_recursive(3, 60, 4, group_of))
}

proptest! {
    #![proptest_config(seeded_cases(200))]

    #[test]
    fn the_outline_finds_the_rows_that_a_walk_makes(
        before in trees(),
        now in trees(),
        clicks in prop::collection::vec(any::<Index>(), 12),
    ) {
        let (mut toggled, mut flipped) = (ToggledGroups::default(), HashSet::new());
        let root = Row::of(Path::default(), Some(&before), &now);
        for click in clicks {
            let mut walked = Vec::new();
            walk(&root, &flipped, &mut walked);
            prop_assert_eq!(&all_rows(&before, &now, &toggled), &walked);
            let path = &click.get(&walked).path;
            toggled.flip(path);
            if !flipped.remove(path) {
                flipped.insert(path.clone());
            }
        }
    }
}

#[test]
fn a_table_sorts_by_a_column_and_puts_members_without_it_last() {
    let members = tree_of(&[Some((2.0, "b")), None, Some((10.0, "a")), Some((-1.0, "c"))]).unwrap();
    let model = |column: &str, is_descending| {
        super::table::Model::new(None, &members, Some(&column.parse().unwrap()), is_descending)
    };
    assert_eq!(model("[0]", false).order, [3, 0, 2, 1]);
    assert_eq!(model("[0]", true).order, [2, 0, 3, 1]);
    assert_eq!(model("[1]", false).order, [2, 0, 3, 1]);
}

#[test]
fn differences_stand_under_their_groups_and_include_what_only_one_side_has() {
    let world = |y: f32, lives: u8, spots: [u8; 2]| {
        let coins = spots.map(|spot| (spot, Countdown::new(6))).into();
        tree_of(&World { position: (1.0, y), grounded: true, lives, coins }).unwrap()
    };
    let (own, ghost) = (world(2.0, 3, [1, 2]), world(2.5, 2, [2, 3]));
    let lines = |filter| {
        let found = Differences::new(&own, &ghost, &PathFilter::new(filter));
        Vec::from_iter(found.lines.iter().map(|line| match line {
            Line::Heading(path) => format!("{path}:"),
            Line::Field { path, .. } => path.to_string(),
        }))
    };
    assert_eq!(lines(""), ["position[1]", "lives", "coins:", "coins[1]", "coins[3]"]);
    assert_eq!(lines("LIV"), ["lives"]);
}

#[test]
fn two_values_that_differ_never_read_alike() {
    let texts = |own: Value, ghost: Option<Value>| told_apart([Some(&own), ghost.as_ref()]);
    assert_eq!(texts(Value::F64(120.51), Some(Value::F64(120.52))), ["120.51", "120.52"]);
    assert_eq!(texts(Value::F64(0.1 + 0.2), Some(Value::F64(0.3))), ["0.30000000000000004", "0.3"]);
    assert_eq!(texts(Value::Int(3), None), ["3", "absent"]);
    assert_eq!(texts(tree_of(&[1]).unwrap(), tree_of(&[2]).ok()), ["1 item", "differs"]);
    let [own, ghost] = [(1.0, 2.0), (1.0, 2.5)].map(|it| tree_of(&it).unwrap());
    assert_eq!(in_short([Some(&own), Some(&ghost)]), "[1]: 2.500");
}
