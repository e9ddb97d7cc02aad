//! Checks JSON and finds where its values end, without building them.
//!
//! It knows only the usual spellings, and asks the `Parser` about any other, so it never takes what
//! that would refuse. `None` means that the whole line must be parsed.
//!
//! It looks at many bytes at once, since a loop over them would mispredict the length of each value.
//! A function that does so must be inlined into a `vectorize` or a `dispatch!`, to get the
//! processor's widest instructions.

use fearless_simd::{Simd, prelude::*, u8x32};
use tickscope_format::tree::Value;

use super::group::{BLOCK_BYTES, MAX_LEVELS, end_of_group, end_of_word};
use crate::logs::json::{MAX_DEPTH, Parser};

pub const WINDOW_BYTES: usize = 32;
/// So that a window or a block can start at any byte of the line.
const PADDING: &str = match str::from_utf8(&[b' '; BLOCK_BYTES]) {
    Ok(spaces) => spaces,
    Err(_) => unreachable!(),
};

/// A line and its padding.
#[derive(Default)]
pub struct LineBuffer(String);

impl LineBuffer {
    #[inline(always)]
    pub fn fill(&mut self, line: &str) {
        self.0.clear();
        self.0.push_str(line);
        self.0.push_str(PADDING);
    }

    /// Exchanges its text for `other`, without a copy. It must be filled again.
    #[inline]
    pub fn swap_line(&mut self, other: &mut String) {
        self.0.truncate(self.0.len() - PADDING.len());
        std::mem::swap(&mut self.0, other);
    }

    #[inline(always)]
    pub fn line(&self) -> Line<'_> {
        Line(&self.0)
    }
}

/// Reads values whose start is known.
#[derive(Clone, Copy)]
pub struct Line<'a>(&'a str);

impl<'a> Line<'a> {
    #[inline(always)]
    pub fn from(self, at: usize) -> &'a [u8] {
        self.0.as_bytes().get(at..self.0.len() - PADDING.len()).unwrap_or_default()
    }

    /// It is 0 past the padding.
    #[inline(always)]
    pub fn byte(self, at: usize) -> u8 {
        self.0.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// The first byte from `at` on that is no space.
    #[inline(always)]
    pub fn spaces(self, mut at: usize) -> usize {
        while matches!(self.byte(at), b' ' | b'\t') {
            at += 1;
        }
        at
    }

    /// The value and its end.
    #[inline(never)]
    fn parse(self, at: usize, depth: usize) -> Option<(Value, usize)> {
        let mut parser = Parser::new(self.0.get(at..)?);
        let value = parser.value(depth).ok().filter(|_| !parser.has_dropped_key)?;
        Some((value, self.0.len() - parser.rest.len()))
    }

    #[inline(always)]
    pub fn value(self, at: usize) -> Option<Value> {
        match self.small_whole(at) {
            Some(whole) => Some(Value::Int(whole.into())),
            None => self.parse(at, 1).map(|(value, _)| value),
        }
    }

    #[inline(always)]
    pub fn small_whole(self, at: usize) -> Option<u64> {
        let mut whole = 0;
        for (count, &byte) in self.0.as_bytes().get(at..)?.first_chunk::<19>()?.iter().enumerate() {
            match byte {
                b'0'..=b'9' => whole = whole * 10 + u64::from(byte - b'0'),
                b',' | b'}' | b']' if count > 0 => return Some(whole),
                _ => break,
            }
        }
        None
    }
}

/// What follows the start of an object, or one of its values.
pub enum Next<'a> {
    Field { key: &'a str, value: usize },
    End(usize),
}

#[derive(Clone, Copy)]
pub struct Scanner<'a, S> {
    pub simd: S,
    pub line: Line<'a>,
}

