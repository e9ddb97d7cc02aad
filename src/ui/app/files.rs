//! Opening and saving from the window. Both run on workers, and no work is dropped without asking.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

use egui::{Context, ViewportCommand};
use tickscope_analysis::scenario::{self, Scenario};
use tickscope_external::GameCommand;
use tickscope_format::files::{atomic, error::FileError};
use tickscope_laps::{export, step_table::is_step_table};
use tickscope_run::{
    file_kind::{FileKind, file_title},
    host::Host,
    job::Progress,
    recording::{self, SavedFile},
};

use super::App;
use crate::{
    session::{
        CommandResult, ConfigCommand, GAME_NOT_CHOSEN, Lobby, Session, SessionError, Topic,
        compare::CompareCommand, jobs::JobSlot,
    },
    ui::{
        clip::Clip,
        command::{FileCommand, KeyMapCommand, Purpose, RecoveryCommand, UnsavedAnswer},
        context::NO_LOOP,
        layout::Workspace,
        test_form::TestForm,
    },
};

/// A small file is done within this time, and so shows in the same frame.
const SMALL_FILE_WAIT: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct FileJobs {
    pub question: Option<Question>,
    /// The save in progress holds work that is in no other file.
    pub saves_unsaved_work: bool,
    opening: JobSlot<CommandResult<Session>>,
    saving: JobSlot<Result<Saved, FileError>>,
    /// What happens once the run has been saved or given up.
    after_save: Option<Exit>,
    may_close: bool,
}

pub enum Question {
    SaveFirst,
    /// The run's file has changed since it was read.
    Overwrite(PathBuf),
}

/// A way to leave the open run.
pub(super) enum Exit {
    Open(Box<Session>),
    Quit,
}

enum Saved {
    Run(Box<SavedFile>),
    Test(PathBuf),
    Other(PathBuf),
}

impl App {
    pub(super) fn file(&mut self, ctx: &Context, command: FileCommand) -> CommandResult {
        let (factory, game) = (self.factory.clone(), self.session.game().name.clone());
        self.file_jobs.question = None;
        match command {
            FileCommand::NewRun(game) => {
                let host = &factory.hosts[game];
                self.leave_run(
                    ctx,
                    Exit::Open(factory.fresh(host, host.built_in_config, 0)?.into()),
                );
            }
            FileCommand::Restart if self.session.context.is_external() => {
                let command = self.session.context.external.opening.command.clone();
                let run = (self.session.config.text().clone(), self.session.run.seed);
                self.open_game(command.ok_or(GAME_NOT_CHOSEN)?, Some(run));
            }
            FileCommand::Restart => {
                self.leave_run(ctx, Exit::Open(factory.restart(&self.session)?.into()))
            }
            FileCommand::OpenGame(command) => {
                if GameCommand::is_game(&command.path) {
                    self.settings.note_file(&command.path);
                }
                self.open_game(command, None)
            }
            FileCommand::FoundGame(path) => {
                self.game_form = self.game_form.with(&self.command_for(&path))
            }
            FileCommand::LinkOfferedGame => self.lobby.iter_mut().for_each(Lobby::accept_offer),
            FileCommand::Example { game, example } => self.open_with(move |progress| {
                let host = &factory.hosts[game];
                factory.scenario(host.examples[example], host, progress)
            }),
            FileCommand::Ask(purpose) => self.dialogs.ask(purpose, &game, &self.jobs),
            FileCommand::AskTyped(purpose) => self.dialogs.ask_typed(purpose, &game),
            FileCommand::Open(paths) => self.open(paths)?,
            FileCommand::Save => match self.session.file.recording_path() {
                Some(path) => self.file(ctx, FileCommand::SaveAs(path.to_owned()))?,
                None => self.file(ctx, FileCommand::Ask(Purpose::SaveRun))?,
            },
            FileCommand::SaveAs(path) if self.session.file.has_changed_on_disk(&path) => {
                self.file_jobs.question = Some(Question::Overwrite(path));
            }
            FileCommand::SaveAs(path) | FileCommand::Overwrite(path) => self.save_run(path)?,
            FileCommand::SaveScenario(path) => {
                let form = self.test_form.take().unwrap_or_else(|| TestForm::new(&self.session));
                let (seed, chosen, TestForm { branch, cursor, config, .. }) =
                    (self.session.run.seed, form.chosen(), form);
                self.save_test(path, move |name| {
                    scenario::write_expecting(&branch, seed, cursor, name, &chosen, config)
                })?;
            }
            FileCommand::SaveShrunk(path) => {
                let found = self.session.hunting.found().ok_or("Nothing has been found yet.")?;
                let text = found.scenario.clone();
                self.save_test(path, |_| Ok(text))?;
            }
            FileCommand::ExportChannels(path) => {
                let branch = self.session.branch().clone();
                self.export_with(path, move |path, progress| {
                    export::save_run(&branch, Vec::new(), path, progress).map(drop)
                })?;
            }
            FileCommand::ExportScene(path) => {
                let (clip, cursor) = (Clip::of(&self.session, &self.settings), self.session.cursor);
                self.export_with(path, move |path, done| clip.save_png(cursor.exec, path, done))?;
            }
            FileCommand::ExportGif(path) => {
                let (clip, steps) = (Clip::of(&self.session, &self.settings), self.looped_steps()?);
                self.export_with(path, move |path, progress| clip.save_gif(steps, path, progress))?;
            }
            FileCommand::ExportSlice(path) => {
                let (run, steps) = (self.session.run.clone(), self.looped_steps()?);
                let mut sources = self.session.context.sources.clone();
                self.export_with(path, move |path, progress| {
                    let packed = recording::pack(&run, &mut sources, steps, &progress.part(0, 2));
                    let packed = packed.map_err(|cause| FileError::new(path, cause))?;
                    recording::save(&packed, path, &progress.part(1, 2)).map(drop)
                })?;
            }
            FileCommand::Quit => self.leave_run(ctx, Exit::Quit),
            FileCommand::Unsaved(UnsavedAnswer::Save) => self.file(ctx, FileCommand::Save)?,
            FileCommand::Unsaved(UnsavedAnswer::Discard) => {
                if let Some(exit) = self.file_jobs.after_save.take() {
                    self.session.context.document.is_unsaved = false;
                    self.leave_run(ctx, exit);
                }
            }
            FileCommand::Unsaved(UnsavedAnswer::Cancel) => self.file_jobs.after_save = None,
        }
        self.poll_files(ctx, SMALL_FILE_WAIT)
    }

