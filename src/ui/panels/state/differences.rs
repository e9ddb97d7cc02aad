//! The fields in which the state differs from the ghost's, listed under the groups that have them.

use std::collections::HashMap;

use tickscope_format::tree::{Key, Path, Value};

use super::{
    filter::{MAX_MATCHES, PathFilter},
    rows::is_inline,
};

#[derive(Debug, PartialEq)]
pub enum Line {
    /// The group of the fields that follow.
    Heading(Path),
    /// Its heading stands for the first `named_above` keys.
    Field { path: Path, named_above: usize },
}

#[derive(Default)]
pub struct Differences {
    pub lines: Vec<Line>,
    /// How many of the lines are fields.
    pub count: usize,
}

impl Differences {
    pub fn new(own: &Value, ghost: &Value, filter: &PathFilter) -> Self {
        let mut fields = Vec::new();
        collect([Some(own), Some(ghost)], &mut Path::default(), 0, filter, &mut fields);
        // The player is near the top of a state, and the parts of the scenery are far down.
        fields.sort_by_key(|&(_, named_above)| named_above);
        let (mut found, mut heading) =
            (Self { lines: Vec::new(), count: fields.len() }, Path::default());
        for (path, named_above) in fields {
            if heading.0 != path.0[..named_above] {
                heading = Path(path.0[..named_above].to_vec());
                found.lines.push(Line::Heading(heading.clone()));
            }
            found.lines.push(Line::Field { path, named_above });
        }
        found
    }

    pub fn is_cut_short(&self) -> bool {
        self.count == MAX_MATCHES
    }
}

/// Adds each field with the length of its heading.
fn collect(
    sides: Sides<'_>,
    path: &mut Path,
    above: usize,
    filter: &PathFilter,
    fields: &mut Vec<(Path, usize)>,
) {
    if fields.len() == MAX_MATCHES || !differs(sides) {
        return;
    }
    let Some([own, ghost]) = as_groups(sides) else {
        return fields.extend(filter.passes(path).then(|| (path.clone(), above)));
    };
    // A vector has no heading: `position.y` is short enough for a row.
    let above = if matches!(own, Value::Group(it) if is_inline(it)) { above } else { path.0.len() };
    for (key, sides) in paired(own.children(), ghost.children()) {
        path.0.push(key.clone());
        collect(sides, path, above, filter, fields);
        path.0.pop();
    }
}

/// A part of this run's state, and of the ghost's. Either may lack it.
pub type Sides<'a> = [Option<&'a Value>; 2];

pub fn differs(sides: Sides<'_>) -> bool {
    match sides {
        [Some(own), Some(ghost)] => !own.is_same_as(ghost),
        [own, ghost] => own.is_some() != ghost.is_some(),
    }
}

/// Both, if they can be compared part by part.
fn as_groups(sides: Sides<'_>) -> Option<[&Value; 2]> {
    let [own, ghost] = [sides[0]?, sides[1]?];
    let is_alike = matches!((own, ghost), (Value::Group(a), Value::Group(b))
        if (a.kind, &a.variant) == (b.kind, &b.variant));
    (is_alike && own.link().is_none() && ghost.link().is_none()).then_some([own, ghost])
}

fn paired<'a>(own: &'a [(Key, Value)], ghost: &'a [(Key, Value)]) -> Vec<(&'a Key, Sides<'a>)> {
    let aligned = own.iter().zip(ghost).take_while(|(a, b)| a.0 == b.0).count();
    let mut rest: HashMap<_, _> = ghost[aligned..].iter().map(|(key, it)| (key, it)).collect();
    let mut pairs = Vec::from_iter(own.iter().enumerate().map(|(place, (key, value))| {
        let other = if place < aligned { Some(&ghost[place].1) } else { rest.remove(key) };
        (key, [Some(value), other])
    }));
    let only_in_ghost = ghost[aligned..].iter().filter(|(key, _)| rest.contains_key(key));
    pairs.extend(only_in_ghost.map(|(key, value)| (key, [None, Some(value)])));
    pairs
}
