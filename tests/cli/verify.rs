//! `verify` and `diff`.

use serde_json::{Value, json};

use crate::support::Scratch;

fn failed(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_slice(&scratch.exits(1, &format!("{arguments} --json")).stdout).unwrap()
}

#[test]
fn each_fault_of_the_swarm_is_caught_in_one_step_and_none_without() {
    let scratch = Scratch::new();
    for seed in 0..4 {
        let run = format!("run swarm --seed {seed} --set bodies=100 --out a.tick");
        for fault in ["HashOrder", "HiddenState", "WallClock"] {
            scratch.text(&format!("{run} --steps 1 --set fault={fault}"));
            let answer = failed(&scratch, "verify a.tick");
            let field = &answer["divergence"]["fields"][0];
            assert_eq!((&answer["ok"], &answer["divergence"]["step"]), (&json!(false), &json!(1)));
            assert!(field["path"].is_string() && field["a"] != field["b"], "{fault}: {field}");
        }
        scratch.text(&format!("{run} --steps 50"));
        let answer = scratch.json("verify a.tick");
        assert_eq!((&answer["ok"], &answer["divergence"]), (&json!(true), &Value::Null));
    }
}

#[test]
fn one_bad_file_fails_several() {
    let scratch = Scratch::new();
    scratch.text("run racer --steps 50 --out good.tick");
    scratch.text("run swarm --steps 5 --set fault=WallClock --out bad.tick");
    let files = &failed(&scratch, "verify good.tick bad.tick")["files"];
    assert_eq!([&files[0]["ok"], &files[1]["ok"]], [true, false]);
    scratch.fails(2, "verify good.tick gone.tick", &["gone.tick"]);
    scratch.fails(2, "diff good.tick bad.tick", &["bad.tick", "swarm", "racer"]);
}

#[test]
fn a_diff_says_what_differed_first() {
    let scratch = Scratch::new();
    scratch.text("run swarm --steps 20 --out a.tick");
    for (flags, first, step) in
        [("--seed 1", "seed", 0), ("--set steering.wander=9.0", "config", 1)]
    {
        scratch.text(&format!("run swarm --steps 20 {flags} --out b.tick"));
        let answer = failed(&scratch, "diff a.tick b.tick");
        assert_eq!(answer["first_difference"], first);
        assert_eq!(answer["divergence"]["step"], step);
    }
    scratch.text("run swarm --steps 9 --out short.tick");
    assert_eq!(scratch.json("diff a.tick short.tick")["ok"], true);
}

#[test]
fn a_cut_or_damaged_file_fails_and_the_answer_says_how_much_was_checked() {
    let scratch = Scratch::new();
    scratch.text("run racer --steps 1000 --out whole.tick");
    for command in ["verify whole.tick", "diff whole.tick whole.tick"] {
        let answer = scratch.json(command);
        assert_eq!((&answer["complete"], &answer["steps_checked"]), (&json!(true), &json!(1000)));
    }

    let whole = scratch.read("whole.tick");
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    for (bytes, cause) in [
        (&whole[..3000], "cut short"),
        (&whole[..whole.len() - 1], "cut short"),
        (&damaged, "damaged"),
    ] {
        scratch.write("bad.tick", bytes);
        let readable = &scratch.json("show bad.tick")["steps"];
        for command in ["verify bad.tick", "diff bad.tick whole.tick", "diff whole.tick bad.tick"] {
            let answer = failed(&scratch, command);
            assert_eq!([&answer["ok"], &answer["complete"]], [false, false], "{command}");
            assert_eq!((&answer["steps_checked"], &answer["divergence"]), (readable, &Value::Null));
            assert!(answer.to_string().contains(cause), "{answer}");
            let text = String::from_utf8(scratch.exits(1, command).stdout).unwrap();
            assert!(text.contains("incomplete") && text.contains("the rest was not"), "{text}");
        }
    }
}

#[test]
fn replay_reports_what_another_config_changes_and_still_succeeds() {
    let scratch = Scratch::new();
    scratch.exits(0, "run platformer --steps 120 --out old.tick");
    let answer = |arguments: &str| -> serde_json::Value {
        serde_json::from_slice(&scratch.exits(0, &format!("{arguments} --json")).stdout).unwrap()
    };
    let same = answer("replay old.tick");
    assert_eq!((&same["steps"], &same["changed"]), (&120.into(), &false.into()));
    assert!(same["divergence"].is_null() && same["fields_added"] == serde_json::json!([]));

    let config = include_str!("../../sample_sims/platformer/config.ron");
    scratch.write("low.ron", config.replace("gravity: 42.0", "gravity: 40.0"));
    let changed = answer("replay old.tick --config low.ron --out new.tick");
    let diff = scratch.exits(1, "diff old.tick new.tick --json").stdout;
    let diff: serde_json::Value = serde_json::from_slice(&diff).unwrap();
    assert_eq!(changed["changed"], true);
    for key in ["step", "fields"] {
        assert_eq!(changed["divergence"][key], diff["divergence"][key]);
    }
    scratch.exits(0, "verify new.tick");
    scratch.exits(2, "replay old.tick --out old.tick");
}
