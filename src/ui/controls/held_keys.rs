//! Which physical keys are down.
//!
//! egui tracks logical keys, which change with Shift, and forgets them when the window loses focus.
//! Either makes it confuse a press with a repeat.

use std::{collections::HashMap, time::Duration};

use egui::Key;

/// The system repeats a held key at least this often, in seconds.
const LONGEST_REPEAT_INTERVAL: f64 = 0.2;
/// The first repeat comes at most this long after the press, in seconds.
const LONGEST_REPEAT_DELAY: f64 = 0.75;

#[derive(Default)]
pub struct HeldKeys(HashMap<Key, HeldKey>);

struct HeldKey {
    /// The name that the game knows it by. It stays the same until the release.
    game_key: Key,
    pressed_at: f64,
    state: State,
}

/// Nothing tells the window whether a key was released while it had no focus. A key that is still
/// down starts to repeat as soon as the focus returns, so a short wait gives the answer.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Down,
    WindowUnfocused,
    AwaitingRepeatUntil(f64),
}

impl HeldKeys {
    /// Returns the name that the game knows the key by, and whether this press is a repeat.
    pub fn press(&mut self, physical: Key, game_key: Key, now: f64) -> (Key, bool) {
        let is_repeat = self.0.contains_key(&physical);
        let new = HeldKey { game_key, pressed_at: now, state: State::Down };
        let held = self.0.entry(physical).or_insert(new);
        held.state = State::Down;
        (held.game_key, is_repeat)
    }

    /// Returns the name that the game knew the key by.
    pub fn release(&mut self, physical: Key) -> Option<Key> {
        // Some systems report a release for every held key when the focus goes.
        self.0.get(&physical).filter(|held| held.state != State::WindowUnfocused)?;
        self.0.remove(&physical).map(|held| held.game_key)
    }

    pub fn set_window_focus(&mut self, has_focus: bool, now: f64) {
        for held in self.0.values_mut() {
            let until = (now + LONGEST_REPEAT_INTERVAL).max(held.pressed_at + LONGEST_REPEAT_DELAY);
            held.state =
                if has_focus { State::AwaitingRepeatUntil(until) } else { State::WindowUnfocused };
        }
    }

    /// Forgets the keys that did not repeat in time, and returns when to call this again. Call it
    /// after a frame's events, so that a repeat still counts when the frame is late.
    pub fn forget_released(&mut self, now: f64) -> Option<Duration> {
        let wait = |held: &HeldKey| match held.state {
            State::AwaitingRepeatUntil(until) => Some(until - now),
            _ => None,
        };
        self.0.retain(|_, held| wait(held).is_none_or(|seconds| seconds > 0.0));
        self.0.values().filter_map(wait).map(Duration::from_secs_f64).min()
    }

    pub fn is_down(&self, physical: Key) -> bool {
        self.0.get(&physical).is_some_and(|held| held.state == State::Down)
    }
}
