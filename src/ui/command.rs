//! Everything that a person can ask for. Keys, menus, panels, dialogs and tests all send these, and
//! `App::apply` alone carries them out, in order.

use std::path::PathBuf;

use super::{
    compare::Comparing,
    controls::{Handling, Mapping},
    layout::{Pane, Workspace},
    recovering::Recovering,
    session::{Checking, Editing, Finding, Pacing, Picking, Probing, Transport, Tuning},
};
use crate::analysis::{compare::Runner, search::Direction};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Filing(Filing),
    Recovering(Recovering),
    Viewing(Viewing),
    Transport(Transport),
    Editing(Editing),
    Picking(Picking),
    Tuning(Tuning),
    Finding(Finding),
    Probing(Probing),
    Checking(Checking),
    Pacing(Pacing),
    Comparing(Comparing),
    Mapping(Mapping),
    Handling(Handling),
    CancelWork,
}

impl Command {
    /// Whether it moves through the open run or changes it.
    pub fn acts_on_run(&self) -> bool {
        match self {
            Self::Transport(command) => !matches!(command, Transport::Keys(_)),
            other => matches!(other, Self::Editing(_) | Self::Picking(_) | Self::Finding(_)),
        }
    }

    /// Whether it must wait for a recording that is still being read. Play asks for itself.
    pub fn needs_whole_run(&self) -> bool {
        use Filing::{ExportChannels, Save, SaveAs};
        match self {
            Self::Editing(_) => true,
            Self::Filing(filing) => matches!(filing, Save | SaveAs(_) | ExportChannels(_)),
            other => matches!(other, Self::Tuning(_) | Self::Checking(_) | Self::Pacing(_)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Filing {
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
    CompareAs(Runner),
    ExportComparison,
    ExportPicture,
    WatchKeys,
    WriteKeys,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Viewing {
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
    ($($kind:ident),*) => {$(
        impl From<$kind> for Command {
            fn from(command: $kind) -> Self {
                Self::$kind(command)
            }
        }
    )*};
}

commands_from!(Filing, Viewing, Transport, Editing, Tuning, Finding, Probing, Comparing);
commands_from!(Checking, Pacing, Picking);
commands_from!(Mapping, Handling, Recovering);

/// The commands sent during one frame of the window.
#[derive(Debug, Default)]
pub struct Outbox(pub Vec<Command>);

impl Outbox {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.0.push(command.into());
    }

    pub fn send_if(&mut self, condition: bool, command: impl Into<Command>) {
        if condition {
            self.send(command);
        }
    }
}
