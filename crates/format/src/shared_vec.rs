//! A list whose copies share their beginning.

use std::{
    ops::{Index, Range},
    sync::Arc,
};

use crate::sorted::first_where;

const BLOCK_LEN: usize = 2048;

/// A list in blocks that are copied only when written to. So a branch shares its parent's
/// beginning, a worker gets a snapshot for next to nothing, and growing never moves what is there.
#[derive(Clone, Debug)]
pub struct SharedVec<T> {
    blocks: Vec<Arc<Vec<T>>>,
    len: usize,
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), len: 0 }
    }
}

impl<T: Clone> SharedVec<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len).then(|| &self[index])
    }

    pub fn last(&self) -> Option<&T> {
        self.get(self.len.checked_sub(1)?)
    }

    pub fn get_mut(&mut self, index: usize) -> &mut T {
        &mut Arc::make_mut(&mut self.blocks[index / BLOCK_LEN])[index % BLOCK_LEN]
    }

    pub fn push(&mut self, item: T) {
        if self.len.is_multiple_of(BLOCK_LEN) {
            self.blocks.push(Arc::default());
        }
        Arc::make_mut(&mut self.blocks[self.len / BLOCK_LEN]).push(item);
        self.len += 1;
    }

    pub fn truncate(&mut self, len: usize) {
        if len < self.len {
            self.len = len;
            self.blocks.truncate(len.div_ceil(BLOCK_LEN));
            if let Some(block) = self.blocks.get_mut(len / BLOCK_LEN) {
                Arc::make_mut(block).truncate(len % BLOCK_LEN);
            }
        }
    }

    pub fn range(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &T> {
        range.map(|index| &self[index])
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.range(0..self.len)
    }

    /// How many items at the front are the very ones that `other` has. More may be equal.
    pub fn shared_with(&self, other: &Self) -> usize {
        let blocks = self.blocks.iter().zip(&other.blocks).take_while(|(a, b)| Arc::ptr_eq(a, b));
        self.len.min(blocks.count() * BLOCK_LEN)
    }

    /// How many items at the front satisfy `before`.
    pub fn partition_point(&self, before: impl Fn(&T) -> bool) -> usize {
        first_where(0..self.len, |index| !before(&self[index]))
    }
}

impl<T> Index<usize> for SharedVec<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.blocks[index / BLOCK_LEN][index % BLOCK_LEN]
    }
}
