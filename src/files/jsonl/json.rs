//! Parses JSON into a tree. Unlike a strict parser, it takes `NaN` and `Infinity`, and keeps whole
//! numbers of up to 128 bits exact.

use crate::{
    files::recording::captured::sort_keys,
    sim::tree::{Group, GroupKind, Key, Value},
};

pub const MAX_DEPTH: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub enum JsonError {
    NotJson,
    TooDeep,
}

/// The fields of the one object that `line` holds, in order of key.
pub fn parse_object(line: &str) -> Result<Group, JsonError> {
    let mut parser = Parser { rest: line };
    parser.expect("{")?;
    let object = parser.object(1)?;
    parser.rest.trim().is_empty().then_some(object).ok_or(JsonError::NotJson)
}

/// JSON's `null` is an empty `Option`.
fn null() -> Value {
    Value::Group(Group { kind: GroupKind::Map, variant: Some("None".into()), children: Vec::new() })
}

pub fn is_null(value: &Value) -> bool {
    *value == null()
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<Value, JsonError> {
        if depth > MAX_DEPTH {
            Err(JsonError::TooDeep)
        } else if self.take("{") {
            self.object(depth + 1).map(Value::Group)
        } else if self.take("[") {
            let children = self
                .children("]", |parser, index| Ok((Key::Index(index), parser.value(depth + 1)?)))?;
            Ok(Value::Group(Group { kind: GroupKind::List, variant: None, children }))
        } else if self.rest.starts_with('"') {
            self.text().map(Value::Text)
        } else {
            self.word().ok_or(JsonError::NotJson)
        }
    }

    fn object(&mut self, depth: usize) -> Result<Group, JsonError> {
        let mut children = self.children("}", |parser, _| {
            let key = Key::Field(parser.text()?.into());
            parser.expect(":")?;
            Ok((key, parser.value(depth)?))
        })?;
        // Of two equal keys, the later wins.
        children.reverse();
        let mut object = Group { kind: GroupKind::Struct, variant: None, children };
        sort_keys(&mut object);
        object.children.dedup_by(|a, b| a.0 == b.0);
        Ok(object)
    }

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

    fn text(&mut self) -> Result<String, JsonError> {
        let mut texts = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = texts.next().and_then(Result::ok).ok_or(JsonError::NotJson)?;
        self.rest = &self.rest[texts.byte_offset()..];
        Ok(text)
    }

    fn word(&mut self) -> Option<Value> {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.bytes().take_while(is_in_word).count());
        match word {
            "true" => Some(Value::Bool(true)),
            "false" => Some(Value::Bool(false)),
            "null" => Some(null()),
            // As a whole number, it would lose its sign.
            "-0" => Some(Value::F64(-0.0)),
            _ => (word.parse().map(Value::Int).ok())
                .or_else(|| word.parse().map(Value::BigInt).ok())
                .or_else(|| word.parse().map(Value::F64).ok()),
        }
    }

    /// Skips any spaces, and then `token` if that comes next.
    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), JsonError> {
        self.take(token).then_some(()).ok_or(JsonError::NotJson)
    }
}
