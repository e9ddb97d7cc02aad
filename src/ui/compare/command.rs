//! What can be asked of the comparison, and what each request does.

use std::path::PathBuf;

use super::{
    bench::Bench,
    entrant::{Entrant, Reading, Source},
};
use crate::{
    analysis::{
        compare::{Along, Origin, Runner, Splitting},
        search::Direction,
    },
    files::laps::ColumnChoice,
    sim::{Role, host::Host},
    ui::{
        app::App,
        layout::Workspace,
        session::{Editing, Handled, Session},
    },
};

/// A mark this near the cursor, as a share of the common distance, is the mark at the cursor.
const MARK_REACH: f64 = 0.002;

#[derive(Clone, Debug, PartialEq)]
pub enum Comparing {
    OpenPair([PathBuf; 2]),
    /// Fills A if it is empty, and otherwise B.
    OpenNext(PathBuf),
    Open(Runner, PathBuf),
    Choose(Runner, Pick),
    /// This branch of the open run as A, and the current one as B.
    WithBranch(usize),
    FollowBaseline,
    Demonstrate,
    TwoLaps,
    PlayAgainstA,
    Swap,

    AskColumns(Runner),
    /// The answer to the column pickers. `None` cancels.
    Columns(Runner, Option<ColumnChoice>),
    /// Gives `runner` a lap of the run that is now `of`. `None` is the default.
    Lap {
        runner: Runner,
        of: Runner,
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
    ToggleSecondCursor,
    ToggleMark,
    ClearMarks,

    Debug(Runner),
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
    pub(in crate::ui) fn compare_runs(&mut self, command: Comparing) -> Handled {
        if let Some(why) = self.compare.why_not(&command, &self.session) {
            return Err(why.into());
        }
        let (bench, wake) = (&mut self.compare, &self.workshop.wake);
        match command {
            Comparing::OpenPair([a, b]) => {
                bench.clear();
                self.compare_runs(Comparing::Open(Runner::A, a))?;
                self.compare_runs(Comparing::Open(Runner::B, b))?;
            }
            Comparing::OpenNext(path) => {
                let runner = if bench.slots[0].is_empty() { Runner::A } else { Runner::B };
                self.compare_runs(Comparing::Open(runner, path))?;
            }
            Comparing::Open(runner, path) => bench.read(runner, wake, move |progress| {
                Reading::of(&path, ColumnChoice::default(), progress)
            }),
            Comparing::WithBranch(index) => {
                bench.clear();
                self.session.edit(Editing::SetBaseline(Some(index)))?;
            }
            Comparing::FollowBaseline => bench.clear(),
            Comparing::Demonstrate => self.demonstrate()?,
            Comparing::AskColumns(runner) => {
                if let Some(Source::Fixed(entrant)) = &bench.slots[runner.index()].chosen
                    && let Entrant::Logged { path, columns, .. } = &**entrant
                {
                    let (path, columns) = (path.clone(), columns.clone());
                    bench.read(runner, wake, move |_| Reading::reconsidered(path, columns));
                }
            }
            Comparing::Columns(runner, columns) => {
                let question = bench.slots[runner.index()].question.take();
                if let Some((asked, columns)) = question.zip(columns) {
                    bench.read(runner, wake, move |done| Reading::of(&asked.path, columns, done));
                }
            }
            Comparing::PlayAgainstA => {
                bench.pin(&self.session);
                bench.choose(Runner::B, Source::Live);
                self.workspace = Workspace::Debug;
                return Ok(());
            }
            Comparing::Debug(runner) => return self.debug(runner),
            Comparing::ExportCsv(path) => return self.export_comparison(path),
            Comparing::ExportPicture(path) => bench.sit_for(path),
            command => bench.adjust(command, &self.session)?,
        }
        self.workspace = Workspace::Compare;
        Ok(())
    }

    fn demonstrate(&mut self) -> Handled {
        let workshop = &self.workshop;
        let has_pilot = |host: &&Host| {
            workshop.fresh(host, host.built_in_config, 0).is_ok_and(|run| run.deck.has_pilot)
        };
        let host = (workshop.hosts.iter())
            .filter(|host| host.info.channel_with(Role::Distance).is_some())
            .filter(has_pilot)
            .min_by_key(|host| host.info.channel_with(Role::Lap).is_none())
            .ok_or("No game in this build has both a pilot and a distance channel.")?;
        self.compare.clear();
        for (runner, seed) in Runner::BOTH.into_iter().zip(1..) {
            let (workshop, host) = (workshop.clone(), host.clone());
            self.compare.read(runner, &self.workshop.wake, move |progress| {
                Entrant::by_pilot(&workshop, &host, seed, progress).map(Reading::Ready)
            });
        }
        Ok(())
    }
}

impl Bench {
    pub fn why_not(&self, command: &Comparing, session: &Session) -> Option<&'static str> {
        use Comparing::*;
        let unless = |can: bool, why: &'static str| (!can).then_some(why);
        match command {
            FollowBaseline => unless(
                session.baseline.is_some(),
                "There is no baseline yet. Rewind, edit a press or change the config.",
            ),
            TwoLaps | PlayAgainstA => {
                unless(self.source(Runner::A, session).is_some(), "Choose run A first.")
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

    pub fn is_on(&self, command: &Comparing) -> bool {
        match command {
            Comparing::ToggleDifference => self.setup.shows_difference,
            Comparing::ToggleScale => self.setup.options.scale,
            Comparing::ToggleSpikes => self.setup.options.keep_spikes,
            Comparing::ToggleGhost => self.ghosts.at_same_distance,
            Comparing::ToggleSecondCursor => self.second_cursor.is_some(),
            _ => false,
        }
    }

    /// The commands that need nothing but the bench.
    fn adjust(&mut self, command: Comparing, session: &Session) -> Handled {
        let setup = &mut self.setup;
        match command {
            Comparing::Choose(runner, pick) => self.pick(runner, pick, session),
            Comparing::TwoLaps => {
                self.pick(Runner::B, Pick::SameAsOther, session);
                self.setup.two_laps = true;
            }
            Comparing::Swap => {
                self.pin(session);
                let options = &mut self.setup.options;
                std::mem::swap(&mut options.lap_a, &mut options.lap_b);
                self.slots.reverse();
                self.choices += 1;
            }
            Comparing::Lap { runner, of, lap } => self.set_lap(runner, of, lap, session),
            Comparing::Origin(origin) => setup.options.origin = origin,
            Comparing::DistanceChannel(channel) => {
                setup.options.distance_channel = channel;
                self.choices += 1;
            }
            Comparing::ToggleScale => setup.options.scale ^= true,
            Comparing::ToggleSpikes => setup.options.keep_spikes ^= true,
            Comparing::ToggleAlong if setup.along == Along::Time => setup.along = Along::Distance,
            Comparing::ToggleAlong => setup.along = Along::Time,
            Comparing::ToggleDifference => setup.shows_difference ^= true,
            Comparing::ToggleGhost => self.ghosts.at_same_distance ^= true,
            Comparing::Split(splitting) => setup.splitting = Some(splitting),
            Comparing::ClearMarks => self.set_marks(Vec::new()),
            command => self.point(command)?,
        }
        Ok(())
    }

    /// The commands that refer to what is on show.
    fn point(&mut self, command: Comparing) -> Handled {
        let study = self.study()?.clone();
        let extent = study.extent();
        let inside = |x: f64| x.clamp(extent.start, extent.end);
        match command {
            Comparing::Seek(x) => self.cursor = inside(x),
            Comparing::SeekSecond(x) => self.second_cursor = Some(inside(x)),
            Comparing::Step(direction) => {
                let places = study.along.places(&study.comparison.a.trace);
                let next = match direction {
                    Direction::Forward => places.partition_point(|&x| x <= self.cursor),
                    Direction::Back => places.partition_point(|&x| x < self.cursor).max(1) - 1,
                };
                self.cursor = inside(places.get(next).copied().unwrap_or(extent.end));
            }
            Comparing::ToggleSecondCursor => {
                let gap = 0.1 * (extent.end - extent.start);
                let x = self.cursor + if self.cursor + gap <= extent.end { gap } else { -gap };
                self.second_cursor = self.second_cursor.is_none().then_some(x);
            }
            Comparing::ToggleMark => {
                let (common, here) = (&study.comparison.common, study.distance_at(self.cursor));
                let reach = MARK_REACH * (common.end() - common.start());
                let mut marks = self.marks.clone();
                marks.retain(|mark| (mark - here).abs() > reach);
                marks.extend((marks.len() == self.marks.len()).then_some(here));
                self.set_marks(marks);
            }
            Comparing::ToggleChannel(name) => {
                let on_show = || study.plots.iter().map(|plot| plot.pair.name.clone()).collect();
                let names: &mut Vec<String> = self.setup.channels.get_or_insert_with(on_show);
                match names.iter().position(|shown| *shown == name) {
                    Some(index) => _ = names.remove(index),
                    None => names.push(name),
                }
            }
            other => unreachable!("{other:?} has a handler of its own"),
        }
        Ok(())
    }

    /// Turns what was picked automatically into a choice, so that a part of it can be changed.
    pub(super) fn pin(&mut self, session: &Session) {
        let sources = Runner::BOTH.map(|runner| self.source(runner, session));
        self.slots.iter_mut().zip(sources).for_each(|(slot, source)| slot.chosen = source);
        if std::mem::take(&mut self.setup.two_laps)
            && let Ok(study) = self.study().cloned()
        {
            let options = &mut self.setup.options;
            (options.lap_a, options.lap_b) = (study.comparison.a.lap, study.comparison.b.lap);
        }
    }

    fn pick(&mut self, runner: Runner, pick: Pick, session: &Session) {
        self.pin(session);
        let source = match pick {
            Pick::Live => Some(Source::Live),
            Pick::Baseline => Some(Source::Baseline),
            Pick::OfOpenRun(index) => {
                Some(Source::Fixed(Entrant::of_session(session, index).into()))
            }
            Pick::OfRecording(index) => (self.source(runner, session))
                .and_then(|source| Some(source.entrant(session)?.as_played()?.on_branch(index)))
                .map(|entrant| Source::Fixed(entrant.into())),
            Pick::SameAsOther => self.source(runner.other(), session),
        };
        if let Some(source) = source {
            self.choose(runner, source);
        }
    }

    fn set_lap(&mut self, runner: Runner, of: Runner, lap: Option<i64>, session: &Session) {
        self.pin(session);
        if of != runner {
            self.pick(runner, Pick::SameAsOther, session);
        }
        // One lap is never wanted against a whole recording, so the other side goes along.
        if let Ok(study) = self.study().cloned()
            && let other = study.comparison.side(runner.other())
            && other.telemetry.is_recording()
            && other.lap.is_some() != lap.is_some()
        {
            let has_it = |number: &i64| other.telemetry.laps.iter().any(|it| it.number == *number);
            *self.setup.options.lap_mut(runner.other()) = lap.filter(has_it);
        }
        *self.setup.options.lap_mut(runner) = lap;
        self.choices += 1;
    }

    fn set_marks(&mut self, marks: Vec<f64>) {
        self.setup.splitting = (!marks.is_empty()).then(|| Splitting::Marks(marks.clone()));
        self.marks = marks;
    }
}
