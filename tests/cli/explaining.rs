//! `why`, `shrink` and `hunt`.

use serde_json::json;

use crate::support::Scratch;

fn with_scenario(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.ron", format!(r#"(sim: "platformer", script: [{script}])"#));
    scratch
}

#[test]
fn why_gives_the_steps_and_the_numbers_that_work() {
    let scratch = with_scenario(r#"Press("Right"), Until(42), Press("Jump"), Until(100)"#);
    let found = scratch.json("why a.ron --press Jump@43");
    assert_eq!(
        (&found["effects"][0], &found["timing"][0]),
        (&json!({ "step": 49, "event": "Jumped" }), &json!({ "from": 1, "to": 42 }))
    );
    let coyote = json!({ "path": "jump.coyote_ms", "value": 101 });
    assert!(found["config"].as_array().unwrap().contains(&coyote));
    assert_eq!(
        scratch.json(r#"why a.ron --want event("Landed")"#)["depends_on"][0]["action"],
        "Right"
    );
    scratch.fails(2, "why a.ron --press Jump@44", &["the nearest that did is 43"]);
    scratch.fails(2, "why a.ron --press Jump", &["ACTION@STEP"]);
}

#[test]
fn why_gives_the_releases_that_work_and_what_avoids_an_event() {
    let scratch = with_scenario(
        r#"Press("Left"), Until(25), Press("Jump"), Until(28), Release("Jump"), Until(70),
        Release("Left"), Until(200)"#,
    );
    let found = scratch.json("why a.ron --press Jump@26 --want player.ledge==0");
    assert_eq!(found["release"], json!([{ "from": 35, "to": 86 }]));
    for press in ["", "--press Jump@26"] {
        let found = scratch.json(&format!(r#"why a.ron --avoid event("Hurt") {press}"#));
        assert_eq!(
            (&found["press"]["step"], &found["release"][0]["from"]),
            (&json!(26), &json!(35))
        );
    }
    scratch.fails(2, "why a.ron --avoid score.coins>99", &["--avoid is not true in any step"]);
}

#[test]
fn why_gives_two_values_that_work_only_together() {
    let scratch = Scratch::new();
    let script = r#"Until(10), Tap("Boost"), Until(40), Tap("Boost"), Until(200)"#;
    scratch.write("a.ron", format!(r#"(sim: "racer", script: [{script}])"#));
    let found = scratch.json("why a.ron --press Boost@41");
    let pair = ["car.boost", "car.boost_cooldown"].map(|path| json!({ "path": path, "value": 0 }));
    assert_eq!((&found["state"], &found["together"]), (&json!([]), &json!([pair])));
}

#[test]
fn blame_gives_the_step_where_no_lines_can_be_listed() {
    let scratch = with_scenario(r#"Until(9), Tap("Jump"), Until(20)"#);
    let answer = |arguments: &str| {
        let found = scratch.json(&format!("blame {arguments}"));
        json!([found["step"], found["file"], found["before"], found["after"]])
    };
    assert_eq!(answer("a.ron player.grounded"), json!([10, null, true, false]));
    scratch.fails(2, "blame a.ron playr.grounded", &["playr"]);
    scratch.fails(2, "blame a.ron player.grounded --step 21", &["21"]);

    let states = [(5, r#""a":1"#), (10, r#""a":1,"b":2"#), (20, r#""a":1"#), (30, r#""a":1"#)];
    scratch.write(
        "a.jsonl",
        states.map(|(step, it)| format!("{{\"step\":{step},\"state\":{{{it}}}}}\n")).concat(),
    );
    assert_eq!(answer("a.jsonl a"), json!([5, null, null, 1]));
    assert_eq!(answer("a.jsonl b --step 10"), json!([10, null, null, 2]));
    assert_eq!(answer("a.jsonl b"), json!([20, null, 2, null]));
}

#[test]
fn a_shrunk_scenario_runs() {
    let scratch = with_scenario(r#"Tap("Jump"), Until(90), Press("Left"), Until(300)"#);
    let found = scratch.json(r#"shrink a.ron --until event("Hurt") --out b.ron"#);
    assert_eq!((&found["presses_before"], &found["presses"]), (&json!(2), &json!(1)));
    let run = scratch.json("run platformer --scenario b.ron");
    assert_eq!((&run["steps"], &run["expectations_met"]), (&found["steps"], &json!(1)));
    scratch.fails(2, "shrink a.ron --out c.ron", &["does not panic"]);
}

#[test]
fn hunt_exits_1_only_if_it_finds_input() {
    let scratch = Scratch::new();
    let nothing = scratch.json("hunt platformer --budget 3000 --out a.ron");
    assert_eq!((&nothing["found"], &nothing["steps_simulated"]), (&json!(false), &json!(3000)));
    assert!(!scratch.path("a.ron").exists());
    scratch.exits(1, "hunt platformer --until player.position.x>20 --out a.ron");
    scratch.exits(0, "run platformer --scenario a.ron");
    scratch.fails(2, "hunt platformer --until playr.x>1 --out a.ron", &["playr"]);
}

#[test]
fn hunt_goes_on_from_a_file_and_saves_how_far_it_came() {
    let scratch = Scratch::new();
    let hunt = "hunt platformer --budget 3000 --out a.ron";
    let first = scratch.json(&format!("{hunt} --toward player.position.x --furthest far.ron"));
    let step = first["furthest"]["step"].as_u64().unwrap();
    assert!(
        scratch.json("show far.ron")["state"]["player"]["position"]["x"].as_f64().unwrap() > 6.0
    );
    let later = scratch.json(&format!("{hunt} --from far.ron"));
    assert!(later["furthest"]["step"].as_u64().unwrap() >= step);
    let hunt = format!("{hunt} --from far.ron");
    scratch.fails(2, &format!("{hunt} --until step>3"), &["already in step 4"]);
    scratch.exits(1, &format!("{hunt} --until step>3 --step 3"));
    scratch.fails(2, &format!("{hunt} --step 99999"), &["there is no step"]);
    scratch.fails(2, &format!("{hunt} --furthest far.ron"), &["would replace the input"]);
    scratch.fails(2, "hunt racer --from far.ron --out a.ron", &["a run of platformer"]);
}
