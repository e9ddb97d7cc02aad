//! Chooses the resources and entities of a world that make up the state, and reads them.

use std::{
    any::TypeId,
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use bevy_ecs::{
    archetype::{Archetype, ArchetypeId},
    component::ComponentId,
    entity_disabling::Disabled,
    prelude::*,
    resource::IsResource,
};
use bevy_reflect::{ReflectFromPtr, TypeRegistry};
use bevy_transform::components::Transform;

use crate::{crates::is_games, keys::Keys, node::Node, reflected::Context};

type PathFilter = dyn Fn(&str) -> bool + Send + Sync;

#[derive(Clone, Default)]
pub struct TypeFilter {
    pub left_out: Vec<TypeId>,
    /// With none, the game's own types are kept.
    pub keeps_path: Option<Arc<PathFilter>>,
}

/// A type of component or resource that is in the state.
#[derive(Clone, Copy)]
pub struct Kept {
    pub name: &'static str,
    pub type_id: TypeId,
    id: ComponentId,
    form: Form,
    /// It is shown only beside another, and no entity is named after it.
    is_companion: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Marker,
    Reflected,
    LacksReflect,
}

#[derive(Default)]
pub struct StateReader {
    filter: TypeFilter,
    pub keys: Keys,
    kept: HashMap<ComponentId, Option<Kept>>,
    /// For each archetype that has been seen, in order of name.
    types: Vec<Vec<Kept>>,
    of_entities: Vec<ArchetypeId>,
    of_resources: Vec<ArchetypeId>,
    unreported: BTreeSet<&'static str>,
}

impl StateReader {
    pub fn new(filter: TypeFilter) -> Self {
        Self { filter, ..Self::default() }
    }

    /// Gives keys to new entities. To get the same keys in each run, call it after every step.
    pub fn follow(&mut self, world: &World) {
        self.add_archetypes(world);
        self.keys.free_despawned(world);
        for &id in &self.of_entities {
            let (archetype, mut label) = (&world.archetypes()[id], None);
            for entity in archetype.entities().iter().map(|it| it.id()) {
                if self.keys.get(entity).is_none() {
                    let name = world.get::<Name>(entity).map(|it| it.trim());
                    let name = name.filter(|it| !it.is_empty());
                    let label =
                        name.unwrap_or_else(|| label.get_or_insert_with(|| self.label(world, id)));
                    self.keys.add(entity, label);
                }
            }
        }
    }

    /// A line for the log, if types that lack `Reflect` were found since the last call.
    pub fn take_remark(&mut self) -> Option<String> {
        let names = Vec::from_iter(std::mem::take(&mut self.unreported)).join(", ");
        (!names.is_empty()).then(|| {
            format!("Tickscope cannot read {names}. Add #[derive(Reflect)], and register a generic type.")
        })
    }

    pub fn with_context<T>(
        &self,
        world: &World,
        step_length: Duration,
        read: impl FnOnce(&Context) -> T,
    ) -> T {
        let registry = &world.resource::<AppTypeRegistry>().read();
        read(&Context { world, registry, keys: &self.keys, step_length })
    }

    pub fn state(&self, context: &Context) -> Node {
        let resources = self.resources(context.world).into_iter();
        let resources = resources.map(|(entity, it)| (it.name, it.read(context, entity)));
        let entities = self.keys.iter().map(|(entity, key)| {
            let types = self.types_of(context.world, entity).iter();
            (
                key.into(),
                Node::Fields(types.map(|it| (it.name, it.read(context, entity))).collect()),
            )
        });
        Node::Fields(vec![
            ("resources", Node::Fields(resources.collect())),
            ("entities", Node::Map(entities.collect())),
        ])
    }

    /// In order of name. Bevy stores each as a component of an entity of its own.
    pub fn resources(&self, world: &World) -> Vec<(Entity, Kept)> {
        let mut found = Vec::new();
        for &id in &self.of_resources {
            for entity in world.archetypes()[id].entities() {
                found.extend(self.types[id.index()].iter().map(|&it| (entity.id(), it)));
            }
        }
        found.sort_unstable_by_key(|(_, it)| it.name);
        found
    }

    pub fn types_of(&self, world: &World, entity: Entity) -> &[Kept] {
        let index = world.entity(entity).archetype().id().index();
        self.types.get(index).map_or(&[], Vec::as_slice)
    }

    /// Entities that have moved to another archetype since `follow` cannot be read until this is called.
    pub fn add_archetypes(&mut self, world: &World) {
        let registry = world.resource::<AppTypeRegistry>().read();
        let is_resource = world.component_id::<IsResource>();
        for archetype in world.archetypes().iter().skip(self.types.len()) {
            let types = self.types_in(archetype, world, &registry);
            if types.iter().any(|it| !it.is_companion) {
                match is_resource.is_some_and(|id| archetype.contains(id)) {
                    true => self.of_resources.push(archetype.id()),
                    false => self.of_entities.push(archetype.id()),
                }
            }
            self.types.push(types);
        }
    }

    fn types_in(&mut self, of: &Archetype, world: &World, registry: &TypeRegistry) -> Vec<Kept> {
        for &id in of.components() {
            self.kept.entry(id).or_insert_with(|| {
                let kept = self.filter.kept(id, world, registry)?;
                self.unreported.extend((kept.form == Form::LacksReflect).then_some(kept.name));
                Some(kept)
            });
        }
        let mut types = Vec::from_iter(of.components().iter().filter_map(|id| self.kept[id]));
        types.sort_unstable_by_key(|it| it.name);
        types
    }

    /// The type that the fewest entities have, such as `Paddle` and not `Collider`. Among equals a
    /// marker comes first, and then what the game writes first when it spawns.
    fn label(&self, world: &World, of: ArchetypeId) -> &'static str {
        let count = |id| -> u32 {
            let archetypes = self.of_entities.iter().map(|&it| &world.archetypes()[it]);
            archetypes.filter(|it| it.contains(id)).map(Archetype::len).sum()
        };
        let place = |id| {
            let bundles = world.bundles().iter().map(|it| it.explicit_components());
            let bundles = bundles.filter(|it| it.len() > 1);
            bundles.filter_map(|ids| ids.iter().position(|&it| it == id)).min()
        };
        let types = self.types[of.index()].iter().filter(|it| !it.is_companion);
        let best = types.min_by_key(|it| {
            (count(it.id), it.form != Form::Marker, place(it.id).unwrap_or(usize::MAX))
        });
        best.map_or("Entity", |it| it.name)
    }
}

