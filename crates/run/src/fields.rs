//! Finds numbers and positions in a captured state, which declares no channels and may draw nothing.

use std::collections::HashMap;

use tickscope_format::{
    exec::Exec,
    game::Fault,
    tree::{Group, GroupKind, Key, Path, Value},
};

use crate::{
    branch::Branch,
    job::Progress,
    replay::Halt,
    source::{FieldReader, TreeCursor},
    stored::StoredTrees,
    telemetry::name_words,
};

/// At most this many fields stand in for channels. Any other can be asked for by its path.
const MAX_FIELDS: usize = 64;
const POSITION_WORDS: [&str; 7] =
    ["position", "positions", "pos", "translation", "location", "center", "centre"];
/// A field with one of these words in its name may have an x and a y, but is no place.
const OTHER_VECTOR_WORDS: [&str; 18] = [
    "velocity",
    "velocities",
    "vel",
    "linvel",
    "angvel",
    "speed",
    "acceleration",
    "accel",
    "force",
    "gravity",
    "direction",
    "dir",
    "normal",
    "size",
    "scale",
    "extents",
    "rotation",
    "input",
];

/// The numbers and bools of the first and the last stored state. Shallow fields come first, so
/// that a long list does not crowd out the rest.
pub fn numeric_fields(branch: &Branch) -> Vec<Path> {
    let spans = branch.results.states.spans();
    let ends = [spans.first().map(|it| it.execs.start), spans.last().map(|it| it.execs.end - 1)];
    let trees = ends.map(|exec| branch.results.stored_tree(Exec::at(exec?)));
    let mut level: Vec<_> = trees.iter().flatten().map(|tree| (Path::default(), tree)).collect();
    let mut found = Vec::new();
    while !level.is_empty() && found.len() < MAX_FIELDS {
        for (path, value) in std::mem::take(&mut level) {
            if let Value::Group(group) = value {
                let children = group.children.iter().take(MAX_FIELDS);
                level.extend(children.map(|(key, child)| (path.child(key.clone()), child)));
            } else if value.number().is_some() && found.len() < MAX_FIELDS && !found.contains(&path)
            {
                found.push(path);
            }
        }
    }
    found
}

/// Whether a table has one cell for it. A variant is one, with its data.
pub fn is_leaf(value: &Value) -> bool {
    value.children().is_empty() || value.variant().is_some()
}

/// The leaves of every stored state of the line, shallow ones first.
pub fn all_fields(branch: &Branch, progress: &Progress) -> Result<Vec<Path>, Halt> {
    #[derive(Default)]
    struct Seen {
        is_leaf: bool,
        /// In the order in which they first came.
        children: Vec<(Key, Seen)>,
        places: HashMap<String, usize>,
    }
    fn add(seen: &mut Seen, value: &Value) {
        if is_leaf(value) {
            return seen.is_leaf = true;
        }
        for (place, (key, child)) in value.children().iter().enumerate() {
            let place = match seen.children.get(place) {
                Some((known, _)) if known == key => place,
                _ => *seen.places.entry(key.text().into()).or_insert(seen.children.len()),
            };
            if place == seen.children.len() {
                seen.children.push((key.clone(), Seen::default()));
            }
            add(&mut seen.children[place].1, child);
        }
    }
    let (mut root, mut cursor) = (Seen::default(), TreeCursor::default());
    for_each_step(branch, progress, |_, exec| {
        if cursor.go_to(branch, exec)? {
            add(&mut root, cursor.tree());
        }
        Ok(())
    })?;
    let (mut level, mut found) = (vec![(Path::default(), &root)], Vec::new());
    while !level.is_empty() {
        for (path, seen) in std::mem::take(&mut level) {
            level.extend(seen.children.iter().map(|(key, child)| (path.child(key.clone()), child)));
            found.extend(seen.is_leaf.then_some(path));
        }
    }
    Ok(found)
}

/// Calls `visit` with each step of the line in order, and the index and number of each of `paths`.
pub fn scan_fields(
    branch: &Branch,
    paths: &[Path],
    progress: &Progress,
    mut visit: impl FnMut(u64, usize, Option<f64>),
) -> Result<(), Halt> {
    if paths.is_empty() || branch.results.states.is_empty() {
        return Ok(());
    }
    let mut reader = FieldReader::new(paths);
    for_each_step(branch, progress, |step, exec| {
        reader.read(branch, exec, |index, number| visit(step, index, number))
    })
}

