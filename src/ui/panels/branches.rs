//! The run's branches: switch to one, name it, show it as the ghost, compare with it, delete it.

use egui::{Button, RichText, ScrollArea, Ui};
use tickscope_format::words::counted;
use tickscope_run::run::NamedBranch;

use crate::{
    session::{EditCommand, compare::CompareCommand},
    ui::{
        context::PanelContext,
        focus::FollowFocus,
        theme::{self, Palette},
        widgets::{Icon, card, edit_in_place, named, split_row, tiny_button, weak_note},
    },
};

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let run = &cx.session.run;
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        for (index, branch) in run.branches.iter().enumerate().rev() {
            show_branch(ui, cx, index, branch);
        }
        if run.branches.len() == 1 {
            weak_note(
                ui,
                "When you rewind, edit a press or change the config, the old future is kept here.",
            );
        }
    });
}

fn show_branch(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    index: usize,
    NamedBranch { name, branch, recipe }: &NamedBranch,
) {
    let dropped = recipe.as_ref().filter(|recipe| recipe.is_dropped);
    let (session, palette) = (cx.session, Palette::of(ui));
    let is_current = index == session.run.current;
    let is_ghost = session.chosen_ghost.as_ref().is_some_and(|ghost| ghost.name == *name);
    card(ui, if is_current { palette.tint(palette.accent) } else { palette.backdrop }, |ui| {
        let mut is_deleted = false;
        let delete = |ui: &mut Ui| {
            is_deleted = session.run.branches.len() > 1
                && tiny_button(ui, Icon::Cross, &format!("Delete {name}")).clicked()
        };
        split_row(ui, delete, |ui| {
            let renamed = edit_in_place(
                ui,
                ui.scope_id().with(("name", index)),
                name,
                &format!("Name of {name}"),
                "A name",
            );
            cx.out.0.extend(renamed.map(|name| EditCommand::Rename(index, name).into()));
        });
        cx.out.send_if(is_deleted, EditCommand::Delete(index));

        let steps = dropped.map_or(branch.lanes.steps(), |recipe| recipe.steps);
        let current = if is_current { ", current" } else { "" };
        let length = format!(
            "{}, {:.1} s{current}",
            counted(steps, "step"),
            branch.seconds_at(steps) - branch.seconds_at(0)
        );
        ui.label(RichText::new(length).font(theme::small()).weak());
        if is_current {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            let mut offer = |text: &str, action: &str, is_on: bool| {
                named(ui.add(Button::new(text).selected(is_on)), &format!("{action} {name}"))
                    .clicked()
            };
            cx.out.send_if(offer("Switch", "Switch to", false), EditCommand::SwitchTo(index));
            if dropped.is_some() {
                ui.weak("replays it").on_hover_text("Its results were dropped to save memory");
                return;
            }
            cx.out.send_if(
                offer("Ghost", "Ghost of", is_ghost),
                EditCommand::SetGhost((!is_ghost).then_some(index)),
            );
            cx.out.send_if(
                offer("Compare", "Compare with", false),
                CompareCommand::WithBranch(index),
            );
        });
    });
}
