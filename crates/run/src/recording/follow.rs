//! Reads on in a recording or a log that its game is still writing.

use std::{
    io::{BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use tickscope_format::{
    chunks::{Chunk, ChunkReader, FilePosition, error::ReadError},
    files::error::{FileError, open_file},
};

use super::{log_file::LogTail, run_builder::RunBuilder};
use crate::branch::Branch;

pub struct FileGrowth {
    /// Everything that has been read so far.
    pub branch: Branch,
    /// Set once no more will come: the game finished the file, or it can be read no further.
    pub ending: Option<Result<(), FileError>>,
}

/// What has been read of a file that may still grow.
pub enum FileTail {
    Recording(Box<(RunBuilder, FilePosition)>),
    Log(Box<LogTail>),
}

impl FileTail {
    /// Reads what has been added, if anything has. Do not call it again after an ending.
    pub fn read_on(&mut self, path: &Path) -> Option<FileGrowth> {
        let before = self.offset();
        let ending = match self.read_growth(path) {
            Err(ReadError::CutShort) => None,
            Err(ReadError::Io(error)) => Some(Err(FileError::from_io(path, &error))),
            other => Some(other.map_err(|error| FileError::new(path, error))),
        };
        if ending.is_none() && self.offset() == before {
            return None;
        }
        Some(FileGrowth { branch: self.branch()?, ending })
    }

    fn offset(&self) -> u64 {
        match self {
            Self::Recording(recording) => recording.1.offset(),
            Self::Log(log) => log.offset,
        }
    }

    fn branch(&mut self) -> Option<Branch> {
        let run = match self {
            Self::Recording(recording) => recording.0.so_far(),
            Self::Log(log) => log.reader.run().ok()?,
        };
        Some(run?.branches[0].branch.clone())
    }

    /// Opens the file each time, so that a new one of the same name is noticed. `CutShort` means
    /// that more may come.
    fn read_growth(&mut self, path: &Path) -> Result<(), ReadError> {
        let (builder, position) = match self {
            Self::Recording(recording) => &mut **recording,
            Self::Log(log) => return log.read_growth(path).and(Err(ReadError::CutShort)),
        };
        let mut file = BufReader::new(open_file(path)?);
        file.seek(SeekFrom::Start(position.last_chunk_offset()))?;
        let mut chunks = ChunkReader::resume(file, position.clone())?;
        let ended = loop {
            match read_chunk(&mut chunks, builder) {
                Ok(false) => {}
                ended => break ended,
            }
        };
        builder.drop_empty_branch();
        *position = chunks.position;
        ended.map(drop)
    }
}

/// Returns whether it was the last.
fn read_chunk(
    chunks: &mut ChunkReader<impl Read>,
    builder: &mut RunBuilder,
) -> Result<bool, ReadError> {
    let chunk = chunks.read()?;
    let is_end = matches!(chunk, Chunk::End { .. });
    builder.apply_from_file(chunk, chunks.position.offset()).map(|()| is_end)
}
