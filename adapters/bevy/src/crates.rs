//! Tells the game's own types and systems from those of Bevy and of other libraries.

use std::{collections::HashSet, env, fs, path::PathBuf, sync::LazyLock};

use bevy_app::FixedMainScheduleOrder;
use bevy_ecs::prelude::*;

/// These follow `bevy_`. A game's own name may start with that too.
const BEVYS: &str = "a11y android animation anti_alias app asset audio camera camera_controller \
    clipboard color core_pipeline curve dev_tools diagnostic ecs extract feathers gilrs gizmos \
    gizmos_render gltf image input input_focus internal light log material math mesh pbr picking \
    platform post_process reflect remote render scene settings shader shape solari sprite \
    sprite_render state tasks text time transform ui ui_render ui_widgets utils window winit \
    world_serialization";
const STATE_RESOURCE: &str = "bevy_state::state::resources::State<";

/// The crates that the game's lock file takes from a registry or from git. Both `cargo run` and
/// Tickscope set the variable.
static LIBRARIES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut folders = package.ancestors().filter(|folder| folder.is_absolute());
    let lock = folders.find_map(|folder| fs::read_to_string(folder.join("Cargo.lock")).ok());
    let packages = lock.iter().flat_map(|lock| lock.split("[[package]]"));
    let names =
        packages.filter(|it| it.contains("\nsource = ")).flat_map(|it| it.split('"').nth(1));
    let program = env::current_exe().unwrap_or_default();
    let names = names.filter(|&name| program.file_stem().is_none_or(|own| own != name));
    names.map(|name| name.replace('-', "_")).collect()
});

fn crate_of(path: &str) -> &str {
    let before = path.split("::").next().unwrap_or_default();
    before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

pub fn is_engines(path: &str) -> bool {
    let name = crate_of(path);
    matches!(name, "tickscope_bevy" | "core" | "alloc" | "std")
        || name.strip_prefix("bevy_").is_some_and(|rest| BEVYS.split(' ').any(|it| it == rest))
}

/// Of a type's full path.
pub fn is_games(path: &str) -> bool {
    let path = path.strip_prefix(STATE_RESOURCE).unwrap_or(path);
    !is_engines(path) && !LIBRARIES.contains(crate_of(path))
}

/// Those of a library count, since a game may leave its fixed steps to a physics engine.
pub fn has_fixed_systems(world: &World) -> bool {
    let labels = &world.resource::<FixedMainScheduleOrder>().labels;
    let schedules = world.resource::<Schedules>();
    labels.iter().filter_map(|&label| schedules.get(label)).any(|schedule| {
        // A system moves out of the graph when its schedule first runs.
        let waiting = schedule.graph().systems.iter().map(|(_, system, _)| system);
        let running = schedule.systems().into_iter().flatten().map(|(_, system)| system);
        waiting.chain(running).any(|system| !is_engines(&system.name()))
    })
}

#[test]
fn a_game_may_be_named_as_bevys_crates_are() {
    let games = ["bevy_game::Score", "bevy_state::state::resources::State<bevy_game::Screen>"];
    let others = ["bevy_time::Time<bevy_game::Turns>", "rapier2d::Body", "tickscope_bevy::Keys"];
    assert!(games.into_iter().all(is_games) && !others.into_iter().any(is_games));
}
