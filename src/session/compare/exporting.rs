//! The comparison as CSV: its plots, or its table of corners.

use tickscope_laps::{
    export::{write_comparison, write_corners},
    long_text::replace_lines,
};

use super::{command::Export, state::CompareState};
use crate::session::CommandResult;

impl CompareState {
    /// Exports the plotted channels between the two cursors, or else over the range in view.
    pub(super) fn export_plots(&self) -> CommandResult<Export> {
        let view = self.view()?.clone();
        let between = self.second_cursor.map(|it| it.min(self.cursor)..it.max(self.cursor));
        let range = match between.or(self.zoomed.clone()) {
            Some(xs) => view.distance_at(xs.start)..=view.distance_at(xs.end),
            None => view.comparison.common.clone(),
        };
        Ok(Box::new(move |path, progress| {
            let channels: Vec<_> = view.plots.iter().map(|plot| plot.pair.clone()).collect();
            let curve = view.comparison.delta_curve();
            let rows = curve.iter().filter(|[distance, _]| range.contains(distance)).count();
            replace_lines(path, rows, progress, |file| {
                write_comparison(&view.comparison, &channels, &range, file)
            })
        }))
    }

    pub(super) fn export_corners(&self) -> CommandResult<Export> {
        let view = self.view()?.clone();
        Ok(Box::new(move |path, progress| {
            replace_lines(path, view.corners.len(), progress, |file| {
                write_corners(&view.comparison, &view.corners, file)
            })
        }))
    }
}
