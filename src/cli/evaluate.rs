//! `find`, and the expressions of `show --eval` and `export --column`.

use std::{ops::RangeInclusive, path::Path};

use serde_json::json;
use tickscope_analysis::search::{Hits, Query};
use tickscope_format::{
    files::error::FileError,
    words::{counted, grouped},
};
use tickscope_run::{
    branch::Branch,
    evaluate::{EvaluationError, check_against_run, unread_steps},
    expression::{Checked, Expression, ExpressionError, Wanted},
    job::Progress,
    source::{Sources, StateError},
};

use super::{
    args,
    meter::metered,
    open::{Coverage, OpenRun, Scope},
    output::{Failure, Output, warn},
};

/// Answers expressions about the run in one file.
pub struct Questions<'a> {
    path: &'a Path,
    branch: &'a Branch,
    pub sources: Sources,
    /// An expression has needed states that the run does not store.
    pub has_unread_steps: bool,
}

/// Call this before a file is opened, so that a mistake in the syntax is reported at once.
pub fn parse_all(texts: &[String]) -> Result<Vec<Expression>, Failure> {
    texts.iter().map(|text| text.parse().map_err(|error| refusal(text, &error))).collect()
}

fn refusal(text: &str, error: &ExpressionError) -> Failure {
    Failure::input(error.located(text))
}

impl<'a> Questions<'a> {
    pub fn new(OpenRun { path, run, sources, .. }: &'a OpenRun) -> Self {
        Self { path, branch: run.branch(), sources: sources.clone(), has_unread_steps: false }
    }

    /// Checks `expression` against the whole run, and then gives it to `answer`.
    pub fn ask<T: Send>(
        &mut self,
        expression: &Expression,
        wanted: Wanted,
        answer: impl FnOnce(&Checked, &mut Sources, &Progress) -> Result<T, EvaluationError> + Send,
    ) -> Result<T, Failure> {
        let (branch, sources, text) = (self.branch, &mut self.sources, expression.text());
        let checked = metered("Checking", |done| {
            check_against_run(expression, wanted, branch, sources, done)
        })
        .map_err(|error| refusal(text, &error))?;
        checked.warnings().iter().for_each(warn);
        if let unread @ 1.. = unread_steps(&checked, branch, sources)
            && !branch.results.states.is_empty()
            && !std::mem::replace(&mut self.has_unread_steps, true)
        {
            warn(FileError::new(
                self.path,
                format!("no state is stored for {}", counted(unread, "step")),
            ));
        }
        metered("Evaluating", |done| answer(&checked, sources, done)).map_err(|error| match error {
            EvaluationError::Expression { step, error } => {
                Failure::input(format!("{}, at step {}", error.located(text), grouped(step)))
            }
            EvaluationError::State(error @ StateError::NoGame(_)) => {
                FileError::new(self.path, format!("`{expression}` reads the state, but {error}"))
                    .into()
            }
            EvaluationError::State(error) => {
                Failure::Check(FileError::new(self.path, error).to_string())
            }
        })
    }
}

pub fn find(scope: Scope<'_>, args: &args::Find, output: Output) -> Result<(), Failure> {
    let expression = parse_all(std::slice::from_ref(&args.expression))?.remove(0);
    let open = scope.open(&args.file, &args.log.options())?;
    let (branch, mut coverage, mut questions) =
        (open.run.branch(), open.coverage, Questions::new(&open));
    let hits = questions.ask(&expression, Wanted::Condition, |condition, sources, progress| {
        let (query, mut hits) = (Query::Condition(condition.clone()), Hits::new());
        query.find_all(branch, sources, progress, |step| query.add_hit(&mut hits, step))?;
        Ok(hits)
    })?;
    coverage.complete &= !questions.has_unread_steps;
    let numbers =
        |hit: &RangeInclusive<u64>| [hit.start(), hit.end()].map(|&it| branch.lanes.number_of(it));
    let matches = hits.iter().map(numbers).map(|[from, to]| json!({ "from": from, "to": to }));
    let Coverage { complete, replaced } = coverage;
    let json =
        json!({ "matches": Vec::from_iter(matches), "complete": complete, "replaced": replaced });
    output.print_lines(&json, || {
        let lines = hits.iter().map(|hit| match (numbers(hit), branch.seconds_at(*hit.start())) {
            ([from, to], seconds) if from == to => format!("step {from} ({seconds:.3} s)"),
            ([from, to], seconds) => format!("steps {from} to {to} ({seconds:.3} s)"),
        });
        let noun = if hits.len() == 1 { "match" } else { "matches" };
        // A capture's first state is a step like any other.
        let steps =
            counted(branch.lanes.steps() + u64::from(branch.info.has_reported_steps), "step");
        let part = if complete { "" } else { ", but not all of the run could be read" };
        let total = format!("{} {noun} in {steps}{part}", grouped(hits.len()));
        lines.chain([total]).collect()
    })
}
