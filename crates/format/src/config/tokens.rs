//! Splits RON text into tokens with their offsets, which the ron crate does not offer.
//!
//! This never fails. ron decides later whether an atom is a valid number, name or string.

use super::{BYTE_ORDER_MARK, MAX_BYTES, MAX_DEPTH, RonError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    Comment,
    /// A number, name, string or character.
    Atom,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text.trim_start_matches(BYTE_ORDER_MARK);
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_space);
        let (kind, length) = match rest.as_bytes() {
            [] => return None,
            [b'(', ..] => (TokenKind::Open(Bracket::Round), 1),
            [b'[', ..] => (TokenKind::Open(Bracket::Square), 1),
            [b'{', ..] => (TokenKind::Open(Bracket::Curly), 1),
            [b')', ..] => (TokenKind::Close(Bracket::Round), 1),
            [b']', ..] => (TokenKind::Close(Bracket::Square), 1),
            [b'}', ..] => (TokenKind::Close(Bracket::Curly), 1),
            [b',', ..] => (TokenKind::Comma, 1),
            [b':', ..] => (TokenKind::Colon, 1),
            [b'/', b'/', ..] => (TokenKind::Comment, rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => (TokenKind::Comment, block_comment_length(rest.as_bytes())),
            [b'/', ..] => (TokenKind::Atom, 1),
            _ => (TokenKind::Atom, atom_length(rest)),
        };
        let token = Token { kind, text: &rest[..length], start: text.len() - rest.len() };
        rest = &rest[length..];
        Some(token)
    })
}

/// The tokens that are not comments.
pub fn code(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).filter(|token| token.kind != TokenKind::Comment)
}

/// Refuses text that is too long or too deep, before anything recurses into it.
pub fn check_limits(text: &str) -> Result<(), RonError> {
    if text.len() > MAX_BYTES {
        return Err(RonError::new(format!("larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let mut depth = 0;
    for token in tokens(text) {
        match token.kind {
            TokenKind::Open(_) if depth == MAX_DEPTH => {
                let cause = format!("nested deeper than the limit of {MAX_DEPTH} levels");
                return Err(RonError::new(cause).at(text, token.start));
            }
            TokenKind::Open(_) => depth += 1,
            TokenKind::Close(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// A value on one line, with even spacing and no comments or trailing commas.
pub fn compact(text: &str) -> String {
    let mut line = String::new();
    let mut tokens = code(text).peekable();
    while let Some(token) = tokens.next() {
        let is_last_inside =
            tokens.peek().is_some_and(|next| matches!(next.kind, TokenKind::Close(_)));
        line.push_str(match token.kind {
            TokenKind::Comma if is_last_inside => "",
            TokenKind::Comma => ", ",
            TokenKind::Colon => ": ",
            _ => token.text,
        });
    }
    line
}

/// RON counts the two marks of writing direction as space.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

fn atom_length(text: &str) -> usize {
    let ends_word = |c| {
        is_space(c) || matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | ',' | ':' | '/' | '"' | '\'')
    };
    let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
    let prefix = word.trim_end_matches('#');
    let quoted_length = match (prefix, rest.as_bytes()) {
        ("r" | "br", [b'"', ..]) => {
            let closer = format!("\"{}", &word[prefix.len()..]);
            rest[1..].find(&closer).map_or(rest.len(), |inside| 1 + inside + closer.len())
        }
        ("" | "b", [b'\'', b'\'', b'\'', ..]) => 3,
        ("" | "b", quoted @ [b'"' | b'\'', ..]) => escaped_length(quoted),
        _ => 0,
    };
    word.len() + quoted_length
}

/// From an opening quote through its closing one, or to the end if there is none.
fn escaped_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        length += if byte == b'\\' { 2 } else { 1 };
        if byte == bytes[0] {
            return length;
        }
    }
    bytes.len()
}

fn block_comment_length(bytes: &[u8]) -> usize {
    let (mut length, mut depth) = (2, 1);
    while depth > 0 && length < bytes.len() {
        (length, depth) = match bytes[length..] {
            [b'/', b'*', ..] => (length + 2, depth + 1),
            [b'*', b'/', ..] => (length + 2, depth - 1),
            _ => (length + 1, depth),
        };
    }
    length
}
