//! Lists the resources and entities of a world, as the state of one step.

use std::{any::TypeId, sync::Arc};

use bevy_ecs::{
    archetype::Archetype,
    entity::{EntityGeneration, EntityIndex},
    prelude::*,
    resource::IsResource,
};
use serde::{Serialize, Serializer, ser::SerializeStruct};

use crate::{
    loading::RespawnedIds,
    reflected::{Context, Reflected},
};

type PathFilter = dyn Fn(&str) -> bool + Send + Sync;

/// Which components and resources are captured.
#[derive(Clone, Default)]
pub struct TypeFilter {
    pub left_out: Vec<TypeId>,
    pub keeps_path: Option<Arc<PathFilter>>,
}

impl TypeFilter {
    /// The types of an archetype that pass, each with its name in the tree.
    pub fn types_in(
        &self,
        archetype: &Archetype,
        context: &Context,
    ) -> Vec<(&'static str, TypeId)> {
        let named = archetype.components().iter().filter_map(|&component| {
            let id = context.world.components().get_info(component)?.type_id()?;
            let paths = context.registry.get_type_info(id)?.type_path_table();
            let is_kept = !self.left_out.contains(&id)
                && self.keeps_path.as_ref().is_none_or(|keeps| keeps(paths.path()));
            let is_ambiguous = context.registry.is_ambiguous(paths.short_path());
            is_kept.then(|| (if is_ambiguous { paths.path() } else { paths.short_path() }, id))
        });
        named.collect()
    }
}

#[derive(Serialize)]
pub struct WorldState<'a> {
    resources: Components<'a>,
    #[serde(serialize_with = "by_key")]
    pub entities: Vec<EntityState<'a>>,
}

pub struct EntityState<'a> {
    pub id: Entity,
    pub key: String,
    components: Components<'a>,
}

/// In order of name, so that the order in which types were registered does not matter.
struct Components<'a>(Vec<(&'static str, Reflected<'a>)>);

impl<'a> WorldState<'a> {
    /// An entity with no component that passes the filter is left out.
    pub fn read(context: &'a Context<'a>, filter: &TypeFilter) -> Self {
        let (world, mut resources, mut entities) = (context.world, Vec::new(), Vec::new());
        for archetype in world.archetypes().iter().filter(|it| !it.is_empty()) {
            let mut types = filter.types_in(archetype, context);
            if types.is_empty() {
                continue;
            }
            types.sort_unstable();
            for id in archetype.entities().iter().map(|entity| entity.id()) {
                let components = types.iter().filter_map(|&(name, type_id)| {
                    let value = world.get_reflect(id, type_id).ok()?;
                    Some((name, context.reflected(value.as_partial_reflect())))
                });
                // Bevy stores each resource as a component of an entity of its own.
                if world.entity(id).contains::<IsResource>() {
                    resources.extend(components);
                } else {
                    let components = Components(components.collect());
                    entities.push(EntityState { id, key: entity_key(world, id), components });
                }
            }
        }
        resources.sort_unstable_by_key(|(name, _)| *name);
        entities.sort_unstable_by_key(|entity| entity.id.index_u32());
        Self { resources: Components(resources), entities }
    }
}

/// `Player 12v0`, or `12v0` with no `Name`. It has no character that a path would have to quote.
pub fn entity_key(world: &World, entity: Entity) -> String {
    let name = world.get::<Name>(entity).map_or("", Name::as_str);
    let name = name.replace(|c: char| c.is_control() || matches!(c, '[' | ']' | '"'), "_");
    let entity = world.get_resource::<RespawnedIds>().map_or(entity, |ids| ids.first_of(entity));
    match name.trim() {
        "" => entity.to_string(),
        name => format!("{name} {entity}"),
    }
}

/// The name and the id in a key.
pub fn split_entity_key(key: &str) -> Option<(&str, Entity)> {
    let (name, id) = key.rsplit_once(' ').unwrap_or(("", key));
    if id == Entity::PLACEHOLDER.to_string() {
        return Some((name, Entity::PLACEHOLDER));
    }
    let (index, generation) = id.split_once('v')?;
    let index = EntityIndex::from_raw_u32(index.parse().ok()?)?;
    let generation = EntityGeneration::from_bits(generation.parse().ok()?);
    Some((name, Entity::from_index_and_generation(index, generation)))
}

fn by_key<S: Serializer>(entities: &[EntityState], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entities.iter().map(|entity| (&entity.key, &entity.components)))
}

impl Serialize for Components<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Components", self.0.len())?;
        self.0.iter().try_for_each(|(name, value)| fields.serialize_field(name, value))?;
        fields.end()
    }
}
