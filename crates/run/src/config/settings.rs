//! Lists the values of a config as rows for the Config panel.
//!
//! The config is parsed and written out again. That full text has every field, in the order and
//! the types of the game's own struct. The person's text adds spelling and comments.

use std::{borrow::Cow, collections::HashMap, marker::PhantomData};

use serde::{Serialize, de::DeserializeOwned};
use tickscope_format::{
    config::{
        RonError,
        outline::{Child, Node},
        parse::{deserialize, options, parse, reader},
        tokens::{Bracket, TokenKind, compact, tokens},
    },
    tree::{Key, Path},
};

use super::{aliases::field_written_as, changed_fields, edit::replace, set};

/// One value that can be edited by passing its path to [`set`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub path: String,
    /// As written, or the default if the text leaves it out.
    pub value: String,
    /// The comments above and beside it, joined into one line.
    pub comment: String,
    pub kind: SettingKind,
    /// A running game cannot take another value of it, although it takes a new config.
    pub needs_restart: bool,
}

/// The type of a setting, as far as it decides the widget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SettingKind {
    Integer,
    Float,
    Bool,
    /// An enum, with its unit variants.
    Choice(Vec<String>),
    Other,
}

/// Every leaf of the config in `text`, in the order of `T`.
///
/// A group that the text leaves out is one `Other` setting, unless it can be set field by field.
pub fn settings<T: Serialize + DeserializeOwned>(text: &str) -> Result<Vec<Setting>, RonError> {
    let full_text = written_in_full::<T>(text)?;
    let (written, full) = (Node::of(text)?, Node::of(&full_text)?);
    let mut lister = SettingLister::<T> {
        text,
        full_text: &full_text,
        path: Path::default(),
        shape: String::new(),
        choices: HashMap::new(),
        has_field_defaults: HashMap::new(),
        aliases: HashMap::new(),
        settings: Vec::new(),
        config: PhantomData,
    };
    lister.children(full.inside_some(), Some(written.inside_some()), "");
    Ok(lister.settings)
}

fn written_in_full<T: Serialize + DeserializeOwned>(text: &str) -> Result<String, RonError> {
    let config: T = parse(text)?;
    // Extensions change where brackets go, so the full text must use the same ones.
    let extensions = reader(text).map_err(RonError::new)?.extensions();
    let layout = ron::ser::PrettyConfig::new().extensions(extensions).depth_limit(0);
    options().to_string_pretty(&config, layout).map_err(RonError::new)
}

