//! One-line tests for a game. They need the feature `files`, and no window.
//!
//! A failure names the step and the fields, and ends with the command that opens that moment in
//! the game's own debugger:
//!
//! ```text
//! tests/jump.ron fails:
//!   step 40: expected player.grounded == true, but player.grounded is false
//! To see it: cargo run -- …/tests/jump.ron --step 40
//! ```

mod hunt;
mod replay;
#[cfg(test)]
mod tests;

use std::path::Path;

use tickscope_engine::sim::Game;
use tickscope_format::{
    files::error::FileError,
    tree::Value,
    words::{counted, single_line},
};
use tickscope_run::{
    host::{Host, host_for},
    job::Progress,
    recording,
    text::read_ron,
};

pub use self::{
    hunt::assert_hunt_finds_nothing,
    replay::{Replay, replay},
};
use crate::{
    check::{Divergence, verify},
    scenario::Scenario,
};

/// Only rewinds use keyframes.
const KEYFRAME_BYTES: usize = 32 << 20;
const MAX_FIELDS: usize = 12;

/// The lines of a failure.
type Report = Vec<String>;

/// Plays the scenario at `path` and checks its expectations. Cargo runs a test in its package's
/// folder, so a relative path starts there.
///
/// ```
/// # use tickscope_fixtures::{self as tickscope, Platformer};
/// # std::env::set_current_dir("../..").unwrap();
/// use tickscope::testing::assert_scenario;
///
/// assert_scenario::<Platformer>("sample_sims/platformer/scenarios/coyote_jump.ron");
/// ```
///
/// # Panics
/// If an expectation is not met, the game panics, or the file cannot be read.
#[track_caller]
pub fn assert_scenario<G: Game>(path: impl AsRef<Path>) {
    if let Err(report) = check_scenario(Host::of::<G>(), path.as_ref()) {
        panic!("{}", text_of(&report));
    }
}

/// Replays every branch of the recording at `path`, and checks the state's hash at every step.
/// It replays twice, and runs steps again from saved states, to find what is not deterministic.
/// [`Recorder`](tickscope_record::Recorder) has an example.
///
/// # Panics
/// If a state is not the recorded one, the game panics, or the file is unfinished, cut short,
/// damaged or of another game.
#[track_caller]
pub fn assert_replays<G: Game>(path: impl AsRef<Path>) {
    if let Err(report) = check_recording(Host::of::<G>(), path.as_ref()) {
        panic!("{}", text_of(&report));
    }
}

fn check_scenario(host: Host, path: &Path) -> Result<(), Report> {
    let refused = |cause: &dyn std::fmt::Display| unusable(FileError::new(path, cause));
    let text = read_ron(path).map_err(unusable)?;
    let scenario = Scenario::parse(&text).map_err(|error| refused(&error))?;
    let played = scenario.play_anew(&host, KEYFRAME_BYTES, &Progress::default());
    let (_, branch, outcome) = played.map_err(|cause| refused(&cause))?;

    let mut lines = outcome.failures;
    lines.extend(outcome.halt.map(|halt| halt.to_string()));
    let step = outcome.failed_step.unwrap_or(u64::MAX).min(branch.lanes.steps());
    if lines.is_empty() { Ok(()) } else { Err(report(path, "fails", &lines, step)) }
}

fn check_recording(host: Host, path: &Path) -> Result<(), Report> {
    let opened = recording::open(path, &Progress::default()).map_err(unusable)?;
    let run = opened.run;
    let host = host_for(&[host], &run.branch().info);
    let host = host.map_err(|why| unusable(FileError::new(path, why)))?;
    let verified = verify(&run, &host, &Progress::default()).expect("nothing can cancel it");
    let Some((branch, divergence)) = verified.failure else {
        let Some(damage) = opened.warning else { return Ok(()) };
        let lines = [
            damage,
            format!("{} passed, and the rest was not checked.", counted(verified.steps, "step")),
        ];
        return Err(report(path, "is incomplete", &lines, run.branch().lanes.steps()));
    };

    let mut lines = lines_of(&divergence);
    if run.branches.len() > 1 {
        lines.push(format!("This is on the branch “{}”.", run.branches[branch].name));
    }
    lines.extend(opened.warning);
    Err(report(path, "does not replay", &lines, divergence.step.min(run.branch().lanes.steps())))
}

fn lines_of(divergence: &Divergence) -> Vec<String> {
    let sides = divergence.kind.sides();
    let fields = divergence.fields.list.iter().take(MAX_FIELDS).map(|field| {
        let [a, b] = field
            .values
            .each_ref()
            .map(|value| value.as_ref().map_or("absent".into(), Value::to_string));
        format!("{}: {} {a}, {} {b}", field.path, sides[0], sides[1])
    });
    let notes = divergence.caveat().into_iter().chain(divergence.explanation());
    [divergence.headline()].into_iter().chain(fields).chain(notes).collect()
}

fn report(path: &Path, problem: &str, lines: &[String], step: u64) -> Report {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    let is_plain = |c: char| c.is_alphanumeric() || "/\\:._-".contains(c);
    let argument = if whole.chars().all(is_plain) { whole } else { format!("\"{whole}\"") };
    let mut report = vec![format!("{} {problem}:", path.display())];
    report.extend(lines.iter().map(|line| format!("  {line}")));
    report.push(format!("To see it: cargo run -- {argument} --step {step}"));
    report
}

fn unusable(error: FileError) -> Report {
    vec![error.to_string()]
}

/// Names in a report come from the file, and must not control the terminal.
fn text_of(report: &[String]) -> String {
    report.iter().map(|line| single_line(line)).collect::<Vec<_>>().join("\n")
}
