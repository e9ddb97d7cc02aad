//! Changing the config: from a watched file or from the panel.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Handled, SAME_FRAME_WAIT, Session, editing::Draft, sweeping::Sweeper};
use crate::{
    analysis::sweep::ValueRange,
    files::kind::file_title,
    files::{atomic, error::FileError, text::read_ron, watch::FileWatcher},
    history::{branch::Branch, job::Progress, log::Entry, replay::Halt},
    sim::{config, host::Config},
    words::grouped,
};

#[derive(Clone, Debug, PartialEq)]
pub enum ConfigCommand {
    /// Takes the config from this file, now and whenever it is saved.
    Watch(PathBuf),
    /// Writes the config in use to this file, and watches that.
    WriteTo(PathBuf),
    /// Writes the panel's changes to the watched file.
    Save,
    /// `drag` tells one drag of a number from the next.
    Set {
        path: String,
        value: String,
        drag: Option<u64>,
    },
    Restore(Arc<str>),
    /// Replays the run under each value of a range, or clears the last such results.
    Try(Option<ValueRange>),
    /// Highlights one of them.
    PointAt(Option<usize>),
    SetReload(Reload),
    LetPilotDriveAgain(bool),
}

/// How a new config takes effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reload {
    /// From this step during live play, and otherwise from the start.
    #[default]
    Auto,
    FromStart,
    FromThisStep,
}

pub struct Tuner {
    pub watcher: Option<FileWatcher>,
    /// Why the last config that was offered is not in force.
    pub problem: Option<String>,
    /// The last good text of the file, or the run's first config if there is no file.
    pub saved: Arc<str>,
    pub reload: Reload,
    pub pilot_drives_again: bool,
    /// The config in force, or the one that is being simulated.
    wanted: Arc<str>,
    /// The latest value of a drag, waiting for the result of the one before.
    pub(super) queued: Option<(Config, Draft)>,
}

impl Tuner {
    pub(super) fn new(branch: &Branch) -> Self {
        Self {
            watcher: None,
            problem: None,
            saved: branch.lanes.configs[0].clone(),
            reload: Reload::default(),
            pilot_drives_again: false,
            wanted: branch.lanes.config().clone(),
            queued: None,
        }
    }

    /// What the panel shows.
    pub fn text(&self) -> &Arc<str> {
        self.queued.as_ref().map_or(&self.wanted, |(config, _)| &config.text)
    }

    pub fn path(&self) -> Option<&Path> {
        self.watcher.as_ref().map(FileWatcher::path)
    }

    pub(super) fn follow(&mut self, branch: &Branch) {
        (self.wanted, self.queued) = (branch.lanes.config().clone(), None);
    }
}

impl Session {
    pub fn tune(&mut self, command: ConfigCommand) -> Handled {
        match command {
            ConfigCommand::Watch(path) => {
                self.worker()?;
                // Watched before it is read, so that no save falls between the two.
                let watcher = self.watcher_of(&path)?;
                let text = read_ron(&path);
                if let (Err(error), false) = (&text, path.is_file()) {
                    return Err(error.to_string());
                }
                self.tuner.watcher = Some(watcher);
                self.take_saved(text)?;
            }
            ConfigCommand::WriteTo(path) => {
                let text = self.tuner.text().clone();
                atomic::replace(&path, |file| file.write_all(text.as_bytes()))
                    .map_err(|error| error.to_string())?;
                self.tuner.watcher = Some(self.watcher_of(&path)?);
                (self.tuner.saved, self.tuner.problem) = (text, None);
                self.say(format!(
                    "Wrote {}. Saving it in your editor changes the run.",
                    path.display()
                ));
            }
            ConfigCommand::Save => self.save_config()?,
            ConfigCommand::Set { path, value, drag } => {
                let text = config::set(self.tuner.text(), &path, &value)
                    .map_err(|error| error.to_string())?;
                self.offer(&text, drag.map(Draft::Drag))?;
            }
            ConfigCommand::Restore(text) => self.offer(&text, None)?,
            ConfigCommand::Try(Some(range)) => self.start_sweep(range)?,
            ConfigCommand::Try(None) => self.sweeper = Sweeper::default(),
            ConfigCommand::PointAt(trial) => self.sweeper.pointed = trial,
            ConfigCommand::SetReload(reload) => self.tuner.reload = reload,
            ConfigCommand::LetPilotDriveAgain(again) => self.tuner.pilot_drives_again = again,
        }
        Ok(())
    }

    pub(super) fn poll_config(&mut self) -> Handled {
        if let Some(text) = self.tuner.watcher.as_mut().and_then(FileWatcher::poll) {
            self.take_saved(text)?;
        }
        match self.tuner.queued.take_if(|_| self.edits.job.is_none()) {
            Some((config, draft)) => self.take_config(config, Some(draft)),
            None => Ok(()),
        }
    }

    fn watcher_of(&self, path: &Path) -> Result<FileWatcher, String> {
        let wake = self.wake.clone();
        FileWatcher::new(path, move || wake()).map_err(|error| error.to_string())
    }

