//! What every lane paints with. Drawing cost follows pixels, not history.

use std::{ops::Range, rc::Rc};

use egui::{Align2, Color32, Painter, Rangef, Rect, Shape, Stroke, Ui, pos2};

use crate::{
    history::{branch::Branch, cursor::Axis, lanes::Lanes, rows::Exec, shared_vec::first_where},
    ui::{
        session::Session,
        span::Span,
        theme::{self, Palette},
    },
};

/// Below this many points each, frames and steps merge into strips.
pub const NARROWEST_CELL: f32 = 3.0;
/// Of the small monospace font.
const CHARACTER_WIDTH: f32 = 6.3;

/// One step, or all that share a column of pixels.
#[derive(Clone)]
pub struct Cell {
    pub first: Exec,
    pub last: Exec,
    pub xs: Rangef,
}

#[derive(Clone)]
pub struct Canvas<'a> {
    pub session: &'a Session,
    pub branch: &'a Branch,
    pub lanes: &'a Lanes,
    pub axis: Axis,
    pub span: Span,
    /// Where the span is on the screen.
    pub track: Rangef,
    pub painter: Painter,
    pub palette: &'static Palette,
    /// Those in view.
    pub frames: Range<usize>,
    pub execs: Range<usize>,
    pub cells: Rc<[Cell]>,
}

impl<'a> Canvas<'a> {
    pub fn new(ui: &Ui, session: &'a Session, span: Span, track: Rangef, rows: Rangef) -> Self {
        let canvas = Self::without_cells(ui, session, span, track, rows);
        Self { cells: canvas.find_cells().into(), ..canvas }
    }

    pub fn without_cells(
        ui: &Ui,
        session: &'a Session,
        span: Span,
        track: Rangef,
        rows: Rangef,
    ) -> Self {
        let (lanes, axis) = (session.lanes(), session.axis);
        let last_frame = (axis.frame_at(lanes, span.end()) + 1).min(lanes.frames.len());
        let last_exec = (axis.exec_at(lanes, span.end()) + 1).min(lanes.execs.len());
        Self {
            session,
            branch: session.branch(),
            lanes,
            axis,
            span,
            track,
            painter: ui.painter().with_clip_rect(Rect::from_x_y_ranges(track, rows)),
            palette: Palette::of(ui),
            frames: axis.frame_at(lanes, span.start - 1.0).min(last_frame)..last_frame,
            execs: axis.exec_at(lanes, span.start).min(last_exec)..last_exec,
            cells: Rc::default(),
        }
    }

    pub fn clipped(&self, rect: Rect) -> Self {
        Self { painter: self.painter.with_clip_rect(rect), ..self.clone() }
    }

    pub fn x(&self, value: f64) -> f32 {
        self.span.screen_x(self.track, value)
    }

    pub fn xs(&self, values: Range<f64>) -> Rangef {
        Rangef::new(self.x(values.start), self.x(values.end))
    }

    pub fn value_at(&self, x: f32) -> f64 {
        self.span.value_at(self.track, x)
    }

    pub fn exec_x(&self, exec: Exec) -> f32 {
        self.x(self.axis.exec_x(self.lanes, exec))
    }

    pub fn frame_end_x(&self, frame: usize) -> f32 {
        self.x(self.axis.frame_end(self.lanes, frame))
    }

    /// The points that one step's length takes.
    pub fn step_width(&self) -> f32 {
        self.track.span() / self.span.len as f32
    }

    pub fn frame_under(&self, x: f32) -> Option<usize> {
        Some(self.axis.frame_at(self.lanes, self.value_at(x)))
            .filter(|&frame| frame < self.lanes.frames.len())
    }

