//! Starts a Godot project, with its user folder moved away from the player's.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use etcetera::BaseStrategy;

use super::{GODOT_FILE, link};
use crate::{command::GameCommand, display::has_display, worker::Mode};

/// In the project's import cache. Each worker has a new `user://`, where Godot would keep them.
const COMPILED_SHADERS: &str = ".godot/tickscope_shaders";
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
    let is_current = setting(&settings_of(game), "config_version") == Some("5");
    let is_imported = game.path.join(".godot/global_script_class_cache.cfg").exists();
    (is_current && !is_imported).then_some(godot)
}

pub fn worker(game: &GameCommand, shims: &Path, own: &Path, mode: Mode) -> Command {
    let settings = settings_of(game);
    let rate = setting(&settings, "common/physics_ticks_per_second").unwrap_or("60");
    if mode != Mode::Undrawn {
        // Without them it only starts seconds later.
        _ = share_shaders(&game.path, &own.join(user_folder(&settings)));
    }
    // Windows lets only some users make links. The shim works without the overrides too.
    let project = linked_project(&game.path, own, mode).unwrap_or_else(|_| game.path.clone());
    let mut godot = engine(game, &project, own);
    godot.args(["--fixed-fps", rate, "--script"]).arg(shims.join("godot/main.gd"));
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

fn setting<'a>(settings: &'a str, name: &str) -> Option<&'a str> {
    let value = settings.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.trim().trim_matches('"'))
}

/// Where Godot puts `user://`, below the folder in `DATA_VARIABLE`.
fn user_folder(settings: &str) -> PathBuf {
    let safe = |name: &str| name.replace(['\\', ':', '*', '?', '"', '<', '>', '|'], "-");
    let name = safe(setting(settings, "config/name").unwrap_or("[unnamed project]"));
    let name = name.replace('/', "-");
    let below = match setting(settings, "config/use_custom_user_dir") {
        Some("true") => setting(settings, "config/custom_user_dir_name").map_or(name, safe),
        _ if cfg!(any(windows, target_vendor = "apple")) => format!("Godot/app_userdata/{name}"),
        _ => format!("godot/app_userdata/{name}"),
    };
    let data = if cfg!(target_vendor = "apple") { "Library/Application Support" } else { "" };
    // It must not lead out of the worker's folder.
    [data].into_iter().chain(below.split('/').filter(|it| *it != "..")).collect()
}

fn share_shaders(project: &Path, user_folder: &Path) -> io::Result<()> {
    let shared = project.join(COMPILED_SHADERS);
    if !shared.is_dir() {
        fs::create_dir(&shared)?;
    }
    fs::create_dir_all(user_folder)?;
    link(&shared, &user_folder.join("shader_cache"))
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_user_folder_is_godots_and_stays_below_the_workers() {
        let custom = "config/name=\"A\"\nconfig/use_custom_user_dir=true\n";
        for (settings, expected) in [
            ("config/name=\"Up/Down: 2\"\r\n".into(), "godot/app_userdata/Up-Down- 2"),
            (custom.into(), "A"),
            (format!("{custom}config/custom_user_dir_name=\"/../Us/A\""), "Us/A"),
        ] {
            assert_eq!(user_folder(&settings), Path::new(expected));
        }
    }
}
