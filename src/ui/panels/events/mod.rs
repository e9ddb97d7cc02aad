//! Lists every event of the branch with its outcome.

mod listing;

use egui::{Align2, Button, Response, RichText, ScrollArea, Ui, vec2};
use tickscope_format::words::grouped;
use tickscope_run::{cursor::Cursor, event_outcome::EventOutcome};

use self::listing::{Filter, Listing};
use crate::{
    session::TransportCommand,
    ui::{
        context::PanelContext,
        focus,
        list::List,
        theme::{self, Palette},
        widgets::{
            empty, highlight_row, named, outcome_colour, paint_outcome, paint_step_column,
            text_field,
        },
    },
};

const ROW_HEIGHT: f32 = 20.0;
const EVENTS_PER_FRAME: usize = 20_000;

#[derive(Default)]
pub struct EventsPanel {
    filter: Filter,
    listing: Listing,
    followed: Option<Cursor>,
    list: List,
}

impl EventsPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (branch, cursor) = (cx.session.branch(), cx.session.cursor);
        if branch.results.events.is_empty() {
            return empty(
                ui,
                match cx.session.game() {
                    game if game.is_external() => {
                        "Play, and the game's sounds and events are listed here."
                    }
                    game if game.is_replayable => {
                        "Play, and each event that a step sends is listed here."
                    }
                    _ => "Events that are recorded with a step are listed here.",
                },
            );
        }
        text_field(ui, &mut self.filter.words, "Filter events", "Filter by name");
        self.listing.update(branch, &self.filter, EVENTS_PER_FRAME);
        ui.horizontal_wrapped(|ui| self.show_counts(ui));

        let listing = &self.listing;
        if listing.len() == 0 && listing.fraction().is_none() {
            return empty(ui, "No event passes the filter.");
        }
        if self.followed.replace(cursor) != Some(cursor) {
            self.list.follow(listing.rows_before(branch.results.events_of(cursor.exec).start));
        }
        let area = ScrollArea::vertical().auto_shrink(false);
        self.list.show(ui, area, ROW_HEIGHT, listing.len(), |ui, row, response| {
            let event = listing.event(row);
            show_row(ui, cx, response, event, listing.outcome(cx.session.branch(), event));
        });
    }

    /// Each count is a button that filters the list.
    fn show_counts(&mut self, ui: &mut Ui) {
        ui.spacing_mut().button_padding.x = 4.0;
        for outcome in EventOutcome::ALL {
            let text =
                format!("{} {}", grouped(self.listing.counts[outcome as usize]), outcome.label());
            let text = RichText::new(text).small().color(outcome_colour(Palette::of(ui), outcome));
            let is_only = self.filter.only == Some(outcome);
            let button = ui.add(Button::new(text).selected(is_only));
            if button
                .on_hover_text(format!("Only events that were {}", outcome.meaning()))
                .clicked()
            {
                self.filter.only = (!is_only).then_some(outcome);
                ui.ctx().request_repaint();
            }
        }
        if let Some(fraction) = self.listing.fraction() {
            ui.label(RichText::new(format!("counting, {:.0} %", 100.0 * fraction)).small().weak());
            ui.ctx().request_repaint();
        }
    }
}

fn show_row(
    ui: &Ui,
    cx: &mut PanelContext<'_>,
    response: Response,
    index: usize,
    outcome: EventOutcome,
) {
    let (branch, palette, rect) = (cx.session.branch(), Palette::of(ui), response.rect);
    let event = &branch.results.events[index];
    let step = branch.lanes.number_at(event.exec);
    let name = format!("{} in step {}, {}", event.name, grouped(step), outcome.label());
    let (response, painter) = (named(response, &name), ui.painter().with_clip_rect(rect));
    highlight_row(ui, &response, event.exec == cx.session.cursor.exec);
    let start = paint_step_column(ui, &response, step, branch.lanes.last_number());
    let at = |x: f32| start + vec2(x, 0.0);
    paint_outcome(&painter, palette, at(12.0), 4.0, outcome);
    let (end, colour) = (rect.right_center() - vec2(12.0, 0.0), outcome_colour(palette, outcome));
    let label_rect =
        painter.text(end, Align2::RIGHT_CENTER, outcome.label(), theme::small(), colour);
    let names = painter.with_clip_rect(rect.with_max_x(label_rect.left() - 4.0));
    names.text(at(24.0), Align2::LEFT_CENTER, &event.name, theme::mono(), palette.text);

    focus::context_menu(&response, |ui| super::why::event_menu(ui, cx, event.exec));
    let response = response.on_hover_text(format!("{}\nIt was {}.", event.name, outcome.meaning()));
    cx.out.send_if(
        response.clicked(),
        TransportCommand::Seek(Cursor::on_exec(&branch.lanes, event.exec)),
    );
}
