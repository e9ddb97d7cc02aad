//! Follows symbolic links one at a time, also to a file that does not exist yet.

use std::{
    fs, iter,
    path::{Path, PathBuf},
};

/// Linux has the same limit. Without one, a cycle of links would never end.
pub const MAX_LINKS: usize = 40;

/// `path`, then the target of each link in turn. The last is the file itself.
pub(crate) fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 1)
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
