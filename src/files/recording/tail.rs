//! Reads on in a recording that its game is still writing.

use std::{
    io::{BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, Weak},
    thread,
    time::Duration,
};

use super::{
    chunks::{ChunkReader, ReadError, ReadPosition},
    format::Chunk,
};
use crate::{
    files::error::{FileError, open_file},
    history::{branch::Branch, job::Wake},
};

/// Polling works on shared folders too, where the game may be on another machine.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub struct FileGrowth {
    /// The whole of it so far.
    pub branch: Branch,
    /// Set once no more will come: the game finished the file, or it can be read no further.
    pub ending: Option<Result<(), FileError>>,
}

type Mailbox = Mutex<Option<FileGrowth>>;

/// Follows a file until it ends or this is dropped.
pub struct FileFollower {
    pub path: PathBuf,
    newest: Arc<Mailbox>,
}

impl FileFollower {
    /// `branch` is what the file held up to `place`.
    pub fn follow(path: &Path, branch: Branch, place: ReadPosition, wake: Wake) -> Self {
        let newest = Arc::new(Mailbox::default());
        let (reader, mailbox) =
            (Reader { path: path.to_owned(), branch, place }, Arc::downgrade(&newest));
        thread::spawn(move || reader.run(&mailbox, &wake));
        Self { path: path.to_owned(), newest }
    }

    /// It never waits for the disk.
    pub fn poll(&self) -> Option<FileGrowth> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

struct Reader {
    path: PathBuf,
    branch: Branch,
    place: ReadPosition,
}

impl Reader {
    fn run(mut self, mailbox: &Weak<Mailbox>, wake: &Wake) {
        loop {
            thread::sleep(POLL_INTERVAL);
            let Some(mailbox) = mailbox.upgrade() else { return };
            let before = self.place.offset;
            let ending = match self.read_on() {
                Err(ReadError::Cut) => None,
                Err(ReadError::Io(error)) => Some(Err(FileError::from_io(&self.path, &error))),
                other => Some(other.map_err(|damage| FileError::new(&self.path, damage))),
            };
            let has_ended = ending.is_some();
            if has_ended || self.place.offset != before {
                let growth = FileGrowth { branch: self.branch.clone(), ending };
                *mailbox.lock().unwrap_or_else(PoisonError::into_inner) = Some(growth);
                wake();
            }
            if has_ended {
                return;
            }
        }
    }

    /// Opens the file each time, so that a new one of the same name is noticed.
    fn read_on(&mut self) -> Result<(), ReadError> {
        let mut file = BufReader::new(open_file(&self.path)?);
        file.seek(SeekFrom::Start(self.place.last_chunk))?;
        let mut chunks = ChunkReader::resume(file, self.place.clone())?;
        loop {
            match chunks.read()? {
                Chunk::Play(stretch) => stretch.append_to(&mut self.branch)?,
                Chunk::End { .. } => return Ok(()),
                _ => return Err(ReadError::invalid("a chunk is out of place")),
            }
            self.place = chunks.place.clone();
        }
    }
}
