//! Compares the scanner with the parser, on the best instructions and on the plainest.

use fearless_simd::{Level, dispatch};
use proptest::{prelude::*, sample::select};

use super::{
    group::{BLOCK_BYTES, end_of_group},
    scanner::{LineBuffer, Scanner},
};
use crate::logs::json::Parser;

const LEAVES: [&str; 16] = [
    "0",
    "-12.5",
    "123456789012345678901234567890123456789.25",
    "1e-7",
    "-Infinity",
    "NaN",
    "-1.#INF",
    "true",
    "false",
    "null",
    r#""""#,
    r#""ä {[,:]} 1.2.3 -""#,
    r#""\\""#,
    r#""\"\\\"\n""#,
    r#""\u00e4\ud83d\ude00""#,
    r#""a text that is longer than a block, so that no quote is in one of them at all, ever""#,
];
const SIGNS: [&str; 16] =
    ["{", "}", "[", "]", ",", ":", "\"", "\\", " ", "\t", "-", ".", "/", "1", "e", "\u{1}"];

fn parsed_end(text: &str) -> Option<usize> {
    let mut parser = Parser::new(text);
    parser.value(1).ok().map(|_| text.len() - parser.rest.len())
}

fn group_end(level: Level, text: &str) -> Option<usize> {
    let padded = text.to_owned() + &" ".repeat(BLOCK_BYTES);
    dispatch!(level, simd => end_of_group(simd, &padded, 0))
}

/// A group that the blocks must check by themselves.
fn groups() -> impl Strategy<Value = String> {
    let leaves = select(&LEAVES[..]).prop_map(String::from);
    let values = leaves.prop_recursive(4, 40, 5, |values| {
        let signs = (select(&[",", ", ", " ,  "][..]), select(&[":", ": ", " :"][..]));
        (prop::collection::vec(values, 0..5), any::<bool>(), signs).prop_map(
            |(values, is_object, (comma, colon))| {
                let field = |(key, value)| format!("\"k{key}\"{colon}{value}");
                let fields = Vec::from_iter(values.iter().enumerate().map(field));
                match is_object {
                    true => format!("{{{}}}", fields.join(comma)),
                    false => format!("[{}]", values.join(comma)),
                }
            },
        )
    });
    (0..BLOCK_BYTES, values).prop_map(|(spaces, value)| format!("[{}{value}]", " ".repeat(spaces)))
}

proptest! {
    #[test]
    fn blocks_take_usual_json_and_nothing_that_the_parser_refuses(
        group in groups(),
        changes in prop::collection::vec((any::<usize>(), 0..2_usize, select(&SIGNS[..])), 8),
    ) {
        for level in [Level::new(), Level::baseline()] {
            assert_eq!(group_end(level, &format!("{group}, 1 {{")), Some(group.len()));
            for &(at, removed, sign) in &changes {
                let start = group.ceil_char_boundary(1 + at % (group.len() - 1));
                let end = group.ceil_char_boundary(start + removed);
                for text in [sign, ""].map(|it| [&group[..start], it, &group[end..]].concat()) {
                    let end = group_end(level, &text);
                    assert!(end.is_none() || end == parsed_end(&text), "{text}");
                }
            }
        }
    }
}

fn texts_of(parts: &[&str], count: u32) -> impl Iterator<Item = String> {
    (0..parts.len().pow(count)).map(move |number| {
        let part = |place| parts[number / parts.len().pow(place) % parts.len()];
        (0..count).map(part).collect()
    })
}

#[test]
fn every_short_order_of_signs_is_judged_as_the_parser_does() {
    for (index, inside) in texts_of(&["{", "}", "[", "]", ",", ":", "\"a\"", "1"], 4).enumerate() {
        // The end of a block falls in each place in turn.
        let spaces = " ".repeat(BLOCK_BYTES - 1 - index % 7);
        for text in [format!("{{{spaces}{inside}}}"), format!("[{spaces}{inside}]")] {
            assert_eq!(group_end(Level::new(), &text), parsed_end(&text), "{text}");
        }
    }
}

#[test]
fn every_short_word_is_judged_as_the_parser_does() {
    let mut buffer = LineBuffer::default();
    for (index, word) in texts_of(&["", "1", "-", ".", "e", "/"], 4).enumerate() {
        let in_list = format!("[{}{word}]", " ".repeat(BLOCK_BYTES - 1 - index % 5));
        for text in [format!("{word},"), in_list] {
            buffer.fill(&text);
            let line = buffer.line();
            let end = dispatch!(Level::new(), simd => Scanner { simd, line }.skip(0, 1));
            assert_eq!(end, parsed_end(&text), "{text}");
        }
    }
}
