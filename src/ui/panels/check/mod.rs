//! What the last check of determinism found, with the two states side by side.

mod allowed;
mod rows;

use egui::{
    Align, Color32, Label, Layout, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder,
    WidgetInfo, vec2,
};

use self::{allowed::Allowed, rows::Row};
use crate::{
    session::{CheckCommand, TransportCommand},
    ui::{
        command::{FileCommand, Purpose},
        context::PanelContext,
        focus,
        theme::{self, Palette},
        widgets::{card, empty, mono, strong},
    },
};

const ROW_HEIGHT: f32 = 18.0;
const INDENT: f32 = 10.0;
const NAME_SHARE: f32 = 0.3;

#[derive(Default)]
pub struct CheckPanel {
    allowed: Allowed,
    rows: Vec<Row>,
    /// The revision of the result that the rows show.
    revision: u64,
}

impl CheckPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (session, palette) = (cx.session, Palette::of(ui));
        ui.horizontal_wrapped(|ui| {
            cx.button(ui, "Verify", CheckCommand::Verify);
            cx.button(ui, "Diff with ghost", CheckCommand::DiffWithGhost);
            cx.button(ui, "Diff with file…", FileCommand::Ask(Purpose::DiffWith));
            if let Some(cursor) = session.checks.failed_step(session.branch()) {
                cx.out.send_if(ui.button("Go to step").clicked(), TransportCommand::Seek(cursor));
            }
        });
        self.allowed.show(ui, cx);
        let checker = &session.checks;
        let finding = match (checker.job.fraction(), &checker.result) {
            (Some(fraction), _) => {
                return empty(ui, &format!("Checking, {:.0} %", 100.0 * fraction));
            }
            (None, None) => {
                return empty(ui, "Verify or Diff names the first step and field that differ.");
            }
            (None, Some(finding)) => finding,
        };
        if std::mem::replace(&mut self.revision, checker.revision) != checker.revision {
            self.rows = finding.divergence.as_ref().map_or(Vec::new(), |it| rows::rows(&it.fields));
        }

        let area = ScrollArea::vertical().id_salt(self.revision).auto_shrink(false);
        area.show(ui, |ui| {
            let has_passed = finding.divergence.is_none() && !finding.is_incomplete;
            let colour = if has_passed { palette.good } else { palette.bad };
            card(ui, palette.tint(colour), |ui| {
                ui.label(strong(&finding.headline));
                ui.label(RichText::new(finding.notes.join(" ")).font(theme::small()));
            });
            if let Some(divergence) = finding.divergence.as_ref().filter(|_| !self.rows.is_empty())
            {
                self.allowed.show_first_steps(ui, cx, &finding.first_steps);
                self.show_trees(ui, divergence.kind.sides());
            }
        });
    }

    fn show_trees(&self, ui: &mut Ui, sides: [&str; 2]) {
        let palette = Palette::of(ui);
        let size = vec2(ui.available_width() - 6.0, ROW_HEIGHT * (self.rows.len() + 1) as f32);
        let (table, response) = ui.allocate_exact_size(size, Sense::focusable_noninteractive());
        response.widget_info(|| WidgetInfo::labeled(Role::Table, true, "The two states"));
        focus::scroll_by_arrows(ui, &response);
        let line = |index: usize| {
            let corner = table.min + vec2(0.0, ROW_HEIGHT * index as f32);
            Rect::from_min_size(corner, vec2(table.width(), ROW_HEIGHT))
        };
        let colours = [palette.run_a, palette.run_b];
        let titles = [0, 1].map(|side| strong(sides[side]).color(colours[side]));
        show_cells(ui, line(0), 0, strong("field").color(palette.weak), titles);

        let index_at = |y: f32| ((y - table.top()) / ROW_HEIGHT) as usize;
        let (top, bottom) = (ui.clip_rect().top(), ui.clip_rect().bottom());
        for index in index_at(top).saturating_sub(1)..index_at(bottom).min(self.rows.len()) {
            let Row { depth, name, texts, differs } = &self.rows[index];
            if *differs && !texts[0].is_empty() {
                ui.painter().rect_filled(line(index + 1).shrink(0.5), 2.0, palette.raised);
            }
            let highlight = |colour: Color32| if *differs { colour } else { palette.weak };
            let values = [0, 1].map(|side| mono(&texts[side]).color(highlight(colours[side])));
            show_cells(
                ui,
                line(index + 1),
                *depth,
                mono(name).color(highlight(palette.text)),
                values,
            );
        }
    }
}

/// Text that does not fit is cut, and shows whole under the pointer.
fn show_cells(ui: &mut Ui, line: Rect, depth: usize, name: RichText, [a, b]: [RichText; 2]) {
    let (left, values) = line.split_left_right_at_fraction(NAME_SHARE);
    let (middle, right) = values.split_left_right_at_fraction(0.5);
    let left = left.with_min_x((left.left() + INDENT * depth as f32).min(left.center().x));
    for (rect, text) in [(left, name), (middle, a), (right, b)] {
        let cell = UiBuilder::new().max_rect(rect.shrink2(vec2(3.0, 0.0)));
        ui.new_child(cell.layout(Layout::left_to_right(Align::Center)))
            .add(Label::new(text).truncate());
    }
}
