//! Carries out the commands that choose runs, or that reach outside the comparison.

use std::path::PathBuf;

use tickscope_engine::sim::Role;
use tickscope_laps::compare::{self, RunLabel};
use tickscope_run::host::Host;

use super::{
    command::{CompareCommand, CompareEffect},
    runs::{ComparedRun, LoadedRun, RunChoice},
    state::CompareState,
};
use crate::session::{CommandResult, EditCommand, Session, SessionFactory};

impl CompareState {
    pub fn apply(
        &mut self,
        session: &mut Session,
        factory: &SessionFactory,
        command: CompareCommand,
    ) -> CommandResult<CompareEffect> {
        self.why_not(&command, session).map_or(Ok(()), Err)?;
        match command {
            CompareCommand::OpenPair([a, b]) => {
                self.clear();
                self.open(RunLabel::A, a, factory);
                self.open(RunLabel::B, b, factory);
            }
            CompareCommand::OpenNext(path) => self.open(
                if self.slots[0].is_empty() { RunLabel::A } else { RunLabel::B },
                path,
                factory,
            ),
            CompareCommand::Open(label, path) => self.open(label, path, factory),
            CompareCommand::WithBranch(index) => {
                self.clear();
                session.apply(EditCommand::SetGhost(Some(index)))?;
            }
            CompareCommand::FollowGhost => self.clear(),
            CompareCommand::Demonstrate => self.demonstrate(factory)?,
            CompareCommand::AskColumns(label) => {
                if let Some(RunChoice::Fixed(run)) = &self.slots[label.index()].chosen
                    && let ComparedRun::LapFile { path, columns, .. } = &**run
                {
                    let (path, columns) = (path.clone(), columns.clone());
                    self.read(label, move |progress| {
                        LoadedRun::ask_for_columns(path, columns, None, progress)
                    });
                }
            }
            CompareCommand::Columns(label, columns) => {
                let question = self.slots[label.index()].question.take();
                if let Some((asked, columns)) = question.zip(columns) {
                    self.read(label, move |done| {
                        LoadedRun::of_table(asked.path.clone(), Some(columns), done)
                    });
                }
            }
            CompareCommand::PlayAgainstA => {
                self.pin(session);
                self.choose(RunLabel::B, RunChoice::Live);
                return Ok(CompareEffect::ShowDebugger);
            }
            CompareCommand::Zoom(factor) => return Ok(CompareEffect::Zoom(factor)),
            CompareCommand::Zoomed(xs) => {
                self.zoomed = xs;
                return Ok(CompareEffect::Nothing);
            }
            CompareCommand::Debug(label) => return self.debug(session, factory, label),
            CompareCommand::OpenOverlay(path) => {
                self.open_overlay(path, factory.log_options.clone())?
            }
            CompareCommand::ExportCsv(path) => {
                return Ok(CompareEffect::Export(path, self.export_plots()?));
            }
            CompareCommand::ExportCorners(path) => {
                return Ok(CompareEffect::Export(path, self.export_corners()?));
            }
            CompareCommand::ExportPicture(path) => return Ok(CompareEffect::TakePicture(path)),
            command => self.adjust(command, session)?,
        }
        Ok(CompareEffect::ShowComparison)
    }

    fn open(&mut self, label: RunLabel, path: PathBuf, factory: &SessionFactory) {
        let log = factory.log_options.clone();
        self.read(label, move |progress| LoadedRun::of(&path, None, &log, progress));
    }

    fn demonstrate(&mut self, factory: &SessionFactory) -> CommandResult {
        let has_pilot = |host: &&Host| {
            factory.fresh(host, host.built_in_config, 0).is_ok_and(|run| run.transport.has_pilot)
        };
        let host = (factory.hosts.iter())
            .filter(|host| host.info.channel_with(Role::Distance).is_some())
            .filter(has_pilot)
            .min_by_key(|host| host.info.channel_with(Role::Lap).is_none())
            .ok_or("No game in this build has both a pilot and a distance channel.")?;
        self.clear();
        for (label, seed) in RunLabel::BOTH.into_iter().zip(1..) {
            let (factory, host) = (factory.clone(), host.clone());
            self.read(label, move |progress| {
                ComparedRun::by_pilot(&factory, &host, seed, progress).map(LoadedRun::Ready)
            });
        }
        Ok(())
    }

    pub fn why_not(&self, command: &CompareCommand, session: &Session) -> Option<&'static str> {
        use CompareCommand::*;
        let unless = |can: bool, why: &'static str| (!can).then_some(why);
        match command {
            FollowGhost => unless(
                session.chosen_ghost.is_some(),
                "There is no ghost yet. Rewind, edit a press or change the config.",
            ),
            TwoLaps | PlayAgainstA => {
                unless(self.choice(RunLabel::A, session).is_some(), "Choose run A first.")
            }
            ClearMarks => unless(!self.marks.is_empty(), "There are no marks."),
            Debug(label) => self.view().map_or_else(Some, |view| {
                let is_recorded = view.runs[label.index()].as_recorded().is_some();
                unless(is_recorded, "A lap file has no steps to debug.")
            }),
            ExportCorners(_) => self.why_no_corners(),
            Align(compare::Align::Position) => self.view().map_or_else(Some, |view| {
                unless(view.comparison.has_positions, "This needs coordinates in both runs.")
            }),
            ToggleGpsOffset => self.view().map_or_else(Some, |view| {
                unless(
                    view.comparison.gps_offset.is_some(),
                    "No offset was found between two GPS paths.",
                )
            }),
            Align(_) | ToggleAlong | ToggleDifference | ToggleGhost | ToggleSecondCursor
            | ToggleMark | ExportCsv(_) | ExportPicture(_) => self.view().err(),
            _ => None,
        }
    }

    pub fn why_no_corners(&self) -> Option<&'static str> {
        self.view()
            .map_or_else(Some, |it| it.corners.is_empty().then_some("No corners were found."))
    }

    pub fn is_on(&self, command: &CompareCommand) -> bool {
        match command {
            CompareCommand::ToggleDifference => self.setup.shows_difference,
            CompareCommand::Align(align) => {
                self.view().is_ok_and(|it| it.comparison.align == *align)
            }
            CompareCommand::ToggleGpsOffset => self.setup.options.remove_gps_offset,
            CompareCommand::ToggleScale => self.setup.options.scale,
            CompareCommand::ToggleSpikes => self.setup.options.keep_spikes,
            CompareCommand::ToggleGhost => self.run_states.at_same_distance,
            CompareCommand::ToggleSecondCursor => self.second_cursor.is_some(),
            _ => false,
        }
    }
}
