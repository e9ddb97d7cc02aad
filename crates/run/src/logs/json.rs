//! Parses JSON into a tree. Unlike a strict parser, it takes `NaN` and `Infinity`, and keeps whole
//! numbers of up to 128 bits exact.
//!
//! It parses over an older tree. The lines of a log are much alike, so most of that tree's memory,
//! names and order of keys can stay.

use std::{borrow::Cow, mem};

use tickscope_format::tree::{Group, GroupKind, Key, Value, lasting_name};
use tickscope_record::encoding::{compare_keys, sort_keys};

pub const MAX_DEPTH: usize = 256;
/// Up to here, an `f64` holds every whole number.
const MAX_EXACT_WHOLE: f64 = (1_u64 << 53) as f64;
/// An `f64` holds any number of this many digits exactly, and each of these powers.
const MAX_EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MAX_EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
/// The keys of a larger object are searched by halving.
const MAX_SCANNED_KEYS: usize = 16;

#[derive(Debug, PartialEq, Eq)]
pub enum JsonError {
    NotJson,
    TooDeep,
    /// Only a document checks this as it is parsed.
    TooManyFields,
}

pub type Parsed = Result<(), JsonError>;

enum Number {
    Whole(i64),
    Float(f64),
}

/// Languages write one number in several ways. `5.0` becomes 5 and every NaN the same, so that
/// equal states have equal hashes.
#[inline]
pub fn number(value: f64) -> Value {
    let is_negative_zero = value == 0.0 && value.is_sign_negative();
    if value.abs() <= MAX_EXACT_WHOLE && value as i64 as f64 == value && !is_negative_zero {
        Value::Int((value as i64).into())
    } else {
        Value::F64(if value.is_nan() { f64::NAN } else { value })
    }
}

/// JSON's `null` is an empty `Option`.
pub const NULL: Value = Value::Group(Group::NONE);

/// An object of these fields, in order of key.
pub fn object(children: Vec<(Key, Value)>) -> Group {
    let mut object = Group { kind: GroupKind::Struct, variant: None, children };
    sort_keys(&mut object);
    object
}

/// The one object in `text`, in which `5.0` stays a float.
pub fn parse_object(text: &str) -> Option<Value> {
    Parser { keeps_floats: true, ..Parser::new(text) }.only_object().ok().map(Value::Group)
}

