//! Finds the steps at which something happens. Breakpoints are searches of the newest steps.

use std::ops::{ControlFlow, RangeInclusive};

use super::evaluate::{EvaluationError, scan, value_at};
use crate::{
    engine::{EdgeKind, IgnoreReason},
    history::{
        branch::Branch,
        job::Progress,
        rows::{EdgeOutcome, EdgeRow},
        source::{Sources, StateError},
    },
    sim::{
        expression::{Checked, is_event},
        host::{ActionIndex, GameInfo},
        tree::{Path, TimerEvent, Value},
    },
};

#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    /// An event of this name, or any event if it is empty.
    Event(String),
    /// A step takes this edge.
    Edge(ActionIndex, EdgeKind),
    /// An edge is cleared or ignored. Key repeats do not count.
    MissedEdge,
    TimerFires(Path),
    DroppedStep,
    /// The condition turns true.
    Condition(Checked),
    Change(Path),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

/// Runs of steps, in order.
pub type Hits = Vec<RangeInclusive<u64>>;

impl Query {
    /// Adds the next step that `find_all` gave. Neighbouring steps of a condition are one hit.
    pub fn add_hit(&self, hits: &mut Hits, step: u64) {
        match (self, hits.last_mut()) {
            (Self::Condition(_), Some(last)) if last.end() + 1 == step => {
                *last = *last.start()..=step
            }
            _ => hits.push(step..=step),
        }
    }

    pub fn describe(&self, game: &GameInfo) -> String {
        match self {
            Self::Event(name) if name.is_empty() => "any event".into(),
            Self::Event(name) => format!("the event {name}"),
            Self::Edge(slot, EdgeKind::Press) => format!("a press of {}", game.action_name(*slot)),
            Self::Edge(slot, EdgeKind::Release) => {
                format!("a release of {}", game.action_name(*slot))
            }
            Self::MissedEdge => "an edge that never arrived".into(),
            Self::TimerFires(path) => format!("{path} firing"),
            Self::DroppedStep => "a dropped step".into(),
            Self::Condition(condition) => condition.to_string(),
            Self::Change(path) => format!("a change of {path}"),
        }
    }

    /// The same as an expression, if it depends only on the game.
    pub fn expression(&self, game: &GameInfo) -> Option<String> {
        Some(match self {
            Self::Event(name) => format!("event({name:?})"),
            Self::Edge(slot, EdgeKind::Press) => format!("pressed({:?})", game.action_name(*slot)),
            Self::Edge(slot, EdgeKind::Release) => {
                format!("released({:?})", game.action_name(*slot))
            }
            Self::Condition(condition) => condition.to_string(),
            Self::Change(path) => format!("changed({path})"),
            Self::MissedEdge | Self::TimerFires(_) | Self::DroppedStep => return None,
        })
    }

