//! What Ctrl+C does: it stops a search, or ends the process and leaves no temporary file.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tickscope_format::files::atomic;
use tickscope_run::job::Progress;

/// That of the work which the next Ctrl+C stops, instead of ending the process.
static STOPPABLE: Mutex<Option<Progress>> = Mutex::new(None);

pub fn handle() {
    // This fails only if the program handles or ignores these signals itself.
    _ = ctrlc::try_set_handler(|| stoppable().take().map_or_else(exit, |work| work.stop()));
}

/// While `work` runs, the first Ctrl+C only asks it to stop.
pub fn stopping<T>(progress: &Progress, work: impl FnOnce(&Progress) -> T) -> T {
    *stoppable() = Some(progress.rest(0, 1));
    let result = work(progress);
    *stoppable() = None;
    result
}

/// As [`stopping`], and the process then ends once `work` has returned.
pub fn after_cleaning_up<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    let result = stopping(&progress, work);
    if progress.is_stopping() {
        exit();
    }
    result
}

fn stoppable() -> MutexGuard<'static, Option<Progress>> {
    STOPPABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn exit() {
    atomic::abandon_saves(|| {
        // A shell stops its script only if the program has died of the signal.
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
        std::process::exit(130);
    });
}
