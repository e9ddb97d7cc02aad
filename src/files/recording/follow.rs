//! Follows a recording that its game is still writing.

use std::{
    io::{BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, Weak},
    thread,
    time::Duration,
};

use super::{
    error::ReadError,
    v1::{Chunk, ChunkReader, FilePosition},
};
use crate::{
    files::error::{FileError, open_file},
    history::{branch::Branch, job::Wake},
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
    /// `branch` is what the file held up to `position`.
    pub fn follow(path: &Path, branch: Branch, position: FilePosition, wake: Wake) -> Self {
        let newest = Arc::new(NewestGrowth::default());
        let (reader, shared) =
            (Reader { path: path.to_owned(), branch, position }, Arc::downgrade(&newest));
        thread::spawn(move || reader.run(&shared, &wake));
        Self { path: path.to_owned(), newest }
    }

    /// The growth since the last call. It never waits for the disk.
    pub fn poll(&self) -> Option<FileGrowth> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

struct Reader {
    path: PathBuf,
    branch: Branch,
    position: FilePosition,
}

impl Reader {
    fn run(mut self, newest: &Weak<NewestGrowth>, wake: &Wake) {
        loop {
            thread::sleep(POLL_INTERVAL);
            let Some(newest) = newest.upgrade() else { return };
            let before = self.position.offset();
            let ending = match self.read_new_chunks() {
                Err(ReadError::CutShort) => None,
                Err(ReadError::Io(error)) => Some(Err(FileError::from_io(&self.path, &error))),
                other => Some(other.map_err(|error| FileError::new(&self.path, error))),
            };
            let has_ended = ending.is_some();
            if has_ended || self.position.offset() != before {
                let growth = FileGrowth { branch: self.branch.clone(), ending };
                *newest.lock().unwrap_or_else(PoisonError::into_inner) = Some(growth);
                wake();
            }
            if has_ended {
                return;
            }
        }
    }

    /// Opens the file each time, so that a new one of the same name is noticed.
    fn read_new_chunks(&mut self) -> Result<(), ReadError> {
        let mut file = BufReader::new(open_file(&self.path)?);
        file.seek(SeekFrom::Start(self.position.last_chunk_offset()))?;
        let mut chunks = ChunkReader::resume(file, self.position.clone())?;
        loop {
            match chunks.read()? {
                Chunk::Play(block) => block.append_to(&mut self.branch)?,
                Chunk::End { .. } => return Ok(()),
                _ => return Err(ReadError::chunk_out_of_place()),
            }
            self.position = chunks.position.clone();
        }
    }
}
