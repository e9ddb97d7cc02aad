//! `--watch-code`: builds the game when its source is saved, and hands the run to the new program.

mod handover;

use std::{io::PipeReader, path::Path, time::Duration};

use tickscope_external::{BuildError, CargoTarget};
use tickscope_run::{file_version::FileVersion, run::Run};

pub use self::handover::Incoming;
use self::handover::Outgoing;
use super::{
    error::CommandResult,
    jobs::{JobSlot, Jobs},
    notices::Topic,
    parts::Session,
};
use crate::watch::{SourceWatch, Versions};

/// The new program shows the run, so this window should close.
pub struct HandedOver {
    /// If this is set, the process should wait for its end before it exits.
    pub successors: Option<PipeReader>,
}

pub struct Rebuilder {
    target: CargoTarget,
    /// Of the program that is running.
    own_version: Option<FileVersion>,
    jobs: Jobs,
    /// Taken just before the last build.
    versions: Versions,
    watching: Option<SourceWatch>,
    building: JobSlot<Result<(), BuildError>>,
    /// The run is written during the build, so that it is ready when the program is.
    packing: JobSlot<CommandResult<Outgoing>>,
    packed: Option<Outgoing>,
    is_built: bool,
    starting: JobSlot<Result<Option<PipeReader>, String>>,
}

impl Rebuilder {
    pub fn new(cargo_args: &[String], jobs: Jobs) -> Result<Self, String> {
        let program = std::env::current_exe().map_err(|error| error.to_string())?;
        let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        let package = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(".".into());
        let package = std::path::absolute(package).map_err(|error| error.to_string())?;
        let target = CargoTarget::of(program, package, cargo_args).ok_or(
            "--watch-code needs a program in cargo's target folder; start it with `cargo run`",
        )?;
        let mut versions = Versions::default();
        versions.add(target.sources());
        // A file that was saved while this program started counts as changed.
        for (_, version) in
            versions.0.iter_mut().filter(|(path, _)| modified(path) > modified(&target.program))
        {
            *version = None;
        }
        Ok(Self {
            own_version: FileVersion::of(&target.program).ok(),
            target,
            jobs,
            versions,
            watching: None,
            building: JobSlot::default(),
            packing: JobSlot::default(),
            packed: None,
            is_built: false,
            starting: JobSlot::default(),
        })
    }

    /// Whatever is done to the run now would be missing from the new program.
    pub fn is_handing_over(&self) -> bool {
        self.is_built || self.starting.is_running()
    }

    /// `view` describes what the window shows, for the new one. It is called at most once.
    pub fn update(
        &mut self,
        session: &mut Session,
        view: impl FnOnce(&Session) -> String,
    ) -> CommandResult<Option<HandedOver>> {
        if let Some(started) = self.starting.poll(Duration::ZERO)? {
            let failed = |why: String| {
                format!("The new build did not start: {why}. This is still the old one.")
            };
            return Ok(Some(HandedOver { successors: started.map_err(failed)? }));
        }
        if self.watching.take_if(|watch| watch.has_seen_save()).is_some() {
            self.start_build(session);
        }
        let result = self
            .poll_build(session)
            .and_then(|()| self.hand_over(session, view).inspect_err(|_| self.is_built = false));
        if !(self.watching.is_some() || self.building.is_running() || self.is_handing_over()) {
            self.watching = Some(SourceWatch::start(&self.versions, self.jobs.wake.clone())?);
        }
        result.map(|()| None)
    }

    fn start_build(&mut self, session: &Session) {
        self.versions = self.versions.now();
        let target = self.target.clone();
        self.building.start(&self.jobs, "Building", move |_| target.build());
        self.start_packing(session);
    }

    fn poll_build(&mut self, session: &mut Session) -> CommandResult {
        let Some(built) = self.building.poll(Duration::ZERO)? else { return Ok(()) };
        let more_files = match &built {
            Ok(()) => self.target.sources(),
            Err(error) => error.files.iter().cloned().collect(),
        };
        self.versions.add(more_files);
        match built {
            // Another save has made this build obsolete. The watcher starts the next one.
            _ if self.versions.now() != self.versions => {}
            Ok(()) => {
                session.context.notices.clear(Topic::Build);
                self.is_built = FileVersion::of(&self.target.program).ok() != self.own_version;
            }
            Err(BuildError { text, .. }) => {
                return Err(format!("The build failed. This is still the old one.\n{text}").into());
            }
        }
        Ok(())
    }

    fn start_packing(&mut self, session: &Session) {
        let (run, sources) = (run_to_hand_over(session), session.context.sources.clone());
        self.packed = None;
        self.packing.start(&self.jobs, "Storing the old run", move |progress| {
            Outgoing::write(run, sources, progress)
        });
    }

    fn hand_over(
        &mut self,
        session: &mut Session,
        view: impl FnOnce(&Session) -> String,
    ) -> CommandResult {
        if let Some(packed) = self.packing.poll(Duration::ZERO)? {
            self.packed = Some(packed?);
        }
        if !self.is_built || self.packing.is_running() || session.is_changing() {
            return Ok(());
        }
        session.transport.pause();
        let Some(packed) =
            self.packed.take().filter(|it| it.run.is_same_as(&run_to_hand_over(session)))
        else {
            self.start_packing(session);
            return Ok(());
        };
        let (program, view) = (self.target.program.clone(), view(session));
        self.is_built = false;
        self.starting.start(&self.jobs, "Starting the new build", move |progress| {
            packed.send(&program, &view, progress)
        });
        Ok(())
    }
}

/// The current branch of the result is the one whose input the new build should play.
fn run_to_hand_over(session: &Session) -> Run {
    let ghost =
        session.chosen_ghost.as_ref().filter(|_| session.replay_check.is_cut_short(session));
    let index =
        ghost.and_then(|ghost| session.run.branches.iter().position(|it| it.name == ghost.name));
    Run { current: index.unwrap_or(session.run.current), ..session.run.clone() }
}
