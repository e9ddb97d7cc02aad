//! The commands that have a name. Each label, hint and key stands here once; menus, buttons, the
//! palette and the help all read this table.

use std::sync::LazyLock;

use egui::{Key, KeyboardShortcut, Modifiers};
use tickscope_analysis::search::Direction::{Back, Forward};
use tickscope_format::entry::RewindKind;
use tickscope_laps::compare::{self, RunLabel};

use super::{
    command::{Command, FileCommand, Overlay, Purpose, RecoveryCommand, ViewCommand},
    layout::{Pane, Workspace},
};
use crate::session::{
    CheckCommand, ConfigCommand, EditCommand, ExternalCommand, FindCommand, HuntCommand,
    PacingCommand, PlotCommand, SelectCommand, SessionCommand, TransportCommand,
    compare::CompareCommand,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Edit,
    Run,
    Compare,
    View,
    /// Inside `View`.
    Panels,
    Help,
}

impl Menu {
    pub const ALL: [Self; 6] =
        [Self::File, Self::Edit, Self::Run, Self::View, Self::Compare, Self::Help];
}

#[derive(Debug)]
pub struct CommandInfo {
    pub menu: Menu,
    /// A menu draws a line between groups.
    pub group: usize,
    pub label: &'static str,
    pub hint: &'static str,
    /// A key with no modifier is also heard with Ctrl, and only so if the game uses that key.
    pub shortcut: Option<KeyboardShortcut>,
    pub command: Command,
}

pub static COMMANDS: LazyLock<Vec<CommandInfo>> = LazyLock::new(|| {
    let mut table = Table { commands: Vec::new(), menu: Menu::File, group: 0 };
    for add_menu in [file, edit, run, compare, view, panels, help] {
        add_menu(&mut table);
    }
    table.commands
});

impl CommandInfo {
    /// # Panics
    /// If the command is not in the table.
    pub fn of(command: impl Into<Command>) -> &'static Self {
        let command = command.into();
        COMMANDS.iter().find(|info| info.command == command).expect("the command has a name")
    }

    /// Whether holding its key down gives it again and again.
    pub fn repeats(&self) -> bool {
        use SessionCommand::{Edit, Find, Select, Transport};
        matches!(
            self.command,
            Command::Session(
                Transport(TransportCommand::Step(_) | TransportCommand::Frame(_))
                    | Edit(EditCommand::NudgeSelected(_) | EditCommand::Undo | EditCommand::Redo)
                    | Select(_)
                    | Find(_)
            ) | Command::View(ViewCommand::ZoomIn | ViewCommand::ZoomOut)
        )
    }

    /// Whether the keys that follow it are text.
    pub fn opens_field(&self) -> bool {
        matches!(
            self.command,
            Command::View(ViewCommand::Overlay(_) | ViewCommand::Show(Pane::Find))
                | Command::File(FileCommand::Ask(_) | FileCommand::AskTyped(_))
                | Command::Session(SessionCommand::Edit(EditCommand::BookmarkHere))
        )
    }

    /// Whether its key is heard even while a field is being typed in.
    pub fn leaves_fields(&self) -> bool {
        matches!(self.command, Command::View(ViewCommand::FocusBeside(_) | ViewCommand::Overlay(_)))
    }
}

struct Table {
    commands: Vec<CommandInfo>,
    menu: Menu,
    group: usize,
}

impl Table {
    fn group(&mut self, menu: Menu) -> &mut Self {
        (self.menu, self.group) = (menu, self.group + 1);
        self
    }

    fn add(
        &mut self,
        label: &'static str,
        shortcut: Option<KeyboardShortcut>,
        command: impl Into<Command>,
        hint: &'static str,
    ) -> &mut Self {
        let (menu, group, command) = (self.menu, self.group, command.into());
        self.commands.push(CommandInfo { menu, group, label, hint, shortcut, command });
        self
    }
}

fn plain(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::NONE, key))
}

fn ctrl(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND, key))
}

fn ctrl_shift(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key))
}

