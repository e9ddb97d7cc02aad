//! Checks JSON and finds where its values end, without building them.
//!
//! It knows only the usual spellings, and asks the `Parser` about any other, so it never takes what
//! that would refuse. `None` means that the whole line must be parsed.

use std::{cell::Cell, ops::Range};

use tickscope_format::tree::{Group, GroupKind, Key, Value, lasting_name};

use super::window::{Start, WINDOW_BYTES, Window, find_decimal_ends};
use crate::logs::json::{MAX_DEPTH, Parser, object};

/// So that a window can start at any byte of the line.
const PADDING_BYTES: usize = WINDOW_BYTES;

/// What is written before the value of a field, such as `, "x": `. It has been checked.
#[derive(Clone, Copy)]
struct Lead {
    text: Start,
    length: u8,
    key: [u8; 2],
    /// The slot of the lead that came after this key last time.
    next: u8,
}

/// A line, and what to expect in it.
pub struct LineBuffer {
    /// It ends in `PADDING_BYTES` zeros.
    text: String,
    decimal_ends: Vec<u8>,
    /// By the depth of their object.
    first_leads: Box<[Cell<Lead>; 256]>,
    /// By a hash of the key before.
    later_leads: Box<[Cell<Lead>; 256]>,
}

impl Default for LineBuffer {
    fn default() -> Self {
        let none = Lead { text: Start::NEVER, length: 0, key: [0; 2], next: 0 };
        let leads = || Box::new(std::array::from_fn(|_| Cell::new(none)));
        Self {
            text: String::new(),
            decimal_ends: Vec::new(),
            first_leads: leads(),
            later_leads: leads(),
        }
    }
}

impl LineBuffer {
    #[inline]
    pub fn fill(&mut self, line: &str) {
        const ZEROS: &str = match str::from_utf8(&[0; PADDING_BYTES]) {
            Ok(zeros) => zeros,
            Err(_) => unreachable!(),
        };
        self.text.clear();
        self.text.push_str(line);
        self.text.push_str(ZEROS);
        find_decimal_ends(self.text.as_bytes(), &mut self.decimal_ends);
    }

    /// Exchanges its text for `other`, without a copy. It must be filled again.
    #[inline]
    pub fn swap_line(&mut self, other: &mut String) {
        self.text.truncate(self.text.len() - PADDING_BYTES);
        std::mem::swap(&mut self.text, other);
    }

    #[inline]
    pub fn scanner(&self) -> Scanner<'_> {
        Scanner(&self.text, self)
    }
}

#[derive(Clone, Copy)]
pub struct Scanner<'a>(&'a str, &'a LineBuffer);

