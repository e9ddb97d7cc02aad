//! The stored types of format 1. Do not change them, and do not use a runtime type in them.
//!
//! Postcard encodes fields and variants by position, so their order is the format.

use std::{num::NonZeroU32, sync::Arc};

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Chunk {
    /// The first chunk of every file.
    Run { seed: u64, game: Game },
    /// Begins a branch at step 0.
    Root { name: String, config: Arc<str> },
    /// Begins a branch that shares the first `entries` of an earlier branch's log.
    Fork { name: String, parent: u32, entries: u64 },
    /// Continues the current branch, which the last `Root`, `Fork` or `Arrange` chose.
    Play(StepBlock),
    /// The last chunk. A file without it is unfinished or cut short.
    End { current: u32, bookmarks: Vec<(u64, String)> },
    /// Follows `Run` in a file that a game writes while it plays. It may grow until it has an `End`.
    Streamed,
    /// Keeps only these branches, in this order and under these names, and replaces the bookmarks.
    /// It lets a writer store any change to a run by appending.
    Arrange { branches: Vec<(u32, String)>, current: u32, bookmarks: Vec<(u64, String)> },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Game {
    pub name: String,
    pub steps_per_second: u32,
    pub actions: Vec<String>,
    pub axes: Vec<Axis>,
    pub channels: Vec<Channel>,
    pub flags: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Axis {
    pub number: usize,
    pub name: String,
    pub reach: f32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Channel {
    pub name: String,
    pub unit: String,
    pub role: Option<Role>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Role {
    Distance,
    Lap,
    Checkpoint,
    PositionX,
    PositionY,
}

/// Some entries of the log, with the results of the steps that they ran. Executions are numbered
/// from the start of the block.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StepBlock {
    pub entries: Vec<Entry>,
    pub hashes: Vec<[u8; 8]>,
    /// For each channel, the differences between its values' bits, as four planes of bytes.
    pub channels: Vec<u8>,
    pub flags: Vec<u8>,
    pub events: Vec<(u32, Arc<str>)>,
    pub timers: Vec<(Arc<str>, Vec<TimerChange>)>,
    pub first_timer_left_out: Option<u32>,
    /// A tree of an execution in an earlier block has a negative number.
    pub trees: Vec<(i32, Arc<[u8]>)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Entry {
    Frame {
        dt_ns: u64,
        steps: u32,
        dropped: u64,
        alpha: f32,
        by_pilot: bool,
        edges: Vec<Edge>,
    },
    /// What a seat holds from the next frame on.
    Levels {
        seat: u8,
        held: u64,
        axes: [i16; 8],
    },
    /// The seats up to the last one that is in use.
    Step(Vec<SeatInput>),
    PauseGame,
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

impl Entry {
    pub fn steps(&self) -> u64 {
        match self {
            Self::Frame { steps, .. } => u64::from(*steps),
            Self::Step(_) => 1,
            _ => 0,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Edge {
    pub seat: u8,
    pub action: u8,
    pub is_press: bool,
    pub ignored: Option<IgnoreReason>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum IgnoreReason {
    AlreadyDown,
    NoPress,
    KeyRepeat,
    OtherKey,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SeatInput {
    pub presses: Vec<u8>,
    pub released: u64,
    pub held: u64,
    pub axes: [i16; 8],
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ClockKind {
    Exact,
    Float,
    Loop,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TimerChange {
    pub exec: u32,
    pub timer: Option<Timer>,
    pub counting: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Timer {
    Countdown { length: u32, left: u32 },
    Every { period: u32, since: u32 },
}
