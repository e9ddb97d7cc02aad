use proptest::{prelude::*, sample::Index, test_runner::TestRunner};
use tickscope_fixtures::{platformer, seeded_cases};

use super::Parser;

const FRAGMENTS: &[&str] = &[
    "0",
    "9",
    "-",
    ".",
    "e308",
    "99999999999",
    "NaN",
    "inf",
    ",",
    ";",
    ":",
    "\n",
    "\"",
    "'",
    "\\",
    "(",
    ")",
    "[",
    "]",
    "//",
    "=",
    " ",
    "é",
    "\u{1b}",
    "\u{202e}",
    "\0",
];

#[derive(Clone, Debug)]
enum Mutation {
    Overwrite(u8),
    Insert(&'static str),
    Remove(usize),
    Repeat(usize),
}

impl Mutation {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            any::<u8>().prop_map(Self::Overwrite),
            prop::sample::select(FRAGMENTS).prop_map(Self::Insert),
            (1..8_usize).prop_map(Self::Remove),
            (1..24_usize).prop_map(Self::Repeat),
        ]
    }

    fn apply(&self, bytes: &mut Vec<u8>, index: Index) {
        let start = index.index(bytes.len() + 1);
        let span = |length: usize| start..bytes.len().min(start + length);
        let (old, new) = match *self {
            Self::Overwrite(byte) => (span(1), vec![byte]),
            Self::Insert(fragment) => (span(0), fragment.into()),
            Self::Remove(length) => (span(length), Vec::new()),
            Self::Repeat(length) => (span(0), bytes[span(length)].to_vec()),
        };
        bytes.splice(old, new);
    }
}

fn parser(name: &str) -> Parser {
    Parser::on(platformer(), name).unwrap()
}

/// Checks its seeds and their mutants. Some must get through and some not, or little was tested.
fn survives_mutation(name: &str, cases: u32) {
    let parser = parser(name);
    let seeds = parser.seeds();
    for seed in &seeds {
        assert!(parser.check(seed), "{}", String::from_utf8_lossy(seed));
    }
    let mutations = prop::collection::vec((Mutation::any(), any::<Index>()), 1..3);
    let mutants = (prop::sample::select(seeds), mutations).prop_map(|(mut bytes, mutations)| {
        mutations.into_iter().for_each(|(mutation, index)| mutation.apply(&mut bytes, index));
        bytes
    });
    let inputs = prop_oneof![9 => mutants, 1 => any::<Vec<u8>>()];
    let accepted = std::cell::Cell::new(0);
    let outcome = TestRunner::new(seeded_cases(cases)).run(&inputs, |input| {
        accepted.update(|count| count + u32::from(parser.check(&input)));
        Ok(())
    });
    outcome.unwrap();
    assert!((cases / 50..cases).contains(&accepted.get()), "{accepted:?}");
}

#[test]
fn recordings() {
    survives_mutation("recording", 400);
}

#[test]
fn a_capture_with_a_damaged_block_has_whole_channels() {
    assert!(parser("recording").check(include_bytes!("damaged-block.bin")));
}

#[test]
fn logs() {
    survives_mutation("log", 600);
}

#[test]
fn workers() {
    survives_mutation("worker", 2000);
}

#[test]
fn links() {
    survives_mutation("link", 600);
}

#[test]
fn tables() {
    survives_mutation("table", 1000);
}

#[test]
fn scenarios() {
    survives_mutation("scenario", 500);
}

#[test]
fn set_flags() {
    survives_mutation("set", 500);
}

#[test]
fn a_field_that_ron_cannot_name_is_refused() {
    assert!(!parser("set").check("¼d=e".as_bytes()));
}

#[test]
fn expressions() {
    survives_mutation("expression", 3000);
}
