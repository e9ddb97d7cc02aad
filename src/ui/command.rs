//! Everything that a person can ask for. Keys, menus, panels, dialogs and tests all send these, and
//! `App::apply` alone carries them out, in order.

use std::path::{Path, PathBuf};

use tickscope_analysis::search::Direction;
use tickscope_external::GameCommand;
use tickscope_laps::compare::RunLabel;

use super::{
    controls::MouseEvent,
    layout::{Pane, Workspace},
    timeline::Group,
};
use crate::{
    recovery::UnsavedRun,
    session::{ConfigCommand, SessionCommand, Topic, command_enum, compare::CompareCommand},
};

command_enum! {
    Command {
        File(FileCommand),
        Recovery(RecoveryCommand),
        View(ViewCommand),
        Compare(CompareCommand),
        KeyMap(KeyMapCommand),
        Mouse(MouseEvent),
    }
    Session(SessionCommand),
    CancelWork,
}

impl<T: Into<SessionCommand>> From<T> for Command {
    fn from(command: T) -> Self {
        Self::Session(command.into())
    }
}

impl Command {
    /// The topic of its errors. `None` for what the window sends by itself or on a mere hover, which
    /// must not clear a banner.
    pub fn topic(&self) -> Option<Topic> {
        Some(match self {
            Self::Session(command) => return command.topic(),
            Self::Mouse(_) | Self::View(_) | Self::CancelWork => return None,
            Self::File(_) | Self::Recovery(_) => Topic::Files,
            Self::Compare(_) => Topic::Compare,
            Self::KeyMap(_) => Topic::Keys,
        })
    }

    /// The file that it writes, if it names one.
    pub fn output(&self) -> Option<&Path> {
        use FileCommand::{ExportChannels, SaveAs, SaveScenario};
        match self {
            Self::File(SaveAs(path) | SaveScenario(path) | ExportChannels(path))
            | Self::File(FileCommand::ExportGif(path) | FileCommand::ExportSlice(path))
            | Self::File(FileCommand::SaveShrunk(path) | FileCommand::ExportScene(path))
            | Self::Session(SessionCommand::Config(ConfigCommand::WriteTo(path)))
            | Self::KeyMap(KeyMapCommand::WriteTo(path))
            | Self::Compare(
                CompareCommand::ExportCsv(path)
                | CompareCommand::ExportCorners(path)
                | CompareCommand::ExportPicture(path),
            ) => Some(path),
            _ => None,
        }
    }

    /// Whether it must wait for a recording that is still being read.
    pub fn needs_whole_run(&self) -> bool {
        use FileCommand::{ExportChannels, Save, SaveAs};
        match self {
            Self::Session(command) => command.needs_whole_run(),
            Self::File(command) => matches!(command, Save | SaveAs(_) | ExportChannels(_)),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileCommand {
    /// Starts this game afresh.
    NewRun(usize),
    Restart,
    /// Takes the game that is waiting to link, in place of the open run.
    LinkOfferedGame,
    Example {
        game: usize,
        example: usize,
    },
    /// Asks for a path with the system's dialog.
    Ask(Purpose),
    /// Asks for a path in a text field.
    AskTyped(Purpose),
    /// One file is opened as whatever it is; two are compared.
    Open(Vec<PathBuf>),
    /// Starts a new run of an external game, and plays it live.
    OpenGame(GameCommand),
    /// Puts a path into the dialog that asks for a game.
    FoundGame(PathBuf),
    Save,
    SaveAs(PathBuf),
    /// As `SaveAs`, although the file has changed since it was read.
    Overwrite(PathBuf),
    SaveScenario(PathBuf),
    /// Writes the scenario that a hunt or a shrink ended in.
    SaveShrunk(PathBuf),
    ExportChannels(PathBuf),
    /// Writes the scene at the cursor as a picture.
    ExportScene(PathBuf),
    /// Both export the loop.
    ExportGif(PathBuf),
    ExportSlice(PathBuf),
    Quit,
    /// The answer to "save first?".
    Unsaved(UnsavedAnswer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsavedAnswer {
    Save,
    Discard,
    Cancel,
}

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    FindGame,
    SaveRun,
    SaveScenario,
    SaveShrunk,
    ExportChannels,
    ExportScene,
    ExportGif,
    ExportSlice,
    WatchConfig,
    WriteConfig,
    DiffWith,
    PaceCapture,
    LiveCapture,
    CompareAs(RunLabel),
    CompareOverlay,
    ExportComparison,
    ExportCorners,
    ExportPicture,
    WatchKeys,
    WriteKeys,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ViewCommand {
    Workspace(Workspace),
    Show(Pane),
    /// Shows a pane and gives it the keyboard.
    Focus(Pane),
    FocusBeside(Direction),
    /// Gives the keyboard to the first option in Why, as soon as there is one.
    FirstAnswer,
    /// Adds an expression to the open game's watches, or removes it.
    ToggleWatch(String),
    /// Shows the compared channels that are in one unit in another.
    Unit {
        own: &'static str,
        shown: &'static str,
    },
    ResetLayout,
    ToggleTheme,
    ToggleBlend,
    ToggleTrails,
    ToggleFollow,
    FlipY,
    ToggleGhostOver,
    ToggleOutlines,
    ToggleLargeScene,
    ZoomIn,
    ZoomOut,
    ZoomToFit,
    ToggleAxis,
    /// Folds or unfolds a group of the timeline's lanes.
    ToggleGroup(Group),
    /// Closes the first screen's column of things to open.
    CloseStart,
    Overlay(Option<Overlay>),
    /// Closes the banner of this topic, or all of them.
    Dismiss(Option<Topic>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Palette,
    Help,
    SaveTest,
    /// The same form, for the result of a hunt or a shrink.
    SaveFoundTest,
    OpenGame,
    /// For the open run.
    ChooseGame,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecoveryCommand {
    Offer,
    Restore(UnsavedRun),
    Discard(UnsavedRun),
    Later,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeyMapCommand {
    Watch(PathBuf),
    /// Writes the keys in use to this file, and watches that.
    WriteTo(PathBuf),
}

/// The commands sent during one frame of the window.
#[derive(Debug, Default)]
pub struct CommandQueue(pub Vec<Command>);

impl CommandQueue {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.0.push(command.into());
    }

    pub fn send_if(&mut self, condition: bool, command: impl Into<Command>) {
        if condition {
            self.send(command);
        }
    }
}