    pub fn cell_under(&self, x: f32) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.xs.contains(x))
    }

    /// The items of `range` with their x, which must not fall, keeping only the first in each column
    /// of width `gap`. So a lone mark never vanishes, and a crowd costs no more than its pixels.
    pub fn thinned(
        &self,
        mut range: Range<usize>,
        gap: f32,
        x_of: impl Fn(usize) -> f32,
    ) -> Vec<(usize, f32)> {
        let mut kept = Vec::new();
        while let Some(index) = range.next() {
            let x = x_of(index);
            kept.push((index, x));
            // On a fixed grid, or a dense strip would show a moiré of empty columns.
            let free_from = if gap > 0.0 { ((x / gap).floor() + 1.0) * gap } else { x };
            if !range.is_empty() && x_of(range.start) < free_from {
                range.start = first_where(range.clone(), |later| x_of(later) >= free_from);
            }
        }
        kept
    }

    /// The frames in view that dropped steps, thinned, each with the x of its end.
    pub fn stalls(&self, gap: f32) -> impl Iterator<Item = (usize, f32)> {
        let frame = |index: usize| self.lanes.stalls[index] as usize;
        let before =
            |end: usize| self.lanes.stalls.partition_point(|&stall| (stall as usize) < end);
        let in_view = before(self.frames.start)..before(self.frames.end);
        let kept = self.thinned(in_view, gap, |index| self.frame_end_x(frame(index)));
        kept.into_iter().map(move |(index, x)| (frame(index), x))
    }

    pub fn fill(&self, xs: Rangef, ys: Rangef, colour: Color32) {
        let rounding = if xs.span() > 8.0 { 3.0 } else { 0.0 };
        self.painter.rect_filled(Rect::from_x_y_ranges(xs, ys), rounding, colour);
    }

    pub fn dashed(&self, points: &[egui::Pos2], colour: Color32) {
        let near = Rect::from_x_y_ranges(self.track.expand(8.0), Rangef::EVERYTHING);
        let points: Vec<_> = points.iter().map(|&point| near.clamp(point)).collect();
        self.painter.extend(Shape::dashed_line(&points, Stroke::new(1.0, colour), 3.0, 3.0));
    }

    pub fn text(&self, x: f32, y: f32, align: Align2, text: &str, colour: Color32) -> Rect {
        self.painter.text(pos2(x, y), align, text, theme::small_mono(), colour)
    }

    /// The first of `texts` that fits in what shows of `xs`, in its middle.
    pub fn label(&self, xs: Rangef, y: f32, texts: &[String], colour: Color32) {
        let xs = xs.intersection(self.track);
        if let Some(text) = texts.iter().find(|text| text_width(text) + 2.0 <= xs.span()) {
            self.text(xs.center(), y, Align2::CENTER_CENTER, text, colour);
        }
    }

    fn find_cells(&self) -> Vec<Cell> {
        let (lanes, axis) = (self.lanes, self.axis);
        let final_exec =
            if axis == Axis::Steps { lanes.tip() } else { Exec::at(lanes.execs.len() - 1) };
        let mut cells = Vec::new();
        let mut next = self.execs.start;
        while next < self.execs.end {
            let first = Exec::at(next);
            let mut xs = self.xs(axis.exec_span(lanes, first));
            let mut last = first;
            if xs.span() < 1.0 {
                let reach = axis.exec_at(lanes, self.value_at(xs.min + 1.0));
                last = Exec::at(reach).clamp(first, final_exec);
                xs.max = self.x(axis.exec_span(lanes, last).end);
            }
            cells.push(Cell { first, last, xs });
            next = match axis {
                Axis::Frames => last.index() + 1,
                Axis::Steps => axis.exec_at(lanes, f64::from(lanes.exec(last).step)),
            };
        }
        cells
    }
}

pub fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * CHARACTER_WIDTH
}

/// `xs` with a gap to its neighbours, if it can spare one.
pub fn parted(xs: Rangef) -> Rangef {
    if xs.span() >= NARROWEST_CELL {
        xs.shrink(if xs.span() > 10.0 { 1.0 } else { 0.5 })
    } else {
        xs
    }
}
