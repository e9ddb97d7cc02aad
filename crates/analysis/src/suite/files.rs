//! Finds the tests under some paths.

use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use tickscope_format::{config, files::error::FileError};
use tickscope_run::{file_kind::FileKind, recording, text::read_ron};
use walkdir::{DirEntry, WalkDir};

/// A folder with this file holds what a tool has made, as cargo's does, and is not searched.
pub const CACHE_MARK: &str = "CACHEDIR.TAG";

/// The tests under each path, in order of name. A file that is named itself is always a test.
pub fn find_tests(paths: &[PathBuf]) -> Result<Vec<PathBuf>, FileError> {
    let mut tests = Vec::new();
    for path in paths {
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let before = tests.len();
        for entry in walk.filter_entry(|it| it.depth() == 0 || !is_left_out(it)) {
            let entry = entry.map_err(|error| {
                let place = error.path().unwrap_or(path).to_owned();
                FileError::from_io(&place, &error.into())
            })?;
            if !entry.file_type().is_dir() && (entry.depth() == 0 || is_test(entry.path())) {
                tests.push(entry.into_path());
            }
        }
        if tests.len() == before {
            return Err(FileError::new(path, "it has no scenario (.ron) and no recording (.tick)"));
        }
    }
    let mut seen = std::collections::HashSet::new();
    tests.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(tests)
}

fn is_left_out(entry: &DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with('.') || entry.path().join(CACHE_MARK).exists()
}

/// Configs and key maps are RON too. A file that is not whole may be a scenario that was cut short.
fn is_test(path: &Path) -> bool {
    let is_named = |wanted| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let is_whole = || read_ron(path).is_ok_and(|text| config::parse::<IgnoredAny>(&text).is_ok());
    let is_other = || matches!(FileKind::of(path), Ok(FileKind::Config | FileKind::KeyMap));
    is_named(recording::EXTENSION) || (is_named("ron") && !(is_other() && is_whole()))
}
