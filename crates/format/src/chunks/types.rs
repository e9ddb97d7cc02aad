//! The stored types of every format. Do not change them, and do not use a runtime type in them.
//!
//! Postcard encodes fields and variants by position, so their order is the format. Format 1 has
//! the chunks up to `Arrange`, and the entries up to `Clock`. Format 2 has them up to `RecipeLog`
//! and `Load`.

use std::{num::NonZeroU32, sync::Arc};

use serde::{Deserialize, Serialize};

pub const ROOT_TAG: u8 = 1;
pub const FORK_TAG: u8 = 2;
pub const PLAY_TAG: u8 = 3;
pub const ARRANGE_TAG: u8 = 6;
pub const STATES_TAG: u8 = 8;
pub const FIRST_HASH_TAG: u8 = 12;
pub const SAVE_TAG: u8 = 17;
pub const PICTURE_TAG: u8 = 18;
pub const BASE_TAG: u8 = 19;
/// How many kinds of chunk there are. A reader skips a chunk with a higher tag.
pub const TAGS: u8 = 20;
/// From this tag up, a reader that does not know a chunk must stop at it.
pub const FIRST_NEEDED_TAG: u8 = 64;

/// The number of a variant is the chunk's tag.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Chunk {
    /// The first chunk of every file.
    Run {
        seed: u64,
        game: Game,
    },
    /// Begins a branch at step 0.
    Root {
        name: String,
        config: Arc<str>,
    },
    /// Begins a branch that shares the first `entries` of an earlier branch's log.
    Fork {
        name: String,
        parent: u32,
        entries: u64,
    },
    /// Continues the current branch, which the last `Root`, `Fork` or `Arrange` chose.
    Play(StepBlock),
    /// The last chunk. A file without it is unfinished or cut short.
    End {
        current: u32,
        bookmarks: Vec<(u64, String)>,
    },
    /// Follows `Run` in a file that a game writes while it plays. It may grow until it has an `End`.
    Streamed,
    /// Keeps only these branches, in this order and under these names, and replaces the bookmarks.
    /// It lets a writer store any change to a run by appending.
    Arrange {
        branches: Vec<(u32, String)>,
        current: u32,
        bookmarks: Vec<(u64, String)>,
    },
    /// Lists every chunk before it. Only `End` follows.
    Index(Vec<IndexEntry>),
    States(States),
    /// Log lines of the current branch. Each counts its execution back from the last one so far.
    Lines(Vec<(u32, Arc<str>)>),
    /// Follows `Run` if the game reported its states itself, and so cannot be replayed.
    Captured,
    /// A captured game has new actions, axes or flags, or an axis has a wider reach.
    GameChanged(Game),
    /// A captured game has reported step 0 again, with this hash. Only format 2 was written so.
    FirstHash([u8; 8]),
    /// Sets or removes the recipe of a branch.
    Recipe {
        branch: u32,
        recipe: Option<Recipe>,
    },
    /// Continues the log of a branch's recipe.
    RecipeLog {
        branch: u32,
        entries: Vec<Entry>,
    },
    /// What the lanes of the current branch cannot hold of a capture's input.
    Inputs(Vec<ExactInput>),
    /// Follows `Run` if the game ran in a process of its own.
    External {
        arguments: Vec<String>,
        inputs_read: Vec<String>,
        screen: Option<[u32; 2]>,
        ignored: Vec<String>,
    },
    /// A file that an external game read, as it was then.
    Save {
        name: String,
        #[serde(with = "bytes")]
        contents: Vec<u8>,
    },
    /// The screen after an execution of the current branch.
    Picture {
        exec: u32,
        screen: [u32; 2],
        /// It ends the chunk, so its place in the file is known.
        #[serde(with = "bytes")]
        jpeg: Vec<u8>,
    },
    /// A block of one state, which the `States` up to the next `Base` may refer to.
    Base(#[serde(with = "bytes")] Vec<u8>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExactInput {
    pub seat: u8,
    pub is_axis: bool,
    pub name: Arc<str>,
    /// Each counts its execution back from the last one so far.
    pub values: Vec<(u32, f64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexEntry {
    pub tag: u8,
    pub payload_bytes: u32,
    /// How many executions it has results or states for.
    pub execs: u32,
    /// The first that it has a state for, or 0.
    pub first_exec: u32,
    /// It is a `Play` with a rewind, or a change of config or state, or steps with numbers of their own.
    pub has_changes: bool,
}

impl IndexEntry {
    /// `chunk` is `None` if its tag is not known.
    pub fn of(payload: &[u8], chunk: Option<&Chunk>) -> Self {
        let (tag, payload_bytes) = (payload.first().copied().unwrap_or(0), payload.len() as u32);
        let entry = Self { tag, payload_bytes, ..Self::default() };
        match chunk {
            Some(Chunk::Play(block)) => Self {
                execs: block.hashes.len() as u32,
                has_changes: block.entries.iter().any(|entry| {
                    matches!(
                        entry,
                        Entry::Rewind { .. }
                            | Entry::Config(_)
                            | Entry::Set { .. }
                            | Entry::Load(_)
                            | Entry::Input(_)
                            | Entry::Start { number: 1.., .. }
                            | Entry::Start { is_again: true, .. }
                            | Entry::Skip(_)
                    )
                }),
                ..entry
            },
            Some(Chunk::States(states)) => Self {
                execs: states.execs.into(),
                first_exec: states.first_exec.try_into().unwrap_or(u32::MAX),
                ..entry
            },
            _ => entry,
        }
    }
}

/// The states of executions that a branch already has. They replace any that it had for them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct States {
    pub branch: u32,
    pub first_exec: u64,
    /// The row of the block that holds the first execution.
    pub first_row: u8,
    pub execs: u8,
    pub has_whole_scenes: bool,
    /// It ends the chunk, so its place in the file is known.
    #[serde(with = "bytes")]
    pub block: Vec<u8>,
}

/// How to play a branch again. Its log starts with the first `entries` of another log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub source: LogSource,
    pub entries: u64,
    pub pilot_again: bool,
    pub is_dropped: bool,
    pub steps: u64,
}

