//! Keeps the cost of opening a recording in proportion to its size.
//!
//! Each byte of a file earns credit, and each chunk spends about the memory that it will take. A
//! reader stops at a chunk that costs more than the credit left, and a writer refuses to write one.
//! These numbers are part of the format: raising a price would refuse old files.

use std::collections::BTreeMap;

use tickscope_engine::NANOS_PER_SECOND;

use super::types::{Chunk, ClockKind, Entry, Format, StepBlock};
use crate::shared_vec::SharedVec;

/// The writer of format 1 padded its chunks to stay within this.
const FIRST_CREDIT_OF_FORMAT_1: u64 = 64 << 20;
/// Format 2 has no padding, so it starts with room for the longest run whose state never changes.
const FIRST_CREDIT: u64 = 4 << 30;
const CREDIT_PER_BYTE: u64 = 128;
/// The memory that one unpacked byte can take during decoding. It must be available, but is not spent.
const DECODING_PER_BYTE: u64 = 64;

const UNPACKED_BYTE: u64 = 2;
const CHUNK: u64 = 256;
const BRANCH: u64 = 64 << 10;
const ENTRY: u64 = 128;
/// A recipe may copy the last block of the log that it shares, and copies the list of its blocks.
const RECIPE: u64 = 2048 * ENTRY;
const ENTRIES_PER_COPIED_BYTE: u64 = 256;
const STEP: u64 = 96;
/// An edge, a change of levels or a whole step: each can give a step an input of its own.
const INPUT: u64 = 384;
/// An event, a timer change, a tree, a bookmark, and a config or waiting edge in a copy of the lanes.
const ITEM: u64 = 64;
/// The float and loop clocks count the steps that are due one by one, also those that do not run.
const COUNTED_STEP: u64 = 4;

/// The lanes are copied once in this many entries, and a fork reads at most as many again.
const CHECKPOINT_ENTRIES: u64 = 32_768;
/// A fork copies only its parent's lists of blocks: at most one byte for this many that it shares.
const SHARED_PER_COPIED: u64 = 1024;

/// A branch's totals at the end of one of its chunks.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    entries: u64,
    price: u64,
    /// The price of what each copy of the lanes holds or computes again.
    unshared: u64,
}

#[derive(Clone, Default)]
pub struct Budget {
    pub first_credit: u64,
    spent: u64,
    steps_per_second: u32,
    /// The highest limit on counted steps per frame, over all clocks so far.
    max_counted_steps: u64,
    branches: Vec<SharedVec<Totals>>,
    current: usize,
    /// The reach of each axis.
    reaches: Vec<f32>,
}

impl Budget {
    pub fn of(format: Format) -> Self {
        let first_credit = match format {
            Format::One => FIRST_CREDIT_OF_FORMAT_1,
            Format::Two | Format::Three => FIRST_CREDIT,
        };
        Self { first_credit, ..Self::default() }
    }

    /// The size limit for a chunk that ends `file_bytes` after the file's header.
    pub fn max_unpacked_bytes(&self, file_bytes: u64) -> u64 {
        self.credit(file_bytes).saturating_sub(self.spent) / DECODING_PER_BYTE
    }

    /// Pays for a chunk that ends `file_bytes` after the file's header. Returns whether the
    /// credit covers it.
    pub fn spend(&mut self, chunk: &Chunk, unpacked_bytes: usize, file_bytes: u64) -> bool {
        let unpacked_bytes = unpacked_bytes as u64;
        let price = self.price(chunk, CHUNK + unpacked_bytes * UNPACKED_BYTE);
        let needed = self.spent.saturating_add(price.max(unpacked_bytes * DECODING_PER_BYTE));
        self.spent = self.spent.saturating_add(price);
        needed <= self.credit(file_bytes)
    }

    fn credit(&self, file_bytes: u64) -> u64 {
        self.first_credit + file_bytes * CREDIT_PER_BYTE
    }

