//! Shares the keyboard between the game, the debugger's commands and the panels' fields.

use std::collections::VecDeque;

use egui::{
    Context, Event, Key, KeyboardShortcut, Modifiers, PointerButton, Popup, ViewportCommand,
    text_selection::LabelSelectionState,
};
use tickscope_analysis::search::Direction;

use super::{
    command::CommandQueue,
    command_table::{COMMANDS, CommandInfo},
    controls::{Controls, HeldKeys, InputBinding},
    focus,
};
use crate::session::TransportCommand;

const BUTTONS: [PointerButton; egui::NUM_POINTER_BUTTONS] = {
    use PointerButton::{Extra1, Extra2, Middle, Primary, Secondary};
    [Primary, Secondary, Middle, Extra1, Extra2]
};
/// The keys that start a shortcut. Super is Cmd on macOS.
const CTRL_KEYS: [Key; 4] = [Key::ControlLeft, Key::ControlRight, Key::SuperLeft, Key::SuperRight];
/// A key map may name these by what they type: signs with no key of their own, and the arrows,
/// which the keypad also gives.
const LOGICAL_GAME_KEYS: [Key; 11] = [
    Key::Colon,
    Key::Pipe,
    Key::Questionmark,
    Key::Exclamationmark,
    Key::OpenCurlyBracket,
    Key::CloseCurlyBracket,
    Key::Plus,
    Key::ArrowLeft,
    Key::ArrowRight,
    Key::ArrowUp,
    Key::ArrowDown,
];

/// eframe sends the clipboard's text this many frames after the request.
const PASTE_DELAY_FRAMES: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Game,
    /// There is no game to play here, so keys only give commands.
    Debugger,
    /// A widget or a dialog has the focus.
    Panel,
    /// The window is in the background.
    Elsewhere,
}

pub struct Keyboard {
    pub controls: Controls,
    pub owner: Owner,
    held: HeldKeys,
    /// Keyboard events that wait for a field to open, or for the clipboard's text.
    deferred: Vec<Event>,
    /// The number of the frame that gets them.
    deferred_until: u64,
}

/// What is open at the start of a frame. It decides who gets a key.
#[derive(Clone, Copy)]
struct FocusState {
    has_dialog: bool,
    has_menu: bool,
    is_typing: bool,
    was_in_panel: bool,
}

/// Who gets a key press.
enum Receiver {
    Game,
    Command(&'static CommandInfo),
    TabOrder,
    Clipboard(ClipboardAction),
    Widgets,
}

enum ClipboardAction {
    Cut,
    Copy,
    Paste,
}

impl Keyboard {
    pub fn new(controls: Controls) -> Self {
        Self {
            controls,
            owner: Owner::Game,
            held: HeldKeys::default(),
            deferred: Vec::new(),
            deferred_until: 0,
        }
    }

    /// The keys that give this command. Ctrl is added if the game uses the plain key.
    pub fn shortcut(&self, info: &CommandInfo) -> Option<KeyboardShortcut> {
        let mut shortcut = info.shortcut?;
        if shortcut.modifiers.is_none() && self.is_game_key(shortcut.logical_key) {
            shortcut.modifiers |= Modifiers::COMMAND;
        }
        Some(shortcut)
    }

    pub fn shortcut_text(&self, ctx: &Context, info: &CommandInfo) -> String {
        let Some(shortcut) = self.shortcut(info) else { return String::new() };
        // Show "," and "[" rather than "Comma" and "OpenBracket".
        let key = shortcut.logical_key;
        ctx.format_shortcut(&shortcut).replace(key.name(), key.symbol_or_name())
    }

    /// Whether Ctrl is down only as a game key. It then starts no shortcut.
    pub fn game_holds_ctrl(&self) -> bool {
        let mut held = CTRL_KEYS.into_iter().filter(|&key| self.held.is_down(key)).peekable();
        self.owner == Owner::Game && held.peek().is_some() && held.all(|key| self.is_game_key(key))
    }

