//! Builds a program again with cargo, and knows which source files it was built from.

use std::{
    collections::BTreeSet,
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::SystemTime,
};

use cargo_metadata::{CompilerMessage, Message, diagnostic::DiagnosticLevel};

/// The compiler's first errors are the ones to fix.
const MAX_ERRORS: usize = 8;

#[derive(Clone)]
pub struct CargoTarget {
    pub program: PathBuf,
    /// Where cargo runs, which decides the package and cargo's own settings.
    folder: PathBuf,
    args: Vec<OsString>,
}

pub struct BuildError {
    /// As the compiler printed it.
    pub text: String,
    /// Of the first error, such as `main.rs:12`.
    pub place: Option<String>,
    /// The files that have errors. A new one is in no list of sources yet.
    pub files: Vec<PathBuf>,
}

impl CargoTarget {
    /// Cargo puts a program at `target/[TRIPLE/]PROFILE/[examples/]NAME`. `None` if it is elsewhere.
    pub fn of(program: PathBuf, folder: PathBuf, extra_args: &[String]) -> Option<Self> {
        let mut folders = program.ancestors().skip(1).peekable();
        let is_example = folders.next_if(|folder| folder.ends_with("examples")).is_some();
        let kind = if is_example { "--example" } else { "--bin" };
        let built = folders.next()?;
        let profile = built.file_name().filter(|name| *name != "debug").unwrap_or("dev".as_ref());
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
        if !extra_args.iter().any(|arg| arg.contains("features") || arg.starts_with("-F")) {
            args.extend(
                feature_args(&program, built, &kind[2..]).into_iter().flatten().map(Into::into),
            );
        }
        args.extend(extra_args.iter().map(Into::into));
        Some(Self { program, folder, args }).filter(|it| !it.sources().is_empty())
    }

    /// The `.rs` files of every local package, from the list that cargo writes beside the program.
    pub fn sources(&self) -> BTreeSet<PathBuf> {
        sources_of(&self.program)
    }

    pub fn build(&self) -> Result<(), BuildError> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--quiet", "--message-format=json", "--color=never"]);
        // It was built before, so the compiler will do.
        cargo.arg("--ignore-rust-version").args(&self.args).current_dir(&self.folder);
        // `cargo run` set these for the program. A build script that saw them would run again.
        for (name, _) in env::vars_os() {
            if ["CARGO_PKG_", "CARGO_MANIFEST_"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
            {
                cargo.env_remove(name);
            }
        }
        let output = cargo.output().map_err(|error| format!("cargo did not start: {error}"))?;
        let messages = Vec::from_iter(Message::parse_stream(&*output.stdout).flatten());
        if output.status.success() {
            return self.check_built(&messages);
        }
        Err(errors_in(&messages, &String::from_utf8_lossy(&output.stderr), &self.folder))
    }

    /// A build that went elsewhere would leave this program as it is, without a word.
    fn check_built(&self, messages: &[Message]) -> Result<(), BuildError> {
        let built = messages.iter().rev().find_map(|message| match message {
            Message::CompilerArtifact(artifact) => artifact.executable.as_ref(),
            _ => None,
        });
        match built.filter(|built| built.canonicalize().ok() != self.program.canonicalize().ok()) {
            None => Ok(()),
            Some(other) => Err(format!(
                "cargo built {other}, and not this program. With --watch-code, give --cargo-arg the arguments that `cargo run` had."
            )
            .into()),
        }
    }
}

