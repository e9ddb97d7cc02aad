use tickscope_fixtures::{begin, hosts, piloted, racer, scripted, toy};
use tickscope_format::{
    entry::{Entry, RewindKind},
    exec::Exec,
    tree::Value,
};
use tickscope_run::{
    branch::Branch, cursor::Cursor, host::Host, job::Progress, recording, run::Run,
};

use super::{
    Expectation, Overrides, Scenario, ScenarioOutcome, TestConfig, write_expecting, write_scenario,
};

fn play(host: &Host, text: &str, overrides: Overrides) -> (Branch, ScenarioOutcome) {
    let scenario = Scenario::parse(text).unwrap();
    let (mut replayer, mut branch) = begin(host.clone(), scenario.seed);
    let outcome =
        scenario.play(&mut replayer, &mut branch, overrides, &Progress::default()).unwrap();
    (branch, outcome)
}

#[test]
fn every_example_meets_its_expectations() {
    let mut played = 0;
    for host in hosts() {
        for text in host.examples {
            let (_, outcome) = play(&host, text, Overrides::default());
            assert!(outcome.failures.is_empty() && outcome.halt.is_none(), "{outcome:?}");
            assert!(outcome.expectations_met > 0 && outcome.moment.is_some());
            played += 1;
        }
    }
    assert!(played >= 7);
}

#[test]
fn each_failure_says_what_was_found() {
    let script = r#"Tap("Hit"), Until(2), Expect("x > 5"), Expect("y != 0"), ExpectHash("00"),
        ExpectEvent(1, "Trap"), ExpectNoEvent(1, "Hit"), ExpectLost(1, "Hit"), Expect("hits == 1")"#;
    let (_, branch, outcome) = scripted(toy(), "60", script);
    assert_eq!(outcome.expectations_met, 1);
    assert_eq!(
        outcome.failures,
        [
            "step 2: expected x > 5, but x is 2.0",
            "step 2: expected y != 0, but y is not in the state",
            &format!(
                "step 2: expected the hash 00, but it is {}",
                branch.results.hash(branch.lanes.tip())
            ),
            "step 1: expected Trap, but it sent Hit (delivered)",
            "step 1: expected no Hit, but it sent Hit (delivered)",
            "step 1: expected a lost Hit, but it sent Hit (delivered)",
        ]
    );
}

#[test]
fn a_condition_is_checked_over_a_range_of_steps() {
    let script = r#"Until(9), ExpectAlways(0, 4, "x < 5"), ExpectAlways(0, 9, "x < 5"),
        ExpectEver(2, 5, "x == 5"), ExpectEver(6, 9, "x == 5"), ExpectAlways(1, 9, "x > prev(x)"),
        ExpectAlways(3, 9, "y != 1")"#;
    let (_, _, outcome) = scripted(toy(), "60", script);
    assert_eq!((outcome.expectations_met, outcome.failed_step), (3, Some(5)));
    assert_eq!(
        outcome.failures[..2],
        [
            "step 5: expected x < 5 in each of steps 0 to 9, but x is 5.0",
            "step 9: expected x == 5 in one of steps 6 to 9, but x is 9.0",
        ]
    );
    assert!(outcome.failures[2].starts_with("step 3: expected y != 1"), "{:?}", outcome.failures);
}

#[test]
fn a_wait_ends_at_the_very_step_or_fails_at_its_limit() {
    let script =
        r#"WaitFor("x >= 7", 60), Expect("step == 7"), WaitFor("x >= 7", 60), WaitFor("x < 0", 4)"#;
    let (_, branch, outcome) = scripted(toy(), "60", script);
    assert_eq!((branch.lanes.steps(), outcome.expectations_met), (12, 3));
    assert_eq!(outcome.failures, ["step 12: expected x < 0 by now, but x is 12.0"]);
}

