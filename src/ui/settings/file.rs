//! Stores the settings so that windows that are open together keep each other's changes.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::PathBuf,
};

use eframe::Storage;

use super::{KEPT_PLACES, RECENT_FILES, Settings};

pub const SETTINGS_KEY: &str = "settings";

/// A `Storage` reads its file once, and then writes over whatever other windows have put there.
#[derive(Default)]
pub struct SettingsFile {
    /// The storage's file, if other windows share it.
    pub path: Option<PathBuf>,
    /// What the file held at the last save. A storage writes later, from another thread.
    seen: Option<String>,
    /// This window's, as it last loaded or saved them.
    before: Settings,
}

impl SettingsFile {
    pub fn load(&mut self, storage: &dyn Storage) -> Option<Settings> {
        let stored: Settings = eframe::get_value(storage, SETTINGS_KEY)?;
        self.before = stored.clone();
        Some(stored)
    }

    pub fn save(&mut self, settings: &Settings, storage: &mut dyn Storage) {
        let on_disk = self.read();
        let news = on_disk.as_ref().filter(|_| on_disk != self.seen);
        let stored = news.and_then(|text| ron::from_str(text).ok());
        let stored = stored.or_else(|| eframe::get_value(storage, SETTINGS_KEY));
        let merged = merged(settings, &self.before, stored.unwrap_or_default());
        eframe::set_value(storage, SETTINGS_KEY, &merged);
        (self.seen, self.before) = (on_disk, settings.clone());
    }

    fn read(&self) -> Option<String> {
        let text = fs::read_to_string(self.path.as_ref()?).ok()?;
        ron::from_str::<HashMap<String, String>>(&text).ok()?.remove(SETTINGS_KEY)
    }
}

/// `stored`, with whatever this window has changed since `before`.
fn merged(own: &Settings, before: &Settings, stored: Settings) -> Settings {
    macro_rules! by_field {
        ($($merge:ident: $($field:ident),+;)+) => {
            Settings { $($($field: $merge(&own.$field, &before.$field, stored.$field)),+),+ }
        };
    }
    by_field! {
        newer: layouts, is_dark, blends, shows_trails, follows_selection, flipped_games, is_ghost_over,
            shows_outlines, folded_groups, reload;
        newer_by_name: rows, units, games, watches;
        newer_files: recent_files;
        newer_places: places;
    }
}

fn newer<T: Clone + PartialEq>(own: &T, before: &T, stored: T) -> T {
    if own == before { stored } else { own.clone() }
}

fn newer_by_name<T: Clone + PartialEq>(
    own: &BTreeMap<String, T>,
    before: &BTreeMap<String, T>,
    mut stored: BTreeMap<String, T>,
) -> BTreeMap<String, T> {
    stored.retain(|name, _| own.contains_key(name) || !before.contains_key(name));
    let changed = own.iter().filter(|&(name, value)| before.get(name) != Some(value));
    stored.extend(changed.map(|(name, value)| (name.clone(), value.clone())));
    stored
}

fn newer_files(own: &[PathBuf], before: &[PathBuf], stored: Vec<PathBuf>) -> Vec<PathBuf> {
    newest_first(own, before, stored, |path| path, RECENT_FILES)
}

fn newer_places<T: Clone + PartialEq>(
    own: &[(PathBuf, T)],
    before: &[(PathBuf, T)],
    stored: Vec<(PathBuf, T)>,
) -> Vec<(PathBuf, T)> {
    newest_first(own, before, stored, |(path, _)| path, KEPT_PLACES)
}

/// For a list that changes only by entries that are put in front.
fn newest_first<T: Clone + PartialEq>(
    own: &[T],
    before: &[T],
    stored: Vec<T>,
    path_of: fn(&T) -> &PathBuf,
    most: usize,
) -> Vec<T> {
    let is_outside = |front: &[T], entry: &T| front.iter().all(|it| path_of(it) != path_of(entry));
    let is_rest_old = |&count: &usize| {
        let (front, rest) = own.split_at(count);
        before.iter().filter(|it| is_outside(front, it)).take(rest.len()).eq(rest)
    };
    let front = &own[..(0..own.len()).find(is_rest_old).unwrap_or(own.len())];
    let others = stored.into_iter().filter(|it| is_outside(front, it));
    front.iter().cloned().chain(others).take(most).collect()
}
