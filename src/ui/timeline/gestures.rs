//! What the pointer does on the lanes: seek, select, pan, zoom, and add or move presses.

use egui::{CursorIcon, Rangef, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo};

use super::{CLOSEST, Timeline, canvas::Canvas, extent};
use crate::{
    analysis::story::EdgeRef,
    history::{
        cursor::Cursor,
        edit::{Edit, PressAt},
        log::{Control, RewindKind},
    },
    session::{EditCommand, SelectCommand, TransportCommand},
    ui::{command::Command, context::PanelContext, focus},
};

/// What is under the pointer, or was when its button went down.
#[derive(Clone, Default)]
pub struct Pointed {
    pub control: Option<Control>,
    pub edge: Option<EdgeRef>,
    pub tip: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Spot {
    cursor: Cursor,
    frame: Option<usize>,
    control: Option<Control>,
    edge: Option<EdgeRef>,
}

/// A drag that does something other than pan.
#[derive(Clone, Copy)]
pub enum Gesture {
    Scrub,
    Add {
        control: Control,
        from: usize,
        to: usize,
    },
    /// `grabbed` is the frame that was under the pointer at first.
    Move {
        control: Control,
        press: PressAt,
        grabbed: usize,
        to: usize,
    },
}

impl Gesture {
    /// The branch may have been replaced by a shorter one since the drag began.
    fn edit(self, last_frame: usize) -> Option<Edit> {
        let inside = |frame: usize| (last_frame > 0).then(|| frame.clamp(1, last_frame));
        match self {
            Self::Scrub => None,
            Self::Add { control, from, to } => {
                Some(Edit::Add { control, frames: inside(from.min(to))?..=inside(from.max(to))? })
            }
            Self::Move { control, press, grabbed, to } => {
                let to = inside((press.frame + to).saturating_sub(grabbed))?;
                (to != press.frame && press.frame <= last_frame).then_some(Edit::Move {
                    control,
                    press,
                    to,
                })
            }
        }
    }

