//! A compressed block of states, in memory or still in its file.

use std::{borrow::Cow, fmt, io, sync::Arc};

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
    /// The block of a [`Base`](super::Base), which it may refer to.
    pub base: Option<Arc<StateBlock>>,
}

impl StateBlock {
    pub fn in_memory(rows: usize, detail: SceneDetail, bytes: Vec<u8>) -> Self {
        let (size, bytes) = (bytes.len(), StoredBytes::InMemory(bytes.into()));
        Self { rows, detail, size, bytes, base: None }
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
