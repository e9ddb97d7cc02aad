//! What a game reports of one step.

use std::{cmp::Ordering, ops::ControlFlow, sync::Arc};

use tickscope_engine::{MAX_SEATS, StateHash, sim::Scene};
use tickscope_format::{
    game::TimerVisit,
    stored::visit_timers,
    tree::{Group, GroupKind, Key, Path, Timer, Value},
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

    /// There is no type to hash, so this is the hash of the stored tree.
    pub(super) fn hash(&self) -> StateHash {
        StateHash(XxHash3_64::oneshot(&self.state.to_bytes()))
    }

    pub(super) fn for_each_timer(&self, visit: &mut TimerVisit<'_>) -> ControlFlow<()> {
        self.timers.iter().try_for_each(|(name, timer)| visit(name, *timer))?;
        visit_timers(&self.state, &mut Path::default(), visit)
    }
}

pub fn one_line(text: &str) -> Arc<str> {
    let end = text.char_indices().nth(MAX_EVENT_CHARS).map_or(text.len(), |(end, _)| end);
    text[..end].trim_end().replace(char::is_control, " ").into()
}

/// Puts a group's children in order of key, with whole numbers first and by value.
pub fn sort_keys(group: &mut Group) {
    fn compare(a: &Key, b: &Key) -> Ordering {
        let (a, b) = (a.text(), b.text());
        // Nearly every key is a name, which its first letter tells, and most differ in that.
        if let (Some(a @ b':'..), Some(b @ b':'..)) = (a.bytes().next(), b.bytes().next())
            && a != b
        {
            return a.cmp(&b);
        }
        let is_name = |text: &str| text.as_bytes().first().is_some_and(|&first| first > b'9');
        let number =
            |text: &str| if is_name(text) { Err(()) } else { text.parse::<i128>().map_err(drop) };
        number(&a).cmp(&number(&b)).then_with(|| a.cmp(&b))
    }
    group.children.sort_by(|(a, _), (b, _)| compare(a, b));
}

/// A `HashMap` has another order in each process, and two peers must still agree.
pub(super) fn sort_maps(value: &mut Value) {
    if let Value::Group(group) = value {
        if group.kind == GroupKind::Map {
            sort_keys(group);
        }
        group.children.iter_mut().for_each(|(_, child)| sort_maps(child));
    }
}
