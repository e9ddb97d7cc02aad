//! Finds the steps at which something happens. Breakpoints are searches of the newest steps.

use std::{
    fmt::{self, Display},
    ops::{ControlFlow, RangeInclusive},
};

use tickscope_engine::{EdgeKind, IgnoreReason};
use tickscope_format::{
    game::{ActionIndex, GameInfo},
    tree::{Path, Value},
};
use tickscope_run::{
    branch::Branch,
    evaluate::{EvaluationError, scan, value_at},
    expression::{Checked, ExpressionError, Trend, Vocabulary, Wanted},
    job::Progress,
    rows::{EdgeOutcome, EdgeRow},
    source::{Sources, StateError},
    timer_event::TimerEvent,
};

/// The last three are not expressions, because no single state, input or event shows them.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    /// The condition turns true.
    Condition(Checked),
    /// Each step at which the condition is true is a match of its own, which the words describe.
    EachStep {
        condition: Checked,
        words: String,
    },
    /// An edge is cleared or ignored. Key repeats do not count.
    MissedEdge,
    TimerFires(Path),
    DroppedStep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

/// Runs of steps, in order.
pub type Hits = Vec<RangeInclusive<u64>>;

impl Query {
    /// An event of this name, or any event if it is empty.
    pub fn event(name: &str) -> Result<Self, ExpressionError> {
        let condition =
            Vocabulary::default().read(&format!("event({name:?})"), Wanted::Condition)?;
        let words = if name.is_empty() { "any event".into() } else { format!("the event {name}") };
        Ok(Self::EachStep { condition, words })
    }

    /// A step takes this edge.
    pub fn edge(
        game: &GameInfo,
        action: ActionIndex,
        kind: EdgeKind,
    ) -> Result<Self, ExpressionError> {
        let (name, (function, noun)) = (
            game.action_name(action),
            match kind {
                EdgeKind::Press => ("pressed", "press"),
                EdgeKind::Release => ("released", "release"),
            },
        );
        let condition =
            Vocabulary::of_game(game).read(&format!("{function}({name:?})"), Wanted::Condition)?;
        Ok(Self::EachStep { condition, words: format!("a {noun} of {name}") })
    }

    pub fn change(path: &Path) -> Self {
        Self::EachStep { condition: Checked::change_of(path), words: format!("a change of {path}") }
    }

    /// A step after which `number` is lower than before, or higher.
    pub fn trend(number: &Checked, trend: Trend) -> Self {
        let noun = if trend == Trend::Drop { "drop" } else { "rise" };
        Self::EachStep {
            condition: number.with_trend(trend),
            words: format!("a {noun} of {number}"),
        }
    }

    pub fn condition(&self) -> Option<&Checked> {
        match self {
            Self::Condition(condition) | Self::EachStep { condition, .. } => Some(condition),
            Self::MissedEdge | Self::TimerFires(_) | Self::DroppedStep => None,
        }
    }

