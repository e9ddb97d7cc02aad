//! Starts a Godot project, with its user folder moved away from the player's.

use std::{fs, path::Path, process::Command};

use etcetera::BaseStrategy;

use super::GODOT_FILE;
use crate::{command::GameCommand, display::has_display, worker::Mode};

const RATE_SETTING: &str = "common/physics_ticks_per_second=";
/// The engine finds `user://` by this, and writes there before any script runs.
const DATA_VARIABLE: &str = cfg_select! {
    windows => "APPDATA",
    target_vendor = "apple" => "HOME",
    _ => "XDG_DATA_HOME",
};

/// A project that the editor has never opened cannot load its assets.
pub fn import(game: &GameCommand, scratch: &Path) -> Option<Command> {
    let mut godot = engine(game, scratch);
    godot
        .args(["--headless", "--import"])
        .envs(["XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|it| (it, scratch)));
    (!game.path.join(".godot/global_script_class_cache.cfg").exists()).then_some(godot)
}

pub fn worker(game: &GameCommand, shims: &Path, own: &Path, mode: Mode) -> Command {
    let project = fs::read_to_string(game.path.join(GODOT_FILE)).unwrap_or_default();
    let rate = project.lines().find_map(|line| line.strip_prefix(RATE_SETTING)).unwrap_or("60");
    let mut godot = engine(game, own);
    godot.args(["--fixed-fps", rate.trim(), "--script"]).arg(shims.join("godot/main.gd"));
    // Only a window has a renderer, so an unseen worker that draws gets a tiny one far away.
    let options = match mode {
        Mode::Live | Mode::Paused => "--disable-vsync",
        Mode::Unseen if has_display() => {
            "--disable-vsync --audio-driver Dummy --resolution 1x1 --position 32000,32000"
        }
        Mode::Unseen | Mode::Undrawn => "--headless",
    };
    godot.args(options.split(' '));
    godot
}

fn engine(game: &GameCommand, own: &Path) -> Command {
    let mut godot = Command::new(game.runtime.as_deref().unwrap_or("godot".as_ref()));
    let players = etcetera::base_strategy::choose_native_strategy().map(|it| it.data_dir());
    godot.args(["--no-header", "--path"]).arg(&game.path).env(DATA_VARIABLE, own);
    godot.envs(players.map(|folder| ("TICKSCOPE_DATA_HOME", folder)));
    godot
}
