//! The config as controls, built from its serde shape.

mod controls;
mod earlier;
mod form;
mod write_back;

use std::collections::HashSet;

use egui::{Align2, Label, Response, ScrollArea, Sense, Ui, UiBuilder, vec2};
use tickscope_external::SourceEdit;
use tickscope_run::{config::Setting, file_kind::file_title};

use self::{
    controls::Controls,
    form::{Form, Group},
};
use super::pilot_option;
use crate::{
    session::{ConfigCommand, Reload},
    ui::{
        command::{FileCommand, Purpose},
        context::PanelContext,
        focus::{self, FollowFocus},
        theme::{self, Palette},
        widgets::{
            Icon, dropdown, empty, highlight_row, mono, name_field, named, split_row, text_field,
            weak_note,
        },
    },
};

/// This many rows are built above and below those in view, so that Tab reaches them.
const ROWS_OUT_OF_VIEW: f32 = 16.0;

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
    search: String,
    only_changed: bool,
    /// The paths of the groups that are folded.
    folded: HashSet<String>,
    form: Option<Form>,
    controls: Controls,
    score: super::score::ScoreField,
    /// Shown in place of the settings, until the person has agreed to them or not.
    source_edits: Option<Vec<SourceEdit>>,
}

impl ConfigPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let session = cx.session;
        let Ok(game) = session.context.sources.game() else { return show_text(ui, cx) };
        let form = self.form.take().filter(|it| it.is_current(session)).unwrap_or_else(|| {
            self.source_edits = None;
            Form::new(session, game)
        });
        match (&form.groups, &self.source_edits) {
            (Ok(_), Some(edits)) => {
                if !write_back::show(ui, cx, edits) {
                    self.source_edits = None;
                }
            }
            (Ok(groups), _) if groups.is_empty() && session.context.is_external() => {
                empty(ui, "Constants such as GRAVITY = 0.5 get a slider here.")
            }
            (Ok(groups), _) if groups.is_empty() => {
                empty(ui, "Each field of Game::Config gets a control here.")
            }
            (Ok(groups), _) => self.show_form(ui, cx, groups, &form),
            (Err(error), _) => empty(ui, error),
        }
        self.form = Some(form);
    }

    fn show_form(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, groups: &[Group], form: &Form) {
        self.only_changed &= !form.saved.is_empty();
        split_row(
            ui,
            |ui| show_options(ui, cx),
            |ui| {
                text_field(ui, &mut self.search, "Search the config", "Search");
            },
        );
        // The last line is always there, or the rows would move in the middle of a drag.
        let height = ui.available_height() - theme::ROW - ui.spacing().item_spacing.y;
        let area = ScrollArea::vertical().auto_shrink(false).max_height(height.max(theme::ROW));
        area.show_following_focus(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let shown: usize = groups.iter().map(|it| self.show_group(ui, cx, it, form)).sum();
            if shown == 0 {
                weak_note(ui, "No setting has that in its name or its comment.");
            }
            earlier::show(ui, cx, &mut self.score);
        });
        self.show_saving(ui, cx, form.saved.len());
    }

    /// Returns how many of its settings pass the search.
    fn show_group(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        group: &Group,
        form: &Form,
    ) -> usize {
        let search = self.search.to_lowercase();
        let passes = |it: &&Setting| {
            let has =
                |word| [&it.path, &it.comment].iter().any(|it| it.to_lowercase().contains(word));
            search.split_whitespace().all(has)
                && (!self.only_changed || form.saved.contains_key(&it.path))
        };
        let settings = Vec::from_iter(group.settings.iter().filter(passes));
        let is_open = self.only_changed || !search.is_empty() || !self.folded.contains(&group.path);
        if !settings.is_empty() && !group.path.is_empty() {
            let changed = settings.iter().filter(|it| form.saved.contains_key(&it.path)).count();
            if heading(ui, &group.path, is_open, changed).clicked()
                && !self.folded.remove(&group.path)
            {
                self.folded.insert(group.path.clone());
            }
        }
        let near = ui.clip_rect().y_range().expand(ROWS_OUT_OF_VIEW * theme::ROW);
        for setting in settings.iter().filter(|_| is_open) {
            let size = vec2(ui.available_width(), theme::ROW);
            if near.contains(ui.cursor().top()) {
                let row = UiBuilder::new().scope_id(ui.scope_id().with(&setting.path));
                ui.scope_builder(row, |ui| {
                    self.controls.show(ui, cx, setting, form.saved.get(&setting.path))
                });
            } else {
                ui.allocate_space(size);
            }
        }
        settings.len()
    }

    fn show_saving(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, changed: usize) {
        let session = cx.session;
        if changed == 0 {
            let advice = if session.lanes().steps() == 0 {
                "Change a value, and then play."
            } else if session.config.applies_from_this_step(&session.transport) {
                "A change applies from this step on."
            } else {
                "A change replays the run, with the old one as the ghost."
            };
            return split_row(ui, |_| {}, |ui| _ = ui.weak(advice));
        }
        let save = |ui: &mut Ui| match session.config.path() {
            Some(path) => {
                cx.button(ui, &format!("Save to {}", file_title(path)), ConfigCommand::Save)
            }
            None if session.context.is_external() => {
                let button = ui.button("Write to the source…");
                if button
                    .on_hover_text("Shows the lines that would change, and asks first")
                    .clicked()
                {
                    self.source_edits = session.context.source_edits(session.config.text());
                }
            }
            None => cx.button(ui, "Write to a file…", FileCommand::Ask(Purpose::WriteConfig)),
        };
        split_row(ui, save, |ui| {
            let text = format!("Only changed ({changed})");
            name_field(ui.checkbox(&mut self.only_changed, &text), &text);
        });
    }
}

