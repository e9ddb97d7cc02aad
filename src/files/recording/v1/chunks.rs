//! The container: a signature, a version, and checksummed, compressed chunks.

use std::{
    io::{self, Read, Write},
    path::Path,
};

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use twox_hash::XxHash3_64;

use super::{
    budget::{Budget, CREDIT_PER_BYTE},
    types::Chunk,
};
use crate::files::{error::open_file, recording::error::ReadError};

const VERSION: u32 = 1;
const SIGNATURE: &[u8; 8] = b"TICKSCOP";
/// The size of the file's header, and also of each chunk's header.
const HEADER_BYTES: u64 = 12;
/// Room for the largest config. A chunk that claims more is damaged.
pub const MAX_CHUNK_BYTES: usize = 32 << 20;
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
/// Higher levels gain little on this data and are much slower.
const DEFLATE_LEVEL: u8 = 1;

const OVER_BUDGET: ReadError = ReadError::OverBudget { ratio: CREDIT_PER_BYTE };

/// Looks at the file's first bytes, and ignores its name.
pub fn is_recording(path: &Path) -> bool {
    let start = open_file(path).and_then(|mut file| read_array(&mut file));
    start.is_ok_and(|start| start == *SIGNATURE)
}

fn read_array<const N: usize>(source: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).map(|()| bytes)
}

pub fn compress(plain: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(plain, DEFLATE_LEVEL)
}

/// A point between two chunks, with all that is needed to go on reading or writing there.
#[derive(Clone, Default)]
pub struct FilePosition {
    /// The bytes of all chunks so far.
    chunk_bytes: u64,
    last_chunk_bytes: u64,
    /// Each checksum is seeded with the one before, so that lost or swapped chunks are detected.
    checksum: u64,
    budget: Budget,
}

impl FilePosition {
    pub fn offset(&self) -> u64 {
        HEADER_BYTES + self.chunk_bytes
    }

    pub fn last_chunk_offset(&self) -> u64 {
        self.offset() - self.last_chunk_bytes
    }

    /// How large the next chunk may be when unpacked, if its payload has `payload_bytes`.
    pub fn max_unpacked_bytes(&self, payload_bytes: usize) -> u64 {
        self.budget.max_unpacked_bytes(self.bytes_after(payload_bytes))
    }

    /// Pays for the next chunk, and returns the padding that it would need.
    fn spend(&mut self, chunk: &Chunk, plain: &[u8], payload: &[u8]) -> u64 {
        self.budget.spend(chunk, plain.len(), self.bytes_after(payload.len()))
    }

    fn bytes_after(&self, payload_bytes: usize) -> u64 {
        self.chunk_bytes + HEADER_BYTES + payload_bytes as u64
    }

    fn checksum_of(&self, payload: &[u8]) -> u64 {
        XxHash3_64::oneshot_with_seed(self.checksum, payload)
    }

    fn advance(&mut self, payload: &[u8], checksum: u64) {
        (self.last_chunk_bytes, self.checksum) = (HEADER_BYTES + payload.len() as u64, checksum);
        self.chunk_bytes += self.last_chunk_bytes;
    }
}

pub struct ChunkWriter<W> {
    sink: W,
    pub position: FilePosition,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(mut sink: W) -> io::Result<Self> {
        sink.write_all(SIGNATURE)?;
        sink.write_all(&VERSION.to_le_bytes())?;
        Ok(Self::resume(sink, FilePosition::default()))
    }

    /// `sink` must hold a file up to `position`.
    pub fn resume(sink: W, position: FilePosition) -> Self {
        Self { sink, position }
    }

    pub fn write(&mut self, chunk: &Chunk) -> io::Result<()> {
        let plain = postcard::to_stdvec(chunk).map_err(io::Error::other)?;
        let too_large =
            || io::Error::other("a chunk of this run takes more than the limit of 32 MiB");
        if plain.len() > MAX_CHUNK_BYTES {
            return Err(too_large());
        }
        let mut payload = compress(&plain);
        let padded_bytes = payload.len() as u64 + self.position.spend(chunk, &plain, &payload);
        if padded_bytes > MAX_PAYLOAD_BYTES {
            return Err(too_large());
        }
        payload.resize(padded_bytes as usize, 0);
        self.write_payload(&payload)
    }

