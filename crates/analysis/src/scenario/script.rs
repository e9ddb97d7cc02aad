//! The contents of a scenario file. People keep these files, so the serde names never change.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use tickscope_format::{
    clock::ClockKind,
    config::{self, RonError},
};

use super::ExternalSetup;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// The game that it is for, so that it can be opened by itself.
    #[serde(default)]
    pub sim: Option<String>,
    #[serde(default)]
    pub name: String,
    /// A line that says what to look at.
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub seed: u64,
    /// A frame schedule. The default is one step a frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frames: Option<String>,
    /// A whole config, in place of the built-in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// Set if it was made of an external game's run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external: Option<ExternalSetup>,
    pub script: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Line {
    /// The next frame reads these edges.
    Press(String),
    Release(String),
    Tap(String),
    /// What is down at the next frame's end, whatever its edges push.
    Held(Vec<String>),
    /// From the next frame on, in the axis's own units.
    Axis(String, f32),
    /// The same, as the two numbers that `with_axis` takes.
    RawAxis(usize, i16),
    /// Input to an external game that no lane holds, such as `text=é`. The next step gets it.
    Input(String),
    /// Sets the seat that later input items apply to.
    Seat(u8),

    /// Frames from the schedule, until the run has reached this step.
    Until(u64),
    /// The same, with the pilot playing.
    PilotUntil(u64),
    /// Frames from the schedule until a condition is true, which is expected within this many steps.
    WaitFor(String, u64),
    /// This many frames from the schedule.
    Frames(u64),
    /// One frame of this many milliseconds.
    FrameMs(f64),
    /// Frames of exactly these lengths.
    FramesNs(Vec<u64>),
    /// One frame that stops early, at this step.
    CutFrame {
        ns: u64,
        step: u64,
    },
    /// One frame that runs this many steps, whatever the clock says.
    ExactFrame {
        ns: u64,
        steps: u32,
    },
    /// One step on only the pending input, which bypasses the queues.
    WholeStep,

    /// Pauses the game, as a menu does. Frames run no step until `Resume`.
    Cover,
    Resume,
    Rewind(u64),
    RewindAndResend(u64),
    /// A whole config for the steps that follow.
    Config(String),
    /// Sets the field at a path to a RON value, just before the next step.
    Set(String, String),
    /// The clock for the frames that follow.
    Clock {
        kind: ClockKind,
        cap: Option<NonZeroU32>,
        #[serde(default)]
        backlog: bool,
    },
    /// The window opens the scenario at this moment.
    Here,

    /// A condition on the state that the run has reached.
    Expect(String),
    /// A condition that is true at each step from the first to the second.
    ExpectAlways(u64, u64, String),
    /// A condition that is true at one of those steps, or more.
    ExpectEver(u64, u64, String),
    ExpectHash(String),
    ExpectEvent(u64, String),
    ExpectNoEvent(u64, String),
    /// No step from the first to the second sent it.
    ExpectNoEventIn(u64, u64, String),
    /// The step sent the event, but it was held back although it was new.
    ExpectLost(u64, String),
}

impl Line {
    pub fn is_expectation(&self) -> bool {
        self.is_only_check() || matches!(self, Self::WaitFor(..))
    }

    /// Whether it is an expectation that plays nothing.
    pub fn is_only_check(&self) -> bool {
        matches!(
            self,
            Self::Expect(_)
                | Self::ExpectAlways(..)
                | Self::ExpectEver(..)
                | Self::ExpectHash(_)
                | Self::ExpectEvent(..)
                | Self::ExpectNoEvent(..)
                | Self::ExpectNoEventIn(..)
                | Self::ExpectLost(..)
        )
    }

    /// Whether it does nothing until a later item runs a frame or a step.
    pub fn waits_for_step(&self) -> bool {
        matches!(
            self,
            Self::Press(_)
                | Self::Release(_)
                | Self::Tap(_)
                | Self::Held(_)
                | Self::Axis(..)
                | Self::RawAxis(..)
                | Self::Input(_)
                | Self::Set(..)
        )
    }
}

impl Scenario {
    /// How many expectations the script has, whether or not a run reaches them.
    pub fn expectations(&self) -> usize {
        self.script.iter().filter(|line| line.is_expectation()).count()
    }

    pub fn parse(text: &str) -> Result<Self, RonError> {
        config::parse(text)
    }
}
