//! Two state trees as rows of text, open wherever they differ, and with those parts first.

use std::collections::HashMap;

use tickscope_analysis::check::Fields;
use tickscope_format::{
    tree::{Group, Key, Value},
    words::counted,
};
use tickscope_run::tree_diff::differences;

use crate::ui::widgets::key_name;

const MAX_ROWS: usize = 20_000;
const MAX_INLINE: usize = 4;

#[derive(Debug, PartialEq)]
pub struct Row {
    pub depth: usize,
    pub name: String,
    /// Empty for a group that is open.
    pub texts: [String; 2],
    pub differs: bool,
}

pub fn rows(fields: &Fields) -> Vec<Row> {
    let mut rows = Vec::new();
    match &fields.trees {
        Some([Value::Group(a), Value::Group(b)]) if a.variant == b.variant => {
            add_children(a, b, 0, &mut rows);
        }
        Some([a, b]) => add("state".into(), [Some(a), Some(b)], 0, &mut rows),
        None => {
            for field in &fields.list {
                add(field.path.clone(), field.values.each_ref().map(Option::as_ref), 0, &mut rows);
            }
        }
    }
    rows
}

fn add(name: String, values: [Option<&Value>; 2], depth: usize, rows: &mut Vec<Row>) {
    if rows.len() >= MAX_ROWS {
        return;
    }
    let differs = differ(values);
    match values {
        [Some(Value::Group(a)), Some(Value::Group(b))] if differs && a.variant == b.variant => {
            let is_reordered = a.children.len() == b.children.len()
                && a.children.iter().zip(&b.children).any(|(a, b)| a.0 != b.0);
            let texts =
                [String::new(), if is_reordered { "other keys or order" } else { "" }.into()];
            rows.push(Row { depth, name, texts, differs });
            add_children(a, b, depth + 1, rows);
        }
        _ => rows.push(Row { depth, name, texts: values.map(summary), differs }),
    }
}

fn add_children(a: &Group, b: &Group, depth: usize, rows: &mut Vec<Row>) {
    let mut unpaired: HashMap<&Key, &Value> =
        b.children.iter().map(|(key, it)| (key, it)).collect();
    let mut pairs: Vec<_> =
        a.children.iter().map(|(key, it)| (key, [Some(it), unpaired.remove(key)])).collect();
    let only_in_b = b.children.iter().filter(|(key, _)| unpaired.contains_key(key));
    pairs.extend(only_in_b.map(|(key, it)| (key, [None, Some(it)])));
    pairs.sort_by_cached_key(|&(_, values)| !differ(values));
    for (key, values) in pairs {
        add(key_name(key), values, depth, rows);
    }
}

fn differ(values: [Option<&Value>; 2]) -> bool {
    match values {
        [Some(a), Some(b)] => !differences(a, b, 1).is_empty(),
        _ => true,
    }
}

/// A number has all of its digits, since the last may be the one that differs.
fn summary(value: Option<&Value>) -> String {
    let is_group = |(_, child): &(Key, Value)| matches!(child, Value::Group(_));
    match value {
        None => "absent".into(),
        Some(Value::Group(Group { variant, children, .. }))
            if children.len() > MAX_INLINE || children.iter().any(is_group) =>
        {
            variant.as_deref().map_or_else(|| counted(children.len(), "item"), String::from)
        }
        Some(value) => value.to_string(),
    }
}