/// Each method takes the offset at which something starts, and returns that of its end.
impl<'a, S: Simd> Scanner<'a, S> {
    #[inline(always)]
    pub fn skip(self, at: usize, depth: usize) -> Option<usize> {
        let end = match self.line.byte(at) {
            // One range, since the sign of a number cannot be predicted.
            b'-'..=b'9' => self.plain_number(at),
            b'"' => self.plain_text(at),
            b'{' | b'[' if depth + MAX_LEVELS > MAX_DEPTH => None,
            b'{' | b'[' => self.group(at),
            // After a space that `spaces` does not know, the parser might find a group with places.
            ..=b' ' => return None,
            _ => end_of_word(self.line.0, at),
        };
        match end {
            Some(end) => Some(end),
            None => self.line.parse(at, depth).map(|(_, end)| end),
        }
    }

    /// How many of the bytes from `at` on are those of `expected`.
    #[inline(always)]
    pub fn same_bytes(self, at: usize, expected: &[u8; WINDOW_BYTES]) -> Option<usize> {
        let same = self.window(at)?.simd_eq(u8x32::from_slice(self.simd, expected));
        Some(same.to_bitmask().trailing_ones() as usize)
    }

    /// `sign` is `{` before the first field, and else `,`.
    #[inline(always)]
    pub fn next_in_object(self, at: usize, sign: u8) -> Option<Next<'a>> {
        let (line, mut at) = (self.line, self.line.spaces(at));
        let has_sign = line.byte(at) == sign;
        at = line.spaces(at + usize::from(has_sign));
        let end = match line.byte(at) {
            b'}' => return Some(Next::End(at + 1)),
            b'"' if has_sign => self.plain_text(at)?,
            _ => return None,
        };
        let colon = line.spaces(end);
        let field = Next::Field { key: &line.0[at + 1..end - 1], value: line.spaces(colon + 1) };
        (line.byte(colon) == b':').then_some(field)
    }

    /// `visit` gets the index and the start of each item.
    #[inline(always)]
    pub fn items(
        self,
        at: usize,
        mut visit: impl FnMut(usize, usize) -> Option<usize>,
    ) -> Option<usize> {
        let (line, mut at) = (self.line, self.line.spaces(at + 1));
        for index in 0.. {
            if line.byte(at) == b']' {
                break;
            }
            at = line.spaces(visit(index, at)?);
            if line.byte(at) != b',' {
                break;
            }
            at = line.spaces(at + 1);
        }
        (line.byte(at) == b']').then_some(at + 1)
    }

    #[inline(always)]
    fn window(self, at: usize) -> Option<u8x32<S>> {
        let bytes = self.line.0.as_bytes().get(at..at.wrapping_add(WINDOW_BYTES))?;
        Some(u8x32::from_slice(self.simd, bytes))
    }

    #[inline]
    fn group(self, at: usize) -> Option<usize> {
        self.simd.vectorize(
            #[inline(always)]
            || end_of_group(self.simd, self.line.0, at),
        )
    }

    /// Digits, with perhaps a sign and a point.
    #[inline(always)]
    fn plain_number(self, at: usize) -> Option<usize> {
        let bytes = self.window(at)?;
        let digits = (bytes - b'0').simd_le(9).to_bitmask();
        let points = bytes.simd_eq(b'.').to_bitmask();
        // The next value waits for this length, so the checks come after it.
        let length = (digits | points | 1).trailing_ones() as usize;
        let sign = u64::from(self.line.byte(at) == b'-');
        let is_plain = (digits >> sign & 1 == 1)
            & ((points & points.wrapping_sub(1)).trailing_zeros() as usize > length);
        let is_whole = matches!(self.line.byte(at + length), b',' | b'}' | b']');
        (is_plain && is_whole).then_some(at + length)
    }

    /// A text with no escape.
    #[inline(always)]
    fn plain_text(self, at: usize) -> Option<usize> {
        let mut end = at + 1;
        loop {
            let bytes = self.window(end)?;
            let stops = bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | bytes.simd_le(0x1f);
            let stops = stops.to_bitmask();
            if stops != 0 {
                end += stops.trailing_zeros() as usize;
                return (self.line.byte(end) == b'"').then_some(end + 1);
            }
            end += WINDOW_BYTES;
        }
    }
}
