//! `state_hash`. Recordings store it, so a change that fails these tests breaks saved files.

use std::collections::{BTreeMap, HashSet};

use serde::{Serialize, Serializer, ser::Error};
use tickscope::engine::{Countdown, state_hash};
use twox_hash::XxHash3_64;

fn hash(value: &impl Serialize) -> String {
    state_hash(value).unwrap().to_string()
}

#[track_caller]
fn assert_encoding(value: impl Serialize, bytes: &[u8]) {
    assert_eq!(hash(&value), format!("{:016x}", XxHash3_64::oneshot(bytes)));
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
    assert_eq!(hash(&()), "dd9adf665c968614");
    assert_eq!(hash(&Countdown { length: 6, left: 2 }), "7ba9c373b392d208");
    assert_eq!(hash(&vec![0.1_f32; 1000]), "9b2dd5d7eada5f86");
}

#[test]
fn numbers_are_encoded_as_documented() {
    assert_encoding(true, b"\x01\x01");
    assert_encoding(-2_i8, b"\x02\xfe");
    assert_encoding(-2_i16, b"\x03\xfe\xff");
    assert_encoding(1_i32, b"\x04\x01\0\0\0");
    assert_encoding(1_i64, b"\x05\x01\0\0\0\0\0\0\0");
    assert_encoding(0_i128, &[&[6][..], &[0; 16]].concat());
    assert_encoding(1_u8, b"\x07\x01");
    assert_encoding(0x0102_u16, b"\x08\x02\x01");
    assert_encoding(1_u32, b"\x09\x01\0\0\0");
    assert_encoding(1_usize, b"\x0a\x01\0\0\0\0\0\0\0");
    assert_encoding(0_u128, &[&[11][..], &[0; 16]].concat());
    assert_encoding(1.0_f32, b"\x0c\0\0\x80\x3f");
    assert_encoding(1.0_f64, b"\x0d\0\0\0\0\0\0\xf0\x3f");
}

#[test]
fn text_and_containers_are_encoded_as_documented() {
    assert_encoding('é', b"\x0e\xe9\0\0\0");
    assert_encoding("é", b"\x0f\x02\xc3\xa9");
    assert_encoding("x".repeat(300), &[&b"\x0f\xac\x02"[..], &[b'x'; 300]].concat());
    assert_encoding(Bytes(b"ab"), b"\x10\x02ab");
    assert_encoding([None, Some(())], b"\x14\x11\x12\x13\0");
    assert_encoding(vec![5_u8], b"\x14\x07\x05\0");
    assert_encoding(
        BTreeMap::from([(2_u8, true), (1, false)]),
        b"\x15\x07\x01\x01\0\x07\x02\x01\x01\0",
    );
}

#[test]
fn structs_and_variants_are_encoded_as_documented() {
    #[derive(Serialize)]
    struct Unit;
    #[derive(Serialize)]
    struct Id(u8);
    #[derive(Serialize)]
    struct Pair(u8, u8);

    assert_encoding(Unit, b"\x16\x04Unit\0");
    assert_encoding(Id(1), b"\x16\x02Id\x07\x01\0");
    assert_encoding(Pair(1, 2), b"\x16\x04Pair\x07\x01\x07\x02\0");
    assert_encoding(
        Countdown { length: 6, left: 2 },
        b"\x16\x09Countdown\x18\x06length\x09\x06\0\0\0\x18\x04left\x09\x02\0\0\0\0",
    );
    assert_encoding(Move::Idle, b"\x17\x04Idle\0");
    assert_encoding(Move::Run(1), b"\x17\x03Run\x07\x01\0");
    assert_encoding(Move::Leap(1, 2), b"\x17\x04Leap\x07\x01\x07\x02\0");
    assert_encoding(Move::Fly { up: 1 }, b"\x17\x03Fly\x18\x02up\x07\x01\0");
}

#[test]
fn floats_count_by_their_bits_with_one_nan() {
    assert_all_differ(&[0.0, -0.0, 0.1, 0.1_f32.next_up(), f32::INFINITY, f32::NAN]);
    assert_encoding(f32::from_bits(0xffc0_1234), b"\x0c\0\0\xc0\x7f");
    assert_encoding(f64::from_bits(0xfff8_0000_0000_1234), b"\x0d\0\0\0\0\0\0\xf8\x7f");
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
    struct Hands {
        #[serde(skip_serializing_if = "Option::is_none")]
        left: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        right: Option<u8>,
    }
    let hands = [(Some(1), None), (None, Some(1)), (None, None)];
    assert_all_differ(&hands.map(|(left, right)| Hands { left, right }));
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