    pub(super) fn recover(&mut self, command: RecoveryCommand) -> CommandResult {
        if let Some(run) = self.recovery.apply(command, &mut self.session.context.notices)? {
            let factory = self.factory.clone();
            self.open_with(move |progress| {
                Ok(factory
                    .recovered(&run, progress)
                    .map_err(|error| format!("Not restored: {error}"))?)
            });
        }
        Ok(())
    }

    /// Turns a request to close into a question, if there is anything to lose.
    pub(super) fn ask_before_closing(&mut self, ctx: &Context) {
        if self.has_unsaved_work()
            && !self.file_jobs.may_close
            && ctx.input(|it| it.viewport().close_requested())
        {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            ctx.send_viewport_cmd(ViewportCommand::Focus);
            self.leave_run(ctx, Exit::Quit);
        }
    }

    pub(super) fn poll_files(&mut self, ctx: &Context, wait: Duration) -> CommandResult {
        let saved = self.file_jobs.saving.poll_even_if_cancelled(wait).map_err(SessionError::from);
        match saved.and_then(|saved| Ok(saved.transpose()?)) {
            Ok(None) => {}
            Ok(Some(saved)) => self.note_saved(ctx, saved),
            Err(error) => {
                if std::mem::take(&mut self.file_jobs.saves_unsaved_work) {
                    self.session.context.document.note_unsaved();
                }
                self.file_jobs.after_save = None;
                return Err(format!("Not saved: {error}").into());
            }
        }
        if let Some(session) = self.file_jobs.opening.poll(wait)? {
            self.leave_run(ctx, Exit::Open(session?.into()));
        }
        Ok(())
    }

    pub(in crate::ui) fn open_with(
        &mut self,
        work: impl FnOnce(&Progress) -> CommandResult<Session> + Send + 'static,
    ) {
        self.file_jobs.opening.start(&self.jobs, "Opening", work);
    }

    /// Writes a file other than the run.
    pub(super) fn export_with(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<(), FileError> + Send + 'static,
    ) -> CommandResult {
        self.save_with(move |progress| write(&path, progress).map(|()| Saved::Other(path)))
    }

    /// `text` is given the test's name.
    fn save_test(
        &mut self,
        path: PathBuf,
        text: impl FnOnce(&str) -> Result<String, String> + Send + 'static,
    ) -> CommandResult {
        self.save_with(move |_| {
            let text = text(&path.file_stem().unwrap_or_default().to_string_lossy());
            let text = text.map_err(|cause| FileError::new(&path, cause))?;
            // A game's first test has no folder yet. If that cannot be made, the save says why.
            _ = path.parent().map(std::fs::create_dir_all);
            atomic::replace(&path, |file| writeln!(file, "{text}")).map(|()| Saved::Test(path))
        })
    }

