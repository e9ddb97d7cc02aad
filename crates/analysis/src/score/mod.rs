//! One number for a whole run, from an expression that has a value at each step.

mod built_in;

use std::ops::{ControlFlow, RangeInclusive};

use tickscope_format::{sorted::first_where, tree::Value};
use tickscope_run::{
    branch::Branch,
    evaluate::{BranchEvaluator, Evaluated, EvaluationError, scan},
    expression::{Checked, Lookup, is_event},
    job::Progress,
    runner::{Reads, Runner},
    source::Sources,
};

/// How the values of the steps become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reduction {
    #[default]
    Highest,
    Lowest,
    Mean,
    Final,
    /// For a condition, the number of steps at which it is true.
    Total,
    /// The first step at which it is true or not zero.
    FirstStep,
    /// The fewest seconds in which it rises. It must never fall, as a count of laps does not.
    BestLap,
    /// How many events it is true of, since a step may send several.
    Events,
}

impl Reduction {
    /// Those that the person can choose.
    pub const ALL: [Self; 6] =
        [Self::Highest, Self::Lowest, Self::Mean, Self::Final, Self::Total, Self::FirstStep];

    pub fn label(self) -> &'static str {
        match self {
            Self::Highest => "highest",
            Self::Lowest => "lowest",
            Self::Mean => "mean",
            Self::Final => "final",
            Self::Total => "total",
            Self::FirstStep => "first step of",
            Self::BestLap => "best lap",
            Self::Events => "count of",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    pub reduction: Reduction,
    pub expression: Checked,
    pub name: String,
    pub unit: String,
}

/// Takes the value of each step, in order.
type Add<'a> = dyn FnMut(u64, Evaluated) -> Result<ControlFlow<()>, EvaluationError> + 'a;

impl Score {
    pub fn new(reduction: Reduction, expression: Checked) -> Self {
        let name = format!("{} {expression}", reduction.label());
        Self { reduction, expression, name, unit: String::new() }
    }

    /// From the recorded states of `branch`.
    pub fn of(
        &self,
        branch: &Branch,
        sources: &mut Sources,
        progress: &Progress,
    ) -> Result<Option<f64>, EvaluationError> {
        self.reduce(branch, |steps, add| {
            scan(&self.expression, branch, sources, steps, progress, add)
        })
    }

    /// For a branch that `runner` has played. It plays it again only if the expression reads fields.
    pub fn of_replay(
        &self,
        branch: &Branch,
        runner: &dyn Runner,
        progress: &Progress,
    ) -> Result<Option<f64>, EvaluationError> {
        let (expression, lanes) = (&self.expression, &branch.lanes);
        if !expression.reads_state() {
            return self.of_results(branch);
        }
        let (paths, mut evaluator) = (
            Vec::from_iter(expression.fields().cloned()),
            BranchEvaluator::new(expression, branch),
        );
        self.reduce(branch, |steps, add| {
            let mut result = Ok(());
            let mut add = |step, value| {
                add(step, value).unwrap_or_else(|error| {
                    result = Err(error);
                    ControlFlow::Break(())
                })
            };
            let read = steps.start().saturating_sub(expression.steps_back())..=*steps.end();
            let mut execs = Vec::from_iter(read.map(|step| lanes.exec_of(step))).into_iter();
            let reads = Reads { paths: &paths, ..Reads::default() };
            runner.walk(lanes, &mut execs, reads, progress, &mut |exec, state, _| {
                let step = lanes.exec(exec).step.into();
                Ok(match evaluator.read(step, state) {
                    Err(halt) => add(step, Err(halt.into())),
                    Ok(()) if steps.contains(&step) => add(step, evaluator.value(step)),
                    Ok(()) => ControlFlow::Continue(()),
                })
            })?;
            result
        })
    }

    /// For an expression that reads no state.
    fn of_results(&self, branch: &Branch) -> Result<Option<f64>, EvaluationError> {
        let evaluator = BranchEvaluator::new(&self.expression, branch);
        self.reduce(branch, |steps, add| {
            let mut flows = steps.map(|step| add(step, evaluator.value(step)));
            flows.find(|flow| *flow != Ok(ControlFlow::Continue(()))).transpose().map(drop)
        })
    }

