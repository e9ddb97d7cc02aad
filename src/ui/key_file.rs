//! A key map in a file, read again whenever it is saved.

use std::path::Path;

use tickscope_format::files::{atomic, error::FileError};
use tickscope_run::{file_kind::file_title, source::CannotSimulate, text::read_ron};

use super::{
    command::KeyMapCommand,
    controls::{Controls, KeyMap},
};
use crate::{
    session::{CommandResult, Notices, SessionContext, Topic},
    watch::FileWatcher,
};

pub struct KeyFile {
    /// Why the last save is not in force.
    pub error: Option<FileError>,
    watcher: FileWatcher,
    /// The file stays in force for every run of this game.
    game: String,
    last_good_text: String,
}

impl KeyFile {
    pub fn open(
        cx: &mut SessionContext,
        controls: &mut Controls,
        command: KeyMapCommand,
    ) -> CommandResult<Self> {
        if cx.is_external() {
            return Err("This game takes its keys in its own window, so it has no key map.".into());
        }
        if let Err(CannotSimulate::NoGame(why)) = cx.sources.game() {
            return Err(format!("Keys need a game to play, and {why}.").into());
        }
        let (KeyMapCommand::Watch(path) | KeyMapCommand::WriteTo(path)) = &command;
        if matches!(command, KeyMapCommand::WriteTo(_)) {
            let text = controls.map.to_ron(&controls.game);
            atomic::replace(path, |file| file.write_all(text.as_bytes()))?;
        }
        // Watch before reading, so that no save is missed between the two.
        let (watcher, text) = (cx.watch(path)?, read_ron(path));
        if let (Err(error), false) = (&text, path.is_file()) {
            return Err(error.clone().into());
        }
        let game = cx.document.game().name.clone();
        let mut file = Self { error: None, watcher, game, last_good_text: String::new() };
        file.take(text, controls, &mut cx.notices);
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        self.watcher.path()
    }

    pub fn poll(&mut self, controls: &mut Controls, notices: &mut Notices) {
        if let Some(text) = self.watcher.poll() {
            self.take(text, controls, notices);
        }
    }

    /// A bad save changes no key. Its error shows until the file is fixed.
    fn take(
        &mut self,
        text: Result<String, FileError>,
        controls: &mut Controls,
        notices: &mut Notices,
    ) {
        let (path, game) = (self.watcher.path(), controls.game.clone());
        let taken = text.and_then(|text| {
            let map = KeyMap::parse(&text, &game).map_err(|error| FileError::new(path, error))?;
            notices.say(format!("The game's keys are those of {}.", file_title(path)));
            let pointer = controls.pointer;
            (*controls, self.last_good_text) = (Controls::new(map, &game), text);
            controls.pointer = pointer;
            Ok(())
        });
        self.error = taken.err();
        self.update_banner(notices);
    }

    fn update_banner(&self, notices: &mut Notices) {
        match &self.error {
            Some(error) => {
                notices.raise(Topic::KeyFile, format!("{error}\nThe last good keys stay in force."))
            }
            None => notices.clear(Topic::KeyFile),
        }
    }
}

/// The controls for a new session: those of `file` if it is for this game, or else the game's own.
pub fn controls_for(cx: &mut SessionContext, file: &mut Option<KeyFile>) -> Controls {
    let info = &cx.document.branch().info;
    let host = cx.sources.game().ok().filter(|_| !info.is_external()).map(|game| &game.host);
    // Actions and axes that this build has added can be played too.
    let host = host.map(|host| host.extended());
    let game = host.as_ref().map_or(info, |host| &host.info);
    file.take_if(|file| file.game != game.name || host.is_none());
    let (built_in, problems) = host.as_ref().map(KeyMap::built_in).unwrap_or_default();
    if !problems.is_empty() {
        cx.notices.raise(Topic::Keys, problems.join("\n"));
    }
    file.iter().for_each(|file| file.update_banner(&mut cx.notices));
    let from_file = file.as_ref().and_then(|file| KeyMap::parse(&file.last_good_text, game).ok());
    Controls::new(from_file.unwrap_or(built_in), game)
}
