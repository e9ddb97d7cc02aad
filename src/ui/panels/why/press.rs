//! The selected edge: the buttons that change it, and its way from the frame that read it to the
//! step that took it.

use std::ops::RangeInclusive;

use egui::{CursorIcon, Label, Sense, Ui};
use tickscope_analysis::{
    search::Direction::{Back, Forward},
    story::{StoryLine, StoryMoment},
};
use tickscope_run::{cursor::Cursor, edit::Edit};

use crate::{
    session::{EditCommand, SelectCommand, TransportCommand},
    ui::{
        context::PanelContext,
        theme::{self, Palette},
        widgets::{dropdown, named},
    },
};

pub fn buttons(ui: &mut Ui, cx: &mut PanelContext<'_>, has_selection: bool) {
    ui.horizontal_wrapped(|ui| {
        // These hold still, so that a second click on one never edits the run.
        cx.button(ui, "Previous", SelectCommand::Press(Back));
        cx.button(ui, "Next", SelectCommand::Press(Forward));
        if has_selection {
            cx.button(ui, "Earlier", EditCommand::NudgeSelected(Back));
            cx.button(ui, "Later", EditCommand::NudgeSelected(Forward));
            cx.button(ui, "Remove", EditCommand::RemoveSelected);
        } else {
            ui.weak("press");
        }
        add_menu(ui, cx);
    });
}

fn add_menu(ui: &mut Ui, cx: &mut PanelContext<'_>) {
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

/// One paragraph. A click on a sentence goes to its moment.
pub fn story(ui: &mut Ui, cx: &mut PanelContext<'_>, lines: Vec<StoryLine>) {
    ui.scope(|ui| {
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.y) = (0.0, 0.0);
        ui.horizontal_wrapped(|ui| lines.into_iter().for_each(|line| show_line(ui, cx, line)));
    });
}

fn show_line(ui: &mut Ui, cx: &mut PanelContext<'_>, line: StoryLine) {
    let (branch, palette) = (cx.session.branch(), Palette::of(ui));
    let colour = if line.is_outcome && cx.session.why.question.is_none() {
        palette.text
    } else {
        palette.weak
    };
    // A sentence that egui split over two rows would be two stops for Tab.
    let text = ui.painter().layout(line.text.clone(), theme::body(), colour, ui.max_rect().width());
    let label = Label::new(text);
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
