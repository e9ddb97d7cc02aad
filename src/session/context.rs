//! What every part of the session works with.

use std::path::Path;

use tickscope_format::files::error::FileError;
use tickscope_run::{cursor::Cursor, logs::LogOptions, replay::Replayer, source::Sources};

use super::{
    cursor_state::CursorState,
    document::Document,
    error::CommandResult,
    external::External,
    jobs::Jobs,
    link::LinkedGames,
    notices::Notices,
    reproduced::{Baseline, Reproduced},
};
use crate::watch::FileWatcher;

pub struct SessionContext {
    pub document: Document,
    pub sources: Sources,
    /// The game's state at the cursor, as of the last update.
    pub state: CursorState,
    pub notices: Notices,
    pub jobs: Jobs,
    pub link: LinkedGames,
    pub external: External,
    /// Counts how often `sources` has been given another game.
    pub game_version: u64,
    /// Counts the replays under new code, each of which may give the same states other results.
    pub(super) replays: u64,
    pub(super) reproduced: Reproduced,
    /// Why only a part of the run's file could be read.
    pub damage: Option<String>,
    /// How the run's file was read, and so how one that it is compared with is.
    pub log_options: LogOptions,
}

impl SessionContext {
    pub fn new(document: Document, sources: Sources, jobs: Jobs) -> Self {
        Self {
            document,
            sources,
            state: CursorState::Nothing,
            notices: Notices::default(),
            jobs,
            link: LinkedGames::default(),
            external: External::default(),
            game_version: 0,
            replays: 0,
            reproduced: Reproduced::default(),
            damage: None,
            log_options: LogOptions::default(),
        }
    }

    /// A copy of the game for a worker.
    pub fn game(&self) -> CommandResult<Replayer> {
        Ok(self.sources.game()?.clone())
    }

    pub fn is_external(&self) -> bool {
        self.document.game().is_external()
    }

    /// The current branch, for a job to check before it builds on it.
    pub(super) fn baseline(&self) -> Baseline {
        Baseline(self.is_external().then(|| {
            (self.reproduced.clone(), self.sources.clone(), self.document.branch().clone())
        }))
    }

    /// Frees the keyframes of configs that no branch has results for any more.
    pub fn drop_unused_keyframes(&self) {
        if let Ok(game) = self.sources.game() {
            let whole = self.document.run.whole_branches().map(|(_, named)| named);
            let kept = whole.chain(&self.document.chosen_ghost);
            game.keyframes().keep_only(kept.map(|named| &named.branch.lanes));
        }
    }

    pub fn watch(&self, path: &Path) -> Result<FileWatcher, FileError> {
        let wake = self.jobs.wake.clone();
        FileWatcher::new(path, move || wake())
    }

    pub fn has_pilot(&self) -> bool {
        let branch = self.document.branch();
        let start = Cursor::on_step(&branch.lanes, 0).branch_so_far(branch);
        self.game().is_ok_and(|mut game| matches!(game.pilot(&start), Ok(Some(_))))
    }

    pub fn is_seeking(&self) -> bool {
        matches!(self.state, CursorState::Seeking)
    }

    /// For commands that need the state at the cursor, and would block during a long seek.
    pub fn must_not_be_seeking(&self) -> CommandResult {
        if self.is_seeking() {
            Err("The game is still replaying to this step.".into())
        } else {
            Ok(())
        }
    }
}
