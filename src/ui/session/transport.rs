//! Moving through time: seeking, stepping, playback, live play, rewinding and covering.

use std::{ops::RangeInclusive, time::Duration};

use super::{Handled, Session};
use crate::{
    analysis::search::Direction,
    engine::{Levels, MAX_SEATS, ReadEdge},
    history::{
        clock::ClockChoice,
        cursor::{Axis, Cursor},
        log::{Control, Entry, RewindKind},
        play::{Hands, NextFrame},
        replay::Halt,
        schedule::Schedule,
    },
    sim::host::Slot,
    ui::{controls::Reading, notice::Notice},
    words::grouped,
};

/// Powers of two: from 1/16 to 16.
pub const SPEEDS: RangeInclusive<i8> = -4..=4;
/// A game that cannot keep up slows down, rather than owing ever more.
const MOST_OWED: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq)]
pub enum Transport {
    TogglePlay,
    ToggleReverse,
    Step(Direction),
    Frame(Direction),
    ToStart,
    ToEnd,
    Seek(Cursor),
    Speed(i8),
    Faster,
    Slower,
    /// `None` runs a frame for each frame of the window.
    Simulate(Option<Schedule>),
    SetClock(ClockChoice),
    SetAxis(Axis),
    Rewind(RewindKind),
    /// Leaves the rest of the branch behind and plays on live.
    PlayFromHere,
    ToggleCover,
    TogglePilot,
    /// Sets up a press or a release for the next frame.
    Toggle(Control),
    ClearNextFrame,
    /// What the game's controls did since the last frame of the window.
    Keys(Box<Reading>),
    Loop(Option<RangeInclusive<u64>>),
    LoopFromHere,
    LoopToHere,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Motion {
    #[default]
    Paused,
    /// Showing what was recorded. `x` is on the session's axis.
    Playback { x: f64, direction: Direction },
    /// Making new frames.
    Live { owed: Duration },
}

#[derive(Debug, Default)]
pub struct Deck {
    pub motion: Motion,
    /// One of `SPEEDS`.
    pub speed: i8,
    pub schedule: Option<Schedule>,
    /// For new frames. The log is told when the first of them is played.
    pub clock: ClockChoice,
    pub has_pilot: bool,
    pub pilot_plays: bool,
    /// The edges that the next frame will read.
    pub next_edges: Vec<ReadEdge<Slot>>,
    pub looped: Option<RangeInclusive<u64>>,
    /// Playback turns into live play at the end. Not for a file that was only opened to be seen.
    pub goes_on: bool,
    /// Where the players' controls stand.
    pub(super) controls: [Levels; MAX_SEATS],
    /// An axis has moved since the last frame or seek.
    pub(super) axes_moved: bool,
}

impl Deck {
    pub fn on(clock: ClockChoice) -> Self {
        Self { clock, ..Self::default() }
    }
}

impl Session {
    pub fn transport(&mut self, command: Transport) -> Handled {
        match command {
            Transport::TogglePlay | Transport::ToggleReverse if self.is_moving() => self.pause(),
            Transport::TogglePlay => self.play()?,
            Transport::ToggleReverse => self.play_back(Direction::Back),
            Transport::Step(Direction::Back) => self.seek(self.cursor.step_back(self.lanes())),
            Transport::Step(Direction::Forward) => self.step_forward()?,
            Transport::Frame(Direction::Back) => self.seek(self.cursor.frame_back(self.branch())),
            Transport::Frame(Direction::Forward) => self.frame_forward()?,
            Transport::ToStart => self.seek(Cursor::on_step(self.lanes(), 0)),
            Transport::ToEnd => self.seek(Cursor::at_end(self.branch())),
            Transport::Seek(cursor) => self.seek(cursor),
            Transport::Speed(speed) => {
                self.deck.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end())
            }
            Transport::Faster => self.transport(Transport::Speed(self.deck.speed + 1))?,
            Transport::Slower => self.transport(Transport::Speed(self.deck.speed - 1))?,
            Transport::Simulate(schedule) => self.deck.schedule = schedule,
            Transport::SetClock(clock) => self.deck.clock = clock,
            Transport::SetAxis(axis) => self.set_axis(axis),
            Transport::Rewind(kind) => self.rewind(kind)?,
            Transport::PlayFromHere => self.go_live()?,
            Transport::ToggleCover => self.toggle_cover()?,
            Transport::TogglePilot if !self.deck.has_pilot => {
                return Err("This game has no pilot.".into());
            }
            Transport::TogglePilot => self.deck.pilot_plays ^= true,
            Transport::Toggle(control) => self.toggle(control),
            Transport::ClearNextFrame => self.deck.next_edges.clear(),
            Transport::Keys(reading) => self.read_controls(*reading)?,
            Transport::Loop(steps) => {
                self.deck.looped = steps.filter(|steps| steps.start() < steps.end())
            }
            Transport::LoopFromHere => {
                let end = self
                    .deck
                    .looped
                    .as_ref()
                    .map(|steps| *steps.end())
                    .filter(|&end| end > self.step());
                self.transport(Transport::Loop(Some(
                    self.step()..=end.unwrap_or(self.lanes().steps()),
                )))?;
            }
            Transport::LoopToHere => {
                let start = self
                    .deck
                    .looped
                    .as_ref()
                    .map(|steps| *steps.start())
                    .filter(|&start| start < self.step());
                self.transport(Transport::Loop(Some(start.unwrap_or(0)..=self.step())))?;
            }
        }
        Ok(())
    }

