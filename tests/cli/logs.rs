//! True answers from logs as people write them.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::Scratch;

/// A folder with the logs `a` and `b`, whose lines are given with a space between them.
fn with_logs(logs: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for (name, lines) in ["a.jsonl", "b.jsonl"].into_iter().zip(logs) {
        scratch.write(name, lines.replace(' ', "\n") + "\n");
    }
    scratch
}

fn answer(scratch: &Scratch, code: i32, arguments: &str) -> Value {
    serde_json::from_slice(&scratch.exits(code, &format!("{arguments} --json")).stdout).unwrap()
}

/// `expected` has the first and last step of each match.
fn matches(expected: &[[u64; 2]]) -> Value {
    expected.iter().map(|[from, to]| json!({ "from": from, "to": to })).collect()
}

#[test]
fn a_large_log_gives_the_answers_of_its_recording() {
    let line = |row: u64| {
        let (step, mode) = (row - row / 100 * 2, if row == 700 { "fly" } else { "run" });
        let state = json!({ "hp": row % 500, "mode": mode, "notes": "x".repeat(999) });
        format!("{}\n", json!({ "step": step, "state": state }))
    };
    let scratch = Scratch::new();
    scratch.write("a.jsonl", String::from_iter((0..1100).map(line)));
    scratch.text("pack a.jsonl --out a.tick");
    for command in ["find F hp<prev(hp)", "find F mode==fly", "show F --step 98", "show F"] {
        let [log, recording] =
            ["a.jsonl", "a.tick"].map(|file| scratch.json(&command.replace('F', file)));
        assert_eq!((&log, &log["replaced"]), (&recording, &json!(20)), "{command}");
    }
    assert!(scratch.text("find a.jsonl mode==fly").ends_with("1 match in 1,080 steps\n"));
}

