//! Follows a recording or a log that its game is still writing.

use std::{
    io::{BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, Weak},
    thread,
    time::Duration,
};

use super::{
    error::ReadError,
    log_file::LogTail,
    read::read_chunk,
    run_builder::RunBuilder,
    v2::{ChunkReader, FilePosition},
};
use crate::{
    files::error::{FileError, open_file},
    history::{
        branch::Branch,
        job::{WORKER_STACK_BYTES, Wake},
    },
};

/// Polling works on shared folders too, where the game may be on another machine.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub struct FileGrowth {
    /// Everything that has been read so far.
    pub branch: Branch,
    /// Set once no more will come: the game finished the file, or it can be read no further.
    pub ending: Option<Result<(), FileError>>,
}

type NewestGrowth = Mutex<Option<FileGrowth>>;

/// Follows a file until it ends or this is dropped.
pub struct FileFollower {
    pub path: PathBuf,
    newest: Arc<NewestGrowth>,
}

impl FileFollower {
    pub fn follow(path: &Path, tail: FileTail, wake: Wake) -> Self {
        let newest = Arc::new(NewestGrowth::default());
        let (file, shared) = (path.to_owned(), Arc::downgrade(&newest));
        let thread = thread::Builder::new().stack_size(WORKER_STACK_BYTES);
        thread.spawn(move || tail.follow(&file, &shared, &wake)).expect("a thread can start");
        Self { path: path.to_owned(), newest }
    }

    /// The growth since the last call. It never waits for the disk.
    pub fn poll(&self) -> Option<FileGrowth> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// What has been read of a file that may still grow.
pub enum FileTail {
    Recording(Box<(RunBuilder, FilePosition)>),
    Log(Box<LogTail>),
}

impl FileTail {
    fn follow(mut self, path: &Path, newest: &Weak<NewestGrowth>, wake: &Wake) {
        loop {
            thread::sleep(POLL_INTERVAL);
            let Some(newest) = newest.upgrade() else { return };
            let before = self.offset();
            let ending = match self.read_growth(path) {
                Err(ReadError::CutShort) => None,
                Err(ReadError::Io(error)) => Some(Err(FileError::from_io(path, &error))),
                other => Some(other.map_err(|error| FileError::new(path, error))),
            };
            let has_ended = ending.is_some();
            if (has_ended || self.offset() != before)
                && let Some(branch) = self.branch()
            {
                let growth = FileGrowth { branch, ending };
                *newest.lock().unwrap_or_else(PoisonError::into_inner) = Some(growth);
                wake();
            }
            if has_ended {
                return;
            }
        }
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
