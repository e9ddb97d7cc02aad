//! The flags that say how frames become steps, which `run` and `pace` share.

use std::num::NonZeroU32;

use tickscope_format::clock::{ClockChoice, ClockKind};
use tickscope_laps::frame_times::schedule_from;
use tickscope_run::schedule::Schedule;

use super::output::{Failure, warn};

#[derive(Debug, clap::Args)]
pub struct Timing {
    /// The program to take from a capture, by name or id [default: the busiest but the desktop]
    #[arg(long, value_name = "NAME")]
    process: Option<String>,
    /// exact (StepClock), float (FixedTimestep) or loop (Clock) [default: exact]
    #[arg(long, value_name = "KIND", value_parser = clock_kind)]
    clock: Option<ClockKind>,
    /// The most steps in one frame, or none [default: 4]
    #[arg(long, value_name = "N|none", value_parser = cap)]
    cap: Option<Cap>,
    /// Run the steps over the cap in later frames, instead of dropping them
    #[arg(long)]
    backlog: bool,
}

#[derive(Clone, Copy, Debug)]
struct Cap(Option<NonZeroU32>);

impl Timing {
    /// `None` if no clock flag was given.
    pub fn clock(&self) -> Option<ClockChoice> {
        let default = ClockChoice::default();
        (self.clock.is_some() || self.cap.is_some() || self.backlog).then(|| ClockChoice {
            kind: self.clock.unwrap_or(default.kind),
            cap: self.cap.map_or(default.cap, |cap| cap.0),
            backlog: self.backlog,
        })
    }

    /// Reads one value of `--frames`, and prints a capture's warnings.
    pub fn schedule(&self, text: &str) -> Result<Schedule, Failure> {
        let schedule = schedule_from(text, self.process.as_deref())
            .map_err(|cause| Failure::input(format!("--frames: {cause}")))?;
        for warning in schedule.capture().iter().flat_map(|capture| &capture.warnings) {
            warn(format!("{text}: {warning}"));
        }
        Ok(schedule)
    }
}

fn clock_kind(text: &str) -> Result<ClockKind, &'static str> {
    let found = ClockKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text));
    found.ok_or("expected exact, float or loop")
}

fn cap(text: &str) -> Result<Cap, &'static str> {
    match text.parse() {
        Ok(cap) => Ok(Cap(Some(cap))),
        Err(_) if text.eq_ignore_ascii_case("none") => Ok(Cap(None)),
        Err(_) => Err("expected a whole number from 1, or none"),
    }
}