fn for_each_step(
    Branch { lanes, .. }: &Branch,
    progress: &Progress,
    mut visit: impl FnMut(u64, Exec) -> Result<(), Fault>,
) -> Result<(), Halt> {
    (0..=lanes.steps()).try_for_each(|step| {
        progress.report(step as usize, lanes.steps() as usize + 1)?;
        let exec = lanes.exec_of(step);
        visit(step, exec).map_err(|fault| Halt::at(lanes.number_at(exec))(fault))
    })
}

/// Something in a state that has a place.
#[derive(Debug, PartialEq)]
pub struct Position {
    /// Of the thing itself, and not of its `position` field.
    pub owner: Path,
    pub point: [f32; 3],
    pub has_z: bool,
}

/// Each group with the numbers `x` and `y`, and each list of two or three numbers under a name
/// such as `position`.
pub fn positions(state: &Value) -> Vec<Position> {
    let mut found = Vec::new();
    add_positions(state, &mut Path::default(), false, &mut found);
    found
}

fn add_positions(value: &Value, path: &mut Path, is_named_so: bool, found: &mut Vec<Position>) {
    let Value::Group(group) = value else { return };
    if let Some([x, y, z]) = coordinates(group, is_named_so)
        && let Some((x, y)) = x.zip(y)
    {
        let is_field = is_named_so && matches!(path.0.last(), Some(Key::Field(_)));
        let owner = Path(path.0[..path.0.len() - usize::from(is_field)].to_vec());
        found.push(Position { owner, point: [x, y, z.unwrap_or(0.0)], has_z: z.is_some() });
    }
    for (key, child) in group.children.iter().filter(|(_, it)| matches!(it, Value::Group(_))) {
        let words = if let Key::Index(_) = key { Vec::new() } else { name_words(&key.text()) };
        let has_any = |list: &[&str]| words.iter().any(|word| list.contains(&&**word));
        if !has_any(&OTHER_VECTOR_WORDS) {
            let is_named_so = has_any(&POSITION_WORDS) || (is_named_so && words.is_empty());
            path.0.push(key.clone());
            add_positions(child, path, is_named_so, found);
            path.0.pop();
        }
    }
}

fn coordinates(group: &Group, is_named_so: bool) -> Option<[Option<f32>; 3]> {
    let number = |(_, value): &(Key, Value)| match value {
        Value::Bool(_) | Value::Timer(_) => None,
        _ => value.number().map(|number| number as f32),
    };
    if group.kind == GroupKind::List {
        let is_point = is_named_so && (2..=3).contains(&group.children.len());
        return is_point.then(|| [0, 1, 2].map(|index| number(group.children.get(index)?)));
    }
    let named = |name| group.children.iter().find(|(key, _)| key.text().eq_ignore_ascii_case(name));
    Some(["x", "y", "z"].map(|name| number(named(name)?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::test_files::open_log;

    const STATE: &str = r#"{"ball": {"pos": [1, 2, 3], "velocity": {"x": 9, "y": 9}},
        "coins": [{"x": 4, "y": 5, "taken": false}], "hits": [7, 8], "name": "a", "score": 1}"#;

    #[test]
    fn positions_are_found_and_other_vectors_are_not() {
        let run = open_log(STATE.replace('\n', "").as_bytes()).unwrap().run;
        let found = positions(&run.branch().results.stored_tree(Exec::START).unwrap());
        let found: Vec<_> =
            found.iter().map(|it| (it.owner.to_string(), it.point, it.has_z)).collect();
        let expected = [("ball", [1.0, 2.0, 3.0], true), ("coins[0]", [4.0, 5.0, 0.0], false)];
        assert_eq!(found, expected.map(|(path, point, has_z)| (path.to_owned(), point, has_z)));
    }

    #[test]
    fn shallow_numbers_come_first_and_a_late_field_counts() {
        let run = open_log(b"{\"a\": {\"b\": 1}, \"t\": \"x\"}\n{\"a\": {\"b\": 2}, \"z\": true}")
            .unwrap()
            .run;
        let fields: Vec<_> = numeric_fields(run.branch()).iter().map(Path::to_string).collect();
        assert_eq!(fields, ["z", "a.b"]);
    }
}
