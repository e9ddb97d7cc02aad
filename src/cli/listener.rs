//! Takes the place of the terminal for one thread, so that the MCP server can run the same commands.

use std::{
    cell::RefCell,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tickscope_run::job::Progress;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Listener>>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub struct Listener {
    pub progress: Progress,
    heard: Mutex<Heard>,
}

#[derive(Default)]
pub struct Heard {
    /// What was printed, warnings included.
    pub lines: Vec<String>,
    /// Whether a result was among them.
    pub has_answer: bool,
    pub png: Option<Vec<u8>>,
    /// The label of each piece of long work so far. `progress` is that of the last.
    pub stages: Vec<&'static str>,
}

impl Listener {
    pub fn current() -> Option<Arc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// From now on, it hears all that this thread prints.
    pub fn listen(self: &Arc<Self>) {
        CURRENT.set(Some(self.clone()));
    }

    /// The label of the long work that is under way, and how many such pieces are done.
    pub fn stage(&self) -> (&'static str, f64) {
        let stages = &self.heard().stages;
        let done = stages.len().saturating_sub(1) as f64 + f64::from(self.progress.fraction());
        (stages.last().unwrap_or(&"Waiting"), done)
    }

    pub fn heard(&self) -> MutexGuard<'_, Heard> {
        self.heard.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
