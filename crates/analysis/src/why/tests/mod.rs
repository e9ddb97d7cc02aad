mod avoiding;
mod exhaustive;
mod plain_game;
mod slow;

use tickscope_fixtures::{platformer, racer, scripted, toy};
use tickscope_run::{evaluate::vocabulary_of, expression::Wanted, host::Host, replay::Replayer};

use self::slow::Slow;
use super::*;

const LATE_JUMP: &str =
    r#"Press("Right"), Until(42), Press("Jump"), Until(60), Release("Jump"), Until(110)"#;
const EARLY_JUMP: &str = r#"Until(10), Press("Jump"), Until(30), Release("Jump"), Until(38),
    Press("Jump"), Until(44), Release("Jump"), Until(200)"#;
const SHORT_JUMP: &str = r#"Press("Left"), Until(25), Press("Jump"), Until(28), Release("Jump"),
    Until(70), Release("Left"), Until(200)"#;

fn condition(branch: &Branch, text: &str) -> Checked {
    vocabulary_of(branch).read(text, Wanted::Condition).unwrap()
}

fn explained_by(
    runner: &dyn Runner,
    branch: &Branch,
    step: u64,
    want: Option<&str>,
) -> Explanation {
    let want = want.map(|text| condition(branch, text));
    let press = Press::all_at(&branch.lanes, step).next().unwrap();
    explain(runner, branch, press, want.as_ref(), &Progress::default(), &|_| {}).unwrap()
}

fn explained_in(
    host: Host,
    script: &str,
    step: u64,
    want: Option<&str>,
) -> (Replayer, Branch, Explanation) {
    let (replayer, branch, _) = scripted(host, "60", script);
    let found = explained_by(&replayer, &branch, step, want);
    (replayer, branch, found)
}

fn explained(script: &str, step: u64, want: Option<&str>) -> (Replayer, Branch, Explanation) {
    explained_in(platformer(), script, step, want)
}

/// Asks at each pace.
fn for_each_pace(host: Host, script: &str, ask: impl Fn(&dyn Runner, &Branch)) {
    let (replayer, branch, _) = scripted(host, "60", script);
    ask(&replayer, &branch);
    for snapshots in [true, false] {
        ask(&Slow::new(&replayer, snapshots), &branch);
    }
}

fn values(fixes: &[Fix]) -> Vec<String> {
    let text = |it: &NewValue| format!("{} {}", it.path, it.value);
    fixes.iter().map(|fix| Vec::from_iter(fix.values.iter().map(text)).join(", ")).collect()
}

/// Each of `lines` starts a line of the report.
#[track_caller]
fn assert_says(report: &Report, lines: &[&str]) {
    let answers = report.answers().map(|it| &it.text);
    let all = Vec::from_iter([&report.headline, &report.options_title].into_iter().chain(answers));
    for line in lines {
        assert!(all.iter().any(|it| it.starts_with(line)), "{line}: {all:#?} {:#?}", report.notes);
    }
}

#[test]
fn a_late_jump_needs_an_earlier_step_or_more_coyote_time() {
    let (_, _, found) = explained(LATE_JUMP, 43, None);
    let timing = found.timing.unwrap();
    assert_eq!((timing.goal.outcome, timing.works), (Outcome::Event("Jumped".into()), false));
    assert_eq!(timing.steps.working[0], 1..=42);
    assert!(values(&found.fixes.config).contains(&"jump.coyote_ms 101".into()));
    assert!(values(&found.fixes.state).contains(&"player.coyote 1".into()));
}

