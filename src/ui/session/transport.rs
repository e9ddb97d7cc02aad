//! Moving through time: starting and stopping, seeking, stepping, rewinding and covering.

use std::{ops::RangeInclusive, time::Duration};

use super::{CursorState, Handled, Session};
use crate::{
    analysis::search::Direction,
    engine::{Levels, MAX_SEATS, ReadEdge},
    history::{
        clock::ClockChoice,
        cursor::{Cursor, TimeAxis},
        log::{Control, Entry, RewindKind},
        schedule::Schedule,
    },
    sim::host::{ActionIndex, Fault},
    ui::controls::ControlInput,
    words::grouped,
};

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
    Speed(i8),
    Faster,
    Slower,
    /// `None` runs a frame for each frame of the window.
    Simulate(Option<Schedule>),
    SetClock(ClockChoice),
    SetAxis(TimeAxis),
    Rewind(RewindKind),
    /// Leaves the rest of the branch behind and plays on live.
    PlayFromHere,
    ToggleGamePause,
    TogglePilot,
    /// Sets up a press or a release for the next frame.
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
pub enum Motion {
    #[default]
    Paused,
    /// Showing what was recorded. `x` is on the session's axis.
    Playback { x: f64, direction: Direction },
    /// Making new frames.
    Live { owed: Duration },
}

#[derive(Debug, Default)]
pub struct TransportState {
    pub motion: Motion,
    /// One of `SPEEDS`.
    pub speed: i8,
    pub schedule: Option<Schedule>,
    /// For new frames. The log is told when the first of them is played.
    pub clock: ClockChoice,
    pub has_pilot: bool,
    pub pilot_plays: bool,
    /// The edges that the next frame will read.
    pub next_edges: Vec<ReadEdge<ActionIndex>>,
    pub looped: Option<RangeInclusive<u64>>,
    /// Playback turns into live play at the end. Not for a file that was only opened to be seen.
    pub goes_on: bool,
    /// Where the players' controls stand.
    pub(super) controls: [Levels; MAX_SEATS],
    /// An axis has moved since the last frame or seek.
    pub(super) axes_moved: bool,
}

impl TransportState {
    pub fn on(clock: ClockChoice) -> Self {
        Self { clock, ..Self::default() }
    }
}

impl Session {
    pub fn transport(&mut self, command: TransportCommand) -> Handled {
        match command {
            TransportCommand::TogglePlay | TransportCommand::ToggleReverse if self.is_moving() => {
                self.pause()
            }
            TransportCommand::TogglePlay => self.play()?,
            TransportCommand::ToggleReverse => self.play_back(Direction::Back),
            TransportCommand::Step(Direction::Back) => {
                self.seek(self.cursor.step_back(self.lanes()))
            }
            TransportCommand::Step(Direction::Forward) => self.step_forward()?,
            TransportCommand::Frame(Direction::Back) => {
                self.seek(self.cursor.frame_back(self.branch()))
            }
            TransportCommand::Frame(Direction::Forward) => self.frame_forward()?,
            TransportCommand::ToStart => self.seek(Cursor::on_step(self.lanes(), 0)),
            TransportCommand::ToEnd => self.seek(Cursor::at_end(self.branch())),
            TransportCommand::Seek(cursor) => self.seek(cursor),
            TransportCommand::Speed(speed) => {
                self.deck.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end())
            }
            TransportCommand::Faster => {
                self.transport(TransportCommand::Speed(self.deck.speed + 1))?
            }
            TransportCommand::Slower => {
                self.transport(TransportCommand::Speed(self.deck.speed - 1))?
            }
            TransportCommand::Simulate(schedule) => self.deck.schedule = schedule,
            TransportCommand::SetClock(clock) => self.deck.clock = clock,
            TransportCommand::SetAxis(axis) => self.set_axis(axis),
            TransportCommand::Rewind(kind) => self.rewind(kind)?,
            TransportCommand::PlayFromHere => self.go_live()?,
            TransportCommand::ToggleGamePause => self.toggle_game_pause()?,
            TransportCommand::TogglePilot if !self.deck.has_pilot => {
                return Err("This game has no pilot.".into());
            }
            TransportCommand::TogglePilot => self.deck.pilot_plays ^= true,
            TransportCommand::Toggle(control) => self.toggle(control),
            TransportCommand::ClearNextFrame => self.deck.next_edges.clear(),
            TransportCommand::Keys(reading) => self.read_controls(*reading)?,
            TransportCommand::Loop(steps) => self.set_loop(steps),
            TransportCommand::LoopFromHere => self.loop_from_here(),
            TransportCommand::LoopToHere => self.loop_to_here(),
            TransportCommand::StopUndrawn(fault) => self.stop_undrawn(&fault)?,
        }
        Ok(())
    }

    pub fn is_moving(&self) -> bool {
        self.deck.motion != Motion::Paused
    }

    pub fn is_live(&self) -> bool {
        matches!(self.deck.motion, Motion::Live { .. })
    }

    pub fn is_game_paused(&self) -> bool {
        if self.cursor.is_at_end(self.lanes()) {
            self.lanes().is_game_paused
        } else {
            self.lanes().frames[self.cursor.frame].is_game_paused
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
            // The frame would wait for the whole seek.
            Motion::Live { .. } if matches!(self.sight, CursorState::Seeking) => Ok(()),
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

    pub(super) fn is_set_up(&self) -> bool {
        !self.deck.next_edges.is_empty()
    }

    /// For what needs the state at the cursor now, and would block until a far seek is over.
    pub(super) fn must_have_arrived(&self) -> Handled {
        match self.sight {
            CursorState::Seeking => Err("The game is still replaying to this step.".into()),
            _ => Ok(()),
        }
    }

    fn frame_forward(&mut self) -> Handled {
        self.pause();
        match self.cursor.frame_forward(self.branch()) {
            Some(next) if !self.is_set_up() => self.cursor = next,
            // A rewind lies between the last frame and the end.
            None if !self.is_set_up() && !self.cursor.is_at_end(self.lanes()) => {
                self.cursor = Cursor::at_end(self.branch())
            }
            _ => {
                self.must_have_arrived()?;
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
        if self.is_game_paused() {
            return Err("No step runs while the game is covered. Resume it first.".into());
        }
        self.must_have_arrived()?;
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
        self.must_be_read()?;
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

    fn toggle_game_pause(&mut self) -> Handled {
        self.take_over()?;
        let entry = if self.lanes().is_game_paused { Entry::Resume } else { Entry::PauseGame };
        self.run.branch_mut().push(entry).map_err(|limit| limit.to_string())?;
        self.note_play();
        if !self.is_live() {
            self.pause();
        }
        Ok(())
    }
}
