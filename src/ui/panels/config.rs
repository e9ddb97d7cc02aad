//! The config as controls, built from its serde shape.

use std::{collections::HashMap, sync::Arc};

use egui::{Checkbox, DragValue, Label, RichText, ScrollArea, Sense, Ui};
use tickscope_run::{
    config::{self, Setting, SettingKind},
    file_kind::file_title,
};

use super::{earlier_configs, pilot_option};
use crate::{
    session::{ConfigCommand, Reload},
    ui::{
        command::{FileCommand, Purpose},
        context::PanelContext,
        focus::{self, FollowFocus},
        theme::{self, Palette},
        widgets::{Icon, dropdown, edit_in_place, empty, mono, name_field, split_row, tiny_button},
    },
};

const RELOADS: [(Reload, &str, &str); 3] = [
    (
        Reload::Auto,
        "Replay, unless live",
        "During live play a new config applies from this step; otherwise the run is replayed from the start",
    ),
    (
        Reload::FromStart,
        "Replay from the start",
        "The same input is played under the new config, as a new branch beside the old",
    ),
    (Reload::FromThisStep, "Apply from this step", "Play continues, and the change is recorded"),
];

#[derive(Default)]
pub struct ConfigPanel {
    score: super::score::ScoreField,
    form: Option<Form>,
    /// Numbers the drags, so that all the values of one drag make one change.
    drags: u64,
}

/// The parsed config. It is rebuilt when the game, the saved or the current text changes.
struct Form {
    texts: [Arc<str>; 2],
    game_version: u64,
    settings: Result<Vec<Setting>, String>,
    /// The saved value of each field that differs from it.
    saved: HashMap<String, String>,
}

impl ConfigPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let config = &cx.session.config;
        let Ok(replayer) = cx.session.context.sources.game() else {
            if cx.session.context.link.takes_config {
                show_source(ui, cx, false);
            }
            return show_text(ui, config.text());
        };
        let texts = [config.saved.clone(), config.text().clone()];
        let game_version = cx.session.context.game_version;
        let kept =
            self.form.take().filter(|it| it.texts == texts && it.game_version == game_version);
        let form = kept.unwrap_or_else(|| Form {
            game_version,
            settings: replayer.host.settings(&texts[1]).map_err(|error| error.to_string()),
            saved: (cx.session.context.config_changes(&texts[0], &texts[1]))
                .into_iter()
                .map(|(path, old, _)| (path, old))
                .collect(),
            texts,
        });
        match &form.settings {
            Ok(settings) if settings.is_empty() => empty(ui, "This game has no config."),
            Ok(settings) => {
                show_source(ui, cx, !form.saved.is_empty());
                ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    show_reload(ui, cx);
                    earlier_configs::show(ui, cx, &mut self.score);
                    for setting in settings {
                        self.show_setting(ui, cx, setting, form.saved.get(&setting.path));
                    }
                });
            }
            Err(error) => empty(ui, error),
        }
        self.form = Some(form);
    }

    fn show_setting(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        setting: &Setting,
        saved: Option<&String>,
    ) {
        let (path, palette) = (&setting.path, Palette::of(ui));
        let set = |value: String, drag: Option<u64>| ConfigCommand::Set {
            path: path.clone(),
            value,
            drag,
        };
        let right = |ui: &mut Ui| {
            match saved.filter(|saved| !saved.is_empty()) {
                Some(saved) => {
                    let reset = tiny_button(ui, Icon::Cross, &format!("Reset {path} to {saved}"));
                    cx.out.send_if(reset.clicked(), set(saved.clone(), None));
                }
                None => _ = ui.allocate_space([18.0, 18.0].into()),
            }
            let edited = ui.push_id(path, |ui| self.control(ui, setting)).inner;
            cx.out.0.extend(edited.map(|(value, drag)| set(value, drag).into()));
        };
        split_row(ui, right, |ui| {
            let name = ui.label(mono(path).color(if saved.is_some() {
                palette.cursor
            } else {
                palette.text
            }));
            if !setting.comment.is_empty() {
                name.on_hover_text(&setting.comment);
            }
        });
    }

    /// Returns the new value as RON, and the drag that it is part of.
    fn control(&mut self, ui: &mut Ui, setting: &Setting) -> Option<(String, Option<u64>)> {
        let Setting { path, value, kind, .. } = setting;
        let mut edited = None;
        match (kind, value.replace('_', "").parse::<f64>()) {
            // An `f64` loses digits above 2⁵³, so larger numbers are edited as text.
            (SettingKind::Integer | SettingKind::Float, Ok(mut number)) if number.abs() < 1e15 => {
                let is_whole = *kind == SettingKind::Integer;
                let speed = (number.abs() * 0.005).max(if is_whole { 0.1 } else { 0.002 });
                let drag = DragValue::new(&mut number).speed(speed).update_while_editing(false);
                let drag = drag.custom_formatter(|number, _| config::number(number, is_whole));
                ui.style_mut().drag_value_text_style = egui::TextStyle::Monospace;
                let response = name_field(ui.add_sized([64.0, theme::ROW], drag), path);
                self.drags += u64::from(response.drag_started());
                let text = config::number(number, is_whole);
                return (response.changed() && text != *value)
                    .then(|| (text, response.dragged().then_some(self.drags)));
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
}

/// Without the game, the config can only be read.
fn show_text(ui: &mut Ui, text: &str) {
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        let label = ui.add(Label::new(mono(text)).wrap().sense(Sense::focusable_noninteractive()));
        focus::scroll_by_arrows(ui, &label);
    });
}

fn show_source(ui: &mut Ui, cx: &mut PanelContext<'_>, is_edited: bool) {
    let config = &cx.session.config;
    let right = |ui: &mut Ui| match config.path() {
        Some(_) => {
            _ = ui.add_enabled_ui(is_edited, |ui| cx.button(ui, "Save", ConfigCommand::Save))
        }
        None => {
            cx.button(ui, "Write to a file…", FileCommand::Ask(Purpose::WriteConfig));
            cx.button(ui, "Watch…", FileCommand::Ask(Purpose::WatchConfig));
        }
    };
    split_row(ui, right, |ui| match config.path() {
        Some(path) => {
            _ = ui.label(file_title(path)).on_hover_text(format!("Watching {}", path.display()))
        }
        None => _ = ui.label(RichText::new("Not in a file").weak()),
    });
}

fn show_reload(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let config = &cx.session.config;
    ui.horizontal(|ui| {
        ui.weak("On a change");
        let current = RELOADS
            .iter()
            .find(|(reload, ..)| *reload == config.reload)
            .map_or("", |(_, label, _)| label);
        dropdown(ui, "How a new config takes effect", current, |ui| {
            for (reload, label, hint) in RELOADS {
                let choice =
                    ui.selectable_label(reload == config.reload, label).on_hover_text(hint);
                cx.out.send_if(choice.clicked(), ConfigCommand::SetReload(reload));
            }
        });
    });
    pilot_option::show(ui, cx);
}
