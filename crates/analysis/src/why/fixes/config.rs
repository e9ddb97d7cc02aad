//! Changes numbers of the config shortly before the press, and then plays what works from step 0.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use tickscope_format::{entry::Entry, spelling::words_of};
use tickscope_run::{job::Progress, runner::Item};

use super::{
    Check, Expired, Fix, FixSearch, Fixes, Holds, Success, Test, Tried, number::Number, pairs_of,
};
use crate::{
    experiment::{Change, ExperimentError, Start, map_in_batches, unless_panic},
    why::{
        Pace, SECONDS_BACK, reach,
        scan::{doubling, smallest},
    },
};

/// A game that cannot change its config while it runs is replayed from step 0, up to this far.
pub const MAX_REPLAYED_STEPS: u64 = 3_600;
const NUMBERS: [usize; 3] = [256, 32, 4];
/// If none works, this many are changed before an earlier press of the action, at most this far back.
const EARLIER_NUMBERS: [usize; 3] = [256, 3, 1];
const EARLIER_PRESSES: [usize; 3] = [usize::MAX, 3, 3];
const PAIRS: [usize; 3] = [112, 12, 2];
/// How many fixes are played from step 0, and up to which step.
const CONFIRMED: [usize; 3] = [32, 3, 1];
const MAX_CONFIRMED_STEPS: [u64; 3] = [u64::MAX, 36_000, 36_000];

/// Numbers, each with the units that it moves by.
type Moves = Vec<(Number, i64)>;

pub struct ConfigSearch<'a> {
    search: &'a FixSearch<'a>,
    /// The config at the press.
    text: &'a str,
    /// The config changes after this. `None` if the game starts anew with it.
    start: Option<Start<'a>>,
    /// Those that the game may read from there on, the likeliest first.
    numbers: Vec<Number>,
    /// For each of the fixes.
    found: Vec<Moves>,
}

impl FixSearch<'_> {
    /// Tries each number by itself. `None` if the config cannot be tried.
    pub(super) fn in_config<'a>(
        &'a self,
        fixes: &mut Fixes,
        expired: Option<&Expired>,
        progress: &'a Progress,
    ) -> Result<Option<ConfigSearch<'a>>, ExperimentError> {
        let (trials, lanes, step) = (self.trials, &self.trials.branch.lanes, self.trials.step());
        let (reach, reconfigures) = (reach(trials.branch), trials.runner.abilities().reconfigure);
        if !reconfigures && step > MAX_REPLAYED_STEPS {
            fixes.tried.push(Tried::TooFarToReplay);
            return Ok(None);
        }
        let lead = if trials.pace == Pace::Fast { 2 * reach } else { reach / 2 };
        let from = if reconfigures { (step - 1).saturating_sub(lead) } else { 0 };
        let words = words_in_the_way(fixes, expired);
        let mut config = ConfigSearch::new(self, from, progress)?;
        config.singles(NUMBERS, &words, fixes, progress)?;

        // A timer that blocks the press gets its new length only if it starts after the change.
        let earlier = trials.placed.press.earlier(lanes, step.saturating_sub(SECONDS_BACK * reach));
        let earliest = earlier.take(trials.pace.pick(EARLIER_PRESSES)).last();
        let is_running = |fix: &Fix| fix.values[0].old.number() > Some(1.0);
        if let Some(earliest) = earliest.filter(|it| it.step <= from)
            && fixes.config.is_empty()
            && matches!(self.test, Test::Works(_))
            && (fixes.state.is_empty() || fixes.state.iter().any(is_running))
        {
            config = ConfigSearch::new(self, earliest.step - 1, progress)?;
            config.singles(EARLIER_NUMBERS, &words, fixes, progress)?;
        }

        if fixes.config.is_empty()
            && step <= MAX_REPLAYED_STEPS
            && let Some(mut constants) = config.of_constants()
        {
            constants.singles(NUMBERS, &words, fixes, progress)?;
            if !fixes.config.is_empty() {
                config = constants;
            }
        }
        Ok(Some(config))
    }
}

