//! Draws the docks and their tabs.

use egui::{
    Color32, Context, Frame, Id, Margin, Stroke, Ui, UiBuilder, Visuals, WidgetRect, WidgetText,
};
use egui_tiles::{
    Behavior, SimplificationOptions, TabState, Tabs, TileId, Tiles, Tree, UiResponse,
};

use super::{
    dividers,
    pane::{Pane, SMALLEST_DOCK},
};
use crate::ui::{
    focus,
    theme::{self, Palette},
    widgets::strong,
};

/// The pane that gets the keyboard when it is next drawn.
#[derive(Clone, Copy, Default)]
struct PaneToFocus(Option<Pane>);

/// Draws the panes.
pub trait Contents {
    fn body(&mut self, ui: &mut Ui, pane: Pane);
    /// Fills the free end of the tab bar, from the right.
    fn header(&mut self, ui: &mut Ui, pane: Pane);
}

pub fn show(ui: &mut Ui, tree: &mut Tree<Pane>, contents: &mut impl Contents) {
    let PaneToFocus(to_focus) = ui.data_mut(|data| data.remove_temp(Id::NULL)).unwrap_or_default();
    tree.ui(&mut Docks { contents, palette: Palette::of(ui), tree: tree.id(), to_focus }, ui);
    dividers::add_keyboard_control(ui, tree);
}

/// Focuses the pane's first control, or its tab if it has none.
pub fn give_keyboard(ctx: &Context, pane: Pane) {
    ctx.data_mut(|data| data.insert_temp(Id::NULL, PaneToFocus(Some(pane))));
}

fn drawn_so_far(ui: &Ui) -> Vec<WidgetRect> {
    ui.ctx().viewport(|it| it.this_pass.widgets.get_layer(ui.layer_id()).copied().collect())
}

pub fn show_alone(ui: &mut Ui, pane: Pane, contents: &mut impl Contents) {
    show(ui, &mut Tree::new_tabs(egui::Id::unique("alone"), vec![pane]), contents);
}

struct Docks<'a, C> {
    contents: &'a mut C,
    palette: &'static Palette,
    tree: Id,
    to_focus: Option<Pane>,
}

impl<C: Contents> Behavior<Pane> for Docks<'_, C> {
    fn pane_ui(&mut self, ui: &mut Ui, id: TileId, pane: &mut Pane) -> UiResponse {
        ui.painter().rect_filled(ui.max_rect(), 0.0, self.palette.panel);
        let margin = if matches!(pane, Pane::Scene | Pane::Ghost | Pane::Timeline | Pane::Plots) {
            0
        } else {
            8
        };
        let inside = ui.max_rect() - Frame::NONE.inner_margin(Margin::same(margin)).total_margin();
        let earlier = (self.to_focus == Some(*pane)).then(|| drawn_so_far(ui).len());
        self.contents.body(&mut ui.new_child(UiBuilder::new().max_rect(inside)), *pane);
        if let Some(earlier) = earlier {
            let stops = focus::stops(drawn_so_far(ui)[earlier..].iter());
            let own: Vec<Id> = stops.into_iter().map(|stop| stop.id).collect();
            let chosen = ui.memory(|memory| memory.focused()).filter(|it| own.contains(it));
            focus::give(ui.ctx(), chosen.or(own.first().copied()).unwrap_or(id.egui_id(self.tree)));
        }
        UiResponse::None
    }

    /// Only panes can be dragged. A draggable dock would have an unnamed handle behind its tabs.
    fn is_tile_draggable(&self, tiles: &Tiles<Pane>, id: TileId) -> bool {
        tiles.get_pane(&id).is_some()
    }

    /// Ctrl+Tab is our shortcut for the next dock.
    fn cycle_tabs_with_keyboard(&self) -> bool {
        false
    }

    fn top_bar_right_ui(
        &mut self,
        tiles: &Tiles<Pane>,
        ui: &mut Ui,
        _: TileId,
        tabs: &Tabs,
        _: &mut f32,
    ) {
        if let Some(pane) = tabs.active.and_then(|id| tiles.get_pane(&id)) {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.add_space(4.0);
            self.contents.header(ui, *pane);
        }
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        strong(pane.title()).into()
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        theme::ROW + 6.0
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        4.0
    }

    fn min_size(&self) -> f32 {
        SMALLEST_DOCK
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        10.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.palette.panel
    }

    fn tab_bg_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Color32 {
        Color32::TRANSPARENT
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::new(1.0, self.palette.rule)
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, tab: &TabState) -> Color32 {
        if tab.active { self.palette.text } else { self.palette.weak }
    }

    fn resize_stroke(&self, _: &egui::Style, state: egui_tiles::ResizeState) -> Stroke {
        let is_idle = state == egui_tiles::ResizeState::Idle;
        Stroke::new(4.0, if is_idle { self.palette.window } else { self.palette.accent })
    }
}
