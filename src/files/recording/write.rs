//! Saving a run.

use std::{
    io::{self, Write},
    path::Path,
    sync::Arc,
};

use super::{
    chunks::ChunkWriter,
    format::{Chunk, StepBlock},
};
use crate::{
    files::{atomic, error::FileError},
    history::{
        branch::Branch,
        job::Progress,
        overlap::LogPlace,
        results::StepResults,
        rows::Exec,
        run::{NamedBranch, Run},
    },
};

/// Chunks are short, so that a file that is cut loses little.
pub const ENTRIES_PER_CHUNK: usize = 512;
pub const STEPS_PER_CHUNK: usize = 256;

/// Replaces the file at once or not at all.
pub fn save(run: &Run, path: &Path, progress: &Progress) -> Result<(), FileError> {
    atomic::replace(path, |sink| write(run, sink, progress))
}

pub(super) fn write(run: &Run, sink: impl Write, progress: &Progress) -> io::Result<()> {
    let mut chunks = ChunkWriter::new(sink)?;
    write_branches(&mut chunks, run, progress)?;
    chunks.write(&Chunk::End { current: run.current as u32, bookmarks: stored_bookmarks(run) })
}

/// All of a file but its end.
pub(super) fn write_branches(
    chunks: &mut ChunkWriter<impl Write>,
    run: &Run,
    progress: &Progress,
) -> io::Result<()> {
    chunks.write(&Chunk::Run { seed: run.seed, game: (*run.branch().info).clone() })?;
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
    NamedBranch { name, branch }: &NamedBranch,
    progress: &Progress,
) -> io::Result<()> {
    let name = name.clone();
    let shared = (earlier.iter().zip(0..))
        .filter_map(|(other, parent)| Some((other.branch.overlap(branch)?, parent)));
    let start = match shared.max() {
        Some((place, parent)) => {
            chunks.write(&Chunk::Fork { name, parent, entries: place.entries as u64 })?;
            place
        }
        None => {
            chunks.write(&Chunk::Root { name, config: branch.lanes.configs[0].clone() })?;
            chunks.write(&Chunk::Play(StepBlock::of(branch, 0..0, 0..1)))?;
            LogPlace::START
        }
    };
    write_play(chunks, branch, start, progress)
}

/// Continues the file's current branch, which is `branch` up to `done`.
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
        let stretch = StepBlock::of(branch, done.entries..end.entries, done.execs..end.execs);
        chunks.write(&Chunk::Play(StepBlock { trees: Vec::new(), ..stretch }))?;
        while let Some((_, tree)) = trees.next_if(|(due, _)| *due <= end.execs) {
            chunks.write(&Chunk::Play(StepBlock::of_tree(tree, Exec::at(end.execs))))?;
        }
        done = end;
    }
    Ok(())
}

/// The trees from execution `first` on, each with how many executions go before it in the file.
/// They are dense at the start of a run, and would leave a file that is cut with few of its steps.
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
    let last_entry = branch.log.len().min(start.entries + ENTRIES_PER_CHUNK);
    let mut end = start;
    while end.entries < last_entry && end.execs < start.execs + STEPS_PER_CHUNK {
        end = end.next(branch);
    }
    end
}
