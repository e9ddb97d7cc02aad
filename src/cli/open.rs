//! Opens the file that a command names as a run.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::Serialize;
use tickscope_analysis::scenario::Scenario;
use tickscope_format::{files::error::FileError, tree::Pattern, words::counted};
use tickscope_laps::step_table::open_any;
use tickscope_run::{
    file_kind::FileKind,
    host::Host,
    job::Progress,
    logs::{Found, LogOptions, Question, skim},
    recording::OpenedRecording,
    replay::{Halt, Replayer},
    run::Run,
    source::{CannotSimulate, Sources},
};

use super::{
    meter::metered,
    output::{Failure, warn},
    run::KEYFRAME_BYTES,
};

/// A smaller file is read and checked whole, which takes no time to speak of.
pub const MIN_BYTES_READ_IN_PART: u64 = 1 << 20;

/// How much of a run an answer is about. Its fields are keys of the answer's JSON.
#[derive(Clone, Copy, Serialize)]
pub struct Coverage {
    pub complete: bool,
    /// The steps of a capture that a rollback has undone.
    pub replaced: u64,
}

impl Coverage {
    pub const WHOLE: Self = Self { complete: true, replaced: 0 };

    pub fn of(OpenedRecording { warning, replaced, .. }: &OpenedRecording) -> Self {
        Self { complete: warning.is_none(), replaced: *replaced }
    }
}

/// What a command can work on.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub hosts: &'a [Host],
    /// A run that the MCP server keeps open. It stands in for the command's file.
    pub kept: Option<&'a OpenRun>,
}

impl<'a> Scope<'a> {
    pub fn of(hosts: &'a [Host]) -> Self {
        Self { hosts, kept: None }
    }

    pub fn open(self, path: &Path, options: &LogOptions) -> Result<OpenRun, Failure> {
        self.kept.map_or_else(|| open_run(self.hosts, path, options), |kept| Ok(kept.clone()))
    }
}

/// A clone shares its keyframes and its game's processes.
#[derive(Clone)]
pub struct OpenRun {
    pub path: PathBuf,
    pub run: Run,
    pub coverage: Coverage,
    pub sources: Sources,
}

impl OpenRun {
    pub fn new(hosts: &[Host], path: &Path, run: Run, coverage: Coverage) -> Self {
        let sources = Sources::new(hosts, run.seed, run.branch(), KEYFRAME_BYTES);
        Self { path: path.into(), run, coverage, sources }
    }

    pub fn game(&self) -> Result<&Replayer, FileError> {
        self.sources.game().map_err(|why| match why {
            CannotSimulate::NoGame(why) => {
                FileError::new(&self.path, format!("this needs the game, and {why}"))
            }
            other => FileError::new(&self.path, other),
        })
    }
}

/// Opens a recording or a log, or plays a scenario. If the game stops, the steps before that are the run.
pub fn open_run(hosts: &[Host], path: &Path, options: &LogOptions) -> Result<OpenRun, Failure> {
    open_for(hosts, path, options, None).map(|(open, _)| open)
}

/// As `open_run`, but a large log is only skimmed for `question`. The run is then an excerpt, and
/// comes with what was found in the whole log.
pub fn open_for(
    hosts: &[Host],
    path: &Path,
    options: &LogOptions,
    question: Option<Question<'_>>,
) -> Result<(OpenRun, Option<Found>), Failure> {
    let mut found = None;
    let mut opened = with_input(path, |file| {
        let FileKind::Scenario(text) = FileKind::of(file)? else {
            if let Some(question) = question
                && file.metadata().is_ok_and(|it| it.len() >= MIN_BYTES_READ_IN_PART)
                && let Some(skimmed) =
                    metered("Reading", |done| skim(file, options, question, done))
            {
                found = Some(skimmed.1);
                return Ok(skimmed.0);
            }
            return metered("Reading", |done| open_any(file, options, done, &mut |_| {}));
        };
        let (run, halt) =
            play_scenario(hosts, &text).map_err(|cause| FileError::new(file, cause))?;
        let warning = halt.map(|halt| format!("the run stopped at {halt}"));
        Ok(OpenedRecording { warning, ..OpenedRecording::whole(run) })
    })?;
    opened.warning.iter().for_each(|it| warn(FileError::new(path, it)));
    warn_of_notes(path, &opened);
    let remembered = hosts.iter().find_map(|host| Some(&host.info.external.as_ref()?.ignored));
    ignore_fields(&mut opened.run, path, remembered.map_or(&[], |it| it))?;
    let coverage = Coverage::of(&opened);
    Ok((OpenRun::new(hosts, path, opened.run, coverage), found))
}

/// Leaves `fields` out of the hashes, if the run is of an external game.
pub fn ignore_fields(run: &mut Run, path: &Path, fields: &[Pattern]) -> Result<(), FileError> {
    let hashed = metered("Reading", |done| run.ignore_fields(fields, done));
    hashed.map(drop).map_err(|halt| FileError::new(path, halt))
}

/// Opens a recording or a log, and says nothing.
pub fn read_run(
    path: &Path,
    options: &LogOptions,
    progress: &Progress,
) -> Result<OpenedRecording, FileError> {
    with_input(path, |file| open_any(file, options, progress, &mut |_| {}))
}

pub fn warn_of_notes(path: &Path, opened: &OpenedRecording) {
    opened.notes.iter().for_each(|it| warn(FileError::new(path, it)));
    if let replaced @ 1.. = Coverage::of(opened).replaced {
        let mut text = format!("rollbacks replaced {}", counted(replaced, "step"));
        if opened.file.is_none() && opened.warning.is_none() {
            text += ". If the log's lines are all steps, use --repeats steps";
        }
        warn(FileError::new(path, text));
    }
}

/// Gives `read` the file at `path`, or for `-` a copy of standard input, which any reader can seek in.
pub fn with_input<T>(
    path: &Path,
    read: impl FnOnce(&Path) -> Result<T, FileError>,
) -> Result<T, FileError> {
    if path.as_os_str() != "-" {
        return read(path);
    }
    let name = Path::new("standard input");
    let copy = tempfile::NamedTempFile::new()
        .and_then(|mut copy| io::copy(&mut io::stdin(), &mut copy).map(|_| copy))
        .map_err(|error| FileError::from_io(name, &error))?;
    read(copy.path()).map_err(|error| FileError { path: name.into(), ..error })
}

/// Also returns why the run ended before the script did.
pub fn play_scenario(hosts: &[Host], text: &str) -> Result<(Run, Option<Halt>), String> {
    let scenario = Scenario::parse(text).map_err(|error| error.to_string())?;
    let host = scenario.host_among(hosts)?;
    let (_, branch, outcome) =
        metered("Playing", |done| scenario.play_anew(host, KEYFRAME_BYTES, done))?;
    Ok((Run::new(scenario.seed, branch), outcome.halt))
}
