//! Evaluates a condition on the steps of a log as they come, and keeps only the last few.

use std::{collections::BTreeSet, mem, sync::Arc};

use tickscope_format::tree::{Pattern, Value};

use crate::{
    branch::Branch,
    evaluate::{ValueShape, check_against_run},
    expression::{Checked, Expression, Lookup, Reading, Vocabulary, Wanted, event_kind, is_event},
    job::Progress,
    source::Sources,
    stored::StoredTrees,
};

/// `prev` can follow a rollback of at least this many steps.
const ROLLBACK_STEPS: usize = 32;
/// A field with more shapes is no choice among a few words.
const MAX_SHAPES: usize = 32;

/// What the condition may read of one step.
#[derive(Clone, Default)]
pub struct Row {
    step: usize,
    number: u64,
    /// One for each pattern, and of its kind.
    pub readings: Vec<Reading>,
    pub events: Vec<Arc<str>>,
}

/// The shapes that the values of one pattern have had.
#[derive(Default)]
struct Shapes {
    /// Each with the first step that has it.
    known: Vec<(ValueShape, usize)>,
    has_too_many: bool,
}

impl Shapes {
    /// Returns whether it has added a shape.
    #[inline(always)]
    fn note(&mut self, value: &Value, step: usize) -> bool {
        !self.has_too_many
            && !self.known.iter().any(|(shape, _)| shape.fits(value))
            && self.add(value, step)
    }

    #[cold]
    fn add(&mut self, value: &Value, step: usize) -> bool {
        self.has_too_many = self.known.len() == MAX_SHAPES;
        self.known.extend((!self.has_too_many).then(|| (ValueShape::of(value), step)));
        !self.has_too_many
    }
}

pub struct Search {
    expression: Expression,
    /// Every name that could be a field.
    pub patterns: Vec<Pattern>,
    pub reads_events: bool,
    /// It is checked against the first state, and `is_confirmed_by` has the last word.
    checked: Option<Checked>,
    /// The pattern of each of its fields.
    fields: Vec<usize>,
    /// The caller fills this, and then calls `add`.
    pub incoming: Row,
    /// A ring, whose length is a power of two.
    rows: Vec<Row>,
    steps_back: usize,
    /// One for each pattern.
    shapes: Vec<Shapes>,
    pub event_kinds: BTreeSet<Arc<str>>,
    /// The first and last step of each match.
    pub matches: Vec<[usize; 2]>,
}

impl Search {
    /// `None` if it may read more than states and events.
    pub fn new(expression: &Expression) -> Option<Self> {
        let patterns = Vec::from_iter(expression.paths().cloned());
        let is_plain = |pattern: &Pattern| {
            let first = pattern.0.first().and_then(Option::as_ref).map(|key| key.text());
            // A field with `_` in front may stand for one that is called otherwise in the line.
            first.is_some_and(|name| name != "predicted" && !name.starts_with('_'))
        };
        patterns.iter().all(is_plain).then(|| Self {
            expression: expression.clone(),
            reads_events: expression.reads_events(),
            checked: None,
            fields: Vec::new(),
            incoming: Row::default(),
            rows: Vec::new(),
            steps_back: 0,
            shapes: patterns.iter().map(|_| Shapes::default()).collect(),
            event_kinds: BTreeSet::new(),
            matches: Vec::new(),
            patterns,
        })
    }

    /// Fills `incoming` from a step that was parsed.
    pub fn read(&mut self, state: &Value, events: Vec<Arc<str>>) -> Option<()> {
        let readings = self.patterns.iter().map(|it| reading(it, state.at(&it.fixed_start())));
        self.incoming = Row { readings: readings.collect(), events, ..Row::default() };
        if self.checked.is_none() {
            let checked = vocabulary_of(state.clone()).check(&self.expression, Wanted::Condition);
            let checked = self.checked.insert(checked.ok()?);
            let index = |field| self.patterns.iter().position(|pattern| pattern == field);
            self.fields = checked.fields().map(index).collect::<Option<_>>()?;
            self.steps_back = checked.steps_back() as usize;
            let rows = if self.steps_back == 0 { 1 } else { self.steps_back + ROLLBACK_STEPS };
            self.rows = vec![self.incoming.clone(); rows.next_power_of_two()];
        }
        Some(())
    }