/// The words in the names of the fields that stand in the way, such as `coyote`.
fn words_in_the_way(fixes: &Fixes, expired: Option<&Expired>) -> HashSet<String> {
    let paths = fixes.state.iter().flat_map(|fix| &fix.values).map(|it| &it.path);
    let paths = expired.map_or_else(|| paths.collect(), |it| vec![&it.path]);
    paths.iter().flat_map(|path| words_of(path.rsplit('.').next().unwrap_or(path))).collect()
}

/// Lower for a number that is likelier to matter: one that the deciding line names, or whose name
/// has many of `words`. `None` if nothing points to it.
fn rank(
    search: &FixSearch<'_>,
    number: &Number,
    words: &HashSet<String>,
) -> Reverse<Option<(bool, usize)>> {
    let shared = words_of(&number.path).filter(|word| words.contains(word)).count();
    Reverse(Some((search.is_on_deciding_line(&number.path), shared)).filter(|&it| it != (false, 0)))
}

impl<'a> ConfigSearch<'a> {
    fn new(
        search: &'a FixSearch<'a>,
        from: u64,
        progress: &'a Progress,
    ) -> Result<Self, ExperimentError> {
        let (trials, lanes, step) =
            (search.trials, &search.trials.branch.lanes, search.trials.step());
        let config_of = |step| lanes.exec(lanes.exec_of(step)).config;
        let from = (from..step).find(|&it| config_of(it) == config_of(step)).unwrap_or(step - 1);
        let restarts = from == 0
            && lanes.start_entries() == 0
            && (trials.pace == Pace::Fast || !trials.runner.abilities().reconfigure);
        let start =
            || Start::recorded(trials.runner, trials.branch, from, search.condition, progress);
        let (text, start) =
            (&lanes.configs[config_of(step) as usize], (!restarts).then(start).transpose()?);
        let settings = trials.runner.settings(text).unwrap_or_default();
        let settings = settings.into_iter().filter(|it| restarts || !it.needs_restart);
        let numbers = settings.filter_map(Number::of).collect();
        Ok(Self { search, text, start, numbers, found: Vec::new() })
    }

    /// The numbers that this search left out, since they take effect only from step 0.
    fn of_constants(&self) -> Option<Self> {
        let (search, text) = (self.search, self.text);
        let settings = search.trials.runner.settings(text).ok()?.into_iter();
        let numbers = Vec::from_iter(settings.filter(|it| it.needs_restart).filter_map(Number::of));
        let can_restart = search.trials.branch.lanes.start_entries() == 0;
        (self.start.is_some() && can_restart && !numbers.is_empty()).then(|| Self {
            search,
            text,
            start: None,
            numbers,
            found: Vec::new(),
        })
    }

