//! What the debugger measures the current branch against: the run that the live run is compared
//! with, or else the baseline.

use std::sync::Arc;

use super::{
    background::BackgroundValue,
    runs::{ComparedRun, RunChoice, Stamp},
    state::CompareState,
};
use crate::{
    analysis::compare::{Options, RunLabel, Side, compare},
    history::series::Series,
    session::{CommandResult, Session},
    sim::Role,
};

type Stamped = Option<(String, Stamp)>;

#[derive(Default)]
pub struct Reference {
    /// For the running delta.
    pub side: Option<Side>,
    /// The delta to the baseline at each step of the current branch, as `compare` has it.
    pub delta_by_step: Option<Series>,
    finding_side: BackgroundValue<(u64, Option<String>, Stamped, Options), Option<Side>>,
    finding_delta: BackgroundValue<[Stamped; 2], Option<Series>>,
}

impl CompareState {
    pub(super) fn update_rival(&mut self, session: &Session) -> CommandResult {
        let (source, options) = self.rival_source(session);
        let rival = &mut self.rival;
        let name =
            if let RunChoice::Fixed(entrant) = &source { Some(entrant.name()) } else { None };
        let inputs = (self.choices, name, source.stamp(session), options.clone());
        let is_changing = session.transport.is_live() && matches!(source, RunChoice::Live);
        let found = rival.finding_side.follow(inputs, is_changing, &self.jobs, || {
            let entrant = source.entrant(session);
            move || Side::new(entrant?.telemetry(), options.lap_a, &options).ok()
        })?;
        if let Some(side) = found {
            rival.side = side;
        }

        if session.baseline.is_none() || session.game().channel_with(Role::Distance).is_none() {
            (rival.delta_by_step, rival.finding_delta) = Default::default();
            return Ok(());
        }
        let sources = [RunChoice::Baseline, RunChoice::Live];
        let inputs = sources.each_ref().map(|source| source.stamp(session));
        let found =
            rival.finding_delta.follow(inputs, session.transport.is_live(), &self.jobs, || {
                let [baseline, current] = sources.map(|source| source.entrant(session));
                move || delta_by_step(baseline?, current?)
            })?;
        if let Some(series) = found {
            rival.delta_by_step = series;
        }
        Ok(())
    }

    /// With its lap as `lap_a`.
    fn rival_source(&self, session: &Session) -> (RunChoice, Options) {
        let is_live = |runner: RunLabel| match self.source(runner, session) {
            Some(RunChoice::Live) => true,
            // A recording that was opened in the debugger, until there is a baseline to prefer.
            Some(RunChoice::Fixed(entrant)) if session.baseline.is_none() => {
                let current = Stamp::of(session.run.seed, session.branch());
                entrant.as_played().is_some_and(|played| played.stamp() == current)
            }
            _ => false,
        };
        let facing = RunLabel::BOTH.into_iter().find(|runner| is_live(runner.other()));
        let chosen = facing.and_then(|runner| {
            let mut options = self.setup.options.clone();
            options.lap_a = *options.lap_mut(runner);
            let is_itself = is_live(runner) && options.lap_a.is_none();
            Some((self.source(runner, session).filter(|_| !is_itself)?, options))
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
