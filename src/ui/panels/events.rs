//! The ledger: every event of the branch, and what became of it.

use egui::{
    Align2, Button, Color32, Painter, Pos2, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo, pos2,
    vec2,
};

use crate::{
    history::{branch::Branch, cursor::Cursor, ledger::Verdict, rows::Lineage},
    ui::{
        desk::Desk,
        session::Transport,
        theme::{self, Palette},
        widgets::{Icon, empty, text_field},
    },
    words::grouped,
};

const ROW_HEIGHT: f32 = 20.0;

pub fn verdict_colour(palette: &Palette, verdict: Verdict) -> Color32 {
    match verdict {
        Verdict::HandedOn => palette.good,
        Verdict::Repeat => palette.weak,
        Verdict::Lost => palette.bad,
        Verdict::NoLongerTrue => palette.warning,
    }
}

/// A disc, a ring, a cross, or a ring struck through.
pub fn paint_verdict(
    painter: &Painter,
    palette: &Palette,
    center: Pos2,
    radius: f32,
    verdict: Verdict,
) {
    let stroke = Stroke::new(1.5, verdict_colour(palette, verdict));
    match verdict {
        Verdict::HandedOn => Icon::Dot.paint(painter, center, radius, stroke.color),
        Verdict::Lost => Icon::Cross.paint(painter, center, radius, stroke.color),
        Verdict::Repeat | Verdict::NoLongerTrue => {
            _ = painter.circle_stroke(center, radius - 0.5, stroke)
        }
    }
    if verdict == Verdict::NoLongerTrue {
        painter
            .line_segment([center + vec2(-radius, radius), center + vec2(radius, -radius)], stroke);
    }
}

#[derive(Default)]
pub struct EventsPanel {
    filter: Filter,
    listing: Listing,
    followed: Option<Cursor>,
}

#[derive(Clone, Default, PartialEq)]
struct Filter {
    words: String,
    only: Option<Verdict>,
}

/// The events that pass the filter. While a branch only grows, only its new events are judged.
#[derive(Default)]
struct Listing {
    filter: Filter,
    /// The last execution that was judged.
    tip: Option<(usize, Lineage)>,
    judged: usize,
    rows: Vec<usize>,
    counts: [usize; Verdict::ALL.len()],
}

impl Listing {
    fn update(&mut self, branch: &Branch, filter: &Filter) {
        let execs = &branch.lanes.execs;
        // A step that runs again can change the verdict on an old event.
        let has_only_grown = self.tip.is_some_and(|(tip, lineage)| {
            execs.get(tip).is_some_and(|row| row.lineage == lineage)
                && !execs.range(tip + 1..execs.len()).any(|row| row.is_rerun)
        });
        if !has_only_grown || self.filter != *filter || self.judged > branch.evidence.events.len() {
            *self = Self { filter: filter.clone(), ..Self::default() };
        }
        let words = filter.words.to_lowercase();
        for index in self.judged..branch.evidence.events.len() {
            if words.is_empty()
                || branch.evidence.events[index].name.to_lowercase().contains(&words)
            {
                let verdict = branch.verdict(index);
                self.counts[verdict as usize] += 1;
                self.rows.extend(filter.only.is_none_or(|only| only == verdict).then_some(index));
            }
        }
        self.judged = branch.evidence.events.len();
        self.tip = execs.last().map(|row| (execs.len() - 1, row.lineage));
    }
}

impl EventsPanel {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk<'_>) {
        let (branch, cursor) = (desk.session.branch(), desk.session.cursor);
        if branch.evidence.events.is_empty() {
            return empty(ui, "No step has sent an event yet.");
        }
        text_field(ui, &mut self.filter.words, "Filter events", "Filter by name");
        self.listing.update(branch, &self.filter);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding.x = 4.0;
            for verdict in Verdict::ALL {
                let text = format!(
                    "{} {}",
                    grouped(self.listing.counts[verdict as usize]),
                    verdict.label()
                );
                let text = egui::RichText::new(text)
                    .font(theme::small())
                    .color(verdict_colour(Palette::of(ui), verdict));
                let is_only = self.filter.only == Some(verdict);
                let button = ui
                    .add(Button::new(text).selected(is_only))
                    .on_hover_text(format!("Only events that were {}", verdict.meaning()));
                if button.clicked() {
                    self.filter.only = (!is_only).then_some(verdict);
                }
            }
        });
        self.listing.update(branch, &self.filter);
        let rows = &self.listing.rows;
        if rows.is_empty() {
            return empty(ui, "No event passes the filter.");
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let mut scroll = ScrollArea::vertical().auto_shrink(false);
        let is_inside = ui.rect_contains_pointer(ui.max_rect());
        if self.followed.replace(cursor) != Some(cursor) && !is_inside {
            let passed =
                rows.partition_point(|&index| branch.evidence.events[index].exec < cursor.exec);
            let most = rows.len() as f32 * ROW_HEIGHT - ui.available_height();
            scroll = scroll.vertical_scroll_offset(
                (passed as f32 * ROW_HEIGHT - ui.available_height() / 2.0).min(most).max(0.0),
            );
        }
        scroll.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, in_view| {
            rows[in_view].iter().for_each(|&index| show_row(ui, desk, index));
        });
    }
}

fn show_row(ui: &mut Ui, desk: &mut Desk<'_>, index: usize) {
    let (branch, palette) = (desk.session.branch(), Palette::of(ui));
    let (event, verdict) = (&branch.evidence.events[index], branch.verdict(index));
    let step = grouped(branch.lanes.exec(event.exec).step);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    response.widget_info(|| {
        WidgetInfo::labeled(
            Role::Button,
            true,
            format!("{} in step {step}, {}", event.name, verdict.label()),
        )
    });

    let (painter, y) = (ui.painter().with_clip_rect(rect), rect.center().y);
    let is_at_cursor = event.exec == desk.session.cursor.exec;
    if is_at_cursor || response.hovered() || response.has_focus() {
        painter.rect_filled(
            rect,
            theme::ROUNDING,
            if is_at_cursor { palette.tint(palette.cursor) } else { palette.raised },
        );
    }
    painter.text(
        pos2(rect.left() + 56.0, y),
        Align2::RIGHT_CENTER,
        step,
        theme::mono(),
        palette.weak,
    );
    paint_verdict(&painter, palette, pos2(rect.left() + 68.0, y), 4.0, verdict);
    let fate = painter.text(
        pos2(rect.right() - 12.0, y),
        Align2::RIGHT_CENTER,
        verdict.label(),
        theme::small(),
        verdict_colour(palette, verdict),
    );
    let names = painter.with_clip_rect(rect.with_max_x(fate.left() - 4.0));
    names.text(
        pos2(rect.left() + 80.0, y),
        Align2::LEFT_CENTER,
        &event.name,
        theme::mono(),
        palette.text,
    );

    let response = response.on_hover_text(format!("{}\nIt was {}.", event.name, verdict.meaning()));
    desk.out
        .send_if(response.clicked(), Transport::Seek(Cursor::on_exec(&branch.lanes, event.exec)));
}
