//! `pace`, and the clocks and captures of `run`.

use serde_json::Value;

use crate::support::{Scratch, real_data};

fn counts(row: &Value) -> [u64; 3] {
    ["frames", "steps", "dropped_steps"].map(|key| row[key].as_u64().unwrap())
}

#[test]
fn there_is_a_row_for_each_schedule_in_order_and_a_capture_plays_once() {
    let scratch = Scratch::new();
    scratch.write("stall.txt", "20\n200\n30\n");
    let answer = scratch.json("pace platformer --steps 120 --frames 144 stall.txt --frames 30");
    let rows = answer["schedules"].as_array().unwrap();
    assert_eq!(
        rows.iter().map(counts).collect::<Vec<_>>(),
        [[288, 120, 0], [3, 7, 8], [60, 120, 0]]
    );
    assert_eq!([&rows[1]["seconds"], &rows[1]["longest_ms"]], [0.25, 200.0]);
}

#[test]
fn a_press_that_overtakes_another_is_reported_and_is_no_failure() {
    let scratch = Scratch::new();
    let taps = r#"Tap("Jump"), Frames(1), Tap("Jump"), Frames(1), Tap("Dash")"#;
    scratch.write("taps.ron", format!("(script: [Until(6), {taps}, Until(20)])"));
    let answer = scratch.json("pace taps.ron --frames 60 20");
    assert_eq!([0, 1].map(|row| &answer["schedules"][row]["presses"]["overtaking"]), [0, 1]);

    let text = |command| String::from_utf8(scratch.exits(0, command).stdout).unwrap();
    assert!(text("pace taps.ron --frames 60").contains("every press kept its order"));
    let both = text("pace taps.ron --frames 60 20");
    let said = "Under 20 Hz, a press of Dash (step 7) overtook an earlier press of Jump (step 8).";
    assert!(both.contains(said) && !both.contains("kept its order"), "{both}");
}

#[test]
fn the_clock_is_set_by_flags() {
    let scratch = Scratch::new();
    scratch.write("stall.txt", "20\n200\n35\n");
    for (flags, expected) in [
        ("--cap none", [3, 15, 0]),
        ("--backlog", [3, 9, 0]),
        ("--clock float --cap 2", [3, 5, 10]),
        ("--clock loop", [3, 10, 0]),
    ] {
        let answer = scratch.json(&format!("pace racer --frames stall.txt {flags}"));
        assert_eq!(counts(&answer["schedules"][0]), expected, "{flags}");
    }
}

#[test]
fn run_repeats_a_capture_and_its_recording_can_be_paced() {
    let scratch = Scratch::new();
    scratch.write("slow.txt", "50\n100\n");
    assert_eq!(
        counts(&scratch.json("run racer --frames slow.txt --steps 14 --out a.tick")),
        [4, 14, 4]
    );
    let row = &scratch.json("pace a.tick --frames slow.txt")["schedules"][0];
    assert_eq!(row["outcome_differs"], false);
}

#[test]
fn bad_schedules_and_clocks_are_refused() {
    let scratch = Scratch::new();
    scratch.write("laps.csv", "speed,gear\n1,2\n5,3\n");
    scratch.fails(2, "pace racer --frames 0", &["not a frame rate"]);
    scratch.fails(2, "pace racer --frames gone.csv", &["gone.csv", "no such file"]);
    scratch.fails(2, "pace racer --frames laps.csv", &["laps.csv", "no frame times"]);
    scratch.fails(2, "pace racer --frames 60 --cap 0", &["--cap"]);
    scratch.fails(2, "pace racer --frames 60 --steps 1000000000000", &["10 million"]);
}

#[test]
#[ignore = "needs TICKSCOPE_REAL_DATA"]
fn real_captures_give_the_expected_figures() {
    let (scratch, folder) = (Scratch::new(), real_data());
    let expected = std::fs::read(folder.join("expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    for case in expected["frames"].as_array().unwrap() {
        scratch
            .write("it.csv", std::fs::read(folder.join(case["file"].as_str().unwrap())).unwrap());
        let row = &scratch.json("pace platformer --frames it.csv")["schedules"][0];
        assert_eq!((counts(row), &row["process"]), (counts(case), &case["process"]), "{case}");
        for key in ["seconds", "longest_ms"] {
            assert!(
                (row[key].as_f64().unwrap() - case[key].as_f64().unwrap()).abs() < 1e-3,
                "{case}"
            );
        }
    }
}
