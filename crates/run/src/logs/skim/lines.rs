//! Reads a line by the precedent of an earlier one of its form.

use std::sync::Arc;

use tickscope_format::{
    limits::MAX_FIELDS,
    tree::{Key, Pattern, Value},
};
use tickscope_record::encoding::CapturedStep;

use super::{
    forms::Forms,
    places::{Place, Places},
    scanner::{LineBuffer, Scanner},
    search::{Search, reading},
};
use crate::logs::{
    json::NULL,
    line::add_events,
    record::{OWN_KEYS, whole_number},
};

/// What the rules made of a line that was a step and got no remark.
pub struct Precedent {
    /// The key that numbers it, in any case.
    pub number_key: Option<Arc<str>>,
    pub numbering: Numbering,
    pub layout: LineLayout,
    /// The rules also depend on whether these keys, in any case, hold an object or `null`.
    pub telling_keys: Vec<Arc<str>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// A repeat is a rollback.
    Own,
    IfRising,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineLayout {
    /// The line is the state, and a list called `events` holds events too.
    Bare { has_events: bool },
    /// `state` is an object, which the keys beside it join.
    Wrapped { keeps_step: bool },
}

/// A precedent, with each key as its position in the line.
struct Plan {
    number: Option<usize>,
    numbering: Numbering,
    layout: LineLayout,
    events: Option<usize>,
    telling: Vec<(usize, Kind)>,
    /// For each pattern, whether it may lead to a key beside `state`.
    may_be_beside: Vec<bool>,
}

#[derive(PartialEq, Eq)]
enum Kind {
    Object,
    Null,
    Other,
}

impl Kind {
    #[inline]
    fn at(line: Scanner<'_>, at: usize) -> Self {
        match [line.byte(at), line.byte(at + 1)] {
            [b'{', _] => Self::Object,
            [b'n', b'u'] => Self::Null,
            _ => Self::Other,
        }
    }
}

/// Where the fixed start of a pattern may be.
struct PatternPlaces {
    keys: usize,
    in_line: Place,
    in_state: Place,
    first_key_in_state: Place,
}

#[derive(Default)]
pub struct KnownLines {
    pub buffer: LineBuffer,
    forms: Forms,
    places: Places,
    patterns: Vec<PatternPlaces>,
    /// By the number of their form.
    plans: Vec<Option<Box<Plan>>>,
    /// That of the line at hand, if it passed the scan.
    form: Option<usize>,
}

impl KnownLines {
    pub fn new(patterns: &[Pattern]) -> Self {
        let mut places = Places::default();
        let state = places.add(Places::LINE, &[Key::Field("state".into())]);
        let of_pattern = |pattern: &Pattern| {
            let keys = pattern.fixed_start().0;
            PatternPlaces {
                keys: keys.len(),
                in_line: places.add(Places::LINE, &keys),
                in_state: places.add(state, &keys),
                first_key_in_state: places.add(state, &keys[..1]),
            }
        };
        let patterns = patterns.iter().map(of_pattern).collect();
        Self { places, patterns, ..Self::default() }
    }

    /// Call it when the rules would no longer read a line as they did.
    pub fn forget(&mut self) {
        self.plans.clear();
    }

