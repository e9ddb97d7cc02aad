//! Holds what the game's thread has recorded until the writer thread takes it.

use std::{mem, ops::Range, sync::Arc};

use crate::{
    files::recording::{
        v1::StepBlock,
        write::{ChunkSize, STEPS_PER_CHUNK},
    },
    history::{
        branch::Limit,
        log::Entry,
        results::{StepResults, is_tree_due},
        rows::Exec,
    },
    sim::{
        Game,
        host::{Fault, GameChannels, ReadableState, copy_of},
    },
};

/// Some entries and the results of their steps, not yet encoded.
pub struct PendingChunk<G> {
    entries: Vec<Entry>,
    results: StepResults,
    /// The rows of `results` that the entries ran.
    execs: Range<usize>,
    /// Copies of states that need a tree. Building a large tree would slow the game's thread.
    states_for_trees: Vec<(Exec, G)>,
}

impl<G: Game> PendingChunk<G> {
    /// Each tree gets its own block, since several large trees would not fit in one chunk.
    pub fn into_blocks(mut self, channels: &GameChannels<G>) -> Result<Vec<StepBlock>, Fault> {
        let next = Exec::at(self.execs.end);
        let play = StepBlock::of_parts(self.entries.iter(), &self.results, self.execs);
        for (exec, game) in &self.states_for_trees {
            self.results.add_tree(*exec, &channels.on(game))?;
        }
        let trees = self.results.trees.iter().map(|tree| StepBlock::of_tree(tree, next));
        Ok([play].into_iter().chain(trees).collect())
    }
}

pub struct PendingChunks<G> {
    full: Vec<PendingChunk<G>>,
    /// During a frame, it has results for steps whose entry has not been added yet.
    open: PendingChunk<G>,
    open_size: ChunkSize,
    /// These three count from the start of the run.
    execs: usize,
    entries: u64,
    last_tree: Option<usize>,
}

impl<G: Game> PendingChunks<G> {
    /// Starts with step 0.
    pub fn begin(
        game: &G,
        channels: &GameChannels<G>,
        channel_count: usize,
    ) -> Result<Self, Fault> {
        let results = StepResults::new(channel_count);
        let open = PendingChunk {
            entries: Vec::new(),
            results,
            execs: 0..1,
            states_for_trees: Vec::new(),
        };
        let mut pending = Self {
            full: Vec::new(),
            open,
            open_size: ChunkSize::default(),
            execs: 0,
            entries: 0,
            last_tree: None,
        };
        pending.add_step(game, channels, Vec::new()).map(|()| pending)
    }

    pub fn full_chunks(&self) -> usize {
        self.full.len()
    }

    /// The step is written only after the entry that ran it has been added.
    pub fn add_step(
        &mut self,
        game: &G,
        channels: &GameChannels<G>,
        events: Vec<Arc<str>>,
    ) -> Result<(), Fault> {
        let (state, exec) = (channels.on(game), Exec::at(self.open.results.len()));
        let digest = state.digest()?;
        self.open.results.observe_but_tree(&state, digest, events)?;
        if is_tree_due(self.execs, self.last_tree, digest) {
            self.open.states_for_trees.push((exec, copy_of(game)?));
            self.last_tree = Some(self.execs);
        }
        self.execs += 1;
        Ok(())
    }

    /// Returns whether the entry filled a chunk.
    pub fn add_entry(&mut self, entry: Entry) -> Result<bool, Limit> {
        let open = &mut self.open;
        self.entries += 1;
        Limit::check(self.execs as u64 - 1, self.entries, open.results.channels())?;
        open.results.check_last_frame(entry.steps() as usize)?;
        self.open_size.add(&entry);
        open.entries.push(entry);
        open.execs.end = open.results.len();
        let is_full = self.open_size.is_full();
        if is_full {
            self.open_size = ChunkSize::default();
            let (entries, results) = (Vec::with_capacity(STEPS_PER_CHUNK), open.results.sequel());
            let next = PendingChunk { entries, results, execs: 0..0, states_for_trees: Vec::new() };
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
            let end = open.execs.end;
            chunks.push(PendingChunk {
                entries: mem::take(&mut open.entries),
                results: open.results.clone(),
                execs: mem::replace(&mut open.execs, end..end),
                states_for_trees: open
                    .states_for_trees
                    .extract_if(.., |(exec, _)| exec.index() < end)
                    .collect(),
            });
        }
        chunks
    }
}
