//! The names that a run gives to expressions.

use std::collections::{BTreeSet, HashSet};

use tickscope_format::{
    game::{AxisInfo, GameInfo},
    spelling::nearest_name,
    tree::{GroupKind, Key, Pattern, Value},
};

/// How many members of the collections on a path are looked at.
const MAX_MEMBERS: usize = 4096;
/// Limits on the list of all paths.
const MAX_LISTED_PATHS: usize = 2000;
const MAX_LISTED_DEPTH: usize = 8;
const MEMBERS_LISTED: usize = 16;

/// What an expression is checked against.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub channels: Vec<String>,
    pub flags: Vec<String>,
    pub actions: Vec<String>,
    /// The actions and axes that a capture stores by name.
    pub exact_actions: Vec<String>,
    pub exact_axes: Vec<String>,
    pub axes: Vec<AxisInfo>,
    /// The kinds of event that the run has sent.
    pub events: BTreeSet<String>,
    /// Some states of the run, which show its paths and their types.
    pub states: Vec<Value>,
    /// The states are known to show every path and variant in question that the run ever has.
    pub is_complete: bool,
    /// As in a log, where no type says which fields a state has.
    pub may_gain_fields: bool,
}

/// `Coin` names every `Coin(spot: 3)`, and an empty name is any event.
pub fn is_event(event: &str, name: &str) -> bool {
    let name = name.trim();
    name.is_empty()
        || event.eq_ignore_ascii_case(name)
        || event_kind(event).eq_ignore_ascii_case(name)
}

/// An event's name without its fields.
pub fn event_kind(event: &str) -> &str {
    event.split('(').next().filter(|kind| !kind.is_empty()).unwrap_or(event)
}

/// How a channel or flag is written without quotes.
pub(super) fn without_spaces(name: &str) -> String {
    name.replace(' ', "_")
}

/// How far a pattern can be followed in some states.
pub(super) struct Reach<'a> {
    /// The number of keys that were found.
    pub depth: usize,
    /// The values that those keys lead to.
    pub values: Vec<&'a Value>,
    /// How many keys lead to the first named member that another has stood for.
    pub missing_member: Option<usize>,
}

impl<'a> Reach<'a> {
    pub fn of(pattern: &Pattern, states: &'a [Value]) -> Self {
        let mut reach = Self { depth: 0, values: states.iter().collect(), missing_member: None };
        while pattern.0.get(reach.depth).is_some_and(|key| reach.follow(key.as_ref())) {}
        reach
    }

    /// Goes down one key, if it can. Members come and go, so any member stands for a missing one.
    fn follow(&mut self, wanted: Option<&Key>) -> bool {
        let parents = self.values.iter().copied();
        let child = |parent: &'a Value| match (parent, wanted?) {
            (Value::Timer(timer), key) => timer.field(key).map(|_| &Value::Int(0)),
            (parent, key) => parent.child(key),
        };
        let mut found: Vec<&Value> = parents.clone().filter_map(child).collect();
        let is_missing = found.is_empty() && matches!(wanted, Some(Key::Entry(_)));
        if found.is_empty() && !matches!(wanted, Some(Key::Field(_))) {
            let each = (MAX_MEMBERS / self.values.len().max(1)).max(1);
            let collections = parents.filter(|parent| wanted.is_none() || parent.is_collection());
            found = (collections.flat_map(|parent| parent.children().iter().take(each)))
                .map(|(_, member)| member)
                .collect();
        }
        let is_found = !found.is_empty();
        if is_found {
            let depth = self.depth + 1;
            let missing_member = self.missing_member.or(is_missing.then_some(depth));
            *self = Self { depth, values: found, missing_member };
        }
        is_found
    }

    pub fn is_whole(&self, pattern: &Pattern) -> bool {
        self.depth == pattern.0.len() && !self.values.is_empty()
    }

    /// Whether the values may have other parts at other steps, as enums and collections may.
    pub fn may_vary(&self) -> bool {
        let varies = |value: &&Value| match value {
            Value::Group(group) => group.variant.is_some() || group.kind != GroupKind::Struct,
            _ => false,
        };
        self.depth > 0 && self.values.iter().any(varies)
    }

    /// The names of the values' parts, each once.
    pub fn part_names(&self) -> Vec<&'a str> {
        let (mut seen, mut names) = (HashSet::new(), Vec::new());
        for value in &self.values {
            if let Value::Timer(timer) = value {
                names.extend(timer.fields().map(|(name, _)| name));
            }
            names.extend(value.children().iter().take(MAX_MEMBERS).filter_map(
                |(key, _)| match key {
                    Key::Field(name) => Some(&**name),
                    Key::Entry(name) => Some(name),
                    Key::Index(_) => None,
                },
            ));
        }
        names.retain(|name| seen.insert(*name));
        names
    }
}

