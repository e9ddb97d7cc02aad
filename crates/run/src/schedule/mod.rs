//! The length of every frame, generated from a rate or captured from a real game.

mod rate;
#[cfg(test)]
mod tests;

use std::{
    fmt::{self, Display},
    str::FromStr,
    sync::Arc,
};

use self::rate::Rate;
pub use self::rate::ScheduleError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Schedule {
    Rate(Rate),
    /// It starts again after its last frame.
    Captured(Arc<Capture>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capture {
    /// The name of its file.
    pub name: String,
    /// Their sum is above 0.
    pub frames_ns: Vec<u64>,
    /// The program that drew these frames, if the file tells programs apart.
    pub process: Option<String>,
    /// The busiest programs in the file, which could be asked for instead.
    pub processes: Vec<String>,
    /// Which column and which swap chain were read.
    pub origin: String,
    /// The file holds only some of the frames that were drawn.
    pub is_sampled: bool,
    /// What was skipped or guessed.
    pub warnings: Vec<String>,
}

impl Capture {
    pub fn length_ns(&self) -> u64 {
        self.frames_ns.iter().fold(0, |sum, &ns| sum.saturating_add(ns))
    }
}

impl Schedule {
    /// A steady rate, clamped to between 1 Hz and 1 GHz.
    pub fn rate(hz: u32) -> Self {
        Self::Rate(Rate::whole(hz))
    }

    pub fn capture(&self) -> Option<&Capture> {
        match self {
            Self::Rate(_) => None,
            Self::Captured(capture) => Some(capture),
        }
    }

    /// A short name for menus, such as `120 Hz + stalls`.
    pub fn label(&self) -> String {
        match self {
            Self::Rate(rate) => rate.label(),
            Self::Captured(capture) => capture.name.clone(),
        }
    }

    /// The length of frame number `frame`, counting from 0. Only a captured frame can have none.
    pub fn frame_ns(&self, frame: u64) -> u64 {
        match self {
            Self::Rate(rate) => rate.frame_ns(frame),
            Self::Captured(capture) => capture.frames_ns[frame as usize % capture.frames_ns.len()],
        }
    }

    /// The mean of the first frames, which is enough to estimate how many frames a run will have.
    pub fn mean_frame_ns(&self) -> f64 {
        const SAMPLE: u64 = 1000;
        (0..SAMPLE).map(|frame| self.frame_ns(frame) as f64).sum::<f64>() / SAMPLE as f64
    }
}

/// Parses a rate. `tickscope_laps::frame_times` reads captures.
impl FromStr for Schedule {
    type Err = ScheduleError;

    fn from_str(text: &str) -> Result<Self, ScheduleError> {
        text.parse().map(Self::Rate)
    }
}

impl Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rate(rate) => rate.fmt(f),
            Self::Captured(capture) => f.write_str(&capture.name),
        }
    }
}
