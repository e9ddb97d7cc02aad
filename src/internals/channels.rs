//! Channels, read from a file, compared and plotted.

use std::{error::Error, path::Path, sync::Arc};

use egui::{Color32, Id, Rect, Ui};
use tickscope_laps::{
    compare::{Align, Options, compare},
    lap_files::{ColumnChoice, read_laps},
};
use tickscope_run::{series::Series, telemetry::Telemetry};

use crate::ui::{
    chart::{self, Curve},
    span::Span,
};

pub struct Laps(Arc<Telemetry>);

/// Reads a logger's CSV as `compare` does.
pub fn import_laps(path: &Path) -> Result<Laps, Box<dyn Error>> {
    Ok(Laps(read_laps(path, &ColumnChoice::default(), &Default::default())?.into()))
}

/// Does what `compare --align position` does after reading, and returns the number of corners.
pub fn compare_by_position([a, b]: &[Laps; 2]) -> Result<usize, Box<dyn Error>> {
    let options = Options { align: Some(Align::Position), ..Options::default() };
    let comparison = compare(&a.0, &b.0, &options)?;
    if comparison.align != Align::Position {
        return Err(comparison.warnings.join(" ").into());
    }
    std::hint::black_box(comparison.summary(&comparison.sectors(&comparison.default_splitting())));
    Ok(comparison.corners().len())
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
