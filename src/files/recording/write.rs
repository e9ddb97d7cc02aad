//! Saving a run.

use std::{
    io::{self, Write},
    path::Path,
};

use super::{
    chunks::ChunkWriter,
    format::{Chunk, Stretch},
};
use crate::{
    files::{atomic, error::FileError},
    history::{
        branch::Branch,
        job::Progress,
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
    chunks.write(&Chunk::Run { seed: run.seed, game: (*run.branch().info).clone() })?;
    for (index, NamedBranch { name, branch }) in run.branches.iter().enumerate() {
        let name = name.clone();
        let earlier = run.branches[..index].iter().zip(0..);
        let shared = earlier.filter_map(|(other, parent)| {
            shared_beginning(&other.branch, branch).map(|place| (place, parent))
        });
        let mut done = match shared.max() {
            Some((place, parent)) => {
                chunks.write(&Chunk::Fork { name, parent, entries: place.entries as u64 })?;
                place
            }
            None => {
                chunks.write(&Chunk::Root { name, config: branch.lanes.configs[0].clone() })?;
                chunks.write(&Chunk::Play(Stretch::of(branch, 0..0, 0..1)))?;
                Place::START
            }
        };
        while done.entries < branch.log.len() {
            progress
                .report(done.entries, branch.log.len())
                .map_err(|_| io::Error::other("cancelled"))?;
            let end = end_of_chunk(branch, done);
            let stretch = Stretch::of(branch, done.entries..end.entries, done.execs..end.execs);
            chunks.write(&Chunk::Play(stretch))?;
            done = end;
        }
    }
    let bookmarks = run.bookmarks.iter().map(|mark| (mark.step, mark.note.clone())).collect();
    chunks.write(&Chunk::End { current: run.current as u32, bookmarks })
}

/// A place in a log, with how many executions lie before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    entries: usize,
    execs: usize,
}

impl Place {
    const START: Self = Self { entries: 0, execs: 1 };

    fn next(self, branch: &Branch) -> Self {
        let steps = branch.log[self.entries].steps() as usize;
        Self { entries: self.entries + 1, execs: self.execs + steps }
    }
}

fn end_of_chunk(branch: &Branch, start: Place) -> Place {
    let last_entry = branch.log.len().min(start.entries + ENTRIES_PER_CHUNK);
    let mut end = start;
    while end.entries < last_entry && end.execs < start.execs + STEPS_PER_CHUNK {
        end = end.next(branch);
    }
    end
}

/// How far two branches have the same log and evidence, if they start alike at all.
fn shared_beginning(a: &Branch, b: &Branch) -> Option<Place> {
    let same_hash = |exec: usize| a.evidence.hashes[exec] == b.evidence.hashes[exec];
    if a.lanes.configs[0] != b.lanes.configs[0] || !same_hash(0) {
        return None;
    }
    let mut place = Place::START;
    while a.log.get(place.entries).is_some_and(|entry| b.log.get(place.entries) == Some(entry)) {
        let next = place.next(a);
        if !(place.execs..next.execs).all(same_hash) {
            break;
        }
        place = next;
    }
    Some(place)
}
