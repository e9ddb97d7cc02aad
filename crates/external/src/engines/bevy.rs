//! Keeps a Bevy game away from the player's files. Its shim, `adapters/bevy`, cannot see which files
//! it opens, so it gets an empty home folder and a working folder of its own.

use std::{env, fs, io, path::Path, process::Command};

use cargo_metadata::{Metadata, Package};

use super::link;
use crate::worker::Mode;

const SHIM: &str = "tickscope-bevy";
/// A larger file is no save.
const MAX_COPIED_BYTES: u64 = 4 << 20;

/// The error is for a game without the shim, which would open its window and never answer.
pub fn is_used_in(workspace: &Metadata, game: &Package) -> Result<bool, String> {
    let uses = |package: &Package, name| package.dependencies.iter().any(|it| it.name == name);
    let has_shim = workspace.packages.iter().any(|it| *it.name == SHIM || uses(it, SHIM));
    if uses(game, "bevy") && !has_shim {
        return Err(format!(
            "a Bevy game needs the crate {SHIM}, and `tickscope_bevy::Tickscope::with(DefaultPlugins)` in place of `DefaultPlugins`"
        ));
    }
    Ok(has_shim)
}

pub fn isolate(game: &mut Command, package: &Path, own: &Path, mode: Mode) -> io::Result<()> {
    let [home, working] = ["home", "game"].map(|name| own.join(name));
    [&home, &working].into_iter().try_for_each(fs::create_dir)?;
    for entry in fs::read_dir(package)?.flatten() {
        let (from, to) = (entry.path(), working.join(entry.file_name()));
        let Ok(found) = from.metadata() else { continue };
        if found.is_dir() && entry.file_name().to_string_lossy().to_lowercase().contains("save") {
            fs::create_dir(to)?;
        } else if found.is_file() && found.len() <= MAX_COPIED_BYTES {
            // If it cannot be read, the game could not read it either.
            _ = fs::copy(from, to);
        } else {
            // Windows lets only some users make links. Assets are found without them.
            _ = link(&from, &to);
        }
    }
    // The display's key is the one thing that it needs from the real home folder.
    let display_key = env::home_dir().map(|home| home.join(".Xauthority"));
    game.envs(
        display_key.filter(|_| env::var_os("XAUTHORITY").is_none()).map(|it| ("XAUTHORITY", it)),
    );
    let moved = ["HOME", "APPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR"];
    game.envs(moved.map(|name| (name, &home))).current_dir(working).env("NO_COLOR", "1");
    // All workers share the shaders that the graphics driver keeps there.
    let cache = Path::new(game.get_program()).with_file_name("cache");
    fs::create_dir_all(&cache)?;
    game.env("XDG_CACHE_HOME", cache);
    if mode.is_unseen() {
        // With no devices, other sound libraries than Bevy's are silent too.
        game.env("ALSA_CONFIG_PATH", "/dev/null");
    }
    Ok(())
}
