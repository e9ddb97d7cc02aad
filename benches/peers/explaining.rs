//! The Why card and a shrink in long runs.

#[path = "../../sample_sims/platformer/mod.rs"]
pub mod platformer;

use std::time::Duration;

use tickscope::internals::Played;

use self::platformer::Platformer;
use crate::{
    HOUR, MINUTE, Outcome,
    report::{self, percentile, scaled, timed},
};

const CARD_GOAL: Duration = Duration::from_millis(300);
const SHRINK_GOAL: Duration = Duration::from_secs(10);

pub fn why() -> Outcome {
    // A press that does not work costs the most, and the pilot makes few. So each minute ends with
    // a Jump and a Dash that are pressed twice.
    let ends = (1..=scaled(HOUR) / MINUTE).map(|minute| minute * MINUTE);
    let twice = r#"Held([]), Frames(2), Tap("Jump"), Frames(9), Tap("Jump"), Frames(3),
        Tap("Dash"), Frames(12), Tap("Dash"), Frames(4),"#;
    let script: String = ends.clone().map(|end| format!("PilotUntil({end}), {twice}")).collect();
    let played = Played::by_scenario::<Platformer>(&format!("(script: [{script} Frames(120)])"))?;

    let (mut times, mut failing, mut shown) = (Vec::new(), 0, Duration::ZERO);
    for step in ends.flat_map(|end| [end - MINUTE / 2, end + 6, end + 20]) {
        let card = played.explain_press(step)?;
        times.push(card.confirmed);
        shown = shown.max(card.whole);
        failing += usize::from(!card.works);
    }
    let (median, worst) = (percentile(&mut times, 50), percentile(&mut times, 100));
    report::alone("The Why card in an hour of the platformer, median", median, CARD_GOAL);
    report::alone(&format!("    worst of {}", times.len()), worst, CARD_GOAL);
    report::alone("    worst, before config values are played from step 0", shown, CARD_GOAL);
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
