use std::{
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder to run in, with no display.
pub struct Scratch(TempDir);

const SUBCOMMANDS: &str = "sims run show compare export find verify replay diff pack why shrink hunt pace conform test bisect completions";

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickscope"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("XDG_DATA_HOME", self.path("data")).env_remove("TICKSCOPE_LINK");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{arguments}: {stderr}");
        output
    }

    #[track_caller]
    pub fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.exits(0, arguments).stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    /// It exits with `code`, and standard error has each of `words`.
    #[track_caller]
    pub fn fails(&self, code: i32, arguments: &str, words: &[&str]) {
        // Other systems always have a display, so the window would open and show the error itself.
        let first = arguments.split_whitespace().next().unwrap_or_default();
        if !cfg!(target_os = "linux") && !SUBCOMMANDS.split(' ').any(|name| name == first) {
            return;
        }
        let stderr = String::from_utf8(self.exits(code, arguments).stderr).unwrap();
        for word in words {
            assert!(stderr.contains(word), "{arguments}: {word:?} is not in {stderr:?}");
        }
    }
}

/// The folder of real files, for the ignored tests.
pub fn real_data() -> PathBuf {
    let folder = std::env::var_os("TICKSCOPE_REAL_DATA").expect("set TICKSCOPE_REAL_DATA");
    std::path::absolute(folder).unwrap()
}
