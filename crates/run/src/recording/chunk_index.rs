//! Reads single chunks of a finished file, at the places that its index gives.

use std::io::{Read, Seek, SeekFrom};

use tickscope_format::chunks::{
    ChunkReader, Format, HEADER_BYTES,
    error::ReadError,
    read_array, read_payload,
    types::{Chunk, IndexEntry},
    unpack,
};
use twox_hash::XxHash3_64;

pub struct ChunkIndex<R> {
    pub source: R,
    pub entries: Vec<IndexEntry>,
    /// Where each chunk starts, and then where the index does.
    offsets: Vec<u64>,
}

impl<R: Read + Seek> ChunkIndex<R> {
    /// Checks the index and the `End`, and that the listed chunks fill the file.
    pub fn read(mut source: R) -> Result<Self, ReadError> {
        if ChunkReader::new(&mut source)?.position.format == Format::One {
            return Err(ReadError::wrong_index());
        }
        let size = source.seek(SeekFrom::End(-8))? + 8;
        let index_offset = u64::from_le_bytes(read_array(&mut source)?);
        source.seek(SeekFrom::Start(index_offset))?;
        let (index_checksum, index) = read_payload(&mut source)?;
        let (end_checksum, end) = read_payload(&mut source)?;
        let (Chunk::End { current: 0, .. }, Chunk::Index(entries)) =
            (checked(index_checksum, end_checksum, &end)?, decoded(&index)?)
        else {
            return Err(ReadError::wrong_index());
        };

        let mut offsets = vec![HEADER_BYTES];
        for (number, entry) in entries.iter().enumerate() {
            offsets.push(offsets[number] + HEADER_BYTES + u64::from(entry.payload_bytes));
        }
        let is_filled = offsets[entries.len()] == index_offset && source.stream_position()? == size;
        let mut file = Self { source, entries, offsets };
        let seed = file.checksum_before(file.entries.len())?;
        let is_intact = XxHash3_64::oneshot_with_seed(seed, &index) == index_checksum;
        if is_filled && is_intact { Ok(file) } else { Err(ReadError::wrong_index()) }
    }

    /// The offset at which this chunk ends.
    pub fn end_of(&self, number: usize) -> u64 {
        self.offsets[number + 1]
    }

    /// Checks it against its checksum and its entry.
    pub fn chunk(&mut self, number: usize) -> Result<Chunk, ReadError> {
        let seed = self.checksum_before(number)?;
        self.source.seek(SeekFrom::Start(self.offsets[number]))?;
        let (checksum, payload) = read_payload(&mut self.source)?;
        let chunk = checked(seed, checksum, &payload)?;
        if IndexEntry::of(&payload, Some(&chunk)) != self.entries[number] {
            return Err(ReadError::wrong_index());
        }
        Ok(chunk)
    }

    fn checksum_before(&mut self, number: usize) -> Result<u64, ReadError> {
        let Some(before) = number.checked_sub(1) else { return Ok(0) };
        self.source.seek(SeekFrom::Start(self.offsets[before] + 4))?;
        Ok(u64::from_le_bytes(read_array(&mut self.source)?))
    }
}

fn checked(seed: u64, checksum: u64, payload: &[u8]) -> Result<Chunk, ReadError> {
    if XxHash3_64::oneshot_with_seed(seed, payload) != checksum {
        return Err(ReadError::wrong_checksum());
    }
    decoded(payload)
}

fn decoded(payload: &[u8]) -> Result<Chunk, ReadError> {
    unpack(payload, u64::MAX)?.0.ok_or_else(ReadError::unknown_content)
}
