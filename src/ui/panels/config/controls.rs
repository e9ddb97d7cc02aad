//! The row of one setting: its name, and a slider, a box or a menu for its value.

use std::ops::RangeInclusive;

use egui::{Checkbox, DragValue, Response, Slider, SliderClamping, Stroke, Ui, style::HandleShape};
use tickscope_run::config::{self, Setting, SettingKind};

use super::form::split_path;
use crate::{
    session::ConfigCommand,
    ui::{
        context::PanelContext,
        theme::{self, Palette},
        widgets::{Icon, dropdown, edit_in_place, mono, name_field, split_row, tiny_button},
    },
};

const NUMBER_WIDTH: f32 = 64.0;
const MARK_WIDTH: f32 = 12.0;
/// Of the row's width.
const SLIDER_SHARE: f32 = 0.27;
const MAX_SLIDER_WIDTH: f32 = 200.0;
const SLIDER_HEIGHT: f32 = 16.0;
const HANDLE_ASPECT: f32 = 0.6;

#[derive(Default)]
pub struct Controls {
    /// Numbers the drags, so that all the values of one drag make one change.
    drags: u64,
    drag: Option<Drag>,
}

struct Drag {
    path: String,
    number: f64,
    /// It holds still while the slider moves.
    range: RangeInclusive<f64>,
}

impl Controls {
    /// `saved` is its value before it was changed, if it was.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        setting: &Setting,
        saved: Option<&String>,
    ) {
        let (path, palette) = (&setting.path, Palette::of(ui));
        let set = |value: String, drag| ConfigCommand::Set { path: path.clone(), value, drag };
        let old = saved.filter(|saved| !saved.is_empty());
        ui.spacing_mut().slider_width = (ui.available_width() * SLIDER_SHARE).min(MAX_SLIDER_WIDTH);
        let right = |ui: &mut Ui| {
            match old {
                Some(old) => {
                    let reset = tiny_button(ui, Icon::Cross, &format!("Reset {path} to {old}"));
                    cx.out.send_if(reset.clicked(), set(old.clone(), None));
                }
                None => _ = ui.allocate_space([18.0, 18.0].into()),
            }
            // An external game plays the whole run again for each value, which takes seconds.
            let is_slow = cx.session.context.is_external();
            let edited = ui.push_id(path, |ui| self.control(ui, setting, old, is_slow)).inner;
            cx.out.0.extend(edited.map(|(value, drag)| set(value, drag).into()));
        };
        split_row(ui, right, |ui| {
            let (_, mark) = ui.allocate_space([MARK_WIDTH, theme::ROW].into());
            if saved.is_some() {
                Icon::Dot.paint(ui.painter(), mark.center(), 2.5, palette.cursor);
            }
            let colour = if saved.is_some() { palette.cursor } else { palette.text };
            let name = egui::Label::new(mono(split_path(path).1).color(colour));
            ui.add(name.show_tooltip_when_elided(false)).on_hover_ui(|ui| {
                ui.monospace(path);
                if !setting.comment.is_empty() {
                    ui.label(&setting.comment);
                }
                if let Some(old) = old.filter(|_| !cx.session.context.is_external()) {
                    ui.weak(format!("It was {old}."));
                }
            });
        });
    }

    /// Returns the new value as RON, and the drag that it is part of.
    fn control(
        &mut self,
        ui: &mut Ui,
        setting: &Setting,
        saved: Option<&String>,
        is_slow: bool,
    ) -> Option<(String, Option<u64>)> {
        let Setting { path, value, kind, .. } = setting;
        let mut edited = None;
        match (kind, number_in(value)) {
            (SettingKind::Integer | SettingKind::Float, Some(number)) => {
                let saved = saved.and_then(|it| number_in(it)).unwrap_or(number);
                return self.number(ui, setting, [saved, number], is_slow);
            }
            (SettingKind::Bool, _) => {
                let mut is_on = value == "true";
                edited = name_field(ui.add(Checkbox::without_text(&mut is_on)), path)
                    .changed()
                    .then(|| is_on.to_string());
            }
            (SettingKind::Choice(choices), _) => {
                dropdown(ui, path, value, |ui| {
                    edited = choices
                        .iter()
                        .filter(|choice| ui.selectable_label(*choice == value, *choice).clicked())
                        .last()
                        .cloned();
                });
            }
            _ => {
                ui.set_max_width(120.0);
                edited = edit_in_place(ui, ui.scope_id().with("text"), value, path, "");
            }
        }
        edited.map(|value| (value, None))
    }

    fn number(
        &mut self,
        ui: &mut Ui,
        Setting { path, kind, .. }: &Setting,
        [saved, in_use]: [f64; 2],
        is_slow: bool,
    ) -> Option<(String, Option<u64>)> {
        let is_whole = *kind == SettingKind::Integer;
        let (mut number, range) = match self.drag.take_if(|drag| drag.path == *path) {
            Some(drag) => (drag.number, drag.range),
            None => (in_use, range_around(saved, in_use, is_whole)),
        };
        let speed = (number.abs() * 0.005).max(if is_whole { 0.1 } else { 0.002 });
        let field = DragValue::new(&mut number).speed(speed).update_while_editing(false);
        let field = field.custom_formatter(|number, _| config::number(number, is_whole));
        ui.style_mut().drag_value_text_style = egui::TextStyle::Monospace;
        let field = name_field(ui.add_sized([NUMBER_WIDTH, theme::ROW], field), path);
        let slider = slider(ui, &mut number, range.clone(), is_whole);
        let slider = name_field(slider, &format!("Slider of {path}"));
        if saved != in_use {
            mark_saved(ui, &slider, egui::remap_clamp(saved, range.clone(), 0.0..=1.0) as f32);
        }

        let either = |test: fn(&Response) -> bool| test(&field) || test(&slider);
        self.drags += u64::from(either(Response::drag_started));
        let (is_dragged, is_let_go) = (either(Response::dragged), either(Response::drag_stopped));
        if is_dragged {
            self.drag = Some(Drag { path: path.clone(), number, range });
        }
        let is_due = !(is_slow && is_dragged) && (either(Response::changed) || is_let_go);
        let text = config::number(number, is_whole);
        (is_due && text != config::number(in_use, is_whole))
            .then(|| (text, (is_dragged || is_let_go).then_some(self.drags)))
    }
}

