//! Converts a part of a branch to a stored block, and back.

use std::{borrow::Borrow, collections::BTreeSet, ops::Range, sync::Arc};

use tickscope_engine::StateHash;

use super::{
    convert::{load_entries, store_entries},
    payload::MAX_CHUNK_BYTES,
    types as stored,
    types::StepBlock,
};
use crate::{
    chunks::error::ReadError,
    entry::Entry,
    exec::Exec,
    results::{EventRow, StepResults},
    timers::{STORED_TIMERS, TimerChange},
};

/// A block whose entries and channels have their runtime form.
pub struct LoadedBlock {
    pub entries: Vec<Entry>,
    /// How many steps the entries run.
    pub steps: u64,
    values: Vec<f32>,
    rest: StepBlock,
}

impl LoadedBlock {
    /// Adds the results of `execs` executions, or if they do not fit, nothing.
    pub fn append_results(
        self,
        execs: usize,
        results: &mut StepResults,
    ) -> Result<Vec<Entry>, ReadError> {
        self.rest.check(execs, results)?;
        self.rest.append_results(&self.values, results);
        Ok(self.entries)
    }
}

impl StepBlock {
    /// `execs` must be the executions that `entries` ran.
    pub fn of_parts(
        entries: impl Iterator<Item: Borrow<Entry>>,
        results: &StepResults,
        execs: Range<usize>,
    ) -> Self {
        let (first, end) = (Exec::at(execs.start), Exec::at(execs.end));
        let events = results.events.range(results.events_in(execs.clone()));
        let trees = results.trees_before(execs.start)..results.trees_before(execs.end);
        let timers = results.timers.lanes.iter().map(|(path, lane)| {
            let changes = lane.changes.range(lane.changes_before(first)..lane.changes_before(end));
            let store =
                |&TimerChange { exec, timer, counting }: &TimerChange| stored::TimerChange {
                    exec: exec.0 - first.0,
                    timer: timer.map(Into::into),
                    counting,
                };
            (path.clone(), changes.map(store).collect::<Vec<_>>())
        });
        let left_out = results.timers.first_left_out.filter(|exec| (first..end).contains(exec));
        Self {
            entries: store_entries(entries),
            hashes: results.hashes.range(execs.clone()).map(|hash| hash.0.to_le_bytes()).collect(),
            channels: pack_channels(results, execs.clone()),
            flags: execs.map(|exec| results.flags(Exec::at(exec))).collect(),
            events: events.map(|event| (event.exec.0 - first.0, event.name.clone())).collect(),
            timers: timers.filter(|(_, changes)| !changes.is_empty()).collect(),
            first_timer_left_out: left_out.map(|exec| exec.0 - first.0),
            trees: results.trees.range(trees).filter_map(|tree| store_tree(tree, first)).collect(),
        }
    }

    /// A block that holds only an earlier execution's tree. `next` is the file's next execution.
    pub fn of_tree(tree: &(Exec, Arc<[u8]>), next: Exec) -> Self {
        let mut block = Self::default();
        block.add_tree(tree, next);
        block
    }

    /// `first` is the block's first execution.
    pub fn add_tree(&mut self, tree: &(Exec, Arc<[u8]>), first: Exec) {
        self.trees.extend(store_tree(tree, first));
    }

    /// Does the part of reading that needs no branch, so that another thread can do it.
    pub fn load(mut self) -> Result<LoadedBlock, ReadError> {
        let steps = self.entries.iter().map(stored::Entry::steps).sum();
        let entries = load_entries(std::mem::take(&mut self.entries))?;
        let values = unpack_channels(&self.channels, self.hashes.len());
        Ok(LoadedBlock { entries, steps, values, rest: self })
    }

