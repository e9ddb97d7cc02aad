//! Which panels there are, and where each is docked.

mod dividers;
mod docks;

use egui::Context;
use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};
use serde::{Deserialize, Serialize};

pub use self::docks::{Contents, give_keyboard, show, show_alone};
use super::focus;
use crate::analysis::search::Direction;

const SMALLEST_DOCK: f32 = 120.0;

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

    /// The pane in view that follows the one with the keyboard, or comes before it.
    pub fn beside_focus(
        &mut self,
        ctx: &Context,
        workspace: Workspace,
        direction: Direction,
    ) -> Option<Pane> {
        let tree = self.tree(workspace);
        let mut panes = shown_in(tree, tree.root?);
        if direction == Direction::Back {
            panes.reverse();
        }
        let focus = focus::focused(ctx).map(|widget| widget.interact_rect.center());
        // The dock, since the focus may be on the tab bar.
        let has_focus = |id: TileId| {
            let dock = tree.tiles.parent_of(id).and_then(|dock| tree.tiles.rect(dock));
            dock.zip(focus).is_some_and(|(dock, focus)| dock.contains(focus))
        };
        let next = panes.iter().skip_while(|(id, _)| !has_focus(*id)).nth(1);
        next.or(panes.first()).map(|(_, pane)| *pane)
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

/// The panes at the front within a tile, in reading order.
fn shown_in(tree: &Tree<Pane>, id: TileId) -> Vec<(TileId, Pane)> {
    match tree.tiles.get(id) {
        Some(Tile::Pane(pane)) => vec![(id, *pane)],
        Some(Tile::Container(Container::Tabs(tabs))) => {
            tabs.active.map_or(Vec::new(), |active| shown_in(tree, active))
        }
        Some(Tile::Container(parts)) => {
            parts.children().flat_map(|&it| shown_in(tree, it)).collect()
        }
        None => Vec::new(),
    }
}
