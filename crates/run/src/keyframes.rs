//! Saved states to replay from, inside a memory budget.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use tickscope_format::exec::Exec;

use crate::{host::State, lanes::Lanes, rows::Lineage};

pub const DEFAULT_BUDGET_BYTES: usize = 256 << 20;
/// Steps between keyframes, until the budget thins them.
pub const SPACING: u32 = 16;

/// Keyframes are densest within this many steps of the focus.
const NEIGHBOURHOOD: f64 = 4096.0;

/// The overhead of one keyframe in the map and the allocator.
const BOOKKEEPING_BYTES: usize = 128;

struct Keyframe {
    /// The lineage of its step 0.
    start: Lineage,
    step: u32,
    bytes: usize,
    state: Arc<State>,
}

pub struct Keyframes {
    states: HashMap<Lineage, Keyframe>,
    starts: HashSet<Lineage>,
    bytes: usize,
    pub budget_bytes: usize,
    /// The step around which they stay densest.
    pub focus: u32,
}

impl Keyframes {
    pub fn new(budget_bytes: usize) -> Self {
        Self { states: HashMap::new(), starts: HashSet::new(), bytes: 0, budget_bytes, focus: 0 }
    }

    pub fn get(&self, lineage: Lineage) -> Option<Arc<State>> {
        self.states.get(&lineage).map(|keyframe| keyframe.state.clone())
    }

    pub fn insert(&mut self, lanes: &Lanes, exec: Exec, state: Arc<State>, bytes: usize) {
        let (row, start) = (lanes.exec(exec), lanes.lineage_of(0));
        let keyframe = Keyframe { start, step: row.step, bytes: bytes + BOOKKEEPING_BYTES, state };
        self.starts.insert(start);
        self.bytes += keyframe.bytes;
        let replaced = self.states.insert(row.lineage, keyframe);
        self.bytes -= replaced.map_or(0, |old| old.bytes);
        if self.bytes > self.budget_bytes {
            self.thin();
        }
    }

    /// Frees the keyframes of runs that start otherwise than all of `kept`, as under another config.
    pub fn keep_only<'a>(&mut self, kept: impl Iterator<Item = &'a Lanes>) {
        let kept: HashSet<Lineage> = kept.map(|lanes| lanes.lineage_of(0)).collect();
        if !self.starts.is_subset(&kept) {
            self.starts.retain(|start| kept.contains(start));
            self.states.retain(|_, keyframe| kept.contains(&keyframe.start));
            self.bytes = self.states.values().map(|keyframe| keyframe.bytes).sum();
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Frees an eighth of the budget. Twice as far from the focus, half as many stay, but beyond
    /// `NEIGHBOURHOOD` they are spread evenly, since a seek may go anywhere.
    fn thin(&mut self) {
        let worth = |step: u32| {
            let roundness = f64::from((step / SPACING).trailing_zeros()).exp2();
            roundness * (1.0 + NEIGHBOURHOOD / f64::from(step.abs_diff(self.focus) + SPACING))
        };
        let mut ranked: Vec<_> = self
            .states
            .iter()
            .map(|(lineage, keyframe)| (worth(keyframe.step), *lineage))
            .collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (_, lineage) in ranked {
            if self.bytes <= self.budget_bytes / 8 * 7 {
                break;
            }
            self.bytes -= self.states.remove(&lineage).map_or(0, |keyframe| keyframe.bytes);
        }
    }
}