    fn check(&self, execs: usize, results: &StepResults) -> Result<(), ReadError> {
        let in_order = |numbers: Vec<u32>| {
            numbers.is_sorted() && numbers.last().is_none_or(|&last| (last as usize) < execs)
        };
        let paths: BTreeSet<&str> = self.timers.iter().map(|(path, _)| &**path).collect();
        let new_lanes = paths.iter().filter(|path| results.timers.get(path).is_none()).count();
        let first = results.len() as i64;
        let tree_execs = [results.trees.last().map_or(-1, |(last, _)| i64::from(last.0))]
            .into_iter()
            .chain(self.trees.iter().map(|(exec, _)| first + i64::from(*exec)))
            .chain([first + execs as i64]);
        let fits = self.hashes.len() == execs
            && self.flags.len() == execs
            && self.channels.len() == execs * results.channels() * 4
            && in_order(self.events.iter().map(|(exec, _)| *exec).collect())
            && tree_execs.is_sorted_by(|a, b| a < b)
            && in_order(self.first_timer_left_out.into_iter().collect())
            && paths.len() == self.timers.len()
            && results.timers.lanes.len() + new_lanes <= STORED_TIMERS
            && self
                .timers
                .iter()
                .all(|(_, changes)| in_order(changes.iter().map(|change| change.exec).collect()));
        if fits {
            Ok(())
        } else {
            Err(ReadError::invalid("a block of results does not fit its frames"))
        }
    }

    fn append_results(self, values: &[f32], results: &mut StepResults) {
        let first = results.len() as u32;
        let width = results.channels();
        for (exec, (hash, flags)) in self.hashes.into_iter().zip(self.flags).enumerate() {
            let hash = StateHash(u64::from_le_bytes(hash));
            results.push_row(hash, &values[exec * width..][..width], flags);
        }
        for (exec, name) in self.events {
            results.events.push(EventRow { exec: Exec(first + exec), name });
        }
        for (exec, tree) in self.trees {
            results.trees.push((Exec(first.strict_add_signed(exec)), tree));
        }
        let timers = &mut results.timers;
        for (path, changes) in self.timers {
            let Some(lane) = timers.find_or_add(&path, STORED_TIMERS) else { continue };
            for stored::TimerChange { exec, timer, counting } in changes {
                let change = TimerChange {
                    exec: Exec(first + exec),
                    timer: timer.map(Into::into),
                    counting,
                };
                timers.lanes[lane].1.changes.push(change);
            }
        }
        let left_out = self.first_timer_left_out.map(|exec| Exec(first + exec));
        timers.first_left_out = timers.first_left_out.or(left_out);
    }
}

fn store_tree((exec, tree): &(Exec, Arc<[u8]>), first: Exec) -> Option<(i32, Arc<[u8]>)> {
    (tree.len() < MAX_CHUNK_BYTES / 4).then(|| (exec.0 as i32 - first.0 as i32, tree.clone()))
}

/// Neighbouring values share their high bytes, so planes of differences compress well.
fn pack_channels(results: &StepResults, execs: Range<usize>) -> Vec<u8> {
    let mut planes = vec![0; execs.len() * results.channels() * 4];
    for channel in 0..results.channels() {
        let mut before = 0;
        for (row, exec) in execs.clone().enumerate() {
            let bits = results.channel(Exec::at(exec), channel).to_bits();
            for (plane, byte) in bits.wrapping_sub(before).to_le_bytes().into_iter().enumerate() {
                planes[(channel * 4 + plane) * execs.len() + row] = byte;
            }
            before = bits;
        }
    }
    planes
}

/// The values, row after row.
fn unpack_channels(planes: &[u8], rows: usize) -> Vec<f32> {
    let channels = planes.len().checked_div(4 * rows).unwrap_or(0);
    let mut values = vec![0.0; rows * channels];
    for channel in 0..channels {
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|plane| &planes[(channel * 4 + plane) * rows..][..rows]);
        let mut bits = 0_u32;
        for row in 0..rows {
            bits = bits.wrapping_add(u32::from_le_bytes([a[row], b[row], c[row], d[row]]));
            values[row * channels + channel] = f32::from_bits(bits);
        }
    }
    values
}
