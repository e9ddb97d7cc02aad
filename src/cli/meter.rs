//! A progress bar on standard error, for a person who is watching long work.

use std::{
    io::{self, IsTerminal},
    sync::{
        Mutex, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tickscope_run::job::Progress;

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(100);
const LENGTH: u64 = 1000;

/// Shows a bar while `work` runs, which must print nothing. The bar is gone when this returns.
pub fn metered<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return work(progress);
    }
    thread::scope(|scope| {
        // Dropped when the work ends, also if it panics.
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_running = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            let Some(bar) = is_running(DELAY).then(|| bar(label)) else { return };
            loop {
                show(&bar, progress.fraction());
                if !is_running(INTERVAL) {
                    return;
                }
            }
        });
        work(progress)
    })
}

/// The work that the next Ctrl+C stops.
static STOPPABLE: Mutex<Option<Progress>> = Mutex::new(None);

/// As [`metered`], for work that ends with what it has at the first Ctrl+C.
pub fn stoppable<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let set = |progress| *STOPPABLE.lock().unwrap_or_else(PoisonError::into_inner) = progress;
    metered(label, |progress| {
        set(Some(progress.rest(0, 1)));
        let result = work(progress);
        set(None);
        result
    })
}

/// Returns whether there was work to stop.
pub fn stop_work() -> bool {
    STOPPABLE
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take()
        .inspect(Progress::stop)
        .is_some()
}

fn bar(label: &'static str) -> ProgressBar {
    ProgressBar::new(LENGTH).with_message(label).with_finish(ProgressFinish::AndClear)
}

/// Work that reports no progress shows only the time that it has taken.
fn show(bar: &ProgressBar, fraction: f32) {
    let template = match fraction > 0.0 {
        true => "{msg} [{bar:30}] {percent:>3}%, {elapsed}",
        false => "{msg}, {elapsed}",
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.set_style(style.progress_chars("=> "));
    bar.set_position((fraction * LENGTH as f32) as u64);
}
