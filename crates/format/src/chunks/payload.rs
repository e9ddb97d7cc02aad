//! The payload of one chunk: its tag, and then its fields.

use std::cell::RefCell;

use miniz_oxide::{
    DataFormat,
    deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output},
    inflate::{TINFLStatus, decompress_to_vec_with_limit},
};

use super::types::{BASE_TAG, Chunk, FIRST_NEEDED_TAG, PICTURE_TAG, STATES_TAG, TAGS};
use crate::chunks::error::ReadError;

/// Room for the largest config. A chunk that claims more is damaged.
pub(crate) const MAX_CHUNK_BYTES: usize = 32 << 20;
/// Higher levels gain little on this data and are much slower.
const DEFLATE_LEVEL: u8 = 1;

pub fn compress(plain: &[u8]) -> Vec<u8> {
    compress_at(plain, DEFLATE_LEVEL)
}

pub(crate) fn compress_at(plain: &[u8], level: u8) -> Vec<u8> {
    // Making a compressor takes several times as long as a small chunk does.
    thread_local!(static COMPRESSOR: RefCell<Box<CompressorOxide>> = RefCell::default());
    let mut packed = Vec::new();
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.reset();
        compressor.set_format_and_level(DataFormat::Raw, level);
        compress_to_output(compressor, plain, TDEFLFlush::Finish, |bytes| {
            packed.extend_from_slice(bytes);
            true
        })
    });
    packed
}

/// A DEFLATE stream of one stored block, which holds less than 64 KiB.
pub(crate) fn uncompressed(plain: &[u8]) -> Vec<u8> {
    const LAST_STORED_BLOCK: u8 = 1;
    let len = u16::try_from(plain.len()).expect("it fits in one block");
    [&[LAST_STORED_BLOCK][..], &len.to_le_bytes(), &(!len).to_le_bytes(), plain].concat()
}

/// Bytes after the end of the DEFLATE stream are ignored.
pub fn decompress(packed: &[u8], max_bytes: u64) -> Result<Vec<u8>, ReadError> {
    let limit = max_bytes.min(MAX_CHUNK_BYTES as u64) as usize;
    decompress_to_vec_with_limit(packed, limit).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput if limit < MAX_CHUNK_BYTES => ReadError::OverBudget,
        TINFLStatus::HasMoreOutput => {
            ReadError::invalid("a chunk unpacks to more than the limit of 32 MiB")
        }
        _ => ReadError::invalid("a chunk does not unpack"),
    })
}

/// `plain` is a chunk in postcard's encoding, which starts with its tag.
pub fn pack(plain: &[u8]) -> Vec<u8> {
    match plain {
        // These are compressed already, and can be read from the file where they lie.
        [] | [STATES_TAG | PICTURE_TAG | BASE_TAG, ..] => plain.to_vec(),
        [tag, fields @ ..] => [&[*tag], &compress(fields)[..]].concat(),
    }
}

/// Returns the chunk, or `None` for one that may be skipped, and how many bytes were decompressed.
pub fn unpack(payload: &[u8], max_bytes: u64) -> Result<(Option<Chunk>, usize), ReadError> {
    let (plain, decompressed) = match *payload {
        [] | [STATES_TAG | PICTURE_TAG | BASE_TAG, ..] => (None, 0),
        [FIRST_NEEDED_TAG..=u8::MAX, ..] => return Err(ReadError::NewerChunk),
        [TAGS..=u8::MAX, ..] => return Ok((None, 0)),
        [tag, ref fields @ ..] => {
            let mut plain = decompress(fields, max_bytes)?;
            let decompressed = plain.len();
            plain.insert(0, tag);
            (Some(plain), decompressed)
        }
    };
    let chunk = postcard::from_bytes(plain.as_deref().unwrap_or(payload));
    Ok((Some(chunk.map_err(|_| ReadError::unknown_content())?), decompressed))
}
