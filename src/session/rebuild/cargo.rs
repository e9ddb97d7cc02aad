//! Builds this program again with cargo, and knows which source files it was built from.

use std::{
    collections::BTreeSet,
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use cargo_metadata::{CompilerMessage, Message, diagnostic::DiagnosticLevel};

/// The compiler's first errors are the ones to fix.
const MAX_ERRORS: usize = 8;

#[derive(Clone)]
pub struct CargoTarget {
    pub program: PathBuf,
    /// The folder of its package, or else the working folder.
    package: PathBuf,
    args: Vec<OsString>,
}

pub struct BuildError {
    /// As the compiler printed it.
    pub text: String,
    /// The files that have errors. A new one is in no list of sources yet.
    pub files: Vec<PathBuf>,
}

impl CargoTarget {
    /// Cargo puts a program at `target/[TRIPLE/]PROFILE/[examples/]NAME`.
    pub fn of(program: PathBuf, extra_args: &[String]) -> Result<Self, String> {
        let mut folders = program.ancestors().skip(1).peekable();
        let is_example = folders.next_if(|folder| folder.ends_with("examples")).is_some();
        let kind = if is_example { "--example" } else { "--bin" };
        let profile = folders.next().and_then(Path::file_name);
        let profile = profile.filter(|name| *name != "debug").unwrap_or("dev".as_ref());
        // Cargo keeps this file at the top of a target folder.
        let is_top = |folder: &Path| folder.join(".rustc_info.json").exists();
        let triple = folders.next_if(|it| !is_top(it) && it.parent().is_some_and(is_top));
        let places = [
            ("--target", triple.and_then(Path::file_name)),
            ("--target-dir", folders.next().map(Path::as_os_str)),
        ];
        let name = program.file_stem().unwrap_or_default();
        let mut args: Vec<OsString> =
            vec![kind.into(), name.into(), "--profile".into(), profile.into()];
        for (flag, value) in places {
            let is_given = extra_args.iter().any(|arg| arg.split('=').next() == Some(flag));
            args.extend(
                value.filter(|_| !is_given).into_iter().flat_map(|it| [flag.into(), it.into()]),
            );
        }
        let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        if let Some(package) = &package {
            args.extend(["--manifest-path".into(), package.join("Cargo.toml").into()]);
        }
        args.extend(extra_args.iter().map(Into::into));
        let package = package.or(env::current_dir().ok()).unwrap_or_default();
        let target = Self { program, package, args };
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
        let messages = Vec::from_iter(Message::parse_stream(&*output.stdout).flatten());
        if output.status.success() {
            return self.check_built(&messages);
        }
        Err(errors_in(&messages, &String::from_utf8_lossy(&output.stderr), &self.package))
    }

    /// A build that went elsewhere would leave this program as it is, without a word.
    fn check_built(&self, messages: &[Message]) -> Result<(), BuildError> {
        let built = messages.iter().rev().find_map(|message| match message {
            Message::CompilerArtifact(artifact) => artifact.executable.as_ref(),
            _ => None,
        });
        match built.filter(|built| built.canonicalize().ok() != self.program.canonicalize().ok()) {
            None => Ok(()),
            Some(other) => Err(BuildError {
                text: format!(
                    "cargo built {other}, and not this program. Give --cargo-arg the arguments that `cargo run` had."
                ),
                files: Vec::new(),
            }),
        }
    }
}

/// Reads a Makefile rule, `program: a.rs b.rs`, in which a space in a name is escaped.
fn sources_in(rule: &str) -> BTreeSet<PathBuf> {
    let names = rule.split_once(": ").map_or("", |(_, names)| names).trim().replace("\\ ", "\0");
    let paths = names.split(' ').map(|name| PathBuf::from(name.replace('\0', " ")));
    paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}

fn errors_in(messages: &[Message], stderr: &str, package: &Path) -> BuildError {
    let (mut texts, mut files) = (Vec::new(), Vec::new());
    for message in messages {
        let Message::CompilerMessage(CompilerMessage { message: error, .. }) = message else {
            continue;
        };
        if error.level == DiagnosticLevel::Error {
            // A name is relative to the workspace, which is the package's folder or one above it.
            let find = |name| package.ancestors().map(|it| it.join(name)).find(|it| it.is_file());
            files.extend(error.spans.iter().map(|span| &span.file_name).filter_map(find));
            texts.extend(error.rendered.as_deref());
        }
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
    fn the_arguments_come_from_the_programs_folder() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".rustc_info.json"), "").unwrap();
        for (path, args) in [
            ("debug/game", "--bin game --profile dev"),
            ("release/examples/hop", "--example hop --profile release"),
            ("a-b-c/debug/game", "--bin game --profile dev --target a-b-c"),
        ] {
            let program = folder.path().join(path);
            assert!(CargoTarget::of(program.clone(), &[]).err().unwrap().contains("cargo run"));
            fs::create_dir_all(program.parent().unwrap()).unwrap();
            fs::write(program.with_extension("d"), "game: main.rs").unwrap();
            let found = CargoTarget::of(program, &[]).unwrap().args.join(" ".as_ref());
            let expected = format!("{args} --target-dir {} ", folder.path().display());
            assert!(found.to_str().unwrap().starts_with(&expected), "{found:?}");
        }
    }

    #[test]
    fn a_real_build_gives_its_errors_or_this_very_program() {
        let folder = tempfile::tempdir().unwrap();
        let place = |name: &str| folder.path().join(name);
        let manifest = "package = { name = 'game', edition = '2024' }\nworkspace = {}";
        fs::create_dir(place("src")).unwrap();
        fs::write(place("Cargo.toml"), manifest).unwrap();
        let build = |source: &str, program: &str| {
            fs::write(place("src/main.rs"), source).unwrap();
            let args = [
                "--manifest-path".into(),
                place("Cargo.toml"),
                "--target-dir".into(),
                place("out"),
            ];
            let program = place(program).with_extension(env::consts::EXE_EXTENSION);
            CargoTarget { program, package: place(""), args: args.map(Into::into).into() }
                .build()
                .err()
        };
        let error = build("use std::fs; fn main() { jump() }", "out/debug/game").unwrap();
        assert!(error.text.contains("`jump`") && !error.text.contains("unused"), "{}", error.text);
        assert_eq!(error.files, [place("src/main.rs")]);
        assert!(build("fn main() {}", "out/debug/game").is_none());
        let elsewhere = build("fn main() {}", "out/a-b-c/debug/game").unwrap();
        assert!(elsewhere.text.contains("and not this program"));
        assert_eq!(errors_in(&[], "bad manifest\n", folder.path()).text, "bad manifest");
    }
}
