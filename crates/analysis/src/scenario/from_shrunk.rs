//! Writes the result of a shrink or a hunt as a scenario that is easy to read, and replays that text.

use std::fmt::Display;

use tickscope_format::words::{grouped, single_line};
use tickscope_run::{branch::Branch, job::Progress, replay::Replayer, schedule::Schedule};

use super::{
    ExternalSetup, Line, Overrides, Scenario, ScenarioOutcome,
    from_run::{script_of, text_of},
};
use crate::{
    experiment::{Finding, Script, Target},
    shrink::{Shrunk, first_finding},
};

/// The scenario's text, and the branch that playing it made.
pub fn write_shrunk(
    replayer: &Replayer,
    shrunk: &Shrunk,
    target: &Target,
    progress: &Progress,
) -> Result<(String, Branch), String> {
    let Shrunk { script, finding, .. } = shrunk;
    let expected = match finding {
        Finding::Panic(_) => None,
        Finding::NotFinite(path) => Some(format!("abs({path}) < inf")),
        Finding::Holds(condition) => Some(condition.to_string()),
    };
    let text = text_for(replayer, script, "Shrunk", finding, expected)?;
    let (branch, outcome) = play_text(replayer, &text, script, progress)?;
    let is_same = match finding {
        Finding::Panic(_) => outcome.halt.is_some(),
        Finding::Holds(_) => outcome.expectations_met == 1,
        Finding::NotFinite(_) => {
            let played = Script::of(&branch).map_err(|error| error.to_string())?;
            let found = first_finding(replayer, &played, target, progress);
            found.is_ok_and(|it| it.is_some_and(|(_, it)| it.is_same_as(finding)))
        }
    };
    let differs =
        "the short scenario does not fail in the same way; `verify` tests the game for determinism";
    if is_same { Ok((text, branch)) } else { Err(differs.into()) }
}

/// A scenario that expects nothing. It is not played. `ending` says how things are in its last step.
pub fn write_script(
    replayer: &Replayer,
    script: &Script,
    name: &str,
    ending: &str,
) -> Result<String, String> {
    text_for(replayer, script, name, ending, None)
}

fn text_for(
    replayer: &Replayer,
    script: &Script,
    name: &str,
    ending: impl Display,
    expected: Option<String>,
) -> Result<String, String> {
    let host = &replayer.host;
    let input = script.to_branch(&host.info).map_err(|limit| limit.to_string())?;
    let mut lines = shortened(script_of(&input, &Schedule::rate(host.info.steps_per_second))?);
    lines.extend(expected.map(Line::Expect));
    text_of(&Scenario {
        sim: Some(host.info.name.clone()),
        name: name.into(),
        about: single_line(&format!("In step {}, {ending}.", grouped(script.steps()))),
        seed: replayer.seed(),
        frames: None,
        config: (*script.config != *host.built_in_config).then(|| script.config.to_string()),
        external: ExternalSetup::of(&host.info),
        script: lines,
    })
}

/// Plays the `text` that was written for `script`.
pub fn play_text(
    replayer: &Replayer,
    text: &str,
    script: &Script,
    progress: &Progress,
) -> Result<(Branch, ScenarioOutcome), String> {
    let (scenario, mut player) =
        (Scenario::parse(text).map_err(|it| it.to_string())?, replayer.clone());
    let mut branch = player.begin(script.config.clone()).map_err(|halt| halt.to_string())?;
    let outcome = scenario.play(&mut player, &mut branch, Overrides::default(), progress)?;
    Ok((branch, outcome))
}

/// Uses `Tap` and `Until`. Each frame runs one step.
fn shortened(lines: Vec<Line>) -> Vec<Line> {
    let (mut short, mut step) = (Vec::new(), 0);
    let has_frames = !lines.contains(&Line::WholeStep);
    for line in lines {
        match (short.last_mut(), line) {
            (Some(last), Line::Release(action))
                if has_frames && *last == Line::Press(action.clone()) =>
            {
                *last = Line::Tap(action)
            }
            (_, Line::Frames(count)) => {
                step += count;
                short.push(Line::Until(step));
            }
            (_, line) => short.push(line),
        }
    }
    short
}
