//! The rounds of a hunt: some attempts in parallel, and then what they teach, in order.

use std::{collections::HashSet, ops::ControlFlow, sync::Arc};

use tickscope_format::{
    game::{ActionIndex, Fault, GameInfo},
    words::grouped,
};
use tickscope_run::{job::Progress, replay::Halt, runner::Report};

use super::{
    Found, Hunt, HuntStatus, Route,
    archive::{Archive, Kind, Pick},
    attempt::{Attempt, Sighting},
    fields::Fields,
    habits::{Controls, Habits},
    player::{Coordinate, Player},
    random::{Input, Random},
    route::Waypoint,
    sample::id_of,
    saved::{STILL_STEPS, Saved, View},
    watchdog::Watchdog,
};
use crate::experiment::{ExperimentError, Finding, Monitor, ScriptStart, Segment};

/// A round has one attempt for each so many cells, within these limits.
const CELLS_PER_ATTEMPT: usize = 64;
const ROUND_ATTEMPTS: [usize; 2] = [2, 16];
/// An attempt ends after this many steps with nothing new, or this many in all.
pub const PATIENCE_STEPS: u64 = 24;
const MAX_ATTEMPT_STEPS: u64 = 256;
/// One in this many attempts presses anything at all, also what pauses or quits.
const WILD_ATTEMPTS: usize = 16;
/// Surveys get one in this many steps, before and after there is a player.
const SURVEY_SHARES: [u64; 2] = [12, 64];
/// They get this many times as much where fields have appeared.
const EAGER_FACTOR: u64 = 4;
/// A cell that an attempt has crossed is worth this much of a new one.
const REACH_GAIN: f64 = 0.3;
/// What a death counts against the state just before it, and how far back it counts at all.
const DOOM_EFFORT: f64 = 3.0;
const DOOM_STEPS: f64 = 24.0;
/// This share of attempts repeat up to this much input from a pass that was this near, and this long ago.
const ECHO_PERCENT: usize = 50;
const ECHO_SEGMENTS: usize = 20;
const ECHO_CELLS: f64 = 0.7;
const ECHO_STEPS: u64 = 120;
const FAVOURITES: usize = 8;

