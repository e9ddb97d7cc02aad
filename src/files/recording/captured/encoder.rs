//! Makes a log, results and blocks of states from captured steps.

use std::{mem, sync::Arc};

use super::{
    inputs::levels_of,
    step::{CapturedStep, one_line, sort_maps},
};
use crate::{
    engine::{EdgeKind, Levels, MAX_SEATS, NANOS_PER_SECOND, StateHash, indices_in},
    files::recording::{
        v2::Chunk,
        write::{ChunkSize, STEPS_PER_CHUNK, header_chunks, play_chunks, states_chunk},
    },
    history::{
        limits::Limit,
        log::{Control, Entry, Frame, RewindKind},
        results::{EventRow, LogLine, StepResults},
        rows::Exec,
        stored::{BlockBuilder, SceneDetail, StateSpan},
        timers::STORED_TIMERS,
    },
    sim::host::{ActionIndex, GameInfo},
};

/// Missing steps are logged in frames of at most this many.
const MISSING_PER_FRAME: u64 = 4096;
/// A chunk ends once its events and log lines take this much, so that it stays within the size limit.
const EVENT_BYTES_PER_CHUNK: usize = 1 << 20;

pub struct CaptureEncoder {
    game: GameInfo,
    /// The number of the last step, once there is one.
    step: Option<u64>,
    /// These two count from the start of the run.
    execs: usize,
    entries: u64,
    /// Whether the game has said where a frame starts. Until then, each step is a frame.
    has_frames: bool,
    open_frame: Option<Frame>,
    levels: Arc<[Levels; MAX_SEATS]>,
    pending: PendingPlay,
    block: BlockBuilder,
    /// These follow the `Play` chunk that has their executions.
    full_blocks: Vec<Chunk>,
    chunks: Vec<Chunk>,
}

/// What the next `Play` chunk will hold.
struct PendingPlay {
    entries: Vec<Entry>,
    results: StepResults,
    size: ChunkSize,
    event_bytes: usize,
}

impl PendingPlay {
    fn of(results: StepResults) -> Self {
        Self { entries: Vec::new(), results, size: ChunkSize::default(), event_bytes: 0 }
    }
}

/// A point after a flush, from which a file can start.
pub struct Checkpoint {
    game: GameInfo,
    step: Option<u64>,
    pub execs: usize,
}

impl Checkpoint {
    /// The chunks that start a file here. Every step up to this point is missing in it.
    pub fn first_chunks(&self) -> Vec<Chunk> {
        let mut encoder = CaptureEncoder::of_game(self.game.clone());
        if let Some(step) = self.step {
            encoder.skip_to(step + 1);
        }
        encoder.flush();
        encoder.chunks
    }

    /// Renumbers a later chunk for a file that starts here.
    pub fn renumber(&self, chunk: &mut Chunk) {
        if let (Chunk::States(states), Some(step)) = (chunk, self.step)
            && states.first_exec > 0
        {
            states.first_exec = states.first_exec + step + 1 - self.execs as u64;
        }
    }
}

impl CaptureEncoder {
    /// The error says what is wrong with the name or the rate.
    pub fn new(name: &str, steps_per_second: u32) -> Result<Self, String> {
        let game = GameInfo {
            name: name.into(),
            steps_per_second,
            actions: Vec::new(),
            axes: Vec::new(),
            channels: Vec::new(),
            flags: Vec::new(),
            is_captured: true,
        };
        game.check().map_err(|problem| format!("its game has {problem}"))?;
        Ok(Self::of_game(game))
    }

    fn of_game(game: GameInfo) -> Self {
        let root = Chunk::Root { name: "Original".into(), config: "()".into() };
        Self {
            chunks: header_chunks(0, &game).into_iter().chain([Chunk::Streamed, root]).collect(),
            game,
            step: None,
            execs: 0,
            entries: 0,
            has_frames: false,
            open_frame: None,
            levels: Arc::default(),
            pending: PendingPlay::of(StepResults::new(0)),
            block: BlockBuilder::new(SceneDetail::Whole),
            full_blocks: Vec::new(),
        }
    }

    pub fn next_step(&self) -> u64 {
        self.step.map_or(0, |last| last + 1)
    }

    pub fn execs(&self) -> usize {
        self.execs
    }

    pub fn is_in_frame(&self) -> bool {
        self.open_frame.is_some()
    }

    /// The time that this many steps stand for.
    pub fn length_ns(&self, steps: u64) -> u64 {
        (steps * NANOS_PER_SECOND).div_ceil(self.game.steps_per_second.into())
    }

