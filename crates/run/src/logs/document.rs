//! Finds the steps in one JSON document: an array, or columns of one length.
//!
//! A document may hold far more values than a state, so it is never built whole. One pass checks it
//! and measures its arrays, and a second builds one step at a time.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use tickscope_format::{
    limits::MAX_FIELDS,
    tree::{Group, GroupKind, Key, Path, Value},
};

use super::{
    LogOptions,
    json::{
        JsonError, Lists, MAX_DEPTH, Parsed, Parser, count_values, has_more_values,
        may_have_more_values, object,
    },
    record::{Record, fields_in},
};

/// A shorter array of plain values is more likely a position than a list of steps.
const MIN_PLAIN_VALUES: usize = 4;
/// What is not a step becomes a log line, which is cut long before this.
const MAX_VALUES_OF_REST: usize = 1 << 16;

pub struct Document<'a> {
    /// The object, in which every array is empty.
    pub outline: Record,
    /// Those that are not inside another.
    arrays: HashMap<Path, Array<'a>>,
}

#[derive(Clone, Copy)]
struct Array<'a> {
    /// The document from its first item on.
    text: &'a str,
    length: usize,
    has_groups: bool,
}

impl<'a> Array<'a> {
    fn read(parser: &mut Parser<'a>, depth: usize) -> Result<Self, JsonError> {
        let mut array = Self { text: &parser.rest[1..], length: 0, has_groups: false };
        let mut item = Value::Unit;
        parser.children("[", "]", |parser| {
            if has_more_values(parser.rest, MAX_FIELDS) {
                return Err(JsonError::TooManyFields);
            }
            parser.value_over(&mut item, depth)?;
            array.has_groups |= array.length == 0 && matches!(item, Value::Group(_));
            array.length += 1;
            Ok(())
        })?;
        Ok(array)
    }

    fn take_item(&mut self) -> Value {
        let mut parser = Parser::new(self.text);
        let item = parser.value(1).expect("the array has been checked");
        parser.take(",");
        (self.text, self.length) = (parser.rest, self.length - 1);
        item
    }
}

impl<'a> Document<'a> {
    /// Reads the object that comes next.
    pub fn read(parser: &mut Parser<'a>) -> Result<Self, JsonError> {
        if may_have_more_values(parser.rest, MAX_FIELDS)
            && count_values(parser.rest, MAX_FIELDS, Lists::Skipped) > MAX_FIELDS
        {
            return Err(JsonError::TooManyFields);
        }
        let (mut outline, mut arrays) = (object(Vec::new()), HashMap::new());
        read_outline(parser, &mut outline, &mut Path::default(), &mut arrays)?;
        Ok(Self { outline: Record::of(1, Value::Group(outline)), arrays })
    }

    /// The paths of the arrays that hold the steps. With none, the document is one step itself.
    pub fn step_arrays(&self, options: &LogOptions) -> Vec<Path> {
        let paths = arrays_in(&self.outline.object, &Path::default()).into_iter();
        let mut arrays = Vec::from_iter(paths.map(|path| (self.arrays[&path], path)));
        arrays.retain(|(array, _)| array.length > 0);
        if let Some(wanted) = &options.step_array {
            let is_wanted = |keys: &[Key]| Path(keys.to_vec()).to_string() == *wanted;
            arrays.retain(|(_, path)| (1..=path.0.len()).any(|depth| is_wanted(&path.0[..depth])));
        }
        let may_be_steps = |(it, _): &&(Array<'_>, Path)| {
            options.step_array.is_some() || it.has_groups || it.length >= MIN_PLAIN_VALUES
        };
        let named = arrays
            .iter()
            .filter(|it| is_named_as_steps(&it.1, options))
            .map(|it| it.0.length)
            .max();
        let length = named.or(arrays.iter().filter(may_be_steps).map(|it| it.0.length).max());
        let columns = arrays.iter().filter(|it| named.is_some() || may_be_steps(it));
        columns.filter(|it| Some(it.0.length) == length).map(|it| it.1.clone()).collect()
    }

