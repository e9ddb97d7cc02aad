//! `bisect`, on a repository whose build links to one or another worker in C.

use std::{
    fs,
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use serde_json::{Value, json};
use tickscope_fixtures::worker_with;

use crate::{external::with_game, support::Scratch};

const BISECT: &str = "bisect missed.ron --game hopper --good first --build ./build";

fn git(scratch: &Scratch, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ]);
    let output = git.args(arguments.split(' ')).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// A commit for each letter: the jump works (g), fails (b), or does not build (x) or start (s).
fn history(letters: &str) -> (Scratch, Vec<String>) {
    let scratch = with_game(&[]);
    let works = worker_with(&[(r#""COYOTE_STEPS=", 0"#, r#""COYOTE_STEPS=", 2"#)]);
    let fails = fs::read_link(scratch.path("hopper")).unwrap();
    scratch.write(".gitignore", "*\n!build");
    git(&scratch, "init --quiet");
    let commit = |(number, letter)| {
        let line = match letter {
            'g' => format!("ln -sf {works:?} hopper"),
            'b' => format!("ln -sf {fails:?} hopper"),
            's' => "ln -sf /bin/false hopper".into(),
            'w' => format!("touch {:?}; sleep 60", scratch.path("waiting")),
            _ => "echo no compiler; exit 1".into(),
        };
        scratch.write("build", format!("#!/bin/sh\n{line}\n# {number}"));
        fs::set_permissions(
            scratch.path("build"),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        git(&scratch, "add build");
        git(&scratch, &format!("commit --quiet --message change-{number}"));
        git(&scratch, "rev-parse HEAD")
    };
    let commits = Vec::from_iter(letters.chars().enumerate().map(commit));
    git(&scratch, &format!("tag first {}", commits[0]));
    (scratch, commits)
}

fn assert_is_clean(scratch: &Scratch) {
    assert_eq!(git(scratch, "worktree list").lines().count(), 1);
}

#[test]
fn the_first_bad_commit_is_found_past_those_that_cannot_be_tried() {
    let (scratch, commits) = history("ggxsxxsggbbb");
    scratch.write("build", "work that is not committed");
    let found = scratch.json(BISECT);
    assert_eq!((&found["commit"], &found["divergence"]["step"]), (&json!(commits[9]), &json!(34)));
    assert!(found["skipped"].as_u64() > Some(0) && found["tried"].as_u64() < Some(12), "{found}");
    let text = scratch.text(BISECT);
    assert!(
        text.contains("change-9\n  step 60: expected lives == 3") && text.contains("player.y was"),
        "{text}"
    );
    assert_eq!(scratch.read("build"), b"work that is not committed");
    assert_eq!(git(&scratch, "rev-parse HEAD"), commits[11]);
    assert_is_clean(&scratch);
}

#[test]
fn a_recording_is_bad_where_it_plays_differently() {
    let (scratch, commits) = history("bbbgg");
    assert_eq!(scratch.json(&BISECT.replace(".ron", ".tick"))["commit"], commits[3]);
}

#[test]
fn no_commit_is_named_unless_it_is_known() {
    let (scratch, commits) = history("gxbbg");
    scratch.fails(2, BISECT, &["--bad HEAD: the test passes there"]);
    let found = scratch.exits(1, &format!("{BISECT} --bad HEAD~ --json")).stdout;
    let found: Value = serde_json::from_slice(&found).unwrap();
    assert_eq!(found["commit"], Value::Null);
    let candidates = found["candidates"].as_array().unwrap();
    assert!(
        candidates.len() == 2 && commits[1..3].iter().all(|it| candidates.contains(&json!(it)))
    );
    let from = |good: &str| format!("{} --bad HEAD~", BISECT.replace("first", good));
    scratch.fails(2, &from("HEAD~2"), &["--good HEAD~2: the test fails there too"]);
    scratch.fails(2, &from("HEAD~3"), &["does not build", "no compiler"]);
    scratch.fails(2, &from("HEAD"), &["must come before"]);
    scratch.fails(2, &from("v9"), &["no such commit"]);
    assert_is_clean(&scratch);
}

#[test]
fn no_worktree_is_left_however_it_ends() {
    let (scratch, _) = history("gwb");
    fs::create_dir(scratch.path("temporary")).unwrap();
    let wait_for = |is_so: &dyn Fn() -> bool| {
        assert!((0..3000).any(|_| {
            sleep(Duration::from_millis(20));
            is_so()
        }));
    };
    for signal in ["TERM", "KILL"] {
        let mut bisect = scratch.command(BISECT);
        let mut bisect =
            bisect.env("TMPDIR", scratch.path("temporary")).stdout(Stdio::null()).spawn().unwrap();
        wait_for(&|| fs::remove_file(scratch.path("waiting")).is_ok());
        let kill = format!("kill -s {signal} {}", bisect.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(!bisect.wait().unwrap().success());
        wait_for(&|| git(&scratch, "worktree list").lines().count() == 1);
        assert_eq!(fs::read_dir(scratch.path("temporary")).unwrap().count(), 0);
    }
}
