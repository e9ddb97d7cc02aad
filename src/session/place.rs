//! Where a person is in a run, in a form that can be stored and brought back. It is no part of the
//! run, so bringing it back never changes that.

use std::{ops::RangeInclusive, path::PathBuf};

use serde::{Deserialize, Serialize};
use tickscope_analysis::{search::Query, story::EdgeRef};
use tickscope_format::{entry::Control, exec::Exec, game::ActionIndex};
use tickscope_run::{
    branch::Branch,
    cursor::{Cursor, TimeAxis},
    expression::{Vocabulary, Wanted},
    run::Run,
};

use super::{EditCommand, Session};

/// The run may have changed since, so whatever no longer fits it is left out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// Branches go by name.
    branch: String,
    ghost: Option<String>,
    cursor: SavedCursor,
    axis: TimeAxis,
    /// The start and length of the timeline's view. The window sets this and reads it.
    pub timeline: Option<[f64; 2]>,
    /// The seat, the action and the row.
    selected_edge: Option<(u8, u8, usize)>,
    selected_part: Option<String>,
    looped: Option<RangeInclusive<u64>>,
    breakpoints: Vec<SavedQuery>,
    /// The watched file, if its name is Unicode.
    pub config: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SavedCursor {
    step: u64,
    frame: usize,
    exec: u32,
    alpha: Option<f32>,
    is_at_end: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum SavedQuery {
    Condition(String),
    EachStep { condition: String, words: String },
    MissedEdge,
    TimerFires(String),
    DroppedStep,
}

impl Place {
    pub fn is_on_current_branch(&self, run: &Run) -> bool {
        run.current().name == self.branch
    }
}

impl Session {
    pub fn place(&self) -> Place {
        let Cursor { frame, exec, alpha } = self.cursor;
        let (step, is_at_end) = (self.step(), self.is_at_end() && frame > 0);
        let config = self.config.path().and_then(|path| std::path::absolute(path).ok());
        Place {
            branch: self.run.current().name.clone(),
            ghost: self.chosen_ghost.as_ref().map(|ghost| ghost.name.clone()),
            cursor: SavedCursor { step, frame, exec: exec.0, alpha, is_at_end },
            axis: self.axis,
            timeline: None,
            selected_edge: self.selected.map(|it| (it.control.seat, it.control.action.0, it.row)),
            selected_part: self.selected_part.as_ref().map(ToString::to_string),
            looped: self.transport.looped.clone(),
            breakpoints: self.transport.breakpoints.iter().map(SavedQuery::of).collect(),
            config: config.filter(|path| path.to_str().is_some()),
        }
    }

    /// Brings back the branch, the cursor and the selection.
    pub fn go_to(&mut self, place: &Place) {
        // A config that was given with the run is making a branch of its own.
        let branch = self.other_branch_named(&place.branch);
        if let Some(index) = branch.filter(|_| self.config.path().is_none()) {
            self.poll(super::Topic::Run, |it| it.apply(EditCommand::SwitchTo(index)));
        }
        let is_same_branch = place.is_on_current_branch(&self.run);
        let document = &mut self.context.document;
        (document.cursor, document.axis) = (place.cursor.in_branch(document.branch()), place.axis);
        let edge = |(seat, action, row)| EdgeRef {
            control: Control { seat, action: ActionIndex(action) },
            row,
        };
        document.selected = (place.selected_edge.map(edge))
            .filter(|it| is_same_branch && it.get(document.branch()).is_some());
        document.selected_part = place.selected_part.as_ref().and_then(|path| path.parse().ok());
        let last = document.lanes().steps();
        self.transport.looped = place.looped.clone().filter(|steps| *steps.end() <= last);
    }

    /// Brings back the ghost, the breakpoints and the watched config, unless there are some already.
    pub fn set_up_as(&mut self, place: &Place) {
        let ghost = place.ghost.as_ref().and_then(|name| self.other_branch_named(name));
        if let Some(index) = ghost.filter(|_| self.chosen_ghost.is_none()) {
            self.context.document.chosen_ghost = Some(self.run.branches[index].clone());
        }
        if self.transport.breakpoints.is_empty() && !place.breakpoints.is_empty() {
            // The run's vocabulary has only a few states, and a field may be in none of them.
            let vocabularies = [&*self.vocabulary(), &Vocabulary::of_game(self.game())];
            let read = |it: &SavedQuery| vocabularies.iter().find_map(|names| it.read(names));
            self.transport.breakpoints = place.breakpoints.iter().filter_map(read).collect();
        }
        if let Some(path) = place.config.as_ref().filter(|_| self.config.path().is_none())
            && let Err(error) = self.config.watch_again(&mut self.context, path)
        {
            self.context.notices.say(format!("The config is no longer watched: {error}"));
        }
    }

    fn other_branch_named(&self, name: &str) -> Option<usize> {
        let mut others = self.run.whole_branches().filter(|(index, _)| *index != self.run.current);
        others.find(|(_, branch)| branch.name == name).map(|(index, _)| index)
    }
}

impl SavedCursor {
    /// The same moment if the branch has it, and otherwise the nearest step.
    fn in_branch(self, branch: &Branch) -> Cursor {
        let (lanes, exec) = (&branch.lanes, Exec(self.exec));
        if self.is_at_end {
            return Cursor::at_end(branch);
        }
        let is_there = exec.index() < lanes.execs.len()
            && u64::from(lanes.exec(exec).step) == self.step
            && (lanes.exec(exec).frame as usize == self.frame
                || lanes.frames.get(self.frame).is_some_and(|frame| frame.shown == exec));
        match is_there {
            true => Cursor { frame: self.frame, exec, alpha: self.alpha },
            false => Cursor::on_step(lanes, self.step),
        }
    }
}

impl SavedQuery {
    fn of(query: &Query) -> Self {
        match query {
            Query::Condition(condition) => Self::Condition(condition.text().into()),
            Query::EachStep { condition, words } => {
                Self::EachStep { condition: condition.text().into(), words: words.clone() }
            }
            Query::MissedEdge => Self::MissedEdge,
            Query::TimerFires(path) => Self::TimerFires(path.to_string()),
            Query::DroppedStep => Self::DroppedStep,
        }
    }

    fn read(&self, names: &Vocabulary) -> Option<Query> {
        let checked = |text| names.read(text, Wanted::Condition).ok();
        Some(match self {
            Self::Condition(text) => Query::Condition(checked(text)?),
            Self::EachStep { condition, words } => {
                Query::EachStep { condition: checked(condition)?, words: words.clone() }
            }
            Self::MissedEdge => Query::MissedEdge,
            Self::TimerFires(path) => Query::TimerFires(path.parse().ok()?),
            Self::DroppedStep => Query::DroppedStep,
        })
    }
}
