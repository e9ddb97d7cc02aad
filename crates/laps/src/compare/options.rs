//! What a person can choose about a comparison.

use std::{fmt, str::FromStr};

/// How to align two runs. The default suits most runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// `None` takes position wherever the runs' own distances could drift apart.
    pub align: Option<Align>,
    pub origin: Origin,
    /// Stretch B to the length of A.
    pub scale: bool,
    pub lap_a: Option<i64>,
    pub lap_b: Option<i64>,
    /// A channel of both runs to measure along, in place of their own distance.
    pub distance_channel: Option<String>,
    /// Take a spike in distance as real, rather than leaving it out.
    pub keep_spikes: bool,
    /// When aligning by position, move B's GPS so that it has no constant offset from A's.
    pub remove_gps_offset: bool,
}

impl Options {
    pub fn lap_mut(&mut self, run: RunLabel) -> &mut Option<i64> {
        match run {
            RunLabel::A => &mut self.lap_a,
            RunLabel::B => &mut self.lap_b,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunLabel {
    A,
    B,
}

impl RunLabel {
    pub const BOTH: [Self; 2] = [Self::A, Self::B];

    /// Its index in an `[a, b]` array.
    pub fn index(self) -> usize {
        self as usize
    }

    pub fn other(self) -> Self {
        if self == Self::A { Self::B } else { Self::A }
    }
}

impl fmt::Display for RunLabel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::A { "A" } else { "B" })
    }
}

/// What makes a place in B the same as a place in A.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// Each run's own distance.
    Distance,
    /// Both are measured along A's line.
    Position,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not a way to align; use distance or position")]
pub struct UnknownAlign(String);

impl FromStr for Align {
    type Err = UnknownAlign;

    fn from_str(text: &str) -> Result<Self, UnknownAlign> {
        let mut all = [Self::Distance, Self::Position].into_iter();
        all.find(|it| it.name().eq_ignore_ascii_case(text)).ok_or(UnknownAlign(text.to_owned()))
    }
}

impl Align {
    pub fn name(self) -> &'static str {
        if self == Self::Distance { "distance" } else { "position" }
    }
}

/// The origin that was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// As written, as far as the two runs share a clock and an odometer.
    #[default]
    Auto,
    /// Distance and time as written.
    Absolute,
    /// Both from each run's first sample.
    Start,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not an origin; use auto, absolute or start")]
pub struct UnknownOrigin(String);

impl FromStr for Origin {
    type Err = UnknownOrigin;

    fn from_str(text: &str) -> Result<Self, UnknownOrigin> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "absolute" => Ok(Self::Absolute),
            "start" => Ok(Self::Start),
            _ => Err(UnknownOrigin(text.to_owned())),
        }
    }
}
