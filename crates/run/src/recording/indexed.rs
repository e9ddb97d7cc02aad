//! Reads one step of a long recording, and as little else as it can.
//!
//! It only saves time. Wherever it gives `None`, reading the whole file has the answer or the error.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
    path::Path,
    sync::Arc,
};

use tickscope_engine::{StateHash, sim::Scene};
use tickscope_format::{
    chunks::{
        Chunk, ChunkReader,
        types::{
            ARRANGE_TAG, FIRST_HASH_TAG, FIRST_NEEDED_TAG, FORK_TAG, IndexEntry, PLAY_TAG,
            ROOT_TAG, STATES_TAG,
        },
    },
    files::error::open_file,
    stored::{SceneDetail, StateBlock},
    tree::Value,
};

use super::{read::read, run_builder::RunBuilder};
use crate::{
    host::State,
    job::Progress,
    recording::chunk_index::ChunkIndex,
    replay::Replayer,
    run::Run,
    stored::{BlockPager, DecodedBlock},
};

/// Tickscope writes the game, the root and the first state in fewer.
const MAX_CHUNKS_TO_START: usize = 8;

/// A finished file with one branch, whose log has no rewind and no change of config or state. So
/// each step is the execution of that number, and has the first config.
pub struct IndexedRecording {
    index: ChunkIndex<File>,
    /// The run at its first state.
    pub start: Run,
    pub steps: u64,
}

#[derive(Debug, PartialEq)]
pub struct RecordedStep {
    pub hash: StateHash,
    pub events: Vec<Arc<str>>,
    pub tree: Value,
    /// Empty if none is stored.
    pub scene: Scene,
}

impl IndexedRecording {
    pub fn open(path: &Path) -> Option<Self> {
        let mut index = ChunkIndex::read(open_file(path).ok()?).ok()?;
        let entries = || index.entries.iter();
        let is_in_the_way = |entry: &IndexEntry| {
            entry.has_changes || matches!(entry.tag, FORK_TAG | ARRANGE_TAG | FIRST_NEEDED_TAG..)
        };
        if entries().any(is_in_the_way) || entries().filter(|it| it.tag == ROOT_TAG).count() != 1 {
            return None;
        }
        let plays = entries().filter(|entry| entry.tag == PLAY_TAG);
        let steps = plays.map(|entry| u64::from(entry.execs)).sum::<u64>().checked_sub(1)?;

        let mut builder = RunBuilder::default();
        for number in 0..index.entries.len().min(MAX_CHUNKS_TO_START) {
            builder.apply(index.chunk(number).ok()?).ok()?;
            if let Some(start) = builder.so_far() {
                return Some(Self { start: start.clone(), index, steps });
            }
        }
        None
    }

    /// From two chunks, if the step has a stored state.
    pub fn stored_step(&mut self, step: u64) -> Option<RecordedStep> {
        if step == 0 && self.index.entries.iter().any(|entry| entry.tag == FIRST_HASH_TAG) {
            return None;
        }
        let holds_it = |entry: &IndexEntry| {
            let row = step.checked_sub(entry.first_exec.into());
            entry.tag == STATES_TAG && row.is_some_and(|row| row < entry.execs.into())
        };
        let ((play, row), states) =
            (self.play_of(step)?, self.index.entries.iter().rposition(holds_it)?);
        let (Chunk::Play(play), Chunk::States(states)) =
            (self.index.chunk(play).ok()?, self.index.chunk(states).ok()?)
        else {
            return None;
        };
        let first_row = usize::from(states.first_row);
        let rows = first_row + usize::from(states.execs);
        let block =
            DecodedBlock::of(&StateBlock::in_memory(rows, SceneDetail::Player, states.block));
        let (block, block_row) = (block.ok()?, first_row + (step - states.first_exec) as usize);
        let events = play.events.into_iter().filter(|(exec, _)| *exec == row);
        Some(RecordedStep {
            hash: StateHash(u64::from_le_bytes(play.hashes[row as usize])),
            events: events.map(|(_, name)| name).collect(),
            tree: block.tree(block_row).ok()?,
            scene: block.scene(block_row).ok()?,
        })
    }

    /// The step's state, if this build loads its tree and gets the recorded hash.
    pub fn restore(&self, game: &mut Replayer, step: &RecordedStep) -> Option<State> {
        let config = game.host.can_restore.then(|| self.start.branch().lanes.config())?;
        game.restore(step.tree.clone(), config).ok().filter(|state| state.hash() == Ok(step.hash))
    }

    /// The run from its start to a little after `step`.
    pub fn read_through(mut self, step: u64, progress: &Progress) -> Option<Run> {
        let end = self.index.end_of(self.play_of(step)?.0);
        self.index.source.rewind().ok()?;
        let chunks = ChunkReader::new(BufReader::new(self.index.source.take(end))).ok()?;
        let (opened, position) =
            read(chunks, BlockPager::default(), end as usize, progress, &mut |_| {}).ok()?;
        let lanes = &opened.run.branch().lanes;
        (position?.offset() == end && lanes.is_straight() && lanes.steps() >= step)
            .then_some(opened.run)
    }

    /// The number of the chunk that has the step's results, and its row there.
    fn play_of(&self, mut step: u64) -> Option<(usize, u32)> {
        let mut plays = self.index.entries.iter().enumerate().filter(|(_, it)| it.tag == PLAY_TAG);
        plays.find_map(|(number, entry)| match step.checked_sub(entry.execs.into()) {
            Some(rest) => {
                step = rest;
                None
            }
            None => Some((number, step as u32)),
        })
    }
}
