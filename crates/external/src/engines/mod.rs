//! Which engine a game is for, and the command that starts it under that engine's shim.

mod bevy;
mod built;
mod cargo;
mod godot;
mod pygame;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    process::Command,
};

pub use self::{
    built::{BuiltProgram, files_with_errors},
    cargo::{BuildError, CargoTarget},
};
use crate::{command::GameCommand, worker::Mode};

/// The files that make a folder a game.
pub const LOVE_FILE: &str = "main.lua";
pub const GODOT_FILE: &str = "project.godot";
/// A script, and the programs of Linux and macOS.
const PROGRAM_STARTS: [&[u8]; 4] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Pygame,
    Love,
    Godot,
    /// It speaks the protocol itself.
    Program,
}

impl Engine {
    /// A file that is named as a recording or a scenario is never a game, whatever it holds.
    pub fn of(path: &Path) -> Option<Self> {
        let has = |name: &str| path.ends_with(name) || path.join(name).is_file();
        let extension = path.extension().map(|it| it.to_string_lossy().to_lowercase());
        match extension.as_deref() {
            _ if has(GODOT_FILE) => Some(Self::Godot),
            _ if has(LOVE_FILE) => Some(Self::Love),
            Some("py" | "pyw") => Some(Self::Pygame),
            Some("love") => Some(Self::Love),
            Some("exe") => Some(Self::Program),
            None | Some("sh" | "x86_64") => match first_line(path)? {
                line if pygame::python_named_in(&line).is_some() => Some(Self::Pygame),
                line => {
                    PROGRAM_STARTS.iter().any(|it| line.starts_with(it)).then_some(Self::Program)
                }
            },
            _ => None,
        }
    }
}

/// What must run to its end before the game's first worker, if anything. It may write in `scratch`.
pub fn preparation(game: &GameCommand, scratch: &Path) -> Option<Command> {
    (Engine::of(&game.path)? == Engine::Godot).then(|| godot::import(game, scratch))?
}

/// The interpreter that the game's own folder decides on, if any.
pub fn own_runtime(game: &GameCommand) -> Option<PathBuf> {
    (Engine::of(&game.path)? == Engine::Pygame).then(|| pygame::python_for(game))
}

/// `shims` holds their files, and `own` is the worker's folder.
pub fn worker(game: &GameCommand, shims: &Path, own: &Path, mode: Mode) -> Command {
    let runtime = game.runtime.as_deref();
    let mut command = match Engine::of(&game.path) {
        Some(Engine::Pygame) => pygame::worker(game, shims),
        Some(Engine::Godot) => godot::worker(game, shims, own, mode),
        Some(Engine::Love) => {
            let usual = if cfg!(windows) { "lovec" } else { "love" };
            let mut love = Command::new(runtime.unwrap_or(usual.as_ref()));
            love.arg(shims.join("love")).arg(&game.path);
            love
        }
        Some(Engine::Program) | None => {
            let mut program = Command::new(runtime.unwrap_or(&game.path));
            program.args(runtime.map(|_| &game.path));
            program
        }
    };
    command.args(&game.arguments).current_dir(game.folder());
    command
}

fn link(original: &Path, link: &Path) -> io::Result<()> {
    cfg_select! {
        windows => {
            use std::os::windows::fs::{symlink_dir, symlink_file};
            if original.is_dir() { symlink_dir(original, link) } else { symlink_file(original, link) }
        }
        _ => std::os::unix::fs::symlink(original, link),
    }
}

fn first_line(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    path.is_file().then(|| File::open(path).ok())??.take(256).read_to_end(&mut start).ok()?;
    start.split(|&byte| byte == b'\n').next().map(Vec::from)
}
