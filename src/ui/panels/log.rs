//! Lists the lines that the game wrote in each step.

use egui::{Align2, Response, ScrollArea, Ui, vec2};
use tickscope_format::{shared_vec::SharedVec, words::grouped};
use tickscope_run::cursor::Cursor;

use crate::{
    session::{LogLine, PlotCommand, TransportCommand},
    ui::{
        context::PanelContext,
        list::List,
        theme::{self, Palette},
        widgets::{empty, highlight_row, named, paint_step_column, text_field, weak_note},
    },
};

const ROW_HEIGHT: f32 = 20.0;
const LINES_PER_FRAME: usize = 20_000;

#[derive(Default)]
pub struct LogPanel {
    filter: String,
    matches: Matches,
    followed: Option<Cursor>,
    list: List,
    /// After a cancel, only a click starts the replay again.
    has_asked: bool,
}

/// The lines that pass the filter, found a few at a time.
#[derive(Default)]
struct Matches {
    indices: Vec<usize>,
    /// The lines that `indices` are for, and how many of them have been tested.
    of: SharedVec<LogLine>,
    tested: usize,
}

impl Matches {
    fn update(&mut self, lines: &SharedVec<LogLine>, filter: &str) {
        let (first, filter) = (self.tested.min(lines.shared_with(&self.of)), filter.to_lowercase());
        self.indices.truncate(self.indices.partition_point(|&index| index < first));
        (self.of, self.tested) = (lines.clone(), lines.len().min(first + LINES_PER_FRAME));
        let passes = |&index: &usize| {
            filter.is_empty() || lines[index].text.to_lowercase().contains(&filter)
        };
        self.indices.extend((first..self.tested).filter(passes));
    }
}

impl LogPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (session, log) = (cx.session, &cx.session.plots.log);
        if session.has_game() && !session.context.is_external() && !log.is_wanted {
            let is_first = !std::mem::replace(&mut self.has_asked, true);
            cx.out.send_if(
                is_first || ui.button("Replay for the log").clicked(),
                PlotCommand::ReadLog,
            );
        }
        let lines = &log.replayed.lines;
        log.why_incomplete().into_iter().for_each(|why| weak_note(ui, why));
        if lines.is_empty() {
            return match log.fraction() {
                Some(fraction) => empty(ui, &format!("Replaying, {:.0} %", 100.0 * fraction)),
                None if session.context.is_external() => {
                    empty(ui, "Whatever the game prints is listed here, by step.")
                }
                None if !session.has_game() => {
                    empty(ui, "Log lines need the game, or a recording that has some.")
                }
                None => empty(ui, "Call tickscope::log!(…) in a step to log this whole run."),
            };
        }
        if text_field(ui, &mut self.filter, "Filter log", "Filter by text").changed() {
            self.matches = Matches::default();
        }
        self.matches.update(lines, &self.filter);
        let indices = &self.matches.indices;
        if self.matches.tested < lines.len() {
            self.followed = None;
            ui.ctx().request_repaint();
        } else if indices.is_empty() {
            return empty(ui, "No line passes the filter.");
        } else if self.followed.replace(session.cursor) != Some(session.cursor) {
            self.list.follow(indices.partition_point(|&index| lines[index].step < session.step()));
        }
        let area = ScrollArea::vertical().auto_shrink(false);
        self.list.show(ui, area, ROW_HEIGHT, indices.len(), |ui, row, response| {
            show_line(ui, cx, response, &lines[indices[row]]);
        });
    }
}

fn show_line(ui: &Ui, cx: &mut PanelContext<'_>, response: Response, line: &LogLine) {
    let (lanes, painter) = (cx.session.lanes(), ui.painter().with_clip_rect(response.rect));
    let number = lanes.number_of(line.step);
    let response = named(response, &format!("Step {}: {}", grouped(number), line.text));
    highlight_row(ui, &response, line.step == cx.session.step());
    let at = paint_step_column(ui, &response, number, lanes.last_number()) + vec2(10.0, 0.0);
    let text = line.text.replace('\n', " ");
    painter.text(at, Align2::LEFT_CENTER, text, theme::mono(), Palette::of(ui).text);
    let is_clicked = response.on_hover_text(&*line.text).clicked();
    cx.out.send_if(is_clicked, TransportCommand::ToStep(line.step));
}
