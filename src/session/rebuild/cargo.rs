//! Builds this program again with cargo, and knows which source files it was built from.

use std::{
    collections::BTreeSet,
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde::Deserialize;

/// The compiler's first errors are the ones to fix.
const MAX_ERRORS: usize = 8;

#[derive(Clone)]
pub struct CargoTarget {
    pub program: PathBuf,
    args: Vec<OsString>,
}

pub struct BuildError {
    /// As the compiler printed it.
    pub text: String,
    /// The files that have errors. A new one is in no list of sources yet.
    pub files: Vec<PathBuf>,
}

/// The parts of cargo's JSON messages that are used here.
#[derive(Deserialize)]
struct Message {
    manifest_path: Option<PathBuf>,
    message: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: Option<String>,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    file_name: PathBuf,
}

impl CargoTarget {
    /// Cargo puts a program at `target/PROFILE/NAME`, or `target/PROFILE/examples/NAME`.
    pub fn of(program: PathBuf, extra_args: &[String]) -> Result<Self, String> {
        let mut folders = program.ancestors().skip(1).filter_map(Path::file_name).peekable();
        let kind = if folders.next_if(|name| *name == "examples").is_some() {
            "--example"
        } else {
            "--bin"
        };
        let profile = folders.next().filter(|name| *name != "debug").unwrap_or("dev".as_ref());
        let name = program.file_stem().unwrap_or_default();
        let mut args: Vec<OsString> =
            vec![kind.into(), name.into(), "--profile".into(), profile.into()];
        if let Some(package) = env::var_os("CARGO_MANIFEST_DIR") {
            args.extend(["--manifest-path".into(), Path::new(&package).join("Cargo.toml").into()]);
        }
        args.extend(extra_args.iter().map(Into::into));
        let target = Self { program, args };
        if target.sources().is_empty() {
            return Err(
                "--watch-code needs a program in cargo's target folder; start it with `cargo run`"
                    .into(),
            );
        }
        Ok(target)
    }

    /// The `.rs` files of every local package, from the list that cargo writes beside the program.
    pub fn sources(&self) -> BTreeSet<PathBuf> {
        sources_in(&fs::read_to_string(self.program.with_extension("d")).unwrap_or_default())
    }

    pub fn build(&self) -> Result<(), BuildError> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--quiet", "--message-format=json", "--color=never"]).args(&self.args);
        // `cargo run` set these for the program. A build script that saw them would run again.
        for (name, _) in env::vars_os() {
            if ["CARGO_PKG_", "CARGO_MANIFEST_"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
            {
                cargo.env_remove(name);
            }
        }
        let output = cargo.output().map_err(|error| BuildError {
            text: format!("cargo did not start: {error}"),
            files: Vec::new(),
        })?;
        if output.status.success() {
            return Ok(());
        }
        Err(errors_in(
            &String::from_utf8_lossy(&output.stdout),
            &String::from_utf8_lossy(&output.stderr),
        ))
    }
}

/// Reads a Makefile rule, `program: a.rs b.rs`, in which a space in a name is escaped.
fn sources_in(rule: &str) -> BTreeSet<PathBuf> {
    let names = rule.split_once(": ").map_or("", |(_, names)| names).trim().replace("\\ ", "\0");
    let paths = names.split(' ').map(|name| PathBuf::from(name.replace('\0', " ")));
    paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}

fn errors_in(messages: &str, stderr: &str) -> BuildError {
    let (mut texts, mut files) = (Vec::new(), Vec::new());
    for Message { manifest_path, message } in messages.lines().flat_map(serde_json::from_str) {
        let Some(error) = message.filter(|it| it.level == "error") else { continue };
        // A name is relative to the workspace, which is the package's folder or one above it.
        let folders = || manifest_path.iter().flat_map(|it| it.ancestors().skip(1));
        let find =
            |span: &Span| folders().map(|it| it.join(&span.file_name)).find(|it| it.is_file());
        files.extend(error.spans.iter().filter_map(find));
        texts.extend(error.rendered);
    }
    texts.truncate(MAX_ERRORS);
    let text = if texts.is_empty() { stderr } else { &texts.concat() };
    BuildError { text: text.trim_end().into(), files }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_are_the_rust_files_of_the_rule() {
        let rule = "/my\\ game/target/debug/game: /my\\ game/src/main.rs /my\\ game/config.ron C:\\lib\\a.rs\n";
        assert_eq!(
            sources_in(rule),
            ["/my game/src/main.rs", "C:\\lib\\a.rs"].map(PathBuf::from).into()
        );
    }

    #[test]
    fn the_profile_and_the_kind_come_from_the_programs_folder() {
        let folder = tempfile::tempdir().unwrap();
        for (path, args) in [
            ("debug/game", "--bin game --profile dev"),
            ("release/examples/hop", "--example hop --profile release"),
        ] {
            let program = folder.path().join(path);
            assert!(CargoTarget::of(program.clone(), &[]).err().unwrap().contains("cargo run"));
            fs::create_dir_all(program.parent().unwrap()).unwrap();
            fs::write(program.with_extension("d"), "game: main.rs").unwrap();
            assert_eq!(CargoTarget::of(program, &[]).unwrap().args[..4].join(" ".as_ref()), args);
        }
    }

    #[test]
    fn errors_are_kept_and_warnings_left_out() {
        let line = |level: &str| {
            let message = serde_json::json!({ "level": level, "rendered": format!("{level}: x\n"), "spans": [{ "file_name": "src/lib.rs" }] });
            serde_json::json!({ "manifest_path": concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/Cargo.toml"), "message": message }).to_string()
        };
        let error =
            errors_in(&[line("warning"), line("error"), "noise".into()].join("\n"), "failed");
        assert_eq!(
            (&*error.text, error.files),
            ("error: x", vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lib.rs")])
        );
        assert_eq!(errors_in("", "bad manifest\n").text, "bad manifest");
    }
}
