//! The kinds of lane, and the call to each one's painter.

use egui::{Align2, Id, Pos2, Rangef, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};
use tickscope_format::{entry::Control, timers::TimerLane, words::counted};
use tickscope_run::expression::{Checked, Trend};

use super::{
    arranging,
    axes::AxisLane,
    canvas::Canvas,
    curves::PlotRow,
    events, filmstrip, frames,
    gestures::Hover,
    groups::{self, Group, Heading},
    inputs, log, marks, spans, timers,
};
use crate::ui::{
    context::PanelContext,
    focus, theme,
    widgets::{Icon, end_of, named},
};

/// A collection's lane shows at most this many of its timers, one over the other.
const MAX_TIMERS_OVERLAID: usize = 8;

/// A timer and its path.
pub type NamedTimer<'a> = (&'a str, &'a TimerLane);

pub enum Lane<'a> {
    Heading(Heading),
    Pictures,
    Frames,
    Alpha,
    Marks,
    Events,
    Log,
    Input(Control),
    Analog(AxisLane<'a>),
    Timer(NamedTimer<'a>),
    /// The timers of a collection.
    Timers {
        name: &'a str,
        count: usize,
        active: Vec<NamedTimer<'a>>,
        is_open: bool,
    },
    Flag(usize),
    Note(String),
    Plots(PlotRow<'a>),
}

impl Lane<'_> {
    pub fn with_height(self, canvas: &Canvas<'_>) -> (Self, f32) {
        let height = match &self {
            Self::Heading(Heading { group: Group::Steps, .. }) | Self::Frames => 20.0,
            Self::Heading(_) => groups::HEIGHT,
            Self::Pictures => filmstrip::HEIGHT,
            Self::Alpha => 16.0,
            Self::Events => 22.0,
            // An external game takes each edge in the step that read it.
            Self::Input(_) if canvas.branch.info.is_external() => 22.0,
            Self::Input(_) | Self::Analog(_) => 26.0,
            Self::Plots(row) => row.height(false).least,
            _ => 18.0,
        };
        (self, height)
    }

    pub fn name(&self, canvas: &Canvas<'_>) -> String {
        match self {
            Self::Pictures => "Pictures".into(),
            Self::Frames => "Frames".into(),
            Self::Alpha => "Alpha".into(),
            Self::Heading(heading) => heading.title.into(),
            Self::Marks => "Rewinds, marks".into(),
            Self::Events => "Events".into(),
            Self::Log => "Log".into(),
            &Self::Input(control) => canvas.branch.control_name(control),
            Self::Analog(axis) => axis.name(),
            Self::Timer((path, _)) => (*path).into(),
            Self::Timers { name, .. } => format!("{name}[*]"),
            &Self::Flag(bit) => canvas.branch.info.flags[bit].clone(),
            Self::Note(text) => text.clone(),
            Self::Plots(row) => row.0[0].name.clone(),
        }
    }

    /// Shows the lane's name at the left of `row`, with its controls if it has any. Returns whether its fold
    /// button was clicked.
    pub fn show_name(
        &self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        row: Rect,
    ) -> bool {
        let names = row.with_max_x(canvas.track.min);
        let mut value = None;
        let (name, palette) = (self.name(canvas), canvas.palette);
        match *self {
            Self::Plots(ref row) => {
                arranging::show_names(ui, cx, canvas, row, names);
                return false;
            }
            Self::Heading(ref heading) => return heading.show(ui, cx, canvas, row),
            Self::Timers { count, is_open, .. } => {
                let text = format!("{name}, {}", counted(count, "timer"));
                return fold_button(ui, canvas, names, &name, &text, is_open).clicked();
            }
            Self::Note(_) => {}
            Self::Timer((path, timer)) => {
                let text = value.insert(timers::text_at_cursor(canvas, path, timer));
                let (at, font) = (names.right_center() - vec2(6.0, 0.0), theme::small_mono());
                let written =
                    ui.painter().text(at, Align2::RIGHT_CENTER, text, font.clone(), palette.timer);
                paint_name(ui, names.with_max_x(written.left()), &name, font, palette.text);
            }
            Self::Flag(bit) => paint_name(
                ui,
                names,
                &spans::flag_name(canvas, bit),
                theme::small_mono(),
                palette.text,
            ),
            _ => paint_name(ui, names, &name, theme::body(), palette.text),
        }
        let label = ui.interact(
            names,
            ui.scope_id().with((&name, std::mem::discriminant(self))),
            if let Self::Timer(_) = self { Sense::CLICK } else { Sense::hover() },
        );
        if let Self::Timer((path, _)) = self {
            focus::context_menu(&label, |ui| {
                if let Ok(path) = path.parse() {
                    cx.trend_items(
                        ui,
                        "this",
                        &Checked::of_path(&path),
                        &[Trend::Drop, Trend::Rise],
                    );
                }
            });
        }
        let text = if let Self::Note(_) = self { name } else { format!("{name} lane") };
        label.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
        if let Some(value) = value {
            // A long path is cut, and the numbers say nothing by themselves.
            let label =
                label.on_hover_text(format!("{}\nSteps left / its length", self.name(canvas)));
            ui.ctx().accesskit_node_builder(label.id, |node| node.set_description(value));
        }
        match self {
            Self::Events => events::paint_delivered_note(ui, canvas, names),
            &Self::Input(control) => inputs::paint_row_names(ui, canvas, control, row),
            Self::Analog(axis) => axis.paint_value(ui, canvas, names),
            _ => {}
        }
        false
    }

    /// Paints the lane, and returns what is under `pointer`.
    pub fn paint(
        &self,
        ui: &mut Ui,
        canvas: &Canvas<'_>,
        rows: Rangef,
        pointer: Option<Pos2>,
    ) -> Hover {
        let (x, palette) = (pointer.map(|pointer| pointer.x), canvas.palette);
        let tip = match self {
            // The timeline paints it, since it holds the textures.
            Self::Pictures => x.and_then(|x| filmstrip::describe(canvas, x)),
            Self::Frames => {
                frames::paint_frames(canvas, rows);
                x.and_then(|x| frames::describe_frame(canvas, x))
            }
            Self::Alpha => {
                canvas.cached(Id::unique("alpha"), rows, || frames::paint_alpha(canvas, rows));
                x.and_then(|x| frames::describe_frame(canvas, x))
            }
            Self::Heading(Heading { group: Group::Steps, .. }) => {
                frames::paint_steps(canvas, rows);
                x.and_then(|x| frames::describe_step(canvas, x))
            }
            Self::Marks => marks::paint(canvas, rows, x),
            Self::Events => events::paint(canvas, rows, x),
            Self::Log => log::paint(canvas, rows, x),
            &Self::Input(control) => {
                let edge = inputs::paint(canvas, control, rows, pointer);
                return Hover { control: Some(control), edge, tip: None };
            }
            Self::Analog(axis) => {
                axis.paint(canvas, rows);
                x.and_then(|x| axis.describe(canvas, x))
            }
            &Self::Timer((path, timer)) => {
                let colour = palette.timer.gamma_multiply(0.75);
                canvas.cached(Id::unique(("timer", path)), rows, || {
                    timers::paint(canvas, path, timer, rows, colour)
                });
                x.and_then(|x| timers::describe(canvas, path, timer, x))
            }
            Self::Timers { is_open: true, .. } | Self::Heading(_) => None,
            Self::Timers { name, active, .. } => {
                let shown = &active[..active.len().min(MAX_TIMERS_OVERLAID)];
                let colour = palette.timer.gamma_multiply(0.3);
                canvas.cached(Id::unique(("timers", name, active.len())), rows, || {
                    shown
                        .iter()
                        .for_each(|(path, timer)| timers::paint(canvas, path, timer, rows, colour));
                });
                x.map(|_| {
                    format!(
                        "{} of {} that run in view. Click the name for all.",
                        shown.len(),
                        counted(active.len(), "timer")
                    )
                })
            }
            &Self::Flag(bit) => {
                spans::paint_flag(canvas, bit, rows);
                None
            }
            Self::Note(text) => {
                canvas.text(
                    canvas.track.min,
                    rows.center(),
                    Align2::LEFT_CENTER,
                    text,
                    palette.weak,
                );
                None
            }
            Self::Plots(row) => {
                row.paint(ui, canvas, rows);
                x.and_then(|x| row.describe(canvas, x))
            }
        };
        Hover { tip, ..Hover::default() }
    }
}

fn fold_button(
    ui: &Ui,
    canvas: &Canvas<'_>,
    names: Rect,
    id: &str,
    text: &str,
    is_open: bool,
) -> Response {
    let response =
        named(ui.interact(names, ui.scope_id().with(("fold", id)), Sense::click()), text);
    let colour = if response.hovered() { canvas.palette.text } else { canvas.palette.weak };
    let icon = if is_open { Icon::Down } else { Icon::Forward };
    icon.paint(ui.painter(), names.left_center() + vec2(13.0, 0.0), 3.0, colour);
    paint_name(ui, names.with_min_x(names.left() + 12.0), text, theme::small(), colour);
    response
}

pub fn paint_name(ui: &Ui, names: Rect, text: &str, font: egui::FontId, colour: egui::Color32) {
    let text = end_of(text, ((names.width() - 14.0) / (0.6 * font.size)) as usize);
    let painter = ui.painter().with_clip_rect(names);
    painter.text(names.left_center() + vec2(10.0, 0.0), Align2::LEFT_CENTER, text, font, colour);
}
