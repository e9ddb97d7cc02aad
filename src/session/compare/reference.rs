//! The reference that the debugger measures the current branch against: the run that the live run
//! is compared with, or else the baseline.

use std::sync::Arc;

use super::{
    background::BackgroundValue,
    runs::{BranchId, ComparedRun, RunChoice},
    state::CompareState,
};
use crate::{
    analysis::compare::{Options, RunLabel, Side, compare},
    history::series::Series,
    session::{CommandResult, Session},
    sim::Role,
};

type NamedId = Option<(String, BranchId)>;

#[derive(Default)]
pub struct Reference {
    /// For the running delta.
    pub side: Option<Side>,
    /// The delta to the baseline at each step of the current branch, as `compare` has it.
    pub delta_by_step: Option<Series>,
    finding_side: BackgroundValue<(u64, Option<String>, NamedId, Options), Option<Side>>,
    finding_delta: BackgroundValue<[NamedId; 2], Option<Series>>,
}

impl CompareState {
    pub(super) fn update_reference(&mut self, session: &Session) -> CommandResult {
        let (choice, options) = self.reference_choice(session);
        let reference = &mut self.reference;
        let name = if let RunChoice::Fixed(run) = &choice { Some(run.name()) } else { None };
        let inputs = (self.choices, name, choice.id(session), options.clone());
        let is_changing = session.transport.is_live() && matches!(choice, RunChoice::Live);
        let found = reference.finding_side.follow(inputs, is_changing, &self.jobs, || {
            let run = choice.run(session);
            move || Side::new(run?.telemetry(), options.lap_a, &options).ok()
        })?;
        if let Some(side) = found {
            reference.side = side;
        }

        if session.baseline.is_none() || session.game().channel_with(Role::Distance).is_none() {
            (reference.delta_by_step, reference.finding_delta) = Default::default();
            return Ok(());
        }
        let choices = [RunChoice::Baseline, RunChoice::Live];
        let inputs = choices.each_ref().map(|choice| choice.id(session));
        let found = reference.finding_delta.follow(
            inputs,
            session.transport.is_live(),
            &self.jobs,
            || {
                let [baseline, current] = choices.map(|choice| choice.run(session));
                move || delta_by_step(baseline?, current?)
            },
        )?;
        if let Some(series) = found {
            reference.delta_by_step = series;
        }
        Ok(())
    }

    /// The reference run, and options that have its lap as `lap_a`.
    fn reference_choice(&self, session: &Session) -> (RunChoice, Options) {
        let is_live = |label: RunLabel| match self.choice(label, session) {
            Some(RunChoice::Live) => true,
            // A recording that was opened in the debugger, until there is a baseline to prefer.
            Some(RunChoice::Fixed(run)) if session.baseline.is_none() => {
                let current = BranchId::of(session.run.seed, session.branch());
                run.as_recorded().is_some_and(|recorded| recorded.id() == current)
            }
            _ => false,
        };
        let facing = (self.debugged(session).map(RunLabel::other))
            .or_else(|| RunLabel::BOTH.into_iter().find(|label| is_live(label.other())));
        let chosen = facing.and_then(|label| {
            let mut options = self.setup.options.clone();
            options.lap_a = *options.lap_mut(label);
            if self.debugged(session).is_some() {
                options.lap_a = self.view().ok()?.comparison.side(label).lap;
            }
            let is_itself = is_live(label) && options.lap_a.is_none();
            Some((self.choice(label, session).filter(|_| !is_itself)?, options))
        });
        chosen.unwrap_or((RunChoice::Baseline, Options::default()))
    }
}

fn delta_by_step(baseline: Arc<ComparedRun>, current: Arc<ComparedRun>) -> Option<Series> {
    let comparison =
        compare(baseline.telemetry(), current.telemetry(), &Options::default()).ok()?;
    let delta_s = |step| comparison.delta_at(comparison.b.trace.distance_at_row(step)?);
    Some((0..current.telemetry().rows()).map(|step| delta_s(step).unwrap_or(f64::NAN)).collect())
}
