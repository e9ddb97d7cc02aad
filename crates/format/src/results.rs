//! What the game did at each execution. Replay checks this and never overwrites it, and it is all
//! that the panels need of a game that this build lacks.

use std::{ops::Range, sync::Arc};

use tickscope_engine::{Digest, StateHash};

use crate::{
    exact_inputs::ExactInputs,
    exec::Exec,
    game::{Fault, ReadableState},
    hashes::Hashes,
    limits::Limit,
    packed::{Number, PackedTable},
    picture::StoredPicture,
    shared_vec::SharedVec,
    stored::StoredStates,
    timers::{STORED_TIMERS, TimerLanes},
};

const CLOSEST_TREES: usize = 60;
/// A shorter frame is not measured, to keep ordinary frames cheap.
pub const LONG_FRAME_STEPS: usize = 16;
/// Upper bounds on what a recording stores. An event also takes the bytes of its name.
const EVENT_BYTES: usize = 8;
const TIMER_CHANGE_BYTES: usize = 18;

#[derive(Clone, Debug, PartialEq)]
pub struct EventRow {
    pub exec: Exec,
    /// The event's value, as text.
    pub name: Arc<str>,
}

/// A line that a captured or external game logged during a step.
#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub exec: Exec,
    pub text: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct StepResults {
    pub hashes: Hashes,
    pub events: SharedVec<EventRow>,
    pub log: SharedVec<LogLine>,
    pub inputs: ExactInputs,
    pub timers: TimerLanes,
    /// Occasional state trees, as `Value::to_bytes` gives them.
    pub trees: SharedVec<(Exec, Arc<[u8]>)>,
    /// The tree and scene of each execution, where they were stored.
    pub states: StoredStates,
    /// An external game's screen, a few times a second.
    pub pictures: SharedVec<StoredPicture>,
    /// The last execution whose tree was due, and had too many fields.
    last_too_large: Option<usize>,
    channels: usize,
    /// The flags of each execution, and then its channels.
    trace: PackedTable,
    /// Reused for each execution's channels.
    row: Vec<f32>,
}

impl StepResults {
    pub fn new(channels: usize) -> Self {
        Self {
            hashes: Hashes::default(),
            events: SharedVec::default(),
            log: SharedVec::default(),
            inputs: ExactInputs::default(),
            timers: TimerLanes::default(),
            trees: SharedVec::default(),
            states: StoredStates::default(),
            pictures: SharedVec::default(),
            last_too_large: None,
            channels,
            trace: PackedTable::new(1 + channels),
            row: Vec::new(),
        }
    }

    /// Empty results for the executions that follow these, which it numbers from 0 again.
    pub fn sequel(&self) -> Self {
        let mut sequel = Self::new(self.channels);
        sequel.timers.first_left_out = self.timers.first_left_out.map(|_| Exec::START);
        for (path, _) in &self.timers.lanes {
            sequel.timers.find_or_add(path, STORED_TIMERS);
        }
        sequel
    }

    /// How many executions it covers, the first state included.
    #[inline]
    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    #[inline]
    pub fn channels(&self) -> usize {
        self.channels
    }

    #[inline]
    pub fn hash(&self, exec: Exec) -> StateHash {
        self.hashes[exec.index()]
    }

    #[inline]
    pub fn channel(&self, exec: Exec, channel: usize) -> f32 {
        assert!(channel < self.channels, "no channel {channel} among {}", self.channels);
        self.trace.row(exec.index()).get(1 + channel)
    }

    #[inline]
    pub fn flags(&self, exec: Exec) -> u8 {
        self.trace.row(exec.index()).get::<u64>(0) as u8
    }

    /// The indices in `events` of those that a range of executions sent.
    #[inline]
    pub fn events_in(&self, execs: Range<usize>) -> Range<usize> {
        let before = |end: usize| self.events.partition_point(|event| event.exec.index() < end);
        before(execs.start)..before(execs.end)
    }

    /// The same for `log`.
    pub fn log_in(&self, execs: Range<usize>) -> Range<usize> {
        let before = |end: usize| self.log.partition_point(|line| line.exec.index() < end);
        before(execs.start)..before(execs.end)
    }

    /// The same for `pictures`.
    pub fn pictures_in(&self, execs: Range<usize>) -> Range<usize> {
        let before = |end: usize| self.pictures.partition_point(|it| it.exec.index() < end);
        before(execs.start)..before(execs.end)
    }

