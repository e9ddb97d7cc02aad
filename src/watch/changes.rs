//! Calls a function on a thread of its own whenever one of some files may have changed.

use std::{
    io, mem,
    path::{self, Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use notify::{
    Config, Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode,
    Watcher, event::ModifyKind,
};
use tickscope_format::tree::WORKER_STACK_BYTES;

use super::route::Route;

/// For files of which the system sends no events.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How the files are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writes {
    /// Each is written whole and closed.
    Saves,
    /// A program keeps it open and adds to it.
    Appends,
}

/// It watches until it is dropped.
pub struct Watch(Sender<Signal>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    Confirm,
    Written,
    /// Something on the way to a file was made, removed or renamed.
    Moved,
    Stop,
}

impl Watch {
    /// Calls `look` at once, and after each change. It may ask to be called again after a while.
    /// The files need not exist.
    pub fn start(
        files: impl IntoIterator<Item: AsRef<Path>>,
        writes: Writes,
        look: impl FnMut() -> Option<Duration> + Send + 'static,
    ) -> io::Result<Self> {
        Self::start_with(files, writes, false, look)
    }

    pub(super) fn start_with(
        files: impl IntoIterator<Item: AsRef<Path>>,
        writes: Writes,
        always_polls: bool,
        mut look: impl FnMut() -> Option<Duration> + Send + 'static,
    ) -> io::Result<Self> {
        let files = files.into_iter().map(path::absolute).collect::<io::Result<_>>()?;
        let (sender, signals) = mpsc::channel();
        let watched = Watched { files, writes, always_polls, signals: sender.clone() };
        // One look serves all the events of a save, or of a few frames of a game.
        let gathering = Duration::from_millis(if writes == Writes::Saves { 2 } else { 50 });
        let thread = thread::Builder::new().name("file watch".into());
        thread.stack_size(WORKER_STACK_BYTES).spawn(move || {
            let (mut signal, mut watcher) = (Signal::Moved, None);
            while signal != Signal::Stop {
                // Closing a watcher takes a while, so the old one goes only after the look.
                let old = (signal == Signal::Moved)
                    .then(|| mem::replace(&mut watcher, watched.subscribe()));
                let asked = look();
                drop(old);
                // What that look saw may be undone before the next poll, which then finds no change.
                let must_confirm =
                    signal != Signal::Confirm && watcher.as_ref().is_some_and(|it| it.polls);
                let wait = asked.or(must_confirm.then_some(2 * POLL_INTERVAL));
                signal = match signals.recv_timeout(wait.unwrap_or(Duration::MAX)) {
                    Ok(first) => {
                        thread::sleep(gathering);
                        signals.try_iter().fold(first, Signal::max)
                    }
                    Err(RecvTimeoutError::Timeout) if asked.is_none() => Signal::Confirm,
                    Err(RecvTimeoutError::Timeout) => Signal::Written,
                    Err(RecvTimeoutError::Disconnected) => Signal::Stop,
                };
            }
        })?;
        Ok(Self(sender))
    }

    pub fn look_again(&self) {
        _ = self.0.send(Signal::Written);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.0.send(Signal::Stop);
    }
}

struct Watched {
    files: Vec<PathBuf>,
    writes: Writes,
    always_polls: bool,
    signals: Sender<Signal>,
}

struct Subscription {
    _watcher: Box<dyn Watcher>,
    polls: bool,
}

impl Watched {
    fn subscribe(&self) -> Option<Subscription> {
        let route = Route::to(&self.files);
        // Only Linux tells of each write to a file that stays open.
        let has_events = (self.writes == Writes::Saves || cfg!(target_os = "linux"))
            && !(self.always_polls || route.is_remote());
        let by_events = has_events.then(|| self.by_events(&route).ok()).flatten();
        let polls = by_events.is_none();
        let watcher = by_events
            .map_or_else(|| self.by_polling(), Ok)
            .map(|_watcher| Subscription { _watcher, polls });
        // A folder that was made meanwhile has no watch yet.
        if Route::to(&self.files) != route {
            _ = self.signals.send(Signal::Moved);
        }
        watcher.inspect_err(|error| log::warn!("cannot watch {:?}: {error}", self.files)).ok()
    }

    fn by_events(&self, route: &Route) -> notify::Result<Box<dyn Watcher>> {
        let entries = route.entries.clone();
        let send = self.sender(move |path| entries.contains(path));
        // Without the mask, each read would be an event.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(send, config)?;
        for folder in &route.folders {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        // One of these may well be unreadable, and then its entries are seldom renamed.
        for folder in route.folders_above() {
            _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        Ok(Box::new(watcher))
    }

    fn by_polling(&self) -> notify::Result<Box<dyn Watcher>> {
        // Times on a network are coarse, and one small file is cheap to read.
        let is_small = self.writes == Writes::Saves && self.files.len() == 1;
        let config = Config::default().with_poll_interval(POLL_INTERVAL);
        let config = config.with_compare_contents(is_small && self.files[0].is_file());
        let files = self.files.clone();
        let send = self.sender(move |path| files.iter().any(|file| file.starts_with(path)));
        let mut watcher = PollWatcher::new(send, config)?;
        for file in &self.files {
            // A missing file is awaited in the nearest folder that exists.
            _ = file.ancestors().find(|it| watcher.watch(it, RecursiveMode::NonRecursive).is_ok());
        }
        Ok(Box::new(watcher))
    }

    fn sender(
        &self,
        is_ours: impl Fn(&Path) -> bool + Send + 'static,
    ) -> impl Fn(notify::Result<Event>) + Send + 'static {
        let signals = self.signals.clone();
        move |event| {
            _ = signals.send(match event {
                Ok(event) if event.need_rescan() => Signal::Moved,
                Ok(event) if !event.paths.iter().any(|path| is_ours(path)) => return,
                Ok(Event { kind: EventKind::Modify(how), .. })
                    if !matches!(how, ModifyKind::Name(_)) =>
                {
                    Signal::Written
                }
                Ok(_) => Signal::Moved,
                // A file that is gone also makes an event, and any other error would only repeat.
                Err(_) => return,
            });
        }
    }
}
