//! Makes a game a worker: a program that Tickscope starts and steps. `docs/reference/protocol.md`
//! describes that.
//!
//! The game's world is the same in live play and unseen. It has no real window and no speaker, and
//! draws into a texture. Whatever is real belongs to the worker.

mod config;
mod editing;
mod game;
mod input;
mod keyboard;
mod link;
mod loading;
mod pads;
mod requests;
#[cfg(target_os = "linux")]
mod sandbox;
mod screen;
#[cfg(feature = "audio")]
mod sound;
mod things;
mod watching;
mod window;

use std::{any::TypeId, env, sync::Arc, time::Duration};

use bevy_app::{PluginGroupBuilder, prelude::*};
use bevy_ecs::prelude::*;
use bevy_reflect::{GetTypeRegistration, PartialReflect, Reflect, TypePath, TypeRegistry};
use bevy_render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_winit::{WinitPlugin, WinitSettings};

use self::config::ConfigType;
use crate::{
    messages::{self, MessageSource},
    state::TypeFilter,
};

/// A step of a game that has no fixed systems.
pub const FRAME_LENGTH: Duration = Duration::from_nanos(16_666_667);

/// Bevy's plugins, changed so that Tickscope can run the game. If Tickscope did not start the
/// program, they are left as they are.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use tickscope_bevy::Tickscope;
/// #[derive(Resource, Reflect)]
/// struct Tuning {
///     gravity: f32,
/// }
///
/// App::new()
///     .add_plugins(Tickscope::with(DefaultPlugins).config::<Tuning>())
///     .insert_resource(Tuning { gravity: 9.8 })
///     .run();
/// ```
#[must_use]
pub struct Tickscope {
    plugins: PluginGroupBuilder,
    worker: WorkerPlugin,
}

#[derive(Clone, Default)]
struct WorkerPlugin {
    filter: TypeFilter,
    config: Vec<ConfigType>,
    messages: Vec<fn() -> MessageSource>,
}

impl Tickscope {
    /// Takes `DefaultPlugins`, after any `set` or `disable`, or `MinimalPlugins`.
    pub fn with(plugins: impl PluginGroup) -> Self {
        Self { plugins: plugins.build(), worker: WorkerPlugin::default() }
    }

    /// Makes the numbers and bools of this resource the config, which Tickscope can tune. It must
    /// exist by the end of the first frame, and is left out of the state.
    pub fn config<R: Resource + Reflect + TypePath + GetTypeRegistration>(mut self) -> Self {
        self.worker.config.push(ConfigType {
            name: R::short_type_path(),
            type_id: TypeId::of::<R>(),
            register: TypeRegistry::register::<R>,
        });
        self.without::<R>()
    }

    /// Shows each message of this type as an event.
    pub fn message<M: Message + PartialReflect>(mut self) -> Self {
        self.worker.messages.push(messages::source::<M>);
        self
    }

    /// Leaves a component or resource out of the state.
    pub fn without<T: 'static>(mut self) -> Self {
        self.worker.filter.left_out.push(TypeId::of::<T>());
        self
    }

    /// Keeps the components and resources whose type path passes, in place of the game's own and
    /// their `Transform`s.
    pub fn filter(mut self, keeps: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.worker.filter.keeps_path = Some(Arc::new(keeps));
        self
    }
}

impl PluginGroup for Tickscope {
    fn build(self) -> PluginGroupBuilder {
        if !is_worker() {
            return self.plugins;
        }
        #[cfg(target_os = "linux")]
        sandbox::enter(mode() == "unseen");
        // With more threads, the commands of a parallel query come in any order.
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(1).build());
        let plugins = without::<PipelinedRenderingPlugin>(without::<WinitPlugin>(self.plugins));
        #[cfg(feature = "audio")]
        let plugins = match plugins.enabled::<bevy_audio::AudioPlugin>() {
            true => without::<bevy_audio::AudioPlugin>(plugins).add(sound::SoundPlugin),
            false => plugins,
        };
        plugins.add(self.worker)
    }
}

impl Plugin for WorkerPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<WinitSettings>().add_plugins((loading::plugin, pads::plugin));
        let options = self.clone();
        app.set_runner(move |app| requests::serve(app, options));
    }
}

/// The seed of the run, if Tickscope started the game. Seed the game's random numbers with it.
pub fn seed() -> Option<u64> {
    env::var("TICKSCOPE_SEED").ok().filter(|_| is_worker())?.parse().ok()
}

pub fn is_worker() -> bool {
    !mode().is_empty()
}

fn mode() -> String {
    env::var("TICKSCOPE_WORKER").unwrap_or_default()
}

fn without<P: Plugin>(plugins: PluginGroupBuilder) -> PluginGroupBuilder {
    if plugins.contains::<P>() { plugins.disable::<P>() } else { plugins }
}
