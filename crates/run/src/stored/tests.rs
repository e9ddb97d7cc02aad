use std::collections::BTreeMap;

use proptest::prelude::*;
use tickscope_engine::{
    Countdown, Every,
    sim::{Paint, Scene},
};
use tickscope_fixtures::seeded_cases;
use tickscope_format::{
    exec::Exec,
    stored::*,
    tree::{Group, GroupKind, Key, Path, Timer, Value, tree_of, value_at},
};

use super::*;

fn block_of(states: &[Value]) -> StateBlock {
    let mut builder = BlockBuilder::new(SceneDetail::Whole);
    states.iter().for_each(|state| builder.push(state, None));
    builder.take().unwrap()
}

/// Few keys and variants, so that rows share some nodes and one group repeats some keys.
fn any_tree() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Unit),
        any::<bool>().prop_map(Value::Bool),
        (any::<i128>(), 0..128).prop_map(|(number, shift)| Value::Int(number >> shift)),
        any::<u128>().prop_map(|number| Value::BigInt(number | 1 << 127)),
        any::<u32>().prop_map(|bits| Value::F32(f32::from_bits(bits))),
        any::<u64>().prop_map(|bits| Value::F64(f64::from_bits(bits))),
        "[ab]{0,2}".prop_map(Value::Text),
        any::<(u32, u32)>()
            .prop_map(|(length, left)| Value::Timer(Timer::Countdown(Countdown { length, left }))),
        any::<(u32, u32)>()
            .prop_map(|(period, since)| Value::Timer(Timer::Every(Every { period, since }))),
    ];
    leaf.prop_recursive(3, 24, 4, |child| {
        let key = prop_oneof![
            (0..3_usize).prop_map(Key::Index),
            "[ab]".prop_map(|name| Key::Field(name.into())),
            "[a1]".prop_map(Key::Entry),
        ];
        let kind = prop::sample::select(&[GroupKind::Struct, GroupKind::List, GroupKind::Map]);
        let children = prop::collection::vec((key, child), 0..4);
        (kind, prop::option::of("[A]"), children).prop_map(|(kind, variant, children)| {
            Value::Group(Group { kind, variant: variant.map(Into::into), children })
        })
    })
}

