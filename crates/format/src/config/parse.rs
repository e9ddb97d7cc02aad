//! Parses RON text into a typed value, with errors that say what to fix.

use ron::{Error, extensions::Extensions};
use serde::de::DeserializeOwned;
use serde_path_to_error::{Segment, Track};
use tickscope_engine::sim::{Game, Rejection};

use super::{
    BYTE_ORDER_MARK, MAX_DEPTH, RonError,
    outline::Node,
    strict::strict,
    tokens::{TokenKind, check_limits, code},
};
use crate::{
    spelling::unknown,
    tree::{Key, Path},
};

/// Reads a config or a scenario. Unknown fields are refused, and `Some` may be left out.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, RonError> {
    check_limits(text)?;
    deserialize(text).map_err(|raw| raw.explain(text))
}

/// Reads a game's config, which the game must also accept.
pub fn parse_checked<G: Game>(text: &str) -> Result<G::Config, RonError> {
    let config = parse(text)?;
    G::check(&config).map_err(|rejection| rejected(text, &rejection))?;
    Ok(config)
}

/// Turns a game's rejection of the config in `text` into an error at the line of the field.
///
/// A field left to its default gets the line of the struct around it, unless that is the root.
pub fn rejected(text: &str, rejection: &Rejection) -> RonError {
    let error = RonError::new(&rejection.cause).in_field(&rejection.field);
    let (Ok(root), Ok(Path(keys))) = (Node::of(text), rejection.field.parse()) else {
        return error;
    };
    match root.follow(&keys) {
        (_, left) if left.len() == keys.len() => error,
        (node, _) => error.at(text, node.start),
    }
}

pub fn options() -> ron::Options {
    // ron counts an option, an enum and a struct as three levels, though one bracket opens them.
    let recursion_limit = 5 * MAX_DEPTH;
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(recursion_limit)
}

pub fn reader(text: &str) -> ron::error::SpannedResult<ron::Deserializer<'_>> {
    ron::Deserializer::from_str_with_options(text.trim_start_matches(BYTE_ORDER_MARK), &options())
}

/// An error as ron gives it.
pub struct RawError {
    pub error: Error,
    path: Path,
    /// How many bytes had been read.
    offset: usize,
}

pub fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, Box<RawError>> {
    let mut reader = reader(text).map_err(|spanned| {
        let lines_before = text.split_inclusive('\n').take(spanned.span.start.line - 1);
        let offset = lines_before.map(str::len).sum();
        RawError { error: spanned.code, path: Path::default(), offset }
    })?;
    let mut track = Track::new();
    T::deserialize(strict(serde_path_to_error::Deserializer::new(&mut reader, &mut track)))
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| {
            let path = Path(track.path().iter().filter_map(key_of).collect());
            Box::new(RawError { error, path, offset: text.len() - reader.remainder().len() })
        })
}

fn key_of(segment: &Segment) -> Option<Key> {
    match segment {
        Segment::Seq { index } => Some(Key::Index(*index)),
        Segment::Map { key } if key.parse::<i128>().is_ok() => Some(Key::Entry(key.clone())),
        Segment::Map { key } => Some(Key::Field(key.clone().into())),
        Segment::Enum { .. } | Segment::Unknown => None,
    }
}

/// The path of the innermost value around `offset`.
fn path_at(text: &str, offset: usize) -> Option<Path> {
    let root = Node::of(text).ok()?;
    let (mut node, mut path) = (root.inside_some(), Path::default());
    while let Some(child) = node.children.iter().find(|child| offset < child.value.end()) {
        path.0.push(child.key.clone());
        node = child.value.inside_some();
    }
    Some(path)
}

