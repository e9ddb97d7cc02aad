//! Holds what the game's thread has recorded until the writer thread takes it.

use std::{io, mem, sync::Arc};

use tickscope_engine::sim::Game;
use tickscope_format::{
    chunks::ChunkSize,
    entry::Entry,
    exec::Exec,
    game::{Fault, GameChannels, ReadableState, copy_of},
    limits::Limit,
    results::{EventRow, LONG_FRAME_STEPS, StepResults, is_tree_due},
    timers::STORED_TIMERS,
};

use super::{
    chunk::{Continuation, KeptStates, PendingChunk},
    run_sender::RunSender,
};
use crate::{
    background::{Backlog, Fill},
    link::protocol::Note,
};

/// While copies of states for a link take this much, no more are made.
const MAX_BYTES_FOR_LINK: usize = 16 << 20;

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
    /// A link, until the writer takes it.
    pub new_link: Option<RunSender>,
    /// Answers to the window's requests.
    pub notes: Vec<Note>,
    /// Set while a window wants states: how many more bytes may be copied for it in this round.
    room_for_link: Option<usize>,
}

impl<G: Game> Backlog for PendingChunks<G> {
    #[inline]
    fn fill(&self) -> Fill {
        // Copies of states take memory.
        let high = if self.kept == KeptStates::All { 1 } else { 16 };
        Fill::of(
            self.full.len().max(if self.new_link.is_some() { high } else { 0 }),
            high,
            2 * high,
        )
    }
}

impl<G: Game> PendingChunks<G> {
    /// Starts with step 0.
    pub fn begin(game: &G, channels: &GameChannels<G>, kept: KeptStates) -> Result<Self, Fault> {
        let open = PendingChunk {
            execs: 0..1,
            ..PendingChunk::new(StepResults::new(channels.channels.len()), 0)
        };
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
            new_link: None,
            notes: Vec::new(),
            room_for_link: None,
        };
        pending.add_step(game, channels, Vec::new()).map(|()| pending)
    }

    /// `game` is the state after the last step.
    pub fn add_link(&mut self, game: &G, sender: RunSender) -> Result<(), Fault> {
        if self.kept == KeptStates::Few && self.room_for_link.is_none() {
            self.open.states.push((self.execs - 1, copy_of(game)?));
        }
        self.set_sending(sender.is_sending());
        self.new_link = Some(sender);
        Ok(())
    }

    pub fn set_sending(&mut self, is_sending: bool) {
        self.room_for_link = is_sending.then_some(MAX_BYTES_FOR_LINK);
        self.open.was_sending = is_sending && self.open.rows() == self.open.execs.start;
    }

    /// Call it just before adding the entry that loads the state.
    pub fn continue_from(&mut self, continuation: Continuation) {
        self.end_chunk();
        self.open.continuation = Some(continuation);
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
        if self.kept == KeptStates::All || self.room_for_link > Some(0) {
            self.open.states.push((self.execs, copy_of(game)?));
            let bytes = size_of::<G>() + digest.data_bytes;
            self.room_for_link = self.room_for_link.map(|room| room.saturating_sub(bytes));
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

    #[inline]
    pub fn add_entry(&mut self, entry: Entry) -> io::Result<()> {
        let open = &mut self.open;
        self.entries += 1;
        Limit::check(self.execs as u64 - 1, self.entries, open.results.channels())
            .map_err(io::Error::other)?;
        if entry.steps() as usize >= LONG_FRAME_STEPS {
            open.store_rows();
            open.results.check_last_frame(entry.steps() as usize).map_err(io::Error::other)?;
        }
        self.open_size.add(&entry);
        open.entries.push(entry);
        open.execs.end = open.rows();
        if self.open_size.is_full() {
            self.end_chunk();
        }
        Ok(())
    }

    fn end_chunk(&mut self) {
        self.open_size = ChunkSize::default();
        let mut next = PendingChunk::new(self.open.results.sequel(), self.execs);
        next.was_sending = self.room_for_link.is_some();
        self.full.push(mem::replace(&mut self.open, next));
    }

    pub fn take_full(&mut self) -> Vec<PendingChunk<G>> {
        mem::take(&mut self.full)
    }

    /// Takes the full chunks, and the finished entries of the open chunk.
    pub fn take_all(&mut self) -> Vec<PendingChunk<G>> {
        let (mut chunks, open) = (self.take_full(), &mut self.open);
        let end = open.execs.end;
        let states = open.states.partition_point(|(exec, _)| *exec < open.first_exec + end);
        if !open.entries.is_empty() || !open.execs.is_empty() || states > 0 {
            open.store_rows();
            chunks.push(PendingChunk {
                new_rows: Vec::new(),
                new_values: Vec::new(),
                entries: mem::take(&mut open.entries),
                results: open.results.clone(),
                first_exec: open.first_exec,
                continuation: open.continuation.take(),
                is_rest: mem::replace(&mut open.is_rest, true),
                was_sending: open.was_sending,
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
