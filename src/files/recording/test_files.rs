//! Recordings in memory, and ones that no writer of ours would make. For tests and the fuzzer, whose
//! bytes would otherwise stop at the first checksum.

use super::{
    chunks::{ChunkReader, ChunkWriter, ReadError, pack},
    format::{Chunk, StepBlock, StoredEntry},
    read::{OpenedRecording, read},
    write::write,
};
use crate::history::{job::Progress, run::Run};

/// A stretch that claims more is left as it is, and refused.
const MAX_FITTED_SAMPLES: usize = 1 << 12;

pub fn bytes_of(run: &Run) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(run, &mut bytes, &Progress::default()).expect("the run can be saved");
    bytes
}

pub fn open_bytes(bytes: &[u8]) -> Result<OpenedRecording, ReadError> {
    read(bytes, bytes.len(), &Progress::default(), &mut |_| {})
}

/// The chunks of `file`, unpacked and end to end.
pub fn plain_chunks(file: &[u8]) -> Vec<u8> {
    let mut chunks = ChunkReader::new(file).expect("it is a recording");
    std::iter::from_fn(|| chunks.read().ok()).flat_map(|chunk| plain(&chunk)).collect()
}

/// The reverse. With `fit_evidence`, each stretch gets as many rows as its entries have steps.
pub fn file_of_plain_chunks(mut bytes: &[u8], fit_evidence: bool) -> Vec<u8> {
    let (mut payloads, mut channels, mut is_at_start) = (Vec::new(), 0, false);
    while let Ok((mut chunk, rest)) = postcard::take_from_bytes(bytes) {
        match &mut chunk {
            Chunk::Run { game, .. } => channels = game.channels.len(),
            Chunk::Play(stretch) if fit_evidence => fit(stretch, channels, is_at_start),
            _ => {}
        }
        is_at_start = matches!(chunk, Chunk::Root { .. });
        payloads.push(plain(&chunk));
        bytes = rest;
    }
    payloads.push(bytes.to_vec());
    file_of(payloads)
}

/// With sound checksums, and no thought for what a reader can afford.
pub(super) fn file_of(plain_chunks: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut chunks = ChunkWriter::new(&mut file).expect("a Vec takes any bytes");
    for plain in plain_chunks {
        chunks.write_payload(&pack(&plain)).expect("a Vec takes any bytes");
    }
    file
}

pub(super) fn plain(chunk: &Chunk) -> Vec<u8> {
    postcard::to_stdvec(chunk).expect("any chunk can be encoded")
}

fn fit(stretch: &mut StepBlock, channels: usize, is_at_start: bool) {
    let steps: u64 = stretch.entries.iter().map(StoredEntry::steps).sum();
    let rows = steps as usize + usize::from(is_at_start);
    if rows.saturating_mul(channels + 1) <= MAX_FITTED_SAMPLES {
        stretch.hashes.resize(rows, [0; 8]);
        stretch.flags.resize(rows, 0);
        stretch.channels.resize(rows * channels * 4, 0);
    }
}
