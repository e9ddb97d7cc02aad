//! Random commands of every kind, with arguments that are often out of place.

use std::path::{Path, PathBuf};

use egui::PointerButton;

use super::dice::Dice;
use crate::{
    analysis::{
        compare::{Origin, Runner, Splitting},
        search::{Direction, Query},
        story::EdgeRef,
        sweep::Range,
    },
    engine::EdgeKind,
    history::{
        clock::{ClockChoice, ClockKind},
        edit::Edit,
        log::Control,
    },
    sim::host::Slot,
    ui::{
        app::App,
        command::{Command, Filing, UnsavedAnswer, Viewing},
        compare::{Comparing, Pick},
        controls::{Handling, Mapping},
        recovering::Recovering,
        session::{
            Checking, Editing, Finding, Pacing, Picking, Plotted, Probing, Reload, Transport,
            Tuning,
        },
        verbs::VERBS,
    },
};

/// Any command may be given any of these, whether it exists yet or not.
const FILES: [&str; 6] = ["a.tick", "b.tick", "laps.csv", "out.csv", "one.ron", "two.ron"];
const RATES: [&str; 4] = ["20", "47", "144", "60,stall=95ms/1s"];
const FIELDS: [&str; 4] = ["player.position.y", "player.coyote", "car.heading", "nothing"];
const NUMBERS: [&str; 3] = ["run.speed", "jump.height", "top_speed"];

pub struct Chooser<'a> {
    pub dice: &'a mut Dice,
    pub app: &'a App,
    pub folder: &'a Path,
}

