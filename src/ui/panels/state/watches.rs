//! The watches: fields and expressions that are pinned above the state tree.

use egui::{ScrollArea, Sense, Ui, vec2};
use tickscope_format::tree::{Path, Value};

use super::{
    ROW_HEIGHT,
    differences::differs,
    ghost::{ABSENT, in_short, told_apart},
    menu::{Menu, MenuTarget},
    painting::{INDENT, RowLook, is_on_menu_button},
    rows::{can_plot, summary},
};
use crate::{
    session::{PlotCommand, Plotted, Watch},
    ui::{
        command::ViewCommand,
        context::PanelContext,
        focus::FollowFocus,
        theme::Palette,
        widgets::{Icon, highlight_row, named, shortened},
    },
};

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, menu: &mut Menu) {
    let watches = &cx.session.watches.list;
    if watches.is_empty() {
        return;
    }
    let area = ScrollArea::vertical().id_salt("watches").max_height(ui.available_height() / 2.0);
    area.show_following_focus(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        watches.iter().for_each(|watch| show_watch(ui, cx, watch, menu));
    });
    ui.separator();
}

fn show_watch(ui: &mut Ui, cx: &mut PanelContext<'_>, watch: &Watch, menu: &mut Menu) {
    let (session, palette, text) = (cx.session, Palette::of(ui), &watch.text);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
    let id = ui.scope_id().with(text);
    let row = ui.interact(rect, id, Sense::click());
    let plotted = watch.expression.clone().map(Plotted::Expression);
    let is_plotted = plotted.as_ref().is_some_and(|it| session.plots.shows(it));
    let look = look_of(watch, palette, session.chosen_ghost.is_some(), is_plotted);
    highlight_row(ui, &row, false);
    look.paint(ui, &row);
    let ghost = look
        .ghost
        .iter()
        .map(|it| &it[0])
        .filter(|it| !it.is_empty())
        .map(|it| format!(", ghost {it}"));
    let name = format!("Watch {text}: {}{}", look.values[0], String::from_iter(ghost));
    let row = named(row, &name);

    let pin = ui.interact(rect.with_max_x(rect.left() + INDENT), id.with("pin"), Sense::click());
    let icon = if pin.hovered() || pin.has_focus() { Icon::Cross } else { Icon::Pin };
    icon.paint(ui.painter(), pin.rect.center(), 4.0, palette.accent);
    let pin = named(pin, &format!("Unpin {text}")).on_hover_text("Unpin it");
    cx.out.send_if(pin.clicked(), ViewCommand::ToggleWatch(text.clone()));

    let can_plot = matches!(&watch.value, Ok(value) if value.as_ref().is_none_or(can_plot));
    if let Some(plotted) = plotted.filter(|_| can_plot && row.clicked() && !is_on_menu_button(&row))
    {
        cx.out.send(PlotCommand::Toggle(plotted));
    }
    if let (Some(expression), Ok(value)) = (&watch.expression, &watch.value) {
        let field = text.parse::<Path>().ok().filter(|it| it.to_string() == *text);
        menu.attach(cx, &row, || match field.filter(|_| expression.reads_state()) {
            Some(path) => MenuTarget::of_field(&path, value.as_ref()),
            None => MenuTarget::of_expression(expression.clone(), value.as_ref()),
        });
    }
    row.on_hover_ui(|ui| {
        tip(ui, watch);
        if can_plot {
            ui.weak("Click to plot it. The dots at its end find when it dropped or changed.");
        }
    });
}

fn look_of(watch: &Watch, palette: &Palette, has_ghost: bool, is_plotted: bool) -> RowLook {
    let (mut value, colour) = match &watch.value {
        Err(_) => ("error".into(), palette.bad),
        Ok(None) => (ABSENT.into(), palette.weak),
        Ok(Some(value)) if value.number().is_some_and(|it| !it.is_finite()) => {
            (summary(value), palette.bad)
        }
        Ok(Some(value)) => (
            summary(value),
            if watch.has_changed && !has_ghost { palette.cursor } else { palette.weak },
        ),
    };
    let mut ghost = <[String; 2]>::default();
    if let (Ok(own), Some(other)) = (&watch.value, &watch.in_ghost)
        && differs([own.as_ref(), other.as_ref()])
    {
        let sides = [own.as_ref(), other.as_ref()];
        [value, ghost[0]] = told_apart(sides);
        ghost[1] = in_short(sides);
    }
    RowLook {
        name: watch.text.clone(),
        depth: 0,
        is_open: None,
        values: vec![value],
        colour,
        ghost: has_ghost.then_some(ghost),
        has_changed: watch.has_changed,
        is_plotted,
    }
}

fn tip(ui: &mut Ui, watch: &Watch) {
    ui.monospace(&watch.text);
    match &watch.value {
        Ok(Some(Value::Group(_)) | None) => {}
        Ok(Some(value)) => _ = ui.monospace(shortened(&format!("= {value}"), 300)),
        Err(problem) => _ = ui.colored_label(Palette::of(ui).bad, problem),
    }
}
