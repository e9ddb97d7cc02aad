//! The steps of one chunk, which the writer thread encodes.

use std::{io, ops::Range, sync::Arc};

use tickscope_engine::{StateHash, sim::Game};
use tickscope_format::{
    chunks::{Chunk, STEPS_PER_CHUNK, StepBlock, play_chunks, states_chunk},
    entry::Entry,
    exec::Exec,
    game::{GameChannels, ReadableState, scene_of},
    results::StepResults,
    stored::{BlockBuilder, SceneDetail, StateSpan},
};

use crate::link::game::ConnectionId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeptStates {
    /// A tree now and then, and the last one.
    Few,
    All,
}

/// A state that a window has sent.
pub struct LinkedLoad {
    pub connection: ConnectionId,
    pub id: u64,
    /// As the window numbers it.
    pub step: u64,
}

/// The game plays on from such a state.
pub struct Continuation {
    pub load: LinkedLoad,
    pub config: Arc<str>,
    /// A file can only go back, so this is lower if the state is from a longer branch.
    pub step_in_file: u64,
}

/// Some entries and the results of their steps, not yet encoded.
pub struct PendingChunk<G> {
    pub entries: Vec<Entry>,
    pub results: StepResults,
    /// The rows after those in `results`, whose lists take much longer to push to.
    pub new_rows: Vec<(StateHash, u8)>,
    /// The channels of `new_rows`, end to end.
    pub new_values: Vec<f32>,
    /// The execution of the run that row 0 of `results` is.
    pub first_exec: usize,
    /// The rows of `results` that the entries ran.
    pub execs: Range<usize>,
    /// Copies of states that need a tree. Building a large tree would slow the game's thread.
    pub states_for_trees: Vec<(Exec, G)>,
    /// Copies of states for a link or a file that keeps them all, each with its execution in the run.
    pub states: Vec<(usize, G)>,
    /// Set if its first entry loads a state from a window.
    pub continuation: Option<Continuation>,
    /// It goes on with the chunk that was taken before it.
    pub is_rest: bool,
    /// A window wanted the state of each of its steps.
    pub was_sending: bool,
}

impl<G: Game> PendingChunk<G> {
    pub fn new(results: StepResults, first_exec: usize) -> Self {
        Self {
            entries: Vec::with_capacity(STEPS_PER_CHUNK),
            new_rows: Vec::with_capacity(STEPS_PER_CHUNK),
            new_values: Vec::with_capacity(STEPS_PER_CHUNK * results.channels()),
            results,
            first_exec,
            execs: 0..0,
            states_for_trees: Vec::new(),
            states: Vec::new(),
            continuation: None,
            is_rest: false,
            was_sending: false,
        }
    }

    pub fn rows(&self) -> usize {
        self.results.len() + self.new_rows.len()
    }

    /// Moves the new rows to `results`.
    pub fn store_rows(&mut self) {
        let channels = self.results.channels();
        for (row, (hash, flags)) in self.new_rows.drain(..).enumerate() {
            self.results.push_row(hash, &self.new_values[row * channels..][..channels], flags);
        }
        self.new_values.clear();
    }

    /// `rest` has stored its rows, which include those of this chunk.
    pub fn append(&mut self, mut rest: Self) {
        self.entries.append(&mut rest.entries);
        self.states_for_trees.append(&mut rest.states_for_trees);
        self.states.append(&mut rest.states);
        (self.results, self.execs.end) = (rest.results, rest.execs.end);
    }

    /// Each tree gets its own chunk, since several large trees would not fit in one.
    pub fn encode(
        mut self,
        channels: &GameChannels<G>,
        kept: KeptStates,
    ) -> io::Result<Vec<Chunk>> {
        self.store_rows();
        let next = Exec::at(self.execs.end);
        let mut chunks = Vec::new();
        if !(self.entries.is_empty() && self.execs.is_empty()) {
            chunks.extend(play_chunks(self.entries.iter(), &self.results, self.execs.clone()));
        }
        for (exec, game) in &self.states_for_trees {
            self.results.add_tree(*exec, &channels.on(game)).map_err(io::Error::other)?;
        }
        let trees = self.results.trees.iter().map(|tree| StepBlock::of_tree(tree, next));
        chunks.extend(trees.map(Chunk::Play));
        if kept == KeptStates::All {
            chunks.extend(self.encode_states(channels)?);
        }
        Ok(chunks)
    }

    pub fn encode_states(&self, channels: &GameChannels<G>) -> io::Result<Vec<Chunk>> {
        let (mut builder, mut chunks) = (BlockBuilder::new(SceneDetail::Whole), Vec::new());
        for (index, (exec, game)) in self.states.iter().enumerate() {
            let tree = channels.on(game).tree_to_store().map_err(io::Error::other)?;
            builder.push(&tree, scene_of(game).ok().as_ref());
            let is_last = self.states.get(index + 1).is_none_or(|(next, _)| *next != exec + 1);
            if (builder.is_full() || is_last)
                && let Some(block) = builder.take()
            {
                let first = exec + 1 - block.rows;
                chunks.push(states_chunk(0, &StateSpan::whole(first, block))?);
            }
        }
        Ok(chunks)
    }
}