/// The log of the branch with this number, or of its recipe.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum LogSource {
    Branch(u32),
    Recipe(u32),
}

/// The same encoding as a list of bytes has, copied in one piece.
mod bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<u8>, D::Error> {
        <&[u8]>::deserialize(source).map(<[u8]>::to_vec)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Game {
    pub name: String,
    pub steps_per_second: u32,
    pub actions: Vec<String>,
    pub axes: Vec<Axis>,
    pub channels: Vec<Channel>,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    pub number: usize,
    pub name: String,
    pub reach: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Channel {
    pub name: String,
    pub unit: String,
    pub role: Option<Role>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Role {
    Distance,
    Lap,
    Checkpoint,
    PositionX,
    PositionY,
}

/// Some entries of the log, with the results of the steps that they ran. Executions are numbered
/// from the start of the block.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StepBlock {
    pub entries: Vec<Entry>,
    pub hashes: Vec<[u8; 8]>,
    /// For each channel, the differences between its values' bits, as four planes of bytes.
    #[serde(with = "bytes")]
    pub channels: Vec<u8>,
    #[serde(with = "bytes")]
    pub flags: Vec<u8>,
    pub events: Vec<(u32, Arc<str>)>,
    pub timers: Vec<(Arc<str>, Vec<TimerChange>)>,
    pub first_timer_left_out: Option<u32>,
    /// A tree of an execution in an earlier block has a negative number.
    pub trees: Vec<(i32, Arc<[u8]>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// One field of the state gets a value, written as RON.
    Set {
        path: String,
        value: String,
    },
    /// The state is replaced by this tree.
    Load(Arc<[u8]>),
    /// A capture's first step has this number, and what the seats hold now.
    Start {
        number: u64,
        is_again: bool,
    },
    Skip(u64),
    Recount,
    Rate(f64),
    /// An external game gets these words with its next step.
    Input(String),
}

impl Entry {
    pub fn steps(&self) -> u64 {
        match self {
            Self::Frame { steps, .. } => u64::from(*steps),
            Self::Step(_) | Self::Start { is_again: true, .. } => 1,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edge {
    pub seat: u8,
    pub action: u8,
    pub is_press: bool,
    pub ignored: Option<IgnoreReason>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum IgnoreReason {
    AlreadyDown,
    NoPress,
    KeyRepeat,
    OtherKey,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeatInput {
    pub presses: Vec<u8>,
    pub released: u64,
    pub held: u64,
    pub axes: [i16; 8],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ClockKind {
    Exact,
    Float,
    Loop,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimerChange {
    pub exec: u32,
    pub timer: Option<Timer>,
    pub counting: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Timer {
    Countdown { length: u32, left: u32 },
    Every { period: u32, since: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    One = 1,
    Two = 2,
    Three = 3,
}
