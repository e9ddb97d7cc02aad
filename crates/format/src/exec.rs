//! The place of a step among all that have run.

/// One execution of a step, counted in the order they happened. After a rewind, a step has several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Exec(pub u32);

impl Exec {
    /// Step 0: the first state.
    pub const START: Self = Self(0);

    #[inline]
    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
