//! Makes a log, results and blocks of states from captured steps.

use std::{borrow::Cow, collections::BTreeSet, mem, sync::Arc};

use tickscope_engine::{Levels, MAX_SEATS, NANOS_PER_SECOND, StateHash};
use tickscope_format::{
    chunks::{
        Chunk, ChunkSize, STEPS_PER_CHUNK, header_chunks, play_chunks, states_chunk,
        types::Entry as StoredEntry,
    },
    entry::{CaptureEntry, Entry, Frame, RewindKind},
    exact_inputs::InputName,
    exec::Exec,
    game::GameInfo,
    limits::Limit,
    results::{EventRow, LogLine, StepResults},
    stored::{BlockBuilder, SceneDetail, StateSpan},
    timers::STORED_TIMERS,
};

use super::{
    inputs::{ReadInput, read_input},
    step::{CapturedStep, Contents, one_line},
};

/// A step after a gap takes the time of the steps that are missing too, up to this many in all.
const MAX_STEPS_OF_TIME: u64 = 8;
/// A chunk ends once its events, log lines and input take this much, so that it stays within the size limit.
const EVENT_BYTES_PER_CHUNK: usize = 1 << 20;

pub struct CaptureEncoder {
    game: GameInfo,
    /// Steps a second.
    rate: f64,
    /// The numbers of the line's first and last step, while it has any.
    line: Option<(u64, u64)>,
    /// The inputs that the chunks have named. The others get a row even if they are 0.
    named_inputs: BTreeSet<InputName>,
    /// False if only the newest steps are kept, so that the limits of a run are never reached.
    pub is_kept_whole: bool,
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
    /// Only its room is kept.
    hashed_bytes: Vec<u8>,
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
    levels: Arc<[Levels; MAX_SEATS]>,
    pub execs: usize,
}

impl Checkpoint {
    /// The chunks that start a file here, before the chunks `later`. One step with no state stands
    /// for all before this point, and is numbered so that no later rollback goes past it.
    pub fn first_chunks<'a>(&self, later: impl Iterator<Item = &'a Chunk>) -> Vec<Chunk> {
        let mut encoder = CaptureEncoder::of_game(self.game.clone());
        if let Some(step) = self.step {
            let entries = later.flat_map(|chunk| match chunk {
                Chunk::Play(block) => &block.entries[..],
                _ => &[],
            });
            let number = entries.fold(step, |lowest, entry| match *entry {
                StoredEntry::Rewind { to, .. } => lowest.min(to),
                _ => lowest,
            });
            encoder.pending.results.push_row(StateHash::MISSING, &[], 0);
            let start =
                CaptureEntry::Start { number, levels: self.levels.clone(), is_again: false };
            encoder.add_entry(Entry::Capture(start));
            encoder.add_entry(Entry::Capture(CaptureEntry::Skip(step - number)));
        }
        encoder.flush();
        encoder.chunks
    }

    /// Renumbers a later chunk for a file that starts here.
    pub fn renumber(&self, chunk: &mut Chunk) {
        if let (Chunk::States(states), Some(_)) = (chunk, self.step) {
            states.first_exec = states.first_exec + 1 - self.execs as u64;
        }
    }
}

impl CaptureEncoder {
    /// The error says what is wrong with the name or the rate.
    pub fn new(name: &str, steps_per_second: u32) -> Result<Self, String> {
        let game = GameInfo::captured(name, steps_per_second);
        game.check().map_err(|problem| format!("its game has {problem}"))?;
        Ok(Self::of_game(game))
    }

    fn of_game(game: GameInfo) -> Self {
        let root = Chunk::Root { name: "Original".into(), config: "()".into() };
        Self {
            chunks: header_chunks(0, &game).into_iter().chain([Chunk::Streamed, root]).collect(),
            rate: game.steps_per_second.into(),
            game,
            line: None,
            named_inputs: BTreeSet::new(),
            is_kept_whole: true,
            execs: 0,
            entries: 0,
            has_frames: false,
            open_frame: None,
            levels: Arc::default(),
            pending: PendingPlay::of(StepResults::new(0)),
            block: BlockBuilder::new(SceneDetail::Whole),
            full_blocks: Vec::new(),
            hashed_bytes: Vec::new(),
        }
    }

