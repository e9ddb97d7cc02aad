//! The commands for the comparison, and what the window must do after them.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use tickscope_analysis::search::Direction;
use tickscope_format::files::error::FileError;
use tickscope_laps::{
    compare::{Align, Origin, RunLabel, Splitting},
    lap_files::ColumnChoice,
};
use tickscope_run::job::Progress;

use crate::session::Session;

#[derive(Clone, Debug, PartialEq)]
pub enum CompareCommand {
    OpenPair([PathBuf; 2]),
    /// Fills A if it is empty, and otherwise B.
    OpenNext(PathBuf),
    Open(RunLabel, PathBuf),
    Choose(RunLabel, Pick),
    /// Compares this branch of the open run, as A, with the current one, as B.
    WithBranch(usize),
    FollowGhost,
    Demonstrate,
    TwoLaps,
    PlayAgainstA,
    Swap,

    /// Adds or removes an overlay of this lap of the run that is now `of`.
    ToggleOverlay {
        of: RunLabel,
        lap: i64,
    },
    /// Adds or removes an overlay of this branch of the open run.
    ToggleBranchOverlay(usize),
    OpenOverlay(PathBuf),
    RemoveOverlay(usize),

    AskColumns(RunLabel),
    /// The answer to the column dialog. `None` cancels.
    Columns(RunLabel, Option<ColumnChoice>),
    /// Gives `label` a lap of the run that is now `of`. `None` is the default.
    Lap {
        label: RunLabel,
        of: RunLabel,
        lap: Option<i64>,
    },
    Origin(Origin),
    Align(Align),
    ToggleGpsOffset,
    /// `None` is each run's own distance.
    DistanceChannel(Option<String>),
    ToggleScale,
    ToggleSpikes,

    ToggleAlong,
    ToggleDifference,
    ToggleChannel(String),
    /// Plots an expression over the channels.
    AddExpression(String),
    ToggleGhost,
    Split(Splitting),

    /// Moves the cursor to a value of x.
    Seek(f64),
    SeekSecond(f64),
    /// Moves the cursor by one of A's samples.
    Step(Direction),
    /// Moves the cursor to the next end of a sector.
    Sector(Direction),
    /// Zooms by this factor about the cursor. `None` shows everything.
    Zoom(Option<f64>),
    /// The plots now show this range of x, or everything.
    Zoomed(Option<Range<f64>>),
    ToggleSecondCursor,
    ToggleMark,
    ClearMarks,

    Debug(RunLabel),
    ExportCsv(PathBuf),
    ExportCorners(PathBuf),
    ExportPicture(PathBuf),
}

/// A run that needs no file to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Live,
    Ghost,
    OfOpenRun(usize),
    /// Another branch of the recording that is chosen now.
    OfRecording(usize),
    SameAsOther,
}

/// Writes a file, on a worker.
pub type Export = Box<dyn FnOnce(&Path, &Progress) -> Result<(), FileError> + Send>;

/// What the window must do after a command.
pub enum CompareEffect {
    Nothing,
    ShowComparison,
    ShowDebugger,
    /// Replaces the open run.
    Open(Box<Session>),
    Export(PathBuf, Export),
    TakePicture(PathBuf),
    Zoom(Option<f64>),
}
