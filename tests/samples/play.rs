//! Ways to play a sample without a window.

use std::{num::NonZeroU32, time::Duration};

use tickscope::{
    engine::{ActionSet, InputCollector, StepClock, TickDriver},
    sim::Game,
};

pub const FRAME_RATES: [u32; 4] = [30, 47, 60, 144];

pub fn default_config<G: Game>() -> G::Config {
    ron::from_str(G::CONFIG).expect("the built-in config parses")
}

/// A game behind a keyboard that has one key for each action.
pub struct Play<G: Game> {
    pub game: G,
    pub events: Vec<(u64, G::Event)>,
    pub presses: usize,
    pub driver: TickDriver<G::Action>,
    keys: InputCollector<G::Action, G::Action>,
}

impl<G: Game> Play<G> {
    pub fn new(seed: u64) -> Self {
        Self::with_config(seed, |_| {})
    }

    pub fn with_config(seed: u64, change: impl FnOnce(&mut G::Config)) -> Self {
        let mut config = default_config::<G>();
        change(&mut config);
        G::check(&config).expect("the config is accepted");
        Self {
            game: G::start(&config, seed),
            events: Vec::new(),
            presses: 0,
            driver: TickDriver::new(),
            keys: InputCollector::new(G::Action::ALL.iter().map(|&action| (action, action))),
        }
    }

    /// One frame of `steps` steps, with exactly `held` down.
    pub fn hold(&mut self, held: &[G::Action], steps: u32) -> &mut Self {
        for &action in G::Action::ALL {
            if held.contains(&action) {
                self.keys.key_down(action);
            } else {
                self.keys.key_up(action);
            }
        }
        let frame = self.keys.frame(steps);
        self.presses += frame.presses().len();
        self.events.extend(self.driver.update(&mut self.game, &frame));
        self
    }

    /// Asks `player` what to hold, `rate` times a second.
    pub fn run(
        &mut self,
        seconds: u32,
        rate: u32,
        mut player: impl FnMut(&G) -> Vec<G::Action>,
    ) -> &mut Self {
        let mut clock = StepClock::new(NonZeroU32::new(G::STEPS_PER_SECOND).unwrap());
        let frame = Duration::from_nanos(1_000_000_000_u64.div_ceil(rate.into()));
        for _ in 0..seconds * rate {
            self.hold(&player(&self.game), clock.advance(frame).steps);
        }
        self
    }

    pub fn pilot(&mut self, seconds: u32, rate: u32) -> &mut Self {
        self.run(seconds, rate, |game| game.pilot().expect("a sample has a pilot"))
    }

    /// Holds keys at random, each choice for a third of a second.
    pub fn mash(&mut self, seconds: u32, seed: u64) -> &mut Self {
        let mut random = seed;
        let mut heads = move || {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            random >> 63 == 1
        };
        for _ in 0..seconds * 3 {
            let held: Vec<_> = G::Action::ALL.iter().copied().filter(|_| heads()).collect();
            self.hold(&held, G::STEPS_PER_SECOND / 3);
        }
        self
    }

    /// The steps that sent `event`.
    pub fn steps_of(&self, event: G::Event) -> Vec<u64>
    where
        G::Event: PartialEq,
    {
        self.events.iter().filter(|(_, sent)| *sent == event).map(|&(step, _)| step).collect()
    }
}
