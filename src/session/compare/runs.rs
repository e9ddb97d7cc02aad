//! The kinds of run that can be A or B, and how each is loaded.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use tickscope_format::files::error::FileError;
use tickscope_laps::{
    lap_files::{ColumnChoice, LapFileError, Preview, read_laps, read_preview},
    step_table::{is_step_table, open_any},
};
use tickscope_run::{
    branch::{Branch, StateId},
    file_kind::{FileKind, file_title},
    file_version::FileVersion,
    host::Host,
    job::Progress,
    logs::LogOptions,
    play::InputSource,
    recording::OpenedRecording,
    replay::Replayer,
    run::Run,
    schedule::Schedule,
    telemetry::{Telemetry, TelemetrySource},
};

use crate::session::{Session, SessionFactory};

const DEMONSTRATION_SECONDS: u64 = 60;

#[derive(Clone)]
pub enum RunChoice {
    /// The open run's current branch, as it changes.
    Live,
    Ghost,
    Fixed(Arc<ComparedRun>),
}

pub enum ComparedRun {
    Recorded(RecordedRun),
    LapFile { path: PathBuf, columns: ColumnChoice, telemetry: Arc<Telemetry> },
}

/// The current branch of a run.
#[derive(Clone)]
pub struct RecordedRun {
    pub title: String,
    pub path: Option<PathBuf>,
    pub run: Run,
    /// The file's version when it was read, if it was read whole.
    pub version: Option<FileVersion>,
    /// The warning from reading the file.
    warning: Option<String>,
    notes: Vec<String>,
    telemetry: OnceLock<Arc<Telemetry>>,
}

/// Equal for two branches exactly when they hold the same steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchId {
    game: String,
    seed: u64,
    tip: StateId,
}

/// A lap file whose columns a person must choose.
pub struct ColumnQuestion {
    pub path: PathBuf,
    pub columns: ColumnChoice,
    pub preview: Preview,
    pub problem: Option<String>,
}

pub enum LoadedRun {
    Ready(ComparedRun),
    NeedsColumns(ColumnQuestion),
}

/// A further run that is compared with A.
#[derive(Clone)]
pub struct OverlayChoice {
    pub run: Arc<ComparedRun>,
    /// `None` is the default lap.
    pub lap: Option<i64>,
}

impl PartialEq for OverlayChoice {
    fn eq(&self, other: &Self) -> bool {
        self.run.is_same(&other.run) && self.lap == other.lap
    }
}

impl BranchId {
    pub fn of(seed: u64, branch: &Branch) -> Self {
        let tip = branch.tip_id();
        Self { game: branch.info.name.clone(), seed, tip }
    }
}

impl RunChoice {
    /// Changes whenever the run changes. `None` if it never does, or if there is no run.
    pub fn id(&self, session: &Session) -> Option<(String, BranchId)> {
        let named = match self {
            Self::Live => session.run.current(),
            Self::Ghost => session.chosen_ghost.as_ref()?,
            Self::Fixed(_) => return None,
        };
        Some((named.name.clone(), BranchId::of(session.run.seed, &named.branch)))
    }

    /// A snapshot of the run.
    pub fn run(&self, session: &Session) -> Option<Arc<ComparedRun>> {
        match self {
            Self::Fixed(run) => Some(run.clone()),
            Self::Live => Some(ComparedRun::of_session(session, session.run.current).into()),
            Self::Ghost => {
                let ghost = session.chosen_ghost.clone()?;
                // The run may have dropped or changed that branch since.
                let run = Run { branches: vec![ghost], current: 0, ..session.run.clone() };
                Some(ComparedRun::recorded(session.title.clone(), None, run).into())
            }
        }
    }
}

impl RecordedRun {
    pub fn id(&self) -> BranchId {
        BranchId::of(self.run.seed, self.run.branch())
    }

    /// The file that Save may replace. `None` if it was read only in part.
    pub fn whole_file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| self.warning.is_none())
    }

    pub fn on_branch(&self, current: usize) -> Option<ComparedRun> {
        self.run.branches.get(current)?;
        let run = Run { current, ..self.run.clone() };
        Some(ComparedRun::Recorded(Self { run, telemetry: OnceLock::new(), ..self.clone() }))
    }

    fn name(&self) -> String {
        let branch = &self.run.current().name;
        match self.path {
            Some(_) if self.run.branches.len() == 1 => self.title.clone(),
            Some(_) => format!("{}, {branch}", self.title),
            None => branch.clone(),
        }
    }
}

impl ComparedRun {
    fn recorded(title: String, path: Option<PathBuf>, run: Run) -> Self {
        Self::Recorded(RecordedRun {
            title,
            path,
            run,
            version: None,
            warning: None,
            notes: Vec::new(),
            telemetry: OnceLock::new(),
        })
    }

