//! Saves every flight recorder when a thread panics. A hook also runs under `panic = "abort"`,
//! where nothing is dropped.

use std::{
    panic,
    sync::{Arc, Mutex, Once, PoisonError, Weak},
    thread,
    time::Duration,
};

use super::message::Batch;
use crate::background::Queue;

/// The panic may be on the writer's own thread, which then never answers.
const MAX_WAIT: Duration = Duration::from_secs(10);

static RECORDERS: Mutex<Vec<Weak<Queue<Batch>>>> = Mutex::new(Vec::new());

pub fn save_on_panic(queue: &Arc<Queue<Batch>>) {
    static INSTALL: Once = Once::new();
    // Changing the hook during a panic would abort the process.
    if !thread::panicking() {
        INSTALL.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                earlier(info);
                save_all();
            }));
        });
    }
    let mut recorders = RECORDERS.lock().unwrap_or_else(PoisonError::into_inner);
    recorders.retain(|queue| queue.strong_count() > 0);
    recorders.push(Arc::downgrade(queue));
}

fn save_all() {
    let recorders = RECORDERS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    for queue in recorders.iter().filter_map(Weak::upgrade) {
        if let Err(error) = queue.save(MAX_WAIT) {
            log::warn!("a flight recorder was not saved: {:?}", error.to_string());
        }
    }
}
