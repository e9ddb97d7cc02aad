//! A progress bar on standard error, for a person who is watching long work.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::history::job::Progress;

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(100);
const LENGTH: u64 = 1000;

/// `work` must print nothing. The bar is gone when this returns.
pub fn metered<T>(doing: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return work(progress);
    }
    thread::scope(|scope| {
        // Dropped when the work ends, also if it panics.
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let goes_on = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            let Some(bar) = goes_on(DELAY).then(|| bar(doing)) else { return };
            loop {
                show(&bar, progress.fraction());
                if !goes_on(INTERVAL) {
                    return;
                }
            }
        });
        work(progress)
    })
}

fn bar(doing: &'static str) -> ProgressBar {
    ProgressBar::new(LENGTH).with_message(doing).with_finish(ProgressFinish::AndClear)
}

/// Work that cannot tell how far it is shows only its time.
fn show(bar: &ProgressBar, fraction: f32) {
    let template = match fraction > 0.0 {
        true => "{msg} [{bar:30}] {percent:>3}%, {elapsed}",
        false => "{msg}, {elapsed}",
    };
    let style = ProgressStyle::with_template(template).expect("the templates are sound");
    bar.set_style(style.progress_chars("=> "));
    bar.set_position((fraction * LENGTH as f32) as u64);
}
