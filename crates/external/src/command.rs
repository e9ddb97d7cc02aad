//! The game that a person chose, and the program that runs it.

use std::{
    ffi::OsString,
    fs::File,
    io::Read,
    path::{self, Path, PathBuf},
    process::Command,
};

use serde::{Deserialize, Serialize};

/// How many folders above a script may have its virtual environment.
const ENVIRONMENT_LEVELS: usize = 3;
const PYTHON_IN_ENVIRONMENT: &str = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
/// A game whose script has such a name is called after its folder.
const USUAL_SCRIPTS: [&str; 7] = ["main", "__main__", "game", "run", "run_game", "app", "start"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameCommand {
    pub path: PathBuf,
    /// The interpreter or engine, if it is not the default.
    pub runtime: Option<PathBuf>,
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Engine {
    Pygame,
    /// It speaks the protocol itself.
    Program,
}

impl Engine {
    /// A file that is named as a recording or a scenario is never a game, whatever it holds.
    fn of(path: &Path) -> Option<Self> {
        let extension = path.extension().map(|it| it.to_string_lossy().to_lowercase());
        match extension.as_deref() {
            Some("py" | "pyw") => Some(Self::Pygame),
            Some("exe") => Some(Self::Program),
            None | Some("sh" | "x86_64") => {
                let line = first_line(path)?;
                const PROGRAM_STARTS: [&[u8]; 4] =
                    [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
                match python_named_in(&line) {
                    Some(_) => Some(Self::Pygame),
                    None => PROGRAM_STARTS
                        .iter()
                        .any(|it| line.starts_with(it))
                        .then_some(Self::Program),
                }
            }
            _ => None,
        }
    }
}

impl GameCommand {
    pub fn is_game(path: &Path) -> bool {
        Engine::of(path).is_some()
    }

    /// With paths that hold in any folder. A link is not followed, since that of a virtual
    /// environment's interpreter leads out of it.
    pub(crate) fn absolute(mut self) -> Result<Self, String> {
        let found = self.path.metadata().and_then(|_| path::absolute(&self.path));
        self.path = found.map_err(|error| error.to_string())?;
        if let Some(runtime) = self.runtime.as_mut().filter(|it| it.components().count() > 1) {
            *runtime = path::absolute(&runtime).map_err(|error| error.to_string())?;
        }
        Ok(self)
    }

    pub(crate) fn folder(&self) -> &Path {
        if self.path.is_dir() { &self.path } else { self.path.parent().unwrap_or(&self.path) }
    }

    pub(crate) fn default_name(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default();
        let folder =
            self.folder().file_name().filter(|_| USUAL_SCRIPTS.iter().any(|it| stem == *it));
        folder.unwrap_or(stem).to_string_lossy().into_owned()
    }

    /// `shims` is the folder that holds their files.
    pub(crate) fn process(&self, shims: &Path) -> Command {
        let mut process = match (Engine::of(&self.path), &self.runtime) {
            (Some(Engine::Pygame), runtime) => {
                let mut python = Command::new(runtime.clone().unwrap_or_else(|| self.python()));
                python.args(["-B", "-u"]).arg(shims.join("pygame/tickscope_shim/__main__.py"));
                python
                    .arg(&self.path)
                    .envs([("PYTHONHASHSEED", "0"), ("PYTHONIOENCODING", "utf-8")]);
                python
            }
            (_, Some(runtime)) => {
                let mut runtime = Command::new(runtime);
                runtime.arg(&self.path);
                runtime
            }
            (_, None) => Command::new(&self.path),
        };
        process.args(&self.arguments).current_dir(self.folder());
        process
    }

    /// That of a virtual environment around or beside the script, or the one that the script names.
    fn python(&self) -> PathBuf {
        let folders = || self.folder().ancestors();
        let beside = folders().take(ENVIRONMENT_LEVELS);
        let beside = beside.flat_map(|folder| [".venv", "venv", "env"].map(|it| folder.join(it)));
        let mut environments = beside.chain(folders().map(PathBuf::from));
        let environment = environments.find(|it| it.join("pyvenv.cfg").is_file());
        // Only an installed script, which has no extension, is meant to be run by its first line.
        let named = || {
            python_named_in(&first_line(&self.path)?).filter(|_| self.path.extension().is_none())
        };
        (environment.map(|it| it.join(PYTHON_IN_ENVIRONMENT)))
            .or_else(|| named().map(PathBuf::from))
            .unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into())
    }
}

fn first_line(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    path.is_file().then(|| File::open(path).ok())??.take(256).read_to_end(&mut start).ok()?;
    start.split(|&byte| byte == b'\n').next().map(Vec::from)
}

fn python_named_in(first_line: &[u8]) -> Option<OsString> {
    let mut words = str::from_utf8(first_line.strip_prefix(b"#!")?).ok()?.split_whitespace();
    words
        .find(|word| word.rsplit('/').next().is_some_and(|it| it.starts_with("python")))
        .map(Into::into)
}
