//! What a runner is asked to play, and what it reports.

use std::sync::Arc;

use tickscope_engine::TickInput;
use tickscope_format::{
    game::{Fault, ReadableState},
    tree::Pattern,
};

use super::{Item, Prefix, Snapshot};

/// Play from step 0: first the prefix, unreported, and then the script.
pub struct Trial<'a> {
    pub prefix: &'a Prefix<'a>,
    /// It never depends on a report, so a runner may read as far ahead as it likes.
    pub script: &'a mut dyn Iterator<Item = Item>,
    pub reads: Reads<'a>,
}

/// What the caller may read of each reported state. A runner need not fetch anything else.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reads<'a> {
    pub hash: bool,
    /// The channels and the flags.
    pub channels: bool,
    pub paths: &'a [Pattern],
    /// The whole tree, and so its timers and every path.
    pub tree: bool,
    pub pictures: bool,
}

impl Reads<'_> {
    pub const ALL: Self =
        Self { hash: true, channels: true, paths: &[], tree: true, pictures: true };
    /// All but pictures.
    pub const STATE: Self = Self { pictures: false, ..Self::ALL };
}

pub struct Report<'a> {
    pub step: u64,
    /// What the step took. `None` for a look.
    pub input: Option<&'a TickInput>,
    pub events: &'a [Arc<str>],
    /// The game has quit, so its steps do nothing. Only a step tells.
    pub has_quit: bool,
    pub state: &'a dyn ReadableState,
    /// For a look: says that trials will start here. A runner may always give `None`.
    pub snapshot: &'a dyn Fn() -> Result<Option<Arc<dyn Snapshot>>, Fault>,
}
