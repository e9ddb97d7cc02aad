//! Games in processes of their own, on the worker in C and on broken copies of it.

use std::{fs, os::unix::fs::symlink, process::Stdio, thread::sleep, time::Duration};

use serde_json::json;
use tickscope_fixtures::worker_with;

use crate::support::Scratch;

/// The ground ends at step 32, and the jump comes two steps too late.
const MISSED: &str =
    r#"(script: [Press("Right"), Until(33), Tap("Space"), Until(60), Expect("lives == 3")])"#;
const IN_STEP: &str = "int was_above";
const INCLUDES: (&str, &str) = ("#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>");

/// A folder with `./hopper`, `missed.ron` and its recording `missed.tick`.
pub fn with_game(replacements: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    install(&scratch, replacements);
    scratch.write("missed.ron", MISSED);
    scratch.exits(1, "run ./hopper --scenario missed.ron --out missed.tick");
    scratch
}

pub fn install(scratch: &Scratch, replacements: &[(&str, &str)]) {
    _ = fs::remove_file(scratch.path("hopper"));
    symlink(worker_with(&[&[INCLUDES], replacements].concat()), scratch.path("hopper")).unwrap();
}

/// The game runs `code` in its step at x = 20, which is step 12.
fn in_step_12(code: &str) -> String {
    format!("if (player.x == 19) {{ {code} }} {IN_STEP}")
}

