//! Makes a config that an older build accepted fit this one.

use tickscope_format::{
    config::{
        RonError,
        outline::{Child, Node},
        tokens::{TokenKind, code},
    },
    tree::{Key, Path},
};

use super::edit::set;

/// Each repair parses the text again, so their number is limited.
const MAX_REPAIRS: usize = 1024;

/// What was changed in a config to make it fit, by the paths of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ConfigRepairs {
    /// New fields, which were given their built-in values.
    pub added: Vec<String>,
    /// Fields that no longer exist.
    pub dropped: Vec<String>,
    /// Fields whose old values are now refused, and which were given their built-in values.
    pub reset: Vec<String>,
}

/// Repairs `old` one error at a time, until `check` accepts it. Every other value and comment stays.
pub fn upgrade(
    old: &str,
    built_in: &str,
    repairs: &mut ConfigRepairs,
    check: impl Fn(&str) -> Result<(), RonError>,
) -> Result<String, RonError> {
    let (mut text, built_in) = (old.to_owned(), Node::of(built_in)?);
    for _ in 0..MAX_REPAIRS {
        let Err(error) = check(&text) else { break };
        let repaired =
            repair(&text, &built_in, &error, repairs).filter(|repaired| *repaired != text);
        text = repaired.ok_or(error)?;
    }
    check(&text).map(|()| text)
}

fn repair(
    text: &str,
    built_in: &Node<'_>,
    error: &RonError,
    repairs: &mut ConfigRepairs,
) -> Option<String> {
    let root = Node::of(text).ok()?;
    let is_at_error = |offset: usize| {
        let position = RonError::new("").at(text, offset);
        (position.line, position.column) == (error.line, error.column)
    };
    let mut path = Path::default();
    // Only the error for an unknown field points at a field's name.
    let (list, repaired) = match find_field(&root, &is_at_error, &mut path) {
        Some(field) => (&mut repairs.dropped, without(text, field)),
        None => {
            path = error.field.as_ref()?.parse().ok()?;
            let value = built_in_value(built_in, &path)?;
            let is_new = !root.follow(&path.0).1.is_empty();
            (
                if is_new { &mut repairs.added } else { &mut repairs.reset },
                set(text, &path.to_string(), value).ok()?,
            )
        }
    };
    let path = path.to_string();
    if !list.contains(&path) {
        list.push(path);
    }
    Some(repaired)
}

/// The field whose name starts at a matching offset. Its keys are left in `path`.
fn find_field<'n, 't>(
    node: &'n Node<'t>,
    matches: &impl Fn(usize) -> bool,
    path: &mut Path,
) -> Option<&'n Child<'t>> {
    node.inside_some().children.iter().find_map(|child| {
        path.0.push(child.key.clone());
        let is_it = matches!(child.key, Key::Field(_)) && matches(child.start);
        let found = if is_it { Some(child) } else { find_field(&child.value, matches, path) };
        path.0.pop_if(|_| found.is_none());
        found
    })
}

fn without(text: &str, field: &Child<'_>) -> String {
    let rest = &text[field.value.end()..];
    let comma = code(rest).next().filter(|token| token.kind == TokenKind::Comma);
    [text[..field.start].trim_end_matches(' '), &rest[comma.map_or(0, |comma| comma.end())..]]
        .concat()
}

/// A list may be longer than the built-in one. Its items then take after the first built-in item.
fn built_in_value<'t>(built_in: &Node<'t>, path: &Path) -> Option<&'t str> {
    let first_item =
        |key: &Key| if matches!(key, Key::Index(_)) { Key::Index(0) } else { key.clone() };
    [path.0.clone(), path.0.iter().map(first_item).collect()].into_iter().find_map(|keys| {
        let (node, rest) = built_in.follow(&keys);
        rest.is_empty().then_some(node.text)
    })
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::config::parse;

    #[derive(Debug, PartialEq, Deserialize)]
    struct Config {
        speed: f32,
        lives: u8,
        waves: Vec<Wave>,
        wind: Wave,
    }

    #[derive(Debug, PartialEq, Deserialize)]
    struct Wave {
        size: u8,
        delay: u8,
    }

    const BUILT_IN: &str =
        "(speed: 1.0, lives: 3, waves: [(size: 1, delay: 9)], wind: (size: 2, delay: 4))";

    fn upgraded(old: &str) -> Result<(String, ConfigRepairs), RonError> {
        let mut repairs = ConfigRepairs::default();
        let text = upgrade(old, BUILT_IN, &mut repairs, |text| parse::<Config>(text).map(drop))?;
        Ok((text, repairs))
    }

    #[test]
    fn old_values_stay_and_every_repair_is_named() {
        let old = "(\n  // Tuned\n  speed: 7.5,\n  drag: (air: 1),\n  lives: true,\n  waves: [(size: 5), (size: 6, boss: true)],\n)";
        let (text, repairs) = upgraded(old).unwrap();
        let waves = vec![Wave { size: 5, delay: 9 }, Wave { size: 6, delay: 9 }];
        assert_eq!(
            parse(&text),
            Ok(Config { speed: 7.5, lives: 3, waves, wind: Wave { size: 2, delay: 4 } })
        );
        assert!(text.contains("// Tuned"), "{text}");
        assert_eq!(repairs.added, ["waves[0].delay", "waves[1].delay", "wind"]);
        assert_eq!(repairs.dropped, ["drag", "waves[1].boss"]);
        assert_eq!(repairs.reset, ["lives"]);
    }

    #[test]
    fn a_config_that_fits_is_unchanged_and_one_that_is_no_ron_is_refused() {
        assert_eq!(upgraded(BUILT_IN), Ok((BUILT_IN.into(), ConfigRepairs::default())));
        assert!(upgraded("(speed: ").is_err());
        assert_eq!(parse::<Config>(&upgraded("()").unwrap().0), parse(BUILT_IN));
    }
}
