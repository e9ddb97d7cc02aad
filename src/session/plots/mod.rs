//! What is plotted, and the series behind each plot. The run stores its channels, flags and axes.
//! Expressions are evaluated on the states, in the background.

mod rows;
mod series;
mod step_log;
mod timers;
mod trail;

use std::{collections::BTreeMap, ops::Range};

use tickscope_format::{game::GameInfo, tree::Path};
use tickscope_run::{
    branch::Branch,
    expression::{Checked, Vocabulary, Wanted},
    lanes::Revision,
    series::Series,
    source::Sources,
};

pub use self::{
    rows::{Placement, SavedRow},
    step_log::LogLine,
    timers::MAX_TIMER_EXECS,
    trail::trail_steps,
};
use self::{
    series::{LiveSeries, StoredNumber},
    step_log::StepLog,
    timers::AllTimers,
    trail::PartTrail,
};
use super::{
    context::SessionContext,
    error::CommandResult,
    jobs::{JobError, Jobs},
};

const DEFAULT_CHANNELS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum PlotCommand {
    Toggle(Plotted),
    /// Moves or adds a plot, next to or into the row of another.
    Place {
        what: Plotted,
        placement: Placement,
        anchor: Plotted,
    },
    /// Sets the height of this plot's row, in points.
    Resize(Plotted, f32),
    /// Replays the branch to get its log lines, and keeps them up to date from then on.
    ReadLog,
    ToggleStepCost,
    /// The timeline shows these executions, and wants every timer in them.
    ShowTimers(Range<usize>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Plotted {
    Channel(usize),
    Expression(Checked),
}

pub struct Plot {
    pub what: Plotted,
    /// The index of its colour, which stays the same when other plots are added or removed.
    pub colour: usize,
    /// Neighbours with the same number are overlaid in one row.
    row: usize,
    /// Set if the person has resized its row.
    pub height: Option<f32>,
    /// It goes when something else is selected, and is not remembered.
    is_of_selection: bool,
    pub current: LiveSeries,
    pub ghost: LiveSeries,
    /// The ghost's values by the steps of the current branch, where the two may be numbered
    /// differently, and what they were made from.
    matched_ghost: Option<(Series, ([Revision; 2], usize))>,
}

pub struct Plots {
    pub shown: Vec<Plot>,
    /// For each flag, 1 where it is on.
    pub flags: Vec<LiveSeries>,
    /// Each analog axis that has moved, by seat and number.
    pub axes: BTreeMap<(usize, usize), LiveSeries>,
    pub timers: AllTimers,
    pub log: StepLog,
    pub trail: PartTrail,
    /// The selection whose plots are shown, and the part around it that a shape shows.
    selection: Option<(Path, Option<Path>)>,
}

impl Plot {
    fn new(what: Plotted, colour: usize) -> Self {
        Self {
            what,
            colour,
            row: colour,
            height: None,
            is_of_selection: false,
            current: LiveSeries::default(),
            ghost: LiveSeries::default(),
            matched_ghost: None,
        }
    }

    pub fn fraction(&self) -> Option<f32> {
        self.current.fraction().or(self.ghost.fraction())
    }

    pub fn ghost_series(&self) -> &Series {
        self.matched_ghost.as_ref().map_or(&self.ghost.steps.series, |(series, _)| series)
    }

    fn match_ghost(&mut self, Branch { lanes, .. }: &Branch, ghost: Option<&Branch>) {
        let ghost = ghost.map(|ghost| &ghost.lanes);
        let Some(ghost) = ghost.filter(|it| it.has_own_numbers() || lanes.has_own_numbers()) else {
            return self.matched_ghost = None;
        };
        let values = &self.ghost.steps.series;
        let from = ([lanes.revision, ghost.revision], values.len());
        if self.matched_ghost.as_ref().is_none_or(|(_, old)| *old != from) {
            let value = |step| values.get(ghost.step_matching(lanes, step)? as usize);
            let series = (0..=lanes.steps()).map(|step| value(step).unwrap_or(f64::NAN));
            self.matched_ghost = Some((series.collect(), from));
        }
    }
}

impl Plotted {
    pub fn field(path: &Path) -> Self {
        Self::Expression(Checked::of_path(path))
    }

    pub fn name(&self, game: &GameInfo) -> String {
        match self {
            &Self::Channel(index) => game.channels[index].name.clone(),
            Self::Expression(expression) => expression.to_string(),
        }
    }

    /// The expression that has its values.
    pub fn expression(&self, game: &GameInfo) -> Option<Checked> {
        match self {
            &Self::Channel(index) => {
                let (name, names) = (&game.channels[index].name, Vocabulary::of_game(game));
                let is_word = name.chars().all(|it| it.is_ascii_alphabetic() || it == '_');
                let bare = is_word.then(|| names.read(name, Wanted::Anything).ok()).flatten();
                bare.or_else(|| names.read(&format!("channel({name:?})"), Wanted::Anything).ok())
            }
            Self::Expression(expression) => Some(expression.clone()),
        }
    }

    fn update(
        &self,
        series: &mut LiveSeries,
        branch: &Branch,
        sources: &mut Sources,
        jobs: &Jobs,
    ) -> Result<(), JobError> {
        match self {
            &Self::Channel(channel) => {
                series.update_stored(StoredNumber::Channel(channel), branch, jobs)
            }
            Self::Expression(expression) => {
                series.update_expression(expression, branch, sources, jobs)
            }
        }
    }
}

impl Plots {
    pub fn new(game: &GameInfo) -> Self {
        let channels = 0..game.channels.len().min(DEFAULT_CHANNELS);
        Self {
            shown: channels.map(|channel| Plot::new(Plotted::Channel(channel), channel)).collect(),
            flags: game.flags.iter().map(|_| LiveSeries::default()).collect(),
            axes: BTreeMap::new(),
            timers: AllTimers::default(),
            log: StepLog::default(),
            trail: PartTrail::default(),
            selection: None,
        }
    }

    pub fn shows(&self, what: &Plotted) -> bool {
        self.shown.iter().any(|plot| plot.what == *what)
    }

    pub fn apply(&mut self, cx: &SessionContext, command: PlotCommand) -> CommandResult {
        match command {
            PlotCommand::Toggle(what) if self.shows(&what) => {
                self.shown.retain(|plot| plot.what != what)
            }
            PlotCommand::Toggle(what) => {
                let has_states = !cx.document.branch().results.states.is_empty();
                if matches!(&what, Plotted::Expression(it) if it.reads_state() && !has_states) {
                    cx.sources.game()?;
                }
                self.shown.insert(0, self.new_plot(what));
            }
            PlotCommand::Place { what, placement, anchor } => self.place(what, placement, &anchor),
            PlotCommand::Resize(what, height) => self.resize(&what, height),
            PlotCommand::ReadLog => self.log.is_wanted = true,
            PlotCommand::ToggleStepCost => {
                cx.sources.game()?;
                self.log.shows_cost ^= true;
            }
            PlotCommand::ShowTimers(execs) => self.timers.request(cx, &execs),
        }
        Ok(())
    }

    pub fn update(
        &mut self,
        cx: &mut SessionContext,
        ghost_sources: &mut Sources,
    ) -> CommandResult {
        // Every series would be copied again for each part of the file.
        if cx.document.is_loading {
            return Ok(());
        }
        self.follow_selection(cx);
        let others = self.trail.update(cx).and(self.log.update(cx));
        let SessionContext { document, sources, jobs, .. } = cx;
        let (branch, mut result) = (document.branch(), Ok(()));
        self.shown.retain_mut(|plot| {
            let current = plot.what.update(&mut plot.current, branch, sources, jobs);
            let updated = match document.ghost_branch() {
                Some(ghost) => current.and(plot.what.update(
                    &mut plot.ghost,
                    &ghost.branch,
                    ghost_sources,
                    jobs,
                )),
                None => current.map(|()| plot.ghost = LiveSeries::default()),
            };
            plot.match_ghost(branch, document.ghost_branch().map(|ghost| &ghost.branch));
            // Cancel removes an expression's plot. A channel needs no replay, so it just starts again.
            let stays =
                matches!(plot.what, Plotted::Channel(_)) || updated != Err(JobError::Cancelled);
            result = result.clone().and(updated);
            stays
        });
        for (bit, flag) in self.flags.iter_mut().enumerate() {
            result = result.and(flag.update_stored(StoredNumber::Flag(bit), branch, jobs));
        }
        for (seat, moved) in branch.lanes.axes_moved.iter().enumerate() {
            for number in (0..moved.len()).filter(|&number| moved[number]) {
                let series = self.axes.entry((seat, number)).or_default();
                result = result.and(series.update_stored(
                    StoredNumber::Axis { seat, number },
                    branch,
                    jobs,
                ));
            }
        }
        self.axes.retain(|&(seat, number), _| branch.lanes.axes_moved[seat][number]);
        self.timers.poll().and(others).and(result.map_err(Into::into))
    }
}
