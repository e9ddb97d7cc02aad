//! The folders and links through which some paths lead. A change in any of them may change a file.

use std::{
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
};

use tickscope_format::files::links::MAX_LINKS;

#[derive(Default, PartialEq, Eq)]
pub struct Route {
    /// Each folder, link and file on the way, up to the first that is missing.
    pub entries: BTreeSet<PathBuf>,
    /// Those that hold a link, a file, or the first entry that is missing.
    pub folders: BTreeSet<PathBuf>,
}

impl Route {
    /// The paths are absolute.
    pub fn to(files: &[PathBuf]) -> Self {
        let mut route = Self::default();
        for file in files {
            let mut rest = Some(file.clone());
            for _ in 0..=MAX_LINKS {
                rest = rest.and_then(|path| route.add_up_to_link(&path));
            }
        }
        route
    }

    /// The other folders on the way, in which a folder may be renamed. Only Linux needs them. A watch
    /// follows its path on macOS, and on Windows it would itself prevent the renaming.
    pub fn folders_above(&self) -> BTreeSet<&Path> {
        let above = self.entries.iter().filter_map(|entry| entry.parent());
        above.filter(|it| cfg!(target_os = "linux") && !self.folders.contains(*it)).collect()
    }

    /// Whether another machine may write there, of which this one would not be told.
    pub fn is_remote(&self) -> bool {
        self.folders.iter().any(|folder| is_remote(folder))
    }

    /// If `path` leads through a link, returns it with that link replaced by its target.
    fn add_up_to_link(&mut self, path: &Path) -> Option<PathBuf> {
        let (mut entry, mut parts) = (PathBuf::new(), path.components());
        let target = loop {
            match parts.next() {
                None => break None,
                Some(Component::ParentDir) => _ = entry.pop(),
                Some(Component::Normal(name)) => {
                    entry.push(name);
                    self.entries.insert(entry.clone());
                    let target = fs::read_link(&entry).ok();
                    if target.is_some() || !entry.is_dir() {
                        break target;
                    }
                }
                Some(root) => entry.push(root),
            }
        };
        entry.pop();
        self.folders.insert(entry.clone());
        Some(entry.join(target?).components().chain(parts).collect())
    }
}

#[cfg(target_os = "linux")]
fn is_remote(folder: &Path) -> bool {
    // NFS, three kinds of SMB, 9P (as in WSL), FUSE, VirtualBox, Ceph and two kinds of AFS.
    const KINDS: [u32; 10] = [
        0x6969,
        0x517b,
        0xff53_4d42,
        0xfe53_4d42,
        0x0102_1997,
        0x6573_5546,
        0x786f_4256,
        0x00c3_6400,
        0x5346_414f,
        0x6b41_4653,
    ];
    rustix::fs::statfs(folder).is_ok_and(|system| KINDS.contains(&(system.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn is_remote(folder: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(folder).is_ok_and(|system| system.f_flags & MNT_LOCAL == 0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_remote(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|real| real.to_string_lossy().starts_with(r"\\?\UNC\"))
}
