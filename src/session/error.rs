//! Why a command or a job failed.

use std::fmt::Display;

use tickscope_analysis::experiment::ExperimentError;
use tickscope_format::{config::RonError, files::error::FileError, limits::Limit};
use tickscope_run::{replay::Halt, source::CannotSimulate};

use super::jobs::JobError;

pub const NO_GAME: &str = "This needs the game, which this build lacks.";

pub type CommandResult<T = ()> = Result<T, SessionError>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum SessionError {
    /// The command does not apply right now. Nothing has changed.
    #[error("{0}")]
    Refused(&'static str),
    #[error(transparent)]
    CannotSimulate(#[from] CannotSimulate),
    /// A config that was edited in the window is not valid.
    #[error("{0}\nThe last good config stays in force.")]
    BadConfig(#[from] RonError),
    /// The current branch ends early, because the game failed there.
    #[error("{0}")]
    GameStopped(String),
    /// In an external game's own words. A traceback may follow the first line.
    #[error("{0}")]
    CannotStart(String),
    #[error(transparent)]
    Halt(#[from] Halt),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Job(#[from] JobError),
    /// Any other failure, already worded for the person.
    #[error("{0}")]
    Failed(String),
}

impl SessionError {
    /// For a branch that holds the input of a step that failed.
    pub fn ends_before(halt: &Halt) -> Self {
        let text = format!("This run ends just before {halt}");
        Self::stopped(&text, "A step forward from its end repeats that.")
    }

    /// `advice` goes before any traceback that `text` ends in.
    pub fn stopped(text: &str, advice: &str) -> Self {
        Self::GameStopped(match text.split_once('\n') {
            Some((first, traceback)) => format!("{first}. {advice}\n{traceback}"),
            None => format!("{text}. {advice}"),
        })
    }

    pub fn cannot_start(cause: impl Display) -> Self {
        Self::CannotStart(format!("The game did not start: {cause}"))
    }

    /// The person asked for this, so it is not shown as an error.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Job(JobError::Cancelled) | Self::Halt(Halt::Cancelled))
    }
}

impl From<&'static str> for SessionError {
    fn from(why: &'static str) -> Self {
        Self::Refused(why)
    }
}

impl From<String> for SessionError {
    fn from(text: String) -> Self {
        Self::Failed(text)
    }
}

impl From<ExperimentError> for SessionError {
    fn from(error: ExperimentError) -> Self {
        match error {
            ExperimentError::Halt(halt) => Self::Halt(halt),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<Limit> for SessionError {
    fn from(limit: Limit) -> Self {
        Self::Halt(limit.into())
    }
}
