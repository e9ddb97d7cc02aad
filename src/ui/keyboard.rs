//! Shares the keyboard between the game, the debugger's commands and the panels' fields.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers, PointerButton, Popup};

use super::{
    command::CommandQueue,
    command_table::{COMMANDS, CommandInfo},
    controls::{Controls, InputBinding},
    focus,
};
use crate::{analysis::search::Direction, session::TransportCommand};

const BUTTONS: [PointerButton; egui::NUM_POINTER_BUTTONS] = {
    use PointerButton::{Extra1, Extra2, Middle, Primary, Secondary};
    [Primary, Secondary, Middle, Extra1, Extra2]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Game,
    /// There is no game to play here, so only commands are heard.
    Debugger,
    /// A widget or a dialog has the focus.
    Panel,
    /// The window is in the background.
    Elsewhere,
}

pub struct Keyboard {
    pub controls: Controls,
    pub owner: Owner,
}

impl Keyboard {
    pub fn new(controls: Controls) -> Self {
        Self { controls, owner: Owner::Game }
    }

    /// The keys that give this command, now that the game has taken its own.
    pub fn shortcut(&self, verb: &CommandInfo) -> Option<KeyboardShortcut> {
        let mut shortcut = verb.shortcut?;
        if shortcut.modifiers.is_none() && self.is_game_key(shortcut.logical_key) {
            shortcut.modifiers |= Modifiers::COMMAND;
        }
        Some(shortcut)
    }

    pub fn shortcut_text(&self, ctx: &Context, verb: &CommandInfo) -> String {
        let Some(KeyboardShortcut { modifiers, logical_key }) = self.shortcut(verb) else {
            return String::new();
        };
        // The signs, rather than "Comma" and "OpenBracket".
        let text = ctx.format_shortcut(&KeyboardShortcut::new(modifiers, logical_key));
        text.replace(logical_key.name(), logical_key.symbol_or_name())
    }

    /// `has_dialog` silences everything, and `shows_game` lets the game listen.
    pub fn read(
        &mut self,
        ctx: &Context,
        has_dialog: bool,
        shows_game: bool,
        out: &mut CommandQueue,
    ) {
        let mut has_dialog = has_dialog || ctx.memory(|memory| memory.top_modal_layer().is_some());
        let (has_menu, is_typing) = (Popup::is_any_open(ctx), ctx.text_edit_focused());
        let was_in_panel = self.owner == Owner::Panel;
        self.owner = match ctx.memory(|memory| memory.focused()) {
            _ if !ctx.input(|input| input.focused) => Owner::Elsewhere,
            Some(_) => Owner::Panel,
            None if has_dialog || has_menu => Owner::Panel,
            None if shows_game && !self.controls.map.bindings.is_empty() => Owner::Game,
            None => Owner::Debugger,
        };
        for event in ctx.input(|input| input.events.clone()) {
            let Event::Key { key, pressed, repeat, modifiers, .. } = event else { continue };
            let has_ctrl = modifiers.command || modifiers.ctrl;
            if !pressed {
                self.controls.release(InputBinding::Key(key));
            } else if (key == Key::Escape && was_in_panel) || focus::takes_key(ctx, key, modifiers)
            {
                continue;
            } else if self.owner == Owner::Game && self.is_game_key(key) && !has_ctrl && !has_dialog
            {
                focus::stay(ctx);
                let key = InputBinding::Key(key);
                if repeat { self.controls.repeat(key) } else { self.controls.press(key) }
            } else if key == Key::Tab && !has_ctrl && !modifiers.alt && !has_dialog && !has_menu {
                focus::advance(
                    ctx,
                    if modifiers.shift { Direction::Back } else { Direction::Forward },
                );
            } else if let Some(verb) = self.verb_for(key, modifiers)
                && !has_dialog
                && (!is_typing || verb.leaves_fields())
            {
                // To a field, Ctrl+K would mean "delete the rest".
                ctx.input_mut(|input| input.consume_key(modifiers, key));
                // After a slow frame, what was typed for the dialog comes along with its key.
                has_dialog = verb.opens_field();
                // What came before the command is heard before it.
                self.send_game_keys(out);
                out.send_if(!repeat || verb.repeats(), verb.command.clone());
            }
        }
        // The scene hears a button go down, and it may come up anywhere.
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

    fn send_game_keys(&mut self, out: &mut CommandQueue) {
        if let Some(reading) = self.controls.read() {
            out.send(TransportCommand::Keys(reading.into()));
        }
    }

    fn is_game_key(&self, key: Key) -> bool {
        self.controls.map.binds(InputBinding::Key(key))
    }

    fn verb_for(&self, key: Key, held: Modifiers) -> Option<&'static CommandInfo> {
        COMMANDS.iter().find(|verb| {
            self.shortcut(verb).is_some_and(|KeyboardShortcut { modifiers, logical_key }| {
                // Some layouts need Shift or AltGr for a sign, so a plain key ignores them.
                let is_plain = modifiers.is_none() && !held.command;
                let chord = if modifiers.is_none() { Modifiers::COMMAND } else { modifiers };
                logical_key == key && (is_plain || held.matches_exact(chord))
            })
        })
    }
}
