//! The engine's timers, as they are found in a state.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use tickscope_engine::{Countdown, Every};

/// Either kind of timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timer {
    Countdown(Countdown),
    Every(Every),
}

impl Timer {
    /// Steps until it fires, or 0 for a countdown that is not running.
    #[inline]
    pub fn steps_to_go(self) -> u32 {
        match self {
            Self::Countdown(countdown) => countdown.remaining(),
            Self::Every(every) => every.until_next(),
        }
    }

    /// The RON text of this timer, changed so that it fires in `steps`.
    pub fn text_with_steps_to_go(self, steps: u32) -> Result<String, String> {
        match self {
            Self::Countdown(Countdown { length, .. }) => {
                Ok(format!("(length: {length}, left: {steps})"))
            }
            Self::Every(every) if (1..=every.period()).contains(&steps) => {
                Ok(format!("(period: {}, since: {})", every.period, every.period() - steps))
            }
            Self::Every(every) => Err(format!("it fires in 1 to {} steps", every.period())),
        }
    }

    /// Its fields, as serde names and orders them.
    pub fn fields(self) -> [(&'static str, u32); 2] {
        match self {
            Self::Countdown(Countdown { length, left }) => [("length", length), ("left", left)],
            Self::Every(Every { period, since }) => [("period", period), ("since", since)],
        }
    }

    /// A zeroed timer, if a struct has the name and the number of fields of one.
    #[inline]
    pub(super) fn of_struct(name: &str, fields: usize) -> Option<Self> {
        match (name, fields) {
            ("Countdown", 2) => Some(Self::Countdown(Countdown::new(0))),
            ("Every", 2) => Some(Self::Every(Every::new(0))),
            _ => None,
        }
    }

    /// Sets a field. Returns `None` for an unknown field, as in a game's own struct of the same
    /// name.
    #[inline]
    pub(super) fn with_field(mut self, name: &str, value: u32) -> Option<Self> {
        match (&mut self, name) {
            (Self::Countdown(countdown), "length") => countdown.length = value,
            (Self::Countdown(countdown), "left") => countdown.left = value,
            (Self::Every(every), "period") => every.period = value,
            (Self::Every(every), "since") => every.since = value,
            _ => return None,
        }
        Some(self)
    }
}

impl Display for Timer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Countdown(Countdown { length, left }) => write!(f, "{left} of {length} left"),
            Self::Every(every) => write!(f, "{} of {} to go", every.until_next(), every.period()),
        }
    }
}
