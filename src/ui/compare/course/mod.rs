//! The course from above, with its corners and both runs on it.

mod camera;
mod colouring;

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Painter, Pos2, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};
use tickscope_laps::compare::{Course, CoursePoint, RunLabel};

use self::{
    camera::{Camera, Projection},
    colouring::Colouring,
};
use crate::{
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        context::PanelContext,
        theme::{self, Palette},
        widgets::{dropdown, empty, shortened},
    },
};

/// The line has this many segments, times the zoom, up to the maximum.
const SEGMENTS: usize = 360;
const MAX_SEGMENTS: usize = 2160;
const ROAD_WIDTH: f32 = 5.0;
/// From this zoom on, the road is wide and faint, and each run's own line is drawn on it.
const LINES_ZOOM: f32 = 3.0;
const LEGEND_HEIGHT: f32 = 16.0;
/// How far a corner's number is from the road, and the room it needs.
const NUMBER_OFFSET: f32 = 12.0;
const NUMBER_SIZE: Vec2 = vec2(12.0, 10.0);

#[derive(Default)]
pub struct CoursePanel {
    camera: Camera,
    colouring: Colouring,
    /// `None` takes the first colouring that is on offer.
    chosen: Option<Colouring>,
    /// The choice of runs that the camera belongs to, and the cursor that it last followed.
    choices: u64,
    followed: f64,
}

impl CoursePanel {
    pub fn header(&mut self, ui: &mut Ui, view: &ComparisonView) {
        if view.lap_ranges.is_empty() {
            return;
        }
        let channels = view.plots.iter().map(|plot| Colouring::Channel(plot.pair.name.clone()));
        let of_two = [Colouring::Gain, Colouring::Lines].into_iter().filter(|_| !view.is_one_lap);
        let choices: Vec<_> = of_two.chain(channels).collect();
        self.chosen.take_if(|chosen| !choices.contains(chosen));
        self.colouring = self.chosen.as_ref().or(choices.first()).cloned().unwrap_or_default();
        dropdown(ui, "Colour by", shortened(self.colouring.name(), 20), |ui| {
            for choice in &choices {
                if ui.selectable_label(*choice == self.colouring, choice.name()).clicked() {
                    self.chosen = Some(choice.clone());
                }
            }
        })
        .on_hover_text("Any channel that is plotted can colour the map");
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
        let length = |lap: &RangeInclusive<f64>| lap.end() - lap.start();
        let longest = view.lap_ranges.iter().max_by(|a, b| length(a).total_cmp(&length(b)));
        let Some((course, longest)) = view.comparison.course().zip(longest) else {
            return empty(ui, "A map needs position or GPS channels, and neither run has them.");
        };
        let (palette, whole, state) = (Palette::of(ui), ui.max_rect(), cx.compare);
        let here = view.distance_at(state.cursor);
        let lap = view.lap_ranges.iter().rfind(|lap| *lap.start() <= here).unwrap_or(longest);
        let outline = course.line(longest, SEGMENTS);
        if outline.is_empty() {
            return empty(ui, "The positions are all NaN or infinite, so there is no map.");
        }
        let (picture, legend) = whole.split_top_bottom_at_y(whole.bottom() - LEGEND_HEIGHT);
        let response = ui.interact(picture, ui.scope_id().with("map"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Map of the course"));
        if std::mem::replace(&mut self.choices, state.choices) != state.choices {
            self.camera = Camera::default();
        }
        self.camera.navigate(&response);
        let area = picture.shrink(NUMBER_OFFSET + 6.0);
        if std::mem::replace(&mut self.followed, state.cursor) != state.cursor
            && let Some(position) = course.position_at(here)
        {
            self.camera.reveal(self.camera.projection(&outline, area).place(position), picture);
        }
        let map = MapPainter {
            painter: ui.painter().with_clip_rect(picture),
            projection: self.camera.projection(&outline, area),
            palette,
        };

        let segments = (SEGMENTS * self.camera.zoom as usize).min(MAX_SEGMENTS);
        let line = course.line(lap, segments);
        let shows_lines = self.camera.zoom >= LINES_ZOOM || self.colouring == Colouring::Lines;
        let width =
            if shows_lines { ROAD_WIDTH * self.camera.zoom.clamp(1.5, 6.0) } else { ROAD_WIDTH };
        if let Some(xs) = &state.zoomed {
            let in_view = view.distance_at(xs.start)..=view.distance_at(xs.end);
            let part: Vec<_> =
                line.iter().copied().filter(|it| in_view.contains(&it.distance)).collect();
            map.line(&part, width + 8.0, palette.panel.lerp_to_gamma(palette.cursor, 0.4));
        }
        map.line(if lap == longest { &line } else { &outline }, width, palette.solid);
        let colours = self.colouring.colours(&view.comparison, &line, palette);
        for (part, colour) in colours.parts {
            let strength = if shows_lines { 0.35 } else { 1.0 };
            map.line(part, width, palette.solid.lerp_to_gamma(colour, strength));
        }
        for &run in view.labels().iter().filter(|_| shows_lines) {
            map.line(&course.line_of(run, lap, segments), 1.5, palette.runner(run));
        }
        if let Some(start) = line.first() {
            let gate = Rect::from_center_size(map.projection.place(start.position), vec2(7.0, 7.0));
            map.painter.rect_filled(gate, 1.0, palette.text);
        }
        map.corner_numbers(view, &course, lap, width);
        map.runs(cx, view, &course);

        let mut at = legend.left_bottom();
        let in_view = state.zoomed.is_some().then(|| ("━ In view".to_owned(), palette.cursor));
        let entries = colours.legend.into_iter().chain([("■ Start".to_owned(), palette.weak)]);
        for (text, colour) in entries.chain(in_view) {
            let painter = ui.painter().with_clip_rect(whole);
            at.x =
                painter.text(at, Align2::LEFT_BOTTOM, text, theme::small(), colour).right() + 12.0;
        }

        // A drag pans a map that is zoomed in, and otherwise moves the cursor.
        let is_pointing = response.clicked() || !self.camera.is_zoomed();
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_pointing) {
            let gap =
                |point: &CoursePoint| map.projection.place(point.position).distance_sq(pointer);
            let nearest = line.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            if let Some(x) = nearest.map(|point| view.x_of(point.distance)) {
                cx.out.send_if(x != state.cursor, CompareCommand::Seek(x));
            }
        }
    }
}

struct MapPainter {
    painter: Painter,
    projection: Projection,
    palette: &'static Palette,
}

impl MapPainter {
    fn line(&self, line: &[CoursePoint], width: f32, colour: Color32) {
        let mut points: Vec<Pos2> =
            line.iter().map(|it| self.projection.place(it.position)).collect();
        // egui turns a repeated point into NaN, and a wide line shows every tiny step as a spike.
        let last = points.last().copied();
        points.dedup_by(|next, kept| next.distance(*kept) < width / 3.0);
        points.extend(last.filter(|last| points.last() != Some(last)));
        self.painter.line(points, Stroke::new(width, colour));
    }

