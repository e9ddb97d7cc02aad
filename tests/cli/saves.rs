//! Saves that fail.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    process::{Command, Output},
};

use crate::support::Scratch;

/// No file may pass 8 KiB. A write beyond that raises SIGXFSZ.
fn with_little_room(scratch: &Scratch, arguments: &str) -> Output {
    let script = format!(r#"ulimit -c 0; ulimit -f 16; exec "$0" {arguments}"#);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_tickscope")]).current_dir(scratch.path(""));
    shell.output().unwrap()
}

const SAVES: [&str; 2] = ["run racer --steps 1000 --out old", "export long.tick --out old"];

fn with_an_old_file() -> Scratch {
    let scratch = Scratch::new();
    scratch.json("run racer --steps 1000 --out long.tick");
    scratch.write("old", "precious");
    scratch
}

#[test]
fn a_file_size_limit_leaves_the_old_file_and_nothing_beside_it() {
    let scratch = with_an_old_file();
    for save in SAVES {
        let output = with_little_room(&scratch, save);
        assert_eq!(output.status.code(), Some(2), "{save}");
        assert_eq!(output.stderr, b"error: old: the file would be larger than the system allows\n");
        assert_eq!(scratch.read("old"), b"precious");
        assert_eq!(scratch.path("").read_dir().unwrap().count(), 2);
    }
}

#[test]
fn a_write_protected_file_is_not_replaced() {
    let scratch = with_an_old_file();
    fs::set_permissions(scratch.path("old"), Permissions::from_mode(0o444)).unwrap();
    for save in SAVES.into_iter().chain(["racer --screenshot old"]) {
        scratch.fails(2, save, &["old: the file is write-protected"]);
        assert_eq!(scratch.read("old"), b"precious");
    }
}

#[test]
fn no_output_replaces_another_kind_of_file() {
    let scratch = with_an_old_file();
    scratch.write("bug.ron", "(script: [])");
    scratch.write("kept.tick", scratch.read("long.tick"));
    scratch.fails(
        2,
        "run racer --steps 1,000 --out bug.ron",
        &["another kind of file with a recording"],
    );
    scratch.fails(
        2,
        "export long.tick --out kept.tick",
        &["a recording with another kind of file"],
    );
    assert_eq!(
        (scratch.read("bug.ron"), scratch.read("kept.tick")),
        (b"(script: [])".into(), scratch.read("long.tick"))
    );
    scratch.fails(2, "shwo long.tick", &["did you mean `show`?"]);
}

#[test]
fn no_output_replaces_an_input_by_any_path_or_link() {
    let scratch = with_an_old_file();
    scratch.write("scenario.ron", "(script: [Until(3)])");
    scratch.write("config.ron", include_str!("../../sample_sims/racer/config.ron"));
    scratch.write("keys.ron", "(key_map: [{}])");
    scratch.write("frames.csv", "16\n17\n");
    scratch.write("lap.csv", "time,distance\n0,0\n1,1\n");
    symlink(".", scratch.path("here")).unwrap();
    for (input, command) in [
        ("scenario.ron", "run racer --scenario scenario.ron --out"),
        ("config.ron", "run racer --config config.ron --out"),
        ("frames.csv", "run racer --frames frames.csv --out"),
        ("long.tick", "export long.tick --out"),
        ("long.tick", "long.tick --screenshot"),
        ("lap.csv", "long.tick lap.csv --screenshot"),
        ("config.ron", "racer --config config.ron --screenshot"),
        ("keys.ron", "racer --keys keys.ron --screenshot"),
    ] {
        let before = scratch.read(input);
        symlink(input, scratch.path("soft")).unwrap();
        fs::hard_link(scratch.path(input), scratch.path("hard")).unwrap();
        for output in [input, &format!("here/./{input}"), "soft", "hard"] {
            let cause = format!("{output}: this would replace the input {input}");
            scratch.fails(2, &format!("{command} {output}"), &[&cause]);
            assert_eq!(scratch.read(output), before);
        }
        ["soft", "hard"].iter().for_each(|link| fs::remove_file(scratch.path(link)).unwrap());
    }

    // A rate is not a file, whatever files there are.
    scratch.write("60", "");
    scratch.json("run racer --steps 1 --frames 60 --out 60");
}

#[test]
fn a_run_that_could_not_be_saved_is_refused_before_it_is_played() {
    let scratch = Scratch::new();
    // Played, this scenario would be refused for another reason.
    scratch.write("bad.ron", r#"(script: [Until(3), Tap("Nothing")])"#);
    let arguments = "run racer --scenario bad.ron --out none/run.tick";
    scratch.fails(2, arguments, &["none/run.tick: no such file or folder"]);
}

#[test]
fn a_frame_of_millions_of_steps_is_refused_when_it_is_played() {
    let scratch = Scratch::new();
    let arguments = "run platformer --scenario long.ron --cap none --out run.tick";
    scratch.write("long.ron", "(script: [ExactFrame(ns: 1, steps: 5000000)])");
    scratch.fails(2, arguments, &["item 1 of the script: one frame holds at most 30 MiB"]);

    scratch.write("long.ron", "(script: [Until(5), FrameMs(83333333.0)])");
    scratch.fails(2, arguments, &["one frame holds at most 30 MiB"]);
    assert_eq!(scratch.json("verify run.tick")["steps_checked"], 5);
}
