//! Adding, moving, overlaying, resizing and removing the rows of plots.

use egui::{
    Align2, CursorIcon, DragAndDrop, PopupCloseBehavior, Rangef, Rect, ScrollArea, Sense, Stroke,
    StrokeKind, Ui, UiBuilder,
    containers::menu::{MenuButton, MenuConfig},
    vec2,
};
use tickscope_run::expression::{Trend, Wanted};

use super::{
    canvas::{CHARACTER_WIDTH, Canvas, text_width},
    curves::{LINE_HEIGHT, MAX_HEIGHT, PlotRow, RowPlot},
};
use crate::{
    session::{Placement, PlotCommand, Plotted},
    ui::{
        context::PanelContext,
        focus::{self, FollowFocus},
        theme::{self, Palette},
        widgets::{ExpressionField, Icon, card, end_of, named, shortened, tiny_button},
    },
};

const Y_AXIS_WIDTH: f32 = 42.0;
/// What "Taller" and "Shorter" multiply and divide the height by.
const RESIZE_FACTOR: f32 = 1.5;
const HINT: &str =
    "Drag it between rows to move it, or onto a row to overlay it. Right-click for more.";

pub fn channel_menu(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let session = cx.session;
    let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new("Channels…").config(stays_open).ui(ui, |ui| {
        ui.set_width(260.0);
        ScrollArea::vertical().show_following_focus(ui, |ui| {
            for (index, channel) in session.game().channels.iter().enumerate() {
                let what = Plotted::Channel(index);
                let is_changed =
                    ui.checkbox(&mut session.plots.shows(&what), &channel.name).changed();
                cx.out.send_if(is_changed, PlotCommand::Toggle(what));
            }
            if session.has_game() {
                let is_changed =
                    ui.checkbox(&mut { session.plots.log.shows_cost }, "step cost").changed();
                cx.out.send_if(is_changed, PlotCommand::ToggleStepCost);
            }
        });
        ui.weak("Or click a value in State, or drag it here.");
    });
}

/// The field that adds any expression as a row. Its error goes in `rest`, over the ruler.
pub fn show_field(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    field: &mut ExpressionField,
    rect: Rect,
    rest: Rect,
) {
    let mut inside = ui.new_child(UiBuilder::new().max_rect(rect.shrink2(vec2(4.0, 0.0))));
    let is_entered = field.show(
        &mut inside,
        cx.session,
        "Add a row",
        "Add a row: any expression",
        Wanted::Anything,
    );
    if let Some(checked) = field.checked().filter(|_| is_entered) {
        let channel =
            cx.session.game().channels.iter().position(|it| it.name == checked.text().trim());
        let what = channel.map_or_else(|| Plotted::Expression(checked.clone()), Plotted::Channel);
        cx.out.send_if(!cx.session.plots.shows(&what), PlotCommand::Toggle(what));
        field.text.clear();
    }
    if !field.text.trim().is_empty() && field.checked().is_none_or(|it| !it.warnings().is_empty()) {
        let mut beside = ui.new_child(UiBuilder::new().max_rect(rest));
        card(&mut beside, Palette::of(ui).window, |ui| field.show_problem(ui));
    }
}

/// Shows each plot's name and value in `names`, and makes the row's lower edge a handle.
pub fn show_names(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    canvas: &Canvas<'_>,
    row: &PlotRow<'_>,
    names: Rect,
) {
    let has_two_lines = names.height() >= 2.0 * LINE_HEIGHT * row.0.len() as f32;
    let height = if has_two_lines { 2.0 * LINE_HEIGHT } else { LINE_HEIGHT };
    let width = names.width() - 10.0 - if row.is_spans() { 6.0 } else { Y_AXIS_WIDTH };
    for (index, plot) in row.0.iter().enumerate() {
        let corner = names.min + vec2(10.0, 3.0 + height * index as f32);
        let rect = Rect::from_min_size(corner, vec2(width.max(1.0), height));
        paint_name(ui, canvas, plot, rect);
        let response =
            ui.interact(rect, ui.scope_id().with(("row", &plot.name)), Sense::click_and_drag());
        let response = named(response, &format!("{} row", plot.name));
        ui.ctx().accesskit_node_builder(response.id, |node| {
            node.set_value(plot.text_at_cursor(canvas))
        });
        let Some(remove) = plot.remove.clone() else { continue };
        if ui.rect_contains_pointer(rect) && !DragAndDrop::has_any_payload(ui.ctx()) {
            let place =
                Rect::from_center_size(rect.right_top() + vec2(-9.0, 7.0), vec2(18.0, 18.0));
            ui.painter().rect_filled(place, theme::ROUNDING, canvas.palette.panel);
            let close = tiny_button(
                &mut ui.new_child(UiBuilder::new().max_rect(place)),
                Icon::Cross,
                &format!("Stop plotting {}", plot.name),
            );
            cx.out.send_if(close.clicked(), remove.clone());
        }
        focus::context_menu(&response, |ui| {
            if let Some(plot) = plot.plot {
                let is_number = plot.current.steps.labels.is_empty();
                if let Some(number) = plot.what.expression(cx.session.game()).filter(|_| is_number)
                {
                    cx.trend_items(ui, "this", &number, &[Trend::Drop, Trend::Rise]);
                    ui.separator();
                }
                menu(ui, cx, &plot.what, names.height());
            }
            cx.out.send_if(ui.button("Remove this plot").clicked(), remove);
        });
        if let Some(what) = plot.plot.map(|plot| &plot.what) {
            response.dnd_set_drag_payload(what.clone());
            response.on_hover_text(format!("{}\n{HINT}", plot.name));
        }
    }
    if let Some(plot) = row.0[0].plot {
        let edge =
            Rect::from_x_y_ranges(names.x_range(), Rangef::point(names.bottom()).expand(2.5));
        let handle = ui.interact(edge, ui.scope_id().with(("edge", &row.0[0].name)), Sense::DRAG);
        let handle = named(handle, &format!("Resize {}", row.0[0].name))
            .on_hover_cursor(CursorIcon::ResizeVertical);
        if handle.drag_delta().y != 0.0 {
            let height = (names.height() + handle.drag_delta().y).clamp(LINE_HEIGHT, MAX_HEIGHT);
            cx.out.send(PlotCommand::Resize(plot.what.clone(), height));
        }
    }
}

