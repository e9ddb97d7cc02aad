//! The tick engine: timers, clocks, buffered input, replay and hashes, and the [`sim::Game`] trait.
//!
//! It knows nothing of files or of the debugger. The caller gives it time and input, and only
//! [`Clock`] reads a clock or sleeps.
//!
//! ```
//! # use tickscope_fixtures as tickscope;
//! use std::{num::NonZeroU32, time::Duration};
//! use tickscope::engine::{ActionSet, FrameInput, StepClock, TickDriver, TickInput, TickSim};
//!
//! #[derive(Clone, Copy, Debug, PartialEq, Eq)]
//! struct Jump;
//!
//! impl ActionSet for Jump {
//!     const ALL: &'static [Self] = &[Jump];
//!     fn name(self) -> &'static str {
//!         "Jump"
//!     }
//! }
//!
//! struct Hopper;
//!
//! impl TickSim for Hopper {
//!     type Event = &'static str;
//!     fn step(&mut self, input: &TickInput) -> Vec<&'static str> {
//!         if input.pressed(Jump) { vec!["boing"] } else { vec![] }
//!     }
//! }
//!
//! let mut clock = StepClock::new(NonZeroU32::new(60).unwrap());
//! let mut driver = TickDriver::new();
//!
//! // This frame is too short for a step, so the tap waits in the buffer...
//! let due = clock.advance(Duration::from_millis(10));
//! let tap = FrameInput::new(due.steps).with_press(Jump).with_release(Jump);
//! assert!(driver.update(&mut Hopper, &tap).is_empty());
//!
//! // ...and the next step takes it.
//! let due = clock.advance(Duration::from_millis(10));
//! assert_eq!(driver.update(&mut Hopper, &FrameInput::new(due.steps)), [(1, "boing")]);
//! ```

#![warn(missing_docs)]

mod action;
mod bracket;
mod buffer;
mod byte_buffer;
mod clock;
mod collector;
mod driver;
mod fixed_timestep;
mod frame_input;
mod hash;
mod record;
mod report;
mod role;
pub mod sim;
mod step_clock;
mod tick_input;
mod tick_sim;
mod timers;
mod trace;

pub use action::{ActionSet, Edge, EdgeKind, MAX_ACTIONS, MAX_AXES, MAX_SEATS};
pub use clock::{Clock, RealTime, Tick, TimeSource};
pub use collector::InputCollector;
pub use driver::TickDriver;
pub use fixed_timestep::{FixedStepIter, FixedTimestep};
pub use frame_input::FrameInput;
pub use hash::{HashError, StateHash, state_hash};
pub use record::TickRecord;
pub use report::{EdgeId, IgnoreReason, Observer, Report};
pub use role::Role;
pub use step_clock::{Due, StepClock};
pub use tick_input::{SeatInput, TickInput};
pub use tick_sim::TickSim;
pub use timers::{
    Countdown, Every, STEPS_PER_SECOND, ms_from_steps, ms_from_steps_at, steps_from_ms,
    steps_from_ms_at,
};
pub use trace::{TickTrace, TraceChannel};

#[doc(hidden)]
pub use bracket::Bracket;
#[doc(hidden)]
pub use bracket::fraction_between;
#[doc(hidden)]
pub use {
    action::indices_in,
    byte_buffer::{ByteBuffer, End},
    frame_input::{Levels, ReadEdge},
    hash::{Digest, name_hash},
};

#[doc(hidden)]
pub const NANOS_PER_SECOND: u64 = 1_000_000_000;
