//! Checks a list or object that no question reads, 64 bytes at a time.
//!
//! Each kind of byte becomes a mask with one bit for each byte of the block, and each rule of JSON
//! becomes a few operations on those masks. Only brackets and rare spellings are visited one by one.

use fearless_simd::{Simd, prelude::*, u8x64};

use crate::logs::json::Parser;

pub const BLOCK_BYTES: usize = 64;
/// The open groups are the bits of one word.
pub const MAX_LEVELS: usize = 62;

/// The end of the group that opens at `at`. A block of spaces must follow `line`. `None` if the
/// group is not JSON, or if only the `Parser` can tell.
#[inline(always)]
pub fn end_of_group<S: Simd>(simd: S, line: &str, at: usize) -> Option<usize> {
    let (mut open, mut escapes_end, mut in_text) = (OpenGroups::NONE, 0, 0);
    let [mut word, mut mark, mut value, mut key, mut fraction] = [Carry(false); 5];
    for (index, block) in line.as_bytes().get(at..)?.as_chunks().0.iter().enumerate() {
        let (start, mut kinds) = (at + index * BLOCK_BYTES, Kinds::of(simd, block));
        if kinds.rare != 0 || escapes_end > start {
            kinds.quotes &= !escapes(line, start, kinds.rare, &mut escapes_end)?;
        }
        // It has the opening quote of each text, but not the closing one.
        in_text = odd_so_far(kinds.quotes) ^ all_if(in_text >> 63);
        let texts = in_text | kinds.quotes;
        let Kinds { quotes, spaces, digits, points, minuses, .. } = kinds;
        let [opens, closes, commas, colons] =
            [kinds.opens, kinds.closes, kinds.commas, kinds.colons].map(|signs| signs & !texts);
        let words = !(texts | spaces | opens | closes | commas | colons);
        let (word_starts, was_in_object) = (words & !word.next(words), open.innermost());
        let (in_object, last) = open.follow(block, opens | closes)?;

        // Values and separators take turns, though a group may be empty or end in a comma.
        let after_value = value.next_past(quotes & !in_text | closes | words, spaces & !texts);
        let mut faults = after_value & (quotes & in_text | opens | word_starts);
        faults |= !after_value & (commas | colons);
        // In an object each child starts with a text and a colon, and no other colon is allowed.
        let after_key = key.next_past((opens | commas) & in_object, spaces | texts);
        let early_ends = closes & !after_value & (in_object << 1 | was_in_object);
        faults |= after_key ^ (colons | early_ends);
        // A plain number has digits after its sign and after its one point.
        let lacks_digit = mark.next((points | minuses) & words) & !digits;
        faults |= lacks_digit & !words;
        let second_points = fraction.next_past(points, digits) & points;
        let not_plain = !(digits | points | minuses & word_starts) | lacks_digit | second_points;

        let in_group = last.map_or(u64::MAX, |last| u64::MAX >> (63 - last));
        if faults & in_group != 0 {
            return None;
        }
        if not_plain & words & in_group != 0 {
            check_words(line, start, not_plain & words & in_group)?;
        }
        if let Some(last) = last {
            return Some(start + last + 1);
        }
    }
    None
}

/// Which bytes of a block are of each kind, also inside texts.
struct Kinds {
    quotes: u64,
    /// Backslashes and control characters.
    rare: u64,
    spaces: u64,
    opens: u64,
    closes: u64,
    commas: u64,
    colons: u64,
    digits: u64,
    points: u64,
    minuses: u64,
}

impl Kinds {
    #[inline(always)]
    fn of<S: Simd>(simd: S, block: &[u8; BLOCK_BYTES]) -> Self {
        let bytes = u8x64::from_slice(simd, block);
        let brackets = bytes | CURLY;
        Self {
            quotes: bytes.simd_eq(b'"').to_bitmask(),
            rare: (bytes.simd_eq(b'\\') | bytes.simd_le(0x1f)).to_bitmask(),
            spaces: bytes.simd_eq(b' ').to_bitmask(),
            opens: brackets.simd_eq(b'{').to_bitmask(),
            closes: brackets.simd_eq(b'}').to_bitmask(),
            commas: bytes.simd_eq(b',').to_bitmask(),
            colons: bytes.simd_eq(b':').to_bitmask(),
            digits: (bytes - b'0').simd_le(9).to_bitmask(),
            points: bytes.simd_eq(b'.').to_bitmask(),
            minuses: bytes.simd_eq(b'-').to_bitmask(),
        }
    }
}

