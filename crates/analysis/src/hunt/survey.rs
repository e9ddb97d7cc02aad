//! Holds each key by itself in one state, to learn who the player is and what moves them.

use std::{ops::ControlFlow, sync::Arc};

use tickscope_format::game::{Fault, GameInfo, ReadableState};

use super::{
    habits::Controls,
    player::{
        CELL_STEPS, GRID_CELLS, HELD_LOOKS, Numbers, PROBE_LOOK_STEPS, PROBE_LOOKS, Player, Probe,
    },
    random::Key,
    saved::Saved,
    search::Search,
};
use crate::experiment::ExperimentError;

/// Of a game with more keys, this many are tried before there is a player.
const FIRST_KEYS: usize = 8;
/// Most games move by these, so all but every fourth survey start with them.
const OPPOSITES: [[&str; 2]; 4] = [["Left", "Right"], ["A", "D"], ["Up", "Down"], ["W", "S"]];
/// A survey first waits this long, for the player to land.
const SETTLING_STEPS: u64 = 32;
/// The second probe of a key holds it for this many looks, then walks for that many, and then both.
const ALONE_LOOKS: usize = 2;
const WALK_LOOKS: usize = 3;

/// A player who drifts further than this is surveyed again later, up to this many times in all.
const RESTING_CELLS: f64 = 0.1;
const MAX_SURVEYS: usize = 3;
/// After this many surveys, a player who only goes one way will do.
const DOUBTFUL_SURVEYS: u32 = 4;

/// A key may have ended a pause if it sets this many numbers going.
const WOKEN_NUMBERS: usize = 4;

/// What may let another survey do better.
enum Next {
    Done,
    Wait,
    Press(Key),
}

struct Sighted {
    player: Player,
    keys: Vec<Key>,
    /// The key that moves the player furthest.
    walk: Option<Key>,
}

/// Keys, and for how many looks they are held.
type Plan = Vec<([Option<Key>; 2], usize)>;
type ReadRow<'a> = dyn Fn(&dyn ReadableState) -> Result<Vec<f64>, Fault> + Sync + 'a;

impl<'a> Search<'a> {
    /// `None` if the input moves a known player here, or nothing, or if the budget is too small.
    pub(super) fn find_player(
        &mut self,
        from: &Saved<'a>,
    ) -> Result<Option<(Arc<Saved<'a>>, Player, Controls)>, ExperimentError> {
        let (mut saved, mut found) = (self.settled(from, None)?, Vec::new());
        for _ in 0..MAX_SURVEYS {
            let Some(here) = saved else { break };
            let (sighted, next) = self.survey(&here)?;
            saved = match next {
                Next::Done => None,
                Next::Wait => self.settled(&here, None)?,
                Next::Press(key) => self.settled(&here, Some(key))?,
            };
            found.extend(sighted.map(|it| (here, it)));
        }
        // One survey of a rolling player can take its speed for its place. Of equal votes, the last wins.
        let votes = |player: &Player| {
            found.iter().filter(|it| it.1.player.coordinates == player.coordinates).count()
        };
        let Some(best) = (0..found.len()).max_by_key(|&index| votes(&found[index].1.player)) else {
            return Ok(None);
        };
        let (saved, Sighted { player, keys, walk }) = found.swap_remove(best);
        Ok(self
            .learn_controls(&saved, player, &keys, walk)?
            .map(|(player, controls)| (saved, player, controls)))
    }