    pub fn of_session(session: &Session, current: usize) -> Self {
        Self::recorded(session.title.clone(), None, Run { current, ..session.run.clone() })
    }

    pub fn by_pilot(
        factory: &SessionFactory,
        host: &Host,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, String> {
        let mut replayer = Replayer::new(host.clone(), seed, factory.keyframe_bytes);
        let first = replayer.begin(host.built_in_config.into()).map_err(|halt| halt.to_string())?;
        let mut run = Run::new(seed, first);
        let rate = host.info.steps_per_second;
        let schedule = Schedule::rate(rate);
        let steps = DEMONSTRATION_SECONDS * u64::from(rate);
        (replayer.play_until(run.branch_mut(), steps, &schedule, InputSource::Pilot, progress))
            .map_err(|halt| halt.to_string())?;
        let title = format!("{}, seed {seed}", host.info.name);
        run.branches[0].name.clone_from(&title);
        Ok(Self::recorded(title, None, run))
    }

    /// Whether both are the same file as it was read, or hold the same steps.
    pub fn is_same(&self, other: &Self) -> bool {
        let recorded = self.as_recorded().zip(other.as_recorded());
        std::ptr::eq(self, other) || recorded.is_some_and(|(a, b)| a.id() == b.id())
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Recorded(recorded) => recorded.path.as_deref(),
            Self::LapFile { path, .. } => Some(path),
        }
    }

    pub fn as_recorded(&self) -> Option<&RecordedRun> {
        match self {
            Self::Recorded(recorded) => Some(recorded),
            Self::LapFile { .. } => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Recorded(recorded) => recorded.name(),
            Self::LapFile { telemetry, .. } => telemetry.name.clone(),
        }
    }

    /// The first call reads the whole branch, so it belongs on a worker.
    pub fn telemetry(&self) -> &Arc<Telemetry> {
        match self {
            Self::LapFile { telemetry, .. } => telemetry,
            Self::Recorded(recorded) => recorded.telemetry.get_or_init(|| {
                let mut telemetry = Telemetry::of_branch(recorded.name(), recorded.run.branch());
                telemetry.warnings.extend(recorded.warning.iter().chain(&recorded.notes).cloned());
                telemetry.into()
            }),
        }
    }
}

impl LoadedRun {
    /// `columns` is `None` until a person has answered the column dialog.
    pub fn of(
        path: &Path,
        columns: Option<ColumnChoice>,
        log: &LogOptions,
        progress: &Progress,
    ) -> Result<Self, String> {
        match FileKind::of(path).map_err(|error| error.to_string())? {
            // The flags for logs make a table of steps one.
            FileKind::Table if *log == LogOptions::default() || !is_step_table(path) => {
                Self::of_table(path.to_owned(), columns, progress)
            }
            FileKind::Recording | FileKind::Table => {
                let OpenedRecording { run, warning, notes, file, .. } =
                    open_any(path, log, progress, &mut |_| {})
                        .map_err(|error| error.to_string())?;
                let (title, path) = (file_title(path), Some(path.to_owned()));
                let recorded = RecordedRun {
                    title,
                    path,
                    run,
                    version: file.map(|file| file.version),
                    warning,
                    notes,
                    telemetry: OnceLock::new(),
                };
                Ok(Self::Ready(ComparedRun::Recorded(recorded)))
            }
            FileKind::Config | FileKind::KeyMap | FileKind::Scenario(_) => {
                Err(FileError::new(path, "this is RON, not a recording or a lap file").to_string())
            }
        }
    }

    /// Asks for the columns of a file that was read without an error.
    pub fn ask_for_columns(
        path: PathBuf,
        columns: ColumnChoice,
        problem: Option<String>,
        progress: &Progress,
    ) -> Result<Self, String> {
        let preview = read_preview(&path, progress).map_err(|error| error.to_string())?;
        Ok(Self::NeedsColumns(ColumnQuestion { path, columns, preview, problem }))
    }

    pub fn of_table(
        path: PathBuf,
        answer: Option<ColumnChoice>,
        progress: &Progress,
    ) -> Result<Self, String> {
        let (is_answered, columns) = (answer.is_some(), answer.unwrap_or_default());
        match read_laps(&path, &columns, progress) {
            Ok(Telemetry {
                source: TelemetrySource::LapFile { unchecked_guess: guess @ Some(_), .. },
                ..
            }) if !is_answered => Self::ask_for_columns(path, columns, guess, progress),
            Ok(telemetry) => {
                Ok(Self::Ready(ComparedRun::LapFile { path, columns, telemetry: telemetry.into() }))
            }
            Err(LapFileError { cause, preview: Some(preview), .. }) if preview.offers_a_pair() => {
                let problem = Some(cause.to_string());
                Ok(Self::NeedsColumns(ColumnQuestion { path, columns, preview: *preview, problem }))
            }
            Err(error) => Err(error.to_string()),
        }
    }
}
