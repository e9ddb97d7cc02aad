//! The ways to start a session: a new run, a recording, a scenario or a recovered run.

use std::{path::Path, time::Duration};

use tickscope_analysis::{scenario::Scenario, story::EdgeRef};
use tickscope_external::{
    ExternalGame, GameCommand,
    link::{Connection, Update},
};
use tickscope_format::{files::error::FileError, words::grouped};
use tickscope_run::{
    branch::Branch,
    cursor::Cursor,
    file_kind::file_title,
    host::Host,
    job::{Progress, Wake},
    logs::LogOptions,
    recording,
    replay::{Halt, Replayer},
    run::Run,
    source::Sources,
};

use super::{
    config::ConfigCommand,
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    file::{Loading, RunOrigin},
    jobs::Jobs,
    link::LinkedGame,
    notices::Topic,
    parts::Session,
};
use crate::recovery::UnsavedRun;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct SessionFactory {
    pub hosts: Vec<Host>,
    pub keyframe_bytes: usize,
    pub wake: Wake,
    pub log_options: LogOptions,
}

impl SessionFactory {
    /// A run at step 0.
    pub fn fresh(&self, host: &Host, config: &str, seed: u64) -> CommandResult<Session> {
        let mut replayer = Replayer::new(host.clone(), seed, self.keyframe_bytes);
        let run = Run::new(seed, replayer.begin(config.into())?);
        let mut session = assemble(run, host.info.name.clone(), replayer.into(), self.jobs());
        session.transport.continues_live = true;
        Ok(session)
    }

    /// A run of an external game at step 0. This waits for its processes.
    pub fn external(
        &self,
        command: GameCommand,
        config: &str,
        seed: u64,
    ) -> CommandResult<Session> {
        let game = ExternalGame::open(command).map_err(SessionError::cannot_start)?;
        let mut session =
            self.fresh(&game.host(), config, seed).map_err(SessionError::cannot_start)?;
        session.adopt_game(game).map(|()| session)
    }

    /// As `scenario_file`, for an external game.
    pub fn external_scenario(
        &self,
        path: &Path,
        text: &str,
        command: GameCommand,
        progress: &Progress,
    ) -> CommandResult<Session> {
        let game = ExternalGame::open(command).map_err(SessionError::cannot_start)?;
        let mut session = self.scenario_file(path, text, &game.host(), progress)?;
        session.adopt_game(game).map(|()| session)
    }

    /// A new run with the game, config, seed and way of playing of `old`.
    pub fn restart(&self, old: &Session) -> CommandResult<Session> {
        let host = Host::named(&self.hosts, &old.game().name)?;
        let mut session = self.fresh(host, old.config.text(), old.run.seed)?;
        session.transport.schedule.clone_from(&old.transport.schedule);
        session.transport.clock = old.transport.clock;
        session.transport.pilot_plays &= old.transport.pilot_plays;
        if let Some(path) = old.config.path() {
            session.apply(ConfigCommand::Watch(path.to_owned()))?;
        }
        Ok(session)
    }

    /// A run that was played before. It is checked against this build in the background.
    pub fn resume(&self, run: Run, title: String) -> Session {
        let mut session = self.unchecked(run, title);
        session.replay_check.start(&session.context);
        session
    }

    pub fn unchecked(&self, run: Run, title: String) -> Session {
        let sources = self.sources_of(&run);
        assemble(run, title, sources, self.jobs())
    }

    /// A run that grows as a linked game plays. `first` is the connection's first update.
    pub fn linked(&self, connection: Connection, first: Update) -> CommandResult<Session> {
        let game = LinkedGame::start(connection, first, None)?;
        let title = game.branch().info.name.clone();
        let mut session = self.unchecked(Run::new(game.seed(), game.branch().clone()), title);
        session.begin_link(game);
        Ok(session)
    }

    pub fn sources_of(&self, run: &Run) -> Sources {
        Sources::new(&self.hosts, run.seed, run.branch(), self.keyframe_bytes)
    }

    /// Returns as soon as there is something to show. A long file goes on loading after that.
    pub fn recording(&self, path: &Path, progress: &Progress) -> CommandResult<Session> {
        self.load(|jobs| Loading::start(path, self.log_options.clone(), jobs), progress)
    }

