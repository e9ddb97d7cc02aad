//! Saves that fail.

use std::process::{Command, Output};

use crate::support::Scratch;

/// No file may pass 8 KiB. A write beyond that kills the process, unless `prelude` says otherwise.
fn with_little_room(scratch: &Scratch, prelude: &str, arguments: &str) -> Output {
    let script = format!(r#"{prelude} ulimit -c 0; ulimit -f 16; exec "$0" {arguments}"#);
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
fn a_full_disk_leaves_the_old_file_and_nothing_beside_it() {
    let scratch = with_an_old_file();
    for save in SAVES {
        let output = with_little_room(&scratch, "trap '' XFSZ;", save);
        assert_eq!(output.status.code(), Some(2), "{save}");
        assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: old: "), "{save}");
        assert_eq!(scratch.read("old"), b"precious");
        assert_eq!(scratch.path("").read_dir().unwrap().count(), 2);
    }
}

#[test]
fn a_kill_in_the_middle_of_a_save_leaves_the_old_file() {
    let scratch = with_an_old_file();
    for save in SAVES {
        assert_eq!(with_little_room(&scratch, "", save).status.code(), None, "{save}");
        assert_eq!(scratch.read("old"), b"precious");
    }
}

#[test]
fn a_run_that_could_not_be_saved_is_refused_before_it_is_played() {
    let scratch = Scratch::new();
    // Played, this scenario would be refused for another reason.
    scratch.write("bad.ron", r#"(script: [Until(3), Tap("Nothing")])"#);
    let arguments = "run racer --scenario bad.ron --out none/run.tick";
    scratch.fails(2, arguments, &["none/run.tick: no such file or folder"]);
}