proptest! {
    #![proptest_config(seeded_cases(256))]

    #[test]
    fn what_was_read_of_one_row_leads_to_the_right_values_in_any_other(
        fields in prop::collection::vec(any_tree(), 1..4),
        rows in prop::collection::vec([0..3_usize, 0..3], 1..8),
    ) {
        let state = |row: &[usize; 2]| {
            let children = (0..).map(Key::Index).zip(row.map(|it| fields[it % fields.len()].clone()));
            Value::Group(Group { kind: GroupKind::List, variant: None, children: children.collect() })
        };
        let states = Vec::from_iter(rows.iter().map(state).chain(fields.clone()));
        let block = DecodedBlock::of(&block_of(&states)).unwrap();
        for (from, to) in (0..states.len()).flat_map(|a| (0..states.len()).map(move |b| (a, b))) {
            let mut tree = states[from].clone();
            block.update_tree(&mut tree, from, to).unwrap();
            prop_assert_eq!(&tree, &states[to]);
        }
        for path in ["", "[0]", "[1][0]", "[0].a", "[1].left"].map(|it| it.parse().unwrap()) {
            let mut route = Route::default();
            for row in 0..states.len() {
                let number = block.value_at(row, &path).unwrap().and_then(|it| it.number());
                let by_route = block.number_at(&mut route, row, &path).unwrap();
                prop_assert_eq!(by_route.map(f64::to_bits), number.map(f64::to_bits));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded_cases(64))]

    #[test]
    fn any_trees_read_back_bit_for_bit(
        trees in prop::collection::vec(any_tree(), 1..8),
        order in prop::collection::vec(any::<prop::sample::Index>(), 1..=128),
    ) {
        let states: Vec<Value> = order.iter().map(|index| index.get(&trees).clone()).collect();
        let decoded = DecodedBlock::of(&block_of(&states)).unwrap();
        for (row, state) in states.iter().enumerate() {
            prop_assert_eq!(&decoded.tree(row).unwrap(), state);
        }
    }

    #[test]
    fn trees_read_back_beside_any_base(
        parts in prop::collection::vec(any_tree(), 1..4),
        rows in prop::collection::vec(prop::collection::vec(any::<prop::sample::Index>(), 0..6), 2..20),
    ) {
        let pair = |index: &prop::sample::Index| {
            let children = parts.iter().chain([index.get(&parts)]).cloned().enumerate();
            let children = children.map(|(index, part)| (Key::Index(index), part)).collect();
            let group = Group { kind: GroupKind::List, variant: None, children };
            (Key::Entry(index.index(3).to_string()), Value::Group(group))
        };
        let state = |row: &Vec<_>| {
            let children = row.iter().map(pair).collect();
            Value::Group(Group { kind: GroupKind::Map, variant: None, children })
        };
        let states = Vec::from_iter(rows.iter().map(state));
        let base = Base::of(states[states.len() / 2].clone().into());
        let mut builder = BlockBuilder::new(SceneDetail::Whole);
        states.iter().for_each(|state| builder.push_beside(state, Some(&base)));
        let block = StateBlock { base: Some(base.block().into()), ..builder.take().unwrap() };
        let decoded = DecodedBlock::of(&block).unwrap();
        for (row, state) in states.iter().enumerate() {
            prop_assert_eq!(&decoded.tree(row).unwrap(), state);
        }
    }

    #[test]
    fn spans_hold_what_was_inserted_last(
        changes in prop::collection::vec((0..40_usize, 1..10_usize, any::<bool>()), 1..12),
    ) {
        let (mut stored, mut expected) = (StoredStates::default(), [None; 50]);
        for (id, (first, rows, is_removed)) in changes.into_iter().enumerate() {
            let block = StateBlock::in_memory(rows, SceneDetail::Whole, vec![0; id]);
            if is_removed {
                stored.remove(first..first + rows);
            } else {
                stored.insert(StateSpan::whole(first, block));
            }
            (0..rows).for_each(|row| expected[first + row] = (!is_removed).then_some((id, row)));
        }
        let gaps = stored.gaps(0..50, SceneDetail::Whole);
        for (exec, expected) in expected.into_iter().enumerate() {
            let found = stored.span_of(Exec::at(exec)).map(|it| (it.block.size, it.row_of(exec)));
            prop_assert_eq!(found, expected);
            prop_assert_eq!(gaps.iter().any(|gap| gap.contains(&exec)), expected.is_none());
        }
    }
}

#[derive(serde::Serialize)]
struct World {
    bodies: BTreeMap<u32, [f32; 2]>,
    fuse: Countdown,
}

/// A body spawns at every step and lives for 20.
fn world(step: u32) -> World {
    let position = |id: u32| [id as f32 + 0.37 * step as f32, 0.01 * (step * step) as f32];
    let bodies = (step..step + 20).map(|id| (id, position(id))).collect();
    World { bodies, fuse: Countdown { length: 200, left: 200 - step } }
}

#[test]
fn a_path_finds_what_it_finds_in_the_game() {
    let states: Vec<_> = (0..128).map(|step| tree_of(&world(step)).unwrap()).collect();
    let decoded = DecodedBlock::of(&block_of(&states)).unwrap();
    let paths = "bodies[30] bodies[30][1] bodies[30].1 bodies[030] bodies[9][2] fuse fuse.left \
                 fuse.left.x fuse.other nothing bodies[9][0].x";
    for path in paths.split(' ').map(|path| path.parse::<Path>().unwrap()) {
        for step in 0..128 {
            assert_eq!(decoded.value_at(step as usize, &path), Ok(value_at(&world(step), &path)));
        }
    }
}

#[test]
fn smooth_motion_takes_under_a_byte_for_each_number() {
    let bodies = |step: usize| -> Vec<_> {
        (0..500).map(|id| [300.0 + id as f32 + 0.37 * step as f32, id as f32]).collect()
    };
    let states: Vec<_> = (0..128).map(|step| tree_of(&bodies(step)).unwrap()).collect();
    let block = block_of(&states);
    assert!(block.size < 500 * 128 / 2, "{block:?}");
    assert_eq!(DecodedBlock::of(&block).unwrap().tree(127).unwrap(), states[127]);
}

#[test]
fn a_scene_reads_back_whole_or_as_its_player() {
    let mut scene = Scene::default();
    scene.look_at([1.0, 2.0], [3.0, 4.0]);
    scene.rect([5.0, 6.0], [7.0, 8.0], Paint::Player);
    scene.circle([9.0, 10.0], 11.0, Paint::Rgb(1, 2, 3));
    scene.polygon([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], Paint::Goal);
    scene.line([[1.0, 2.0], [3.0, 4.0]], 0.5, Paint::Solid);
    scene.label([1.0, 2.0], "label", Paint::Hazard);
    scene.caption("caption");
    let [whole, player] = [SceneDetail::Whole, SceneDetail::Player].map(|detail| {
        let mut builder = BlockBuilder::new(detail);
        builder.push(&Value::Unit, Some(&scene));
        builder.push(&Value::Unit, None);
        DecodedBlock::of(&builder.take().unwrap()).unwrap()
    });
    assert_eq!(player.scene(0).unwrap().shapes, scene.shapes[..1]);
    assert_eq!([whole.scene(0), whole.scene(1)], [Ok(scene), Ok(Scene::default())]);
}

#[test]
fn nodes_that_make_no_tree_are_refused() {
    let decode = |layouts: &[&[i32]]| {
        let node = |layout: &&[i32]| types::Node {
            key: types::NodeKey::Position,
            kind: types::NodeKind::List,
            variant: None,
            layouts: vec![layout.to_vec()],
            column: types::ColumnShape { first_row: 0, len: 1, order: 1, shift: 0 },
        };
        let outline = types::Outline { texts: vec![], nodes: layouts.iter().map(node).collect() };
        let outline = postcard::to_stdvec(&outline).unwrap();
        let outline = &miniz_oxide::deflate::compress_to_vec(&outline, 1);
        let packed = types::PackedBlock { outline, pages: vec![(layouts.len() as u32, &[])] };
        let bytes = postcard::to_stdvec(&packed).unwrap();
        DecodedBlock::of(&StateBlock::in_memory(1, SceneDetail::Whole, bytes)).is_ok()
    };
    assert!(decode(&[&[1, 1], &[], &[]]));
    let [cycle, twice, two_parents]: [&[&[i32]]; 3] =
        [&[&[1], &[-1]], &[&[1, 0], &[]], &[&[1, 1], &[1], &[]]];
    let too_deep = [vec![&[1][..]; 2000], vec![&[]]].concat();
    for layouts in [cycle, twice, two_parents, &too_deep, &[&[5]], &[]] {
        assert!(!decode(layouts));
    }
}
