//! The list of channels to plot, with a search that also takes an expression.

use egui::{
    PopupCloseBehavior, ScrollArea, Ui,
    containers::menu::{MenuButton, MenuConfig},
};
use tickscope_laps::compare::ChannelPair;
use tickscope_run::telemetry::name_key;

use crate::{
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        context::PanelContext,
        focus::FollowFocus,
        widgets::{text_field, was_entered, weak_note},
    },
};

const WIDTH: f32 = 300.0;
const MAX_HEIGHT: f32 = 420.0;

#[derive(Default)]
pub struct ChannelMenu {
    query: String,
    was_open: bool,
}

impl ChannelMenu {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let menu = MenuButton::new("Channels…").config(stays_open);
        self.was_open = menu.ui(ui, |ui| self.contents(ui, cx, view)).1.is_some();
        if !self.was_open {
            self.query.clear();
        }
    }

    fn contents(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
        ui.set_width(WIDTH);
        let field =
            text_field(ui, &mut self.query, "Search channels", "Search, or type an expression");
        let is_entered = was_entered(&field);
        if !self.was_open || ui.is_sizing_pass() || is_entered {
            field.request_focus();
        }
        let words: Vec<String> = self.query.split_whitespace().map(str::to_lowercase).collect();
        let matches = |pair: &&ChannelPair| {
            // An operator is a word too, so an expression finds only itself.
            let (name, key) = (pair.name.to_lowercase(), name_key(&pair.name));
            words.iter().all(|word| name.contains(word) || key.contains(word))
        };
        let found: Vec<&ChannelPair> = view.comparison.channels.iter().filter(matches).collect();
        if view.comparison.channels.is_empty() {
            weak_note(ui, "The two runs have no channel in common.");
        } else if found.is_empty() {
            match view.comparison.check_expression(&self.query) {
                Ok(_) if ui.button("Plot this expression").clicked() || is_entered => {
                    cx.out.send(CompareCommand::AddExpression(std::mem::take(&mut self.query)));
                }
                Ok(_) => {}
                Err(error) => {
                    weak_note(ui, format!("No channel matches. As an expression: {error}"))
                }
            }
        }
        if is_entered && let Some(first) = found.first() {
            cx.out.send(CompareCommand::ToggleChannel(first.name.clone()));
        }
        ScrollArea::vertical()
            .max_height(MAX_HEIGHT)
            .auto_shrink([false, true])
            .show_following_focus(ui, |ui| {
                for pair in found {
                    let mut is_shown = view.plots.iter().any(|plot| plot.pair.name == pair.name);
                    let about = if pair.varies { &pair.unit } else { "constant" };
                    let row = ui.horizontal(|ui| {
                        let checkbox = ui.checkbox(&mut is_shown, &pair.name);
                        ui.weak(about);
                        checkbox
                    });
                    cx.out.send_if(
                        row.inner.changed(),
                        CompareCommand::ToggleChannel(pair.name.clone()),
                    );
                }
            });
    }
}
