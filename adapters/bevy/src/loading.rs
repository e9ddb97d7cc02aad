//! Puts a captured state back into the world.

use std::{any::TypeId, cell::RefCell, fmt, time::Duration};

use bevy_ecs::{
    entity::{EntityHashMap, EntityHashSet},
    entity_disabling::Disabled,
    prelude::*,
    relationship::RelationshipAccessor,
    resource::IsResource,
};
use bevy_reflect::{TypeRegistration, TypeRegistry};
use bevy_transform::components::Transform;
use serde::{
    Deserializer,
    de::{DeserializeSeed, Error, MapAccess, Visitor},
};

use crate::{
    reflected::Context,
    state::split_entity_key,
    systems::StepCopier,
    values::{Loaded, Reader, ValueSeed, copy_into, is_whole},
};

/// An entity that is spawned again gets a new id, and keeps its key through these.
#[derive(Resource, Default)]
pub struct RespawnedIds {
    first: EntityHashMap<Entity>,
    newest: EntityHashMap<Entity>,
}

impl RespawnedIds {
    pub fn first_of(&self, entity: Entity) -> Entity {
        self.first.get(&entity).copied().unwrap_or(entity)
    }
}

/// The entities that the loaded state lacks, each with whether the game had disabled it. They are
/// only disabled until play goes on, so that scrubbing forward again finds them whole.
#[derive(Resource, Default)]
struct HiddenEntities(EntityHashMap<bool>);

pub fn despawn_hidden(world: &mut World) {
    let hidden = world.get_resource_mut::<HiddenEntities>().map(|mut it| std::mem::take(&mut it.0));
    hidden.iter().flat_map(|it| it.keys()).for_each(|&entity| _ = world.try_despawn(entity));
}

/// Reads a whole state first, so that after an error the world is as it was.
pub struct WorldLoader<'a> {
    pub world: &'a mut World,
    pub timestep: Duration,
}

type Components<'a> = Vec<(&'a TypeRegistration, Loaded)>;

#[derive(Default)]
struct Snapshot<'a> {
    resources: Components<'a>,
    entities: Vec<(Entity, String, Components<'a>)>,
}

impl<'de> DeserializeSeed<'de> for WorldLoader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        let Self { world, timestep } = self;
        let registry = world.resource::<AppTypeRegistry>().clone();
        let registry = &*registry.read();
        let shared = RefCell::new((&mut *world, EntityHashSet::default()));
        let entity_of = |key: &str| {
            let (world, spawned) = &mut *shared.borrow_mut();
            Some(find_or_spawn(world, split_entity_key(key)?.1, spawned))
        };
        let reader = Reader { registry, timestep, entity_of: &entity_of };
        let snapshot = source.deserialize_map(StateVisitor { reader: &reader, registry });
        let (_, mut spawned) = shared.into_inner();
        let loaded = snapshot.and_then(|snapshot| {
            let present = loaded_types_by_entity(world, registry, timestep);
            snapshot.check(world, &present).map_err(Error::custom)?;
            snapshot.apply(world, registry, present, &mut spawned);
            Ok(())
        });
        // These were only referred to, and had been despawned at that step too.
        spawned.into_iter().for_each(|entity| _ = world.try_despawn(entity));
        loaded
    }
}

fn find_or_spawn(world: &mut World, first: Entity, spawned: &mut EntityHashSet) -> Entity {
    let newest = world.get_resource_or_init::<RespawnedIds>().newest.get(&first).copied();
    let entity = newest.unwrap_or(first);
    let exists = world.get_entity(entity).is_ok_and(|it| !it.contains::<IsResource>());
    if exists || first == Entity::PLACEHOLDER {
        return entity;
    }
    let entity = world.spawn_empty().id();
    let mut ids = world.resource_mut::<RespawnedIds>();
    ids.newest.insert(first, entity);
    ids.first.insert(entity, first);
    spawned.insert(entity);
    entity
}

