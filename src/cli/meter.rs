//! A progress bar on standard error, for a person who is watching long work.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tickscope_run::job::Progress;

use super::{interrupt, listener::Listener};

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(100);
const LENGTH: u64 = 1000;

/// Shows a bar while `work` runs, which must print nothing. The bar is gone when this returns.
pub fn metered<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    if let Some(listener) = Listener::current() {
        _ = listener.progress.report(0, 1);
        listener.heard().stages.push(label);
        return work(&listener.progress);
    }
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

/// As [`metered`], for work that ends with what it has at the first Ctrl+C.
pub fn stoppable<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    metered(label, |progress| match Listener::current() {
        // Ctrl+C ends a server.
        Some(_) => work(progress),
        None => interrupt::stopping(progress, work),
    })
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
