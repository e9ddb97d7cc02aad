//! The Why card and a shrink in long runs, and a hunt beside random play.

#[path = "../../sample_sims/platformer/mod.rs"]
mod platformer;

use std::time::Duration;

use tickscope_fixtures::planted;

use tickscope::{
    internals::{Played, Search, steps_to_find},
    sim::Game,
};

use self::{
    planted::{Combo, Maze},
    platformer::Platformer,
};
use crate::{
    HOUR, MINUTE, Outcome,
    report::{self, percentile, scaled, timed},
};

const CARD_GOAL: Duration = Duration::from_millis(300);
const SHRINK_GOAL: Duration = Duration::from_secs(10);
const HUNT_GOAL: u64 = 20;
const SEEDS: u64 = 5;
/// Random play is stopped after this many times the steps of the median hunt.
const RANDOM_PLAY_FACTOR: u64 = 100;
const HUNT_BUDGET_STEPS: u64 = 5_000_000;

pub fn why() -> Outcome {
    // A press that does not work costs the most, and the pilot makes few. So each minute ends with
    // a Jump and a Dash that are pressed twice.
    let ends = (1..=scaled(HOUR) / MINUTE).map(|minute| minute * MINUTE);
    let twice = r#"Held([]), Frames(2), Tap("Jump"), Frames(9), Tap("Jump"), Frames(3),
        Tap("Dash"), Frames(12), Tap("Dash"), Frames(4),"#;
    let script: String = ends.clone().map(|end| format!("PilotUntil({end}), {twice}")).collect();
    let played = Played::by_scenario::<Platformer>(&format!("(script: [{script} Frames(120)])"))?;

    let (mut times, mut failing) = (Vec::new(), 0);
    for step in ends.flat_map(|end| [end - MINUTE / 2, end + 6, end + 20]) {
        let card = played.explain_press(step)?;
        times.push(card.confirmed);
        failing += usize::from(!card.works);
    }
    let (median, worst) = (percentile(&mut times, 50), percentile(&mut times, 100));
    report::alone("The Why card in an hour of the platformer, median", median, CARD_GOAL);
    report::alone(&format!("    worst of {}", times.len()), worst, CARD_GOAL);
    report::note(&format!("{failing} of those presses do not work"));
    Ok(())
}

pub fn shrink() -> Outcome {
    let script = format!(r#"PilotUntil({}), Held([]), Frames(1), Press("Left")"#, 10 * MINUTE);
    let played = Played::by_scenario::<Platformer>(&format!("(script: [{script}, Frames(900)])"))?;
    // Holding one key does not meet the second, so presses must be removed in turn.
    for (what, until) in [
        ("a fall", r#"event("Hurt")"#),
        ("a fall after a long way", r#"event("Hurt") && distance > 40 && score.coins >= 3"#),
    ] {
        let (time, (summary, items)) = timed(|| played.shrink(until))?;
        report::alone(&format!("Shrinking ten minutes to {what}"), time, SHRINK_GOAL);
        report::note(&format!("{summary} The scenario has {items} items."));
    }
    Ok(())
}

pub fn hunt() -> Outcome {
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
