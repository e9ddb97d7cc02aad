//! The reports on a condition: what led to it, and what would have avoided it.

use tickscope_format::words::{counted, grouped};
use tickscope_run::{branch::Branch, expression::Checked};

use super::{
    Answer, Report, best_of_each_first,
    fixes::FixLines,
    input::{InputLines, nearest_first, tried},
    listed, plain, span, steps_around,
};
use crate::why::{Avoidance, Causes, Press, press::Placed};

/// `Hurt` and `sent`, or the condition and `true`.
fn subject_of(condition: &Checked) -> (String, &'static str) {
    let text = condition.to_string();
    let event = text.strip_prefix("event(\"").and_then(|it| it.strip_suffix("\")"));
    match event.filter(|name| !name.is_empty() && !name.contains('"')) {
        Some(name) => (name.into(), "sent"),
        None => (text, "true"),
    }
}

fn lines_on(placed: Placed, moment: u64, branch: &Branch) -> InputLines<'_> {
    let name = branch.control_name(placed.press.control);
    let subject = match placed.is_recorded {
        true => format!("{name} in step {}", grouped(placed.press.step)),
        false => name,
    };
    InputLines { branch, placed, subject, moment }
}

impl Causes {
    pub fn report(&self, branch: &Branch) -> Report {
        let line = |&(press, instead): &(Press, Option<u64>)| {
            let result = match instead {
                Some(step) => format!("it happens in step {}", grouped(step)),
                None => "it does not happen".into(),
            };
            let lines = lines_on(Placed::find(&branch.lanes, press, self.step), self.step, branch);
            let text = format!("{}: {result}", lines.subject);
            Answer { kind: "input", alternative: lines.without(), ..plain(text) }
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
        let (subject, state) = subject_of(&self.condition);
        let method = "Left out one press at a time, and looked within a second of the step.";
        Report {
            headline: format!("Why {subject} is {state} in step {}", grouped(self.step)),
            findings: vec![plain(finding)],
            options_title: if presses.is_empty() { "" } else { "Without the press of" }.into(),
            options: presses.iter().map(line).collect(),
            notes: Vec::from_iter((self.tried > 0).then(|| method.into())),
            ..Report::default()
        }
    }
}

impl Avoidance {
    pub fn report(&self, branch: &Branch) -> Report {
        let ((subject, state), last) = (subject_of(&self.condition), *self.watched.end());
        let Some(step) = self.step else {
            let headline = format!("{subject} is not {state} in {}", span(&self.watched));
            return Report { headline, ..Report::default() };
        };
        let [mut changed, mut added] = [Vec::new(), Vec::new()];
        let (mut notes, mut left_out) = (Vec::new(), Vec::new());
        for input in &self.inputs {
            let lines = lines_on(input.placed, step, branch);
            let (name, is_recorded) = (&lines.subject, input.placed.is_recorded);
            if let Some(scan) = &input.timing {
                let list = if is_recorded { &mut changed } else { &mut added };
                list.extend(lines.presses(scan, |_, _| String::new()));
                let what = if is_recorded {
                    format!("{name} instead")
                } else {
                    format!("a new press of {name}")
                };
                notes.push(tried(&what, scan));
            }
            if let Some(scan) = &input.release {
                changed.extend(lines.releases(scan));
                notes.push(tried(&format!("the release of {name}"), scan));
            }
            if input.without == Some(true) {
                let (alternative, text) = (lines.without(), format!("{name} is left out"));
                changed.push((u64::MAX, Answer { kind: "input", alternative, ..plain(text) }));
            }
            left_out.extend(input.without.map(|_| name.clone()));
        }
        if !left_out.is_empty() {
            notes.push(format!("Tried leaving out {}.", listed(left_out.into_iter())));
        }
        notes.extend(self.fixes.notes(self.fix_step, branch));
        if last > branch.lanes.steps() {
            let steps = counted(last - branch.lanes.steps(), "step");
            notes.push(format!("Trials went on for {steps} after the run, with its last input."));
        }

        let lines =
            FixLines { branch, press: None, steps: steps_around(self.fix_step, step, branch) };
        let ending = format!(", before step {}", grouped(self.fix_step));
        let [fields, config] = lines.options(&self.fixes, &ending);
        Report {
            headline: format!("{subject} is {state} in step {}", grouped(step)),
            findings: Vec::from_iter(self.fixes.timer_in_the_way(self.fix_step, branch)),
            options_title: format!("It is not {state} up to step {} if", grouped(last)),
            options: best_of_each_first([
                nearest_first(changed),
                nearest_first(added),
                fields,
                config,
            ]),
            decision: self.decision.clone(),
            notes,
            ..Report::default()
        }
    }
}