/// An `f64` loses digits above 2⁵³, so larger numbers are edited as text.
fn number_in(text: &str) -> Option<f64> {
    text.replace('_', "").parse().ok().filter(|number: &f64| number.abs() < 1e15)
}

/// From zero to twice the saved value, and further if the value in use is beyond that.
fn range_around(saved: f64, in_use: f64, is_whole: bool) -> RangeInclusive<f64> {
    let end = match saved {
        _ if is_whole && saved.abs() < 5.0 => 10.0_f64.copysign(saved),
        0.0 => 1.0,
        _ => 2.0 * saved,
    };
    let (low, high) = (end.min(0.0), end.max(0.0));
    let widened = |is_beyond, edge| if is_beyond { 1.5 * in_use } else { edge };
    widened(in_use < low, low)..=widened(in_use > high, high)
}

fn slider(ui: &mut Ui, number: &mut f64, range: RangeInclusive<f64>, is_whole: bool) -> Response {
    let palette = Palette::of(ui);
    let slider = Slider::new(number, range).show_value(false).clamping(SliderClamping::Never);
    let slider = slider.handle_shape(HandleShape::Rect { aspect_ratio: HANDLE_ASPECT });
    let shown = ui.scope(|ui| {
        ui.spacing_mut().slider_rail_height = 4.0;
        ui.spacing_mut().interact_size.y = SLIDER_HEIGHT;
        ui.visuals_mut().selection.bg_fill = palette.flag();
        ui.add(if is_whole { slider.integer() } else { slider }.trailing_fill(true))
    });
    shown.inner
}

/// Paints a tick under the slider, at this share of its range.
fn mark_saved(ui: &Ui, slider: &Response, share: f32) {
    let travel = slider.rect.x_range().shrink(slider.rect.height() / 2.5 * HANDLE_ASPECT);
    let (x, y) = (egui::lerp(travel, share), slider.rect.center().y);
    ui.painter().vline(x, y + 3.0..=y + 8.0, Stroke::new(1.5, Palette::of(ui).weak));
}