struct SettingLister<'a, T> {
    text: &'a str,
    full_text: &'a str,
    path: Path,
    /// The path without list indices and map keys. Values of one shape have one type, so each trial
    /// edit is made once per shape, however long the list is.
    shape: String,
    choices: HashMap<String, SettingKind>,
    has_field_defaults: HashMap<String, bool>,
    /// The real name of a field, by the shape of its struct and the name in the text.
    aliases: HashMap<(String, Key), Option<&'static str>>,
    settings: Vec<Setting>,
    config: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> SettingLister<'_, T> {
    fn children(&mut self, full: &Node<'_>, written: Option<&Node<'_>>, comment: &str) {
        let written_children =
            written.map(|written| self.children_by_real_key(full, written)).unwrap_or_default();
        // In `spawn: (1.0, 2.0), // metres`, the comment is about both numbers.
        let is_one_line = written.is_some_and(|node| !node.text.contains('\n'));
        let (name, shape_length) = (full.name().unwrap_or_default(), self.shape.len());
        for child in &full.children {
            let key = child.key.text();
            let written = written_children.get(&key);
            let own_comment = written.map(|child| comment_on(self.text, child)).unwrap_or_default();
            let comment =
                if is_one_line && own_comment.is_empty() { comment } else { &own_comment };

            // A flattened struct is written as a map, but its values differ in type.
            let has_one_type = full.bracket == Some(Bracket::Square)
                || (full.bracket == Some(Bracket::Curly) && full.children.len() > MAX_FIELDS);
            self.shape.extend(["/", name, ".", if has_one_type { "" } else { &key }]);
            self.path.0.push(written.map_or(&child.key, |written| &written.key).clone());
            self.value(&child.value, written.map(|child| &child.value), comment);
            self.path.0.pop();
            self.shape.truncate(shape_length);
        }
    }

    /// The children of `written`, by the keys that they have in `full`.
    fn children_by_real_key<'n, 't>(
        &mut self,
        full: &Node<'_>,
        written: &'n Node<'t>,
    ) -> HashMap<Cow<'n, str>, &'n Child<'t>> {
        let (mut children, real_keys) = (written.children_by_key(), full.children_by_key());
        let is_alias = |child: &&Child<'_>| matches!(&child.key, Key::Field(name) if !real_keys.contains_key(name));
        for child in written.children.iter().filter(is_alias) {
            let shape = format!("{}/{}", self.shape, full.name().unwrap_or_default());
            let field = (self.aliases.entry((shape, child.key.clone())))
                .or_insert_with(|| field_written_as::<T>(self.text, written, &child.key));
            children.extend(field.map(|field| (field.into(), child)));
        }
        children
    }

    fn value(&mut self, full: &Node<'_>, written: Option<&Node<'_>>, comment: &str) {
        let (full, written) = (full.inside_some(), written.map(Node::inside_some));
        let is_editable_in_parts = !full.children.is_empty()
            && match written {
                Some(written) => written.bracket == full.bracket,
                None => full.takes_fields() && self.has_field_defaults(),
            };
        if is_editable_in_parts {
            return self.children(full, written, comment);
        }
        let setting = Setting {
            path: self.path.to_string(),
            value: compact(written.unwrap_or(full).text),
            comment: comment.to_owned(),
            kind: self.kind(full),
            needs_restart: false,
        };
        self.settings.push(setting);
    }

    fn kind(&mut self, full: &Node<'_>) -> SettingKind {
        let digits = full.text.trim_start_matches('-');
        match digits {
            _ if full.bracket.is_some() => SettingKind::Other,
            "true" | "false" => SettingKind::Bool,
            "inf" | "NaN" => SettingKind::Float,
            _ if digits.bytes().all(|byte| byte.is_ascii_digit()) => SettingKind::Integer,
            _ if digits.starts_with(|c: char| c.is_ascii_digit()) => SettingKind::Float,
            _ if digits.ends_with(['"', '\'']) => SettingKind::Other,
            _ => {
                if !self.choices.contains_key(&self.shape) {
                    self.choices.insert(self.shape.clone(), self.choice_at(full));
                }
                self.choices[&self.shape].clone()
            }
        }
    }

    /// serde lists an enum's variants only in an error, so this provokes one, then tries each.
    fn choice_at(&self, full: &Node<'_>) -> SettingKind {
        let refusal = deserialize::<T>(&replace(self.full_text, full, "r#no-such-variant")).err();
        let Some(ron::Error::NoSuchEnumVariant { expected, .. }) = refusal.map(|it| it.error)
        else {
            return SettingKind::Other;
        };
        // An alias parses too, but comes back under another name.
        let round_trips = |name: &String| {
            let edited = replace(self.full_text, full, name);
            written_in_full::<T>(&edited)
                .is_ok_and(|back| changed_fields(&edited, &back).is_empty())
        };
        let empty_option = Some("None").filter(|none| !expected.contains(none));
        let names = expected.iter().copied().chain(empty_option).map(as_identifier);
        SettingKind::Choice(names.filter(round_trips).collect())
    }

    /// Whether the struct at this path, which the text omits, keeps its values when written as
    /// `()`.
    fn has_field_defaults(&mut self) -> bool {
        *self.has_field_defaults.entry(self.shape.clone()).or_insert_with(|| {
            set(self.text, &self.path.to_string(), "()")
                .and_then(|edited| written_in_full::<T>(&edited))
                .is_ok_and(|back| changed_fields(self.full_text, &back).is_empty())
        })
    }
}

/// A map with more entries than this is taken to be a real one, with values of one type.
const MAX_FIELDS: usize = 64;

fn as_identifier(name: &str) -> String {
    let is_raw = name.contains(['-', '+', '.']) || name.starts_with(char::is_numeric);
    if is_raw { format!("r#{name}") } else { name.to_owned() }
}

/// The comments on the lines just above `child`, then those after it on its own line.
fn comment_on(text: &str, child: &Child<'_>) -> String {
    let mut comments = Vec::new();

    let gap = &text[child.after..child.start];
    let first_line_end = gap.find('\n').unwrap_or(0);
    let mut next_start = gap.len();
    for comment in tokens(gap).collect::<Vec<_>>().into_iter().rev() {
        let is_set_apart = gap[comment.end()..next_start].matches('\n').count() > 1;
        if is_set_apart || comment.start < first_line_end {
            break;
        }
        comments.push(comment.text);
        next_start = comment.start;
    }
    comments.reverse();

    let rest = &text[child.value.end()..];
    let mut last_end = 0;
    for token in tokens(rest) {
        match token.kind {
            _ if rest[last_end..token.start].contains('\n') => break,
            TokenKind::Comment => comments.push(token.text),
            TokenKind::Comma => {}
            _ => break,
        }
        last_end = token.end();
    }

    let words = comments.into_iter().flat_map(|comment| {
        let inside = comment.strip_prefix("/*").and_then(|block| block.strip_suffix("*/"));
        inside.unwrap_or(comment).trim_start_matches(['/', '!', '*']).split_whitespace()
    });
    words.collect::<Vec<_>>().join(" ")
}