    /// With `has_dialog`, only the dialog gets keys. The game gets keys only with `shows_game`.
    pub fn read(
        &mut self,
        ctx: &Context,
        has_dialog: bool,
        shows_game: bool,
        out: &mut CommandQueue,
    ) {
        let state = FocusState {
            has_dialog: has_dialog || ctx.memory(|memory| memory.top_modal_layer().is_some()),
            has_menu: Popup::is_any_open(ctx),
            is_typing: ctx.text_edit_focused() || focus::is_field_opening(ctx),
            was_in_panel: self.owner == Owner::Panel,
        };
        self.owner = match ctx.memory(|memory| memory.focused()) {
            _ if !ctx.input(|input| input.focused) => Owner::Elsewhere,
            Some(_) => Owner::Panel,
            None if state.has_dialog || state.has_menu || state.is_typing => Owner::Panel,
            None if shows_game && !self.controls.map.bindings.is_empty() => Owner::Game,
            None => Owner::Debugger,
        };

        let events = self.take_events(ctx);
        let for_widgets = self.route_events(ctx, state, events, out);
        ctx.input_mut(|input| input.events = for_widgets);

        if let Some(wait) = self.held.forget_released(ctx.input(|input| input.time)) {
            ctx.request_repaint_after(wait);
        }
        // The scene reports a button going down, but it may come up anywhere.
        for button in BUTTONS {
            let is_up = |input: &egui::InputState| {
                input.pointer.button_released(button) || !input.pointer.button_down(button)
            };
            if ctx.input(is_up) {
                self.controls.release(InputBinding::Mouse(button));
            }
        }
        if self.owner != Owner::Game {
            self.controls.release_all();
        }
        self.send_game_keys(out);
    }

    /// Takes this frame's events from egui, and adds the deferred ones that are due.
    fn take_events(&mut self, ctx: &Context) -> VecDeque<Event> {
        let mut events = ctx.input_mut(|input| std::mem::take(&mut input.events));
        if ctx.cumulative_frame_nr() >= self.deferred_until {
            let pasted = events.iter().take_while(|it| matches!(it, Event::Paste(_))).count();
            events.splice(pasted..pasted, self.deferred.drain(..));
            return events.into();
        }
        let mut events = events.into();
        self.defer_keys(ctx, &mut events);
        events
    }

    /// Gives each event to its receiver, and returns those that the widgets should see.
    fn route_events(
        &mut self,
        ctx: &Context,
        state: FocusState,
        mut events: VecDeque<Event>,
        out: &mut CommandQueue,
    ) -> Vec<Event> {
        let (now, mut for_widgets) = (ctx.input(|input| input.time), Vec::new());
        while let Some(mut event) = events.pop_front() {
            match &mut event {
                &mut Event::WindowFocused(has_focus) => {
                    self.held.set_window_focus(has_focus, now);
                    self.controls.release_all();
                }
                // X11 and Windows report a release for every held key just before the focus goes.
                Event::Key { pressed: false, .. } if loses_focus_next(&events) => {}
                Event::Key { key, physical_key, pressed: false, .. } => {
                    if let Some(key) = self.held.release(physical_key.unwrap_or(*key)) {
                        self.controls.release(InputBinding::Key(key));
                    }
                }
                Event::Key { key, physical_key, modifiers, .. } => {
                    let physical = physical_key.unwrap_or(*key);
                    let (game_key, is_repeat) =
                        self.held.press(physical, self.game_key(physical, *key), now);
                    if self.game_holds_ctrl() {
                        // Changed in the event, so that egui's own shortcuts ignore it too.
                        let Modifiers { alt, shift, .. } = *modifiers;
                        *modifiers = Modifiers { alt, shift, ..Modifiers::NONE };
                    }
                    match self.receiver(ctx, state, *key, game_key, *modifiers) {
                        Receiver::Game => {
                            focus::stay(ctx);
                            let key = InputBinding::Key(game_key);
                            if is_repeat {
                                self.controls.repeat(key)
                            } else {
                                self.controls.press(key)
                            }
                        }
                        Receiver::Command(info) => {
                            // Game keys that came before the command take effect before it.
                            self.send_game_keys(out);
                            out.send_if(!is_repeat || info.repeats(), info.command.clone());
                            // No field may see the key or its letter.
                            events.pop_front_if(|next| matches!(next, Event::Text(_)));
                            if info.opens_field() {
                                // After a slow frame, the field's text arrives with this key.
                                self.deferred_until = ctx.cumulative_frame_nr() + 1;
                                self.defer_keys(ctx, &mut events);
                            }
                            continue;
                        }
                        Receiver::TabOrder if modifiers.shift => {
                            focus::advance(ctx, Direction::Back)
                        }
                        Receiver::TabOrder => focus::advance(ctx, Direction::Forward),
                        Receiver::Clipboard(ClipboardAction::Cut) => event = Event::Cut,
                        Receiver::Clipboard(ClipboardAction::Copy) => event = Event::Copy,
                        Receiver::Clipboard(ClipboardAction::Paste) => {
                            ctx.send_viewport_cmd(ViewportCommand::RequestPaste);
                            self.deferred_until = ctx.cumulative_frame_nr() + PASTE_DELAY_FRAMES;
                            self.defer_keys(ctx, &mut events);
                        }
                        Receiver::Widgets => {}
                    }
                }
                _ => {}
            }
            for_widgets.push(event);
        }
        for_widgets
    }

