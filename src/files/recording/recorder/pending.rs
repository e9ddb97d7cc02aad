//! Holds what the game's thread has recorded until the writer thread takes it.

use std::{io, mem, ops::Range, sync::Arc};

use crate::{
    engine::StateHash,
    files::recording::{
        v2::{Chunk, StepBlock},
        write::{ChunkSize, STEPS_PER_CHUNK, play_chunks, states_chunk},
    },
    history::{
        branch::Limit,
        log::Entry,
        results::{EventRow, LONG_FRAME_STEPS, StepResults, is_tree_due},
        rows::Exec,
        stored::{BlockBuilder, SceneDetail, StateSpan},
        timers::STORED_TIMERS,
    },
    sim::{
        Game,
        host::{Fault, GameChannels, ReadableState, copy_of, scene_of},
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeptStates {
    /// A tree now and then, and the last one.
    Few,
    All,
}

/// Some entries and the results of their steps, not yet encoded.
pub struct PendingChunk<G> {
    entries: Vec<Entry>,
    results: StepResults,
    /// The rows after those in `results`, whose lists take much longer to push to.
    new_rows: Vec<(StateHash, u8)>,
    /// The channels of `new_rows`, end to end.
    new_values: Vec<f32>,
    /// The execution of the run that row 0 of `results` is.
    first_exec: usize,
    /// The rows of `results` that the entries ran.
    execs: Range<usize>,
    /// Copies of states that need a tree. Building a large tree would slow the game's thread.
    states_for_trees: Vec<(Exec, G)>,
    /// If all states are kept, a copy for each row from the start of `execs`.
    states: Vec<G>,
}

impl<G: Game> PendingChunk<G> {
    fn new(results: StepResults, first_exec: usize) -> Self {
        Self {
            entries: Vec::with_capacity(STEPS_PER_CHUNK),
            new_rows: Vec::with_capacity(STEPS_PER_CHUNK),
            new_values: Vec::with_capacity(STEPS_PER_CHUNK * results.channels()),
            results,
            first_exec,
            execs: 0..0,
            states_for_trees: Vec::new(),
            states: Vec::new(),
        }
    }

    fn rows(&self) -> usize {
        self.results.len() + self.new_rows.len()
    }

    /// Moves the new rows to `results`.
    fn store_rows(&mut self) {
        let channels = self.results.channels();
        for (row, (hash, flags)) in self.new_rows.drain(..).enumerate() {
            self.results.push_row(hash, &self.new_values[row * channels..][..channels], flags);
        }
        self.new_values.clear();
    }

    /// Each tree gets its own chunk, since several large trees would not fit in one.
    pub fn encode(mut self, channels: &GameChannels<G>) -> io::Result<Vec<Chunk>> {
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

        let mut builder = BlockBuilder::new(SceneDetail::Whole);
        for (exec, game) in (self.execs.start..).zip(&self.states) {
            let tree = channels.on(game).tree().map_err(io::Error::other)?;
            builder.push(&tree, scene_of(game).ok().as_ref());
            if (builder.is_full() || exec + 1 == self.execs.end)
                && let Some(block) = builder.take()
            {
                let first = self.first_exec + exec + 1 - block.rows;
                chunks.push(states_chunk(0, &StateSpan::whole(first, block))?);
            }
        }
        Ok(chunks)
    }
}

pub struct PendingChunks<G> {
    full: Vec<PendingChunk<G>>,
    /// During a frame, it has results for steps whose entry has not been added yet.
    open: PendingChunk<G>,
    open_size: ChunkSize,
    /// It holds only the tree of the last state.
    last: Option<PendingChunk<G>>,
    /// These three count from the start of the run.
    execs: usize,
    entries: u64,
    last_tree: Option<usize>,
    kept: KeptStates,
    /// Reused for each step's channels.
    values: Vec<f32>,
}

impl<G: Game> PendingChunks<G> {
    /// Starts with step 0.
    pub fn begin(
        game: &G,
        channels: &GameChannels<G>,
        channel_count: usize,
        kept: KeptStates,
    ) -> Result<Self, Fault> {
        let open =
            PendingChunk { execs: 0..1, ..PendingChunk::new(StepResults::new(channel_count), 0) };
        let mut pending = Self {
            full: Vec::new(),
            open,
            open_size: ChunkSize::default(),
            last: None,
            execs: 0,
            entries: 0,
            last_tree: None,
            kept,
            values: Vec::new(),
        };
        pending.add_step(game, channels, Vec::new()).map(|()| pending)
    }

    pub fn full_chunks(&self) -> usize {
        self.full.len()
    }

    /// The step is written only after the entry that ran it has been added.
    #[inline]
    pub fn add_step(
        &mut self,
        game: &G,
        channels: &GameChannels<G>,
        events: Vec<Arc<str>>,
    ) -> Result<(), Fault> {
        let (state, exec) = (channels.on(game), Exec::at(self.open.rows()));
        let digest = state.digest()?;
        let (flags, results) = (state.sample(&mut self.values)?, &mut self.open.results);
        if digest.timers > 0 || !results.timers.lanes.is_empty() {
            results.timers.observe(exec, &state, digest.timers, STORED_TIMERS)?;
        }
        events.into_iter().for_each(|name| results.events.push(EventRow { exec, name }));
        self.open.new_rows.push((digest.hash, flags));
        self.open.new_values.extend(&self.values);
        if is_tree_due(self.execs, self.last_tree, digest) {
            self.open.states_for_trees.push((exec, copy_of(game)?));
            self.last_tree = Some(self.execs);
        }
        if self.kept == KeptStates::All {
            self.open.states.push(copy_of(game)?);
        }
        self.execs += 1;
        Ok(())
    }

    /// Adds the tree of `game`, which is the state after the last step, unless that has one.
    pub fn add_last_state(&mut self, game: G) {
        if self.last_tree != Some(self.execs - 1) {
            // Its row may be in a chunk that was already taken, so it gets a chunk of its own.
            let mut last = PendingChunk::new(self.open.results.sequel(), self.execs - 1);
            last.execs = 1..1;
            last.states_for_trees.push((Exec::START, game));
            self.last = Some(last);
        }
    }

    /// Returns whether the entry filled a chunk.
    #[inline]
    pub fn add_entry(&mut self, entry: Entry) -> Result<bool, Limit> {
        let open = &mut self.open;
        self.entries += 1;
        Limit::check(self.execs as u64 - 1, self.entries, open.results.channels())?;
        if entry.steps() as usize >= LONG_FRAME_STEPS {
            open.store_rows();
            open.results.check_last_frame(entry.steps() as usize)?;
        }
        self.open_size.add(&entry);
        open.entries.push(entry);
        open.execs.end = open.rows();
        let is_full = self.open_size.is_full();
        if is_full {
            self.open_size = ChunkSize::default();
            let next = PendingChunk::new(open.results.sequel(), self.execs);
            self.full.push(mem::replace(open, next));
        }
        Ok(is_full)
    }

    pub fn take_full(&mut self) -> Vec<PendingChunk<G>> {
        mem::take(&mut self.full)
    }

    /// Takes the full chunks, and the finished entries of the open chunk.
    pub fn take_all(&mut self) -> Vec<PendingChunk<G>> {
        let (mut chunks, open) = (self.take_full(), &mut self.open);
        if !open.entries.is_empty() || !open.execs.is_empty() {
            let (end, states) = (open.execs.end, open.execs.len().min(open.states.len()));
            open.store_rows();
            chunks.push(PendingChunk {
                new_rows: Vec::new(),
                new_values: Vec::new(),
                entries: mem::take(&mut open.entries),
                results: open.results.clone(),
                first_exec: open.first_exec,
                states: open.states.drain(..states).collect(),
                execs: mem::replace(&mut open.execs, end..end),
                states_for_trees: open
                    .states_for_trees
                    .extract_if(.., |(exec, _)| exec.index() < end)
                    .collect(),
            });
        }
        chunks.extend(self.last.take());
        chunks
    }
}
