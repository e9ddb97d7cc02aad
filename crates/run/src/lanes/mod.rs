//! The rows that the engine's driver produces from a log. It needs no game, and holds no copy of the driver's
//! rules: every row comes from a report.

mod captured;
mod checkpoint;
mod numbers;
mod step_numbers;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use tickscope_engine::{
    Due, EdgeId, Levels, MAX_ACTIONS, MAX_AXES, MAX_SEATS, NANOS_PER_SECOND, Observer, Report,
    TickDriver, TickInput, TickSim, indices_in,
};
use tickscope_format::{
    clock::ClockChoice,
    entry::{Control, Entry, Frame, RewindKind, StateChange},
    exec::Exec,
    game::{ActionIndex, GameInfo},
    hashing::hash_of,
    shared_vec::SharedVec,
    timers::TimerLane,
};
use twox_hash::XxHash3_64;

pub use self::checkpoint::Checkpoint;
use self::step_numbers::StepNumbers;
use crate::{
    frame_clock::FrameClock,
    interned::Interned,
    packed_vec::PackedVec,
    rows::{ClearCause, EdgeOutcome, EdgeRow, ExecRow, FrameRow, Lineage, Mark, MarkKind},
    timer_event::TimerEvent,
};

/// A frame of no length still needs room for its edges and steps, in step lengths.
const NARROWEST_FRAME: f64 = 0.05;
const NARROWEST_STEP: f64 = 0.25;

/// Lanes with the same revision hold the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    fn new() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self(MADE.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone)]
pub struct Lanes {
    pub revision: Revision,
    pub frames: PackedVec<FrameRow>,
    pub execs: PackedVec<ExecRow>,
    pub edges: BTreeMap<Control, SharedVec<EdgeRow>>,
    pub marks: SharedVec<Mark>,
    /// The frames that dropped steps.
    pub stalls: SharedVec<u32>,
    pub dropped: u64,
    /// Every config so far. The last is in force.
    pub configs: Vec<Arc<str>>,
    /// Each change of state, in order, with the execution that it comes before.
    pub changes: Vec<(Exec, Arc<StateChange>)>,
    pub levels: Arc<[Levels; MAX_SEATS]>,
    /// Whether any step has seen each axis of each seat off its middle.
    pub axes_moved: [[bool; MAX_AXES]; MAX_SEATS],
    pub is_game_paused: bool,
    /// How many entries of the log have been read.
    pub entries: usize,
    /// Steps a second.
    pub rate: f64,
    has_reported_steps: bool,
    numbers: StepNumbers,
    start_entries: usize,
    /// The latest execution of each step. A rewind leaves those past it until they run again.
    latest: PackedVec<Exec>,
    steps: u64,
    /// Taken out while it runs, so that it can report to `self`.
    driver: Option<Box<TickDriver<ActionIndex>>>,
    clock: FrameClock,
    steps_per_second: u32,
    resuming: bool,
    /// The lane and row of each edge that is in a queue.
    waiting: BTreeMap<EdgeId, (Control, usize)>,
    config_hash: u64,
    /// Each with its hash.
    inputs: Interned<(Arc<TickInput>, u64)>,
}

impl Lanes {
    pub fn new(game: &GameInfo, config: Arc<str>) -> Self {
        let GameInfo { steps_per_second, has_reported_steps, .. } = *game;
        let config_hash = hash_of(&config);
        let mut lanes = Self {
            revision: Revision::new(),
            frames: PackedVec::default(),
            execs: PackedVec::default(),
            edges: BTreeMap::new(),
            marks: SharedVec::default(),
            stalls: SharedVec::default(),
            dropped: 0,
            configs: vec![config],
            changes: Vec::new(),
            levels: Arc::default(),
            axes_moved: Default::default(),
            is_game_paused: false,
            entries: 0,
            rate: steps_per_second.into(),
            has_reported_steps,
            numbers: StepNumbers::after(0),
            start_entries: 0,
            latest: PackedVec::default(),
            steps: 0,
            driver: None,
            clock: FrameClock::new(ClockChoice::default(), steps_per_second),
            steps_per_second,
            resuming: false,
            waiting: BTreeMap::new(),
            config_hash,
            inputs: Interned::default(),
        };
        lanes.frames.push(FrameRow { first: Exec(1), ..FrameRow::default() });
        lanes.latest.push(Exec::START);
        let input = lanes.intern(&TickInput::default());
        lanes.execs.push(ExecRow {
            step: 0,
            frame: 0,
            parent: Exec::START,
            delivered_by: Exec::START,
            handed: 0,
            is_rerun: false,
            config: 0,
            input,
            lineage: Lineage(config_hash),
        });
        lanes
    }

