//! A recording that follows every change to a run by growing. It never gets an end.

use std::{
    fs::{self, File},
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use super::{
    chunks::ChunkWriter,
    format::Chunk,
    write::{stored_bookmarks, write_branch, write_branches, write_play},
};
use crate::history::{job::Progress, overlap::LogPlace, run::Run};

/// Branches that are gone may take this much of the file, and as much again as the rest does.
const SPARE_ENTRIES: usize = 50_000;

pub struct Journal {
    path: PathBuf,
    chunks: ChunkWriter<BufWriter<File>>,
    /// What a reader of the file would get.
    held: Run,
    /// Of the branches that were dropped, the entries that no other has.
    dead_entries: usize,
}

impl Journal {
    /// Replaces the file at once or not at all, by way of a draft beside it.
    pub fn create(path: &Path, run: &Run, progress: &Progress) -> io::Result<Self> {
        let draft = path.with_extension("draft");
        let write = || {
            let mut chunks = ChunkWriter::new(BufWriter::new(File::create(&draft)?))?;
            write_branches(&mut chunks, run, progress)?;
            chunks.write(&arrangement(run, 0..))?;
            chunks.flush()?.get_ref().sync_all()?;
            fs::rename(&draft, path).map(|()| chunks)
        };
        let chunks = write().inspect_err(|_| _ = fs::remove_file(&draft))?;
        Ok(Self { path: path.to_owned(), chunks, held: run.clone(), dead_entries: 0 })
    }

    /// Makes the file hold `run`. After a failure it holds an earlier state, and can grow no more.
    pub fn update(mut self, run: &Run, progress: &Progress) -> io::Result<Self> {
        let is_of_run = self.held.seed == run.seed && self.held.branch().info == run.branch().info;
        let live_entries: usize = run.branches.iter().map(|named| named.branch.log.len()).sum();
        if !is_of_run || self.dead_entries > live_entries + SPARE_ENTRIES {
            return Self::create(&self.path, run, progress);
        }
        let mut places = Vec::new();
        for index in 0..run.branches.len() {
            places.push(self.hold_branch(run, index, &places, progress)?);
        }
        let is_in_order = places.iter().copied().eq(0..self.held.branches.len());
        if !(is_in_order && self.held.is_same_as(run)) {
            self.dead_entries += self.entries_outside(&places);
            self.chunks.write(&arrangement(run, places.into_iter()))?;
        }
        self.held = run.clone();
        self.chunks.flush()?;
        Ok(self)
    }

    /// Writes what the file lacks of one branch, and returns its place among the file's.
    fn hold_branch(
        &mut self,
        run: &Run,
        index: usize,
        taken: &[usize],
        progress: &Progress,
    ) -> io::Result<usize> {
        let (named, held) = (&run.branches[index], &mut self.held);
        // Most often it is where it was, and otherwise an earlier one was deleted.
        let mut free = (index..held.branches.len()).filter(|place| !taken.contains(place));
        let Some(place) = free.find(|&place| named.branch.continues(&held.branches[place].branch))
        else {
            write_branch(&mut self.chunks, &held.branches, named, progress)?;
            held.current = held.branches.len();
            held.branches.push(named.clone());
            return Ok(held.current);
        };
        let written = held.branches[place].branch.log.len();
        if written < named.branch.log.len() {
            if std::mem::replace(&mut held.current, place) != place {
                self.chunks.write(&arrangement(held, 0..))?;
            }
            let done = LogPlace::after(written, &named.branch);
            write_play(&mut self.chunks, &named.branch, done, progress)?;
            held.branches[place].branch = named.branch.clone();
        }
        Ok(place)
    }

    fn entries_outside(&self, kept: &[usize]) -> usize {
        let branch = |place: usize| &self.held.branches[place].branch;
        let own_entries = |place: usize| {
            let shared = kept.iter().filter_map(|&other| branch(other).overlap(branch(place)));
            branch(place).log.len() - shared.max().map_or(0, |shared| shared.entries)
        };
        (0..self.held.branches.len()).filter(|place| !kept.contains(place)).map(own_entries).sum()
    }
}

/// `places` says where the file has each branch of `run`.
fn arrangement(run: &Run, places: impl Iterator<Item = usize>) -> Chunk {
    let branches = run.branches.iter().zip(places);
    Chunk::Arrange {
        branches: branches.map(|(named, place)| (place as u32, named.name.clone())).collect(),
        current: run.current as u32,
        bookmarks: stored_bookmarks(run),
    }
}
