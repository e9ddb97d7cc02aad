//! Plays the run's input under other frame schedules, and reads schedules from captures.

use std::time::Duration;

use tickscope_analysis::pacing::{Conditions, PacingOutcome, PacingTest, PacingTrial};
use tickscope_laps::frame_times::schedule_from;
use tickscope_run::{rows::Lineage, schedule::Schedule};

use super::{
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    transport::Transport,
};

const DEFAULT_SCHEDULES: [&str; 5] = ["30", "59.94", "60", "144", "120,stall=95ms/2s"];

#[derive(Clone, Debug, PartialEq)]
pub enum PacingCommand {
    Compare,
    /// Adds a rate or the path of a capture to those compared.
    Add(String),
    /// Plays live on the capture at this path.
    Simulate(String),
    /// Reads a capture again, for the frames of this process.
    Process(Schedule, String),
    Remove(Schedule),
    SetStepCost(u64),
    /// Makes this schedule's trial the current branch.
    Open(Schedule),
}

pub struct Pacing {
    pub schedules: Vec<Schedule>,
    pub step_cost_ns: u64,
    pub trials: Vec<PacingTrial>,
    /// Counts the results, so that a panel knows when there are new ones.
    pub revision: u64,
    pub job: JobSlot<CommandResult<Vec<PacingTrial>>>,
    /// Gives a schedule, the text that it was read from, and what it is for.
    reading: JobSlot<Result<(Schedule, String, ScheduleUse), String>>,
    /// Each capture that has been read, and its path.
    paths: Vec<(Schedule, String)>,
    /// What the trials were played on.
    inputs: Option<TrialInputs>,
}

enum ScheduleUse {
    Compare,
    Live,
    Replace(Schedule),
}

type TrialInputs = (Lineage, usize, Conditions);

impl Default for Pacing {
    fn default() -> Self {
        Self {
            schedules: DEFAULT_SCHEDULES.iter().flat_map(|text| text.parse()).collect(),
            step_cost_ns: 0,
            trials: Vec::new(),
            revision: 0,
            job: JobSlot::default(),
            reading: JobSlot::default(),
            paths: Vec::new(),
            inputs: None,
        }
    }
}

impl Pacing {
    pub fn apply(
        &mut self,
        cx: &mut SessionContext,
        transport: &Transport,
        command: PacingCommand,
    ) -> CommandResult {
        match command {
            PacingCommand::Compare => self.compare_schedules(cx, transport)?,
            PacingCommand::Add(text) => self.read_schedule(cx, text, None, ScheduleUse::Compare),
            PacingCommand::Simulate(text) => self.read_schedule(cx, text, None, ScheduleUse::Live),
            PacingCommand::Process(old, process) => {
                let known = self.paths.iter().find(|(capture, _)| *capture == old);
                let (_, path) = known.ok_or("That schedule is not a capture.")?;
                self.read_schedule(cx, path.clone(), Some(process), ScheduleUse::Replace(old));
            }
            PacingCommand::Remove(schedule) => self.schedules.retain(|kept| *kept != schedule),
            PacingCommand::SetStepCost(ns) => self.step_cost_ns = ns,
            PacingCommand::Open(schedule) => {
                let trial = self.trials.iter().find(|trial| trial.schedule == schedule);
                let trial = trial.filter(|trial| trial.outcome != PacingOutcome::Unknown);
                let trial = trial.ok_or("The game has not played that schedule.")?;
                cx.document.fork(&format!("At {}", schedule.label()), trial.branch.clone());
                if let PacingOutcome::Stops(halt) = &trial.outcome {
                    return Err(SessionError::ends_before(halt));
                }
            }
        }
        Ok(())
    }

    /// Whether the branch, the clock or the cost of a step has changed since the trials.
    pub fn is_stale(&self, document: &Document, transport: &Transport) -> bool {
        self.inputs != Some(self.current_inputs(document, transport))
    }

    fn current_inputs(&self, document: &Document, transport: &Transport) -> TrialInputs {
        let conditions = Conditions { clock: transport.clock, step_cost_ns: self.step_cost_ns };
        (document.lanes().tip_lineage(), document.lanes().entries, conditions)
    }

    fn compare_schedules(&mut self, cx: &SessionContext, transport: &Transport) -> CommandResult {
        if cx.document.lanes().frame_count() == 0 {
            return Err("Play a little first: there is no input to pace yet.".into());
        }
        let inputs @ (.., conditions) = self.current_inputs(&cx.document, transport);
        let (branch, schedules) = (cx.document.branch().clone(), self.schedules.clone());
        let (game, baseline) = (cx.game().ok(), cx.baseline());
        (self.inputs, self.trials) = (Some(inputs), Vec::new());
        self.job.start(&cx.jobs, "Pacing", move |progress| {
            baseline.check(u64::MAX, progress)?;
            let length_ns = branch.lanes.length_ns();
            let game = game.as_ref().map(|game| game as _);
            let test =
                PacingTest { original: &branch, game, conditions, length_ns, keeps_results: true };
            let trials = test.run(&schedules, progress);
            Ok(trials.map_err(|error| format!("Pacing stopped: {error}."))?)
        });
        Ok(())
    }

    fn read_schedule(
        &mut self,
        cx: &SessionContext,
        text: String,
        process: Option<String>,
        purpose: ScheduleUse,
    ) {
        self.reading.start(&cx.jobs, "Reading the capture", move |_| {
            Ok((schedule_from(text.trim(), process.as_deref())?, text, purpose))
        });
    }

    pub fn poll(&mut self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        if let Some(trials) = self.job.poll(Duration::ZERO)? {
            self.trials = trials?;
            self.revision += 1;
        }
        let Some((schedule, path, purpose)) = self.reading.poll(Duration::ZERO)?.transpose()?
        else {
            return Ok(());
        };
        if let Some(capture) = schedule.capture() {
            self.paths.retain(|(known, _)| *known != schedule);
            self.paths.push((schedule.clone(), path));
            let warnings: String = capture.warnings.iter().map(|it| format!("; {it}")).collect();
            cx.notices.say(format!("{}: read {}{warnings}.", capture.name, capture.origin));
        }
        if let ScheduleUse::Replace(old) = &purpose {
            self.schedules.retain(|kept| kept != old);
            if transport.schedule.as_ref() == Some(old) {
                transport.schedule = Some(schedule.clone());
            }
        }
        if !self.schedules.contains(&schedule) {
            self.schedules.insert(0, schedule.clone());
        }
        if matches!(purpose, ScheduleUse::Live) {
            transport.schedule = Some(schedule);
        } else if cx.document.lanes().frame_count() > 0 {
            self.compare_schedules(cx, transport)?;
        }
        Ok(())
    }
}
