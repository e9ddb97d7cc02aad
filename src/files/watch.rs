//! Notices when a text file is saved, however the editor goes about it.
//!
//! An event is only a reason to look: what counts is whether the text has changed. Folders are
//! watched rather than the file, because many editors replace it with a new one.

use std::{
    collections::BTreeSet,
    path::{self, Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

use super::{
    error::FileError,
    links::{folder_of, link_chain},
    text::read_ron,
};

const DEBOUNCE: Duration = Duration::from_millis(30);

/// How long a file may be missing or empty in the middle of a save before that is an error.
const GRACE: Duration = Duration::from_millis(300);

type FileContent = Result<String, FileError>;

/// Watches one RON file until it is dropped.
pub struct FileWatcher {
    path: PathBuf,
    news: SharedNews,
    worker: Sender<Message>,
}

impl FileWatcher {
    /// Starts watching. `wake` is called from another thread when [`poll`](Self::poll) has news.
    ///
    /// What the file holds now is not news, so read it after this call and no save is missed. It
    /// need not exist yet, but its folder must.
    pub fn new(path: &Path, wake: impl Fn() + Send + Sync + 'static) -> Result<Self, FileError> {
        let cannot_watch =
            |error: notify::Error| FileError::new(path, format!("cannot watch it: {error}"));
        let from_io = |error| FileError::from_io(path, &error);
        let absolute = path::absolute(path).map_err(from_io)?;
        folder_of(&absolute).metadata().map_err(from_io)?;

        let (worker, inbox) = mpsc::channel();
        let events = worker.clone();
        let forward = move |batch| drop(events.send(Message::Events(batch)));
        let debouncer = new_debouncer(DEBOUNCE, None, forward).map_err(cannot_watch)?;
        let mut watches = Watches { debouncer, names: Vec::new(), folders: BTreeSet::new() };
        watches.follow(&absolute).map_err(cannot_watch)?;

        let file = WatchedFile { absolute, as_given: path.to_owned() };
        let news = SharedNews::new(file.read());
        let lookout = WatchThread { file, watches, news: news.clone(), wake, failing_since: None };
        let thread = thread::Builder::new().name("file watcher".into());
        thread.spawn(move || lookout.run(&inbox)).map_err(from_io)?;
        Ok(Self { path: path.to_owned(), news, worker })
    }

    /// The newest text, or why there is none, if that differs from what was last given or noted.
    /// It never waits for the disk.
    pub fn poll(&mut self) -> Option<Result<String, FileError>> {
        let mut news = self.news.lock();
        news.known = news.unread.take()?;
        Some(news.known.clone())
    }

    /// Says that this program saved `text` to the file, so that it does not come back as news.
    pub fn note_own_save(&mut self, text: &str) {
        let mut news = self.news.lock();
        *news = News { known: Ok(text.to_owned()), unread: None, own_saves: news.own_saves + 1 };
        let _ = self.worker.send(Message::OwnSave);
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for FileWatcher {
    fn drop(&mut self) {
        let _ = self.worker.send(Message::Stop);
    }
}

enum Message {
    Events(DebounceEventResult),
    OwnSave,
    Stop,
}

struct News {
    /// What the owner believes the file holds.
    known: FileContent,
    unread: Option<FileContent>,
    /// A reading that began before one of our own saves is stale.
    own_saves: u64,
}

#[derive(Clone)]
struct SharedNews(Arc<Mutex<News>>);

impl SharedNews {
    fn new(known: FileContent) -> Self {
        Self(Arc::new(Mutex::new(News { known, unread: None, own_saves: 0 })))
    }

    fn lock(&self) -> MutexGuard<'_, News> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records a reading that began after `own_saves` saves. True if the owner should be woken.
    fn offer(&self, reading: FileContent, own_saves: u64) -> bool {
        let mut news = self.lock();
        if news.own_saves != own_saves || news.unread.as_ref() == Some(&reading) {
            return false;
        }
        news.unread = Some(reading).filter(|reading| *reading != news.known);
        news.unread.is_some()
    }
}

struct WatchedFile {
    /// Still right if the working folder changes.
    absolute: PathBuf,
    as_given: PathBuf,
}

impl WatchedFile {
    fn read(&self) -> FileContent {
        read_ron(&self.absolute).map_err(|error| FileError::new(&self.as_given, error.cause))
    }
}

/// The thread that reads the file when it may have changed.
struct WatchThread<W> {
    file: WatchedFile,
    watches: Watches,
    news: SharedNews,
    wake: W,
    failing_since: Option<Instant>,
}

impl<W: Fn()> WatchThread<W> {
    fn run(mut self, inbox: &Receiver<Message>) {
        let mut next_look: Option<Instant> = None;
        loop {
            let message = match next_look {
                Some(time) => inbox.recv_timeout(time.saturating_duration_since(Instant::now())),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            match message {
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                // Noting it threw away unread news, which may have been of a later save.
                Ok(Message::OwnSave) => next_look = Some(Instant::now() + GRACE),
                Ok(Message::Events(batch)) if !self.watches.are_touched_by(&batch) => {}
                Ok(Message::Events(_)) | Err(RecvTimeoutError::Timeout) => {
                    // A folder that is gone sends no events, so trouble is looked at on a timer.
                    let is_well = self.look();
                    next_look = (!is_well).then(|| Instant::now() + GRACE);
                }
            }
        }
    }

    /// Reads the file and passes on any news. False if it could not be read or watched.
    fn look(&mut self) -> bool {
        let is_watched = self.watches.follow(&self.file.absolute).is_ok();
        let own_saves = self.news.lock().own_saves;
        let reading = self.file.read();
        self.failing_since =
            reading.is_err().then(|| self.failing_since.unwrap_or_else(Instant::now));
        let may_be_mid_save = self.failing_since.is_some_and(|since| since.elapsed() < GRACE);
        if !may_be_mid_save && self.news.offer(reading, own_saves) {
            (self.wake)();
        }
        is_watched && self.failing_since.is_none()
    }
}

/// The folders of a file and of each link on the way to it.
struct Watches {
    /// It leaves out access events, so reading the file is no reason to read it again.
    debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
    names: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
}

impl Watches {
    /// Watches the way to `path` as it is now: a link may point elsewhere, or a folder be new.
    fn follow(&mut self, path: &Path) -> notify::Result<()> {
        // Canonical, since some systems report events by the real path whatever was asked for.
        let canonical = |name: PathBuf| {
            let folder = folder_of(&name).canonicalize()?;
            Ok(folder.join(name.file_name().unwrap_or_default()))
        };
        self.names = link_chain(path).map(canonical).collect::<notify::Result<_>>()?;
        for folder in std::mem::take(&mut self.folders) {
            // This fails only if the watch has ended by itself, with its folder.
            let _ = self.debouncer.unwatch(folder);
        }
        self.folders = self.names.iter().map(|name| folder_of(name).to_owned()).collect();
        let mut folders = self.folders.iter();
        folders.try_for_each(|folder| self.debouncer.watch(folder, RecursiveMode::NonRecursive))
    }

    fn are_touched_by(&self, batch: &DebounceEventResult) -> bool {
        let is_ours = |path| self.names.contains(path) || self.folders.contains(path);
        // After an error or an overflow, events may have been lost.
        let Ok(events) = batch else { return true };
        events.iter().any(|event| event.need_rescan() || event.paths.iter().any(is_ours))
    }
}

#[cfg(test)]
mod tests;
