//! A recording that stores every change to a run by appending. It never gets an `End` chunk.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read},
    mem,
    path::{Path, PathBuf},
};

use tickscope_format::{
    chunks::{Chunk, ChunkWriter, Format},
    files::{atomic, error::open_file},
};

use super::{
    recipes::write_recipe,
    saved_file::SavedFile,
    write::{
        stored_bookmarks, write_branch, write_branches, write_new_saves, write_play, write_states,
    },
};
use crate::{file_version::FileVersion, job::Progress, overlap::LogPlace, run::Run};

/// The file is rewritten when deleted branches hold this many more entries than live ones do.
const SPARE_ENTRIES: usize = 50_000;

pub struct Journal {
    path: PathBuf,
    chunks: ChunkWriter<BufWriter<File>>,
    /// What a reader of the file would get.
    stored: Run,
    /// The entries in the file that only deleted branches have.
    dead_entries: usize,
}

impl Journal {
    /// Replaces the file atomically. If `base` is a recording of an earlier state of the run and
    /// has not changed, its bytes are copied and only the difference is encoded.
    pub fn create(
        path: &Path,
        run: &Run,
        base: Option<&SavedFile>,
        progress: &Progress,
    ) -> io::Result<Self> {
        let temporary = path.with_extension("tmp");
        let write = || {
            let can_continue = |base: &&SavedFile| {
                base.position.format == Format::Three && is_same_game(&base.run, run)
            };
            let copied = base.filter(can_continue).and_then(|base| {
                let chunks = copy_chunks(base, &temporary)
                    .inspect_err(|error| log::debug!("cannot copy {:?}: {error}", base.path));
                Some((chunks.ok()?, &base.run))
            });
            let (mut chunks, stored) = match copied {
                Some(copied) => copied,
                None => {
                    let mut chunks = ChunkWriter::new(BufWriter::new(File::create(&temporary)?))?;
                    write_branches(&mut chunks, run, progress)?;
                    (chunks, run)
                }
            };
            chunks.write(&arrangement(stored, 0..))?;
            let mut journal =
                Self { path: path.to_owned(), chunks, stored: stored.clone(), dead_entries: 0 };
            journal.append(run, progress)?;
            // A first journal does not wait for the disk, since nothing is protected until the rename.
            if path.exists() {
                atomic::sync(journal.chunks.flush()?.get_ref())?;
            }
            atomic::rename(&temporary, path).map(|()| journal)
        };
        write().inspect_err(|_| _ = fs::remove_file(&temporary))
    }

    /// Makes the file hold `run`. After a failure it holds an earlier state of the run.
    pub fn update(mut self, run: &Run, progress: &Progress) -> io::Result<Self> {
        let live_entries: usize = run.branches.iter().map(|named| named.branch.log.len()).sum();
        if !is_same_game(&self.stored, run) || self.dead_entries > live_entries + SPARE_ENTRIES {
            // Some file systems on Windows cannot replace a file that is open.
            drop(self.chunks);
            return Self::create(&self.path, run, None, progress);
        }
        self.append(run, progress).map(|()| self)
    }

    fn append(&mut self, run: &Run, progress: &Progress) -> io::Result<()> {
        write_new_saves(&mut self.chunks, run)?;
        let mut slots = Vec::new();
        for index in 0..run.branches.len() {
            slots.push(self.append_branch(run, index, &slots, progress)?);
        }
        let is_in_order = slots.iter().copied().eq(0..self.stored.branches.len());
        if !(is_in_order && self.stored.is_same_as(run)) {
            self.dead_entries += self.entries_outside(&slots);
            self.chunks.write(&arrangement(run, slots.into_iter()))?;
        }
        self.stored = run.clone();
        self.chunks.flush().map(drop)
    }

    /// Writes what the file lacks of one branch. Returns its slot: its index in the file.
    fn append_branch(
        &mut self,
        run: &Run,
        index: usize,
        taken: &[usize],
        progress: &Progress,
    ) -> io::Result<usize> {
        let (named, stored) = (&run.branches[index], &mut self.stored);
        // The slot is usually `index`. It is higher if an earlier branch was deleted.
        let mut free = (index..stored.branches.len()).filter(|slot| !taken.contains(slot));
        let Some(slot) = free.find(|&slot| named.branch.continues(&stored.branches[slot].branch))
        else {
            stored.current = stored.branches.len();
            write_branch(&mut self.chunks, &mut stored.branches, named, progress)?;
            return Ok(stored.current);
        };
        let written = stored.branches[slot].branch.log.len();
        if written < named.branch.log.len() {
            if mem::replace(&mut stored.current, slot) != slot {
                self.chunks.write(&arrangement(stored, 0..))?;
            }
            let done = LogPlace::after(written, &named.branch);
            write_play(&mut self.chunks, &named.branch, slot, done, progress)?;
        }
        write_states(&mut self.chunks, slot, &stored.branches[slot].branch, &named.branch)?;
        stored.branches[slot].branch = named.branch.clone();
        write_recipe(&mut self.chunks, &stored.branches, slot, named.recipe.as_ref())?;
        stored.branches[slot].recipe.clone_from(&named.recipe);
        Ok(slot)
    }

    fn entries_outside(&self, kept: &[usize]) -> usize {
        let branch = |slot: usize| &self.stored.branches[slot].branch;
        let own_entries = |slot: usize| {
            let shared = kept.iter().filter_map(|&other| branch(other).overlap(branch(slot)));
            branch(slot).log.len() - shared.max().map_or(0, |shared| shared.entries)
        };
        (0..self.stored.branches.len()).filter(|slot| !kept.contains(slot)).map(own_entries).sum()
    }
}

fn is_same_game(a: &Run, b: &Run) -> bool {
    a.seed == b.seed && a.branch().info == b.branch().info
}

/// Copies `base` without its index and `End` chunk, and returns a writer that continues the copy.
fn copy_chunks(base: &SavedFile, to: &Path) -> io::Result<ChunkWriter<BufWriter<File>>> {
    let mut copy = File::create(to)?;
    io::copy(&mut open_file(&base.path)?.take(base.position.offset()), &mut copy)?;
    if FileVersion::of(&base.path)? != base.version {
        return Err(io::Error::other("it has changed"));
    }
    Ok(ChunkWriter::resume(BufWriter::new(copy), base.position.clone()))
}

/// `slots` says where the file has each branch of `run`.
fn arrangement(run: &Run, slots: impl Iterator<Item = usize>) -> Chunk {
    let branches = run.branches.iter().zip(slots);
    Chunk::Arrange {
        branches: branches.map(|(named, slot)| (slot as u32, named.name.clone())).collect(),
        current: run.current as u32,
        bookmarks: stored_bookmarks(run),
    }
}
