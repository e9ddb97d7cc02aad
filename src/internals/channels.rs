//! Channels, read from a file and plotted.

use std::{error::Error, path::Path};

use egui::{Color32, Id, Rect, Ui};

use crate::{
    files::laps::{ColumnChoice, read_laps},
    history::series::Series,
    ui::{
        chart::{self, Curve},
        span::Span,
    },
};

/// Reads a logger's CSV as `compare` does.
pub fn import_laps(path: &Path) -> Result<impl Sized, Box<dyn Error>> {
    Ok(read_laps(path, &ColumnChoice::default())?)
}

/// A value for each step.
pub struct Channel(Series);

impl Channel {
    /// With its pyramid built.
    pub fn new(values: &[f64]) -> Self {
        Self(values.iter().copied().collect())
    }

    /// Plots `len` steps from `start` as the Plots panel does, and returns the highest point drawn.
    pub fn plot(&self, ui: &mut Ui, id: Id, rect: Rect, start: usize, len: usize) -> f64 {
        let curve = Curve::by_step(&self.0, start..start + len, rect.width(), Color32::WHITE);
        let peak = curve.lines.iter().flatten().map(|&[_, y]| y).fold(f64::MIN, f64::max);
        let span = Span { start: start as f64, len: len as f64 };
        chart::draw(ui, id, rect, span, self.0.extent(start..start + len), vec![curve]);
        peak
    }
}
