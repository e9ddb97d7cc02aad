//! One number for a whole run, from an expression that has a value at each step.

use std::{
    fmt::{self, Display},
    ops::{ControlFlow, RangeInclusive},
};

use super::evaluate::{BranchEvaluator, Evaluated, EvaluationError, scan};
use crate::{
    history::{branch::Branch, job::Progress, source::Sources},
    runner::{Reads, Runner},
    sim::expression::Checked,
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
}

impl Reduction {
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
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    pub reduction: Reduction,
    pub expression: Checked,
}

/// Takes the value of each step, in order.
type Add<'a> = dyn FnMut(u64, Evaluated) -> Result<ControlFlow<()>, EvaluationError> + 'a;

impl Score {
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
        let (paths, mut evaluator) = (
            Vec::from_iter(expression.fields().cloned()),
            BranchEvaluator::new(expression, branch),
        );
        self.reduce(branch, |mut steps, add| {
            let mut result = Ok(());
            let mut add = |step, value| {
                add(step, value).unwrap_or_else(|error| {
                    result = Err(error);
                    ControlFlow::Break(())
                })
            };
            if !expression.reads_state() {
                _ = steps.try_for_each(|step| add(step, evaluator.value(step)));
                return result;
            }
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

    /// Steps at which the expression is absent are left out. `None` if no finite number results.
    fn reduce(
        &self,
        branch: &Branch,
        scan: impl FnOnce(RangeInclusive<u64>, &mut Add<'_>) -> Result<(), EvaluationError>,
    ) -> Result<Option<f64>, EvaluationError> {
        let last = branch.lanes.steps();
        let first = if self.reduction == Reduction::Final { last } else { 0 };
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
                (Reduction::Mean | Reduction::Total, Some(sum)) => Some(sum + number),
            };
            let is_known = self.reduction == Reduction::FirstStep && result.is_some();
            Ok(if is_known { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let divisor = if self.reduction == Reduction::Mean { count } else { 1.0 };
        Ok(result.map(|result| result / divisor).filter(|result| result.is_finite()))
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.reduction.label(), self.expression)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        analysis::evaluate::vocabulary_of,
        fixtures::{scripted, toy},
        sim::expression::Wanted,
    };

    #[test]
    fn each_reduction_leaves_out_absent_steps() {
        // The fuse has 3, 2, 1 and 0 steps to go at steps 3 to 6.
        let (replayer, branch, _) = scripted(toy(), "60", r#"Until(2), Tap("Fuse"), Until(9)"#);
        let expression = vocabulary_of(&branch).read("fuses[0]", Wanted::Number).unwrap();
        let mut sources = replayer.into();
        let scores = Reduction::ALL.map(|reduction| {
            let score = Score { reduction, expression: expression.clone() };
            score.of(&branch, &mut sources, &Progress::default()).unwrap()
        });
        assert_eq!(scores, [Some(3.0), Some(0.0), Some(1.5), None, Some(6.0), Some(3.0)]);
    }
}