    /// The step that the branch has reached.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The highest step whose events have been delivered.
    pub fn handed(&self) -> u64 {
        self.driver.as_deref().map_or(0, TickDriver::handed)
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len() - 1
    }

    /// The time from the start to the end of the last frame.
    pub fn length_ns(&self) -> u64 {
        self.frames.at(self.frame_count()).end_ns
    }

    #[inline(always)]
    pub fn exec(&self, exec: Exec) -> ExecRow<&Arc<TickInput>> {
        let row = self.execs.at(exec.index());
        row.with_input(&self.inputs[row.input].0)
    }

    /// The execution that stands for `step` on the branch's line of steps, or its last.
    #[inline]
    pub fn exec_of(&self, step: u64) -> Exec {
        let step = step.min(self.steps) as usize;
        if self.is_straight() { Exec::at(step) } else { self.latest.at(step) }
    }

    #[inline]
    pub fn tip(&self) -> Exec {
        self.exec_of(self.steps)
    }

    /// The step that ran last, even if a rewind has undone it.
    #[inline]
    pub fn last_exec(&self) -> Exec {
        Exec::at(self.execs.len() - 1)
    }

    /// False once a rewind has undone it.
    #[inline]
    pub fn is_on_line(&self, exec: Exec) -> bool {
        self.is_straight() || self.exec_of(self.exec(exec).step.into()) == exec
    }

    /// The last time that the step of `exec` ran, whether or not a rewind undid that too.
    pub fn latest_run_of(&self, exec: Exec) -> Exec {
        if self.is_straight() { exec } else { self.latest.at(self.exec(exec).step as usize) }
    }

    /// Whether no step was ever undone. If so, a step's execution needs no lookup.
    pub fn is_straight(&self) -> bool {
        self.undone() == 0
    }

    pub fn lineage_of(&self, step: u64) -> Lineage {
        self.exec(self.exec_of(step)).lineage
    }

    pub fn tip_lineage(&self) -> Lineage {
        self.lineage_of(self.steps)
    }

    pub fn config(&self) -> &Arc<str> {
        &self.configs[self.configs.len() - 1]
    }

    /// The changes of state that are made just before `exec` runs.
    pub fn changes_before(&self, exec: Exec) -> impl Iterator<Item = &StateChange> {
        let later = &self.changes[self.changes.partition_point(|(at, _)| *at < exec)..];
        later.iter().take_while(move |(at, _)| *at == exec).map(|(_, change)| &**change)
    }

    /// The last execution up to `exec` that starts from a loaded state, or else step 0. A replay to
    /// `exec` needs nothing earlier, unless a rewind goes back past it.
    pub fn last_load(&self, exec: Exec) -> Exec {
        let load = self.changes.iter().rfind(|(at, change)| *at <= exec && change.is_load());
        load.map_or(Exec::START, |(at, _)| *at)
    }

    /// The entries that step 0 depends on: 1 if the log starts by loading a save or numbering a
    /// capture, and otherwise 0.
    pub fn start_entries(&self) -> usize {
        self.start_entries
    }

    /// How many executions a rewind has undone.
    pub fn undone(&self) -> u64 {
        self.execs.len() as u64 - self.steps - 1
    }

    /// What the step `exec` did to a timer.
    pub fn timer_event(&self, timer: &TimerLane, exec: Exec) -> Option<TimerEvent> {
        let parent = |&exec: &Exec| (exec != Exec::START).then(|| self.exec(exec).parent);
        let mut values = std::iter::successors(Some(exec), parent).map_while(|exec| timer.at(exec));
        let (after, before) = (values.next()?, values.next()?);
        TimerEvent::between(before, after, values)
    }

    /// The clock in force at the end.
    pub fn clock(&self) -> ClockChoice {
        self.clock.choice()
    }

    /// What the clock would say to one more frame: the steps due, and alpha.
    pub fn next_frame(&self, dt_ns: u64) -> (Due, f32) {
        let mut clock = self.clock.clone();
        let due = if self.is_game_paused {
            Due::default()
        } else {
            clock.advance(Duration::from_nanos(dt_ns))
        };
        (due, clock.alpha())
    }

