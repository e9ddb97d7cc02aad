//! Why, shrink and hunt, as the window runs them.

use std::{
    cell::RefCell,
    time::{Duration, Instant},
};

use tickscope_analysis::{
    experiment::{Script, Target},
    hunt::{Hunt, read_target},
    scenario::{Scenario, write_shrunk},
    shrink::{FoundBy, shrink},
    why::{Explanation, Press, explain},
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

    /// Fills the whole card for the first press from `step` on.
    pub fn explain_press(&self, step: u64) -> Outcome<WhyCard> {
        let (branch, began, shown) = (self.run.branch(), Instant::now(), RefCell::new(Vec::new()));
        let mut presses =
            (step..=branch.lanes.steps()).flat_map(|step| Press::all_at(&branch.lanes, step));
        let press = presses.next().ok_or("there is no later press")?;
        let show = |found: &Explanation| {
            std::hint::black_box(found.report(branch));
            let has_config = !found.fixes.config.is_empty();
            shown.borrow_mut().push((began.elapsed(), found.timing.is_some(), has_config));
        };
        let found = explain(&self.replayer, branch, press, None, &Progress::default(), &show)?;
        std::hint::black_box(found.report(branch));
        let (confirmed, shown) = (began.elapsed(), shown.take());
        let verdict = shown.iter().find(|it| it.1).map_or(confirmed, |it| it.0);
        let whole = shown.last().filter(|it| it.2).map_or(confirmed, |it| it.0);
        let works = found.timing.is_some_and(|timing| timing.works);
        Ok(WhyCard { works, first_line: shown[0].0, verdict, whole, confirmed })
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

/// Whether a press works, and how long each part of the answer took to come.
pub struct WhyCard {
    pub works: bool,
    /// What the press does.
    pub first_line: Duration,
    /// Whether it meets its goal, and in which steps it would.
    pub verdict: Duration,
    pub whole: Duration,
    /// Its config values have been played from step 0 too.
    pub confirmed: Duration,
}

/// How input is searched for.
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
    let replayer = Replayer::new(Host::of::<G>(), seed, DEFAULT_BUDGET_BYTES);
    let target = read_target(&replayer, until)?;
    let hunt = Hunt::new(&replayer, &target, budget_steps, seed);
    Ok(match search {
        Search::Hunt => {
            let status = hunt.run(&Progress::default(), &|_| {}, &mut |_| Ok(()))?;
            status.found.first().map(|_| status.steps_simulated)
        }
        Search::RandomPlay => hunt.random_play(&Progress::default())?,
    })
}
