//! `find`, `show --eval` and `export --column`.

use serde_json::json;

use crate::support::Scratch;

/// The same two jumps as a scenario and as a recording.
fn two_jumps() -> Scratch {
    let (scratch, script) =
        (Scratch::new(), r#"Until(10), Tap("Jump"), Until(90), Tap("Jump"), Until(95)"#);
    scratch.write("jumps.ron", format!(r#"(sim: "platformer", script: [{script}])"#));
    scratch.json("run platformer --scenario jumps.ron --out jumps.tick");
    scratch
}

#[test]
fn find_lists_runs_of_steps() {
    let scratch = two_jumps();
    for file in ["jumps.ron", "jumps.tick"] {
        let find = |text: &str| scratch.json(&format!("find {file} {text}"))["matches"].clone();
        assert_eq!(
            find(r#"event("Jumped")"#),
            json!([{"from": 11, "to": 11}, {"from": 91, "to": 91}])
        );
        assert_eq!(find("step<3||step>=94"), json!([{"from": 0, "to": 2}, {"from": 94, "to": 95}]));
        assert_eq!(find("!player.grounded&&step>80"), json!([{"from": 91, "to": 95}]));
        assert_eq!(find("player.grounded!=grounded"), json!([]));
        assert_eq!(find("-player.position.y>100"), json!([]));
    }
    let text = scratch.text("find jumps.tick step>=94");
    assert_eq!(text, "steps 94 to 95 (1.567 s)\n1 match in 95 steps\n");
}

#[test]
fn show_gives_values_in_order() {
    let scratch = two_jumps();
    let evals =
        "--eval step*2 --eval prev(player.grounded) --eval coins[200] --eval player.position";
    let shown = scratch.json(&format!("show jumps.ron --step 11 {evals}"));
    assert_eq!(shown["values"], json!([22, true, null, shown["state"]["player"]["position"]]));
    assert!(scratch.text("show jumps.tick --eval step").ends_with("\nstep = 95\n"));
    assert_eq!(scratch.json("show jumps.tick")["values"], json!([]));
}

#[test]
fn export_adds_a_column_for_each_expression() {
    let scratch = two_jumps();
    scratch.json(r#"export jumps.ron --out a.csv --column prev(step) --column pressed("Jump") --column "=1""#);
    let csv = String::from_utf8(scratch.read("a.csv")).unwrap();
    let lines: Vec<&str> = csv.lines().collect();
    assert!(lines[0].contains(r#",prev(step),"pressed(""Jump"")","#), "{}", lines[0]);
    assert!(lines[1].ends_with(",,0,'=1") && lines[12].ends_with(",10,1,'=1"), "{csv}");
}

#[test]
fn a_wrong_expression_is_bad_usage_and_writes_nothing() {
    let scratch = two_jumps();
    for command in
        ["find jumps.tick", "show jumps.tick --eval", "export jumps.tick --out a.csv --column"]
    {
        for (text, words) in [
            ("0<player.positon.y", ["column 3", "did you mean `player.position.y`?"]),
            ("player.grounded==True", ["column 18", "did you mean `true`?"]),
            (r#"event("Jumpd")"#, ["column 7", "did you mean `Jumped`?"]),
            ("(step", ["column 6", "expected `)`"]),
        ] {
            scratch.fails(2, &format!("{command} {text}"), &words);
        }
    }
    scratch.fails(2, "find jumps.tick step", &["step is a number, not true or false"]);
    scratch.fails(0, r#"find jumps.tick event("Hurt")"#, &["warning: no step has sent `Hurt`"]);
    assert!(!scratch.path("a.csv").exists());
}
