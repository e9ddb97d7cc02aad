//! What is plotted, and the series behind it. Channels come from the evidence; fields and unstored
//! timers were never logged, so they come from replays in the background.

use std::{ops::Range, time::Duration};

use super::{Handled, Session};
use crate::{
    history::{
        branch::Branch,
        job::{Job, Progress, Wake},
        replay::{GO_ON, Halt, Replayer},
        rows::{Exec, Lineage},
        series::StepSeries,
        timers::TimerLanes,
    },
    sim::{
        host::GameInfo,
        tree::{Path, Value},
    },
};

const CHANNELS_AT_FIRST: usize = 3;
/// This many new steps are read on the spot, as they are in live play.
const READ_ON_THE_SPOT: u64 = 200;
/// Unstored timers are computed for whole blocks of executions, so that panning seldom asks again.
const TIMER_BLOCK: usize = 256;
pub const MOST_TIMER_EXECS: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Probing {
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
    pub current: Trace,
    pub baseline: Trace,
}

/// One thing plotted over one branch.
#[derive(Default)]
pub struct Trace {
    pub steps: StepSeries,
    job: Option<Job<Result<StepSeries, Halt>>>,
    /// A replay that failed would fail again, until the line ends in another state.
    failed_at: Option<Lineage>,
}

pub struct Probes {
    pub plots: Vec<Plot>,
    /// For each flag, 1 where it is on.
    pub flags: Vec<StepSeries>,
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

impl Probes {
    pub(super) fn new(game: &GameInfo) -> Self {
        let channels = 0..game.channels.len().min(CHANNELS_AT_FIRST);
        Self {
            plots: channels.map(|channel| Plot::new(Plotted::Channel(channel), channel)).collect(),
            flags: vec![StepSeries::default(); game.flags.len()],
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
        let plots = self.plots.iter().find_map(Plot::fraction);
        plots.or(self.timer_job.as_ref().map(Job::fraction))
    }

    pub(super) fn cancel(&mut self) {
        self.plots.retain(|plot| plot.fraction().is_none());
        self.timer_job = None;
    }
}

impl Plot {
    fn new(what: Plotted, colour: usize) -> Self {
        Self { what, colour, current: Trace::default(), baseline: Trace::default() }
    }

    pub fn fraction(&self) -> Option<f32> {
        self.current.job.as_ref().or(self.baseline.job.as_ref()).map(Job::fraction)
    }
}

impl Trace {
    fn update(
        &mut self,
        what: &Plotted,
        branch: &Branch,
        replayer: Option<&mut Replayer>,
        wake: &Wake,
    ) {
        let lanes = &branch.lanes;
        let tip = lanes.lineage_of(lanes.steps());
        match Job::finish(&mut self.job, Duration::ZERO) {
            Some(Ok(steps)) => self.steps = steps,
            Some(Err(_)) => self.failed_at = Some(tip),
            None => {}
        }
        let missing = self.steps.missing(lanes);
        match (what, replayer) {
            (&Plotted::Channel(channel), _) => {
                for step in missing {
                    self.steps
                        .push(lanes, branch.evidence.channel(lanes.exec_of(step), channel).into());
                }
            }
            _ if missing.is_empty() || self.job.is_some() || self.failed_at == Some(tip) => {}
            (Plotted::Field(path), Some(replayer))
                if missing.end - missing.start <= READ_ON_THE_SPOT =>
            {
                let read =
                    read_field(&mut self.steps, path, branch, replayer, &Progress::default());
                self.failed_at = read.is_err().then_some(tip);
            }
            (Plotted::Field(path), Some(replayer)) => {
                let (mut steps, mut replayer) = (self.steps.clone(), replayer.clone());
                let (path, branch) = (path.clone(), branch.clone());
                self.job = Some(Job::spawn(wake, move |progress| {
                    read_field(&mut steps, &path, &branch, &mut replayer, progress).map(|()| steps)
                }));
            }
            (Plotted::Field(_), None) => {}
        }
    }
}

fn read_field(
    steps: &mut StepSeries,
    path: &Path,
    branch: &Branch,
    replayer: &mut Replayer,
    progress: &Progress,
) -> Result<(), Halt> {
    let (lanes, missing) = (&branch.lanes, steps.missing(&branch.lanes));
    let number = |value: Option<Value>| value.and_then(|value| value.number()).unwrap_or(f64::NAN);
    if missing.end - missing.start <= READ_ON_THE_SPOT {
        // These states are at hand, so no step runs twice.
        for step in missing {
            steps.push(lanes, number(replayer.value_at(lanes, step, path, progress)?));
        }
        return Ok(());
    }
    let execs =
        (missing.start as usize..missing.end as usize).map(|step| lanes.exec_of(step as u64));
    replayer.walk(lanes, execs, progress, &mut |_, state, _| {
        steps.push(lanes, number(state.value_at(path)?));
        GO_ON
    })
}

impl Session {
    pub fn probe(&mut self, command: Probing) -> Handled {
        match command {
            Probing::Toggle(what) if self.probes.shows(&what) => {
                self.probes.plots.retain(|plot| plot.what != what)
            }
            Probing::Toggle(what) => {
                if matches!(what, Plotted::Field(_)) {
                    self.worker()?;
                }
                let plots = &mut self.probes.plots;
                let free = (0..).find(|&colour| plots.iter().all(|plot| plot.colour != colour));
                plots.insert(0, Plot::new(what, free.unwrap_or(0)));
            }
            Probing::ShowTimers(execs) => {
                let (mut replayer, branch) = (self.worker()?, self.branch().clone());
                self.probes.timers_asked = TimerWindow::around(&execs, &branch);
                let Some(window) = self.probes.timers_asked.clone() else { return Ok(()) };
                self.probes.timer_job = Some(Job::spawn(&self.wake, move |progress| {
                    let (mut timers, execs) =
                        (TimerLanes::default(), window.execs.clone().map(Exec::at));
                    let walked =
                        replayer.walk(&branch.lanes, execs, progress, &mut |exec, state, _| {
                            timers.observe(exec, &**state, usize::MAX).and(GO_ON)
                        });
                    walked.ok().map(|()| (window, timers))
                }));
            }
        }
        Ok(())
    }

    pub(super) fn update_probes(&mut self) {
        let branch = self.run.branch();
        // A field read from a replay that went astray would be a wrong one.
        let is_sound = self.mismatch.is_none();
        for plot in &mut self.probes.plots {
            let replayer = self.replayer.as_mut().ok().filter(|_| is_sound);
            plot.current.update(&plot.what, branch, replayer, &self.wake);
            let replayer = self.ghost_replayer.as_mut().filter(|_| is_sound);
            match &self.baseline {
                Some(baseline) => {
                    plot.baseline.update(&plot.what, &baseline.branch, replayer, &self.wake)
                }
                None => plot.baseline = Trace::default(),
            }
            if !is_sound && matches!(plot.what, Plotted::Field(_)) {
                *plot = Plot::new(plot.what.clone(), plot.colour);
            }
        }
        for (bit, flag) in self.probes.flags.iter_mut().enumerate() {
            for step in flag.missing(&branch.lanes) {
                let is_on = branch.evidence.flags(branch.lanes.exec_of(step)) >> bit & 1;
                flag.push(&branch.lanes, is_on.into());
            }
        }
        if let Some(timers) = Job::finish(&mut self.probes.timer_job, Duration::ZERO) {
            self.probes.all_timers = timers;
        }
    }
}
