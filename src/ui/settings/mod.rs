//! What the window remembers from one start to the next.

mod file;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tickscope_external::GameCommand;

#[cfg(test)]
pub use self::file::SETTINGS_KEY;
pub use self::file::SettingsFile;
use super::{layout::Layouts, timeline::Group};
use crate::session::{Place, Reload, SavedRow};

const RECENT_FILES: usize = 10;
const KEPT_PLACES: usize = 100;

/// A field that an older version did not store takes its default.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub layouts: Layouts,
    pub is_dark: bool,
    pub blends: bool,
    pub shows_trails: bool,
    pub follows_selection: bool,
    /// The names of the games whose dots are drawn with y the other way.
    pub flipped_games: BTreeSet<String>,
    /// For a game with pictures. Otherwise the ghost's is beside the run's.
    pub is_ghost_over: bool,
    pub shows_outlines: bool,
    /// The timeline's plots, by the name of the game.
    pub rows: BTreeMap<String, Vec<SavedRow>>,
    pub folded_groups: BTreeSet<Group>,
    pub reload: Reload,
    /// The unit that compared channels are shown in, by their own.
    pub units: BTreeMap<String, String>,
    /// Newest first.
    #[serde(serialize_with = "only_unicode")]
    pub recent_files: Vec<PathBuf>,
    /// How the person last started each external game, by its name.
    pub games: BTreeMap<String, GameCommand>,
    /// The text of each watch, by the name of the game.
    watches: BTreeMap<String, Vec<String>>,
    /// Each with its file, newest first.
    places: Vec<(PathBuf, KeptPlace)>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KeptPlace {
    /// The name of the run's game.
    pub game: String,
    /// How the person started that. Two games may have one name.
    pub command: Option<GameCommand>,
    pub place: Place,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layouts: Layouts::default(),
            is_dark: true,
            blends: true,
            shows_trails: true,
            follows_selection: false,
            flipped_games: BTreeSet::new(),
            is_ghost_over: false,
            shows_outlines: false,
            rows: BTreeMap::new(),
            folded_groups: BTreeSet::new(),
            reload: Reload::default(),
            units: BTreeMap::new(),
            recent_files: Vec::new(),
            games: BTreeMap::new(),
            watches: BTreeMap::new(),
            places: Vec::new(),
        }
    }
}

impl Settings {
    pub fn watches_of(&self, game: &str) -> &[String] {
        self.watches.get(game).map_or(&[], Vec::as_slice)
    }

    pub fn toggle_watch(&mut self, game: &str, text: String) {
        let watches = self.watches.entry(game.into()).or_default();
        match watches.iter().position(|watch| *watch == text) {
            Some(index) => _ = watches.remove(index),
            None => watches.push(text),
        }
    }

    /// Returns whether that is news.
    pub fn note_game(&mut self, name: &str, command: &GameCommand) -> bool {
        let is_new = is_unicode(command) && self.games.get(name) != Some(command);
        if is_new {
            self.games.insert(name.into(), command.clone());
        }
        is_new
    }

    pub fn place_in(&self, file: &Path) -> Option<&KeptPlace> {
        let file = file.canonicalize().ok()?;
        self.places.iter().find(|(path, _)| *path == file).map(|(_, kept)| kept)
    }

    pub fn note_place(&mut self, file: &Path, mut kept: KeptPlace) {
        let Some(file) = file.canonicalize().ok().filter(|it| it.to_str().is_some()) else {
            return;
        };
        // The game may only have failed to start this time.
        let known = self.place_in(&file).filter(|known| known.game == kept.game);
        kept.command = kept.command.filter(is_unicode).or(known.and_then(|it| it.command.clone()));
        self.places.retain(|(path, _)| *path != file);
        self.places.insert(0, (file, kept));
        self.places.truncate(KEPT_PLACES);
    }

    pub fn note_file(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.recent_files.retain(|recent| *recent != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(RECENT_FILES);
    }
}

/// A path that is not Unicode would keep all settings from being stored.
fn is_unicode(command: &GameCommand) -> bool {
    command.runtime.iter().chain([&command.path]).all(|it| it.to_str().is_some())
}

/// Any other path would be an error, and then no setting would be stored.
fn only_unicode<S: serde::Serializer>(paths: &[PathBuf], sink: S) -> Result<S::Ok, S::Error> {
    Vec::from_iter(paths.iter().filter_map(|path| path.to_str())).serialize(sink)
}

#[cfg(all(test, unix))]
mod tests {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    use super::*;

    #[test]
    fn a_file_whose_name_is_not_unicode_does_not_stop_them_from_being_stored() {
        let mut settings = Settings { is_dark: false, ..Settings::default() };
        for name in [&b"/a.tick"[..], b"/caf\xe9.tick"] {
            settings.note_file(OsStr::from_bytes(name).as_ref());
        }
        let stored: Settings = ron::from_str(&ron::to_string(&settings).unwrap()).unwrap();
        assert_eq!((stored.is_dark, stored.recent_files), (false, vec!["/a.tick".into()]));
    }
}
