//! What two branches have in common. This is fast for a branch and a later copy of it.

use crate::{branch::Branch, run::Run};

/// A place in a log, with how many executions lie before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogPlace {
    pub entries: usize,
    pub execs: usize,
}

impl LogPlace {
    pub const START: Self = Self { entries: 0, execs: 1 };

    pub fn after(entries: usize, Branch { lanes, .. }: &Branch) -> Self {
        let next = lanes.frames.partition_point(|row| (row.entry as usize) < entries);
        let execs = lanes.frames.get(next).map_or(lanes.execs.len(), |row| row.first.index());
        Self { entries, execs }
    }

    fn next(self, branch: &Branch) -> Self {
        let steps = branch.log.at(self.entries).steps() as usize;
        Self { entries: self.entries + 1, execs: self.execs + steps }
    }
}

impl Branch {
    /// How far both have the same log and results. `None` if they differ at step 0.
    pub fn overlap(&self, other: &Self) -> Option<LogPlace> {
        let same_hash = |exec: usize| self.results.hashes[exec] == other.results.hashes[exec];
        if self.lanes.configs[0] != other.lanes.configs[0] || !same_hash(0) {
            return None;
        }
        let mut place = LogPlace::after(self.log.shared_with(&other.log), self);
        while place.entries < self.log.len().min(other.log.len())
            && self.log.at(place.entries) == other.log.at(place.entries)
        {
            let next = place.next(self);
            if !(place.execs..next.execs).all(same_hash) {
                break;
            }
            place = next;
        }
        Some(place)
    }

    /// Whether it is `earlier`, with or without more at its end.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.log.len() >= earlier.log.len()
            && self.overlap(earlier).is_some_and(|shared| shared.entries == earlier.log.len())
    }
}

impl Run {
    pub fn is_same_as(&self, other: &Self) -> bool {
        let outline = |run: &Self| (run.seed, run.current, run.branches.len());
        outline(self) == outline(other)
            && self.bookmarks == other.bookmarks
            && self.branches.iter().zip(&other.branches).all(|(a, b)| {
                a.name == b.name
                    && a.recipe.is_some() == b.recipe.is_some()
                    && a.branch.log.len() == b.branch.log.len()
                    && a.branch.continues(&b.branch)
            })
    }
}