/// Each method takes the offset at which something starts, and returns that of its end.
impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn line(self) -> &'a str {
        &self.0[..self.0.len() - PADDING_BYTES]
    }

    #[inline(always)]
    pub fn window(self, at: usize) -> Option<Window<'a>> {
        Window::at(self.0, at)
    }

    /// It is 0 past the end.
    #[inline(always)]
    pub fn byte(self, at: usize) -> u8 {
        self.0.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn spaces(self, mut at: usize) -> usize {
        while matches!(self.byte(at), b' ' | b'\t') {
            at += 1;
        }
        at
    }

    #[inline(always)]
    pub fn skip(self, at: usize, depth: usize) -> Option<usize> {
        let first = self.byte(at);
        if first.is_ascii_digit() || (first == b'-' && self.byte(at + 1).is_ascii_digit()) {
            return self.number(at);
        }
        match first {
            b'"' => self.text(at),
            b'{' => self.skip_object(at, depth + 1),
            b'[' => self.skip_list(at, depth + 1),
            _ => match self.0.as_bytes().get(at..)? {
                [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Some(at + 4),
                [b'f', b'a', b'l', b's', b'e', ..] => Some(at + 5),
                _ => self.unusual(at),
            },
        }
    }

    #[inline]
    pub fn parse(self, at: usize, depth: usize) -> Option<(Value, usize)> {
        let mut parser = Parser::new(self.0.get(at..)?);
        let value = parser.value(depth).ok().filter(|_| !parser.has_dropped_key)?;
        Some((value, self.0.len() - parser.rest.len()))
    }

    /// As `parse`, with no end, and quicker for a small whole number.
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

    /// As `parse`, but it builds only what `keys` lead to. `None` stands for every key.
    pub fn parse_along(
        self,
        at: usize,
        depth: usize,
        keys: &[Option<Key>],
    ) -> Option<(Value, usize)> {
        let (Some((wanted, rest)), first @ (b'{' | b'[')) = (keys.split_first(), self.byte(at))
        else {
            return self.parse(at, depth);
        };
        let (wanted, mut children) = (wanted.as_ref().map(Key::text), Vec::new());
        let mut add = |key, at| {
            let (value, end) = self.parse_along(at, depth + 1, rest)?;
            children.push((key, value));
            Some(end)
        };
        if first == b'[' {
            let end = self.items(at, depth + 1, |index, at| match &wanted {
                Some(wanted) if *wanted != index.to_string() => self.skip(at, depth + 1),
                _ => add(Key::Index(index), at),
            })?;
            let list = Group { kind: GroupKind::List, variant: None, children };
            return Some((Value::Group(list), end));
        }
        let end = self.fields(at, depth + 1, |name, at| match (&wanted, plain(name)?) {
            (Some(wanted), name) if wanted != name => self.skip(at, depth + 1),
            (_, name) => add(Key::Field(lasting_name(name)), at),
        })?;
        let object = object(children);
        let has_key_twice = object.children.windows(2).any(|pair| pair[0].0 == pair[1].0);
        (!has_key_twice).then_some((Value::Group(object), end))
    }

    /// `visit` gets each key as it is written, and the start of its value.
    #[inline(always)]
    pub fn fields(
        self,
        mut at: usize,
        depth: usize,
        mut visit: impl FnMut(&'a [u8], usize) -> Option<usize>,
    ) -> Option<usize> {
        let mut slot = self.1.first_leads.get(depth).filter(|_| depth < MAX_DEPTH)?;
        let mut sign = b'{';
        loop {
            let lead = slot.get();
            let (name, start, next) = if lead.text.begins(self.window(at)?) {
                let [from, to] = lead.key.map(|offset| at + usize::from(offset));
                let name = self.0.as_bytes().get(from..to).unwrap_or_default();
                (name, self.spaces(at + usize::from(lead.length)), lead.next)
            } else {
                match self.new_lead(at, sign, slot)? {
                    Ok(field) => field,
                    Err(end) => return Some(end),
                }
            };
            at = visit(name, start)?;
            if self.byte(at) == b'}' {
                return Some(at + 1);
            }
            (slot, sign) = (&self.1.later_leads[usize::from(next)], b',');
        }
    }

    #[inline(always)]
    pub fn items(
        self,
        at: usize,
        depth: usize,
        mut visit: impl FnMut(usize, usize) -> Option<usize>,
    ) -> Option<usize> {
        let mut at = if depth < MAX_DEPTH { self.spaces(at + 1) } else { return None };
        for index in 0.. {
            if self.byte(at) == b']' {
                break;
            }
            at = self.spaces(visit(index, at)?);
            if self.byte(at) != b',' {
                break;
            }
            at = self.spaces(at + 1);
        }
        (self.byte(at) == b']').then_some(at + 1)
    }

    /// Where a key is inside its quotes, and the start of its value.
    pub fn key(self, at: usize) -> Option<(Range<usize>, usize)> {
        let end = if self.byte(at) == b'"' { self.text(at)? } else { return None };
        let colon = self.spaces(end);
        (self.byte(colon) == b':').then(|| (at + 1..end - 1, self.spaces(colon + 1)))
    }

    /// Reads a lead that starts with `sign`, and puts it in `slot`. The error is the object's end.
    #[inline(never)]
    fn new_lead(self, at: usize, sign: u8, slot: &Cell<Lead>) -> Option<Result<Field<'a>, usize>> {
        let mut after = self.spaces(at);
        let has_sign = self.byte(after) == sign;
        after = self.spaces(after + usize::from(has_sign));
        if self.byte(after) == b'}' {
            return Some(Err(after + 1));
        }
        let (key, start) = self.key(after).filter(|_| has_sign)?;
        let name = self.0.as_bytes().get(key.clone())?;
        let next = name.iter().fold(0_u8, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte));
        if let Some(text) = Start::of(self.window(at)?, start - at) {
            let key = [key.start, key.end].map(|offset| (offset - at) as u8);
            slot.set(Lead { text, length: (start - at) as u8, key, next });
        }
        Some(Ok((name, start, next)))
    }

    fn skip_object(self, at: usize, depth: usize) -> Option<usize> {
        self.fields(
            at,
            depth,
            #[inline(always)]
            |_, at| self.skip(at, depth),
        )
    }

    fn skip_list(self, at: usize, depth: usize) -> Option<usize> {
        self.items(
            at,
            depth,
            #[inline(always)]
            |_, at| self.skip(at, depth),
        )
    }

    /// It starts with a digit, or with a sign and a digit.
    #[inline(always)]
    fn number(self, at: usize) -> Option<usize> {
        let (from, ends) = (at + 1, &self.1.decimal_ends);
        let ends =
            u64::from_le_bytes(ends.get(from / 8..from / 8 + 8)?.try_into().ok()?) >> (from % 8);
        let end = from + ends.trailing_zeros() as usize;
        if ends != 0 && matches!(self.byte(end), b',' | b'}' | b']') {
            Some(end)
        } else {
            self.unusual(at)
        }
    }

    #[inline(always)]
    fn text(self, at: usize) -> Option<usize> {
        let mut end = at + 1;
        loop {
            match self.window(end)?.plain_text() {
                Some(length) if self.byte(end + length) == b'"' => return Some(end + length + 1),
                Some(_) => return self.unusual(at),
                None => end += WINDOW_BYTES,
            }
        }
    }

    /// A text or a word.
    #[inline(never)]
    fn unusual(self, at: usize) -> Option<usize> {
        // After a space that `spaces` does not know, the parser might find a group.
        self.byte(at).is_ascii_graphic().then(|| self.parse(at, 0))?.map(|(_, end)| end)
    }
}

/// Its key, the start of its value, and the slot of the next lead.
type Field<'a> = (&'a [u8], usize, u8);

/// A key that is written with no escape.
pub fn plain(name: &[u8]) -> Option<&str> {
    str::from_utf8(name).ok().filter(|_| !name.contains(&b'\\'))
}
