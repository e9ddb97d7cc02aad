//! Parses JSON into a tree. Unlike a strict parser, it takes `NaN` and `Infinity`, and keeps whole
//! numbers of up to 128 bits exact.

use std::borrow::Cow;

use tickscope_format::tree::{Group, GroupKind, Key, Value, lasting_name};
use tickscope_record::encoding::sort_keys;

pub const MAX_DEPTH: usize = 256;
/// Up to here, an `f64` holds every whole number.
const MAX_EXACT_WHOLE: f64 = (1_u64 << 53) as f64;

#[derive(Debug, PartialEq, Eq)]
pub enum JsonError {
    NotJson,
    TooDeep,
}

/// Languages write one number in several ways. `5.0` becomes 5 and every NaN the same, so that
/// equal states have equal hashes.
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
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, has_dropped_key: false, keeps_floats: false }
    }

    /// The one object that the text holds, which may end in a comma.
    pub fn only_object(&mut self) -> Result<Group, JsonError> {
        self.expect("{")?;
        let object = self.object(1)?;
        self.take(",");
        self.rest.trim().is_empty().then_some(object).ok_or(JsonError::NotJson)
    }

    #[inline]
    pub fn value(&mut self, depth: usize) -> Result<Value, JsonError> {
        self.rest = self.rest.trim_ascii_start();
        match self.rest.as_bytes().first() {
            _ if depth > MAX_DEPTH => Err(JsonError::TooDeep),
            Some(b'{') => self.expect("{").and_then(|()| self.object(depth + 1)).map(Value::Group),
            Some(b'[') => self.expect("[").and_then(|()| self.list(depth + 1)).map(Value::Group),
            Some(b'"') => self.text().map(|text| Value::Text(text.into())),
            _ => self.word().ok_or(JsonError::NotJson),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Group, JsonError> {
        let children =
            self.children("]", |parser, index| Ok((Key::Index(index), parser.value(depth)?)))?;
        Ok(Group { kind: GroupKind::List, variant: None, children })
    }

    fn object(&mut self, depth: usize) -> Result<Group, JsonError> {
        let mut children = self.children("}", |parser, _| {
            let key = Key::Field(lasting_name(&parser.text()?));
            parser.expect(":")?;
            Ok((key, parser.value(depth)?))
        })?;
        // Of two equal keys, the later wins.
        children.reverse();
        let (count, mut object) = (children.len(), object(children));
        object.children.dedup_by(|a, b| a.0 == b.0);
        self.has_dropped_key |= object.children.len() < count;
        Ok(object)
    }

    #[inline]
    fn children(
        &mut self,
        end: &str,
        child: impl Fn(&mut Self, usize) -> Result<(Key, Value), JsonError>,
    ) -> Result<Vec<(Key, Value)>, JsonError> {
        let mut children = Vec::new();
        // A comma may follow the last child, as it does when a loop prints them.
        while !self.take(end) {
            children.push(child(self, children.len())?);
            if !self.take(",") {
                self.expect(end)?;
                break;
            }
        }
        Ok(children)
    }

    fn text(&mut self) -> Result<Cow<'a, str>, JsonError> {
        // Most texts have no escape.
        if let Some(inside) = self.rest.trim_ascii_start().strip_prefix('"')
            && let Some(end) = inside.bytes().position(|it| matches!(it, b'"' | b'\\' | ..b' '))
            && let Some(rest) = inside[end..].strip_prefix('"')
        {
            self.rest = rest;
            return Ok(inside[..end].into());
        }
        let mut texts = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = texts.next().and_then(Result::ok).ok_or(JsonError::NotJson)?;
        self.rest = &self.rest[texts.byte_offset()..];
        Ok(text.into())
    }

    pub fn word(&mut self) -> Option<Value> {
        let is_in_word = |byte: &u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.' | b'#' | b'(' | b')')
        };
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

    fn float(&self, value: f64) -> Value {
        if self.keeps_floats && !value.is_nan() { Value::F64(value) } else { number(value) }
    }

    /// Skips any spaces, and then `token` if that comes next.
    #[inline(always)]
    pub fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    fn expect(&mut self, token: &str) -> Result<(), JsonError> {
        self.take(token).then_some(()).ok_or(JsonError::NotJson)
    }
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

/// Counts the values inside the first group of `text`, since a tree takes fifty times the memory of its text.
pub fn has_more_values(text: &str, limit: usize) -> bool {
    // A field takes two bytes or more.
    if text.len() <= 2 * limit {
        return false;
    }
    let (mut fields, mut depth, mut last) = (0, 0, b' ');
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.find(|byte| !byte.is_ascii_whitespace()) {
        fields += usize::from(matches!(last, b'{' | b'[' | b',') && !matches!(byte, b'}' | b']'));
        while byte == b'"' && bytes.find(|it| matches!(it, b'"' | b'\\')) == Some(b'\\') {
            bytes.next();
        }
        depth += i32::from(matches!(byte, b'{' | b'[')) - i32::from(matches!(byte, b'}' | b']'));
        if depth <= 0 || fields > limit {
            break;
        }
        last = byte;
    }
    fields > limit
}
