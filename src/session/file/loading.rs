//! Reads a recording on a worker, and passes on the part that has been read so far.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use tickscope_format::files::error::FileError;
use tickscope_laps::step_table::open_any;
use tickscope_run::{
    job::Progress,
    logs::LogOptions,
    recording::{IndexedRecording, OpenedRecording},
    run::Run,
};

use crate::session::{
    error::CommandResult,
    jobs::{JobSlot, Jobs},
};

/// A file that takes longer than this to read is shown in part, and grows this often.
const PART_INTERVAL: Duration = Duration::from_millis(150);

pub struct Loading {
    pub path: PathBuf,
    job: JobSlot<Result<OpenedRecording, FileError>>,
    parts: Receiver<Run>,
    /// Unset until it is first asked for.
    index: Option<Option<IndexedRecording>>,
}

pub enum Loaded {
    /// The first branch so far. A file says only at its end which branch is current.
    Part(Run),
    Whole(Box<OpenedRecording>),
}

impl Loading {
    pub fn start(path: &Path, options: LogOptions, jobs: &Jobs) -> Self {
        let file = path.to_owned();
        Self::start_with(path, jobs, move |progress, show| {
            let mut shown = Instant::now();
            open_any(&file, &options, progress, &mut |run| {
                if shown.elapsed() >= PART_INTERVAL {
                    show(run);
                    shown = Instant::now();
                }
            })
        })
    }

    /// `read` runs on a worker, and may show the run so far as often as it likes.
    pub fn start_with(
        path: &Path,
        jobs: &Jobs,
        read: impl FnOnce(&Progress, &dyn Fn(&Run)) -> Result<OpenedRecording, FileError>
        + Send
        + 'static,
    ) -> Self {
        // A hidden window takes no parts, and they must not pile up.
        let ((sender, parts), mut job) = (mpsc::sync_channel(1), JobSlot::default());
        job.start(jobs, "Reading the recording", move |progress| {
            read(progress, &|run| {
                let (branches, bookmarks) = (vec![run.branches[0].clone()], Vec::new());
                _ = sender.try_send(Run { seed: run.seed, branches, current: 0, bookmarks });
            })
        });
        Self { path: path.to_owned(), job, parts, index: None }
    }

    /// The file's index, if that leads to steps that have not been read yet.
    pub fn index(&mut self) -> Option<&mut IndexedRecording> {
        self.index.get_or_insert_with(|| IndexedRecording::open(&self.path)).as_mut()
    }

    pub fn poll(&mut self, wait: Duration) -> CommandResult<Option<Loaded>> {
        Ok(match self.job.poll(wait)? {
            Some(opened) => Some(Loaded::Whole(opened?.into())),
            None => self.parts.try_recv().ok().map(Loaded::Part),
        })
    }
}

impl Loaded {
    pub fn run(&self) -> &Run {
        match self {
            Self::Part(run) => run,
            Self::Whole(opened) => &opened.run,
        }
    }
}
