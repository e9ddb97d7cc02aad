//! One line of play: a log, what the driver made of it, and what the game did.

use std::{ops::RangeInclusive, sync::Arc};

use tickscope_engine::StateHash;
pub use tickscope_format::limits::*;
use tickscope_format::{
    entry::{CaptureEntry, Control, Entry, Frame},
    exact_inputs::{InputName, as_written},
    exec::Exec,
    game::{AxisInfo, GameInfo},
    results::StepResults,
};

use crate::{
    entries::Log,
    lanes::{Checkpoint, Lanes},
    rows::Lineage,
    stored::GrowingStore,
};

/// Truncating a branch runs the driver again on at most this many entries.
const CHECKPOINT_SPACING: usize = 32_768;

/// Identifies a recorded state and all before it. Lineage alone does not, because a changed game
/// reaches other states from the same inputs, and may then come back to the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateId(Lineage, u64);

/// Cheap to clone: the copies share everything that neither has changed.
///
/// `push` runs only the driver. The results of the new steps must then be added, from a
/// file or by `Replayer::catch_up`.
#[derive(Clone)]
pub struct Branch {
    pub info: Arc<GameInfo>,
    pub log: Log,
    pub lanes: Lanes,
    pub results: StepResults,
    /// Only the branch of an external game has one.
    pub(crate) store: Option<GrowingStore>,
    checkpoints: Vec<Arc<Checkpoint>>,
}

impl Branch {
    pub fn new(info: Arc<GameInfo>, config: Arc<str>) -> Self {
        Self {
            log: Log::default(),
            lanes: Lanes::new(&info, config),
            results: StepResults::new(info.channels.len()),
            store: info.is_external().then(GrowingStore::default),
            checkpoints: Vec::new(),
            info,
        }
    }

    pub fn push(&mut self, mut entry: Entry) -> Result<(), Limit> {
        let steps = self.lanes.execs.len() as u64 - 1 + u64::from(entry.steps());
        Limit::check(steps, self.log.len() as u64 + 1, self.info.channels.len())?;
        if self.log.len() == self.checkpoints.len() * CHECKPOINT_SPACING {
            self.checkpoints.push(Arc::new(Checkpoint::of(&self.lanes)));
        }
        if let (Entry::Frame(frame), true) = (&mut entry, self.info.has_reported_steps) {
            self.lanes.add_edges_to(frame);
        }
        self.lanes.push(&entry);
        self.log.push(entry);
        Ok(())
    }

    /// Takes the actions and channels that a new build has added to `info`.
    pub fn extend_game(&mut self, info: &Arc<GameInfo>) {
        self.results.widen(info.channels.len());
        self.info = info.clone();
    }

    /// Takes a captured game's new actions and axes. Where an axis has a new reach, the log is
    /// rewritten so that it keeps its values.
    pub fn change_inputs(&mut self, info: Arc<GameInfo>) {
        let old_info = std::mem::replace(&mut self.info, info.clone());
        let axes = || old_info.axes.iter().zip(&info.axes);
        if axes().all(|(old, new)| old.reach == new.reach) {
            return;
        }
        let empty = Self::new(info.clone(), self.lanes.configs[0].clone());
        let old = std::mem::replace(self, empty);
        for mut entry in old.log.iter() {
            if let Entry::Frame(Frame { levels, .. })
            | Entry::Capture(CaptureEntry::Start { levels, .. }) = &mut entry
            {
                for seat in Arc::make_mut(levels) {
                    for (old, new) in axes() {
                        seat.axes[new.number] = new.level_of(old.value_of(seat.axes[old.number]));
                    }
                }
            }
            self.push(entry).expect("it is as long as it was");
        }
        self.results = old.results;
    }

    /// Keeps the first `entries` of the log.
    pub fn truncate(&mut self, entries: usize) {
        let entries = entries.max(self.lanes.start_entries());
        if entries >= self.log.len() {
            return;
        }
        self.checkpoints.truncate(entries / CHECKPOINT_SPACING + 1);
        self.checkpoints[entries / CHECKPOINT_SPACING].restore(&mut self.lanes);
        self.log.truncate(entries);
        for entry in self.log.range(self.lanes.entries..entries) {
            self.lanes.push(&entry);
        }
        self.results.truncate(self.results.len().min(self.lanes.execs.len()));
    }

