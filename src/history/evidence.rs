//! What the game did at each execution. Replay checks this and never overwrites it, and it is all
//! that the panels need of a game that this build lacks.

use std::{ops::Range, sync::Arc};

use super::{
    rows::Exec,
    shared_vec::{BLOCK_LEN, SharedVec},
    timers::{STORED_TIMERS, TimerLanes},
};
use crate::{
    engine::{StateHash, TickTrace},
    sim::{
        host::{Fault, State},
        tree::Value,
    },
};

/// State trees are spaced so that they add about this much to each step.
const TREE_BYTES_PER_STEP: usize = 4;
const CLOSEST_TREES: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct EventRow {
    pub exec: Exec,
    /// The event's value, as text.
    pub name: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub hashes: SharedVec<StateHash>,
    pub events: SharedVec<EventRow>,
    pub timers: TimerLanes,
    /// Occasional state trees, as `Value::to_bytes` gives them.
    pub trees: SharedVec<(Exec, Arc<[u8]>)>,
    channels: usize,
    /// In blocks, for the same reasons as a `SharedVec`.
    trace: Vec<Arc<TickTrace>>,
    /// In a sequel: how many executions came before it, and the first that is due a tree.
    earlier: usize,
    first_tree: usize,
}

impl Evidence {
    pub fn new(channels: usize) -> Self {
        Self {
            hashes: SharedVec::default(),
            events: SharedVec::default(),
            timers: TimerLanes::default(),
            trees: SharedVec::default(),
            channels,
            trace: Vec::new(),
            earlier: 0,
            first_tree: 0,
        }
    }

    /// Empty evidence for the executions that follow these, which it numbers from 0 again.
    pub fn sequel(&self) -> Self {
        let mut sequel = Self::new(self.channels);
        (sequel.earlier, sequel.first_tree) = (self.earlier + self.len(), self.next_tree());
        for (path, _) in &self.timers.lanes {
            sequel.timers.find_or_add(path, STORED_TIMERS);
        }
        sequel
    }

    /// How many executions it covers, the first state included.
    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    pub fn hash(&self, exec: Exec) -> StateHash {
        self.hashes[exec.index()]
    }

    pub fn channel(&self, exec: Exec, channel: usize) -> f32 {
        self.trace[exec.index() / BLOCK_LEN].channel_at(exec.index() % BLOCK_LEN, channel)
    }

    pub fn flags(&self, exec: Exec) -> u8 {
        self.trace[exec.index() / BLOCK_LEN].flags_at(exec.index() % BLOCK_LEN)
    }

    /// The indices in `events` of those that a range of executions sent.
    pub fn events_in(&self, execs: Range<usize>) -> Range<usize> {
        let before = |end: usize| self.events.partition_point(|event| event.exec.index() < end);
        before(execs.start)..before(execs.end)
    }

    pub fn events_of(&self, exec: Exec) -> Range<usize> {
        self.events_in(exec.index()..exec.index() + 1)
    }

    pub fn trees_before(&self, end: usize) -> usize {
        self.trees.partition_point(|(exec, _)| exec.index() < end)
    }

    /// The last stored tree at or before `exec`.
    pub fn tree_near(&self, exec: Exec) -> Option<(Exec, Value)> {
        let (stored, bytes) = &self.trees[self.trees_before(exec.index() + 1).checked_sub(1)?];
        Some((*stored, Value::from_bytes(bytes)?))
    }

    pub fn push_row(&mut self, hash: StateHash, channels: &[f32], flags: u8) {
        if self.len().is_multiple_of(BLOCK_LEN) {
            self.trace.push(Arc::new(TickTrace::new(self.channels)));
        }
        let block = self.len() / BLOCK_LEN;
        Arc::make_mut(&mut self.trace[block]).push(channels, flags);
        self.hashes.push(hash);
    }

    /// Takes down the next execution. After a fault, `truncate` removes what was half written.
    pub fn observe(&mut self, state: &State, events: Vec<Arc<str>>) -> Result<(), Fault> {
        let exec = Exec::at(self.len());
        let (hash, (channels, flags)) = (state.hash()?, state.sample()?);
        self.timers.observe(exec, state, STORED_TIMERS)?;
        if self.earlier + exec.index() >= self.next_tree() {
            self.trees.push((exec, state.tree()?.to_bytes().into()));
        }
        for name in events {
            self.events.push(EventRow { exec, name });
        }
        self.push_row(hash, &channels, flags);
        Ok(())
    }

    /// Trees start dense, because a fault in determinism usually shows at once.
    fn next_tree(&self) -> usize {
        self.trees.last().map_or(self.first_tree, |(last, bytes)| {
            let last = self.earlier + last.index();
            last + (bytes.len() / TREE_BYTES_PER_STEP).max(CLOSEST_TREES).min(last)
        })
    }

    pub fn truncate(&mut self, len: usize) {
        self.events.truncate(self.events_in(0..len).end);
        self.trees.truncate(self.trees_before(len));
        self.timers.truncate(Exec::at(len));
        self.hashes.truncate(len);
        self.trace.truncate(len.div_ceil(BLOCK_LEN));
        if let Some(block) = self.trace.get_mut(len / BLOCK_LEN) {
            Arc::make_mut(block).truncate(len % BLOCK_LEN);
        }
    }
}
