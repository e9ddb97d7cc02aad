//! Which part of the course the map shows, and where that is on the screen.

use egui::{Pos2, Rect, Response, Vec2, vec2};
use tickscope_laps::compare::CoursePoint;

use crate::ui::{focus, widgets::wheel_zoom};

const MAX_ZOOM: f32 = 60.0;

/// From the course's own units, with y up, to the screen.
pub struct Projection {
    middle: [f64; 2],
    /// Points on the screen for one unit of the course.
    scale: f64,
    center: Pos2,
}

impl Projection {
    pub fn place(&self, [x, y]: [f64; 2]) -> Pos2 {
        let scaled = |offset: f64| (offset * self.scale).clamp(-1e5, 1e5) as f32;
        self.center + vec2(scaled(x - self.middle[0]), scaled(self.middle[1] - y))
    }
}

pub struct Camera {
    /// 1 shows the whole course.
    pub zoom: f32,
    /// Of the course's middle from the picture's, in points.
    pan: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self { zoom: 1.0, pan: Vec2::ZERO }
    }
}

impl Camera {
    pub fn is_zoomed(&self) -> bool {
        self.zoom > 1.0
    }

    /// The wheel, plus and minus zoom. A drag and the arrows pan. A double click or 0 shows it all.
    pub fn navigate(&mut self, response: &Response) {
        if let Some(pointer) = response.hover_pos() {
            self.zoom_about(wheel_zoom(&response.ctx), pointer - response.rect.center());
        }
        let by_keys = focus::zoom(response);
        self.zoom_about(by_keys.unwrap_or(1.0), Vec2::ZERO);
        self.pan += response.drag_delta();
        self.pan -= focus::POINTS_PER_ARROW * focus::arrows(&response.ctx, response.id);
        // Zooming out brings the course back to the middle.
        let limit = (self.zoom - 1.0).min(self.zoom / 2.0) * response.rect.size();
        self.pan = self.pan.clamp(-limit, limit);
        if by_keys.is_none() || response.double_clicked() {
            *self = Self::default();
        }
    }

    /// Pans so that `point` is in the middle, if it is outside `rect`.
    pub fn reveal(&mut self, point: Pos2, rect: Rect) {
        if self.is_zoomed() && !rect.contains(point) {
            self.pan += rect.center() - point;
        }
    }

    /// At a zoom of 1, `outline` fills `rect`.
    pub fn projection(&self, outline: &[CoursePoint], rect: Rect) -> Projection {
        let ranges = [0, 1].map(|axis| {
            let values = || outline.iter().map(|point| point.position[axis]);
            (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max))
        });
        let room = |axis: usize| {
            f64::from(rect.size()[axis].max(1.0)) / (ranges[axis].1 - ranges[axis].0).max(1e-9)
        };
        Projection {
            middle: ranges.map(|(low, high)| low.midpoint(high)),
            scale: room(0).min(room(1)) * f64::from(self.zoom),
            center: rect.center() + self.pan,
        }
    }

    /// `pivot` is measured from the picture's middle, and stays where it is.
    fn zoom_about(&mut self, factor: f32, pivot: Vec2) {
        let zoom = (self.zoom * factor).clamp(1.0, MAX_ZOOM);
        self.pan = pivot + (self.pan - pivot) * (zoom / self.zoom);
        self.zoom = zoom;
    }
}
