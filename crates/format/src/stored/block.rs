//! A compressed block of states, in memory or still in its file.

use std::{borrow::Cow, fmt, io};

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
    bytes: BlockBytes,
}

enum BlockBytes {
    InMemory(Box<[u8]>),
    OnDemand(Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>),
}

impl StateBlock {
    pub fn in_memory(rows: usize, detail: SceneDetail, bytes: Vec<u8>) -> Self {
        Self { rows, detail, size: bytes.len(), bytes: BlockBytes::InMemory(bytes.into()) }
    }

    /// Frees its bytes. From now on, `read` fetches them each time that they are needed.
    pub fn on_demand(self, read: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { bytes: BlockBytes::OnDemand(Box::new(read)), ..self }
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        match &self.bytes {
            BlockBytes::InMemory(bytes) => Ok(Cow::Borrowed(bytes)),
            BlockBytes::OnDemand(read) => read().map(Cow::Owned),
        }
    }
}

impl fmt::Debug for StateBlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} states in {} bytes", self.rows, self.size)
    }
}
