//! Reads what a pattern with `[*]` finds in a line, and builds nothing around it.

use fearless_simd::Simd;
use tickscope_format::tree::{Key, Member, Pattern, Value, lasting_name};

use super::{
    places::{Place, Places},
    scanner::{Next, Scanner},
};
use crate::logs::json::object;

/// A `[*]` and the keys that follow it.
pub struct Wildcard {
    places: Places,
    /// Where the keys lead in a child, if there are any.
    place: Option<Place>,
    next: Option<Box<Wildcard>>,
}

impl Wildcard {
    /// The first of the pattern, if it has one.
    pub fn of(pattern: &Pattern) -> Option<Box<Self>> {
        let first = pattern.0.iter().position(Option::is_none)?;
        pattern.0[first + 1..].rsplit(Option::is_none).fold(None, |next, keys| {
            let (keys, mut places) =
                (Vec::from_iter(keys.iter().flatten().cloned()), Places::default());
            let place = (!keys.is_empty()).then(|| places.add(&keys));
            Some(Box::new(Self { places, place, next }))
        })
    }

    /// As `Pattern::members_in`, for the value at `at`, which has been checked.
    pub fn add_members<S: Simd>(
        &mut self,
        scanner: Scanner<'_, S>,
        at: usize,
        outer_id: u64,
        members: &mut Vec<Member>,
    ) -> Option<()> {
        scanner.simd.vectorize(
            #[inline(always)]
            || match scanner.line.byte(at) {
                b'[' => {
                    let id = |index| Member::id_at(outer_id, &Key::Index(index));
                    let add = |index, at| self.add_child(scanner, at, id(index), members);
                    scanner.items(at, add).map(drop)
                }
                b'{' => sorted_fields(scanner, at)?.iter().try_for_each(|(key, start)| {
                    let (at, id) = (start.number()? as usize, Member::id_at(outer_id, key));
                    self.add_child(scanner, at, id, members).map(drop)
                }),
                _ => Some(()),
            },
        )
    }

    /// Returns the child's end.
    #[inline]
    fn add_child<S: Simd>(
        &mut self,
        scanner: Scanner<'_, S>,
        at: usize,
        id: u64,
        members: &mut Vec<Member>,
    ) -> Option<usize> {
        let end = self.places.find_in_value(scanner, at)?;
        match (self.place.map_or(Some(at), |place| self.places.start_of(place)), &mut self.next) {
            (Some(at), Some(next)) => next.add_members(scanner, at, id, members)?,
            (None, Some(_)) => {}
            (Some(at), None) => members.push(Member { id, value: Some(scanner.line.value(at)?) }),
            (None, None) => members.push(Member { id, value: None }),
        }
        Some(end)
    }
}

/// The keys of the object at `at` in the order of a tree, each with the start of its value.
#[inline(always)]
fn sorted_fields<S: Simd>(scanner: Scanner<'_, S>, at: usize) -> Option<Vec<(Key, Value)>> {
    let (mut fields, mut next) = (Vec::new(), scanner.next_in_object(at, b'{')?);
    while let Next::Field { key, value } = next {
        fields.push((Key::Field(lasting_name(key)), Value::Int(value as i128)));
        next = scanner.next_in_object(scanner.skip(value, 1)?, b',')?;
    }
    let fields = object(fields).children;
    let has_key_twice = fields.windows(2).any(|pair| pair[0].0 == pair[1].0);
    (!has_key_twice).then_some(fields)
}
