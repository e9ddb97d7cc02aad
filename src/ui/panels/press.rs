//! The selected edge, followed from the frame that read it to the step that took it.

use std::ops::RangeInclusive;

use egui::{CursorIcon, Label, RichText, ScrollArea, Sense, Ui};

use crate::{
    analysis::{
        search::Direction::{Back, Forward},
        story::{Story, StoryLine, StoryMoment},
    },
    history::{cursor::Cursor, edit::Edit},
    session::{EditCommand, SelectCommand, TransportCommand},
    ui::{
        command_table::CommandInfo,
        context::PanelContext,
        focus::FollowFocus,
        theme::Palette,
        widgets::{Icon, card, dropdown, named, split_row, strong, tiny_button, weak_note},
    },
};

const ADVICE: [&str; 3] = [
    "Click a press or a release on the timeline to follow it from key to step.",
    "Hollow triangles are edges as read, and solid ones as a step took them. Down is a press.",
    "Drag one to move it, or shift-click a lane to add one.",
];

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (session, lanes) = (cx.session, cx.session.lanes());
    if !session.has_game() || lanes.frame_count() == 0 {
        return;
    }
    dropdown(ui, "Add a press", "Add", |ui| {
        let frame_of = |step: u64| (lanes.exec(lanes.exec_of(step)).frame as usize).max(1);
        let here = session.cursor.frame.max(1);
        ui.weak("In the cursor's frame");
        offer_presses(ui, cx, "Tap", here..=here);
        ui.separator();
        let Some(steps) = &session.transport.looped else {
            ui.weak("For a hold, set a loop over it first");
            return;
        };
        ui.weak("Over the loop");
        offer_presses(ui, cx, "Hold", frame_of(*steps.start())..=frame_of(*steps.end()));
    });
}

fn offer_presses(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    label: &str,
    frames: RangeInclusive<usize>,
) {
    let branch = cx.session.branch();
    for control in cx.keyboard.controls.map.controls(&branch.info) {
        let button = ui.button(format!("{label} {}", branch.control_name(control)));
        cx.out.send_if(
            button.clicked(),
            EditCommand::Apply(Edit::Add { control, frames: frames.clone() }),
        );
    }
}

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (session, palette) = (cx.session, Palette::of(ui));
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        let story = session.selected.and_then(|edge| edge.story(session.branch()));
        // These go first, because a click on them changes the height of all the rest.
        if story.is_some() {
            ui.horizontal_wrapped(|ui| {
                cx.button(ui, "Earlier", EditCommand::NudgeSelected(Back));
                cx.button(ui, "Later", EditCommand::NudgeSelected(Forward));
                cx.button(ui, "Remove", EditCommand::RemoveSelected);
            });
        }
        if let Some(about) = &session.about {
            card(ui, palette.tint(palette.accent), |ui| ui.add(Label::new(about).wrap()));
        }
        match story {
            Some(story) => show_story(ui, cx, story),
            None => {
                ui.horizontal_wrapped(|ui| {
                    cx.button(ui, "Previous press", SelectCommand::Press(Back));
                    cx.button(ui, "Next press", SelectCommand::Press(Forward));
                });
                ADVICE.into_iter().for_each(|advice| weak_note(ui, advice));
            }
        }
    });
}

fn show_story(ui: &mut Ui, cx: &mut PanelContext<'_>, story: Story) {
    card(ui, Palette::of(ui).raised, |ui| {
        let neighbours = |ui: &mut Ui| {
            for (icon, direction) in [(Icon::Forward, Forward), (Icon::Back, Back)] {
                let info = CommandInfo::of(SelectCommand::Press(direction));
                cx.out.send_if(tiny_button(ui, icon, info.label).clicked(), info.command.clone());
            }
        };
        split_row(ui, neighbours, |ui| _ = ui.label(strong(story.title)));
        story.lines.into_iter().for_each(|line| show_line(ui, cx, line));
    });
}

fn show_line(ui: &mut Ui, cx: &mut PanelContext<'_>, line: StoryLine) {
    let (branch, palette) = (cx.session.branch(), Palette::of(ui));
    let colour = if line.is_outcome { palette.text } else { palette.weak };
    let label = Label::new(RichText::new(&line.text).color(colour)).wrap();
    let cursor = match line.place {
        Some(StoryMoment::Frame(frame)) => Cursor::after_frame(branch, frame),
        Some(StoryMoment::Exec(exec)) => Cursor::on_exec(&branch.lanes, exec),
        None => return drop(ui.add(label)),
    };
    let link = named(ui.add(label.sense(Sense::click())), &line.text);
    cx.out.send_if(
        link.on_hover_cursor(CursorIcon::PointingHand).clicked(),
        TransportCommand::Seek(cursor),
    );
}
