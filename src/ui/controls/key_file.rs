//! A key map in a file, taken again whenever it is saved.

use std::path::{Path, PathBuf};

use super::{Controls, KeyMap};
use crate::{
    files::{atomic, error::FileError, kind::file_title, text::read_ron, watch::FileWatcher},
    sim::host::Host,
    ui::{app::App, session::Handled},
};

#[derive(Clone, Debug, PartialEq)]
pub enum KeyMapCommand {
    Watch(PathBuf),
    /// Writes the keys in use to this file, and watches that.
    WriteTo(PathBuf),
}

pub struct KeyFile {
    watcher: FileWatcher,
    /// The game that it is for. It is kept from run to run of that game.
    game: String,
    /// The last text that was taken.
    good: String,
    /// Why the last save is not in force.
    pub problem: Option<String>,
}

impl App {
    pub(in crate::ui) fn map_keys(&mut self, command: KeyMapCommand) -> Handled {
        if let Err(why) = &self.session.replayer {
            return Err(format!("Keys need a game to play, and {why}."));
        }
        let watched = match command {
            KeyMapCommand::Watch(path) => self.watch_keys(&path),
            KeyMapCommand::WriteTo(path) => {
                let text = self.keyboard.controls.map.to_ron(&self.keyboard.controls.game);
                atomic::replace(&path, |file| file.write_all(text.as_bytes()))
                    .and_then(|()| self.watch_keys(&path))
            }
        };
        watched.map_err(|error| error.to_string())
    }

    /// Gives a new session its keys.
    pub(in crate::ui) fn seat_players(&mut self) -> Handled {
        let info = &self.session.branch().info;
        let host = Host::named(&self.factory.hosts, &info.name).ok();
        let host = host.filter(|_| self.session.replayer.is_ok());
        let game = host.map_or(info, |host| &host.info);
        self.key_file.take_if(|file| file.game != game.name || host.is_none());
        let (map, problems) = host.map(KeyMap::built_in).unwrap_or_default();
        let from_file =
            self.key_file.as_ref().and_then(|file| KeyMap::parse(&file.good, game).ok());
        self.keyboard.controls = Controls::new(from_file.unwrap_or(map), game);
        if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
    }

    pub(in crate::ui) fn poll_keys(&mut self) {
        if let Some(text) = self.key_file.as_mut().and_then(|file| file.watcher.poll()) {
            self.take_keys(text);
        }
    }

    fn watch_keys(&mut self, path: &Path) -> Result<(), FileError> {
        // Watched before it is read, so that no save falls between the two.
        let wake = self.factory.wake.clone();
        let watcher = FileWatcher::new(path, move || wake())?;
        let text = read_ron(path);
        if let (Err(error), false) = (&text, path.is_file()) {
            return Err(error.clone());
        }
        let game = self.session.game().name.clone();
        self.key_file = Some(KeyFile { watcher, game, good: String::new(), problem: None });
        self.take_keys(text);
        Ok(())
    }

    /// A bad save is shown until the file is mended, and changes no key.
    fn take_keys(&mut self, text: Result<String, FileError>) {
        let (Some(file), game) = (&mut self.key_file, &self.keyboard.controls.game.clone()) else {
            return;
        };
        let path = file.watcher.path();
        let parse = |text: String| match KeyMap::parse(&text, game) {
            Ok(map) => Ok((map, text)),
            Err(error) => Err(FileError::new(path, error)),
        };
        match text.and_then(parse) {
            Ok((map, text)) => {
                self.message = format!("The game's keys are those of {}.", file_title(path));
                (file.good, file.problem) = (text, None);
                let pointer = self.keyboard.controls.pointer;
                self.keyboard.controls = Controls { pointer, ..Controls::new(map, game) };
            }
            Err(error) => {
                file.problem = Some(format!("{error}  The last good keys stay in force."))
            }
        }
    }
}
