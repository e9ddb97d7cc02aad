//! The answers as sentences, for the Why panel and the command line alike.

mod condition;
mod fixes;
mod input;
mod press;

use std::ops::RangeInclusive;

use tickscope_format::{entry::Control, words::grouped};
use tickscope_run::{
    branch::Branch,
    expression::{Checked, event_kind},
};

use super::{comparison::Sent, reach};
use crate::{blame::Decision, experiment::Change};

/// Its parts are in the order in which they are read.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub headline: String,
    /// The cause, or for a press that works, what it does.
    pub findings: Vec<Answer>,
    /// The start of the sentence that each of `options` ends.
    pub options_title: String,
    /// The best of each kind are first.
    pub options: Vec<Answer>,
    pub decision: Option<Decision>,
    /// What a press that does not work does instead.
    pub effects: Vec<Answer>,
    /// Other things that the press might have been meant to do.
    pub goals: Vec<Checked>,
    /// What was tried, and what was not.
    pub notes: Vec<String>,
}

impl Report {
    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.findings.iter().chain(&self.options).chain(&self.effects)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub text: String,
    /// What an option changes: the input, the state or the config.
    pub kind: &'static str,
    pub details: Vec<String>,
    pub alternative: Option<Alternative>,
}

/// The run with the one change that a line speaks of.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative {
    /// For its branch.
    pub name: String,
    pub change: Change,
    /// The steps that show what the change does.
    pub steps: RangeInclusive<u64>,
    /// The press that was asked about, and the frame that reads it after the change.
    pub press: Option<(Control, usize)>,
}

/// From a little before the first step until a second after the last.
fn steps_around(first: u64, last: u64, branch: &Branch) -> RangeInclusive<u64> {
    first.saturating_sub(reach(branch) / 3)..=last.max(first) + reach(branch)
}

fn best_of_each_first<const N: usize>(kinds: [Vec<Answer>; N]) -> Vec<Answer> {
    let mut kinds = kinds.map(Vec::into_iter);
    let mut options = Vec::from_iter(kinds.iter_mut().filter_map(Iterator::next));
    options.extend(kinds.into_iter().rev().flatten());
    options
}

fn plain(text: String) -> Answer {
    Answer { text, ..Answer::default() }
}

fn span(steps: &RangeInclusive<u64>) -> String {
    match (grouped(*steps.start()), grouped(*steps.end())) {
        (from, to) if from == to => format!("step {from}"),
        (from, to) => format!("steps {from} to {to}"),
    }
}

fn after(event: Option<&Sent>) -> String {
    event.map_or(String::new(), |(step, name)| {
        format!(", after {} in {}", event_kind(name), grouped(*step))
    })
}

/// `a, b and c`.
fn listed(items: impl Iterator<Item = String>) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        one_or_none => one_or_none.concat(),
    }
}
