//! Follows each tutorial in a copy of the checkout, with no display. It runs the commands of each
//! `console` block, and makes the edit of each `diff` block.

use std::{
    env,
    fs::{self, File},
    io::Read,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
    time::SystemTime,
};

use crate::{
    manual::{Block, ROOT, blocks_of},
    support::Scratch,
};

struct Reader {
    scratch: Scratch,
    /// The current folder, from the top of the checkout.
    folder: PathBuf,
    edited: Vec<PathBuf>,
}

impl Reader {
    /// The copy keeps the files' times and shares the target folders, so cargo builds little.
    fn new() -> Self {
        let scratch = Scratch::new();
        for folder in ["checkout", "bin"] {
            fs::create_dir(scratch.path(folder)).unwrap();
        }
        let mut copy = Command::new("sh");
        copy.args(["-c", r#"tar -cH posix --exclude=target --exclude=.git . | tar -xC "$0""#]);
        assert!(copy.arg(scratch.path("checkout")).current_dir(ROOT).status().unwrap().success());
        for target in ["target", "adapters/target"] {
            fs::create_dir_all(Path::new(ROOT).join(target)).unwrap();
            symlink(Path::new(ROOT).join(target), scratch.path("checkout").join(target)).unwrap();
        }

        let programs = [
            ("tickscope", Some(env!("CARGO_BIN_EXE_tickscope").into())),
            ("python3", env::var("TICKSCOPE_TEST_PYTHON").ok()),
            ("love", env::var("TICKSCOPE_TEST_LOVE").ok()),
            ("godot", env::var("TICKSCOPE_TEST_GODOT").ok()),
        ];
        // Scripts, since through a link Python would not find its virtual environment. A shell writes
        // them, since a file that this process has just had open may be too busy to run.
        for (name, path) in programs.iter().filter_map(|(name, it)| Some((name, it.as_ref()?))) {
            let mut write = Command::new("sh");
            write.args(["-c", r#"printf '#!/bin/sh\nexec "%s" "$@"\n' "$1" >"$0"; chmod +x "$0""#]);
            write.arg(scratch.path("bin").join(name)).arg(path);
            assert!(write.status().unwrap().success());
        }
        Self { scratch, folder: PathBuf::new(), edited: Vec::new() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path("checkout").join(&self.folder).join(name)
    }

    /// A command may fail only if the page shows an error.
    fn run(&mut self, line: &str, shown: &[&str]) {
        if let Some(folder) = line.strip_prefix("cd ") {
            return self.folder.push(folder);
        }
        let path = format!("{}:{}", self.scratch.path("bin").display(), env::var("PATH").unwrap());
        let (mut pipe, writer) = std::io::pipe().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.path("")).env("PATH", path);
        shell.env("XDG_DATA_HOME", self.scratch.path("data")).env("TICKSCOPE_LINK", "off");
        shell.env("XDG_CACHE_HOME", self.scratch.path("cache"));
        shell.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        // Cargo set these for this test. A build script that saw them would run again.
        for (name, _) in env::vars() {
            if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
                shell.env_remove(name);
            }
        }
        let mut child = shell.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        drop(shell);
        let mut printed = String::new();
        pipe.read_to_string(&mut printed).unwrap();

        let shows_error = shown.iter().any(|it| it.starts_with("error: "));
        assert_eq!(child.wait().unwrap().code(), Some(shows_error.into()), "{line}\n{printed}");
        let mut lines = printed.lines();
        for wanted in shown.iter().filter(|it| !["", "…"].contains(&it.trim())) {
            let is_found = lines.any(|it| matches(wanted, it));
            assert!(is_found, "{line}\nlacks: {wanted}\nin:\n{printed}");
        }
    }

    /// The file is the last one that the prose names in backticks.
    fn edit(&mut self, Block { before, text, .. }: &Block) {
        let mut names = before.rsplit('`').skip(1).step_by(2);
        let name = names.find(|it| self.path(it).is_file()).expect("the prose names the file");
        let [old, new] = ['-', '+'].map(|sign| {
            Vec::from_iter(text.lines().filter_map(|it| it.strip_prefix(sign))).join("\n")
        });
        let source = fs::read_to_string(self.path(name)).unwrap();
        assert_eq!(source.matches(&old).count(), 1, "{name}: {old}");
        fs::write(self.path(name), source.replace(&old, &new)).unwrap();
        self.edited.push(self.folder.join(name));
    }
}

impl Drop for Reader {
    /// Otherwise cargo would take a program that was built from the copy for that of the original.
    fn drop(&mut self) {
        for file in self.edited.iter().filter(|it| it.extension().is_some_and(|it| it == "rs")) {
            let original = File::open(Path::new(ROOT).join(file)).unwrap();
            original.set_modified(SystemTime::now()).unwrap();
        }
    }
}

/// One `…` in `wanted` stands for any text.
fn matches(wanted: &str, line: &str) -> bool {
    match wanted.split_once('…') {
        Some((start, end)) => line.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => wanted == line,
    }
}

fn follow(page: &str) {
    let (mut reader, mut commands) = (Reader::new(), 0);
    for block in blocks_of(&format!("docs/{page}.md")) {
        if block.language == "diff" {
            reader.edit(&block);
        } else if block.language == "console" {
            for command in format!("\n{}", block.text).split("\n$ ").skip(1) {
                let lines = Vec::from_iter(command.lines());
                reader.run(lines[0], &lines[1..]);
                commands += 1;
            }
        }
    }
    assert!(commands > 2, "{page} has hardly any commands");
}

#[test]
#[ignore = "needs the engine"]
fn pygame() {
    follow("tutorials/pygame");
}

#[test]
#[ignore = "needs the engine"]
fn love() {
    follow("tutorials/love");
}

#[test]
#[ignore = "needs the engine"]
fn godot() {
    follow("tutorials/godot");
}

#[test]
#[ignore = "builds Bevy"]
fn bevy() {
    follow("tutorials/bevy");
}

#[test]
#[ignore = "runs cargo"]
fn rust() {
    follow("tutorials/rust");
}

#[test]
#[ignore = "needs Python"]
fn log() {
    follow("tutorials/log");
}

#[test]
#[ignore = "needs the engine"]
fn scripting() {
    follow("how-to/scripting");
}
