//! `compare` and `export`.

use serde_json::Value;

use crate::support::{Scratch, real_data};

fn deltas(comparison: &Value) -> Vec<f64> {
    let splits = comparison["splits"].as_array().unwrap();
    assert!(!splits.is_empty());
    splits.iter().map(|split| split["delta_s"].as_f64().unwrap()).collect()
}

#[test]
fn a_recording_against_itself_or_its_export_is_level() {
    let scratch = Scratch::new();
    for sim in ["platformer", "racer"] {
        scratch.json(&format!("run {sim} --steps 4000 --out run.tick"));
        scratch.json("export run.tick --out run.csv");
        for other in ["run.tick", "run.csv"] {
            let deltas = deltas(&scratch.json(&format!("compare run.tick {other}")));
            assert!(deltas.iter().all(|&delta| delta == 0.0), "{sim} against {other}: {deltas:?}");
        }
    }
    let lap_for_lap = deltas(&scratch.json("compare run.tick run.csv --lap-a 2 --lap-b 2"));
    assert!(lap_for_lap.iter().all(|&delta| delta == 0.0), "{lap_for_lap:?}");
}

#[test]
fn what_differed_between_two_recordings_comes_before_the_result() {
    let scratch = Scratch::new();
    scratch.json("run racer --steps 300 --out a.tick");
    scratch.json(
        "run racer --steps 300 --seed 3 --set grass.grip=0.7 --set steering_ms=300 --out b.tick",
    );
    let expected = serde_json::json!([
        { "path": "steering_ms", "a": 220, "b": 300 },
        { "path": "grass.grip", "a": 0.6, "b": 0.7 },
    ]);
    assert_eq!(scratch.json("compare a.tick b.tick")["config_differences"], expected);
    let text = scratch.text("compare a.tick b.tick");
    let differs =
        "What differs from A to B: steering_ms 220 → 300; grass.grip 0.6 → 0.7; seed 0 → 3";
    assert!(text.split("\n\n").last().unwrap().starts_with(differs), "{text}");

    scratch.json("export a.tick --out a.csv");
    for pair in ["a.tick a.tick", "a.csv b.tick"] {
        let report = scratch.json(&format!("compare {pair}"));
        assert_eq!(report["config_differences"], serde_json::json!([]));
    }
}

#[test]
fn a_slower_lap_file_is_behind() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "time,distance\n0,0\n10,500\n20,1000\n");
    scratch.write("b.csv", "Time [ms];Distance [km]\n0;0\n11000;0,5\n23000;1\n");
    let comparison = scratch.json("compare a.csv b.csv --at 250 --at 1000");
    assert_eq!((deltas(&comparison), &comparison["origin"]), (vec![0.5, 3.0], &"absolute".into()));
    assert_eq!(deltas(&scratch.json("compare b.csv a.csv --at 1000")), [-3.0]);
    assert!(scratch.text("compare a.csv b.csv").contains("+3.000"));
}

#[test]
fn a_log_whose_distance_restarts_each_lap_names_the_faster_run() {
    let scratch = Scratch::new();
    for (name, per_step) in [("a.jsonl", 5), ("b.jsonl", 4)] {
        let line = |step: u32| {
            let (lap, along) = (1 + step * per_step / 100, step * per_step % 100);
            format!("{{\"lap\": {lap}, \"distance\": {along}, \"along\": {along}}}\n")
        };
        scratch.write(name, (0..=90).map(line).collect::<String>());
    }
    for flags in ["", "--distance along"] {
        // B's 360 take A 72 steps.
        let report = scratch.json(&format!("compare a.jsonl b.jsonl {flags}"));
        assert!((report["total_s"].as_f64().unwrap() - 18.0 / 60.0).abs() < 1e-9, "{report}");
        assert_eq!((&report["winner"], report["warnings"].to_string()), (&"A".into(), "[]".into()));
    }
}

