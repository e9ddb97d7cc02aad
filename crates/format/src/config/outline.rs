//! Where each value of a RON text starts and ends.

use std::{borrow::Cow, collections::HashMap, iter::Peekable};

use super::{
    RonError,
    tokens::{Bracket, Token, TokenKind, check_limits, code, compact},
};
use crate::tree::Key;

/// One value.
pub struct Node<'a> {
    /// As written, from its first token to its last.
    pub text: &'a str,
    /// In bytes from the start of the whole text, like every offset here.
    pub start: usize,
    /// `None` for an atom.
    pub bracket: Option<Bracket>,
    pub children: Vec<Child<'a>>,
}

pub struct Child<'a> {
    pub key: Key,
    /// Where the comma or bracket before it ends.
    pub after: usize,
    /// Where its key starts, or its value if no key is written.
    pub start: usize,
    pub value: Node<'a>,
}

impl<'a> Node<'a> {
    /// Parses a whole document.
    pub fn of(text: &'a str) -> Result<Self, RonError> {
        check_limits(text)?;
        let mut parser = NodeParser { text, tokens: code(text).peekable() };
        parser.skip_attributes();
        let root = parser.value()?;
        match parser.tokens.next() {
            None => Ok(root),
            extra => Err(parser.expected("nothing more", extra)),
        }
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The struct or variant name in front of round brackets.
    pub fn name(&self) -> Option<&'a str> {
        let first = code(self.text).next()?;
        (self.bracket.is_some() && first.kind == TokenKind::Atom).then_some(first.text)
    }

    /// The value inside `Some(…)`, or else this one.
    pub fn inside_some(&self) -> &Self {
        match self.children.as_slice() {
            [only] if self.name() == Some("Some") => only.value.inside_some(),
            _ => self,
        }
    }

    /// Whether it is a struct, or the `()` that a struct with only defaults may be.
    pub fn takes_fields(&self) -> bool {
        self.bracket == Some(Bracket::Round)
            && self.children.iter().all(|child| matches!(child.key, Key::Field(_)))
    }

    pub fn children_by_key(&self) -> HashMap<Cow<'_, str>, &Child<'a>> {
        self.children.iter().map(|child| (child.key.text(), child)).collect()
    }

    /// Follows `keys` as far as the text has them. Returns the value there, and the keys left.
    pub fn follow<'k>(&self, keys: &'k [Key]) -> (&Self, &'k [Key]) {
        let Some((key, rest)) = keys.split_first() else { return (self, keys) };
        let (node, wanted) = (self.inside_some(), key.text());
        match (node.children.iter().find(|child| child.key.text() == wanted), &node.children[..]) {
            (Some(child), _) => child.value.follow(rest),
            // A game names the fields inside a newtype as if there were no wrapper.
            (None, [Child { key: Key::Index(_), value, .. }])
                if node.bracket == Some(Bracket::Round) && matches!(key, Key::Field(_)) =>
            {
                value.follow(keys)
            }
            (None, _) => (node, keys),
        }
    }
}

struct NodeParser<'a, I: Iterator> {
    text: &'a str,
    tokens: Peekable<I>,
}

impl<'a, I: Iterator<Item = Token<'a>>> NodeParser<'a, I> {
    /// Skips attributes such as `#![enable(unwrap_newtypes)]`.
    fn skip_attributes(&mut self) {
        while self.tokens.next_if(|token| token.text.starts_with('#')).is_some() {
            self.tokens.find(|token| token.kind == TokenKind::Close(Bracket::Square));
        }
    }

    fn take(&mut self, kind: TokenKind) -> Option<Token<'a>> {
        self.tokens.next_if(|token| token.kind == kind)
    }

    fn expected(&self, what: &str, found: Option<Token<'_>>) -> RonError {
        let offset = found.map_or(self.text.trim_end().len(), |token| token.start);
        RonError::new(format!("expected {what}")).at(self.text, offset)
    }

    fn value(&mut self) -> Result<Node<'a>, RonError> {
        match self.tokens.next() {
            Some(open @ Token { kind: TokenKind::Open(bracket), .. }) => {
                self.group(open.start, open.end(), bracket)
            }
            Some(Token { kind: TokenKind::Atom, text, start }) => {
                match self.take(TokenKind::Open(Bracket::Round)) {
                    Some(open) => self.group(start, open.end(), Bracket::Round),
                    None => Ok(Node { text, start, bracket: None, children: Vec::new() }),
                }
            }
            other => Err(self.expected("a value", other)),
        }
    }

    fn group(
        &mut self,
        start: usize,
        inside: usize,
        bracket: Bracket,
    ) -> Result<Node<'a>, RonError> {
        let mut children = Vec::new();
        let mut separator_end = Some(inside);
        loop {
            if let Some(close) = self.take(TokenKind::Close(bracket)) {
                // The spare capacity of millions of short lists would add up to gigabytes.
                children.shrink_to_fit();
                let text = &self.text[start..close.end()];
                return Ok(Node { text, start, bracket: Some(bracket), children });
            }
            let Some(after) = separator_end else {
                let found = self.tokens.next();
                return Err(self.expected("a comma or a closing bracket", found));
            };
            children.push(self.child(bracket, children.len(), after)?);
            separator_end = self.take(TokenKind::Comma).map(|comma| comma.end());
        }
    }

    fn child(
        &mut self,
        within: Bracket,
        index: usize,
        after: usize,
    ) -> Result<Child<'a>, RonError> {
        let first = self.value()?;
        let start = first.start;
        if self.take(TokenKind::Colon).is_none() {
            return Ok(Child { key: Key::Index(index), after, start, value: first });
        }
        let key = match within {
            Bracket::Curly => Key::Entry(map_key_text(&first)),
            _ => Key::Field(first.text.trim_start_matches("r#").to_owned().into()),
        };
        Ok(Child { key, after, start, value: self.value()? })
    }
}

/// Strings lose their quotes, as they do in the paths of a state.
fn map_key_text(key: &Node<'_>) -> String {
    ron::from_str(key.text).unwrap_or_else(|_| compact(key.text))
}
