//! The state at the cursor, with what its step changed.

mod rows;

use std::collections::HashSet;

use egui::{Align2, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};

use self::rows::Row;
use crate::{
    analysis::search::{Direction, Query},
    sim::tree::{Path, Value},
    ui::{
        command::Viewing,
        desk::Desk,
        layout::Pane,
        session::{Finding, Plotted, Probing, Sight},
        theme::{self, Palette},
        widgets::{Icon, empty, weak_note},
    },
    words::grouped,
};

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 12.0;

#[derive(Default)]
pub struct StatePanel {
    /// The groups that are not as they start.
    toggled: HashSet<Path>,
}

impl StatePanel {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk<'_>) {
        match &desk.session.sight {
            Sight::Ready(moment) => match moment.trees() {
                Ok([before, now]) => self.show_tree(ui, desk, before, now),
                Err(fault) => empty(ui, &fault.to_string()),
            },
            Sight::Missing { why, stored: Some((step, tree)) } => {
                weak_note(
                    ui,
                    format!("{why} This is the state that was stored at step {}.", grouped(*step)),
                );
                self.show_tree(ui, desk, tree, tree);
            }
            Sight::Missing { why, stored: None } => empty(ui, why),
            Sight::Seeking | Sight::Nothing => empty(ui, "Replaying to the cursor…"),
        }
    }

    fn show_tree(&mut self, ui: &mut Ui, desk: &mut Desk<'_>, before: &Value, now: &Value) {
        let rows = rows::rows(before, now, &self.toggled);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            rows.len(),
            |ui, in_view| {
                rows[in_view].iter().for_each(|row| self.show_row(ui, desk, row));
            },
        );
    }

    fn show_row(&mut self, ui: &mut Ui, desk: &mut Desk<'_>, row: &Row<'_>) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, ui.scope_id().with(&row.path), Sense::click());
        let plotted = Plotted::Field(row.path.clone());
        let can_plot =
            row.is_open.is_none() && row.value.or(row.before).and_then(Value::number).is_some();
        let texts = row.texts();
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("{}: {}", row.path, texts[0]))
        });
        paint_row(
            ui,
            rect,
            row,
            &texts,
            response.hovered() || response.has_focus(),
            desk.session.probes.shows(&plotted),
        );

        if response.clicked() && row.is_open.is_some() && !self.toggled.remove(&row.path) {
            self.toggled.insert(row.path.clone());
        } else if response.clicked() && can_plot {
            desk.out.send(Probing::Toggle(plotted.clone()));
            desk.out.send(Viewing::Show(Pane::Plots));
        }
        response.context_menu(|ui| {
            let change = Query::Change(row.path.clone());
            desk.out.send_if(
                ui.button("When did this last change?").clicked(),
                Finding::Latest(change.clone()),
            );
            desk.out.send_if(
                ui.button("When does it change next?").clicked(),
                Finding::Search(change.clone(), Direction::Forward),
            );
            desk.out.send_if(
                ui.button("Pause when it changes").clicked(),
                Finding::ToggleBreakpoint(change),
            );
            desk.out.send_if(can_plot && ui.button("Plot it").clicked(), Probing::Toggle(plotted));
            if ui.button("Copy the path").clicked() {
                ui.ctx().copy_text(row.path.to_string());
            }
        });
        response.on_hover_ui(|ui| {
            let exact =
                row.value.map(|value| value.to_string().chars().take(300).collect::<String>());
            ui.monospace(format!("{} = {}", row.path, exact.as_deref().unwrap_or("nothing")));
            ui.weak(if can_plot {
                "Click to plot it. Right-click to find when it changed."
            } else {
                "Right-click to find when it changed."
            });
        });
    }
}

fn paint_row(ui: &Ui, rect: Rect, row: &Row<'_>, texts: &[String], is_hot: bool, is_plotted: bool) {
    let (palette, painter, y) =
        (Palette::of(ui), ui.painter().with_clip_rect(rect), rect.center().y);
    if is_hot {
        painter.rect_filled(rect, theme::ROUNDING, palette.raised);
    }
    let left = rect.left() + INDENT * row.depth as f32;
    if let Some(is_open) = row.is_open {
        (if is_open { Icon::Down } else { Icon::Forward }).paint(
            &painter,
            pos2(left + 5.0, y),
            3.0,
            palette.weak,
        );
    }
    let name_colour = if is_plotted { palette.accent } else { palette.text };
    let name = painter.text(
        pos2(left + INDENT + 2.0, y),
        Align2::LEFT_CENTER,
        row.name(),
        theme::mono(),
        name_colour,
    );

    let colour = if row.has_changed() { palette.cursor } else { palette.weak };
    let room = Rect::from_x_y_ranges(name.right() + 8.0..=rect.right() - 14.0, rect.y_range());
    let galleys: Vec<_> = texts
        .iter()
        .map(|text| painter.layout_no_wrap(text.clone(), theme::mono(), colour))
        .collect();
    let galley = galleys
        .iter()
        .find(|galley| galley.size().x <= room.width())
        .unwrap_or(&galleys[galleys.len() - 1]);
    let at = pos2((room.right() - galley.size().x).max(room.left()), y - galley.size().y / 2.0);
    painter.with_clip_rect(room).galley(at, galley.clone(), colour);
    if row.has_changed() {
        Icon::Dot.paint(&painter, pos2(rect.right() - 7.0, y), 2.0, colour);
    }
}
