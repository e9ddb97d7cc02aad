//! Leaves blocks of states in their file once enough are in memory, so that a file of any size opens.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    sync::{Arc, Mutex, PoisonError},
};

use twox_hash::XxHash3_64;

use crate::history::stored::StateBlock;

const MAX_RESIDENT_BYTES: usize = 64 << 20;

/// The default keeps every block in memory.
#[derive(Default)]
pub struct BlockPager {
    /// It stays open, so a save that replaces the file does not take the blocks away.
    file: Option<Arc<Mutex<File>>>,
    bytes_left: usize,
}

impl BlockPager {
    pub fn of(file: File) -> Self {
        Self::within(file, MAX_RESIDENT_BYTES)
    }

    pub fn within(file: File, resident_bytes: usize) -> Self {
        Self { file: Some(Arc::new(Mutex::new(file))), bytes_left: resident_bytes }
    }

    /// `block` is in memory, and its bytes in the file end at the offset `end`.
    pub fn keep(&mut self, block: StateBlock, end: u64) -> StateBlock {
        self.bytes_left = self.bytes_left.saturating_sub(block.size);
        let (Some(file), 0, Ok(bytes)) = (self.file.clone(), self.bytes_left, block.bytes()) else {
            return block;
        };
        let (size, checksum) = (block.size, XxHash3_64::oneshot(&bytes));
        block.on_demand(move || {
            let (mut file, mut bytes) =
                (file.lock().unwrap_or_else(PoisonError::into_inner), Vec::with_capacity(size));
            file.seek(SeekFrom::Start(end - size as u64))?;
            file.by_ref().take(size as u64).read_to_end(&mut bytes)?;
            let is_same = XxHash3_64::oneshot(&bytes) == checksum;
            is_same.then_some(bytes).ok_or_else(|| io::Error::other("its file has changed"))
        })
    }
}
