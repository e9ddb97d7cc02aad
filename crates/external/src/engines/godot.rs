//! Starts a Godot project, with its user folder moved away from the player's.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use etcetera::BaseStrategy;

use super::{GODOT_FILE, link};
use crate::{command::GameCommand, display::has_display, worker::Mode};

const RATE_SETTING: &str = "common/physics_ticks_per_second=";
/// Godot reads these settings after the project's own.
const OVERRIDES_FILE: &str = "override.cfg";
/// The log file would get a copy of every state.
const OVERRIDES: &str = "
[debug]
file_logging/enable_file_logging=false
file_logging/enable_file_logging.pc=false
[application]
run/flush_stdout_on_print.debug=true
boot_splash/minimum_display_time=0
";
const UNSEEN_OVERRIDES: &str = "
[display]
window/size/no_focus=true
window/size/mode=0
";
/// The engine finds `user://` by this, and writes there before any script runs.
const DATA_VARIABLE: &str = cfg_select! {
    windows => "APPDATA",
    target_vendor = "apple" => "HOME",
    _ => "XDG_DATA_HOME",
};

/// A project that the editor has never opened cannot load its assets.
pub fn import(game: &GameCommand, scratch: &Path) -> Option<Command> {
    let mut godot = engine(game, &game.path, scratch);
    godot
        .args(["--headless", "--import"])
        .envs(["XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|it| (it, scratch)));
    // The editor would convert a project of Godot 3.
    let is_current = settings_of(game).lines().any(|line| line.trim() == "config_version=5");
    let is_imported = game.path.join(".godot/global_script_class_cache.cfg").exists();
    (is_current && !is_imported).then_some(godot)
}

pub fn worker(game: &GameCommand, shims: &Path, own: &Path, mode: Mode) -> Command {
    let settings = settings_of(game);
    let rate = settings.lines().find_map(|line| line.strip_prefix(RATE_SETTING)).unwrap_or("60");
    // Windows lets only some users make links. The shim works without the overrides too.
    let project = linked_project(&game.path, own, mode).unwrap_or_else(|_| game.path.clone());
    let mut godot = engine(game, &project, own);
    godot.args(["--fixed-fps", rate.trim(), "--script"]).arg(shims.join("godot/main.gd"));
    // Only a window has a renderer, so an unseen worker that draws gets one far away.
    let options = match mode {
        Mode::Live | Mode::Paused => "--disable-vsync",
        Mode::Unseen if has_display() => {
            "--disable-vsync --audio-driver Dummy --resolution 1x1 --position 30000,30000"
        }
        Mode::Unseen | Mode::Undrawn => "--headless",
    };
    godot.args(options.split(' ')).envs(has_display().then_some(("TICKSCOPE_HAS_DISPLAY", "1")));
    if mode.is_unseen() {
        // Even with no window it would hear the pads, and keeping them from the game is slow.
        godot.env("SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT", "0x0000/0x0001");
    }
    godot
}

fn settings_of(game: &GameCommand) -> String {
    fs::read_to_string(game.path.join(GODOT_FILE)).unwrap_or_default()
}

/// A folder of links to the project's files, since some settings can be changed only by a file there.
fn linked_project(project: &Path, own: &Path, mode: Mode) -> io::Result<PathBuf> {
    let folder = own.join("project");
    fs::create_dir(&folder)?;
    for entry in fs::read_dir(project)? {
        let name = entry?.file_name();
        if name != OVERRIDES_FILE {
            link(&project.join(&name), &folder.join(&name))?;
        }
    }
    let its_own = fs::read_to_string(project.join(OVERRIDES_FILE)).unwrap_or_default();
    let unseen = if mode.is_unseen() { UNSEEN_OVERRIDES } else { "" };
    fs::write(folder.join(OVERRIDES_FILE), [&its_own, OVERRIDES, unseen].concat())?;
    Ok(folder)
}

fn engine(game: &GameCommand, project: &Path, own: &Path) -> Command {
    let mut godot = Command::new(game.runtime.as_deref().unwrap_or("godot".as_ref()));
    let players = etcetera::base_strategy::choose_native_strategy().map(|it| it.data_dir());
    godot.args(["--no-header", "--path"]).arg(project).env(DATA_VARIABLE, own);
    godot.envs(players.map(|folder| ("TICKSCOPE_DATA_HOME", folder)));
    godot
}
