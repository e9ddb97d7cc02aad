//! The choice of whether the pilot plays again when a run is replayed with a new config.

use egui::Ui;

use crate::{session::ConfigCommand, ui::context::PanelContext};

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    if cx.session.transport.has_pilot {
        let mut drives_again = cx.session.config.pilot_drives_again;
        let toggle = ui.checkbox(&mut drives_again, "Autoplay decides again");
        let hint = "In a replay, autoplay makes new decisions wherever it played. Otherwise its recorded presses are used";
        cx.out.send_if(
            toggle.on_hover_text(hint).changed(),
            ConfigCommand::LetPilotDriveAgain(drives_again),
        );
    }
}
