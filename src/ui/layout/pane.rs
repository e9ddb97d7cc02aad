//! The workspaces and their panes.

use egui_tiles::{Container, Tile, TileId, Tree};
use serde::{Deserialize, Serialize};

pub const SMALLEST_DOCK: f32 = 120.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Workspace {
    #[default]
    Debug,
    Compare,
}

/// Saved layouts store these names, so one that is renamed keeps its old name there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Scene,
    Plots,
    #[serde(rename = "Range")]
    Sweep,
    State,
    Events,
    Config,
    Timeline,
    #[serde(rename = "Press")]
    Why,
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
    Log,
    Hunt,
}

impl Pane {
    pub fn title(self) -> String {
        match self {
            Self::Sweep => "Try values".into(),
            other => format!("{other:?}"),
        }
    }
}

/// The panes within a tile whose tabs are at the front, in reading order.
pub fn visible_panes(tree: &Tree<Pane>, id: TileId) -> Vec<(TileId, Pane)> {
    match tree.tiles.get(id) {
        Some(Tile::Pane(pane)) => vec![(id, *pane)],
        Some(Tile::Container(Container::Tabs(tabs))) => {
            tabs.active.map_or(Vec::new(), |active| visible_panes(tree, active))
        }
        Some(Tile::Container(parts)) => {
            parts.children().flat_map(|&it| visible_panes(tree, it)).collect()
        }
        None => Vec::new(),
    }
}
