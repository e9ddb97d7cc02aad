//! The path to one part of a tree, such as `coins[3].life`.

use std::{
    borrow::Cow,
    fmt::{self, Display},
    hash::{Hash, Hasher},
    str::FromStr,
};

/// How many keys a path may have when it is written as text.
const MAX_TYPED_KEYS: usize = 256;

/// The name, index or map key of a child in a group.
#[derive(Clone, Debug, Eq)]
pub enum Key {
    Field(Cow<'static, str>),
    Index(usize),
    /// A map key of any type, as text.
    Entry(String),
}

/// A borrowed [`Key`], which needs no allocation.
#[derive(Clone, Copy, Hash)]
pub(super) enum KeyRef<'a> {
    Field(&'a str),
    Index(usize),
    Entry(&'a str),
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            // A name is mostly at one address in every tree, which is quicker to compare.
            (Self::Field(a), Self::Field(b)) => std::ptr::eq::<str>(&**a, &**b) || a == b,
            (Self::Index(a), Self::Index(b)) => a == b,
            (Self::Entry(a), Self::Entry(b)) => a == b,
            _ => false,
        }
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.borrowed().hash(hasher);
    }
}

impl Key {
    /// The name, number or map key, with no dot, brackets or quotes.
    #[inline]
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Field(name) => Cow::Borrowed(name),
            Self::Index(index) => Cow::Owned(index.to_string()),
            Self::Entry(text) => Cow::Borrowed(text),
        }
    }

    #[inline]
    pub(super) fn borrowed(&self) -> KeyRef<'_> {
        match self {
            Self::Field(name) => KeyRef::Field(name),
            Self::Index(index) => KeyRef::Index(*index),
            Self::Entry(text) => KeyRef::Entry(text),
        }
    }

    /// Compares as text, so that `[3]` works for both lists and maps.
    #[inline]
    pub(super) fn matches(&self, key: KeyRef<'_>) -> bool {
        use KeyRef::{Entry, Field, Index};
        match (self.borrowed(), key) {
            (Index(a), Index(b)) => a == b,
            (Field(a) | Entry(a), Field(b) | Entry(b)) => a == b,
            (Index(index), Field(text) | Entry(text))
            | (Field(text) | Entry(text), Index(index)) => as_index(text) == Some(index),
        }
    }
}

impl KeyRef<'_> {
    /// Writes this key as one segment of a path.
    pub(super) fn write(self, out: &mut impl fmt::Write, is_first: bool) -> fmt::Result {
        match self {
            Self::Field(name) if is_name(name) => {
                if !is_first {
                    out.write_char('.')?;
                }
                out.write_str(name)
            }
            // In an expression, `[*]` is every member.
            Self::Field("*") | Self::Entry("*") => out.write_str("[\"*\"]"),
            Self::Entry(text) if is_name(text) => {
                ["[", text, "]"].iter().try_for_each(|it| out.write_str(it))
            }
            Self::Field(text) | Self::Entry(text) => write!(out, "[{}]", entry_text(text)),
            Self::Index(index) => write!(out, "[{index}]"),
        }
    }
}

/// The path of each timer is written at every step, so ASCII takes a table and no branches.
#[inline]
fn is_name(text: &str) -> bool {
    const IS_ASCII_NAME_CHAR: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
            byte += 1;
        }
        table
    };
    let is_ascii_name =
        text.bytes().fold(true, |all, byte| all & IS_ASCII_NAME_CHAR[usize::from(byte)]);
    !text.is_empty() && (is_ascii_name || text.chars().all(is_name_char))
}

/// A map key, in quotes only if it could not be read back without them.
pub(super) fn entry_text(text: &str) -> impl Display {
    let is_plain = !text.is_empty()
        && text.trim() == text
        && !text.contains(|c: char| c.is_control() || matches!(c, '[' | ']' | '"'));
    fmt::from_fn(move |f| if is_plain { f.write_str(text) } else { write!(f, "{text:?}") })
}

/// The keys from the root down. The root itself has none, and its text is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Key>);

/// Why a path could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(pub(super) String);

impl SyntaxError {
    pub fn expected(what: &str, found: &str) -> Self {
        Self(match found {
            "" => format!("expected {what} at the end"),
            _ => format!("expected {what} at `{found}`"),
        })
    }
}

impl Path {
    /// This path with one more key at the end.
    pub fn child(&self, key: Key) -> Self {
        Self(self.0.iter().cloned().chain([key]).collect())
    }
}

/// Parses the keys at the start of `text`, and also returns the rest of the text. `convert` gets
/// each key, and whether it was written as `[*]`.
pub(super) fn split_keys<K>(
    mut text: &str,
    convert: impl Fn(Key, bool) -> K,
) -> Result<(Vec<K>, &str), SyntaxError> {
    let mut keys = Vec::new();
    loop {
        let (key, rest) = if let Some(inside) = text.strip_prefix('[') {
            split_bracketed(inside)?
        } else if keys.is_empty() {
            split_name(text)?
        } else if let Some(name) = text.strip_prefix('.') {
            split_name(name)?
        } else {
            return Ok((keys, text));
        };
        if keys.len() == MAX_TYPED_KEYS {
            return Err(SyntaxError(format!(
                "the path is deeper than the limit of {MAX_TYPED_KEYS} levels"
            )));
        }
        let is_star = key.text() == "*" && !text[..text.len() - rest.len()].contains('"');
        keys.push(convert(key, is_star));
        text = rest;
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, key)| key.borrowed().write(f, depth == 0))
    }
}

impl FromStr for Path {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        match text.trim() {
            "" => Ok(Self::default()),
            text => match split_keys(text, |key, _| key)? {
                (keys, "") => Ok(Self(keys)),
                (_, rest) => Err(SyntaxError::expected("`.` or `[`", rest)),
            },
        }
    }
}

#[inline]
pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

/// `007` and `+7` are not indices: as map keys they differ from `7`.
fn as_index(text: &str) -> Option<usize> {
    text.parse().ok().filter(|_| text == "0" || !text.starts_with(['0', '+']))
}

fn split_name(text: &str) -> Result<(Key, &str), SyntaxError> {
    let (name, rest) = text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()));
    if name.is_empty() {
        return Err(SyntaxError::expected("a field name", text));
    }
    Ok((Key::Field(name.to_owned().into()), rest))
}

/// `text` follows a `[`.
fn split_bracketed(text: &str) -> Result<(Key, &str), SyntaxError> {
    let text = text.trim_start();
    let (key, rest) = if text.starts_with('"') {
        let (entry, rest) = split_quoted(text)?;
        (Key::Entry(entry), rest.trim_start())
    } else {
        let (inside, rest) = text.split_at(text.find(']').unwrap_or(text.len()));
        match inside.trim_end() {
            "" => return Err(SyntaxError::expected("an index or a key", text)),
            inside => {
                (as_index(inside).map_or_else(|| Key::Entry(inside.into()), Key::Index), rest)
            }
        }
    };
    Ok((key, rest.strip_prefix(']').ok_or_else(|| SyntaxError::expected("`]`", rest))?))
}

/// Reads the string literal that `text` starts with.
pub fn split_quoted(text: &str) -> Result<(String, &str), SyntaxError> {
    let read = || {
        let mut reader = ron::Deserializer::from_str(text).ok()?;
        Some((serde::Deserialize::deserialize(&mut reader).ok()?, reader.remainder()))
    };
    read().ok_or_else(|| SyntaxError::expected("text in a pair of quotes", text))
}
