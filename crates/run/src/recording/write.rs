//! Saves a run as a recording.

use std::{
    io::{self, Write},
    ops::Range,
    path::Path,
    sync::Arc,
};

use tickscope_format::{
    chunks::{
        Chunk, ChunkWriter, FilePosition, StepBlock, header_chunks, play_chunks, types::SAVE_TAG,
    },
    exec::Exec,
    files::{atomic, error::FileError},
    game::Save,
    results::StepResults,
    stored::StoredStates,
};

use super::{recipes::write_recipe, saved_file::SavedFile};
use crate::{
    branch::Branch,
    file_version::FileVersion,
    job::Progress,
    overlap::LogPlace,
    run::{NamedBranch, Run},
};

/// Small trees share the chunk of their steps. A larger one gets its own.
const TREE_BYTES_PER_CHUNK: usize = 16 << 10;

/// Replaces the file atomically.
pub fn save(run: &Run, path: &Path, progress: &Progress) -> Result<SavedFile, FileError> {
    let position = atomic::replace(path, |sink| write(run, sink, progress))?;
    let version = FileVersion::of(path).map_err(|error| FileError::from_io(path, &error))?;
    Ok(SavedFile { path: path.to_owned(), version, run: run.clone(), position })
}

/// Writes a whole file, and returns the position before its index.
pub(super) fn write(run: &Run, sink: impl Write, progress: &Progress) -> io::Result<FilePosition> {
    let mut chunks = ChunkWriter::new(sink)?;
    write_branches(&mut chunks, run, progress)?;
    let position = chunks.position.clone();
    chunks.finish(run.current as u32, stored_bookmarks(run))?;
    Ok(position)
}

/// Writes every chunk of a file except its index and its `End`.
pub(super) fn write_branches(
    chunks: &mut ChunkWriter<impl Write>,
    run: &Run,
    progress: &Progress,
) -> io::Result<()> {
    header_chunks(run.seed, &run.branch().info).iter().try_for_each(|chunk| chunks.write(chunk))?;
    write_new_saves(chunks, run)?;
    let mut written = Vec::new();
    for (index, named) in run.branches.iter().enumerate() {
        write_branch(chunks, &mut written, named, &progress.part(index, run.branches.len()))?;
    }
    Ok(())
}

/// Adds a branch to the file and to `written`, which lists the file's branches. What it shares with
/// one of them is left out.
pub(super) fn write_branch(
    chunks: &mut ChunkWriter<impl Write>,
    written: &mut Vec<NamedBranch>,
    named: &NamedBranch,
    progress: &Progress,
) -> io::Result<()> {
    let (name, branch, slot) = (named.name.clone(), &named.branch, written.len());
    let shared = (written.iter().zip(0..)).filter_map(|(other, parent)| {
        // A fork always keeps a load that replaces its parent's step 0.
        let shared = other.branch.overlap(branch);
        Some((shared.filter(|it| it.entries >= other.branch.lanes.start_entries())?, parent))
    });
    let (start, inherited) = match shared.max() {
        Some((shared, parent)) => {
            chunks.write(&Chunk::Fork { name, parent, entries: shared.entries as u64 })?;
            (shared, written[parent as usize].branch.results.states.clone())
        }
        None => {
            chunks.write(&Chunk::Root { name, config: branch.lanes.configs[0].clone() })?;
            let start = LogPlace { entries: branch.lanes.start_entries(), ..LogPlace::START };
            for chunk in play_chunks(branch.log.range(0..start.entries), &branch.results, 0..1) {
                chunks.write(&chunk)?;
            }
            write_pictures(chunks, &branch.results, 0..1)?;
            (start, StoredStates::default())
        }
    };
    write_new_states(chunks, slot, &inherited, &branch.results.states, start.execs)?;
    write_play(chunks, branch, slot, start, progress)?;
    written.push(NamedBranch { recipe: None, ..named.clone() });
    write_recipe(chunks, written, slot, named.recipe.as_ref())?;
    written[slot].recipe.clone_from(&named.recipe);
    Ok(())
}

/// Continues the file's current branch, which is number `slot` and holds `branch` up to `done`.
pub(super) fn write_play(
    chunks: &mut ChunkWriter<impl Write>,
    branch: &Branch,
    slot: usize,
    mut done: LogPlace,
    progress: &Progress,
) -> io::Result<()> {
    let results = &branch.results;
    let mut trees = spread_trees(results, done.execs).peekable();
    let spans = results.states.spans();
    let mut spans =
        spans[spans.partition_point(|it| it.execs.end <= done.execs)..].iter().peekable();
    while done.entries < branch.log.len() {
        progress.report(done.entries, branch.log.len())?;
        let end = branch.log.end_of_chunk(done.entries);
        let end = LogPlace::after(end, branch);
        let entries = branch.log.range(done.entries..end.entries);
        for mut chunk in play_chunks(entries, results, done.execs..end.execs) {
            let mut room = TREE_BYTES_PER_CHUNK;
            while let Chunk::Play(block) = &mut chunk
                && let Some((_, tree)) =
                    trees.next_if(|(due, (_, tree))| *due <= end.execs && tree.len() <= room)
            {
                room -= tree.1.len();
                block.add_tree(tree, Exec::at(done.execs));
            }
            chunks.write(&chunk)?;
        }
        while let Some((_, tree)) = trees.next_if(|(due, _)| *due <= end.execs) {
            chunks.write(&Chunk::Play(StepBlock::of_tree(tree, Exec::at(end.execs))))?;
        }
        while let Some(span) = spans.next_if(|span| span.execs.end <= end.execs) {
            chunks.write_states(slot, span)?;
        }
        write_pictures(chunks, results, done.execs..end.execs)?;
        done = end;
    }
    Ok(())
}

/// Adds the saves that an external game has read since the file got its last.
pub(super) fn write_new_saves(chunks: &mut ChunkWriter<impl Write>, run: &Run) -> io::Result<()> {
    let Some(external) = &run.branch().info.external else { return Ok(()) };
    let mut new = external.saves.list().into_iter().skip(chunks.position.count_of(SAVE_TAG));
    new.try_for_each(|Save { name, contents }| {
        chunks.write(&Chunk::Save { name, contents: contents.to_vec() })
    })
}

fn write_pictures(
    chunks: &mut ChunkWriter<impl Write>,
    results: &StepResults,
    execs: Range<usize>,
) -> io::Result<()> {
    results.pictures.range(results.pictures_in(execs)).try_for_each(|picture| {
        let jpeg = picture.jpeg.read()?.into_owned();
        chunks.write(&Chunk::Picture { exec: picture.exec.0, screen: picture.screen, jpeg })
    })
}

/// Adds the states that were stored for a branch after the file got it as `written`.
pub(super) fn write_states(
    chunks: &mut ChunkWriter<impl Write>,
    slot: usize,
    written: &Branch,
    branch: &Branch,
) -> io::Result<()> {
    let [old, new] = [written, branch].map(|branch| &branch.results.states);
    write_new_states(chunks, slot, old, new, written.results.len())
}

/// Writes each span of `new` that ends by the execution `end`, unless `old` has as much.
fn write_new_states(
    chunks: &mut ChunkWriter<impl Write>,
    slot: usize,
    old: &StoredStates,
    new: &StoredStates,
    end: usize,
) -> io::Result<()> {
    if new.is_clone_of(old) {
        return Ok(());
    }
    let spans = new.spans().iter().take_while(|span| span.execs.end <= end);
    let mut added = spans.filter(|it| !old.gaps(it.execs.clone(), it.block.detail).is_empty());
    added.try_for_each(|span| chunks.write_states(slot, span))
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
