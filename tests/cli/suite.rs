//! `test`, on hosted sims and on the worker in C.

use std::fs;

use serde_json::{Value, json};

use crate::support::Scratch;

const WALKS: &str =
    r#"(sim: "platformer", script: [Press("Right"), Until(20), Expect("player.position.x > 0")])"#;
const FALLS: &str = r#"(sim: "platformer", script: [Press("Right"), Until(50), ExpectAlways(1, 50, "player.grounded")])"#;

fn results(scratch: &Scratch, code: i32, arguments: &str) -> Value {
    serde_json::from_slice(&scratch.exits(code, &format!("{arguments} --json")).stdout).unwrap()
}

fn with_tests(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("tests/deep")).unwrap();
    files.iter().for_each(|(name, text)| scratch.write(&format!("tests/{name}"), text));
    scratch
}

#[test]
fn a_failure_names_its_step_and_leaves_what_opens_it() {
    let scratch =
        with_tests(&[("walk.ron", WALKS), ("deep/a<b.ron", FALLS), ("config.ron", "(speed: 3)")]);
    scratch.exits(0, "run racer --steps 50 --out tests/lap.tick");
    let text = String::from_utf8(scratch.exits(1, "test . tests --junit all.xml").stdout).unwrap();
    for part in [
        "ok       ./tests/lap.tick",
        "FAILED   ./tests/deep/a<b.ron",
        "step 36: expected player.grounded in each of steps 1 to 50, but player.grounded is false",
        "tickscope-failures/a-b.failed.tick --step 36\n",
        "2 passed, 1 failed",
    ] {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
    assert!(scratch.read("tickscope-failures/a-b.failed.png").starts_with(b"\x89PNG"));
    assert_eq!(scratch.json("show tickscope-failures/a-b.failed.tick")["steps"], 50);
    let xml = String::from_utf8(scratch.read("all.xml")).unwrap();
    assert!(
        xml.contains(r#"tests="3" failures="1" errors="0""#) && xml.contains("a&lt;b.ron"),
        "{xml}"
    );

    // What a failure left is no test, and goes once the test passes.
    assert_eq!(results(&scratch, 1, "test .")["tests"].as_array().unwrap().len(), 3);
    scratch.write("tests/deep/a<b.ron", WALKS);
    assert_eq!(results(&scratch, 0, "test .")["passed"], 3);
    assert!(!scratch.path("tickscope-failures/a-b.failed.tick").exists());
}

#[test]
fn what_cannot_be_played_whole_never_passes() {
    let scratch = with_tests(&[]);
    scratch.fails(2, "test tests", &["tests: it has no scenario"]);
    scratch.fails(2, "test nowhere", &["nowhere: no such file"]);
    scratch.exits(0, "run racer --steps 5000 --out whole.tick");
    let whole = scratch.read("whole.tick");
    scratch.write("tests/cut.tick", &whole[..whole.len() / 2]);
    for (name, end) in [("empty", 0), ("early", 12), ("late", WALKS.len() - 20)] {
        scratch.write(&format!("tests/{name}.ron"), &WALKS[..end]);
    }
    scratch.write("tests/other.ron", WALKS.replace("platformer", "pong"));
    let found = results(&scratch, 1, "test tests --accept");
    assert_eq!((&found["passed"], &found["failed"]), (&json!(0), &json!(5)));
    assert_eq!(scratch.read("tests/cut.tick"), whole[..whole.len() / 2]);
}

#[test]
fn a_scenario_that_expects_nothing_says_so() {
    let idle = r#"(sim: "platformer", script: [Until(20)])"#;
    let scratch = with_tests(&[("walk.ron", WALKS), ("idle.ron", idle)]);
    let text = scratch.text("test tests");
    for part in ["played   tests", "only a crash can fail it", "2 passed (1 with no expectation)"] {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
    assert_eq!(results(&scratch, 0, "test tests/idle.ron")["tests"][0]["status"], "played");
}

#[cfg(unix)]
mod external {
    use super::*;
    use crate::external::{install, with_game};

    #[test]
    fn a_test_of_another_game_is_an_error_that_names_both() {
        let scratch = with_game(&[]);
        let write = |sim: &str, key: &str| {
            let script = format!(r#"Tap("{key}"), Until(5), Expect("lives == 3")"#);
            scratch.write("own.ron", format!(r#"(sim: "{sim}", script: [{script}])"#));
        };
        let error_of = |test: &str| {
            let found = &results(&scratch, 1, test)["tests"][0];
            assert_eq!(found["status"], "error");
            found["failures"][0].as_str().unwrap().to_owned()
        };
        for sim in ["pong", "platformer"] {
            write(sim, "Right");
            let error = error_of("test own.ron --game hopper");
            assert!(error.contains(&format!("for {sim}, not hopper")), "{error}");
        }
        write("Hopper 1.2", "Right");
        scratch.exits(0, "test own.ron --game hopper");
        write("hopper", "ArrowRight");
        assert!(error_of("test own.ron --game hopper").contains("did you mean `Right`?"));
    }

    const FIXED: (&str, &str) = (r#""COYOTE_STEPS=", 0"#, r#""COYOTE_STEPS=", 2"#);

    #[test]
    fn a_fix_passes_the_scenario_and_changes_the_recording() {
        let (scratch, test) = (with_game(&[]), "test missed.ron missed.tick --game hopper");
        let before = results(&scratch, 1, test);
        assert_eq!(
            before["tests"][0]["failures"],
            json!(["step 60: expected lives == 3, but lives is 2"])
        );
        assert_eq!(before["tests"][1]["ok"], true);
        scratch.exits(0, "verify tickscope-failures/missed.failed.tick --game hopper");

        install(&scratch, &[FIXED]);
        let after = results(&scratch, 1, test);
        assert_eq!(
            (&after["tests"][0]["ok"], &after["tests"][1]["step"]),
            (&json!(true), &json!(34))
        );
        assert!(after["tests"][1]["failures"].to_string().contains("player.y"), "{after}");
        assert!(
            scratch.text(&format!("{test} --accept")).contains("2 passed (1 accepted), 0 failed")
        );
        assert_eq!(results(&scratch, 0, test)["tests"][1]["status"], "passed");
        assert_eq!(scratch.json("show missed.tick")["state"]["lives"], 3);
    }

    #[test]
    fn a_field_may_be_added_but_one_that_is_gone_is_a_change() {
        let (scratch, test) = (with_game(&[]), "test missed.tick --game hopper");
        install(&scratch, &[(r#"{\"lives\":%d,"#, r#"{\"new\":1,\"lives\":%d,"#)]);
        scratch.exits(0, test);
        install(&scratch, &[(r#"{\"lives\":%d,"#, r#"{\"hearts\":%d,"#)]);
        assert!(results(&scratch, 1, test).to_string().contains("No longer in the state: lives"));
        scratch.exits(0, &format!("{test} --ignore lives"));
    }

    #[test]
    fn a_game_that_fails_or_does_not_start_never_passes() {
        let scratch = with_game(&[]);
        scratch.write("walk.ron", r#"(script: [Press("Right"), Until(60)])"#);
        install(&scratch, &[("lives = 3", "lives = 0")]);
        let found = results(&scratch, 1, "test walk.ron missed.tick --game hopper --accept");
        assert_eq!(found["failed"], 2);
        assert!(
            found["tests"][0]["failures"][0].as_str().unwrap().starts_with("step 43: OutOfLives")
        );
        assert_eq!(results(&scratch, 1, "test missed.tick")["tests"][0]["status"], "error");
        scratch.write("broken.py", "raise SystemExit(3)");
        scratch.exits(2, "test walk.ron --game broken.py");
    }
}
