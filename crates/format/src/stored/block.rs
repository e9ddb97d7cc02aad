//! A compressed block of states, in memory or still in its file.

use std::{borrow::Cow, fmt, io};

use super::StoredBytes;

/// How much of each scene a block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SceneDetail {
    /// Only the player's shapes, with their numbers rounded. That is all that a ghost needs.
    Player,
    Whole,
}

pub struct StateBlock {
    pub rows: usize,
    pub detail: SceneDetail,
    /// Its size when compressed.
    pub size: usize,
    pub bytes: StoredBytes,
}

impl StateBlock {
    pub fn in_memory(rows: usize, detail: SceneDetail, bytes: Vec<u8>) -> Self {
        Self { rows, detail, size: bytes.len(), bytes: StoredBytes::InMemory(bytes.into()) }
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        self.bytes.read()
    }
}

impl fmt::Debug for StateBlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} states in {} bytes", self.rows, self.size)
    }
}
