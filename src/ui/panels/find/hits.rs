//! The count and the list of what Find all has found.

use std::ops::RangeInclusive;

use egui::{Align2, Response, ScrollArea, Ui, vec2};
use tickscope_format::words::{counted, grouped};

use crate::{
    session::{FindAll, FindCommand},
    ui::{
        command::Command,
        context::PanelContext,
        list::List,
        theme::{self, Palette},
        widgets::{Icon, clock_time, highlight_row, named, split_row, strong, tiny_button},
    },
};

const ROW_HEIGHT: f32 = 20.0;
const MIN_ROWS: f32 = 4.0;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, all: &FindAll, list: &mut List) {
    let session = cx.session;
    let note = match all.fraction() {
        Some(fraction) => format!("so far, {:.0} %", 100.0 * fraction),
        None if all.has_stopped_early => "before the search stopped".into(),
        None if all.last_step < session.lanes().steps() => {
            format!("up to step {}", grouped(session.lanes().number_of(all.last_step)))
        }
        None => format!("for {}", all.query),
    };
    let close = |ui: &mut Ui| match all.fraction() {
        Some(_) => cx.out.send_if(ui.button("Stop").clicked(), Command::CancelWork),
        None => {
            let button = tiny_button(ui, Icon::Cross, "Clear the hits");
            cx.out.send_if(button.clicked(), FindCommand::All(None));
        }
    };
    split_row(ui, close, |ui| {
        ui.label(strong(counted(all.hits.len(), "hit")));
        ui.weak(note);
    });
    let height =
        (ui.clip_rect().bottom() - ui.cursor().top() - theme::ROW).max(MIN_ROWS * ROW_HEIGHT);
    let area =
        ScrollArea::vertical().id_salt("hits").max_height(height).min_scrolled_height(height);
    ui.scope(|ui| {
        list.show(ui, area, ROW_HEIGHT, all.hits.len(), |ui, index, response| {
            show_hit(ui, cx, &all.hits[index], response);
        });
    });
}

fn show_hit(ui: &Ui, cx: &mut PanelContext<'_>, hit: &RangeInclusive<u64>, response: Response) {
    let (palette, rect, (from, to)) = (Palette::of(ui), response.rect, (*hit.start(), *hit.end()));
    let [first, last] = [from, to].map(|step| grouped(cx.session.lanes().number_of(step)));
    let steps =
        if from == to { format!("step {first}") } else { format!("steps {first} to {last}") };
    let painter = ui.painter().with_clip_rect(rect);
    highlight_row(ui, &response, (from.saturating_sub(1)..=to).contains(&cx.session.step()));
    let time = clock_time(cx.session.branch().seconds_at(from));
    let inner = rect.shrink2(vec2(6.0, 0.0));
    let time = painter.text(
        inner.right_center() - vec2(8.0, 0.0),
        Align2::RIGHT_CENTER,
        time,
        theme::mono(),
        palette.weak,
    );
    let painter = painter.with_clip_rect(rect.with_max_x(time.left() - 4.0));
    painter.text(inner.left_center(), Align2::LEFT_CENTER, &steps, theme::mono(), palette.text);
    let response =
        named(response, &format!("Hit at {steps}")).on_hover_text("Shows the moment before it");
    cx.out.send_if(response.clicked(), FindCommand::ShowHit(from));
}