impl TypeFilter {
    fn kept(&self, id: ComponentId, world: &World, registry: &TypeRegistry) -> Option<Kept> {
        let info = world.components().get_info(id)?;
        let (type_id, path) = (info.type_id()?, info.name());
        let form = match registry.get_type_data::<ReflectFromPtr>(type_id) {
            _ if info.layout().size() == 0 => Form::Marker,
            Some(_) => Form::Reflected,
            None => Form::LacksReflect,
        };
        let is_usual = [TypeId::of::<Transform>(), TypeId::of::<Disabled>()].contains(&type_id);
        let (is_kept, is_companion) = match &self.keeps_path {
            Some(keeps) => (keeps(&path) && (registry.contains(type_id) || is_games(&path)), false),
            None => (is_usual || is_games(&path), is_usual),
        };
        let is_noise = [TypeId::of::<Name>(), TypeId::of::<IsResource>()].contains(&type_id);
        if !is_kept || is_noise || self.left_out.contains(&type_id) {
            return None;
        }
        let short = path.shortname().to_string();
        let is_ambiguous = world.components().iter_registered().any(|(other, info)| {
            let name = info.name();
            other != id
                && name.contains(short.split('<').next().unwrap_or_default())
                && self.keeps_path.as_ref().map_or_else(|| is_games(&name), |keeps| keeps(&name))
                && name.shortname().to_string() == short
        });
        // serde wants the name of a field to last. This happens once for each type.
        let name = if is_ambiguous { path.to_string() } else { short }.leak();
        Some(Kept { name, type_id, id, form, is_companion })
    }
}

impl Kept {
    pub fn read(&self, context: &Context, entity: Entity) -> Node {
        if self.form == Form::Marker {
            return Node::Bool(true);
        }
        match context.world.get_reflect(entity, self.type_id) {
            Ok(value) => context.node(value.as_partial_reflect()),
            Err(_) => Node::Opaque("needs #[derive(Reflect)]".into()),
        }
    }
}
