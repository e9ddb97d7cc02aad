//! The list of a log's entries, in a few bytes for each.

use std::{
    hash::{Hash, Hasher},
    mem::{discriminant, swap},
    ops::Range,
};

use tickscope_format::{
    chunks::ChunkSize,
    entry::{CaptureEntry, Entry, Frame},
};

use crate::{
    interned::Interned,
    packed_vec::{PackedVec, packed_row},
};

/// Cheap to clone. Entries are read by value.
#[derive(Clone, Debug, Default)]
pub struct Log {
    rows: PackedVec<EntryRow>,
    /// Entries, with zeros for the numbers that a frame has in its row. Most frames share a few.
    patterns: Interned<Entry>,
}

#[derive(Clone, Copy, Debug, Default)]
struct EntryRow {
    dt_ns: u64,
    steps: u32,
    dropped: u64,
    alpha: f32,
    pattern: u32,
    /// How many patterns the log had with this entry.
    patterns: u32,
}

packed_row!(EntryRow { dt_ns, steps, dropped, alpha, pattern, patterns });

impl Log {
    /// Where the chunk ends that starts with this entry.
    pub(crate) fn end_of_chunk(&self, start: usize) -> usize {
        let (mut end, mut size) = (start, ChunkSize::default());
        while end < self.len() && !size.is_full() {
            let EntryRow { steps, pattern, .. } = self.rows.at(end);
            match &self.patterns[pattern] {
                Entry::Frame(_) => size.add_frame(steps),
                other => size.add(other),
            }
            end += 1;
        }
        end
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Panics past the end, as indexing does.
    pub fn at(&self, index: usize) -> Entry {
        self.entry_of(self.rows.at(index))
    }

    /// `None` if the entry is no frame.
    pub fn alpha_at(&self, index: usize) -> Option<f32> {
        let EntryRow { alpha, pattern, .. } = self.rows.at(index);
        matches!(self.patterns[pattern], Entry::Frame(_)).then_some(alpha)
    }

    fn entry_of(&self, EntryRow { dt_ns, steps, dropped, alpha, pattern, .. }: EntryRow) -> Entry {
        match self.patterns[pattern].clone() {
            Entry::Frame(frame) => Entry::Frame(Frame { dt_ns, steps, dropped, alpha, ..frame }),
            other => other,
        }
    }

    pub fn get(&self, index: usize) -> Option<Entry> {
        (index < self.len()).then(|| self.at(index))
    }

    pub fn last(&self) -> Option<Entry> {
        self.get(self.len().checked_sub(1)?)
    }

    pub fn range(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Entry> {
        self.rows.range(range).map(|row| self.entry_of(row))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Entry> {
        self.rows.iter().map(|row| self.entry_of(row))
    }

    pub fn push(&mut self, mut entry: Entry) {
        let mut row = EntryRow::default();
        if let Entry::Frame(Frame { dt_ns, steps, dropped, alpha, .. }) = &mut entry {
            swap(dt_ns, &mut row.dt_ns);
            swap(steps, &mut row.steps);
            swap(dropped, &mut row.dropped);
            swap(alpha, &mut row.alpha);
        }
        let last = self.len().checked_sub(1).map(|last| self.rows.at(last).pattern);
        row.pattern = match last.filter(|&last| self.patterns[last] == entry) {
            Some(last) => last,
            None => {
                self.patterns.number_of(&PatternKey(&entry), |it| *it == entry, || entry.clone())
            }
        };
        self.rows.push(EntryRow { patterns: self.patterns.len() as u32, ..row });
    }

    pub fn truncate(&mut self, len: usize) {
        self.rows.truncate(len);
        let last = self.len().checked_sub(1).map(|last| self.rows.at(last));
        self.patterns.truncate(last.map_or(0, |last| last.patterns as usize));
    }

    /// How many entries at the front are the very ones that `other` has. More may be equal.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.rows.shared_with(&other.rows)
    }
}

struct PatternKey<'a>(&'a Entry);

impl Hash for PatternKey<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self.0 {
            Entry::Frame(Frame { by_pilot, edges, levels, .. }) => {
                (by_pilot, levels).hash(hasher);
                for read in edges {
                    let edge = read.edge;
                    (edge.seat, edge.action, edge.kind as u8, read.swallowed.is_some())
                        .hash(hasher);
                }
            }
            Entry::Step(input) => input.hash(hasher),
            Entry::Capture(CaptureEntry::Skip(number) | CaptureEntry::Start { number, .. }) => {
                number.hash(hasher);
            }
            Entry::Rewind { to, .. } => to.hash(hasher),
            other => discriminant(other).hash(hasher),
        }
    }
}
