//! Names and arrow keys for the dividers between docks. egui_tiles provides neither.

use egui::{Id, Pos2, Role, Ui};
use egui_tiles::{Container, LinearDir, Tile, TileId, Tree};

use super::pane::{Pane, SMALLEST_DOCK, visible_panes};
use crate::ui::focus;

const POINTS_PER_ARROW: f32 = 24.0;

/// Call this after the tree is drawn.
pub fn add_keyboard_control(ui: &Ui, tree: &mut Tree<Pane>) {
    for id in tree.active_tiles() {
        let Some(Tile::Container(Container::Linear(split))) = tree.tiles.get(id) else { continue };
        let (direction, parts) = (split.dir, split.children.clone());
        for pair in parts.windows(2) {
            control_divider(ui, tree, id, direction, [pair[0], pair[1]]);
        }
    }
}

fn control_divider(
    ui: &Ui,
    tree: &mut Tree<Pane>,
    split: TileId,
    direction: LinearDir,
    parts: [TileId; 2],
) -> Option<()> {
    let [before, after] = [tree.tiles.rect(parts[0])?, tree.tiles.rect(parts[1])?];
    let (axis, middle) = match direction {
        LinearDir::Horizontal => (0, before.right_center().lerp(after.left_center(), 0.5)),
        LinearDir::Vertical => (1, before.center_bottom().lerp(after.center_top(), 0.5)),
    };
    let handle = handle_at(ui, middle)?;
    let [first, second] = parts.map(|part| visible_panes(tree, part).first().copied());
    let name = format!("Divider between {} and {}", first?.1.title(), second?.1.title());
    ui.ctx().accesskit_node_builder(handle, |node| {
        node.set_role(Role::Splitter);
        node.set_label(name);
    });

    let sizes = [before, after].map(|rect| rect.size()[axis]);
    let [max_back, max_forward] = sizes.map(|size| (size - SMALLEST_DOCK).max(0.0));
    let points = POINTS_PER_ARROW * focus::arrows(ui.ctx(), handle)[axis];
    let points = points.clamp(-max_back, max_forward);
    if let Tile::Container(Container::Linear(split)) = tree.tiles.get_mut(split)?
        && points != 0.0
    {
        let shares = &mut split.shares;
        let share = points * (shares[parts[0]] + shares[parts[1]]) / (sizes[0] + sizes[1]);
        shares[parts[0]] += share;
        shares[parts[1]] -= share;
        ui.ctx().request_repaint();
    }
    Some(())
}

/// Finds a divider by position, because its id comes from a `Ui` that egui_tiles keeps private.
fn handle_at(ui: &Ui, middle: Pos2) -> Option<Id> {
    ui.ctx().viewport(|viewport| {
        let mut widgets = viewport.this_pass.widgets.get_layer(ui.layer_id());
        let found =
            widgets.find(|it| it.sense.is_focusable() && it.rect.center().distance(middle) < 1.5);
        found.map(|widget| widget.id)
    })
}
