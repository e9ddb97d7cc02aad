//! What a test that is saved from a run can assert, and what is worth proposing.

use std::{
    collections::BTreeSet,
    fmt::{self, Display},
    ops::RangeInclusive,
};

use tickscope_format::{
    spelling::words_of,
    tree::{Key, Value},
    words::grouped,
};
use tickscope_run::{branch::Branch, cursor::Cursor, expression::event_kind};

use crate::experiment::{for_each_leaf, path_of};

/// Events are proposed from this many seconds on each side of the cursor.
const NEARBY_SECONDS: u64 = 1;
const MAX_EVENTS: usize = 12;
const SCORE_WORDS: [&str; 9] =
    ["score", "points", "lives", "health", "hp", "coins", "deaths", "kills", "level"];

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Event(u64, String),
    NoEvent(RangeInclusive<u64>, String),
    /// An expression that is true at the cursor.
    Condition(String),
    /// The whole state at the cursor is the same.
    Hash,
}

impl Expectation {
    /// The last step that it needs, unless that is the cursor's.
    pub(super) fn step(&self) -> Option<u64> {
        match self {
            Self::Event(step, _) => Some(*step),
            Self::NoEvent(steps, _) => Some(*steps.end()),
            Self::Condition(_) | Self::Hash => None,
        }
    }

    /// The events nearest to the cursor, in order. An event that only `ghost` sent there is
    /// expected in none of those steps.
    pub fn near<'a>(branch: &'a Branch, ghost: Option<&'a Branch>, cursor: Cursor) -> Vec<Self> {
        let (lanes, here) = (&branch.lanes, cursor.step(&branch.lanes));
        if !lanes.is_on_line(cursor.exec) {
            let events = branch.results.events.range(branch.results.events_of(cursor.exec));
            return events.map(|event| Self::Event(here, event.name.to_string())).collect();
        }
        let reach = NEARBY_SECONDS * u64::from(branch.info.steps_per_second);
        let steps = here.saturating_sub(reach)..=(here + reach).min(lanes.steps());
        let kinds_in = |branch: &'a Branch| -> BTreeSet<&str> {
            branch.events_in(steps.clone()).map(|(_, name)| event_kind(name)).collect()
        };
        let gone = &ghost.map(kinds_in).unwrap_or_default() - &kinds_in(branch);
        let mut sent: Vec<_> = branch.events_in(steps.clone()).collect();
        sent.sort_by_key(|(step, _)| step.abs_diff(here));
        sent.truncate(MAX_EVENTS);
        sent.sort_by_key(|(step, _)| *step);
        let sent = sent.into_iter().map(|(step, name)| Self::Event(step, name.into()));
        sent.chain(gone.into_iter().map(|kind| Self::NoEvent(steps.clone(), kind.into()))).collect()
    }

    /// The values of the fields that are named like a score, those nearest the root first.
    pub fn of_scores(state: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        for_each_leaf(state, &mut |keys, value| {
            let Some(name) = keys.last().map(|key| key.text()) else { return };
            let is_constant = !name.contains(char::is_lowercase);
            let is_in_list = keys.iter().any(|key| matches!(key, Key::Index(_)));
            let is_score = words_of(&name).last().is_some_and(|it| SCORE_WORDS.contains(&&*it));
            if is_score && !is_constant && !is_in_list && value.number().is_some() {
                found.push((keys.len(), Self::of_value(&path_of(keys).to_string(), value)));
            }
        });
        found.sort_by_key(|(depth, _)| *depth);
        found.into_iter().filter_map(|(_, it)| it).collect()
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

impl Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Event(step, name) => write!(f, "Step {} sends {name}", grouped(*step)),
            Self::NoEvent(steps, name) => {
                write!(
                    f,
                    "Steps {} to {} send no {name}",
                    grouped(*steps.start()),
                    grouped(*steps.end())
                )
            }
            Self::Condition(text) => f.write_str(text),
            Self::Hash => f.write_str("The whole state has the same hash"),
        }
    }
}