#[rustfmt::skip]
fn file(table: &mut Table) {
    use FileCommand::{Ask, AskTyped};
    table.group(Menu::File)
        .add("New run", ctrl(Key::N), FileCommand::Restart, "Starts this game again at step 0")
        .add("Open…", ctrl(Key::O), Ask(Purpose::Open), "A recording, a scenario, a config, a key map or a lap file")
        .add("Open by path…", ctrl_shift(Key::O), AskTyped(Purpose::Open), "Type or paste where the file is")
        .add("Open game…", ctrl_shift(Key::G), ViewCommand::Overlay(Some(Overlay::OpenGame)), "Starts a Godot, LÖVE or pygame game, or another program of its own, and plays it")
        .add("Choose this run's game…", None, ViewCommand::Overlay(Some(Overlay::ChooseGame)), "Names the script or program that made this recording")
        .add("Restore an unsaved run…", None, RecoveryCommand::Offer, "Lists the runs of windows that ended without saving");
    table.group(Menu::File)
        .add("Save", ctrl(Key::S), FileCommand::Save, "Saves the run with its branches and bookmarks")
        .add("Save as…", ctrl_shift(Key::S), Ask(Purpose::SaveRun), "Saves the run to another file")
        .add("Save as a test…", None, ViewCommand::Overlay(Some(Overlay::SaveTest)), "Writes the run as a scenario that asserts what you choose")
        .add("Export channels…", None, Ask(Purpose::ExportChannels), "Writes this branch's channels as CSV")
        .add("Export the scene as a picture…", None, Ask(Purpose::ExportScene), "The cursor's step as PNG, with the ghost if there is one")
        .add("Export the loop as a GIF…", None, Ask(Purpose::ExportGif), "The scene, with the ghost if there is one")
        .add("Export the loop as a recording…", None, Ask(Purpose::ExportSlice), "Packed with its states and scenes, so that it opens without the game");
    table.group(Menu::File)
        .add("Open as run A…", None, Ask(Purpose::CompareAs(RunLabel::A)), "A recording or a lap file to compare against")
        .add("Open as run B…", None, Ask(Purpose::CompareAs(RunLabel::B)), "A recording or a lap file to compare with A")
        .add("Overlay another run…", None, Ask(Purpose::CompareOverlay), "Draws a further recording or lap file over the plots")
        .add("Export comparison…", None, Ask(Purpose::ExportComparison), "Writes the delta and the plotted channels as CSV, between the cursors or else for the range in view")
        .add("Export corners…", None, Ask(Purpose::ExportCorners), "Writes the table of corners as CSV")
        .add("Export comparison picture…", None, Ask(Purpose::ExportPicture), "Writes the comparison as it is shown, as PNG");
    table.group(Menu::File)
        .add("Watch a config…", None, Ask(Purpose::WatchConfig), "Takes the config from a file whenever it is saved")
        .add("Write config to a file…", None, Ask(Purpose::WriteConfig), "Writes the config in use and watches that file")
        .add("Save config", None, ConfigCommand::Save, "Writes the changed values and keeps comments and layout");
    table.group(Menu::File)
        .add("Watch a key map…", None, Ask(Purpose::WatchKeys), "Takes the game's keys from a file whenever it is saved")
        .add("Write key map to a file…", None, Ask(Purpose::WriteKeys), "Writes the keys in use and watches that file");
    table.group(Menu::File)
        .add("Quit", ctrl(Key::Q), FileCommand::Quit, "Closes the window");
}

#[rustfmt::skip]
fn edit(table: &mut Table) {
    table.group(Menu::Edit)
        .add("Undo", ctrl(Key::Z), EditCommand::Undo, "Takes back the last edit, rewind or change of config")
        .add("Redo", ctrl_shift(Key::Z), EditCommand::Redo, "Does it again");
    table.group(Menu::Edit)
        .add("Select next press", plain(Key::E), SelectCommand::Press(Forward), "Follows it from the frame that read it to the step that took it")
        .add("Select previous press", ctrl_shift(Key::E), SelectCommand::Press(Back), "Follows it from the frame that read it to the step that took it")
        .add("Go to the first answer", plain(Key::Y), ViewCommand::FirstAnswer, "Plays Why's first fix as the ghost, and Enter keeps it. With nothing selected, it asks about the last press")
        .add("Move press earlier", plain(Key::J), EditCommand::NudgeSelected(Back), "By one frame, with its release")
        .add("Move press later", plain(Key::L), EditCommand::NudgeSelected(Forward), "By one frame, with its release")
        .add("Remove press", plain(Key::Delete), EditCommand::RemoveSelected, "Removes the selected press and its release")
        .add("Deselect the body", None, SelectCommand::Part(None), "Removes its outline, its trail and its rows");
    table.group(Menu::Edit)
        .add("Find…", ctrl(Key::F), ViewCommand::Show(Pane::Find), "Lists or pauses on an event, a condition, an edge or a timer")
        .add("Find next", plain(Key::F3), FindCommand::Again(Forward), "Repeats the last search forwards")
        .add("Find previous", plain(Key::F2), FindCommand::Again(Back), "Repeats the last search backwards")
        .add("Add bookmark", plain(Key::B), EditCommand::BookmarkHere, "Marks the cursor's step");
    table.group(Menu::Edit)
        .add("New code from here", None, EditCommand::NewCodeFromHere, "Keeps the old code's steps up to the cursor, and plays the rest under this build")
        .add("Replay under the saved code", None, ExternalCommand::Reload, "Opens an external game again and plays this input, as saving its source does")
        .add("Change the config…", None, ViewCommand::Show(Pane::Config), "Drag its numbers, or restore an earlier one")
        .add("Try values…", None, ViewCommand::Show(Pane::Sweep), "Replays the run under several values of one number");
}

