//! A parsed config with its type erased.

use std::{any::Any, sync::Arc};

/// A config that the game has accepted.
#[derive(Clone)]
pub struct Config {
    pub text: Arc<str>,
    pub(super) parsed: Arc<dyn Any + Send + Sync>,
}

impl Config {
    pub fn parsed<T: Any>(&self) -> &T {
        self.parsed.downcast_ref().expect("a config is only given to the game that parsed it")
    }
}
