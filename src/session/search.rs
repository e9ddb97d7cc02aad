//! Searching the run in the background.

use std::{ops::RangeInclusive, time::Duration};

use tickscope_analysis::search::{Direction, Query, holds};
use tickscope_format::words::grouped;
use tickscope_run::{
    branch::Branch,
    evaluate::{EvaluationError, value_at},
    expression::{Checked, Trend},
    job::Progress,
    replay::Halt,
    source::{Sources, StateError},
};

use super::{
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    find_all::FindAll,
    jobs::{JobSlot, SAME_FRAME_WAIT},
    transport::Transport,
};

#[derive(Clone, Debug, PartialEq)]
pub enum FindCommand {
    Search(Query, Direction),
    /// The last match at or before the cursor: "when did this last change?"
    Latest(Query),
    /// Goes to where the last fall or climb of this number began.
    LatestTrend(Checked, Trend),
    Again(Direction),
    /// Lists every match. `None` clears the list.
    All(Option<Query>),
    /// Goes to the last moment before the hit that starts at this step.
    ShowHit(u64),
    ToggleBreakpoint(Query),
}

enum SearchResult {
    Found(u64),
    /// The first step of a fall or a climb, and the sentence about it.
    TrendBegins(u64, String),
    /// The sentence that says so.
    NotFound(String),
}

#[derive(Default)]
pub struct Search {
    pub all: Option<FindAll>,
    last_query: Option<Query>,
    job: JobSlot<Result<SearchResult, EvaluationError>>,
    seen_switches: u64,
}

impl Search {
    /// The runs of steps that Find all has found so far, in order.
    pub fn hits(&self) -> &[RangeInclusive<u64>] {
        self.all.as_ref().map_or(&[], |all| &all.hits)
    }

    pub fn apply(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        command: FindCommand,
    ) -> CommandResult {
        let step = cx.document.step();
        let mut trend = None;
        let (query, steps, direction) = match command {
            FindCommand::Search(query, Direction::Back) => {
                (query, 1..=step.saturating_sub(1), Direction::Back)
            }
            FindCommand::Search(query, forward) => (query, step + 1..=u64::MAX, forward),
            FindCommand::Latest(query) => (query, 1..=step, Direction::Back),
            FindCommand::LatestTrend(number, way) => {
                let query = Query::trend(&number, way);
                trend = Some((number, way));
                (query, 1..=step, Direction::Back)
            }
            FindCommand::Again(direction) => {
                let query = self.last_query.clone().ok_or("Nothing has been searched for yet.")?;
                return self.apply(cx, transport, FindCommand::Search(query, direction));
            }
            FindCommand::All(query) => {
                if query.is_some() {
                    cx.document.must_be_loaded()?;
                    self.last_query.clone_from(&query);
                }
                self.job.cancel();
                self.all = query.map(|query| FindAll::start(cx, query));
                return self.poll(cx, transport, SAME_FRAME_WAIT);
            }
            FindCommand::ShowHit(step) => {
                transport.seek_step(&mut cx.document, step.saturating_sub(1));
                if step > 0 {
                    let number = grouped(cx.document.lanes().number_of(step));
                    cx.notices.say(format!("This is the moment before step {number}."));
                }
                return Ok(());
            }
            FindCommand::ToggleBreakpoint(query) => {
                match transport.breakpoints.iter().position(|set| *set == query) {
                    Some(index) => _ = transport.breakpoints.remove(index),
                    None => transport.breakpoints.push(query),
                }
                return Ok(());
            }
        };
        transport.pause();
        self.start(cx, query, steps, direction, trend);
        self.poll(cx, transport, SAME_FRAME_WAIT)
    }

    /// Drops what was found for steps that are no longer those of the current branch.
    pub fn sync(&mut self, document: &Document) {
        self.all.take_if(|all| !all.holds_for(document.branch()));
        if std::mem::replace(&mut self.seen_switches, document.switches()) != document.switches() {
            self.job.cancel();
        }
    }

