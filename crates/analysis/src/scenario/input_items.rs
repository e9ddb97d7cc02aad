//! Converts the input of a frame or a step into script items.

use tickscope_engine::{EdgeKind, Levels, MAX_AXES, MAX_SEATS, TickInput, indices_in};
use tickscope_format::{
    entry::{Control, Frame},
    game::{ActionIndex, GameInfo},
};
use tickscope_run::lanes::Lanes;

use super::Line;

pub struct InputItemWriter<'a> {
    game: &'a GameInfo,
    /// The seat that the last `Seat` item chose.
    seat: u8,
    lines: Vec<Line>,
}

impl<'a> InputItemWriter<'a> {
    pub fn new(game: &'a GameInfo) -> Self {
        Self { game, seat: 0, lines: Vec::new() }
    }

    pub fn frame(&mut self, frame: &Frame, before: &Lanes) -> Vec<Line> {
        let mut levels = before.levels.clone();
        for read in frame.edges.iter().filter(|read| read.swallowed.is_none()) {
            let control = Control::of(read.edge);
            control.set_held(&mut levels, read.edge.kind == EdgeKind::Press);
            self.edge(control, read.edge.kind);
        }
        self.levels(&levels, &frame.levels);
        std::mem::take(&mut self.lines)
    }

    pub fn step(&mut self, input: &TickInput) -> Vec<Line> {
        for (seat, input) in (0..).zip(&input.seats) {
            let releases = indices_in(input.released).map(|index| (index, EdgeKind::Release));
            let presses = input.presses.iter().map(|&index| (index, EdgeKind::Press));
            for (index, kind) in releases.chain(presses) {
                self.edge(Control { seat, action: ActionIndex(index) }, kind);
            }
        }
        let levels = input.seats.each_ref().map(|seat| Levels { held: seat.held, axes: seat.axes });
        self.levels(&Default::default(), &levels);
        self.lines.push(Line::WholeStep);
        std::mem::take(&mut self.lines)
    }

    fn edge(&mut self, control: Control, kind: EdgeKind) {
        let action = self.game.action_name(control.action).to_owned();
        let line =
            if kind == EdgeKind::Press { Line::Press(action) } else { Line::Release(action) };
        self.push(control.seat, line);
    }

    fn levels(&mut self, before: &[Levels; MAX_SEATS], after: &[Levels; MAX_SEATS]) {
        for (seat, (before, after)) in (0..).zip(before.iter().zip(after)) {
            if before.held != after.held {
                let name = |index| self.game.action_name(ActionIndex(index)).to_owned();
                self.push(seat, Line::Held(indices_in(after.held).map(name).collect()));
            }
            for number in (0..MAX_AXES).filter(|&axis| before.axes[axis] != after.axes[axis]) {
                self.push(seat, self.axis(number, after.axes[number]));
            }
        }
    }

    /// Uses the axis's name, unless it has none or no value within its reach gives this level.
    fn axis(&self, number: usize, level: i16) -> Line {
        match self.game.axes.iter().find(|axis| axis.number == number) {
            Some(axis) if axis.level_of(axis.value_of(level)) == level => {
                Line::Axis(axis.name.clone(), axis.value_of(level))
            }
            _ => Line::RawAxis(number, level),
        }
    }

    fn push(&mut self, seat: u8, line: Line) {
        if std::mem::replace(&mut self.seat, seat) != seat {
            self.lines.push(Line::Seat(seat));
        }
        self.lines.push(line);
    }
}