    /// Commands and widgets go by the logical `key`.
    fn receiver(
        &self,
        ctx: &Context,
        state: FocusState,
        key: Key,
        game_key: Key,
        held: Modifiers,
    ) -> Receiver {
        let FocusState { has_dialog, has_menu, is_typing, was_in_panel } = state;
        let has_ctrl = held.command || held.ctrl;
        let has_text = || is_typing || ctx.plugin::<LabelSelectionState>().lock().has_selection();
        if (key == Key::Escape && was_in_panel) || focus::takes_key(ctx, key, held) {
            Receiver::Widgets
        } else if self.owner == Owner::Game && self.is_game_key(game_key) && !has_ctrl {
            Receiver::Game
        } else if key == Key::Tab && !has_ctrl && !held.alt && !has_dialog && !has_menu {
            Receiver::TabOrder
        } else if let Some(action) = clipboard_action(key, held).filter(|_| has_text()) {
            Receiver::Clipboard(action)
        } else {
            let is_allowed =
                |info: &&CommandInfo| !has_dialog && (!is_typing || info.leaves_fields());
            self.command_for(key, held)
                .filter(is_allowed)
                .map_or(Receiver::Widgets, Receiver::Command)
        }
    }

    fn defer_keys(&mut self, ctx: &Context, events: &mut VecDeque<Event>) {
        let is_keyboard = |event: &Event| {
            matches!(event, Event::Key { .. } | Event::Text(_) | Event::WindowFocused(_))
        };
        self.deferred.extend(events.iter().filter(|event| is_keyboard(event)).cloned());
        events.retain(|event| !is_keyboard(event));
        ctx.request_repaint();
    }

    fn send_game_keys(&mut self, out: &mut CommandQueue) {
        if let Some(input) = self.controls.read() {
            out.send(TransportCommand::Keys(input.into()));
        }
    }

    /// The name under which the key map is asked for a key.
    fn game_key(&self, physical: Key, logical: Key) -> Key {
        let is_logical = LOGICAL_GAME_KEYS.contains(&logical) && self.is_game_key(logical);
        if is_logical { logical } else { physical }
    }

    fn is_game_key(&self, key: Key) -> bool {
        self.controls.map.binds(InputBinding::Key(key))
    }

    fn command_for(&self, key: Key, held: Modifiers) -> Option<&'static CommandInfo> {
        COMMANDS.iter().find(|info| {
            self.shortcut(info).is_some_and(|KeyboardShortcut { modifiers, logical_key }| {
                // Some layouts need Shift or AltGr for a sign, so a plain key ignores them.
                let is_plain = modifiers.is_none() && !held.command;
                let chord = if modifiers.is_none() { Modifiers::COMMAND } else { modifiers };
                logical_key == key && (is_plain || held.matches_exact(chord))
            })
        })
    }
}

/// Whether the window loses its focus before another key goes down.
fn loses_focus_next(events: &VecDeque<Event>) -> bool {
    let is_decisive = |event: &&Event| {
        matches!(event, Event::WindowFocused(_) | Event::Key { pressed: true, .. })
    };
    events.iter().find(is_decisive) == Some(&Event::WindowFocused(false))
}

/// eframe's own clipboard shortcuts are off, because they hide these keys from games and commands.
fn clipboard_action(key: Key, held: Modifiers) -> Option<ClipboardAction> {
    match (key, held.command_only(), held.shift_only()) {
        (Key::Cut, ..) | (Key::X, true, _) | (Key::Delete, _, true) => Some(ClipboardAction::Cut),
        (Key::Copy, ..) | (Key::C | Key::Insert, true, _) => Some(ClipboardAction::Copy),
        (Key::Paste, ..) | (Key::V, true, _) | (Key::Insert, _, true) => {
            Some(ClipboardAction::Paste)
        }
        _ => None,
    }
}
