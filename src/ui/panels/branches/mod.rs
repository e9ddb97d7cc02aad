//! The run's branches as a tree: switch to one, name it, show it as the ghost, compare with it, delete it.

mod origin;

use egui::{
    Align, Align2, Button, Id, Layout, Rect, RichText, ScrollArea, Sense, Stroke, Ui, UiBuilder,
    pos2, vec2,
};
use tickscope_format::words::{counted, grouped};
use tickscope_run::{lanes::Revision, run::NamedBranch};

use self::origin::Origin;
use crate::{
    session::{EditCommand, Session, compare::CompareCommand},
    ui::{
        context::PanelContext,
        focus::{self, FollowFocus},
        theme::{self, Palette},
        widgets::{Icon, edit_in_place, named, tiny_button, weak_note},
    },
};

const NAME_HEIGHT: f32 = 22.0;
const ROW_HEIGHT: f32 = 37.0;
const INDENT: f32 = 12.0;
/// However deep the tree, it takes no more than this.
const MAX_TREE_WIDTH: f32 = 72.0;

#[derive(Default)]
pub struct BranchesPanel {
    /// For each branch, with its lanes as they were when that was found.
    origins: Vec<(Revision, Option<Origin>)>,
    /// The branch whose name is being edited.
    renaming: Option<usize>,
}

