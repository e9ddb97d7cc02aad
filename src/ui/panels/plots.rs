//! Channels, fields and flags over the steps of the branch.

use std::ops::Range;

use egui::{
    Align2, Color32, Mesh, PopupCloseBehavior, Rangef, Rect, RichText, Role, ScrollArea, Sense,
    Stroke, Ui, UiBuilder, WidgetInfo,
    containers::menu::{MenuButton, MenuConfig},
    pos2, vec2,
};

use crate::{
    history::{
        cursor::Cursor,
        series::{Series, stride_for},
    },
    session::{Plot, PlotCommand, Plotted, Session, TransportCommand},
    ui::{
        chart::{self, Curve},
        compare,
        context::PanelContext,
        focus::FollowFocus,
        plot_row::{PlotRow, backed_label},
        span::{Span, round_interval},
        theme::{self, Palette},
        widgets::{Icon, empty, mono, short_number, tiny_button},
    },
    words::grouped,
};

const FLAG_HEIGHT: f32 = 14.0;
const AXIS_HEIGHT: f32 = 14.0;
const MIN_SPAN: f64 = 8.0;
const INITIAL_SECONDS: f64 = 3.0;

#[derive(Default)]
pub struct PlotsPanel {
    /// The span in view, and the cursor's step when it was last drawn.
    view: Option<(Span, u64)>,
}

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let session = cx.session;
    let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new("Channels…").config(stays_open).ui(ui, |ui| {
        ScrollArea::vertical().show_following_focus(ui, |ui| {
            for (index, channel) in session.game().channels.iter().enumerate() {
                let what = Plotted::Channel(index);
                let is_changed =
                    ui.checkbox(&mut session.plots.shows(&what), &channel.name).changed();
                cx.out.send_if(is_changed, PlotCommand::Toggle(what));
            }
        });
        ui.weak("Click a number in State to plot it.");
    });
}

/// The steps in view, and where they are on the screen.
struct VisibleSteps {
    span: Span,
    xs: Rangef,
    steps: Range<usize>,
}

impl PlotsPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (session, palette, whole) = (cx.session, Palette::of(ui), ui.max_rect());
        let plotted = &session.plots;
        if plotted.shown.is_empty() && plotted.flags.is_empty() {
            return empty(
                ui,
                "Nothing is plotted. Click a number in State, or pick a channel above.",
            );
        }
        if session.is_loading {
            return empty(ui, "The plots appear when the recording has been read.");
        }
        let span = self.navigate(ui, cx, whole);
        let view = VisibleSteps { span, xs: whole.x_range(), steps: span.steps() };

        let (rest, axis) = whole.split_top_bottom_at_y(whole.bottom() + 4.0 - AXIS_HEIGHT);
        let (plots, flags) =
            rest.split_top_bottom_at_y(rest.bottom() - FLAG_HEIGHT * plotted.flags.len() as f32);
        paint_cursor(ui, session, rest, &view);
        let plots = compare::delta_by_step(ui, cx, plots, span, plotted.shown.len());
        let height = PlotRow::height(plots, plotted.shown.len());
        ScrollArea::vertical().auto_shrink(false).show_following_focus(
            &mut ui.new_child(UiBuilder::new().max_rect(plots)),
            |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for plot in &plotted.shown {
                    let (row, _) =
                        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
                    if ui.is_rect_visible(row) {
                        show_plot(ui, cx, plot, palette.series(plot.colour), row, &view);
                    }
                }
            },
        );
        paint_flags(ui, session, flags, &view);
        paint_axis(ui, axis, &view);
    }

    fn navigate(&mut self, ui: &Ui, cx: &mut PanelContext<'_>, rect: Rect) -> Span {
        let session = cx.session;
        let (step, extent) = (session.step(), 0.0..session.lanes().steps() as f64);
        let initial_span = INITIAL_SECONDS * f64::from(session.game().steps_per_second);
        let (span, followed) = self.view.get_or_insert_with(|| {
            (
                if step == 0 {
                    Span::fitting(&extent, initial_span)
                } else {
                    Span::around(step as f64, initial_span)
                },
                step,
            )
        });
        let response = ui.interact(rect, ui.scope_id().with("plots"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Plotted channels"));
        span.navigate(&response, rect.x_range(), &extent, MIN_SPAN);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let step = span.value_at(rect.x_range(), pointer.x).round() as u64;
            cx.out.send(TransportCommand::Seek(Cursor::on_step(session.lanes(), step)));
        }
        if std::mem::replace(followed, step) != step && !span.shows_all(&extent) {
            span.reveal(step as f64, 0.15);
        }
        span.keep_near(&extent);
        *span
    }
}

