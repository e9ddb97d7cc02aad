//! Every press of both runs in order of distance, and how B's differs from A's.

use egui::{Button, RichText, ScrollArea, Ui};

use crate::{
    analysis::compare::{Press, nearest, wording},
    ui::{
        compare::{Comparing, study::Study},
        desk::Desk,
        theme::{self, Palette},
        widgets::{dropdown, empty, mono},
    },
};

#[derive(Default)]
pub struct PressesPanel {
    /// `None` lists them all.
    action: Option<String>,
    /// The row that the list last scrolled to.
    followed: Option<usize>,
}

impl PressesPanel {
    pub fn header(&mut self, ui: &mut Ui, study: &Study) {
        const ALL: &str = "All actions";
        if study.presses.is_empty() {
            return;
        }
        dropdown(ui, "Action", self.action.clone().unwrap_or(ALL.into()), |ui| {
            ui.selectable_value(&mut self.action, None, ALL);
            for lane in study.lanes.iter().filter(|lane| !lane.presses.is_empty()) {
                ui.selectable_value(&mut self.action, Some(lane.name.clone()), &lane.name);
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk<'_>, study: &Study) {
        if study.presses.is_empty() {
            return empty(ui, "Presses are lined up when both runs are recordings that have some.");
        }
        let (palette, unit) = (Palette::of(ui), study.comparison.unit());
        let here = study.distance_at(desk.compare.cursor);
        let only = study.lanes.iter().find(|lane| Some(&lane.name) == self.action.as_ref());
        let (count, near) = match only {
            Some(lane) => (lane.presses.len(), nearest(&lane.presses, here, |it| it.distance())),
            None => (study.presses.len(), nearest(&study.presses, here, |it| it.1.distance())),
        };
        let press_at = |index: usize| match only {
            Some(lane) => (lane, lane.presses[index]),
            None => (&study.lanes[study.presses[index].0], study.presses[index].1),
        };

        ui.spacing_mut().item_spacing.y = 0.0;
        let mut list = ScrollArea::vertical().auto_shrink(false);
        // A list that jumped under the pointer could not be clicked through.
        if std::mem::replace(&mut self.followed, near) != near
            && !ui.rect_contains_pointer(ui.max_rect())
        {
            let offset = near.unwrap_or(0) as f32 * theme::ROW - ui.available_height() / 2.0;
            list = list.vertical_scroll_offset(offset.max(0.0));
        }
        list.show_rows(ui, theme::ROW, count, |ui, rows| {
            for index in rows {
                let (lane, press) = press_at(index);
                let colour = match press {
                    Press::Only(runner, _) => palette.runner(runner),
                    Press::Both { .. } => palette.text,
                };
                let sentence = RichText::new(press.sentence(&lane.name, unit)).color(colour);
                let row = Button::selectable(Some(index) == near, sentence)
                    .right_text(mono(wording::distance(press.distance(), unit)).weak())
                    .min_size([ui.available_width(), 0.0].into())
                    .truncate();
                let seek = Comparing::Seek(study.place_of(press.distance()));
                desk.out.send_if(ui.add(row).clicked(), seek);
            }
        });
    }
}