#[rustfmt::skip]
fn run(table: &mut Table) {
    use TransportCommand::{Frame, Rewind, Step};
    table.group(Menu::Run)
        .add("Play or pause", plain(Key::P), TransportCommand::TogglePlay, "Plays what was recorded, and then goes on live")
        .add("Play backwards", plain(Key::U), TransportCommand::ToggleReverse, "Plays what was recorded in reverse")
        .add("Step forward", plain(Key::Period), Step(Forward), "One fixed update")
        .add("Step back", plain(Key::Comma), Step(Back), "One fixed update")
        .add("Frame forward", plain(Key::CloseBracket), Frame(Forward), "One pass of the outer loop, which runs any number of steps")
        .add("Frame back", plain(Key::OpenBracket), Frame(Back), "One pass of the outer loop")
        .add("Go to start", plain(Key::Home), TransportCommand::ToStart, "Moves the cursor to step 0")
        .add("Go to end", plain(Key::End), TransportCommand::ToEnd, "Moves the cursor to where play goes on");
    table.group(Menu::Run)
        .add("Play from here", plain(Key::H), TransportCommand::PlayFromHere, "To try again: goes on live on a new branch, as if the rest had not happened")
        .add("Rewind the game to here", plain(Key::R), Rewind(RewindKind::HoldEvents), "To test rollback: the game goes back, but what it has sent stays sent. When the later steps run again, their events are held back")
        .add("Rewind and resend events", ctrl_shift(Key::R), Rewind(RewindKind::ResendEvents), "Steps that run again deliver their events again")
        .add("Pause or resume the game", plain(Key::C), TransportCommand::ToggleGamePause, "As a pause screen would: no step runs, and waiting edges are cleared")
        .add("Autoplay on or off", plain(Key::I), TransportCommand::TogglePilot, "The game's pilot plays it, until you press a game key")
        .add("Lockstep on or off", None, TransportCommand::ToggleLockstep, "A linked game waits after each step, so a breakpoint stops it on its very step. It may run slower");
    table.group(Menu::Run)
        .add("Faster", plain(Key::PageUp), TransportCommand::Faster, "Doubles the speed, up to 16")
        .add("Slower", plain(Key::PageDown), TransportCommand::Slower, "Halves the speed, down to 1/16")
        .add("Loop from here", plain(Key::F5), TransportCommand::LoopFromHere, "Playback repeats from the cursor")
        .add("Loop to here", plain(Key::F6), TransportCommand::LoopToHere, "Playback repeats up to the cursor")
        .add("Stop looping", plain(Key::F7), TransportCommand::Loop(None), "Clears the loop");
    table.group(Menu::Run)
        .add("Hunt for a bug…", None, ViewCommand::Show(Pane::Hunt), "Searches for input that makes the game panic or an expression true")
        .add("Shrink the panic", None, HuntCommand::Shrink(None), "Finds the shortest scenario with the same panic, or the same number that is not finite")
        .add("Verify the run", None, CheckCommand::Verify, "Replays it against its hashes, and runs each step twice")
        .add("Diff with the ghost", None, CheckCommand::DiffWithGhost, "Names the first step and the fields that differ")
        .add("Diff with a recording…", None, FileCommand::Ask(Purpose::DiffWith), "Names the first step and the fields that differ")
        .add("Compare frame rates", None, PacingCommand::Compare, "Plays this run's input under each schedule in Pacing")
        .add("Compare with a capture…", None, FileCommand::Ask(Purpose::PaceCapture), "Adds the frame times of a real game to Pacing");
}

