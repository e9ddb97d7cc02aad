//! Format 1, which is only read. It is released, so its bytes must never change.
//!
//! Its chunks are the first seven of format 2, with the same fields. A payload is one DEFLATE stream
//! of the whole chunk, its number included, and may be followed by padding.

use super::{Chunk, decompress, error::ReadError, types::Entry};

const CHUNK_KINDS: u8 = 7;

/// Returns the chunk, and its size when unpacked.
pub fn unpack(payload: &[u8], max_bytes: u64) -> Result<(Chunk, usize), ReadError> {
    let plain = decompress(payload, max_bytes)?;
    let chunk = postcard::from_bytes(&plain).ok().filter(|chunk| match chunk {
        Chunk::Play(block) => !block
            .entries
            .iter()
            .any(|it| matches!(it, Entry::Set { .. } | Entry::Input(_) | Entry::Load(_))),
        _ => plain[0] < CHUNK_KINDS,
    });
    Ok((chunk.ok_or_else(ReadError::unknown_content)?, plain.len()))
}
