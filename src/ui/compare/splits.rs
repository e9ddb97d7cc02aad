//! Who won, and the time of each run in each sector.

use egui::{Label, RichText, ScrollArea, Ui};

use super::{float_scroll_bars, leader_colour, table};
use crate::{
    analysis::compare::{Splitting, Summary, wording},
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        command_table::CommandInfo,
        context::PanelContext,
        list::List,
        theme::{self, Palette},
        widgets::{card, dropdown, strong},
    },
    words::counted,
};

const ENDS: [f32; 3] = [0.57, 0.79, 1.0];
const SECTOR_COUNTS: [usize; 5] = [3, 5, 10, 20, 50];

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let name = |splitting: &Splitting| match splitting {
        Splitting::Equal(count) => counted(*count, "sector"),
        Splitting::Checkpoints => "Checkpoints".into(),
        Splitting::Marks(_) => "Marks".into(),
        Splitting::Corners => "Corners".into(),
    };
    dropdown(ui, "Split by", name(&view.splitting), |ui| {
        let marks = &cx.compare.marks;
        let choices = (view.has_checkpoints.then_some(Splitting::Checkpoints).into_iter())
            .chain(SECTOR_COUNTS.map(Splitting::Equal))
            .chain((!marks.is_empty()).then(|| Splitting::Marks(marks.clone())));
        for choice in choices {
            let is_picked = ui.selectable_label(choice == view.splitting, name(&choice)).clicked();
            cx.out.send_if(is_picked, CompareCommand::Split(choice));
        }
        ui.separator();
        cx.menu_item(ui, CommandInfo::of(CompareCommand::ToggleMark));
        cx.menu_item(ui, CommandInfo::of(CompareCommand::ClearMarks));
    });
}

#[derive(Default)]
pub struct SplitsPanel {
    list: List,
}

impl SplitsPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
        let (ComparisonView { comparison, sectors, .. }, palette) = (view, Palette::of(ui));
        show_summary(ui, &view.summary);
        ui.spacing_mut().item_spacing.y = 0.0;
        float_scroll_bars(ui);
        let heading = match comparison.unit() {
            "" => "Sector".into(),
            unit => format!("Sector, {unit}"),
        };
        table::headings(ui, &[&heading, "A", "B", "B − A"], &ENDS);

        let common = &comparison.common;
        let decimals =
            wording::decimals_for((common.end() - common.start()) / sectors.len() as f64);
        let width = wording::grouped(*common.end(), decimals).len();
        let here = view.distance_at(cx.compare.cursor);
        let cells = |title: String, a_s: f64, b_s: f64| {
            [
                (title, palette.text),
                (format!("{a_s:.3}"), palette.text),
                (format!("{b_s:.3}"), palette.text),
                (wording::signed(b_s - a_s), leader_colour(palette, b_s - a_s)),
            ]
        };
        let rows = ScrollArea::vertical().max_height(ui.available_height() - table::ROW_HEIGHT);
        let rows = rows.auto_shrink([false, true]);
        self.list.show(ui, rows, table::ROW_HEIGHT, sectors.len(), |ui, index, row| {
            let sector = &sectors[index];
            let [from, to] = [sector.from, sector.to].map(|end| wording::grouped(end, decimals));
            let cells = cells(format!("{from:>width$} – {to:>width$}"), sector.a_s, sector.b_s);
            table::fill(ui, &row, &cells, &ENDS, (sector.from..sector.to).contains(&here));
            if row.on_hover_text("Click to measure this sector").clicked() {
                cx.out.send(CompareCommand::Seek(view.x_of(sector.from)));
                cx.out.send(CompareCommand::SeekSecond(view.x_of(sector.to)));
            }
        });
        let (a_s, b_s) = sectors.iter().fold((0.0, 0.0), |(a, b), it| (a + it.a_s, b + it.b_s));
        let total = table::row(ui, &cells("Total".into(), a_s, b_s), &ENDS).rect;
        ui.painter().hline(total.x_range(), total.top(), (1.0, palette.rule));
    }
}

fn show_summary(ui: &mut Ui, Summary { winner, headline, highlights, details }: &Summary) {
    let palette = Palette::of(ui);
    let colour = winner.map_or(palette.text, |winner| palette.runner(winner));
    card(ui, palette.raised, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.add(Label::new(strong(headline).color(colour)).wrap());
        for detail in highlights.iter().chain(details) {
            ui.add(Label::new(RichText::new(detail).font(theme::small())).wrap());
        }
    });
}
