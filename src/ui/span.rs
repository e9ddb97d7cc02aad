//! The part of an axis that is in view, and the one mapping between it and the screen.

use std::ops::Range;

use egui::{Rangef, Response, Vec2};

use super::focus;

/// Wheel points that zoom by a factor of e.
const WHEEL_PER_ZOOM: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: f64,
    pub len: f64,
}

impl Span {
    pub fn around(middle: f64, len: f64) -> Self {
        Self { start: middle - len / 2.0, len }
    }

    /// Shows all of `extent`, with a small margin.
    pub fn fitting(extent: &Range<f64>, min_len: f64) -> Self {
        let len = (extent.end - extent.start).max(min_len);
        Self { start: extent.start - 0.01 * len, len: 1.02 * len }
    }

    pub fn end(self) -> f64 {
        self.start + self.len
    }

    pub fn shows_all(self, extent: &Range<f64>) -> bool {
        self.start <= extent.start && extent.end < self.end()
    }

    pub fn screen_x(self, screen: Rangef, value: f64) -> f32 {
        // The limit keeps the result precise in an `f32`, and barely changes a line's slope.
        let fraction = ((value - self.start) / self.len).clamp(-100.0, 100.0);
        screen.min + fraction as f32 * screen.span()
    }

    pub fn value_at(self, screen: Rangef, x: f32) -> f64 {
        self.start + f64::from((x - screen.min) / screen.span()) * self.len
    }

    /// Changes the length and keeps `pivot` at the same place on the screen.
    pub fn resized(self, len: f64, pivot: f64) -> Self {
        Self { start: pivot - (pivot - self.start) * len / self.len, len }
    }

    /// Scrolls just enough to keep `value` away from both edges, or centres it if it is far away.
    pub fn reveal(&mut self, value: f64, margin: f64) {
        if (value - self.start - self.len / 2.0).abs() > self.len {
            *self = Self::around(value, self.len);
        }
        let lowest = value - (1.0 - margin) * self.len;
        self.start = self.start.clamp(lowest, lowest + (1.0 - 2.0 * margin) * self.len);
    }

    /// Zooms by `factor` about `pivot`, between `min_len` and a little more than `extent`.
    pub fn zoom(&mut self, factor: f64, pivot: f64, extent: &Range<f64>, min_len: f64) {
        let max_len = (1.25 * (extent.end - extent.start)).max(self.len).max(100.0 * min_len);
        *self = self.resized((self.len / factor).clamp(min_len, max_len), pivot);
    }

    /// Keeps at least half of the view on `extent`.
    pub fn keep_near(&mut self, extent: &Range<f64>) {
        self.start =
            self.start.min(extent.end - 0.5 * self.len).max(extent.start - 0.03 * self.len);
    }

    /// The wheel zooms about the pointer, a drag or a sideways wheel pans, a double click fits.
    /// With the focus, plus and minus zoom and 0 fits.
    pub fn navigate(
        &mut self,
        response: &Response,
        screen: Rangef,
        extent: &Range<f64>,
        min_len: f64,
    ) {
        let per_point = self.len / f64::from(screen.span().max(1.0));
        self.start -= f64::from(response.drag_delta().x) * per_point;
        if let Some(pointer) = response.hover_pos() {
            let (wheel, pinch) = response.ctx.input_mut(|input| {
                (std::mem::replace(&mut input.smooth_scroll_delta, Vec2::ZERO), input.zoom_delta())
            });
            self.start -= f64::from(wheel.x) * per_point;
            let factor = f64::from(pinch) * (f64::from(wheel.y) / WHEEL_PER_ZOOM).exp();
            if factor != 1.0 {
                self.zoom(factor, self.value_at(screen, pointer.x), extent, min_len);
            }
        }
        match focus::zoom(response).filter(|_| !response.double_clicked()) {
            Some(1.0) => {}
            Some(factor) => self.zoom(factor.into(), self.start + self.len / 2.0, extent, min_len),
            None => *self = Self::fitting(extent, min_len),
        }
    }
}

/// The smallest of 1, 2, 5, 10, 20… that is at least `min_len`.
pub fn round_interval(min_len: f64) -> f64 {
    let power = 10_f64.powf(min_len.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&size| size >= min_len)
        .unwrap_or(10.0 * power)
}