/// A lap of 100 m from step `first`, with a line for every `every`th step. It waits 30 steps to go.
fn numbered_log(first: u64, every: usize, steps_a_metre: u64) -> String {
    let line = |step: u64| {
        let distance = step.saturating_sub(30) as f64 / steps_a_metre as f64;
        format!("{{\"tick\": {}, \"distance\": {distance}}}\n", first + step)
    };
    (0..=30 + 100 * steps_a_metre).step_by(every).map(line).collect()
}

#[test]
fn where_a_log_starts_counting_and_what_it_leaves_out_change_no_split() {
    let scratch = Scratch::new();
    let late = 12_000_000;
    for [a, b] in
        [[(0, 1), (0, 5)], [(late, 2), (late, 5)], [(late, 1), (0, 2)], [(late, 5), (late + 40, 1)]]
    {
        scratch.write("a.jsonl", numbered_log(a.0, a.1, 3));
        scratch.write("b.jsonl", numbered_log(b.0, b.1, 6));
        let report = scratch.json("compare a.jsonl b.jsonl --at 50 --at 100");
        let found = [deltas(&report), vec![report["total_s"].as_f64().unwrap()]].concat();
        let is_right = found.iter().zip([2.5, 5.0, 5.0]).all(|(a, b)| (a - b).abs() < 1e-5);
        assert!(is_right, "{a:?} {b:?}: {report}");
    }
}

#[test]
fn every_form_of_log_is_compared_and_a_part_says_so() {
    let scratch = Scratch::new();
    let rows = |line: fn(u32) -> String| (0..=60).map(line).collect::<String>();
    scratch.write("a.jsonl", rows(|n| format!("{{\"tick\": {n}, \"distance\": {n}}}\n")));
    let slow = rows(|n| format!("{{\"tick\": {}, \"distance\": {n}}}\n", 2 * n));
    let timed =
        format!("time [s],distance\n{}", rows(|n| format!("{},{n}\n", f64::from(n) / 30.0)));
    for (text, flags, complete) in [
        (slow.clone(), "", true),
        (slow.replacen('\n', "\n{\"tick\": 1, \"dist\n", 1), "", false),
        (
            rows(|n| format!("{{\"tick\": {}, \"distance\": {n}}}\n", 2 * n).repeat(3)),
            "--repeats rollback",
            true,
        ),
        (format!("step,distance\n{}", rows(|n| format!("{},{n}\n", 2 * n))), "", true),
        (timed.clone(), "", true),
        (timed + "2.1", "", false),
    ] {
        scratch.write("b", &text);
        for b in ["b", "-"] {
            let input = std::fs::File::open(scratch.path("b")).unwrap();
            let mut command = scratch.command(&format!("compare a.jsonl {b} {flags} --json"));
            let output = command.stdin(input).output().unwrap();
            let report: Value = serde_json::from_slice(&output.stdout).expect(&text);
            assert!((report["total_s"].as_f64().unwrap() - 1.0).abs() < 1e-6, "{report}");
            assert_eq!(report["complete"], complete, "{text}");
            assert_eq!(report["b"]["name"], if b == "-" { "standard input" } else { b });
        }
    }
    scratch.fails(2, "compare - -", &["only one"]);

    for (name, pace) in [("a.jsonl", 1), ("b.jsonl", 2)] {
        let line =
            |n: u32, id| format!("{{\"tick\": {}, \"id\": \"{id}\", \"m\": {n}}}\n", pace * n);
        scratch.write(name, (0..=60).map(|n| line(n, "car") + &line(n, "van")).collect::<String>());
    }
    assert_eq!(
        scratch.json("compare a.jsonl b.jsonl --entity id --distance car.m")["total_s"],
        1.0
    );
}

