//! The run's input under other frame schedules, and the captures that those may come from.

use std::time::Duration;

use super::{Handled, Session};
use crate::{
    analysis::pacing::{Conditions, Outcome, PacingError, Study, Trial},
    files::capture::schedule_from,
    history::{job::Job, rows::Lineage, schedule::Schedule},
};

const FIRST_SCHEDULES: [&str; 5] = ["30", "59.94", "60", "144", "120,stall=95ms/2s"];

#[derive(Clone, Debug, PartialEq)]
pub enum Pacing {
    Compare,
    /// Adds a rate or the path of a capture to those compared.
    Add(String),
    /// Plays live on the capture at this path.
    Simulate(String),
    Remove(Schedule),
    SetStepCost(u64),
    /// Makes this schedule's trial the current branch.
    Open(Schedule),
}

pub struct Pacer {
    pub schedules: Vec<Schedule>,
    pub step_cost_ns: u64,
    pub trials: Vec<Trial>,
    /// Counts the results, so that a panel knows when there are new ones.
    pub revision: u64,
    pub job: Option<Job<Result<Vec<Trial>, PacingError>>>,
    pub reading: Option<Job<Result<Schedule, String>>>,
    /// The capture being read is for live play.
    reads_for_live: bool,
    /// What the trials were played on.
    basis: Option<Basis>,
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
            reads_for_live: false,
            basis: None,
        }
    }
}

impl Session {
    pub fn pace(&mut self, command: Pacing) -> Handled {
        match command {
            Pacing::Compare => self.compare_schedules()?,
            Pacing::Add(text) => self.read_schedule(text, false),
            Pacing::Simulate(text) => self.read_schedule(text, true),
            Pacing::Remove(schedule) => self.pacer.schedules.retain(|kept| *kept != schedule),
            Pacing::SetStepCost(ns) => self.pacer.step_cost_ns = ns,
            Pacing::Open(schedule) => {
                let trial = self.pacer.trials.iter().find(|trial| trial.schedule == schedule);
                let trial = trial.filter(|trial| trial.outcome != Outcome::Unknown);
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
            Study { original: &branch, game, conditions, length_ns }.run(&schedules, progress)
        }));
        Ok(())
    }

    fn read_schedule(&mut self, text: String, for_live: bool) {
        self.pacer.reads_for_live = for_live;
        self.pacer.reading =
            Some(Job::spawn(&self.wake, move |_| schedule_from(text.trim(), None)));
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
        if let Some(capture) = schedule.capture() {
            let warnings: String = capture.warnings.iter().map(|it| format!("; {it}")).collect();
            self.say(format!("{}: read {}{warnings}.", capture.name, capture.origin));
        }
        if !self.pacer.schedules.contains(&schedule) {
            self.pacer.schedules.insert(0, schedule.clone());
        }
        if self.pacer.reads_for_live {
            self.deck.schedule = Some(schedule);
        } else if self.lanes().frame_count() > 0 {
            self.compare_schedules()?;
        }
        Ok(())
    }
}
