//! The container: a signature, the number of the format, and chunks with checksums.

use std::{
    io::{self, Read, Write},
    path::Path,
    sync::{Arc, Weak},
};

use twox_hash::XxHash3_64;

use super::{
    budget::Budget,
    parts::states_chunk,
    payload::{MAX_CHUNK_BYTES, pack, unpack},
    types::{Chunk, Format, IndexEntry},
};
use crate::{
    chunks::{error::ReadError, format_1},
    files::error::open_file,
    shared_vec::SharedVec,
    stored::{StateBlock, StateSpan},
};

const SIGNATURE: &[u8; 8] = b"TICKSCOP";
/// The size of the file's header, and also of each chunk's header.
pub const HEADER_BYTES: u64 = 12;
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

/// Looks at the file's first bytes, and ignores its name.
pub fn is_recording(path: &Path) -> bool {
    let start = open_file(path).and_then(|mut file| read_array(&mut file));
    start.is_ok_and(|start| start == *SIGNATURE)
}

pub fn read_array<const N: usize>(source: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).map(|()| bytes)
}

/// The checksum and payload of the next chunk, unchecked.
pub fn read_payload(source: &mut impl Read) -> Result<(u64, Vec<u8>), ReadError> {
    let length = u64::from(u32::from_le_bytes(read_array(source)?)).min(MAX_PAYLOAD_BYTES);
    let checksum = u64::from_le_bytes(read_array(source)?);
    // The length may be damaged, so a large buffer grows only as bytes arrive.
    let mut payload = Vec::with_capacity(length.min(1 << 16) as usize);
    if (source.take(length).read_to_end(&mut payload)? as u64) < length {
        return Err(ReadError::CutShort);
    }
    Ok((checksum, payload))
}

/// A point between two chunks, with all that is needed to go on reading or writing there.
#[derive(Clone)]
pub struct FilePosition {
    pub format: Format,
    /// The bytes of all chunks so far.
    chunk_bytes: u64,
    /// Each checksum is seeded with the one before, so that lost or swapped chunks are detected.
    checksum: u64,
    index: SharedVec<IndexEntry>,
    pub budget: Budget,
    /// The last base that a writer wrote.
    base: Weak<StateBlock>,
}

impl FilePosition {
    fn start(format: Format) -> Self {
        let (index, budget) = (SharedVec::default(), Budget::of(format));
        Self { format, chunk_bytes: 0, checksum: 0, index, budget, base: Weak::new() }
    }

    pub fn offset(&self) -> u64 {
        HEADER_BYTES + self.chunk_bytes
    }

    /// How many chunks so far have this tag.
    pub fn count_of(&self, tag: u8) -> usize {
        self.index.iter().filter(|entry| entry.tag == tag).count()
    }

    pub fn last_chunk_offset(&self) -> u64 {
        self.offset() - self.last_chunk_bytes()
    }

    /// How large the next chunk may be when unpacked, if its payload has `payload_bytes`.
    pub fn max_unpacked_bytes(&self, payload_bytes: usize) -> u64 {
        self.budget.max_unpacked_bytes(self.bytes_after(payload_bytes))
    }

    fn last_chunk_bytes(&self) -> u64 {
        self.index.last().map_or(0, |last| HEADER_BYTES + u64::from(last.payload_bytes))
    }

    /// Pays for the next chunk, and returns whether the budget covers it.
    fn spend(&mut self, chunk: &Chunk, unpacked_bytes: usize, payload: &[u8]) -> bool {
        self.budget.spend(chunk, unpacked_bytes, self.bytes_after(payload.len()))
    }

    fn bytes_after(&self, payload_bytes: usize) -> u64 {
        self.chunk_bytes + HEADER_BYTES + payload_bytes as u64
    }

    fn checksum_of(&self, payload: &[u8]) -> u64 {
        XxHash3_64::oneshot_with_seed(self.checksum, payload)
    }

    fn advance(&mut self, payload: &[u8], checksum: u64, chunk: Option<&Chunk>) {
        self.index.push(IndexEntry::of(payload, chunk));
        (self.chunk_bytes, self.checksum) = (self.bytes_after(payload.len()), checksum);
    }
}

pub struct ChunkWriter<W> {
    pub sink: W,
    pub position: FilePosition,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(sink: W) -> io::Result<Self> {
        Self::of_format(sink, Format::Three)
    }

    /// Only `write_payload` can write format 1, which tests need.
    pub fn of_format(mut sink: W, format: Format) -> io::Result<Self> {
        sink.write_all(SIGNATURE)?;
        sink.write_all(&(format as u32).to_le_bytes())?;
        Ok(Self::resume(sink, FilePosition::start(format)))
    }

    /// `sink` must hold a file up to `position`.
    pub fn resume(sink: W, position: FilePosition) -> Self {
        Self { sink, position }
    }

    pub fn write(&mut self, chunk: &Chunk) -> io::Result<()> {
        self.write_with_tail(chunk, &[])
    }

    /// Writes them for the branch with this number, after their base unless that was the last.
    pub fn write_states(&mut self, slot: usize, span: &StateSpan) -> io::Result<()> {
        if let Some(base) = &span.block.base
            && self.position.base.as_ptr() != Arc::as_ptr(base)
        {
            self.write(&Chunk::Base(base.bytes()?.into_owned()))?;
            self.position.base = Arc::downgrade(base);
        }
        self.write(&states_chunk(slot, span)?)
    }

