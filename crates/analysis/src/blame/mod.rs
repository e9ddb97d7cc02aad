//! Names lines of a game's source, by tracing a replay: the one that changed a value, and the one
//! that decided against a press. `docs/how-to/explaining.md` is the manual.

mod deciding;

use std::{fmt, sync::Arc};

use tickscope_format::{
    tree::{Path, Value},
    words::grouped,
};
use tickscope_run::{
    branch::Branch,
    evaluate::EvaluationError,
    job::Progress,
    replay::Halt,
    runner::{Abilities, Item, LinesWanted, Runner, Stop},
    source::{CannotSimulate, Sources},
    tree_diff::differences,
};

pub use self::deciding::{Decision, deciding_line};
use crate::{
    experiment::{ExperimentError, Start},
    search::{Direction, Query},
};

/// Of a value that has parts. Each is read after every line.
const MAX_WATCHED: usize = 8;
const MAX_WRITES: usize = 8;
const MAX_VALUE_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Blame {
    pub path: Path,
    /// The step that last changed it, which is 0 if none has.
    pub step: u64,
    /// Its values before and after that step, where it has them.
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The last lines of that step that changed it, in order, or why they are not known.
    pub writes: Result<Vec<Write>, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// The value, or the part of it that changed.
    pub path: Path,
    /// What the line left there, if that is a number, a bool or a text.
    pub value: Option<Value>,
    pub by: Writer,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Writer {
    Line(Stop),
    /// A game that cannot follow its lines may name a system. `None` is whatever ran between its systems.
    System(Option<Arc<str>>),
}

/// Looks back from the step `up_to`. `None` if the state has had no such value by then.
pub fn blame(
    branch: &Branch,
    sources: &mut Sources,
    path: &Path,
    up_to: u64,
    progress: &Progress,
) -> Result<Option<Blame>, EvaluationError> {
    let last_change =
        Query::change(path).find(branch, sources, 1..=up_to, Direction::Back, progress);
    let step = last_change?.unwrap_or(0);
    let mut value_at = |step| sources.of(branch)?.value(branch, step, path, progress);
    let earlier = (0..step).rfind(|&earlier| branch.has_step(earlier));
    let before = earlier.map(&mut value_at).transpose()?.flatten();
    let after = value_at(if step == 0 { up_to } else { step })?;
    if before.is_none() && after.is_none() {
        return Ok(None);
    }

    let parts = before.as_ref().zip(after.as_ref()).map(|(a, b)| differences(a, b, MAX_WATCHED));
    let below = |part: Path| Path([&path.0[..], &part.0].concat());
    let mut watched = Vec::from_iter(parts.into_iter().flatten().map(|it| below(it.path)));
    watched.extend(watched.is_empty().then(|| path.clone()));
    let writes = match sources.simulator(branch, branch.lanes.exec_of(step)) {
        _ if step == 0 => Ok(Vec::new()),
        _ if !branch.info.is_external() => Err(CANNOT_TRACE.into()),
        Err(CannotSimulate::NoGame(why)) => Err(format!("The line needs the game, and {why}.")),
        Err(why) => Err(why.to_string()),
        Ok(game) => match writes_in(game, branch, step, &watched, progress) {
            Err(ExperimentError::Halt(halt @ Halt::Cancelled)) => {
                return Err(EvaluationError::State(halt.into()));
            }
            Err(ExperimentError::Refused(why)) => Err(why),
            other => other.map_err(|error| format!("The replay stopped: {error}.")),
        },
    };
    Ok(Some(Blame { path: path.clone(), step, before, after, writes }))
}

const CANNOT_TRACE: &str = "This game cannot say which lines it runs.";

fn writes_in(
    runner: &dyn Runner,
    branch: &Branch,
    step: u64,
    watched: &[Path],
    progress: &Progress,
) -> Result<Vec<Write>, ExperimentError> {
    let refused = |why: &str| ExperimentError::Refused(why.into());
    let Abilities { lines: has_lines, systems: has_systems, .. } = runner.abilities();
    if !has_lines && !has_systems {
        return Err(refused(CANNOT_TRACE));
    }
    let (lanes, start) =
        (&branch.lanes, Start::recorded(runner, branch, step - 1, None, progress)?);
    let step_of = |step| Item::step_of(lanes, lanes.exec_of(step));
    let script = Vec::from_iter(Item::along(lanes, step..=step, step_of));
    let lines = |wanted: LinesWanted<'_>| {
        let run = start.lines(&script, wanted)?;
        let run = run.ok_or_else(|| refused("That step runs too many lines to follow."))?;
        (run.hash == branch.hash_at(step)).then_some(run).ok_or(ExperimentError::Differs(step))
    };

    let mut changes = lines(LinesWanted { watched, stops: &[] })?.changes;
    changes.sort_by_key(|change| change.line);
    // A line that changes several parts is listed once.
    changes.dedup_by_key(|change| change.line);
    changes.drain(..changes.len().saturating_sub(MAX_WRITES));
    if changes.is_empty() {
        return Err(refused(match script.len() {
            1 if !has_lines => "No system of the game was seen to change it.",
            _ if !has_lines => {
                "No system changed it, but an edit or a config came before that step."
            }
            1 => "No line of the game was seen to change it.",
            _ => "No line changed it, but an edit or a config came before that step.",
        }));
    }
    let writers = if has_lines {
        let stops = Vec::from_iter(changes.iter().map(|change| change.line));
        let stops = lines(LinesWanted { watched: &[], stops: &stops })?.stops;
        Vec::from_iter(stops.into_iter().map(Writer::Line))
    } else {
        Vec::from_iter(changes.iter().map(|change| Writer::System(change.system.clone())))
    };
    let writes = changes.into_iter().zip(writers).map(|(change, by)| {
        let path = watched[change.watched].clone();
        Write { path, value: change.value, by }
    });
    Ok(writes.collect())
}

