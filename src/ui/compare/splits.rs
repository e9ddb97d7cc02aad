//! The time of each run in each sector, and the reason in the corner at the cursor.

use egui::{Label, Panel, ScrollArea, Ui};
use tickscope_format::words::counted;
use tickscope_laps::compare::{Corner, Driving, MainChannel, RunLabel, Splitting, wording};

use super::{float_scroll_bars, leader_colour, table};
use crate::{
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        command::{FileCommand, Purpose},
        command_table::CommandInfo,
        context::PanelContext,
        list::List,
        theme::Palette,
        widgets::{dropdown, weak_note},
    },
};

const ENDS: [f32; 3] = [0.57, 0.79, 1.0];
const SECTOR_COUNTS: [usize; 5] = [3, 5, 10, 20, 50];
/// The sentence about a corner gets this much room, so that the table does not jump.
const SENTENCE_HEIGHT: f32 = 34.0;

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let name = |splitting: &Splitting| match splitting {
        Splitting::Equal(count) => counted(*count, "sector"),
        Splitting::Corners => "Corners".into(),
        Splitting::Checkpoints => "Checkpoints".into(),
        Splitting::Marks(_) => "Marks".into(),
    };
    dropdown(ui, "Split by", name(&view.splitting), |ui| {
        let marks = &cx.compare.marks;
        let choices = ((!view.corners.is_empty()).then_some(Splitting::Corners).into_iter())
            .chain(view.has_checkpoints.then_some(Splitting::Checkpoints))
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
    /// The row that the list last scrolled to, and the list's height then.
    followed: (usize, f32),
}

impl SplitsPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
        if view.is_one_lap {
            weak_note(ui, "This file has one whole lap. Open another run to compare it with.");
            return cx.button(ui, "Open B…", FileCommand::Ask(Purpose::CompareAs(RunLabel::B)));
        }
        let here = view.distance_at(cx.compare.cursor);
        let current = view.sectors.partition_point(|it| it.to <= here).min(view.sectors.len() - 1);
        let corners = if view.splitting == Splitting::Corners { &view.corners[..] } else { &[] };
        if let Some(corner) = corners.get(current) {
            let panel = Panel::bottom("corner").frame(egui::Frame::NONE).resizable(false);
            panel.show(ui, |ui| show_corner(ui, view, corner));
        }
        let must_scroll =
            (view.sectors.len() + 2) as f32 * table::ROW_HEIGHT > ui.available_height();
        let now = (current, ui.available_height());
        if std::mem::replace(&mut self.followed, now) != now && must_scroll {
            self.list.follow(current);
        }
        self.show_table(ui, cx, view, corners, current);
    }

    fn show_table(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        view: &ComparisonView,
        corners: &[Corner],
        current: usize,
    ) {
        let (ComparisonView { comparison, sectors, .. }, palette) = (view, Palette::of(ui));
        ui.spacing_mut().item_spacing.y = 0.0;
        float_scroll_bars(ui);
        let heading = match comparison.unit() {
            _ if !corners.is_empty() => "Corner".into(),
            "" => "Sector".into(),
            unit => format!("Sector, {unit}"),
        };
        table::headings(ui, &[&heading, "A", "B", "B − A"], &ENDS);

        let common = &comparison.common;
        let decimals =
            wording::decimals_for((common.end() - common.start()) / sectors.len() as f64);
        let width = wording::grouped(*common.end(), decimals).len();
        let cells = |title: String, a_s: f64, b_s: f64| {
            [
                (title, palette.text),
                (format!("{a_s:.3}"), palette.text),
                (format!("{b_s:.3}"), palette.text),
                (wording::signed(b_s - a_s), leader_colour(palette, b_s - a_s)),
            ]
        };
        let total_s = sectors.iter().fold([0.0; 2], |[a, b], it| [a + it.a_s, b + it.b_s]);

        let area = ScrollArea::vertical().max_height(ui.available_height() - table::ROW_HEIGHT);
        let area = area.auto_shrink([false, true]).min_scrolled_height(0.0);
        self.list.show(ui, area, table::ROW_HEIGHT, sectors.len(), |ui, index, row| {
            let sector = &sectors[index];
            let [from, to] = [sector.from, sector.to].map(|end| wording::grouped(end, decimals));
            let corner = corners.get(index);
            let title =
                corner.map_or_else(|| format!("{from:>width$} – {to:>width$}"), Corner::name);
            table::fill(ui, &row, &cells(title, sector.a_s, sector.b_s), &ENDS, index == current);
            let hint = corner.map_or("Click to measure this sector".into(), Corner::sentence);
            if row.on_hover_text(hint).clicked() {
                cx.out.send(CompareCommand::Seek(view.x_of(sector.from)));
                cx.out.send(CompareCommand::SeekSecond(view.x_of(sector.to)));
            }
        });
        let total = table::row(ui, &cells("Total".into(), total_s[0], total_s[1]), &ENDS).rect;
        ui.painter().hline(total.x_range(), total.top(), (1.0, palette.rule));
    }
}

fn show_corner(ui: &mut Ui, view: &ComparisonView, corner: &Corner) {
    let (comparison, palette) = (&view.comparison, Palette::of(ui));
    ui.add_space(4.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.scope(|ui| {
        ui.set_min_height(SENTENCE_HEIGHT);
        ui.add(Label::new(corner.sentence()).wrap());
    });
    let mut row = |title: &str, unit: &str, decimals: usize, read: fn(&Driving) -> Option<f64>| {
        if view.corners.iter().flat_map(|it| &it.driving).all(|it| read(it).is_none()) {
            return;
        }
        let [a, b] = corner.driving.each_ref().map(read);
        let text =
            |value: Option<f64>| value.map_or("–".into(), |it| wording::grouped(it, decimals));
        let change = a.zip(b).map(|(a, b)| wording::difference(a, b, decimals));
        let sign = if change > Some(0.0) { "+" } else { "" };
        let title = if unit.is_empty() { title.to_owned() } else { format!("{title}, {unit}") };
        let cells = [
            (title, palette.weak),
            (text(a), palette.run_a),
            (text(b), palette.run_b),
            (format!("{sign}{}", text(change)), palette.text),
        ];
        table::row(ui, &cells, &ENDS);
    };
    let decimals = corner.decimals;
    let has_brake = comparison.main_channel(MainChannel::Brake).is_some();
    row(if has_brake { "Brakes at" } else { "Slows at" }, comparison.unit(), decimals, |it| {
        it.braking
    });
    row("Lowest", comparison.speed_unit(), Corner::SPEED_DECIMALS, Driving::lowest_speed);
    row("Throttle at", comparison.unit(), decimals, |it| it.throttle);
}
