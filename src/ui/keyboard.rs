//! Shares the keyboard between the game, the debugger's commands and the panels' fields.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::{
    command::Outbox,
    session::{Session, Transport},
    verbs::{VERBS, Verb},
};
use crate::{engine::InputCollector, sim::host::Slot};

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
    pub bindings: Vec<(Key, Slot)>,
    pub owner: Owner,
    collector: InputCollector<Key, Slot>,
}

impl Keyboard {
    /// Also returns the game's key names that are no keys.
    pub fn for_game_of(session: &Session) -> (Self, Vec<&'static str>) {
        let (mut bindings, mut unknown) = (Vec::new(), Vec::new());
        for &(name, slot) in session.replayer.iter().flat_map(|replayer| &replayer.host.keys) {
            match Key::from_name(name) {
                Some(key) => bindings.push((key, slot)),
                None => unknown.push(name),
            }
        }
        let collector = InputCollector::new(bindings.iter().copied());
        (Self { bindings, owner: Owner::Game, collector }, unknown)
    }

    /// The keys that give this command, now that the game has taken its own.
    pub fn shortcut(&self, verb: &Verb) -> Option<KeyboardShortcut> {
        let mut shortcut = verb.shortcut?;
        if self.is_game_key(shortcut.logical_key) {
            shortcut.modifiers |= Modifiers::COMMAND;
        }
        Some(shortcut)
    }

    pub fn shortcut_text(&self, ctx: &Context, verb: &Verb) -> String {
        let Some(KeyboardShortcut { modifiers, logical_key }) = self.shortcut(verb) else {
            return String::new();
        };
        // The signs, rather than "Comma" and "OpenBracket".
        let text = ctx.format_shortcut(&KeyboardShortcut::new(modifiers, logical_key));
        text.replace(logical_key.name(), logical_key.symbol_or_name())
    }

    pub fn keys_of(&self, action: Slot) -> Vec<&'static str> {
        self.bindings
            .iter()
            .filter(|(_, slot)| *slot == action)
            .map(|(key, _)| key.name())
            .collect()
    }

    /// `has_dialog` silences everything, and `shows_game` lets the game listen.
    pub fn read(&mut self, ctx: &Context, has_dialog: bool, shows_game: bool, out: &mut Outbox) {
        let is_typing = has_dialog || ctx.text_edit_focused();
        self.owner = match ctx.memory(|memory| memory.focused()) {
            _ if !ctx.input(|input| input.focused) => Owner::Elsewhere,
            Some(_) => Owner::Panel,
            None if has_dialog => Owner::Panel,
            None if shows_game && !self.bindings.is_empty() => Owner::Game,
            None => Owner::Debugger,
        };
        for event in ctx.input(|input| input.events.clone()) {
            let Event::Key { key, pressed, repeat, modifiers, .. } = event else { continue };
            if !pressed {
                self.collector.key_up(key);
            } else if self.owner == Owner::Game && self.is_game_key(key) && !modifiers.command {
                if repeat { self.collector.key_repeat(key) } else { self.collector.key_down(key) }
            } else if let Some(verb) = self.verb_for(key, modifiers).filter(|_| !is_typing) {
                // What came before the command is heard before it.
                self.send_game_keys(out);
                out.send_if(!repeat || verb.repeats(), verb.command.clone());
            }
        }
        if self.owner != Owner::Game {
            self.collector.focus_lost();
        }
        self.send_game_keys(out);
    }

    fn send_game_keys(&mut self, out: &mut Outbox) {
        let frame = self.collector.frame(0);
        let held = frame.levels[0].held;
        out.send_if(!frame.edges.is_empty(), Transport::Keys { edges: frame.edges, held });
    }

    fn is_game_key(&self, key: Key) -> bool {
        self.bindings.iter().any(|(bound, _)| *bound == key)
    }

    fn verb_for(&self, key: Key, held: Modifiers) -> Option<&'static Verb> {
        VERBS.iter().find(|verb| {
            self.shortcut(verb).is_some_and(|KeyboardShortcut { modifiers, logical_key }| {
                // Some layouts need Shift or AltGr for a sign, so a plain key ignores them.
                let is_plain = modifiers.is_none() && !held.command;
                logical_key == key
                    && (is_plain || held.matches_exact(modifiers | Modifiers::COMMAND))
            })
        })
    }
}
