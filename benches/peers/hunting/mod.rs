//! A hunt beside random play, and beside a search that was written for each game.

mod by_hand;

use tickscope::{
    internals::{Search, steps_to_find},
    sim::Game,
};
use tickscope_fixtures::{
    hard::{Climb, Rally, Shell, Vault},
    planted::{Combo, Maze},
};

use self::by_hand::{Known, steps_to_win};
use crate::{
    Outcome,
    explaining::platformer::Platformer,
    report::{self, scaled},
};

const HUNT_GOAL: u64 = 20;
const SEEDS: u64 = 5;
/// Seeds lay out the hard games, and so differ much. The hunt was tuned on those from 100 up.
const HARD_SEEDS: u64 = 15;
/// Random play is stopped after this many times the steps of the median hunt.
const RANDOM_PLAY_FACTOR: u64 = 100;
const HUNT_BUDGET_STEPS: u64 = 400_000;

pub fn hard_games() -> Outcome {
    beside_hand_tuned::<Climb>()?;
    beside_hand_tuned::<Vault>()?;
    beside_hand_tuned::<Rally>()
}

fn beside_hand_tuned<W: Known>() -> Outcome {
    let (mut ours, mut peer) = (Vec::new(), Vec::new());
    for seed in 0..scaled(HARD_SEEDS) {
        let found =
            steps_to_find::<Shell<W>>(Search::Hunt, Some(W::UNTIL), HUNT_BUDGET_STEPS, seed)?;
        ours.push(found.unwrap_or(HUNT_BUDGET_STEPS));
        peer.push(
            steps_to_win::<W>(W::TUNING, seed, HUNT_BUDGET_STEPS).unwrap_or(HUNT_BUDGET_STEPS),
        );
    }
    let each = format!("by seed, at most {HUNT_BUDGET_STEPS}: {ours:?} and {peer:?}");
    let [ours, peer] = [ours, peer].map(|mut steps| {
        steps.sort_unstable();
        steps[steps.len() / 2]
    });
    let (work, met) =
        (format!("Steps through {} / tuned by hand", W::NAME), report::met(ours <= peer));
    let ratio = format!("{:.2}×", ours as f64 / peer as f64);
    println!("{work:<58} {ours:>9} {peer:>9}  {ratio:<14} 1× {met}");
    report::note(&each);
    Ok(())
}

pub fn planted_bugs() -> Outcome {
    // The planted panic would be printed each time that it is found.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let combo = beside_random_play::<Combo>("a panic after 16 exact presses", None, true);
    std::panic::set_hook(hook);
    combo?;
    beside_random_play::<Maze>("an infinity after a maze and back", None, true)?;
    // Random play gets there too, so this shows how little a hunt gains on an easy target.
    let far_end = Some("player.position.x > 45");
    beside_random_play::<Platformer>("the platformer's far end", far_end, false)
}

fn beside_random_play<G: Game>(what: &str, until: Option<&str>, is_planted: bool) -> Outcome {
    let median = |search: Search, budget_steps: u64| -> Outcome<Option<u64>> {
        let found =
            (0..scaled(SEEDS)).map(|seed| steps_to_find::<G>(search, until, budget_steps, seed));
        let mut steps = found.collect::<Outcome<Vec<Option<u64>>>>()?;
        steps.sort_by_key(|steps| steps.unwrap_or(u64::MAX));
        Ok(steps[steps.len() / 2])
    };
    let ours = median(Search::Hunt, HUNT_BUDGET_STEPS)?.ok_or("the hunt found nothing")?;
    let budget_steps = ours * scaled(RANDOM_PLAY_FACTOR);
    let random = median(Search::RandomPlay, budget_steps)?;
    let (over, peer) = random.map_or((">", budget_steps), |steps| ("", steps));
    let (work, ratio) = (format!("Steps to {what} / random play"), peer as f64 / ours as f64);
    let (peer, fewer) = (format!("{over}{peer}"), format!("{over}{ratio:.0}× fewer"));
    let met = report::met(ratio >= HUNT_GOAL as f64);
    let goal = if is_planted { format!("{HUNT_GOAL}× {met}") } else { String::new() };
    println!("{work:<58} {ours:>9} {peer:>9}  {fewer:<14} {goal}");
    Ok(())
}
