//! Where a game finds the window.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

const VARIABLE: &str = "TICKSCOPE_LINK";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Off,
    Local(LinkFolder),
    Tcp { host_and_port: String, token: String },
}

impl Address {
    /// `off`, `tcp://HOST:PORT/TOKEN`, or a folder.
    pub fn parse(text: &str) -> Self {
        match text.strip_prefix("tcp://") {
            _ if cfg!(target_family = "wasm") => Self::Off,
            Some(rest) => {
                let (host_and_port, token) = rest.split_once('/').unwrap_or((rest, ""));
                Self::Tcp { host_and_port: host_and_port.into(), token: token.into() }
            }
            None if text == "off" => Self::Off,
            None => Self::Local(LinkFolder::inside(Path::new(text))),
        }
    }

    pub fn from_environment() -> Self {
        match env::var(VARIABLE).ok().filter(|text| !text.is_empty()) {
            Some(text) => Self::parse(&text),
            None => LinkFolder::of_user().map_or(Self::Off, Self::Local),
        }
    }
}

/// Holds the local socket. Only its owner may enter it, which is what keeps other users out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkFolder(pub PathBuf);

impl LinkFolder {
    pub fn inside(parent: &Path) -> Self {
        Self(parent.join("link"))
    }

    /// It is beside the window's recovery files.
    pub fn of_user() -> Option<Self> {
        let data = choose_native_strategy().ok()?.data_dir().join("tickscope");
        let data = if cfg!(windows) { data.join("data") } else { data };
        Some(Self::inside(&data))
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("socket")
    }

    pub fn create(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)?;
        self.check_private()
    }

    /// On Windows, the folder has the permissions of the user's profile.
    pub fn check_private(&self) -> io::Result<()> {
        let metadata = fs::symlink_metadata(&self.0)?;
        #[cfg(unix)]
        let is_shared = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0;
        #[cfg(not(unix))]
        let is_shared = false;
        if is_shared || !metadata.is_dir() {
            return Err(io::Error::other("it must be a folder that only its owner can open"));
        }
        Ok(())
    }
}