    /// The state after a press of `first` and a wait, unless the game fails on the way.
    fn settled(
        &mut self,
        from: &Saved<'a>,
        first: Option<Key>,
    ) -> Result<Option<Arc<Saved<'a>>>, ExperimentError> {
        let mut input = self.input_after(from, self.steps_left());
        if let Some(key) = first {
            let mut levels = input.at_rest(self.game());
            key.hold(&mut levels);
            input.hold(levels, 2 * PROBE_LOOK_STEPS);
        }
        input.hold(input.at_rest(self.game()), SETTLING_STEPS);
        let mut attempt = self.attempt(from, input.segments, SETTLING_STEPS, 0)?;
        self.count(from, &attempt.played);
        let Some(mut last) = attempt.sightings.pop() else { return Ok(None) };
        self.fields.add(&mut last.view.facts, last.new_fields.unwrap_or_default());
        from.then(&attempt.played.segments[..last.segments], last.view, last.kept).map(Some)
    }

    fn survey(&mut self, from: &Saved<'_>) -> Result<(Option<Sighted>, Next), ExperimentError> {
        let (game, mut random) = (self.game(), self.random());
        let mut keys = Key::all(game);
        keys.sort_by_cached_key(|key| match key {
            _ if self.surveys.is_multiple_of(4) => random.below(usize::MAX),
            Key::Action(it) => {
                usize::from(!OPPOSITES.as_flattened().contains(&game.action_name(*it)))
            }
            Key::Stick { .. } => 1,
        });
        let each_key = || [None].into_iter().chain(keys.iter().copied().map(Some));
        let numbers = from.start.look(|report| Numbers::of(report.state, game))?;
        let alone = |key| vec![([key, None], HELD_LOOKS), ([None; 2], PROBE_LOOKS - HELD_LOOKS)];
        let plans = Vec::from_iter(each_key().take(FIRST_KEYS + 1).map(alone));
        let Some(probes) = self.probe(from, &plans, &|it| numbers.row(it))? else {
            return Ok((None, Next::Done));
        };
        // How far each key leaves a player from where no key does.
        let moves_of = |player: &Player| {
            let end = |probe| numbers.positions(player, probe).swap_remove(PROBE_LOOKS - 1);
            Vec::from_iter(probes[1..].iter().map(|probe| distance(&end(probe), &end(&probes[0]))))
        };
        let is_known = self
            .players
            .iter()
            .filter(|it| it.0.is_certain)
            .any(|it| moves_of(&it.0).iter().any(|&it| it > 0.0));
        let is_unsettled = !is_known && numbers.is_unsettled(&probes);
        let player = numbers.find_player(&probes).filter(|_| !is_known);
        let has_player = self.players.iter().map(|it| &it.0).chain(&player).any(|it| it.is_certain);
        let next = match opener(&probes).filter(|_| !has_player && !is_unsettled) {
            Some(index) => Next::Press(keys[index]),
            None if is_unsettled => Next::Wait,
            None => Next::Done,
        };
        let Some(player) = player else { return Ok((None, next)) };

        // A move of many cells is a death, and a key that only stops the player is a pause.
        let moves_at_all = |probe| {
            let positions = numbers.positions(&player, probe);
            positions.iter().any(|it| distance(it, &positions[0]) > 0.0)
        };
        let moves = keys.iter().zip(moves_of(&player)).zip(&probes[1..]);
        let moves = moves
            .filter(|((_, cells), probe)| *cells < GRID_CELLS && moves_at_all(probe))
            .map(|it| it.0);
        let walk = moves.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(key, _)| *key);
        let idle = numbers.positions(&player, &probes[0]);
        let is_at_rest = idle.iter().all(|it| distance(it, &idle[0]) < RESTING_CELLS);
        let next = match (next, walk) {
            (Next::Done, _) if !is_at_rest => Next::Wait,
            // A wall may be all that keeps the player from going the other way.
            (Next::Done, Some(walk)) if !has_player => Next::Press(walk),
            (next, _) => next,
        };
        let will_do = player.is_certain || self.surveys > DOUBTFUL_SURVEYS;
        Ok((will_do.then_some(Sighted { player, keys, walk }), next))
    }

    fn learn_controls(
        &mut self,
        from: &Saved<'_>,
        player: Player,
        keys: &[Key],
        walk: Option<Key>,
    ) -> Result<Option<(Player, Controls)>, ExperimentError> {
        let each_key = [None].into_iter().chain(keys.iter().copied().map(Some));
        let both = PROBE_LOOKS - ALONE_LOOKS - WALK_LOOKS;
        let plan =
            |key| vec![([key, None], ALONE_LOOKS), ([walk, None], WALK_LOOKS), ([key, walk], both)];
        let row =
            |state: &dyn ReadableState| Ok(player.read(state)?.unwrap_or([f64::NAN; 3]).into());
        let probes = self.probe(from, &Vec::from_iter(each_key.map(plan)), &row)?;
        let Some(probes) = probes else { return Ok(None) };
        // A vehicle takes longer to get going than the first probes last.
        let [first, .., before, last] = &probes[0][ALONE_LOOKS..] else {
            unreachable!("it has more looks")
        };
        let early = |axis: usize| (probes[0][ALONE_LOOKS + 1][axis] - first[axis]).abs();
        let axis = (0..3).max_by(|&a, &b| early(a).total_cmp(&early(b))).unwrap_or(0);
        let cells = (last[axis] - before[axis]).abs() / PROBE_LOOK_STEPS as f64 * CELL_STEPS;
        let is_faster = !player.is_on_grid && (1.5..6.0).contains(&cells);
        let cell_width = player.cell_width * if is_faster { cells } else { 1.0 };
        Ok(Some((
            Player { cell_width, walking_axis: axis, ..player },
            controls_of(self.game(), keys, walk, &probes),
        )))
    }

    /// A probe in which the game fails has no numbers from then on.
    fn probe(
        &mut self,
        from: &Saved<'_>,
        plans: &[Plan],
        row: &ReadRow<'_>,
    ) -> Result<Option<Vec<Probe>>, ExperimentError> {
        if self.is_done()
            || self.steps_left() < (plans.len() * PROBE_LOOKS) as u64 * PROBE_LOOK_STEPS
        {
            return Ok(None);
        }
        let results = self.progress.map_parallel(plans, |plan, _| {
            let (mut input, mut probe) = (self.input_after(from, u64::MAX), Probe::new());
            for (keys, looks) in plan {
                let mut levels = input.at_rest(self.game());
                keys.iter().flatten().for_each(|key| key.hold(&mut levels));
                input.hold(levels, *looks as u64 * PROBE_LOOK_STEPS);
            }
            let played = self.play(from, input.segments, &mut |_, report, _| {
                probe.push(row(report.state)?);
                Ok(ControlFlow::Continue(()))
            });
            played.map(|played| (played, probe))
        });
        let mut probes = Vec::new();
        for result in results {
            let (played, probe) = result?;
            self.survey_steps += played.steps;
            self.count(from, &played);
            probes.push(probe);
        }
        let Some(width) = probes.iter().flatten().map(Vec::len).next() else { return Ok(None) };
        probes.iter_mut().for_each(|probe| probe.resize(PROBE_LOOKS, vec![f64::NAN; width]));
        Ok(Some(probes))
    }
}

