//! Hashes that never leave the process.

use std::hash::{DefaultHasher, Hash, Hasher};

/// For this process only.
pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
