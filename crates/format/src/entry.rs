//! The log: all that happened to a run, in order. It is the one source of truth.

use std::sync::Arc;

use tickscope_engine::{
    Edge, EdgeKind, FrameInput, Levels, MAX_AXES, MAX_SEATS, ReadEdge, TickInput,
};

use crate::{clock::ClockChoice, game::ActionIndex};

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Frame(Frame),
    /// One step on a whole input that passed no queue, as in rollback.
    Step(Arc<TickInput>),
    /// The game pauses itself, as for a menu. The driver is cleared.
    PauseGame,
    /// The next frame is a resumed one.
    Resume,
    /// `to` is the number of a step. Where a capture lacks it, the step before is meant.
    Rewind {
        to: u64,
        kind: RewindKind,
    },
    /// The config, as RON text, for the steps that follow.
    Config(Arc<str>),
    /// The clock that counts the frames that follow. It starts with nothing owed.
    Clock(ClockChoice),
    /// Changes the game's state just before the next step.
    State(Arc<StateChange>),
    /// What a captured game has said of its steps.
    Capture(CaptureEntry),
}

#[derive(Clone, Debug, PartialEq)]
pub enum CaptureEntry {
    /// The number and input of the first step. With `is_again`, the game has started over: every
    /// step is undone, and a new first step runs.
    Start { number: u64, levels: Arc<[Levels; MAX_SEATS]>, is_again: bool },
    /// This many numbers are left out before the next step.
    Skip(u64),
    /// The numbers so far were no step numbers after all, so the steps are counted from 0.
    Recount,
    /// The steps a second, where that is no whole number.
    Rate(f64),
}

/// A change to the state that no step made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StateChange {
    /// `value` is RON text.
    Set { path: String, value: String },
    /// Replaces the whole state with this tree, from `Value::to_bytes`. As the first entry of a log,
    /// it replaces step 0 itself.
    Load(Arc<[u8]>),
    /// Input to an external game that no lane holds, such as typed text, in its protocol's words.
    Input(String),
}

impl StateChange {
    pub fn is_load(&self) -> bool {
        matches!(self, Self::Load(_))
    }
}

impl Entry {
    #[inline]
    pub fn steps(&self) -> u32 {
        match self {
            Self::Frame(frame) => frame.steps,
            Self::Step(_) | Self::Capture(CaptureEntry::Start { is_again: true, .. }) => 1,
            _ => 0,
        }
    }
}

/// The engine's two ways to rewind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RewindKind {
    /// `rewind_to`: steps that run again have their events held back.
    HoldEvents,
    /// `rewind_and_forget`: their events are delivered again.
    ResendEvents,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub dt_ns: u64,
    pub steps: u32,
    pub dropped: u64,
    pub alpha: f32,
    pub by_pilot: bool,
    pub edges: Vec<ReadEdge<ActionIndex>>,
    /// Shared with the frame before while nothing changes.
    pub levels: Arc<[Levels; MAX_SEATS]>,
}

/// The analog axes of every seat.
pub type Axes = [[i16; MAX_AXES]; MAX_SEATS];

impl Frame {
    /// `None` leaves them as they are.
    pub fn with_axes(mut self, axes: Option<Axes>) -> Self {
        if let Some(axes) = axes {
            let seats = Arc::make_mut(&mut self.levels).iter_mut();
            seats.zip(axes).for_each(|(seat, axes)| seat.axes = axes);
        }
        self
    }

    pub fn input(&self, resumed: bool) -> FrameInput<ActionIndex> {
        let mut input = FrameInput::new(self.steps).with_resumed(resumed);
        input.edges.clone_from(&self.edges);
        input.levels = *self.levels;
        input
    }
}

/// One action of one seat: what an input lane shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Control {
    pub seat: u8,
    pub action: ActionIndex,
}

impl Control {
    pub fn first_seat(action: ActionIndex) -> Self {
        Self { seat: 0, action }
    }

    pub fn of(edge: Edge<ActionIndex>) -> Self {
        Self { seat: edge.seat, action: edge.action }
    }

    pub fn edge(self, kind: EdgeKind) -> ReadEdge<ActionIndex> {
        ReadEdge { edge: Edge { seat: self.seat, action: self.action, kind }, swallowed: None }
    }

    #[inline]
    pub fn is_held(self, levels: &[Levels; MAX_SEATS]) -> bool {
        levels[usize::from(self.seat)].held & self.action.bit() != 0
    }

    #[inline]
    pub fn set_held(self, levels: &mut Arc<[Levels; MAX_SEATS]>, held: bool) {
        if self.is_held(levels) != held {
            Arc::make_mut(levels)[usize::from(self.seat)].held ^= self.action.bit();
        }
    }
}
