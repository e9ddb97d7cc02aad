//! The game that a person chose.

use std::{
    ffi::OsString,
    path::{self, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tickscope_format::{files::error::FileError, tree::Pattern};

use crate::{
    engines::{Engine, GODOT_FILE, LOVE_FILE, files_with_errors, own_runtime},
    ignored,
};

/// A game whose script has such a name is called after its folder.
const USUAL_SCRIPTS: [&str; 7] = ["main", "__main__", "game", "run", "run_game", "app", "start"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameCommand {
    pub path: PathBuf,
    /// The interpreter or engine, if it is not the default.
    pub runtime: Option<PathBuf>,
    pub arguments: Vec<String>,
}

impl GameCommand {
    pub fn is_game(path: &Path) -> bool {
        Engine::of(path).is_some()
    }

    /// Where its last build failed. A new file is not among the game's sources yet.
    pub fn files_with_errors(&self) -> Vec<PathBuf> {
        path::absolute(&self.path).map(|it| files_with_errors(&it)).unwrap_or_default()
    }

    /// The same game as a command line gives it, after a file.
    pub fn flags(&self) -> Vec<OsString> {
        let mut flags = vec!["--game".into(), self.path.clone().into()];
        flags.extend(self.runtime.iter().flat_map(|it| ["--runtime".into(), it.into()]));
        flags.extend((!self.arguments.is_empty()).then(|| "--".into()));
        flags.extend(self.arguments.iter().map(Into::into));
        flags
    }

    /// A copy of the game at `path`, which still uses the virtual environment of this one.
    pub fn copied_to(&self, path: PathBuf) -> Self {
        let whole = self.clone().absolute().unwrap_or_else(|_| self.clone());
        Self { path, runtime: whole.runtime.clone().or_else(|| own_runtime(&whole)), ..whole }
    }

    /// The fields that the person ignores in it.
    pub fn ignored(&self) -> Result<Vec<Pattern>, FileError> {
        ignored::remembered_for(&self.clone().absolute().map_or(self.path.clone(), |it| it.path))
    }

    /// With paths that hold in any folder. A link to a file is not followed, since that of a
    /// virtual environment's interpreter leads out of it.
    pub(crate) fn absolute(mut self) -> Result<Self, String> {
        let found = self.path.metadata().and_then(|_| path::absolute(&self.path));
        self.path = found.map_err(|error| error.to_string())?;
        if self.path.ends_with(LOVE_FILE) || self.path.ends_with(GODOT_FILE) {
            self.path.pop();
        }
        if self.path.is_dir() {
            // This gives `..` its name.
            self.path = self.path.canonicalize().ok().filter(|_| cfg!(unix)).unwrap_or(self.path);
            Engine::of(&self.path).ok_or_else(|| {
                format!(
                    "this folder has no {GODOT_FILE} or {LOVE_FILE}; for pygame, name the script"
                )
            })?;
        }
        if let Some(runtime) = self.runtime.as_mut().filter(|it| it.components().count() > 1) {
            *runtime = path::absolute(&runtime).map_err(|error| error.to_string())?;
        }
        Ok(self)
    }

    pub fn folder(&self) -> &Path {
        if self.path.is_dir() { &self.path } else { self.path.parent().unwrap_or(&self.path) }
    }

    /// The file that the game calls `name`, unless that is in an archive.
    pub(crate) fn source_file(&self, name: &str) -> Option<PathBuf> {
        let is_archive = self.path.is_file() && Engine::of(&self.path) == Some(Engine::Love);
        Some(self.folder().join(name)).filter(|path| !is_archive && path.is_file())
    }

    pub(crate) fn default_name(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default();
        let folder =
            self.folder().file_name().filter(|_| USUAL_SCRIPTS.iter().any(|it| stem == *it));
        folder.unwrap_or(stem).to_string_lossy().into_owned()
    }
}
