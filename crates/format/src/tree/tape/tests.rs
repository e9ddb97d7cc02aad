use std::{collections::BTreeMap, ffi::CStr};

use proptest::prelude::*;
use serde::{Serialize, Serializer, ser::SerializeStruct};
use tickscope_engine::{Countdown, Every};
use tickscope_fixtures::seeded_cases;

use super::*;
use crate::tree::{MAX_DEPTH, Value, tree_of};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Id(u32);

#[derive(Clone, Debug, Serialize)]
enum Mode {
    Idle,
    Run(f64),
    Turn(i16, u16),
    Hurt { by: char, timer: Countdown },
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
fn names_that_share_a_slot_stay_apart() {
    struct Wide(Vec<&'static str>);
    impl Serialize for Wide {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut fields = to.serialize_struct("Wide", self.0.len())?;
            self.0.iter().try_for_each(|name| fields.serialize_field(name, &Mode::Idle))?;
            fields.end()
        }
    }
    let wide = Wide((0..3 * NAME_SLOTS).map(|number| &*format!("f{number}").leak()).collect());
    let mut pipe = Pipe::default();
    (0..3).for_each(|_| pipe.assert_same(&wide));
}

#[test]
fn tokens_that_repeat_are_not_copied_again() {
    let (mut pipe, bodies) = (Pipe::default(), |count| vec![Countdown::new(1); count]);
    pipe.assert_same(&(Mode::Idle, bodies(20_000), "long text".repeat(20_000)));
    for state in [(Mode::Idle, bodies(20_001), ""), (Mode::Run(1.0), bodies(20_001), "")] {
        pipe.send(&state);
        assert!(pipe.tape.new_tokens.len() < 1000);
        assert!(pipe.receive() == tree_of(&state).unwrap());
    }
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
