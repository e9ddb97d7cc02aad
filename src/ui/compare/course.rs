//! The course from above, coloured by who gains, with both runs on it.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};

use crate::{
    analysis::compare::{Course, CoursePoint, RunLabel},
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        context::PanelContext,
        theme::{self, Palette},
        widgets::empty,
    },
};

const SEGMENTS: usize = 360;
/// Gain is judged over this many segments at once, since a single one is mostly noise.
const SEGMENTS_A_STRIPE: usize = 6;
/// A stripe is grey when it changes the delta by less than this share of the mean change.
const LEVEL: f64 = 0.35;
const ROAD_WIDTH: f32 = 5.0;
const LEGEND_HEIGHT: f32 = 16.0;

/// From the course's own units, with y up, to the screen.
struct Map {
    middle: [f64; 2],
    scale: f64,
    center: Pos2,
}

impl Map {
    fn fitting(line: &[CoursePoint], rect: Rect) -> Self {
        let ranges = [0, 1].map(|axis| {
            let values = || line.iter().map(|point| point.position[axis]);
            (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max))
        });
        let room = |axis: usize| {
            f64::from(rect.size()[axis].max(1.0)) / (ranges[axis].1 - ranges[axis].0).max(1e-9)
        };
        let middle = ranges.map(|(low, high)| low.midpoint(high));
        Self { middle, scale: room(0).min(room(1)), center: rect.center() }
    }

    fn place(&self, [x, y]: [f64; 2]) -> Pos2 {
        let scaled = |offset: f64| (offset * self.scale).clamp(-1e5, 1e5) as f32;
        self.center + vec2(scaled(x - self.middle[0]), scaled(self.middle[1] - y))
    }

    fn road(&self, line: &[CoursePoint], colour: Color32) -> Shape {
        let mut points: Vec<Pos2> = line.iter().map(|point| self.place(point.position)).collect();
        // egui turns a repeated point into NaN.
        points.dedup();
        Shape::line(points, Stroke::new(ROAD_WIDTH, colour))
    }
}

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let course = view.lap_ranges.first().and_then(|_| view.comparison.course());
    let length = |round: &RangeInclusive<f64>| round.end() - round.start();
    let longest = view.lap_ranges.iter().max_by(|a, b| length(a).total_cmp(&length(b)));
    let Some((course, longest)) = course.zip(longest) else {
        return empty(ui, "A map needs position or GPS channels, and neither run has them.");
    };
    let (palette, whole, state) = (Palette::of(ui), ui.max_rect(), cx.compare);
    let here = view.distance_at(state.cursor);
    let round = view.lap_ranges.iter().rfind(|round| *round.start() <= here).unwrap_or(longest);
    let (outline, line) = (course.line(longest, SEGMENTS), course.line(round, SEGMENTS));
    if outline.is_empty() {
        return empty(ui, "The positions are all NaN or infinite, so there is no map.");
    }
    let (picture, legend) = whole.split_top_bottom_at_y(whole.bottom() - LEGEND_HEIGHT);
    let map = Map::fitting(&outline, picture.shrink(10.0));

    let painter = ui.painter().with_clip_rect(whole);
    painter.add(map.road(&outline, palette.solid));
    painter.extend(stripes(&line).map(|(part, label)| map.road(part, palette.runner(label))));
    if let Some(start) = line.first() {
        let gate = Rect::from_center_size(map.place(start.position), vec2(7.0, 7.0));
        painter.rect_filled(gate, 1.0, palette.text);
    }
    paint_runs(ui, cx, view, &course, &map);
    let mut at = legend.left_bottom();
    for (text, colour) in
        [("━ A gains", palette.run_a), ("━ B gains", palette.run_b), ("■ Start", palette.weak)]
    {
        at.x = painter.text(at, Align2::LEFT_BOTTOM, text, theme::small(), colour).right() + 12.0;
    }

    let response = ui.interact(picture, ui.scope_id().with("map"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Map of the course"));
    if let Some(pointer) = response.interact_pointer_pos() {
        let gap = |point: &CoursePoint| map.place(point.position).distance_sq(pointer);
        let point = line.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
        let place = point.map(|point| view.x_of(point.distance));
        cx.out
            .0
            .extend(place.filter(|&x| x != state.cursor).map(|x| CompareCommand::Seek(x).into()));
    }
}

/// The parts of the line over which one run clearly gains.
fn stripes(line: &[CoursePoint]) -> impl Iterator<Item = (&[CoursePoint], RunLabel)> {
    let parts = || {
        let starts = (0..line.len().saturating_sub(1)).step_by(SEGMENTS_A_STRIPE);
        starts.map(|start| &line[start..line.len().min(start + SEGMENTS_A_STRIPE + 1)])
    };
    let change_s = |part: &[CoursePoint]| part[part.len() - 1].delta_s - part[0].delta_s;
    let mean_s = parts().map(|part| change_s(part).abs()).sum::<f64>() / parts().len() as f64;
    parts()
        .filter(move |part| change_s(part).abs() > (LEVEL * mean_s).max(1e-6))
        .map(move |part| (part, if change_s(part) > 0.0 { RunLabel::A } else { RunLabel::B }))
}

/// A is the larger disc, so that it still shows when B is on top of it.
fn paint_runs(
    ui: &Ui,
    cx: &PanelContext<'_>,
    view: &ComparisonView,
    course: &Course<'_>,
    map: &Map,
) {
    let (palette, painter) = (Palette::of(ui), ui.painter().with_clip_rect(ui.max_rect()));
    let centers = RunLabel::BOTH.map(|label| {
        let time_s = cx.compare.ghosts.time_s(view, label, cx.compare.cursor);
        course.position_at_time(label, time_s).map(|position| map.place(position))
    });
    // Each name goes on the side away from the other run.
    let a_side = if matches!(centers, [Some(a), Some(b)] if a.x > b.x) { 1.0 } else { -1.0 };
    for (label, radius, side) in [(RunLabel::A, 8.0, a_side), (RunLabel::B, 5.0, -a_side)] {
        let Some(center) = centers[label.index()] else { continue };
        let colour = palette.runner(label);
        painter.circle(center, radius, colour, Stroke::new(1.5, palette.panel));
        let beside = center + vec2(side * 14.0, -12.0);
        painter.text(beside, Align2::CENTER_CENTER, label, theme::strong(), colour);
    }
}
