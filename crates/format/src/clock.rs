//! Which of the engine's three clocks counts the frames of a log.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// Recordings store these by position, and scenarios by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClockKind {
    #[default]
    Exact,
    Float,
    Loop,
}

impl ClockKind {
    pub const ALL: [Self; 3] = [Self::Exact, Self::Float, Self::Loop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Float => "float",
            Self::Loop => "loop",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockChoice {
    pub kind: ClockKind,
    /// The most steps in one frame.
    pub cap: Option<NonZeroU32>,
    /// Steps over the cap are owed to later frames, and not dropped.
    pub backlog: bool,
}

impl Default for ClockChoice {
    fn default() -> Self {
        Self { kind: ClockKind::Exact, cap: NonZeroU32::new(4), backlog: false }
    }
}

impl ClockChoice {
    /// The loop clock has no way to drop a step.
    pub fn keeps_backlog(self) -> bool {
        self.backlog || self.kind == ClockKind::Loop
    }

    /// `Exact clock, cap 4`, or `Float clock, cap 2, backlog`.
    pub fn label(self) -> String {
        let backlog = if self.keeps_backlog() { ", backlog" } else { "" };
        match self.cap {
            Some(cap) => format!("{:?} clock, cap {cap}{backlog}", self.kind),
            None => format!("{:?} clock, no cap", self.kind),
        }
    }
}
