//! Why on random play in each sample, against a search that tries everything. That search steps the
//! game itself, and shares no code with the trials.

use std::{ops::RangeInclusive, sync::Arc};

use tickscope_engine::{StateHash, TickInput};
use tickscope_fixtures::swarm;
use tickscope_format::tree::Timer;
use tickscope_run::{expression::event_kind, host::State};

use super::{avoiding::avoiding_hurt, *};
use crate::experiment::{Change, for_each_leaf, path_of};

const STEPS: u64 = 300;
const SECOND: u64 = 60;

/// An action, and the steps of its press and release.
type Held = (u8, u64, u64);
/// The events of each step, from step 0 on, with its hash if that is needed.
type Played = Vec<(Vec<Arc<str>>, Option<StateHash>)>;

fn random(seed: u64, nth: u64, below: u64) -> u64 {
    tickscope_format::hashing::hash_of(&(seed, nth)) % below
}

fn random_play(host: &Host, seed: u64) -> Vec<Held> {
    let (mut holds, mut nth) = (Vec::new(), 0..);
    let mut below = |limit| random(seed, nth.next().unwrap(), limit);
    for action in 0..host.info.actions.len() as u8 {
        let mut step = 1 + below(60);
        while step < STEPS - 50 {
            let release = step + 1 + below(45);
            holds.push((action, step, release));
            step = release + 1 + below(70);
        }
    }
    holds
}

fn script_of(host: &Host, holds: &[Held]) -> String {
    let mut edges = Vec::from_iter(
        holds.iter().flat_map(|it| [(it.1, it.0, "Press"), (it.2, it.0, "Release")]),
    );
    edges.sort();
    let item = |&(step, action, edge): &(u64, u8, &str)| {
        format!("Until({}), {edge}({:?}), ", step - 1, host.info.actions[usize::from(action)])
    };
    format!("{}Until({STEPS})", String::from_iter(edges.iter().map(item)))
}

struct Search {
    host: Host,
    holds: Vec<Held>,
    /// The one that is asked about, which `holds` lacks.
    own: Held,
}

impl Search {
    fn new(host: &Host, mut holds: Vec<Held>, is_it: impl Fn(&Held) -> bool) -> Self {
        let own = holds.remove(holds.iter().position(is_it).unwrap());
        Self { host: host.clone(), holds, own }
    }

    fn next_press(&self) -> u64 {
        let later = self.holds.iter().filter(|it| it.0 == self.own.0 && it.1 > self.own.1);
        later.map(|it| it.1).min().unwrap_or(u64::MAX)
    }

    fn moved(&self, at: u64) -> Held {
        (self.own.0, at, (at + self.own.2 - self.own.1).min(self.next_press() - 1))
    }

    fn input(&self, step: u64, hold: Option<Held>) -> TickInput {
        let mut input = TickInput::default();
        let seat = &mut input.seats[0];
        for &(action, press, release) in self.holds.iter().chain(&hold) {
            seat.presses.extend((step == press).then_some(action));
            seat.held |= u64::from((press..release).contains(&step)) << action;
            seat.released |= u64::from(step == release.max(press + 1)) << action;
        }
        input
    }

    fn state_after(&self, config: &str, step: u64) -> Option<State> {
        let mut state = self.host.start(&self.host.parse_config(config).ok()?, 0).unwrap();
        (1..=step).for_each(|step| _ = state.step(&self.input(step, None)).unwrap());
        Some(state)
    }

    /// `state` is the one before `steps`.
    fn play(
        &self,
        state: &State,
        steps: RangeInclusive<u64>,
        hold: Option<Held>,
        hashes: bool,
    ) -> Played {
        let (mut state, mut played) =
            (state.try_clone().unwrap(), vec![(vec![], None); *steps.start() as usize]);
        for step in steps.take_while(|&step| step <= STEPS) {
            played.push((
                state.step(&self.input(step, hold)).unwrap(),
                hashes.then(|| state.hash().unwrap()),
            ));
        }
        played
    }

    /// `state` is the one before the press.
    fn works(&self, state: &State, hold: Held, goal: &Goal) -> bool {
        let (steps, hashes) = (hold.1..=hold.1 + goal.patience, goal.outcome == Outcome::AnyChange);
        let [with, without] =
            [Some(hold), None].map(|it| self.play(state, steps.clone(), it, hashes));
        self.shows(goal, hold.1, &with, &without)
    }

