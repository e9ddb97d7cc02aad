//! The hash of each execution's state, and of all the states up to it.

use std::ops::Deref;

use tickscope_engine::StateHash;
use twox_hash::XxHash3_64;

use crate::{exec::Exec, shared_vec::SharedVec};

const MARK_SPACING: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Hashes {
    list: SharedVec<StateHash>,
    /// The chain up to execution 0, 16, 32 and so on. It leaves out the first, which may be replaced.
    marks: SharedVec<u64>,
}

impl Hashes {
    #[inline]
    pub fn push(&mut self, hash: StateHash) {
        let index = self.list.len();
        self.list.push(hash);
        if index.is_multiple_of(MARK_SPACING) {
            let before = self.marks.last().map(|&mark| (mark, index + 1 - MARK_SPACING));
            self.marks.push(before.map_or(0, |(mark, next)| self.chain(mark, next, index)));
        }
    }

    pub fn replace_first(&mut self, hash: StateHash) {
        *self.list.get_mut(0) = hash;
    }

    pub fn truncate(&mut self, len: usize) {
        self.list.truncate(len);
        self.marks.truncate(len.div_ceil(MARK_SPACING));
    }

    /// Tells apart two runs that part and then meet again. It never leaves the process.
    #[inline]
    pub fn up_to(&self, exec: Exec) -> u64 {
        let mark = exec.index() / MARK_SPACING;
        self.chain(self.marks[mark], mark * MARK_SPACING + 1, exec.index()) ^ self.list[0].0
    }

    #[inline]
    fn chain(&self, start: u64, first: usize, last: usize) -> u64 {
        let link =
            |chain, hash: &StateHash| XxHash3_64::oneshot_with_seed(chain, &hash.0.to_le_bytes());
        self.list.range(first..last + 1).fold(start, link)
    }
}

impl Deref for Hashes {
    type Target = SharedVec<StateHash>;

    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_shows_in_every_later_step_and_goes_with_its_step() {
        let with_other_at = |other: usize| {
            let mut hashes = Hashes::default();
            (0..50).for_each(|index| hashes.push(StateHash((index == other).into())));
            hashes
        };
        let usual = with_other_at(usize::MAX);
        for other in 0..50 {
            let mut hashes = with_other_at(other);
            let is_same =
                |it: &Hashes, exec| it.up_to(Exec::at(exec)) == usual.up_to(Exec::at(exec));
            assert!((0..50).all(|exec| is_same(&hashes, exec) == (exec < other)), "{other}");
            hashes.truncate(other);
            (other..50).for_each(|_| hashes.push(StateHash(0)));
            assert!(is_same(&hashes, 49), "{other}");
        }
    }
}