    fn singles(
        &mut self,
        limits: [usize; 3],
        words: &HashSet<String>,
        fixes: &mut Fixes,
        progress: &Progress,
    ) -> Result<(), ExperimentError> {
        let (trials, all) = (self.search.trials, self.numbers.len());
        if let Some(start) = &self.start {
            let last = self.search.last_step().min(trials.step() + reach(trials.branch));
            if let Some(read) =
                start.settings_read(trials.script(start.step() + 1..=last, trials.own()))?
            {
                self.numbers.retain(|number| read.contains(&number.path));
            }
        }
        self.numbers.sort_by_cached_key(|number| rank(self.search, number, words));
        let numbers = self.numbers.iter().take(trials.pace.pick(limits));
        let found = map_in_batches(numbers, progress, |&number| {
            let mut nearest: Option<(Moves, Success)> = None;
            for sign in [1, -1] {
                let max = self.max_units(number, sign);
                let max = nearest.as_ref().map_or(max, |(moves, _)| max.min(moves[0].1.abs() - 1));
                let counts = match trials.pace {
                    Pace::Fast => doubling(max).collect(),
                    _ if rank(self.search, number, words).0.is_none() => {
                        vec![number.large_units(sign).min(max)]
                    }
                    _ => vec![number.fair_units().min(max), max],
                };
                let moves = |units: i64| vec![(number.clone(), sign * units)];
                let passes =
                    |units, check| self.passes(self.start.as_ref(), &moves(units), check, progress);
                let mut found = self.search.smallest(counts, passes)?;
                // Once the earlier play changes, values that work lie between others that do not.
                if let Some(&(units, Success { first_other_step: Some(_), .. })) = found.as_ref()
                    && trials.pace == Pace::Fast
                {
                    found = smallest(number.evenly_up_to(units), |it| passes(it, Check::Both))?;
                }
                nearest = found.map(|(units, success)| (moves(units), success)).or(nearest);
            }
            Ok(nearest)
        })?;
        let from = self.start.as_ref().map_or(0, Start::step);
        fixes.tried.push(Tried::Numbers { count: [found.len(), all], from });
        let mut found = Vec::from_iter(found.into_iter().flatten());
        let order = |(moves, _): &(Moves, _)| {
            (rank(self.search, &moves[0].0, words), moves[0].0.relative_size(moves[0].1))
        };
        found.sort_by(|a, b| order(a).partial_cmp(&order(b)).expect("the numbers are finite"));
        self.add(found, fixes);
        Ok(())
    }

    /// If two fields stand in the way, this moves two numbers as far as they go, and then each back
    /// as far as still works.
    pub fn pairs(&mut self, fixes: &mut Fixes, progress: &Progress) -> Result<(), ExperimentError> {
        if fixes.state.is_empty() {
            return Ok(());
        }
        let words = words_in_the_way(fixes, None);
        self.numbers.sort_by_cached_key(|number| rank(self.search, number, &words));
        let signs = [[-1, -1], [-1, 1], [1, -1], [1, 1]];
        let pairs =
            || pairs_of(self.numbers.len()).flat_map(|pair| signs.map(|signs| (pair, signs)));
        let tried = pairs().take(self.search.trials.pace.pick(PAIRS));
        let found = map_in_batches(tried, progress, |(pair, signs)| {
            let numbers = pair.map(|index| &self.numbers[index]).into_iter().zip(signs);
            let moves = Vec::from_iter(
                numbers.map(|(it, &sign)| (it.clone(), sign * self.max_units(it, sign))),
            );
            let passes =
                |moves: &Moves| self.passes(self.start.as_ref(), moves, Check::Both, progress);
            passes(&moves)?.map(|success| nearest_moves(moves, success, passes)).transpose()
        })?;
        let all = pairs().count();
        fixes.tried.extend((all > 0).then_some(Tried::ConfigPairs([found.len(), all])));
        self.add(found.into_iter().flatten().collect(), fixes);
        Ok(())
    }

    /// Plays the fixes from step 0, as they would be in the config file.
    pub fn confirm(&self, fixes: &mut Fixes, progress: &Progress) -> Result<(), ExperimentError> {
        let trials = self.search.trials;
        let Some(from) = self.start.as_ref().map(Start::step).filter(|_| !self.found.is_empty())
        else {
            return Ok(());
        };
        let can_replay = trials.branch.lanes.start_entries() == 0
            && trials.step() <= trials.pace.pick(MAX_CONFIRMED_STEPS);
        let count = if can_replay { trials.pace.pick(CONFIRMED) } else { 0 };
        let found = map_in_batches(self.found.iter().take(count), progress, |&moves| {
            let Some(success) = self.passes(None, moves, Check::Caused, progress)? else {
                return Ok(None);
            };
            if trials.pace != Pace::Fast {
                return Ok(Some((moves.clone(), success)));
            }
            // A game may cut a running timer to its new length, so that less change is needed from
            // the start. Where the events differ too, a value may work by mere chance.
            let hash = success.events_hash;
            let same_play = |moves: &Moves| {
                Ok(self
                    .passes(None, moves, Check::Caused, progress)?
                    .filter(|it| it.events_hash == hash))
            };
            nearest_moves(moves.clone(), success, same_play).map(Some)
        })?;
        fixes.tried.push(Tried::FromStart([found.len(), self.found.len()]));
        for ((fix, old), found) in fixes.config.iter_mut().zip(&self.found).zip(found) {
            let Some((moves, success)) = found else {
                fix.holds = Some(Holds::OnlyAfter(from));
                continue;
            };
            let holds = Holds::FromStart(success.first_other_step.filter(|&step| step <= from));
            // Otherwise the change in mid-run stays: it shows the same, and is much sooner played.
            if moves.iter().zip(old).any(|(new, old)| new.1 != old.1) {
                *fix = self.fix(None, &moves, success);
            }
            fix.holds = Some(holds);
        }
        Ok(())
    }