    /// The field that it looks at.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::TimerFires(path) | Self::Change(path) => Some(path),
            _ => None,
        }
    }

    /// The first match among `steps` in that direction.
    pub fn find(
        &self,
        branch: &Branch,
        sources: &mut Sources,
        steps: RangeInclusive<u64>,
        direction: Direction,
        progress: &Progress,
    ) -> Result<Option<u64>, EvaluationError> {
        let (first, last) = (*steps.start().max(&1), branch.lanes.steps().min(*steps.end()));
        let count = (last + 1).saturating_sub(first);
        for done in 0..count {
            progress.report(done as usize, count as usize)?;
            let step = if direction == Direction::Forward { first + done } else { last - done };
            if self.is_at(branch, sources, step, progress)? {
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// Calls `found` for each step that matches, in order. A condition matches wherever it holds.
    pub fn find_all(
        &self,
        branch: &Branch,
        sources: &mut Sources,
        progress: &Progress,
        mut found: impl FnMut(u64),
    ) -> Result<(), EvaluationError> {
        let last = branch.lanes.steps();
        let expression = match self {
            Self::Condition(condition) => condition.clone(),
            Self::Change(path) => Checked::of_path(path),
            _ => {
                for step in 1..=last {
                    progress.report(step as usize, last as usize)?;
                    if self.is_at(branch, sources, step, progress)? {
                        found(step);
                    }
                }
                return Ok(());
            }
        };
        let (mut previous, has_game) = (None::<Option<Value>>, sources.game().is_ok());
        scan(&expression, branch, sources, 0..=last, progress, |step, value| {
            let is_match = match (self, value?) {
                (Self::Condition(_), value) => matches!(value, Some(Value::Bool(true))),
                _ if !has_game && !branch.results.states.has(branch.lanes.exec_of(step)) => false,
                (_, value) => previous.replace(value).is_some_and(|old| Some(old) != previous),
            };
            if is_match {
                found(step);
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn is_at(
        &self,
        branch: &Branch,
        sources: &mut Sources,
        step: u64,
        progress: &Progress,
    ) -> Result<bool, EvaluationError> {
        if let Some(is_match) = self.in_results(branch, step) {
            return Ok(is_match);
        }
        if !branch.has_step(step) {
            return Ok(false);
        }
        // A capture may leave steps out. A change is then from the last step that it has.
        let before = (0..step).rfind(|&earlier| branch.has_step(earlier));
        Ok(match (self, before) {
            (Self::Condition(_), _) => {
                let mut holds = |step| self.holds_at(branch, sources, step, progress);
                holds(step)? == Some(true) && before.map_or(Ok(None), holds)? != Some(true)
            }
            (Self::Change(path), Some(before)) => {
                let source = sources.of(branch)?;
                source.value(branch, before, path, progress)?
                    != source.value(branch, step, path, progress)?
            }
            (Self::TimerFires(path), Some(before)) if before + 1 == step => {
                has_timer_fired(path, branch, sources, step, progress)?
            }
            _ => false,
        })
    }

    /// For a condition, whether it holds at `step`.
    pub fn holds_at(
        &self,
        branch: &Branch,
        sources: &mut Sources,
        step: u64,
        progress: &Progress,
    ) -> Result<Option<bool>, EvaluationError> {
        let Self::Condition(condition) = self else { return Ok(None) };
        Ok(Some(value_at(condition, branch, sources, step, progress)? == Some(Value::Bool(true))))
    }

    /// `None` if only the states can tell.
    fn in_results(&self, branch: &Branch, step: u64) -> Option<bool> {
        let Branch { lanes, results, .. } = branch;
        let exec = lanes.exec_of(step);
        let (row, parent) = (lanes.exec(exec), lanes.exec(lanes.exec(exec).parent));
        Some(match self {
            Self::Event(name) => {
                results.events.range(results.events_of(exec)).any(|e| is_event(&e.name, name))
            }
            &Self::Edge(slot, EdgeKind::Press) => row.input.pressed(slot),
            &Self::Edge(slot, EdgeKind::Release) => row.input.released(slot),
            Self::MissedEdge => lanes.edges.values().any(|lane| {
                let through = |frame: u32| lane.partition_point(|edge| edge.frame <= frame);
                lane.range(through(parent.frame)..through(row.frame)).any(was_missed)
            }),
            Self::TimerFires(path) => {
                let lane = results.timers.get(&path.to_string())?;
                lane.event_at(lanes, exec) == Some(TimerEvent::Fired)
            }
            Self::DroppedStep => {
                let frame = row.frame as usize;
                lanes.frames.at(frame).shown == exec
                    && branch.frame(frame).is_some_and(|f| f.dropped > 0)
            }
            Self::Condition(_) | Self::Change(_) => return None,
        })
    }
}

/// For a timer that the run does not store.
fn has_timer_fired(
    path: &Path,
    branch: &Branch,
    sources: &mut Sources,
    step: u64,
    progress: &Progress,
) -> Result<bool, StateError> {
    let source = sources.of(branch)?;
    let mut timer_at = |step: u64| {
        source.value(branch, step, path, progress).map(|value| match value {
            Some(Value::Timer(timer)) => Some(timer),
            _ => None,
        })
    };
    let (Some(before), Some(after)) = (timer_at(step - 1)?, timer_at(step)?) else {
        return Ok(false);
    };
    let earlier = (0..step - 1).rev().map_while(|step| timer_at(step).ok()?);
    Ok(TimerEvent::between(before, after, earlier) == Some(TimerEvent::Fired))
}

fn was_missed(edge: &EdgeRow) -> bool {
    match edge.outcome {
        EdgeOutcome::Ignored(reason) => reason != IgnoreReason::KeyRepeat,
        EdgeOutcome::Cleared { .. } => true,
        EdgeOutcome::Waiting | EdgeOutcome::Taken(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        analysis::evaluate::vocabulary_of,
        files::recording::test_files::open_log,
        fixtures::{platformer, scripted, toy},
        sim::expression::{Vocabulary, Wanted},
    };

    #[test]
    fn each_kind_is_found_either_way() {
        let script = r#"Until(2), Tap("Hit"), Until(5), Tap("Fuse"), FrameMs(95.0), Until(11),
            Tap("Trap"), FrameMs(0.0), Cover, Resume, Until(13), Tap("Hit"), Until(17)"#;
        let (replayer, branch, _) = scripted(toy(), "60", script);
        for (query, first, last) in [
            (Query::Event("hit".into()), 3, 14),
            (Query::Event("Fuse".into()), 6, 6),
            (Query::Edge(ActionIndex(0), EdgeKind::Release), 4, 15),
            (Query::MissedEdge, 12, 12),
            (Query::TimerFires("beat".parse().unwrap()), 4, 16),
            (Query::TimerFires("fuses[0]".parse().unwrap()), 9, 9),
            (Query::DroppedStep, 9, 9),
            (
                Query::Condition(
                    vocabulary_of(&branch).read("x > 6.5", Wanted::Condition).unwrap(),
                ),
                7,
                7,
            ),
            (Query::Change("fuses".parse().unwrap()), 6, 10),
        ] {
            let find = |steps, direction| {
                query
                    .find(
                        &branch,
                        &mut replayer.clone().into(),
                        steps,
                        direction,
                        &Progress::default(),
                    )
                    .unwrap()
            };
            assert_eq!(find(0..=99, Direction::Forward), Some(first), "{query:?}");
            assert_eq!(find(0..=99, Direction::Back), Some(last), "{query:?}");
            assert_eq!(find(last + 1..=99, Direction::Forward), None, "{query:?}");

            let (mut hits, mut sources) = (Hits::new(), replayer.clone().into());
            let add = |step| query.add_hit(&mut hits, step);
            query.find_all(&branch, &mut sources, &Progress::default(), add).unwrap();
            let starts = [hits.first(), hits.last()].map(|hit| *hit.unwrap().start());
            assert_eq!(starts, [first, last], "{query:?}");
        }
    }

    #[test]
    fn a_step_that_a_capture_left_out_is_no_change() {
        let line = |(step, x)| format!("{{\"step\": {step}, \"state\": {{\"x\": {x}}}}}\n");
        let log: String = [(5, 1), (10, 1), (20, 2), (30, 2)].map(line).concat();
        let (run, progress) = (open_log(log.as_bytes()).unwrap().run, Progress::default());
        let (branch, mut sources) = (run.branch(), Sources::new(&[], 0, run.branch(), 0));
        let (change, mut hits) = (Query::Change("x".parse().unwrap()), Vec::new());
        change.find_all(branch, &mut sources, &progress, |step| hits.push(step)).unwrap();
        assert_eq!((&hits[..], branch.lanes.number_of(2)), (&[2][..], 20));

        let states = branch.results.stored_tree(branch.lanes.tip()).into_iter().collect();
        let names = Vocabulary { states, ..Vocabulary::default() };
        let condition = Query::Condition(names.read("!(x < 2)", Wanted::Condition).unwrap());
        for query in [change, condition] {
            for direction in [Direction::Forward, Direction::Back] {
                let found = query.find(branch, &mut sources, 0..=99, direction, &progress);
                assert_eq!(found, Ok(Some(2)), "{query:?}");
            }
        }
    }

    /// The player leaves a ledge in step 36, and jumps in the step after `jump_after`.
    fn find_in_late_jump(query: Query, jump_after: u64) -> Result<Option<u64>, EvaluationError> {
        let script = format!(r#"Press("Right"), Until({jump_after}), Tap("Jump"), Until(45)"#);
        let (replayer, branch, _) = scripted(platformer(), "60", &script);
        query.find(
            &branch,
            &mut replayer.clone().into(),
            0..=99,
            Direction::Forward,
            &Progress::default(),
        )
    }

    #[test]
    fn a_countdown_that_was_cut_short_did_not_fire() {
        let query = || Query::TimerFires("player.coyote".parse().unwrap());
        assert_eq!(find_in_late_jump(query(), 36), Ok(None));
        assert_eq!(find_in_late_jump(query(), 43), Ok(Some(42)));
    }
}
