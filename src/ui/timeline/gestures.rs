//! What the pointer does on the lanes: seek, select, pan, zoom, and add or move presses and releases.

use egui::{CursorIcon, Rangef, Rect, Response, Stroke, Ui};
use tickscope_analysis::story::EdgeRef;
use tickscope_engine::EdgeKind;
use tickscope_format::entry::{Control, RewindKind};
use tickscope_run::{
    cursor::Cursor,
    edit::{Edit, PressAt},
};

use super::{
    canvas::{Canvas, NARROWEST_CELL},
    view::{MIN_SPAN, extent},
};
use crate::{
    session::{EditCommand, SelectCommand, TransportCommand},
    ui::{
        command::Command, command_table::CommandInfo, context::PanelContext, focus, panels::why,
        span::Span, widgets::named,
    },
};

/// What is under the pointer, or was when its button went down.
#[derive(Clone, Default)]
pub struct Hover {
    pub control: Option<Control>,
    pub edge: Option<EdgeRef>,
    pub tip: Option<String>,
}

#[derive(Clone, Copy)]
struct ClickTarget {
    cursor: Cursor,
    frame: Option<usize>,
    control: Option<Control>,
    edge: Option<EdgeRef>,
}

/// A drag that does something other than pan.
#[derive(Clone, Copy)]
enum Drag {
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
    /// Moves only the release of this press.
    Release {
        control: Control,
        press: PressAt,
        grabbed: usize,
        to: usize,
    },
}

impl Drag {
    /// The branch may have been replaced by a shorter one since the drag began.
    fn edit(self, last_frame: usize) -> Option<Edit> {
        let inside = |frame: usize| (last_frame > 0).then(|| frame.clamp(1, last_frame));
        match self {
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
            Self::Release { control, press, grabbed, to } => {
                let frames = press.frame..=inside(to)?.max(press.frame);
                (to != grabbed && press.frame <= last_frame).then_some(Edit::Hold {
                    control,
                    press,
                    frames,
                })
            }
        }
    }
}

#[derive(Default)]
pub struct Gestures {
    drag: Option<Drag>,
    /// Where the context menu was opened.
    menu_at: Option<ClickTarget>,
}

