//! The first step at which two branches have different states.

use crate::history::branch::{Branch, StateId};

/// Kept up to date as either branch grows or changes. Each step is compared only once.
#[derive(Debug, Default)]
pub struct FirstDifference {
    pub step: Option<u64>,
    /// The last step that was compared, and both states there.
    seen: Option<(u64, [StateId; 2])>,
}

impl FirstDifference {
    pub fn update(&mut self, a: &Branch, b: Option<&Branch>) {
        let Some(b) = b else { return *self = Self::default() };
        let last = a.lanes.steps().min(b.lanes.steps());
        let states = |step: u64| [a, b].map(|branch| branch.state_id(branch.lanes.exec_of(step)));

        let first = match self.seen.filter(|&(step, seen)| step <= last && states(step) == seen) {
            Some(_) if self.step.is_some() => return,
            Some((step, _)) => step + 1,
            // Equal inputs prove nothing, since another build may have played them. Hashes in shared
            // memory are equal, so a fork of a long run is still quick to compare.
            None if a.lanes.is_straight() && b.lanes.is_straight() => {
                a.results.hashes.shared_with(&b.results.hashes) as u64
            }
            None => 0,
        };
        let is_in_both = |step: u64| a.has_step(step) && b.has_step(step);
        self.step =
            (first..=last).find(|&step| a.hash_at(step) != b.hash_at(step) && is_in_both(step));
        let reached = self.step.unwrap_or(last);
        self.seen = Some((reached, states(reached)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{scripted, toy};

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
