//! Every press of both runs in order of distance, and how B's differs from A's.

use egui::{Align2, Response, ScrollArea, Ui, vec2};
use tickscope_laps::compare::{Press, nearest, wording};

use crate::{
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        context::PanelContext,
        list::List,
        theme::{self, Palette},
        widgets::{dropdown, empty, named},
    },
};

#[derive(Default)]
pub struct PressesPanel {
    /// `None` lists them all.
    action: Option<String>,
    /// The row that the list last scrolled to.
    followed: Option<usize>,
    list: List,
}

impl PressesPanel {
    pub fn header(&mut self, ui: &mut Ui, view: &ComparisonView) {
        const ALL: &str = "All actions";
        if view.presses.is_empty() {
            return;
        }
        dropdown(ui, "Action", self.action.clone().unwrap_or(ALL.into()), |ui| {
            ui.selectable_value(&mut self.action, None, ALL);
            for band in view.bands.iter().filter(|band| !band.presses.is_empty()) {
                ui.selectable_value(&mut self.action, Some(band.name.clone()), &band.name);
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
        if view.presses.is_empty() {
            return empty(ui, "Presses are lined up when both runs are recordings that have some.");
        }
        let here = view.distance_at(cx.compare.cursor);
        let only = view.bands.iter().find(|band| Some(&band.name) == self.action.as_ref());
        let (count, near) = match only {
            Some(band) => (band.presses.len(), nearest(&band.presses, here, |it| it.distance())),
            None => (view.presses.len(), nearest(&view.presses, here, |it| it.1.distance())),
        };
        let press_at = |index: usize| match only {
            Some(band) => (band, band.presses[index]),
            None => (&view.bands[view.presses[index].0], view.presses[index].1),
        };

        if std::mem::replace(&mut self.followed, near) != near {
            self.list.follow(near.unwrap_or(0));
        }
        let area = ScrollArea::vertical().auto_shrink(false);
        self.list.show(ui, area, theme::ROW, count, |ui, index, row| {
            let (band, press) = press_at(index);
            let seek = CompareCommand::Seek(view.x_of(press.distance()));
            cx.out.send_if(row.clicked(), seek);
            paint_row(ui, row, &band.name, press, view.comparison.unit(), Some(index) == near);
        });
    }
}

fn paint_row(ui: &Ui, row: Response, action: &str, press: Press, unit: &str, is_near: bool) {
    let (palette, painter, inside) =
        (Palette::of(ui), ui.painter(), row.rect.shrink2(vec2(8.0, 0.0)));
    if is_near || row.hovered() {
        let fill = if is_near { palette.tint(palette.accent) } else { palette.raised };
        painter.rect_filled(row.rect, theme::ROUNDING, fill);
    }
    let colour = match press {
        Press::Only(label, _) => palette.runner(label),
        Press::Both { .. } => palette.text,
    };
    let (sentence, place) =
        (press.sentence(action, unit), wording::distance(press.distance(), unit));
    named(row, &format!("{sentence}, at {place}"));
    let place = painter.text(
        inside.right_center(),
        Align2::RIGHT_CENTER,
        place,
        theme::mono(),
        palette.weak,
    );
    let rest = painter.with_clip_rect(inside.with_max_x(place.left() - 4.0));
    rest.text(inside.left_center(), Align2::LEFT_CENTER, sentence, theme::body(), colour);
}
