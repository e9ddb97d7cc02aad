//! A game that cargo built. It is built again if its source is newer, and workers run a copy of it,
//! since Windows cannot replace a program that is running.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

use cargo_metadata::{Metadata, MetadataCommand, Package};

use super::{
    bevy,
    cargo::{CargoTarget, modified, sources_of},
};
use crate::{command::GameCommand, worker::Mode};

const LIBRARY_PATH: &str = cfg_select! {
    windows => "PATH",
    target_vendor = "apple" => "DYLD_FALLBACK_LIBRARY_PATH",
    _ => "LD_LIBRARY_PATH",
};

/// When the last good build of each program began. A file that was saved after that may be missing
/// from the program, though it is older. It stays locked during a build.
static BUILT_FROM: Mutex<BTreeMap<PathBuf, SystemTime>> = Mutex::new(BTreeMap::new());
static FILES_WITH_ERRORS: Mutex<BTreeMap<PathBuf, Vec<PathBuf>>> = Mutex::new(BTreeMap::new());

pub struct BuiltProgram {
    pub sources: BTreeSet<PathBuf>,
    copy: PathBuf,
    package: PathBuf,
    /// Where `cargo run` lets a program find Rust's dynamic libraries.
    libraries: Vec<PathBuf>,
    is_bevy: bool,
}

pub fn files_with_errors(program: &Path) -> Vec<PathBuf> {
    let files = FILES_WITH_ERRORS.lock().unwrap_or_else(PoisonError::into_inner);
    files.get(program).cloned().unwrap_or_default()
}

impl BuiltProgram {
    /// `None` unless the game is in cargo's target folder, and its package is on this machine.
    pub fn up_to_date(game: &GameCommand, scratch: &Path) -> Result<Option<Self>, String> {
        let program = &game.path;
        let found = game.runtime.is_none().then(|| package_of(program)).transpose()?;
        let Some((workspace, package)) = found.flatten() else { return Ok(None) };
        let is_bevy = bevy::is_used_in(&workspace, &package)?;
        let package_folder = PathBuf::from(package.manifest_path.with_file_name(""));
        // Features are shared across what is built, so this is most likely to reuse the last build.
        let is_default = workspace.workspace_default_members.contains(&package.id);
        let folder =
            if is_default { workspace.workspace_root.into() } else { package_folder.clone() };
        let Some(target) = CargoTarget::of(program.clone(), folder, &[]) else { return Ok(None) };

        let mut built_from = BUILT_FROM.lock().unwrap_or_else(PoisonError::into_inner);
        let time = modified(program).into_iter().chain(built_from.get(program).copied()).min();
        if target
            .sources()
            .iter()
            .any(|source| modified(source).is_none() || modified(source) > time)
        {
            let began = SystemTime::now();
            target.build().map_err(|error| {
                let mut files = FILES_WITH_ERRORS.lock().unwrap_or_else(PoisonError::into_inner);
                files.insert(program.clone(), error.files);
                let place = error.place.map(|it| format!(" at {it}")).unwrap_or_default();
                format!("The build failed{place}:\n{}", error.text)
            })?;
            built_from.insert(program.clone(), began);
        }
        let copy = scratch.join("program").join(program.file_name().unwrap_or_default());
        fs::create_dir(scratch.join("program"))
            .and_then(|()| fs::copy(program, &copy))
            .map_err(|error| format!("cannot copy it to {}: {error}", scratch.display()))?;
        let libraries = libraries_of(program, &package_folder);
        Ok(Some(Self {
            sources: target.sources(),
            copy,
            package: package_folder,
            libraries,
            is_bevy,
        }))
    }

    /// As `cargo run` would start it. `own` is the worker's folder.
    pub fn worker(&self, game: &GameCommand, own: &Path, mode: Mode) -> io::Result<Command> {
        let mut program = Command::new(&self.copy);
        program
            .args(&game.arguments)
            .current_dir(&self.package)
            .env("CARGO_MANIFEST_DIR", &self.package);
        let usual = env::var_os(LIBRARY_PATH);
        let libraries =
            self.libraries.iter().cloned().chain(usual.iter().flat_map(env::split_paths));
        program.env(LIBRARY_PATH, env::join_paths(libraries).map_err(io::Error::other)?);
        if self.is_bevy {
            bevy::isolate(&mut program, &self.package, own, mode)?;
        }
        Ok(program)
    }
}

