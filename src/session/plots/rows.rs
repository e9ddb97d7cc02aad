//! Which plots share a row of the timeline, and the order and the heights of the rows.

use serde::{Deserialize, Serialize};
use tickscope_format::{
    game::GameInfo,
    tree::{Path, Value},
};
use tickscope_run::expression::{Vocabulary, Wanted};

use super::{Plot, Plots, Plotted};
use crate::session::context::SessionContext;

/// A selection adds at most this many plots, because each one needs a replay.
const MAX_PLOTS_OF_SELECTION: usize = 4;

/// Where a plot goes, relative to the row of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Above,
    Overlaid,
    Below,
}

/// A row as the settings store it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedRow {
    plots: Vec<String>,
    height: Option<f32>,
}

impl Plots {
    pub fn rows(&self) -> impl Iterator<Item = &[Plot]> {
        self.shown.chunk_by(|a, b| a.row == b.row)
    }

    pub fn saved_rows(&self, game: &GameInfo) -> Vec<SavedRow> {
        let saved = self.rows().map(|row| SavedRow {
            plots: row
                .iter()
                .filter(|it| !it.is_of_selection)
                .map(|it| it.what.name(game))
                .collect(),
            height: row[0].height,
        });
        saved.filter(|row| !row.plots.is_empty()).collect()
    }

    /// A name that no longer means anything in this game is left out.
    pub fn restore_rows(&mut self, rows: &[SavedRow], game: &GameInfo, names: &Vocabulary) {
        let named = |name: &String| {
            let channel = game.channels.iter().position(|channel| channel.name == *name);
            channel
                .map(Plotted::Channel)
                .or_else(|| names.read(name, Wanted::Anything).ok().map(Plotted::Expression))
        };
        self.shown.clear();
        for (row, saved) in rows.iter().enumerate() {
            for what in saved.plots.iter().filter_map(named) {
                if !self.shows(&what) {
                    self.shown.push(Plot { row, height: saved.height, ..self.new_plot(what) });
                }
            }
        }
    }

    /// A plot with a colour and a row of its own.
    pub(super) fn new_plot(&self, what: Plotted) -> Plot {
        let colour = (0..).find(|&colour| self.shown.iter().all(|plot| plot.colour != colour));
        Plot { row: self.unused_row(), ..Plot::new(what, colour.unwrap_or(0)) }
    }

    /// Adds `what` if it is not shown yet.
    pub(super) fn place(&mut self, what: Plotted, placement: Placement, anchor: &Plotted) {
        let Some(&Plot { row, height, .. }) = self.shown.iter().find(|it| it.what == *anchor)
        else {
            return;
        };
        let (old_index, new_row) =
            (self.shown.iter().position(|it| it.what == what), self.unused_row());
        let plot =
            old_index.map(|index| self.shown.remove(index)).unwrap_or_else(|| self.new_plot(what));
        let in_row = |plot: &Plot| plot.row == row;
        let index = match placement {
            Placement::Above => self.shown.iter().position(in_row),
            _ => self.shown.iter().rposition(in_row).map(|last| last + 1),
        };
        let (row, height) =
            if placement == Placement::Overlaid { (row, height) } else { (new_row, plot.height) };
        let plot = Plot { row, height, is_of_selection: false, ..plot };
        self.shown.insert(index.or(old_index).unwrap_or(0), plot);
    }

    pub(super) fn resize(&mut self, what: &Plotted, height: f32) {
        let row = self.shown.iter().find(|it| it.what == *what).map(|it| it.row);
        self.shown
            .iter_mut()
            .filter(|it| Some(it.row) == row)
            .for_each(|it| it.height = Some(height));
    }

    /// The selection, or the whole body if it is a field of one.
    pub fn selected_body(&self) -> Option<&Path> {
        self.selection.as_ref().map(|(path, body)| body.as_ref().unwrap_or(path))
    }

    /// Plots the first numbers of the selected body, until another one is selected.
    pub(super) fn follow_selection(&mut self, cx: &SessionContext) {
        let selected = &cx.document.selected_part;
        if self.selection.as_ref().map(|(path, _)| path) == selected.as_ref() || cx.is_seeking() {
            return;
        }
        let body = selected.as_ref().and_then(|path| {
            let scene = cx.state.pair()?.scene(None).ok()?;
            scene.part_showing(&path.to_string())?.path.parse().ok()
        });
        let wanted = body.as_ref().and_then(|body| plots_of(body, cx)).unwrap_or_default();
        self.selection = selected.clone().map(|path| (path, body));
        let is_wanted = |what: &Plotted| wanted.iter().flatten().any(|it| it == what);
        self.shown.retain(|plot| !plot.is_of_selection || is_wanted(&plot.what));
        for row in wanted.into_iter().rev() {
            let number = self.unused_row();
            for what in row.into_iter().rev() {
                if !self.shows(&what) {
                    self.shown.insert(
                        0,
                        Plot { row: number, is_of_selection: true, ..self.new_plot(what) },
                    );
                }
            }
        }
    }

    fn unused_row(&self) -> usize {
        self.shown.iter().map(|plot| plot.row + 1).max().unwrap_or(0)
    }
}

/// A row for each field of `part`. The numbers of a vector share a row.
fn plots_of(part: &Path, cx: &SessionContext) -> Option<Vec<Vec<Plotted>>> {
    let (document, pair) = (&cx.document, cx.state.pair()?);
    let value = pair.current.value_at(part).ok()??;

    // A channel with the same name and value needs no replay, and may be shown already.
    let plotted = |path: Path, value: &Value| {
        let number = value.number().filter(|_| !matches!(value, Value::Timer(_)))?;
        let is_same = |&index: &usize| {
            path.to_string().ends_with(&format!(".{}", document.game().channels[index].name))
                && document.branch().results.channel(document.cursor.exec, index) == number as f32
        };
        let channel = (0..document.game().channels.len()).find(is_same).map(Plotted::Channel);
        Some(channel.unwrap_or_else(|| Plotted::field(&path)))
    };
    let mut room = MAX_PLOTS_OF_SELECTION;
    let rows = value.children().iter().map(|(key, field)| {
        let path = part.child(key.clone());
        let inner =
            field.children().iter().filter_map(|(key, it)| plotted(path.child(key.clone()), it));
        let row: Vec<_> =
            plotted(path.clone(), field).into_iter().chain(inner).take(room).collect();
        room -= row.len();
        row
    });
    Some(rows.collect())
}