    /// Returns whether the step shows a shape that is new, which the check may need to see.
    #[inline]
    pub fn add(&mut self, step: usize, number: u64) -> Option<bool> {
        let is_new = self.note_shapes(step);
        for kind in self.incoming.events.iter().map(|event| event_kind(event)) {
            if self.reads_events && !self.event_kinds.contains(kind) {
                self.event_kinds.insert(kind.into());
            }
        }
        let slot = step & (self.rows.len().checked_sub(1)?);
        let row = &mut self.rows[slot];
        mem::swap(&mut self.incoming, row);
        (row.step, row.number) = (step, number);
        let mut earlier = step.saturating_sub(self.steps_back)..step;
        earlier.all(|step| self.row(step as u64).step == step).then_some(())?;
        if self.checked.as_ref()?.holds(step as u64, self)? {
            match self.matches.last_mut() {
                Some([_, last]) if *last + 1 == step => *last = step,
                _ => self.matches.push([step; 2]),
            }
        }
        Some(is_new)
    }

    /// Keeps the first `steps`.
    pub fn truncate(&mut self, steps: usize) {
        self.shapes.iter_mut().for_each(|shapes| shapes.known.retain(|(_, step)| *step < steps));
        self.matches.truncate(self.matches.partition_point(|[first, _]| *first < steps));
        if let Some([_, last]) = self.matches.last_mut() {
            *last = (*last).min(steps - 1);
        }
    }

    pub fn reads_step_numbers(&self) -> bool {
        self.checked.as_ref().is_some_and(Checked::reads_step_numbers)
    }

    /// Whether the whole log would give the names the meanings that they had here. `excerpt` has
    /// the last step, and those that showed a new shape.
    pub fn is_confirmed_by(&self, excerpt: &Branch) -> bool {
        let Self { expression, checked, fields, shapes, .. } = self;
        let (mut sources, progress) = (Sources::new(&[], 0, excerpt, 0), Progress::default());
        let last_has_all = || {
            let last = excerpt.results.stored_tree(excerpt.lanes.tip());
            last.is_some_and(|last| vocabulary_of(last).doubts(expression).is_empty())
        };
        fields.iter().all(|&field| !shapes[field].known.is_empty())
            && (!shapes.iter().any(|it| it.has_too_many) || last_has_all())
            && check_against_run(expression, Wanted::Condition, excerpt, &mut sources, &progress)
                .is_ok_and(|whole| checked.as_ref().is_some_and(|it| it.has_meanings_of(&whole)))
    }

    #[inline]
    fn note_shapes(&mut self, step: usize) -> bool {
        let mut is_new = false;
        for (reading, known) in self.incoming.readings.iter().zip(&mut self.shapes) {
            match reading {
                Reading::One(None) => {}
                Reading::One(Some(value)) => is_new |= known.note(value, step),
                Reading::Members(all) => {
                    all.iter()
                        .flat_map(|it| &it.value)
                        .for_each(|it| is_new |= known.note(it, step));
                }
            }
        }
        is_new
    }

    #[inline]
    fn row(&self, step: u64) -> &Row {
        &self.rows[step as usize & (self.rows.len() - 1)]
    }
}

impl Lookup for Search {
    fn channel(&self, _: usize, _: u64) -> Option<Value> {
        None
    }

    fn number(&self, step: u64) -> u64 {
        self.row(step).number
    }

    fn field(&self, index: usize, step: u64) -> Option<&Reading> {
        self.row(step).readings.get(self.fields[index])
    }

    fn sent(&self, name: &str, step: u64) -> bool {
        self.row(step).events.iter().any(|event| is_event(event, name))
    }
}

/// `start` is the value at the pattern's fixed start.
fn reading(pattern: &Pattern, start: Option<Value>) -> Reading {
    match pattern.member_depth() {
        None => Reading::One(start),
        Some(_) => Reading::Members(start.map_or(Vec::new(), |it| pattern.members_in(&it))),
    }
}

fn vocabulary_of(state: Value) -> Vocabulary {
    Vocabulary { states: vec![state], may_gain_fields: true, ..Vocabulary::default() }
}
