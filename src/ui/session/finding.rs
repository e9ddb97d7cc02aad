//! Searching the run, and pausing live play when something happens.

use std::{ops::RangeInclusive, time::Duration};

use super::{Handled, SAME_FRAME_WAIT, Session};
use crate::{
    analysis::search::{Direction, Query},
    history::{
        cursor::Cursor,
        job::{Job, Progress},
        replay::Halt,
    },
    words::grouped,
};

#[derive(Clone, Debug, PartialEq)]
pub enum FindCommand {
    Search(Query, Direction),
    /// The step at or before the cursor that matches: "when did this last change?"
    Latest(Query),
    Again(Direction),
    ToggleBreakpoint(Query),
}

/// Which way a search went, and the step that it found.
type Searched = (Direction, Result<Option<u64>, Halt>);

#[derive(Default)]
pub struct Finder {
    pub last: Option<Query>,
    pub breakpoints: Vec<Query>,
    pub(super) job: Option<Job<Searched>>,
}

impl Session {
    pub fn find(&mut self, command: FindCommand) -> Handled {
        let step = self.step();
        match command {
            FindCommand::Search(query, Direction::Back) => {
                self.search(query, 1..=step.saturating_sub(1), Direction::Back)
            }
            FindCommand::Search(query, direction) => {
                self.search(query, step + 1..=u64::MAX, direction)
            }
            FindCommand::Latest(query) => self.search(query, 1..=step, Direction::Back),
            FindCommand::Again(direction) => {
                let query = self.finder.last.clone().ok_or("Nothing has been searched for yet.")?;
                self.find(FindCommand::Search(query, direction))
            }
            FindCommand::ToggleBreakpoint(query) => {
                match self.finder.breakpoints.iter().position(|set| *set == query) {
                    Some(index) => _ = self.finder.breakpoints.remove(index),
                    None => self.finder.breakpoints.push(query),
                }
                Ok(())
            }
        }
    }

    fn search(
        &mut self,
        query: Query,
        steps: RangeInclusive<u64>,
        direction: Direction,
    ) -> Handled {
        if matches!(query, Query::Field(_) | Query::Change(_)) {
            self.worker()?;
        }
        self.pause();
        self.finder.last = Some(query.clone());
        let (mut replayer, branch) = (self.replayer.clone().ok(), self.branch().clone());
        self.finder.job = Some(Job::spawn(&self.wake, move |progress| {
            (direction, query.find(&branch, replayer.as_mut(), steps, direction, progress))
        }));
        self.poll_search(SAME_FRAME_WAIT)
    }

    pub(super) fn poll_search(&mut self, patience: Duration) -> Handled {
        let Some((direction, found)) = Job::finish(&mut self.finder.job, patience) else {
            return Ok(());
        };
        let sought =
            self.finder.last.as_ref().map(|query| query.describe(self.game())).unwrap_or_default();
        match found.map_err(|halt| format!("The search stopped at {halt}"))? {
            Some(step) => {
                self.seek(Cursor::on_step(self.lanes(), step));
                self.say(format!("Found {sought} in step {}.", grouped(step)));
            }
            None if direction == Direction::Back => {
                self.say(format!("No earlier step has {sought}."))
            }
            None => self.say(format!("No later step has {sought}.")),
        }
        Ok(())
    }

    /// Pauses on the first of the new `steps` that meets a breakpoint.
    pub(super) fn check_breakpoints(&mut self, steps: RangeInclusive<u64>) -> Handled {
        let mut hits = Vec::new();
        for query in &self.finder.breakpoints {
            let (branch, replayer) = (self.run.branch(), self.replayer.as_mut().ok());
            let found = query.find(
                branch,
                replayer,
                steps.clone(),
                Direction::Forward,
                &Progress::default(),
            );
            let found = found.map_err(|halt| halt.to_string())?;
            hits.extend(found.map(|step| (step, query.describe(&branch.info))));
        }
        if let Some((step, cause)) = hits.into_iter().min() {
            self.seek(Cursor::on_step(self.lanes(), step));
            self.say(format!("Paused on {cause} in step {}.", grouped(step)));
        }
        Ok(())
    }
}
