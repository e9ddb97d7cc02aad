//! Random commands of every kind, with arguments that are often out of place.

use std::path::{Path, PathBuf};

use egui::PointerButton;
use tickscope_analysis::{
    search::{Direction, Query},
    story::EdgeRef,
    sweep::ValueRange,
};
use tickscope_engine::EdgeKind;
use tickscope_format::{
    clock::{ClockChoice, ClockKind},
    entry::Control,
    game::ActionIndex,
};
use tickscope_laps::compare::{Origin, RunLabel, Splitting};
use tickscope_run::{edit::Edit, expression::Wanted};

use super::dice::Dice;
use crate::{
    session::{
        BlameCommand, CheckCommand, ConfigCommand, EditCommand, FindCommand, HuntCommand, HuntPlan,
        PacingCommand, PlotCommand, Plotted, Reload, SelectCommand, SweepCommand, TransportCommand,
        WhyCommand,
        compare::{CompareCommand, command::Pick},
    },
    ui::{
        app::App,
        command::{
            Command, FileCommand, KeyMapCommand, RecoveryCommand, UnsavedAnswer, ViewCommand,
        },
        command_table::COMMANDS,
        controls::MouseEvent,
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
            0..=14 => COMMANDS[self.dice.below(COMMANDS.len())].command.clone(),
            15..=20 => self.transport().into(),
            21..=24 => self.editing().into(),
            25..=31 => self.comparing().into(),
            32 | 33 => self.tuning(),
            34 => self.filing().into(),
            35 => self.finding().into(),
            36 => ViewCommand::Overlay(None).into(),
            37 => self.explaining(),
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
        Control::first_seat(ActionIndex(
            self.dice.below(self.app.session.game().actions.len()) as u8
        ))
    }

    fn runner(&mut self) -> RunLabel {
        self.dice.pick(&RunLabel::BOTH)
    }

    fn transport(&mut self) -> TransportCommand {
        let session = &self.app.session;
        match self.dice.below(9) {
            0 => TransportCommand::Simulate(self.dice.pick(&RATES).parse().ok()),
            1 => TransportCommand::SetClock(ClockChoice {
                kind: self.dice.pick(&ClockKind::ALL),
                cap: (self.dice.below(4) as u32).try_into().ok(),
                backlog: self.dice.one_in(2),
            }),
            2 => TransportCommand::Toggle(self.control()),
            3 => TransportCommand::Loop(Some(self.step()..=self.step())),
            4 => TransportCommand::ClearNextFrame,
            5 => TransportCommand::Speed(self.dice.below(12) as i8 - 6),
            _ => {
                let x = self.dice.fraction() * session.axis.length(session.lanes());
                TransportCommand::Seek(session.axis.cursor_at(session.branch(), x))
            }
        }
    }

    fn editing(&mut self) -> EditCommand {
        let (control, frame) = (self.control(), self.frame());
        match self.dice.below(9) {
            0 | 1 => EditCommand::SwitchTo(self.branch()),
            2 => EditCommand::Rename(self.branch(), self.dice.pick(&["", "Original", "ü"]).into()),
            3 => EditCommand::Delete(self.branch()),
            4 => EditCommand::SetGhost(Some(self.branch())),
            5 => EditCommand::Annotate(self.step(), "Here".into()),
            6 => EditCommand::DeleteBookmark(self.step()),
            _ => EditCommand::Apply(Edit::Add {
                control,
                frames: frame..=frame + self.dice.below(20),
            }),
        }
    }

    fn tuning(&mut self) -> Command {
        let (path, value) = (self.dice.pick(&NUMBERS).into(), 12.0 * self.dice.fraction() - 1.0);
        let command = match self.dice.below(10) {
            3 => {
                let range = ValueRange { path, from: value, to: 9.0, count: 2, is_whole: false };
                return SweepCommand::Try(Some(range)).into();
            }
            4 => return SweepCommand::PointAt(Some(self.dice.below(3))).into(),
            0 => ConfigCommand::Watch(self.file()),
            1 => ConfigCommand::WriteTo(self.file()),
            2 => ConfigCommand::Restore(
                self.app.session.run.branches[0].branch.lanes.config().clone(),
            ),
            5 => {
                ConfigCommand::SetReload(self.dice.pick(&[Reload::FromStart, Reload::FromThisStep]))
            }
            6 => ConfigCommand::LetPilotDriveAgain(self.dice.one_in(2)),
            _ => ConfigCommand::Set {
                path,
                value: format!("{value:.1}"),
                drag: self.dice.pick(&[None, Some(1)]),
            },
        };
        command.into()
    }

    fn filing(&mut self) -> FileCommand {
        match self.dice.below(9) {
            0 => FileCommand::NewRun(self.dice.below(2)),
            1 | 2 => FileCommand::Example { game: 0, example: 1 + self.dice.below(6) },
            3 | 4 => FileCommand::Open(vec![self.file()]),
            5 => FileCommand::Open(vec![self.file(), self.file()]),
            6 => FileCommand::SaveAs(self.file()),
            7 => FileCommand::SaveScenario(self.file()),
            _ => FileCommand::ExportChannels(self.file()),
        }
    }

    fn finding(&mut self) -> FindCommand {
        let field = self.dice.pick(&FIELDS);
        let condition =
            self.app.session.vocabulary().read(&format!("{field} > 3"), Wanted::Condition);
        let game = self.app.session.game().clone();
        let queries = [
            Query::event("").unwrap(),
            Query::edge(&game, self.control().action, EdgeKind::Press).unwrap_or(Query::MissedEdge),
            Query::MissedEdge,
            Query::DroppedStep,
            Query::TimerFires(field.parse().unwrap()),
            Query::change(&field.parse().unwrap()),
            condition.map_or(Query::DroppedStep, Query::Condition),
        ];
        let query = self.dice.pick(&queries);
        match self.dice.below(4) {
            0 => FindCommand::Latest(query),
            1 => FindCommand::ToggleBreakpoint(query),
            _ => FindCommand::Search(query, self.dice.pick(&[Direction::Back, Direction::Forward])),
        }
    }

    fn explaining(&mut self) -> Command {
        let report = self.app.session.why.answers.as_ref().map(|answers| &answers.report);
        let option = report.and_then(|report| report.options.get(self.dice.below(4)));
        let query = Query::event(self.dice.pick(&["Jumped", "Landed", "", "Nothing"])).unwrap();
        match (self.dice.below(8), option.and_then(|it| it.alternative.clone())) {
            (0 | 1, Some(alternative)) => WhyCommand::Keep(alternative).into(),
            (0..=2, alternative) => WhyCommand::PointAt(alternative).into(),
            (3, None) => WhyCommand::Ask(query, self.step()).into(),
            (3, _) => WhyCommand::Avoid(query, self.step()).into(),
            (4, _) => HuntCommand::Shrink(Some(query)).into(),
            (5, _) => HuntCommand::Start(HuntPlan {
                budget_steps: 3_000,
                is_from_cursor: true,
                ..HuntPlan::default()
            })
            .into(),
            (6, _) => BlameCommand::Ask("player.position".parse().unwrap()).into(),
            _ => HuntCommand::Keep.into(),
        }
    }

    fn comparing(&mut self) -> CompareCommand {
        let (runner, index) = (self.runner(), self.branch());
        let extent = self.app.compare.view().map_or(0.0..1.0, |view| view.extent());
        let place = extent.start + (1.2 * self.dice.fraction() - 0.1) * (extent.end - extent.start);
        let name = self.dice.pick(&["speed", "Throttle", "position.x"]).to_owned();
        match self.dice.below(23) {
            0 => CompareCommand::Open(runner, self.file()),
            1 | 2 => CompareCommand::OpenPair(
                self.dice
                    .pick(&[["a.tick", "b.tick"], ["laps.csv"; 2]])
                    .map(|it| self.folder.join(it)),
            ),
            3 => CompareCommand::WithBranch(index),
            4 | 5 => {
                use Pick::*;
                let picks = [Live, Ghost, OfOpenRun(index), OfRecording(index), SameAsOther];
                CompareCommand::Choose(runner, self.dice.pick(&picks))
            }
            6 => CompareCommand::AskColumns(runner),
            7 => CompareCommand::Columns(runner, Some(Default::default())),
            8 => CompareCommand::Lap {
                label: runner,
                of: self.runner(),
                lap: self.dice.pick(&[None, Some(1), Some(2)]),
            },
            9 => CompareCommand::Origin(self.dice.pick(&[
                Origin::Auto,
                Origin::Absolute,
                Origin::Start,
            ])),
            10 => CompareCommand::DistanceChannel(self.dice.one_in(4).then_some(name)),
            11 => CompareCommand::ToggleChannel(name),
            12 => CompareCommand::Split(self.dice.pick(&[
                Splitting::Corners,
                Splitting::Checkpoints,
                Splitting::Equal(50),
            ])),
            13 => CompareCommand::ExportCsv(self.folder.join("out.csv")),
            14 => CompareCommand::SeekSecond(place),
            15 => CompareCommand::ToggleOverlay { of: runner, lap: self.dice.pick(&[1, 2, 9]) },
            16 => CompareCommand::OpenOverlay(self.file()),
            17 => CompareCommand::ToggleBranchOverlay(index),
            18 => CompareCommand::AddExpression(format!("1 / {name}")),
            19 => CompareCommand::ExportCorners(self.folder.join("out.csv")),
            _ => CompareCommand::Seek(place),
        }
    }

    fn other(&mut self) -> Command {
        let schedule = self.dice.pick(&RATES).parse().unwrap();
        let channel = self.dice.below(self.app.session.game().channels.len());
        match self.dice.below(16) {
            0 => SelectCommand::Edge(EdgeRef { control: self.control(), row: self.dice.below(6) })
                .into(),
            1 => PlotCommand::Toggle(Plotted::field(&self.dice.pick(&FIELDS).parse().unwrap()))
                .into(),
            2 => PlotCommand::Toggle(Plotted::Channel(channel)).into(),
            3 => CheckCommand::DiffWith(self.file()).into(),
            4 => PacingCommand::Add(self.dice.pick(&RATES).into()).into(),
            5 => PacingCommand::Open(schedule).into(),
            6 => PacingCommand::Remove(schedule).into(),
            7 => PacingCommand::SetStepCost(self.dice.pick(&[0, 9_000_000])).into(),
            8 => PacingCommand::Simulate(self.file().display().to_string()).into(),
            9 => KeyMapCommand::Watch(self.file()).into(),
            10 => KeyMapCommand::WriteTo(self.folder.join("two.ron")).into(),
            11 => MouseEvent::Click(PointerButton::Primary).into(),
            12 => RecoveryCommand::Later.into(),
            13 => FileCommand::Unsaved(UnsavedAnswer::Discard).into(),
            14 => ViewCommand::Dismiss(None).into(),
            _ => Command::CancelWork,
        }
    }
}

