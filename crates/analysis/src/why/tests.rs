use tickscope_fixtures::{platformer, scripted};
use tickscope_run::{evaluate::vocabulary_of, expression::Wanted, replay::Replayer};

use super::*;

const LATE_JUMP: &str =
    r#"Press("Right"), Until(42), Press("Jump"), Until(60), Release("Jump"), Until(110)"#;

fn explained(script: &str, step: u64, want: Option<&str>) -> (Replayer, Branch, Explanation) {
    let (replayer, branch, _) = scripted(platformer(), "60", script);
    let want = want.map(|text| vocabulary_of(&branch).read(text, Wanted::Condition).unwrap());
    let press = Press::all_at(&branch.lanes, step).next().unwrap();
    let found = explain(&replayer, &branch, press, want.as_ref(), &Progress::default(), &|_| {});
    (replayer, branch, found.unwrap())
}

fn values(fixes: &[Fix]) -> Vec<String> {
    fixes.iter().map(|fix| format!("{} {}", fix.path, fix.value)).collect()
}

#[test]
fn a_late_jump_needs_an_earlier_step_or_more_coyote_time() {
    let (_, _, found) = explained(LATE_JUMP, 43, None);
    let timing = found.timing.unwrap();
    assert_eq!((timing.goal.outcome, timing.works), (Outcome::Event("Jumped".into()), false));
    assert_eq!(timing.working[0], 1..=42);
    assert!(values(found.config.unwrap().list()).contains(&"jump.coyote_ms 101".into()));
    assert!(values(&found.state.unwrap()).contains(&"player.coyote 1".into()));
}

#[test]
fn a_line_that_works_only_after_a_death_says_so() {
    let (_, branch, found) = explained(&LATE_JUMP.replace("Right", "Left"), 43, None);
    let lines: Vec<String> = found.report(&branch).options.into_iter().map(|it| it.text).collect();
    for line in [
        "jump.coyote_ms is 101, not 100",
        "jump.gravity is 321.5, not 42.0, after Hurt in 42",
        "it comes 1 step earlier (steps 1 to 42)",
        "it comes 11 steps later (steps 54 to 95), after Hurt in 53",
    ] {
        assert!(lines.contains(&line.into()), "{line}: {lines:#?}");
    }
}

#[test]
fn every_fix_and_every_other_step_gives_a_branch_that_jumps_at_once() {
    // After the wait, the config is changed in the middle of the run.
    let waited = r#"Until(300), Press("Right"), Until(342), Press("Jump"), Until(410)"#;
    for (script, step) in [(LATE_JUMP, 43), (waited, 343)] {
        let (replayer, branch, found) = explained(script, step, None);
        let answers = found.report(&branch).options.into_iter();
        let changes: Vec<_> =
            answers.filter_map(|it| Some((it.alternative?.change, it.text))).collect();
        assert!(changes.len() > 4);
        for (change, text) in changes {
            let (played, _) = change.play(&replayer, &branch, &Progress::default()).unwrap();
            let jump = played.results.events.iter().find(|it| &*it.name == "Jumped").unwrap();
            assert!(!played.lanes.exec(jump.exec).input.seats[0].presses.is_empty(), "{text}");
        }
    }
}

#[test]
fn a_late_jump_that_the_buffer_keeps_is_reported_as_both() {
    let (_, branch, found) = explained(LATE_JUMP, 43, None);
    let report = found.report(&branch);
    assert_eq!(report.headline, "This Jump press causes Jumped, but 6 steps later");
    assert_eq!(report.findings[0].text, "player.coyote ran out in step 42.");
    assert!(report.findings[1].text.starts_with("It causes Jumped in step 49"));
    assert_eq!(report.options_title, "It causes Jumped at once if");
    assert_eq!(report.options[0].text, "it comes 1 step earlier (steps 1 to 42)");
}

#[test]
fn a_countdown_that_a_jump_cut_short_did_not_run_out() {
    let script = r#"Press("Right"), Until(36), Tap("Jump"), Until(40), Tap("Jump"), Until(110)"#;
    let (_, branch, found) = explained(script, 41, Some(r#"event("Jumped")"#));
    assert_eq!(found.report(&branch).findings[0].text, "player.coyote was cut short in step 37.");
}

#[test]
fn a_buffered_press_owns_its_later_jump() {
    let (_, branch, found) =
        explained(r#"Press("Right"), Until(46), Press("Jump"), Until(110)"#, 47, None);
    let jump = branch.results.events.iter().find(|it| &*it.name == "Jumped").unwrap();
    assert!(jump.exec.0 > 47);
    assert_eq!(found.effects[0], (jump.exec.0.into(), jump.name.clone()));
}

#[test]
fn a_wanted_event_must_be_as_prompt_as_it_usually_is() {
    let timing = |want| explained(LATE_JUMP, 43, Some(want)).2.timing.unwrap();
    assert_eq!(timing(r#"event("Jumped")"#).working[0], 1..=42);
    assert!(timing("player.position.y > 3").works);
}

#[test]
fn a_refused_dash_names_its_cooldown() {
    let script =
        r#"Until(5), Tap("Dash"), Until(8), Tap("Jump"), Until(20), Tap("Dash"), Until(120)"#;
    for want in [None, Some("dashing")] {
        let (_, _, found) = explained(script, 21, want);
        assert!(found.fields.is_none());
        assert_eq!(values(&found.state.unwrap()), ["player.dash_cooldown 0"]);
        assert_eq!(found.timing.unwrap().working, [60..=81]);
        assert!(values(found.config.unwrap().list()).contains(&"dash.cooldown_ms 250".into()));
    }
}

#[test]
fn an_event_depends_on_only_some_presses() {
    let script = r#"Tap("Jump"), Until(60), Press("Left"), Until(200)"#;
    let (replayer, branch, _) = scripted(platformer(), "60", script);
    let hurt = vocabulary_of(&branch).read(r#"event("Hurt")"#, Wanted::Condition).unwrap();
    let step = branch.results.events.iter().find(|it| &*it.name == "Hurt").unwrap().exec.0.into();
    let ask = |step| find_causes(&replayer, &branch, &hurt, step, &Progress::default());
    let causes = ask(step).unwrap();
    let presses: Vec<_> =
        causes.presses.iter().map(|(press, instead)| (press.step, *instead)).collect();
    assert_eq!((causes.tried, presses), (2, vec![(61, None)]));
    assert!(matches!(ask(step - 1), Err(ExperimentError::Refused(_))));
}
