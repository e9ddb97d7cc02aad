//! Reads a log piece by piece, also as it grows.

use std::{
    fs::File,
    io::{ErrorKind, Read, Seek, SeekFrom},
    path::Path,
};

use tickscope_format::{chunks::error::ReadError, files::error::open_file};

use crate::logs::{LogError, LogReader};

const PIECE_BYTES: usize = 256 << 10;
/// On AMD's processors, a read into a buffer that starts just past a page is three times as slow.
const PAGE_BYTES: usize = 4096;
/// If the last bytes that were read are still in their place, it is still the same log.
const COMPARED_BYTES: usize = 256;

/// A log, as far as it has been read.
pub struct LogTail {
    pub reader: LogReader,
    pub offset: u64,
    last_bytes: Vec<u8>,
    /// Only its room is kept.
    piece: Vec<u8>,
}

impl From<LogError> for ReadError {
    fn from(error: LogError) -> Self {
        Self::Log(error.to_string())
    }
}

impl LogTail {
    pub fn new(reader: LogReader) -> Self {
        Self { reader, offset: 0, last_bytes: Vec::new(), piece: Vec::new() }
    }

    pub fn read_growth(&mut self, path: &Path) -> Result<(), ReadError> {
        let mut file = self.reopen(path)?;
        while self.read_piece(&mut file)? {}
        Ok(())
    }

    fn reopen(&self, path: &Path) -> Result<File, ReadError> {
        let (mut file, mut found) = (open_file(path)?, Vec::new());
        let count = self.last_bytes.len() as u64;
        file.seek(SeekFrom::Start(self.offset - count))?;
        file.by_ref().take(count).read_to_end(&mut found)?;
        if found == self.last_bytes { Ok(file) } else { Err(ReadError::Replaced) }
    }

    /// Returns false at the end of the file.
    pub fn read_piece(&mut self, source: &mut impl Read) -> Result<bool, ReadError> {
        self.piece.resize(PAGE_BYTES + PIECE_BYTES, 0);
        let page = self.piece.as_ptr().addr().wrapping_neg() % PAGE_BYTES;
        let piece = &mut self.piece[page..page + PIECE_BYTES];
        let (mut filled, mut read) = (0, Ok(()));
        // `read_to_end` would clear the buffer each time, and ask for a little at first.
        while filled < PIECE_BYTES && read.is_ok() {
            match source.read(&mut piece[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => read = Err(error),
            }
        }
        let piece = &piece[..filled];
        if piece.is_empty() {
            read?;
            self.reader.read_last_line()?;
            return Ok(false);
        }
        self.offset += piece.len() as u64;
        self.last_bytes.extend(&piece[piece.len().saturating_sub(COMPARED_BYTES)..]);
        self.last_bytes.drain(..self.last_bytes.len().saturating_sub(COMPARED_BYTES));
        self.reader.read(piece)?;
        Ok(read.map(|()| true)?)
    }
}