    /// Each number goes on the outside of its corner, unless another number is already there.
    fn corner_numbers(
        &self,
        view: &ComparisonView,
        course: &Course<'_>,
        lap: &RangeInclusive<f64>,
        road_width: f32,
    ) {
        let reach = (lap.end() - lap.start()) / SEGMENTS as f64;
        let mut taken: Vec<Rect> = Vec::new();
        for corner in view.corners.iter().filter(|corner| lap.contains(&corner.apex)) {
            let place = |offset: f64| {
                Some(self.projection.place(course.position_at(corner.apex + offset)?))
            };
            let [Some(before), Some(apex), Some(after)] = [-reach, 0.0, reach].map(place) else {
                continue;
            };
            let aside = (after - before).normalized().rot90();
            let outward =
                if aside.dot(apex - before.lerp(after, 0.5)) < 0.0 { -aside } else { aside };
            let offset = outward * (NUMBER_OFFSET + (road_width - ROAD_WIDTH) / 2.0);
            let mut spots = [1.0, -1.0, 2.0]
                .into_iter()
                .map(|it| Rect::from_center_size(apex + offset * it, NUMBER_SIZE));
            if let Some(spot) =
                spots.find(|spot| !taken.iter().any(|other| other.intersects(*spot)))
            {
                let colour = self.palette.text;
                self.painter.text(
                    spot.center(),
                    Align2::CENTER_CENTER,
                    corner.number,
                    theme::small(),
                    colour,
                );
                taken.push(spot);
            }
        }
    }

    /// A is the larger disc, so that it still shows when B is on top of it.
    fn runs(&self, cx: &PanelContext<'_>, view: &ComparisonView, course: &Course<'_>) {
        let centers = RunLabel::BOTH.map(|label| {
            let time_s = cx.compare.run_states.time_s(view, label, cx.compare.cursor);
            let position = course.position_at_time(label, time_s)?;
            view.labels().contains(&label).then(|| self.projection.place(position))
        });
        // Each name goes on the side away from the other run.
        let a_side = if matches!(centers, [Some(a), Some(b)] if a.x > b.x) { 1.0 } else { -1.0 };
        for (label, radius, side) in [(RunLabel::A, 7.0, a_side), (RunLabel::B, 4.5, -a_side)] {
            let Some(center) = centers[label.index()] else { continue };
            let colour = self.palette.runner(label);
            self.painter.circle(center, radius, colour, Stroke::new(1.5, self.palette.panel));
            let beside = center + vec2(side * 14.0, -12.0);
            self.painter.text(beside, Align2::CENTER_CENTER, label, theme::strong(), colour);
        }
    }
}