fn show_plot(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    plot: &Plot,
    colour: Color32,
    row: Rect,
    view: &VisibleSteps,
) {
    let (session, palette) = (cx.session, Palette::of(ui));
    let name = plot.what.name(session.game());
    let unit = match plot.what {
        Plotted::Channel(index) => session.game().channels[index].unit.as_str(),
        Plotted::Expression(_) => "",
    };
    // Beside a baseline, the two runs keep their own colours.
    let [own_colour, ghost_colour] = compare::run_colours(cx, palette);
    let colour = if session.baseline.is_some() { own_colour } else { colour };
    let (current, baseline) = (&plot.current.steps.series, &plot.baseline.steps.series);
    let row = PlotRow::new(ui, row.with_max_x(view.xs.max));
    let curve = |series: &Series, colour: Color32| {
        Curve::by_step(series, view.steps.clone(), view.xs.span(), colour)
    };
    let values = current.extent(view.steps.clone()).union(baseline.extent(view.steps.clone()));

    let curves = vec![curve(baseline, ghost_colour), curve(current, colour)];
    let transform =
        chart::draw(ui, ui.scope_id().with(("plot", &name)), row.chart, view.span, values, curves);

    let step = session.step() as usize;
    let value = match plot.what {
        // The cursor may be on a step that a rewind undid, and the series has no such step.
        Plotted::Channel(index) => {
            Some(session.branch().results.channel(session.cursor.exec, index).into())
        }
        Plotted::Expression(_) => current
            .values()
            .get(step)
            .copied()
            .filter(|_| session.lanes().is_on_line(session.cursor.exec)),
    };
    if let Some(value) = value.filter(|value| value.is_finite()) {
        let dot = transform.position_from_point(&[step as f64, value].into());
        ui.painter().with_clip_rect(row.chart.expand(2.0)).circle_filled(dot, 2.5, colour);
    }
    row.title(ui, RichText::new(&name).color(colour), values, |ui| {
        let close = tiny_button(ui, Icon::Cross, &format!("Stop plotting {name}"));
        cx.out.send_if(close.clicked(), PlotCommand::Toggle(plot.what.clone()));
        match (plot.fraction(), value) {
            (Some(fraction), _) => _ = ui.weak(format!("computing, {:.0} %", 100.0 * fraction)),
            (None, Some(value)) => {
                backed_label(ui, mono(format!("{} {unit}", short_number(value)).trim_end()))
            }
            (None, None) => {}
        }
        if let Some(&value) = baseline.values().get(step) {
            ui.add_space(8.0);
            backed_label(ui, mono(short_number(value)).color(ghost_colour));
        }
    });
}

/// Painted before the plots, so that the line does not cross their titles.
fn paint_cursor(ui: &Ui, session: &Session, area: Rect, view: &VisibleSteps) {
    let (palette, painter) = (Palette::of(ui), ui.painter().with_clip_rect(area));
    let first_difference =
        session.ghost.first_difference().map(|step| (step, palette.run_a.gamma_multiply(0.5)));
    for (step, colour) in first_difference.into_iter().chain([(session.step(), palette.cursor)]) {
        let x = view.span.screen_x(view.xs, step as f64);
        painter.vline(x, area.y_range(), Stroke::new(1.0, colour));
    }
}