    fn shows(&self, goal: &Goal, at: u64, with: &Played, without: &Played) -> bool {
        let steps =
            (at..=STEPS.min(at + goal.patience).min(self.next_press() - 1)).map(|it| it as usize);
        steps.map(|step| (&with[step], &without[step])).any(|(with, without)| match &goal.outcome {
            Outcome::Event(kind) => {
                with.0.iter().any(|it| event_kind(it) == kind && !without.0.contains(it))
            }
            _ => with != without,
        })
    }
}

fn played_of(branch: &Branch) -> Played {
    let events = |step| branch.events_in(step..=step).map(|(_, it)| it.into()).collect();
    (0..=branch.lanes.steps()).map(|step| (events(step), Some(branch.hash_at(step)))).collect()
}

#[track_caller]
fn assert_finds_all(scan: &Scan, own: u64, works: impl Fn(u64) -> bool, case: &str) {
    let found = scan.working.iter().cloned().flatten().filter(|&it| it != own);
    let all = scan.tried.clone().filter(|&it| it != own && works(it));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(all), "{case}");
}

/// Returns how many suggestions it applied.
fn check_press(host: &Host, seed: u64, action: &str) -> usize {
    let holds = random_play(host, seed);
    let (replayer, branch, _) = scripted(host.clone(), "60", &script_of(host, &holds));
    let action = branch.info.action_named(action).unwrap();
    let own = Vec::from_iter(holds.iter().filter(|it| it.0 == action.0).map(|it| it.1));
    let at = own[random(seed, u64::MAX, own.len() as u64) as usize];
    let search = Search::new(host, holds, |it| (it.0, it.1) == (action.0, at));
    let press = Press::all_at(&branch.lanes, at).find(|it| it.control.action == action).unwrap();
    let found = explain(&replayer, &branch, press, None, &Progress::default(), &|_| {}).unwrap();
    let (report, timing) = (found.report(&branch), found.timing.as_ref().unwrap());
    let (goal, config) = (&timing.goal, host.built_in_config);
    let case = format!("{} with seed {seed}, {press:?}: {}", host.info.name, report.headline);

    let before = search.state_after(config, at - 1).unwrap();
    assert_eq!(timing.works, search.works(&before, search.own, goal), "{case}");
    assert!(timing.outcome_step.is_some() || goal.patience == SECOND, "{case}");
    let moved =
        |at| search.works(&search.state_after(config, at - 1).unwrap(), search.moved(at), goal);
    assert_finds_all(&timing.steps, at, moved, &case);
    if let Some(scan) = &found.release {
        assert_finds_all(
            scan,
            search.own.2,
            |it| search.works(&before, (action.0, at, it), goal),
            &case,
        );
    }
    if !timing.works {
        check_countdowns(&search, &before, &found, &case);
        check_config(&search, &found, &case);
    }

    check_options(&search, &replayer, &branch, &found, &case);
    if !timing.works {
        // A slow game's search may miss things, but what it offers must work too.
        let slow = Slow::new(&replayer, seed.is_multiple_of(2));
        let found = explain(&slow, &branch, press, None, &Progress::default(), &|_| {}).unwrap();
        check_options(&search, &replayer, &branch, &found, &format!("slow {case}"));
    }
    let events =
        |verb| Vec::from_iter(report.answers().filter_map(|it| it.text.strip_prefix(verb)));
    for (_, event) in &found.effects {
        let is_named = |verb| events(verb).iter().any(|it| it.contains(&format!("{event} in")));
        assert!(!(is_named("It causes") && is_named("It prevents")), "{case}");
    }
    report.options.len()
}

fn check_options(
    search: &Search,
    game: &Replayer,
    branch: &Branch,
    found: &Explanation,
    case: &str,
) {
    let goal = &found.timing.as_ref().unwrap().goal;
    let play = |change: &Change, branch: &Branch| {
        change.play(game, branch, &Progress::default()).unwrap().0
    };
    for Answer { text, alternative, .. } in found.report(branch).options {
        let Alternative { change, press, .. } = alternative.unwrap();
        let press = Press { step: press.unwrap().1 as u64, ..found.placed.press };
        let with = play(&change, branch);
        let removal = Placed::find(&with.lanes, press, STEPS).edit(&with.lanes, None).unwrap();
        let without = play(&Change::Input(removal), &with);
        assert!(
            search.shows(goal, press.step, &played_of(&with), &played_of(&without)),
            "{case}: {text}"
        );
    }
}