    /// Ends the file with its index and its `End`.
    pub fn finish(&mut self, current: u32, bookmarks: Vec<(u64, String)>) -> io::Result<()> {
        let index_offset = self.position.offset();
        self.write(&Chunk::Index(self.position.index.iter().copied().collect()))?;
        self.write_with_tail(&Chunk::End { current, bookmarks }, &index_offset.to_le_bytes())
    }

    pub fn write_payload(&mut self, payload: &[u8], chunk: Option<&Chunk>) -> io::Result<()> {
        let checksum = self.position.checksum_of(payload);
        self.position.advance(payload, checksum, chunk);
        self.sink.write_all(&(payload.len() as u32).to_le_bytes())?;
        self.sink.write_all(&checksum.to_le_bytes())?;
        self.sink.write_all(payload)
    }

    pub fn flush(&mut self) -> io::Result<&W> {
        self.sink.flush().map(|()| &self.sink)
    }

    fn write_with_tail(&mut self, chunk: &Chunk, tail: &[u8]) -> io::Result<()> {
        let plain = postcard::to_stdvec(chunk).map_err(io::Error::other)?;
        if plain.len() > MAX_CHUNK_BYTES {
            return Err(io::Error::other(
                "a chunk of this run takes more than the limit of 32 MiB",
            ));
        }
        let mut payload = pack(&plain);
        payload.extend(tail);
        let unpacked_bytes = if matches!(chunk, Chunk::States(_)) { 0 } else { plain.len() - 1 };
        if !self.position.spend(chunk, unpacked_bytes, &payload) {
            return Err(io::Error::other("this run would take over 4 GiB of memory to open"));
        }
        self.write_payload(&payload, Some(chunk))
    }
}

pub struct ChunkReader<R> {
    pub source: R,
    /// It stays before the index and the `End`, so that a writer can continue a copy from here.
    pub position: FilePosition,
    before_index: Option<FilePosition>,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(mut source: R) -> Result<Self, ReadError> {
        match read_array(&mut source).map_err(ReadError::from) {
            Ok(start) if start == *SIGNATURE => {}
            Ok(_) | Err(ReadError::CutShort) => return Err(ReadError::NotARecording),
            Err(other) => return Err(other),
        }
        let format = match u32::from_le_bytes(read_array(&mut source)?) {
            0 => return Err(ReadError::invalid("its format number is 0")),
            1 => Format::One,
            2 => Format::Two,
            3 => Format::Three,
            found => return Err(ReadError::NewerFormat { found, newest: Format::Three as u32 }),
        };
        Ok(Self { source, position: FilePosition::start(format), before_index: None })
    }

    /// Reads on from `position`. `source` must be at the start of the chunk before it, whose
    /// checksum shows whether this is still the same recording.
    pub fn resume(mut source: R, position: FilePosition) -> Result<Self, ReadError> {
        let mut last = source.by_ref().take(position.last_chunk_bytes());
        let checksum = read_array::<4>(&mut last).and_then(|_| read_array(&mut last));
        io::copy(&mut last, &mut io::sink())?;
        if checksum.ok() != Some(position.checksum.to_le_bytes()) || last.limit() > 0 {
            return Err(ReadError::Replaced);
        }
        Ok(Self { source, position, before_index: None })
    }

    /// The next chunk that this version knows. The index is checked here, and not returned.
    pub fn read(&mut self) -> Result<Chunk, ReadError> {
        loop {
            match self.read_any()? {
                Some(Chunk::Index(index)) => return self.read_end(&index),
                Some(chunk) => return Ok(chunk),
                None => {}
            }
        }
    }

    fn read_end(&mut self, index: &[IndexEntry]) -> Result<Chunk, ReadError> {
        let end = self.read_any();
        self.position = self.before_index.take().expect("an index was read");
        match end? {
            _ if !self.position.index.iter().eq(index) => Err(ReadError::wrong_index()),
            Some(end @ Chunk::End { .. }) => Ok(end),
            _ => Err(ReadError::chunk_out_of_place()),
        }
    }

    fn read_any(&mut self) -> Result<Option<Chunk>, ReadError> {
        let (checksum, payload) = read_payload(&mut self.source)?;
        if self.position.checksum_of(&payload) != checksum {
            return Err(ReadError::wrong_checksum());
        }
        let max_bytes = self.position.max_unpacked_bytes(payload.len());
        let (chunk, unpacked_bytes) = match self.position.format {
            Format::One => {
                format_1::unpack(&payload, max_bytes).map(|(it, bytes)| (Some(it), bytes))?
            }
            Format::Two | Format::Three => unpack(&payload, max_bytes)?,
        };
        if matches!(chunk, Some(Chunk::Index(_))) {
            self.before_index.get_or_insert_with(|| self.position.clone());
        }
        if chunk.as_ref().is_some_and(|it| !self.position.spend(it, unpacked_bytes, &payload)) {
            return Err(ReadError::OverBudget);
        }
        if !matches!(chunk, Some(Chunk::End { .. })) {
            self.position.advance(&payload, checksum, chunk.as_ref());
        }
        Ok(chunk)
    }
}
