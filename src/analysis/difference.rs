//! Where two branches part.

use crate::history::{branch::Branch, rows::Lineage, sorted::first_where};

/// The first step at which two lines differ in state. It is kept up to date as either one grows or
/// changes, looking at each step once.
#[derive(Debug, Default)]
pub struct FirstDifference {
    pub step: Option<u64>,
    /// The last step that was looked at, and both lineages there.
    seen: Option<(u64, [Lineage; 2])>,
}

impl FirstDifference {
    pub fn update(&mut self, a: &Branch, b: Option<&Branch>) {
        let Some(b) = b else { return *self = Self::default() };
        let last = a.lanes.steps().min(b.lanes.steps());
        let lineages = |step: u64| [a, b].map(|branch| branch.lanes.lineage_of(step));

        let first = match self.seen.filter(|&(step, seen)| step <= last && lineages(step) == seen) {
            Some(_) if self.step.is_some() => return,
            Some((step, _)) => step + 1,
            // The same inputs and configs need no comparing.
            None => first_where(0..last as usize + 1, |step| {
                let [in_a, in_b] = lineages(step as u64);
                in_a != in_b
            }) as u64,
        };
        self.step = (first..=last).find(|&step| a.hash_at(step) != b.hash_at(step));
        let reached = self.step.unwrap_or(last);
        self.seen = Some((reached, lineages(reached)));
    }
}
