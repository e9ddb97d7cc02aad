//! Opening and saving from the window. Both run on workers, and nothing unsaved is dropped unasked.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use egui::{Context, ViewportCommand};

use super::{
    app::App,
    command::{FileCommand, Purpose, UnsavedAnswer},
    compare::CompareCommand,
    controls::KeyMapCommand,
    layout::Workspace,
    session::{ConfigCommand, Handled, RunOrigin, Session},
};
use crate::{
    analysis::telemetry::Telemetry,
    files::kind::file_title,
    files::{atomic, error::FileError, export, kind::FileKind, recording, scenario},
    history::job::{Job, Progress},
    sim::host::Host,
};

/// Small files are done before the next frame is drawn.
const SAME_FRAME_WAIT: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct FileJobs {
    opening: Option<Job<Result<Session, String>>>,
    saving: Option<Job<Result<Saved, FileError>>>,
    /// The save that is going on holds work that is in no other file.
    saves_unsaved_work: bool,
    /// What waits for the run to be saved or given up.
    leaving: Option<Leaving>,
    is_asking: bool,
    may_close: bool,
}

enum Leaving {
    For(Box<Session>),
    Quit,
}

enum Saved {
    Run(PathBuf),
    Other(PathBuf),
}

impl FileJobs {
    pub fn is_asking(&self) -> bool {
        self.is_asking
    }

    pub fn work(&self) -> Option<(&'static str, f32)> {
        let opening = self.opening.as_ref().map(|job| ("Opening", job.fraction()));
        opening.or(self.saving.as_ref().map(|job| ("Saving", job.fraction())))
    }

    pub fn is_saving_unsaved_work(&self) -> bool {
        self.saves_unsaved_work
    }

    /// A save is waited for all the same, since it may be too late to stop.
    pub fn cancel(&mut self) {
        self.opening = None;
        self.saving.iter().for_each(Job::cancel);
    }
}

impl App {
    pub(super) fn file(&mut self, ctx: &Context, command: FileCommand) -> Handled {
        let (factory, game) = (self.factory.clone(), self.session.game().name.clone());
        match command {
            FileCommand::NewRun(game) => {
                let host = &factory.hosts[game];
                let session = factory.fresh(host, host.built_in_config, 0)?;
                self.leave(ctx, Leaving::For(session.into()));
            }
            FileCommand::Restart => {
                let session = self.session.restarted(&factory)?;
                self.leave(ctx, Leaving::For(session.into()));
            }
            FileCommand::Example { game, example } => self.open_with(move |progress| {
                let host = &factory.hosts[game];
                factory.scenario(host.examples[example], host, progress)
            }),
            FileCommand::Ask(purpose) => self.dialogs.ask(purpose, &game, &factory.wake),
            FileCommand::AskTyped(purpose) => self.dialogs.ask_typed(purpose, &game),
            FileCommand::Open(paths) => self.open(paths)?,
            FileCommand::Save => match self.session.recording_path().cloned() {
                Some(path) => self.file(ctx, FileCommand::SaveAs(path))?,
                None => self.file(ctx, FileCommand::Ask(Purpose::SaveRun))?,
            },
            FileCommand::SaveAs(path) => {
                let (mut run, game) = (self.session.run.clone(), self.session.replayer.clone());
                self.save_with(move |progress| {
                    if let Ok(mut game) = game {
                        game.store_last_tree(run.branch_mut(), progress);
                    }
                    recording::save(&run, &path, progress).map(|_| Saved::Run(path))
                })?;
                self.file_jobs.saves_unsaved_work = self.session.is_unsaved;
                // What is played from here on is not in this save.
                self.session.note_saving();
            }
            FileCommand::SaveScenario(path) => {
                let (branch, seed, cursor) =
                    (self.session.branch().clone(), self.session.run.seed, self.session.cursor);
                self.save_with(move |_| {
                    let name = path.file_stem().unwrap_or_default().to_string_lossy();
                    let text = scenario::capture(&branch, seed, cursor, &name)
                        .map_err(|cause| FileError::new(&path, cause))?;
                    atomic::replace(&path, |file| writeln!(file, "{text}"))
                        .map(|()| Saved::Other(path))
                })?;
            }
            FileCommand::ExportChannels(path) => {
                let branch = self.session.branch().clone();
                self.export_with(path, move |path, progress| {
                    export::save_telemetry(&Telemetry::of_branch(game, &branch), path, progress)
                })?;
            }
            FileCommand::Quit => self.leave(ctx, Leaving::Quit),
            FileCommand::Unsaved(answer) => self.answer(ctx, answer)?,
        }
        self.collect_files(ctx, SAME_FRAME_WAIT)
    }

    /// Turns a request to close into the question, if there is anything to lose.
    pub(super) fn guard_closing(&mut self, ctx: &Context) {
        let has_work = self.session.is_unsaved || self.file_jobs.saving.is_some();
        if has_work && !self.file_jobs.may_close && ctx.input(|it| it.viewport().close_requested())
        {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            ctx.send_viewport_cmd(ViewportCommand::Focus);
            self.leave(ctx, Leaving::Quit);
        }
    }

    pub(super) fn poll_files(&mut self, ctx: &Context) -> Handled {
        self.collect_files(ctx, Duration::ZERO)
    }

