//! The commands that change only the comparison: its runs and laps, how they are shown, and the
//! cursors and marks.

use tickscope_analysis::search::Direction;
use tickscope_laps::compare::{Align, RunLabel, Splitting, XAxis};

use super::{
    command::{CompareCommand, Pick},
    lap_choice::LapChoice,
    runs::{ComparedRun, OverlayChoice, RunChoice},
    state::CompareState,
};
use crate::session::{CommandResult, Session};

/// A mark is at the cursor if it is within this fraction of the common distance.
const MARK_TOLERANCE: f64 = 0.002;

impl CompareState {
    pub(super) fn adjust(&mut self, command: CompareCommand, session: &Session) -> CommandResult {
        let setup = &mut self.setup;
        match command {
            CompareCommand::Choose(label, pick) => self.pick(label, pick, session),
            CompareCommand::TwoLaps => {
                self.pick(RunLabel::B, Pick::SameAsOther, session);
                self.setup.laps = LapChoice::TwoBest;
            }
            CompareCommand::Swap => {
                self.pin(session);
                let options = &mut self.setup.options;
                std::mem::swap(&mut options.lap_a, &mut options.lap_b);
                self.slots.reverse();
                self.choices += 1;
            }
            CompareCommand::Lap { label, of, lap } => self.set_lap(label, of, lap, session),
            CompareCommand::Origin(origin) => setup.options.origin = origin,
            CompareCommand::Align(align) => {
                setup.options.align = Some(align);
                // Both of these change the distance, which position replaces.
                if align == Align::Position {
                    (setup.options.scale, setup.options.distance_channel) = (false, None);
                }
            }
            CompareCommand::ToggleGpsOffset => setup.options.remove_gps_offset ^= true,
            CompareCommand::ToggleBranchOverlay(index) if index < session.run.branches.len() => {
                let run = ComparedRun::of_session(session, index).into();
                self.toggle_overlay(OverlayChoice { run, lap: None })?;
            }
            CompareCommand::RemoveOverlay(index) if index < setup.overlays.len() => {
                setup.overlays.remove(index);
            }
            CompareCommand::ToggleBranchOverlay(_) | CompareCommand::RemoveOverlay(_) => {}
            CompareCommand::DistanceChannel(channel) => {
                setup.options.align = None;
                setup.options.distance_channel = channel;
                self.choices += 1;
            }
            CompareCommand::ToggleScale => {
                (setup.options.scale, setup.options.align) = (!setup.options.scale, None)
            }
            CompareCommand::ToggleSpikes => setup.options.keep_spikes ^= true,
            CompareCommand::ToggleAlong if setup.along == XAxis::Time => {
                setup.along = XAxis::Distance
            }
            CompareCommand::ToggleAlong => setup.along = XAxis::Time,
            CompareCommand::ToggleDifference => setup.shows_difference ^= true,
            CompareCommand::ToggleGhost => self.run_states.at_same_distance ^= true,
            CompareCommand::Split(splitting) => setup.splitting = Some(splitting),
            CompareCommand::ClearMarks => self.set_marks(Vec::new()),
            command => self.adjust_view(command)?,
        }
        Ok(())
    }

