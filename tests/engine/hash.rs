//! `state_hash`. Recordings store it, so a change that fails these tests breaks saved files.

use std::collections::{BTreeMap, HashSet};

use serde::{Serialize, Serializer, ser::Error};
use tickscope::engine::{Countdown, state_hash};
use twox_hash::XxHash3_64;

fn hash(value: &impl Serialize) -> String {
    state_hash(value).unwrap().to_string()
}

fn code(name: &str) -> u64 {
    let mix = |code: u64, byte| (code ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    name.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// The plain form of what the manual says. `symbols` holds tags, in decimal, and names.
#[track_caller]
fn assert_encoding(value: impl Serialize, data: &[u8], symbols: &str) {
    let symbols = symbols.split(' ').map(|word| word.parse().unwrap_or_else(|_| code(word)));
    let shape = symbols.fold(0, |shape: u64, symbol| {
        shape.wrapping_add(symbol).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    });
    let expected = XxHash3_64::oneshot(&[data, &shape.to_le_bytes()].concat());
    assert_eq!(hash(&value), format!("{expected:016x}"));
}

fn counted(len: u64, data: &[u8]) -> Vec<u8> {
    [&len.to_le_bytes(), data].concat()
}

fn variant(name: &str, data: &[u8]) -> Vec<u8> {
    [&code(name).to_le_bytes()[..4], data].concat()
}

#[track_caller]
fn assert_all_differ<T: Serialize>(values: &[T]) {
    assert_eq!(values.iter().map(hash).collect::<HashSet<_>>().len(), values.len());
}

#[derive(Serialize)]
enum Move {
    Idle,
    Rest,
    Walk(u8),
    Run(u8),
    Leap(u8, u8),
    Fly { up: u8 },
}

struct Bytes(&'static [u8]);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

#[test]
fn known_states_keep_their_hashes() {
    assert_eq!(hash(&()), "8e7d767449e3ee09");
    assert_eq!(hash(&Countdown { length: 6, left: 2 }), "07578b04d31380ae");
    assert_eq!(hash(&vec![0.1_f32; 1000]), "fb0a5b8bd3655448");
}

#[test]
fn numbers_are_encoded_as_documented() {
    assert_encoding(true, b"\x01", "1");
    assert_encoding(-2_i8, b"\xfe", "2");
    assert_encoding(-2_i16, b"\xfe\xff", "3");
    assert_encoding(1_i32, b"\x01\0\0\0", "4");
    assert_encoding(1_i64, b"\x01\0\0\0\0\0\0\0", "5");
    assert_encoding(0_i128, &[0; 16], "6");
    assert_encoding(1_u8, b"\x01", "7");
    assert_encoding(0x0102_u16, b"\x02\x01", "8");
    assert_encoding(1_u32, b"\x01\0\0\0", "9");
    assert_encoding(1_usize, b"\x01\0\0\0\0\0\0\0", "10");
    assert_encoding(0_u128, &[0; 16], "11");
    assert_encoding(1.0_f32, b"\0\0\x80\x3f", "12");
    assert_encoding(1.0_f64, b"\0\0\0\0\0\0\xf0\x3f", "13");
}

#[test]
fn text_and_containers_are_encoded_as_documented() {
    assert_encoding('é', b"\xe9\0\0\0", "14");
    assert_encoding("é", &counted(2, b"\xc3\xa9"), "15");
    assert_encoding(Bytes(b"ab"), &counted(2, b"ab"), "16");
    assert_encoding([None, Some(())], b"\0\x01", "19 17 17 18 25");
    assert_encoding(vec![5_u8], &counted(1, b"\x05"), "20 7 25");
    let map = BTreeMap::from([(2_u8, true), (1, false)]);
    assert_encoding(map, &counted(2, b"\x01\0\x02\x01"), "21 7 1 7 1 25");
}

#[test]
fn structs_and_variants_are_encoded_as_documented() {
    #[derive(Serialize)]
    struct Unit;
    #[derive(Serialize)]
    struct Id(u8);
    #[derive(Serialize)]
    struct Pair(u8, u8);

    assert_encoding(Unit, b"", "22 Unit 25");
    assert_encoding(Id(1), b"\x01", "22 Id 7 25");
    assert_encoding(Pair(1, 2), b"\x01\x02", "22 Pair 7 7 25");
    let countdown = Countdown { length: 6, left: 2 };
    assert_encoding(countdown, b"\x06\0\0\0\x02\0\0\0", "22 Countdown 24 length 9 24 left 9 25");
    assert_encoding(Move::Idle, &variant("Idle", b""), "23 Idle 25");
    assert_encoding(Move::Run(1), &variant("Run", b"\x01"), "23 Run 7 25");
    assert_encoding(Move::Leap(1, 2), &variant("Leap", b"\x01\x02"), "23 Leap 7 7 25");
    assert_encoding(Move::Fly { up: 1 }, &variant("Fly", b"\x01"), "23 Fly 24 up 7 25");
}

#[test]
fn the_size_of_earlier_states_changes_no_hash() {
    for len in (0..300).chain((0..300).rev()) {
        assert_encoding("x".repeat(len), &counted(len as u64, &vec![b'x'; len]), "15");
    }
}

#[test]
fn a_state_may_hash_its_parts_while_it_is_hashed() {
    struct Summary(Vec<u8>);
    impl Serialize for Summary {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            hash(&self.0).serialize(serializer)
        }
    }
    assert_eq!(hash(&(1, Summary(vec![2; 99]), 3)), hash(&(1, hash(&vec![2_u8; 99]), 3)));
}

#[test]
fn floats_count_by_their_bits_with_one_nan() {
    assert_all_differ(&[0.0, -0.0, 0.1, 0.1_f32.next_up(), f32::INFINITY, f32::NAN]);
    assert_encoding(f32::NEG_INFINITY, b"\0\0\x80\xff", "12");
    assert_encoding(f32::from_bits(0x7f80_0001), b"\0\0\xc0\x7f", "12");
    assert_encoding(f64::INFINITY, b"\0\0\0\0\0\0\xf0\x7f", "13");
    assert_encoding(f32::from_bits(0xffc0_1234), b"\0\0\xc0\x7f", "12");
    assert_encoding(f64::from_bits(0xfff8_0000_0000_1234), b"\0\0\0\0\0\0\xf8\x7f", "13");
}

#[test]
fn untagged_variants_with_the_same_bytes_differ() {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Loose {
        Whole(u32),
        Real(f32),
        Halves(u16, u16),
        Near { x: u32 },
        Far { y: u32 },
    }
    use Loose::*;
    assert_all_differ(&[Whole(0), Real(0.0), Halves(0, 0), Near { x: 0 }, Far { y: 0 }]);
    assert_all_differ(&[[Whole(0), Real(0.0)], [Real(0.0), Whole(0)]]);
}

#[test]
fn moving_a_boundary_changes_the_hash() {
    assert_all_differ(&[("ab", "c"), ("a", "bc"), ("abc", ""), ("", "abc")]);
    assert_all_differ(&[vec![], vec![vec![]], vec![vec![0_u8, 0]], vec![vec![0], vec![0]]]);
    let (none, one) = (BTreeMap::new(), BTreeMap::from([(0_u8, 0_u8)]));
    assert_all_differ(&[(&none, &one), (&one, &none)]);
}

#[test]
fn which_field_was_skipped_changes_the_hash() {
    #[derive(Serialize)]
    struct TwoOptions {
        #[serde(skip_serializing_if = "Option::is_none")]
        left: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        right: Option<u8>,
    }
    let pairs = [(Some(1), None), (None, Some(1)), (None, None)];
    assert_all_differ(&pairs.map(|(left, right)| TwoOptions { left, right }));
}

#[test]
fn the_variant_changes_the_hash() {
    assert_all_differ(&[Move::Idle, Move::Rest, Move::Walk(1), Move::Run(1)]);
    assert_all_differ(&[None, Some(None), Some(Some(()))]);
}

#[test]
fn a_refusal_names_its_path() {
    struct Socket;
    impl Serialize for Socket {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(S::Error::custom("it is a socket"))
        }
    }
    #[derive(Serialize)]
    struct World {
        peers: [Option<Socket>; 2],
    }
    let error = state_hash(&World { peers: [None, Some(Socket)] }).unwrap_err();
    assert_eq!(error.to_string(), "cannot serialize state.peers[1]: it is a socket");
}
