//! The rows of the timeline's lanes.

use std::ops::Range;

use tickscope_engine::{EdgeKind, IgnoreReason};
use tickscope_format::{clock::ClockChoice, entry::RewindKind, exec::Exec, packed::number};

use crate::packed_vec::packed_row;

/// A hash of every config and input that led to a state. Caches are keyed on it, so branches share
/// them, and no edit, rewind or reload can make one stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lineage(pub u64);

number!(Lineage, |lineage: Lineage| lineage.0, Lineage);

/// The lanes store its input as a number, and give it out as a reference.
#[derive(Clone, Copy, Debug)]
pub struct ExecRow<Input = u32> {
    pub step: u32,
    /// The frame that ran it. Frames count from 1.
    pub frame: u32,
    /// The state that it started from.
    pub parent: Exec,
    /// The execution whose events were delivered for this step: itself, unless it was held back.
    pub delivered_by: Exec,
    /// The driver's `handed` afterwards.
    pub handed: u32,
    pub is_rerun: bool,
    /// An index into the branch's configs.
    pub config: u32,
    pub input: Input,
    pub lineage: Lineage,
}

packed_row!(ExecRow {
    step,
    frame,
    parent,
    delivered_by,
    handed,
    is_rerun,
    config,
    input,
    lineage
});

impl ExecRow {
    #[inline(always)]
    pub fn with_input<Input>(self, input: Input) -> ExecRow<Input> {
        let Self { step, frame, parent, delivered_by, handed, is_rerun, config, lineage, .. } =
            self;
        ExecRow { step, frame, parent, delivered_by, handed, is_rerun, config, input, lineage }
    }
}

/// A frame, or a step that was given whole. Row 0 stands for the start and has no length.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameRow {
    /// Its index in the log.
    pub entry: u32,
    /// The first execution that it ran, or would have.
    pub first: Exec,
    pub steps: u32,
    pub is_game_paused: bool,
    /// The state that was on the screen at its end.
    pub shown: Exec,
    pub end_ns: u64,
    /// Where it ends on the by-frame axis, in step lengths.
    pub end_x: f64,
}

packed_row!(FrameRow { entry, first, steps, is_game_paused, shown, end_ns, end_x });

impl FrameRow {
    pub fn execs(&self) -> Range<usize> {
        self.first.index()..self.first.index() + self.steps as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeRow {
    /// The frame that read it.
    pub frame: u32,
    /// How many of that frame's edges came before it.
    pub place: u32,
    pub kind: EdgeKind,
    /// The driver supplied it.
    pub implied: bool,
    pub outcome: EdgeOutcome,
}

/// What became of an edge, as the driver reported it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EdgeOutcome {
    Waiting,
    Taken(Exec),
    Ignored(IgnoreReason),
    Cleared { after_frame: u32, by: ClearCause },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClearCause {
    PauseGame,
    Resume,
}

/// Something that happened between two frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub after_frame: u32,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkKind {
    PauseGame,
    Resume,
    /// `from` is the number of the step that the line had reached.
    Rewind {
        from: u64,
        to: Exec,
        kind: RewindKind,
    },
    /// A captured game has gone back to its first step, or before it.
    Restart,
    /// An index into the branch's configs.
    Config(u32),
    Clock(ClockChoice),
    /// An index into the branch's changes of state.
    State(u32),
}
