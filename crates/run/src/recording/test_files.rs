//! Builds recordings in memory for tests and the fuzzer, including invalid ones with correct
//! checksums. Random bytes would never get past the first checksum.

use std::{fs::File, path::Path};

use tickscope_format::chunks::{
    Chunk, ChunkReader, ChunkWriter, Format, StepBlock, compress, error::ReadError, pack,
    types::Entry,
};

use super::{
    read::{OpenedRecording, read, read_log},
    write::write,
};
use crate::{
    job::Progress,
    logs::{LogOptions, LogReader},
    run::Run,
    stored::BlockPager,
};

/// A block that claims more samples is not fitted, so the reader refuses it.
const MAX_FITTED_SAMPLES: usize = 1 << 12;

pub fn bytes_of(run: &Run) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(run, &mut bytes, &Progress::default()).expect("the run can be saved");
    bytes
}

pub fn open_bytes(bytes: &[u8]) -> Result<OpenedRecording, ReadError> {
    open_with(ChunkReader::new(bytes)?)
}

/// Opens either format with the small budget of format 1, which the fuzzer's memory has room for.
pub fn open_in_little_memory(bytes: &[u8]) -> Result<OpenedRecording, ReadError> {
    let mut chunks = ChunkReader::new(bytes)?;
    chunks.position.budget.first_credit = 64 << 20;
    open_with(chunks)
}

fn open_with(chunks: ChunkReader<&[u8]>) -> Result<OpenedRecording, ReadError> {
    Ok(read(chunks, BlockPager::default(), 0, &Progress::default(), &mut |_| {})?.0)
}

/// Opens a file whose blocks of states all stay on the disk.
pub fn open_paged(file: &Path) -> Result<OpenedRecording, ReadError> {
    let (chunks, pager) =
        (ChunkReader::new(File::open(file)?)?, BlockPager::within(File::open(file).ok(), 0));
    Ok(read(chunks, pager, 0, &Progress::default(), &mut |_| {})?.0)
}

pub fn open_log(bytes: &[u8]) -> Result<OpenedRecording, ReadError> {
    open_log_with(bytes, &LogOptions::default())
}

pub fn open_log_with(bytes: &[u8], options: &LogOptions) -> Result<OpenedRecording, ReadError> {
    read_log(bytes, LogReader::new(options.clone(), false), &mut |_| {})
}

/// The chunks of `file`, unpacked and end to end.
pub fn plain_chunks(file: &[u8]) -> Vec<u8> {
    let mut chunks = ChunkReader::new(file).expect("it is a recording");
    std::iter::from_fn(|| chunks.read().ok()).flat_map(|chunk| plain(&chunk)).collect()
}

/// The reverse of [`plain_chunks`]. With `fit_results`, each block gets as many rows as its entries have steps.
pub fn file_of_plain_chunks(mut bytes: &[u8], fit_results: bool, is_format_1: bool) -> Vec<u8> {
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
    payloads.extend((!bytes.is_empty()).then(|| bytes.to_vec()));
    file_of(if is_format_1 { Format::One } else { Format::Three }, payloads)
}

/// A file with correct checksums and no index. It may be over the reader's budget.
pub fn file_of(format: Format, plain_chunks: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut chunks = ChunkWriter::of_format(&mut file, format).expect("a Vec takes any bytes");
    for plain in plain_chunks {
        let payload = if format == Format::One { compress(&plain) } else { pack(&plain) };
        chunks.write_payload(&payload, None).expect("a Vec takes any bytes");
    }
    file
}

pub fn plain(chunk: &Chunk) -> Vec<u8> {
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
