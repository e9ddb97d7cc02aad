//! Which panels there are, and how they dock.

use egui::{Color32, Frame, Margin, Stroke, Ui, UiBuilder, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Container, Linear, LinearDir, SimplificationOptions, TabState, Tabs, Tile, TileId,
    Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use super::{
    theme::{self, Palette},
    widgets::strong,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Workspace {
    #[default]
    Debug,
    Compare,
}

/// Saved layouts hold these by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Scene,
    Plots,
    Range,
    State,
    Events,
    Config,
    Timeline,
    Press,
    Find,
    Branches,
    Pacing,
    Check,
    Compare,
    Course,
    Ghost,
    Splits,
    Laps,
    Presses,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Layouts {
    debug: Tree<Pane>,
    compare: Tree<Pane>,
}

impl Default for Layouts {
    fn default() -> Self {
        use LinearDir::{Horizontal, Vertical};
        use Pane::*;
        let debug = Plan::Split(
            Vertical,
            &[
                (
                    0.44,
                    Plan::Split(
                        Horizontal,
                        &[
                            (0.43, Plan::Tabs(&[Scene])),
                            (0.32, Plan::Tabs(&[Plots, Pacing, Check, Range])),
                            (0.25, Plan::Tabs(&[State, Events, Config])),
                        ],
                    ),
                ),
                (
                    0.56,
                    Plan::Split(
                        Horizontal,
                        &[
                            (0.78, Plan::Tabs(&[Timeline])),
                            (0.22, Plan::Tabs(&[Press, Find, Branches])),
                        ],
                    ),
                ),
            ],
        );
        let compare = Plan::Split(
            Horizontal,
            &[
                (0.72, Plan::Tabs(&[Compare])),
                (
                    0.28,
                    Plan::Split(
                        Vertical,
                        &[
                            (0.38, Plan::Tabs(&[Course, Ghost])),
                            (0.62, Plan::Tabs(&[Splits, Laps, Presses])),
                        ],
                    ),
                ),
            ],
        );
        Self { debug: debug.tree("debug"), compare: compare.tree("compare") }
    }
}

impl Layouts {
    pub fn tree(&mut self, workspace: Workspace) -> &mut Tree<Pane> {
        match workspace {
            Workspace::Debug => &mut self.debug,
            Workspace::Compare => &mut self.compare,
        }
    }

    /// Brings a pane's tab to the front, and returns the workspace that it is in.
    pub fn show(&mut self, pane: Pane) -> Workspace {
        let in_debug = self.debug.tiles.find_pane(&pane).is_some();
        let workspace = if in_debug { Workspace::Debug } else { Workspace::Compare };
        self.tree(workspace).make_active(|_, tile| *tile == Tile::Pane(pane));
        workspace
    }

    /// Whether a pane's tab is at the front.
    pub fn is_showing(&mut self, workspace: Workspace, pane: Pane) -> bool {
        let tree = self.tree(workspace);
        tree.tiles.find_pane(&pane).is_some_and(|id| tree.active_tiles().contains(&id))
    }

    /// Gives a layout from an older version the panes that it lacks.
    pub fn add_missing_panes(&mut self) {
        let mut defaults = Self::default();
        for workspace in [Workspace::Debug, Workspace::Compare] {
            let (tree, default) = (self.tree(workspace), defaults.tree(workspace));
            let is_tabs = |tile: &Tile<Pane>| matches!(tile, Tile::Container(Container::Tabs(_)));
            let Some(home) = tree.tiles.iter().find(|(_, tile)| is_tabs(tile)).map(|(id, _)| *id)
            else {
                *tree = default.clone();
                continue;
            };
            for tile in default.tiles.tiles() {
                if let Tile::Pane(pane) = tile
                    && tree.tiles.find_pane(pane).is_none()
                {
                    let id = tree.tiles.insert_pane(*pane);
                    tree.move_tile_to_container(id, home, usize::MAX, false);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Plan {
    Tabs(&'static [Pane]),
    Split(LinearDir, &'static [(f32, Plan)]),
}

impl Plan {
    fn tree(self, name: &'static str) -> Tree<Pane> {
        let mut tiles = Tiles::default();
        let root = self.insert(&mut tiles);
        Tree::new(egui::Id::unique(name), root, tiles)
    }

    fn insert(self, tiles: &mut Tiles<Pane>) -> TileId {
        match self {
            Self::Tabs(panes) => {
                let tabs = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
                tiles.insert_tab_tile(tabs)
            }
            Self::Split(direction, parts) => {
                let mut split = Linear::new(direction, Vec::new());
                for (share, part) in parts {
                    let id = part.insert(tiles);
                    split.add_child(id);
                    split.shares.set_share(id, share * parts.len() as f32);
                }
                tiles.insert_container(split)
            }
        }
    }
}

/// What the docks are filled with.
pub trait Contents {
    fn body(&mut self, ui: &mut Ui, pane: Pane);
    /// The free end of the tab bar, laid out from the right.
    fn header(&mut self, ui: &mut Ui, pane: Pane);
}

pub fn show(ui: &mut Ui, tree: &mut Tree<Pane>, contents: &mut impl Contents) {
    tree.ui(&mut Docks { contents, palette: Palette::of(ui) }, ui);
}

pub fn show_alone(ui: &mut Ui, pane: Pane, contents: &mut impl Contents) {
    show(ui, &mut Tree::new_tabs(egui::Id::unique("alone"), vec![pane]), contents);
}

struct Docks<'a, C> {
    contents: &'a mut C,
    palette: &'static Palette,
}

impl<C: Contents> Behavior<Pane> for Docks<'_, C> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.painter().rect_filled(ui.max_rect(), 0.0, self.palette.panel);
        let margin = if matches!(pane, Pane::Scene | Pane::Ghost | Pane::Timeline) { 0 } else { 8 };
        let inside = ui.max_rect() - Frame::NONE.inner_margin(Margin::same(margin)).total_margin();
        self.contents.body(&mut ui.new_child(UiBuilder::new().max_rect(inside)), *pane);
        UiResponse::None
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
        strong(format!("{pane:?}")).into()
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
        120.0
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