impl BranchesPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        self.update_origins(cx.session);
        let rows = self.depth_first();
        let deepest = rows.iter().map(|&(_, depth)| depth).max().unwrap_or(0);
        let indent = INDENT.min(MAX_TREE_WIDTH / deepest.max(1) as f32);
        ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut dots = vec![pos2(0.0, 0.0); rows.len()];
            for &(index, depth) in &rows {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
                dots[index] = rect.min + vec2(10.0 + indent * depth as f32, NAME_HEIGHT / 2.0);
                self.show_branch(ui, cx, index, rect, dots[index].x + 10.0);
            }
            self.paint_tree(ui, cx.session, &dots);
            if rows.len() == 1 {
                ui.add_space(8.0);
                weak_note(ui, "A rewind, an edit or a new config adds a branch here.");
            }
        });
    }

    /// A branch's origin depends only on the branches before it.
    fn update_origins(&mut self, session: &Session) {
        let branches = &session.run.branches;
        let revision = |index: usize| branches[index].branch.lanes.revision;
        // In play the current branch is another in every frame.
        if session.transport.is_live() && self.origins.len() == branches.len() {
            return;
        }
        let known = self.origins.iter().zip(0..branches.len());
        let known = known.take_while(|((seen, _), index)| *seen == revision(*index)).count();
        self.origins.truncate(known);
        let origin = |index| (revision(index), Origin::of(&session.context, index));
        self.origins.extend((known..branches.len()).map(origin));
    }

    fn parent_of(&self, index: usize) -> Option<usize> {
        self.origins[index].1.as_ref().map(|origin| origin.parent)
    }

    /// Each branch with its depth, below its parent and its older siblings.
    fn depth_first(&self) -> Vec<(usize, usize)> {
        let (mut rows, mut waiting) = (Vec::new(), vec![(0, 0)]);
        while let Some((index, depth)) = waiting.pop() {
            rows.push((index, depth));
            let children =
                (index..self.origins.len()).filter(|&it| self.parent_of(it) == Some(index));
            waiting.extend(children.rev().map(|child| (child, depth + 1)));
        }
        rows
    }

    fn paint_tree(&self, ui: &Ui, session: &Session, dots: &[egui::Pos2]) {
        let (palette, painter) = (Palette::of(ui), ui.painter());
        for (index, &dot) in dots.iter().enumerate() {
            if let Some(from) = self.parent_of(index).map(|parent| dots[parent]) {
                painter.line(vec![from, pos2(from.x, dot.y), dot], Stroke::new(1.0, palette.weak));
            }
        }
        for (index, &dot) in dots.iter().enumerate() {
            let (fill, ring) = match index {
                _ if index == session.run.current => (palette.run_b, palette.run_b),
                _ if is_ghost(session, index) => (palette.panel, palette.run_a),
                _ => (palette.panel, palette.weak),
            };
            painter.circle(dot, 3.5, fill, Stroke::new(1.5, ring));
        }
    }

    /// Its texts start at `left`.
    fn show_branch(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        index: usize,
        rect: Rect,
        left: f32,
    ) {
        let (session, palette) = (cx.session, Palette::of(ui));
        let (name, is_current) = (&session.run.branches[index].name, index == session.run.current);
        let id = ui.scope_id().with(("branch", index));
        let row = ui.interact(rect, id, Sense::click());
        let row = named(
            row,
            &if is_current { format!("{name}, current") } else { format!("Switch to {name}") },
        );
        if is_current || row.hovered() {
            let fill = if is_current { palette.tint(palette.accent) } else { palette.raised };
            ui.painter().rect_filled(rect, theme::ROUNDING, fill);
        }
        cx.out.send_if(row.clicked() && !is_current, EditCommand::SwitchTo(index));

        let first_line = Rect::from_min_max(
            pos2(left, rect.top()),
            pos2(rect.right() - 2.0, rect.top() + NAME_HEIGHT),
        );
        let builder = UiBuilder::new().scope_id(id.with("line")).max_rect(first_line);
        let line = &mut ui.new_child(builder.layout(Layout::right_to_left(Align::Center)));
        self.show_buttons(line, cx, index, id);
        line.with_layout(Layout::left_to_right(Align::Center), |ui| {
            self.show_name(ui, cx, index, id)
        });

        let details = self.details(session, index);
        let painter = ui.painter_at(rect.shrink2(vec2(4.0, 0.0)));
        let at = pos2(left, first_line.bottom() - 1.0);
        painter.text(at, Align2::LEFT_TOP, &details, theme::small(), palette.weak);
        ui.ctx().accesskit_node_builder(id, |node| node.set_value(details));
        row.on_hover_ui(|ui| self.tip(ui, session, index));
    }

    fn show_buttons(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, index: usize, id: Id) {
        let (session, palette) = (cx.session, Palette::of(ui));
        let branch @ NamedBranch { name, .. } = &session.run.branches[index];
        egui::Popup::menu(&tiny_button(ui, Icon::More, &format!("More for {name}"))).show(|ui| {
            if ui.button("Rename").clicked() {
                self.renaming = Some(index);
                focus::open_field(ui.ctx(), id.with("name"));
            }
            let delete = ui.add_enabled(session.run.branches.len() > 1, Button::new("Delete"));
            cx.out.send_if(delete.clicked(), EditCommand::Delete(index));
        });
        if index == session.run.current || branch.is_dropped() {
            return;
        }
        ui.spacing_mut().button_padding = vec2(6.0, 1.0);
        ui.spacing_mut().interact_size.y = 18.0;
        let small = |text| RichText::new(text).font(theme::small());
        let compare = named(ui.button(small("Compare")), &format!("Compare with {name}"));
        cx.out.send_if(compare.clicked(), CompareCommand::WithBranch(index));
        let is_ghost = is_ghost(session, index);
        let ghost = match is_ghost {
            true => {
                Button::new(small("Ghost").color(palette.run_a)).fill(palette.tint(palette.run_a))
            }
            false => Button::new(small("Ghost")),
        };
        let hint = if is_ghost { "Hides the ghost" } else { "Shows it beside the current branch" };
        let ghost = named(ui.add(ghost), &format!("Ghost of {name}")).on_hover_text(hint);
        cx.out.send_if(ghost.clicked(), EditCommand::SetGhost((!is_ghost).then_some(index)));
    }

    fn show_name(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, index: usize, id: Id) {
        let (name, id) = (&cx.session.run.branches[index].name, id.with("name"));
        if self.renaming != Some(index) {
            ui.add(egui::Label::new(name).truncate().show_tooltip_when_elided(false));
            return;
        }
        let renamed = edit_in_place(ui, id, name, &format!("Name of {name}"), "A name");
        cx.out.0.extend(renamed.map(|name| EditCommand::Rename(index, name).into()));
        if !ui.memory(|memory| memory.has_focus(id)) && !focus::is_field_opening(ui.ctx()) {
            self.renaming = None;
        }
    }

    /// Where it forks, what was changed unless its name says that, and how long it is.
    fn details(&self, session: &Session, index: usize) -> String {
        let named = &session.run.branches[index];
        let dropped = named.recipe.as_ref().filter(|recipe| recipe.is_dropped);
        let steps = counted(dropped.map_or(named.branch.lanes.steps(), |it| it.steps), "step");
        match &self.origins[index].1 {
            None => steps,
            Some(Origin { fork, change, .. }) if named.name.starts_with(change) => {
                format!("from step {} · {steps}", grouped(*fork))
            }
            Some(Origin { fork, change, .. }) => {
                format!("from step {} · {change} · {steps}", grouped(*fork))
            }
        }
    }

    fn tip(&self, ui: &mut Ui, session: &Session, index: usize) {
        let named = &session.run.branches[index];
        ui.label(&named.name);
        if let Some(Origin { parent, fork, change }) = &self.origins[index].1 {
            let parent = &session.run.branches[*parent].name;
            ui.label(format!("It parts from {parent} at step {}: {change}.", grouped(*fork)));
        }
        if named.is_dropped() {
            ui.weak("Its results were dropped to save memory. A click replays it.");
        } else if index != session.run.current {
            ui.weak("Click to switch to it.");
        }
    }
}

fn is_ghost(session: &Session, index: usize) -> bool {
    session.chosen_ghost.as_ref().is_some_and(|it| it.name == session.run.branches[index].name)
}