/// The index of the key after which the most numbers keep changing that otherwise stand still.
fn opener(probes: &[Probe]) -> Option<usize> {
    let going = |probe: &Probe| {
        let last = probe[PROBE_LOOKS - 1].iter().zip(&probe[PROBE_LOOKS - 2]);
        last.filter(|(a, b)| (*a - *b).abs() > 0.0).count()
    };
    let (index, most) = probes[1..].iter().map(going).enumerate().max_by_key(|it| it.1)?;
    (most >= 2 * going(&probes[0]) + WOKEN_NUMBERS).then_some(index)
}

/// 0 where there is no player.
fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn are_opposite(game: &GameInfo, a: Key, b: Key) -> bool {
    match (a, b) {
        (Key::Action(a), Key::Action(b)) => {
            let [a, b] = [a, b].map(|it| game.action_name(it));
            OPPOSITES.contains(&[a, b]) || OPPOSITES.contains(&[b, a])
        }
        (Key::Stick { number: a, .. }, Key::Stick { number: b, .. }) => a == b,
        _ => false,
    }
}

/// The first probe only walks, and each other also has one of `keys`.
fn controls_of(game: &GameInfo, keys: &[Key], walk: Option<Key>, probes: &[Probe]) -> Controls {
    let (plain, mut spare) = (&probes[0], Vec::new());
    let walked =
        |probe: &Probe| distance(&probe[ALONE_LOOKS], &probe[ALONE_LOOKS + WALK_LOOKS - 1]);
    let mut movers: Vec<(Key, &Probe)> = Vec::new();
    for (&key, probe) in keys.iter().zip(&probes[1..]) {
        let is_stuck =
            probe[..ALONE_LOOKS + WALK_LOOKS].iter().all(|it| distance(it, &probe[0]) == 0.0);
        // The walk itself may end at a wall.
        if is_stuck && Some(key) != walk && walked(plain) > 0.0 {
            // It pauses the game, or leaves it.
        } else if probe == plain {
            spare.push(key);
        } else if movers.iter().all(|(_, other)| *other != probe) {
            movers.push((key, probe));
        }
    }
    let pace = |key| {
        let probe = &probes[1 + keys.iter().position(|&it| it == key).expect("it was probed")];
        distance(&probe[ALONE_LOOKS - 1], &plain[ALONE_LOOKS - 1])
            / (ALONE_LOOKS as u64 * PROBE_LOOK_STEPS) as f64
    };
    // Steering moves a car that has not quite stopped, but that is not its pace.
    let least = keys.iter().map(|&key| pace(key)).fold(0.0, f64::max) / 16.0;
    let pace = |key| Some(pace(key)).filter(|&it| it > least).unwrap_or(0.0);
    let grouped = |keys: Vec<Key>| {
        let mut groups = Vec::<Vec<(Key, f64)>>::new();
        for key in keys {
            match groups.iter_mut().find(|it| are_opposite(game, it[0].0, key)) {
                Some(group) => group.push((key, pace(key))),
                None => groups.push(vec![(key, pace(key))]),
            }
        }
        groups
    };
    // A key that a wall kept from moving the player goes with its opposite.
    let mut moving = Vec::from_iter(movers.into_iter().map(|(key, _)| key));
    let is_blocked = |key: &mut Key| moving.iter().any(|it| are_opposite(game, *it, *key));
    let blocked = Vec::from_iter(spare.extract_if(.., is_blocked));
    moving.extend(blocked);
    Controls::new(grouped(moving), grouped(spare))
}
