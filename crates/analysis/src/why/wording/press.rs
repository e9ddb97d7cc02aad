//! The report on a press.

use tickscope_format::{
    tree::Value,
    words::{counted, grouped},
};
use tickscope_run::branch::Branch;

use super::{
    Answer, Report, after, best_of_each_first,
    fixes::FixLines,
    input::{InputLines, nearest_first, tried},
    listed, plain, steps_around,
};
use crate::{
    blame::Decision,
    why::{Explanation, Outcome, Timing, comparison::Sent, timing::GLANCE_STEPS},
};

const MAX_EVENTS: usize = 4;
const MAX_FIELDS: usize = 3;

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
        let (placed, press) = (self.placed, self.placed.press);
        let input = InputLines { branch, placed, subject: "it".into(), moment: 0 };
        let (name, effects) = (branch.control_name(press.control), self.effects(&input));
        let Some(timing) = &self.timing else {
            let headline = format!("{name} press: no verdict yet");
            return Report { headline, effects, ..Report::default() };
        };
        let presses = input.presses(&timing.steps, |step, steps| {
            let at_once = steps.clone().filter(|it| !timing.late.contains(it));
            let late = match at_once.min_by_key(|it| it.abs_diff(step)) {
                Some(at_once) if at_once == step => String::new(),
                Some(at_once) => format!(", and at once in step {}", grouped(at_once)),
                None => ", though not at once".into(),
            };
            after(timing.events_without.iter().rfind(|(at, _)| *at < step)) + &late
        });
        let releases = self.release.iter().flat_map(|scan| input.releases(scan)).collect();
        let steps = steps_around(press.step, 0, branch);
        let lines = FixLines { branch, press: Some(press), steps };
        let [state, config] = lines.options(&self.fixes, "");

        let also = if timing.works { "also " } else { "" };
        let when = if timing.goal.must_be_at_once() { " at once" } else { "" };
        let (findings, effects) = match timing.works {
            true => (effects, Vec::new()),
            false => (self.causes(timing, &lines), effects),
        };
        let mut goals = self.goals.clone();
        goals.retain(|goal| Outcome::Condition(goal.clone()) != timing.goal.outcome);
        Report {
            headline: format!("This {name} press {}", self.verdict(timing)),
            findings,
            options_title: format!("It {also}{}{when} if", self.phrase(timing)),
            options: best_of_each_first([
                nearest_first(presses),
                nearest_first(releases),
                state,
                config,
            ]),
            decision: self.decision.clone(),
            effects,
            goals,
            notes: self.notes(timing, branch),
        }
    }

    fn phrase(&self, timing: &Timing) -> String {
        match timing.goal.outcome {
            Outcome::AnyChange if !self.echoes.is_empty() => {
                format!("changes more than {}", self.listed_echoes())
            }
            _ => timing.goal.outcome.phrase(),
        }
    }

    fn listed_echoes(&self) -> String {
        listed(self.echoes.iter().map(ToString::to_string))
    }

    fn verdict(&self, timing: &Timing) -> String {
        let denial = match &timing.goal.outcome {
            Outcome::Condition(condition) => format!("does not make {condition} true"),
            Outcome::Event(kind) => format!("does not cause {kind}"),
            Outcome::AnyChange if self.echoes.is_empty() => "changes nothing".into(),
            Outcome::AnyChange => format!("changes nothing but {}", self.listed_echoes()),
        };
        match timing.outcome_step {
            _ if timing.works => self.phrase(timing),
            None => denial,
            Some(step) if step >= self.placed.next_press => format!("{denial} before the next one"),
            Some(step) => {
                let delay = counted(step - self.placed.press.step, "step");
                format!("{}, but {delay} later", self.phrase(timing))
            }
        }
    }

    /// What stood in the way.
    fn causes(&self, timing: &Timing, lines: &FixLines<'_>) -> Vec<Answer> {
        let (step, release) = (self.placed.press.step, self.placed.hold.end());
        let expired = self.expired.as_ref().map(|it| {
            let (path, missing) = (&it.path, counted(it.missing_steps, "step"));
            let text = format!("{path} ran out in step {}, {missing} too soon.", grouped(it.step));
            let alternative = Some(lines.alternative(format!("Longer {path}"), &it.change));
            Answer { alternative, ..plain(text) }
        });
        let held = self.release.as_ref().and_then(|it| it.nearest(release)).map(|nearest| {
            plain(match nearest > release {
                true => {
                    let missing = counted(nearest - release, "step");
                    format!("It was released in step {}, {missing} too soon.", grouped(release))
                }
                false => format!("It was held for too long, past step {}.", grouped(nearest)),
            })
        });
        // Any field may change the course towards a far goal, and that is no cause.
        let is_far = timing.goal.usual_delay.is_none() && timing.goal.outcome != Outcome::AnyChange;
        let timer = self.fixes.timer_in_the_way(step, lines.branch);
        // With no goal, so may any that makes the key do something it does nowhere near here.
        let is_aimless =
            timing.goal.outcome == Outcome::AnyChange && timing.steps.working.is_empty();
        let field = self.fixes.state.first().map(|fix| &fix.values[0]);
        let field = field.filter(|_| !is_far && !is_aimless);
        let field = field.filter(|it| !matches!(it.old, Value::Timer(_)));
        let field = field.map(|it| plain(format!("{} was {}.", it.path, it.old)));
        let is_early = timing.steps.nearest(step).is_some_and(|nearest| nearest > step);
        let mut causes = match is_far {
            true => Vec::from_iter(held.clone().or(timer)),
            false if is_early => expired.into_iter().chain(timer).collect(),
            false => timer.into_iter().chain(expired).collect(),
        };
        if causes.is_empty() {
            let read = self.decision.as_ref().and_then(Decision::cause);
            causes.extend(field.or(read.map(|it| plain(it + "."))).or(held));
        }
        let anyway = timing.true_without.filter(|_| timing.outcome_step.is_none());
        let anyway = anyway
            .map(|it| plain(format!("That is true in step {} without the press.", grouped(it))));
        causes.into_iter().chain(anyway).collect()
    }

    fn effects(&self, input: &InputLines<'_>) -> Vec<Answer> {
        let last = grouped(self.last_step);
        let Some((step, fields)) = &self.fields else {
            return vec![plain(format!("Without it, the run is the same up to step {last}."))];
        };
        let alternative = input.without();
        let answer = |text| Answer { alternative: alternative.clone(), ..plain(text) };
        let mut lines = Vec::from_iter(self.sentences_on_events().map(answer));
        let start = match lines.is_empty() && !input.branch.results.events.is_empty() {
            true => format!("It changes no event up to step {last}. It first changes"),
            false => "It first changes".into(),
        };
        let (fields, step) = (&fields[..fields.len().min(MAX_FIELDS)], grouped(*step));
        if !fields.is_empty() {
            let paths = listed(fields.iter().map(|field| field.path.to_string()));
            let details = fields.iter().map(|field| {
                let [with, without] = [&field.a, &field.b]
                    .map(|it| it.as_ref().map_or("absent".into(), Value::to_string));
                format!("{}: {with} with it, {without} without", field.path)
            });
            let text = format!("{start} {paths}, in step {step}.");
            lines.push(Answer { details: details.collect(), ..answer(text) });
        } else if lines.is_empty() {
            lines
                .push(answer(format!("It changes the state's hash in step {step}, but no event.")));
        }
        lines
    }

    /// An event that comes both with the press and without it is moved, and not caused and prevented.
    fn sentences_on_events(&self) -> impl Iterator<Item = String> {
        let (mut caused, mut moved, mut prevented) = (self.effects.clone(), Vec::new(), Vec::new());
        let in_step = |(step, event): &Sent| format!("{event} in step {}", grouped(*step));
        for sent @ (from, event) in &self.prevented {
            let alike = (0..caused.len()).filter(|&index| caused[index].1 == *event);
            match alike.min_by_key(|&index| caused[index].0.abs_diff(*from)) {
                Some(index) => {
                    let (from, to) = (grouped(*from), grouped(caused.remove(index).0));
                    moved.push(format!("{event} from step {from} to {to}"));
                }
                None => prevented.push(in_step(sent)),
            }
        }
        let lists = [
            ("causes", caused.iter().map(in_step).collect()),
            ("moves", moved),
            ("prevents", prevented),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        lists
            .map(|(verb, list)| format!("It {verb} {}.", listed(list.into_iter().take(MAX_EVENTS))))
    }

    fn notes(&self, timing: &Timing, branch: &Branch) -> Vec<String> {
        let mut notes = Vec::new();
        if self
            .goals
            .first()
            .is_some_and(|it| Outcome::Condition(it.clone()) == timing.goal.outcome)
        {
            notes.push(
                "It has no usual event, so the goal is what this key does here or at other times."
                    .into(),
            );
        }
        notes.push(tried("the press", &timing.steps));
        if timing.is_glanced {
            notes.push(format!("Most were followed for only {}.", counted(GLANCE_STEPS, "step")));
        }
        match &self.release {
            Some(scan) => notes.push(tried("its release", scan)),
            None if self.fixes.tried.is_empty() || timing.goal.must_be_at_once() => {}
            None => notes.push("Its release was not tried.".into()),
        }
        notes.extend(self.fixes.notes(self.placed.press.step, branch));
        notes
    }
}
