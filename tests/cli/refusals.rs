//! Bad input exits 2, and the message names the file and the cause.

use crate::support::Scratch;

#[test]
fn bad_arguments() {
    let scratch = Scratch::new();
    scratch.fails(2, "run raser", &["no sim called raser", "racer"]);
    scratch.fails(2, "raser", &["no sim called raser"]);
    scratch.fails(2, "run racer --steps 1000000000000", &["10 million steps"]);
    for rate in ["0", "NaN", "-30"] {
        scratch.fails(2, &format!("run racer --frames {rate}"), &[rate]);
    }
    scratch.fails(2, "run racer --steps 5 --out nowhere/run.tick", &["nowhere/run.tick"]);
}

#[test]
fn bad_configs() {
    let scratch = Scratch::new();
    let config = include_str!("../../sample_sims/platformer/config.ron");
    let line =
        format!("line {}", 1 + config.lines().position(|line| line.contains("height:")).unwrap());
    for (field, flag, cause) in [
        ("heigth: 2.6", "jump.heigth=2.6", "did you mean `height`"),
        ("height: true", "jump.height=true", "jump.height"),
        ("height: NaN", "jump.height=NaN", "jump.height"),
    ] {
        scratch.write("bad.ron", config.replace("height: 2.6", field));
        scratch.fails(2, "run platformer --config bad.ron", &["bad.ron", &line, cause]);
        scratch.fails(2, "run platformer --config bad.ron --set run.speed=7", &["bad.ron", cause]);
        scratch.fails(2, "platformer --config bad.ron", &["bad.ron", &line, cause]);
        scratch.fails(2, &format!("run platformer --set {flag} --set run.speed=7"), &[flag, cause]);
    }
    scratch.fails(2, "run platformer --set jump.height", &["PATH=VALUE"]);
    scratch.write("deep.ron", "(".repeat(200_000));
    scratch.fails(2, "run platformer --config deep.ron", &["deep.ron", "64"]);
}

#[test]
fn bad_scenarios() {
    let scratch = Scratch::new();
    for (script, cause) in [
        (r#"Press("Jmup")"#, "no action Jmup; it has Left, Right, Jump, Dash"),
        ("Cover, Until(5)", "item 2 of the script: no step runs while the game is covered"),
        ("Until(1000000000000)", "10 million steps"),
        (r#"ExpectEvent(3, "Jumped")"#, "step 3 has not run yet"),
        ("FrameMs(-1.0)", "cannot last -1 ms"),
        ("Untill(5)", "Until"),
    ] {
        scratch.write("bad.ron", format!("(script: [{script}])"));
        scratch.fails(2, "run platformer --scenario bad.ron", &["bad.ron", cause]);
    }
}

#[test]
fn bad_files() {
    let scratch = Scratch::new();
    scratch.json("run racer --steps 10 --out good.tick");
    scratch.write("empty.tick", "");
    scratch.write("text.tick", "time,distance\n0,0\n1,1\n");
    scratch.write("newer.tick", b"TICKSCOP\x63\0\0\0");
    std::fs::create_dir(scratch.path("folder.tick")).unwrap();
    for (file, cause) in [
        ("missing.tick", "missing.tick"),
        ("empty.tick", "empty"),
        ("text.tick", "not a Tickscope recording"),
        ("newer.tick", "newer Tickscope"),
        ("folder.tick", "folder"),
    ] {
        for command in ["show", "compare good.tick", "export --out x.csv", ""] {
            scratch.fails(2, &format!("{command} {file}"), &[file, cause]);
        }
    }
    scratch.fails(2, "show good.tick --step 11", &["good.tick", "the last is 10"]);
    scratch.fails(2, "export good.tick --out ./good.tick", &["the recording itself"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_the_window_points_to_the_subcommands() {
    Scratch::new().fails(2, "", &["no display", "subcommands"]);
}
