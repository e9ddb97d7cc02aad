//! The column beside the demonstration, which leads on to one's own games and runs.

use egui::{Button, RichText, ScrollArea, Ui, UiBuilder, vec2};

use super::{
    command::{FileCommand, Overlay, Purpose, ViewCommand},
    command_table::CommandInfo,
    context::PanelContext,
    focus::FollowFocus,
    recent::Recent,
    theme::{self, Palette},
    widgets::{Icon, split_row, strong, tiny_button, weak_note},
};

const WIDTH: f32 = 236.0;

#[derive(Default)]
pub struct Start {
    /// Listed when it is first drawn, since the settings are read after it is made.
    recent: Option<Vec<Recent>>,
}

impl Start {
    pub fn show_beside(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        scene: impl FnOnce(&mut Ui, &mut PanelContext<'_>),
    ) {
        let whole = ui.max_rect();
        let (rest, column) =
            whole.split_left_right_at_x(whole.right() - WIDTH.min(whole.width() / 2.0));
        scene(&mut ui.new_child(UiBuilder::new().max_rect(rest)), cx);
        let card = column.shrink(6.0);
        ui.painter().rect_filled(card, theme::ROUNDING, Palette::of(ui).backdrop);
        let mut ui = ui.new_child(UiBuilder::new().max_rect(card.shrink2(vec2(8.0, 4.0))));
        ScrollArea::vertical().show_following_focus(&mut ui, |ui| self.show(ui, cx));
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let palette = Palette::of(ui);
        let close = |ui: &mut Ui| {
            let button = tiny_button(ui, Icon::Cross, "Close, and stay with the demonstration");
            cx.out.send_if(button.clicked(), ViewCommand::CloseStart);
        };
        split_row(ui, close, |ui| _ = ui.label(strong("This is a demonstration")));
        let size = vec2(ui.available_width(), 26.0);
        let game = Button::new(strong("Open your game…").color(palette.panel)).fill(palette.accent);
        let open_game = CommandInfo::of(ViewCommand::Overlay(Some(Overlay::OpenGame)));
        cx.bind(ui.add_sized(size, game), open_game);
        let run = Button::new("Open a recording or a log…").fill(palette.hovered);
        cx.bind(ui.add_sized(size, run), CommandInfo::of(FileCommand::Ask(Purpose::Open)));

        let recent = self.recent.get_or_insert_with(|| Recent::all(cx.settings));
        if recent.is_empty() {
            weak_note(
                ui,
                "Godot, LÖVE and pygame games need no change. You can also drop a game's folder, \
                 its script or a recording on this window.",
            );
            return;
        }
        ui.label(RichText::new("Recent").small().weak());
        ui.spacing_mut().item_spacing.y = 0.0;
        recent.iter().for_each(|recent| recent.show(ui, cx.out));
    }
}
