//! The ways that a session begins.

use std::path::{Path, PathBuf};

use super::{ConfigCommand, Handled, Session};
use crate::{
    analysis::story::EdgeRef,
    files::{
        error::FileError,
        kind::file_title,
        recording,
        recovery::{RecoveryDir, UnsavedRun},
        scenario::{Overrides, Scenario},
        watch::FileWatcher,
    },
    history::{
        cursor::Cursor,
        job::{Progress, Wake},
        replay::Replayer,
        run::Run,
    },
    sim::host::{Host, host_for},
    ui::notice::Notice,
    words::grouped,
};

/// Where a run came from.
pub enum RunOrigin {
    Nowhere,
    Recording(PathBuf),
    /// Only until the window has taken the session, and the locker with it.
    Recovery(RecoveryDir),
    /// Played again whenever it is saved.
    Scenario(FileWatcher),
}

/// What every new session is given.
#[derive(Clone)]
pub struct SessionFactory {
    pub hosts: Vec<Host>,
    pub keyframe_bytes: usize,
    pub wake: Wake,
}

impl SessionFactory {
    /// A run at step 0.
    pub fn fresh(&self, host: &Host, config: &str, seed: u64) -> Result<Session, String> {
        let mut replayer = Replayer::new(host.clone(), seed, self.keyframe_bytes);
        let branch = replayer.begin(config.into()).map_err(|halt| halt.to_string())?;
        let has_pilot = replayer.pilot(&branch).is_ok_and(|held| held.is_some());
        let (run, title) = (Run::new(seed, branch), host.info.name.clone());
        let mut session = Session::new(run, Ok(replayer), title, self.wake.clone());
        (session.deck.has_pilot, session.deck.pilot_plays) = (has_pilot, has_pilot);
        session.deck.goes_on = true;
        Ok(session)
    }

    /// Takes over a run whose window is gone. It is as unsaved as it was there.
    pub fn recovered(&self, left: &UnsavedRun, progress: &Progress) -> Result<Session, FileError> {
        let locker = left.claim()?;
        let recording::OpenedRecording { run, .. } = recording::open(&locker.run_path(), progress)?;
        let title = Some(&left.label.title).filter(|title| !title.is_empty());
        let title = title.unwrap_or(&run.branch().info.name).clone();
        let mut session = self.resume(run, title);
        (session.source, session.is_unsaved) = (RunOrigin::Recovery(locker), true);
        session.cursor = Cursor::at_end(session.branch());
        // The label is written last, so it is never ahead of a file that is whole.
        let steps = session.lanes().steps();
        if session.run.branches.iter().all(|it| it.branch.lanes.steps() < left.label.steps) {
            let (read, written) = (grouped(steps), grouped(left.label.steps));
            let text = format!("The recovery file could be read up to step {read} of {written}.");
            session.notices.push(Notice::error(text));
        }
        Ok(session)
    }

    /// A run that was played before.
    pub fn resume(&self, run: Run, title: String) -> Session {
        let mut session = self.session_of(run, title);
        session.start_check();
        session
    }

    pub fn session_of(&self, run: Run, title: String) -> Session {
        let mut replayer = self.replayer_for(&run);
        let first_state = Cursor::on_step(&run.branch().lanes, 0);
        let start = first_state.branch_so_far(run.branch());
        let has_pilot =
            replayer.as_mut().is_ok_and(|game| matches!(game.pilot(&start), Ok(Some(_))));

        let mut session = Session::new(run, replayer, title, self.wake.clone());
        (session.deck.has_pilot, session.deck.pilot_plays) = (has_pilot, has_pilot);
        session
    }

    /// The run's game, or why this build has none.
    pub fn replayer_for(&self, run: &Run) -> Result<Replayer, String> {
        let host = host_for(&self.hosts, &run.branch().info)?;
        Ok(Replayer::new(host, run.seed, self.keyframe_bytes))
    }

    /// Plays a scenario for the game that it names, or else for `fallback`.
    pub fn scenario(
        &self,
        text: &str,
        fallback: &Host,
        progress: &Progress,
    ) -> Result<Session, String> {
        let scenario = Scenario::parse(text).map_err(|error| error.to_string())?;
        let host = match &scenario.sim {
            Some(name) => Host::named(&self.hosts, name)?,
            None => fallback,
        };
        let config = scenario.config.as_deref().unwrap_or(host.built_in_config);
        host.parse_config(config).map_err(|error| format!("its config: {error}"))?;
        let mut session = self.fresh(host, config, scenario.seed)?;
        session.perform(&scenario, progress)?;
        Ok(session)
    }