    /// Steps at which the expression is absent are left out. `None` if no finite number results.
    fn reduce(
        &self,
        branch: &Branch,
        scan: impl FnOnce(RangeInclusive<u64>, &mut Add<'_>) -> Result<(), EvaluationError>,
    ) -> Result<Option<f64>, EvaluationError> {
        let last = branch.lanes.steps();
        let first = match self.reduction {
            Reduction::BestLap => return Ok(self.best_lap_seconds(branch)),
            Reduction::Events => return Ok(Some(self.count_events(branch) as f64)),
            Reduction::Final => last,
            _ => 0,
        };
        let (mut result, mut count) = (None::<f64>, 0.0);
        scan(first..=last, &mut |step, value| {
            let Some(number) = value?.and_then(|value| value.number()) else {
                return Ok(ControlFlow::Continue(()));
            };
            count += 1.0;
            result = match (self.reduction, result) {
                (Reduction::FirstStep, _) => (number != 0.0).then_some(step as f64),
                (Reduction::Final, _) | (_, None) => Some(number),
                (Reduction::Highest, Some(best)) => Some(best.max(number)),
                (Reduction::Lowest, Some(best)) => Some(best.min(number)),
                (_, Some(sum)) => Some(sum + number),
            };
            let is_known = self.reduction == Reduction::FirstStep && result.is_some();
            Ok(if is_known { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let divisor = if self.reduction == Reduction::Mean { count } else { 1.0 };
        Ok(result.map(|result| result / divisor).filter(|result| result.is_finite()))
    }

    /// Of the laps that were finished. It searches for each lap's end, so a long run costs little.
    fn best_lap_seconds(&self, branch: &Branch) -> Option<f64> {
        let evaluator = BranchEvaluator::new(&self.expression, branch);
        let lap_at = |step: usize| evaluator.value(step as u64).ok()??.number();
        let end = branch.lanes.steps() as usize + 1;
        let starts = std::iter::successors(Some(0), |&start| {
            Some(first_where(start + 1..end, |step| lap_at(step) > lap_at(start)))
                .filter(|&next| next < end)
        });
        let steps = starts.clone().zip(starts.skip(1)).map(|(start, next)| next - start).min()?;
        Some(steps as f64 / f64::from(branch.info.steps_per_second))
    }

    fn count_events(&self, Branch { lanes, results, .. }: &Branch) -> usize {
        let sent = results.events.iter().filter(|event| lanes.is_on_line(event.exec));
        let values = sent.map(|event| self.expression.evaluate(0, &OneEvent(&event.name)));
        values.filter(|value| *value == Ok(Some(Value::Bool(true)))).count()
    }
}

/// A step with this event and nothing else.
struct OneEvent<'a>(&'a str);

impl Lookup for OneEvent<'_> {
    fn channel(&self, _: usize, _: u64) -> Option<Value> {
        None
    }

    fn sent(&self, name: &str, _: u64) -> bool {
        is_event(self.0, name)
    }
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::{scripted, toy, turret};
    use tickscope_run::{evaluate::vocabulary_of, expression::Wanted};

    use super::*;

    #[test]
    fn each_reduction_leaves_out_absent_steps() {
        // The fuse has 3, 2, 1 and 0 steps to go at steps 3 to 6.
        let (replayer, branch, _) = scripted(toy(), "60", r#"Until(2), Tap("Fuse"), Until(9)"#);
        let expression = vocabulary_of(&branch).read("fuses[0]", Wanted::Number).unwrap();
        let mut sources = replayer.into();
        let scores = Reduction::ALL.map(|reduction| {
            let score = Score::new(reduction, expression.clone());
            score.of(&branch, &mut sources, &Progress::default()).unwrap()
        });
        assert_eq!(scores, [Some(3.0), Some(0.0), Some(1.5), None, Some(6.0), Some(3.0)]);
    }

    #[test]
    fn events_of_one_step_are_each_counted() {
        let script = r#"Tap("Fire"), Seat(1), Tap("Fire"), Until(5), Tap("Fire"), Until(9)"#;
        let (_, branch, _) = scripted(turret(), "60", script);
        let shots = Score::built_in(&branch).into_iter().find(|it| it.name == "Shot events");
        assert_eq!(shots.unwrap().of_results(&branch), Ok(Some(3.0)));
    }
}
