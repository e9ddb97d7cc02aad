//! Saves a `TickTrace` as a captured recording with channels and flags.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::Path,
};

use tickscope_engine::{NANOS_PER_SECOND, StateHash, TickTrace, TraceChannel};
use tickscope_format::{
    chunks::{Chunk, ChunkWriter, header_chunks, play_chunks},
    entry::{Entry, Frame},
    files::{
        atomic,
        error::{FileError, RecordError},
    },
    game::{ChannelInfo, GameInfo},
    limits::Limit,
    results::StepResults,
    stored::{BlockBuilder, SceneDetail, StateSpan},
    tree::{Group, GroupKind, Key, Value},
};
use twox_hash::XxHash3_64;

/// Saves a trace as a recording, in place of any file at `path`. Row n is step n. The window and
/// every command open it, and it needs no game.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("lap.tick");
/// let mut trace = tickscope::engine::TickTrace::named(&[("distance", "m")]);
/// trace.push(&[0.0], 0);
/// tickscope::save_trace(&path, &trace)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file cannot be written, or the trace is empty, has one name twice, or is beyond the limits
/// of a recording. A file that was there is then unchanged.
pub fn save_trace(path: impl AsRef<Path>, trace: &TickTrace) -> Result<(), RecordError> {
    let path = path.as_ref();
    let game = game_of(trace).map_err(|cause| RecordError(FileError::new(path, cause)))?;
    atomic::replace(path, |sink| write(trace, &game, sink)).map_err(RecordError)
}

fn game_of(trace: &TickTrace) -> Result<GameInfo, String> {
    let steps = trace.len().checked_sub(1).ok_or("the trace has no rows")? as u64;
    Limit::check(steps, steps, trace.channels()).map_err(|limit| limit.to_string())?;
    let channel = |TraceChannel { name, unit, role, .. }| ChannelInfo { name, unit, role };
    let game = GameInfo {
        channels: (0..trace.channels()).map(|index| channel(trace.channel(index))).collect(),
        flags: trace.flag_names(),
        ..GameInfo::captured("trace", trace.ticks_per_second())
    };
    game.check().map_err(|problem| format!("the trace has {problem}"))?;
    let mut seen = HashSet::new();
    if let Some(name) = names(&game).find(|&name| !seen.insert(name)) {
        return Err(format!("the trace has two channels or flags called \"{name}\""));
    }
    Ok(game)
}

fn names(game: &GameInfo) -> impl Iterator<Item = &String> {
    game.channels.iter().map(|channel| &channel.name).chain(&game.flags)
}

/// Each row is also stored as its step's state, which is what `show`, `diff` and the scene read.
fn write(trace: &TickTrace, game: &GameInfo, sink: impl Write) -> io::Result<()> {
    let mut chunks = ChunkWriter::new(sink)?;
    header_chunks(0, game).iter().try_for_each(|chunk| chunks.write(chunk))?;
    chunks.write(&Chunk::Root { name: "Original".into(), config: "()".into() })?;

    let frame = Entry::Frame(Frame {
        dt_ns: NANOS_PER_SECOND.div_ceil(game.steps_per_second.into()),
        steps: 1,
        dropped: 0,
        alpha: 0.0,
        by_pilot: false,
        edges: Vec::new(),
        levels: Default::default(),
    });
    let (mut row, mut results) = (vec![0.0; trace.channels()], StepResults::new(trace.channels()));
    let mut states = BlockBuilder::new(SceneDetail::Whole);
    for tick in 0..trace.len() {
        trace.sample(tick, &mut row);
        let state = state_of(game, &row, trace.flags_at(tick));
        let hash = StateHash(XxHash3_64::oneshot(&state.to_bytes()));
        results.push_row(hash, &row, trace.flags_at(tick));
        states.push(&state, None);
        if (states.is_full() || tick + 1 == trace.len())
            && let Some(block) = states.take()
        {
            let (rows, first) = (block.rows, tick + 1 - block.rows);
            // No frame leads to step 0.
            let frames = std::iter::repeat_n(&frame, rows - usize::from(first == 0));
            play_chunks(frames, &results, 0..rows).try_for_each(|chunk| chunks.write(&chunk))?;
            chunks.write_states(0, &StateSpan::whole(first, block))?;
            results = results.sequel();
        }
    }
    chunks.finish(0, Vec::new()).map(drop)
}

fn state_of(game: &GameInfo, row: &[f32], flags: u8) -> Value {
    let bits = (0..u8::BITS).map(|bit| Value::Bool(flags >> bit & 1 == 1));
    let values = row.iter().copied().map(Value::F32).chain(bits);
    let children = names(game).map(|name| Key::Field(name.clone().into())).zip(values).collect();
    Value::Group(Group { kind: GroupKind::Struct, variant: None, children })
}