#[rustfmt::skip]
fn compare(table: &mut Table) {
    use CompareCommand::*;
    table.group(Menu::Compare)
        .add("Compare with the ghost", None, FollowGhost, "The ghost as A and this branch as B, as they change")
        .add("Compare two laps of A", None, TwoLaps, "Its best lap against its next best")
        .add("Compare two pilot runs", None, Demonstrate, "A demonstration: the pilot drives with two seeds")
        .add("Play against A", None, PlayAgainstA, "Makes the live run B, and shows a running delta in the scene")
        .add("Swap A and B", None, Swap, "Flips the sign of the delta");
    table.group(Menu::Compare)
        .add("By distance or by time", plain(Key::G), ToggleAlong, "The x axis of the plots")
        .add("Align by position", None, Align(compare::Align::Position), "Measures both runs along A's line, so that odometers cannot drift apart")
        .add("Align by distance", None, Align(compare::Align::Distance), "Takes each run's own distance")
        .add("Remove the GPS offset", None, ToggleGpsOffset, "Moves B's whole path onto A's. An offset makes B seem ahead when heading one way and behind when heading the other")
        .add("Show differences", None, ToggleDifference, "Plots B minus A for each channel")
        .add("Scale to one length", None, ToggleScale, "Stretches B to A's length, for two lines round one course")
        .add("Keep spikes in distance", None, ToggleSpikes, "Takes every sample as real")
        .add("Ghost at the same distance", None, ToggleGhost, "Shows B at A's place rather than at A's time");
    table.group(Menu::Compare)
        .add("Second cursor", None, ToggleSecondCursor, "Gives the change, minimum, maximum and mean between two places. Shift-click moves it")
        .add("Add or remove mark", plain(Key::M), ToggleMark, "Ends a sector at the cursor")
        .add("Clear marks", None, ClearMarks, "Goes back to the usual sectors");
    table.group(Menu::Compare)
        .add("Open A in the debugger", None, Debug(RunLabel::A), "Goes to A's step at the cursor")
        .add("Open B in the debugger", None, Debug(RunLabel::B), "Goes to B's step at the cursor");
}

#[rustfmt::skip]
fn view(table: &mut Table) {
    table.group(Menu::View)
        .add("Debug", ctrl(Key::Num1), ViewCommand::Workspace(Workspace::Debug), "The scene, the timeline and the state")
        .add("Compare", ctrl(Key::Num2), ViewCommand::Workspace(Workspace::Compare), "Two runs by distance");
    // Not COMMAND, since macOS keeps Cmd+Tab for itself.
    let tab = |modifiers: Modifiers| Some(KeyboardShortcut::new(modifiers, Key::Tab));
    table.group(Menu::View)
        .add("Next panel", tab(Modifiers::CTRL), ViewCommand::FocusBeside(Forward), "Gives it the keyboard. Tab goes from control to control, and Esc leaves")
        .add("Previous panel", tab(Modifiers::CTRL | Modifiers::SHIFT), ViewCommand::FocusBeside(Back), "Gives it the keyboard");
    table.group(Menu::View)
        .add("Zoom in", plain(Key::F10), ViewCommand::ZoomIn, "The timeline or the comparison, about the cursor")
        .add("Zoom out", plain(Key::F9), ViewCommand::ZoomOut, "The timeline or the comparison, about the cursor")
        .add("Show whole run", plain(Key::F8), ViewCommand::ZoomToFit, "Fits the run into the timeline or the comparison")
        .add("By frame or by step", plain(Key::T), ViewCommand::ToggleAxis, "What happened in order, or this branch's line of steps");
    table.group(Menu::View)
        .add("Large scene", plain(Key::F11), ViewCommand::ToggleLargeScene, "Gives the scene the whole window, for playing")
        .add("Blend by alpha", None, ViewCommand::ToggleBlend, "Draws between the last two steps, as a game would")
        .add("Trails", None, ViewCommand::ToggleTrails, "Shows where the player and the selection were and will be")
        .add("Follow the selection", None, ViewCommand::ToggleFollow, "Keeps the selected body in the middle of the scene")
        .add("Flip y", None, ViewCommand::FlipY, "Turns this game's dots upside down, for a y that grows the other way")
        .add("Ghost over the picture", None, ViewCommand::ToggleGhostOver, "Marks where the ghost's picture differs. Off, the two are side by side")
        .add("Outlines", None, ViewCommand::ToggleOutlines, "Draws the collision shapes over the picture, if the game reports them")
        .add("Step cost", None, PlotCommand::ToggleStepCost, "Adds a row of how long each step takes when it is replayed")
        .add("Dark or light theme", None, ViewCommand::ToggleTheme, "Switches the colours")
        .add("Reset layout", None, ViewCommand::ResetLayout, "Puts every panel back");
}