impl Vocabulary {
    /// The names that a game declares, with no events or states yet.
    pub fn of_game(game: &GameInfo) -> Self {
        Self {
            channels: game.channels.iter().map(|channel| channel.name.clone()).collect(),
            flags: game.flags.clone(),
            actions: game.actions.clone(),
            axes: game.axes.clone(),
            may_gain_fields: game.has_undeclared_fields,
            ..Self::default()
        }
    }

    /// The paths in its states, the shortest first. One `[*]` stands for all members of a collection.
    pub fn paths(&self) -> Vec<Pattern> {
        let (mut paths, mut seen) = (Vec::new(), HashSet::new());
        let mut level: Vec<_> =
            self.states.iter().map(|state| (Pattern::default(), state)).collect();
        for depth in 0..MAX_LISTED_DEPTH {
            let children = level.iter().flat_map(|(path, parent)| {
                let is_starred = depth > 0 && parent.is_collection();
                let listed = if is_starred { MEMBERS_LISTED } else { usize::MAX };
                parent.children().iter().take(listed).map(move |(key, child)| {
                    let key = (!is_starred).then(|| key.clone());
                    (Pattern(path.0.iter().cloned().chain([key]).collect()), child)
                })
            });
            level = children.take(MAX_MEMBERS).collect();
            paths.extend(
                level.iter().map(|(path, _)| path.clone()).filter(|path| seen.insert(path.clone())),
            );
        }
        paths.truncate(MAX_LISTED_PATHS);
        paths
    }

    /// Channels and flags as they are written without quotes.
    pub(super) fn sampled_names(&self) -> impl Iterator<Item = String> {
        self.channels.iter().chain(&self.flags).map(|name| without_spaces(name))
    }

    /// The call that reads the event, action or axis of this name.
    pub(super) fn call_for(&self, name: &str) -> Option<String> {
        let function = match name {
            _ if self.events.contains(name) => "event",
            _ if self.actions.iter().any(|action| action == name) => "held",
            _ if self.axes.iter().any(|axis| axis.name == name) => "axis",
            _ => return None,
        };
        Some(format!("{function}({name:?})"))
    }

    /// The path, channel or flag that `pattern` most likely meant.
    pub fn nearest(&self, pattern: &Pattern) -> Option<String> {
        let typed = pattern.to_string();
        let ends_alike = self.paths().into_iter().find(|path| path.0.ends_with(&pattern.0));
        let near_paths = [self.respelt(pattern), ends_alike.clone()].into_iter().flatten();
        let mut names: Vec<String> = near_paths.map(|path| path.to_string()).collect();
        let first_path = ends_alike.map(|path| path.to_string());
        names.extend(self.sampled_names().chain(["step".into()]));
        let nearest = || nearest_name(&typed, names.iter().map(String::as_str)).map(String::from);
        first_path.or_else(nearest).filter(|name| *name != typed)
    }

    /// `pattern` with each key that is not found replaced by the nearest that is.
    fn respelt(&self, pattern: &Pattern) -> Option<Pattern> {
        let mut reach = Reach::of(&Pattern::default(), &self.states);
        let respell = |key: &Option<Key>| {
            if reach.follow(key.as_ref()) {
                return Some(key.clone());
            }
            let name = nearest_name(&key.as_ref()?.text(), reach.part_names())?;
            let key = Key::Field(name.to_owned().into());
            reach.follow(Some(&key)).then_some(Some(key))
        };
        pattern.0.iter().map(respell).collect::<Option<_>>().map(Pattern)
    }
}
