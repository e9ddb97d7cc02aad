//! Starts a pygame script, in its own virtual environment if it has one.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use super::first_line;
use crate::command::GameCommand;

/// How many folders above a script may have its virtual environment.
const ENVIRONMENT_LEVELS: usize = 3;
const PYTHON_IN_ENVIRONMENT: &str = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };

pub fn worker(game: &GameCommand, shims: &Path) -> Command {
    let mut python = Command::new(game.runtime.clone().unwrap_or_else(|| python_for(game)));
    python.args(["-B", "-u"]).arg(shims.join("pygame/tickscope_shim/__main__.py")).arg(&game.path);
    python.envs([("PYTHONHASHSEED", "0"), ("PYTHONIOENCODING", "utf-8")]);
    python
}

/// That of a virtual environment beside or around the script, or the one that the script names.
pub fn python_for(game: &GameCommand) -> PathBuf {
    let folders = || game.folder().ancestors();
    let beside = folders().take(ENVIRONMENT_LEVELS);
    let beside = beside.flat_map(|folder| [".venv", "venv", "env"].map(|it| folder.join(it)));
    let mut environments = beside.chain(folders().map(PathBuf::from));
    let environment = environments.find(|it| it.join("pyvenv.cfg").is_file());
    // Only an installed script, which has no extension, is meant to be run by its first line.
    let is_installed = game.path.extension().is_none();
    (environment.map(|it| it.join(PYTHON_IN_ENVIRONMENT)))
        .or_else(|| python_named_in(&first_line(&game.path).filter(|_| is_installed)?))
        .unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into())
}

pub fn python_named_in(first_line: &[u8]) -> Option<PathBuf> {
    let mut words = str::from_utf8(first_line.strip_prefix(b"#!")?).ok()?.split_whitespace();
    let is_python =
        |word: &&str| word.rsplit('/').next().is_some_and(|it| it.starts_with("python"));
    words.find(is_python).map(Into::into)
}
