//! Changes one value in a RON text and leaves every other byte alone.

use serde::de::IgnoredAny;
use tickscope_format::{
    config::{
        RonError,
        outline::Node,
        parse::deserialize,
        tokens::{Bracket, TokenKind, check_limits, code},
    },
    spelling::unknown,
    tree::{Key, Path},
};

/// `text` with `value` at `path`.
///
/// A field or map entry that the text lacks is added. Without the config's type, a misspelt field
/// looks like one left to its default, so [`parse`](super::parse) is what suggests the nearest
/// name.
pub fn set(text: &str, path: &str, value: &str) -> Result<String, RonError> {
    let root = Node::of(text)?;
    let edit = || {
        let Path(keys) = path.parse().map_err(RonError::new)?;
        if keys.is_empty() {
            return Err(RonError::new("expected the path of a field, such as `jump.height`"));
        }
        let value = one_value(value.trim())?;
        let edited = match root.follow(&keys) {
            (old, []) => {
                let is_whole_option = value.text == "None" || value.name() == Some("Some");
                replace(text, if is_whole_option { old } else { old.inside_some() }, value.text)
            }
            (parent, [key, deeper @ ..]) => {
                let entry = new_entry(text, parent, key, deeper, value.text)
                    .map_err(|cause| RonError::new(cause).at(text, parent.start))?;
                append(text, parent, &entry)
            }
        };
        check_limits(&edited).map(|()| edited)
    };
    edit().map_err(|error| error.in_field(path.trim()))
}

pub(super) fn replace(text: &str, old: &Node<'_>, new: &str) -> String {
    [&text[..old.start], new, &text[old.end()..]].concat()
}

/// Parses exactly one value. It refuses anything more, such as a second field or a comment.
fn one_value(text: &str) -> Result<Node<'_>, RonError> {
    check_limits(text).map_err(|error| RonError::new(error.cause))?;
    match Node::of(text) {
        Ok(node) if node.text == text && deserialize::<IgnoredAny>(text).is_ok() => Ok(node),
        _ => Err(RonError::new("expected one RON value, such as `3.5`, `true` or `\"text\"`")),
    }
}

/// The `key: value` to add to `parent`, with a struct around the value for each `deeper` key.
fn new_entry(
    text: &str,
    parent: &Node<'_>,
    key: &Key,
    deeper: &[Key],
    value: &str,
) -> Result<String, String> {
    let key = match (parent.bracket, key) {
        (Some(Bracket::Curly), _) => map_key(text, parent, key),
        (_, Key::Field(_)) if parent.takes_fields() => field_name(key)?,
        (Some(_), _) if parent.takes_fields() => {
            let names: Vec<_> = parent.children.iter().map(|child| child.key.text()).collect();
            let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
            return Err(unknown("field", &key.text(), &names));
        }
        (Some(_), _) => {
            return Err(format!("no item `{}` among these {}", key.text(), parent.children.len()));
        }
        (None, _) => return Err(format!("`{}` has no part `{}`", parent.text, key.text())),
    };
    let openings = deeper.iter().map(|key| Ok(format!("({}: ", field_name(key)?)));
    let openings = openings.collect::<Result<String, String>>()?;
    Ok(format!("{key}: {openings}{value}{}", ")".repeat(deeper.len())))
}

pub(super) fn field_name(key: &Key) -> Result<String, String> {
    let is_raw_name = |name: &str| deserialize::<IgnoredAny>(&format!("(r#{name}: 0)")).is_ok();
    match key {
        // A path takes letters and digits that RON does not, such as `¼`.
        Key::Field(name) if !is_raw_name(name) => Err(format!("`{name}` cannot name a field")),
        Key::Field(name) if name.contains('-') || name.starts_with(char::is_numeric) => {
            Ok(format!("r#{name}"))
        }
        Key::Field(name) => Ok(name.to_string()),
        _ => Err(format!("no item `{}`: the list or map is not written out", key.text())),
    }
}

/// A path does not say whether a map's keys are strings, so this looks at the existing keys.
fn map_key(text: &str, map: &Node<'_>, key: &Key) -> String {
    let has_string_keys = match map.children.first() {
        Some(first) => {
            let token = code(&text[first.start..]).next();
            token.is_some_and(|token| ron::from_str::<String>(token.text).is_ok())
        }
        None => !matches!(key, Key::Index(_)),
    };
    let key = key.text();
    if has_string_keys || one_value(&key).is_err() { format!("{key:?}") } else { key.into_owned() }
}

/// Adds `entry` after the last child: on a line of its own if the closing bracket has one.
pub(super) fn append(text: &str, parent: &Node<'_>, entry: &str) -> String {
    let close = parent.end() - 1;
    let last_token = code(&text[..close]).last().expect("a bracket was opened");
    let code_end = last_token.end();
    let comma =
        if matches!(last_token.kind, TokenKind::Comma | TokenKind::Open(_)) { "" } else { "," };
    let (head, comments_end) = (&text[..code_end], text[..close].trim_end().len().max(code_end));
    let (comments, closing) = (&text[code_end..comments_end], &text[comments_end..]);

    if !text[comments_end..close].contains('\n') {
        let space = if parent.children.is_empty() { "" } else { " " };
        return format!("{head}{comma}{space}{entry}{comments}{closing}");
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let indent = match parent.children.last() {
        Some(last) => indent_at(text, last.start).to_owned(),
        None => format!("{}    ", indent_at(text, close)),
    };
    format!("{head}{comma}{comments}{newline}{indent}{entry},{closing}")
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start().len()]
}
