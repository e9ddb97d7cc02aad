//! A hosted game that says it is as slow as an external one.

use std::sync::Arc;

use tickscope_format::{config::RonError, game::GameInfo};
use tickscope_run::{
    config::Setting,
    job::Progress,
    replay::{Halt, Replayer},
    runner::{Abilities, Flow, Report, Runner, Trial},
};

#[derive(Clone)]
pub struct Slow {
    pub game: Replayer,
    pub snapshots: bool,
    /// It says that its settings take effect only from step 0.
    pub has_constants: bool,
}

impl Slow {
    pub fn new(game: &Replayer, snapshots: bool) -> Self {
        Self { game: game.clone(), snapshots, has_constants: false }
    }
}

impl Runner for Slow {
    fn info(&self) -> &Arc<GameInfo> {
        Runner::info(&self.game)
    }

    fn declared(&self) -> &GameInfo {
        self.game.declared()
    }

    fn abilities(&self) -> Abilities {
        Abilities { is_slow: true, snapshots: self.snapshots, ..self.game.abilities() }
    }

    fn built_in_config(&self) -> Arc<str> {
        self.game.built_in_config()
    }

    fn check_config(&self, text: &str) -> Result<(), RonError> {
        self.game.check_config(text)
    }

    fn settings(&self, config: &str) -> Result<Vec<Setting>, RonError> {
        let settings = self.game.settings(config)?.into_iter();
        Ok(settings.map(|it| Setting { needs_restart: self.has_constants, ..it }).collect())
    }

    fn set_in_config(&self, config: &str, path: &str, value: &str) -> Result<String, RonError> {
        self.game.set_in_config(config, path, value)
    }

    fn with_own_cache(&self) -> Box<dyn Runner> {
        Box::new(self.clone())
    }

    fn play(
        &self,
        trial: Trial<'_>,
        progress: &Progress,
        visit: &mut dyn FnMut(&Report<'_>) -> Flow,
    ) -> Result<(), Halt> {
        Runner::play(&self.game, trial, progress, visit)
    }
}
