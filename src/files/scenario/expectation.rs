//! What a test that is saved from a run can assert, and what is worth proposing.

use std::{
    fmt::{self, Display},
    ops::RangeInclusive,
};

use crate::{
    history::{branch::Branch, cursor::Cursor},
    sim::{expression::event_kind, tree::Value},
    words::grouped,
};

/// Events are proposed from this many seconds on each side of the cursor.
const NEARBY_SECONDS: u64 = 1;
const MAX_EVENTS: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Event(u64, String),
    NoEvent(u64, String),
    /// An expression that is true at the cursor.
    Condition(String),
    /// The whole state at the cursor is the same.
    Hash,
}

impl Expectation {
    pub(super) fn step(&self) -> Option<u64> {
        match *self {
            Self::Event(step, _) | Self::NoEvent(step, _) => Some(step),
            Self::Condition(_) | Self::Hash => None,
        }
    }

    /// The events nearest to the cursor, in order. An event that only `ghost` sent there is
    /// expected to stay away.
    pub fn near(branch: &Branch, ghost: Option<&Branch>, cursor: Cursor) -> Vec<Self> {
        let (lanes, here) = (&branch.lanes, cursor.step(&branch.lanes));
        if !lanes.is_on_line(cursor.exec) {
            let events = branch.results.events.range(branch.results.events_of(cursor.exec));
            return events.map(|event| Self::Event(here, event.name.to_string())).collect();
        }
        let reach = NEARBY_SECONDS * u64::from(branch.info.steps_per_second);
        let steps = here.saturating_sub(reach)..=(here + reach).min(lanes.steps());
        let sent: Vec<_> = events_in(branch, steps.clone()).collect();
        let gone = (ghost.into_iter().flat_map(|ghost| events_in(ghost, steps.clone())))
            .filter(|(_, name)| sent.iter().all(|(_, sent)| event_kind(sent) != event_kind(name)))
            .map(|(step, name)| Self::NoEvent(step, event_kind(name).into()));
        let mut near: Vec<Self> =
            sent.iter().map(|&(step, name)| Self::Event(step, name.into())).chain(gone).collect();
        near.sort_by_key(|it| it.step().map(|step| step.abs_diff(here)));
        near.truncate(MAX_EVENTS);
        near.sort_by_key(Self::step);
        near
    }

    /// The condition that the expression `text` has `value`. A float may be off by about 1 %.
    pub fn of_value(text: &str, value: &Value) -> Option<Self> {
        let has_operator = text.contains([' ', '<', '>', '=', '&', '|', '!']);
        let subject = if has_operator { format!("({text})") } else { text.into() };
        Some(Self::Condition(match value {
            Value::Bool(true) => text.into(),
            Value::Bool(false) => format!("!{subject}"),
            Value::F32(_) | Value::F64(_)
                if let Some(number) = value.number().filter(|it| it.is_finite()) =>
            {
                let digits =
                    if number.abs() < 0.1 { 3 } else { 2 - number.abs().log10().floor() as i32 };
                let (margin, digits) = (10_f64.powi(-digits), digits.max(0) as usize);
                let sign = if number < 0.0 { '+' } else { '-' };
                format!("abs({subject} {sign} {:.digits$}) < {margin:.digits$}", number.abs())
            }
            Value::Group(_) => format!("{subject} == {:?}", value.variant()?),
            Value::Unit | Value::Timer(_) => return None,
            _ => format!("{subject} == {value}"),
        }))
    }
}

fn events_in(branch: &Branch, steps: RangeInclusive<u64>) -> impl Iterator<Item = (u64, &str)> {
    let Branch { lanes, results, .. } = branch;
    steps.filter(|&step| step <= lanes.steps()).flat_map(|step| {
        let events = results.events.range(results.events_of(lanes.exec_of(step)));
        events.map(move |event| (step, &*event.name))
    })
}

impl Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Event(step, name) => write!(f, "Step {} sends {name}", grouped(*step)),
            Self::NoEvent(step, name) => write!(f, "Step {} sends no {name}", grouped(*step)),
            Self::Condition(text) => f.write_str(text),
            Self::Hash => f.write_str("The whole state has the same hash"),
        }
    }
}
