//! Keeps blocks of states in a file once enough are in memory, so that a run may have any amount.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use tickscope_format::stored::{StateBlock, StoredBytes};
use twox_hash::XxHash3_64;

const MAX_RESIDENT_BYTES: usize = 8 << 20;

type SharedFile = Arc<Mutex<File>>;

/// The default is for blocks that are in no file. It writes them to a temporary one.
pub struct BlockPager {
    /// It stays open, so a save that replaces the file does not take the blocks away.
    source: Option<SharedFile>,
    /// It has no name, so it goes with its last block, also after a kill.
    temporary: OnceLock<Option<SharedFile>>,
    resident_bytes: usize,
    seen_bytes: AtomicUsize,
}

impl Default for BlockPager {
    fn default() -> Self {
        Self::within(None, MAX_RESIDENT_BYTES)
    }
}

impl BlockPager {
    /// For the blocks of this file.
    pub fn of(source: File) -> Self {
        Self::within(Some(source), MAX_RESIDENT_BYTES)
    }

    pub fn within(source: Option<File>, resident_bytes: usize) -> Self {
        let (temporary, seen_bytes) = Default::default();
        Self { source: source.map(share), temporary, resident_bytes, seen_bytes }
    }

    /// `block` is in memory. If the pager has a file, the block's bytes there end at the offset
    /// `end`. A block that cannot be written anywhere stays in memory.
    pub fn keep(&self, block: StateBlock, end: u64) -> StateBlock {
        let StoredBytes::InMemory(bytes) = block.bytes else { return block };
        StateBlock { bytes: self.keep_bytes(bytes.into(), end), ..block }
    }

    /// As `keep`, for any bytes.
    pub fn keep_bytes(&self, bytes: Vec<u8>, end: u64) -> StoredBytes {
        let size = bytes.len();
        let is_over =
            self.seen_bytes.fetch_add(size, Ordering::Relaxed) + size > self.resident_bytes;
        let place = || self.source.clone().map(|file| (file, end)).or_else(|| self.write(&bytes));
        let Some((file, end)) = is_over.then(place).flatten() else {
            return StoredBytes::InMemory(bytes.into());
        };
        let checksum = XxHash3_64::oneshot(&bytes);
        StoredBytes::OnDemand(Box::new(move || {
            let (mut file, mut bytes) = (lock(&file), Vec::with_capacity(size));
            file.seek(SeekFrom::Start(end - size as u64))?;
            Read::by_ref(&mut *file).take(size as u64).read_to_end(&mut bytes)?;
            let is_same = XxHash3_64::oneshot(&bytes) == checksum;
            is_same.then_some(bytes).ok_or_else(|| io::Error::other("its file has changed"))
        }))
    }

    /// Returns the temporary file, and where the bytes end in it.
    fn write(&self, bytes: &[u8]) -> Option<(SharedFile, u64)> {
        let shared =
            self.temporary.get_or_init(|| tempfile::tempfile().ok().map(share)).as_ref()?;
        let mut file = lock(shared);
        let start = file.seek(SeekFrom::End(0)).ok()?;
        file.write_all(bytes).ok()?;
        Some((shared.clone(), start + bytes.len() as u64))
    }
}

fn share(file: File) -> SharedFile {
    Arc::new(Mutex::new(file))
}

fn lock(file: &SharedFile) -> MutexGuard<'_, File> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use tickscope_format::stored::SceneDetail;

    use super::*;

    #[test]
    fn blocks_past_the_limit_come_back_from_a_temporary_file() {
        let pager = BlockPager::within(None, 250);
        let block = |byte: u8| StateBlock::in_memory(1, SceneDetail::Whole, vec![byte; 100]);
        let kept: Vec<_> = (0..5).map(|byte| pager.keep(block(byte), 0)).collect();
        drop(pager);
        for (byte, block) in (0..5).zip(&kept).rev() {
            let bytes = block.bytes().unwrap();
            assert_eq!((&*bytes, matches!(bytes, Cow::Borrowed(_))), (&[byte; 100][..], byte < 2));
        }
    }
}
