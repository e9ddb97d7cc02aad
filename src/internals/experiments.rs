//! Why, shrink and hunt, as the window runs them.

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use tickscope_analysis::{
    experiment::{Script, Target},
    hunt::{Hunt, read_target},
    scenario::{Scenario, write_shrunk},
    shrink::{FoundBy, shrink},
    why::{Press, explain},
};
use tickscope_engine::sim::Game;
use tickscope_run::{
    evaluate::vocabulary_of, expression::Wanted, host::Host, job::Progress,
    keyframes::DEFAULT_BUDGET_BYTES, replay::Replayer, run::Run,
};

use super::played::{Outcome, Played};

impl Played {
    /// A run that a scenario played.
    pub fn by_scenario<G: Game>(text: &str) -> Outcome<Self> {
        let (scenario, host) = (Scenario::parse(text)?, Host::of::<G>());
        let (replayer, branch, _) =
            scenario.play_anew(&host, DEFAULT_BUDGET_BYTES, &Progress::default())?;
        Ok(Self { run: Run::new(scenario.seed, branch), replayer })
    }

    /// Fills the whole card for the first press from `step` on. Returns whether the press works, and
    /// how long it took until the headline said so.
    pub fn explain_press(&self, step: u64) -> Outcome<(bool, Duration)> {
        let (branch, began, headline) = (self.run.branch(), Instant::now(), OnceLock::new());
        let mut presses =
            (step..=branch.lanes.steps()).flat_map(|step| Press::all_at(&branch.lanes, step));
        let press = presses.next().ok_or("there is no later press")?;
        let found = explain(&self.replayer, branch, press, None, &Progress::default(), &|found| {
            std::hint::black_box(found.report(branch));
            if found.timing.is_some() {
                headline.get_or_init(|| began.elapsed());
            }
        })?;
        std::hint::black_box(found.report(branch));
        Ok(found.timing.map(|it| it.works).zip(headline.into_inner()).ok_or("it has no verdict")?)
    }

    /// The summary of a shrink, and the number of items in its replayed scenario.
    pub fn shrink(&self, until: &str) -> Outcome<(String, usize)> {
        let (branch, progress) = (self.run.branch(), Progress::default());
        let target = Target::Condition(vocabulary_of(branch).read(until, Wanted::Condition)?);
        let script = Script::for_target(branch, &target)?;
        let shrunk = shrink(&self.replayer, script, FoundBy::Play, &target, &progress, &|_| {})?;
        let (text, _) = write_shrunk(&self.replayer, &shrunk, &target, &progress)?;
        Ok((shrunk.summary(), Scenario::parse(&text)?.script.len()))
    }
}

/// How input is searched for. Both draw it from the same generator.
#[derive(Clone, Copy)]
pub enum Search {
    /// From saved states.
    Hunt,
    /// From step 0, a minute at a time.
    RandomPlay,
}

/// The steps that a search simulates until it meets its target. `None` if the budget runs out.
pub fn steps_to_find<G: Game>(
    search: Search,
    until: Option<&str>,
    budget_steps: u64,
    seed: u64,
) -> Outcome<Option<u64>> {
    let replayer = Replayer::new(Host::of::<G>(), 0, DEFAULT_BUDGET_BYTES);
    let (target, config) = (read_target(&replayer, until)?, G::CONFIG.into());
    let hunt = Hunt { runner: &replayer, config, target: &target, budget_steps, seed };
    Ok(match search {
        Search::Hunt => {
            let (script, status) = hunt.run(&Progress::default(), &|_| {})?;
            script.map(|_| status.steps_simulated)
        }
        Search::RandomPlay => hunt.random_play(&Progress::default())?,
    })
}
