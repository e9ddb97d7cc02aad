//! The run's input under other frame schedules, and the captures that those may come from.

use std::time::Duration;

use super::{Handled, Session};
use crate::{
    analysis::pacing::{Conditions, PacingError, PacingOutcome, PacingTest, PacingTrial},
    files::capture::schedule_from,
    history::{job::Job, rows::Lineage, schedule::Schedule},
};

const FIRST_SCHEDULES: [&str; 5] = ["30", "59.94", "60", "144", "120,stall=95ms/2s"];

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

pub struct Pacer {
    pub schedules: Vec<Schedule>,
    pub step_cost_ns: u64,
    pub trials: Vec<PacingTrial>,
    /// Counts the results, so that a panel knows when there are new ones.
    pub revision: u64,
    pub job: Option<Job<Result<Vec<PacingTrial>, PacingError>>>,
    pub reading: Option<Job<Result<Schedule, String>>>,
    /// What is being read, and what for.
    request: (String, Use),
    /// Each capture that has been read, and its path.
    paths: Vec<(Schedule, String)>,
    /// What the trials were played on.
    basis: Option<Basis>,
}

enum Use {
    Compare,
    Live,
    Replace(Schedule),
}

type Basis = (Lineage, usize, Conditions);

impl Default for Pacer {
    fn default() -> Self {
        Self {
            schedules: FIRST_SCHEDULES.iter().flat_map(|text| text.parse()).collect(),
            step_cost_ns: 0,
            trials: Vec::new(),
            revision: 0,
            job: None,
            reading: None,
            request: (String::new(), Use::Compare),
            paths: Vec::new(),
            basis: None,
        }
    }
}

impl Session {
    pub fn pace(&mut self, command: PacingCommand) -> Handled {
        match command {
            PacingCommand::Compare => self.compare_schedules()?,
            PacingCommand::Add(text) => self.read_schedule(text, None, Use::Compare),
            PacingCommand::Simulate(text) => self.read_schedule(text, None, Use::Live),
            PacingCommand::Process(old, process) => {
                let known = self.pacer.paths.iter().find(|(capture, _)| *capture == old);
                let (_, path) = known.ok_or("That schedule is not a capture.")?;
                self.read_schedule(path.clone(), Some(process), Use::Replace(old));
            }
            PacingCommand::Remove(schedule) => {
                self.pacer.schedules.retain(|kept| *kept != schedule)
            }
            PacingCommand::SetStepCost(ns) => self.pacer.step_cost_ns = ns,
            PacingCommand::Open(schedule) => {
                let trial = self.pacer.trials.iter().find(|trial| trial.schedule == schedule);
                let trial = trial.filter(|trial| trial.outcome != PacingOutcome::Unknown);
                let branch = trial.ok_or("The game has not played that schedule.")?.branch.clone();
                self.fork(&format!("At {}", schedule.label()), branch);
            }
        }
        Ok(())
    }

    /// Whether the branch, the clock or the cost of a step has changed since the trials.
    pub fn are_trials_stale(&self) -> bool {
        self.pacer.basis != Some(self.pacing_basis())
    }

    fn pacing_basis(&self) -> Basis {
        let conditions =
            Conditions { clock: self.deck.clock, step_cost_ns: self.pacer.step_cost_ns };
        (self.lanes().lineage_of(u64::MAX), self.lanes().entries, conditions)
    }

    fn compare_schedules(&mut self) -> Handled {
        if self.lanes().frame_count() == 0 {
            return Err("Play a little first: there is no input to pace yet.".into());
        }
        let basis @ (.., conditions) = self.pacing_basis();
        let (branch, schedules) = (self.branch().clone(), self.pacer.schedules.clone());
        let (host, seed) = (self.worker().ok().map(|game| game.host), self.run.seed);
        (self.pacer.basis, self.pacer.trials) = (Some(basis), Vec::new());
        self.pacer.job = Some(Job::spawn(&self.wake, move |progress| {
            let length_ns = branch.lanes.frames[branch.lanes.frame_count()].end_ns;
            let game = host.as_ref().map(|host| (host, seed));
            PacingTest { original: &branch, game, conditions, length_ns }.run(&schedules, progress)
        }));
        Ok(())
    }

    fn read_schedule(&mut self, text: String, process: Option<String>, purpose: Use) {
        self.pacer.request = (text.clone(), purpose);
        self.pacer.reading =
            Some(Job::spawn(&self.wake, move |_| schedule_from(text.trim(), process.as_deref())));
    }

    pub(super) fn poll_pacer(&mut self) -> Handled {
        if let Some(trials) = Job::finish(&mut self.pacer.job, Duration::ZERO) {
            self.pacer.trials = trials.map_err(|error| format!("Pacing stopped: {error}."))?;
            self.pacer.revision += 1;
        }
        let Some(schedule) = Job::finish(&mut self.pacer.reading, Duration::ZERO).transpose()?
        else {
            return Ok(());
        };
        let (path, purpose) =
            std::mem::replace(&mut self.pacer.request, (String::new(), Use::Compare));
        if let Some(capture) = schedule.capture() {
            self.pacer.paths.retain(|(known, _)| *known != schedule);
            self.pacer.paths.push((schedule.clone(), path));
            let warnings: String = capture.warnings.iter().map(|it| format!("; {it}")).collect();
            self.say(format!("{}: read {}{warnings}.", capture.name, capture.origin));
        }
        if let Use::Replace(old) = &purpose {
            self.pacer.schedules.retain(|kept| kept != old);
            if self.deck.schedule.as_ref() == Some(old) {
                self.deck.schedule = Some(schedule.clone());
            }
        }
        if !self.pacer.schedules.contains(&schedule) {
            self.pacer.schedules.insert(0, schedule.clone());
        }
        if matches!(purpose, Use::Live) {
            self.deck.schedule = Some(schedule);
        } else if self.lanes().frame_count() > 0 {
            self.compare_schedules()?;
        }
        Ok(())
    }
}
