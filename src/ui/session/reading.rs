//! Opening a recording. A long one is shown, and grows, while the rest of it is read.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use super::{Handled, RunOrigin, Session, SessionFactory};
use crate::{
    files::{
        error::FileError,
        kind::file_title,
        recording::{self, FileFollower, OpenedRecording},
    },
    history::{
        job::{Job, Progress},
        run::Run,
    },
    ui::notice::Notice,
    words::grouped,
};

/// A file that takes longer than this is shown in part, and grows this often.
const GROWTH_INTERVAL: Duration = Duration::from_millis(150);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Reading {
    path: PathBuf,
    job: Option<Job<Result<OpenedRecording, FileError>>>,
    /// The first branch so far. Which one is current, a file says only at its end.
    parts: Receiver<Run>,
}

impl Reading {
    pub fn fraction(&self) -> f32 {
        self.job.as_ref().map_or(1.0, Job::fraction)
    }

    fn finish(&mut self, patience: Duration) -> Option<Result<OpenedRecording, FileError>> {
        let died = || Err(FileError::new(&self.path, "reading it met a bug in Tickscope"));
        Job::finish(&mut self.job, patience).or_else(|| self.job.is_none().then(died))
    }
}

impl SessionFactory {
    /// Returns as soon as there is something to show.
    pub fn recording(&self, path: &Path, progress: &Progress) -> Result<Session, FileError> {
        let file = path.to_owned();
        self.read_with(path, progress, move |progress, show| {
            let mut shown = Instant::now();
            recording::open_watched(&file, progress, &mut |run| {
                if shown.elapsed() >= GROWTH_INTERVAL {
                    show(run);
                    shown = Instant::now();
                }
            })
        })
    }

    /// `read` runs on a worker, and may show the run so far as often as it likes.
    pub fn read_with(
        &self,
        path: &Path,
        progress: &Progress,
        read: impl FnOnce(&Progress, &dyn Fn(&Run)) -> Result<OpenedRecording, FileError>
        + Send
        + 'static,
    ) -> Result<Session, FileError> {
        // A hidden window takes no parts, and they must not pile up.
        let (sender, parts) = mpsc::sync_channel(1);
        let job = Job::spawn(&self.wake, move |progress| {
            read(progress, &|run| {
                let (branches, bookmarks) = (vec![run.branches[0].clone()], Vec::new());
                _ = sender.try_send(Run { seed: run.seed, branches, current: 0, bookmarks });
            })
        });
        let mut reading = Reading { path: path.to_owned(), job: Some(job), parts };
        loop {
            if let Some(opened) = reading.finish(POLL_INTERVAL).transpose()? {
                let mut session = self.session_of(opened.run.clone(), file_title(path));
                let problem = session.take_whole(path, opened).err();
                session.notices.extend(problem.map(Notice::error));
                return Ok(session);
            }
            progress.check().map_err(|_| FileError::new(path, "cancelled"))?;
            if let Ok(part) = reading.parts.try_recv() {
                let mut session = self.session_of(part, file_title(path));
                session.reading = Some(reading);
                return Ok(session);
            }
        }
    }
}

impl Session {
    pub fn is_being_read(&self) -> bool {
        self.reading.is_some()
    }

    /// What is read next would replace any change.
    pub fn must_be_read(&self) -> Handled {
        match self.reading {
            Some(_) => Err("The recording is still being read. Wait, or cancel that.".into()),
            None => Ok(()),
        }
    }

    /// Blocks until the whole file is there.
    pub fn finish_reading(&mut self) {
        while self.reading.is_some() {
            let problem = self.poll_reading(GROWTH_INTERVAL).err();
            self.notices.extend(problem.map(Notice::error));
        }
    }

    pub(super) fn poll_reading(&mut self, patience: Duration) -> Handled {
        let Some(reading) = &mut self.reading else { return Ok(()) };
        let Some(opened) = reading.finish(patience) else {
            if let Ok(part) = reading.parts.try_recv() {
                self.grow_to(part);
            }
            return Ok(());
        };
        let path = reading.path.clone();
        self.reading = None;
        let opened = opened.map_err(|error| error.to_string())?;
        self.grow_to(opened.run.clone());
        self.take_whole(&path, opened)
    }

    /// What was read stays, as a run that is in no file: saving it must not cut the file short.
    pub(super) fn stop_reading(&mut self) {
        if self.reading.take().is_some() {
            let (steps, title) = (grouped(self.lanes().steps()), self.title.clone());
            self.say(format!("Stopped reading {title} at step {steps}."));
            self.title = format!("The start of {title}");
        }
    }

    fn grow_to(&mut self, run: Run) {
        if run.branch().continues(self.branch()) {
            self.run = run;
            self.tuner.follow(self.run.branch());
        } else {
            self.change_branch(|old| *old = run);
        }
        self.tuner.saved = self.lanes().configs[0].clone();
        self.deck.clock = self.lanes().clock();
    }

    fn take_whole(
        &mut self,
        path: &Path,
        OpenedRecording { warning, rest, .. }: OpenedRecording,
    ) -> Handled {
        self.start_check();
        match (rest, warning) {
            (Some(place), _) => {
                self.follow(FileFollower::follow(
                    path,
                    self.branch().clone(),
                    place,
                    self.wake.clone(),
                ));
            }
            // It gets no source, since saving over it would throw away what could not be read.
            (None, Some(warning)) => return Err(FileError::new(path, warning).to_string()),
            (None, None) => self.source = RunOrigin::Recording(path.to_owned()),
        }
        Ok(())
    }
}
