//! Where each panel is docked.

mod dividers;
mod docks;
mod pane;

use egui::Context;
use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};
use serde::{Deserialize, Serialize};
use tickscope_analysis::search::Direction;

use self::pane::visible_panes;
pub use self::{
    docks::{Contents, give_keyboard, show, show_alone},
    pane::{Pane, Workspace},
};
use super::focus;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layouts {
    debug: Tree<Pane>,
    compare: Tree<Pane>,
    /// An external game has a taller scene: its screen cannot be fitted, and it has fewer lanes.
    external: Option<Tree<Pane>>,
    #[serde(skip)]
    pub is_external: bool,
}

/// `scene_share` is the scene's in the height. The panels beside it have a divider of their own, so
/// that a tall scene takes no room from the answers.
fn debug_tree(name: &'static str, scene_share: f32) -> Tree<Pane> {
    use Arrangement::{Split, Tabs};
    use LinearDir::{Horizontal, Vertical};
    use Pane::*;
    let main = [(scene_share, Tabs(&[Scene, Plots])), (1.0 - scene_share, Tabs(&[Timeline]))];
    let side = [
        (0.45, Tabs(&[State, Events, Log, Config, Branches])),
        (0.55, Tabs(&[Why, Find, Hunt, Sweep, Pacing, Check])),
    ];
    Split(Horizontal, &[(0.69, Split(Vertical, &main)), (0.31, Split(Vertical, &side))]).tree(name)
}

impl Default for Layouts {
    fn default() -> Self {
        use Arrangement::{Split, Tabs};
        use LinearDir::{Horizontal, Vertical};
        use Pane::*;
        let side = [(0.38, Tabs(&[Course, Ghost])), (0.62, Tabs(&[Splits, Laps, Presses]))];
        let compare = [(0.72, Tabs(&[Compare])), (0.28, Split(Vertical, &side))];
        let compare = Split(Horizontal, &compare).tree("compare");
        Self { debug: debug_tree("debug", 0.45), compare, external: None, is_external: false }
    }
}

impl Layouts {
    pub fn tree(&mut self, workspace: Workspace) -> &mut Tree<Pane> {
        match workspace {
            Workspace::Debug if self.is_external => {
                self.external.get_or_insert_with(|| debug_tree("external", 0.53))
            }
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

    /// Returns the visible pane after or before the one that has the focus.
    pub fn beside_focus(
        &mut self,
        ctx: &Context,
        workspace: Workspace,
        direction: Direction,
    ) -> Option<Pane> {
        let tree = self.tree(workspace);
        let mut panes = visible_panes(tree, tree.root?);
        if direction == Direction::Back {
            panes.reverse();
        }
        let focus = focus::focused(ctx).map(|widget| widget.interact_rect.center());
        // Test the whole dock, because the focus may be on its tab bar.
        let has_focus = |id: TileId| {
            let dock = tree.tiles.parent_of(id).and_then(|dock| tree.tiles.rect(dock));
            dock.zip(focus).is_some_and(|(dock, focus)| dock.contains(focus))
        };
        let next = panes.iter().skip_while(|(id, _)| !has_focus(*id)).nth(1);
        next.or(panes.first()).map(|(_, pane)| *pane)
    }

    /// Adds the panes that a layout from an older version lacks.
    pub fn add_missing_panes(&mut self) {
        let Self { debug, compare, .. } = &Self::default();
        let trees = [(&mut self.debug, debug), (&mut self.compare, compare)];
        for (tree, default) in trees.into_iter().chain(self.external.as_mut().zip(Some(debug))) {
            let is_tabs = |tile: &Tile<Pane>| matches!(tile, Tile::Container(Container::Tabs(_)));
            let any_dock = tree.tiles.iter().find(|(_, tile)| is_tabs(tile)).map(|(id, _)| *id);
            let of_state =
                tree.tiles.find_pane(&Pane::State).and_then(|id| tree.tiles.parent_of(id));
            let Some(home) =
                of_state.filter(|&id| tree.tiles.get(id).is_some_and(is_tabs)).or(any_dock)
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
enum Arrangement<'a> {
    Tabs(&'static [Pane]),
    Split(LinearDir, &'a [(f32, Arrangement<'a>)]),
}

impl Arrangement<'_> {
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
