//! The rounds of a hunt: some attempts in parallel, and then what they teach, in order.

use std::{collections::HashSet, ops::ControlFlow, sync::Arc};

use tickscope_format::{
    game::{ActionIndex, Fault, GameInfo},
    words::grouped,
};
use tickscope_run::{job::Progress, replay::Halt, runner::Report};

use super::{
    Found, Hunt, HuntStatus, Route,
    archive::Archive,
    fields::Fields,
    good_inputs::GoodInputs,
    habits::Controls,
    harvest::effort_of_death,
    lead::Lead,
    plan::{Plan, Style},
    player::{Coordinate, Player},
    random::{Input, Random},
    sample::id_of,
    saved::{STILL_STEPS, Saved, View},
    watchdog::Watchdog,
};
use crate::experiment::{ExperimentError, Finding, Monitor, ScriptStart, Segment};

/// Surveys get one in this many steps, before and after there is a player.
const SURVEY_SHARES: [u64; 2] = [12, 64];
/// They get this many times as much where fields have appeared.
const EAGER_FACTOR: u64 = 4;

pub struct Search<'a> {
    pub hunt: &'a Hunt<'a>,
    pub progress: &'a Progress,
    watchdog: &'a Watchdog,
    pub fields: Fields,
    pub archive: Archive<'a>,
    pub players: Vec<(Player, Controls)>,
    pub lead: Lead<'a>,
    pub good_inputs: GoodInputs,
    /// Each attempt starts the game anew, so it should be long.
    pub is_restarting: bool,
    pub surveys: u32,
    pub survey_steps: u64,
    /// The newest state in which no known player moves.
    pub unsurveyed: Option<Arc<Saved<'a>>>,
    /// The actions that last led to something new there.
    pub favourites: Vec<ActionIndex>,
    /// The state that `status` shows, and how many steps had been simulated then.
    pub shown: Option<(Arc<Saved<'a>>, u64)>,
    /// The cells that `status` has a place for.
    pub marked: HashSet<u64>,
    /// The state without a player in which the most fields appeared, as when a level has been loaded.
    pub grown: Option<(usize, Arc<Saved<'a>>)>,
    draws: u64,
    pub status: HuntStatus,
}

/// The input of a trial, as far as it went.
pub struct Played {
    pub segments: Vec<Segment>,
    pub steps: u64,
    finding: Option<Finding>,
}

/// Gets the number of segments so far.
pub type Look<'a> =
    dyn FnMut(usize, &Report<'_>, Option<&Monitor>) -> Result<ControlFlow<()>, Fault> + 'a;

impl<'a> Search<'a> {
    pub fn new(
        hunt: &'a Hunt<'a>,
        progress: &'a Progress,
        watchdog: &'a Watchdog,
    ) -> Result<Self, ExperimentError> {
        let abilities = hunt.runner.abilities();
        let mut search = Self {
            hunt,
            progress,
            watchdog,
            fields: Fields::default(),
            archive: Archive::default(),
            players: Vec::new(),
            lead: Lead::default(),
            good_inputs: GoodInputs::default(),
            is_restarting: abilities.is_slow && !abilities.snapshots,
            surveys: 0,
            survey_steps: 0,
            unsurveyed: None,
            favourites: Vec::new(),
            shown: None,
            marked: HashSet::new(),
            grown: None,
            draws: 0,
            status: HuntStatus::default(),
        };
        let read =
            hunt.target.condition().into_iter().chain(hunt.toward).flat_map(|it| it.fields());
        search.fields.wanted = read.map(|it| id_of(&it.fixed_start())).collect();

        let start = ScriptStart::new(hunt.runner, &hunt.from, hunt.target, progress)?;
        if let Some((step, finding)) = start.find(&hunt.from.segments, None)? {
            let step = grouped(step);
            return Err(ExperimentError::Refused(format!(
                "{finding} already in step {step}, so a hunt must start before that"
            )));
        }
        let start = start.after(&hunt.from.segments, None)?;
        let mut view = View { step: start.step(), merits: [f64::MIN; 2], ..View::default() };
        let new =
            start.look(|it| Ok(search.fields.read(&*it.state.shared_tree()?, &mut view.facts)))?;
        search.fields.add(&mut view.facts, new);
        let saved = Saved { start, route: Route::new(hunt.from.clone()), view, bytes: 0 };
        search.unsurveyed = Some(saved.into());
        search.offer(search.unsurveyed.clone().expect("it was just set"));
        Ok(search)
    }

    pub fn game(&self) -> &'a GameInfo {
        self.hunt.runner.info()
    }

    pub fn random(&mut self) -> Random {
        self.draws += 1;
        Random::new(self.hunt.seed, self.draws)
    }

    pub fn input_after(&self, saved: &Saved<'_>, steps: u64) -> Input {
        Input::after(saved.start.levels(), steps)
    }

    pub fn steps_left(&self) -> u64 {
        self.hunt.budget_steps - self.status.steps_simulated
    }

    pub fn is_done(&self) -> bool {
        self.steps_left() == 0
            || self.progress.is_stopping()
            || !self.hunt.goes_on && !self.status.found.is_empty()
    }

    pub fn play(
        &self,
        from: &Saved<'_>,
        segments: Vec<Segment>,
        look: &mut Look<'_>,
    ) -> Result<Played, ExperimentError> {
        let trial = self.watchdog.watch(&from.route, segments);
        let (mut count, mut step) = (0, from.start.step());
        let mut each = |report: &Report<'_>, monitor: Option<&Monitor>| {
            (count, step) = (count + 1, report.step);
            trial.note_segment();
            look(count, report, monitor).map_err(Halt::at(report.step))
        };
        let found = from.start.find(&trial.segments, Some(&mut each))?;
        // The way here has worked before, so the game does not replay, and this input is not to blame.
        if let Some((step, Finding::Panic(fault))) = &found
            && *step <= from.start.step()
        {
            return Err(Halt::Fault { step: *step, fault: fault.clone() }.into());
        }
        let segments = trial.segments[..count + usize::from(found.is_some())].to_vec();
        let steps = found.as_ref().map_or(step, |(step, _)| *step) - from.start.step();
        Ok(Played { segments, steps, finding: found.map(|(_, finding)| finding) })
    }

    /// Counts the steps of a trial, and keeps its finding if that is a new one.
    pub fn count(&mut self, from: &Saved<'_>, played: &Played) {
        let is_open = self.hunt.goes_on || self.status.found.is_empty();
        self.status.steps_simulated += played.steps;
        let is_new =
            |it: &&Finding| !self.status.found.iter().any(|old| old.finding.is_same_as(it));
        if let Some(finding) = played.finding.as_ref().filter(|it| is_open && is_new(it)) {
            let mut script = from.route.then(&played.segments).script();
            script.truncate(from.start.step() + played.steps);
            self.status.found.push(Found { script, finding: finding.clone() });
        }
    }

    pub fn round(&mut self) -> Result<(), ExperimentError> {
        let has_player = self.players.iter().any(|it| it.0.is_certain);
        let share = SURVEY_SHARES[usize::from(has_player)];
        let [is_due, is_nearly_due] = [share, share / EAGER_FACTOR]
            .map(|share| self.survey_steps * share <= self.status.steps_simulated);
        if is_due && !has_player && self.surveys % 2 == 1 {
            // The newest state may be paused each time.
            let mut random = self.random();
            self.unsurveyed = Some(self.archive.any_recent(&mut random));
        }
        let grown = self.grown.take_if(|_| is_nearly_due).map(|it| it.1);
        if let Some(saved) = grown.or_else(|| self.unsurveyed.take_if(|_| is_due)) {
            self.surveys += 1;
            return self.meet_player(&saved);
        }
        let plans = self.plan_round();
        let attempts = self.progress.map_parallel(&plans, |plan, _| {
            let since = if let Style::Dodging(_, step) = plan.style { step } else { 0 };
            self.attempt(&plan.pick.saved, plan.segments.clone(), plan.patience, since)
        });
        let mut attempts = attempts.into_iter().collect::<Result<Vec<_>, _>>()?;
        for (Plan { pick, .. }, attempt) in plans.iter().zip(&attempts) {
            self.count(&pick.saved, &attempt.played);
            let steps = attempt.played.steps;
            let waited = if pick.saved.view.still >= STILL_STEPS {
                steps as f64 / self.patience(&pick.saved) as f64
            } else {
                0.0
            };
            self.archive.charge(
                pick,
                waited.max(1.0) + effort_of_death(attempt, steps),
                &attempt.visited,
            );
        }
        for (Plan { pick, .. }, attempt) in plans.iter().zip(&mut attempts) {
            self.learn(&pick.saved, attempt)?;
        }
        if self.fields.assign_roles() {
            self.archive.rebuild(&self.fields);
        }
        for (plan, attempt) in plans.iter().zip(attempts) {
            self.harvest(plan, attempt)?;
        }
        self.archive.keep_within_memory(&self.fields);
        self.status.states_saved = self.archive.len();
        Ok(())
    }

    fn meet_player(&mut self, saved: &Saved<'a>) -> Result<(), ExperimentError> {
        let Some((saved, player, controls)) = self.find_player(saved)? else { return Ok(()) };
        if !player.is_certain
            && self.players.iter().any(|it| it.0.coordinates == player.coordinates)
        {
            return Ok(());
        }
        for coordinate in &player.coordinates {
            if let Coordinate::Field(path) = coordinate {
                self.fields.position.insert(id_of(path));
            }
        }
        self.players.push((player, controls));
        self.grown = None;
        let view = saved.start.look(|report| self.view_of(report, None, &saved.view))?;
        let (start, view) =
            (saved.start.clone(), View { merits: saved.view.merits, still: 0, ..view });
        self.offer(Saved { start, view, route: saved.route.clone(), bytes: saved.bytes }.into());
        Ok(())
    }

    fn offer(&mut self, saved: Arc<Saved<'a>>) {
        let features = self.fields.features(&saved.view.facts);
        if let Some(verdict) = self.archive.judge(&saved.view, &features) {
            self.archive.insert(verdict, saved, features, 0.0);
        }
    }
}
