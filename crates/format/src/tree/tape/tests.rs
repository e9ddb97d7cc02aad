use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    ffi::CStr,
};

use proptest::prelude::*;
use serde::{
    Serialize, Serializer,
    ser::{SerializeMap, SerializeSeq, SerializeStruct},
};
use tickscope_engine::{Countdown, Every};
use tickscope_fixtures::seeded_cases;

use super::{shapes::MAX_KNOWN_TOKENS, *};
use crate::{
    stored::{BlockBuilder, FlatState, SceneDetail},
    tree::{MAX_DEPTH, Value, tree_of},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Id(u32);

#[derive(Clone, Debug, Serialize)]
enum Mode {
    Idle,
    Run(f64),
    Turn(i16, u16),
    Hurt { by: char, timer: Countdown },
}

/// Each of serde's ways to vary a shape.
#[derive(Clone, Debug, Serialize)]
enum Part {
    Unit,
    Mode(Mode),
    Text(String),
    Maybe(Option<Option<Box<Part>>>),
    Pair(Box<Part>, Box<Part>),
    List(Vec<Part>),
    Map(#[serde(serialize_with = "as_map")] Vec<(Part, Part)>),
    Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        a: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        b: Option<u8>,
        inner: Box<Part>,
    },
    Flattened {
        id: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, Part>,
    },
    #[serde(untagged)]
    Whole(i32),
    #[serde(untagged)]
    Float(f32),
    #[serde(untagged)]
    Array([Box<Part>; 2]),
}

fn as_map<S: Serializer>(entries: &[(Part, Part)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

fn any_part() -> impl Strategy<Value = Part> {
    let leaf = prop_oneof![
        Just(Part::Unit),
        Just(Part::Mode(Mode::Idle)),
        Just(Part::Mode(Mode::Hurt { by: 'a', timer: Countdown::new(3) })),
        "[aé]{0,3}".prop_map(Part::Text),
        any::<i32>().prop_map(Part::Whole),
        any::<f32>().prop_map(Part::Float),
    ];
    leaf.prop_recursive(4, 40, 5, |part| {
        use prop::{collection, option};
        let boxed = || part.clone().prop_map(Box::new);
        prop_oneof![
            option::of(option::of(boxed())).prop_map(Part::Maybe),
            (boxed(), boxed()).prop_map(|(a, b)| Part::Pair(a, b)),
            [boxed(), boxed()].prop_map(Part::Array),
            collection::vec(part.clone(), 0..6).prop_map(Part::List),
            collection::vec((part.clone(), part.clone()), 0..4).prop_map(Part::Map),
            (any::<[Option<u8>; 2]>(), boxed()).prop_map(|([a, b], inner)| Part::Sparse {
                a,
                b,
                inner
            }),
            (any::<u8>(), collection::btree_map("[ab]", part.clone(), 0..3))
                .prop_map(|(id, rest)| Part::Flattened { id, rest }),
        ]
    })
}

#[derive(Default)]
struct Pipe {
    writer: TapeWriter,
    tape: Tape,
    reader: TapeReader,
}

impl Pipe {
    fn send(&mut self, state: &impl Serialize) {
        self.writer.write(state).unwrap();
        self.writer.move_to(&mut self.tape);
    }

    fn receive(&mut self) -> Value {
        self.reader.load(&mut self.tape);
        self.reader.read()
    }

    fn assert_same(&mut self, state: &impl Serialize) {
        self.send(state);
        assert!(self.receive() == tree_of(state).unwrap());
    }
}

#[test]
fn a_state_of_too_many_fields_is_refused_before_it_becomes_a_tree() {
    let write = |fields| TapeWriter::default().write(&vec![(); fields]);
    assert_eq!(write(crate::limits::MAX_FIELDS), Ok(()));
    let error = write(crate::limits::MAX_FIELDS + 1).unwrap_err();
    assert!(error.to_string().ends_with("at most 4 million fields"), "{error}");
}

#[test]
fn a_tape_gives_the_trees_that_the_states_give() {
    #[derive(Serialize)]
    #[serde(rename = "Countdown")]
    struct NoTimer {
        length: Id,
        left: u32,
    }
    let numbers = (-1_i8, 255_u8, u32::MAX, i64::MIN, u64::MAX, i128::MIN, u128::MAX, -f32::NAN);
    let hurt = Mode::Hurt { by: 'é', timer: Countdown::new(3) };
    let modes = [Mode::Idle, Mode::Run(-0.0), Mode::Turn(-7, 7), hurt];
    let map = BTreeMap::from([((1, 2), Some(Some("text"))), ((3, 4), Some(None)), ((5, 6), None)]);
    let (ids, bytes): (_, &CStr) = (BTreeMap::from([(Id(7), Every::new(4))]), c"hi");
    let state = (numbers, modes, map, ids, bytes, NoTimer { length: Id(1), left: 1 }, (), true);

    let mut pipe = Pipe::default();
    for _ in 0..3 {
        pipe.writer.write(&state).unwrap();
        pipe.send(&"next");
        assert_eq!(pipe.receive(), tree_of(&state).unwrap());
        assert_eq!(pipe.receive(), Value::Text("next".into()));
    }
}

#[test]
fn a_shape_is_described_once() {
    let (mut pipe, bodies) = (Pipe::default(), |count| vec![Countdown::new(1); count]);
    pipe.assert_same(&(Mode::Idle, bodies(20_000), "long text".repeat(20_000)));
    for (mode, new_shapes) in [(Mode::Idle, 0), (Mode::Run(1.0), 1), (Mode::Idle, 0)] {
        let state = (mode, bodies(20_001), "");
        pipe.send(&state);
        assert_eq!(pipe.tape.new_shapes.len(), new_shapes);
        assert!(pipe.tape.data.len() < 8 * 20_001 + 100);
        assert!(pipe.receive() == tree_of(&state).unwrap());
    }
}

#[test]
fn shapes_that_never_repeat_are_forgotten() {
    let board = |step: usize| {
        let mut cells = [[None; 32]; 32];
        cells[step / 32][step % 32] = Some(step);
        (cells, vec![Mode::Idle])
    };
    let (mut pipe, steps) = (Pipe::default(), MAX_KNOWN_TOKENS / 1000);
    (0..steps).for_each(|step| pipe.send(&board(step)));
    assert!((0..steps).all(|step| pipe.receive() == tree_of(&board(step)).unwrap()));
    assert!(pipe.reader.shapes.len() < steps * 2 / 3);
}

#[test]
fn an_iterator_that_runs_dry_is_captured_whole() {
    struct Items(RefCell<std::ops::Range<u8>>);
    impl Serialize for Items {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_seq(&mut *self.0.borrow_mut())
        }
    }
    let mut pipe = Pipe::default();
    pipe.send(&vec![Items(RefCell::new(0..3))]);
    assert_eq!(pipe.receive(), tree_of(&[[0, 1, 2]]).unwrap());
}

#[test]
fn a_serialize_that_cannot_be_trusted_is_refused() {
    enum Faulty {
        Changes(Cell<Option<u8>>),
        IgnoresError,
        LacksValue,
    }
    impl Serialize for Faulty {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            match self {
                Self::Changes(once) => once.take().serialize(to),
                Self::IgnoresError => {
                    let (mut list, cell) = (to.serialize_seq(None)?, RefCell::new(1));
                    let _borrowed = cell.borrow_mut();
                    _ = list.serialize_element(&(2, &cell));
                    list.end()
                }
                Self::LacksValue => {
                    let mut map = to.serialize_map(None)?;
                    map.serialize_key("key")?;
                    map.end()
                }
            }
        }
    }
    for (state, cause) in [
        (Faulty::Changes(Cell::new(Some(1))), "another result"),
        (Faulty::IgnoresError, "ignored an error"),
        (Faulty::LacksValue, "half written"),
    ] {
        let error = TapeWriter::default().write(&vec![state]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_struct_of_many_fields_reads_back() {
    struct Wide(Vec<&'static str>);
    impl Serialize for Wide {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut fields = to.serialize_struct("Wide", self.0.len())?;
            self.0.iter().try_for_each(|name| fields.serialize_field(name, &Mode::Idle))?;
            fields.end()
        }
    }
    let names = Vec::from_iter((0..3000).map(|number| &*format!("f{number}").leak()));
    let mut pipe = Pipe::default();
    pipe.assert_same(&Wide(names.clone()));
    // These are more shapes than the cache of recent ones holds.
    let narrow = Vec::from_iter(names.iter().map(|&name| Wide(vec![name])));
    (0..2).for_each(|_| pipe.assert_same(&narrow));
}

#[test]
fn the_writer_has_the_limits_of_a_tree() {
    #[derive(Serialize)]
    struct Link {
        next: Option<Box<Link>>,
    }
    let list = |nodes| (0..nodes).fold(None, |next, _| Some(Box::new(Link { next })));
    let test = move || {
        let mut pipe = Pipe::default();
        pipe.assert_same(&list(MAX_DEPTH));
        let error = pipe.writer.write(&list(MAX_DEPTH + 1)).unwrap_err().to_string();
        assert!(error.ends_with("next.next: nested more than 1024 deep"), "{error}");
    };
    let thread = std::thread::Builder::new().stack_size(crate::tree::WORKER_STACK_BYTES);
    thread.spawn(test).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(seeded_cases(50))]

    #[test]
    fn any_states_read_back(states in prop::collection::vec(any_part(), 1..20)) {
        let mut pipe = Pipe::default();
        states.iter().for_each(|state| pipe.assert_same(state));
        pipe.assert_same(&states);
    }

    #[test]
    fn a_flat_state_is_stored_as_its_tree_is(states in prop::collection::vec(any_part(), 1..20)) {
        let [mut of_flat, mut of_trees] = [SceneDetail::Whole; 2].map(BlockBuilder::new);
        let mut flat = FlatState::default();
        for state in states.iter().chain(&states).map(|state| (state, u128::MAX, Every::new(2))) {
            flat.fill(&state).unwrap();
            of_flat.push_flat(&flat, None);
            of_trees.push(&tree_of(&state).unwrap(), None);
        }
        let [a, b] = [of_flat, of_trees].map(|mut builder| builder.take().unwrap());
        prop_assert_eq!(a.bytes().unwrap(), b.bytes().unwrap());
    }

    #[test]
    fn a_state_that_changes_shape_reads_back(
        edits in prop::collection::vec((0..400_usize, 0..4_u8, any::<bool>()), 1..30),
    ) {
        let (mut pipe, mut state, mut sent) = (Pipe::default(), vec![Mode::Idle; 400], Vec::new());
        for (place, edit, is_read) in edits {
            let place = place % state.len();
            match edit {
                0 => state.truncate(place + 1),
                1 => state.insert(place, Mode::Turn(1, 2)),
                2 => state[place] = Mode::Run(place as f64),
                _ => {}
            }
            pipe.send(&state);
            sent.push(tree_of(&state).unwrap());
            if is_read {
                sent.drain(..).for_each(|tree| assert!(pipe.receive() == tree));
            }
        }
    }
}
