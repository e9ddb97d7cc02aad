//! What can be asked of the comparison, and what each request does.

use std::path::PathBuf;

use super::{
    bench::CompareState,
    entrant::{ComparedRun, LoadedRun, RunChoice},
};
use crate::{
    analysis::{
        compare::{Origin, RunLabel, Splitting},
        search::Direction,
    },
    files::laps::ColumnChoice,
    sim::{Role, host::Host},
    ui::{
        app::App,
        layout::Workspace,
        session::{EditCommand, Handled, Session},
    },
};

const GESTURES: &str = "Click for the cursor, Shift-click for a second one, and scroll to zoom.";

#[derive(Clone, Debug, PartialEq)]
pub enum CompareCommand {
    OpenPair([PathBuf; 2]),
    /// Fills A if it is empty, and otherwise B.
    OpenNext(PathBuf),
    Open(RunLabel, PathBuf),
    Choose(RunLabel, Pick),
    /// This branch of the open run as A, and the current one as B.
    WithBranch(usize),
    FollowBaseline,
    Demonstrate,
    TwoLaps,
    PlayAgainstA,
    Swap,

    AskColumns(RunLabel),
    /// The answer to the column pickers. `None` cancels.
    Columns(RunLabel, Option<ColumnChoice>),
    /// Gives `runner` a lap of the run that is now `of`. `None` is the default.
    Lap {
        runner: RunLabel,
        of: RunLabel,
        lap: Option<i64>,
    },
    Origin(Origin),
    /// `None` is each run's own distance.
    DistanceChannel(Option<String>),
    ToggleScale,
    ToggleSpikes,

    ToggleAlong,
    ToggleDifference,
    ToggleChannel(String),
    ToggleGhost,
    Split(Splitting),

    /// To a place on the axis.
    Seek(f64),
    SeekSecond(f64),
    /// By one of A's samples.
    Step(Direction),
    /// To the next end of a sector.
    Sector(Direction),
    /// By this factor about the cursor, or out to everything.
    Zoom(Option<f64>),
    ToggleSecondCursor,
    ToggleMark,
    ClearMarks,

    Debug(RunLabel),
    ExportCsv(PathBuf),
    ExportPicture(PathBuf),
}

/// A run that needs no file to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Live,
    Baseline,
    OfOpenRun(usize),
    /// Another branch of the recording that is chosen now.
    OfRecording(usize),
    SameAsOther,
}

impl App {
    pub(in crate::ui) fn compare_runs(&mut self, command: CompareCommand) -> Handled {
        if let Some(why) = self.compare.why_not(&command, &self.session) {
            return Err(why.into());
        }
        if let CompareCommand::Open(_, path) = &command {
            self.settings.note_file(path);
        }
        if self.compare.study().is_err() {
            self.message = GESTURES.into();
        }
        let (bench, wake) = (&mut self.compare, &self.factory.wake);
        match command {
            CompareCommand::OpenPair([a, b]) => {
                bench.clear();
                self.compare_runs(CompareCommand::Open(RunLabel::A, a))?;
                self.compare_runs(CompareCommand::Open(RunLabel::B, b))?;
            }
            CompareCommand::OpenNext(path) => {
                let runner = if bench.slots[0].is_empty() { RunLabel::A } else { RunLabel::B };
                self.compare_runs(CompareCommand::Open(runner, path))?;
            }
            CompareCommand::Open(runner, path) => bench.read(runner, wake, move |progress| {
                LoadedRun::of(&path, ColumnChoice::default(), progress)
            }),
            CompareCommand::WithBranch(index) => {
                bench.clear();
                self.session.edit(EditCommand::SetBaseline(Some(index)))?;
            }
            CompareCommand::FollowBaseline => bench.clear(),
            CompareCommand::Demonstrate => self.demonstrate()?,
            CompareCommand::AskColumns(runner) => {
                if let Some(RunChoice::Fixed(entrant)) = &bench.slots[runner.index()].chosen
                    && let ComparedRun::Logged { path, columns, .. } = &**entrant
                {
                    let (path, columns) = (path.clone(), columns.clone());
                    bench.read(runner, wake, move |_| LoadedRun::reconsidered(path, columns));
                }
            }
            CompareCommand::Columns(runner, columns) => {
                let question = bench.slots[runner.index()].question.take();
                if let Some((asked, columns)) = question.zip(columns) {
                    bench.read(runner, wake, move |done| LoadedRun::of(&asked.path, columns, done));
                }
            }
            CompareCommand::PlayAgainstA => {
                bench.pin(&self.session);
                bench.choose(RunLabel::B, RunChoice::Live);
                self.workspace = Workspace::Debug;
                return Ok(());
            }
            CompareCommand::Zoom(factor) => self.compare_panels.zoom(factor),
            CompareCommand::Debug(runner) => return self.debug(runner),
            CompareCommand::ExportCsv(path) => return self.export_comparison(path),
            CompareCommand::ExportPicture(path) => bench.sit_for(path),
            command => bench.adjust(command, &self.session)?,
        }
        self.workspace = Workspace::Compare;
        Ok(())
    }

    fn demonstrate(&mut self) -> Handled {
        let factory = &self.factory;
        let has_pilot = |host: &&Host| {
            factory.fresh(host, host.built_in_config, 0).is_ok_and(|run| run.deck.has_pilot)
        };
        let host = (factory.hosts.iter())
            .filter(|host| host.info.channel_with(Role::Distance).is_some())
            .filter(has_pilot)
            .min_by_key(|host| host.info.channel_with(Role::Lap).is_none())
            .ok_or("No game in this build has both a pilot and a distance channel.")?;
        self.compare.clear();
        for (runner, seed) in RunLabel::BOTH.into_iter().zip(1..) {
            let (factory, host) = (factory.clone(), host.clone());
            self.compare.read(runner, &self.factory.wake, move |progress| {
                ComparedRun::by_pilot(&factory, &host, seed, progress).map(LoadedRun::Ready)
            });
        }
        Ok(())
    }
}

impl CompareState {
    pub fn why_not(&self, command: &CompareCommand, session: &Session) -> Option<&'static str> {
        use CompareCommand::*;
        let unless = |can: bool, why: &'static str| (!can).then_some(why);
        match command {
            FollowBaseline => unless(
                session.baseline.is_some(),
                "There is no baseline yet. Rewind, edit a press or change the config.",
            ),
            TwoLaps | PlayAgainstA => {
                unless(self.source(RunLabel::A, session).is_some(), "Choose run A first.")
            }
            ClearMarks => unless(!self.marks.is_empty(), "There are no marks."),
            Debug(runner) => self.study().map_or_else(Some, |study| {
                let is_played = study.entrants[runner.index()].as_played().is_some();
                unless(is_played, "A lap file has no steps to debug.")
            }),
            ToggleAlong | ToggleDifference | ToggleGhost | ToggleSecondCursor | ToggleMark
            | ExportCsv(_) | ExportPicture(_) => self.study().err(),
            _ => None,
        }
    }

    pub fn is_on(&self, command: &CompareCommand) -> bool {
        match command {
            CompareCommand::ToggleDifference => self.setup.shows_difference,
            CompareCommand::ToggleScale => self.setup.options.scale,
            CompareCommand::ToggleSpikes => self.setup.options.keep_spikes,
            CompareCommand::ToggleGhost => self.ghosts.at_same_distance,
            CompareCommand::ToggleSecondCursor => self.second_cursor.is_some(),
            _ => false,
        }
    }
}
