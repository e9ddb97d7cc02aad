//! Turns keys into actions.

use crate::{
    action::{ActionSet, EdgeKind},
    frame_input::FrameInput,
    report::IgnoreReason,
};

/// Collects key events between frames. `K` is the window library's key type.
///
/// It drops key repeats, and makes one press and one release out of several keys on one action.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # tickscope::actions! { enum Action { Jump, Duck } }
/// let mut keys = tickscope::engine::InputCollector::new([('w', Action::Jump), (' ', Action::Jump)]);
/// keys.key_down('w');
/// keys.key_down(' ');
/// assert_eq!(keys.frame(1).presses(), [Action::Jump]);
/// ```
#[derive(Clone, Debug)]
pub struct InputCollector<K, A> {
    bindings: Vec<(K, A)>,
    keys_down: Vec<K>,
    edges: Vec<(A, EdgeKind, Option<IgnoreReason>)>,
}

impl<K: Copy + Eq, A: ActionSet> InputCollector<K, A> {
    /// A collector for pairs of key and action. Either may appear in several pairs.
    pub fn new(bindings: impl IntoIterator<Item = (K, A)>) -> Self {
        let mut unique = Vec::new();
        for binding in bindings {
            if !unique.contains(&binding) {
                unique.push(binding);
            }
        }
        Self { bindings: unique, keys_down: Vec::new(), edges: Vec::new() }
    }

    /// A key went down. If it was down already, this is a repeat.
    pub fn key_down(&mut self, key: K) {
        if self.keys_down.contains(&key) {
            self.key_repeat(key);
        } else {
            self.push_edges(key, EdgeKind::Press);
            self.keys_down.push(key);
        }
    }

    /// The system repeated a key. A repeat never makes a press, even after the focus comes back.
    pub fn key_repeat(&mut self, key: K) {
        for &(_, action) in self.bindings.iter().filter(|(bound, _)| *bound == key) {
            self.edges.push((action, EdgeKind::Press, Some(IgnoreReason::KeyRepeat)));
        }
    }

    /// A key came up.
    pub fn key_up(&mut self, key: K) {
        if let Some(index) = self.keys_down.iter().position(|&down| down == key) {
            self.keys_down.remove(index);
            self.push_edges(key, EdgeKind::Release);
        }
    }

    /// Releases every key, because the window will get no key-up events.
    pub fn focus_lost(&mut self) {
        while let Some(&key) = self.keys_down.first() {
            self.key_up(key);
        }
    }

    /// Whether any key holds `action` down.
    pub fn is_held(&self, action: A) -> bool {
        self.bindings.iter().any(|(key, bound)| *bound == action && self.keys_down.contains(key))
    }

    /// Ends a frame that runs `ticks` steps, and returns all that was read in it.
    pub fn frame(&mut self, ticks: u32) -> FrameInput<A> {
        let held: Vec<A> = A::ALL.iter().copied().filter(|&action| self.is_held(action)).collect();
        let frame = FrameInput::new(ticks).with_held(&held);
        self.edges
            .drain(..)
            .fold(frame, |frame, (action, kind, ignored)| frame.with_edge(action, kind, ignored))
    }

    /// A frame of no steps that ends with a tap that came from no key, such as a menu item. If a
    /// key is holding the action, the action is released and pressed again, so it stays down.
    pub fn tap(&mut self, action: A) -> FrameInput<A> {
        if self.is_held(action) {
            self.frame(0).with_release(action).with_press(action)
        } else {
            self.frame(0).with_press(action).with_release(action)
        }
    }

    /// Call this while `key` is not in `keys_down`, so that `is_held` tests only the other keys.
    fn push_edges(&mut self, key: K, kind: EdgeKind) {
        for &(_, action) in self.bindings.iter().filter(|(bound, _)| *bound == key) {
            let ignored = self.is_held(action).then_some(IgnoreReason::OtherKey);
            self.edges.push((action, kind, ignored));
        }
    }
}
