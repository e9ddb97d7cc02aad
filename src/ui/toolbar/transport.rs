//! The buttons that play and step, and the menus of speed and frame rate.

use egui::{
    Popup, RichText, Ui,
    containers::menu::{MenuConfig, SubMenuButton},
};
use tickscope_analysis::search::Direction::{Back, Forward};
use tickscope_run::{host::Host, schedule::Schedule};

use crate::{
    session::{SPEEDS, TransportCommand},
    ui::{
        command::{FileCommand, Overlay, Purpose, ViewCommand},
        command_table::CommandInfo,
        context::PanelContext,
        focus,
        theme::Palette,
        widgets::{Icon, IconButton, dropdown, shortened, text_field, was_entered},
    },
};

const SCHEDULES: [&str; 9] =
    ["20", "30", "59.94", "60", "120", "144", "240", "60,noise=0.2ms", "120,stall=95ms/2s"];

/// With a longer label, the toolbar would not fit a window 1280 points wide.
const LONGEST_LABEL: usize = 24;

pub fn transport(ui: &mut Ui, cx: &mut PanelContext<'_>, hosts: &[Host]) {
    let session = cx.session;
    dropdown(ui, "Game", shortened(&session.game().name, LONGEST_LABEL), |ui| {
        for (index, host) in hosts.iter().enumerate() {
            let button = ui.button(&host.info.name).on_hover_text("Starts a new run");
            cx.out.send_if(button.clicked(), FileCommand::NewRun(index));
        }
        ui.separator();
        cx.menu_item(ui, CommandInfo::of(ViewCommand::Overlay(Some(Overlay::OpenGame))));
    });
    ui.add_space(8.0);

    buttons(ui, cx);
    ui.add_space(8.0);

    if session.is_game_paused() {
        cx.button(ui, "Resume", TransportCommand::ToggleGamePause);
        ui.add_space(8.0);
    }
    dropdown(ui, "Speed", speed_label(session.transport.speed), |ui| {
        for speed in SPEEDS.rev() {
            let choice = ui.selectable_label(speed == session.transport.speed, speed_label(speed));
            cx.out.send_if(choice.clicked(), TransportCommand::Speed(speed));
        }
    })
    .on_hover_text("Speed of play");
    if session.context.link.status().is_none() && !session.context.is_external() {
        frame_rate(ui, cx);
    }
}

fn buttons(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    use TransportCommand::{Frame, PlayFromHere, Step, ToEnd, ToStart, TogglePlay};
    let (session, palette) = (cx.session, Palette::of(ui));
    let (left, right, bar) = (Icon::Back, Icon::Forward, Icon::Bar);
    let (play_icon, play_name) =
        if session.transport.is_moving() { (Icon::Pause, "Pause") } else { (right, "Play") };
    let row: [(TransportCommand, &[Icon]); 7] = [
        (ToStart, &[bar, left, left]),
        (Frame(Back), &[left, left]),
        (Step(Back), &[left, bar]),
        (TogglePlay, &[play_icon]),
        (Step(Forward), &[bar, right]),
        (Frame(Forward), &[right, right]),
        (ToEnd, &[right, right, bar]),
    ];
    for (command, icons) in row {
        // Each frame of an external game is one step.
        if matches!(command, Frame(_)) && session.game().is_external() {
            continue;
        }
        let (is_play, info) = (command == TogglePlay, CommandInfo::of(command));
        let (name, colour, min_width) = if is_play {
            (play_name, palette.accent, 48.0)
        } else {
            (info.label, palette.text, 32.0)
        };
        cx.bind(IconButton { icons, text: "", name, colour, min_width }.show(ui), info);
    }
    ui.add_space(8.0);
    let info = CommandInfo::of(PlayFromHere);
    let (icons, text, name) = (&[Icon::Dot], info.label, "Play live from here");
    let button = IconButton { icons, text, name, colour: palette.bad, min_width: 0.0 };
    let can_play = cx.why_not(&info.command).is_none() && !session.transport.is_live();
    cx.bind(ui.add_enabled(can_play, |ui: &mut Ui| button.show(ui)), info);
}

fn speed_label(speed: i8) -> String {
    let factor = 1 << speed.unsigned_abs();
    if speed < 0 { format!("1/{factor}×") } else { format!("{factor}×") }
}

fn frame_rate(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let current = &cx.session.transport.schedule;
    let label = |schedule: &Option<Schedule>| {
        schedule.as_ref().map_or("Screen's frame rate".into(), Schedule::label)
    };
    let shown = match current {
        Some(Schedule::Captured(_)) => "Capture".into(),
        _ if label(current).len() > LONGEST_LABEL => "Other rate".into(),
        _ => label(current),
    };
    dropdown(ui, "Frame rate", shown, |ui| {
        let captures = cx.session.pacing.schedules.iter().filter(|it| it.capture().is_some());
        let rates = [None].into_iter().chain(SCHEDULES.map(|text| text.parse().ok()));
        for choice in rates.chain(captures.cloned().map(Some)) {
            let is_chosen = ui.selectable_label(choice == *current, label(&choice)).clicked();
            cx.out.send_if(is_chosen, TransportCommand::Simulate(choice));
        }
        let capture = ui.button("From a capture…").on_hover_text("The frame times of a real game");
        cx.out.send_if(capture.clicked(), FileCommand::Ask(Purpose::LiveCapture));
        let stay_open =
            MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        SubMenuButton::new("Other").config(stay_open).ui(ui, |ui| other_rate(ui, cx));
    })
    .on_hover_text("The frame rate that new frames simulate");
}

fn other_rate(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let id = egui::Id::unique("other frame rate");
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    ui.set_width(240.0);
    let field = text_field(ui, &mut text, "Frame schedule", "47, or 60,stall=200ms/5s");
    if was_entered(&field) {
        Popup::close_all(ui.ctx());
    } else if !field.has_focus() {
        focus::open_field(ui.ctx(), field.id);
    }
    match text.parse::<Schedule>() {
        Ok(schedule) => cx.out.send_if(field.changed(), TransportCommand::Simulate(Some(schedule))),
        Err(_) if text.is_empty() => {}
        Err(error) => _ = ui.label(RichText::new(error.to_string()).color(Palette::of(ui).bad)),
    }
    ui.data_mut(|data| data.insert_temp(id, text));
}
