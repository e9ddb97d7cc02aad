//! Opens a recording. This needs no game, because the file holds each step's results.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{BufReader, Read},
    path::Path,
    sync::Arc,
};

use super::{
    error::ReadError,
    saved_file::SavedFile,
    v1::{Chunk, ChunkReader, FilePosition},
};
use crate::{
    files::{
        error::{FileError, require_file},
        version::FileVersion,
    },
    history::{
        branch::Branch,
        job::Progress,
        run::{NamedBranch, Run},
    },
    sim::host::GameInfo,
    words::grouped,
};

pub struct OpenedRecording {
    pub run: Run,
    /// Why only a part of the file was read.
    pub warning: Option<String>,
    /// Where to continue reading, if a game may still be writing the file.
    pub rest: Option<FilePosition>,
    /// `None` if the file is damaged.
    pub file: Option<SavedFile>,
}

/// A file that is cut short or damaged opens up to its last whole chunk, with a warning.
pub fn open(path: &Path, progress: &Progress) -> Result<OpenedRecording, FileError> {
    open_watched(path, progress, &mut |_| {})
}

/// As [`open`], but also calls `on_growth` with the run so far after each chunk.
pub fn open_watched(
    path: &Path,
    progress: &Progress,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, FileError> {
    let opened = path.metadata().and_then(|metadata| {
        require_file(&metadata)?;
        Ok((metadata.len(), FileVersion::of(path)?, File::open(path)?))
    });
    let (size, version, file) = opened.map_err(|error| FileError::from_io(path, &error))?;
    if size == 0 {
        return Err(FileError::new(path, "the file is empty"));
    }
    let (opened, position) = read(BufReader::new(file), size as usize, progress, on_growth)
        .map_err(|error| FileError::new(path, error))?;
    log::debug!("read {size} bytes of {path:?}; warning: {:?}", opened.warning);
    let file = position.map(|position| SavedFile {
        path: path.to_owned(),
        version,
        run: opened.run.clone(),
        position,
    });
    Ok(OpenedRecording { file, ..opened })
}

/// Also returns a position up to which the file holds exactly the run, if there is one.
pub(super) fn read(
    source: impl Read,
    size: usize,
    progress: &Progress,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<(OpenedRecording, Option<FilePosition>), ReadError> {
    let mut chunks = ChunkReader::new(source)?;
    let Chunk::Run { seed, game } = chunks.read()? else {
        return Err(ReadError::invalid("it does not begin by naming its game"));
    };
    let info = Arc::new(GameInfo::from(game));
    info.check().map_err(|problem| ReadError::invalid(format!("its game has {problem}")))?;
    let mut run = Run { seed, branches: Vec::new(), current: 0, bookmarks: Vec::new() };

    let mut is_streamed = false;
    let error = loop {
        progress.report(chunks.position.offset() as usize, size).map_err(std::io::Error::from)?;
        match chunks.read().and_then(|chunk| apply(chunk, &info, &mut run)) {
            Ok(Applied::Content) if run.branch().results.len() > 0 => on_growth(&run),
            Ok(Applied::Content) => {}
            Ok(Applied::Streamed) => is_streamed = true,
            Ok(Applied::End) => {
                let opened = OpenedRecording { run, warning: None, rest: None, file: None };
                return Ok((opened, Some(chunks.position)));
            }
            Err(error) => break error,
        }
    };
    let empty_branch = run.branches.pop_if(|last| last.branch.results.len() == 0);
    let Some(last) = run.branches.len().checked_sub(1) else { return Err(error) };
    run.current = run.current.min(last);

    let is_only_cut = matches!(error, ReadError::CutShort) && empty_branch.is_none();
    let position = is_only_cut.then_some(chunks.position);
    let rest = position.clone().filter(|_| is_streamed && last == 0);
    let cause = match rest {
        Some(_) => "its game is still writing it, or was stopped".into(),
        None => error.to_string(),
    };
    let steps = grouped(run.branch().lanes.steps());
    let warning = Some(format!("{cause}; it was opened up to step {steps}"));
    Ok((OpenedRecording { run, warning, rest, file: None }, position))
}

/// The kind of chunk that was applied.
enum Applied {
    Content,
    Streamed,
    End,
}

fn apply(chunk: Chunk, info: &Arc<GameInfo>, run: &mut Run) -> Result<Applied, ReadError> {
    let out_of_place = ReadError::chunk_out_of_place;
    let lacks_first_state = run.branches.last().is_some_and(|last| last.branch.results.len() == 0);
    match chunk {
        Chunk::Play(block) => {
            let current = run.branches.get_mut(run.current).ok_or_else(out_of_place)?;
            block.append_to(&mut current.branch)?;
        }
        _ if lacks_first_state => return Err(out_of_place()),
        Chunk::End { bookmarks, .. } | Chunk::Arrange { bookmarks, .. }
            if !bookmarks.is_sorted_by(|a, b| a.0 < b.0) =>
        {
            return Err(ReadError::invalid("its bookmarks are out of order"));
        }
        Chunk::Root { name, config } => {
            run.current = run.branches.len();
            run.branches.push(NamedBranch::new(name, Branch::new(info.clone(), config)));
        }
        Chunk::Fork { name, parent, entries } => {
            let parent = run.branches.get(parent as usize);
            let parent = parent.filter(|parent| entries <= parent.branch.log.len() as u64);
            let mut branch = parent.ok_or_else(out_of_place)?.branch.clone();
            branch.truncate(entries as usize);
            run.current = run.branches.len();
            run.branches.push(NamedBranch::new(name, branch));
        }
        Chunk::End { current, bookmarks } if (current as usize) < run.branches.len() => {
            set_current_and_bookmarks(run, current, bookmarks);
            return Ok(Applied::End);
        }
        Chunk::Arrange { branches, current, bookmarks } => {
            let kept: BTreeSet<usize> = branches.iter().map(|(old, _)| *old as usize).collect();
            if kept.len() < branches.len()
                || kept.last() >= Some(&run.branches.len())
                || current as usize >= branches.len()
            {
                return Err(out_of_place());
            }
            // Move the branches: the budget's price for this chunk does not cover copies.
            let mut old: Vec<_> = run.branches.drain(..).map(|old| Some(old.branch)).collect();
            let keep = |(index, name): (u32, String)| {
                Some(NamedBranch::new(name, old[index as usize].take()?))
            };
            run.branches = branches.into_iter().filter_map(keep).collect();
            set_current_and_bookmarks(run, current, bookmarks);
        }
        Chunk::Streamed if run.branches.is_empty() => return Ok(Applied::Streamed),
        Chunk::Run { .. } | Chunk::Streamed | Chunk::End { .. } => return Err(out_of_place()),
    }
    Ok(Applied::Content)
}

fn set_current_and_bookmarks(run: &mut Run, current: u32, bookmarks: Vec<(u64, String)>) {
    (run.current, run.bookmarks) = (current as usize, Vec::new());
    bookmarks.into_iter().for_each(|(step, note)| run.bookmark(step, note));
}