    pub fn poll(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        wait: Duration,
    ) -> CommandResult {
        if let Some(all) = &mut self.all
            && let Some(error) = all.poll(wait)?
        {
            return Err(stopped(error));
        }
        let Some((result, query)) = self.job.poll(wait)?.zip(self.last_query.as_ref()) else {
            return Ok(());
        };
        match result {
            Ok(SearchResult::Found(step)) => {
                transport.seek_step(&mut cx.document, step);
                cx.notices.say(format!("Found {query} in step {}.", grouped(cx.document.number())));
            }
            Ok(SearchResult::TrendBegins(step, sentence)) => {
                transport.seek_step(&mut cx.document, step);
                cx.notices.say(sentence);
            }
            Ok(SearchResult::NotFound(sentence)) => cx.notices.say(sentence),
            Err(error) => return Err(stopped(error)),
        }
        Ok(())
    }

    fn start(
        &mut self,
        cx: &SessionContext,
        query: Query,
        steps: RangeInclusive<u64>,
        direction: Direction,
        trend: Option<(Checked, Trend)>,
    ) {
        self.last_query = Some(query.clone());
        let (mut sources, branch) = (cx.sources.clone(), cx.document.branch().clone());
        let here = cx.document.step();
        self.job.start(&cx.jobs, "Searching", move |progress| {
            if let Some(step) = query.find(&branch, &mut sources, steps, direction, progress)? {
                return match &trend {
                    Some((number, way)) => {
                        whole_trend(number, *way, step, &branch, &mut sources, progress)
                    }
                    None => Ok(SearchResult::Found(step)),
                };
            }
            let side = if direction == Direction::Back { "earlier" } else { "later" };
            Ok(SearchResult::NotFound(match &query {
                // A condition matches where it turns true, not wherever it holds.
                Query::Condition(it) if holds(it, &branch, &mut sources, here, progress)? => {
                    format!("{query} holds here already, and turns true in no {side} step.")
                }
                Query::Condition(_) => format!("{query} turns true in no {side} step."),
                _ => format!("No {side} step has {query}."),
            }))
        });
    }
}

/// Follows a fall or a climb back from its `last` step.
fn whole_trend(
    number: &Checked,
    trend: Trend,
    last: u64,
    branch: &Branch,
    sources: &mut Sources,
    progress: &Progress,
) -> Result<SearchResult, EvaluationError> {
    let (goes_on, mut first) = (number.with_trend(trend), last);
    while first > 1 && holds(&goes_on, branch, sources, first - 1, progress)? {
        progress.report((last - first) as usize, last as usize)?;
        first -= 1;
    }
    let mut read = |step| {
        value_at(number, branch, sources, step, progress).map(|it| it.and_then(|it| it.number()))
    };
    let values = read(first - 1)?.zip(read(last)?).map_or_else(String::new, |(from, to)| {
        let short = [from, to].map(|it| (it * 1e3).round() / 1e3 + 0.0);
        let [from, to] = if short[0] == short[1] { [from, to] } else { short };
        format!(" from {from} to {to}")
    });
    let [from, to] = [first, last].map(|step| grouped(branch.lanes.number_of(step)));
    let steps = if first == last { format!("step {to}") } else { format!("steps {from} to {to}") };
    let verb = if trend == Trend::Drop { "dropped" } else { "rose" };
    Ok(SearchResult::TrendBegins(first, format!("{number} last {verb}{values} in {steps}.")))
}

/// The condition that an experiment tests in place of `query`.
pub fn condition_of(query: Query) -> CommandResult<Checked> {
    Ok(query.condition().ok_or("That needs an event, a condition, an edge or a change.")?.clone())
}

fn stopped(error: EvaluationError) -> SessionError {
    match error {
        EvaluationError::State(StateError::Halt(Halt::Cancelled)) => Halt::Cancelled.into(),
        EvaluationError::State(StateError::NoGame(why)) => {
            format!("That needs the game, and {why}.").into()
        }
        error => format!("The search stopped at {error}").into(),
    }
}