    /// Shows where the press would land.
    pub fn paint(&self, canvas: &Canvas<'_>, lane: Control, rows: Rangef) {
        let frames =
            match self.edit(canvas.lanes.frame_count()).filter(|edit| edit.control() == lane) {
                Some(Edit::Add { frames, .. }) => frames,
                Some(Edit::Move { to, .. }) => to..=to,
                _ => return,
            };
        let [from, to] = [frames.start() - 1, *frames.end()].map(|frame| canvas.frame_end_x(frame));
        let (rect, colour) = (
            Rect::from_x_y_ranges(from..=to.max(from + 2.0), rows.shrink(2.0)),
            canvas.palette.cursor,
        );
        canvas.painter.rect(
            rect,
            3.0,
            colour.gamma_multiply(0.2),
            Stroke::new(1.0, colour),
            egui::StrokeKind::Inside,
        );
    }
}

impl Timeline {
    pub(super) fn handle_lanes(
        &mut self,
        ui: &Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        track: Rect,
        pointed: Pointed,
    ) {
        let response = ui.interact(track, ui.scope_id().with("lanes"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Lanes"));
        focus::scroll_by_arrows(ui, &response);
        let (is_adding, origin) =
            ui.input(|input| (input.modifiers.shift, input.pointer.press_origin()));
        let spot_at = |x: f32| Spot {
            cursor: canvas.axis.cursor_at(canvas.branch, canvas.value_at(x)),
            frame: canvas.frame_under(x),
            control: pointed.control,
            edge: pointed.edge,
        };
        let here = response.interact_pointer_pos().map(|pointer| spot_at(pointer.x));

        if let Some(spot) =
            origin.filter(|_| response.drag_started()).map(|origin| spot_at(origin.x))
        {
            self.gesture = start_gesture(canvas, spot, is_adding);
        }
        if let (Some(Gesture::Add { to, .. } | Gesture::Move { to, .. }), Some(spot)) =
            (&mut self.gesture, here)
        {
            *to = spot.frame.unwrap_or(canvas.lanes.frame_count());
        }
        if let (None, Some(view)) = (&self.gesture, &mut self.view) {
            view.span.navigate(&response, canvas.track, &extent(cx.session), CLOSEST);
        }
        if response.drag_stopped() {
            let edit =
                self.gesture.take().and_then(|gesture| gesture.edit(canvas.lanes.frame_count()));
            cx.out.0.extend(edit.map(|edit| EditCommand::Apply(edit).into()));
        }
        if let Some(spot) = here.filter(|_| response.clicked()) {
            click(cx, spot, is_adding);
        }
        if focus::asks_for_menu(&response) {
            let (cursor, selected) = (cx.session.cursor, cx.session.selected);
            self.menu_at =
                here.or(Some(Spot { cursor, frame: None, control: None, edge: selected }));
        }
        if let Some(spot) = self.menu_at {
            focus::context_menu(&response, |ui| context_menu(ui, cx, spot));
        }
        show_tip(response, canvas, pointed);
    }
}

fn start_gesture(canvas: &Canvas<'_>, spot: Spot, is_adding: bool) -> Option<Gesture> {
    let (control, frame) = (spot.control?, spot.frame?);
    if is_adding {
        return Some(Gesture::Add { control, from: frame, to: frame });
    }
    // Zoomed far out, edges are everywhere, and a drag is meant to pan.
    let press = spot.edge.filter(|_| canvas.step_width() > 4.0)?.press(canvas.branch)?;
    Some(Gesture::Move { control, press, grabbed: frame, to: frame })
}

fn tap(spot: Spot) -> Option<EditCommand> {
    Some(EditCommand::Apply(Edit::Add {
        control: spot.control?,
        frames: spot.frame?..=spot.frame?,
    }))
}

fn click(cx: &mut PanelContext<'_>, spot: Spot, is_adding: bool) {
    match (tap(spot).filter(|_| is_adding), spot.edge) {
        (Some(tap), _) => cx.out.send(tap),
        (None, Some(edge)) => cx.out.send(SelectCommand::Edge(edge)),
        (None, None) => cx.out.send(TransportCommand::Seek(spot.cursor)),
    }
}

fn context_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, spot: Spot) {
    let branch = cx.session.branch();
    if let Some(tap) = tap(spot) {
        cx.out.send_if(ui.button("Add a tap here").clicked(), tap);
    }
    if let Some((edge, press)) = spot.edge.and_then(|edge| Some((edge, edge.press(branch)?))) {
        let remove = EditCommand::Apply(Edit::Remove { control: edge.control, press });
        cx.out.send_if(ui.button("Remove this press").clicked(), remove);
    }
    for (label, command) in [
        ("Rewind to here", TransportCommand::Rewind(RewindKind::HoldEvents).into()),
        (
            "Rewind to here, resending events",
            TransportCommand::Rewind(RewindKind::ResendEvents).into(),
        ),
        ("Play from here", TransportCommand::PlayFromHere.into()),
        ("Loop from here", TransportCommand::LoopFromHere.into()),
        ("Loop to here", TransportCommand::LoopToHere.into()),
        ("Add a bookmark here", Command::from(EditCommand::BookmarkHere)),
    ] {
        if ui.button(label).clicked() {
            cx.out.send(TransportCommand::Seek(spot.cursor));
            cx.out.send(command);
        }
    }
}

fn show_tip(response: Response, canvas: &Canvas<'_>, pointed: Pointed) {
    let story = pointed.edge.and_then(|edge| edge.story(canvas.branch));
    let response =
        if story.is_some() { response.on_hover_cursor(CursorIcon::PointingHand) } else { response };
    let of_edge = story.and_then(|story| {
        let outcome = story.lines.into_iter().find(|line| line.is_outcome)?;
        Some(format!("{}\n{}", story.title, outcome.text))
    });
    if let Some(tip) = of_edge.or(pointed.tip).filter(|_| !response.dragged()) {
        response.on_hover_text_at_pointer(tip);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::host::ActionIndex;

    #[test]
    fn a_drag_stays_inside_a_branch_that_shrank_under_it() {
        let (control, press) =
            (Control::first_seat(ActionIndex(0)), PressAt { frame: 9, place: 0 });
        let add = Gesture::Add { control, from: 9, to: 0 };
        assert_eq!([add.edit(5), add.edit(0)], [Some(Edit::Add { control, frames: 1..=5 }), None]);
        let shift = Gesture::Move { control, press, grabbed: 9, to: 3 };
        assert_eq!([shift.edit(5), shift.edit(0)], [None, None]);
    }
}
