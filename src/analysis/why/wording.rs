//! The answers as sentences, for the Press card and the command line alike.

use std::ops::RangeInclusive;

use super::{Causes, ConfigFixes, Explanation, Fix, Outcome, Timing, fixes::MAX_REPLAYED_STEPS};
use crate::{
    analysis::experiment::Change,
    history::branch::Branch,
    sim::tree::Value,
    words::{counted, grouped},
};

const MAX_CONFIG_LINES: usize = 4;

#[derive(Clone, Debug)]
pub struct Section {
    pub title: String,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub text: String,
    /// The change that was tried. A line that only says what was tried has none.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests adopt an answer so far"))]
    pub change: Option<Change>,
}

fn note(text: impl Into<String>) -> Answer {
    Answer { text: text.into(), change: None }
}

fn span(steps: &RangeInclusive<u64>) -> String {
    match (grouped(*steps.start()), grouped(*steps.end())) {
        (from, to) if from == to => format!("step {from}"),
        (from, to) => format!("steps {from} to {to}"),
    }
}

impl Explanation {
    pub fn sections(&self, branch: &Branch) -> Vec<Section> {
        let section = |title: &str, answers| Section { title: title.into(), answers };
        let mut sections = vec![section("What it caused", self.effect_lines(branch))];
        if let Some(timing) = &self.timing {
            let title = if timing.works { "When it works" } else { "When it would have worked" };
            sections.push(section(title, self.timing_lines(timing, branch)));
        }
        if self.state.is_some() || self.config.is_some() {
            sections.push(section("What stood in its way", self.fix_lines()));
        }
        sections
    }

    fn effect_lines(&self, branch: &Branch) -> Vec<Answer> {
        let Some((step, fields)) = &self.fields else {
            return vec![note(format!(
                "Nothing: without it, the run is the same up to step {}.",
                grouped(self.last_step)
            ))];
        };
        let change = self.press.edit(&branch.lanes, None).map(Change::Input);
        let answer = |text| Answer { text, change: change.clone() };
        let list = |events: &[(u64, _)]| {
            let events =
                events.iter().map(|(step, event)| format!("{event} in step {}", grouped(*step)));
            events.collect::<Vec<_>>().join(", ")
        };
        let mut lines = vec![match self.effects.is_empty() {
            true => note(format!("No event up to step {}.", grouped(self.last_step))),
            false => answer(format!("{}.", list(&self.effects))),
        }];
        if !self.prevented.is_empty() {
            lines.push(answer(format!("Only without it: {}.", list(&self.prevented))));
        }
        lines.extend(fields.iter().map(|field| {
            let [with, without] = [&field.a, &field.b]
                .map(|it| it.as_ref().map_or("absent".into(), Value::to_string));
            answer(format!(
                "{} is {with} after step {}, not {without}.",
                field.path,
                grouped(*step)
            ))
        }));
        lines
    }

    fn timing_lines(&self, timing: &Timing, branch: &Branch) -> Vec<Answer> {
        let (lanes, press) = (&branch.lanes, self.press);
        let goal = match &timing.goal.outcome {
            Outcome::Condition(condition) => format!("makes {condition} true"),
            Outcome::Event(kind) => format!("causes {kind}"),
            Outcome::AnyChange => "changes anything".into(),
        };
        let mut lines: Vec<Answer> = timing
            .working
            .iter()
            .map(|steps| {
                // A frame gives its presses to its first step.
                let starts_frame = |&step: &u64| {
                    let exec = lanes.exec_of(step);
                    lanes.frames.at(lanes.exec(exec).frame as usize).first == exec
                };
                let others = steps.clone().filter(starts_frame).filter(|&step| step != press.step);
                let nearest = others.min_by_key(|step| step.abs_diff(press.step));
                let change =
                    nearest.and_then(|step| press.edit(lanes, Some(step))).map(Change::Input);
                Answer { text: format!("In {}.", span(steps)), change }
            })
            .collect();
        let when = if timing.goal.is_immediate { " at once" } else { "" };
        let none = if lines.is_empty() { "At no step. " } else { "" };
        lines.push(note(format!(
            "{none}Tried {}. It works if it {goal}{when}.",
            span(&timing.tried)
        )));
        lines
    }

    fn fix_lines(&self) -> Vec<Answer> {
        let line = |place: &str, Fix { path, old, value, change }: &Fix| Answer {
            text: format!("{place} {path} at {value}, not {old}."),
            change: Some(change.clone()),
        };
        let mut lines: Vec<Answer> =
            self.state.iter().flatten().map(|fix| line("Works with", fix)).collect();
        if self.state.as_ref().is_some_and(Vec::is_empty) {
            lines.push(note("No timer, bool or enum that was tried makes it work."));
        }
        match &self.config {
            None => return lines,
            Some(ConfigFixes::TooFarToReplay) => lines.push(note(format!(
                "The config was not tried: past step {}, that needs Game::reconfigure.",
                grouped(MAX_REPLAYED_STEPS)
            ))),
            Some(ConfigFixes::Tried { from, numbers, fixes }) => {
                lines.extend(
                    fixes
                        .iter()
                        .take(MAX_CONFIG_LINES)
                        .map(|fix| line("Works with the config's", fix)),
                );
                let (numbers, from, found) =
                    (counted(*numbers, "config number"), grouped(*from), fixes.len());
                lines.push(note(format!(
                    "Tried {numbers}, changed from step {from} on: {found} can make it work."
                )));
            }
        }
        if self.state.is_none() {
            lines.push(note("The state was not tried: that needs Game::RESTORE."));
        }
        lines
    }
}

impl Causes {
    pub fn section(&self, branch: &Branch) -> Section {
        let mut answers: Vec<Answer> = self
            .presses
            .iter()
            .map(|&(press, instead)| {
                let result = match instead {
                    Some(step) => format!("it is true in step {} instead", grouped(step)),
                    None => "it is not true within a second".into(),
                };
                let (name, step) = (branch.control_name(press.control), grouped(press.step));
                let change = press.edit(&branch.lanes, None).map(Change::Input);
                Answer { text: format!("Without {name} in step {step}, {result}."), change }
            })
            .collect();
        let (tried, steps) = (grouped(self.tried), span(&(self.first_step..=self.step)));
        answers.push(note(format!(
            "Left out each press of {steps} in turn. It depends on {} of {tried}.",
            answers.len()
        )));
        Section { title: format!("Why {} in step {}", self.condition, grouped(self.step)), answers }
    }
}
