//! Bytes that are in memory, or still in their file.

use std::{borrow::Cow, fmt, io};

pub enum StoredBytes {
    InMemory(Box<[u8]>),
    /// Fetches them each time that they are needed.
    OnDemand(Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>),
}

impl StoredBytes {
    pub fn read(&self) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::InMemory(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::OnDemand(read) => read().map(Cow::Owned),
        }
    }
}

impl fmt::Debug for StoredBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("stored bytes")
    }
}
