//! Builds recordings in memory for tests and the fuzzer, including invalid ones with correct
//! checksums. Random bytes would never get past the first checksum.

use super::{
    error::ReadError,
    read::{OpenedRecording, read},
    v1::{Chunk, ChunkReader, ChunkWriter, StepBlock, compress, types::Entry},
    write::write,
};
use crate::history::{job::Progress, run::Run};

/// A block that claims more samples is not fitted, so the reader refuses it.
const MAX_FITTED_SAMPLES: usize = 1 << 12;

pub fn bytes_of(run: &Run) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(run, &mut bytes, &Progress::default()).expect("the run can be saved");
    bytes
}

pub fn open_bytes(bytes: &[u8]) -> Result<OpenedRecording, ReadError> {
    read(bytes, bytes.len(), &Progress::default(), &mut |_| {}).map(|(opened, _)| opened)
}

/// The chunks of `file`, unpacked and end to end.
pub fn plain_chunks(file: &[u8]) -> Vec<u8> {
    let mut chunks = ChunkReader::new(file).expect("it is a recording");
    std::iter::from_fn(|| chunks.read().ok()).flat_map(|chunk| plain(&chunk)).collect()
}

/// The reverse of [`plain_chunks`]. With `fit_results`, each block gets as many rows as its entries have steps.
pub fn file_of_plain_chunks(mut bytes: &[u8], fit_results: bool) -> Vec<u8> {
    let (mut payloads, mut channels, mut is_at_start) = (Vec::new(), 0, false);
    while let Ok((mut chunk, rest)) = postcard::take_from_bytes(bytes) {
        match &mut chunk {
            Chunk::Run { game, .. } => channels = game.channels.len(),
            Chunk::Play(block) if fit_results => fit(block, channels, is_at_start),
            _ => {}
        }
        is_at_start = matches!(chunk, Chunk::Root { .. });
        payloads.push(plain(&chunk));
        bytes = rest;
    }
    payloads.push(bytes.to_vec());
    file_of(payloads)
}

/// A file with correct checksums and no padding, so it may be over the reader's budget.
pub(super) fn file_of(plain_chunks: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut chunks = ChunkWriter::new(&mut file).expect("a Vec takes any bytes");
    for plain in plain_chunks {
        chunks.write_payload(&compress(&plain)).expect("a Vec takes any bytes");
    }
    file
}

pub(super) fn plain(chunk: &Chunk) -> Vec<u8> {
    postcard::to_stdvec(chunk).expect("any chunk can be encoded")
}

fn fit(block: &mut StepBlock, channels: usize, is_at_start: bool) {
    let steps: u64 = block.entries.iter().map(Entry::steps).sum();
    let rows = steps as usize + usize::from(is_at_start);
    if rows.saturating_mul(channels + 1) <= MAX_FITTED_SAMPLES {
        block.hashes.resize(rows, [0; 8]);
        block.flags.resize(rows, 0);
        block.channels.resize(rows * channels * 4, 0);
    }
}
