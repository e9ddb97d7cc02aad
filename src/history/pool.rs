//! Shares values that come up again and again, as a player's inputs do.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

const SLOTS: usize = 256;

/// It keeps one value in each of its hash slots, so values that never repeat do not make it grow.
#[derive(Clone)]
pub struct Pool<T>(Arc<Vec<Option<Arc<T>>>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Arc::new(vec![None; SLOTS]))
    }
}

impl<T: Clone + Hash + PartialEq> Pool<T> {
    pub fn share(&mut self, value: &T) -> Arc<T> {
        let slot = &mut Arc::make_mut(&mut self.0)[hash_of(value) as usize % SLOTS];
        slot.take_if(|kept| **kept != *value);
        slot.get_or_insert_with(|| Arc::new(value.clone())).clone()
    }
}

/// For this process only.
pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_are_shared_and_others_never_mixed_up() {
        let mut pool = Pool::default();
        assert!(Arc::ptr_eq(&pool.share(&7), &pool.share(&7)));
        assert!((0..4 * SLOTS).all(|value| *pool.share(&value) == value));
    }
}
