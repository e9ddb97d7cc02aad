//! Moving through time: play, pause, seek, step and rewind.

mod controls;
mod hosted;
mod live;
mod playback;

use std::{ops::RangeInclusive, time::Duration};

use tickscope_analysis::search::{Direction, Query};
use tickscope_engine::{Levels, MAX_SEATS, ReadEdge};
use tickscope_format::{
    clock::ClockChoice,
    entry::{Control, Entry, RewindKind},
    game::{ActionIndex, Fault},
    words::grouped,
};
use tickscope_run::{
    cursor::{Cursor, TimeAxis},
    schedule::Schedule,
};

pub use self::{controls::ControlInput, hosted::HostedControl};
use super::{context::SessionContext, document::Document, error::CommandResult};

/// Powers of two: from 1/16 to 16.
pub const SPEEDS: RangeInclusive<i8> = -4..=4;

#[derive(Clone, Debug, PartialEq)]
pub enum TransportCommand {
    TogglePlay,
    ToggleReverse,
    Step(Direction),
    Frame(Direction),
    ToStart,
    ToEnd,
    Seek(Cursor),
    /// To that step, or to the last one.
    ToStep(u64),
    Speed(i8),
    Faster,
    Slower,
    /// `None` runs a frame for each frame of the window.
    Simulate(Option<Schedule>),
    SetClock(ClockChoice),
    SetAxis(TimeAxis),
    Rewind(RewindKind),
    /// Plays live from the cursor, on a new branch if the cursor is not at the end.
    PlayFromHere,
    ToggleGamePause,
    TogglePilot,
    ToggleLockstep,
    /// Queues a press or a release for the next frame.
    Toggle(Control),
    ClearNextFrame,
    /// What the game's controls did since the last frame of the window.
    Keys(Box<ControlInput>),
    Loop(Option<RangeInclusive<u64>>),
    LoopFromHere,
    LoopToHere,
    /// The game could not draw the state that live play has reached.
    StopUndrawn(Fault),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Motion {
    #[default]
    Paused,
    /// Showing what was recorded. `x` is on the document's time axis.
    Playback { x: f64, direction: Direction },
    /// Making new frames. `owed` is real time that no frame has used yet.
    Live { owed: Duration },
}

#[derive(Debug, Default)]
pub struct Transport {
    /// One of `SPEEDS`.
    pub speed: i8,
    pub schedule: Option<Schedule>,
    /// The clock for new frames. It enters the branch when the first of them is played.
    pub clock: ClockChoice,
    pub has_pilot: bool,
    pub pilot_plays: bool,
    /// The edges that the next frame will read.
    pub next_edges: Vec<ReadEdge<ActionIndex>>,
    pub looped: Option<RangeInclusive<u64>>,
    /// Playback becomes live play at the end. This is off for a file that has only been viewed.
    pub continues_live: bool,
    /// Live play pauses on the first step that matches one of these.
    pub breakpoints: Vec<Query>,
    /// While there is a breakpoint, a linked game waits after each step until that has been checked.
    pub is_lockstep: bool,
    motion: Motion,
    /// The current position of the players' controls.
    levels: [Levels; MAX_SEATS],
    /// An axis has moved since the last frame or seek.
    axes_moved: bool,
    seen_switches: u64,
}

impl Transport {
    pub fn new(clock: ClockChoice, has_pilot: bool) -> Self {
        Self { clock, has_pilot, pilot_plays: has_pilot, ..Self::default() }
    }

    pub fn apply(&mut self, cx: &mut SessionContext, command: TransportCommand) -> CommandResult {
        use {Direction::*, TransportCommand::*};
        let document = &mut cx.document;
        match command {
            TogglePlay | ToggleReverse if self.is_moving() => self.pause(),
            TogglePlay => self.play(cx)?,
            ToggleReverse => self.start_playback(document, Back),
            Step(Back) => self.seek(document, document.cursor.step_back(document.lanes())),
            Step(Forward) => self.step_forward(cx)?,
            Frame(Back) => self.seek(document, document.cursor.frame_back(document.branch())),
            Frame(Forward) => self.frame_forward(cx)?,
            ToStart => self.seek_step(document, 0),
            ToEnd => self.seek(document, Cursor::at_end(document.branch())),
            Seek(cursor) => self.seek(document, cursor),
            ToStep(step) => self.seek_step(document, step),
            Speed(speed) => self.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end()),
            Faster => self.apply(cx, Speed(self.speed + 1))?,
            Slower => self.apply(cx, Speed(self.speed - 1))?,
            Simulate(schedule) => self.schedule = schedule,
            SetClock(clock) => self.clock = clock,
            SetAxis(axis) => self.set_axis(document, axis),
            Rewind(kind) => self.rewind(cx, kind)?,
            PlayFromHere => self.go_live(cx)?,
            ToggleGamePause => self.toggle_game_pause(cx)?,
            TogglePilot if !self.has_pilot => return Err("This game has no pilot.".into()),
            TogglePilot => self.pilot_plays ^= true,
            ToggleLockstep => self.is_lockstep ^= true,
            Toggle(control) => self.toggle(document, control),
            ClearNextFrame => self.next_edges.clear(),
            Keys(input) => self.read_controls(cx, *input)?,
            Loop(steps) => self.set_loop(steps),
            LoopFromHere => self.loop_from_cursor(document),
            LoopToHere => self.loop_to_cursor(document),
            StopUndrawn(fault) => return Err(self.stop_undrawn(document, &fault)),
        }
        Ok(())
    }