    fn open(&mut self, paths: Vec<PathBuf>) -> Handled {
        let [path] = paths.as_slice() else {
            let paths: [PathBuf; 2] =
                paths.try_into().map_err(|_| "Open one file, or two to compare.")?;
            return self.compare_runs(CompareCommand::OpenPair(paths));
        };
        let (path, factory) = (path.clone(), self.factory.clone());
        let kind = FileKind::of(&path).map_err(|error| error.to_string())?;
        self.settings.note_file(&path);
        match kind {
            FileKind::Config => {
                self.session.must_be_read()?;
                self.session.tune(ConfigCommand::Watch(path))?;
            }
            FileKind::KeyMap => self.map_keys(KeyMapCommand::Watch(path))?,
            FileKind::Recording if self.workspace == Workspace::Compare => {
                self.compare_runs(CompareCommand::OpenNext(path))?
            }
            FileKind::Table => self.compare_runs(CompareCommand::OpenNext(path))?,
            FileKind::Recording => {
                self.open_with(move |progress| {
                    factory.recording(&path, progress).map_err(|error| error.to_string())
                });
            }
            FileKind::Scenario(text) => {
                let game = self.current_host().clone();
                self.open_with(move |progress| {
                    factory
                        .scenario_file(&path, &text, &game, progress)
                        .map_err(|error| error.to_string())
                });
            }
        }
        Ok(())
    }

    fn current_host(&self) -> &Host {
        let hosts = &self.factory.hosts;
        Host::named(hosts, &self.session.game().name).unwrap_or(&hosts[0])
    }

    pub(super) fn open_with(
        &mut self,
        work: impl FnOnce(&Progress) -> Result<Session, String> + Send + 'static,
    ) {
        self.file_jobs.opening = Some(Job::spawn(&self.factory.wake, work));
    }

    /// Writes a file that is not the run.
    pub(super) fn export_with(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<(), FileError> + Send + 'static,
    ) -> Handled {
        self.save_with(move |progress| write(&path, progress).map(|()| Saved::Other(path)))
    }

    fn save_with(
        &mut self,
        work: impl FnOnce(&Progress) -> Result<Saved, FileError> + Send + 'static,
    ) -> Handled {
        if self.file_jobs.saving.is_some() {
            return Err("The last save is still being written.".into());
        }
        self.file_jobs.saving = Some(Job::spawn(&self.factory.wake, work));
        Ok(())
    }

    fn collect_files(&mut self, ctx: &Context, patience: Duration) -> Handled {
        let was_saving = self.file_jobs.saving.is_some();
        let saved = Job::finish(&mut self.file_jobs.saving, patience);
        if was_saving && self.file_jobs.saving.is_none() {
            let had_unsaved_work = std::mem::take(&mut self.file_jobs.saves_unsaved_work);
            let Some(Ok(saved)) = saved else {
                if had_unsaved_work {
                    self.session.note_unsaved();
                }
                self.file_jobs.leaving = None;
                let cause = saved.and_then(Result::err).map(|error| error.to_string());
                let cause = cause.unwrap_or("writing met a bug in Tickscope".into());
                return Err(format!("Not saved: {cause}"));
            };
            self.note_saved(ctx, saved);
        }
        if let Some(session) = Job::finish(&mut self.file_jobs.opening, patience) {
            self.leave(ctx, Leaving::For(session?.into()));
        }
        Ok(())
    }

    fn note_saved(&mut self, ctx: &Context, saved: Saved) {
        let (Saved::Run(path) | Saved::Other(path)) = &saved;
        self.message = format!("Saved {}.", path.display());
        if let Saved::Run(path) = saved {
            self.name_session_after(&path);
        }
        if let Some(leaving) = self.file_jobs.leaving.take() {
            self.leave(ctx, leaving);
        }
    }

    fn name_session_after(&mut self, path: &Path) {
        self.settings.note_file(path);
        (self.session.title, self.session.source) =
            (file_title(path), RunOrigin::Recording(path.to_owned()));
    }

    fn leave(&mut self, ctx: &Context, leaving: Leaving) {
        if self.session.is_unsaved || self.file_jobs.saving.is_some() {
            // Otherwise it is unsaved again by the time that the save is done.
            self.session.pause();
            (self.file_jobs.leaving, self.file_jobs.is_asking) =
                (Some(leaving), self.file_jobs.saving.is_none());
            return;
        }
        match leaving {
            Leaving::For(session) => self.replace_session(*session),
            Leaving::Quit => {
                self.file_jobs.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    fn answer(&mut self, ctx: &Context, answer: UnsavedAnswer) -> Handled {
        self.file_jobs.is_asking = false;
        match (answer, self.file_jobs.leaving.take()) {
            (UnsavedAnswer::Save, leaving) => {
                self.file_jobs.leaving = leaving;
                self.file(ctx, FileCommand::Save)?;
            }
            (UnsavedAnswer::Discard, Some(leaving)) => {
                self.session.is_unsaved = false;
                self.leave(ctx, leaving);
            }
            (UnsavedAnswer::Discard | UnsavedAnswer::Cancel, _) => {}
        }
        Ok(())
    }
}
