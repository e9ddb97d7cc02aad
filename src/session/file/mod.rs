//! The file that the run came from: reading it, and following its changes.

mod awaited;
mod following;
mod loading;
mod scenario;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use tickscope_analysis::search::Direction;
use tickscope_format::{chunks::is_recording, files::error::FileError, words::grouped};
use tickscope_run::{
    file_version::FileVersion,
    recording::{FileTail, OpenedRecording, SavedFile},
};

pub use self::loading::{Loaded, Loading};
use self::{
    awaited::AwaitedStep,
    following::{Followed, Following},
};
use super::{
    context::SessionContext,
    document::Document,
    error::CommandResult,
    notices::Topic,
    replay_check::ReplayCheck,
    resimulation::Resimulation,
    transport::{Transport, TransportCommand},
};
use crate::{
    recovery::RecoveryDir,
    watch::{FileFollower, FileWatcher},
};

/// Where a run came from.
#[derive(Default)]
pub enum RunOrigin {
    #[default]
    Nowhere,
    /// Save writes to this file.
    Recording {
        path: PathBuf,
        /// As it was last read or written by this window.
        version: Option<FileVersion>,
    },
    /// The window takes this folder over when it takes the session.
    Recovery(RecoveryDir),
    Scenario(FileWatcher),
}

#[derive(Default)]
pub struct RunFile {
    pub origin: RunOrigin,
    /// The last file that was read or saved. A recovery file starts as a copy of it.
    pub saved: Option<SavedFile>,
    /// Unlike the origin, this may be a log, or be read only in part.
    read_from: Option<PathBuf>,
    loading: Option<Loading>,
    awaited: Option<AwaitedStep>,
    following: Option<Following>,
}

impl RunFile {
    pub fn recording_path(&self) -> Option<&Path> {
        match &self.origin {
            RunOrigin::Recording { path, .. } => Some(path),
            _ => None,
        }
    }

    /// The recording or log that holds the run.
    pub fn path(&self) -> Option<&Path> {
        self.recording_path().or(self.read_from.as_deref())
    }

    pub fn scenario_path(&self) -> Option<&Path> {
        match &self.origin {
            RunOrigin::Scenario(watcher) => Some(watcher.path()),
            _ => None,
        }
    }

    /// Whether `path` is the run's own file, and something else has written to it since.
    pub fn has_changed_on_disk(&self, path: &Path) -> bool {
        let RunOrigin::Recording { path: own, version } = &self.origin else { return false };
        let [now, own] = [path, own].map(|path| FileVersion::of(path).ok());
        now.is_some() && now == own && now != *version
    }

    pub fn note_saved(&mut self, file: SavedFile) {
        self.origin = RunOrigin::Recording { path: file.path.clone(), version: Some(file.version) };
        self.saved = Some(file);
    }

    pub fn is_following(&self) -> bool {
        self.following.is_some()
    }

    pub fn is_awaiting_step(&self) -> bool {
        self.awaited.is_some()
    }

    /// Whether the file is still being read, and its index says that it has `step`.
    pub fn is_indexed(&mut self, step: u64) -> bool {
        self.loading.as_mut().and_then(Loading::index).is_some_and(|index| step <= index.steps)
    }

    /// Passes `command` on, unless it goes to a step that has not been read yet. Then it awaits that.
    pub fn apply_transport(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        command: TransportCommand,
    ) -> CommandResult {
        use TransportCommand::*;
        let Some(loading) = &mut self.loading else { return transport.apply(cx, command) };
        let step = match (&command, self.awaited.as_ref().map(|it| it.step)) {
            (&ToStep(step), _) => step,
            (ToEnd, _) => u64::MAX,
            (Step(way) | Frame(way), Some(step)) if *way == Direction::Back => step - 1,
            (Step(_) | Frame(_), Some(step)) => step.saturating_add(1),
            (TogglePlay | ToggleReverse, Some(_)) => return cx.document.must_be_loaded(),
            _ => {
                self.awaited.take_if(|_| matches!(command, ToStart | Seek(_)));
                return transport.apply(cx, command);
            }
        };
        if step <= cx.document.lanes().steps() {
            self.awaited = None;
            return transport.apply(cx, ToStep(step));
        }
        transport.pause();
        self.awaited = Some(AwaitedStep::show(cx, loading.index(), step));
        Ok(())
    }