    pub fn load(
        &self,
        start: impl FnOnce(&Jobs) -> Loading,
        progress: &Progress,
    ) -> CommandResult<Session> {
        let jobs = self.jobs();
        let mut loading = start(&jobs);
        let loaded = loop {
            progress.check().map_err(Halt::from)?;
            if let Some(loaded) = loading.poll(POLL_INTERVAL)? {
                break loaded;
            }
        };
        let (run, title) = (loaded.run(), file_title(&loading.path));
        let mut session = assemble(run.clone(), title, self.sources_of(run), jobs);
        session.context.log_options = self.log_options.clone();
        session.file.take_loaded(&mut session.context, &mut session.replay_check, loading, loaded);
        Ok(session)
    }

    /// Takes over the unsaved run of a window that has ended.
    pub fn recovered(
        &self,
        unsaved: &UnsavedRun,
        progress: &Progress,
    ) -> Result<Session, FileError> {
        let folder = unsaved.claim()?;
        let recording::OpenedRecording { run, file, .. } =
            recording::open(&folder.run_path(), progress)?;
        let title = Some(&unsaved.label.title).filter(|title| !title.is_empty());
        let title = title.unwrap_or(&run.branch().info.name).clone();
        let mut session = self.resume(run, title);
        (session.file.origin, session.file.saved) = (RunOrigin::Recovery(folder), file);
        let SessionContext { document, notices, .. } = &mut session.context;
        document.is_unsaved = true;
        document.move_to_end();
        // The label is written after the steps, so it has more of them only if the file is damaged.
        if document.run.branches.iter().all(|it| it.branch.lanes.steps() < unsaved.label.steps) {
            let (read, written) = (grouped(document.lanes().steps()), grouped(unsaved.label.steps));
            let text = format!("The recovery file could be read up to step {read} of {written}.");
            notices.raise(Topic::DamagedFile, text);
        }
        Ok(session)
    }

    /// Plays a scenario with the game that it names, or else with `fallback`.
    pub fn scenario(
        &self,
        text: &str,
        fallback: &Host,
        progress: &Progress,
    ) -> CommandResult<Session> {
        let scenario = Scenario::parse(text).map_err(|error| error.to_string())?;
        let host = match &scenario.sim {
            _ if fallback.info.is_external() => fallback,
            None if scenario.external.is_none() => fallback,
            _ => scenario.host_among(&self.hosts)?,
        };
        let (replayer, branch, outcome) =
            scenario.play_anew(host, self.keyframe_bytes, progress)?;

        let cursor = outcome.moment.unwrap_or(Cursor::at_end(&branch));
        let selected = last_press(&branch, cursor.frame);
        let ends_by_pilot =
            branch.frame(branch.lanes.frame_count()).is_none_or(|last| last.by_pilot);
        let title = if scenario.name.is_empty() { &host.info.name } else { &scenario.name };
        let mut session =
            assemble(Run::new(scenario.seed, branch), title.clone(), replayer.into(), self.jobs());
        // Stepping on from a written script must not add the pilot's presses.
        session.transport.pilot_plays &= ends_by_pilot;
        session.transport.continues_live = true;
        let SessionContext { document, notices, .. } = &mut session.context;
        (document.cursor, document.selected) = (cursor, selected);
        document.about = Some(scenario.about.clone()).filter(|about| !about.is_empty());
        let failures: Vec<_> =
            outcome.halt.iter().map(ToString::to_string).chain(outcome.failures).collect();
        if !failures.is_empty() {
            notices.raise(
                Topic::GameStopped,
                format!("The scenario fails at {}", failures.join("; ")),
            );
        }
        Ok(session)
    }

    /// As `scenario`, and plays it again whenever the file is saved.
    pub fn scenario_file(
        &self,
        path: &Path,
        text: &str,
        fallback: &Host,
        progress: &Progress,
    ) -> CommandResult<Session> {
        let in_file = |error: SessionError| FileError::new(path, error.to_string());
        let mut session = self.scenario(text, fallback, progress).map_err(in_file)?;
        let mut watcher = session.context.watch(path)?;
        watcher.note_own_save(text);
        session.file.origin = RunOrigin::Scenario(watcher);
        session.context.document.title = file_title(path);
        Ok(session)
    }

    fn jobs(&self) -> Jobs {
        Jobs::new(self.wake.clone())
    }
}

fn assemble(run: Run, title: String, sources: Sources, jobs: Jobs) -> Session {
    Session::new(SessionContext::new(Document::new(run, title), sources, jobs))
}

/// The last press of any action at or before `frame`.
fn last_press(branch: &Branch, frame: usize) -> Option<EdgeRef> {
    let controls = branch.lanes.edges.keys();
    let presses = controls.filter_map(|&control| EdgeRef::last_press(branch, control, frame));
    presses.max_by_key(|press| press.get(branch).map(|edge| (edge.frame, edge.place)))
}
