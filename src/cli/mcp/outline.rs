//! Short accounts of a state, and of what happened over some steps.

use std::{ops::RangeInclusive, sync::Arc};

use tickscope_format::{
    tree::{Key, Value},
    words::counted,
};
use tickscope_run::{
    branch::Branch,
    expression::event_kind,
    tree_diff::{Difference, differences},
};

use crate::cli::inspect::fits_in;

/// A value that takes more than this is summed up.
const MAX_INLINE_BYTES: usize = 100;
const MAX_NAMES: usize = 8;
const MAX_STEPS_OF_EVENT: usize = 5;

/// `name = value`, or else a line for each child. Those that differ from `before` come first.
pub fn outline(name: &str, value: &Value, before: Option<&Value>) -> Vec<String> {
    if fits_in::<MAX_INLINE_BYTES>(value) || value.children().is_empty() {
        return vec![format!("{name} = {value}")];
    }
    let mut children = Vec::from_iter(value.children());
    if !value.is_collection() {
        children.sort_by_cached_key(|(key, child)| {
            (
                before.is_some_and(|it| it.child(key) == Some(child)),
                child.children().is_empty() && child.variant().is_some(),
            )
        });
    }
    let lines = children.into_iter().map(|(key, child)| match key {
        Key::Field(field) => format!("  {field}: {}", summary(child)),
        other => format!("  [{}]: {}", other.text(), summary(child)),
    });
    [format!("{name}:")].into_iter().chain(lines).collect()
}

fn summary(value: &Value) -> String {
    let children = value.children();
    if fits_in::<MAX_INLINE_BYTES>(value) {
        value.to_string()
    } else if children.is_empty() {
        let text = value.to_string();
        format!("{}…", &text[..text.floor_char_boundary(MAX_INLINE_BYTES)])
    } else if let (Key::Index(_), _) = children[0] {
        format!("[{}]", counted(children.len(), "member"))
    } else {
        let names = Vec::from_iter(children.iter().take(MAX_NAMES).map(|(key, _)| key.text()));
        match children.len() - names.len() {
            0 => format!("{{{}}}", names.join(", ")),
            more => format!("{{{}, and {more} more}}", names.join(", ")),
        }
    }
}

/// A line for each field that differs, the likeliest to matter first.
pub fn changes(before: &Value, after: &Value) -> Vec<String> {
    let mut found = differences(before, after, usize::MAX);
    // What comes and goes is mostly a function's variables, and what is in a list is scenery.
    found.sort_by_key(|Difference { path, a, b }| {
        let is_value = |side: &Option<Value>| side.as_ref().is_some_and(|it| it.link().is_none());
        let is_in_collection = path.0.iter().any(|key| !matches!(key, Key::Field(_)));
        (!(is_value(a) && is_value(b)), is_in_collection, path.0.len())
    });
    let text = |value: &Option<Value>| value.as_ref().map_or("absent".into(), summary);
    found.iter().map(|it| format!("{}: {} → {}", it.path, text(&it.a), text(&it.b))).collect()
}

/// A line for each kind of event, with its steps.
pub fn events(branch: &Branch, steps: RangeInclusive<u64>) -> Vec<String> {
    let mut kinds: Vec<(&str, Vec<u64>)> = Vec::new();
    for (step, event) in branch.events_in(steps) {
        let (kind, number) = (event_kind(event), branch.lanes.number_of(step));
        match kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, steps)) => steps.push(number),
            None => kinds.push((kind, vec![number])),
        }
    }
    let line = |(kind, steps): (&str, Vec<u64>)| {
        let first = Vec::from_iter(steps.iter().take(MAX_STEPS_OF_EVENT).map(u64::to_string));
        match steps.len() - first.len() {
            0 => format!("{kind:?} at {}", first.join(", ")),
            more => format!("{kind:?} at {} and {more} more", first.join(", ")),
        }
    };
    kinds.into_iter().map(line).collect()
}

/// In quotes, so that none can pass for a line of ours.
pub fn printed(branch: &Branch, steps: RangeInclusive<u64>) -> Vec<String> {
    let Branch { lanes, results, .. } = branch;
    let of_step = |step| {
        let exec = lanes.exec_of(step).index();
        let lines = results.log.range(results.log_in(exec..exec + 1));
        lines.map(move |line| (lanes.number_of(step), &line.text))
    };
    let lines = Vec::from_iter(steps.flat_map(of_step));
    let line = |same: &[(u64, &Arc<str>)]| match same {
        [(step, text)] => format!("{step}: {text:?}"),
        _ => format!("{}: {:?} ({} times)", same[0].0, same[0].1, same.len()),
    };
    lines.chunk_by(|a, b| a.1 == b.1).map(line).collect()
}

#[cfg(test)]
mod tests {
    use tickscope_run::logs::parse_object;

    use super::*;

    #[test]
    fn the_players_changes_come_before_scenery_and_passing_variables() {
        let before = parse_object(r#"{"coins": [1, 2], "player": {"rect": {"x": 1}}}"#).unwrap();
        let after = r#"{"coins": [1, 3], "i": 7, "player": {"rect": {"x": 2}}}"#;
        assert_eq!(
            changes(&before, &parse_object(after).unwrap()),
            ["player.rect.x: 1 → 2", "coins[1]: 2 → 3", "i: absent → 7"]
        );
    }
}
