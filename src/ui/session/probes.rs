//! What is plotted, and the series behind it. Channels come from the evidence; fields and unstored
//! timers were never logged, so they come from replays in the background.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use super::{
    Handled, Session,
    trace::{LiveSeries, Quantity},
};
use crate::{
    history::{
        branch::Branch,
        job::Job,
        replay::{CONTINUE, Replayer},
        rows::{Exec, Lineage},
        timers::TimerLanes,
    },
    sim::{host::GameInfo, tree::Path},
};

const CHANNELS_AT_FIRST: usize = 3;
/// Unstored timers are computed for whole blocks of executions, so that panning seldom asks again.
const TIMER_BLOCK: usize = 256;
pub const MAX_TIMER_EXECS: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum PlotCommand {
    Toggle(Plotted),
    /// The timeline shows these executions, and wants every timer in them.
    ShowTimers(Range<usize>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Plotted {
    Channel(usize),
    Field(Path),
}

pub struct Plot {
    pub what: Plotted,
    /// Its number among the colours, which it keeps while others come and go.
    pub colour: usize,
    pub current: LiveSeries,
    pub baseline: LiveSeries,
}

pub struct Plots {
    pub plots: Vec<Plot>,
    /// For each flag, 1 where it is on.
    pub flags: Vec<LiveSeries>,
    /// By seat and number, each analog axis that has moved.
    pub axes: BTreeMap<(usize, usize), LiveSeries>,
    /// Every timer in a range of executions, if the run had more than it stores.
    pub all_timers: Option<(TimerWindow, TimerLanes)>,
    timer_job: Option<Job<Option<(TimerWindow, TimerLanes)>>>,
    timers_asked: Option<TimerWindow>,
}

#[derive(Clone, PartialEq)]
pub struct TimerWindow {
    pub execs: Range<usize>,
    last: Lineage,
}

impl TimerWindow {
    fn around(execs: &Range<usize>, branch: &Branch) -> Option<Self> {
        let end = execs.end.next_multiple_of(TIMER_BLOCK).min(branch.lanes.execs.len());
        let execs = execs.start.saturating_sub(1) / TIMER_BLOCK * TIMER_BLOCK..end;
        let last = branch.lanes.execs[execs.clone().last()?].lineage;
        Some(Self { execs, last })
    }

    pub fn belongs_to(&self, branch: &Branch) -> bool {
        branch.lanes.execs.get(self.execs.end - 1).is_some_and(|row| row.lineage == self.last)
    }
}

impl Plots {
    pub(super) fn new(game: &GameInfo) -> Self {
        let channels = 0..game.channels.len().min(CHANNELS_AT_FIRST);
        Self {
            plots: channels.map(|channel| Plot::new(Plotted::Channel(channel), channel)).collect(),
            flags: game.flags.iter().map(|_| LiveSeries::default()).collect(),
            axes: BTreeMap::new(),
            all_timers: None,
            timer_job: None,
            timers_asked: None,
        }
    }

    pub fn shows(&self, what: &Plotted) -> bool {
        self.plots.iter().any(|plot| plot.what == *what)
    }

    /// Whether asking for the timers in `execs` would start any work.
    pub fn lacks_timers(&self, execs: &Range<usize>, branch: &Branch) -> bool {
        self.timer_job.is_none() && self.timers_asked != TimerWindow::around(execs, branch)
    }

    pub(super) fn fraction(&self) -> Option<f32> {
        let others = || self.flags.iter().chain(self.axes.values()).find_map(LiveSeries::fraction);
        let plots = self.plots.iter().find_map(Plot::fraction).or_else(others);
        plots.or(self.timer_job.as_ref().map(Job::fraction))
    }

    pub(super) fn cancel(&mut self) {
        // Channels need no replay, and are there in a moment.
        self.plots
            .retain(|plot| matches!(plot.what, Plotted::Channel(_)) || plot.fraction().is_none());
        self.timer_job = None;
    }
}

impl Plot {
    fn new(what: Plotted, colour: usize) -> Self {
        Self { what, colour, current: LiveSeries::default(), baseline: LiveSeries::default() }
    }

    pub fn fraction(&self) -> Option<f32> {
        self.current.fraction().or(self.baseline.fraction())
    }
}

impl Session {
    pub fn probe(&mut self, command: PlotCommand) -> Handled {
        match command {
            PlotCommand::Toggle(what) if self.probes.shows(&what) => {
                self.probes.plots.retain(|plot| plot.what != what)
            }
            PlotCommand::Toggle(what) => {
                if matches!(what, Plotted::Field(_)) {
                    self.worker()?;
                }
                let plots = &mut self.probes.plots;
                let free = (0..).find(|&colour| plots.iter().all(|plot| plot.colour != colour));
                plots.insert(0, Plot::new(what, free.unwrap_or(0)));
            }
            PlotCommand::ShowTimers(execs) => {
                let (mut replayer, branch) = (self.worker()?, self.branch().clone());
                self.probes.timers_asked = TimerWindow::around(&execs, &branch);
                let Some(window) = self.probes.timers_asked.clone() else { return Ok(()) };
                self.probes.timer_job = Some(Job::spawn(&self.wake, move |progress| {
                    let (mut timers, execs) =
                        (TimerLanes::default(), window.execs.clone().map(Exec::at));
                    let walked =
                        replayer.walk(&branch.lanes, execs, progress, &mut |exec, state, _| {
                            timers.observe(exec, &**state, usize::MAX, usize::MAX).and(CONTINUE)
                        });
                    walked.ok().map(|()| (window, timers))
                }));
            }
        }
        Ok(())
    }

    pub fn update_probes(&mut self) {
        // Each part that arrived would have every series copied again.
        if self.is_being_read() {
            return;
        }
        let branch = self.run.branch();
        // A field read from a replay that went astray would be a wrong one.
        let is_sound = self.mismatch.is_none();
        for plot in &mut self.probes.plots {
            let update = |trace: &mut LiveSeries,
                          branch: &Branch,
                          replayer: Option<&mut Replayer>| match &plot.what
            {
                &Plotted::Channel(channel) => {
                    trace.read(Quantity::Channel(channel), branch, &self.wake)
                }
                Plotted::Field(path) => {
                    trace.replay(path, branch, replayer.filter(|_| is_sound), &self.wake)
                }
            };
            update(&mut plot.current, branch, self.replayer.as_mut().ok());

            match &self.baseline {
                Some(baseline) => {
                    update(&mut plot.baseline, &baseline.branch, self.ghost_replayer.as_mut())
                }
                None => plot.baseline = LiveSeries::default(),
            }
            if !is_sound && matches!(plot.what, Plotted::Field(_)) {
                *plot = Plot::new(plot.what.clone(), plot.colour);
            }
        }
        for (bit, flag) in self.probes.flags.iter_mut().enumerate() {
            flag.read(Quantity::Flag(bit), branch, &self.wake);
        }
        for (seat, moved) in branch.lanes.axes_moved.iter().enumerate() {
            for number in (0..moved.len()).filter(|&number| moved[number]) {
                let trace = self.probes.axes.entry((seat, number)).or_default();
                trace.read(Quantity::Axis { seat, number }, branch, &self.wake);
            }
        }
        self.probes.axes.retain(|&(seat, number), _| branch.lanes.axes_moved[seat][number]);
        if let Some(timers) = Job::finish(&mut self.probes.timer_job, Duration::ZERO) {
            self.probes.all_timers = timers;
        }
    }
}
