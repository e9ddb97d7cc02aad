//! What can be asked of the comparison.

use std::path::{Path, PathBuf};

use crate::{
    analysis::{
        compare::{Origin, RunLabel, Splitting},
        search::Direction,
    },
    files::{error::FileError, laps::ColumnChoice},
    history::job::Progress,
    session::Session,
};

#[derive(Clone, Debug, PartialEq)]
pub enum CompareCommand {
    OpenPair([PathBuf; 2]),
    /// Fills A if it is empty, and otherwise B.
    OpenNext(PathBuf),
    Open(RunLabel, PathBuf),
    Choose(RunLabel, Pick),
    /// This branch of the open run as A, and the current one as B.
    WithBranch(usize),
    FollowBaseline,
    Demonstrate,
    TwoLaps,
    PlayAgainstA,
    Swap,

    AskColumns(RunLabel),
    /// The answer to the column pickers. `None` cancels.
    Columns(RunLabel, Option<ColumnChoice>),
    /// Gives `runner` a lap of the run that is now `of`. `None` is the default.
    Lap {
        runner: RunLabel,
        of: RunLabel,
        lap: Option<i64>,
    },
    Origin(Origin),
    /// `None` is each run's own distance.
    DistanceChannel(Option<String>),
    ToggleScale,
    ToggleSpikes,

    ToggleAlong,
    ToggleDifference,
    ToggleChannel(String),
    ToggleGhost,
    Split(Splitting),

    /// To a place on the axis.
    Seek(f64),
    SeekSecond(f64),
    /// By one of A's samples.
    Step(Direction),
    /// To the next end of a sector.
    Sector(Direction),
    /// By this factor about the cursor, or out to everything.
    Zoom(Option<f64>),
    ToggleSecondCursor,
    ToggleMark,
    ClearMarks,

    Debug(RunLabel),
    ExportCsv(PathBuf),
    ExportPicture(PathBuf),
}

/// A run that needs no file to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Live,
    Baseline,
    OfOpenRun(usize),
    /// Another branch of the recording that is chosen now.
    OfRecording(usize),
    SameAsOther,
}

/// Writes a file, on a worker.
pub type Export = Box<dyn FnOnce(&Path, &Progress) -> Result<(), FileError> + Send>;

/// What the window must do after a command.
pub enum CompareEffect {
    ShowComparison,
    ShowDebugger,
    /// Replaces the open run.
    Open(Box<Session>),
    Export(PathBuf, Export),
    TakePicture(PathBuf),
    Zoom(Option<f64>),
}
