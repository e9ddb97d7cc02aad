//! The state tree as rows of text, before any of it is painted.

use std::collections::{HashMap, HashSet};

use crate::{
    sim::tree::{Group, GroupKind, Key, Path, Value},
    ui::widgets::short_number,
    words::counted,
};

/// A group of this many plain numbers or fewer, such as a vector, reads best on one line.
const MOST_INLINE: usize = 4;

pub struct Row<'a> {
    pub path: Path,
    pub depth: usize,
    /// `None` if this step removed it.
    pub value: Option<&'a Value>,
    /// `None` if this step added it.
    pub before: Option<&'a Value>,
    /// `None` for a leaf.
    pub is_open: Option<bool>,
}

impl Row<'_> {
    pub fn name(&self) -> String {
        match self.path.0.last() {
            Some(Key::Field(name)) => name.to_string(),
            Some(key) => format!("[{}]", key.text()),
            None => "state".into(),
        }
    }

    pub fn has_changed(&self) -> bool {
        self.value != self.before
    }

    /// From the fullest to the shortest.
    pub fn texts(&self) -> Vec<String> {
        let Some(value) = self.value else { return vec!["removed".into()] };
        let now = summary(value);
        match (self.before, value) {
            (None, _) => vec![format!("new: {now}"), now],
            (Some(_), Value::Timer(_)) => vec![now],
            (Some(before), _) if self.is_open.is_none() && before != value => {
                vec![format!("{} → {now}", summary(before)), now]
            }
            _ => vec![now],
        }
    }
}

fn summary(value: &Value) -> String {
    match value {
        &Value::F32(number) => decimal(number.into()),
        &Value::F64(number) => decimal(number),
        Value::Group(group) if is_inline(group) => {
            let numbers: Vec<String> =
                group.children.iter().map(|(_, child)| summary(child)).collect();
            format!("{}({})", group.variant.as_deref().unwrap_or_default(), numbers.join(", "))
        }
        Value::Group(Group { variant: Some(variant), .. }) => variant.to_string(),
        Value::Group(Group { kind: GroupKind::Struct, .. }) => String::new(),
        Value::Group(group) => counted(group.children.len(), "item"),
        _ => value.to_string(),
    }
}

fn decimal(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e9 {
        format!("{number:.1}")
    } else {
        short_number(number)
    }
}

fn is_inline(group: &Group) -> bool {
    let is_number = |(_, child): &(Key, Value)| matches!(child, Value::F32(_) | Value::F64(_));
    (1..=MOST_INLINE).contains(&group.children.len())
        && group.kind != GroupKind::Map
        && group.children.iter().all(is_number)
}

fn children(value: Option<&Value>) -> &[(Key, Value)] {
    match value {
        Some(Value::Group(group)) => &group.children,
        _ => &[],
    }
}

/// The rows that show. Small groups at the top start open, and `toggled` flips that for a path.
pub fn rows<'a>(before: &'a Value, now: &'a Value, toggled: &HashSet<Path>) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    let root = Row {
        path: Path::default(),
        depth: 0,
        value: Some(now),
        before: Some(before),
        is_open: None,
    };
    if children(root.value).is_empty() {
        return vec![root];
    }
    add_children(&root.path, 0, root.before, root.value, toggled, &mut rows);
    rows
}

fn add_children<'a>(
    parent: &Path,
    depth: usize,
    before: Option<&'a Value>,
    now: Option<&'a Value>,
    toggled: &HashSet<Path>,
    rows: &mut Vec<Row<'a>>,
) {
    let mut earlier: HashMap<&Key, &Value> =
        children(before).iter().map(|(key, value)| (key, value)).collect();
    for (key, value) in children(now) {
        let (path, before) = (parent.child(key.clone()), earlier.remove(key));
        let is_open = match value {
            Value::Group(group) if !group.children.is_empty() => {
                let starts_open = depth == 0 && group.children.len() <= 16 && !is_inline(group);
                Some(starts_open != toggled.contains(&path))
            }
            _ => None,
        };
        rows.push(Row { path: path.clone(), depth, value: Some(value), before, is_open });
        if is_open == Some(true) {
            add_children(&path, depth + 1, before, Some(value), toggled, rows);
        }
    }
    let removed = children(before).iter().filter(|(key, _)| earlier.contains_key(key));
    rows.extend(removed.map(|(key, before)| Row {
        path: parent.child(key.clone()),
        depth,
        value: None,
        before: Some(before),
        is_open: None,
    }));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Serialize;

    use super::*;
    use crate::{engine::Countdown, sim::tree::tree_of};

    #[derive(Serialize)]
    struct World {
        position: (f32, f32),
        grounded: bool,
        lives: u8,
        coins: BTreeMap<u8, Countdown>,
    }

    #[test]
    fn rows_say_what_the_step_changed() {
        let coin = |spot| BTreeMap::from([(spot, Countdown::new(6))]);
        let before =
            tree_of(&World { position: (1.0, 2.0), grounded: true, lives: 3, coins: coin(1) })
                .unwrap();
        let now =
            tree_of(&World { position: (1.25, 2.0), grounded: false, lives: 3, coins: coin(2) })
                .unwrap();
        let lines: Vec<_> = rows(&before, &now, &HashSet::new())
            .iter()
            .map(|row| {
                format!(
                    "{}{} {}",
                    if row.has_changed() { "*" } else { "" },
                    row.path,
                    row.texts()[0]
                )
            })
            .collect();
        assert_eq!(
            lines,
            [
                "*position (1.250, 2.0)",
                "*grounded true → false",
                "lives 3",
                "*coins 1 item",
                "*coins[2] new: 6 of 6 left",
                "*coins[1] removed",
            ]
        );
    }
}