    pub fn push(&mut self, entry: &Entry) {
        let mut driver = self.driver.take().unwrap_or_default();
        match entry {
            Entry::Frame(frame) => self.run_frame(&mut driver, frame),
            Entry::Step(input) => {
                self.open_whole_step(input);
                driver.step_observed(&mut NoSim, input, &mut self.listener(ClearCause::Resume));
            }
            Entry::PauseGame => {
                self.is_game_paused = true;
                driver.clear_observed(&mut self.listener(ClearCause::PauseGame));
                self.mark(MarkKind::PauseGame);
            }
            Entry::Resume => {
                (self.is_game_paused, self.resuming) = (false, true);
                self.mark(MarkKind::Resume);
            }
            &Entry::Rewind { to: number, kind } => {
                let (from, to) = (self.last_number(), self.step_near(number));
                if self.has_reported_steps {
                    self.hold_input_of(&mut driver, to);
                }
                match kind {
                    RewindKind::HoldEvents => driver.rewind_to(to),
                    RewindKind::ResendEvents => driver.rewind_and_forget(to),
                }
                (self.steps, self.numbers.next) =
                    (driver.steps(), number.min(from).saturating_add(1));
                self.mark(MarkKind::Rewind { from, to: self.tip(), kind });
            }
            Entry::Config(text) => {
                self.mark(MarkKind::Config(self.configs.len() as u32));
                self.config_hash = hash_of(&(self.config_hash, text));
                self.configs.push(text.clone());
            }
            &Entry::Clock(choice) => {
                self.clock = FrameClock::new(choice, self.steps_per_second);
                self.mark(MarkKind::Clock(choice));
            }
            Entry::State(change) if self.entries == 0 && change.is_load() => {
                let lineage = Lineage(hash_of(&(self.config_hash, change)));
                self.execs.put(0, ExecRow { lineage, ..self.execs.at(0) });
                self.changes.push((Exec::START, change.clone()));
                self.start_entries = 1;
            }
            Entry::State(change) => {
                self.mark(MarkKind::State(self.changes.len() as u32));
                self.changes.push((Exec::at(self.execs.len()), change.clone()));
            }
            Entry::Capture(entry) => self.push_capture_entry(&mut driver, entry),
        }
        self.driver = Some(driver);
        self.entries += 1;
        self.revision = Revision::new();
    }

    fn run_frame(&mut self, driver: &mut TickDriver<ActionIndex>, frame: &Frame) {
        let length = frame.dt_ns as f64 * self.rate / NANOS_PER_SECOND as f64;
        self.open_frame(frame.dt_ns, frame.steps, length);
        if frame.dropped > 0 {
            self.stalls.push(self.frame_count() as u32);
            self.dropped = self.dropped.saturating_add(frame.dropped);
        }
        if !self.is_game_paused {
            self.clock.advance(Duration::from_nanos(frame.dt_ns));
        }
        if !Arc::ptr_eq(&self.levels, &frame.levels) {
            self.levels = frame.levels.clone();
        }
        let input = frame.input(std::mem::take(&mut self.resuming));
        driver.update_observed(&mut NoSim, &input, &mut self.listener(ClearCause::Resume));
    }

    /// A step given whole takes no time, but is drawn one step long. Its actions get lanes, although
    /// no edge is read.
    fn open_whole_step(&mut self, input: &TickInput) {
        self.open_frame(0, 1, 1.0);
        self.add_lanes_for(input);
    }

    fn add_lanes_for(&mut self, input: &TickInput) {
        for (seat, input) in (0..).zip(&input.seats) {
            let used = indices_in(input.held | input.released).chain(input.presses.iter().copied());
            for action in used.filter(|&index| usize::from(index) < MAX_ACTIONS).map(ActionIndex) {
                self.edges.entry(Control { seat, action }).or_default();
            }
        }
    }

    /// `length` is in step lengths.
    fn open_frame(&mut self, dt_ns: u64, steps: u32, length: f64) {
        let before = self.frames.at(self.frame_count());
        let first = Exec::at(self.execs.len());
        self.frames.push(FrameRow {
            entry: self.entries as u32,
            first,
            steps,
            is_game_paused: self.is_game_paused,
            shown: if steps == 0 { self.tip() } else { Exec(first.0 + steps - 1) },
            end_ns: before.end_ns.saturating_add(dt_ns),
            end_x: before.end_x
                + length.max(NARROWEST_FRAME).max(NARROWEST_STEP * f64::from(steps)),
        });
    }

    fn mark(&mut self, kind: MarkKind) {
        self.marks.push(Mark { after_frame: self.frame_count() as u32, kind });
    }