/// The engine's own types are left as they are, or a load would resize the window and the like.
fn is_loaded(world: &World, registration: &TypeRegistration) -> bool {
    let (id, path) = (registration.type_id(), registration.type_info().type_path());
    let is_wanted = !path.starts_with("bevy_")
        || [TypeId::of::<Transform>(), TypeId::of::<ChildOf>()].contains(&id)
        || path.ends_with("::Visibility");
    is_wanted && !is_kept_by_hooks(world, id)
}

/// Such as `Children`, which follows `ChildOf`.
fn is_kept_by_hooks(world: &World, id: TypeId) -> bool {
    let info = world.components().get_id(id).and_then(|id| world.components().get_info(id));
    let accessor = info.and_then(|info| info.relationship_accessor());
    matches!(accessor, Some(RelationshipAccessor::RelationshipTarget { .. }))
}

/// For each entity that has any, the types that are both captured and loaded.
fn loaded_types_by_entity<'a>(
    world: &World,
    registry: &'a TypeRegistry,
    timestep: Duration,
) -> EntityHashMap<Vec<&'a TypeRegistration>> {
    let (context, filter) =
        (Context { world, registry, timestep }, &world.resource::<StepCopier>().filter);
    let mut found = EntityHashMap::default();
    for archetype in world.archetypes().iter() {
        let types =
            filter.types_in(archetype, &context).into_iter().filter_map(|(_, id)| registry.get(id));
        let types: Vec<_> = types.filter(|it| is_loaded(world, it)).collect();
        let ids = archetype.entities().iter().map(|entity| entity.id());
        let ids = ids.filter(|&id| !types.is_empty() && !world.entity(id).contains::<IsResource>());
        found.extend(ids.map(|id| (id, types.clone())));
    }
    found
}

impl Snapshot<'_> {
    fn check(
        &self,
        world: &World,
        present: &EntityHashMap<Vec<&TypeRegistration>>,
    ) -> Result<(), String> {
        for (entity, _, components) in &self.entities {
            let now = present.get(entity).into_iter().flatten().copied();
            let then = components.iter().map(|(it, _)| *it).filter(|it| is_loaded(world, it));
            let all: Vec<_> = now.chain(then).collect();
            let is_in_one = |it: &TypeRegistration| {
                all.iter().filter(|other| other.type_id() == it.type_id()).count() == 1
            };
            if let Some(fixed) =
                all.iter().find(|it| it.data::<ReflectComponent>().is_none() && is_in_one(it))
            {
                let name = fixed.type_info().type_path_table().short_path();
                return Err(format!("{name} needs #[reflect(Component)] to be added or removed"));
            }
        }
        Ok(())
    }

    /// Takes each entity that it uses out of `spawned`.
    fn apply(
        self,
        world: &mut World,
        registry: &TypeRegistry,
        mut present: EntityHashMap<Vec<&TypeRegistration>>,
        spawned: &mut EntityHashSet,
    ) {
        let mut hidden = world.remove_resource::<HiddenEntities>().unwrap_or_default();
        for (registration, value) in self.resources {
            let id = world.components().get_id(registration.type_id());
            let entity = id.and_then(|id| world.resource_entities().get(id));
            if let Some(entity) = entity.filter(|_| is_loaded(world, registration)) {
                set(world, registry, entity, registration, value);
            }
        }
        for (entity, name, mut components) in self.entities {
            let is_new =
                components.iter().any(|(it, _)| is_loaded(world, it)) && spawned.remove(&entity);
            // A hook of the game may have despawned it meanwhile.
            let Ok(mut target) = world.get_entity_mut(entity) else { continue };
            if hidden.0.remove(&entity) == Some(false) {
                target.remove::<Disabled>();
            }
            if is_new && !name.is_empty() {
                target.insert(Name::new(name));
            }
            for old in present.remove(&entity).unwrap_or_default() {
                if components.iter().all(|(it, _)| it.type_id() != old.type_id()) {
                    old.data::<ReflectComponent>().inspect(|it| it.remove(&mut target));
                }
            }
            // A new entity gets the engine's types too, since it has nothing else.
            components.retain(|(it, _)| {
                is_loaded(world, it) || (is_new && !is_kept_by_hooks(world, it.type_id()))
            });
            components.into_iter().for_each(|(it, value)| set(world, registry, entity, it, value));
        }
        for &entity in present.keys() {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                hidden.0.entry(entity.id()).or_insert(entity.contains::<Disabled>());
                entity.insert(Disabled);
            }
        }
        world.insert_resource(hidden);
    }
}