    fn open(&mut self, paths: Vec<PathBuf>) -> CommandResult {
        let [path] = paths.as_slice() else {
            let (pair, others) =
                paths.split_first_chunk().ok_or("Open one file, or several to compare.")?;
            self.compare_runs(CompareCommand::OpenPair(pair.clone()))?;
            let mut overlays = others.iter().cloned().map(CompareCommand::OpenOverlay);
            return overlays.try_for_each(|command| self.compare_runs(command));
        };
        if GameCommand::is_game(path) {
            self.settings.note_file(path);
            self.open_game(self.command_for(path), None);
            return Ok(());
        }
        let (path, factory, kind) = (path.clone(), self.factory.clone(), FileKind::of(path)?);
        self.settings.note_file(&path);
        let kind = match kind {
            FileKind::Table if is_step_table(&path) => FileKind::Recording,
            other => other,
        };
        match kind {
            FileKind::Config => {
                self.session.must_be_loaded()?;
                self.session.apply(ConfigCommand::Watch(path))?;
            }
            FileKind::KeyMap => self.open_key_file(KeyMapCommand::Watch(path))?,
            FileKind::Recording if self.workspace != Workspace::Compare => {
                self.open_with(move |progress| factory.recording(&path, progress));
            }
            FileKind::Recording | FileKind::Table => {
                self.compare_runs(CompareCommand::OpenNext(path))?
            }
            FileKind::Scenario(text) if let Some(game) = self.external_game_of(&text) => {
                self.open_with(move |progress| {
                    factory.external_scenario(&path, &text, game, progress)
                });
            }
            FileKind::Scenario(text) => {
                let hosts = &self.factory.hosts;
                let game =
                    Host::named(hosts, &self.session.game().name).unwrap_or(&hosts[0]).clone();
                self.open_with(move |progress| {
                    factory.scenario_file(&path, &text, &game, progress)
                });
            }
        }
        Ok(())
    }

    /// The game that the person chose for runs of that name, or else the open run's.
    fn external_game_of(&self, text: &str) -> Option<GameCommand> {
        let Scenario { sim, external, .. } = Scenario::parse(text).ok()?;
        let own = self.session.context.external.opening.command.as_ref();
        match sim {
            Some(name) if external.is_none() && Host::named(&self.factory.hosts, &name).is_ok() => {
                None
            }
            name => name.and_then(|name| self.settings.games.get(&name)).or(own).cloned(),
        }
    }

    /// The branch may have become shorter since the loop was set.
    fn looped_steps(&self) -> CommandResult<RangeInclusive<u64>> {
        let (steps, last) =
            (self.session.transport.looped.as_ref().ok_or(NO_LOOP)?, self.session.lanes().steps());
        Ok(last.min(*steps.start())..=last.min(*steps.end()))
    }

    fn save_run(&mut self, path: PathBuf) -> CommandResult {
        let (mut run, mut sources) =
            (self.session.run.clone(), self.session.context.sources.clone());
        self.save_with(move |progress| {
            sources.store_for_saving(run.branch_mut(), &progress.part(0, 2));
            recording::save(&run, &path, &progress.part(1, 2)).map(|file| Saved::Run(file.into()))
        })?;
        self.file_jobs.saves_unsaved_work = self.session.is_unsaved;
        // Whatever is played from now on is not in this save.
        self.session.context.document.note_saving();
        Ok(())
    }

    fn save_with(
        &mut self,
        work: impl FnOnce(&Progress) -> Result<Saved, FileError> + Send + 'static,
    ) -> CommandResult {
        if self.file_jobs.saving.is_running() {
            return Err("The last save is still being written.".into());
        }
        self.file_jobs.saving.start(&self.jobs, "Saving", work);
        Ok(())
    }

    fn note_saved(&mut self, ctx: &Context, saved: Saved) {
        self.file_jobs.saves_unsaved_work = false;
        let path = match saved {
            Saved::Other(path) => path,
            Saved::Test(path) => {
                self.show_test_command(&path);
                path
            }
            Saved::Run(file) => {
                let path = file.path.clone();
                self.settings.note_file(&path);
                self.session.context.document.title = file_title(&path);
                self.session.file.note_saved(*file);
                self.notices().clear(Topic::RecoveryFile);
                path
            }
        };
        self.notices().say(format!("Saved {}.", path.display()));
        if let Some(exit) = self.file_jobs.after_save.take() {
            self.leave_run(ctx, exit);
        }
    }

    fn has_unsaved_work(&self) -> bool {
        self.session.is_unsaved || self.file_jobs.saving.is_running()
    }

    pub(super) fn leave_run(&mut self, ctx: &Context, exit: Exit) {
        match exit {
            _ if self.has_unsaved_work() => {
                // Live play would make it unsaved again before the save is done.
                self.session.transport.pause();
                self.file_jobs.after_save = Some(exit);
                self.file_jobs.question =
                    (!self.file_jobs.saving.is_running()).then_some(Question::SaveFirst);
            }
            Exit::Open(session) => self.replace_session(*session),
            Exit::Quit => {
                self.file_jobs.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }
}