pub struct Parser<'a> {
    pub rest: &'a str,
    /// Whether an object had a key twice. The later value wins.
    pub has_dropped_key: bool,
    /// `5.0` stays a float.
    keeps_floats: bool,
    /// For each old field of each open object: whether the text has had it.
    kept_fields: Vec<bool>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, has_dropped_key: false, keeps_floats: false, kept_fields: Vec::new() }
    }

    /// The one object that the text holds, which may end in a comma.
    pub fn only_object(&mut self) -> Result<Group, JsonError> {
        self.only_object_over(object(Vec::new()))
    }

    /// The same, in the memory of `old`, whose objects must all be in order of key.
    pub fn only_object_over(&mut self, mut old: Group) -> Result<Group, JsonError> {
        self.object_over(&mut old, 1)?;
        self.take(",");
        self.rest.trim().is_empty().then_some(old).ok_or(JsonError::NotJson)
    }

    #[inline]
    pub fn value(&mut self, depth: usize) -> Result<Value, JsonError> {
        let mut value = Value::Unit;
        self.value_over(&mut value, depth).map(|()| value)
    }

    #[inline(always)]
    pub fn value_over(&mut self, old: &mut Value, depth: usize) -> Parsed {
        match self.peek() {
            _ if depth > MAX_DEPTH => return Err(JsonError::TooDeep),
            Some(b'{') => self.object_over(as_group(old, GroupKind::Struct), depth + 1)?,
            Some(b'[') => self.list_over(as_group(old, GroupKind::List), depth + 1)?,
            Some(b'"') => match (self.text()?, old) {
                (text, Value::Text(old)) => (*text).clone_into(old),
                (text, old) => *old = Value::Text(text.into()),
            },
            _ => match (self.plain_number(), old) {
                (Some(Number::Whole(whole)), Value::Int(old)) => *old = whole.into(),
                (Some(Number::Whole(whole)), old) => *old = Value::Int(whole.into()),
                (Some(Number::Float(float)), old) => *old = self.float(float),
                (None, old) => *old = self.word().ok_or(JsonError::NotJson)?,
            },
        }
        Ok(())
    }

    fn list_over(&mut self, Group { children, .. }: &mut Group, depth: usize) -> Parsed {
        let mut count = 0;
        self.children("[", "]", |parser| {
            if count == children.len() {
                children.push((Key::Index(count), Value::Unit));
            }
            count += 1;
            parser.value_over(&mut children[count - 1].1, depth)
        })?;
        children.truncate(count);
        Ok(())
    }

    fn object_over(&mut self, old: &mut Group, depth: usize) -> Parsed {
        self.fields_over(old, |parser, _, value| parser.value_over(value, depth))
    }

    /// Reads an object, and lets `read` read the value of each field.
    #[inline(always)]
    pub fn fields_over(
        &mut self,
        object: &mut Group,
        mut read: impl FnMut(&mut Self, &Key, &mut Value) -> Parsed,
    ) -> Parsed {
        let (fields, first_mark) = (&mut object.children, self.kept_fields.len());
        let (old_fields, mut kept, mut next) = (fields.len(), 0, 0);
        self.kept_fields.resize(first_mark + old_fields, false);
        self.children("{", "}", |parser| {
            let name = parser.text()?;
            parser.expect(":")?;
            let index = place_of(&name, &fields[..old_fields], next).unwrap_or_else(|| {
                fields.push((Key::Field(lasting_name(&name)), Value::Unit));
                fields.len() - 1
            });
            if index < old_fields {
                let is_repeated = mem::replace(&mut parser.kept_fields[first_mark + index], true);
                parser.has_dropped_key |= is_repeated;
                (kept, next) = (kept + usize::from(!is_repeated), index + 1);
            }
            let (key, value) = &mut fields[index];
            read(parser, key, value)
        })?;
        if kept < fields.len() {
            self.tidy(object, first_mark);
        }
        self.kept_fields.truncate(first_mark);
        Ok(())
    }

    /// Removes the old fields that the text did not have, and puts the new ones in their places.
    #[inline(never)]
    fn tidy(&mut self, object: &mut Group, first_mark: usize) {
        let mut marks = self.kept_fields[first_mark..].iter();
        object.children.retain(|_| marks.next() != Some(&false));
        // Of two equal keys, the later wins.
        object.children.reverse();
        sort_keys(object);
        let count = object.children.len();
        object.children.dedup_by(|a, b| a.0 == b.0);
        self.has_dropped_key |= object.children.len() < count;
    }

    /// Reads the brackets and commas of a group, and lets `child` read what is between them.
    #[inline(always)]
    pub fn children(
        &mut self,
        start: &str,
        end: &str,
        mut child: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        self.expect(start)?;
        // A comma may follow the last child, as it does when a loop prints them.
        while !self.take(end) {
            child(self)?;
            if !self.take(",") {
                return self.expect(end);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn text(&mut self) -> Result<Cow<'a, str>, JsonError> {
        // Most texts have no escape.
        if let Some(inside) = self.rest.trim_ascii_start().strip_prefix('"')
            && let Some(end) = inside.bytes().position(|it| matches!(it, b'"' | b'\\' | ..b' '))
            && let Some(rest) = inside[end..].strip_prefix('"')
        {
            self.rest = rest;
            return Ok(inside[..end].into());
        }
        self.escaped_text()
    }

    #[inline(never)]
    fn escaped_text(&mut self) -> Result<Cow<'a, str>, JsonError> {
        let mut texts = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = texts.next().and_then(Result::ok).ok_or(JsonError::NotJson)?;
        self.rest = &self.rest[texts.byte_offset()..];
        Ok(text.into())
    }

    /// Reads a number with no exponent in one pass, unless it is a long whole number.
    #[inline(always)]
    fn plain_number(&mut self) -> Option<Number> {
        let (bytes, mut digits) = (self.rest.as_bytes(), 0_i64);
        let mut end_of_digits = |mut at: usize| {
            while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
                digits = digits.wrapping_mul(10).wrapping_add((digit - b'0').into());
                at += 1;
            }
            at
        };
        let start = usize::from(bytes.first() == Some(&b'-'));
        let point = end_of_digits(start);
        let end = if bytes.get(point) == Some(&b'.') { end_of_digits(point + 1) } else { point };
        let decimals = (end - point).saturating_sub(1);
        let (is_exact, sign) = (point - start + decimals <= MAX_EXACT_DIGITS, [1, -1][start]);
        let number = match (end > point, is_exact) {
            _ if point == start || bytes.get(end).is_some_and(is_in_word) => return None,
            (false, true) if digits > 0 || sign > 0 => Number::Whole(sign * digits),
            (false, _) => return None,
            // Both are exact, so the quotient is rounded only once.
            (true, true) => Number::Float(sign as f64 * (digits as f64 / POWERS_OF_TEN[decimals])),
            (true, false) => Number::Float(self.rest[..end].parse().ok()?),
        };
        self.rest = &self.rest[end..];
        Some(number)
    }

    #[inline(never)]
    pub fn word(&mut self) -> Option<Value> {
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.bytes().take_while(is_in_word).count());
        match word {
            "true" => Some(Value::Bool(true)),
            "false" => Some(Value::Bool(false)),
            "null" => Some(NULL),
            // As a whole number, it would lose its sign.
            "-0" => Some(Value::F64(-0.0)),
            _ if let Ok(whole) = word.parse::<i64>() => Some(Value::Int(whole.into())),
            _ => match word.parse::<f64>() {
                Ok(float) if float.abs() >= MAX_EXACT_WHOLE => Some(
                    (word.parse().map(Value::Int).or_else(|_| word.parse().map(Value::BigInt)))
                        .unwrap_or_else(|_| self.float(float)),
                ),
                Ok(float) => Some(self.float(float)),
                Err(_) => windows_float(word).map(number),
            },
        }
    }

    #[inline]
    fn float(&self, value: f64) -> Value {
        if self.keeps_floats && !value.is_nan() { Value::F64(value) } else { number(value) }
    }

    /// Skips any spaces, and gives the byte after them.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.bytes().next()
    }

    /// Skips any spaces, and then `token` if that comes next.
    #[inline(always)]
    pub fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    fn expect(&mut self, token: &str) -> Parsed {
        self.take(token).then_some(()).ok_or(JsonError::NotJson)
    }
}

