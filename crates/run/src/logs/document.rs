//! Finds the steps in one JSON document: an array, or columns of one length.

use tickscope_format::tree::{Group, GroupKind, Key, Path, Value};

use super::{LogOptions, json::object, record::Record};

/// A shorter array of plain values is more likely a position than a list of steps.
const MIN_PLAIN_VALUES: usize = 4;

struct Array {
    path: Path,
    length: usize,
    has_groups: bool,
}

pub struct DocumentSteps {
    pub records: Vec<Record>,
    /// All else that the document holds.
    pub rest: Group,
}

/// The paths of the arrays that hold the steps. With none, the document is one step itself.
pub fn step_arrays(document: &Group, options: &LogOptions) -> Vec<Path> {
    let mut arrays = arrays_in(document, &Path::default());
    if let Some(wanted) = &options.step_array {
        let is_wanted = |keys: &[Key]| Path(keys.to_vec()).to_string() == *wanted;
        arrays.retain(|it| (1..=it.path.0.len()).any(|depth| is_wanted(&it.path.0[..depth])));
    }
    let number_keys = options.number_keys();
    let is_named = |array: &Array| {
        let name = array.path.0.last().map(|key| key.text().to_lowercase()).unwrap_or_default();
        let singular = name.strip_suffix('s').unwrap_or(&name);
        number_keys.iter().any(|key| key.eq_ignore_ascii_case(singular))
    };
    let may_be_steps = |it: &&Array| {
        options.step_array.is_some() || it.has_groups || it.length >= MIN_PLAIN_VALUES
    };
    let named = arrays.iter().filter(|it| is_named(it)).map(|it| it.length).max();
    let length = named.or(arrays.iter().filter(may_be_steps).map(|it| it.length).max());
    let columns = arrays.iter().filter(|it| named.is_some() || may_be_steps(it));
    columns.filter(|it| Some(it.length) == length).map(|it| it.path.clone()).collect()
}

/// `paths` are the [`step_arrays`] of `document`.
pub fn steps_in(mut document: Group, paths: &[Path]) -> DocumentSteps {
    let mut columns = Vec::from_iter(paths.iter().map(|it| take_items(&mut document, &it.0)));
    let length = columns.first().map_or(0, ExactSizeIterator::len);
    let shared_keys = (0..).take_while(|&depth| {
        paths.iter().all(|path| depth + 1 < path.0.len() && path.0[depth] == paths[0].0[depth])
    });
    let shared_keys = shared_keys.count();
    let record = |place| {
        let cells =
            paths.iter().zip(&mut columns).filter_map(|(path, it)| Some((path, it.next()?.1)));
        let mut cells = Vec::from_iter(cells);
        match cells.pop_if(|(_, item)| paths.len() == 1 && is_object(item)) {
            Some((_, item)) => Record::of(place, item),
            None => {
                let cells = cells.into_iter().map(|(path, item)| (&path.0[shared_keys..], item));
                Record::of(place, Value::Group(nested(cells)))
            }
        }
    };
    let records = (1..=length as u64).map(record).collect();
    DocumentSteps { records, rest: document }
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

/// Those that are not empty, and not inside another.
fn arrays_in(object: &Group, path: &Path) -> Vec<Array> {
    let of_field = |(key, value): &(Key, Value)| match value {
        Value::Group(inner) if is_object(value) => arrays_in(inner, &path.child(key.clone())),
        Value::Group(Group { children, .. }) if let Some((_, first)) = children.first() => {
            let has_groups = matches!(first, Value::Group(_));
            vec![Array { path: path.child(key.clone()), length: children.len(), has_groups }]
        }
        _ => Vec::new(),
    };
    object.children.iter().flat_map(of_field).collect()
}

/// Removes the array at `path`.
fn take_items(object: &mut Group, path: &[Key]) -> std::vec::IntoIter<(Key, Value)> {
    let index = object.children.iter().position(|(key, _)| *key == path[0]);
    let index = index.expect("the path was found in this document");
    let Value::Group(inner) = &mut object.children[index].1 else {
        unreachable!("a path has no leaf")
    };
    if path.len() > 1 {
        return take_items(inner, &path[1..]);
    }
    let items = std::mem::take(&mut inner.children);
    object.children.remove(index);
    items.into_iter()
}
