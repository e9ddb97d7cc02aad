//! The command palette and the help.

use std::borrow::Cow;

use egui::{Button, Context, Grid, Id, Key, Modal, Modifiers, ScrollArea, Ui};
use tickscope_format::{
    tree::{Path, Pattern},
    words::grouped,
};

use super::{
    command::{Command, ViewCommand},
    command_table::{COMMANDS, Menu},
    context::PanelContext,
    examples::Example,
    focus::FollowFocus,
    widgets::{clock_time, mono, strong, text_field},
};
use crate::session::{SelectCommand, TransportCommand};

const MAX_FIELDS: usize = 20;
const HELP_WIDTH: f32 = 960.0;
const MOUSE: [(&str, &str); 10] = [
    ("Click", "Move the cursor, or select an edge"),
    ("Drag the ruler", "Scrub"),
    ("Drag", "Pan, or move the press under the pointer"),
    ("Wheel", "Zoom; over the names, scroll"),
    ("Double click", "Show the whole run"),
    ("Shift-click a lane", "Add a tap"),
    ("Shift-drag a lane", "Add a held press"),
    ("Shift-drag the ruler", "Loop that range"),
    ("Drag a plot's name", "Move it, or overlay it on another"),
    ("Right click", "More, on lanes and fields"),
];

const IN_PANELS: [(&str, &str); 5] = [
    ("Tab, Shift+Tab", "Next or previous control"),
    ("Enter, Space", "Use it"),
    ("Arrows", "Move in a list, menu or view"),
    ("Shift+F10", "Its right-click menu"),
    ("Esc", "Back to the game"),
];

#[derive(Default)]
pub struct CommandPalette {
    filter: String,
    chosen: usize,
    /// The paths of the state, listed when they are first needed.
    fields: Option<Vec<Pattern>>,
}

struct Choice<'a> {
    label: Cow<'a, str>,
    hint: &'a str,
    keys: String,
    command: Command,
}

impl CommandPalette {
    pub fn show(&mut self, ctx: &Context, cx: &mut PanelContext<'_>, examples: &[Example]) {
        let area = Modal::default_area(Id::unique("palette"))
            .anchor(egui::Align2::CENTER_TOP, [0.0, 80.0]);
        let modal = Modal::new(Id::unique("palette")).area(area).show(ctx, |ui| {
            ui.set_width(460.0);
            let pressed = |key: Key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
            let (up, down, enter) =
                (pressed(Key::ArrowUp), pressed(Key::ArrowDown), pressed(Key::Enter));
            let field =
                text_field(ui, &mut self.filter, "Command", "A command, a step, a time or a field");
            field.request_focus();

            let choices = self.choices(ctx, cx, examples);
            let moved = (self.chosen + usize::from(down)).saturating_sub(up.into());
            self.chosen =
                if field.changed() { 0 } else { moved.min(choices.len().saturating_sub(1)) };
            if choices.is_empty() {
                ui.weak("No command or field has those words.");
            }
            let mut picked = None;
            ScrollArea::vertical()
                .max_height(360.0)
                .min_scrolled_height(360.0)
                .show_following_focus(ui, |ui| {
                    for (index, choice) in choices.into_iter().enumerate() {
                        let is_chosen = index == self.chosen;
                        let button = Button::selectable(is_chosen, &*choice.label)
                            .shortcut_text(choice.keys);
                        let row = ui
                            .add(button.min_size([ui.available_width(), 0.0].into()))
                            .on_hover_text(choice.hint);
                        if is_chosen && (up || down) {
                            row.scroll_to_me(None);
                        }
                        if row.clicked() || (is_chosen && enter) {
                            picked = Some(choice.command);
                        }
                    }
                });
            picked
        });
        cx.out.send_if(modal.should_close() || modal.inner.is_some(), ViewCommand::Overlay(None));
        cx.out.0.extend(modal.inner);
    }

