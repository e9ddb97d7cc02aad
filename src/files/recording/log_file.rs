//! Opens a file of JSON Lines, and reads on as it grows.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use super::{error::ReadError, follow::FileTail, read::OpenedRecording};
use crate::{
    files::{error::open_file, jsonl::LogReader},
    history::{job::Progress, run::Run},
};

const PIECE_BYTES: u64 = 256 << 10;
/// If the last bytes that were read are still in their place, it is still the same log.
const COMPARED_BYTES: usize = 256;

/// A log, as far as it has been read.
#[derive(Default)]
pub struct LogTail {
    pub reader: LogReader,
    pub offset: u64,
    last_bytes: Vec<u8>,
}

/// A log has no end, so it can always be followed.
pub fn read(
    mut source: impl Read,
    size: usize,
    progress: &Progress,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, ReadError> {
    let mut tail = LogTail::default();
    let error = loop {
        progress.report(tail.offset as usize, size).map_err(io::Error::from)?;
        match tail.read_piece(&mut source) {
            Ok(true) => tail.reader.encoded_run().into_iter().for_each(&mut *on_growth),
            ended => break ended.err(),
        }
    };
    let notes = tail.reader.warnings();
    match (tail.reader.run()?.cloned(), error) {
        (Some(run), None) => {
            let rest = Some(FileTail::Log(Box::new(tail)));
            Ok(OpenedRecording { notes, rest, ..OpenedRecording::whole(run) })
        }
        (Some(run), Some(error)) => Ok(OpenedRecording::in_part(run, error)),
        (None, error) => Err(error.unwrap_or(ReadError::NoSteps)),
    }
}

impl LogTail {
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
    fn read_piece(&mut self, source: &mut impl Read) -> Result<bool, ReadError> {
        let mut piece = Vec::new();
        if source.take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
            self.reader.read_last_line()?;
            return Ok(false);
        }
        self.offset += piece.len() as u64;
        self.last_bytes.extend(&piece[piece.len().saturating_sub(COMPARED_BYTES)..]);
        self.last_bytes.drain(..self.last_bytes.len().saturating_sub(COMPARED_BYTES));
        self.reader.read(&piece)?;
        Ok(true)
    }
}