    pub fn write_payload(&mut self, payload: &[u8]) -> io::Result<()> {
        let checksum = self.position.checksum_of(payload);
        self.position.advance(payload, checksum);
        self.sink.write_all(&(payload.len() as u32).to_le_bytes())?;
        self.sink.write_all(&checksum.to_le_bytes())?;
        self.sink.write_all(payload)
    }

    pub fn flush(&mut self) -> io::Result<&W> {
        self.sink.flush().map(|()| &self.sink)
    }
}

pub struct ChunkReader<R> {
    source: R,
    /// It stays before an `End` chunk, so that a writer can continue a copy of the file from here.
    pub position: FilePosition,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(mut source: R) -> Result<Self, ReadError> {
        match read_array(&mut source).map_err(ReadError::from) {
            Ok(start) if start == *SIGNATURE => {}
            Ok(_) | Err(ReadError::CutShort) => return Err(ReadError::NotARecording),
            Err(other) => return Err(other),
        }
        match u32::from_le_bytes(read_array(&mut source)?) {
            0 => Err(ReadError::invalid("its format number is 0")),
            VERSION => Ok(Self { source, position: FilePosition::default() }),
            found => Err(ReadError::NewerFormat { found, newest: VERSION }),
        }
    }

    /// Reads on from `position`. `source` must be at the start of the chunk before it, whose
    /// checksum shows whether this is still the same recording.
    pub fn resume(mut source: R, position: FilePosition) -> Result<Self, ReadError> {
        let mut last = source.by_ref().take(position.last_chunk_bytes);
        let checksum = read_array::<4>(&mut last).and_then(|_| read_array(&mut last));
        io::copy(&mut last, &mut io::sink())?;
        if checksum.ok() != Some(position.checksum.to_le_bytes()) || last.limit() > 0 {
            return Err(ReadError::Replaced);
        }
        Ok(Self { source, position })
    }

    pub fn read(&mut self) -> Result<Chunk, ReadError> {
        let length = u32::from_le_bytes(read_array(&mut self.source)?);
        let checksum = u64::from_le_bytes(read_array(&mut self.source)?);
        // The length may be damaged, so the buffer grows only as bytes arrive.
        let (mut payload, length) = (Vec::new(), u64::from(length).min(MAX_PAYLOAD_BYTES));
        if (self.source.by_ref().take(length).read_to_end(&mut payload)? as u64) < length {
            return Err(ReadError::CutShort);
        }
        if self.position.checksum_of(&payload) != checksum {
            return Err(ReadError::invalid("a chunk does not match its checksum"));
        }
        let plain = decompress(&payload, self.position.max_unpacked_bytes(payload.len()))?;
        let chunk = postcard::from_bytes(&plain).map_err(|_| {
            ReadError::invalid("a chunk holds something that this format does not have")
        })?;
        if self.position.spend(&chunk, &plain, &payload) > 0 {
            return Err(OVER_BUDGET);
        }
        if !matches!(chunk, Chunk::End { .. }) {
            self.position.advance(&payload, checksum);
        }
        Ok(chunk)
    }
}

/// Bytes after the end of the DEFLATE stream are padding, and are ignored.
fn decompress(payload: &[u8], max_bytes: u64) -> Result<Vec<u8>, ReadError> {
    let limit = max_bytes.min(MAX_CHUNK_BYTES as u64) as usize;
    decompress_to_vec_with_limit(payload, limit).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput if limit < MAX_CHUNK_BYTES => OVER_BUDGET,
        TINFLStatus::HasMoreOutput => {
            ReadError::invalid("a chunk unpacks to more than the limit of 32 MiB")
        }
        _ => ReadError::invalid("a chunk does not unpack"),
    })
}