    /// Lets `dt` of real time pass. Live play waits while `is_held`.
    pub fn advance(
        &mut self,
        cx: &mut SessionContext,
        dt: Duration,
        is_held: bool,
    ) -> CommandResult {
        let speed = f64::from(self.speed).exp2();
        match self.motion {
            Motion::Playback { x, direction } => {
                let rate = cx.document.lanes().rate;
                let steps = dt.as_secs_f64() * speed * rate;
                let x = if direction == Direction::Back { x - steps } else { x + steps };
                self.advance_playback(cx, x, direction)
            }
            // During a seek, a new frame would block until the seek is over.
            Motion::Live { .. } if !is_held && !cx.is_seeking() => {
                cx.control().advance(cx, self, dt)
            }
            _ => Ok(()),
        }
    }

    pub fn is_moving(&self) -> bool {
        self.motion != Motion::Paused
    }

    pub fn is_live(&self) -> bool {
        matches!(self.motion, Motion::Live { .. })
    }

    pub fn pause(&mut self) {
        self.motion = Motion::Paused;
    }

    /// For a linked game that is running already.
    pub fn follow_live(&mut self, document: &mut Document) {
        (self.looped, self.motion) = (None, Motion::Live { owed: Duration::ZERO });
        self.continue_on(document);
    }

    pub fn seek(&mut self, document: &mut Document, cursor: Cursor) {
        self.pause();
        self.clear_next_frame();
        document.move_cursor(cursor);
    }

    pub fn seek_step(&mut self, document: &mut Document, step: u64) {
        self.seek(document, Cursor::on_step(document.lanes(), step));
    }

    /// Stops if another branch has become the current one.
    pub fn sync(&mut self, document: &Document) {
        if std::mem::replace(&mut self.seen_switches, document.switches()) != document.switches() {
            self.pause();
            self.clear_next_frame();
        }
    }

    /// Keeps moving on the branch that has just become the current one.
    pub fn continue_on(&mut self, document: &mut Document) {
        self.seen_switches = document.switches();
        self.clear_next_frame();
        if self.is_live() {
            document.move_to_end();
        }
    }

    pub fn why_no_rewind(cx: &SessionContext) -> Option<&'static str> {
        let document = &cx.document;
        if let Some(why) = cx.control().why_no_rewind(cx) {
            Some(why)
        } else if !document.lanes().is_on_line(document.cursor.exec) {
            Some("An earlier rewind undid this step. “Play from here” goes on from it.")
        } else if document.step() == document.lanes().steps() {
            Some("The run is at this step already. Move the cursor to an earlier one.")
        } else {
            None
        }
    }

    /// Prepares to append at the cursor. If the branch goes on past it, this forks a new one.
    pub fn end_branch_at_cursor(&mut self, cx: &mut SessionContext) -> CommandResult {
        let document = &mut cx.document;
        cx.sources.can_simulate(document.branch(), document.cursor.exec)?;
        document.must_be_loaded()?;
        if !document.is_at_end() {
            let name = format!("From step {}", grouped(document.step()));
            document.fork(&name, document.cursor.branch_so_far(document.branch()));
            document.move_to_end();
            // The queued edges are meant for the new branch, so they stay.
            (self.motion, self.seen_switches) = (Motion::Paused, document.switches());
            self.axes_moved = false;
            cx.notices.say(format!("New branch “{name}”. The old future is kept under Branches."));
        }
        Ok(())
    }

    fn clear_next_frame(&mut self) {
        self.next_edges.clear();
        self.axes_moved = false;
    }

    fn has_queued_edges(&self) -> bool {
        !self.next_edges.is_empty()
    }

    fn play(&mut self, cx: &mut SessionContext) -> CommandResult {
        let is_at_end = cx.document.is_at_end();
        let wants_new_frames = self.looped.is_none() && (is_at_end || self.has_queued_edges());
        if wants_new_frames && cx.control().has_game(cx) {
            return self.go_live(cx);
        }
        if is_at_end {
            cx.document.cursor = Cursor::on_step(cx.document.lanes(), 0);
        }
        self.start_playback(&cx.document, Direction::Forward);
        Ok(())
    }

    fn frame_forward(&mut self, cx: &mut SessionContext) -> CommandResult {
        self.pause();
        let document = &mut cx.document;
        match document.cursor.frame_forward(document.branch()) {
            Some(next) if !self.has_queued_edges() => document.cursor = next,
            // A rewind lies between the last frame and the end.
            None if !self.has_queued_edges() && !document.is_at_end() => document.move_to_end(),
            _ => cx.control().run_frame(cx, self)?,
        }
        Ok(())
    }

    fn step_forward(&mut self, cx: &mut SessionContext) -> CommandResult {
        self.pause();
        let document = &mut cx.document;
        if !self.has_queued_edges() {
            if let Some(next) = document.cursor.step_forward(document.lanes()) {
                document.cursor = next;
                return Ok(());
            }
            // Frames that ran no step may lie between the cursor and the end.
            document.move_to_end();
        }
        cx.control().run_step(cx, self)
    }

    fn rewind(&mut self, cx: &mut SessionContext, kind: RewindKind) -> CommandResult {
        Self::why_no_rewind(cx).map_or(Ok(()), Err)?;
        cx.document.must_be_loaded()?;
        let name = format!("Rewind to {}", grouped(cx.document.step()));
        cx.control().rewind(cx, &name, kind)
    }

    fn toggle_game_pause(&mut self, cx: &mut SessionContext) -> CommandResult {
        cx.control().why_no_game_pause(cx).map_or(Ok(()), Err)?;
        self.end_branch_at_cursor(cx)?;
        let document = &mut cx.document;
        let entry = if document.lanes().is_game_paused { Entry::Resume } else { Entry::PauseGame };
        document.run.branch_mut().push(entry)?;
        document.note_played();
        if !self.is_live() {
            self.pause();
        }
        Ok(())
    }
}
