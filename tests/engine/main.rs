//! The tick engine, through its public API.

mod allocation;
mod clock;
mod collector;
mod fixed_timestep;
mod hash;
mod input;
mod observer;
mod properties;
mod record;
mod rewind;
mod seats;
mod step_clock;
mod support;
mod timers;
mod trace;
