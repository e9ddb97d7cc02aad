//! The screen of a game that draws its own pixels.

use std::sync::Arc;

use crate::{exec::Exec, stored::StoredBytes, tree::Path};

/// The most pixels each way.
pub const MAX_SIDE: u32 = 8192;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub size: [u32; 2],
    /// The size of the game's screen, which is larger if this was scaled down.
    pub screen: [u32; 2],
    /// Rows from the top.
    pub rgb: Vec<u8>,
    /// Where the game says that the parts of its state are. A stored picture has none.
    pub things: Vec<Thing>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    pub path: Path,
    /// Its corners, in pixels of the screen.
    pub outline: Vec<[f32; 2]>,
}

/// A small copy of the screen after an execution.
#[derive(Clone, Debug)]
pub struct StoredPicture {
    pub exec: Exec,
    pub screen: [u32; 2],
    pub jpeg: Arc<StoredBytes>,
}
