//! The peer of a hunt: Go-Explore, written for one game by someone who knows it. It is told the way
//! through the menu, the keys that matter, the cells, what progress is and what a death is.

use std::collections::HashMap;

use tickscope::{
    engine::{SeatInput, TickInput, TickSim},
    sim::Game,
};
use tickscope_fixtures::hard::{
    Action::{self, Dash, Down, Jump, Left, Right, Up},
    Climb, Dice, Rally, Screen, Shell, Vault, World,
};

/// Each game's values are the best of a sweep over each in turn, on other seeds than the benchmark's.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub cell: f32,
    pub burst_steps: u32,
    /// How long a choice of keys lasts, on average.
    pub hold_steps: usize,
    /// How much it counts against a cell that a burst came through it, beside being chosen.
    pub visit_weight: f32,
}

pub trait Known: World {
    const UNTIL: &'static str;
    const TUNING: Tuning;
    /// One entry of each list is held.
    const KEYS: &'static [&'static [Option<Action>]];

    /// Only the cells with the most progress are kept.
    fn progress(&self) -> u32;
    /// What a cell has besides the position.
    fn detail(&self) -> i32;
    fn deaths(&self) -> u32;
    fn is_won(&self) -> bool;
}

impl Known for Climb {
    const UNTIL: &'static str = "world.room >= 12";
    const TUNING: Tuning =
        Tuning { cell: 12.0, burst_steps: 20, hold_steps: 4, visit_weight: 0.25 };
    const KEYS: &'static [&'static [Option<Action>]] =
        &[&[Some(Left), Some(Right)], &[None, Some(Up)], &[None, Some(Jump)], &[None, Some(Dash)]];

    fn progress(&self) -> u32 {
        self.room as u32
    }

    fn detail(&self) -> i32 {
        self.hero.dashes as i32
    }

    fn deaths(&self) -> u32 {
        self.deaths
    }

    fn is_won(&self) -> bool {
        self.room >= 12
    }
}

impl Known for Vault {
    const UNTIL: &'static str = "world.has_crown";
    const TUNING: Tuning =
        Tuning { cell: 24.0, burst_steps: 60, hold_steps: 32, visit_weight: 3.0 };
    const KEYS: &'static [&'static [Option<Action>]] =
        &[&[None, Some(Left), Some(Right)], &[None, Some(Up), Some(Down)]];

    fn progress(&self) -> u32 {
        self.taken.iter().chain(&self.unlocked).map(|&it| u32::from(it)).sum()
    }

    fn detail(&self) -> i32 {
        self.room as i32
    }

    fn deaths(&self) -> u32 {
        self.times_caught
    }

    fn is_won(&self) -> bool {
        self.has_crown
    }
}

impl Known for Rally {
    const UNTIL: &'static str = "world.has_finished";
    const TUNING: Tuning =
        Tuning { cell: 16.0, burst_steps: 100, hold_steps: 8, visit_weight: 1.0 };
    const KEYS: &'static [&'static [Option<Action>]] =
        &[&[None, Some(Left), Some(Right)], &[Some(Up), Some(Up), Some(Up), None]];

    fn progress(&self) -> u32 {
        6 * self.lap + self.gate
    }

    fn detail(&self) -> i32 {
        (self.car.heading / std::f32::consts::FRAC_PI_4).floor() as i32
    }

    fn deaths(&self) -> u32 {
        self.wrecks
    }

    fn is_won(&self) -> bool {
        self.has_finished
    }
}

struct Cell<W> {
    game: Shell<W>,
    held: Vec<Action>,
    route_steps: u32,
    cost: f32,
}

fn press<W: World>(game: &mut Shell<W>, held: &[Action], before: &[Action]) {
    let new = held.iter().filter(|it| !before.contains(it));
    let seat = new.fold(SeatInput::default().with_held(held), |seat, &it| seat.with_press(it));
    game.step(&TickInput::default().with_seat(0, seat));
}

/// The steps that it simulates until it wins. `None` if the budget runs out.
pub fn steps_to_win<W: Known>(tuning: Tuning, seed: u64, budget_steps: u64) -> Option<u64> {
    let (mut game, mut dice, mut steps) = (Shell::<W>::start(&(), seed), Dice(seed << 32), 0);
    while game.screen != Screen::Playing {
        press(&mut game, &[if steps < 2 { Down } else { Jump }], &[]);
        steps += 1;
    }
    let mut cells = vec![Cell { game, held: Vec::new(), route_steps: 0, cost: 0.0 }];
    let mut index_of = HashMap::new();
    while steps < budget_steps {
        let cell = cells.iter_mut().rev().min_by(|a, b| a.cost.total_cmp(&b.cost))?;
        cell.cost += 1.0;
        let (mut game, mut held, first) = (cell.game.clone(), cell.held.clone(), cell.route_steps);
        let (start, mut last) = (game.world.clone()?, None);
        let mut keys = Vec::from_iter(W::KEYS.iter().map(|it| it[dice.below(it.len())]));
        for route_steps in first..first + tuning.burst_steps {
            for (key, choices) in keys.iter_mut().zip(W::KEYS) {
                if dice.below(tuning.hold_steps) == 0 {
                    *key = choices[dice.below(choices.len())];
                }
            }
            let before = std::mem::replace(&mut held, keys.iter().flatten().copied().collect());
            press(&mut game, &held, &before);
            steps += 1;
            let world = game.world.clone()?;
            if world.is_won() {
                return Some(steps);
            }
            let key =
                (world.position().map(|it| (it / tuning.cell).floor() as i32), world.detail());
            let has_died = world.deaths() > start.deaths();
            if has_died && index_of.contains_key(&key) {
                break;
            }
            while game.screen == Screen::CutScene {
                press(&mut game, &held, &held);
                steps += 1;
            }
            let has_advanced = world.progress() > start.progress();
            if has_advanced {
                (cells, index_of) = Default::default();
            }
            let here = |cost| Cell { game: game.clone(), held: held.clone(), route_steps, cost };
            let index = *index_of.entry(key).or_insert(cells.len());
            match cells.get_mut(index) {
                None => cells.push(here(0.0)),
                Some(cell) if route_steps < cell.route_steps => *cell = here(cell.cost),
                Some(_) => {}
            }
            if last.replace(index) != Some(index) {
                cells[index].cost += tuning.visit_weight;
            }
            if has_advanced || has_died {
                break;
            }
        }
    }
    None
}