#[test]
fn a_missed_jump_is_explained_fixed_and_kept_as_a_test() {
    let scratch = with_game(&[]);
    assert_eq!(scratch.json("verify missed.tick --game hopper")["steps_checked"], 60);
    let why = scratch.json("why missed.tick --game hopper --press Space@34");
    assert_eq!((&why["works"], &why["want"]), (&json!(false), &json!(r#"event("Jumped")"#)));
    assert_eq!(why["config"], json!([{ "path": "COYOTE_STEPS", "value": 2 }]));
    assert!(why["timing"].as_array().unwrap().iter().any(|it| it["to"] == 32), "{why}");
    scratch.exits(0, "run ./hopper --scenario missed.ron --set COYOTE_STEPS=2");

    install(&scratch, &[(r#""COYOTE_STEPS=", 0"#, r#""COYOTE_STEPS=", 2"#)]);
    scratch.exits(0, "run ./hopper --scenario missed.ron");
    assert_eq!(scratch.json("replay missed.tick --game hopper")["divergence"]["step"], 34);
    let verified = String::from_utf8(scratch.exits(1, "verify missed.tick --game hopper").stdout);
    assert!(verified.unwrap().contains("Step 34 does not replay as it was recorded"));
    scratch.fails(1, "why missed.tick --game hopper --press Space@34", &["no longer replays"]);
}

#[test]
fn a_key_with_no_event_of_its_own_gets_a_goal_from_what_it_does() {
    let why = with_game(&[]).json("why missed.tick --game hopper --press Right@1");
    assert_eq!((&why["works"], &why["want"]), (&json!(true), &json!("player.x > prev(player.x)")));
}

#[test]
fn a_recording_is_read_without_its_game_and_never_starts_one() {
    let scratch = with_game(&[]);
    assert_eq!(scratch.json("show missed.tick --step 12")["state"]["player"]["x"], 20);
    assert!(scratch.text("find missed.tick event(\"Fell\")").contains("43"));
    scratch.exits(0, "pack missed.tick --from 10 --to 20 --out part.tick");
    assert_eq!(scratch.json("show part.tick")["state"]["player"]["x"], 28);
    for command in ["verify missed.tick", "replay missed.tick", "why missed.tick --press Space@34"]
    {
        scratch.fails(2, command, &["hopper is a program of its own: name it with --game"]);
    }
}

#[test]
fn a_level_is_stored_once() {
    // Its tiles do not compress, and are others from x = 20 on.
    let level = r#"{"); srand(player.x > 19 ? 2 : 1); printf("\"level\":[0");
        for (int i = 0; i < 2000; i++) printf(",[\"t%d\",%d,%d]", i % 7, rand(), i);
        printf("],\"lives\":%d,"#;
    let size = |scratch: &Scratch, steps: u32| {
        let script =
            format!(r#"(script: [Press("Right"), Until(15), Release("Right"), Until({steps})])"#);
        scratch.write("walk.ron", script);
        scratch.exits(0, "run ./hopper --scenario walk.ron --out walk.tick");
        scratch.read("walk.tick").len() as i64
    };
    let (bare, large) = (Scratch::new(), Scratch::new());
    install(&bare, &[]);
    install(&large, &[(r#"{\"lives\":%d,"#, level)]);
    let [short, long] = [400, 800].map(|steps| size(&large, steps) - size(&bare, steps));
    assert!(short > 16_000 && long - short < 1000, "{short} bytes, and then {long}");

    let level_at =
        |step: u32| large.json(&format!("show walk.tick --step {step}"))["state"]["level"].clone();
    assert!(
        level_at(0) == level_at(11)
            && level_at(11) != level_at(12)
            && level_at(12) == level_at(800)
    );
    assert_eq!(level_at(800)[2000][2], 1999);
    large.exits(0, "verify walk.tick --game hopper");
    large.exits(0, "pack walk.tick --from 700 --out part.tick");
    assert_eq!(large.json("show part.tick")["state"]["level"], level_at(800));
}

#[test]
fn an_error_is_hunted_shrunk_and_kept() {
    let scratch = with_game(&[("lives = 3", "lives = 0")]);
    scratch.fails(1, "hunt ./hopper --out hunted.ron", &["OutOfLives at worker.c"]);
    let shrunk = scratch.json("shrink missed.tick --game hopper --out short.ron");
    assert_eq!((&shrunk["presses_before"], &shrunk["presses"]), (&json!(2), &json!(1)));
    scratch.fails(1, "run ./hopper --scenario short.ron", &["step 43: OutOfLives at worker.c"]);
    scratch.fails(2, "show short.ron", &["name it with --game"]);
}

#[test]
fn values_and_input_with_no_lane_reach_the_game() {
    let scratch = with_game(&[(
        "if (!strcmp(word + 1,",
        r#"lives += !strcmp(word, "text=1UP"); if (!strcmp(word + 1,"#,
    )]);
    scratch.write("edits.ron", r#"(script: [Set("player.x", "70"), Input("text=1UP"), Until(2), Expect("player.x == 70 && lives == 4")])"#);
    scratch.exits(0, "run ./hopper --scenario edits.ron --out edits.tick");
    scratch.exits(0, "verify edits.tick --game hopper");
    scratch.write("refused.ron", r#"(script: [Set("player.y", "1"), Until(2)])"#);
    scratch.fails(2, "run ./hopper --scenario refused.ron", &["item 1", "only lives and player.x"]);
}

#[test]
fn a_worker_that_misbehaves_is_reported_and_the_run_is_kept() {
    for (code, words) in [
        (r#"puts("last words"); fflush(stdout); abort();"#, "process ended (signal: 6 (SIGABRT)"),
        ("exit(3);", "process ended (exit status: 3)"),
        (
            r#"puts("@tickscope oops");"#,
            "broke the protocol: it sent an answer that is no JSON object: oops",
        ),
        (r#"for (;;) printf("%01000d\n", 0);"#, "over 16 MiB of output, and no answer"),
        (r#"puts("@tickscope {\"saves\":[\"../../x\"]}");"#, "is not a plain relative path"),
        ("for (;;) sleep(1);", "the game hangs: it gave no answer in 10 s"),
    ] {
        let scratch = Scratch::new();
        install(&scratch, &[(IN_STEP, &in_step_12(code))]);
        scratch.write("missed.ron", MISSED);
        scratch.fails(
            1,
            "run ./hopper --scenario missed.ron --out kept.tick",
            &["step 12: ", words],
        );
        assert_eq!(scratch.json("show kept.tick")["state"]["player"]["x"], 19, "{code}");
    }
}

#[test]
fn a_game_that_does_not_start_says_why_in_its_own_words() {
    let scratch = Scratch::new();
    install(
        &scratch,
        &[("configure(getenv", r#"fputs("no level 1\n", stderr); return 4; configure(getenv"#)],
    );
    scratch.fails(
        2,
        "run ./hopper",
        &["hopper: the game's process ended (exit status: 4)\n  | no level 1"],
    );
    scratch.write("game.py", "");
    scratch.fails(
        2,
        "run game.py --runtime no-such-python",
        &["cannot start no-such-python", "--runtime"],
    );
    scratch.fails(2, "verify a.tick --game absent.py", &["absent.py: No such file"]);
    scratch.fails(2, "run racer --runtime python3", &["--runtime needs a game"]);
}

#[test]
fn a_field_that_drifts_is_named_and_can_be_ignored() {
    let scratch = with_game(&[
        (r#"{\"lives\":%d,"#, r#"{\"stamp\":%d,\"lives\":%d,"#),
        ("lives, player.x, player.y", "player.x > 19 ? getpid() : 0, lives, player.x, player.y"),
    ]);
    let report =
        String::from_utf8(scratch.exits(1, "verify missed.tick --game hopper").stdout).unwrap();
    for words in ["Step 12 is not deterministic", "likely cause is a clock", "stamp"] {
        assert!(report.contains(words), "{report}");
    }
    scratch.fails(1, "why missed.tick --game hopper --press Space@34", &["no longer replays"]);
    scratch.exits(0, "verify missed.tick --game hopper --ignore stamp");
    scratch.exits(0, "replay missed.tick --game hopper --ignore stamp --out ignoring.tick");
    assert_eq!(scratch.json("why ignoring.tick --game hopper --press Space@34")["works"], false);

    // As the window remembers it.
    let game = scratch.path("hopper").canonicalize().unwrap();
    fs::create_dir_all(scratch.path("data/tickscope")).unwrap();
    scratch.write("data/tickscope/ignored-fields.ron", format!(r#"{{{game:?}: ["stamp"]}}"#));
    if cfg!(target_os = "linux") {
        scratch.exits(0, "verify missed.tick --game hopper");
        scratch.exits(0, "why missed.tick --game hopper --press Space@34");
    }
}

#[test]
fn a_file_never_gives_a_game_its_arguments() {
    let scratch = with_game(&[(
        "main(void) {",
        "main(int count, char **words) { if (count > 1) lives = atoi(words[1]);",
    )]);
    scratch.exits(0, "run ./hopper --steps 5 --out nine.tick -- 9");
    assert_eq!(scratch.json("show nine.tick")["state"]["lives"], 9);
    scratch.exits(0, "verify nine.tick --game hopper -- 9");
    scratch.fails(2, "verify nine.tick --game hopper", &["recorded with arguments: add `-- 9`"]);
    scratch.fails(2, "verify missed.tick --game hopper -- 9", &["recorded with no arguments"]);
    // With no game, `--` only ends the flags.
    scratch.exits(0, "show -- nine.tick");
}

#[test]
fn conform_names_what_a_program_gets_wrong() {
    for (replacement, failed) in [
        (("", ""), ""),
        (("char line[4096]", "lives = getpid(); char line[4096]"), "replays"),
        (
            (
                "write_picture(path, width, height);",
                "write_picture(path, width, height); player.x++;",
            ),
            "reads change nothing",
        ),
        (("write_picture(path, width, height);", "write_picture(path, width, 1);"), "picture"),
        (("return 0;\n}", "for (;;) sleep(1);\n}"), "exits when its input ends"),
        ((r#"[\"set\","#, r#"[\"fork\",\"set\","#), "fork"),
        (("@tickscope {\\\"name", "@tickscope \\\"name"), "starts"),
    ] {
        let scratch = Scratch::new();
        install(&scratch, &[replacement]);
        let output = scratch.exits((!failed.is_empty()).into(), "conform hopper --json");
        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let mut failures =
            answer["checks"].as_array().unwrap().iter().filter(|it| it["ok"] == false);
        assert!(failed.is_empty() || failures.any(|it| it["name"] == failed), "{answer}");
        assert_eq!(answer["ok"], failed.is_empty());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hung_worker_and_its_files_do_not_outlive_a_kill() {
    let scratch = Scratch::new();
    let code = r#"FILE *f = fopen(getenv("PID_FILE"), "w"); fprintf(f, "%d", getpid()); fclose(f); for (;;) sleep(1);"#;
    install(&scratch, &[(IN_STEP, &in_step_12(code))]);
    scratch.write("missed.ron", MISSED);
    fs::create_dir(scratch.path("tmp")).unwrap();
    let mut command = scratch.command("run ./hopper --scenario missed.ron");
    command.env("PID_FILE", scratch.path("pid")).env("TMPDIR", scratch.path("tmp"));
    let mut tickscope = command.stderr(Stdio::null()).spawn().unwrap();
    let soon = |is_so: &dyn Fn() -> bool| {
        (0..3000).any(|_| is_so() || (sleep(Duration::from_millis(10)), false).1)
    };
    let pid = || fs::read_to_string(scratch.path("pid")).unwrap_or_default();
    assert!(soon(&|| !pid().is_empty()));
    // A zombie has no command line.
    let is_running = || fs::read(format!("/proc/{}/cmdline", pid())).is_ok_and(|it| !it.is_empty());
    assert!(is_running());
    tickscope.kill().and_then(|()| tickscope.wait()).unwrap();
    assert!(soon(&|| !is_running()));
    assert_eq!(fs::read_dir(scratch.path("tmp")).unwrap().count(), 0);
}