    /// Moves the cursor to the awaited step, once that has been read or no more will be.
    pub fn poll_awaited(&mut self, document: &mut Document, transport: &mut Transport) {
        self.awaited.take_if(|it| it.cursor != document.cursor && document.is_loading);
        let is_over =
            |it: &mut AwaitedStep| it.step <= document.lanes().steps() || !document.is_loading;
        if let Some(AwaitedStep { step, .. }) = self.awaited.take_if(is_over) {
            transport.seek_step(document, step);
        }
    }

    /// Shows what `loading` has read. If that is not the whole file, the rest follows in later polls.
    pub fn take_loaded(
        &mut self,
        cx: &mut SessionContext,
        check: &mut ReplayCheck,
        loading: Loading,
        loaded: Loaded,
    ) {
        self.read_from = Some(loading.path.clone());
        let (document, run) = (&mut cx.document, loaded.run().clone());
        if run.branch().continues(document.branch()) {
            document.run = run;
        } else {
            document.change_branch(|old| *old = run);
        }
        document.is_loading = matches!(loaded, Loaded::Part(_));
        let Loaded::Whole(opened) = loaded else {
            return self.loading = Some(loading);
        };
        let OpenedRecording { warning, notes, rest, file, .. } = *opened;
        // A recording that is followed may yet be finished, but a log's lost lines stay lost.
        cx.damage = warning.clone().filter(|_| !matches!(rest, Some(FileTail::Recording(_))));
        let remarks = Vec::from_iter(cx.damage.clone().into_iter().chain(notes)).join("; ");
        if !remarks.is_empty() {
            cx.notices
                .raise(Topic::DamagedFile, FileError::new(&loading.path, remarks).to_string());
        }
        self.saved = file;
        match (rest, warning) {
            (Some(tail), _) => {
                let follower = FileFollower::follow(&loading.path, tail, cx.jobs.wake.clone());
                self.following = Some(Following::new(follower, document.branch()));
                document.move_to_end();
            }
            // It gets no origin, since saving over the file would discard the unread part.
            (None, Some(_)) => {}
            // Nor does a log, which a save would replace with a recording.
            (None, None) if loading.path.is_file() && !is_recording(&loading.path) => {}
            (None, None) => {
                let version = self.saved.as_ref().map(|file| file.version);
                self.origin = RunOrigin::Recording { path: loading.path, version };
            }
        }
        check.start(cx);
    }

    pub fn poll_loading(
        &mut self,
        cx: &mut SessionContext,
        check: &mut ReplayCheck,
        wait: Duration,
    ) -> CommandResult {
        let Some(mut loading) = self.loading.take() else { return Ok(()) };
        match loading.poll(wait) {
            Ok(None) => self.loading = Some(loading),
            Ok(Some(loaded)) => self.take_loaded(cx, check, loading, loaded),
            // What was read stays, with no origin, so that a save cannot cut the file short.
            Err(error) => {
                let document = &mut cx.document;
                let (steps, title) = (grouped(document.lanes().last_number()), &document.title);
                cx.notices.say(format!("Stopped reading {title} at step {steps}."));
                (document.title, document.is_loading) = (format!("The start of {title}"), false);
                return Err(error);
            }
        }
        Ok(())
    }

    pub fn poll_following(
        &mut self,
        cx: &mut SessionContext,
        check: &mut ReplayCheck,
    ) -> CommandResult {
        let Some(mut following) = self.following.take() else { return Ok(()) };
        match following.poll(cx)? {
            Followed::StillGrowing => self.following = Some(following),
            Followed::Detached => {}
            Followed::Finished(path) => {
                if matches!(self.origin, RunOrigin::Nowhere) {
                    self.origin =
                        RunOrigin::Recording { version: FileVersion::of(&path).ok(), path };
                }
                check.start(cx);
            }
        }
        Ok(())
    }

    pub fn poll_scenario(
        &mut self,
        cx: &mut SessionContext,
        resimulation: &mut Resimulation,
    ) -> CommandResult {
        match &mut self.origin {
            RunOrigin::Scenario(watcher) => scenario::poll(watcher, cx, resimulation),
            _ => Ok(()),
        }
    }
}
