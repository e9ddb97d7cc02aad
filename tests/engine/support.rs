//! Small sims, and a notation for frames and steps.
//!
//! A frame is written `2: +A -B {A}`: two steps, a press of A, a release of B, and A held at the
//! end. A step is written `-B +A {A}`, or `.` if it saw nothing.

use std::num::NonZeroU32;

use tickscope::engine::{ActionSet, FrameInput, TickDriver, TickInput, TickSim};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    A,
    B,
    C,
}

impl ActionSet for Action {
    const ALL: &'static [Self] = &[Self::A, Self::B, Self::C];

    fn name(self) -> &'static str {
        ["A", "B", "C"][self as usize]
    }
}

pub fn nonzero(number: u32) -> NonZeroU32 {
    NonZeroU32::new(number).unwrap()
}

/// Keeps the input of every step, and sends each press back as an event.
#[derive(Clone, Debug, Default)]
pub struct Echo {
    pub seen: Vec<TickInput>,
}

impl TickSim for Echo {
    type Event = Action;

    fn step(&mut self, input: &TickInput) -> Vec<Action> {
        self.seen.push(input.clone());
        input.presses().collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct TestDriver {
    pub driver: TickDriver<Action>,
    pub sim: Echo,
}

impl TestDriver {
    pub fn update(&mut self, frame: &FrameInput<Action>) -> Vec<(u64, Action)> {
        self.driver.update(&mut self.sim, frame)
    }

    /// Plays frames, or the word `clear`, with `|` between them. Returns the delivered events.
    pub fn play(&mut self, script: &str) -> Vec<(u64, Action)> {
        let mut events = Vec::new();
        for part in script.split('|').map(str::trim) {
            match part {
                "clear" => self.driver.clear(),
                _ => events.extend(self.update(&frame(part))),
            }
        }
        events
    }

    /// What the steps saw, with `|` between them.
    pub fn seen(&self) -> String {
        self.sim.seen.iter().map(describe).collect::<Vec<_>>().join(" | ")
    }
}

pub fn frame(text: &str) -> FrameInput<Action> {
    let action = |name| *Action::ALL.iter().find(|action| action.name() == name).expect(name);
    let (ticks, rest) = text.split_once(':').expect(text);
    let (edges, held) = rest.trim_end_matches('}').split_once('{').unwrap_or((rest, ""));
    let held: Vec<_> = held.split_whitespace().map(action).collect();

    let frame = FrameInput::new(ticks.parse().expect(ticks)).with_held(&held);
    edges.split_whitespace().fold(frame, |frame, word| match word.split_at(1) {
        ("+", name) => frame.with_press(action(name)),
        ("-", name) => frame.with_release(action(name)),
        _ if word == "resumed" => frame.with_resumed(true),
        _ => panic!("{word} is no edge"),
    })
}

fn describe(input: &TickInput) -> String {
    let names = |has: fn(&TickInput, Action) -> bool| {
        Action::ALL.iter().filter(move |&&action| has(input, action)).map(|action| action.name())
    };
    let releases = names(TickInput::released).map(|name| format!("-{name}"));
    let presses = names(TickInput::pressed).map(|name| format!("+{name}"));
    let held: Vec<_> = names(TickInput::held).collect();
    let held = (!held.is_empty()).then(|| format!("{{{}}}", held.join(" ")));
    let words: Vec<_> = releases.chain(presses).chain(held).collect();
    if words.is_empty() { ".".to_owned() } else { words.join(" ") }
}
