//! Checks the expectations of a script.

use tickscope_format::{exec::Exec, game::fault, words::abridged};
use tickscope_run::{
    branch::Branch,
    evaluate::{EvaluationError, check_against_run, declared_and_sent, explain_at},
    event_outcome::EventOutcome,
    expression::{Checked, Expression, ExpressionError, Wanted, event_kind, is_event},
    misspelling::is_misspelling,
    play::InputSource,
    replay::Halt,
    source::{Sources, StateError, StateSource},
    stored::StoredTrees,
};

use super::{ScriptPlayer, Stop, invalid};
use crate::search::{first_step_where, holds};

/// A condition of the script. The error says which path the state lacks, which makes it false.
type Condition = Result<Checked, String>;

fn parse(text: &str) -> Result<Expression, Stop> {
    text.parse().map_err(|error: ExpressionError| invalid(error.located(text)))
}

fn condition_of(
    expression: &Expression,
    checked: Result<Checked, ExpressionError>,
) -> Result<Condition, Stop> {
    match checked {
        Err(error) if error.is_missing_path => Ok(Err(error.message)),
        Err(error) => Err(invalid(format!("cannot test `{expression}`: {error}"))),
        Ok(condition) => Ok(Ok(condition)),
    }
}

impl ScriptPlayer<'_> {
    pub(super) fn expect(&mut self, text: &str) -> Result<(), Stop> {
        let (expression, sources) = (parse(text)?, &mut self.sources());
        let condition = self.condition_here(&expression, sources)?;
        let is_met = self.holds_here(&condition, sources)?;
        let (wanted, step) = (expression.to_string(), self.branch.lanes.steps());
        self.record_condition(is_met, &condition, &wanted, step, sources)
    }

    /// Returns false if `last_step` came first.
    pub(super) fn wait_for(&mut self, text: &str, steps: u64) -> Result<bool, Stop> {
        let (expression, last) = (parse(text)?, self.branch.lanes.steps().saturating_add(steps));
        if steps == 0 {
            return Err(invalid("it must be able to wait for at least one step"));
        }
        let mut condition = self.condition_here(&expression, &mut self.sources())?;
        loop {
            if !self.until(self.branch.lanes.steps() + 1, InputSource::Unchanged)? {
                return Ok(false);
            }
            let (sources, step) = (&mut self.sources(), self.branch.lanes.steps());
            if condition.is_err() {
                condition = self.condition_here(&expression, sources)?;
            }
            let is_met = self.holds_here(&condition, sources)?;
            if is_met || step >= last {
                let wanted = format!("{expression} by now");
                self.record_condition(is_met, &condition, &wanted, step, sources)?;
                return Ok(true);
            }
        }
    }

    pub(super) fn expect_always(&mut self, first: u64, last: u64, text: &str) -> Result<(), Stop> {
        let (expression, sources) = (parse(text)?, &mut self.sources());
        let (condition, found) = self.search(first, last, &expression, false, sources)?;
        let wanted = format!("{expression} in each of steps {first} to {last}");
        let is_met = condition.is_ok() && found.is_none();
        self.record_condition(is_met, &condition, &wanted, found.unwrap_or(first), sources)
    }

    pub(super) fn expect_ever(&mut self, first: u64, last: u64, text: &str) -> Result<(), Stop> {
        let (expression, sources) = (parse(text)?, &mut self.sources());
        let (condition, found) = self.search(first, last, &expression, true, sources)?;
        let wanted = format!("{expression} in one of steps {first} to {last}");
        self.record_condition(found.is_some(), &condition, &wanted, last, sources)
    }

    fn sources(&self) -> Sources {
        self.replayer.clone().into()
    }

    fn condition_here(
        &self,
        expression: &Expression,
        sources: &mut Sources,
    ) -> Result<Condition, Stop> {
        let tree = sources.tree(self.branch, self.branch.lanes.steps(), self.progress);
        let mut vocabulary = declared_and_sent(self.branch);
        vocabulary.states.push(tree.map_err(|error| self.stop_for(expression, error.into()))?);
        vocabulary.states.extend(self.branch.results.stored_tree(Exec::START));
        condition_of(expression, vocabulary.check(expression, Wanted::Condition))
    }

    fn holds_here(&self, condition: &Condition, sources: &mut Sources) -> Result<bool, Stop> {
        let Ok(condition) = condition else { return Ok(false) };
        holds(condition, self.branch, sources, self.branch.lanes.steps(), self.progress)
            .map_err(|error| self.stop_for(condition, error))
    }

    /// Also gives the first of these steps at which the condition's truth is `wanted`.
    fn search(
        &self,
        first: u64,
        last: u64,
        expression: &Expression,
        wanted: bool,
        sources: &mut Sources,
    ) -> Result<(Condition, Option<u64>), Stop> {
        self.check_range(first, last)?;
        let (branch, progress) = (&*self.branch, self.progress);
        let checked = check_against_run(expression, Wanted::Condition, branch, sources, progress);
        let condition = condition_of(expression, checked)?;
        let Ok(checked) = &condition else { return Ok((condition, None)) };
        let found = first_step_where(checked, wanted, branch, sources, first..=last, progress);
        Ok((condition, found.map_err(|error| self.stop_for(expression, error))?))
    }

    fn check_range(&self, first: u64, last: u64) -> Result<(), Stop> {
        if first > last {
            return Err(invalid(format!("step {first} comes after step {last}")));
        }
        self.check_has_run(last)
    }

    fn record_condition(
        &mut self,
        is_met: bool,
        condition: &Condition,
        wanted: &str,
        step: u64,
        sources: &mut Sources,
    ) -> Result<(), Stop> {
        let found = match condition {
            _ if is_met => String::new(),
            Ok(condition) => explain_at(condition, self.branch, sources, step, self.progress)
                .map_err(|error| self.stop_for(condition, error))?,
            Err(missing) => missing.clone(),
        };
        self.record_expectation(is_met, step, &format!("expected {wanted}, but {found}"));
        Ok(())
    }

    fn stop_for(&self, expression: &impl std::fmt::Display, error: EvaluationError) -> Stop {
        match error {
            EvaluationError::Expression { error, .. } => {
                invalid(format!("cannot test `{expression}`: {error}"))
            }
            EvaluationError::State(StateError::Halt(halt)) => halt.into(),
            EvaluationError::State(other) => {
                Halt::at(self.branch.lanes.steps())(fault(other)).into()
            }
        }
    }

    pub(super) fn expect_event(
        &mut self,
        step: u64,
        name: &str,
        article: &str,
        is_met: impl Fn(&[EventOutcome]) -> bool,
    ) -> Result<(), Stop> {
        let Branch { lanes, results, .. } = &*self.branch;
        self.check_has_run(step)?;
        let events = results.events_of(lanes.exec_of(step));
        let outcomes: Vec<_> = self.branch.event_outcomes(events).collect();
        let sent = outcomes.iter().map(|&(index, outcome)| (&*results.events[index].name, outcome));
        let mut kinds = sent.clone().map(|(event, _)| event_kind(event));
        if let Some(kind) = kinds.find(|kind| !is_event(kind, name) && is_misspelling(name, kind))
            && !results.events.iter().any(|event| is_event(&event.name, name))
        {
            return Err(invalid(format!("no step has sent `{name}`; did you mean `{kind}`?")));
        }
        let named = sent.clone().filter(|(event, _)| is_event(event, name));
        let outcomes: Vec<EventOutcome> = named.map(|(_, outcome)| outcome).collect();
        let sent: Vec<String> = sent.map(|(event, v)| format!("{event} ({})", v.label())).collect();
        let sent = if sent.is_empty() { "nothing".into() } else { sent.join(", ") };
        self.record_expectation(
            is_met(&outcomes),
            step,
            &format!("expected {article}{name}, but it sent {sent}"),
        );
        Ok(())
    }

    pub(super) fn expect_no_event_in(
        &mut self,
        first: u64,
        last: u64,
        name: &str,
    ) -> Result<(), Stop> {
        self.check_range(first, last)?;
        let first_with = |is_it: &dyn Fn(&str) -> bool| {
            self.branch
                .events_in(first..=last)
                .find(|(_, event)| is_it(event))
                .map(|(step, _)| step)
        };
        let step = first_with(&|event| is_event(event, name))
            .or_else(|| first_with(&|event| is_misspelling(name, event_kind(event))));
        self.expect_event(step.unwrap_or(last), name, "no ", <[_]>::is_empty)
    }

    pub(super) fn record_expectation(&mut self, is_met: bool, step: u64, failure: &str) {
        if is_met {
            self.outcome.expectations_met += 1;
        } else {
            self.outcome.failed_step.get_or_insert(step);
            self.outcome.failures.push(abridged(&format!("step {step}: {failure}")));
        }
    }
}