    /// Gives `search` what it reads of the line, whose object starts at `at`, and returns the line's
    /// number. `None` if the line must be parsed.
    #[inline]
    pub fn read(
        &mut self,
        line: &str,
        at: usize,
        search: Option<&mut Search>,
    ) -> Option<(Option<u64>, Numbering)> {
        // A field takes two bytes or more, so only a longer line can be past that limit.
        let may_be_too_large = line.len() > 2 * MAX_FIELDS;
        self.buffer.fill(line);
        let line = self.buffer.scanner();
        self.form = self.forms.scan(line, at, &mut self.places).filter(|_| !may_be_too_large);
        let plan = self.plans.get(self.form?)?.as_deref()?;
        let start_of = |position| self.forms.start_of(position);
        let mut telling = plan.telling.iter();
        telling.all(|(key, kind)| Kind::at(line, start_of(*key)) == *kind).then_some(())?;
        let number = match plan.number.map(start_of) {
            Some(at) => Some(line.small_whole(at).or_else(|| whole_number(&line.value(at)?))?),
            None => None,
        };
        if let Some(search) = search {
            self.read_fields(line, plan, search)?;
            search.incoming.events.clear();
            if let Some(key) = plan.events {
                let events = line.value(start_of(key))?;
                let is_bare = matches!(plan.layout, LineLayout::Bare { .. });
                if events != NULL && (!is_bare || line.byte(start_of(key)) == b'[') {
                    let mut step = CapturedStep::of(Value::Unit);
                    add_events(&mut step, events);
                    search.incoming.events = step.events;
                }
            }
        }
        Some((number, plan.numbering))
    }

    /// `precedent` is of the line that `read` saw last.
    pub fn learn(&mut self, precedent: &Precedent, search: Option<&Search>) {
        let Some(form) = self.form.take() else { return };
        self.plans.resize_with(self.plans.len().max(form + 1), || None);
        self.plans[form] = self.plan(self.buffer.scanner(), precedent, search).map(Box::new);
    }

    #[inline]
    fn read_fields(&self, line: Scanner<'_>, plan: &Plan, search: &mut Search) -> Option<()> {
        let (start_of, readings) = (|it| self.places.start_of(it), &mut search.incoming.readings);
        readings.clear();
        for (index, (pattern, places)) in search.patterns.iter().zip(&self.patterns).enumerate() {
            let is_beside = plan.may_be_beside[index]
                && (matches!(plan.layout, LineLayout::Bare { .. })
                    || start_of(places.first_key_in_state).is_none());
            let value = match start_of(if is_beside { places.in_line } else { places.in_state }) {
                Some(at) if pattern.0.len() == places.keys => Some(line.value(at)?),
                Some(at) => Some(line.parse_along(at, 1, &pattern.0[places.keys..])?.0),
                None => None,
            };
            readings.push(reading(pattern, value));
        }
        Some(())
    }

    fn plan(
        &self,
        line: Scanner<'_>,
        precedent: &Precedent,
        search: Option<&Search>,
    ) -> Option<Plan> {
        let &Precedent { ref number_key, numbering, layout, ref telling_keys } = precedent;
        let keys = Vec::from_iter(self.forms.keys());
        let positions = |wanted: &str| {
            Vec::from_iter((0..keys.len()).filter(|&it| keys[it].eq_ignore_ascii_case(wanted)))
        };
        let kind_at = |key| (key, Kind::at(line, self.forms.start_of(key)));
        let number = match number_key.as_deref().map_or(Vec::new(), positions)[..] {
            [] => None,
            [only] => Some(only).filter(|&key| kind_at(key).1 != Kind::Null),
            _ => return None,
        };
        let may_be_beside = |pattern: &Pattern| {
            let name = pattern.0[0].as_ref()?.text();
            match (layout, &*name) {
                (LineLayout::Bare { .. }, _) => Some(true),
                (LineLayout::Wrapped { keeps_step }, "step") => Some(keeps_step),
                (_, "state") => Some(false),
                // Its value decides whether it joins the state.
                (_, name) if OWN_KEYS.contains(&name) && keys.contains(&name) => None,
                _ => Some(true),
            }
        };
        let reads_events = search.is_some_and(|search| search.reads_events)
            && layout != LineLayout::Bare { has_events: false };
        let patterns = search.iter().flat_map(|search| &search.patterns);
        Some(Plan {
            number,
            numbering,
            layout,
            events: keys.iter().position(|&key| reads_events && key == "events"),
            telling: telling_keys.iter().flat_map(|key| positions(key)).map(kind_at).collect(),
            may_be_beside: patterns.map(may_be_beside).collect::<Option<_>>()?,
        })
    }
}