    /// The last picture at or before `exec`.
    pub fn picture_near(&self, exec: Exec) -> Option<&StoredPicture> {
        self.pictures.get(self.pictures_in(0..exec.index() + 1).end.checked_sub(1)?)
    }

    #[inline]
    pub fn events_of(&self, exec: Exec) -> Range<usize> {
        self.events_in(exec.index()..exec.index() + 1)
    }

    /// Fails if the last `steps` executions are too large to be saved as one frame.
    pub fn check_last_frame(&self, steps: usize) -> Result<(), Limit> {
        if steps < LONG_FRAME_STEPS {
            return Ok(());
        }
        let first = self.len() - steps;
        let events = self.events.range(self.events_in(first..self.len()));
        let lanes = self.timers.lanes.iter().map(|(_, lane)| lane);
        let changes = lanes.map(|lane| lane.changes.len() - lane.changes_before(Exec::at(first)));
        let bytes = events.map(|event| EVENT_BYTES + event.name.len()).sum::<usize>()
            + TIMER_CHANGE_BYTES * changes.sum::<usize>();
        Limit::check_frame(steps as u64, self.channels, bytes as u64)
    }

    pub fn trees_before(&self, end: usize) -> usize {
        self.trees.partition_point(|(exec, _)| exec.index() < end)
    }

    #[inline]
    pub fn push_row(&mut self, hash: StateHash, channels: &[f32], flags: u8) {
        self.trace.push([flags.into()].into_iter().chain(channels.iter().map(|it| it.to_number())));
        self.hashes.push(hash);
    }

    /// Takes down the next execution. After a fault, `truncate` removes what was half written.
    pub fn observe(
        &mut self,
        state: &dyn ReadableState,
        events: Vec<Arc<str>>,
    ) -> Result<(), Fault> {
        let (exec, digest) = (Exec::at(self.len()), state.digest()?);
        let last_tree = self.trees.last().map(|(exec, _)| exec.index()).max(self.last_too_large);
        let is_stored = || last_tree.is_some() && self.states.has(exec);
        if is_tree_due(exec.index(), last_tree, digest) && !is_stored() {
            self.add_tree(exec, state)?;
        }
        let mut row = std::mem::take(&mut self.row);
        let flags = state.sample(&mut row)?;
        self.timers.observe(exec, state, digest.timers, STORED_TIMERS)?;
        for name in events {
            self.events.push(EventRow { exec, name });
        }
        self.push_row(digest.hash, &row, flags);
        self.row = row;
        Ok(())
    }

    /// A state with too many fields is left out, since a run needs no tree.
    pub fn add_tree(&mut self, exec: Exec, state: &dyn ReadableState) -> Result<(), Fault> {
        if state.has_too_many_fields()? {
            self.last_too_large = Some(exec.index());
        } else {
            self.trees.push((exec, state.tree()?.to_bytes().into()));
        }
        Ok(())
    }

    /// Adds channels at the end, up to `channels` in all. They have no values in the steps so far.
    pub fn widen(&mut self, channels: usize) {
        let (old, mut row) = (self.clone(), vec![f32::NAN; channels]);
        (self.channels, self.hashes) = (channels, Hashes::default());
        self.trace = PackedTable::new(1 + channels);
        for exec in (0..old.len()).map(Exec::at) {
            (0..old.channels).for_each(|channel| row[channel] = old.channel(exec, channel));
            self.push_row(old.hash(exec), &row, old.flags(exec));
        }
    }

    pub fn truncate(&mut self, len: usize) {
        self.events.truncate(self.events_in(0..len).end);
        self.log.truncate(self.log_in(0..len).end);
        self.pictures.truncate(self.pictures_in(0..len).end);
        self.trees.truncate(self.trees_before(len));
        self.last_too_large.take_if(|exec| *exec >= len);
        self.states.remove(len..usize::MAX);
        self.inputs.truncate(len);
        self.timers.truncate(Exec::at(len));
        self.hashes.truncate(len);
        self.trace.truncate(len);
    }
}

/// Trees start dense, because a fault in determinism usually shows at once. Later ones are a step
/// apart for each byte of the state's data, so they add a few bytes a step whatever its size.
#[inline]
pub fn is_tree_due(exec: usize, last_tree: Option<usize>, state: Digest) -> bool {
    last_tree.is_none_or(|last| exec >= last + state.data_bytes.max(CLOSEST_TREES).min(last))
}