    /// Adds the next step that `find_all` gave. Neighbouring steps of a condition are one hit.
    pub fn add_hit(&self, hits: &mut Hits, step: u64) {
        match (self, hits.last_mut()) {
            (Self::Condition(_), Some(last)) if last.end() + 1 == step => {
                *last = *last.start()..=step
            }
            _ => hits.push(step..=step),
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
        let Some(condition) = self.condition() else {
            for step in 1..=last {
                progress.report(step as usize, last as usize)?;
                if self.is_at(branch, sources, step, progress)? {
                    found(step);
                }
            }
            return Ok(());
        };
        scan(condition, branch, sources, 0..=last, progress, |step, value| {
            if matches!(value?, Some(Value::Bool(true))) {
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
        let Branch { lanes, results, .. } = branch;
        let exec = lanes.exec_of(step);
        let (row, parent) = (lanes.exec(exec), lanes.exec(lanes.exec(exec).parent));
        let mut holds = |condition, step| holds(condition, branch, sources, step, progress);
        Ok(match self {
            Self::EachStep { condition, .. } => holds(condition, step)?,
            Self::Condition(condition) => {
                // A capture may leave steps out. It then turns true from the last step that it has.
                let before = || (0..step).rfind(|&earlier| branch.has_step(earlier));
                holds(condition, step)? && !before().map_or(Ok(false), |it| holds(condition, it))?
            }
            Self::MissedEdge => lanes.edges.values().any(|lane| {
                let through = |frame: u32| lane.partition_point(|edge| edge.frame <= frame);
                lane.range(through(parent.frame)..through(row.frame)).any(was_missed)
            }),
            Self::TimerFires(path) => match results.timers.get(&path.to_string()) {
                Some(lane) => lanes.timer_event(lane, exec) == Some(TimerEvent::Fired),
                None if !branch.has_step(step) || !branch.has_step(step - 1) => false,
                None => has_timer_fired(path, branch, sources, step, progress)?,
            },
            Self::DroppedStep => {
                let frame = row.frame as usize;
                lanes.frames.at(frame).shown == exec
                    && branch.frame(frame).is_some_and(|f| f.dropped > 0)
            }
        })
    }
}

impl Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Condition(condition) => condition.fmt(f),
            Self::EachStep { words, .. } => f.write_str(words),
            Self::MissedEdge => f.write_str("an edge that never arrived"),
            Self::TimerFires(path) => write!(f, "{path} firing"),
            Self::DroppedStep => f.write_str("a dropped step"),
        }
    }
}

pub fn holds(
    condition: &Checked,
    branch: &Branch,
    sources: &mut Sources,
    step: u64,
    progress: &Progress,
) -> Result<bool, EvaluationError> {
    Ok(value_at(condition, branch, sources, step, progress)? == Some(Value::Bool(true)))
}

/// The first of `steps` at which the truth of `condition` is `wanted`.
pub fn first_step_where(
    condition: &Checked,
    wanted: bool,
    branch: &Branch,
    sources: &mut Sources,
    steps: RangeInclusive<u64>,
    progress: &Progress,
) -> Result<Option<u64>, EvaluationError> {
    let mut found = None;
    scan(condition, branch, sources, steps, progress, |step, value| {
        found = ((value? == Some(Value::Bool(true))) == wanted).then_some(step);
        Ok(found.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(())))
    })?;
    Ok(found)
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
    use tickscope_fixtures::{platformer, scripted, toy, turret};
    use tickscope_run::{
        evaluate::vocabulary_of, recording::test_files::open_log, stored::StoredTrees,
    };

    use super::*;

    #[test]
    fn each_kind_is_found_either_way() {
        let script = r#"Until(2), Tap("Hit"), Until(5), Tap("Fuse"), FrameMs(95.0), Until(11),
            Tap("Trap"), FrameMs(0.0), Cover, Resume, Until(13), Tap("Hit"), Until(17)"#;
        let (replayer, branch, _) = scripted(toy(), "60", script);
        for (query, first, last) in [
            (Query::event("hit").unwrap(), 3, 14),
            (Query::event("Fuse").unwrap(), 6, 6),
            (Query::edge(&branch.info, ActionIndex(0), EdgeKind::Release).unwrap(), 4, 15),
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
            (Query::change(&"fuses".parse().unwrap()), 6, 10),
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
        let (change, mut hits) = (Query::change(&"x".parse().unwrap()), Vec::new());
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

    #[test]
    fn a_condition_that_has_no_value_ends_a_search_with_its_error() {
        let (replayer, branch, _) = scripted(turret(), "60", r#"Until(3), Tap("Fire"), Until(20)"#);
        let (_, without_smoke, _) = scripted(turret(), "60", "");
        let smoke = vocabulary_of(&without_smoke).read("smoke", Wanted::Condition).unwrap();
        let (query, sources, progress) =
            (Query::Condition(smoke), &mut replayer.into(), Progress::default());
        let first = query.find(&branch, sources, 0..=99, Direction::Forward, &progress).err();
        for error in [first, query.find_all(&branch, sources, &progress, |_| {}).err()] {
            assert_eq!(
                error.unwrap().to_string(),
                "step 4: smoke is a countdown, not true or false"
            );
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
