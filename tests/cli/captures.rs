//! Logs, captures and packed runs, which open without a game.

use serde_json::json;

use crate::support::Scratch;

/// A cart from step 3 to step 100. `glitch` is a step at which its load is wrong.
fn cart_log(speed: f64, glitch: u64) -> String {
    let line = |step: u64| {
        let cart = json!({ "metres": speed * step as f64, "load": 5 + u64::from(step == glitch) });
        format!("{}\n", json!({ "tick": step, "cart": cart, "id": u64::MAX }))
    };
    (3..=100).map(line).collect()
}

#[test]
fn every_command_that_reads_works_on_a_log_and_on_its_pack() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", cart_log(0.5, 0));
    scratch.write("glitch.log", cart_log(0.5, 41));
    scratch.write("slow.jsonl", cart_log(0.25, 0));
    let packed = scratch.json("pack a.jsonl --out a.tick");
    assert_eq!(
        packed,
        json!({ "out": "a.tick", "steps": 100, "bytes": scratch.read("a.tick").len(), "complete": true, "replaced": 0 })
    );

    for file in ["a.jsonl", "a.tick"] {
        let state = &scratch.json(&format!("show {file} --step 41"))["state"];
        assert_eq!((&state["cart"]["metres"], &state["id"]), (&json!(20.5), &json!(u64::MAX)));
        scratch.fails(2, &format!("show {file} --step 2"), &["no step 2; the first is 3"]);
        let found = scratch.json(&format!("find {file} !(cart.metres>2)"));
        assert_eq!(found["matches"], json!([{ "from": 3, "to": 4 }]));

        let diff = scratch.exits(1, &format!("diff {file} glitch.log"));
        let diff = String::from_utf8(diff.stdout).unwrap();
        assert!(diff.contains("step 41") && diff.contains("cart.load"), "{diff}");

        assert_eq!(scratch.json(&format!("export {file} --out a.csv"))["rows"], 98);
        let table = String::from_utf8(scratch.read("a.csv")).unwrap();
        let lines: Vec<_> = table.lines().collect();
        assert!(
            lines.len() == 99 && lines[0].ends_with("id,tick,cart.load,cart.metres"),
            "{table}"
        );
        assert!(lines[1].starts_with("3,") && lines[1].ends_with(",18446744073709551615,3,5,1.5"));

        let compared =
            format!("compare {file} slow.jsonl --distance cart.metres --at 20 --origin absolute");
        assert!(scratch.text(&compared).contains("0.667"));
        scratch.fails(2, &format!("verify {file}"), &["a captured run"]);
    }
}

#[test]
fn a_packed_slice_keeps_its_step_numbers_and_still_replays() {
    let scratch = Scratch::new();
    scratch.text("run swarm --steps 200 --out whole.tick");
    assert_eq!(scratch.json("pack whole.tick --out slice.tick --from 150 --to 170")["steps"], 170);
    scratch.text("verify slice.tick");
    let [whole, slice] =
        ["whole", "slice"].map(|it| scratch.json(&format!("show {it}.tick --step 160")));
    assert_eq!((&slice["state"], &slice["steps"]), (&whole["state"], &json!(170)));

    scratch.fails(2, "pack whole.tick --out x.tick --to 201", &["there is no step 201"]);
    scratch.fails(2, "pack whole.tick --out x.tick --from 9 --to 8", &["comes after"]);
    scratch.fails(2, "pack whole.tick --out whole.tick", &["whole.tick"]);
}

#[test]
fn an_hour_of_the_racer_with_its_states_is_on_course_for_12_mb() {
    let scratch = Scratch::new();
    scratch.text("run racer --steps 7200 --out two-minutes.tick");
    assert!(scratch.read("two-minutes.tick").len() * 30 < 12_000_000);
}

#[test]
#[cfg(unix)]
fn a_deep_state_does_not_depend_on_the_stack_of_the_main_thread() {
    let scratch = Scratch::new();
    scratch.write("deep.jsonl", format!("{}7{}\n", r#"{"a":"#.repeat(250), "}".repeat(250)));
    let mut shell = std::process::Command::new("sh");
    let script = r#"ulimit -c 0; ulimit -s 384; exec "$0" show deep.jsonl"#;
    shell.args(["-c", script, env!("CARGO_BIN_EXE_tickscope")]).current_dir(scratch.path(""));
    let shown = shell.output().unwrap();
    assert!(shown.status.success() && shown.stdout.contains(&b'7'), "{shown:?}");
}

/// With no display, the window's errors still say how far it got.
#[test]
fn a_dash_reads_a_log_from_standard_input() {
    let scratch = Scratch::new();
    let cases = [
        ("starting\n{\"x\": 1}\n{\"x\": 2}\n{\"x\": 3}", "there is no step 9; the last is 2"),
        ("no steps here\n", "standard input: no line is a step"),
        ("{\"tickscope\": 7}\n", "standard input: line 1: the log has version 7"),
    ];
    for (log, error) in cases {
        scratch.write("log", log);
        let input = std::fs::File::open(scratch.path("log")).unwrap();
        let output = scratch.command("- --step 9").stdin(input).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(error), "{said}");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "writes 300 MB"]
fn a_capture_that_is_larger_than_memory_opens() {
    const MEMORY_BYTES: u64 = 128 << 20;
    #[derive(serde::Serialize)]
    struct State {
        number: u64,
        noise: String,
    }
    let (scratch, mut seed) = (Scratch::new(), 1_u64);
    let mut letter = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(b'0' + (seed >> 58) as u8)
    };
    // Each step has another part of this text, too long for DEFLATE to see the rest again.
    let text: String = std::iter::repeat_with(&mut letter).take(300_000).collect();
    let mut capture = tickscope::Capture::create(scratch.path("large.tick"), "noise", 60);
    for number in 0..2000 {
        capture.step(&State { number, noise: text[number as usize * 50..][..200_000].into() });
    }
    capture.finish().unwrap();
    assert!(scratch.path("large.tick").metadata().unwrap().len() > 2 * MEMORY_BYTES);

    let limited = |arguments: &str| -> serde_json::Value {
        let script = format!(
            r#"ulimit -c 0; ulimit -d {}; exec "$0" {arguments} --json"#,
            MEMORY_BYTES >> 10
        );
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_tickscope")]).current_dir(scratch.path(""));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    };
    assert_eq!(limited("show large.tick")["state"]["noise"], text[1999 * 50..][..200_000]);
    assert_eq!(limited("show large.tick --step 1234")["state"]["number"], 1234);
    let found = limited("find large.tick number==1500");
    assert_eq!(found["matches"], json!([{ "from": 1500, "to": 1500 }]));
    assert_eq!(limited("pack large.tick --out copy.tick --from 10")["steps"], 1999);
}
