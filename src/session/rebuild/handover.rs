//! Passes the run to a newly built program, through a temporary folder.
//!
//! The old program stays open until the new one says that it shows the run, so a program that fails
//! to start loses nothing.

use std::{
    env, fs,
    io::{self, PipeReader},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Duration,
};

use tempfile::TempDir;
use tickscope_format::files::error::FileError;
use tickscope_run::{
    job::Progress,
    recording,
    replay::Halt,
    run::Run,
    source::{Sources, store_states},
};

use crate::session::error::CommandResult;

/// Names the folder for the new program.
const FOLDER_VARIABLE: &str = "TICKSCOPE_HANDOVER";
const RUN_FILE: &str = "run.tick";
const VIEW_FILE: &str = "view.ron";
/// The new program writes this: empty once it is ready, or else with its error.
const ANSWER_FILE: &str = "answer";
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The old program's side.
pub struct Outgoing {
    pub run: Run,
    folder: TempDir,
}

impl Outgoing {
    /// Stores every state and scene of the current branch, since only this build can make them.
    pub fn write(run: Run, mut sources: Sources, progress: &Progress) -> CommandResult<Self> {
        let folder =
            tempfile::tempdir().map_err(|error| FileError::from_io(&env::temp_dir(), &error))?;
        let mut packed = run.clone();
        // After a fault, the states before it are still stored.
        let stored = store_states(packed.branch_mut(), &mut sources, 0..usize::MAX, progress);
        stored.or_else(|halt| if halt == Halt::Cancelled { Err(halt) } else { Ok(()) })?;
        recording::save(&packed, &folder.path().join(RUN_FILE), progress)?;
        Ok(Self { run, folder })
    }

    /// Starts `program`, and waits until it shows the run.
    ///
    /// The first program in a series gets back a pipe that ends when the last one does. It waits for
    /// that without a window, so that the terminal's prompt and Ctrl+C behave as for one program.
    pub fn send(
        &self,
        program: &Path,
        view: &str,
        progress: &Progress,
    ) -> Result<Option<PipeReader>, String> {
        let (folder, mut command) = (self.folder.path(), Command::new(program));
        let mut start = || {
            fs::write(folder.join(VIEW_FILE), view)?;
            let (reader, writer) =
                Incoming::from_environment().is_none().then(io::pipe).transpose()?.unzip();
            writer.map(|writer| command.stdin(writer));
            io::Result::Ok((
                command.args(env::args_os().skip(1)).env(FOLDER_VARIABLE, folder).spawn()?,
                reader,
            ))
        };
        let (mut child, pipe) = start().map_err(|error| error.to_string())?;
        let error = loop {
            thread::sleep(POLL_INTERVAL);
            match (child.try_wait(), fs::read_to_string(folder.join(ANSWER_FILE))) {
                (Ok(None), Ok(answer)) if answer.is_empty() => return Ok(pipe),
                (_, Ok(error)) if !error.is_empty() => break error,
                (Ok(Some(status)), _) => {
                    break format!("it ended with {status}. Its output is in the terminal");
                }
                (Err(error), _) => break error.to_string(),
                _ if progress.check().is_err() => break "cancelled".into(),
                _ => {}
            }
        };
        // It may have ended already.
        _ = child.kill().and_then(|()| child.wait());
        Err(error)
    }
}

/// The new program's side.
pub struct Incoming(PathBuf);

impl Incoming {
    pub fn from_environment() -> Option<Self> {
        env::var_os(FOLDER_VARIABLE).map(|folder| Self(folder.into()))
    }

    /// The run, and the text that the old window wrote about its view.
    pub fn read(&self) -> Result<(Run, String), FileError> {
        let run = recording::open(&self.0.join(RUN_FILE), &Progress::default())?.run;
        Ok((run, tickscope_run::text::read_ron(&self.0.join(VIEW_FILE))?))
    }

    /// `None` tells the old program to close.
    pub fn answer(&self, error: Option<&str>) {
        let write = |file: &mut dyn io::Write| file.write_all(error.unwrap_or_default().as_bytes());
        if let Err(error) =
            tickscope_format::files::atomic::replace(&self.0.join(ANSWER_FILE), write)
        {
            log::warn!("the old window was not answered: {error}");
        }
    }
}