    /// Whether an external game failed in the step after the last. Its other frames all run a step.
    pub fn ends_in_failure(&self) -> bool {
        self.info.is_external()
            && self.frame(self.lanes.frame_count()).is_some_and(|last| last.steps == 0)
    }

    /// Ends the branch with `last`, in the middle of its frame if need be.
    pub fn truncate_after(&mut self, last: Exec) {
        if last == Exec::START {
            return self.truncate(0);
        }
        let row = self.lanes.frames.at(self.lanes.exec(last).frame as usize);
        let mut entry = self.log.at(row.entry as usize);
        if let Entry::Frame(frame) = &mut entry {
            frame.steps = last.0 - row.first.0 + 1;
        }
        let mut results = self.results.clone();
        results.truncate(results.len().min(last.index() + 1));
        self.truncate(row.entry as usize);
        self.push(entry).expect("a shorter branch is inside the limits");
        self.results = results;
    }

    /// How many entries of the log lead up to the end of `frame`.
    pub fn entries_through(&self, frame: usize) -> usize {
        if frame == 0 {
            self.lanes.start_entries()
        } else {
            self.lanes.frames.at(frame).entry as usize + 1
        }
    }

    /// The frame with this number, unless it is the start or a step that was given whole.
    pub fn frame(&self, frame: usize) -> Option<Frame> {
        let row = self.lanes.frames.get(frame).filter(|_| frame > 0)?;
        match self.log.at(row.entry as usize) {
            Entry::Frame(frame) => Some(frame),
            _ => None,
        }
    }

    /// That of `frame`, without a copy of its edges.
    pub fn alpha(&self, frame: usize) -> Option<f32> {
        self.log.alpha_at(self.lanes.frames.get(frame).filter(|_| frame > 0)?.entry as usize)
    }

    /// The events of those steps of the line that have run, each with its step.
    pub fn events_in(&self, steps: RangeInclusive<u64>) -> impl Iterator<Item = (u64, &str)> {
        let Self { lanes, results, .. } = self;
        (*steps.start()..=lanes.steps().min(*steps.end())).flat_map(|step| {
            let events = results.events.range(results.events_of(lanes.exec_of(step)));
            events.map(move |event| (step, &*event.name))
        })
    }

    /// The recorded hash of a step of the line.
    #[inline]
    pub fn hash_at(&self, step: u64) -> StateHash {
        self.results.hash(self.lanes.exec_of(step))
    }

    /// False for a step that stands in for those that a capture lacks, as a flight recorder's first
    /// does. Format 2 has one for each missing step.
    #[inline]
    pub fn has_step(&self, step: u64) -> bool {
        !self.info.has_reported_steps || self.hash_at(step) != StateHash::MISSING
    }

    /// The value of an axis in a step, exactly as the game gave it if it is a capture.
    pub fn axis_value(&self, exec: Exec, seat: u8, axis: &AxisInfo) -> f64 {
        let exact = self.results.inputs.value(&InputName::axis(seat, &axis.name), exec);
        let level = self.lanes.exec(exec).input.seat(seat.into()).axis(axis.number);
        exact.unwrap_or_else(|| as_written(axis.value_of(level)))
    }

    pub fn state_id(&self, exec: Exec) -> StateId {
        StateId(self.lanes.exec(exec).lineage, self.results.hashes.up_to(exec))
    }

    /// The state at the end of the line.
    pub fn tip_id(&self) -> StateId {
        self.state_id(self.lanes.tip())
    }

    /// Whether `exec` exists in this branch and recorded the state `id`.
    pub fn has_state(&self, exec: Exec, id: StateId) -> bool {
        exec.index() < self.results.len() && self.state_id(exec) == id
    }

    pub fn control_name(&self, control: Control) -> String {
        let action = self.info.action_name(control.action);
        if control.seat == 0 { action.into() } else { format!("{action}, seat {}", control.seat) }
    }

    pub fn seconds_at(&self, step: u64) -> f64 {
        self.lanes.number_of(step) as f64 / self.lanes.rate
    }
}