/// A countdown is named if any of its values makes the press work at once.
fn check_countdowns(search: &Search, before: &State, found: &Explanation, case: &str) {
    let mut goal = found.timing.as_ref().unwrap().goal.clone();
    goal.patience = 0;
    let config = search.host.parse_config(search.host.built_in_config).unwrap();
    for_each_leaf(&before.tree().unwrap(), &mut |keys, value| {
        let (Value::Timer(Timer::Countdown(countdown)), path) = (value, path_of(keys).to_string())
        else {
            return;
        };
        let with =
            |left: u32| search.host.set_value(before, &path, &left.to_string(), &config).unwrap();
        let works = (0..=countdown.length).any(|left| search.works(&with(left), search.own, &goal));
        assert!(
            !works || found.fixes.state.iter().any(|it| it.values[0].path == path),
            "{case}: {path}"
        );
    });
}

/// A value works from step 0 unless it says otherwise, and no time nearer to the old one does.
fn check_config(search: &Search, found: &Explanation, case: &str) {
    let (host, goal) = (&search.host, &found.timing.as_ref().unwrap().goal);
    for fix in &found.fixes.config {
        let set = |text: String, it: &NewValue| {
            host.set_in_config(&text, &it.path, &it.value.to_string()).unwrap()
        };
        let config = fix.values.iter().fold(host.built_in_config.into(), set);
        let works = |config: &str| {
            search
                .state_after(config, search.own.1 - 1)
                .is_some_and(|it| search.works(&it, search.own, goal))
        };
        assert_eq!(
            works(&config),
            matches!(fix.holds, Some(Holds::FromStart(_))),
            "{case}: {fix:?}"
        );
        for new in fix.values.iter().filter(|_| fix.holds == Some(Holds::FromStart(None))) {
            let (&Value::Int(old), &Value::Int(value)) = (&new.old, &new.value) else { continue };
            // A step lasts more than 16 ms, so this tries each length of a timer.
            for distance in (1..(value - old).abs()).rev().step_by(16) {
                let value = Value::Int(old + distance * (value - old).signum());
                let nearer = NewValue { value, ..new.clone() };
                assert!(
                    !works(&set(config.clone(), &nearer)),
                    "{case}: {nearer:?}, not {}",
                    new.value
                );
            }
        }
    }
}

fn check_presses(host: Host, actions: &[&str], count: u64) {
    let applied =
        (0..count).zip(actions.iter().cycle()).map(|(seed, it)| check_press(&host, seed, it));
    assert!(applied.sum::<usize>() as u64 > count);
}

#[test]
fn in_the_platformer() {
    check_presses(platformer(), &["Jump", "Dash", "Jump", "Left", "Jump"], 20);
}

#[test]
fn in_the_racer() {
    check_presses(racer(), &["Boost", "Boost", "Throttle", "Boost"], 8);
}

#[test]
fn in_the_swarm() {
    let mut host = swarm();
    host.built_in_config = host.built_in_config.replace("bodies: 300", "bodies: 2").leak();
    check_presses(host, &["Scatter", "Scatter", "Up", "Scatter"], 4);
}

#[test]
fn what_avoids_a_fall() {
    let (host, mut falls) = (platformer(), 0);
    let start = host.start(&host.parse_config(host.built_in_config).unwrap(), 0).unwrap();
    for seed in 0..30 {
        let holds = random_play(&host, seed);
        let (replayer, branch, _) = scripted(host.clone(), "60", &script_of(&host, &holds));
        let Some((step, _)) = branch.events_in(1..=STEPS - SECOND).find(|it| it.1 == "Hurt") else {
            continue;
        };
        let found = avoiding_hurt(&replayer, &branch, step, None);
        let is_safe = |played: Played| {
            played[..=(step + SECOND) as usize]
                .iter()
                .flat_map(|it| &it.0)
                .all(|it| &**it != "Hurt")
        };
        for input in found.inputs.iter().filter(|it| it.added_for().is_none()) {
            let (action, at) = (input.press().control.action.0, input.press().step);
            let search = Search::new(&host, holds.clone(), |it| (it.0, it.1) == (action, at));
            let avoids = |hold| is_safe(search.play(&start, 1..=step + SECOND, hold, false));
            let case = format!("seed {seed}, {:?}", search.own);
            assert!(input.without.is_none_or(|it| it == avoids(None)), "{case}");
            if let Some(scan) = &input.timing {
                assert_finds_all(scan, at, |it| avoids(Some(search.moved(it))), &case);
            }
            if let Some(scan) = &input.release {
                assert_finds_all(scan, search.own.2, |it| avoids(Some((action, at, it))), &case);
            }
        }
        for Answer { text, alternative, .. } in found.report(&branch).options {
            let played = alternative.unwrap().change.play(&replayer, &branch, &Progress::default());
            assert!(is_safe(played_of(&played.unwrap().0)), "seed {seed}: {text}");
        }
        falls += 1;
    }
    assert!(falls >= 3, "{falls}");
}