    /// The chunks that have been finished since the last call.
    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        mem::take(&mut self.chunks)
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.flush();
        Checkpoint { game: self.game.clone(), step: self.step, execs: self.execs }
    }

    /// Starts a frame, which holds the steps that follow.
    pub fn begin_frame(&mut self, dt_ns: u64) -> Result<(), Limit> {
        Limit::check(0, self.entries + 2, 0)?;
        self.end_frame();
        self.has_frames = true;
        self.open_frame = Some(self.empty_frame(dt_ns));
        Ok(())
    }

    pub fn set_alpha(&mut self, alpha: f32) {
        if let Some(frame) = self.open_frame.as_mut().filter(|_| !alpha.is_nan()) {
            frame.alpha = alpha.clamp(0.0, 1.0);
        }
    }

    pub fn add_step(&mut self, mut step: CapturedStep) -> Result<(), Limit> {
        let (next, number) = (self.next_step(), step.number.unwrap_or(self.next_step()));
        let execs = (self.execs as u64).saturating_add(number.saturating_sub(next));
        Limit::check(execs, self.entries + 3, 0)?;
        sort_maps(&mut step.state);
        if number != next {
            // A frame that has not stepped yet is the one that runs this step.
            let unused = self.open_frame.take_if(|frame| frame.steps == 0);
            self.end_frame();
            if number > next {
                self.skip_to(number);
            } else {
                let to = number.saturating_sub(1);
                self.add_entry(Entry::Rewind { to, kind: RewindKind::ResendEvents });
            }
            self.open_frame = unused;
        }
        let levels = self.read_inputs(&step);
        match (number, self.step.replace(number)) {
            (0, Some(_)) => self.replace_first_state(&step),
            (0, None) => self.add_row(step),
            _ => {
                self.run_in_frame(levels);
                self.add_row(step);
            }
        }
        let is_long = self.open_frame.as_ref().is_some_and(|it| it.steps >= STEPS_PER_CHUNK as u32);
        if !self.has_frames || is_long || self.pending.event_bytes >= EVENT_BYTES_PER_CHUNK {
            self.end_frame();
        }
        Ok(())
    }

    /// Undoes the steps from `number` on, if there are any.
    pub fn undo_from(&mut self, number: u64) {
        if number < self.next_step() {
            self.end_frame();
            let to = *self.step.insert(number.saturating_sub(1));
            self.add_entry(Entry::Rewind { to, kind: RewindKind::ResendEvents });
        }
    }

    /// The next chunks will be added to another branch, which ends at `step`. Every step so far
    /// must have been flushed and taken.
    pub fn continue_after(&mut self, step: u64) {
        self.flush();
        self.chunks.clear();
        self.step = Some(step);
    }

    /// Adds log lines to the last step. There must be one.
    pub fn add_log(&mut self, lines: &[String]) {
        self.flush();
        self.chunks.push(Chunk::Lines(lines.iter().map(|line| (0, one_line(line))).collect()));
    }

    /// Finishes the chunks for everything so far. This ends the open frame.
    pub fn flush(&mut self) {
        self.end_frame();
        self.end_block();
        self.end_play();
    }

    fn skip_to(&mut self, number: u64) {
        self.end_block();
        while self.next_step() < number {
            let is_first = self.step.is_none();
            let steps = if is_first { 1 } else { MISSING_PER_FRAME.min(number - self.next_step()) };
            let results = &mut self.pending.results;
            let exec = Exec::at(results.len());
            results.timers.observe_with(exec, STORED_TIMERS, STORED_TIMERS, |_| ());
            (0..steps).for_each(|_| results.push_row(StateHash::MISSING, &[], 0));
            self.execs += steps as usize;
            self.step = Some(self.next_step() + steps - 1);
            if !is_first {
                let frame = self.empty_frame(self.length_ns(steps));
                self.add_entry(Entry::Frame(Frame { steps: steps as u32, ..frame }));
            }
        }
    }

    /// Step 0 has no step before it, so it cannot run again as the others do.
    fn replace_first_state(&mut self, step: &CapturedStep) {
        self.flush();
        self.block.push(&step.state, step.scene.as_ref());
        let states = self.take_block(1);
        self.chunks.push(Chunk::FirstHash(step.hash().0.to_le_bytes()));
        self.chunks.extend(states);
    }

    fn read_inputs(&mut self, step: &CapturedStep) -> [Levels; MAX_SEATS] {
        if step.inputs.iter().all(Option::is_none) && !step.is_predicted {
            return Default::default();
        }
        let mut game = self.game.clone();
        let read = |game: &mut GameInfo| {
            step.inputs.each_ref().map(|it| it.as_ref().map(|it| levels_of(it, game)))
        };
        let mut levels = read(&mut game);
        if step.is_predicted && game.flags.is_empty() {
            game.flags.push("predicted".into());
        }
        if game != self.game {
            // A later seat may have widened the reach that an earlier one was read with.
            levels = read(&mut game);
            let unused = self.open_frame.take_if(|frame| frame.steps == 0);
            self.end_frame();
            self.end_play();
            self.open_frame = unused;
            self.chunks.push(Chunk::GameChanged(game.clone().into()));
            self.game = game;
        }
        levels.map(Option::unwrap_or_default)
    }

    /// The steps of a frame share their input, so a change of input starts a frame of no length.
    fn run_in_frame(&mut self, levels: [Levels; MAX_SEATS]) {
        let is_changed = *self.levels != levels;
        if is_changed && self.open_frame.as_ref().is_some_and(|frame| frame.steps > 0) {
            self.end_frame();
        }
        let dt_ns = if self.has_frames { 0 } else { self.length_ns(1) };
        let mut frame = self.open_frame.take().unwrap_or_else(|| self.empty_frame(dt_ns));
        if is_changed {
            for (seat, (before, now)) in (0..).zip(self.levels.iter().zip(&levels)) {
                for action in indices_in(before.held ^ now.held).map(ActionIndex) {
                    let is_down = now.held & action.bit() != 0;
                    let kind = if is_down { EdgeKind::Press } else { EdgeKind::Release };
                    frame.edges.push(Control { seat, action }.edge(kind));
                }
            }
            self.levels = Arc::new(levels);
        }
        self.open_frame =
            Some(Frame { steps: frame.steps + 1, levels: self.levels.clone(), ..frame });
    }

    fn add_row(&mut self, step: CapturedStep) {
        let results = &mut self.pending.results;
        let exec = Exec::at(results.len());
        results.timers.observe_with(exec, usize::MAX, STORED_TIMERS, |visit| {
            _ = step.for_each_timer(visit);
        });
        results.push_row(step.hash(), &[], step.is_predicted.into());
        for name in step.events {
            self.pending.event_bytes += name.len();
            results.events.push(EventRow { exec, name });
        }
        for text in step.log {
            self.pending.event_bytes += text.len();
            results.log.push(LogLine { exec, text });
        }
        self.block.push(&step.state, step.scene.as_ref());
        self.execs += 1;
        if self.block.is_full() {
            self.end_block();
        }
    }

    fn empty_frame(&self, dt_ns: u64) -> Frame {
        let (edges, levels) = (Vec::new(), self.levels.clone());
        Frame { dt_ns, steps: 0, dropped: 0, alpha: 0.0, by_pilot: false, edges, levels }
    }

    fn end_frame(&mut self) {
        // A file starts with step 0, so no frame can come before it.
        if let Some(frame) = self.open_frame.take().filter(|_| self.execs > 0) {
            self.add_entry(Entry::Frame(frame));
        }
    }

    fn add_entry(&mut self, entry: Entry) {
        let pending = &mut self.pending;
        self.entries += 1;
        pending.size.add(&entry);
        pending.entries.push(entry);
        // A full block is not kept waiting, since that of a large state takes much memory.
        if pending.size.is_full()
            || pending.event_bytes >= EVENT_BYTES_PER_CHUNK
            || !self.full_blocks.is_empty()
        {
            self.end_play();
        }
    }

    fn end_play(&mut self) {
        let next = PendingPlay::of(self.pending.results.sequel());
        let PendingPlay { entries, results, .. } = mem::replace(&mut self.pending, next);
        if !entries.is_empty() || results.len() > 0 {
            self.chunks.extend(play_chunks(entries.iter(), &results, 0..results.len()));
        }
        self.chunks.append(&mut self.full_blocks);
    }

    fn end_block(&mut self) {
        let block = self.take_block(self.execs);
        self.full_blocks.extend(block);
    }

    /// `end` is the execution after the block's last.
    fn take_block(&mut self, end: usize) -> Option<Chunk> {
        let block = self.block.take()?;
        let chunk = states_chunk(0, &StateSpan::whole(end - block.rows, block));
        Some(chunk.expect("a new block is in memory"))
    }
}
