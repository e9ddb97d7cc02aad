//! Names entities by what they are. Their ids differ from build to build.

use std::collections::{BTreeMap, HashMap, HashSet};

use bevy_ecs::{entity::EntityHashMap, prelude::*};

/// The first entity with a label is `Brick` and the next `Brick 2`. A key is free again once its
/// entity is gone, so a player that is spawned anew is still `Player`.
#[derive(Clone, Default)]
pub struct Keys {
    in_order: BTreeMap<(String, u32), Entity>,
    by_entity: EntityHashMap<String>,
    taken: HashSet<String>,
    /// For each label, a number below which none is free.
    lowest: HashMap<String, u32>,
}

impl Keys {
    pub fn get(&self, entity: Entity) -> Option<&str> {
        self.by_entity.get(&entity).map(String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entity, &str)> {
        self.in_order.values().map(|entity| (*entity, self.by_entity[entity].as_str()))
    }

    pub fn add(&mut self, entity: Entity, label: &str) {
        // A path would have to quote these.
        let label = label.replace(|c: char| c.is_control() || matches!(c, '[' | ']' | '"'), "_");
        let label = label.trim();
        let next = self.lowest.entry(label.into()).or_insert(1);
        loop {
            let number = std::mem::replace(next, *next + 1);
            let key = if number == 1 { label.into() } else { format!("{label} {number}") };
            if self.taken.insert(key.clone()) {
                self.in_order.insert((label.into(), number), entity);
                self.by_entity.insert(entity, key);
                return;
            }
        }
    }

    pub fn free_despawned(&mut self, world: &World) {
        self.in_order.retain(|(label, number), entity| {
            let is_alive = world.get_entity(*entity).is_ok();
            if !is_alive && let Some(key) = self.by_entity.remove(entity) {
                self.taken.remove(&key);
                self.lowest.entry(label.clone()).and_modify(|it| *it = *number.min(it));
            }
            is_alive
        });
    }
}
