//! Saves a run as a recording.

use std::{
    io::{self, Write},
    path::Path,
    sync::Arc,
};

use super::{
    saved_file::SavedFile,
    v1::{Chunk, ChunkWriter, FilePosition, StepBlock},
};
use crate::{
    files::{atomic, error::FileError, version::FileVersion},
    history::{
        branch::Branch,
        job::Progress,
        log::Entry,
        overlap::LogPlace,
        results::StepResults,
        rows::Exec,
        run::{NamedBranch, Run},
    },
};

/// Chunks are short, so that a file that is cut loses little.
const ENTRIES_PER_CHUNK: usize = 512;
pub const STEPS_PER_CHUNK: usize = 256;
/// Without this, a few large configs in a row would pass the size limit of a chunk.
const CONFIG_BYTES_PER_CHUNK: usize = 256 << 10;

/// Counts what a `Play` chunk holds, to decide where it ends.
#[derive(Default)]
pub(super) struct ChunkSize {
    entries: usize,
    steps: usize,
    config_bytes: usize,
}

impl ChunkSize {
    pub fn add(&mut self, entry: &Entry) {
        self.entries += 1;
        self.steps += entry.steps() as usize;
        if let Entry::Config(text) = entry {
            self.config_bytes += text.len();
        }
    }

    pub fn is_full(&self) -> bool {
        self.entries >= ENTRIES_PER_CHUNK
            || self.steps >= STEPS_PER_CHUNK
            || self.config_bytes >= CONFIG_BYTES_PER_CHUNK
    }
}

/// Replaces the file atomically.
pub fn save(run: &Run, path: &Path, progress: &Progress) -> Result<SavedFile, FileError> {
    let position = atomic::replace(path, |sink| write(run, sink, progress))?;
    let version = FileVersion::of(path).map_err(|error| FileError::from_io(path, &error))?;
    Ok(SavedFile { path: path.to_owned(), version, run: run.clone(), position })
}

/// Writes a whole file, and returns the position before its `End` chunk.
pub(super) fn write(run: &Run, sink: impl Write, progress: &Progress) -> io::Result<FilePosition> {
    let mut chunks = ChunkWriter::new(sink)?;
    write_branches(&mut chunks, run, progress)?;
    let position = chunks.position.clone();
    chunks.write(&Chunk::End { current: run.current as u32, bookmarks: stored_bookmarks(run) })?;
    Ok(position)
}

/// Writes every chunk of a file except its `End`.
pub(super) fn write_branches(
    chunks: &mut ChunkWriter<impl Write>,
    run: &Run,
    progress: &Progress,
) -> io::Result<()> {
    chunks.write(&Chunk::Run { seed: run.seed, game: (*run.branch().info).clone().into() })?;
    for (index, named) in run.branches.iter().enumerate() {
        let progress = progress.part(index, run.branches.len());
        write_branch(chunks, &run.branches[..index], named, &progress)?;
    }
    Ok(())
}

/// Adds a branch after those that the file holds, leaving out what it shares with one of them.
pub(super) fn write_branch(
    chunks: &mut ChunkWriter<impl Write>,
    earlier: &[NamedBranch],
    NamedBranch { name, branch, .. }: &NamedBranch,
    progress: &Progress,
) -> io::Result<()> {
    if !branch.lanes.changes.is_empty() {
        return Err(io::Error::other("format 1 cannot hold a change of state"));
    }
    let name = name.clone();
    let shared = (earlier.iter().zip(0..))
        .filter_map(|(other, parent)| Some((other.branch.overlap(branch)?, parent)));
    let start = match shared.max() {
        Some((shared, parent)) => {
            chunks.write(&Chunk::Fork { name, parent, entries: shared.entries as u64 })?;
            shared
        }
        None => {
            chunks.write(&Chunk::Root { name, config: branch.lanes.configs[0].clone() })?;
            chunks.write(&Chunk::Play(StepBlock::of(branch, 0..0, 0..1)))?;
            LogPlace::START
        }
    };
    write_play(chunks, branch, start, progress)
}

/// Continues the file's current branch, which holds `branch` up to `done`.
pub(super) fn write_play(
    chunks: &mut ChunkWriter<impl Write>,
    branch: &Branch,
    mut done: LogPlace,
    progress: &Progress,
) -> io::Result<()> {
    let mut trees = spread_trees(&branch.results, done.execs).peekable();
    while done.entries < branch.log.len() {
        progress.report(done.entries, branch.log.len())?;
        let end = end_of_chunk(branch, done);
        let block = StepBlock::of(branch, done.entries..end.entries, done.execs..end.execs);
        chunks.write(&Chunk::Play(StepBlock { trees: Vec::new(), ..block }))?;
        while let Some((_, tree)) = trees.next_if(|(due, _)| *due <= end.execs) {
            chunks.write(&Chunk::Play(StepBlock::of_tree(tree, Exec::at(end.execs))))?;
        }
        done = end;
    }
    Ok(())
}

/// The trees from execution `first` on, each with the number of executions to write before it.
/// Trees are dense at the start of a run. If they were written there, a file that is cut would hold
/// few steps for its size.
fn spread_trees(
    results: &StepResults,
    first: usize,
) -> impl Iterator<Item = (usize, &(Exec, Arc<[u8]>))> {
    let trees = move || results.trees.range(results.trees_before(first)..results.trees.len());
    let total_bytes: usize = trees().map(|(_, tree)| tree.len()).sum();
    let (execs, mut bytes_before) = (results.len().saturating_sub(first), 0);
    trees().map(move |tree| {
        let share = bytes_before as f64 / total_bytes.max(1) as f64;
        bytes_before += tree.1.len();
        ((first + (execs as f64 * share) as usize).max(tree.0.index() + 1), tree)
    })
}

pub(super) fn stored_bookmarks(run: &Run) -> Vec<(u64, String)> {
    run.bookmarks.iter().map(|mark| (mark.step, mark.note.clone())).collect()
}

fn end_of_chunk(branch: &Branch, start: LogPlace) -> LogPlace {
    let (mut end, mut size) = (start, ChunkSize::default());
    while end.entries < branch.log.len() && !size.is_full() {
        size.add(&branch.log[end.entries]);
        end = end.next(branch);
    }
    end
}