#[test]
fn a_line_that_works_only_after_a_death_says_so() {
    let (_, branch, found) = explained(&LATE_JUMP.replace("Right", "Left"), 43, None);
    let lines: Vec<String> = found.report(&branch).options.into_iter().map(|it| it.text).collect();
    for line in [
        "jump.coyote_ms is 101, not 100",
        "jump.gravity is 321.5, not 42.0, after Hurt in 42",
        "it comes 1 step earlier (any of steps 1 to 42)",
        "it comes 11 steps later (any of steps 54 to 95), after Hurt in 53",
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
    assert!(report.effects[0].text.starts_with("It causes Jumped in step 49"));
    assert_eq!(report.options_title, "It causes Jumped at once if");
    assert_eq!(report.options[0].text, "it comes 1 step earlier (any of steps 1 to 42)");
}

#[test]
fn a_countdown_that_a_jump_cut_short_did_not_run_out() {
    let script = r#"Press("Right"), Until(36), Tap("Jump"), Until(40), Tap("Jump"), Until(110)"#;
    let (_, branch, found) = explained(script, 41, Some(r#"event("Jumped")"#));
    assert_says(&found.report(&branch), &["player.coyote was cut short in step 37."]);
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
    assert_eq!(timing(r#"event("Jumped")"#).steps.working[0], 1..=42);
    assert!(timing("player.position.y > 3").works);
}

#[test]
fn a_refused_dash_names_its_cooldown() {
    let script =
        r#"Until(5), Tap("Dash"), Until(8), Tap("Jump"), Until(20), Tap("Dash"), Until(120)"#;
    for want in [None, Some("dashing")] {
        let (_, _, found) = explained(script, 21, want);
        assert!(found.fields.is_none());
        assert_eq!(values(&found.fixes.state), ["player.dash_cooldown 0"]);
        assert_eq!(found.timing.unwrap().steps.working, [60..=81]);
        assert!(values(&found.fixes.config).contains(&"dash.cooldown_ms 250".into()));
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

#[test]
fn an_early_jump_names_the_buffer_that_ran_out() {
    for_each_pace(platformer(), EARLY_JUMP, |runner, branch| {
        let found = explained_by(runner, branch, 39, None);
        let report = found.report(branch);
        assert_says(&report, &["It causes Jumped if", "it comes 4 steps later"]);
        assert_eq!(
            report.findings[0].text,
            "player.jump_buffer ran out in step 45, 4 steps too soon."
        );
        assert_eq!(values(&found.fixes.config)[0], "jump.buffer_ms 151");
    });
    let (_, branch, found) = explained(EARLY_JUMP, 39, None);
    let lines = [
        "it comes 4 steps later (any of steps 43 to 99), and at once in step 49",
        "jump.buffer_ms is 151, not 100 (10 steps after the press)",
    ];
    assert_says(&found.report(&branch), &lines);
}

#[test]
fn two_timers_in_the_way_are_named_together() {
    let script =
        r#"Press("Throttle"), Until(10), Tap("Boost"), Until(40), Tap("Boost"), Until(200)"#;
    for_each_pace(racer(), script, |runner, branch| {
        let found = explained_by(runner, branch, 41, None);
        assert_eq!(values(&found.fixes.state), ["car.boost 0, car.boost_cooldown 0"]);
        assert_says(
            &found.report(branch),
            &["car.boost and car.boost_cooldown are both in the way"],
        );
    });
    let found = explained_in(racer(), script, 41, None).2;
    assert_eq!(values(&found.fixes.config), ["boost.cooldown_ms 500, boost.duration_ms 500"]);
}

#[test]
fn a_config_value_is_the_one_that_works_from_the_start() {
    let script = r#"Until(10), Tap("Boost"), Until(200), Tap("Boost"), Until(500)"#;
    let (replayer, branch, found) = explained_in(racer(), script, 201, None);
    assert_eq!(values(&found.fixes.config), ["boost.cooldown_ms 3166"]);
    let Fix { change, holds, .. } = &found.fixes.config[0];
    let (played, _) = change.play(&replayer, &branch, &Progress::default()).unwrap();
    assert_eq!(*holds, Some(Holds::FromStart(None)));
    assert_eq!(Vec::from_iter(played.events_in(1..=500)), [(11, "Boost"), (201, "Boost")]);
}

#[test]
fn a_value_that_changes_the_earlier_play_says_so() {
    let script = r#"Until(10), Tap("Boost"), Until(200), Tap("Boost"), Until(360), Tap("Boost"), Until(500)"#;
    let (_, branch, found) = explained_in(racer(), script, 361, None);
    let line = "boost.cooldown_ms is 2666, not 6000; the play then differs from step 201 on";
    assert_says(&found.report(&branch), &[line]);

    // At this speed from the start, it would be past the place.
    let (script, want) =
        (r#"Until(299), Tap("Hit"), Until(400)"#, r#"x > 400 && x < 460 && pressed("Hit")"#);
    let (_, branch, found) = explained_in(toy(), script, 300, Some(want));
    assert_says(&found.report(&branch), &["speed is 1.83, not 1.0; only from here on"]);
}

#[test]
fn a_short_hold_is_told_to_last_longer() {
    for_each_pace(platformer(), SHORT_JUMP, |runner, branch| {
        let found = explained_by(runner, branch, 26, Some("player.ledge == 0"));
        let lines = ["It was released in step 29, 6 steps too soon.", "it is held until step 35"];
        assert_says(&found.report(branch), &lines);
    });
    let (_, branch, found) = explained(SHORT_JUMP, 26, Some("player.ledge == 0"));
    assert_says(
        &found.report(&branch),
        &["it is held until step 35 or later", "It moves Hurt from step 53 to"],
    );
    assert!(found.report(&branch).answers().all(|it| !it.text.starts_with("It prevents")));
}

#[test]
fn a_condition_can_look_back_past_the_press() {
    let (_, _, found) = explained(LATE_JUMP, 43, Some(r#"event("Jumped") && prev(held("Right"))"#));
    assert!(values(&found.fixes.state).contains(&"player.coyote 1".into()));
}

#[test]
fn a_goal_that_is_true_anyway_is_said_to_be() {
    let (_, branch, found) = explained(LATE_JUMP, 43, Some("step > 50"));
    assert_says(&found.report(&branch), &["That is true in step 51 without the press."]);
}
