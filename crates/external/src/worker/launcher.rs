//! Starts the workers of one game.

use std::{
    env, fs,
    io::{self, BufReader},
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use tempfile::TempDir;
use tickscope_format::game::{Fault, Save, Saves};

use super::{
    Objects, Privacy, TIME_TO_START, Worker,
    process::{Guardian, Process},
};
use crate::{
    command::GameCommand,
    engines::{self, BuiltProgram},
    position::Start,
};

/// The part of a worker's folder that is its own.
pub const FILES: &str = "files";
/// The files of every shim, by their paths.
const SHIMS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shims.rs"));
/// The first worker fills it.
const PYTHON_BYTECODE: &str = "pygame/tickscope_shim/__pycache__";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Unseen,
    /// Unseen, and never asked for a picture.
    Undrawn,
    Live,
    Paused,
}

impl Mode {
    pub fn is_unseen(self) -> bool {
        matches!(self, Self::Unseen | Self::Undrawn)
    }
}

pub struct Launcher {
    pub command: GameCommand,
    /// If cargo built the game.
    pub built: Option<BuiltProgram>,
    pub(super) privacy: Privacy,
    pub(super) guardian: Guardian,
    shims: PathBuf,
    /// It has all that the workers write.
    folder: TempDir,
}

/// The saves of a run, and the folder that its workers find them in.
pub struct SavesFolder {
    pub(super) saves: Saves,
    pub(super) folder: TempDir,
}

impl Launcher {
    pub fn new(command: GameCommand) -> Result<Self, Fault> {
        let command = command.absolute().map_err(Fault)?;
        let folder = TempDir::with_prefix("tickscope-").map_err(no_folder)?;
        let guardian = Guardian::of(&[folder.path()]);
        let guardian =
            guardian.map_err(|error| Fault(format!("cannot watch over its processes: {error}")))?;
        let own_shims = folder.path().join("shims");
        for (name, text) in SHIMS {
            write_below(&own_shims, name, text.as_bytes()).map_err(no_folder)?;
        }
        fs::create_dir(own_shims.join(PYTHON_BYTECODE)).map_err(no_folder)?;
        let shims = env::var_os("TICKSCOPE_SHIMS").map_or(own_shims, PathBuf::from);
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let privacy = Privacy::new(command.folder(), env::home_dir().as_deref(), variables);
        if let Some(mut preparation) = engines::preparation(&command, folder.path()) {
            // Whatever went wrong here, the first worker tells it better.
            preparation.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            _ = guardian.spawn(&mut preparation).and_then(|mut child| child.wait());
        }
        let built = BuiltProgram::up_to_date(&command, folder.path()).map_err(Fault)?;
        Ok(Self { command, built, privacy, guardian, shims, folder })
    }

    pub fn folder_for(&self, saves: &Saves) -> Result<SavesFolder, Fault> {
        let folder = TempDir::with_prefix_in("saves", &self.folder).map_err(no_folder)?;
        for Save { name, contents } in saves.list() {
            let written = write_below(folder.path(), &name, &contents);
            written.map_err(|error| Fault(format!("cannot put back the save {name}: {error}")))?;
        }
        Ok(SavesFolder { saves: saves.clone(), folder })
    }

    /// A worker at step 0.
    pub(crate) fn start(
        self: &Arc<Self>,
        start: &Start,
        saves: &Arc<SavesFolder>,
        mode: Mode,
    ) -> Result<Worker, Fault> {
        let folder = self.new_folder()?;
        let own = folder.path().join(FILES);
        let mut command = match &self.built {
            Some(built) => built.worker(&self.command, &own, mode).map_err(no_folder)?,
            None => engines::worker(&self.command, &self.shims, &own, mode),
        };
        command.env("TICKSCOPE_DRAWS", if mode == Mode::Undrawn { "0" } else { "1" });
        let mode = match mode {
            Mode::Unseen | Mode::Undrawn => "unseen",
            Mode::Live => "live",
            Mode::Paused => "paused",
        };
        command
            .env("TICKSCOPE_WORKER", mode)
            .env("TICKSCOPE_SEED", start.seed.to_string())
            .env("TICKSCOPE_CONFIG", &start.config)
            .env("TICKSCOPE_FOLDER", own)
            .env("TICKSCOPE_SAVES", saves.folder.path());
        let program = PathBuf::from(command.get_program());
        let spawned = io::pipe().and_then(|(output, printed)| {
            // The command is dropped here, or the pipe would not end with the process.
            let mut command = command;
            command.stdin(Stdio::piped()).stdout(printed.try_clone()?).stderr(printed);
            Ok((self.guardian.spawn(&mut command)?, output))
        });
        let (mut child, output) = spawned.map_err(|error| {
            let hint = if program == self.command.path || self.built.is_some() {
                ""
            } else {
                ". --runtime names another"
            };
            Fault(format!("cannot start {}: {error}{hint}", program.display()))
        })?;
        let mut worker = Worker {
            input: Box::new(child.stdin.take().expect("it is piped")),
            output: BufReader::new(Box::new(output)),
            process: Process::of_child(child),
            launcher: self.clone(),
            saves: saves.clone(),
            folder,
            objects: Objects::default(),
            reading: None,
            last_answer: Arc::default(),
            work: Duration::ZERO,
        };
        worker.last_answer = worker.receive(TIME_TO_START)?.into();
        Ok(worker)
    }

    pub(super) fn new_folder(&self) -> Result<TempDir, Fault> {
        let folder = TempDir::with_prefix_in("", &self.folder).map_err(no_folder)?;
        fs::create_dir(folder.path().join(FILES)).map_err(no_folder).map(|()| folder)
    }
}

fn write_below(folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, contents)
}

fn no_folder(error: io::Error) -> Fault {
    Fault(format!("cannot write to the folder for temporary files: {error}"))
}
