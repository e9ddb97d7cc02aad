//! The container: a signature, a version, and checksummed, compressed chunks.

use std::{
    io::{self, Read, Write},
    path::Path,
};

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use twox_hash::XxHash3_64;

use super::{
    budget::{Budget, CREDIT_PER_BYTE},
    format::{Chunk, VERSION},
};
use crate::files::error::open_file;

const SIGNATURE: &[u8; 8] = b"TICKSCOP";
/// Of the file, and also of each chunk.
const HEADER_BYTES: u64 = 12;
/// Room for the largest config. A chunk that claims more is damaged.
pub const MAX_CHUNK_BYTES: usize = 32 << 20;
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
/// Higher levels gain little on this data and are much slower.
const DEFLATE_LEVEL: u8 = 1;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("this is not a Tickscope recording")]
    NotARecording,
    #[error(
        "this recording has format {0}, from a newer Tickscope; this one reads up to format {VERSION}"
    )]
    Newer(u32),
    #[error("the recording is cut short")]
    Cut,
    #[error("the recording unpacks to more than the limit of {CREDIT_PER_BYTE} times its size")]
    Bloated,
    #[error("the file now holds another recording")]
    Replaced,
    #[error("the recording is damaged: {0}")]
    Invalid(String),
    #[error(transparent)]
    Io(io::Error),
}

impl ReadError {
    pub fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Cut } else { Self::Io(error) }
    }
}

/// Goes by what the file starts with, not by its name.
pub fn is_recording(path: &Path) -> bool {
    let start = open_file(path).and_then(|mut file| read_array(&mut file));
    start.is_ok_and(|start| start == *SIGNATURE)
}

fn read_array<const N: usize>(source: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).map(|()| bytes)
}

pub fn pack(plain: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(plain, DEFLATE_LEVEL)
}

pub struct ChunkWriter<W> {
    sink: W,
    /// Each checksum is seeded with the one before, so chunks cannot be lost or swapped unnoticed.
    checksum: u64,
    budget: Budget,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(mut sink: W) -> io::Result<Self> {
        sink.write_all(SIGNATURE)?;
        sink.write_all(&VERSION.to_le_bytes())?;
        Ok(Self { sink, checksum: 0, budget: Budget::default() })
    }

    pub fn write(&mut self, chunk: &Chunk) -> io::Result<()> {
        let plain = postcard::to_stdvec(chunk).map_err(io::Error::other)?;
        let too_large =
            || io::Error::other("a moment of this run takes more than the limit of 32 MiB");
        if plain.len() > MAX_CHUNK_BYTES {
            return Err(too_large());
        }
        let mut payload = pack(&plain);
        self.budget.earn(HEADER_BYTES + payload.len() as u64);
        let padding = self.budget.spend(chunk, plain.len());
        if payload.len() as u64 + padding > MAX_PAYLOAD_BYTES {
            return Err(too_large());
        }
        self.budget.earn(padding);
        payload.resize(payload.len() + padding as usize, 0);
        self.write_payload(&payload)
    }

    pub fn write_payload(&mut self, payload: &[u8]) -> io::Result<()> {
        self.checksum = XxHash3_64::oneshot_with_seed(self.checksum, payload);
        self.sink.write_all(&(payload.len() as u32).to_le_bytes())?;
        self.sink.write_all(&self.checksum.to_le_bytes())?;
        self.sink.write_all(payload)
    }

    pub fn flush(&mut self) -> io::Result<&W> {
        self.sink.flush().map(|()| &self.sink)
    }
}

/// How far a file has been read.
#[derive(Clone)]
pub struct ReadPosition {
    /// Where the last whole chunk starts, and where it ends.
    pub last_chunk: u64,
    pub offset: u64,
    checksum: u64,
    pub(super) budget: Budget,
}

pub struct ChunkReader<R> {
    source: R,
    pub place: ReadPosition,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(mut source: R) -> Result<Self, ReadError> {
        match read_array(&mut source).map_err(ReadError::from) {
            Ok(start) if start == *SIGNATURE => {}
            Ok(_) | Err(ReadError::Cut) => return Err(ReadError::NotARecording),
            Err(other) => return Err(other),
        }
        match u32::from_le_bytes(read_array(&mut source)?) {
            0 => Err(ReadError::invalid("its format number is 0")),
            1..=VERSION => Ok(Self {
                source,
                place: ReadPosition {
                    last_chunk: 0,
                    offset: HEADER_BYTES,
                    checksum: 0,
                    budget: Budget::default(),
                },
            }),
            newer => Err(ReadError::Newer(newer)),
        }
    }

    /// Goes on after `place`. `source` is at that place's last chunk, which must still be there.
    pub fn resume(mut source: R, place: ReadPosition) -> Result<Self, ReadError> {
        let mut last = source.by_ref().take(place.offset - place.last_chunk);
        let checksum = read_array::<4>(&mut last).and_then(|_| read_array(&mut last));
        io::copy(&mut last, &mut io::sink())?;
        if checksum.ok() != Some(place.checksum.to_le_bytes()) || last.limit() > 0 {
            return Err(ReadError::Replaced);
        }
        Ok(Self { source, place })
    }

    pub fn read(&mut self) -> Result<Chunk, ReadError> {
        let length = u32::from_le_bytes(read_array(&mut self.source)?);
        let checksum = u64::from_le_bytes(read_array(&mut self.source)?);
        // Grown as bytes arrive, since a damaged length must not size an allocation.
        let mut packed = Vec::new();
        let most = u64::from(length).min(MAX_PAYLOAD_BYTES);
        self.source.by_ref().take(most).read_to_end(&mut packed)?;
        if (packed.len() as u64) < most {
            return Err(ReadError::Cut);
        }
        if XxHash3_64::oneshot_with_seed(self.place.checksum, &packed) != checksum {
            return Err(ReadError::invalid("a chunk does not match its checksum"));
        }
        let place = &mut self.place;
        (place.last_chunk, place.checksum) = (place.offset, checksum);
        place.offset += HEADER_BYTES + most;
        place.budget.earn(HEADER_BYTES + most);

        let plain = unpack(&packed, place.budget.most_unpacked_bytes())?;
        let chunk = postcard::from_bytes(&plain).map_err(|_| {
            ReadError::invalid("a chunk holds something that this format does not have")
        })?;
        match place.budget.spend(&chunk, plain.len()) {
            0 => Ok(chunk),
            _ => Err(ReadError::Bloated),
        }
    }
}

/// Whatever follows the end of the stream is padding.
fn unpack(payload: &[u8], affordable_bytes: u64) -> Result<Vec<u8>, ReadError> {
    let limit = affordable_bytes.min(MAX_CHUNK_BYTES as u64) as usize;
    decompress_to_vec_with_limit(payload, limit).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput if limit < MAX_CHUNK_BYTES => ReadError::Bloated,
        TINFLStatus::HasMoreOutput => {
            ReadError::invalid("a chunk unpacks to more than the limit of 32 MiB")
        }
        _ => ReadError::invalid("a chunk does not unpack"),
    })
}