pub struct Search<'a> {
    pub hunt: &'a Hunt<'a>,
    pub progress: &'a Progress,
    watchdog: &'a Watchdog,
    pub fields: Fields,
    pub archive: Archive<'a>,
    pub players: Vec<(Player, Controls)>,
    /// Each attempt starts the game anew, so it should be long.
    pub is_restarting: bool,
    pub surveys: u32,
    pub survey_steps: u64,
    /// The newest state in which no known player moves.
    unsurveyed: Option<Arc<Saved<'a>>>,
    /// The actions that last led to something new there.
    favourites: Vec<ActionIndex>,
    /// The state that `status` shows, and how many steps had been simulated then.
    pub shown: Option<(Arc<Saved<'a>>, u64)>,
    /// The cells that `status` has a place for.
    marked: HashSet<u64>,
    /// The newest of those in which fields appeared, as when a level has been loaded.
    grown: Option<Arc<Saved<'a>>>,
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
            let mut script = from.route.then(&played.segments, None).script();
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
        let grown = self.grown.take_if(|_| is_nearly_due);
        if let Some(saved) = grown.or_else(|| self.unsurveyed.take_if(|_| is_due)) {
            self.surveys += 1;
            return self.meet_player(&saved);
        }
        let [least, most] = ROUND_ATTEMPTS;
        let (mut plans, mut steps_left) = (Vec::new(), self.steps_left());
        for pick in self.archive.pick((self.archive.len() / CELLS_PER_ATTEMPT).clamp(least, most)) {
            let steps = MAX_ATTEMPT_STEPS.max(4 * self.patience(&pick.saved)).min(steps_left);
            steps_left -= steps;
            if steps > 0 {
                plans.push((self.input_for(&pick, steps), pick));
            }
        }
        let attempts =
            self.progress.map_parallel(&plans, |((segments, habits), Pick { saved, .. }), _| {
                self.attempt(
                    saved,
                    segments.clone(),
                    habits
                        .as_ref()
                        .filter(|_| !self.is_restarting)
                        .map_or(self.patience(saved), Habits::patience),
                )
            });
        let mut attempts = attempts.into_iter().collect::<Result<Vec<_>, _>>()?;
        for ((_, pick), attempt) in plans.iter().zip(&attempts) {
            self.count(&pick.saved, &attempt.played);
            let steps = attempt.played.steps;
            let waited = if pick.saved.view.still >= STILL_STEPS {
                steps as f64 / self.patience(&pick.saved) as f64
            } else {
                0.0
            };
            self.archive.charge(pick, waited.max(1.0) + doom(attempt, steps), &attempt.visited);
        }
        for ((_, pick), attempt) in plans.iter().zip(&mut attempts) {
            self.learn(&pick.saved, attempt)?;
        }
        if self.fields.assign_roles() {
            self.archive.rebuild(&self.fields);
        }
        for (((_, habits), pick), attempt) in plans.iter().zip(attempts) {
            self.save(&pick.saved, attempt, habits.as_ref())?;
        }
        self.archive.keep_within_memory(&self.fields);
        self.status.states_saved = self.archive.len();
        Ok(())
    }

    /// An attempt ends after this many steps with nothing new.
    fn patience(&self, from: &Saved<'_>) -> u64 {
        match self.is_restarting {
            true => (from.view.step / 4).max(8 * PATIENCE_STEPS),
            false => PATIENCE_STEPS,
        }
    }

    fn input_for(&mut self, pick: &Pick<'_>, steps: u64) -> (Vec<Segment>, Option<Habits>) {
        let (game, mut random) = (self.game(), self.random());
        let (view, mut input) = (&pick.saved.view, self.input_after(&pick.saved, steps));
        let is_wild = random.below(WILD_ATTEMPTS) == 0;
        let is_playing = !is_wild && (view.still < STILL_STEPS || random.below(2) == 0);
        let Some(place) = view.place.filter(|_| is_playing) else {
            let favourites = if is_wild { &[][..] } else { &self.favourites };
            return (
                random.any_input(game, favourites, !self.hunt.from.is_whole_steps, input),
                None,
            );
        };
        if random.below(100) < ECHO_PERCENT {
            echo(&pick.saved, &mut random, &mut input);
        }
        let controls = &self.players[place.player].1;
        let habits = controls.draw_habits(place.player, &mut random);
        (controls.play(&habits, pick.aim, game, &mut random, input), Some(habits))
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

    fn save(
        &mut self,
        from: &Arc<Saved<'a>>,
        mut attempt: Attempt,
        habits: Option<&Habits>,
    ) -> Result<(), ExperimentError> {
        // Each state that is saved goes on from the last, so they share their input.
        let (mut parent, mut done, mut has_grown) = (from.clone(), 0, false);
        let end = from.view.step + attempt.played.steps;
        let mut gain = REACH_GAIN * attempt.reach;
        for Sighting { segments: count, view, kept, has_new_fields, .. } in
            std::mem::take(&mut attempt.sightings)
        {
            let (features, effort) =
                (self.fields.features(&view.facts), doom(&attempt, end - view.step));
            let verdict = self.archive.judge(&view, &features);
            has_grown |= has_new_fields;
            let Some(verdict) =
                verdict.filter(|it| it.new.is_some() || effort <= DOOM_EFFORT / 2.0)
            else {
                continue;
            };
            let effort = if view.step == end { 0.0 } else { effort };
            let segments = &attempt.played.segments[done..count];
            (done, parent) = (count, parent.then(segments, view, kept)?);
            match (verdict.new, parent.view.place) {
                (Some(Kind::Wait), _) => self.unsurveyed = Some(parent.clone()),
                (Some(_), None) => {
                    if std::mem::take(&mut has_grown) {
                        self.grown = Some(parent.clone());
                    }
                    self.unsurveyed = Some(parent.clone());
                    let presses =
                        segments.iter().rev().find_map(|it| it.input.seats[0].presses.first());
                    self.favourites.splice(..0, presses.map(|&it| ActionIndex(it)));
                    self.favourites.truncate(FAVOURITES);
                }
                (Some(Kind::Frontier), Some(place)) => {
                    if !self.players[place.player].0.is_certain {
                        self.unsurveyed = Some(parent.clone());
                    }
                    gain += 1.0 / (1.0 + effort);
                    let Player { coordinates, cell_width, .. } = &self.players[place.player].0;
                    if matches!(coordinates[0], Coordinate::Channel(_))
                        && self.marked.insert(place.cell())
                    {
                        self.status
                            .places
                            .push([0, 1].map(|axis| (place.at[axis] * cell_width) as f32));
                    }
                }
                _ => {}
            }
            self.archive.insert(verdict, parent.clone(), features, effort);
            self.test_count(&parent)?;
        }
        if let Some(habits) = habits {
            self.players[habits.player].1.learn(
                habits,
                &attempt.played.segments,
                &attempt.moves,
                gain,
            );
        }
        Ok(())
    }
}

/// What counts against a state that came `steps` before the end of an attempt. The nearer to a death,
/// the likelier it is that nothing could have helped.
fn doom(attempt: &Attempt, steps: u64) -> f64 {
    let nearness = (1.0 - steps as f64 / DOOM_STEPS).max(0.0);
    if attempt.has_died { DOOM_EFFORT * nearness } else { 0.0 }
}

/// If the route has come this way before, as in an earlier lap, it begins with the input of that time.
fn echo(from: &Saved<'_>, random: &mut Random, input: &mut Input) {
    let View { step, place: Some(place), motion, .. } = from.view else { return };
    let is_alike = |it: &&Waypoint| {
        it.step + ECHO_STEPS < step
            && it.motion == motion
            && motion != [0; 3]
            && it.place.cells_to(&place) < ECHO_CELLS
    };
    let alike = Vec::from_iter(from.route.waypoints().filter(is_alike));
    let Some(earlier) = alike.get(random.below(alike.len().max(1))) else { return };
    let count = 1 + random.below(ECHO_SEGMENTS);
    from.route
        .ending(step - earlier.step)
        .iter()
        .take(count)
        .for_each(|it| input.hold(it.levels()[0], it.steps));
}
