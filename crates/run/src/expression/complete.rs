//! Suggests what to type next.

use std::{collections::HashSet, ops::Range};

use tickscope_format::tree::{Key, Pattern, is_name_char};

use super::{
    Vocabulary,
    compare::{Type, name_of},
    syntax::{CALLEES, Callee},
    vocabulary::Reach,
};

/// Texts that can each replace the same part of an expression, the most likely first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The bytes that they replace.
    pub span: Range<usize>,
    pub items: Vec<String>,
}

impl Vocabulary {
    /// The completions for a cursor that stands at the end of `text`.
    pub fn complete(&self, text: &str) -> Completions {
        let (start, names) = match text.rsplit_once('"') {
            Some((before, _)) if before.matches('"').count() % 2 == 0 => {
                (before.len() + 1, self.quoted_after(before.trim_end()))
            }
            _ => {
                let start = path_start(text);
                (start, self.names_after(text[..start].trim_end(), &text[start..]))
            }
        };
        let typed = text[start..].to_lowercase();
        let rank = |name: &str| {
            let name = name.to_lowercase();
            let starts_a_key =
                || ['.', '"'].iter().any(|mark| name.contains(&format!("{mark}{typed}")));
            [name.starts_with(&typed), starts_a_key(), name.contains(&typed)]
                .iter()
                .position(|&it| it)
        };
        let mut seen = HashSet::from([text[start..].to_owned()]);
        let mut items: Vec<String> = names
            .into_iter()
            .filter(|name| rank(name).is_some() && seen.insert(name.clone()))
            .collect();
        items.sort_by_key(|name| rank(name));
        Completions { span: start..text.len(), items }
    }

    /// What can follow a quote that comes after `before`, with the text that closes it.
    fn quoted_after(&self, before: &str) -> Vec<String> {
        let function = before.strip_suffix('(').map(|before| &before[path_start(before)..]);
        let names: Vec<&String> = match function {
            Some("event") => self.events.iter().collect(),
            Some("pressed" | "released" | "held") => {
                self.actions.iter().chain(&self.exact_actions).collect()
            }
            Some("axis") => self.axes.iter().map(|axis| &axis.name).collect(),
            Some("channel") => self.channels.iter().chain(&self.flags).collect(),
            _ => Vec::new(),
        };
        names.into_iter().map(|name| format!("{})", &format!("{name:?}")[1..])).collect()
    }

    fn names_after(&self, before: &str, typed: &str) -> Vec<String> {
        let mut names = Vec::new();
        if typed.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-')) {
            return names;
        }
        let subject = before.strip_suffix("==").or(before.strip_suffix("!=")).map(str::trim_end);
        if let Some((_, reach)) = subject.and_then(|it| self.found(&it[path_start(it)..])) {
            for value in reach.values {
                let is_word = |name: &&str| !name.is_empty() && name.chars().all(is_name_char);
                let words = Type::of(value)
                    .words()
                    .iter()
                    .copied()
                    .filter(|_| Type::of(value) != Type::Number);
                names.extend(words.chain(name_of(value).filter(is_word)).map(String::from));
            }
        }
        // These are needed under a key such as `bodies[3]`, which the list of paths does not have.
        if let Some((parent, reach)) =
            typed.rsplit_once('.').and_then(|(parent, _)| self.found(parent))
        {
            let child = |name: &str| {
                let key = Some(Key::Field(name.to_owned().into()));
                Pattern(parent.0.iter().cloned().chain([key]).collect()).to_string()
            };
            names.extend(reach.part_names().into_iter().map(child));
        }
        if !typed.is_empty() {
            names.extend(self.paths().iter().map(Pattern::to_string));
            let is_path = |name: &String| matches!(Pattern::split_from(name), Ok((_, "")));
            names.extend(self.sampled_names().filter(is_path).chain(["step".into()]));
            names.extend(self.events.iter().map(|kind| format!("event({kind:?})")));
            names.extend(CALLEES.map(|(name, callee)| match callee {
                Callee::Function(_) => format!("{name}("),
                Callee::Reference(_) => format!("{name}(\""),
            }));
        }
        names
    }

    fn found(&self, text: &str) -> Option<(Pattern, Reach<'_>)> {
        let Ok((pattern, "")) = Pattern::split_from(text) else { return None };
        let reach = Reach::of(&pattern, &self.states);
        reach.is_whole(&pattern).then_some((pattern, reach))
    }
}

/// Where the path that `text` ends with begins.
fn path_start(text: &str) -> usize {
    let mut is_in_brackets = false;
    let before = text.trim_end_matches(|c| {
        is_in_brackets = c == ']' || is_in_brackets && c != '[';
        is_in_brackets || is_name_char(c) || matches!(c, '.' | '[')
    });
    before.len()
}
