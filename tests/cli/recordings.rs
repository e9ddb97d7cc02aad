//! `sims`, `run` and `show`.

use std::process::Stdio;

use crate::support::Scratch;

#[test]
fn sims_lists_the_samples() {
    let sims = Scratch::new().json("sims");
    let names: Vec<_> = sims["sims"].as_array().unwrap().iter().map(|sim| &sim["name"]).collect();
    assert_eq!(names[..2], ["platformer", "racer"]);
}

#[test]
fn run_and_show_give_one_hash() {
    let scratch = Scratch::new();
    for sim in ["platformer", "racer"] {
        let ran = scratch.json(&format!("run {sim} --steps 1200 --out run.tick"));
        let shown = scratch.json("show run.tick");
        assert_eq!([&ran["steps"], &ran["frames"], &shown["steps"], &shown["step"]], [1200; 4]);
        assert_eq!((&shown["sim"], &shown["hash"]), (&sim.into(), &ran["hash"]));
        assert!(shown["state"].is_object());
        assert_ne!(scratch.json("show run.tick --step 1199")["hash"], ran["hash"]);
        assert!(scratch.text("show run.tick").contains(ran["hash"].as_str().unwrap()));
    }
}

#[test]
fn a_short_run_is_the_start_of_a_long_one() {
    let scratch = Scratch::new();
    scratch.json("run racer --seed 5 --frames 47 --steps 20000 --out long.tick");
    // At 47 frames a second, steps 4, 8 and 13 each share a frame with the step after.
    for steps in [0, 1, 4, 5, 8, 13, 2047, 2048, 2049, 12345, 20000] {
        let short = scratch.json(&format!("run racer --seed 5 --frames 47 --steps {steps}"));
        assert_eq!(short["steps"], steps);
        assert_eq!(short["hash"], scratch.json(&format!("show long.tick --step {steps}"))["hash"]);
    }
}

#[test]
fn the_defaults_are_seed_0_and_3600_frames_of_one_step() {
    let scratch = Scratch::new();
    let ran = scratch.json("run racer");
    assert_eq!([&ran["steps"], &ran["frames"], &ran["dropped_steps"]], [3600, 3600, 0]);
    assert_eq!(ran["hash"], scratch.json("run racer --seed 0 --frames 60")["hash"]);
    assert_ne!(ran["hash"], scratch.json("run racer --seed 1")["hash"]);
}

#[test]
fn slow_frames_drop_the_steps_over_the_cap() {
    let ran = Scratch::new().json("run platformer --frames 10 --steps 40");
    assert_eq!([&ran["frames"], &ran["dropped_steps"]], [10, 20]);
}

#[test]
fn set_and_config_change_the_same_value_and_a_recording_keeps_it() {
    let scratch = Scratch::new();
    let config = include_str!("../../sample_sims/platformer/config.ron");
    let edited = config.replace("height: 2.6", "height: 3.5").replace('\n', "\r\n");
    scratch.write("high.ron", format!("\u{feff}{edited}"));
    let from_file = scratch.json("run platformer --steps 300 --config high.ron --out high.tick");
    let from_flag = scratch.json("run platformer --steps 300 --set jump.height=3.5");
    assert_eq!(from_file["hash"], from_flag["hash"]);
    assert_ne!(from_file["hash"], scratch.json("run platformer --steps 300")["hash"]);

    std::fs::remove_file(scratch.path("high.ron")).unwrap();
    assert_eq!(scratch.json("show high.tick")["hash"], from_file["hash"]);
}

#[test]
fn a_config_and_a_scenario_may_be_utf16() {
    let scratch = Scratch::new();
    let config = include_str!("../../sample_sims/platformer/config.ron").replace("2.6", "3.5");
    let scenario = r#"(script: [Until(4), Tap("Jump"), Until(30)])"#;
    let arguments = "run platformer --config config.ron --scenario jump.ron";
    let hash_with = |encode: fn(&str) -> Vec<u8>| {
        scratch.write("config.ron", encode(&config));
        scratch.write("jump.ron", encode(scenario));
        scratch.json(arguments)["hash"].clone()
    };
    assert_eq!(
        hash_with(|text| format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()),
        hash_with(|text| text.into())
    );
}

