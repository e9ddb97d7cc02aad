//! The reference that the debugger measures the current branch against: the run that the live run
//! is compared with, or else the ghost.

use std::sync::Arc;

use tickscope_engine::sim::Role;
use tickscope_laps::compare::{Options, Side, compare};
use tickscope_run::series::Series;

use super::{
    background::BackgroundValue,
    runs::{BranchId, ComparedRun, RunChoice},
};
use crate::session::{CommandResult, Session, jobs::Jobs};

type NamedId = Option<(String, BranchId)>;

#[derive(Default)]
pub struct Reference {
    /// For the running delta.
    pub side: Option<Side>,
    /// The delta to the ghost at each step of the current branch, as the scene shows it.
    pub delta_by_step: Option<Series>,
    finding_side: BackgroundValue<(u64, Option<String>, NamedId, Options), Option<Side>>,
    finding_delta: BackgroundValue<[NamedId; 2], Option<Series>>,
}

impl Reference {
    /// `options` have the reference's lap as `lap_a`. `choices` changes when another run is chosen.
    pub(super) fn update(
        &mut self,
        choice: RunChoice,
        options: Options,
        choices: u64,
        jobs: &Jobs,
        session: &Session,
    ) -> CommandResult {
        let name = if let RunChoice::Fixed(run) = &choice { Some(run.name()) } else { None };
        let inputs = (choices, name, choice.id(session), options.clone());
        let is_changing = session.transport.is_live() && matches!(choice, RunChoice::Live);
        let found = self.finding_side.follow(inputs, is_changing, jobs, || {
            let run = choice.run(session);
            move || Side::new(run?.telemetry(), options.lap_a, &options).ok()
        })?;
        if let Some(side) = found {
            self.side = side;
        }

        if session.chosen_ghost.is_none() || session.game().channel_with(Role::Distance).is_none() {
            (self.delta_by_step, self.finding_delta) = Default::default();
            return Ok(());
        }
        let runs = [RunChoice::Ghost, RunChoice::Live];
        let inputs = runs.each_ref().map(|choice| choice.id(session));
        let found = self.finding_delta.follow(inputs, session.transport.is_live(), jobs, || {
            let [ghost, current] = runs.map(|choice| choice.run(session));
            move || delta_by_step(ghost?, current?)
        })?;
        if let Some(series) = found {
            self.delta_by_step = series;
        }
        Ok(())
    }
}

fn delta_by_step(ghost: Arc<ComparedRun>, current: Arc<ComparedRun>) -> Option<Series> {
    let comparison = compare(ghost.telemetry(), current.telemetry(), &Options::default()).ok()?;
    let branch = current.as_recorded()?.run.branch();
    let delta_s = |step: usize| {
        // Where the distance restarts there is no running delta, and only `compare` joins the laps.
        let compared_s = || comparison.delta_at(comparison.b.travel.distance_at_row(step)?);
        comparison.a.running_delta_s(branch, step as u64).or_else(compared_s)
    };
    Some((0..current.telemetry().rows()).map(|step| delta_s(step).unwrap_or(f64::NAN)).collect())
}
