//! What a runner is asked to play, and what it reports.

use std::sync::Arc;

use tickscope_engine::TickInput;
use tickscope_format::{
    entry::StateChange,
    exec::Exec,
    game::{Fault, ReadableState},
    tree::Pattern,
};

use super::{Prefix, Snapshot};
use crate::lanes::Lanes;

/// Play from step 0: first the prefix, unreported, and then the script.
pub struct Trial<'a> {
    pub prefix: &'a Prefix<'a>,
    /// It never depends on a report, so a runner may read as far ahead as it likes.
    pub script: &'a mut dyn Iterator<Item = Item>,
    pub reads: Reads<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Step(Arc<TickInput>),
    /// The config for the steps that follow.
    Config(Arc<str>),
    Change(Arc<StateChange>),
    /// Reports the state without a step. Later trials may start here. A whole look has
    /// [`Reads::ALL`], whatever the trial reads.
    Look {
        is_whole: bool,
    },
}

impl Item {
    /// The config and the changes of state that the log has just before `exec`.
    pub fn before(lanes: &Lanes, exec: Exec) -> impl Iterator<Item = Self> {
        let row = lanes.exec(exec);
        let config = (row.config != lanes.exec(row.parent).config)
            .then(|| Self::Config(lanes.configs[row.config as usize].clone()));
        let changes = lanes.changes_before(exec).map(|it| Self::Change(it.clone().into()));
        config.into_iter().chain(changes)
    }

    pub fn step_of(lanes: &Lanes, exec: Exec) -> Self {
        Self::Step(lanes.exec(exec).input.clone())
    }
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
}

impl Reads<'_> {
    pub const ALL: Self = Self { hash: true, channels: true, paths: &[], tree: true };
}

pub struct Report<'a> {
    pub step: u64,
    /// What the step took. `None` for a look.
    pub input: Option<&'a TickInput>,
    pub events: &'a [Arc<str>],
    pub state: &'a dyn ReadableState,
    /// For a look: says that trials will start here. A runner may always give `None`.
    pub snapshot: &'a dyn Fn() -> Result<Option<Arc<dyn Snapshot>>, Fault>,
}