impl From<String> for BuildError {
    fn from(text: String) -> Self {
        Self { text, place: None, files: Vec::new() }
    }
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

pub(super) fn sources_of(program: &Path) -> BTreeSet<PathBuf> {
    sources_in(&fs::read_to_string(program.with_extension("d")).unwrap_or_default())
}

/// Those of its package that it was built with, which cargo notes in `.fingerprint/PACKAGE-HASH`.
fn feature_args(program: &Path, built: &Path, kind: &str) -> Option<Vec<String>> {
    let name = program.file_stem()?.to_str()?;
    let originals = built.join(if kind == "bin" { "deps" } else { "examples" });
    let builds = fs::read_dir(built.join(".fingerprint")).ok()?.flatten().filter_map(|folder| {
        let note = folder.path().join(format!("{kind}-{name}.json"));
        let (time, folder) = (modified(&note)?, folder.file_name().into_string().ok()?);
        let (package, hash) = folder.rsplit_once('-')?;
        let original = originals.join(format!("{}-{hash}", name.replace('-', "_")));
        Some((modified(&original) == modified(program), time, package.to_owned(), note))
    });
    let (.., package, note) = builds.max()?;
    let note: serde_json::Value = serde_json::from_slice(&fs::read(note).ok()?).ok()?;
    let list = |key: &str| serde_json::from_str::<Vec<String>>(note[key].as_str()?).ok();
    let (used, default) = (list("features")?, "default".to_owned());
    let lacks_default = list("declared_features")?.contains(&default) && !used.contains(&default);
    let args =
        used.iter().filter(|it| **it != default).map(|it| format!("--features={package}/{it}"));
    Some(args.chain(lacks_default.then(|| "--no-default-features".into())).collect())
}

/// Reads a Makefile rule, `program: a.rs b.rs`, in which a space in a name is escaped.
fn sources_in(rule: &str) -> BTreeSet<PathBuf> {
    let names = rule.split_once(": ").map_or("", |(_, names)| names).trim().replace("\\ ", "\0");
    let paths = names.split(' ').map(|name| PathBuf::from(name.replace('\0', " ")));
    paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}

fn errors_in(messages: &[Message], stderr: &str, folder: &Path) -> BuildError {
    let (mut texts, mut files, mut place) = (Vec::new(), Vec::new(), None);
    for message in messages {
        let Message::CompilerMessage(CompilerMessage { message: error, .. }) = message else {
            continue;
        };
        if error.level == DiagnosticLevel::Error {
            // A name is relative to the workspace, which is this folder or one above it.
            let find = |name| folder.ancestors().map(|it| it.join(name)).find(|it| it.is_file());
            files.extend(error.spans.iter().map(|span| &span.file_name).filter_map(find));
            texts.extend(error.rendered.as_deref());
            place = place.or_else(|| {
                let span = error.spans.iter().find(|span| span.is_primary)?;
                Some(format!(
                    "{}:{}",
                    Path::new(&span.file_name).file_name()?.display(),
                    span.line_start
                ))
            });
        }
    }
    texts.truncate(MAX_ERRORS);
    let text = if texts.is_empty() { stderr } else { &texts.concat() };
    BuildError { text: text.trim_end().into(), place, files }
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
            assert!(CargoTarget::of(program.clone(), ".".into(), &[]).is_none());
            fs::create_dir_all(program.parent().unwrap()).unwrap();
            fs::write(program.with_extension("d"), "game: main.rs").unwrap();
            let found = CargoTarget::of(program, ".".into(), &[]).unwrap().args.join(" ".as_ref());
            let expected = format!("{args} --target-dir {}", folder.path().display());
            assert_eq!(found.to_str().unwrap(), expected);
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
            CargoTarget { program, folder: place(""), args: args.map(Into::into).into() }
                .build()
                .err()
        };
        let error = build("use std::fs; fn main() { jump() }", "out/debug/game").unwrap();
        assert!(error.text.contains("`jump`") && !error.text.contains("unused"), "{}", error.text);
        assert_eq!(
            (error.files, error.place),
            (vec![place("src/main.rs")], Some("main.rs:1".into()))
        );
        assert!(build("fn main() {}", "out/debug/game").is_none());
        let elsewhere = build("fn main() {}", "out/a-b-c/debug/game").unwrap();
        assert!(elsewhere.text.contains("and not this program"));
        assert_eq!(errors_in(&[], "bad manifest\n", folder.path()).text, "bad manifest");
    }
}
