//! Numbers the values that come up again and again, as a player's inputs do.

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
    ops::Index,
    sync::Arc,
};

use tickscope_format::shared_vec::SharedVec;

/// It forgets all values at this count, so that values that never repeat do not make it slow to copy.
const MAX_REMEMBERED: usize = 1024;

/// A list that is added to only for a value that was not seen lately. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Interned<T> {
    values: SharedVec<T>,
    by_key: Arc<HashMap<u64, u32>>,
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Self { values: SharedVec::default(), by_key: Arc::default() }
    }
}

impl<T: Clone> Interned<T> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// The number of a value that `is_wanted`, or else of a new one from `make`. Equal values must
    /// come with equal keys.
    pub fn number_of(
        &mut self,
        key: &impl Hash,
        is_wanted: impl FnOnce(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> u32 {
        let mut hasher = QuickHasher(0);
        key.hash(&mut hasher);
        if let Some(&number) = self.by_key.get(&hasher.0)
            && self.values.get(number as usize).is_some_and(is_wanted)
        {
            return number;
        }
        if self.by_key.len() == MAX_REMEMBERED {
            self.by_key = Arc::default();
        }
        let number = self.values.len() as u32;
        Arc::make_mut(&mut self.by_key).insert(hasher.0, number);
        self.values.push(make());
        number
    }

    pub fn truncate(&mut self, len: usize) {
        self.values.truncate(len);
    }
}

impl<T> Index<u32> for Interned<T> {
    type Output = T;

    #[inline]
    fn index(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

/// A collision only stores a value twice, so speed matters more than quality.
struct QuickHasher(u64);

impl Hasher for QuickHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.write_u64(u64::from_le_bytes(*word)));
        rest.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 =
            (self.0.rotate_left(26) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_share_a_number_and_others_are_never_mixed_up() {
        let mut list = Interned::default();
        let mut number_of = |key: usize, value: usize| {
            let number = list.number_of(&key, |known| *known == value, || value);
            assert_eq!(list[number], value);
            number
        };
        assert_eq!([number_of(7, 7), number_of(8, 8), number_of(7, 7)], [0, 1, 0]);
        assert_eq!(number_of(7, 9), 2, "the keys collide");
        (0..3 * MAX_REMEMBERED).for_each(|value| _ = number_of(value, value));
        assert!(list.by_key.len() <= MAX_REMEMBERED);
    }
}
