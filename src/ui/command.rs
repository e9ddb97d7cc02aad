//! Everything that a person can ask for. Keys, menus, panels, dialogs and tests all send these, and
//! `App::apply` alone carries them out, in order.

use std::path::PathBuf;

use super::{
    compare::CompareCommand,
    controls::{DeviceEvent, KeyMapCommand},
    layout::{Pane, Workspace},
    recovering::RecoveryCommand,
    session::{
        CheckCommand, ConfigCommand, EditCommand, FindCommand, PacingCommand, PlotCommand,
        SelectCommand, TransportCommand,
    },
};
use crate::analysis::{compare::RunLabel, search::Direction};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    File(FileCommand),
    Recovery(RecoveryCommand),
    View(ViewCommand),
    Transport(TransportCommand),
    Edit(EditCommand),
    Select(SelectCommand),
    Config(ConfigCommand),
    Find(FindCommand),
    Plot(PlotCommand),
    Check(CheckCommand),
    Pacing(PacingCommand),
    Compare(CompareCommand),
    KeyMap(KeyMapCommand),
    Device(DeviceEvent),
    CancelWork,
}

impl Command {
    /// Whether it moves through the open run or changes it.
    pub fn acts_on_run(&self) -> bool {
        match self {
            Self::Transport(command) => !matches!(command, TransportCommand::Keys(_)),
            other => matches!(other, Self::Edit(_) | Self::Select(_) | Self::Find(_)),
        }
    }

    /// Whether it must wait for a recording that is still being read. Play asks for itself.
    pub fn needs_whole_run(&self) -> bool {
        use FileCommand::{ExportChannels, Save, SaveAs};
        match self {
            Self::Edit(_) => true,
            Self::File(filing) => matches!(filing, Save | SaveAs(_) | ExportChannels(_)),
            other => matches!(other, Self::Config(_) | Self::Check(_) | Self::Pacing(_)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileCommand {
    /// Starts this game afresh.
    NewRun(usize),
    Restart,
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
    Save,
    SaveAs(PathBuf),
    SaveScenario(PathBuf),
    ExportChannels(PathBuf),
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
    SaveRun,
    SaveScenario,
    ExportChannels,
    WatchConfig,
    WriteConfig,
    DiffWith,
    PaceCapture,
    LiveCapture,
    CompareAs(RunLabel),
    ExportComparison,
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
    ResetLayout,
    ToggleTheme,
    ToggleBlend,
    ToggleTrails,
    ToggleLargeScene,
    ZoomIn,
    ZoomOut,
    ZoomToFit,
    ToggleAxis,
    Overlay(Option<Overlay>),
    DismissError,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Palette,
    Help,
}

macro_rules! commands_from {
    ($($variant:ident($kind:ty)),*) => {$(
        impl From<$kind> for Command {
            fn from(command: $kind) -> Self {
                Self::$variant(command)
            }
        }
    )*};
}

commands_from!(
    File(FileCommand),
    View(ViewCommand),
    Transport(TransportCommand),
    Edit(EditCommand),
    Select(SelectCommand),
    Config(ConfigCommand),
    Find(FindCommand),
    Plot(PlotCommand),
    Check(CheckCommand),
    Pacing(PacingCommand),
    Compare(CompareCommand),
    KeyMap(KeyMapCommand),
    Recovery(RecoveryCommand),
    Device(DeviceEvent)
);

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
