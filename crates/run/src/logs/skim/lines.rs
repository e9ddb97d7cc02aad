//! Reads a line by the precedent of an earlier one of its form.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use tickscope_format::{
    limits::MAX_FIELDS,
    tree::{Key, Pattern, Value},
};
use tickscope_record::encoding::CapturedStep;

use super::{
    forms::Forms,
    members::Wildcard,
    places::{Place, Places},
    scanner::{Line, LineBuffer, Scanner},
    search::Search,
};
use crate::{
    expression::Reading,
    logs::{
        json::NULL,
        line::add_events,
        record::{OWN_KEYS, whole_number},
    },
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
    fn at(line: Line<'_>, at: usize) -> Self {
        match [line.byte(at), line.byte(at + 1)] {
            [b'{', _] => Self::Object,
            [b'n', b'u'] => Self::Null,
            _ => Self::Other,
        }
    }
}

/// Where the fixed start of a pattern may be, and what follows that.
struct PatternPlaces {
    in_line: Place,
    in_state: Place,
    first_key_in_state: Place,
    wildcard: Option<Box<Wildcard>>,
}

impl PatternPlaces {
    /// `start` is where its fixed start is, if the line has that.
    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        scanner: Scanner<'_, S>,
        start: Option<usize>,
        reading: &mut Reading,
    ) -> Option<()> {
        match (start, &mut self.wildcard, reading) {
            (start, Some(wildcard), Reading::Members(members)) => {
                members.clear();
                start.map_or(Some(()), |at| wildcard.add_members(scanner, at, 0, members))?;
            }
            // A value that is built elsewhere and moved here takes twice as long.
            (Some(at), _, reading) if let Some(whole) = scanner.line.small_whole(at) => {
                *reading = Reading::One(Some(Value::Int(whole.into())));
            }
            (Some(at), _, reading) => *reading = Reading::One(Some(scanner.line.value(at)?)),
            (None, _, reading) => *reading = Reading::One(None),
        }
        Some(())
    }
}

pub struct KnownLines {
    level: Level,
    pub buffer: LineBuffer,
    forms: Forms,
    places: Places,
    patterns: Vec<PatternPlaces>,
    /// That of the last line that passed the scan.
    form: Option<usize>,
    /// Two for each form: without and with other text before the line's object.
    plans: Vec<Option<Box<Plan>>>,
    /// That of the line at hand, if it passed the scan.
    plan_index: Option<usize>,
}

impl KnownLines {
    pub fn new(patterns: &[Pattern]) -> Self {
        let mut places = Places::default();
        let of_pattern = |pattern: &Pattern| {
            let keys = [vec![Key::Field("state".into())], pattern.fixed_start().0].concat();
            PatternPlaces {
                in_line: places.add(&keys[1..]),
                in_state: places.add(&keys),
                first_key_in_state: places.add(&keys[..2]),
                wildcard: Wildcard::of(pattern),
            }
        };
        let patterns = patterns.iter().map(of_pattern).collect();
        let (buffer, forms, form, plans, plan_index) = Default::default();
        Self { level: Level::new(), buffer, forms, places, patterns, form, plans, plan_index }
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
        dispatch!(self.level, simd => self.read_with(simd, line, at, search))
    }

    #[inline(always)]
    fn read_with<S: Simd>(
        &mut self,
        simd: S,
        line: &str,
        at: usize,
        search: Option<&mut Search>,
    ) -> Option<(Option<u64>, Numbering)> {
        self.plan_index = None;
        // A field takes two bytes or more, so only a longer line can be past that limit.
        (line.len() <= 2 * MAX_FIELDS).then_some(())?;
        self.buffer.fill(line);
        let line = self.buffer.line();
        self.places.find_in_line(Scanner { simd, line }, at)?;
        if self.places.take_new_keys() {
            self.form = self.forms.number_of(self.places.keys());
        }
        let index = *self.plan_index.insert(2 * self.form? + usize::from(at > 0));
        let plan = self.plans.get(index)?.as_deref()?;
        let start_of = |position| self.places.start_of_key(position);
        let mut telling = plan.telling.iter();
        telling.all(|(key, kind)| Kind::at(line, start_of(*key)) == *kind).then_some(())?;
        let number = match plan.number.map(start_of) {
            Some(at) => Some(line.small_whole(at).or_else(|| whole_number(&line.value(at)?))?),
            None => None,
        };
        if let Some(search) = search {
            let is_bare = matches!(plan.layout, LineLayout::Bare { .. });
            let patterns = self.patterns.iter_mut().zip(&plan.may_be_beside);
            for ((pattern, &may_be_beside), reading) in patterns.zip(&mut search.incoming.readings)
            {
                let is_beside = may_be_beside
                    && (is_bare || self.places.start_of(pattern.first_key_in_state).is_none());
                let place = if is_beside { pattern.in_line } else { pattern.in_state };
                pattern.read(Scanner { simd, line }, self.places.start_of(place), reading)?;
            }
            search.incoming.events.clear();
            if let Some(key) = plan.events {
                let events = line.value(start_of(key))?;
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
        let Some(index) = self.plan_index.take() else { return };
        self.plans.resize_with(self.plans.len().max(index + 1), || None);
        self.plans[index] = self.plan(self.buffer.line(), precedent, search).map(Box::new);
    }

    fn plan(&self, line: Line<'_>, precedent: &Precedent, search: Option<&Search>) -> Option<Plan> {
        let &Precedent { ref number_key, numbering, layout, ref telling_keys } = precedent;
        let keys = Vec::from_iter(self.places.keys());
        let positions = |wanted: &str| {
            Vec::from_iter((0..keys.len()).filter(|&it| keys[it].eq_ignore_ascii_case(wanted)))
        };
        let kind_at = |key| (key, Kind::at(line, self.places.start_of_key(key)));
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
