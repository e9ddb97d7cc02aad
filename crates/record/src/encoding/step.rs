//! What a game reports of one step.

use std::{cmp::Ordering, ops::ControlFlow, sync::Arc};

use tickscope_engine::{MAX_SEATS, StateHash, sim::Scene};
use tickscope_format::{
    game::TimerVisit,
    stored::visit_timers,
    tree::{Group, GroupKind, Path, Timer, Value},
};
use twox_hash::XxHash3_64;

/// A longer event or log line is cut, so that one chunk has room for a step's events.
const MAX_EVENT_CHARS: usize = 4096;

#[derive(Clone)]
pub struct CapturedStep {
    /// `None` is the step after the last one, or step 0.
    pub number: Option<u64>,
    pub state: Value,
    pub scene: Option<Scene>,
    pub inputs: [Option<Value>; MAX_SEATS],
    pub is_predicted: bool,
    pub events: Vec<Arc<str>>,
    pub log: Vec<Arc<str>>,
    /// Timers beside those in the state.
    pub timers: Vec<(String, Timer)>,
}

impl CapturedStep {
    pub fn of(state: Value) -> Self {
        let (number, scene, inputs, is_predicted, events, log, timers) = Default::default();
        Self { number, state, scene, inputs, is_predicted, events, log, timers }
    }

    /// A text is the event's name as it is. Any other value is named as a hosted game's event is.
    pub fn add_event(&mut self, event: Value) {
        self.events.push(match event {
            Value::Text(name) => one_line(&name),
            other => one_line(&other.into_event_name()),
        });
    }

    pub fn add_log(&mut self, line: &str) {
        self.log.push(one_line(line));
    }

    /// There is no type to hash, so this is the hash of the stored tree. `bytes` lends its room.
    pub(super) fn hash(&self, bytes: &mut Vec<u8>) -> StateHash {
        bytes.clear();
        self.state.append_bytes(bytes);
        StateHash(XxHash3_64::oneshot(bytes))
    }

    pub(super) fn for_each_timer(
        &self,
        state: Contents,
        visit: &mut TimerVisit<'_>,
    ) -> ControlFlow<()> {
        self.timers.iter().try_for_each(|(name, timer)| visit(name, *timer))?;
        match state.has_timers {
            true => visit_timers(&self.state, &mut Path::default(), visit),
            false => ControlFlow::Continue(()),
        }
    }
}

pub fn one_line(text: &str) -> Arc<str> {
    let end = text.char_indices().nth(MAX_EVENT_CHARS).map_or(text.len(), |(end, _)| end);
    text[..end].trim_end().replace(char::is_control, " ").into()
}

/// Puts a group's children in order of key.
pub fn sort_keys(group: &mut Group) {
    if group.children.len() > 1 {
        group.children.sort_by(|(a, _), (b, _)| compare_keys(&a.text(), &b.text()));
    }
}

/// Whole numbers come first, and by value.
#[inline]
pub fn compare_keys(a: &str, b: &str) -> Ordering {
    // Nearly every key is a name, which its first letter tells, and most differ in that.
    if let (Some(a @ b':'..), Some(b @ b':'..)) = (a.bytes().next(), b.bytes().next())
        && a != b
    {
        return a.cmp(&b);
    }
    let is_name = |text: &str| text.as_bytes().first().is_some_and(|&first| first > b'9');
    let number =
        |text: &str| if is_name(text) { Err(()) } else { text.parse::<i128>().map_err(drop) };
    number(a).cmp(&number(b)).then_with(|| a.cmp(b))
}

/// What a state holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub fields: usize,
    has_timers: bool,
}

impl Contents {
    /// Adds those of `value`, and sorts its maps on the way. A `HashMap` has another order in each
    /// process, and two peers must still agree.
    #[inline]
    pub fn add_and_sort(&mut self, value: &mut Value) {
        match value {
            Value::Timer(_) => self.has_timers = true,
            Value::Group(group) => self.add_group(group),
            _ => {}
        }
    }

    fn add_group(&mut self, group: &mut Group) {
        if group.kind == GroupKind::Map {
            sort_keys(group);
        }
        self.fields += group.children.len();
        group.children.iter_mut().for_each(|(_, child)| self.add_and_sort(child));
    }
}
