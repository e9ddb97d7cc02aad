//! The answers as sentences, for the Why panel and the command line alike.

use std::{ops::RangeInclusive, sync::Arc};

use tickscope_format::{
    entry::Control,
    tree::{Timer, Value},
    words::{counted, grouped},
};
use tickscope_run::{branch::Branch, expression::event_kind, timer_event::TimerEvent};

use super::{
    Causes, ConfigFixes, Explanation, Fix, Outcome, Press, Timing, fixes::MAX_REPLAYED_STEPS, reach,
};
use crate::experiment::Change;

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub headline: String,
    pub findings: Vec<Answer>,
    /// The start of the sentence that each of `options` ends.
    pub options_title: String,
    /// The best of each kind are first.
    pub options: Vec<Answer>,
    /// What was tried, and what was not.
    pub notes: Vec<String>,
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

impl Alternative {
    fn without(press: Press, shown_step: u64, branch: &Branch) -> Option<Self> {
        Some(Self {
            name: format!("No {} in {}", branch.control_name(press.control), grouped(press.step)),
            change: Change::Input(press.edit(&branch.lanes, None)?),
            steps: steps_around(shown_step, branch),
            press: None,
        })
    }
}

fn steps_around(step: u64, branch: &Branch) -> RangeInclusive<u64> {
    step.saturating_sub(reach(branch) / 3)..=step + reach(branch)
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

fn after(event: Option<&(u64, Arc<str>)>) -> String {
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

impl Outcome {
    /// What a press that works does.
    pub fn phrase(&self) -> String {
        match self {
            Self::Condition(condition) => format!("makes {condition} true"),
            Self::Event(kind) => format!("causes {kind}"),
            Self::AnyChange => "changes the run".into(),
        }
    }

    /// As an expression, if it can be one.
    pub fn expression(&self) -> Option<String> {
        match self {
            Self::Condition(condition) => Some(condition.to_string()),
            Self::Event(kind) => Some(format!("event({kind:?})")),
            Self::AnyChange => None,
        }
    }
}

impl Explanation {
    pub fn report(&self, branch: &Branch) -> Report {
        let (name, findings) = (branch.control_name(self.press.control), self.effects(branch));
        let Some(timing) = &self.timing else {
            return Report { headline: format!("{name} press"), findings, ..Report::default() };
        };
        let state = self.state.as_deref().unwrap_or_default();
        let config = self.config.as_ref().map_or(&[][..], ConfigFixes::list);
        let mut kinds = [
            self.other_steps(timing, branch),
            state.iter().map(|fix| self.option("state", fix, branch)).collect(),
            config.iter().map(|fix| self.option("config", fix, branch)).collect(),
        ]
        .map(Vec::into_iter);
        let mut options: Vec<Answer> = kinds.iter_mut().filter_map(Iterator::next).collect();
        options.extend(kinds.into_iter().rev().flatten());

        let also = if timing.works { "also " } else { "" };
        let when = if timing.goal.is_immediate && (timing.works || timing.late.is_some()) {
            " at once"
        } else {
            ""
        };
        let obstacle = state.iter().find_map(|fix| self.countdown_in_the_way(fix, branch));
        Report {
            headline: format!("This {name} press {}", self.verdict(timing)),
            findings: obstacle.into_iter().chain(findings).collect(),
            options_title: format!("It {also}{}{when} if", timing.goal.outcome.phrase()),
            options,
            notes: self.notes(timing, branch),
        }
    }

    fn verdict(&self, timing: &Timing) -> String {
        let outcome = &timing.goal.outcome;
        match (outcome, timing.late) {
            _ if timing.works => outcome.phrase(),
            (_, Some(step)) => {
                let delay = counted(step - self.press.step, "step");
                format!("{}, but {delay} later", outcome.phrase())
            }
            (Outcome::Condition(condition), _) => format!("does not make {condition} true"),
            (Outcome::Event(kind), _) => format!("does not cause {kind}"),
            (Outcome::AnyChange, _) if self.fields.is_none() => "changes nothing".into(),
            (Outcome::AnyChange, _) => "changes nothing before the next one".into(),
        }
    }

    fn effects(&self, branch: &Branch) -> Vec<Answer> {
        let last = grouped(self.last_step);
        let Some((step, fields)) = &self.fields else {
            return vec![plain(format!("Without it, the run is the same up to step {last}."))];
        };
        let alternative = Alternative::without(self.press, self.press.step, branch);
        let answer = |text| Answer { alternative: alternative.clone(), ..plain(text) };
        let events = |events: &[(u64, Arc<str>)]| {
            listed(events.iter().map(|(step, event)| format!("{event} in step {}", grouped(*step))))
        };
        let mut lines = Vec::new();
        if !self.effects.is_empty() {
            lines.push(answer(format!("It causes {}.", events(&self.effects))));
        }
        if !self.prevented.is_empty() {
            lines.push(answer(format!("It prevents {}.", events(&self.prevented))));
        }
        let start = match lines.is_empty() {
            true => format!("It changes no event up to step {last}. It first changes"),
            false => "It first changes".into(),
        };
        if !fields.is_empty() {
            let paths = listed(fields.iter().map(|field| field.path.to_string()));
            let details = fields.iter().map(|field| {
                let [with, without] = [&field.a, &field.b]
                    .map(|it| it.as_ref().map_or("absent".into(), Value::to_string));
                format!("{}: {with} with it, {without} without", field.path)
            });
            let text = format!("{start} {paths}, in step {}.", grouped(*step));
            lines.push(Answer { details: details.collect(), ..answer(text) });
        } else if lines.is_empty() {
            let step = grouped(*step);
            lines
                .push(answer(format!("It changes the state's hash in step {step}, but no event.")));
        }
        lines
    }

    /// What the run shows of a countdown whose change makes the press work.
    fn countdown_in_the_way(&self, fix: &Fix, branch: &Branch) -> Option<Answer> {
        let (Some(Timer::Countdown(countdown)), path) = (fix.timer, &fix.path) else { return None };
        if countdown.remaining() > 0 {
            let left = counted(countdown.remaining(), "step");
            return Some(plain(format!("{path} still had {left} left.")));
        }
        let (lanes, lane) = (&branch.lanes, branch.results.timers.get(path)?);
        let mut before = (self.press.step.saturating_sub(reach(branch))..self.press.step).rev();
        before.find_map(|step| {
            let how = match lanes.timer_event(lane, lanes.exec_of(step))? {
                TimerEvent::Fired => "ran out",
                TimerEvent::CutShort => "was cut short",
                TimerEvent::Restarted => return None,
            };
            Some(plain(format!("{path} {how} in step {}.", grouped(step))))
        })
    }

    /// One line for each run of steps that work, the nearest first.
    fn other_steps(&self, timing: &Timing, branch: &Branch) -> Vec<Answer> {
        let (lanes, press) = (&branch.lanes, self.press);
        let frame_of = |step| lanes.exec(lanes.exec_of(step)).frame as usize;
        // A frame gives its presses to its first step.
        let starts_frame =
            |&step: &u64| lanes.frames.at(frame_of(step)).first == lanes.exec_of(step);
        let line = |steps: &RangeInclusive<u64>| {
            let others = || steps.clone().filter(|&step| step != press.step);
            let distance = |step: &u64| step.abs_diff(press.step);
            let Some(step) = others().filter(starts_frame).min_by_key(distance) else {
                let text = format!("it comes in {}, where no frame starts", span(steps));
                return Some((u64::MAX, Answer { kind: "input", ..plain(text) }))
                    .filter(|_| others().next().is_some());
            };
            let side = if step < press.step { "earlier" } else { "later" };
            let shift = format!("{} {side}", counted(distance(&step), "step"));
            let alternative = press.edit(lanes, Some(step)).map(|edit| Alternative {
                name: format!("{} {shift}", branch.control_name(press.control)),
                change: Change::Input(edit),
                steps: steps_around(step, branch),
                press: Some((press.control, frame_of(step))),
            });
            let passed = timing.events_without.iter().rfind(|(at, _)| *at < step);
            let text = format!("it comes {shift} ({}){}", span(steps), after(passed));
            Some((distance(&step), Answer { kind: "input", alternative, ..plain(text) }))
        };
        let mut lines: Vec<(u64, Answer)> = timing.working.iter().filter_map(line).collect();
        lines.sort_by_key(|(distance, _)| *distance);
        lines.into_iter().map(|(_, line)| line).collect()
    }

    fn option(&self, kind: &'static str, fix: &Fix, branch: &Branch) -> Answer {
        let Fix { path, old, value, timer, change, side_effect } = fix;
        let text = match (timer, value) {
            (Some(timer), &Value::Int(steps)) => {
                format!("{path} has {} left, not {}", counted(steps, "step"), timer.steps_to_go())
            }
            _ => format!("{path} is {value}, not {old}{}", after(side_effect.as_ref())),
        };
        let read = self.press.read_at(&branch.lanes);
        let alternative = Some(Alternative {
            name: format!("{path} = {value}"),
            change: change.clone(),
            steps: steps_around(self.press.step, branch),
            press: read.map(|read| (self.press.control, change.renumbered(branch, read.frame))),
        });
        Answer { kind, alternative, ..plain(text) }
    }

    fn notes(&self, timing: &Timing, branch: &Branch) -> Vec<String> {
        let none = if timing.working.is_empty() { ", and it works in none" } else { "" };
        let is_each = timing.count > timing.tried.end() - timing.tried.start();
        let some = if is_each { String::new() } else { format!("{} of ", timing.count) };
        let mut notes = vec![format!("Tried the press in {some}{}{none}.", span(&timing.tried))];
        let is_external = branch.info.is_external();
        let count = |found: usize| match found {
            0 => "none makes it work".into(),
            1 => "1 makes it work".into(),
            found => format!("{found} make it work"),
        };
        notes.extend(match (&self.state, &self.config) {
            (Some(fixes), _) if is_external => {
                Some(format!("Tried the likeliest bools just before it: {}.", count(fixes.len())))
            }
            (None, Some(_)) if is_external => Some("This game's state cannot be set.".into()),
            (Some(fixes), _) => Some(format!(
                "Tried the timers, bools and enums just before it: {}.",
                count(fixes.len())
            )),
            (None, Some(_)) => Some("The state was not tried: that needs Game::RESTORE.".into()),
            (None, None) => None,
        });
        notes.extend(self.config.as_ref().map(|config| match config {
            ConfigFixes::TooFarToReplay if is_external => {
                "The config was not tried: this game takes one only at its start.".into()
            }
            ConfigFixes::TooFarToReplay => format!(
                "The config was not tried: past step {}, that needs Game::reconfigure.",
                grouped(MAX_REPLAYED_STEPS)
            ),
            ConfigFixes::Tried { all_numbers: 0, .. } => "The config has no number to try.".into(),
            ConfigFixes::Tried { numbers: 0, .. } => {
                "The game reads no number of the config near it.".into()
            }
            ConfigFixes::Tried { from, numbers, all_numbers, fixes } => format!(
                "Tried {}{}, changed from step {} on: {}.",
                if numbers < all_numbers { format!("{numbers} of ") } else { String::new() },
                counted(*all_numbers, "config number"),
                grouped(*from),
                count(fixes.len())
            ),
        }));
        notes
    }
}

impl Causes {
    pub fn report(&self, branch: &Branch) -> Report {
        let line = |&(press, instead): &(Press, Option<u64>)| {
            let result = match instead {
                Some(step) => format!("it happens in step {}", grouped(step)),
                None => "it does not happen".into(),
            };
            let (name, step) = (branch.control_name(press.control), grouped(press.step));
            let alternative = Alternative::without(press, self.step, branch);
            let text = format!("{name} in step {step}: {result}");
            Answer { kind: "input", alternative, ..plain(text) }
        };
        let mut presses = self.presses.clone();
        // The presses that only move it to another step matter less.
        presses.sort_by_key(|&(press, instead)| (instead.is_some(), u64::MAX - press.step));
        let steps = span(&(self.first_step..=self.step));
        let finding = match (self.presses.len(), self.tried) {
            (_, 0) => format!("There is no press in {steps}."),
            (0, 1) => format!("It does not depend on the one press in {steps}."),
            (1, 1) => format!("It depends on the one press in {steps}."),
            (0, tried) => format!("It depends on none of the {tried} presses in {steps}."),
            (found, tried) => format!("It depends on {found} of the {tried} presses in {steps}."),
        };
        let condition = self.condition.to_string();
        let event = condition.strip_prefix("event(\"").and_then(|it| it.strip_suffix("\")"));
        let subject = match event.filter(|name| !name.is_empty() && !name.contains('"')) {
            Some(name) => format!("{name} is sent"),
            None => format!("{condition} is true"),
        };
        let method = "Left out one press at a time, and looked within a second of the step.";
        Report {
            headline: format!("Why {subject} in step {}", grouped(self.step)),
            findings: vec![plain(finding)],
            options_title: if presses.is_empty() { "" } else { "Without the press of" }.into(),
            options: presses.iter().map(line).collect(),
            notes: Vec::from_iter((self.tried > 0).then(|| method.into())),
        }
    }
}
