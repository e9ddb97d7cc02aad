//! Finds the systems that change a value, by reading it before and after each system of the game.
//!
//! Bevy's change ticks cannot tell: they are for a whole component, and only for its last writer.

use std::{
    fmt::Write,
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bevy_ecs::{
    prelude::*,
    schedule::{LogLevel, SystemWithAccess},
    system::PipeSystem,
};
use serde_json::Value;

use super::{editing::Place, game::Game};
use crate::{crates::is_engines, keys::Keys, node::Node, reflected::Context};

/// It is always there, since a new resource would shift the ids of later entities.
#[derive(Resource, Default)]
struct Watch(Option<Mutex<Watched>>);

struct Watched {
    keys: Keys,
    step_length: Duration,
    values: Vec<WatchedValue>,
    /// How often the values have been read.
    turn: usize,
    /// As the items of a JSON list.
    changes: Vec<String>,
}

struct WatchedValue {
    path: Vec<Value>,
    place: Option<Place>,
    json: Option<String>,
}

/// Call it before the schedules first run.
pub fn prepare(world: &mut World) {
    world.init_resource::<Watch>();
    world.resource_mut::<Schedules>().iter_mut().for_each(|(_, it)| surround_systems(it));
}

fn surround_systems(schedule: &mut Schedule) {
    let systems = &mut schedule.graph_mut().systems;
    let own = systems.iter().filter(|(_, system, _)| !is_engines(&system.name()));
    for key in Vec::from_iter(own.map(|(key, ..)| key)) {
        let Some(slot) = systems.get_mut(key) else { continue };
        let nothing = SystemWithAccess::new(Box::new(IntoSystem::into_system(|| {})));
        let (name, system) = (slot.name(), mem::replace(slot, nothing));
        let text = name.to_string();
        let before = IntoSystem::into_system(|world: &World| note(world, None));
        let after = IntoSystem::into_system(move |world: &World| note(world, Some(&text)));
        let system = PipeSystem::new(PipeSystem::new(before, system, name.clone()), after, name);
        *slot = SystemWithAccess::new(Box::new(system));
    }
    // Each now reads all that any other writes, which does no harm on one thread.
    let mut settings = schedule.get_build_settings();
    settings.ambiguity_detection = LogLevel::Ignore;
    schedule.set_build_settings(settings);
}

/// Makes the next step list its changes.
pub fn begin(game: &mut Game) {
    let (keys, step_length) = (game.reader.keys.clone(), game.step_length());
    let watched = Watched { keys, step_length, values: Vec::new(), turn: 0, changes: Vec::new() };
    game.app.insert_resource(Watch(Some(watched.into())));
}

pub fn add(game: &Game, path: &str) {
    let world = game.app.world();
    let Some(mut watched) = watched(world) else { return };
    let path: Vec<Value> = serde_json::from_str(path).unwrap_or_default();
    let place = Place::of(game, &path);
    let node = watched.with_context(world, |context| place.as_ref()?.read(context));
    watched.values.push(WatchedValue { path, place, json: node.map(|it| it.to_string()) });
}

/// The keys that the answer to a watched step has beside the usual ones.
pub fn end(game: &mut Game) -> Option<String> {
    let watched = game.app.world_mut().resource_mut::<Watch>().0.take()?;
    let mut watched = watched.into_inner().unwrap_or_else(PoisonError::into_inner);
    // A key may have passed to a new entity.
    watched.keys = game.reader.keys.clone();
    watched.values.iter_mut().for_each(|it| it.place = Place::of(game, &it.path));
    watched.note(game.app.world(), None);
    Some(format!(r#""lines":[],"changes":[{}]"#, watched.changes.join(",")))
}

fn watched(world: &World) -> Option<MutexGuard<'_, Watched>> {
    world.get_resource::<Watch>()?.0.as_ref()?.lock().ok()
}

fn note(world: &World, system: Option<&str>) {
    watched(world).into_iter().for_each(|mut it| it.note(world, system));
}

impl Watched {
    fn with_context<T>(&self, world: &World, read: impl FnOnce(&Context) -> T) -> T {
        let registry = &world.resource::<AppTypeRegistry>().read();
        read(&Context { world, registry, keys: &self.keys, step_length: self.step_length })
    }

    /// Puts down what has changed since the last call to `system`.
    fn note(&mut self, world: &World, system: Option<&str>) {
        self.turn += 1;
        for index in 0..self.values.len() {
            let place = self.values[index].place.as_ref();
            let node = self.with_context(world, |context| place?.read(context));
            let json = node.as_ref().map(Node::to_string);
            if mem::replace(&mut self.values[index].json, json) == self.values[index].json {
                continue;
            }
            let (turn, system) = (self.turn, Value::from(system));
            let mut change = format!(r#"{{"line":{turn},"path":{index},"system":{system}"#);
            if let Some(value) = node.filter(Node::is_plain) {
                _ = write!(change, r#","value":{value}"#);
            }
            self.changes.push(change + "}");
        }
    }
}