    pub fn scenario_file(
        &self,
        path: &Path,
        text: &str,
        fallback: &Host,
        progress: &Progress,
    ) -> Result<Session, FileError> {
        let mut session =
            self.scenario(text, fallback, progress).map_err(|cause| FileError::new(path, cause))?;
        let wake = self.wake.clone();
        let mut watcher = FileWatcher::new(path, move || wake())?;
        watcher.note_own_save(text);
        (session.source, session.title) = (RunOrigin::Scenario(watcher), file_title(path));
        Ok(session)
    }
}

impl Session {
    /// A new run of the same game, with the same config, seed and way of playing.
    pub fn restarted(&self, factory: &SessionFactory) -> Result<Self, String> {
        let host = Host::named(&factory.hosts, &self.game().name)?;
        let mut session = factory.fresh(host, self.tuner.text(), self.run.seed)?;
        session.deck.schedule.clone_from(&self.deck.schedule);
        session.deck.clock = self.deck.clock;
        session.deck.pilot_plays &= self.deck.pilot_plays;
        if let Some(path) = self.tuner.path() {
            session.tune(ConfigCommand::Watch(path.to_owned()))?;
        }
        Ok(session)
    }

    /// Plays `scenario` on the current branch, which is at step 0, and goes to its moment.
    fn perform(&mut self, scenario: &Scenario, progress: &Progress) -> Handled {
        let (replayer, branch) = self.game_and_branch()?;
        let outcome = scenario.play(replayer, branch, Overrides::default(), progress)?;
        self.cursor = outcome.moment.unwrap_or(Cursor::at_end(self.branch()));
        self.deck.clock = self.lanes().clock();
        self.selected = self.latest_press();
        // Stepping on from a hand-written script must add no presses of the pilot's.
        self.deck.pilot_plays &=
            self.branch().frame(self.lanes().frame_count()).is_none_or(|last| last.by_pilot);
        self.about = Some(scenario.about.clone()).filter(|about| !about.is_empty());
        if !scenario.name.is_empty() {
            self.title.clone_from(&scenario.name);
        }
        self.tuner.follow(self.run.branch());
        let problems = outcome.halt.iter().map(ToString::to_string).chain(outcome.failures);
        let problems: Vec<String> = problems.collect();
        if !problems.is_empty() {
            self.notices
                .push(Notice::error(format!("The scenario fails at {}", problems.join("; "))));
        }
        Ok(())
    }

    fn latest_press(&self) -> Option<EdgeRef> {
        let (branch, frame) = (self.branch(), self.cursor.frame);
        let presses = self
            .lanes()
            .edges
            .keys()
            .filter_map(|&control| EdgeRef::last_press(branch, control, frame));
        presses.max_by_key(|press| press.get(branch).map(|edge| (edge.frame, edge.place)))
    }

    /// Plays a saved scenario again as a new branch, beside the old one.
    pub(super) fn poll_scenario(&mut self) -> Handled {
        let RunOrigin::Scenario(watcher) = &mut self.source else { return Ok(()) };
        let Some(text) = watcher.poll() else { return Ok(()) };
        let path = watcher.path().to_owned();
        let failed = |cause: String| FileError::new(&path, cause).to_string();
        let scenario = Scenario::parse(&text.map_err(|error| error.to_string())?);
        let scenario = scenario.map_err(|error| failed(error.to_string()))?;
        if scenario.seed != self.run.seed {
            return Err(failed("its seed has changed, so open it again".into()));
        }
        self.rework("Scenario, saved again".into(), None, move |replayer, _, progress| {
            let config = scenario.config.as_deref().unwrap_or(replayer.host.built_in_config);
            let mut branch = replayer.begin(config.into()).map_err(|halt| halt.to_string())?;
            let outcome = scenario.play(replayer, &mut branch, Overrides::default(), progress);
            let outcome = outcome.map_err(|cause| FileError::new(&path, cause).to_string())?;
            let failure =
                outcome.halt.map(|halt| halt.to_string()).or(outcome.failures.into_iter().next());
            Ok((branch, failure.map(|failure| format!("The scenario fails at {failure}"))))
        })
    }
}