#[test]
fn diagnostics_are_printed_only_when_rust_log_asks() {
    let scratch = Scratch::new();
    let mut command = scratch.command("run racer --steps 1 --out run.tick");
    assert_eq!(command.env_remove("RUST_LOG").output().unwrap().stderr, b"");
    let stderr = command.env("RUST_LOG", "tickscope=debug").output().unwrap().stderr;
    assert!(String::from_utf8(stderr).unwrap().contains("saved \"run.tick\""));
}

#[test]
fn a_scenario_that_fails_exits_1_and_says_which_expectation() {
    let scratch = Scratch::new();
    let script = |step| {
        format!(r#"(script: [Until(4), Tap("Jump"), Until(9), ExpectEvent({step}, "Jumped")])"#)
    };
    scratch.write("good.ron", script(5));
    scratch.write("bad.ron", script(6));
    assert_eq!(scratch.json("run platformer --scenario good.ron")["steps"], 9);
    assert_eq!(scratch.json("run platformer --scenario good.ron --steps 30")["steps"], 30);
    scratch.fails(
        1,
        "run platformer --scenario bad.ron",
        &["step 6: expected Jumped, but it sent nothing"],
    );
}

#[test]
fn a_recording_that_is_cut_opens_with_a_warning() {
    let scratch = Scratch::new();
    scratch.json("run racer --steps 4000 --out whole.tick");
    let whole = scratch.read("whole.tick");
    scratch.write("cut.tick", &whole[..whole.len() * 3 / 4]);
    scratch.fails(0, "show cut.tick", &["warning: cut.tick", "cut short"]);
    let shown = scratch.json("show cut.tick");
    let steps = shown["steps"].as_u64().unwrap();
    assert!((2600..3200).contains(&steps), "{steps}");
    assert_eq!(shown["hash"], scratch.json(&format!("show whole.tick --step {steps}"))["hash"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = scratch.command("sims").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn one_step_of_a_large_file_is_read_by_itself() {
    let scratch = Scratch::new();
    scratch.json("run racer --steps 30000 --out long.tick");
    let show = |file: &str, step: u64| {
        let output = scratch.exits(0, &format!("show {file} --step {step} --json"));
        let shown: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        (shown, String::from_utf8(output.stderr).unwrap())
    };
    let lap = scratch.json("find long.tick event(\"Lap\")")["matches"][2]["from"].as_u64().unwrap();
    for step in [0, 700, lap, 30_000] {
        // An expression is checked against the whole run.
        let mut whole = scratch.json(&format!("show long.tick --step {step} --eval step"));
        whole["values"] = serde_json::json!([]);
        let (shown, note) = show("long.tick", step);
        assert_eq!(shown, whole);
        assert!(note.contains("damage elsewhere would not show"), "{note}");
    }
    scratch.fails(2, "show long.tick --step 30001", &["the last is 30000"]);

    let mut bytes = scratch.read("long.tick");
    let third = bytes.len() / 3;
    bytes[third..2 * third].fill(0);
    scratch.write("damaged.tick", bytes);
    assert_eq!(show("damaged.tick", 29_000).0, show("long.tick", 29_000).0);
    let inside = scratch.exits(2, "show damaged.tick --step 15000");
    assert!(String::from_utf8_lossy(&inside.stderr).contains("does not match its checksum"));
}

#[test]
fn expectations_that_a_short_run_does_not_reach_are_counted() {
    let scratch = Scratch::new();
    scratch.write(
        "s.ron",
        r#"(script: [Until(3), Expect("step == 3"), Until(9), Expect("step == 0")])"#,
    );
    let command = "run platformer --scenario s.ron --steps 5";
    assert!(scratch.text(command).contains("1 of 2 expectations met, 1 not reached"));
    assert_eq!(scratch.json(command)["expectations_unreached"], 1);
}
