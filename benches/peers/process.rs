//! The CPU time of the real binary.

use std::{
    ffi::OsStr,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use crate::Outcome;

pub const TICKSCOPE: &str = env!("CARGO_BIN_EXE_tickscope");

/// Runs it in `folder`. The time includes the processes that it waited for. A check may fail, but
/// a refusal is an error.
pub fn cpu_time_of(
    folder: &Path,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Outcome<Duration> {
    let mut bash = Command::new("bash");
    bash.args(["-c", r#"TIMEFORMAT='%3U %3S'; time "$@""#, "bash", TICKSCOPE]).args(arguments);
    let output = bash.env("LC_ALL", "C").current_dir(folder).stdout(Stdio::null()).output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let times = stderr.lines().last().filter(|_| matches!(output.status.code(), Some(0 | 1)));
    let seconds =
        times.ok_or_else(|| format!("{bash:?}: {stderr}"))?.split(' ').map(str::parse::<f64>);
    Ok(Duration::from_secs_f64(seconds.sum::<Result<f64, _>>()?))
}
