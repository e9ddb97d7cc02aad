//! Converts a part of a branch to a stored block.

use std::{borrow::Borrow, ops::Range, sync::Arc};

use super::{convert::store_entries, payload::MAX_CHUNK_BYTES, types as stored, types::StepBlock};
use crate::{entry::Entry, exec::Exec, results::StepResults, timers::TimerChange};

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
}

fn store_tree((exec, tree): &(Exec, Arc<[u8]>), first: Exec) -> Option<(i32, Arc<[u8]>)> {
    (tree.len() < MAX_CHUNK_BYTES / 4).then(|| (exec.0 as i32 - first.0 as i32, tree.clone()))
}

/// Neighbouring values share their high bytes, so planes of differences compress well.
fn pack_channels(results: &StepResults, execs: Range<usize>) -> Vec<u8> {
    let (mut planes, mut differences) =
        (Vec::with_capacity(execs.len() * results.channels() * 4), Vec::new());
    for channel in 0..results.channels() {
        let mut before = 0;
        differences.clear();
        differences.extend(execs.clone().map(|exec| {
            let bits = results.channel(Exec::at(exec), channel).to_bits();
            bits.wrapping_sub(std::mem::replace(&mut before, bits))
        }));
        for shift in [0, 8, 16, 24] {
            planes.extend(differences.iter().map(|difference| (difference >> shift) as u8));
        }
    }
    planes
}