impl RawError {
    fn explain(mut self, text: &str) -> RonError {
        if code(text).next().is_none() && self.error != Error::UnclosedBlockComment {
            return RonError::new("there is no value in it");
        }
        if let Error::MissingStructField { field, .. } | Error::DuplicateStructField { field, .. } =
            self.error
        {
            self.path.0.push(Key::Field(field.into()));
        }
        if let Some((start, number)) = self.number_with_comma(text) {
            let cause = format!(
                "`{number}` is not a number; use a point for decimals, and no comma for thousands"
            );
            let path = path_at(text, start).unwrap_or(self.path);
            return RonError::new(cause).in_field(path).at(text, start);
        }
        if let Some(path) = self.fraction_for_integer(text) {
            (self.error, self.path) = (Error::ExpectedInteger, path);
        }
        RonError::new(self.cause(text)).in_field(&self.path).at(text, self.mistake_offset(text))
    }

    /// The path of a `2.5` where an integer belongs. ron accepts the `2` and leaves the field, so
    /// its own error names the wrong place.
    fn fraction_for_integer(&self, text: &str) -> Option<Path> {
        let (before, rest) = text.split_at(self.offset);
        if !before.ends_with(|c: char| c.is_ascii_digit()) || !rest.starts_with('.') {
            return None;
        }
        path_at(text, self.offset)
    }

    /// The offset and text of a value such as the one in `height: 3,5`. ron takes the `3` as the
    /// value, and fails on the `5` as the next key.
    fn number_with_comma<'a>(&self, text: &'a str) -> Option<(usize, &'a str)> {
        let is_digit = |c: char| c.is_ascii_digit();
        let mut colons = code(&text[..self.offset]).filter(|token| token.kind == TokenKind::Colon);
        colons.find_map(|colon| {
            let rest = &text[colon.end()..];
            let mut tokens = code(rest);
            let [whole, comma, fraction, next] = std::array::from_fn(|_| tokens.next());
            let (whole, fraction) = (whole?, fraction?);
            let is_one_number = whole.text.parse::<f64>().is_ok()
                && comma?.kind == TokenKind::Comma
                && fraction.start == whole.end() + 1
                && fraction.text.starts_with(is_digit)
                && next.is_none_or(|next| next.kind != TokenKind::Colon);
            is_one_number.then(|| (colon.end() + whole.start, &rest[whole.start..fraction.end()]))
        })
    }

    /// The offset of the mistake. For some errors it is before the place where ron noticed it.
    fn mistake_offset(&self, text: &str) -> usize {
        let last_read = || code(&text[..self.offset]).last();
        match self.error {
            Error::NoSuchStructField { .. }
            | Error::NoSuchEnumVariant { .. }
            | Error::DuplicateStructField { .. } => last_read().map_or(0, |name| name.start),
            Error::ExpectedComma | Error::Eof => last_read().map_or(0, |token| token.end()),
            _ => self.offset,
        }
    }

    fn cause(&self, text: &str) -> String {
        let rest = &text[self.offset..];
        match &self.error {
            Error::NoSuchStructField { expected, found, .. } => unknown("field", found, expected),
            Error::NoSuchEnumVariant { expected, found, .. } => {
                unknown(format_args!("name `{found}`"), found, expected)
            }
            Error::MissingStructField { .. } => "missing field".into(),
            Error::DuplicateStructField { .. } => "given twice".into(),
            Error::ExpectedFloat => "expected a number".into(),
            Error::ExpectedInteger | Error::InvalidIntegerDigit { .. } => {
                "expected a whole number".into()
            }
            Error::IntegerOutOfBounds => "the number is out of range".into(),
            Error::ExpectedBoolean => "expected `true` or `false`".into(),
            Error::ExpectedString => "expected text in double quotes".into(),
            Error::Eof | Error::ExpectedComma if code(rest).next().is_none() => {
                "the text ends before its brackets are closed".into()
            }
            Error::ExpectedComma => "expected a comma".into(),
            Error::SuggestRawIdentifier(found) if found.parse::<f64>().is_ok() => {
                format!("expected a name, but found the number `{found}`")
            }
            Error::TrailingCharacters => "unexpected text after the value".into(),
            Error::ExceededRecursionLimit => {
                format!("nested deeper than the limit of {MAX_DEPTH} levels")
            }
            Error::Message(message) => message.clone(),
            other => {
                let mut sentence = other.to_string();
                if let Some(initial) = sentence.get_mut(..1) {
                    initial.make_ascii_lowercase();
                }
                sentence
            }
        }
    }
}
