use std::num::NonZeroU32;

use tickscope_fixtures::{piloted, platformer, scripted, toy};
use tickscope_format::clock::ClockChoice;
use tickscope_run::{host::Host, replay::Replayer};

use super::*;

fn trial_of(original: &Branch, host: &Host, frames: &str, conditions: Conditions) -> PacingTrial {
    let length_ns = original.lanes.length_ns();
    let game = Replayer::new(host.clone(), 0, 0);
    let [kept, plain] = [true, false].map(|keeps_results| {
        let test = PacingTest { original, game: Some(&game), conditions, length_ns, keeps_results };
        test.run(&[frames.parse().unwrap()], &Progress::default()).unwrap().remove(0)
    });
    let figures = |it: &PacingTrial| (it.frames_by_steps, it.alpha, it.branch.lanes.steps());
    assert_eq!((&kept.outcome, figures(&kept)), (&plain.outcome, figures(&plain)));
    kept
}

fn toy_trial(script: &str, frames: &str) -> PacingTrial {
    trial_of(&scripted(toy(), "60", script).1, &toy(), frames, Conditions::default())
}

#[test]
fn every_press_arrives_at_any_rate_and_none_moves_at_its_own() {
    let (host, (_, original)) = (platformer(), piloted(platformer(), 0, 300, "60"));
    let own = trial_of(&original, &host, "60", Conditions::default());
    assert_eq!((own.presses.moved.len(), own.outcome), (0, PacingOutcome::Same));
    assert!(own.presses.arrived > 5);
    for frames in ["7", "30", "59.94", "240", "60,jitter=9ms", "120,stall=300ms/1s"] {
        let presses = trial_of(&original, &host, frames, Conditions::default()).presses;
        assert_eq!((presses.arrived + presses.waiting, presses.lost), (own.presses.arrived, 0));
    }
}

#[test]
fn a_slow_frame_moves_a_press_and_makes_it_wait() {
    let trial = toy_trial(r#"Until(5), Tap("Hit"), Until(12)"#, "20");
    let moved = trial.presses.moved[0];
    assert_eq!((moved.from_step, moved.to_step, trial.frames_by_steps[3]), (6, 4, 4));
    assert_eq!(trial.presses.longest_wait_ns / 1000, 8333);
    assert_eq!(trial.outcome.first_difference(), Some(4));
}

#[test]
fn a_press_overtakes_one_that_waits_in_another_queue() {
    let script =
        r#"Until(3), Tap("Hit"), Frames(1), Tap("Hit"), Frames(1), Tap("Trap"), Until(12)"#;
    let overtakes = |script: &str, frames| -> Vec<String> {
        let trial = toy_trial(script, frames);
        trial.presses.overtakes.iter().map(|it| it.describe(&trial.branch)).collect()
    };
    assert_eq!(
        overtakes(script, "20"),
        ["a press of Trap (step 4) overtook an earlier press of Hit (step 5)"]
    );
    assert!(overtakes(script, "60").is_empty());
    assert!(
        overtakes(&script.replace(r#"Tap("Trap")"#, r#"Seat(1), Tap("Trap")"#), "20").is_empty()
    );
    assert!(overtakes(r#"Tap("Trap"), Frames(1), Tap("Hit"), Until(9)"#, "20").is_empty());
}

#[test]
fn a_cleared_press_is_not_a_lost_one() {
    let script = r#"Until(4), Tap("Hit"), Press("Hit"), Frames(1), Cover, Frames(3), Resume,
                    Release("Hit"), Frames(9)"#;
    let Presses { arrived, cleared, lost, .. } = toy_trial(script, "60").presses;
    assert_eq!((arrived, cleared, lost), (1, 1, 0));
}

#[test]
fn an_edge_that_no_step_saw_is_lost() {
    let [sent, without_input] =
        [r#"Tap("Hit"), Until(9)"#, "Until(9)"].map(|it| scripted(toy(), "60", it).1);
    assert_eq!(Presses::follow(&sent, &without_input).lost, 2);
}

#[test]
fn costly_steps_spiral_without_a_cap() {
    let original = scripted(toy(), "60", "Until(300)").1;
    let longest_ms = |cap| {
        let clock = ClockChoice { cap: NonZeroU32::new(cap), ..ClockChoice::default() };
        let conditions = Conditions { clock, step_cost_ns: 20_000_000 };
        trial_of(&original, &toy(), "60", conditions).longest_frame_ns / 1_000_000
    };
    assert_eq!(longest_ms(4), 80);
    assert!(longest_ms(0) > 500);
}