#[test]
fn by_position_two_odometers_that_drift_apart_lose_no_time() {
    let scratch = Scratch::new();
    // Both go 200 m east and 200 m north at 10 m/s. B's odometer is 5 m short at the corner.
    for (name, error) in [("a.csv", 0.0), ("b.csv", 5.0)] {
        let rows = (0..=40).map(f64::from).map(|s| {
            let distance = 10.0 * s - error * (1.0 - (s - 20.0).abs() / 20.0);
            format!("{s},{distance},{},{}\n", 10.0 * s.min(20.0), 10.0 * (s - 20.0).max(0.0))
        });
        scratch.write(name, format!("time,dist_m,x,y\n{}", rows.collect::<String>()));
    }
    let by_distance = scratch.json("compare a.csv b.csv --at 200");
    assert!(deltas(&by_distance)[0] > 0.4 && by_distance["align"] == "distance");
    assert!(by_distance["warnings"][0].as_str().unwrap().contains("--align position"));

    assert_eq!(scratch.json("compare a.csv b.csv")["align"], "position");
    let by_position = scratch.json("compare a.csv b.csv --at 200 --align position");
    assert!(deltas(&by_position)[0].abs() < 1e-3 && by_position["align"] == "position");
    let [corner] = &by_position["corners"].as_array().unwrap()[..] else { panic!("{by_position}") };
    let [from, apex, to, change_s] =
        ["from", "apex", "to", "change_s"].map(|key| corner[key].as_f64().unwrap().round());
    assert_eq!(
        (&corner["name"], [from, apex, to, change_s]),
        (&"Turn 1".into(), [0., 200., 400., 0.])
    );
    assert!(scratch.text("compare a.csv b.csv --align position").contains("Turn 1: A and B take"));
}

#[test]
#[ignore = "needs the folder named by TICKSCOPE_REAL_DATA"]
fn real_laps_by_position_show_no_loss_where_the_odometers_drift() {
    let scratch = Scratch::new();
    for side in ["a", "b"] {
        let lap = real_data().join(format!("laps/racechrono_tianma_{side}.csv"));
        std::fs::copy(lap, scratch.path(&format!("{side}.csv"))).unwrap();
    }
    assert!(deltas(&scratch.json("compare a.csv b.csv --at 600"))[0] > 0.35);
    let found = scratch.json("compare a.csv b.csv --at 600 --align position");
    assert!(deltas(&found)[0].abs() < 0.1);
    // The logger's own rows on the line are 1:16.329 and 1:15.934 apart.
    let headline = "B is 0.395 s faster. Who gains in turns 4, 6 and 7 depends on the 4.8 m offset";
    assert!(found["verdict"][0].as_str().unwrap().starts_with(headline));
    assert!((found["total_s"].as_f64().unwrap() + 0.395).abs() < 5e-4);
    assert!(found["warnings"].to_string().contains("interpolated throttle_pos from 0 to 1,746 m"));
}

#[test]
#[ignore = "needs the folder named by TICKSCOPE_REAL_DATA"]
fn real_laps_give_the_expected_splits() {
    let (scratch, folder) = (Scratch::new(), real_data());
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let pairs = expected["laps"].as_array().unwrap();
    assert_eq!(pairs.len(), 3);
    for pair in pairs {
        for side in ["a", "b"] {
            std::fs::copy(folder.join(pair[side].as_str().unwrap()), scratch.path("copy")).unwrap();
            std::fs::rename(scratch.path("copy"), scratch.path(&format!("{side}.csv"))).unwrap();
        }
        let splits = pair["splits"].as_array().unwrap();
        let at: String =
            splits.iter().map(|split| format!(" --at {}", split["distance"])).collect();
        let found = scratch.json(&format!("compare a.csv b.csv{at}"));
        assert_eq!((&found["origin"], deltas(&found).len()), (&pair["origin"], splits.len()));
        for (found, wanted) in deltas(&found).into_iter().zip(deltas(pair)) {
            assert!((found - wanted).abs() <= 0.003, "{}: {found} is not {wanted}", pair["a"]);
        }
    }
}