#[test]
fn a_mistake_in_the_script_is_an_error_and_not_a_result() {
    for (item, cause) in [
        ("Rewind(6)", "step 6 has not run yet; the run is at 5"),
        (r#"ExpectAlways(0, 6, "x > 0")"#, "step 6 has not run yet; the run is at 5"),
        (r#"ExpectEver(3, 2, "x > 0")"#, "step 3 comes after step 2"),
        ("RewindAndResend(90)", "step 90 has not run yet; the run is at 5"),
        (
            r#"Expect("x != true")"#,
            "cannot test `x != true`: x is a number; compare it with a number",
        ),
        (r#"ExpectNoEvent(1, "Tarp")"#, "no step has sent `Tarp`; did you mean `Trap`?"),
    ] {
        let scenario = Scenario::parse(&format!(r#"(script: [Tap("Trap"), Until(5), {item}])"#));
        let (mut replayer, mut branch) = begin(toy(), 0);
        let (overrides, progress) = Default::default();
        let error = scenario.unwrap().play(&mut replayer, &mut branch, overrides, &progress);
        assert_eq!(error.unwrap_err(), format!("item 3 of the script: {cause}"));
    }
}

#[test]
fn a_misspelt_field_fails_with_the_nearest_name() {
    let (_, _, outcome) = scripted(toy(), "60", r#"Expect("hist != 1")"#);
    let failure = "step 0: expected hist != 1, but hist is not in the state; did you mean `hits`?";
    assert_eq!(outcome.failures, [failure]);
}

#[test]
fn a_recorded_rewind_to_the_future_still_saves_as_a_scenario_that_plays() {
    let (_, mut branch, _) = scripted(toy(), "60", "Until(5)");
    branch.push(Entry::Rewind { to: 90, kind: RewindKind::HoldEvents }).unwrap();
    let text = write_scenario(&branch, 0, Cursor::at_end(&branch), "future").unwrap();
    assert!(text.contains("Rewind(5)"), "{text}");
    assert_eq!(play(&toy(), &text, Overrides::default()).1.expectations_met, 1);
}

#[test]
fn a_last_step_stops_the_script_before_expectations_that_it_has_not_reached() {
    let text =
        r#"(frames: "20", script: [Until(3), Expect("x == 3"), Until(6), Expect("x == 6")])"#;
    for (last_step, met) in [(2, 0), (3, 1), (5, 1), (6, 2), (10, 2)] {
        let (branch, outcome) =
            play(&toy(), text, Overrides { last_step: Some(last_step), ..Overrides::default() });
        assert_eq!(
            (branch.lanes.steps(), outcome.expectations_met, outcome.failures.len()),
            (last_step, met, 0)
        );
    }
}

#[test]
fn a_run_saved_as_a_scenario_plays_the_same_up_to_any_cursor() {
    let script = r#"Tap("Hit"), Until(3), Press("Fuse"), FrameMs(95.0), Cover, Frames(2), Resume,
        Config("(speed: 0.09144338512092887)"), Until(12), Rewind(8), Tap("Trap"), Until(11), RewindAndResend(9)"#;
    let runs = [
        (toy(), 0, scripted(toy(), "47", script).1),
        (racer(), 3, piloted(racer(), 3, 40, "30,jitter=9ms").1),
    ];
    for (host, seed, branch) in runs {
        let lanes = &branch.lanes;
        let on_steps = (0..lanes.execs.len() as u32).map(|exec| Cursor::on_exec(lanes, Exec(exec)));
        let after_frames =
            (0..=lanes.frame_count()).map(|frame| Cursor::after_frame(&branch, frame));
        for cursor in on_steps.chain(after_frames).chain([Cursor::at_end(&branch)]) {
            let text = write_scenario(&branch, seed, cursor, "saved").unwrap();
            let (again, outcome) = play(&host, &text, Overrides::default());
            assert!(
                outcome.failures.is_empty() && outcome.expectations_met > 0,
                "{outcome:?}\n{text}"
            );
            assert_eq!(again.results.hash(again.lanes.tip()), branch.results.hash(cursor.exec));
            assert_eq!(again.lanes.frame_count(), cursor.frame);
        }
    }
}

#[test]
fn a_recording_and_a_scenario_saved_from_a_run_remember_its_clock() {
    let script = "Until(3), Clock(kind: Float, cap: 2, backlog: true), FrameMs(200), Frames(2)";
    let (_, branch, _) = scripted(toy(), "60", script);
    assert_eq!(branch.lanes.clock().label(), "Float clock, cap 2, backlog");

    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let path = folder.path().join("run.tick");
    recording::save(&Run::new(0, branch.clone()), &path, &progress).unwrap();
    let opened = recording::open(&path, &progress).unwrap().run;
    assert!(opened.branch().log.iter().eq(branch.log.iter()));

    let text = write_scenario(&branch, 0, Cursor::at_end(&branch), "clock").unwrap();
    let (again, _) = play(&toy(), &text, Overrides::default());
    assert!(again.log.iter().eq(branch.log.iter()));
}

#[test]
fn an_event_in_any_of_the_steps_fails_where_it_is_sent() {
    let script = r#"Until(3), Tap("Hit"), Until(9), ExpectNoEventIn(5, 9, "Hit"), ExpectNoEventIn(1, 9, "Hit")"#;
    let (_, _, outcome) = scripted(toy(), "60", script);
    assert_eq!(outcome.expectations_met, 1);
    assert_eq!(outcome.failures, ["step 4: expected no Hit, but it sent Hit (delivered)"]);
}

#[test]
fn proposed_expectations_are_met_from_any_cursor_even_inside_a_frame() {
    let (_, branch, _) =
        scripted(toy(), "20", r#"Until(3), Tap("Hit"), Until(9), Tap("Fuse"), Until(15)"#);
    let (_, ghost, _) = scripted(toy(), "20", r#"Until(12), Tap("Trap"), Until(15)"#);
    for step in 0..=15 {
        let cursor = Cursor::on_step(&branch.lanes, step);
        let mut expectations = Expectation::near(&branch, Some(&ghost), cursor);
        let texts: Vec<String> = expectations.iter().map(ToString::to_string).collect();
        assert_eq!(texts, ["Step 4 sends Hit", "Step 10 sends Fuse", "Steps 0 to 15 send no Trap"]);
        let values = [
            ("x * -123.4", Value::F64(step as f64 * -123.4)),
            ("step", Value::Int(step.into())),
            ("hits>0", Value::Bool(step >= 4)),
        ];
        expectations
            .extend(values.iter().map(|(text, value)| Expectation::of_value(text, value).unwrap()));
        expectations.push(Expectation::Hash);
        let text = write_expecting(&branch, 0, cursor, "chosen", &expectations, TestConfig::Copied)
            .unwrap();
        let (_, outcome) = play(&toy(), &text, Overrides::default());
        assert_eq!(outcome.expectations_met, 7, "{outcome:?}\n{text}");
    }
}

#[test]
fn scores_are_proposed_but_not_constants_or_the_members_of_lists() {
    #[derive(Default, serde::Serialize)]
    struct Globals {
        #[serde(rename = "MAX_LIVES")]
        max_lives: u8,
        foes: [Counts; 1],
        game: Counts,
        lives: u8,
    }
    #[derive(Default, serde::Serialize)]
    struct Counts {
        high_score: u8,
        score_x: u8,
    }
    let state = tickscope_format::tree::tree_of(&Globals::default()).unwrap();
    let conditions = ["lives == 0", "game.high_score == 0"];
    assert_eq!(
        Expectation::of_scores(&state),
        conditions.map(|it| Expectation::Condition(it.into()))
    );
}
