//! Opens a log, and reads on as it grows.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use tickscope_format::{chunks::error::ReadError, files::error::open_file};

use super::{follow::FileTail, read::OpenedRecording};
use crate::{
    logs::{LogError, LogReader},
    run::Run,
    text::Unpacked,
};

const PIECE_BYTES: u64 = 256 << 10;
/// If the last bytes that were read are still in their place, it is still the same log.
const COMPARED_BYTES: usize = 256;

/// A log, as far as it has been read.
pub struct LogTail {
    pub reader: LogReader,
    pub offset: u64,
    last_bytes: Vec<u8>,
}

/// Plain JSON Lines have no end, so they can always be followed.
pub fn read(
    source: impl Read,
    reader: LogReader,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, ReadError> {
    let mut source = Unpacked::new(source);
    let mut tail = LogTail { reader, offset: 0, last_bytes: Vec::new() };
    let error = loop {
        match tail.read_piece(&mut source) {
            Ok(true) => tail.reader.encoded_run().into_iter().for_each(&mut *on_growth),
            ended => break ended.err(),
        }
    };
    let may_grow =
        error.is_none() && tail.reader.may_grow() && matches!(source, Unpacked::Plain(_));
    let opened = OpenedRecording::of_log(&mut tail.reader, error)?;
    Ok(OpenedRecording { rest: may_grow.then(|| FileTail::Log(Box::new(tail))), ..opened })
}

impl OpenedRecording {
    /// What `reader` has read, before `error` if one ended the reading.
    pub fn of_log(reader: &mut LogReader, error: Option<ReadError>) -> Result<Self, ReadError> {
        let Some(run) = reader.run()?.cloned() else {
            return Err(error.unwrap_or_else(|| ReadError::Log(reader.why_no_steps())));
        };
        let opened = match error {
            Some(error) => Self::in_part(run, error),
            None => Self { warning: reader.losses(), ..Self::whole(run) },
        };
        Ok(Self { notes: reader.notes(), ..opened })
    }
}

impl From<LogError> for ReadError {
    fn from(error: LogError) -> Self {
        Self::Log(error.to_string())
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
        let read = source.take(PIECE_BYTES).read_to_end(&mut piece);
        if piece.is_empty() {
            read?;
            self.reader.read_last_line()?;
            return Ok(false);
        }
        self.offset += piece.len() as u64;
        self.last_bytes.extend(&piece[piece.len().saturating_sub(COMPARED_BYTES)..]);
        self.last_bytes.drain(..self.last_bytes.len().saturating_sub(COMPARED_BYTES));
        self.reader.read(&piece)?;
        Ok(read.map(|_| true)?)
    }
}
