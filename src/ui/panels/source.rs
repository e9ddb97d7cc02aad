//! Lines of the game's source: the one that changed a value, and the one that decided a press.

use egui::{CollapsingHeader, Frame, Label, ScrollArea, Ui, vec2};
use tickscope_analysis::blame::{Blame, Decision};
use tickscope_run::{
    cursor::Cursor,
    runner::{SourcePlace, Stop},
};

use crate::{
    session::{BlameCommand, TransportCommand},
    ui::{
        context::PanelContext,
        focus::FollowFocus,
        theme::{self, Palette},
        widgets::{card, mono, strong, weak_note},
    },
};

/// Lines shown on each side of the one in question.
const AROUND: u32 = 2;
/// The share of the State panel that an answer may take.
const MAX_SHARE: f32 = 0.75;

/// The answer to "Which line changed this?", if that was asked.
pub fn blame(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let Some(path) = cx.session.blaming.path() else { return };
    let area =
        ScrollArea::vertical().id_salt("blame").max_height(ui.available_height() * MAX_SHARE);
    area.show_following_focus(ui, |ui| {
        card(ui, Palette::of(ui).raised, |ui| {
            let answer = cx.session.blaming.answer.as_ref();
            let title = match answer {
                Some(Ok(found)) => found.headline(cx.session.branch()),
                Some(Err(problem)) => problem.clone(),
                None => format!("Finding the line that changed {path}…"),
            };
            let found = answer.and_then(|it| it.as_ref().ok());
            ui.add(Label::new(strong(title)).wrap());
            let step = found.map(|it| it.step).filter(|&step| step != cx.session.step());
            let place = found.and_then(Blame::line).map(|stop| &stop.place);
            ui.horizontal_wrapped(|ui| {
                let go = step.map(|step| {
                    TransportCommand::Seek(Cursor::on_step(cx.session.lanes(), step)).into()
                });
                cx.button_for(ui, "Go there", "Moves the cursor to that step", go);
                cx.out.send_if(ui.button("Close").clicked(), BlameCommand::Close);
                place.inspect(|place| link(ui, cx, place, place.with_function()));
            });
            found.inspect(|found| writes(ui, cx, found));
        });
    });
}

/// The line that decided against a press, in one row.
pub fn decided_at(ui: &mut Ui, cx: &mut PanelContext<'_>, Decision { at, .. }: &Decision) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        ui.horizontal(|ui| {
            ui.label("Decided at");
            link(ui, cx, &at.place, at.place.to_string());
            ui.add(Label::new(mono(at.code()).weak()).truncate());
        });
    });
}

/// That line among its neighbours, and the values that it read.
pub fn decision(ui: &mut Ui, decision: &Decision) {
    ui.label(strong(decision.at.place.with_function()));
    listing(ui, &decision.at);
    if !decision.at.values.is_empty() {
        ui.add(Label::new(decision.values().join("\n")).wrap());
    }
}

fn writes(ui: &mut Ui, cx: &mut PanelContext<'_>, found: &Blame) {
    let (last, earlier) = match found.writes.as_ref().map(|writes| writes.split_last()) {
        Ok(Some(parts)) => parts,
        Ok(None) => return,
        Err(why) => return weak_note(ui, why),
    };
    if let Some(at) = last.by.line() {
        if last.path != found.path {
            weak_note(ui, format!("This line changed {}:", last.effect()));
        }
        listing(ui, at);
    } else {
        let part = if last.path == found.path { String::new() } else { last.effect() + ", " };
        ui.add(Label::new(format!("{part}{}", last.by)).wrap());
    }
    for write in earlier.iter().rev() {
        let Some(at) = write.by.line() else {
            weak_note(ui, format!("Before that, {} {}", write.effect(), write.by));
            continue;
        };
        ui.horizontal_wrapped(|ui| {
            ui.weak(format!("Before that, {} at", write.effect()));
            link(ui, cx, &at.place, at.place.to_string());
        });
    }
    if let Some(at) = last.by.line().filter(|at| !at.callers.is_empty()) {
        CollapsingHeader::new("Called from").show(ui, |ui| {
            at.callers.iter().for_each(|place| link(ui, cx, place, place.with_function()));
        });
    }
}

pub fn link(ui: &mut Ui, cx: &mut PanelContext<'_>, place: &SourcePlace, text: String) {
    if place.on_disk.is_none() {
        ui.label(text).on_hover_text("This file is not on disk, so an editor cannot open it");
    } else if ui.link(text).on_hover_text("Opens it in your editor").clicked() {
        cx.out.send(BlameCommand::OpenInEditor(place.clone()));
    }
}

/// The line in question is wrapped, and the others are cut short.
fn listing(ui: &mut Ui, stop: &Stop) {
    let palette = Palette::of(ui);
    let is_near = |(number, text): &&(u32, String)| {
        number.abs_diff(stop.place.line) <= AROUND && !text.trim().is_empty()
    };
    let lines = Vec::from_iter(stop.source.iter().filter(is_near));
    let indent = |text: &str| text.len() - text.trim_start_matches(' ').len();
    let shared_indent = lines.iter().map(|(_, text)| indent(text)).min().unwrap_or(0);
    let digits = lines.last().map_or(0, |(number, _)| number.to_string().len());
    let frame = Frame::new().fill(palette.window).corner_radius(theme::ROUNDING).inner_margin(4.0);
    frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(8.0, 0.0);
        ui.spacing_mut().interact_size.y = 0.0;
        for (number, text) in lines {
            let is_it = *number == stop.place.line;
            let row = Frame::new().fill(if is_it {
                palette.tint(palette.accent)
            } else {
                palette.window
            });
            row.show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.horizontal_top(|ui| {
                    let mark = if is_it { '>' } else { ' ' };
                    ui.label(mono(format!("{mark}{number:digits$}")).weak());
                    let code = mono(&text[shared_indent..]);
                    ui.add(if is_it {
                        Label::new(code).wrap()
                    } else {
                        Label::new(code.weak()).truncate()
                    });
                });
            });
        }
    });
}