/// The target folder may be anywhere, so the folders of the sources are asked too.
///
/// It is an error if cargo cannot tell, since the game would then run without its assets.
fn package_of(program: &Path) -> Result<Option<(Metadata, Package)>, String> {
    let sources = sources_of(program);
    let real = BTreeSet::from_iter(sources.iter().flat_map(fs::canonicalize));
    let Some(name) = program.file_stem().filter(|_| !real.is_empty()) else { return Ok(None) };
    let (mut asked, mut failure) = (BTreeSet::new(), None);
    let found =
        [program].into_iter().chain(sources.iter().map(PathBuf::as_path)).find_map(|file| {
            let folder = file.ancestors().find(|it| it.join("Cargo.toml").is_file())?;
            let is_new = asked.insert(folder.canonicalize().ok()?);
            let workspace =
                is_new.then(|| MetadataCommand::new().no_deps().current_dir(folder).exec())?;
            let workspace = workspace.map_err(|error| failure = Some(error)).ok()?;
            asked.extend(
                workspace
                    .packages
                    .iter()
                    .flat_map(|it| it.manifest_path.with_file_name("").canonicalize()),
            );
            let builds_it = |package: &&Package| {
                let mut programs =
                    package.targets.iter().filter(|it| it.is_bin() || it.is_example());
                programs.any(|it| {
                    *it.name == *name
                        && it.src_path.canonicalize().is_ok_and(|it| real.contains(&it))
                })
            };
            let package = workspace.packages.iter().find(builds_it)?.clone();
            Some((workspace, package))
        });
    match (found, failure) {
        (None, Some(error)) => {
            Err(format!("cargo is needed to find its package and assets: {error}"))
        }
        (found, _) => Ok(found),
    }
}

fn libraries_of(program: &Path, package: &Path) -> Vec<PathBuf> {
    let own = program.ancestors().take(3).map(|it| it.join("deps")).find(|it| it.is_dir());
    let rustc =
        Command::new("rustc").args(["--print", "target-libdir"]).current_dir(package).output();
    let rusts = rustc.ok().and_then(|it| String::from_utf8(it.stdout).ok());
    let rusts = rusts.map(|it| PathBuf::from(it.trim_end())).filter(|it| it.is_dir());
    own.into_iter().chain(rusts).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_source_is_built_with_the_same_features_and_the_old_copy_still_runs() {
        let folder = tempfile::tempdir().unwrap();
        let place = |name: &str| folder.path().join(name);
        let save = |name: &str, text: &str| {
            fs::create_dir_all(place(name).parent().unwrap()).unwrap();
            fs::write(place(name), text).unwrap();
            let file = fs::File::options().write(true).open(place(name)).unwrap();
            file.set_modified(SystemTime::now()).unwrap();
        };
        let features = "features = { default = ['easy'], easy = [], dev = [] }";
        save(
            "game/Cargo.toml",
            &format!(
                "package = {{ name = 'my-game', edition = '2024' }}\nworkspace = {{}}\n{features}"
            ),
        );
        // As with Bevy's `dynamic_linking`, it then needs a library path.
        save("game/.cargo/config.toml", "build.rustflags = ['-Cprefer-dynamic']");
        let main =
            r#"fn main() { print!("old {} {}", cfg!(feature = "easy"), cfg!(feature = "dev")) }"#;
        save("game/src/main.rs", main);
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(
            "build --quiet --no-default-features --features=dev --target-dir=../out".split(' '),
        );
        assert!(cargo.current_dir(place("game")).status().unwrap().success());

        let path = place("out/debug/my-game").with_extension(env::consts::EXE_EXTENSION);
        let game = GameCommand { path, ..GameCommand::default() };
        let open =
            || BuiltProgram::up_to_date(&game, &tempfile::tempdir_in(&folder).unwrap().keep());
        let printed = |it: &BuiltProgram| {
            let mut worker = it.worker(&game, folder.path(), Mode::Unseen).unwrap();
            String::from_utf8(worker.output().unwrap().stdout).unwrap()
        };
        let old = open().unwrap().unwrap();
        assert_eq!(Vec::from_iter(&old.sources), [&place("game/src/main.rs")]);

        save("game/src/level.rs", "\nconst");
        save("game/src/main.rs", &format!("mod level; {}", main.replace("old", "new")));
        let error = open().err().unwrap();
        assert!(error.starts_with("The build failed at level.rs:2:"), "{error}");
        assert_eq!(game.files_with_errors(), [place("game/src/level.rs")]);
        save("game/src/level.rs", "");
        let new = open().unwrap().unwrap();
        assert_eq!([printed(&old), printed(&new)], ["old false true", "new false true"]);

        save("game/Cargo.toml", "package =");
        let error = open().err().unwrap();
        assert!(error.starts_with("cargo is needed to find its package"), "{error}");
    }
}
