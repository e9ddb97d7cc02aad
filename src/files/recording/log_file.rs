//! Opens a log, and reads on as it grows.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use super::{error::ReadError, follow::FileTail, read::OpenedRecording};
use crate::{
    files::{
        error::open_file,
        jsonl::{LogOptions, LogReader},
        text::Unpacked,
    },
    history::run::Run,
};

const PIECE_BYTES: u64 = 256 << 10;
/// If the last bytes that were read are still in their place, it is still the same log.
const COMPARED_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogForm {
    Lines,
    LinesOrDocument,
    #[cfg(feature = "debugger")]
    Table,
}

/// A log, as far as it has been read.
pub struct LogTail {
    pub reader: LogReader,
    pub offset: u64,
    last_bytes: Vec<u8>,
}

/// Plain JSON Lines have no end, so they can always be followed.
pub fn read(
    source: impl Read,
    form: LogForm,
    options: &LogOptions,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, ReadError> {
    let mut source = Unpacked::new(source);
    let is_packed = matches!(source, Unpacked::Gzip(_));
    let reader = LogReader::new(options.clone(), form != LogForm::Lines);
    let mut tail = LogTail { reader, offset: 0, last_bytes: Vec::new() };
    let error = loop {
        #[cfg(feature = "debugger")]
        if form == LogForm::Table {
            let read = tail.reader.read_table::<ReadError>(&mut source);
            break read.and(tail.reader.read_last_line().map_err(Into::into)).err();
        }
        match tail.read_piece(&mut source) {
            Ok(true) => tail.reader.encoded_run().into_iter().for_each(&mut *on_growth),
            ended => break ended.err(),
        }
    };
    let Some(run) = tail.reader.run()?.cloned() else {
        let no_entity = options.entity.clone().map(ReadError::NoEntity);
        return Err(error.or(no_entity).unwrap_or(ReadError::NoSteps));
    };
    let (notes, losses) = (tail.reader.notes(), tail.reader.losses());
    Ok(match error {
        Some(error) => OpenedRecording { notes, ..OpenedRecording::in_part(run, error) },
        None => {
            // The lines of a step that is gathered may still be coming.
            let may_grow = tail.reader.may_grow() && !is_packed && options.entity.is_none();
            let rest = may_grow.then(|| FileTail::Log(Box::new(tail)));
            OpenedRecording { notes, warning: losses, rest, ..OpenedRecording::whole(run) }
        }
    })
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