/// The value goes under the name if `rect` has two lines, and otherwise after it.
fn paint_name(ui: &Ui, canvas: &Canvas<'_>, plot: &RowPlot<'_>, rect: Rect) {
    let (painter, palette) = (ui.painter().with_clip_rect(rect), canvas.palette);
    let write = |at, align, text: String, colour| {
        painter.text(at, align, text, theme::small_mono(), colour)
    };
    let (value, mut room) = (plot.text_at_cursor(canvas), rect.width());
    if rect.height() > LINE_HEIGHT {
        let own = write(rect.min + vec2(0.0, LINE_HEIGHT), Align2::LEFT_TOP, value, palette.text);
        if let Some(ghost) = plot.ghost_text_at(canvas.session.step()) {
            write(own.right_top() + vec2(8.0, 0.0), Align2::LEFT_TOP, ghost, plot.ghost_colour);
        }
    } else {
        let value = shortened(&value, 9);
        room -= text_width(&value) + 6.0;
        write(rect.right_top(), Align2::RIGHT_TOP, value, palette.text);
    }
    write(
        rect.min,
        Align2::LEFT_TOP,
        end_of(&plot.name, (room / CHARACTER_WIDTH) as usize),
        plot.colour,
    );
}

fn menu(ui: &mut Ui, cx: &mut PanelContext<'_>, what: &Plotted, height: f32) {
    let rows: Vec<_> = cx.session.plots.rows().collect();
    let Some(index) = rows.iter().position(|row| row.iter().any(|plot| plot.what == *what)) else {
        return;
    };
    let (above, below) =
        (index.checked_sub(1).map(|above| rows[above]), rows.get(index + 1).copied());
    for (label, placement, anchor) in [
        ("Move up", Placement::Above, above),
        ("Move down", Placement::Below, below),
        ("Overlay on the row above", Placement::Overlaid, above),
        ("Give it its own row", Placement::Below, Some(rows[index]).filter(|row| row.len() > 1)),
    ] {
        if let Some(anchor) = anchor.map(|row| row[0].what.clone()) {
            cx.out.send_if(
                ui.button(label).clicked(),
                PlotCommand::Place { what: what.clone(), placement, anchor },
            );
        }
    }
    for (label, factor) in [("Taller", RESIZE_FACTOR), ("Shorter", RESIZE_FACTOR.recip())] {
        cx.out.send_if(
            ui.button(label).clicked(),
            PlotCommand::Resize(what.clone(), height * factor),
        );
    }
}

/// Shows where a dragged plot would land in `area`, and puts it there when it is dropped. `under` is
/// the row of plots under the pointer.
pub fn take_drop(ui: &Ui, cx: &mut PanelContext<'_>, area: Rect, under: Option<(&Plotted, Rect)>) {
    let pointer = ui.ctx().pointer_interact_pos().filter(|_| ui.rect_contains_pointer(area));
    let (Some(what), Some(pointer)) = (DragAndDrop::payload::<Plotted>(ui.ctx()), pointer) else {
        return;
    };
    let (what, stroke) = (Plotted::clone(&what), ui.visuals().selection.stroke);
    let (marked, command) = match under {
        Some((anchor, rect)) => {
            let (placement, marked) = match (pointer.y - rect.top()) / rect.height() {
                ..0.25 => (Placement::Above, rect.with_max_y(rect.top())),
                0.75.. => (Placement::Below, rect.with_min_y(rect.bottom())),
                _ => (Placement::Overlaid, rect),
            };
            (marked, PlotCommand::Place { what, placement, anchor: anchor.clone() })
        }
        None => match cx.session.plots.shown.first().map(|first| first.what.clone()) {
            Some(anchor) => {
                (area, PlotCommand::Place { what, placement: Placement::Above, anchor })
            }
            None => (area, PlotCommand::Toggle(what)),
        },
    };
    ui.painter().rect_stroke(
        marked.intersect(ui.clip_rect()).expand2(vec2(0.0, 1.0)),
        0.0,
        Stroke { width: 2.0, ..stroke },
        StrokeKind::Inside,
    );
    cx.out.send_if(ui.input(|input| input.pointer.any_released()), command);
}
