//! The buttons that play and step, and the menus of speed and frame rate.

use egui::{
    RichText, Ui,
    containers::menu::{MenuConfig, SubMenuButton},
};

use crate::{
    analysis::search::Direction::{Back, Forward},
    history::{log::RewindKind, schedule::Schedule},
    sim::host::Host,
    ui::{
        clock_menu,
        command::{Filing, Purpose},
        desk::Desk,
        session::{SPEEDS, Transport},
        theme::Palette,
        verbs::Verb,
        widgets::{Icon, IconButton, dropdown, text_field},
    },
};

const SCHEDULES: [&str; 9] =
    ["20", "30", "59.94", "60", "120", "144", "240", "60,jitter=4ms", "120,stall=95ms/2s"];

/// Any longer, and the toolbar would not fit a window of 1280 points.
const LONGEST_RATE_LABEL: usize = 15;

pub fn transport(ui: &mut Ui, desk: &mut Desk<'_>, hosts: &[Host]) {
    let (session, palette) = (desk.session, Palette::of(ui));
    dropdown(ui, "Game", &session.game().name, |ui| {
        for (index, host) in hosts.iter().enumerate() {
            let button = ui.button(&host.info.name).on_hover_text("Starts a new run");
            desk.out.send_if(button.clicked(), Filing::NewRun(index));
        }
    });
    ui.add_space(8.0);

    let (icon, text) =
        if session.is_moving() { (Icon::Pause, "Pause") } else { (Icon::Forward, "Play") };
    for (command, icon, text, icon_first) in [
        (Transport::Frame(Back), Icon::Back, "Frame", true),
        (Transport::Step(Back), Icon::Back, "Step", true),
        (Transport::TogglePlay, icon, text, true),
        (Transport::Step(Forward), Icon::Forward, "Step", false),
        (Transport::Frame(Forward), Icon::Forward, "Frame", false),
    ] {
        let is_play = command == Transport::TogglePlay;
        let verb = Verb::of(command);
        let (name, colour, min_width) =
            if is_play { (text, palette.accent, 70.0) } else { (verb.label, palette.text, 0.0) };
        desk.bind(IconButton { icon, text, name, icon_first, colour, min_width }.show(ui), verb);
    }
    ui.add_space(8.0);

    desk.button(ui, "Rewind here", Transport::Rewind(RewindKind::HoldEvents));
    desk.button(ui, if session.is_covered() { "Resume" } else { "Cover" }, Transport::ToggleCover);
    ui.add_space(8.0);

    dropdown(ui, "Speed", speed_label(session.deck.speed), |ui| {
        for speed in SPEEDS.rev() {
            let choice = ui.selectable_label(speed == session.deck.speed, speed_label(speed));
            desk.out.send_if(choice.clicked(), Transport::Speed(speed));
        }
    })
    .on_hover_text("Speed of play");
    frame_rate(ui, desk);
    clock_menu::in_toolbar(ui, desk);
}

fn speed_label(speed: i8) -> String {
    let factor = 1 << speed.unsigned_abs();
    if speed < 0 { format!("1/{factor}×") } else { format!("{factor}×") }
}

fn frame_rate(ui: &mut Ui, desk: &mut Desk<'_>) {
    let current = &desk.session.deck.schedule;
    let label = |schedule: &Option<Schedule>| {
        schedule.as_ref().map_or("This display".into(), Schedule::label)
    };
    let shown = match current {
        Some(Schedule::Captured(_)) => "Capture".into(),
        _ if label(current).len() > LONGEST_RATE_LABEL => "Other rate".into(),
        _ => label(current),
    };
    dropdown(ui, "Frame rate", shown, |ui| {
        let captures = desk.session.pacer.schedules.iter().filter(|it| it.capture().is_some());
        let rates = [None].into_iter().chain(SCHEDULES.map(|text| text.parse().ok()));
        for choice in rates.chain(captures.cloned().map(Some)) {
            let is_chosen = ui.selectable_label(choice == *current, label(&choice)).clicked();
            desk.out.send_if(is_chosen, Transport::Simulate(choice));
        }
        let capture = ui.button("From a capture…").on_hover_text("The frame times of a real game");
        desk.out.send_if(capture.clicked(), Filing::Ask(Purpose::LiveCapture));
        let stay_open =
            MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        SubMenuButton::new("Other").config(stay_open).ui(ui, |ui| other_rate(ui, desk));
    })
    .on_hover_text("The frame rate that new frames simulate");
}

fn other_rate(ui: &mut Ui, desk: &mut Desk<'_>) {
    let id = egui::Id::unique("other frame rate");
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    ui.set_width(240.0);
    let field = text_field(ui, &mut text, "Frame schedule", "47, or 60,stall=200ms/5s");
    match text.parse::<Schedule>() {
        Ok(schedule) => desk.out.send_if(field.changed(), Transport::Simulate(Some(schedule))),
        Err(_) if text.is_empty() => {}
        Err(error) => _ = ui.label(RichText::new(error.to_string()).color(Palette::of(ui).bad)),
    }
    ui.data_mut(|data| data.insert_temp(id, text));
}