/// The start of a value's text.
fn brief(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

impl Blame {
    /// That of the last of `writes`.
    pub fn writer(&self) -> Option<&Writer> {
        self.writes.as_ref().ok()?.last().map(|write| &write.by)
    }

    pub fn line(&self) -> Option<&Stop> {
        self.writer()?.line()
    }

    pub fn headline(&self, branch: &Branch) -> String {
        let (path, step) = (&self.path, grouped(branch.lanes.number_of(self.step)));
        let values = self.before.as_ref().zip(self.after.as_ref());
        let parts = values.map(|(before, after)| differences(before, after, 1)).unwrap_or_default();
        if parts.first().is_some_and(|part| !part.path.0.is_empty()) {
            return format!("{path} changed in step {step}");
        }
        match (self.before.as_ref().map(brief), self.after.as_ref().map(brief)) {
            (_, Some(after)) if self.step == 0 => format!("{path} has been {after} from the start"),
            (Some(before), Some(after)) => {
                format!("{path} changed from {before} to {after} in step {step}")
            }
            (None, Some(after)) => format!("{path} appeared as {after} in step {step}"),
            (_, None) => format!("{path} was removed in step {step}"),
        }
    }
}

impl Writer {
    pub fn line(&self) -> Option<&Stop> {
        if let Self::Line(stop) = self { Some(stop) } else { None }
    }

    pub fn system(&self) -> Option<&str> {
        if let Self::System(name) = self { name.as_deref() } else { None }
    }
}

/// It follows a [`Write::effect`].
impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(at) => write!(f, "at {}, `{}`", at.place.with_function(), at.code()),
            Self::System(Some(name)) => write!(f, "by the system {name}"),
            Self::System(None) => f.write_str("by commands, an observer or the engine"),
        }
    }
}

impl Write {
    /// Such as `player.y to 126`.
    pub fn effect(&self) -> String {
        match &self.value {
            Some(value) => format!("{} to {}", self.path, brief(value)),
            None => self.path.to_string(),
        }
    }
}
