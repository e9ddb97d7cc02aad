//! The container: a signature, a version, and checksummed, compressed chunks.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use twox_hash::XxHash3_64;

use super::format::{Chunk, VERSION};

const SIGNATURE: &[u8; 8] = b"TICKSCOP";
/// Room for the largest config. A chunk that claims more is damaged.
pub const MAX_CHUNK_BYTES: usize = 32 << 20;
/// Higher levels gain little on this data and are much slower.
const DEFLATE_LEVEL: u8 = 3;

#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("this is not a Tickscope recording")]
    NotARecording,
    #[error(
        "this recording has format {0}, from a newer Tickscope; this one reads up to format {VERSION}"
    )]
    Newer(u32),
    #[error("the recording is cut short")]
    Cut,
    #[error("the recording is damaged: {0}")]
    Invalid(String),
    #[error(transparent)]
    Io(io::Error),
}

impl Damage {
    pub fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }
}

impl From<io::Error> for Damage {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Cut } else { Self::Io(error) }
    }
}

/// Goes by what the file starts with, not by its name.
pub fn is_recording(path: &Path) -> bool {
    let start = File::open(path).and_then(|mut file| read_array(&mut file));
    start.is_ok_and(|start| start == *SIGNATURE)
}

fn read_array<const N: usize>(source: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).map(|()| bytes)
}

pub struct ChunkWriter<W> {
    sink: W,
    /// Each checksum is seeded with the one before, so chunks cannot be lost or swapped unnoticed.
    checksum: u64,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(mut sink: W) -> io::Result<Self> {
        sink.write_all(SIGNATURE)?;
        sink.write_all(&VERSION.to_le_bytes())?;
        Ok(Self { sink, checksum: 0 })
    }

    pub fn write(&mut self, chunk: &Chunk) -> io::Result<()> {
        let plain = postcard::to_stdvec(chunk).map_err(io::Error::other)?;
        if plain.len() > MAX_CHUNK_BYTES {
            return Err(io::Error::other(
                "a moment of this run takes more than the limit of 32 MiB",
            ));
        }
        let packed = miniz_oxide::deflate::compress_to_vec(&plain, DEFLATE_LEVEL);
        self.checksum = XxHash3_64::oneshot_with_seed(self.checksum, &packed);
        self.sink.write_all(&(packed.len() as u32).to_le_bytes())?;
        self.sink.write_all(&self.checksum.to_le_bytes())?;
        self.sink.write_all(&packed)
    }
}

pub struct ChunkReader<R> {
    source: R,
    checksum: u64,
    pub bytes_read: usize,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(mut source: R) -> Result<Self, Damage> {
        match read_array(&mut source).map_err(Damage::from) {
            Ok(start) if start == *SIGNATURE => {}
            Ok(_) | Err(Damage::Cut) => return Err(Damage::NotARecording),
            Err(other) => return Err(other),
        }
        match u32::from_le_bytes(read_array(&mut source)?) {
            0 => Err(Damage::invalid("its format number is 0")),
            1..=VERSION => Ok(Self { source, checksum: 0, bytes_read: 0 }),
            newer => Err(Damage::Newer(newer)),
        }
    }

    pub fn read(&mut self) -> Result<Chunk, Damage> {
        let length = u32::from_le_bytes(read_array(&mut self.source)?);
        let checksum = u64::from_le_bytes(read_array(&mut self.source)?);
        // Grown as bytes arrive, since a damaged length must not size an allocation.
        let mut packed = Vec::new();
        let most = u64::from(length).min(2 * MAX_CHUNK_BYTES as u64);
        self.source.by_ref().take(most).read_to_end(&mut packed)?;
        self.bytes_read += packed.len();
        if (packed.len() as u64) < most {
            return Err(Damage::Cut);
        }
        self.checksum = XxHash3_64::oneshot_with_seed(self.checksum, &packed);
        if self.checksum != checksum {
            return Err(Damage::invalid("a chunk does not match its checksum"));
        }
        let plain = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, MAX_CHUNK_BYTES)
            .map_err(|_| Damage::invalid("a chunk does not unpack within the limit of 32 MiB"))?;
        postcard::from_bytes(&plain).map_err(Damage::invalid)
    }
}
