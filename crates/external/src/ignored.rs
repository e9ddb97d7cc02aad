//! The fields that the person ignores in each game. The window and the commands share the list.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use tickscope_format::{
    config,
    files::{atomic, error::FileError},
    tree::Pattern,
};
use tickscope_run::text::read_ron;

/// By the path of the game.
type Lists = BTreeMap<String, Vec<String>>;

pub fn remembered_for(game: &Path) -> Result<Vec<Pattern>, FileError> {
    let Some(file) = file() else { return Ok(Vec::new()) };
    let list = read(&file)?.remove(&key_of(game)).unwrap_or_default();
    let parse =
        |text: &String| text.parse().map_err(|why| FileError::new(&file, format!("{text}: {why}")));
    list.iter().map(parse).collect()
}

pub fn remember_for(game: &Path, fields: &[Pattern]) -> Result<(), FileError> {
    let file = file().ok_or_else(|| FileError::new(game, "there is no home folder"))?;
    let mut lists = read(&file)?;
    lists.insert(key_of(game), fields.iter().map(ToString::to_string).collect());
    let folder = file.parent().expect("it is in a folder");
    std::fs::create_dir_all(folder).map_err(|error| FileError::from_io(folder, &error))?;
    atomic::replace(&file, |out| {
        let text = ron::ser::to_string_pretty(&lists, Default::default());
        writeln!(out, "{}", text.map_err(io::Error::other)?)
    })
}

fn key_of(game: &Path) -> String {
    game.canonicalize().as_deref().unwrap_or(game).to_string_lossy().into_owned()
}

fn file() -> Option<PathBuf> {
    let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
    Some(folders.data_dir().join("tickscope/ignored-fields.ron"))
}

fn read(file: &Path) -> Result<Lists, FileError> {
    match file.exists() {
        true => config::parse(&read_ron(file)?).map_err(|error| FileError::new(file, error)),
        false => Ok(Lists::new()),
    }
}
