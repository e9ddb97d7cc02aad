//! The coordinates and painting helpers that every lane uses. Drawing cost follows pixels, not history.

use std::{ops::Range, rc::Rc};

use egui::{Align2, Color32, Id, Painter, Rangef, Rect, Shape, Stroke, Ui, pos2};
use tickscope_format::{exec::Exec, sorted::first_where};
use tickscope_run::{
    branch::Branch, cursor::TimeAxis, cutter::Cutter, event_outcome::EventOutcome, lanes::Lanes,
};

use super::{
    cache::{ViewCache, ViewKey},
    cells::{Cell, CellNumbers, Column, HELD_SAMPLES, HeldSamples},
};
use crate::{
    session::{MAX_TIMER_EXECS, Session},
    ui::{
        span::{Span, round_interval},
        theme::{self, Palette},
    },
};

/// Frames and steps that are narrower than this, in points, merge into strips.
pub const NARROWEST_CELL: f32 = 3.0;
/// With more steps than this in a point, columns are two points wide. Each reads rows that are far
/// from any other in memory, and that is most of the time that a zoom takes.
const STEPS_PER_POINT_WHEN_FAR: f64 = 256.0;
/// How near the pointer must be to a mark, in points.
pub const HIT_RADIUS: f32 = 7.0;
/// At most this many marks of one column are read.
pub const MAX_MARKS_SCANNED: usize = 32;
/// The width of a character in the small monospace font.
pub const CHARACTER_WIDTH: f32 = 6.3;

#[derive(Clone)]
pub struct Canvas<'a> {
    pub session: &'a Session,
    pub branch: &'a Branch,
    pub lanes: &'a Lanes,
    pub axis: TimeAxis,
    pub span: Span,
    /// Where the span is on the screen.
    pub track: Rangef,
    pub painter: Painter,
    pub palette: &'static Palette,
    /// The frames and executions in view.
    pub frames: Range<usize>,
    pub execs: Range<usize>,
    /// The finest detail that is drawn, in points.
    pub column_width: f32,
    min_cell_width: f32,
    cache: Rc<ViewCache>,
}

