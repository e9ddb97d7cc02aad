//! Takes what real gamepads report away from the game, and gives it the pads of the step's words.

use std::mem;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::{
    InputSystems,
    gamepad::{
        GamepadAxis, GamepadButton, GamepadConnection, GamepadConnectionEvent,
        RawGamepadAxisChangedEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
        gamepad_connection_system,
    },
};

const SEATS: [&str; 4] = ["", "1:", "2:", "3:"];
const REACH: f32 = 32_000.0;
const BUTTONS: [(&str, GamepadButton); 15] = [
    ("PadSouth", GamepadButton::South),
    ("PadEast", GamepadButton::East),
    ("PadNorth", GamepadButton::North),
    ("PadWest", GamepadButton::West),
    ("PadUp", GamepadButton::DPadUp),
    ("PadDown", GamepadButton::DPadDown),
    ("PadLeft", GamepadButton::DPadLeft),
    ("PadRight", GamepadButton::DPadRight),
    ("PadLeftBumper", GamepadButton::LeftTrigger),
    ("PadRightBumper", GamepadButton::RightTrigger),
    ("PadSelect", GamepadButton::Select),
    ("PadStart", GamepadButton::Start),
    ("PadMode", GamepadButton::Mode),
    ("PadLeftThumb", GamepadButton::LeftThumb),
    ("PadRightThumb", GamepadButton::RightThumb),
];
const TRIGGERS: [(&str, GamepadButton); 2] = [
    ("PadLeftTrigger", GamepadButton::LeftTrigger2),
    ("PadRightTrigger", GamepadButton::RightTrigger2),
];
const STICKS: [(&str, GamepadAxis); 4] = [
    ("PadLeftX", GamepadAxis::LeftStickX),
    ("PadLeftY", GamepadAxis::LeftStickY),
    ("PadRightX", GamepadAxis::RightStickX),
    ("PadRightY", GamepadAxis::RightStickY),
];

#[derive(Resource, Default)]
struct Pads {
    /// In the order in which they were first used.
    real: Vec<Entity>,
    arrived: Vec<String>,
    /// A seat's pad connects with its first word.
    seated: [Option<Entity>; SEATS.len()],
    brought: Vec<RawGamepadEvent>,
}

pub fn plugin(app: &mut App) {
    let has_input = resource_exists::<Messages<RawGamepadEvent>>;
    let exchange =
        exchange.in_set(InputSystems).before(gamepad_connection_system).run_if(has_input);
    app.init_resource::<Pads>().add_systems(PreUpdate, exchange);
}

pub fn take_arrived(world: &mut World) -> Vec<String> {
    mem::take(&mut world.resource_mut::<Pads>().arrived)
}

pub fn bring(word: &str, world: &mut World) -> Option<()> {
    let (name, value) = match (word.strip_prefix(['+', '-']), word.split_once('=')) {
        (Some(name), _) => (name, f32::from(word.starts_with('+'))),
        (None, Some((name, level))) => (name, level.parse::<f32>().ok()? / REACH),
        (None, None) => return None,
    };
    let seat = SEATS.iter().rposition(|seat| name.starts_with(seat))?;
    let name = &name[SEATS[seat].len()..];
    let button = BUTTONS.iter().chain(&TRIGGERS).find(|it| it.0 == name).map(|it| it.1);
    let axis = STICKS.iter().find(|it| it.0 == name).map(|it| it.1);
    let event = match (button, axis) {
        (Some(button), _) => {
            RawGamepadButtonChangedEvent::new(seated(seat, world), button, value).into()
        }
        (_, axis) => {
            let axis = axis?;
            RawGamepadAxisChangedEvent::new(seated(seat, world), axis, value).into()
        }
    };
    world.resource_mut::<Pads>().brought.push(event);
    Some(())
}

fn seated(seat: usize, world: &mut World) -> Entity {
    world.resource::<Pads>().seated[seat].unwrap_or_else(|| {
        let (pad, name) = (world.spawn_empty().id(), format!("Pad {seat}"));
        let connection = GamepadConnection::Connected { name, vendor_id: None, product_id: None };
        let mut pads = world.resource_mut::<Pads>();
        pads.brought.push(GamepadConnectionEvent::new(pad, connection).into());
        *pads.seated[seat].insert(pad)
    })
}

fn exchange(
    mut pads: ResMut<Pads>,
    mut events: ResMut<Messages<RawGamepadEvent>>,
    mut connections: ResMut<Messages<GamepadConnectionEvent>>,
) {
    let is_seated = |pads: &Pads, pad| pads.seated.contains(&Some(pad));
    for event in events.drain() {
        let word = match event {
            RawGamepadEvent::Button(it) if !is_seated(&pads, it.gamepad) => pads.button_word(it),
            RawGamepadEvent::Axis(it) if !is_seated(&pads, it.gamepad) => {
                let stick = STICKS.iter().find(|stick| stick.1 == it.axis);
                stick.and_then(|(name, _)| pads.axis_word(it.gamepad, name, it.value))
            }
            _ => None,
        };
        pads.arrived.extend(word);
    }
    connections.clear();
    for event in pads.brought.drain(..) {
        if let RawGamepadEvent::Connection(it) = &event {
            connections.write(it.clone());
        }
        events.write(event);
    }
}

impl Pads {
    fn seat_of(&mut self, pad: Entity) -> Option<&'static str> {
        if !self.real.contains(&pad) {
            self.real.push(pad);
        }
        SEATS.get(self.real.iter().position(|&it| it == pad)?).copied()
    }

    fn axis_word(&mut self, pad: Entity, name: &str, value: f32) -> Option<String> {
        Some(format!("{}{name}={}", self.seat_of(pad)?, (value * REACH).round() as i32))
    }

    fn button_word(&mut self, event: RawGamepadButtonChangedEvent) -> Option<String> {
        if let Some((name, _)) = TRIGGERS.iter().find(|it| it.1 == event.button) {
            return self.axis_word(event.gamepad, name, event.value);
        }
        let (name, _) = BUTTONS.iter().find(|it| it.1 == event.button)?;
        let sign = if event.value >= 0.5 { '+' } else { '-' };
        Some(format!("{sign}{}{name}", self.seat_of(event.gamepad)?))
    }
}
