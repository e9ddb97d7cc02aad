//! Replaces the small blocks of states that a link sends with full ones, which take far less memory
//! and are faster to search.

use super::decoder::Update;
use crate::{
    files::recording::{Chunk, States, states_chunk},
    history::stored::{BlockBuilder, DecodedBlock, MAX_ROWS, SceneDetail, StateBlock, StateSpan},
    link::protocol::Note,
};

pub struct BlockMerger {
    builder: BlockBuilder,
    /// The execution after the builder's last row.
    end: u64,
}

impl Default for BlockMerger {
    fn default() -> Self {
        Self { builder: BlockBuilder::new(SceneDetail::Whole), end: 0 }
    }
}

impl BlockMerger {
    /// Adds each block that is now full, after the chunk that filled it.
    pub fn merge(&mut self, update: &mut Update) {
        // The steps before and after a load are on different branches.
        if update.notes.iter().any(|note| matches!(note, Note::Continued { .. })) {
            *self = Self::default();
        }
        for chunk in std::mem::take(&mut update.chunks) {
            let mut full = Vec::new();
            if let Chunk::States(states) = &chunk
                && self.add(states, &mut full).is_none()
            {
                *self = Self::default();
            }
            update.chunks.push(chunk);
            update.chunks.append(&mut full);
        }
    }

    /// `None` if the block is large enough as it is, or cannot be decoded.
    fn add(&mut self, states: &States, full: &mut Vec<Chunk>) -> Option<()> {
        let rows = usize::from(states.execs);
        if rows > MAX_ROWS / 2 || states.first_row > 0 {
            return None;
        }
        if states.first_exec != self.end {
            *self = Self { end: states.first_exec, ..Self::default() };
        }
        let block = StateBlock::in_memory(rows, SceneDetail::Whole, states.block.clone());
        let block = DecodedBlock::of(&block).ok()?;
        for row in 0..rows {
            self.builder.push(&block.tree(row).ok()?, Some(&block.scene(row).ok()?));
            self.end = self.end.checked_add(1)?;
            if self.builder.is_full() {
                let merged = self.builder.take()?;
                let first = usize::try_from(self.end).ok()? - merged.rows;
                full.push(states_chunk(0, &StateSpan::whole(first, merged)).ok()?);
            }
        }
        Some(())
    }
}
