//! The menu that picks the clock, its cap and its backlog.

use std::num::NonZeroU32;

use egui::{Checkbox, Ui};
use tickscope_format::clock::{ClockChoice, ClockKind};

use super::{context::PanelContext, widgets::dropdown};
use crate::session::TransportCommand;

const CAPS: [u32; 8] = [1, 2, 3, 4, 5, 8, 16, 0];

/// The submenu in the Run menu.
pub fn in_menu(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    ui.menu_button("Clock", |ui| choices(ui, cx));
}

pub fn clock_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, name: &str, label: String) {
    dropdown(ui, name, label, |ui| choices(ui, cx)).on_hover_text("It turns new frames into steps");
}

fn choices(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let mut chosen = cx.session.transport.clock;
    edit(ui, &mut chosen);
    cx.out.send_if(chosen != cx.session.transport.clock, TransportCommand::SetClock(chosen));
}

fn edit(ui: &mut Ui, clock: &mut ClockChoice) {
    for kind in ClockKind::ALL {
        let hint = match kind {
            ClockKind::Exact => "StepClock counts in whole numbers and never drifts",
            ClockKind::Float => "FixedTimestep adds up seconds in an f32",
            ClockKind::Loop => "Clock begins with a step and never drops one",
        };
        ui.selectable_value(&mut clock.kind, kind, format!("{kind:?} clock")).on_hover_text(hint);
    }
    ui.separator();
    ui.weak("Maximum steps in a frame");
    ui.horizontal(|ui| {
        for cap in CAPS.map(NonZeroU32::new) {
            ui.selectable_value(&mut clock.cap, cap, cap.map_or("Any".into(), |it| it.to_string()));
        }
    });
    ui.separator();
    let mut keeps = clock.keeps_backlog();
    let checkbox = Checkbox::new(&mut keeps, "Keep the backlog");
    let response = ui.add_enabled(clock.kind != ClockKind::Loop, checkbox);
    if response.on_hover_text("Steps over the cap run later, and are not dropped").changed() {
        clock.backlog = keeps;
    }
}
