//! The numbers and bools of the resources that the game names as its config.

use std::{any::TypeId, collections::HashMap};

use bevy_ecs::prelude::*;
use bevy_reflect::TypeRegistry;
use serde_json::{Map, Value};

use super::{editing::set_in, game::Game};
use crate::node::Node;

#[derive(Clone, Copy)]
pub struct ConfigType {
    pub name: &'static str,
    pub type_id: TypeId,
    pub register: fn(&mut TypeRegistry),
}

struct Constant {
    name: String,
    entity: Entity,
    type_id: TypeId,
    path: Vec<Value>,
    in_source: Value,
    is_changed: bool,
}

pub struct Config {
    /// Those that the game has not inserted yet.
    awaited: Vec<ConfigType>,
    constants: Vec<Constant>,
    changes: String,
}

impl Config {
    pub fn new(game: &mut Game, types: &[ConfigType], changes: &str) -> Result<Self, String> {
        let registry = game.app.world().resource::<AppTypeRegistry>();
        types.iter().for_each(|it| (it.register)(&mut registry.write()));
        let mut config =
            Self { awaited: types.into(), constants: Vec::new(), changes: changes.into() };
        config.add_new_resources(game).map(|()| config)
    }

    pub fn is_empty(&self) -> bool {
        self.constants.is_empty()
    }

    pub fn in_source(&self) -> Map<String, Value> {
        self.constants.iter().map(|it| (it.name.clone(), it.in_source.clone())).collect()
    }

    pub fn add_new_resources(&mut self, game: &mut Game) -> Result<(), String> {
        let world = game.app.world();
        self.awaited.retain(|&ConfigType { name, type_id, .. }| {
            let found = world.components().get_id(type_id).and_then(|id| {
                let entity = world.resource_entities().get(id)?;
                Some((entity, world.get_reflect(entity, type_id).ok()?.as_partial_reflect()))
            });
            let Some((entity, value)) = found else { return true };
            let node = game.reader.with_context(world, game.step_length(), |it| it.node(value));
            for (path, in_source) in numbers_in(&node) {
                let name = [&[name], &path[..]].concat().join(".");
                let path = path.into_iter().map(Value::from).collect();
                let is_changed = false;
                self.constants.push(Constant {
                    name,
                    entity,
                    type_id,
                    path,
                    in_source,
                    is_changed,
                });
            }
            false
        });
        self.change(game, &self.changes.clone())
    }

    /// `changes` has every value that differs from the source, as `NAME=VALUE`.
    pub fn change(&mut self, game: &mut Game, changes: &str) -> Result<(), String> {
        let changes: HashMap<_, _> = changes.split(' ').flat_map(|it| it.split_once('=')).collect();
        for it in &mut self.constants {
            let changed = changes.get(&*it.name).and_then(|text| text.parse::<Value>().ok());
            if std::mem::replace(&mut it.is_changed, changed.is_some()) || it.is_changed {
                let value = changed.as_ref().unwrap_or(&it.in_source);
                set_in(game, it.entity, it.type_id, &it.path, value)
                    .map_err(|why| format!("{}: {why}", it.name))?;
            }
        }
        Ok(())
    }
}

fn numbers_in(node: &Node) -> Vec<(Vec<&'static str>, Value)> {
    match node {
        Node::Bool(_) | Node::Int(_) | Node::F32(_) | Node::F64(_) => {
            node.to_string().parse().into_iter().map(|value| (Vec::new(), value)).collect()
        }
        Node::Fields(fields) if !matches!(fields.first(), Some((_, Node::Timer(_)))) => {
            let parts = fields.iter().flat_map(|(name, part)| {
                numbers_in(part).into_iter().map(|(path, it)| ([&[*name], &path[..]].concat(), it))
            });
            parts.collect()
        }
        _ => Vec::new(),
    }
}