    fn add(&mut self, found: Vec<(Moves, Success)>, fixes: &mut Fixes) {
        for (moves, success) in found {
            fixes.config.push(self.fix(self.start.as_ref(), &moves, success));
            self.found.push(moves);
        }
    }

    fn fix(&self, start: Option<&Start<'_>>, moves: &Moves, success: Success) -> Fix {
        let text = self.text_with(moves).expect("it has been played");
        let (change, holds) = match start.map(Start::step) {
            None => (Change::Config { text, pilot_again: false }, Holds::FromStart(None)),
            Some(from) => (Change::Before(from + 1, vec![Entry::Config(text)]), Holds::After(from)),
        };
        let values = moves.iter().map(|(number, units)| number.moved(*units)).collect();
        Fix { values, change, success, holds: Some(holds) }
    }

    /// `None` if the game refuses it.
    fn text_with(&self, moves: &[(Number, i64)]) -> Option<Arc<str>> {
        let runner = self.search.trials.runner;
        let text = moves.iter().try_fold(self.text.to_owned(), |text, (number, units)| {
            runner.set_in_config(&text, &number.path, &number.moved(*units).value.to_string()).ok()
        })?;
        runner.check_config(&text).ok().map(|()| text.into())
    }

    /// How far the game lets a number move one way.
    fn max_units(&self, number: &Number, sign: i64) -> i64 {
        let max = number.max_units(sign);
        let is_refused =
            |units| Ok(self.text_with(&[(number.clone(), sign * units)]).is_none().then_some(()));
        smallest([max], is_refused).ok().flatten().map_or(max, |(units, ())| units - 1)
    }

    /// Changes the config at `start`, or starts the game with it.
    fn passes(
        &self,
        start: Option<&Start<'_>>,
        moves: &Moves,
        check: Check,
        progress: &Progress,
    ) -> Result<Option<Success>, ExperimentError> {
        let (Some(text), search) = (self.text_with(moves), self.search) else { return Ok(None) };
        match start {
            Some(start) => search.passes(start, &[Item::Config(text)], check),
            None => {
                unless_panic(Start::new(search.trials.runner, text, search.condition, progress))?
                    .map_or(Ok(None), |start| search.passes(&start, &[], check))
            }
        }
    }
}

/// Moves each number in turn back as far as still passes.
fn nearest_moves(
    mut moves: Moves,
    mut success: Success,
    passes: impl Fn(&Moves) -> Result<Option<Success>, ExperimentError>,
) -> Result<(Moves, Success), ExperimentError> {
    for index in 0..moves.len() {
        let units = moves[index].1;
        let with = |count: i64| {
            let mut moves = moves.clone();
            moves[index].1 = units.signum() * count;
            Ok(passes(&moves)?.map(|success| (moves, success)))
        };
        if let Some((_, nearer)) = smallest([units.abs() - 1], with)? {
            (moves, success) = nearer;
        }
    }
    Ok((moves, success))
}
