//! Opening a recording. This needs no game: the panels read what the file holds.

use std::{
    collections::BTreeSet,
    io::{BufReader, Read},
    path::Path,
    sync::Arc,
};

use super::{
    chunks::{ChunkReader, ReadError, ReadPosition},
    format::Chunk,
};
use crate::{
    files::error::{FileError, open_file},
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
    /// Where to read on, if its game may still be writing it.
    pub rest: Option<ReadPosition>,
}

/// A file that is cut short or damaged opens up to its last whole chunk, with a warning.
pub fn open(path: &Path, progress: &Progress) -> Result<OpenedRecording, FileError> {
    open_watched(path, progress, &mut |_| {})
}

/// As [`open`], and `watch` sees the run so far whenever it has grown.
pub fn open_watched(
    path: &Path,
    progress: &Progress,
    watch: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, FileError> {
    let failed = |cause: &dyn std::fmt::Display| FileError::new(path, cause);
    let file = open_file(path).map_err(|error| FileError::from_io(path, &error))?;
    match file.metadata().map_err(|error| failed(&error))?.len() {
        0 => Err(failed(&"the file is empty")),
        size => read(BufReader::new(file), size as usize, progress, watch)
            .map_err(|error| failed(&error)),
    }
}

pub(super) fn read(
    source: impl Read,
    size: usize,
    progress: &Progress,
    watch: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, ReadError> {
    let mut chunks = ChunkReader::new(source)?;
    let Chunk::Run { seed, game } = chunks.read()? else {
        return Err(ReadError::invalid("it does not begin by naming its game"));
    };
    game.check().map_err(|problem| ReadError::invalid(format!("its game has {problem}")))?;
    let (info, mut run) =
        (Arc::new(game), Run { seed, branches: Vec::new(), current: 0, bookmarks: Vec::new() });

    let mut is_streamed = false;
    let damage = loop {
        progress.report(chunks.place.offset as usize, size).map_err(std::io::Error::from)?;
        match chunks.read().and_then(|chunk| apply(chunk, &info, &mut run)) {
            Ok(More::Follows) if run.branch().results.len() > 0 => watch(&run),
            Ok(More::Follows) => {}
            Ok(More::AsItIsPlayed) => is_streamed = true,
            Ok(More::No) => return Ok(OpenedRecording { run, warning: None, rest: None }),
            Err(damage) => break damage,
        }
    };
    run.branches.pop_if(|last| last.branch.results.len() == 0);
    let Some(last) = run.branches.len().checked_sub(1) else { return Err(damage) };
    run.current = run.current.min(last);
    let steps = grouped(run.branch().lanes.steps());
    let may_grow = is_streamed && matches!(damage, ReadError::Cut) && last == 0;
    let cause = if may_grow {
        "its game is still writing it, or was stopped".into()
    } else {
        damage.to_string()
    };
    let warning = Some(format!("{cause}; it was opened up to step {steps}"));
    Ok(OpenedRecording { run, warning, rest: may_grow.then_some(chunks.place) })
}

enum More {
    Follows,
    AsItIsPlayed,
    No,
}

fn apply(chunk: Chunk, info: &Arc<GameInfo>, run: &mut Run) -> Result<More, ReadError> {
    let out_of_place = || ReadError::invalid("a chunk is out of place");
    let lacks_first_state = run.branches.last().is_some_and(|last| last.branch.results.len() == 0);
    match chunk {
        Chunk::Play(stretch) => {
            let current = run.branches.get_mut(run.current).ok_or_else(out_of_place)?;
            stretch.append_to(&mut current.branch)?;
        }
        _ if lacks_first_state => return Err(out_of_place()),
        Chunk::End { bookmarks, .. } | Chunk::Arrange { bookmarks, .. }
            if !bookmarks.is_sorted_by(|a, b| a.0 < b.0) =>
        {
            return Err(ReadError::invalid("its bookmarks are out of order"));
        }
        Chunk::Root { name, config } => {
            run.current = run.branches.len();
            run.branches.push(NamedBranch { name, branch: Branch::new(info.clone(), config) });
        }
        Chunk::Fork { name, parent, entries } => {
            let parent = run.branches.get(parent as usize);
            let parent = parent.filter(|parent| entries <= parent.branch.log.len() as u64);
            let mut branch = parent.ok_or_else(out_of_place)?.branch.clone();
            branch.truncate(entries as usize);
            run.current = run.branches.len();
            run.branches.push(NamedBranch { name, branch });
        }
        Chunk::End { current, bookmarks } if (current as usize) < run.branches.len() => {
            set_places(run, current, bookmarks);
            return Ok(More::No);
        }
        Chunk::Arrange { branches, current, bookmarks } => {
            let kept: BTreeSet<usize> = branches.iter().map(|(old, _)| *old as usize).collect();
            if kept.len() < branches.len()
                || kept.last() >= Some(&run.branches.len())
                || current as usize >= branches.len()
            {
                return Err(out_of_place());
            }
            // Moved, since copies would cost more than this chunk has paid for.
            let mut old: Vec<_> = run.branches.drain(..).map(|old| Some(old.branch)).collect();
            let keep = |(index, name): (u32, String)| {
                Some(NamedBranch { name, branch: old[index as usize].take()? })
            };
            run.branches = branches.into_iter().filter_map(keep).collect();
            set_places(run, current, bookmarks);
        }
        Chunk::Streamed if run.branches.is_empty() => return Ok(More::AsItIsPlayed),
        Chunk::Run { .. } | Chunk::Streamed | Chunk::End { .. } => return Err(out_of_place()),
    }
    Ok(More::Follows)
}

fn set_places(run: &mut Run, current: u32, bookmarks: Vec<(u64, String)>) {
    (run.current, run.bookmarks) = (current as usize, Vec::new());
    bookmarks.into_iter().for_each(|(step, note)| run.bookmark(step, note));
}