pub const KINDS: usize = 20;

/// A new kind of command fails to compile here, and then fails the test until it is sent.
pub fn kind_of(command: &Command) -> usize {
    use crate::session::SessionCommand;
    match command {
        Command::File(_) => 0,
        Command::View(_) => 1,
        Command::Session(SessionCommand::Transport(_)) => 2,
        Command::Session(SessionCommand::Edit(_)) => 3,
        Command::Session(SessionCommand::Select(_)) => 4,
        Command::Session(SessionCommand::Config(_)) => 5,
        Command::Session(SessionCommand::Find(_)) => 6,
        Command::Session(SessionCommand::Plot(_)) => 7,
        Command::Session(SessionCommand::Check(_)) => 8,
        Command::Session(SessionCommand::Pacing(_)) => 9,
        Command::Compare(_) => 10,
        Command::KeyMap(_) => 11,
        Command::Mouse(_) => 12,
        Command::Recovery(_) => 13,
        Command::Session(SessionCommand::Sweep(_)) => 14,
        Command::Session(SessionCommand::Why(_)) => 15,
        Command::Session(SessionCommand::Hunt(_)) => 16,
        Command::Session(SessionCommand::External(_)) => 17,
        Command::Session(SessionCommand::Blame(_)) => 18,
        Command::CancelWork => KINDS - 1,
    }
}