    /// Only the values that were edited change, so a save in an editor meanwhile is not undone.
    fn save_config(&mut self) -> Handled {
        let path = self.tuner.path().ok_or("The config is not in a file yet.")?.to_owned();
        let mut text = read_ron(&path).map_err(|error| error.to_string())?;
        for (field, _, value) in config::changed_fields(&self.tuner.saved, self.tuner.text()) {
            text = config::set(&text, &field, &value)
                .map_err(|error| FileError::new(&path, error).to_string())?;
        }
        atomic::replace(&path, |file| file.write_all(text.as_bytes()))
            .map_err(|error| error.to_string())?;
        if let Some(watcher) = &mut self.tuner.watcher {
            watcher.note_own_save(&text);
        }
        self.say(format!("Saved {}.", file_title(&path)));
        self.take_saved(Ok(text))
    }

    /// A bad save is no error of the command: it is shown until the file is mended.
    fn take_saved(&mut self, text: Result<String, FileError>) -> Handled {
        let (host, path) = (self.worker()?.host, self.tuner.path().unwrap_or(Path::new("")));
        match text
            .and_then(|text| host.parse_config(&text).map_err(|error| FileError::new(path, error)))
        {
            Ok(config) => {
                self.tuner.saved = config.text.clone();
                self.take_config(config, None)
            }
            Err(error) => {
                self.tuner.problem = Some(error.to_string());
                Ok(())
            }
        }
    }

    fn offer(&mut self, text: &str, draft: Option<Draft>) -> Handled {
        match (self.worker()?.host.parse_config(text), draft) {
            (Err(error), _) => self.tuner.problem = Some(error.to_string()),
            // Cancelling at each move of the mouse would show no result until it stopped.
            (Ok(config), Some(draft)) if self.edits.job.is_some() => {
                self.tuner.queued = Some((config, draft))
            }
            (Ok(config), _) => self.take_config(config, draft)?,
        }
        Ok(())
    }

    fn take_config(&mut self, config: Config, draft: Option<Draft>) -> Handled {
        (self.tuner.problem, self.tuner.queued) = (None, None);
        if config::changed_fields(&self.tuner.wanted, &config.text).is_empty() {
            self.tuner.wanted = config.text;
            return Ok(());
        }
        if self.branch().log.is_empty() {
            *self.run.branch_mut() =
                self.worker()?.begin(config.text).map_err(|halt| halt.to_string())?;
            self.tuner.follow(self.run.branch());
            return Ok(());
        }
        let from_this_step = match self.tuner.reload {
            Reload::Auto => self.is_live(),
            Reload::FromStart => false,
            Reload::FromThisStep => true,
        };
        if from_this_step && self.can_reconfigure(&config)? {
            self.apply_from_this_step(config.text)
        } else {
            self.replay_from_start(config.text, draft)
        }
    }

    fn can_reconfigure(&mut self, config: &Config) -> Result<bool, String> {
        self.must_have_arrived()?;
        let exec = self.cursor.exec;
        let (replayer, branch) = self.game_and_branch()?;
        let state = replayer.state_at(&branch.lanes, exec, &Progress::default());
        let state = state.map_err(|halt| halt.to_string())?;
        // A config that makes the game panic goes into the log, where the next step meets it.
        Ok(state.try_clone().and_then(|mut trial| trial.reconfigure(config)).unwrap_or(true))
    }

    fn apply_from_this_step(&mut self, text: Arc<str>) -> Handled {
        self.take_over()?;
        let change = describe_change(self.lanes().config(), &text);
        self.run.branch_mut().push(Entry::Config(text)).map_err(|limit| limit.to_string())?;
        self.note_play();
        self.tuner.follow(self.run.branch());
        self.say(format!("{change}, from step {} on.", grouped(self.step() + 1)));
        Ok(())
    }

    fn replay_from_start(&mut self, text: Arc<str>, draft: Option<Draft>) -> Handled {
        let before = match &self.baseline {
            Some(baseline) if self.edits.continues(draft) => &baseline.branch,
            _ => self.branch(),
        };
        let name = describe_change(before.lanes.config(), &text);
        let pilot_again = self.tuner.pilot_drives_again;
        self.say(format!("{name}, replayed from the start."));
        self.tuner.wanted = text.clone();
        self.rework(name, draft, move |replayer, old, progress| {
            let stops = |halt: Halt| format!("Under the new config, the run stops at {halt}");
            let (branch, halt) =
                replayer.replay_under(old, text, pilot_again, progress).map_err(stops)?;
            Ok((branch, halt.map(stops)))
        })?;
        self.poll_rework(SAME_FRAME_WAIT)
    }
}

/// `jump.height 3 → 3.5`, for the first few fields that differ.
pub fn describe_change(old: &str, new: &str) -> String {
    const MAX_NAMED: usize = 2;
    let changes = config::changed_fields(old, new);
    let named =
        changes.iter().take(MAX_NAMED).map(|(path, old, new)| format!("{path} {old} → {new}"));
    let named = named.collect::<Vec<_>>().join(", ");
    match changes.len() {
        0 => "The same config".into(),
        1..=MAX_NAMED => named,
        count => format!("{named} and {} more", count - MAX_NAMED),
    }
}