    pub fn next_step(&self) -> u64 {
        self.line.map_or(0, |(_, last)| last.saturating_add(1))
    }

    /// Whether the step of this number would be a first step, which no frame runs.
    pub fn would_start(&self, number: u64) -> bool {
        self.line.is_none_or(|(first, _)| number <= first)
    }

    /// For a rate that is no whole number. Call it before the first step.
    pub fn set_rate(&mut self, steps_per_second: f64) {
        self.rate = steps_per_second;
    }

    pub fn execs(&self) -> usize {
        self.execs
    }

    pub fn is_in_frame(&self) -> bool {
        self.open_frame.is_some()
    }

    /// The time from the last step to the one of this number, if the game does not say.
    pub fn time_to_ns(&self, number: u64) -> u64 {
        let steps = number.saturating_sub(self.next_step()).min(MAX_STEPS_OF_TIME - 1) + 1;
        ((steps * NANOS_PER_SECOND) as f64 / self.rate).ceil() as u64
    }

    /// The chunks that have been finished since the last call.
    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        mem::take(&mut self.chunks)
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.flush();
        self.named_inputs.clear();
        let (step, levels) = (self.line.map(|(_, last)| last), self.levels.clone());
        Checkpoint { game: self.game.clone(), step, levels, execs: self.execs }
    }

    /// Starts a frame, which holds the steps that follow.
    pub fn begin_frame(&mut self, dt_ns: u64) -> Result<(), Limit> {
        self.check_limits()?;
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

    /// It changes only the order of the maps in `step`.
    pub fn add_step(&mut self, step: &mut CapturedStep) -> Result<(), Limit> {
        self.check_limits()?;
        let mut contents = Contents::default();
        contents.add_and_sort(&mut step.state);
        Limit::check_fields(contents.fields)?;
        let number = step.number.unwrap_or(self.next_step());
        let dt_ns = if self.has_frames { 0 } else { self.time_to_ns(number) };
        let ReadInput { levels, exact } = self.read_inputs(step);
        // A frame that has not stepped yet is the one that runs this step.
        let unused = self.open_frame.take_if(|frame| frame.steps == 0);
        self.undo_from(number);
        let Some((first, last)) = self.line else {
            self.start(number, levels, |this| this.add_row(step, contents, exact));
            self.open_frame = unused;
            return Ok(());
        };
        if number - last > 1 {
            self.end_frame();
            self.add_entry(Entry::Capture(CaptureEntry::Skip(number - last - 1)));
        }
        self.line = Some((first, number));
        self.open_frame = unused.or(self.open_frame.take());
        self.run_in_frame(levels, dt_ns);
        self.add_row(step, contents, exact);
        let is_long = self.open_frame.as_ref().is_some_and(|it| it.steps >= STEPS_PER_CHUNK as u32);
        if !self.has_frames || is_long || self.pending.event_bytes >= EVENT_BYTES_PER_CHUNK {
            self.end_frame();
        }
        Ok(())
    }

    /// Undoes the steps from `number` on, if there are any.
    pub fn undo_from(&mut self, number: u64) {
        let Some((first, _)) = self.line.filter(|&(_, last)| number <= last) else { return };
        self.end_frame();
        // If that is every step, the next one starts over.
        self.line = (number > first).then(|| (first, number - 1));
        if let Some((_, to)) = self.line {
            self.add_entry(Entry::Rewind { to, kind: RewindKind::ResendEvents });
        }
    }

    /// Forgets the numbers of the `steps` on the line, which are counted from 0 instead.
    pub fn recount(&mut self, steps: u64) {
        if let Some(last) = steps.checked_sub(1) {
            self.end_frame();
            self.line = Some((0, last));
            self.add_entry(Entry::Capture(CaptureEntry::Recount));
        }
    }

    /// The next chunks will be added to another branch, which ends at the step of this number.
    /// Every step so far must have been flushed and taken.
    pub fn continue_after(&mut self, number: u64) {
        self.flush();
        self.chunks.clear();
        self.named_inputs.clear();
        self.line = Some((self.line.map_or(number, |(first, _)| first.min(number)), number));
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

    fn check_limits(&self) -> Result<(), Limit> {
        const MOST_ENTRIES_FOR_A_STEP: u64 = 4;
        let checked = Limit::check(self.execs as u64, self.entries + MOST_ENTRIES_FOR_A_STEP, 0);
        if self.is_kept_whole { checked } else { Ok(()) }
    }

    /// Adds a first step, which no frame runs.
    fn start(&mut self, number: u64, levels: [Levels; MAX_SEATS], add_row: impl FnOnce(&mut Self)) {
        self.end_frame();
        let is_again = self.execs > 0;
        let is_plain = !is_again && number == 0 && levels == *self.levels;
        (self.line, self.levels) = (Some((number, number)), Arc::new(levels));
        add_row(self);
        if !is_plain {
            let start = CaptureEntry::Start { number, levels: self.levels.clone(), is_again };
            self.add_entry(Entry::Capture(start));
        }
        if !is_again && self.rate != f64::from(self.game.steps_per_second) {
            self.add_entry(Entry::Capture(CaptureEntry::Rate(self.rate)));
        }
    }

    fn read_inputs(&mut self, step: &CapturedStep) -> ReadInput {
        if step.inputs.iter().all(Option::is_none) && !step.is_predicted {
            return Default::default();
        }
        let mut game = Cow::Borrowed(&self.game);
        let mut input = read_input(&step.inputs, &mut game);
        if step.is_predicted && game.flags.is_empty() {
            game.to_mut().flags.push("predicted".into());
        }
        if let Cow::Owned(_) = game {
            // A later seat may have widened the reach that an earlier one was read with.
            input = read_input(&step.inputs, &mut game);
            let game = game.into_owned();
            let unused = self.open_frame.take_if(|frame| frame.steps == 0);
            self.end_frame();
            self.end_play();
            self.open_frame = unused;
            self.chunks.push(Chunk::GameChanged(game.clone().into()));
            self.game = game;
        }
        input
    }

    /// The steps of a frame share their input, so a change of input starts a frame of no length.
    fn run_in_frame(&mut self, levels: [Levels; MAX_SEATS], dt_ns: u64) {
        let is_changed = *self.levels != levels;
        if is_changed && self.open_frame.as_ref().is_some_and(|frame| frame.steps > 0) {
            self.end_frame();
        }
        let frame = self.open_frame.take().unwrap_or_else(|| self.empty_frame(dt_ns));
        if is_changed {
            self.levels = Arc::new(levels);
        }
        self.open_frame =
            Some(Frame { steps: frame.steps + 1, levels: self.levels.clone(), ..frame });
    }

    fn add_row(&mut self, step: &CapturedStep, contents: Contents, exact: Vec<(InputName, f64)>) {
        let results = &mut self.pending.results;
        let exec = Exec::at(results.len());
        results.timers.observe_with(exec, usize::MAX, STORED_TIMERS, |visit| {
            _ = step.for_each_timer(contents, visit);
        });
        results.push_row(step.hash(&mut self.hashed_bytes), &[], step.is_predicted.into());
        for (name, value) in exact {
            if self.named_inputs.insert(name.clone()) || value != 0.0 {
                self.pending.event_bytes += size_of::<(u32, f64)>();
                results.inputs.push(name, exec, value);
            }
        }
        for name in step.events.iter().cloned() {
            self.pending.event_bytes += name.len();
            results.events.push(EventRow { exec, name });
        }
        for text in step.log.iter().cloned() {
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
        if let Some(block) = self.block.take() {
            let chunk = states_chunk(0, &StateSpan::whole(self.execs - block.rows, block));
            self.full_blocks.push(chunk.expect("a new block is in memory"));
        }
    }
}
