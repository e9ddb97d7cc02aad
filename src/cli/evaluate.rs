//! `find`, and the expressions of `show --eval` and `export --column`.

use std::path::Path;

use serde::Serialize;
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
    logs::{Found, Question},
    source::{Sources, StateError},
};

use super::{
    args,
    meter::metered,
    open::{Coverage, OpenRun, Scope, open_for},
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
    let (open, skimmed) = match scope.kept {
        Some(kept) => (kept.clone(), None),
        None => {
            let question = Some(Question::Find(&expression));
            open_for(scope.hosts, &args.file, &args.log.options(), question)?
        }
    };
    let (branch, mut coverage, mut questions) =
        (open.run.branch(), open.coverage, Questions::new(&open));
    let found = questions.ask(&expression, Wanted::Condition, |condition, sources, progress| {
        skimmed.map_or_else(|| search(condition, branch, sources, progress), Ok)
    })?;
    coverage.complete &= !questions.has_unread_steps;
    let Coverage { complete, replaced } = coverage;
    let matches = found.matches.iter().map(|&[from, to]| Match { from, to }).collect();
    output.print_lines(&Matches { matches, complete, replaced }, || {
        let Found { steps, matches } = &found;
        let lines = matches.iter().map(|&[from, to]| match from as f64 / branch.lanes.rate {
            seconds if from == to => format!("step {from} ({seconds:.3} s)"),
            seconds => format!("steps {from} to {to} ({seconds:.3} s)"),
        });
        let noun = if matches.len() == 1 { "match" } else { "matches" };
        let part = if complete { "" } else { ", but not all of the run could be read" };
        let total =
            format!("{} {noun} in {}{part}", grouped(matches.len()), counted(*steps, "step"));
        lines.chain([total]).collect()
    })
}

#[derive(Serialize)]
struct Matches {
    matches: Vec<Match>,
    complete: bool,
    replaced: u64,
}

#[derive(Serialize)]
struct Match {
    from: u64,
    to: u64,
}

fn search(
    condition: &Checked,
    branch: &Branch,
    sources: &mut Sources,
    progress: &Progress,
) -> Result<Found, EvaluationError> {
    let (query, mut hits) = (Query::Condition(condition.clone()), Hits::new());
    query.find_all(branch, sources, progress, |step| query.add_hit(&mut hits, step))?;
    let numbers =
        hits.iter().map(|hit| [hit.start(), hit.end()].map(|&it| branch.lanes.number_of(it)));
    // A capture's first state is a step like any other.
    let steps = branch.lanes.steps() + u64::from(branch.info.has_reported_steps);
    Ok(Found { steps, matches: numbers.collect() })
}