    fn price(&mut self, chunk: &Chunk, base_price: u64) -> u64 {
        match chunk {
            Chunk::Run { game, .. } => {
                self.steps_per_second = game.steps_per_second;
                self.reaches = game.axes.iter().map(|axis| axis.reach).collect();
                base_price
            }
            Chunk::Root { .. } => {
                self.begin(SharedVec::default());
                base_price + BRANCH
            }
            &Chunk::Fork { parent, entries, .. } => {
                self.fork(parent as usize, entries).saturating_add(base_price + BRANCH)
            }
            Chunk::Play(block) => self.play(block, base_price),
            Chunk::End { bookmarks, .. } => base_price + ITEM * bookmarks.len() as u64,
            Chunk::Arrange { branches, current, bookmarks } => {
                let mut old = std::mem::take(&mut self.branches);
                let keep = |(index, _): &(u32, _)| old.get_mut(*index as usize).map(std::mem::take);
                self.branches = branches.iter().filter_map(keep).collect();
                self.current = *current as usize;
                base_price + ITEM * (branches.len() + bookmarks.len()) as u64
            }
            Chunk::External { arguments, inputs_read, ignored, .. } => {
                base_price + ITEM * (arguments.len() + inputs_read.len() + ignored.len()) as u64
            }
            Chunk::Lines(lines) => base_price + ITEM * lines.len() as u64,
            Chunk::Inputs(inputs) => {
                let rows: usize = inputs.iter().map(|input| input.values.len()).sum();
                base_price + INPUT * inputs.len() as u64 + ITEM * rows as u64
            }
            Chunk::GameChanged(game) => {
                let reaches: Vec<f32> = game.axes.iter().map(|axis| axis.reach).collect();
                let is_rescaled = !reaches.starts_with(&self.reaches);
                self.reaches = reaches;
                // A new reach makes the reader go through the whole log again.
                let whole = self.branches.first().and_then(SharedVec::last).filter(|_| is_rescaled);
                base_price.saturating_add(whole.map_or(0, |whole| whole.price))
            }
            Chunk::Recipe { recipe, .. } => {
                let copied = recipe.as_ref().map_or(0, |recipe| recipe.entries);
                base_price.saturating_add(RECIPE).saturating_add(copied / ENTRIES_PER_COPIED_BYTE)
            }
            Chunk::RecipeLog { entries, .. } => {
                let inputs = entries.iter().map(|entry| match entry {
                    Entry::Frame { edges, .. } => edges.len() as u64,
                    _ => 1,
                });
                base_price + ENTRY * entries.len() as u64 + INPUT * inputs.sum::<u64>()
            }
            Chunk::Streamed
            | Chunk::Captured
            | Chunk::Index(_)
            | Chunk::States(_)
            | Chunk::Base(_)
            | Chunk::Save { .. }
            | Chunk::Picture { .. }
            | Chunk::FirstHash(_) => base_price,
        }
    }

    fn begin(&mut self, branch: SharedVec<Totals>) {
        self.current = self.branches.len();
        self.branches.push(branch);
    }

    fn fork(&mut self, parent: usize, entries: u64) -> u64 {
        let mut chunks = self.branches.get(parent).cloned().unwrap_or_default();
        let whole = chunks.last().copied().unwrap_or_default();
        chunks.truncate(chunks.partition_point(|end| end.entries < entries) + 1);
        let settled = chunks.partition_point(|end| end.entries + CHECKPOINT_ENTRIES < entries);
        let price_of = |count: usize| count.checked_sub(1).map_or(0, |last| chunks[last].price);
        let read_again = price_of(chunks.len()) - price_of(settled);
        if let Some(last) = chunks.len().checked_sub(1) {
            let end = chunks.get_mut(last);
            end.entries = end.entries.min(entries);
        }
        self.begin(chunks);
        read_again.saturating_add(whole.unshared).saturating_add(whole.price / SHARED_PER_COPIED)
    }

    fn play(&mut self, block: &StepBlock, base_price: u64) -> u64 {
        let StepBlock { entries, hashes, events, timers, trees, .. } = block;
        let (mut logged, mut inputs, mut configs, mut counted) = (0, 0, 0, 0_u64);
        let mut edges_by_control = BTreeMap::new();
        for entry in entries {
            logged += u64::from(!matches!(entry, Entry::Levels { .. }));
            match entry {
                Entry::Frame { dt_ns, edges, .. } => {
                    inputs += edges.len() as u64;
                    for edge in edges {
                        *edges_by_control.entry((edge.seat, edge.action)).or_insert(0_u64) += 1;
                    }
                    counted = counted.saturating_add(self.counted_steps(*dt_ns));
                }
                Entry::Levels { .. } | Entry::Step(_) | Entry::Start { .. } => inputs += 1,
                Entry::Config(_) | Entry::Set { .. } | Entry::Load(_) | Entry::Input(_) => {
                    configs += 1
                }
                Entry::Clock { kind, .. } => {
                    self.max_counted_steps = self.max_counted_steps.max(max_counted_by(kind));
                }
                _ => {}
            }
        }
        // A step takes a press and a release of each control. The rest may wait for ever.
        let steps = hashes.len() as u64;
        let waiting: u64 = edges_by_control.values().map(|n| n.saturating_sub(2 * steps)).sum();
        let unshared = counted.saturating_mul(COUNTED_STEP);
        let unshared = unshared.saturating_add(ITEM * (waiting + configs));

        let changes: usize = timers.iter().map(|(_, changes)| changes.len()).sum();
        let items = (events.len() + changes + trees.len()) as u64;
        let rows = ENTRY * logged + STEP * steps + INPUT * inputs + ITEM * items;
        let price = unshared.saturating_add(base_price + rows);

        let Some(chunks) = self.branches.get_mut(self.current) else { return price };
        let before = chunks.last().copied().unwrap_or_default();
        let after = Totals {
            entries: before.entries + logged,
            price: before.price.saturating_add(price),
            unshared: before.unshared.saturating_add(unshared),
        };
        chunks.push(after);
        let checkpoints = after.entries / CHECKPOINT_ENTRIES - before.entries / CHECKPOINT_ENTRIES;
        price.saturating_add(after.unshared.saturating_mul(checkpoints))
    }

    fn counted_steps(&self, dt_ns: u64) -> u64 {
        let steps =
            u128::from(dt_ns) * u128::from(self.steps_per_second) / u128::from(NANOS_PER_SECOND);
        steps.min(self.max_counted_steps.into()) as u64
    }
}

fn max_counted_by(clock: &ClockKind) -> u64 {
    match clock {
        ClockKind::Exact => 0,
        ClockKind::Float => 1 << 20,
        ClockKind::Loop => u64::MAX,
    }
}
