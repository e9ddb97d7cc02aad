//! Lists the timeline's lanes, and calls each one's painter.

use std::sync::Arc;

use egui::{Align2, Id, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::{axes::AxisLane, canvas::Canvas, events, frames, gestures, inputs, marks, timers};
use crate::{
    history::{
        cursor::TimeAxis,
        log::Control,
        timers::{STORED_TIMERS, TimerLane},
    },
    session::{MAX_TIMER_EXECS, PlotCommand},
    ui::{context::PanelContext, theme, widgets::end_of},
};

const TIMERS_ALWAYS_LISTED: usize = 24;

#[derive(Clone)]
pub enum Lane<'a> {
    Frames,
    Alpha,
    Steps,
    Marks,
    Input(Control),
    Analog(AxisLane<'a>),
    Events,
    Timer(&'a Arc<str>, &'a TimerLane),
    Note(String),
}

impl Lane<'_> {
    pub fn height(&self) -> f32 {
        match self {
            Self::Frames | Self::Steps | Self::Events => 24.0,
            Self::Alpha | Self::Marks | Self::Timer(..) | Self::Note(_) => 20.0,
            Self::Input(_) | Self::Analog(_) => 30.0,
        }
    }
}

pub fn lanes_of<'a>(canvas: &Canvas<'a>, cx: &mut PanelContext<'_>) -> Vec<Lane<'a>> {
    let (session, branch) = (canvas.session, canvas.branch);
    let mut lanes = match session.axis {
        TimeAxis::Frames => vec![Lane::Frames, Lane::Alpha, Lane::Steps, Lane::Marks, Lane::Events],
        TimeAxis::Steps => vec![Lane::Steps, Lane::Marks, Lane::Events],
    };
    let other_seats = branch.lanes.edges.keys().copied().filter(|control| control.seat > 0);
    lanes.extend(branch.info.slots().map(Control::first_seat).chain(other_seats).map(Lane::Input));
    lanes.extend(AxisLane::all(canvas).into_iter().map(Lane::Analog));

    let stored = &branch.results.timers;
    let mut timers: Vec<_> = stored.lanes.iter().collect();
    let mut note = None;
    if stored.first_left_out.is_some() {
        let can_replay = session.has_game();
        let is_close = canvas.execs.len() <= MAX_TIMER_EXECS;
        let wants = can_replay && is_close && session.plots.timers.lacks(&canvas.execs, branch);
        cx.out.send_if(wants, PlotCommand::ShowTimers(canvas.execs.clone()));
        let computed = session
            .plots
            .timers
            .computed
            .as_ref()
            .filter(|(window, _)| is_close && window.belongs_to(branch));
        timers.extend(
            computed
                .iter()
                .flat_map(|(_, all)| &all.lanes)
                .filter(|(path, _)| stored.get(path).is_none()),
        );
        let advice =
            if can_replay { "Zoom in to compute the rest." } else { "The rest need the game." };
        note = (!can_replay || !is_close)
            .then(|| Lane::Note(format!("The run stores {STORED_TIMERS} timers. {advice}")));
    }
    // With many timers, leave out those that would be empty rows in this view.
    if timers.len() > TIMERS_ALWAYS_LISTED {
        timers.retain(|(_, lane)| lane.exists_in(&canvas.execs));
    }
    lanes.extend(note);
    lanes.extend(timers.into_iter().map(|(path, lane)| Lane::Timer(path, lane)));
    lanes
}

/// Paints a lane and its name, and returns what is under `pointer`.
pub fn paint_lane(
    ui: &Ui,
    canvas: &Canvas<'_>,
    lane: &Lane<'_>,
    names: Rect,
    pointer: Option<egui::Pos2>,
) -> gestures::Hover {
    let (rows, palette) = (names.y_range(), canvas.palette);
    let announce = |text: String| {
        let label = ui.interact(names, ui.scope_id().with(&text), Sense::hover());
        label.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    };
    let name = |text: &str| {
        announce(format!("{text} lane"));
        paint_name(ui, names, text, theme::body(), palette.text);
    };
    let x = pointer.map(|pointer| pointer.x);
    let mut hover = gestures::Hover::default();
    match lane {
        Lane::Frames => {
            name("Frames");
            frames::paint_frames(canvas, rows);
            hover.tip = x.and_then(|x| frames::describe_frame(canvas, x));
        }
        Lane::Alpha => {
            name("Alpha");
            canvas.cached(Id::unique("alpha"), rows, || frames::paint_alpha(canvas, rows));
            hover.tip = x.and_then(|x| frames::describe_frame(canvas, x));
        }
        Lane::Steps => {
            name("Steps");
            frames::paint_steps(canvas, rows);
            hover.tip = x.and_then(|x| frames::describe_step(canvas, x));
        }
        Lane::Marks => {
            name("Rewinds, marks");
            hover.tip = marks::paint(canvas, rows, x);
        }
        Lane::Events => {
            name("Events");
            events::paint_delivered_note(ui, canvas, names);
            hover.tip = events::paint(canvas, rows, x);
        }
        &Lane::Input(control) => {
            name(&canvas.branch.control_name(control));
            inputs::paint_row_names(ui, canvas, control, names);
            (hover.control, hover.edge) =
                (Some(control), inputs::paint(canvas, control, rows, pointer));
        }
        Lane::Analog(axis) => {
            name(&axis.name());
            axis.paint_value(ui, canvas, names);
            axis.paint(canvas, rows);
            hover.tip = x.and_then(|x| axis.describe(canvas, x));
        }
        Lane::Timer(path, timer) => {
            announce(format!("{path} lane"));
            paint_name(ui, names, path, theme::small_mono(), palette.weak);
            canvas.cached(Id::unique(("timer", path)), rows, || {
                timers::paint(canvas, path, timer, rows)
            });
            hover.tip = x.and_then(|x| timers::describe(canvas, path, timer, x));
        }
        Lane::Note(text) => {
            announce(text.clone());
            canvas.text(canvas.track.min, rows.center(), Align2::LEFT_CENTER, text, palette.weak);
        }
    }
    hover
}

pub fn paint_name(ui: &Ui, names: Rect, text: &str, font: egui::FontId, colour: egui::Color32) {
    let text = end_of(text, ((names.width() - 14.0) / (0.6 * font.size)) as usize);
    let painter = ui.painter().with_clip_rect(names);
    painter.text(names.left_center() + vec2(10.0, 0.0), Align2::LEFT_CENTER, text, font, colour);
}
