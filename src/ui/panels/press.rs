//! The selected edge, followed from the frame that read it to the step that took it.

use egui::{CursorIcon, Label, RichText, ScrollArea, Sense, Ui};

use crate::{
    analysis::{
        search::Direction,
        story::{Place, Story},
    },
    history::cursor::Cursor,
    ui::{
        desk::Desk,
        session::{Editing, Transport},
        theme::Palette,
        widgets::{card, strong, weak_note},
    },
};

pub fn show(ui: &mut Ui, desk: &mut Desk<'_>) {
    let (session, palette) = (desk.session, Palette::of(ui));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        match session.selected.and_then(|edge| edge.story(session.branch())) {
            Some(story) => show_story(ui, desk, story),
            None => {
                weak_note(ui, "Click a press or a release on the timeline to follow it from key to step.");
                weak_note(ui, "Hollow triangles are edges as read, and solid ones as a step took them. Down is a press.");
                weak_note(ui, "Drag one to move it, or shift-click a lane to add one."); } }
if let Some(about) = &session.about { card(ui, palette.tint(palette.accent), |ui| ui.add(Label::new(about).wrap())); }
    });
}

fn show_story(ui: &mut Ui, desk: &mut Desk<'_>, story: Story) {
    let (branch, palette) = (desk.session.branch(), Palette::of(ui));
    // Above the story, whose length changes with each click on them.
    ui.horizontal_wrapped(|ui| {
        desk.button(ui, "Earlier", Editing::NudgeSelected(Direction::Back));
        desk.button(ui, "Later", Editing::NudgeSelected(Direction::Forward));
        desk.button(ui, "Remove", Editing::RemoveSelected);
    });
    card(ui, palette.raised, |ui| {
        ui.label(strong(story.title));
        for line in story.lines {
            let text = RichText::new(line.text).color(if line.is_outcome {
                palette.text
            } else {
                palette.weak
            });
            let Some(place) = line.place else {
                ui.add(Label::new(text).wrap());
                continue;
            };
            let label = ui
                .add(Label::new(text).wrap().sense(Sense::click()))
                .on_hover_cursor(CursorIcon::PointingHand);
            desk.out.send_if(
                label.clicked(),
                Transport::Seek(match place {
                    Place::Frame(frame) => Cursor::after_frame(branch, frame),
                    Place::Exec(exec) => Cursor::on_exec(&branch.lanes, exec),
                }),
            );
        }
    });
}