    /// A record for each item of the [`step_arrays`](Self::step_arrays), or the place of one that
    /// has too many fields.
    pub fn steps(&self, paths: &[Path]) -> impl Iterator<Item = Result<Record, u64>> {
        let mut columns = Vec::from_iter(paths.iter().map(|path| self.arrays[path]));
        let length = columns.first().map_or(0, |column| column.length);
        let shared_keys = (0..).take_while(|&depth| {
            paths.iter().all(|path| depth + 1 < path.0.len() && path.0[depth] == paths[0].0[depth])
        });
        let shared_keys = shared_keys.count();
        (1..=length as u64).map(move |place| {
            let fields =
                |column: &Array<'_>| 1 + count_values(column.text, MAX_FIELDS, Lists::Counted);
            if columns.len() > 1 && columns.iter().map(fields).sum::<usize>() > MAX_FIELDS {
                return Err(place);
            }
            let mut cells =
                Vec::from_iter(paths.iter().zip(columns.iter_mut().map(Array::take_item)));
            Ok(match cells.pop_if(|(_, item)| paths.len() == 1 && is_object(item)) {
                Some((_, item)) => Record::of(place, item),
                None => {
                    let cells =
                        cells.into_iter().map(|(path, item)| (&path.0[shared_keys..], item));
                    Record::of(place, Value::Group(nested(cells)))
                }
            })
        })
    }

    /// The document that is the only item of `paths`, as in `{"runs": [{"frames": [..]}]}`.
    pub fn inner(&self, paths: &[Path], options: &LogOptions) -> Option<Self> {
        let ([path], None) = (paths, &options.step_array) else { return None };
        let array = self.arrays[path];
        let is_wrapper = array.length == 1 && !is_named_as_steps(path, options);
        let inner = is_wrapper.then(|| Self::read(&mut Parser::new(array.text)))?.ok()?;
        (!inner.outline.has_state_inside() && !inner.step_arrays(options).is_empty())
            .then_some(inner)
    }

    /// Takes all that it holds beside the arrays of `steps`, or the start of that.
    pub fn take_rest(&mut self, steps: &[Path]) -> Group {
        let mut rest = mem::replace(&mut self.outline.object, object(Vec::new()));
        self.fill(&mut rest, &Path::default(), &steps.iter().collect(), &mut 0);
        rest
    }

    fn fill(&self, object: &mut Group, path: &Path, steps: &HashSet<&Path>, values: &mut usize) {
        object.children.retain_mut(|(key, value)| {
            let Value::Group(inner) = value else { return true };
            let path = path.child(key.clone());
            match inner.kind {
                GroupKind::List if steps.contains(&path) => return false,
                GroupKind::List => {
                    let mut array = self.arrays[&path];
                    while array.length > 0 && *values < MAX_VALUES_OF_REST {
                        let item = array.take_item();
                        *values += 1 + fields_in(item.children());
                        inner.children.push((Key::Index(inner.children.len()), item));
                    }
                }
                _ => self.fill(inner, &path, steps, values),
            }
            true
        });
    }
}

fn is_named_as_steps(array: &Path, options: &LogOptions) -> bool {
    let name = array.0.last().map(|key| key.text().to_lowercase()).unwrap_or_default();
    let singular = name.strip_suffix('s').unwrap_or(&name);
    options.number_keys().iter().any(|key| key.eq_ignore_ascii_case(singular))
}

fn read_outline<'a>(
    parser: &mut Parser<'a>,
    outline: &mut Group,
    path: &mut Path,
    arrays: &mut HashMap<Path, Array<'a>>,
) -> Parsed {
    parser.fields_over(outline, |parser, key, value| {
        path.0.push(key.clone());
        let depth = path.0.len();
        *value = match parser.peek() {
            Some(b'{') if depth <= MAX_DEPTH => {
                let mut inner = object(Vec::new());
                read_outline(parser, &mut inner, path, arrays)?;
                Value::Group(inner)
            }
            Some(b'[') if depth <= MAX_DEPTH => {
                // Of two equal keys the later wins, here as in the outline.
                arrays.insert(path.clone(), Array::read(parser, depth + 1)?);
                Value::Group(Group { kind: GroupKind::List, variant: None, children: Vec::new() })
            }
            _ => parser.value(depth)?,
        };
        path.0.pop();
        Ok(())
    })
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

/// The paths of those that are not inside another.
fn arrays_in(object: &Group, path: &Path) -> Vec<Path> {
    let of_field = |(key, value): &(Key, Value)| match value {
        Value::Group(inner) if is_object(value) => arrays_in(inner, &path.child(key.clone())),
        Value::Group(Group { kind: GroupKind::List, .. }) => vec![path.child(key.clone())],
        _ => Vec::new(),
    };
    object.children.iter().flat_map(of_field).collect()
}
