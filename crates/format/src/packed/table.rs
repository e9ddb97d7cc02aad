//! Rows of numbers, in blocks that are packed once they are full.

use std::sync::Arc;

use super::{
    Number,
    block::{BLOCK_ROWS, PackedBlock},
};

/// Copies share their blocks, as those of a `SharedVec` do.
#[derive(Clone, Debug)]
pub struct PackedTable {
    width: usize,
    len: usize,
    blocks: Vec<Arc<Block>>,
    /// Every block before this one is packed.
    first_plain: usize,
}

#[derive(Clone, Debug)]
enum Block {
    /// Row after row. It is the last block, or was changed since the last one began.
    Plain(Vec<u64>),
    Packed(PackedBlock),
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    block: &'a Block,
    width: usize,
    index: usize,
}

impl Row<'_> {
    /// It cannot panic, so the compiler drops a call whose result is unused.
    #[inline]
    pub fn get<T: Number>(self, column: usize) -> T {
        debug_assert!(column < self.width);
        T::from_number(match self.block {
            Block::Plain(numbers) => *numbers.get(self.index * self.width + column).unwrap_or(&0),
            Block::Packed(block) => block.get(self.index, column),
        })
    }
}

impl PackedTable {
    pub fn new(width: usize) -> Self {
        Self { width, len: 0, blocks: Vec::new(), first_plain: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        assert!(index < self.len, "no row {index} among {}", self.len);
        let block = &self.blocks[index / BLOCK_ROWS];
        Row { block, width: self.width, index: index % BLOCK_ROWS }
    }

    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = u64>) {
        if self.len.is_multiple_of(BLOCK_ROWS) {
            self.begin_block();
        }
        let end = (self.len % BLOCK_ROWS + 1) * self.width;
        let numbers = self.plain(self.len / BLOCK_ROWS);
        numbers.extend(row);
        assert_eq!(numbers.len(), end, "a row has the table's width");
        self.len += 1;
    }

    pub fn set(&mut self, index: usize, row: impl IntoIterator<Item = u64>) {
        let width = self.width;
        let numbers = &mut self.plain(index / BLOCK_ROWS)[index % BLOCK_ROWS * width..][..width];
        numbers.iter_mut().zip(row).for_each(|(old, new)| *old = new);
    }

    pub fn truncate(&mut self, len: usize) {
        if len < self.len {
            self.len = len;
            self.blocks.truncate(len.div_ceil(BLOCK_ROWS));
            self.first_plain = self.first_plain.min(self.blocks.len());
            if !len.is_multiple_of(BLOCK_ROWS) {
                let kept = len % BLOCK_ROWS * self.width;
                self.plain(len / BLOCK_ROWS).truncate(kept);
            }
        }
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        let blocks = self.blocks.iter().zip(&other.blocks).take_while(|(a, b)| Arc::ptr_eq(a, b));
        self.len.min(blocks.count() * BLOCK_ROWS)
    }

    /// The memory that its numbers take.
    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        let bytes_of = |block: &Arc<Block>| match &**block {
            Block::Plain(numbers) => size_of_val(&numbers[..]),
            Block::Packed(block) => block.bytes(),
        };
        self.blocks.iter().map(bytes_of).sum()
    }

    fn begin_block(&mut self) {
        let mut spare = Vec::new();
        for block in &mut self.blocks[self.first_plain..] {
            let Block::Plain(numbers) = &**block else { continue };
            let packed = Arc::new(Block::Packed(PackedBlock::of(numbers, self.width)));
            if let Some(Block::Plain(numbers)) = Arc::into_inner(std::mem::replace(block, packed)) {
                spare = numbers;
            }
        }
        spare.clear();
        self.first_plain = self.blocks.len();
        self.blocks.push(Arc::new(Block::Plain(spare)));
    }

    /// The numbers of a block, unpacked and shared with no other table.
    #[inline]
    fn plain(&mut self, index: usize) -> &mut Vec<u64> {
        let block = &mut self.blocks[index];
        if let Block::Packed(packed) = &**block {
            *block = Arc::new(Block::Plain(packed.unpack()));
            self.first_plain = self.first_plain.min(index);
        }
        match Arc::make_mut(block) {
            Block::Plain(numbers) => numbers,
            Block::Packed(_) => unreachable!("it was unpacked"),
        }
    }
}