impl Chooser<'_> {
    pub fn command(&mut self) -> Command {
        match self.dice.below(40) {
            0..=14 => VERBS[self.dice.below(VERBS.len())].command.clone(),
            15..=20 => self.transport().into(),
            21..=24 => self.editing().into(),
            25..=31 => self.comparing().into(),
            32 | 33 => self.tuning().into(),
            34 => self.filing().into(),
            35 => self.finding().into(),
            36 => Viewing::Overlay(None).into(),
            _ => self.other(),
        }
    }

    fn file(&mut self) -> PathBuf {
        self.folder.join(self.dice.pick(&FILES))
    }

    /// Now and then one past the last.
    fn branch(&mut self) -> usize {
        self.dice.below(self.app.session.run.branches.len() + 1)
    }

    fn step(&mut self) -> u64 {
        self.dice.below(self.app.session.lanes().steps() as usize + 1) as u64
    }

    fn frame(&mut self) -> usize {
        1 + self.dice.below(self.app.session.lanes().frame_count())
    }

    fn control(&mut self) -> Control {
        Control::first_seat(Slot(self.dice.below(self.app.session.game().actions.len()) as u8))
    }

    fn runner(&mut self) -> Runner {
        self.dice.pick(&Runner::BOTH)
    }

    fn transport(&mut self) -> Transport {
        let session = &self.app.session;
        match self.dice.below(9) {
            0 => Transport::Simulate(self.dice.pick(&RATES).parse().ok()),
            1 => Transport::SetClock(ClockChoice {
                kind: self.dice.pick(&ClockKind::ALL),
                cap: (self.dice.below(4) as u32).try_into().ok(),
                backlog: self.dice.one_in(2),
            }),
            2 => Transport::Toggle(self.control()),
            3 => Transport::Loop(Some(self.step()..=self.step())),
            4 => Transport::ClearNextFrame,
            5 => Transport::Speed(self.dice.below(12) as i8 - 6),
            _ => {
                let x = self.dice.fraction() * session.axis.length(session.lanes());
                Transport::Seek(session.axis.cursor_at(session.branch(), x))
            }
        }
    }

    fn editing(&mut self) -> Editing {
        let (control, frame) = (self.control(), self.frame());
        match self.dice.below(9) {
            0 | 1 => Editing::SwitchTo(self.branch()),
            2 => Editing::Rename(self.branch(), self.dice.pick(&["", "Original", "ü"]).into()),
            3 => Editing::Delete(self.branch()),
            4 => Editing::SetBaseline(Some(self.branch())),
            5 => Editing::Annotate(self.step(), "Here".into()),
            6 => Editing::DeleteBookmark(self.step()),
            _ => Editing::Apply(Edit::Add { control, frames: frame..=frame + self.dice.below(20) }),
        }
    }

    fn tuning(&mut self) -> Tuning {
        let (path, value) = (self.dice.pick(&NUMBERS).into(), 12.0 * self.dice.fraction() - 1.0);
        match self.dice.below(10) {
            0 => Tuning::Watch(self.file()),
            1 => Tuning::WriteTo(self.file()),
            2 => Tuning::Restore(self.app.session.run.branches[0].branch.lanes.config().clone()),
            3 => Tuning::Try(Some(Range { path, from: value, to: 9.0, count: 2, is_whole: false })),
            4 => Tuning::PointAt(Some(self.dice.below(3))),
            5 => Tuning::SetReload(self.dice.pick(&[Reload::FromStart, Reload::FromThisStep])),
            6 => Tuning::LetPilotDriveAgain(self.dice.one_in(2)),
            _ => Tuning::Set {
                path,
                value: format!("{value:.1}"),
                drag: self.dice.pick(&[None, Some(1)]),
            },
        }
    }

    fn filing(&mut self) -> Filing {
        match self.dice.below(9) {
            0 => Filing::NewRun(self.dice.below(2)),
            1 | 2 => Filing::Example { game: 0, example: 1 + self.dice.below(6) },
            3 | 4 => Filing::Open(vec![self.file()]),
            5 => Filing::Open(vec![self.file(), self.file()]),
            6 => Filing::SaveAs(self.file()),
            7 => Filing::SaveScenario(self.file()),
            _ => Filing::ExportChannels(self.file()),
        }
    }

    fn finding(&mut self) -> Finding {
        let field = self.dice.pick(&FIELDS);
        let queries = [
            Query::Event(String::new()),
            Query::Edge(self.control().action, EdgeKind::Press),
            Query::MissedEdge,
            Query::DroppedStep,
            Query::TimerFires(field.parse().unwrap()),
            Query::Change(field.parse().unwrap()),
            Query::Field(format!("{field} > 3").parse().unwrap()),
        ];
        let query = self.dice.pick(&queries);
        match self.dice.below(4) {
            0 => Finding::Latest(query),
            1 => Finding::ToggleBreakpoint(query),
            _ => Finding::Search(query, self.dice.pick(&[Direction::Back, Direction::Forward])),
        }
    }

    fn comparing(&mut self) -> Comparing {
        let (runner, index) = (self.runner(), self.branch());
        let extent = self.app.compare.study().map_or(0.0..1.0, |study| study.extent());
        let place = extent.start + (1.2 * self.dice.fraction() - 0.1) * (extent.end - extent.start);
        let name = self.dice.pick(&["speed", "Throttle", "position.x"]).to_owned();
        match self.dice.below(18) {
            0 => Comparing::Open(runner, self.file()),
            1 | 2 => Comparing::OpenPair(
                self.dice
                    .pick(&[["a.tick", "b.tick"], ["laps.csv"; 2]])
                    .map(|it| self.folder.join(it)),
            ),
            3 => Comparing::WithBranch(index),
            4 | 5 => {
                use Pick::*;
                let picks = [Live, Baseline, OfOpenRun(index), OfRecording(index), SameAsOther];
                Comparing::Choose(runner, self.dice.pick(&picks))
            }
            6 => Comparing::AskColumns(runner),
            7 => Comparing::Columns(runner, Some(Default::default())),
            8 => Comparing::Lap {
                runner,
                of: self.runner(),
                lap: self.dice.pick(&[None, Some(1), Some(2)]),
            },
            9 => {
                Comparing::Origin(self.dice.pick(&[Origin::Auto, Origin::Absolute, Origin::Start]))
            }
            10 => Comparing::DistanceChannel(self.dice.one_in(4).then_some(name)),
            11 => Comparing::ToggleChannel(name),
            12 => Comparing::Split(self.dice.pick(&[Splitting::Checkpoints, Splitting::Equal(50)])),
            13 => Comparing::ExportCsv(self.folder.join("out.csv")),
            14 => Comparing::SeekSecond(place),
            _ => Comparing::Seek(place),
        }
    }

    fn other(&mut self) -> Command {
        let schedule = self.dice.pick(&RATES).parse().unwrap();
        let channel = self.dice.below(self.app.session.game().channels.len());
        match self.dice.below(16) {
            0 => Picking::Edge(EdgeRef { control: self.control(), row: self.dice.below(6) }).into(),
            1 => Probing::Toggle(Plotted::Field(self.dice.pick(&FIELDS).parse().unwrap())).into(),
            2 => Probing::Toggle(Plotted::Channel(channel)).into(),
            3 => Checking::DiffWith(self.file()).into(),
            4 => Pacing::Add(self.dice.pick(&RATES).into()).into(),
            5 => Pacing::Open(schedule).into(),
            6 => Pacing::Remove(schedule).into(),
            7 => Pacing::SetStepCost(self.dice.pick(&[0, 9_000_000])).into(),
            8 => Pacing::Simulate(self.file().display().to_string()).into(),
            9 => Mapping::Watch(self.file()).into(),
            10 => Mapping::WriteTo(self.folder.join("two.ron")).into(),
            11 => Handling::Click(PointerButton::Primary).into(),
            12 => Recovering::Later.into(),
            13 => Filing::Unsaved(UnsavedAnswer::Discard).into(),
            14 => Viewing::DismissError.into(),
            _ => Command::CancelWork,
        }
    }
}

pub const KINDS: usize = 15;

/// A new kind of command fails to compile here, and then fails the test until it is sent.
pub fn kind_of(command: &Command) -> usize {
    match command {
        Command::Filing(_) => 0,
        Command::Viewing(_) => 1,
        Command::Transport(_) => 2,
        Command::Editing(_) => 3,
        Command::Picking(_) => 4,
        Command::Tuning(_) => 5,
        Command::Finding(_) => 6,
        Command::Probing(_) => 7,
        Command::Checking(_) => 8,
        Command::Pacing(_) => 9,
        Command::Comparing(_) => 10,
        Command::Mapping(_) => 11,
        Command::Handling(_) => 12,
        Command::Recovering(_) => 13,
        Command::CancelWork => KINDS - 1,
    }
}