impl Gestures {
    /// Shows where the press would land.
    pub fn paint(&self, canvas: &Canvas<'_>, lane: Control, rows: Rangef) {
        let edit = self.drag.and_then(|drag| drag.edit(canvas.lanes.frame_count()));
        let frames = match edit.filter(|edit| edit.control() == lane) {
            Some(Edit::Add { frames, .. } | Edit::Hold { frames, .. }) => frames,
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

    pub fn handle(
        &mut self,
        ui: &Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        response: Response,
        hover: Hover,
        span: &mut Span,
    ) {
        focus::scroll_by_arrows(ui, &response);
        let (is_adding, origin) =
            ui.input(|input| (input.modifiers.shift, input.pointer.press_origin()));
        let target_at = |x: f32| ClickTarget {
            cursor: canvas.axis.cursor_at(canvas.branch, canvas.value_at(x)),
            frame: canvas.frame_under(x),
            control: hover.control,
            edge: hover.edge,
        };
        let here = response.interact_pointer_pos().map(|pointer| target_at(pointer.x));

        if let Some(target) =
            origin.filter(|_| response.drag_started()).map(|origin| target_at(origin.x))
        {
            self.drag = start_drag(canvas, target, is_adding);
        }
        if let (
            Some(Drag::Add { to, .. } | Drag::Move { to, .. } | Drag::Release { to, .. }),
            Some(target),
        ) = (&mut self.drag, here)
        {
            *to = target.frame.unwrap_or(canvas.lanes.frame_count());
        }
        if self.drag.is_none() {
            span.navigate(&response, canvas.track, &extent(cx.session), MIN_SPAN);
        }
        if response.drag_stopped() {
            let edit = self.drag.take().and_then(|drag| drag.edit(canvas.lanes.frame_count()));
            cx.out.0.extend(edit.map(|edit| EditCommand::Apply(edit).into()));
        }
        if let Some(target) = here.filter(|_| response.clicked()) {
            click(cx, target, is_adding);
        }
        if focus::asks_for_menu(&response) {
            let (cursor, selected) = (cx.session.cursor, cx.session.selected);
            self.menu_at =
                here.or(Some(ClickTarget { cursor, frame: None, control: None, edge: selected }));
        }
        if let Some(target) = self.menu_at {
            focus::context_menu(&response, |ui| context_menu(ui, cx, target));
        }
        show_tip(response, canvas, hover);
    }
}

fn start_drag(canvas: &Canvas<'_>, target: ClickTarget, is_adding: bool) -> Option<Drag> {
    let (control, frame) = (target.control?, target.frame?);
    if is_adding {
        return Some(Drag::Add { control, from: frame, to: frame });
    }
    // When zoomed far out there are edges everywhere, so a drag always pans.
    let edge = target.edge.filter(|_| canvas.step_width() > NARROWEST_CELL)?;
    let (press, grabbed, to) = (edge.press(canvas.branch)?, frame, frame);
    Some(match edge.get(canvas.branch)?.kind {
        EdgeKind::Press => Drag::Move { control, press, grabbed, to },
        EdgeKind::Release => Drag::Release { control, press, grabbed, to },
    })
}

fn tap(target: ClickTarget) -> Option<EditCommand> {
    Some(EditCommand::Apply(Edit::Add {
        control: target.control?,
        frames: target.frame?..=target.frame?,
    }))
}

fn click(cx: &mut PanelContext<'_>, target: ClickTarget, is_adding: bool) {
    match (tap(target).filter(|_| is_adding), target.edge) {
        (Some(tap), _) => cx.out.send(tap),
        (None, Some(edge)) => cx.out.send(SelectCommand::Edge(edge)),
        (None, None) => cx.out.send(TransportCommand::Seek(target.cursor)),
    }
}

fn context_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, target: ClickTarget) {
    let (branch, top) = (cx.session.branch(), ui.cursor().top());
    if let Some(tap) = tap(target) {
        cx.out.send_if(ui.button("Add a tap here").clicked(), tap);
    }
    if let Some((edge, press)) = target.edge.and_then(|edge| Some((edge, edge.press(branch)?))) {
        let remove = EditCommand::Apply(Edit::Remove { control: edge.control, press });
        cx.out.send_if(ui.button("Remove this press").clicked(), remove);
    }
    why::event_menu(ui, cx, target.cursor.exec);
    if ui.cursor().top() > top {
        ui.separator();
    }
    let resend = TransportCommand::Rewind(RewindKind::ResendEvents);
    for command in
        [TransportCommand::PlayFromHere, TransportCommand::Rewind(RewindKind::HoldEvents)]
            .into_iter()
            .chain(cx.session.context.rewinds_as_rollback().then_some(resend))
    {
        let info = CommandInfo::of(command);
        if named(ui.button(cx.menu_text(ui, info)), info.label).clicked() {
            cx.out.send(TransportCommand::Seek(target.cursor));
            cx.out.send(info.command.clone());
        }
    }
    ui.separator();
    for (label, command) in [
        ("Loop from here", TransportCommand::LoopFromHere.into()),
        ("Loop to here", TransportCommand::LoopToHere.into()),
        ("Add a bookmark here", Command::from(EditCommand::BookmarkHere)),
    ] {
        if ui.button(label).clicked() {
            cx.out.send(TransportCommand::Seek(target.cursor));
            cx.out.send(command);
        }
    }
}

fn show_tip(response: Response, canvas: &Canvas<'_>, hover: Hover) {
    let story = hover.edge.and_then(|edge| edge.story(canvas.branch));
    let response =
        if story.is_some() { response.on_hover_cursor(CursorIcon::PointingHand) } else { response };
    let of_edge = story.and_then(|story| {
        let outcome = story.lines.into_iter().find(|line| line.is_outcome)?;
        Some(format!("{}\n{}", story.title, outcome.text))
    });
    if let Some(tip) = of_edge.or(hover.tip).filter(|_| !response.dragged()) {
        response.on_hover_text_at_pointer(tip);
    }
}

#[cfg(test)]
mod tests {
    use tickscope_format::game::ActionIndex;

    use super::*;

    #[test]
    fn a_drag_stays_inside_a_branch_that_shrank_under_it() {
        let (control, press) =
            (Control::first_seat(ActionIndex(0)), PressAt { frame: 9, place: 0 });
        let add = Drag::Add { control, from: 9, to: 0 };
        assert_eq!([add.edit(5), add.edit(0)], [Some(Edit::Add { control, frames: 1..=5 }), None]);
        let shift = Drag::Move { control, press, grabbed: 9, to: 3 };
        assert_eq!([shift.edit(5), shift.edit(0)], [None, None]);
    }
}