/// `value`, which is emptied first unless it is such a group.
#[inline(always)]
fn as_group(value: &mut Value, kind: GroupKind) -> &mut Group {
    if !matches!(value, Value::Group(group) if group.kind == kind) {
        *value = Value::Group(Group { kind, variant: None, children: Vec::new() });
    }
    let Value::Group(group) = value else { unreachable!("it has just been made one") };
    group
}

/// Where the field of this name is. In a large object, `likely` is tried first.
#[inline(always)]
fn place_of(name: &str, fields: &[(Key, Value)], likely: usize) -> Option<usize> {
    if fields.len() <= MAX_SCANNED_KEYS {
        fields.iter().position(|(key, _)| is_named(key, name))
    } else if fields.get(likely).is_some_and(|(key, _)| is_named(key, name)) {
        Some(likely)
    } else {
        fields.binary_search_by(|(key, _)| compare_keys(&key.text(), name)).ok()
    }
}

/// Names are too short to be worth a call of `memcmp`.
#[inline(always)]
fn is_named(key: &Key, name: &str) -> bool {
    let Key::Field(own) = key else { return false };
    own.len() == name.len() && own.bytes().zip(name.bytes()).all(|(a, b)| a == b)
}

#[inline(always)]
fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.' | b'#' | b'(' | b')')
}

/// As the C libraries of Windows write them.
fn windows_float(word: &str) -> Option<f64> {
    match word {
        "nan(ind)" | "-nan(ind)" | "nan(snan)" | "-nan(snan)" => Some(f64::NAN),
        _ if word.contains("1.#IND") || word.contains("1.#QNAN") => Some(f64::NAN),
        _ if word.starts_with("1.#INF") => Some(f64::INFINITY),
        _ => word.starts_with("-1.#INF").then_some(f64::NEG_INFINITY),
    }
}

/// Whether the first group of `text` has more values inside. A tree takes fifty times the memory of its text.
pub fn has_more_values(text: &str, limit: usize) -> bool {
    may_have_more_values(text, limit) && count_values(text, limit, Lists::Counted) > limit
}

pub fn may_have_more_values(text: &str, limit: usize) -> bool {
    // A field takes two bytes or more.
    text.len() > 2 * limit
}

/// Whether what is in a list counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Lists {
    Counted,
    Skipped,
}

/// Counts the values inside the first group of `text`, until they are more than `limit`.
pub fn count_values(text: &str, limit: usize, lists: Lists) -> usize {
    let (mut fields, mut depth, mut open_lists, mut last) = (0, 0, 0, b' ');
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.find(|byte| !byte.is_ascii_whitespace()) {
        let is_start = matches!(last, b'{' | b'[' | b',') && !matches!(byte, b'}' | b']');
        fields += usize::from(is_start && (lists == Lists::Counted || open_lists == 0));
        while byte == b'"' && bytes.find(|it| matches!(it, b'"' | b'\\')) == Some(b'\\') {
            bytes.next();
        }
        open_lists += i32::from(byte == b'[') - i32::from(byte == b']');
        depth += i32::from(matches!(byte, b'{' | b'[')) - i32::from(matches!(byte, b'}' | b']'));
        if depth <= 0 || fields > limit {
            break;
        }
        last = byte;
    }
    fields
}
