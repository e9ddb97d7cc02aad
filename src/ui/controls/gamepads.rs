//! Gamepads, read on a thread so that they wake a paused window.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use gilrs::{Axis, Button, EventType, GamepadId, Gilrs};
use tickscope_engine::MAX_SEATS;
use tickscope_run::job::Wake;

use super::source::{InputBinding, PadPart};

const BUTTONS: [(Button, PadPart); 14] = [
    (Button::South, PadPart::South),
    (Button::East, PadPart::East),
    (Button::North, PadPart::North),
    (Button::West, PadPart::West),
    (Button::DPadUp, PadPart::Up),
    (Button::DPadDown, PadPart::Down),
    (Button::DPadLeft, PadPart::Left),
    (Button::DPadRight, PadPart::Right),
    (Button::LeftTrigger, PadPart::LeftBumper),
    (Button::RightTrigger, PadPart::RightBumper),
    (Button::LeftTrigger2, PadPart::LeftTrigger),
    (Button::RightTrigger2, PadPart::RightTrigger),
    (Button::Select, PadPart::Select),
    (Button::Start, PadPart::Start),
];

const STICKS: [(Axis, PadPart); 4] = [
    (Axis::LeftStickX, PadPart::LeftX),
    (Axis::LeftStickY, PadPart::LeftY),
    (Axis::RightStickX, PadPart::RightX),
    (Axis::RightStickY, PadPart::RightY),
];

/// A seat, a part of its pad, and how far that is pushed.
type Message = Result<(u8, InputBinding, f32), String>;

pub struct Gamepads(Receiver<Message>);

impl Gamepads {
    pub fn listen(wake: Wake) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || match Gilrs::new() {
            Ok(pads) => forward(pads, &sender, &wake),
            Err(error) => _ = sender.send(Err(format!("Gamepads cannot be read: {error}"))),
        });
        Self(receiver)
    }

    pub fn poll(&self) -> Vec<Message> {
        self.0.try_iter().collect()
    }
}

/// A pad takes the first free seat when it is first used, and frees it when it is unplugged.
fn forward(mut pads: Gilrs, sender: &Sender<Message>, wake: &Wake) {
    let mut seats: [Option<GamepadId>; MAX_SEATS] = [None; MAX_SEATS];
    loop {
        let Some(event) = pads.next_event_blocking(None) else { continue };
        let changes: Vec<(PadPart, f32)> = match event.event {
            EventType::ButtonChanged(button, value, _) => part_change(&BUTTONS, &button, value),
            EventType::AxisChanged(axis, value, _) => part_change(&STICKS, &axis, value),
            EventType::Disconnected => {
                let parts =
                    BUTTONS.map(|(_, part)| part).into_iter().chain(STICKS.map(|(_, part)| part));
                parts.map(|part| (part, 0.0)).collect()
            }
            _ => continue,
        };
        let seat_of = |pad| seats.iter().position(|&seated| seated == pad);
        let Some(seat) = seat_of(Some(event.id)).or(seat_of(None)) else { continue };
        seats[seat] = Some(event.id).filter(|_| event.event != EventType::Disconnected);
        for (part, value) in changes {
            if sender.send(Ok((seat as u8, InputBinding::Pad(part), value))).is_err() {
                return;
            }
        }
        wake();
    }
}

fn part_change<T: PartialEq>(table: &[(T, PadPart)], which: &T, value: f32) -> Vec<(PadPart, f32)> {
    table.iter().filter(|(listed, _)| listed == which).map(|&(_, part)| (part, value)).collect()
}