fn paint_flags(ui: &Ui, session: &Session, area: Rect, view: &VisibleSteps) {
    let (palette, painter) = (Palette::of(ui), ui.painter().with_clip_rect(area));
    let x = |step: usize| view.span.screen_x(view.xs, step as f64 - 0.5);
    for (row, (flag, name)) in session.plots.flags.iter().zip(&session.game().flags).enumerate() {
        let top = area.top() + row as f32 * FLAG_HEIGHT;
        let ys = Rangef::new(top + 1.0, top + FLAG_HEIGHT - 1.0);
        let stride = stride_for(view.steps.len(), view.xs.span() as usize);
        let series = &flag.steps.series;
        let mut bands = Mesh::default();
        for first in (view.steps.start / stride * stride..view.steps.end).step_by(stride) {
            let end = (first + stride).min(series.values().len());
            let xs = Rangef::new(x(first), x(end).max(x(first) + 1.0));
            add_flag_bar(&mut bands, palette, xs, ys, series.mean(first..end) as f32);
        }
        painter.add(bands);
        let is_on = session.branch().results.flags(session.cursor.exec) >> row & 1 == 1;
        let colour =
            if is_on { palette.text } else { palette.weak.lerp_to_gamma(palette.text, 0.4) };
        let text = if stride > 1 {
            with_share(name, series.mean(view.steps.clone()))
        } else {
            name.clone()
        };
        let name = painter.layout_no_wrap(text, theme::small(), colour);
        let place =
            Align2::LEFT_CENTER.anchor_size(pos2(area.left() + 3.0, ys.center()), name.size());
        // The foot of the bars stays visible under the label.
        let backing = place.expand2(vec2(3.0, 0.0)).with_max_y(ys.max - 1.0);
        painter.rect_filled(backing, 0.0, palette.panel.gamma_multiply(0.85));
        painter.galley(place.min, name, colour);
    }
}

/// The bar's height is the `share` of its steps in which the flag is on. A column with both values
/// is shaded above its bar, and keeps room for both parts, so that one odd step never vanishes.
fn add_flag_bar(mesh: &mut Mesh, palette: &Palette, xs: Rangef, ys: Rangef, share: f32) {
    let mut top = ys.min;
    if share == 0.0 || share.is_nan() {
        return;
    } else if share < 1.0 {
        top = ys.max - (share * ys.span()).clamp(1.0, ys.span() - 3.0);
        mesh.add_colored_rect(
            Rect::from_x_y_ranges(xs, ys.min..=top),
            palette.tint(palette.accent),
        );
    }
    mesh.add_colored_rect(Rect::from_x_y_ranges(xs, top..=ys.max), palette.flag());
}

/// Rounding never turns "sometimes" into 0 % or 100 %.
fn with_share(name: &str, share: f64) -> String {
    match 100.0 * share {
        percent if percent.is_nan() => name.into(),
        percent if 0.0 < percent && percent < 1.0 => format!("{name} <1 %"),
        percent if 99.0 < percent && percent < 100.0 => format!("{name} >99 %"),
        percent => format!("{name} {percent:.0} %"),
    }
}

fn paint_axis(ui: &Ui, area: Rect, view: &VisibleSteps) {
    let interval =
        round_interval((view.span.len * 70.0 / f64::from(view.xs.span().max(70.0))).max(1.0))
            as usize;
    for step in (view.steps.start.next_multiple_of(interval)..view.steps.end).step_by(interval) {
        let at = pos2(view.span.screen_x(view.xs, step as f64), area.center().y + 2.0);
        let text = grouped(step);
        if view.xs.shrink(3.0 * text.len() as f32).contains(at.x) {
            ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                text,
                theme::small_mono(),
                Palette::of(ui).weak,
            );
        }
    }
}