    pub fn is_moving(&self) -> bool {
        self.deck.motion != Motion::Paused
    }

    pub fn is_live(&self) -> bool {
        matches!(self.deck.motion, Motion::Live { .. })
    }

    pub fn is_covered(&self) -> bool {
        if self.cursor.is_at_end(self.lanes()) {
            self.lanes().covered
        } else {
            self.lanes().frames[self.cursor.frame].is_covered
        }
    }

    pub fn why_no_rewind(&self) -> Option<&'static str> {
        if self.replayer.is_err() {
            Some("Rewinding needs the game, which this build lacks.")
        } else if !self.lanes().is_on_line(self.cursor.exec) {
            Some("An earlier rewind undid this step. “Play from here” goes on from it.")
        } else if self.step() == self.lanes().steps() {
            Some("The run is at this step already. Move the cursor to an earlier one.")
        } else {
            None
        }
    }

    pub fn pause(&mut self) {
        self.deck.motion = Motion::Paused;
    }

    pub(super) fn seek(&mut self, cursor: Cursor) {
        self.pause();
        self.deck.next_edges.clear();
        self.deck.axes_moved = false;
        // A panel may have drawn the branch before an earlier command replaced it.
        if cursor.frame <= self.lanes().frame_count()
            && cursor.exec.index() < self.lanes().execs.len()
        {
            self.cursor = cursor;
        }
    }

    /// Lets real time pass.
    pub(super) fn roll(&mut self, dt: Duration) -> Handled {
        let speed = f64::from(self.deck.speed).exp2();
        match self.deck.motion {
            Motion::Paused => Ok(()),
            Motion::Playback { x, direction } => {
                let steps = dt.as_secs_f64() * speed * f64::from(self.game().steps_per_second);
                self.roll_playback(
                    if direction == Direction::Back { x - steps } else { x + steps },
                    direction,
                )
            }
            // The branch is about to be replaced, and frames played now would be left behind.
            Motion::Live { .. } if self.edits.job.is_some() => Ok(()),
            Motion::Live { owed } => self.roll_live(dt, owed, speed),
        }
    }

    fn play(&mut self) -> Handled {
        let is_at_end = self.cursor.is_at_end(self.lanes());
        if self.replayer.is_ok() && self.deck.looped.is_none() && (is_at_end || self.is_set_up()) {
            return self.go_live();
        }
        if is_at_end {
            self.cursor = Cursor::on_step(self.lanes(), 0);
        }
        self.play_back(Direction::Forward);
        Ok(())
    }

    fn play_back(&mut self, direction: Direction) {
        self.deck.next_edges.clear();
        let x = self.axis.cursor_x(self.lanes(), self.cursor);
        self.deck.motion = Motion::Playback { x, direction };
    }

    pub(super) fn go_live(&mut self) -> Handled {
        self.take_over()?;
        self.deck.looped = None;
        self.deck.motion = Motion::Live { owed: Duration::ZERO };
        Ok(())
    }

    fn roll_playback(&mut self, mut x: f64, direction: Direction) -> Handled {
        let (lanes, axis) = (self.lanes(), self.axis);
        if let Some(steps) = &self.deck.looped {
            let [start, end] = [steps.start(), steps.end()]
                .map(|&step| axis.exec_span(lanes, lanes.exec_of(step)).end);
            if start < end {
                x = start + (x - start).rem_euclid(end - start);
            }
        }
        if direction == Direction::Back && x <= 0.0 {
            self.seek(Cursor::on_step(lanes, 0));
        } else if direction == Direction::Forward && x >= axis.length(lanes) {
            self.seek(Cursor::at_end(self.branch()));
            if self.deck.goes_on {
                self.go_live()?;
            }
        } else {
            self.cursor = axis.playhead_at(self.branch(), x);
            self.deck.motion = Motion::Playback { x, direction };
        }
        Ok(())
    }

    fn roll_live(&mut self, dt: Duration, owed: Duration, speed: f64) -> Handled {
        if self.deck.schedule.is_none() {
            // More frames rather than longer ones, which the clock would cap.
            for _ in 0..speed.ceil() as u32 {
                if self.is_live() {
                    self.play_frame(dt.mul_f64(speed.min(1.0)).as_nanos() as u64)?;
                }
            }
            return Ok(());
        }
        let mut owed = owed + dt.min(MOST_OWED).mul_f64(speed);
        while self.is_live() {
            let dt_ns = self.next_frame_ns();
            self.deck.motion = Motion::Live { owed };
            let Some(rest) = owed.checked_sub(Duration::from_nanos(dt_ns)) else { break };
            owed = rest;
            self.play_frame(dt_ns)?;
        }
        Ok(())
    }

    fn next_frame_ns(&self) -> u64 {
        let frame = self.lanes().frame_count() as u64;
        match &self.deck.schedule {
            Some(schedule) => schedule.frame_ns(frame),
            None => Schedule::rate(self.game().steps_per_second).frame_ns(frame),
        }
    }

    fn play_frame(&mut self, dt_ns: u64) -> Handled {
        let edges = std::mem::take(&mut self.deck.next_edges);
        let hands = match self.deck.motion {
            _ if edges.iter().any(|read| read.swallowed.is_none()) => Hands::Still,
            _ if self.deck.pilot_plays => Hands::Pilot,
            Motion::Live { .. } => Hands::Holding(self.deck.controls.map(|seat| seat.held)),
            _ => Hands::Still,
        };
        let (before, clock, axes) = (self.lanes().steps(), self.deck.clock, self.take_axes());
        let (replayer, branch) = self.game_and_branch()?;
        if branch.lanes.clock() != clock {
            branch.push(Entry::Clock(clock)).map_err(|limit| limit.to_string())?;
        }
        let next = NextFrame { dt_ns, edges, hands, last_step: None };
        let result = replayer
            .plan_frame(branch, next)
            .and_then(|frame| replayer.play_entry(branch, Entry::Frame(frame.with_axes(axes))));
        self.note_play();
        self.deck.goes_on = true;
        result.map_err(|halt| self.stop_at(&halt))?;
        self.check_breakpoints(before + 1..=self.lanes().steps())
    }

    fn stop_at(&mut self, halt: &Halt) -> String {
        self.pause();
        let text = format!(
            "Stopped at step {}. The next cannot run: {halt}",
            grouped(self.lanes().steps())
        );
        // As a notice too, so that it stays on show while a person looks around.
        self.notices.push(Notice::error(&text));
        text
    }

    pub(super) fn is_set_up(&self) -> bool {
        !self.deck.next_edges.is_empty()
    }

    fn frame_forward(&mut self) -> Handled {
        self.pause();
        match self.cursor.frame_forward(self.branch()) {
            Some(next) if !self.is_set_up() => self.cursor = next,
            _ => {
                self.take_over()?;
                self.play_frame(self.next_frame_ns())?;
            }
        }
        Ok(())
    }

    fn step_forward(&mut self) -> Handled {
        self.pause();
        if let Some(next) = self.cursor.step_forward(self.lanes()).filter(|_| !self.is_set_up()) {
            self.cursor = next;
            return Ok(());
        }
        if !self.is_set_up() {
            // Frames that ran no step may lie between the cursor and the end.
            self.cursor = Cursor::at_end(self.branch());
        }
        if self.is_covered() {
            return Err("No step runs while the game is covered. Resume it first.".into());
        }
        self.take_over()?;
        let step = self.lanes().steps();
        while self.lanes().steps() == step {
            self.play_frame(self.next_frame_ns())?;
        }
        self.cursor = Cursor::on_step(self.lanes(), step + 1);
        Ok(())
    }

    fn rewind(&mut self, kind: RewindKind) -> Handled {
        if let Some(why) = self.why_no_rewind() {
            return Err(why.into());
        }
        let (to, mut branch) = (self.step(), self.branch().clone());
        branch.push(Entry::Rewind { to, kind }).map_err(|limit| limit.to_string())?;
        let handed = grouped(branch.lanes.handed());
        self.fork(&format!("Rewind to {}", grouped(to)), branch);
        self.seek(Cursor::at_end(self.branch()));
        self.say(match kind {
            RewindKind::HoldEvents => {
                format!("Rewound. Events up to step {handed} will be held back.")
            }
            RewindKind::ResendEvents => {
                "Rewound. Steps that run again will hand on their events.".into()
            }
        });
        Ok(())
    }

    fn toggle_cover(&mut self) -> Handled {
        self.take_over()?;
        let entry = if self.lanes().covered { Entry::Resume } else { Entry::Cover };
        self.run.branch_mut().push(entry).map_err(|limit| limit.to_string())?;
        self.note_play();
        if !self.is_live() {
            self.pause();
        }
        Ok(())
    }

    fn set_axis(&mut self, axis: Axis) {
        self.axis = axis;
        if let Motion::Playback { direction, .. } = self.deck.motion {
            self.play_back(direction);
        }
    }
}
