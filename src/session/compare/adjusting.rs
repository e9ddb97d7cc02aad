//! The commands that change only the bench: which runs and laps, how they are shown, and where the
//! cursors and marks are.

use super::{
    command::{CompareCommand, Pick},
    runs::{ComparedRun, RunChoice},
    state::CompareState,
};
use crate::{
    analysis::{
        compare::{Along, RunLabel, Splitting},
        search::Direction,
    },
    session::{CommandResult, Session},
};

/// A mark this near the cursor, as a share of the common distance, is the mark at the cursor.
const MARK_REACH: f64 = 0.002;

impl CompareState {
    pub(super) fn adjust(&mut self, command: CompareCommand, session: &Session) -> CommandResult {
        let setup = &mut self.setup;
        match command {
            CompareCommand::Choose(runner, pick) => self.pick(runner, pick, session),
            CompareCommand::TwoLaps => {
                self.pick(RunLabel::B, Pick::SameAsOther, session);
                self.setup.two_laps = true;
            }
            CompareCommand::Swap => {
                self.pin(session);
                let options = &mut self.setup.options;
                std::mem::swap(&mut options.lap_a, &mut options.lap_b);
                self.slots.reverse();
                self.choices += 1;
            }
            CompareCommand::Lap { runner, of, lap } => self.set_lap(runner, of, lap, session),
            CompareCommand::Origin(origin) => setup.origin = Some(origin),
            CompareCommand::DistanceChannel(channel) => {
                setup.options.distance_channel = channel;
                self.choices += 1;
            }
            CompareCommand::ToggleScale => setup.options.scale ^= true,
            CompareCommand::ToggleSpikes => setup.options.keep_spikes ^= true,
            CompareCommand::ToggleAlong if setup.along == Along::Time => {
                setup.along = Along::Distance
            }
            CompareCommand::ToggleAlong => setup.along = Along::Time,
            CompareCommand::ToggleDifference => setup.shows_difference ^= true,
            CompareCommand::ToggleGhost => self.ghosts.at_same_distance ^= true,
            CompareCommand::Split(splitting) => setup.splitting = Some(splitting),
            CompareCommand::ClearMarks => self.set_marks(Vec::new()),
            command => self.point(command)?,
        }
        Ok(())
    }

    /// The commands that refer to what is on show.
    fn point(&mut self, command: CompareCommand) -> CommandResult {
        let study = self.study()?.clone();
        let extent = study.extent();
        let inside = |x: f64| x.clamp(extent.start, extent.end);
        match command {
            CompareCommand::Seek(x) => self.cursor = inside(x),
            CompareCommand::SeekSecond(x) => self.second_cursor = Some(inside(x)),
            CompareCommand::Step(direction) => {
                let places = study.along.places(&study.comparison.a.trace);
                let next = match direction {
                    Direction::Forward => places.partition_point(|&x| x <= self.cursor),
                    Direction::Back => places.partition_point(|&x| x < self.cursor).max(1) - 1,
                };
                self.cursor = inside(places.get(next).copied().unwrap_or(extent.end));
            }
            CompareCommand::Sector(direction) => {
                let mut starts = study.sectors.iter().map(|sector| study.place_of(sector.from));
                self.cursor = inside(match direction {
                    Direction::Forward => starts.find(|&x| x > self.cursor).unwrap_or(extent.end),
                    Direction::Back => starts.rfind(|&x| x < self.cursor).unwrap_or(extent.start),
                });
            }
            CompareCommand::ToggleSecondCursor => {
                let gap = 0.1 * (extent.end - extent.start);
                let x = self.cursor + if self.cursor + gap <= extent.end { gap } else { -gap };
                self.second_cursor = self.second_cursor.is_none().then_some(x);
            }
            CompareCommand::ToggleMark => {
                let (common, here) = (&study.comparison.common, study.distance_at(self.cursor));
                let reach = MARK_REACH * (common.end() - common.start());
                let mut marks = self.marks.clone();
                marks.retain(|mark| (mark - here).abs() > reach);
                marks.extend((marks.len() == self.marks.len()).then_some(here));
                self.set_marks(marks);
            }
            CompareCommand::ToggleChannel(name) => {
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
        let sources = RunLabel::BOTH.map(|runner| self.source(runner, session));
        self.slots.iter_mut().zip(sources).for_each(|(slot, source)| slot.chosen = source);
        if std::mem::take(&mut self.setup.two_laps)
            && let Ok(study) = self.study().cloned()
        {
            let options = &mut self.setup.options;
            (options.lap_a, options.lap_b) = (study.comparison.a.lap, study.comparison.b.lap);
        }
    }

    fn pick(&mut self, runner: RunLabel, pick: Pick, session: &Session) {
        self.pin(session);
        let source = match pick {
            Pick::Live => Some(RunChoice::Live),
            Pick::Baseline => Some(RunChoice::Baseline),
            Pick::OfOpenRun(index) => (index < session.run.branches.len())
                .then(|| RunChoice::Fixed(ComparedRun::of_session(session, index).into())),
            Pick::OfRecording(index) => (self.source(runner, session))
                .and_then(|source| source.entrant(session)?.as_played()?.on_branch(index))
                .map(|entrant| RunChoice::Fixed(entrant.into())),
            Pick::SameAsOther => self.source(runner.other(), session),
        };
        if let Some(source) = source {
            self.choose(runner, source);
        }
    }

    fn set_lap(&mut self, runner: RunLabel, of: RunLabel, lap: Option<i64>, session: &Session) {
        self.pin(session);
        if of != runner {
            self.pick(runner, Pick::SameAsOther, session);
        }
        *self.setup.options.lap_mut(runner) = lap;
        self.choices += 1;
    }

    fn set_marks(&mut self, marks: Vec<f64>) {
        self.setup.splitting = (!marks.is_empty()).then(|| Splitting::Marks(marks.clone()));
        self.marks = marks;
    }
}