    fn listener(&mut self, clearer: ClearCause) -> Listener<'_> {
        Listener { lanes: self, clearer, edges_read: 0 }
    }

    /// Numbers an input, and notes which axes it moves.
    fn intern(&mut self, input: &TickInput) -> u32 {
        let add = || {
            for (moved, seat) in self.axes_moved.iter_mut().zip(&input.seats) {
                *moved = std::array::from_fn(|axis| moved[axis] || seat.axes[axis] != 0);
            }
            (Arc::new(input.clone()), hash_of(input))
        };
        self.inputs.number_of(input, |(known, _)| **known == *input, add)
    }

    fn add_exec(&mut self, step: u64, input: &TickInput, handed_on: bool) {
        let exec = Exec::at(self.execs.len());
        let parent = if step == 0 { Exec::START } else { self.tip() };
        let newest = self.execs.at(exec.index() - 1);
        let is_repeated = *self.inputs[newest.input].0 == *input;
        let input = if is_repeated { newest.input } else { self.intern(input) };
        let earlier = self.latest.get(step as usize).map(|earlier| self.execs.at(earlier.index()));
        let (before, (_, input_hash)) =
            (self.execs.at(parent.index()).lineage, &self.inputs[input]);
        let parts =
            [before.0.to_le_bytes(), self.config_hash.to_le_bytes(), input_hash.to_le_bytes()];
        let lineage = XxHash3_64::oneshot(parts.as_flattened());
        let lineage = self.changes_before(exec).fold(lineage, |it, change| hash_of(&(it, change)));
        let row = ExecRow {
            step: step as u32,
            frame: self.frame_count() as u32,
            parent,
            delivered_by: earlier
                .filter(|_| !handed_on)
                .map_or(exec, |earlier| earlier.delivered_by),
            handed: if handed_on { step as u32 } else { newest.handed },
            is_rerun: earlier.is_some(),
            config: self.configs.len() as u32 - 1,
            input,
            lineage: Lineage(lineage),
        };

        self.execs.push(row);
        self.latest.put(step as usize, exec);
        self.steps = step;
        self.number_newest();
    }
}

/// The game runs later, on the inputs that the driver gave this.
struct NoSim;

impl TickSim for NoSim {
    type Event = ();

    fn step(&mut self, _: &TickInput) -> Vec<()> {
        Vec::new()
    }
}

struct Listener<'a> {
    lanes: &'a mut Lanes,
    clearer: ClearCause,
    edges_read: u32,
}

impl Listener<'_> {
    fn add_edge(&mut self, control: Control, row: EdgeRow) -> usize {
        self.edges_read += u32::from(!row.implied);
        let lane = self.lanes.edges.entry(control).or_default();
        lane.push(row);
        lane.len() - 1
    }

    fn settle(&mut self, id: EdgeId, control: Control, outcome: EdgeOutcome) {
        let row = self.lanes.waiting.remove(&id).map(|(_, row)| row);
        if let Some((lane, row)) = self.lanes.edges.get_mut(&control).zip(row) {
            lane.get_mut(row).outcome = outcome;
        }
    }
}

impl Observer<ActionIndex, ()> for Listener<'_> {
    fn report(&mut self, report: Report<'_, ActionIndex, ()>) {
        let (frame, place) = (self.lanes.frame_count() as u32, self.edges_read);
        match report {
            Report::Queued { id, edge, implied } => {
                let row = EdgeRow {
                    frame,
                    place,
                    kind: edge.kind,
                    implied,
                    outcome: EdgeOutcome::Waiting,
                };
                let row = self.add_edge(Control::of(edge), row);
                self.lanes.waiting.insert(id, (Control::of(edge), row));
            }
            Report::Ignored { edge, reason } => {
                let outcome = EdgeOutcome::Ignored(reason);
                let row = EdgeRow { frame, place, kind: edge.kind, implied: false, outcome };
                self.add_edge(Control::of(edge), row);
            }
            Report::Taken { id, edge, .. } => {
                self.settle(
                    id,
                    Control::of(edge),
                    EdgeOutcome::Taken(Exec::at(self.lanes.execs.len())),
                );
            }
            Report::Cleared { id, edge } => {
                // A resumed frame clears before it reads anything.
                let after_frame = frame - u32::from(self.clearer == ClearCause::Resume);
                self.settle(
                    id,
                    Control::of(edge),
                    EdgeOutcome::Cleared { after_frame, by: self.clearer },
                );
            }
            Report::Stepped { step, input, handed_on } => {
                self.lanes.add_exec(step, input, handed_on);
            }
            _ => {}
        }
    }
}