    /// Handles the commands that need a finished comparison.
    fn adjust_view(&mut self, command: CompareCommand) -> CommandResult {
        let view = self.view()?.clone();
        let extent = view.extent();
        let inside = |x: f64| x.clamp(extent.start, extent.end);
        let shown = || view.plots.iter().map(|plot| plot.pair.name.clone()).collect();
        match command {
            CompareCommand::Seek(x) => self.cursor = inside(x),
            CompareCommand::SeekSecond(x) => self.second_cursor = Some(inside(x)),
            CompareCommand::Step(direction) => {
                let xs = view.along.xs(&view.comparison.a.travel);
                let next = match direction {
                    Direction::Forward => xs.partition_point(|&x| x <= self.cursor),
                    Direction::Back => xs.partition_point(|&x| x < self.cursor).max(1) - 1,
                };
                self.cursor = inside(xs.get(next).copied().unwrap_or(extent.end));
            }
            CompareCommand::Sector(direction) => {
                let mut starts = view.sectors.iter().map(|sector| view.x_of(sector.from));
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
                let (common, here) = (&view.comparison.common, view.distance_at(self.cursor));
                let reach = MARK_TOLERANCE * (common.end() - common.start());
                let mut marks = self.marks.clone();
                marks.retain(|mark| (mark - here).abs() > reach);
                marks.extend((marks.len() == self.marks.len()).then_some(here));
                self.set_marks(marks);
            }
            CompareCommand::ToggleOverlay { of, lap } => self.toggle_overlay(OverlayChoice {
                run: view.runs[of.index()].clone(),
                lap: Some(lap),
            })?,
            CompareCommand::AddExpression(text) => {
                let text = text.trim().to_owned();
                view.comparison.check_expression(&text).map_err(|error| error.located(&text))?;
                let is_channel = view.comparison.channels.iter().any(|pair| pair.name == text);
                if !is_channel && !self.setup.expressions.contains(&text) {
                    self.setup.expressions.push(text.clone());
                }
                let names = self.setup.channels.get_or_insert_with(shown);
                names.extend((!names.contains(&text)).then_some(text));
            }
            CompareCommand::ToggleChannel(name) => {
                let names: &mut Vec<String> = self.setup.channels.get_or_insert_with(shown);
                match names.iter().position(|shown| *shown == name) {
                    Some(index) => _ = names.remove(index),
                    None => names.push(name),
                }
            }
            other => unreachable!("{other:?} has a handler of its own"),
        }
        Ok(())
    }

    /// Turns the automatic choices into explicit ones, so that one of them can be changed.
    pub(super) fn pin(&mut self, session: &Session) {
        if matches!(self.lap_choice(session), LapChoice::TwoBest | LapChoice::TwoBestOrAlone) {
            self.pin_laps();
        }
        let choices = RunLabel::BOTH.map(|label| self.choice(label, session));
        self.slots.iter_mut().zip(choices).for_each(|(slot, choice)| slot.chosen = choice);
    }

    fn pin_laps(&mut self) {
        self.setup.laps = LapChoice::AsChosen;
        if let Ok(view) = self.view().cloned() {
            let options = &mut self.setup.options;
            (options.lap_a, options.lap_b) = (view.comparison.a.lap, view.comparison.b.lap);
        }
    }

    fn pick(&mut self, label: RunLabel, pick: Pick, session: &Session) {
        self.pin(session);
        let choice = match pick {
            Pick::Live => Some(RunChoice::Live),
            Pick::Ghost => Some(RunChoice::Ghost),
            Pick::OfOpenRun(index) => (index < session.run.branches.len())
                .then(|| RunChoice::Fixed(ComparedRun::of_session(session, index).into())),
            Pick::OfRecording(index) => (self.choice(label, session))
                .and_then(|choice| choice.run(session)?.as_recorded()?.on_branch(index))
                .map(|run| RunChoice::Fixed(run.into())),
            Pick::SameAsOther => self.choice(label.other(), session),
        };
        if let Some(choice) = choice {
            self.choose(label, choice);
        }
    }

    fn set_lap(&mut self, label: RunLabel, of: RunLabel, lap: Option<i64>, session: &Session) {
        self.pin(session);
        if self.setup.laps == LapChoice::Best {
            self.pin_laps();
        }
        if of != label {
            self.pick(label, Pick::SameAsOther, session);
        }
        (*self.setup.options.lap_mut(label), self.setup.laps) = (lap, LapChoice::AsChosen);
        self.choices += 1;
    }

    fn set_marks(&mut self, marks: Vec<f64>) {
        self.setup.splitting = (!marks.is_empty()).then(|| Splitting::Marks(marks.clone()));
        self.marks = marks;
    }
}
