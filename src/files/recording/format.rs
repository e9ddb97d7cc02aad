//! What a recording stores, apart from the runtime's own types so that those can change freely.
//!
//! The encoding goes by position: a new variant goes at the end, and any other change needs a new
//! version.

use std::{num::NonZeroU32, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    engine::{IgnoreReason, MAX_AXES, SeatInput},
    history::clock::ClockKind,
    sim::{host::GameInfo, tree::Timer},
};

pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub enum Chunk {
    /// Always first.
    Run { seed: u64, game: GameInfo },
    /// Begins a branch at step 0.
    Root { name: String, config: Arc<str> },
    /// Begins a branch that shares the first `entries` of an earlier one's log.
    Fork { name: String, parent: u32, entries: u64 },
    /// Continues the branch that was begun last, or that an `Arrange` has made current since.
    Play(StepBlock),
    /// Always last, so a file without it was cut short.
    End { current: u32, bookmarks: Vec<(u64, String)> },
    /// Follows `Run` in a file that a game writes as it goes. Until it has an end, it may grow.
    Streamed,
    /// Keeps only these branches, in this order and under these names, and replaces the bookmarks.
    /// With it, a file can follow any change to a run by growing.
    Arrange { branches: Vec<(u32, String)>, current: u32, bookmarks: Vec<(u64, String)> },
}

/// Some entries of the log, with the evidence of the steps that they ran. Executions are numbered
/// from the first of this stretch.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StepBlock {
    pub entries: Vec<StoredEntry>,
    pub hashes: Vec<[u8; 8]>,
    /// For each channel, the differences between its values' bits, as four planes of bytes.
    pub channels: Vec<u8>,
    pub flags: Vec<u8>,
    pub events: Vec<(u32, Arc<str>)>,
    pub timers: Vec<(Arc<str>, Vec<StoredTimerChange>)>,
    pub first_timer_left_out: Option<u32>,
    /// A tree may come later than its execution, which is then below 0.
    pub trees: Vec<(i32, Arc<[u8]>)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum StoredEntry {
    Frame {
        dt_ns: u64,
        steps: u32,
        dropped: u64,
        alpha: f32,
        by_pilot: bool,
        edges: Vec<StoredEdge>,
    },
    /// What a seat holds from the next frame on.
    Levels {
        seat: u8,
        held: u64,
        axes: [i16; MAX_AXES],
    },
    /// The seats up to the last that is in use.
    Step(Vec<SeatInput>),
    Cover,
    Resume,
    Rewind {
        to: u64,
        resend_events: bool,
    },
    Config(Arc<str>),
    Clock {
        kind: ClockKind,
        cap: Option<NonZeroU32>,
        backlog: bool,
    },
}

impl StoredEntry {
    pub fn steps(&self) -> u64 {
        match self {
            Self::Frame { steps, .. } => u64::from(*steps),
            Self::Step(_) => 1,
            _ => 0,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredEdge {
    pub seat: u8,
    pub action: u8,
    pub is_press: bool,
    pub swallowed: Option<IgnoreReason>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredTimerChange {
    pub exec: u32,
    pub timer: Option<Timer>,
    pub counting: bool,
}
