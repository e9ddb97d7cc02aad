//! Bad input exits 2, and the message names the file and the cause.

use std::process::Command;

use crate::support::Scratch;

#[test]
fn bad_arguments() {
    let scratch = Scratch::new();
    scratch.fails(2, "run raser", &["no sim called raser", "racer"]);
    scratch.fails(2, "raser", &["no sim called raser"]);
    scratch.fails(2, "run swarm --set bodies=4000000000", &["bodies", "20000"]);
    for command in ["run racer --frames", "pace racer --frames"] {
        scratch.fails(2, &format!("{command} 60 --steps 1000000000000"), &["10 million steps"]);
        scratch.fails(2, &format!("{command} 10000 --steps 9000000"), &["50 million frames"]);
        for rate in ["0", "NaN", "inf", "-30"] {
            scratch.fails(2, &format!("{command} {rate}"), &[rate]);
        }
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
}

/// Each way to give a file, which goes at the end.
const TAKE_RON: &[&str] =
    &["run racer --config", "run racer --scenario", "racer --config", "racer --keys"];
const TAKE_TABLES: &[&str] =
    &["compare good.tick", "run racer --frames", "pace racer --frames", "good.tick", ""];
const TAKE_RECORDINGS: &[&str] = &[
    "show",
    "verify",
    "diff good.tick",
    "compare good.tick",
    "export --out x.csv",
    "pace --frames 60 --",
    "",
];

fn beside_a_good_recording() -> Scratch {
    let scratch = Scratch::new();
    scratch.json("run racer --steps 10 --out good.tick");
    scratch
}

#[track_caller]
fn assert_all_refuse(scratch: &Scratch, commands: &[&str], file: &str, cause: &str) {
    for command in commands {
        scratch.fails(2, &format!("{command} {file}"), &[file, cause]);
    }
}

/// It takes no room on the disk.
fn write_sparse(scratch: &Scratch, name: &str, bytes: u64) {
    std::fs::File::create(scratch.path(name)).unwrap().set_len(bytes).unwrap();
}

#[test]
fn ron_past_its_limits() {
    let (scratch, deep) = (Scratch::new(), "(".repeat(200_000));
    scratch.write("deep.ron", format!("(script: [{deep}"));
    write_sparse(&scratch, "huge.ron", (16 << 20) + 1);
    for commands in [TAKE_RON, &["", "pace --frames 60 --"]] {
        assert_all_refuse(&scratch, commands, "deep.ron", "limit of 64 levels");
        assert_all_refuse(&scratch, commands, "huge.ron", "limit of 16 MiB");
    }

    // No system passes on an argument of 200,000 letters.
    let long_path = "a.".repeat(10_000);
    scratch.fails(2, &format!("run racer --set a={}", &deep[..20_000]), &["limit of 64 levels"]);
    scratch.fails(2, &format!("run racer --set {long_path}a=1"), &["limit of 256 levels"]);
    for (line, cause) in [
        (format!("Config({deep:?})"), "limit of 64 levels"),
        (format!("Expect({deep:?})"), "limit of 4096 bytes"),
        (format!("Expect(\"{}\")", "(".repeat(4000)), "limit of 64 levels"),
        (format!("Expect(\"{}a\")", "a.".repeat(2000)), "limit of 256 levels"),
    ] {
        scratch.write("inner.ron", format!("(script: [{line}])"));
        let stderr = scratch.exits(2, "run racer --scenario inner.ron").stderr;
        assert!(stderr.len() < 2000 && String::from_utf8(stderr).unwrap().contains(cause));
    }
}

#[test]
fn a_short_file_that_lasts_for_weeks_is_not_paced() {
    let scratch = Scratch::new();
    scratch.write("weeks.ron", "(script: [FrameMs(1e9), FrameMs(1e9)])");
    scratch.fails(2, "pace weeks.ron --frames 60", &["50 million frames"]);
}

#[test]
fn tables_past_their_limits() {
    let scratch = beside_a_good_recording();
    scratch.write("wide.csv", format!("{}\n", "1,".repeat(200_000)));
    write_sparse(&scratch, "huge.csv", (2 << 30) + 1);
    assert_all_refuse(&scratch, &TAKE_TABLES[..2], "wide.csv", "limit of 4,096");
    assert_all_refuse(&scratch, TAKE_TABLES, "huge.csv", "limit of 2 GiB");
}

#[test]
fn a_small_recording_that_unpacks_to_a_great_deal() {
    let scratch = beside_a_good_recording();
    let payload = miniz_oxide::deflate::compress_to_vec(&vec![0; 4 << 20], 1);
    let checksum = twox_hash::XxHash3_64::oneshot(&payload).to_le_bytes();
    let length = (payload.len() as u32).to_le_bytes();
    scratch.write("bomb.tick", [&b"TICKSCOP\x01\0\0\0"[..], &length, &checksum, &payload].concat());
    assert_all_refuse(&scratch, TAKE_RECORDINGS, "bomb.tick", "128 times its size");
}

#[test]
fn what_is_no_file_or_an_empty_one() {
    let scratch = beside_a_good_recording();
    for (commands, extension) in
        [(TAKE_RON, "ron"), (TAKE_TABLES, "csv"), (TAKE_RECORDINGS, "tick")]
    {
        let [empty, folder] = ["a", "b"].map(|name| format!("{name}.{extension}"));
        scratch.write(&empty, "");
        std::fs::create_dir(scratch.path(&folder)).unwrap();
        assert_all_refuse(&scratch, commands, &empty, "empty");
        assert_all_refuse(&scratch, commands, &folder, "folder");
        assert_all_refuse(&scratch, commands, &format!("c.{extension}"), "no such file");
        if cfg!(unix) {
            let pipe = format!("d.{extension}");
            assert!(Command::new("mkfifo").arg(scratch.path(&pipe)).status().unwrap().success());
            assert_all_refuse(&scratch, commands, &pipe, "not a regular file");
            assert_all_refuse(&scratch, commands, "/dev/zero", "not a regular file");
        }
    }
}

#[test]
fn bad_scenarios() {
    let scratch = Scratch::new();
    for (script, cause) in [
        (r#"Press("Jmup")"#, "no action Jmup; did you mean `Jump`? It has Left, Right, Jump, Dash"),
        ("Cover, Until(5)", "item 2 of the script: no step runs while the game is paused"),
        ("Until(1000000000000)", "10 million steps"),
        ("Until(9000000), Rewind(0), Until(9000000)", "item 3 of the script: a run holds at most"),
        ("Frames(20000000)", "10 million steps"),
        ("Cover, Frames(30000000), Frames(30000000)", "50 million frames"),
        ("FramesNs([18446744073709551615])", "a frame cannot last"),
        (r#"ExpectEvent(3, "Jumped")"#, "step 3 has not run yet"),
        ("FrameMs(-1.0)", "cannot last -1 ms"),
        ("Untill(5)", "Until"),
    ] {
        scratch.write("bad.ron", format!("(script: [{script}])"));
        scratch.fails(2, "run platformer --scenario bad.ron", &["bad.ron", cause]);
    }
}

#[test]
fn the_wrong_kind_of_file() {
    let scratch = beside_a_good_recording();
    scratch.write("text.tick", "time,distance\n0,0\n1,1\n");
    scratch.write("newer.tick", b"TICKSCOP\x63\0\0\0");
    assert_all_refuse(&scratch, TAKE_RECORDINGS, "text.tick", "not a Tickscope recording");
    assert_all_refuse(&scratch, TAKE_RECORDINGS, "newer.tick", "newer Tickscope");
    assert_all_refuse(&scratch, TAKE_RON, "good.tick", "not UTF-8 text");
    assert_all_refuse(&scratch, &TAKE_TABLES[1..3], "good.tick", "not text");
    scratch.fails(2, "show good.tick --step 11", &["good.tick", "the last is 10"]);
    scratch.fails(2, "export good.tick --out ./good.tick", &["would replace the input"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_the_window_points_to_the_subcommands() {
    Scratch::new().fails(2, "", &["no display", "subcommands"]);
}
