//! The steps at which two branches have different states. Every comparison of runs starts here.

use std::ops::RangeInclusive;

use tickscope_run::branch::{Branch, StateId};

/// The steps that both branches have and whose number is in `numbers`, as a step of each.
pub fn shared_steps(
    branches: [&Branch; 2],
    numbers: RangeInclusive<u64>,
) -> impl Iterator<Item = [u64; 2]> {
    let mut next = branches.map(|branch| branch.lanes.steps_below(*numbers.start()));
    let paired = std::iter::from_fn(move || {
        while (0..2).all(|side| next[side] <= branches[side].lanes.steps()) {
            let (steps, [a, b]) =
                (next, [0, 1].map(|side| branches[side].lanes.number_of(next[side])));
            next = [steps[0] + u64::from(a <= b), steps[1] + u64::from(b <= a)];
            if a == b || a.max(b) > *numbers.end() {
                return (a.max(b) <= *numbers.end()).then_some(steps);
            }
        }
        None
    });
    paired.filter(move |&[a, b]| branches[0].has_step(a) && branches[1].has_step(b))
}

/// Those of the [`shared_steps`] whose hashes differ.
pub fn differing_steps(
    branches: [&Branch; 2],
    numbers: RangeInclusive<u64>,
) -> impl Iterator<Item = [u64; 2]> {
    let differs = move |&[a, b]: &[u64; 2]| branches[0].hash_at(a) != branches[1].hash_at(b);
    shared_steps(branches, numbers).filter(differs)
}

/// Kept up to date as either branch grows or changes. Each step is compared only once.
#[derive(Debug, Default)]
pub struct FirstDifference {
    /// A step of the first branch.
    pub step: Option<u64>,
    /// The last number that was compared, and both states there.
    seen: Option<(u64, [StateId; 2])>,
}

impl FirstDifference {
    pub fn update(&mut self, a: &Branch, b: Option<&Branch>) {
        let Some(b) = b else { return *self = Self::default() };
        let last = a.lanes.last_number().min(b.lanes.last_number());
        let states = |number: u64| {
            [a, b].map(|it| it.state_id(it.lanes.exec_of(it.lanes.step_near(number))))
        };
        let is_plain =
            |branch: &Branch| branch.lanes.is_straight() && !branch.lanes.has_own_numbers();

        let first =
            match self.seen.filter(|&(number, seen)| number <= last && states(number) == seen) {
                Some(_) if self.step.is_some() => return,
                Some((number, _)) => number.saturating_add(1),
                // Equal inputs prove nothing, since another build may have played them. Hashes in shared
                // memory are equal, so a fork of a long run is still quick to compare.
                None if is_plain(a) && is_plain(b) => {
                    a.results.hashes.shared_with(&b.results.hashes) as u64
                }
                None => 0,
            };
        self.step = differing_steps([a, b], first..=last).next().map(|[step, _]| step);
        let reached = self.step.map_or(last, |step| a.lanes.number_of(step));
        self.seen = Some((reached, states(reached)));
    }
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::{scripted, toy};

    use super::*;

    #[test]
    fn equal_inputs_with_other_results_differ() {
        let (_, a, _) = scripted(toy(), "60", "Until(10)");
        let (_, other, _) = scripted(toy(), "60", r#"Until(4), Tap("Fuse"), Until(10)"#);
        let (mut b, mut difference) = (a.clone(), FirstDifference::default());
        difference.update(&a, Some(&b));
        assert_eq!(difference.step, None);
        b.results = other.results;
        difference.update(&a, Some(&b));
        assert_eq!(difference.step, Some(5));
    }
}