impl<'a> Canvas<'a> {
    /// Steps that are narrower than `min_cell_width` points share their cells.
    pub fn new(
        ui: &Ui,
        session: &'a Session,
        span: Span,
        rect: Rect,
        min_cell_width: f32,
        kept: &mut Rc<ViewCache>,
    ) -> Self {
        let (lanes, axis) = (session.lanes(), session.axis);
        let (track, palette) = (rect.x_range(), Palette::of(ui));
        let key =
            ViewKey { revision: lanes.revision, axis, span, track, background: palette.panel };
        let is_far = span.len > STEPS_PER_POINT_WHEN_FAR * f64::from(track.span());
        let column_width = if is_far { 2.0 } else { 1.0 };
        let last_frame = (axis.frame_at(lanes, span.end()) + 1).min(lanes.frames.len());
        let last_exec = (axis.exec_at(lanes, span.end()) + 1).min(lanes.execs.len());
        Self {
            session,
            branch: session.branch(),
            lanes,
            axis,
            span,
            track,
            painter: ui.painter().with_clip_rect(rect),
            palette,
            frames: axis.frame_at(lanes, span.start - 1.0).min(last_frame)..last_frame,
            execs: axis.exec_at(lanes, span.start).min(last_exec)..last_exec,
            column_width,
            min_cell_width: min_cell_width.max(column_width),
            cache: ViewCache::at(key, kept),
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

    /// Where a step of the branch's line is on the axis.
    pub fn step_at(&self, step: usize) -> f64 {
        match self.axis {
            TimeAxis::Steps => (step as f64 - 0.5).max(0.0),
            TimeAxis::Frames => self.axis.exec_x(self.lanes, self.lanes.exec_of(step as u64)),
        }
    }

    /// As `step_at`, to within a column. It reads no row where steps share their cells.
    pub fn step_near(&self, step: usize) -> f64 {
        if self.axis == TimeAxis::Steps || self.step_width() >= 1.0 {
            return self.step_at(step);
        }
        let (exec, cells) = (self.lanes.exec_of(step as u64), self.cells());
        match cells.get(cells.partition_point(|cell| cell.last < exec)) {
            // A wider cell holds a pause or a stall, so its steps are not evenly spread.
            Some(Cell { first, last, xs, .. })
                if *first <= exec && xs.span() <= self.column_width + 1.0 =>
            {
                let share = ((exec.0 - first.0) as f32 + 0.5) / (last.0 - first.0 + 1) as f32;
                self.value_at(egui::lerp(*xs, share))
            }
            _ => self.step_at(step),
        }
    }

    /// The column that `x` is in.
    pub fn column_at(&self, x: f32) -> Rangef {
        let left = (x / self.column_width).floor() * self.column_width;
        Rangef::new(left, left + self.column_width)
    }

    /// The steps of the line that are in view, and the next on each side.
    pub fn steps(&self) -> Range<usize> {
        let count = self.lanes.steps() as usize + 1;
        let before = |exec: usize| {
            first_where(0..count, |step| self.lanes.exec_of(step as u64).index() >= exec)
        };
        before(self.execs.start).saturating_sub(1)..(before(self.execs.end) + 1).min(count)
    }

    /// The steps of the line in a cell, or `None` if a rewind undid the cell's last step.
    pub fn steps_in(&self, cell: &Cell) -> Option<Range<usize>> {
        let last = cell.last_step as usize;
        self.lanes.is_on_line(cell.last).then(|| (cell.first_step as usize).min(last)..last + 1)
    }

    /// Calls `test` only once for a view.
    pub fn is_active(&self, id: Id, test: impl FnOnce() -> bool) -> bool {
        *self.cache.is_active.borrow_mut().entry(id).or_insert_with(test)
    }

    /// Each cell with its extent on the screen, widened over the frames after it that ran no step.
    pub fn joined_cells(&self) -> impl Iterator<Item = (&Cell, Rangef)> {
        let next_xs =
            self.cells().iter().skip(1).map(|cell| cell.xs.min).chain([f32::NEG_INFINITY]);
        let joined =
            |(cell, next_x): (&'_ Cell, f32)| Rangef::new(cell.xs.min, cell.xs.max.max(next_x));
        self.cells().iter().zip(next_xs).map(move |pair| (pair.0, joined(pair)))
    }

    /// The width of one step, in points.
    pub fn step_width(&self) -> f32 {
        self.track.span() / self.span.len as f32
    }

    pub fn frame_under(&self, x: f32) -> Option<usize> {
        Some(self.axis.frame_at(self.lanes, self.value_at(x)))
            .filter(|&frame| frame < self.lanes.frames.len())
    }

    pub fn cell_under(&self, x: f32) -> Option<&Cell> {
        self.cells().iter().find(|cell| cell.xs.contains(x))
    }

    /// When zoomed out, calls `paint` only once for a view. So what it paints may depend on `id`,
    /// but not on the cursor, the pointer or the selection.
    pub fn cached(&self, id: Id, rows: Rangef, paint: impl FnOnce()) {
        if self.execs.len() > MAX_TIMER_EXECS {
            self.cache.draw(&self.painter, id, rows, paint);
        } else {
            paint();
        }
    }

    pub fn cells(&self) -> &[Cell] {
        self.cache.cells.get_or_init(|| self.find_cells())
    }

    /// One for each cell.
    pub fn numbers(&self) -> &[CellNumbers] {
        self.cache.numbers.get_or_init(|| {
            let of_cell = |cell: &Cell| CellNumbers {
                first: self.lanes.number_at(cell.first),
                last: self.lanes.number_at(cell.last),
                gaps: [cell.first, cell.last].map(|exec| self.lanes.gap_before(exec)),
            };
            self.cells().iter().map(of_cell).collect()
        })
    }

    /// As `step_width`, but wider where most frames stall and so stretch their steps.
    fn usual_step_width(&self) -> f32 {
        let width =
            |cell: &Cell| cell.xs.span() / (cell.last_step.abs_diff(cell.first_step) + 1) as f32;
        let mut widths = Vec::from_iter(self.cells().iter().map(width));
        let middle = widths.len() / 2;
        if widths.is_empty() {
            return self.step_width();
        }
        widths.select_nth_unstable_by(middle, f32::total_cmp).1.max(self.step_width())
    }

    /// Round step numbers that are about `spacing` points apart, each with its cell.
    pub fn round_numbers(&self, spacing: f32) -> impl Iterator<Item = (&Cell, u64)> {
        // A capture's numbers may rise by more than one a step.
        let stride = self.numbers().iter().map(|it| it.gaps[1].saturating_add(1)).min();
        let steps = f64::from(spacing / self.usual_step_width()).max(1.0);
        let interval = (round_interval(steps * stride.unwrap_or(1) as f64) as u64).max(1);
        self.cells().iter().zip(self.numbers()).filter_map(move |(cell, numbers)| {
            let round = numbers.last / interval * interval;
            (round >= numbers.first - numbers.gaps[0]).then_some((cell, round.max(numbers.first)))
        })
    }

    pub fn columns(&self) -> &[Column] {
        self.cache.columns.get_or_init(|| {
            let starts = self.thinned(self.frames.clone(), self.column_width, |frame| {
                self.frame_end_x(frame - 1)
            });
            let last = (self.frames.end, self.frame_end_x(self.frames.end - 1));
            let ends = starts.iter().skip(1).chain([&last]);
            let column = |(&(first, left), &(end, right))| Column {
                frames: first..end,
                xs: Rangef::new(left, right),
                next_exec: Exec::at(self.lanes.frames.at(end - 1).execs().end),
            };
            starts.iter().zip(ends).map(column).collect()
        })
    }

    /// For each cell, the actions that each seat holds in a sample of its steps.
    pub fn held(&self) -> &[HeldSamples] {
        self.cache.held.get_or_init(|| {
            let samples = |cell: &Cell| {
                std::array::from_fn(|index| {
                    let exec = self.sample(cell, index, HELD_SAMPLES);
                    let seats = &self.lanes.exec(exec).input.seats;
                    std::array::from_fn(|seat| seats[seat].held)
                })
            };
            self.cells().iter().map(samples).collect()
        })
    }

    /// One of `count` evenly spaced executions of a cell. None is left out if `count` is large enough.
    pub fn sample(&self, cell: &Cell, index: usize, count: usize) -> Exec {
        let pick = |first: u32, last: u32| {
            first as usize + (2 * index + 1) * (last - first + 1) as usize / (2 * count)
        };
        match self.axis {
            TimeAxis::Frames => Exec::at(pick(cell.first.0, cell.last.0)),
            TimeAxis::Steps => self.lanes.exec_of(pick(cell.first_step, cell.last_step) as u64),
        }
    }

    /// Pairs each cell with the `items` that happened in it. Items must be sorted by `exec_of`.
    pub fn in_cells(
        &self,
        items: Range<usize>,
        exec_of: impl Fn(usize) -> Exec,
    ) -> impl Iterator<Item = (&Cell, Range<usize>)> {
        let (mut cutter, mut next_exec) = (Cutter::of(items), None);
        self.cells().iter().map(move |cell| {
            // On the by-step axis, undone executions lie between two cells. Skip them.
            if next_exec.replace(cell.last.0 + 1) != Some(cell.first.0) {
                cutter.cut(|item| exec_of(item) >= cell.first);
            }
            (cell, cutter.cut(|item| exec_of(item) > cell.last))
        })
    }

    /// Each cell that has events, with their indices among the branch's events.
    pub fn events(&self) -> impl Iterator<Item = (&Cell, Range<usize>)> {
        let events = &self.branch.results.events;
        let cells = self.in_cells(0..events.len(), |index| events[index].exec);
        cells.filter_map(move |(cell, range)| {
            let is_shown = |&index: &usize| self.axis.shows(self.lanes, events[index].exec);
            Some((cell, range.clone().take(MAX_MARKS_SCANNED).find(is_shown)?..range.end))
        })
    }

    /// Picks the event that stands for a cell's `events`: one that was not simply delivered, if any.
    pub fn most_notable_event(&self, events: Range<usize>) -> (usize, EventOutcome) {
        let is_notable = |&(index, outcome): &(usize, EventOutcome)| {
            outcome != EventOutcome::Delivered
                && self.axis.shows(self.lanes, self.branch.results.events[index].exec)
        };
        let mut outcomes = self.branch.event_outcomes(events).take(MAX_MARKS_SCANNED).peekable();
        let first = *outcomes.peek().expect("a cell has an event");
        outcomes.find(is_notable).unwrap_or(first)
    }

    /// Returns the first item of `range` in each column of width `gap`, with its x. Items must be
    /// sorted by x. A lone mark is always kept, and many marks cost no more than their pixels.
    pub fn thinned(
        &self,
        range: Range<usize>,
        gap: f32,
        x_of: impl Fn(usize) -> f32,
    ) -> Vec<(usize, f32)> {
        let (mut cutter, mut kept) = (Cutter::of(range), Vec::new());
        while let Some(index) = cutter.next() {
            let x = x_of(index);
            kept.push((index, x));
            // Use a fixed grid, or a dense strip would show a moiré of empty columns.
            let free_from = if gap > 0.0 { ((x / gap).floor() + 1.0) * gap } else { x };
            cutter.cut(|later| later > index && x_of(later) >= free_from);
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

    /// Centres the first of `texts` that fits in the visible part of `xs`. A longer text needs a
    /// wider margin, so that numbers side by side do not read as one.
    pub fn label(&self, xs: Rangef, y: f32, texts: &[String], colour: Color32) {
        let xs = xs.intersection(self.track);
        if let Some(text) = texts
            .iter()
            .find(|text| text_width(text) + text.len().min(3) as f32 * 3.0 - 1.0 <= xs.span())
        {
            self.text(xs.center(), y, Align2::CENTER_CENTER, text, colour);
        }
    }

    fn find_cells(&self) -> Vec<Cell> {
        let Self { lanes, axis, min_cell_width, .. } = *self;
        let final_exec = if axis == TimeAxis::Steps { lanes.tip() } else { lanes.last_exec() };
        let mut cells = Vec::new();
        let (mut next, mut frames) =
            (self.execs.start, Cutter::of(self.frames.start..lanes.frames.len()));
        while next < self.execs.end {
            let first = Exec::at(next);
            let mut xs = self.xs(axis.exec_span(lanes, first));
            let mut last = first;
            if xs.span() < min_cell_width {
                let end = self.value_at(xs.min + min_cell_width);
                let reach = match axis {
                    TimeAxis::Frames => {
                        let before = frames.cut(|frame| lanes.frames.at(frame).end_x > end);
                        TimeAxis::exec_in_frame_at(lanes, before.end, end)
                    }
                    TimeAxis::Steps => axis.exec_at(lanes, end),
                };
                last = Exec::at(reach).clamp(first, final_exec);
                xs.max = self.x(axis.exec_span(lanes, last).end);
            }
            let [first_step, last_step] = [first, last].map(|exec| lanes.exec(exec).step);
            cells.push(Cell { first, last, first_step, last_step, xs });
            next = match axis {
                TimeAxis::Frames => last.index() + 1,
                TimeAxis::Steps => axis.exec_at(lanes, f64::from(last_step)),
            };
        }
        cells
    }
}

pub fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * CHARACTER_WIDTH
}

/// Shrinks `xs` to leave a gap to its neighbours, if it is wide enough.
pub fn with_gap(xs: Rangef) -> Rangef {
    if xs.span() >= NARROWEST_CELL {
        xs.shrink(if xs.span() > 10.0 { 1.0 } else { 0.5 })
    } else {
        xs
    }
}