#[test]
fn find_gives_the_steps_at_which_it_is_so() {
    let jump = |lines: &[(u64, bool)]| {
        let line = |(step, jump): &(u64, bool)| {
            json!({ "step": step, "state": 0, "input": { "Jump": jump } }).to_string()
        };
        Vec::from_iter(lines.iter().map(line)).join(" ")
    };
    let keys = |last: bool| {
        Value::from_iter((0..70).map(|key| (format!("K{key}"), json!(last && key == 69))))
    };
    let many_keys =
        [false, true, false].map(|it| json!({ "state": 0, "input": keys(it) }).to_string());
    let cases: [(&str, &str, &[[u64; 2]]); 18] = [
        (
            r#"{"x":0,"events":[]} {"x":0,"events":[{"type":"Hurt"}]}"#,
            r#"event("Hurt")"#,
            &[[1, 1]],
        ),
        (r#"{"foe":"imp"} {"foe":null} {"foe":"null"}"#, "foe==null", &[[1, 1]]),
        (r#"{"hp":1} {"hp":null}"#, "hp!=null", &[[0, 0]]),
        (r#"{"x":0,"frame":0} {"x":-1,"frame":1} {"x":0,"frame":0}"#, "x<0", &[[1, 1]]),
        (r#"{"x":"1.5"} {"x":"20"}"#, "x>3&&x*2==40", &[[1, 1]]),
        (r#"{"x":5} {"x":5.0} {"x":nan} {"x":-nan(ind)}"#, "changed(x)", &[[2, 2]]),
        (r#"{"tick":0,"hp":5} {"tick":2,"hp":5} {"tick":4,"hp":3}"#, "hp<prev(hp)", &[[4, 4]]),
        (r#"{"tick":0,"hp":5} {"tick":2,"hp":5}"#, "changed(hp)", &[]),
        (r#"{"tick":12000000} {"tick":12000009}"#, "step>12000000", &[[12_000_009; 2]]),
        (r#"{"e":{"1":1,"2":1}} {"e":{"1":1}} {"e":{"1":1}}"#, "any(changed(e[*]))", &[[1, 1]]),
        (
            r#"{"state":0} {"state":0,"events":[{"type":"Hurt","hp":2}]}"#,
            r#"event("Hurt")"#,
            &[[1, 1]],
        ),
        (r#"{"step":0,"state":0,"events":["Old"]} {"step":0,"state":0}"#, r#"event("")"#, &[]),
        (&jump(&[(0, false), (1, true), (1, true)]), r#"pressed("Jump")"#, &[[1, 1]]),
        (&jump(&[(0, false), (1, false), (2, true), (1, false)]), r#"released("Jump")"#, &[]),
        (&jump(&[(0, true), (1, true)]), r#"held("Jump")"#, &[[0, 1]]),
        (
            &jump(&[(0, true), (1, true), (2, false)]),
            r#"pressed("Jump")||released("Jump")"#,
            &[[0, 0], [2, 2]],
        ),
        (&many_keys.join(" "), r#"pressed("K69")||released("K69")"#, &[[1, 2]]),
        (
            r#"{"state":0,"input":{"aim":0.01}} {"state":0,"input":{"aim":900}}"#,
            r#"axis("aim")==0.01"#,
            &[[0, 0]],
        ),
    ];
    for (lines, expression, expected) in cases {
        let scratch = with_logs(&[lines]);
        scratch.text("pack a.jsonl --out a.tick");
        for file in ["a.jsonl", "a.tick"] {
            let found = scratch.json(&format!("find {file} {expression}"));
            assert_eq!(
                (&found["matches"], &found["complete"]),
                (&matches(expected), &json!(true)),
                "{lines}"
            );
        }
    }
}

#[test]
fn an_answer_says_what_it_does_not_cover() {
    let scratch = with_logs(&[
        r#"{"step":0,"state":1} {"step":1,"state":2} {"step":0,"state":1}"#,
        r#"{"x":1} {"x":?} {"x":1}"#,
    ]);
    assert_eq!(scratch.json("find a.jsonl step>0")["replaced"], 2);
    scratch.fails(0, "show a.jsonl", &["rollbacks replaced 2 steps"]);
    for command in [
        "find b.jsonl x==2",
        "show b.jsonl",
        "export b.jsonl --out b.csv",
        "pack b.jsonl --out b.tick",
    ] {
        assert_eq!(scratch.json(command)["complete"], false, "{command}");
    }
    let diff = answer(&scratch, 1, "diff b.jsonl b.jsonl");
    assert_eq!([&diff["ok"], &diff["complete"]], [false; 2]);

    // The cut leaves steps that have results, and no state.
    scratch.write(
        "long.jsonl",
        String::from_iter((0..900).map(|x| format!("{{\"x\": {x}, \"mode\": \"idle\"}}\n"))),
    );
    scratch.text("pack long.jsonl --out long.tick");
    let whole = scratch.read("long.tick");
    for tenths in 3..10 {
        scratch.write("cut.tick", &whole[..whole.len() * tenths / 10]);
        let found = scratch.json("find cut.tick changed(mode)||!(x>=0)");
        assert_eq!((&found["matches"], &found["complete"]), (&json!([]), &json!(false)));
    }
}

#[test]
fn every_form_of_a_log_opens_as_a_file_packed_or_on_standard_input() {
    let forms = [
        (
            "lines.jsonl",
            "{\"frame\":7,\"p\":{\"y\":1},\"mode\":\"run\"}\n{\"frame\":8,\"p\":{\"y\":-1.5},\"mode\":\"air\"}",
        ),
        (
            "array.json",
            r#"[{"frame":7,"p":{"y":1},"mode":"run"},{"frame":8,"p":{"y":-1.5},"mode":"air"}]"#,
        ),
        (
            "match.json",
            r#"{"seed":1,"steps":[{"frame":7,"p":{"y":1},"mode":"run"},{"frame":8,"p":{"y":-1.5},"mode":"air"}]}"#,
        ),
        ("steps.csv", "frame,mode,p.y\n7,run,1\n8,air,-1.5\n"),
        ("units.csv", "frame,mode,p.y\n-,,m\n7,run,1\n8,air,-1.5\n"),
        ("excel.csv", "\u{feff}frame;mode;p.y\r\n7;run;1\r\n8;air;-1,5\r\n"),
    ];
    let scratch = Scratch::new();
    for (name, text) in forms {
        scratch.write(name, text);
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packer.write_all(text.as_bytes()).unwrap();
        let packed = format!("{name}.gz");
        scratch.write(&packed, packer.finish().unwrap());
        for file in [name, &packed] {
            assert_eq!(
                scratch.json(&format!("diff lines.jsonl {file}"))["steps_checked"],
                2,
                "{file}"
            );
            let input = std::fs::File::open(scratch.path(file)).unwrap();
            let output =
                scratch.command("find - p.y<0&&mode==air --json").stdin(input).output().unwrap();
            let found: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
            assert_eq!(found["matches"], matches(&[[8, 8]]), "{file}: {output:?}");
        }
    }
}

#[test]
fn time_follows_a_rate_that_is_no_whole_number() {
    let scratch = with_logs(&[
        r#"{"tickscope":1,"steps_per_second":2.5} {"state":0} {"step":250,"state":1}"#,
    ]);
    scratch.text("pack a.jsonl --out a.tick");
    assert!(scratch.text("find a.tick step>0").starts_with("step 250 (100.000 s)"));
}

#[test]
fn an_export_has_every_field_and_alters_only_formulas() {
    let scratch = Scratch::new();
    let texts = json!({ "a": "ok, -5", "b": "=1+1", "c": "-5", "d": "x\ny", "e": "'tis", "f": "1;@SUM(A1)" });
    scratch
        .write("a.jsonl", format!("{{\"v\":[1,-2]}}\n{}\n{{\"v\":[]}}\n", json!({ "t": texts })));
    let exported = |arguments: &str| {
        scratch.text(&format!("export a.jsonl --out a.csv {arguments}"));
        let mut reader = csv::Reader::from_path(scratch.path("a.csv")).unwrap();
        let headings = reader.headers().unwrap().clone();
        let rows = [headings].into_iter().chain(reader.records().map(Result::unwrap));
        Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().skip(2)).join("|")))
    };
    assert_eq!(exported("--column v"), ["v", "[1, -2]", "", "[]"]);
    assert_eq!(
        exported(""),
        [
            "v|v[0] []|v[1] []|t.a|t.b|t.c|t.d|t.e|t.f",
            "|1|-2||||||",
            "|||ok, -5|'=1+1|-5|x\ny|'tis|1;'@SUM(A1)",
            "[]||||||||"
        ]
    );
}

/// `expected` has the step of the divergence, and then each field with its first step.
#[track_caller]
fn check_diff(logs: [&str; 2], flags: &str, expected: Option<(u64, &[(&str, u64)])>) -> Value {
    let diff = answer(
        &with_logs(&logs),
        expected.is_some().into(),
        &format!("diff a.jsonl b.jsonl {flags}"),
    );
    let (step, fields) = expected.unzip();
    let fields =
        fields.unwrap_or_default().iter().map(|(path, step)| json!({ "path": path, "step": step }));
    assert_eq!(
        (&diff["divergence"]["step"], &diff["first_steps"]),
        (&json!(step), &fields.collect()),
        "{diff}"
    );
    diff
}

#[test]
fn diff_lists_where_each_field_first_differs() {
    let drifting = [
        r#"{"t":1,"y":1,"hp":9} {"t":2,"y":1.5,"hp":9} {"t":3,"y":2,"hp":9}"#,
        r#"{"t":5,"y":1,"hp":9} {"t":6,"y":1.5000001,"hp":9} {"t":7,"y":2,"hp":8}"#,
    ];
    check_diff(drifting, "", Some((0, &[("t", 0), ("y", 1), ("hp", 2)])));
    check_diff(drifting, "--ignore t --tolerance 1e-6", Some((2, &[("hp", 2)])));
    check_diff(drifting, "--ignore t --ignore hp --tolerance 1e-6", None);
    check_diff(
        [r#"{"e":[{"id":1,"x":0}]}"#, r#"{"e":[{"id":2,"x":0}]}"#],
        "--ignore e[*].id",
        None,
    );
    check_diff([r#"{"x":5,"y":nan}"#, r#"{"x":5.0,"y":-nan}"#], "", None);
    check_diff(
        [r#"{"tick":7,"hp":1,"state":{}}"#, r#"{"tick":7,"hp":2,"state":{}}"#],
        "",
        Some((7, &[("hp", 7)])),
    );
    check_diff([r#"{"x":1} ...{"x":2}"#, r#"{"x":1} {"x":1}"#], "", Some((1, &[("x", 1)])));

    let per_entity =
        |hp| format!(r#"{{"tick":3,"id":"hero","hp":{hp}}} {{"tick":3,"id":"imp","hp":9}}"#);
    check_diff([&per_entity(1), &per_entity(2)], "", Some((0, &[("hp", 0)])));
    check_diff([&per_entity(1), &per_entity(2)], "--entity id", Some((3, &[("[hero].hp", 3)])));

    let one_sided = check_diff(
        [r#"{"x":1,"debug":0} {"x":1,"debug":1}"#, r#"{"x":1} {"x":2}"#],
        "",
        Some((1, &[("debug", 0), ("x", 1)])),
    );
    assert_eq!(one_sided["only_in_a"], json!(["debug"]));
    check_diff([r#"{"x":1,"boss":0}"#, r#"{"x":1}"#], "", Some((0, &[("boss", 0)])));
    let sets = check_diff(
        [r#"{"s":[1,2]} {"s":[1,2]}"#, r#"{"s":[2,1]} {"s":[1,3]}"#],
        "",
        Some((0, &[("s", 0), ("s[1]", 1)])),
    );
    assert_eq!(sets["only_order_differs"], json!(["s"]));
}

#[test]
fn diff_compares_only_steps_that_both_have_and_are_sure_of() {
    let gaps = check_diff(
        [
            r#"{"tick":1,"x":0} {"tick":2,"x":7} {"tick":9,"x":0}"#,
            r#"{"tick":1,"x":0} {"tick":9,"x":0}"#,
        ],
        "",
        None,
    );
    assert_eq!(gaps["steps_checked"], 2);

    let peer = |x: u64, predicted: bool, steps: usize| {
        format!(
            r#"{{"state":0}} {}"#,
            format!(r#"{{"state":{x},"predicted":{predicted}}} "#).repeat(steps)
        )
    };
    assert_eq!(
        check_diff([&peer(1, false, 3), &peer(2, true, 3)], "", None)["wrong_predictions"],
        3
    );
    check_diff([&peer(1, false, 200), &peer(2, true, 200)], "", Some((121, &[("state", 121)])));

    let keys = |last: bool| {
        Value::from_iter((0..70).map(|key| (format!("K{key:02}"), json!(last && key == 69))))
    };
    let [a, b] = [false, true]
        .map(|it| format!(r#"{{"state":0}} {}"#, json!({ "state": it, "input": keys(it) })));
    let diff = check_diff([&a, &b], "", Some((1, &[("state", 1)])));
    assert_eq!(diff["differences"][0]["detail"], "K69 is held only in B");
}

#[test]
fn verify_finds_a_step_that_ran_twice_with_two_results() {
    let line = |step: u64, meter: u64, go: bool| {
        json!({ "step": step, "state": { "meter": meter }, "input": { "Go": go } }).to_string()
    };
    let log = |again: [String; 2]| {
        [line(4, 9, false), line(5, 8, false), line(6, 7, true)]
            .into_iter()
            .chain(again)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let faulty = with_logs(&[&log([line(5, 8, false), line(6, 1, true)])]);
    let divergence = &answer(&faulty, 1, "verify a.jsonl")["divergence"];
    assert_eq!(
        (&divergence["step"], &divergence["fields"]),
        (&json!(6), &json!([{ "path": "meter", "a": 7, "b": 1 }]))
    );
    assert_eq!(faulty.json("verify a.jsonl --ignore meter")["steps_checked"], 2);

    let corrected = with_logs(&[&log([line(5, 8, false), line(6, 1, false)])]);
    assert_eq!(corrected.json("verify a.jsonl")["steps_checked"], 1);
    with_logs(&[&line(0, 1, false)]).fails(2, "verify a.jsonl", &["nothing to verify"]);
}

#[test]
fn diff_names_the_events_and_the_steps_that_only_one_run_has() {
    let scratch = with_logs(&[
        r#"{"step":0,"state":1} {"step":1,"state":1} {"step":2,"state":1,"events":["Hurt"]}"#,
        r#"{"step":0,"state":1} {"step":2,"state":1}"#,
    ]);
    let diff = answer(&scratch, 0, "diff a.jsonl b.jsonl");
    assert_eq!(diff["unshared_steps"], json!([1, 0]));
    let events = json!({ "what": "events", "step": 2, "detail": "A has \"Hurt\", and B nothing" });
    assert_eq!(diff["output_differences"], json!([events]));
}

#[test]
fn diff_passes_over_the_events_of_a_wrong_prediction() {
    let scratch = with_logs(&[
        r#"{"state":0} {"state":1,"predicted":true,"events":["Hurt"]} {"state":3}"#,
        r#"{"state":0} {"state":2} {"state":3}"#,
    ]);
    let diff = answer(&scratch, 0, "diff a.jsonl b.jsonl");
    assert_eq!((&diff["wrong_predictions"], &diff["output_differences"]), (&json!(1), &json!([])));
}

#[test]
fn the_presses_of_a_log_arrive_under_other_frames() {
    let line =
        |step: u64| json!({ "step": 900 + step, "state": 0, "input": { "Go": step % 8 < 4 } });
    let lines = Vec::from_iter((0..30).map(|step| line(step).to_string())).join(" ");
    let scratch = with_logs(&[&lines, &format!("{lines} {}", line(5))]);
    let report = scratch.exits(0, "pace a.jsonl --frames 144 --cap 2").stdout;
    assert!(String::from_utf8(report).unwrap().contains("3 arrived"));
    scratch.exits(2, "pace b.jsonl --frames 144");
}

#[test]
fn a_field_that_already_differs_is_named_again_when_it_differs_in_another_way() {
    let scratch = Scratch::new();
    let write = |name, lists: [&str; 4], last: &str| {
        let line = |(step, list)| format!("{{\"tick\": {step}, \"ids\": {list}}}\n");
        scratch.write(name, String::from_iter(lists.iter().enumerate().map(line)) + last);
    };
    write("a.jsonl", ["[1, 2]"; 4], r#"{"tick": 4, "ids": [1, 2, 3]}"#);
    write("b.jsonl", ["[1, 2]", "[8, 9]", "[7, 9]", "[2, 1]"], r#"{"tick": 4, "ids": [0, 0, 0]}"#);
    let found = scratch.exits(1, "diff a.jsonl b.jsonl --json").stdout;
    let found: serde_json::Value = serde_json::from_slice(&found).unwrap();
    let expected = [("ids[0]", 1), ("ids[1]", 1), ("ids", 3), ("ids[2]", 4)];
    let expected = expected.map(|(path, step)| serde_json::json!({ "path": path, "step": step }));
    assert_eq!(found["first_steps"].as_array().unwrap(), &expected);
}
