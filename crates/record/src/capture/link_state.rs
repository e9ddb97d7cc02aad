//! What a capture keeps of its link.

use std::sync::Arc;

use crate::link::game::Client;

/// What the game's thread knows of the link, whether or not there is one.
pub struct LinkState {
    pub name: String,
    pub steps_per_second: u32,
    pub has_storage: bool,
    pub client: Option<Arc<Client>>,
    pub next_step: u64,
    /// It changes only between two steps, so that a step is copied whole or not at all.
    pub is_idle: bool,
    pub is_paused: bool,
    /// The step that was loaded since the last one that was added.
    pub loaded: Option<u64>,
}

impl LinkState {
    pub fn new(name: &str, steps_per_second: u32, has_storage: bool) -> Self {
        let (client, next_step, is_idle, is_paused, loaded) = Default::default();
        let name = name.into();
        Self { name, steps_per_second, has_storage, client, next_step, is_idle, is_paused, loaded }
    }

    /// The frames that a game draws while the window holds it are no part of its run.
    #[inline]
    pub fn keeps_frames(&self) -> bool {
        !self.is_idle && !self.is_paused
    }

    #[inline]
    pub fn update_idle(&mut self) {
        self.is_idle = !self.has_storage && self.client.as_ref().is_some_and(|it| !it.is_sending());
    }
}
