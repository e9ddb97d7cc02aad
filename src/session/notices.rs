//! What the person is told: one line in the status bar, and banners for errors.

use super::error::{CommandResult, SessionError};

/// What a banner is about. A topic has at most one banner, which is removed when its cause is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Removed by the next command.
    Refusal,
    /// Removed when the current branch changes.
    GameStopped,
    /// Shown while the current branch is one that does not replay.
    Mismatch,
    /// Shown while the current branch and its ghost are one input under two builds.
    CodeChanged,
    /// Removed by the next build that succeeds.
    Build,
    /// An external game did not start. Removed when it does.
    Start,
    /// The run is of an external game that has not been chosen. Removed when one is.
    NoGame,
    /// The command that runs a test which has just been saved.
    SavedTest,
    /// The run's file could be read only in part.
    DamagedFile,
    /// A linked game sent something wrong, or could not load a state. Removed when a game links.
    Link,
    /// Two linked peers differ. Removed when a game links.
    Desync,

    // Each of these is removed when that file is read or written without error.
    ConfigFile,
    ScenarioFile,
    KeyFile,
    RecoveryFile,

    // Each of these is removed when a later command of its kind succeeds.
    Run,
    Config,
    Plot,
    Check,
    Pacing,
    Compare,
    Files,
    Keys,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Banner {
    pub topic: Topic,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Notices {
    pub status: String,
    banners: Vec<Banner>,
}

impl Notices {
    pub fn say(&mut self, text: impl Into<String>) {
        self.status = text.into();
    }

    /// Oldest first.
    pub fn banners(&self) -> &[Banner] {
        &self.banners
    }

    pub fn raise(&mut self, topic: Topic, text: impl Into<String>) {
        self.clear(topic);
        self.banners.push(Banner { topic, text: text.into() });
    }

    pub fn clear(&mut self, topic: Topic) {
        self.banners.retain(|banner| banner.topic != topic);
    }

    pub fn clear_all(&mut self) {
        self.banners.clear();
    }

    /// Shows the error, if there is one. Some kinds of error have a topic of their own.
    pub fn report(&mut self, topic: Topic, result: CommandResult) {
        use SessionError::{BadConfig, CannotSimulate, CannotStart, GameStopped, Refused};
        let Some(error) = result.err().filter(|error| !error.is_cancelled()) else { return };
        let topic = match error {
            Refused(_) | CannotSimulate(_) | BadConfig(_) => Topic::Refusal,
            GameStopped(_) => Topic::GameStopped,
            CannotStart(_) => Topic::Start,
            _ => topic,
        };
        self.raise(topic, error.to_string());
    }
}
