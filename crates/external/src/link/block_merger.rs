//! Replaces the small blocks of states that a link sends with full ones, which take far less memory
//! and are faster to search.

use std::{io, mem};

use tickscope_format::{
    chunks::{Chunk, states_chunk, types::States},
    stored::{BlockBuilder, MAX_ROWS, SceneDetail, StateBlock, StateSpan},
};
use tickscope_record::link::protocol::Note;
use tickscope_run::stored::DecodedBlock;

use super::update::Update;

pub struct BlockMerger {
    builder: BlockBuilder,
    /// The execution after the builder's last row.
    end: u64,
    /// Blocks that go with the next update.
    full: Vec<Chunk>,
}

impl Default for BlockMerger {
    fn default() -> Self {
        Self { builder: BlockBuilder::new(SceneDetail::Whole), end: 0, full: Vec::new() }
    }
}

impl BlockMerger {
    /// Merges only once `update` has been delivered, so that its steps show sooner.
    pub fn pass_on(
        &mut self,
        mut update: Update,
        deliver: impl FnOnce(Update) -> io::Result<()>,
    ) -> io::Result<()> {
        // The steps before and after a load are on different branches.
        if update.notes.iter().any(|note| matches!(note, Note::Continued { .. })) {
            *self = Self::default();
        }
        let is_states = |chunk: &&Chunk| matches!(chunk, Chunk::States(_));
        let new: Vec<Chunk> = update.chunks.iter().filter(is_states).cloned().collect();
        update.chunks.splice(..0, mem::take(&mut self.full));
        deliver(update)?;
        for chunk in new {
            if let Chunk::States(states) = chunk
                && self.add(states).is_none()
            {
                *self = Self::default();
            }
        }
        Ok(())
    }

    /// `None` if the block is large enough as it is, or cannot be decoded.
    fn add(&mut self, states: States) -> Option<()> {
        let rows = usize::from(states.execs);
        if rows > MAX_ROWS / 2 || states.first_row > 0 {
            return None;
        }
        if states.first_exec != self.end {
            *self = Self { end: states.first_exec, ..Self::default() };
        }
        let block = StateBlock::in_memory(rows, SceneDetail::Whole, states.block);
        let block = DecodedBlock::of(&block).ok()?;
        for row in 0..rows {
            self.builder.push(&block.tree(row).ok()?, Some(&block.scene(row).ok()?));
            self.end = self.end.checked_add(1)?;
            if self.builder.is_full() {
                let merged = self.builder.take()?;
                let first = usize::try_from(self.end).ok()? - merged.rows;
                self.full.push(states_chunk(0, &StateSpan::whole(first, merged)).ok()?);
            }
        }
        Some(())
    }
}