fn heading(ui: &mut Ui, path: &str, is_open: bool, changed: usize) -> Response {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
    let response = ui.interact(rect, ui.scope_id().with(("group", path)), Sense::click());
    if ui.is_rect_visible(rect) {
        highlight_row(ui, &response, false);
        let (palette, painter, left) = (Palette::of(ui), ui.painter_at(rect), rect.left_center());
        let icon = if is_open { Icon::Down } else { Icon::Forward };
        icon.paint(&painter, left + vec2(5.0, 0.0), 3.0, palette.weak);
        let name = painter.text(
            left + vec2(14.0, 0.0),
            Align2::LEFT_CENTER,
            path,
            theme::strong(),
            palette.text,
        );
        if changed > 0 {
            let (at, text) = (name.right_center() + vec2(8.0, 0.0), format!("{changed} changed"));
            painter.text(at, Align2::LEFT_CENTER, text, theme::small(), palette.cursor);
        }
    }
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_expanded(is_open));
    named(response, &format!("Group {path}"))
}

/// Without the game, the config can only be read.
fn show_text(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let text = cx.session.config.text();
    if cx.session.context.link.takes_config {
        ui.horizontal_wrapped(|ui| show_file(ui, cx));
    }
    if matches!(text.trim(), "" | "()") {
        return empty(ui, "With the game, its config can be tuned here.");
    }
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        let label =
            ui.add(Label::new(mono(&**text)).wrap().sense(Sense::focusable_noninteractive()));
        focus::scroll_by_arrows(ui, &label);
    });
}

fn show_file(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    if let Some(path) = cx.session.config.path() {
        ui.weak(format!("Watching {}", file_title(path))).on_hover_text(path.display().to_string());
    }
    cx.button(ui, "Watch a file…", FileCommand::Ask(Purpose::WatchConfig));
    cx.button(ui, "Write it all to a file…", FileCommand::Ask(Purpose::WriteConfig));
}

fn show_options(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    dropdown(ui, "Options of the config", "Options", |ui| {
        ui.weak("On a change");
        for (reload, label, hint) in RELOADS {
            let choice = ui.selectable_label(reload == cx.session.config.reload, label);
            cx.out.send_if(choice.on_hover_text(hint).clicked(), ConfigCommand::SetReload(reload));
        }
        pilot_option::show(ui, cx);
        ui.separator();
        show_file(ui, cx);
    });
}
