//! Opens the file that a command names as a run.

use std::path::Path;

use super::{
    meter::metered,
    output::{Failure, warn},
    run::KEYFRAME_BYTES,
};
use crate::{
    files::{error::FileError, kind::FileKind, recording, scenario::Scenario},
    history::{replay::Halt, run::Run},
    sim::host::Host,
};

/// Opens a recording, or plays a scenario. If the game stops, the steps before that are the run.
pub fn open_run(hosts: &[Host], path: &Path) -> Result<Run, Failure> {
    let FileKind::Scenario(text) = FileKind::of(path)? else { return open_recording(path) };
    let (run, halt) = play_scenario(hosts, &text).map_err(|cause| FileError::new(path, cause))?;
    halt.inspect(|halt| warn(FileError::new(path, format!("the run stopped at {halt}"))));
    Ok(run)
}

pub fn open_recording(path: &Path) -> Result<Run, Failure> {
    let opened = metered("Reading", |done| recording::open(path, done))?;
    opened.warning.iter().chain(&opened.notes).for_each(|it| warn(FileError::new(path, it)));
    Ok(opened.run)
}

/// Also returns why the run ended before the script did.
pub fn play_scenario(hosts: &[Host], text: &str) -> Result<(Run, Option<Halt>), String> {
    let scenario = Scenario::parse(text).map_err(|error| error.to_string())?;
    let host = scenario.sim.as_ref().map_or(Ok(&hosts[0]), |name| Host::named(hosts, name))?;
    let (_, branch, outcome) =
        metered("Playing", |done| scenario.play_anew(host, KEYFRAME_BYTES, done))?;
    Ok((Run::new(scenario.seed, branch), outcome.halt))
}
