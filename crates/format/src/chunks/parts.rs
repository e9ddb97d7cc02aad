//! Cuts a game, its log and its results into chunks.

use std::{borrow::Borrow, io, ops::Range};

use super::types::{Chunk, ExactInput, States, StepBlock};
use crate::{
    entry::{Entry, StateChange},
    exact_inputs::InputName,
    exec::Exec,
    game::GameInfo,
    results::StepResults,
    stored::{SceneDetail, StateSpan},
};

/// Chunks are short, so that a file that is cut loses little.
const ENTRIES_PER_CHUNK: usize = 512;
pub const STEPS_PER_CHUNK: usize = 256;
/// Without this, a few large configs or loaded states in a row would pass the size limit of a chunk.
const TEXT_BYTES_PER_CHUNK: usize = 256 << 10;

/// Counts what a `Play` chunk holds, to decide where it ends.
#[derive(Default)]
pub struct ChunkSize {
    entries: usize,
    steps: usize,
    text_bytes: usize,
}

impl ChunkSize {
    #[inline]
    pub fn add(&mut self, entry: &Entry) {
        self.add_frame(entry.steps());
        self.text_bytes += match entry {
            Entry::Config(text) => text.len(),
            Entry::State(change) => match &**change {
                StateChange::Set { path, value } => path.len() + value.len(),
                StateChange::Load(tree) => tree.len(),
                StateChange::Input(words) => words.len(),
            },
            _ => 0,
        };
    }

    #[inline]
    pub fn add_frame(&mut self, steps: u32) {
        self.entries += 1;
        self.steps += steps as usize;
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries >= ENTRIES_PER_CHUNK
            || self.steps >= STEPS_PER_CHUNK
            || self.text_bytes >= TEXT_BYTES_PER_CHUNK
    }
}

pub fn header_chunks(seed: u64, game: &GameInfo) -> Vec<Chunk> {
    let run = Chunk::Run { seed, game: game.clone().into() };
    let external = game.external.as_ref().map(|external| Chunk::External {
        arguments: external.arguments.clone(),
        inputs_read: external.inputs_read.clone(),
        screen: external.screen,
        ignored: external.ignored.iter().map(ToString::to_string).collect(),
    });
    let kind = external.or(game.has_reported_steps.then_some(Chunk::Captured));
    [run].into_iter().chain(kind).collect()
}

/// A `Play` chunk, and any log lines and exact input of its executions. It has no tree but that
/// of a first state, since several large trees would not fit in one chunk.
pub fn play_chunks(
    entries: impl Iterator<Item: Borrow<Entry>>,
    results: &StepResults,
    execs: Range<usize>,
) -> impl Iterator<Item = Chunk> {
    let mut block = StepBlock::of_parts(entries, results, execs.clone());
    block.trees.retain(|_| execs == (0..1));
    let lines = results.log.range(results.log_in(execs.clone()));
    let back = |exec: Exec| (execs.end - 1 - exec.index()) as u32;
    let lines: Vec<_> = lines.map(|line| (back(line.exec), line.text.clone())).collect();
    let inputs = results.inputs.within(execs.clone()).map(|(name, rows)| {
        let InputName { seat, is_axis, name } = name.clone();
        let values = rows.map(|&(exec, value)| (back(exec), value)).collect();
        ExactInput { seat, is_axis, name, values }
    });
    let inputs: Vec<_> = inputs.collect();
    let lines = (!lines.is_empty()).then_some(Chunk::Lines(lines));
    let inputs = (!inputs.is_empty()).then_some(Chunk::Inputs(inputs));
    [Chunk::Play(block)].into_iter().chain(lines).chain(inputs)
}

pub fn states_chunk(slot: usize, span: &StateSpan) -> io::Result<Chunk> {
    Ok(Chunk::States(States {
        branch: slot as u32,
        first_exec: span.execs.start as u64,
        first_row: span.first_row as u8,
        execs: span.execs.len() as u8,
        has_whole_scenes: span.block.detail == SceneDetail::Whole,
        block: span.block.bytes()?.into_owned(),
    }))
}