    /// First those whose label begins so, then those whose label has the words, then by the hint too.
    fn choices<'a>(
        &mut self,
        ctx: &Context,
        cx: &PanelContext<'_>,
        examples: &'a [Example],
    ) -> Vec<Choice<'a>> {
        let verbs = COMMANDS.iter().map(|verb| Choice {
            label: verb.label.into(),
            hint: verb.hint,
            keys: cx.keyboard.shortcut_text(ctx, verb),
            command: verb.command.clone(),
        });
        let examples = examples.iter().map(|example| Choice {
            label: Cow::Borrowed(&example.name),
            hint: &example.about,
            keys: "Example".into(),
            command: example.command.clone().into(),
        });
        let filter = self.filter.to_lowercase();
        let has_words =
            |text: &str| filter.split_whitespace().all(|word| text.to_lowercase().contains(word));
        let mut choices: Vec<Choice<'a>> = verbs.chain(examples).collect();
        choices.retain(|choice| {
            has_words(&format!("{} {} {}", choice.label, choice.hint, choice.keys))
        });
        let begins = |label: &str| label.to_lowercase().starts_with(filter.trim());
        choices.sort_by_key(|choice| (!begins(&choice.label), !has_words(&choice.label)));

        if !filter.trim().is_empty() {
            let listed = self.fields.get_or_insert_with(|| cx.session.vocabulary().paths()).iter();
            let listed = listed.filter(|it| it.member_depth().is_none()).map(Pattern::fixed_start);
            // The list has no members of collections, so a typed one is looked up.
            let value_at = |path: &Path| cx.session.state().pair()?.current.value_at(path).ok()?;
            let member = self
                .filter
                .parse()
                .ok()
                .filter(|it| filter.contains('[') && value_at(it).is_some());
            let fields = member.into_iter().chain(listed.filter(|it| has_words(&it.to_string())));
            choices.extend(fields.take(MAX_FIELDS).map(|path| Choice {
                label: path.to_string().into(),
                hint: "Selects it, and shows it in State",
                keys: "Field".into(),
                command: SelectCommand::Part(Some(path)).into(),
            }));
        }
        if let Some(number) = step_named(&filter, cx.session.lanes().rate) {
            let (lanes, last) = (cx.session.lanes(), cx.session.lanes().steps());
            // While the file is read, the steps past the end are taken to have no gaps.
            let unread =
                if cx.session.is_loading { number.saturating_sub(lanes.last_number()) } else { 0 };
            let step = lanes.step_near(number).saturating_add(unread);
            let time = (step <= last).then(|| clock_time(cx.session.branch().seconds_at(step)));
            choices.insert(
                0,
                Choice {
                    label: format!("Go to step {}", grouped(lanes.number_of(step))).into(),
                    hint: "Moves the cursor there",
                    keys: time.unwrap_or_default(),
                    command: TransportCommand::ToStep(step).into(),
                },
            );
        }
        choices
    }
}

/// Reads a step such as `1,200` or `step 1200`, or a time such as `12.5s`, `500ms` or `1:30`.
fn step_named(text: &str, steps_per_second: f64) -> Option<u64> {
    let text = text.replace([',', '_', ' '], "");
    let number =
        |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    let seconds = match (text.trim_start_matches("step").parse(), text.strip_suffix("ms")) {
        (Ok(step), _) => return Some(step),
        (_, Some(ms)) => number(ms)? / 1000.0,
        _ => text
            .trim_end_matches('s')
            .split(':')
            .try_fold(0.0, |sum, part| Some(60.0 * sum + number(part)?))?,
    };
    Some((seconds * steps_per_second).round() as u64)
}

pub fn help(ctx: &Context, cx: &mut PanelContext<'_>) {
    let keyboard = cx.keyboard;
    let verbs = |menu: Menu| {
        let verbs =
            COMMANDS.iter().filter(move |verb| verb.menu == menu && verb.shortcut.is_some());
        verbs.map(|verb| (keyboard.shortcut_text(ctx, verb), verb.label))
    };
    let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
    let modal = Modal::new(Id::unique("help")).frame(frame).show(ctx, |ui| {
        ui.set_width(HELP_WIDTH.min(ctx.content_rect().width() - 60.0));
        ScrollArea::both()
            .max_height(ctx.content_rect().height() - 80.0)
            .min_scrolled_height(600.0)
            .show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = 24.0;
                    ui.spacing_mut().interact_size.y = 16.0;
                    ui.vertical(|ui| {
                        let rows = keyboard.controls.map.rows(&keyboard.controls.game);
                        section(
                            ui,
                            "Game",
                            rows.iter().map(|(keys, name)| (keys.clone(), name.as_str())),
                        );
                        section(
                            ui,
                            "Timeline",
                            MOUSE.into_iter().map(|(gesture, effect)| (gesture.into(), effect)),
                        );
                        section(
                            ui,
                            "In panels",
                            IN_PANELS.into_iter().map(|(keys, effect)| (keys.into(), effect)),
                        );
                        section(ui, "Help", verbs(Menu::Help));
                    });
                    ui.vertical(|ui| {
                        section(ui, "Run", verbs(Menu::Run));
                        section(ui, "View", verbs(Menu::View));
                    });
                    ui.vertical(|ui| {
                        section(ui, "Edit", verbs(Menu::Edit));
                        section(ui, "File", verbs(Menu::File));
                        section(ui, "Compare", verbs(Menu::Compare));
                    });
                });
            });
        ui.button("Close").clicked()
    });
    cx.out.send_if(modal.should_close() || modal.inner, ViewCommand::Overlay(None));
}

fn section<'a>(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (String, &'a str)>) {
    ui.label(strong(title));
    Grid::new(("help", title)).spacing([12.0, 3.0]).show(ui, |ui| {
        for (keys, effect) in rows {
            ui.label(mono(keys).weak());
            ui.label(effect);
            ui.end_row();
        }
    });
    ui.add_space(12.0);
}
