//! Short accounts of a state, and of what happened over some steps.

use std::{io::Write, ops::RangeInclusive};

use tickscope_format::{
    tree::{Key, Value},
    words::counted,
};
use tickscope_run::{branch::Branch, expression::event_kind, tree_diff::differences};

/// A value that takes more than this is summed up.
const MAX_INLINE_BYTES: usize = 100;
const MAX_NAMES: usize = 8;
const MAX_STEPS_OF_EVENT: usize = 5;

/// `name = value`, or else a line for each child. Those that differ from `before` come first.
pub fn outline(name: &str, value: &Value, before: Option<&Value>) -> Vec<String> {
    if fits_a_line(value) || value.children().is_empty() {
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

fn fits_a_line(value: &Value) -> bool {
    // Formatting stops when the buffer is full.
    write!(&mut [0; MAX_INLINE_BYTES][..], "{value}").is_ok()
}

fn summary(value: &Value) -> String {
    let children = value.children();
    if fits_a_line(value) {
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

/// A line for each field that differs, those nearest to the top of the state first.
pub fn changes(before: &Value, after: &Value) -> Vec<String> {
    let mut found = differences(before, after, usize::MAX);
    found.sort_by_key(|it| it.path.0.len());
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
        lines.map(move |line| format!("{}: {:?}", lanes.number_of(step), line.text))
    };
    steps.flat_map(of_step).collect()
}
