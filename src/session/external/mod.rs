//! A game in processes that Tickscope starts: opening it, playing it, and following its source.
//!
//! Any call into such a game may take seconds, so all of them are made by jobs.

mod control;
mod live_thread;
mod opening;
mod playing;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod trust;

use tickscope_analysis::check::{DivergenceKind, Field};
use tickscope_external::{ExternalGame, GameCommand};
use tickscope_format::tree::{Key, Path, Pattern};

use self::{
    control::{CODE_NOT_IN_USE, STILL_REPLAYING},
    opening::Opening,
    playing::Playing,
    trust::Follower,
};
pub use self::{
    control::{ExternalControl, GAME_NOT_CHOSEN},
    trust::Trust,
};
use super::{
    Session, SessionCommand, checks::CheckResult, error::CommandResult, notices::Topic,
    reproduced::DOES_NOT_REPLAY,
};

pub const NOT_EXTERNAL: &str = "This run is not of an external game.";

#[derive(Clone, Debug, PartialEq)]
pub enum ExternalCommand {
    /// Takes this as the game of the open run.
    Use(GameCommand),
    /// Opens the game again and plays the run's input under it, as a save of its source does.
    Reload,
    /// Leaves these fields out of every hash, in this run and in later ones of its game.
    Ignore(Vec<Pattern>),
}

#[derive(Default)]
pub struct External {
    pub game: Option<ExternalGame>,
    pub opening: Opening,
    pub playing: Playing,
    follower: Follower,
    /// A job is about to replace the run's branches, so any change to them would be lost.
    is_replacing: bool,
}

impl External {
    /// Whether a game is in use whose source has changed since.
    pub fn is_reload_due(&self) -> bool {
        self.game.is_some() && self.opening.is_unsettled()
    }

    /// Whether the game or the run is about to be replaced, or would be if the source started.
    pub(super) fn is_unsettled(&self) -> bool {
        self.is_replacing || self.opening.is_unsettled()
    }
}

impl Session {
    /// `None` unless the run has an external game whose code is at rest.
    pub fn trust(&self) -> Option<Trust> {
        let external = &self.context.external;
        (external.game.is_some() && !external.opening.is_unsettled())
            .then(|| trust::of(&self.context))
    }

    /// What the last check found, and the fields, if the current branch drifts although the code is the same.
    pub fn drift(&self) -> Option<(&CheckResult, Vec<Pattern>)> {
        let (result, branch) = (self.checks.result.as_ref()?, self.branch());
        let (found, exec) = (result.divergence.as_ref()?, self.checks.failed_step(branch)?.exec);
        let may_be_code =
            matches!(found.kind, DivergenceKind::NewProcess | DivergenceKind::Fault(_))
                && self.context.external.follower.is_older(branch, exec);
        (self.trust().is_some() && !may_be_code && found.kind != DivergenceKind::TwoRuns)
            .then_some((result, ignorable(&found.fields.list)))
    }

    /// Why an external run cannot take `command` now, if it cannot.
    pub fn why_not_yet(&self, command: &SessionCommand) -> Option<&'static str> {
        let cx = &self.context;
        if cx.external.is_replacing && command.needs_whole_run() {
            return Some(STILL_REPLAYING);
        }
        // A process that started now would run other code than the rest.
        if cx.external.opening.is_unsettled() && (command.is_experiment() || command.replays()) {
            return Some(CODE_NOT_IN_USE);
        }
        let differs = || cx.is_external() && cx.sources.mismatch(self.branch()).is_some();
        (command.is_experiment() && differs()).then_some(DOES_NOT_REPLAY)
    }

    /// Takes in what the game's processes have done, and starts what is wanted of them. Unlike
    /// `update`, it must also be called while the window is hidden.
    pub fn poll_external(&mut self) {
        if !self.context.is_external() {
            return;
        }
        self.poll(Topic::Start, Self::poll_opening);
        self.poll(Topic::Check, |it| it.poll_replay(std::time::Duration::ZERO));
        self.poll_playing();
        self.poll(Topic::Check, |it| {
            if it.trust().is_none() || it.is_loading || it.replay_check.is_replaying() {
                it.context.external.follower.cancel();
                return Ok(());
            }
            trust::update(&mut it.context, &mut it.checks, it.transport.is_live())
        });
    }

    pub(super) fn note_replacing(&mut self) {
        let is_replaying = self.context.is_external() && self.replay_check.is_replaying();
        self.context.external.is_replacing =
            is_replaying || self.context.external.opening.is_replacing();
    }

    pub(super) fn poll_playing(&mut self) {
        if self.context.is_external() {
            self.note_replacing();
            self.poll(Topic::Run, |it| {
                let is_held = it.is_changing();
                playing::update(&mut it.context, &mut it.transport, is_held)
            });
        }
    }

    pub(super) fn apply_external(&mut self, command: ExternalCommand) -> CommandResult {
        if !self.context.is_external() {
            return Err(NOT_EXTERNAL.into());
        }
        match command {
            ExternalCommand::Use(command) => self.open_game(command),
            ExternalCommand::Reload => {
                let command = self.context.external.opening.command.clone();
                self.open_game(command.ok_or(GAME_NOT_CHOSEN)?)
            }
            ExternalCommand::Ignore(fields) => self.ignore_fields(&fields),
        }
    }
}

/// `enemies[*].id` for `enemies[3].id`, since the next member would drift too.
fn ignorable(fields: &[Field]) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for Path(keys) in fields.iter().filter_map(|field| field.path.parse().ok()) {
        let last = keys.len().saturating_sub(1);
        let keep = |(place, key)| (place == last || !matches!(key, Key::Index(_))).then_some(key);
        let pattern = Pattern(keys.into_iter().enumerate().map(keep).collect());
        if !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    patterns
}
