//! Finds the steps in one JSON document: its longest array, or its columns of that length.

use tickscope_format::tree::{Group, GroupKind, Key, Path, Value};

use super::{json::object, record::Record};

/// A shorter array of plain values is more likely a position than a list of steps.
const MIN_PLAIN_VALUES: usize = 4;

pub struct DocumentSteps {
    pub records: Vec<Record>,
    /// The arrays that they came from.
    pub paths: Vec<Path>,
    /// All else that the document holds.
    pub rest: Group,
}

/// Gives `document` back if it has no such array, and so is one step itself.
pub fn steps_in(mut document: Group) -> Result<DocumentSteps, Group> {
    let longest = longest_array(&document);
    if longest == 0 {
        return Err(document);
    }
    let mut arrays = Vec::new();
    take_arrays(&mut document, longest, &mut Path::default(), &mut arrays);
    let (paths, mut columns): (Vec<Path>, Vec<_>) =
        arrays.into_iter().map(|(path, items)| (path, items.into_iter().map(|it| it.1))).unzip();
    let shared_keys = (0..).take_while(|&depth| {
        paths.iter().all(|path| depth + 1 < path.0.len() && path.0[depth] == paths[0].0[depth])
    });
    let shared_keys = shared_keys.count();
    let record = |place| {
        let cells =
            paths.iter().zip(&mut columns).filter_map(|(path, it)| Some((path, it.next()?)));
        let mut cells = Vec::from_iter(cells);
        match cells.pop_if(|(_, item)| paths.len() == 1 && is_object(item)) {
            Some((_, item)) => Record::of(place, item),
            None => {
                let cells = cells.into_iter().map(|(path, item)| (&path.0[shared_keys..], item));
                Record::of(place, Value::Group(nested(cells)))
            }
        }
    };
    let records = (1..=longest as u64).map(record).collect();
    Ok(DocumentSteps { records, paths, rest: document })
}

/// An object with each value at its path. No path may be the start of another.
pub fn nested<'a>(values: impl Iterator<Item = (&'a [Key], Value)>) -> Group {
    let (mut fields, mut inner) = (Vec::new(), Vec::<(&Key, Vec<_>)>::new());
    for (path, value) in values {
        match path {
            [] => {}
            [key] => fields.push((key.clone(), value)),
            [key, rest @ ..] => match inner.iter_mut().rfind(|(known, _)| *known == key) {
                Some((_, values)) => values.push((rest, value)),
                None => inner.push((key, vec![(rest, value)])),
            },
        }
    }
    let inner = inner.into_iter();
    fields
        .extend(inner.map(|(key, values)| (key.clone(), Value::Group(nested(values.into_iter())))));
    object(fields)
}

fn is_object(value: &Value) -> bool {
    matches!(value, Value::Group(Group { kind: GroupKind::Struct, .. }))
}

/// The length, or 0 for an array that cannot be steps.
fn length_as_steps(value: &Value) -> usize {
    let Value::Group(Group { kind: GroupKind::List, children, .. }) = value else { return 0 };
    let has_groups = matches!(children.first(), Some((_, Value::Group(_))));
    if has_groups || children.len() >= MIN_PLAIN_VALUES { children.len() } else { 0 }
}

fn longest_array(object: &Group) -> usize {
    let length = |(_, value): &(Key, Value)| match value {
        Value::Group(inner) if is_object(value) => longest_array(inner),
        _ => length_as_steps(value),
    };
    object.children.iter().map(length).max().unwrap_or(0)
}

fn take_arrays(
    object: &mut Group,
    length: usize,
    path: &mut Path,
    found: &mut Vec<(Path, Vec<(Key, Value)>)>,
) {
    object.children.retain_mut(|(key, value)| {
        let is_taken = length_as_steps(value) == length;
        match value {
            Value::Group(list) if is_taken => {
                found.push((path.child(key.clone()), std::mem::take(&mut list.children)));
            }
            Value::Group(inner) if inner.kind == GroupKind::Struct => {
                path.0.push(key.clone());
                take_arrays(inner, length, path, found);
                path.0.pop();
            }
            _ => {}
        }
        !is_taken
    });
}
