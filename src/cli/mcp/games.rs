//! The games that the server may start: the sims of this build, and those on its command line.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use tickscope_external::{ExternalGame, GameCommand};
use tickscope_format::files::error::FileError;
use tickscope_run::{file_version::FileVersion, host::Host};

use crate::cli::{meter::metered, output::Failure};

pub struct Games {
    sims: Vec<Host>,
    /// Each with its last start.
    external: Vec<(GameCommand, Option<Arc<Build>>)>,
}

/// A game as its source was at one time.
pub struct Build {
    /// As `open` takes it.
    pub name: String,
    pub command: Option<GameCommand>,
    /// The game is the last. The sims are there for files that are of one of those.
    pub hosts: Vec<Host>,
    sources: Vec<(PathBuf, Option<FileVersion>)>,
}

impl Build {
    pub fn host(&self) -> &Host {
        self.hosts.last().expect("it has its game")
    }

    /// New processes of the game would run other code than the old ones.
    pub fn changed_source(&self) -> Option<&Path> {
        self.sources
            .iter()
            .find(|(path, version)| FileVersion::of(path).ok() != *version)
            .map(|(path, _)| &**path)
    }
}

impl Games {
    pub fn new(sims: Vec<Host>, games: Vec<GameCommand>) -> Result<Self, FileError> {
        let is_sim = |game: &GameCommand| Host::named(&sims, &game.path.to_string_lossy()).is_ok();
        let external =
            Vec::from_iter(games.into_iter().filter(|it| !is_sim(it)).map(|it| (it, None)));
        match external.iter().find(|(game, _)| !GameCommand::is_game(&game.path)) {
            Some((game, _)) if game.path.exists() => {
                Err(FileError::new(&game.path, "this is no game"))
            }
            Some((game, _)) => Err(FileError::new(&game.path, "no such file or folder")),
            None => Ok(Self { sims, external }),
        }
    }

    /// Those that the person named, or else the sims.
    pub fn names(&self) -> Vec<String> {
        match self.external.is_empty() {
            true => self.sims.iter().map(|host| host.info.name.clone()).collect(),
            false => {
                self.external.iter().map(|(game, _)| game.path.display().to_string()).collect()
            }
        }
    }

    /// The game under its present source. `name` may be left out if there is only one, or if a file
    /// will say which sim it is of.
    pub fn build(&mut self, name: Option<&str>, is_for_file: bool) -> Result<Arc<Build>, Failure> {
        let is_named = |(game, _): &(GameCommand, _)| {
            name.map_or(self.external.len() == 1, |name| {
                let real = |path: &Path| path.canonicalize().ok();
                game.path == Path::new(name)
                    || real(&game.path).is_some_and(|it| Some(it) == real(name.as_ref()))
            })
        };
        if let Some(index) = self.external.iter().position(is_named) {
            return self.start(index);
        }
        let sim = match name {
            Some(name) => Host::named(&self.sims, name).ok(),
            None => self
                .sims
                .first()
                .filter(|_| self.external.is_empty() && (is_for_file || self.sims.len() == 1)),
        };
        let sim = sim.ok_or_else(|| {
            let rule =
                name.map_or("", |_| "this server starts only the games on its command line; ");
            Failure::input(format!("{rule}give `game` as one of: {}", self.names().join(", ")))
        })?;
        let hosts = self.sims.iter().chain([sim]).cloned().collect();
        Ok(Arc::new(Build {
            name: sim.info.name.clone(),
            command: None,
            hosts,
            sources: Vec::new(),
        }))
    }

    fn start(&mut self, index: usize) -> Result<Arc<Build>, Failure> {
        let (command, last) = &mut self.external[index];
        if let Some(build) = last.as_ref().filter(|it| it.changed_source().is_none()) {
            return Ok(build.clone());
        }
        let game = metered("Starting", |_| ExternalGame::open(command.clone()));
        let game = game.map_err(|cause| FileError::new(&command.path, cause))?;
        let build = Build {
            name: command.path.display().to_string(),
            command: Some(command.clone()),
            hosts: self.sims.iter().cloned().chain([game.host()]).collect(),
            sources: game
                .sources()
                .iter()
                .map(|path| (path.clone(), FileVersion::of(path).ok()))
                .collect(),
        };
        Ok(last.insert(build.into()).clone())
    }
}