/// A value that is the same is not touched, so that change detection sees only real changes.
fn set(
    world: &mut World,
    registry: &TypeRegistry,
    entity: Entity,
    registration: &TypeRegistration,
    value: Loaded,
) {
    let id = registration.type_id();
    if world.get_reflect(entity, id).is_ok_and(|old| old.reflect_partial_eq(&*value) == Some(true))
    {
        return;
    }
    if let Ok(mut old) = world.get_reflect_mut(entity, id) {
        copy_into(old.as_partial_reflect_mut(), &*value);
    } else if let Some(component) =
        registration.data::<ReflectComponent>().filter(|_| is_whole(&*value))
        && let Ok(mut entity) = world.get_entity_mut(entity)
    {
        component.insert(&mut entity, &*value, registry);
    }
}

/// Reads the fields of a `WorldState`.
#[derive(Clone, Copy)]
struct StateVisitor<'a, 'r> {
    reader: &'a Reader<'a>,
    registry: &'r TypeRegistry,
}

struct EntitiesVisitor<'a, 'r>(StateVisitor<'a, 'r>);
struct ComponentsVisitor<'a, 'r>(StateVisitor<'a, 'r>);

/// Reads a map with a visitor.
struct MapSeed<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for MapSeed<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<V::Value, D::Error> {
        source.deserialize_map(self.0)
    }
}

impl<'de, 'r> Visitor<'de> for StateVisitor<'_, 'r> {
    type Value = Snapshot<'r>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("resources and entities")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Snapshot<'r>, A::Error> {
        let mut snapshot = Snapshot::default();
        while let Some(name) = map.next_key::<String>()? {
            match &*name {
                "resources" => {
                    snapshot.resources = map.next_value_seed(MapSeed(ComponentsVisitor(self)))?
                }
                "entities" => {
                    snapshot.entities = map.next_value_seed(MapSeed(EntitiesVisitor(self)))?
                }
                _ => return Err(Error::unknown_field(&name, &["resources", "entities"])),
            }
        }
        Ok(snapshot)
    }
}

impl<'de, 'r> Visitor<'de> for EntitiesVisitor<'_, 'r> {
    type Value = Vec<(Entity, String, Components<'r>)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("entities by key")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entities = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            let found = (self.0.reader.entity_of)(&key).zip(split_entity_key(&key));
            let (entity, (name, _)) =
                found.ok_or_else(|| Error::custom(format!("{key} is no entity's key")))?;
            entities.push((
                entity,
                name.into(),
                map.next_value_seed(MapSeed(ComponentsVisitor(self.0)))?,
            ));
        }
        Ok(entities)
    }
}

impl<'de, 'r> Visitor<'de> for ComponentsVisitor<'_, 'r> {
    type Value = Components<'r>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("values by the name of their type")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Components<'r>, A::Error> {
        let (StateVisitor { reader, registry }, mut components) = (self.0, Vec::new());
        while let Some(name) = map.next_key::<String>()? {
            let registration =
                registry.get_with_short_type_path(&name).or(registry.get_with_type_path(&name));
            let registration = registration
                .ok_or_else(|| Error::custom(format!("the game has no type {name}")))?;
            let info = Some(registration.type_info());
            components.push((registration, map.next_value_seed(ValueSeed { reader, info })?));
        }
        Ok(components)
    }
}