#[rustfmt::skip]
fn panels(table: &mut Table) {
    use ViewCommand::Focus;
    table.group(Menu::Panels)
        .add("Scene panel", None, Focus(Pane::Scene), "The game as it draws itself")
        .add("Timeline panel", None, Focus(Pane::Timeline), "Frames, steps, input, timers and plots")
        .add("State panel", None, Focus(Pane::State), "The state at the cursor, and what its step changed")
        .add("Events panel", None, Focus(Pane::Events), "Every event, and what became of it")
        .add("Log panel", None, Focus(Pane::Log), "The lines that the game wrote in each step")
        .add("Plots panel", None, Focus(Pane::Plots), "The timeline's plots, large")
        .add("Why panel", None, Focus(Pane::Why), "Explains a press, an event or a condition by experiment")
        .add("Find panel", None, Focus(Pane::Find), "Searches, breakpoints and bookmarks")
        .add("Hunt panel", None, Focus(Pane::Hunt), "Searches for failing input, and shrinks a run to its cause")
        .add("Branches panel", None, Focus(Pane::Branches), "The futures that were kept")
        .add("Config panel", None, Focus(Pane::Config), "The config as controls")
        .add("Try values panel", None, Focus(Pane::Sweep), "One number at several values")
        .add("Pacing panel", None, Focus(Pane::Pacing), "The run under other frame rates")
        .add("Check panel", None, Focus(Pane::Check), "Determinism, and differences between runs");
    table.group(Menu::Panels)
        .add("Compare panel", None, Focus(Pane::Compare), "The delta and the channels of two runs")
        .add("Course panel", None, Focus(Pane::Course), "The map, coloured by who gains")
        .add("Ghost panel", None, Focus(Pane::Ghost), "Both runs in one scene")
        .add("Splits panel", None, Focus(Pane::Splits), "The result, and the time in each corner or sector")
        .add("Laps panel", None, Focus(Pane::Laps), "The laps of each run")
        .add("Presses panel", None, Focus(Pane::Presses), "Each press beside the other run's");
}

#[rustfmt::skip]
fn help(table: &mut Table) {
    table.group(Menu::Help)
        .add("Keys and mouse", plain(Key::F1), ViewCommand::Overlay(Some(Overlay::Help)), "Lists every key")
        .add("Command palette…", ctrl(Key::K), ViewCommand::Overlay(Some(Overlay::Palette)), "Finds any command by name");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::layout::Layouts;

    #[test]
    fn every_panel_can_be_gone_to() {
        for workspace in [Workspace::Debug, Workspace::Compare] {
            for tile in Layouts::default().tree(workspace).tiles.tiles() {
                if let egui_tiles::Tile::Pane(pane) = tile {
                    assert_eq!(
                        CommandInfo::of(ViewCommand::Focus(*pane)).label,
                        format!("{} panel", pane.title())
                    );
                }
            }
        }
    }

    #[test]
    fn no_two_commands_share_a_label_a_command_or_a_key() {
        let with_ctrl = |info: &CommandInfo| {
            info.shortcut.map(|keys| (keys.modifiers | Modifiers::COMMAND, keys.logical_key))
        };
        for (index, a) in COMMANDS.iter().enumerate() {
            for b in &COMMANDS[..index] {
                assert!(a.label != b.label && a.command != b.command, "{a:?} and {b:?}");
                assert!(a.shortcut.is_none() || with_ctrl(a) != with_ctrl(b), "{a:?} and {b:?}");
            }
        }
    }
}