/// The one bit in which a curly bracket differs from a square one.
const CURLY: u8 = b'{' ^ b'[';

/// Below a leading 1, a bit for each group: 1 for an object. The lowest is the innermost.
struct OpenGroups(u64);

impl OpenGroups {
    const NONE: Self = Self(1);

    #[inline(always)]
    fn innermost(&self) -> u64 {
        self.0 & 1
    }

    /// Returns the bytes after which the innermost group is an object, and the bracket that closes
    /// the outermost, if it is in this block.
    #[inline(always)]
    fn follow(&mut self, block: &[u8; BLOCK_BYTES], brackets: u64) -> Option<(u64, Option<usize>)> {
        let mut in_object = all_if(self.innermost());
        for at in positions(brackets) {
            let (before, is_object) = (self.innermost(), u64::from(block[at] & CURLY != 0));
            self.0 = match block[at] | CURLY {
                b'{' if self.0 >> MAX_LEVELS == 0 => self.0 << 1 | is_object,
                b'}' if before == is_object => self.0 >> 1,
                _ => return None,
            };
            if self.0 == Self::NONE.0 {
                return Some((in_object, Some(at)));
            }
            in_object ^= all_if(before ^ self.innermost()) << at;
        }
        Some((in_object, None))
    }
}

/// What a mask passes on to that of the next block.
#[derive(Clone, Copy)]
struct Carry(bool);

impl Carry {
    /// The byte after each of `bytes`.
    #[inline(always)]
    fn next(&mut self, bytes: u64) -> u64 {
        self.next_past(bytes, 0)
    }

    /// After each of `bytes`, the first that is not in `skipped`. The two share no byte.
    #[inline(always)]
    fn next_past(&mut self, bytes: u64, skipped: u64) -> u64 {
        // The carry of this sum starts at each of `bytes`, and runs on through the skipped ones.
        let sum;
        (sum, self.0) = bytes.carrying_add(bytes | skipped, self.0);
        sum & !skipped
    }
}

/// The bytes up to which `bits` has an odd number set.
#[inline(always)]
fn odd_so_far(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

#[inline(always)]
fn all_if(bit: u64) -> u64 {
    bit.wrapping_neg()
}

#[inline(always)]
fn positions(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(first)
    })
}

/// The bytes of the block at `start` that follow a backslash which begins an escape. `end` is that
/// of the last escape.
#[cold]
fn escapes(line: &str, start: usize, rare: u64, end: &mut usize) -> Option<u64> {
    let mut escaped = u64::from(*end > start);
    for at in positions(rare) {
        if start + at >= *end {
            *end = start + at + escape_length(&line.as_bytes()[start + at..])?;
            escaped |= 2 << at;
        }
    }
    Some(escaped)
}

fn escape_length(text: &[u8]) -> Option<usize> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &it| Some(unit << 4 | char::from(it).to_digit(16)? as u16))
    };
    match text {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        _ => Some(
            6 * char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?.ok()?.len_utf16(),
        ),
    }
}

/// Checks each word that has one of these bytes of the block at `start`.
#[inline(never)]
fn check_words(line: &str, start: usize, mut bytes: u64) -> Option<()> {
    while let Some(at) = positions(bytes).next() {
        let is_before_value = |byte| matches!(byte, b' ' | b',' | b':' | b'[');
        let first = line.bytes().take(start + at).rposition(is_before_value)? + 1;
        let end = end_of_word(line, first)?;
        if end <= start + at || !matches!(line.as_bytes().get(end)?, b' ' | b',' | b']' | b'}') {
            return None;
        }
        bytes &= u64::MAX.unbounded_shl((end - start) as u32);
    }
    Some(())
}

/// A word is `true`, `NaN`, a number with an exponent, and so on.
#[inline(always)]
pub fn end_of_word(line: &str, at: usize) -> Option<usize> {
    match line.as_bytes().get(at..)? {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Some(at + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(at + 5),
        _ => {
            let mut parser = Parser::new(line.get(at..)?);
            parser.word().map(|_| line.len() - parser.rest.len())
        }
    }
}
