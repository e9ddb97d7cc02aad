//! Random clicks, drags and keys must never bring the window down, or show a wrong state.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};

use super::window::Window;
use crate::{
    fixtures::fresh_platformer_hashes,
    ui::{command::Command, session::Tuning, verbs::VERBS},
};

const MOVES: usize = 700;

struct Monkey {
    window: Window,
    random: TestRng,
}

impl Monkey {
    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    /// Anywhere under the toolbar, whose menus could write files.
    fn somewhere(&mut self) -> egui::Pos2 {
        pos2(self.below(1440) as f32, 40.0 + self.below(820) as f32)
    }

    fn events(&mut self) -> Vec<Event> {
        let (from, to) = (self.somewhere(), self.somewhere());
        let modifiers = if self.below(4) == 0 { Modifiers::SHIFT } else { Modifiers::NONE };
        let which =
            if self.below(8) == 0 { PointerButton::Secondary } else { PointerButton::Primary };
        let button = |pos, pressed| Event::PointerButton { pos, button: which, pressed, modifiers };
        let key = [Key::ArrowLeft, Key::ArrowRight, Key::Space, Key::X, Key::Escape, Key::Tab]
            [self.below(6)];
        let start = [Event::ModifiersChanged(modifiers), Event::PointerMoved(from)];
        let rest = match self.below(8) {
            0..=2 => vec![button(from, true), button(from, false)],
            3 | 4 => vec![button(from, true), Event::PointerMoved(to), button(to, false)],
            5 => {
                let delta = vec2(0.0, self.below(1200) as f32 - 600.0);
                let (unit, phase, source) =
                    (MouseWheelUnit::Point, TouchPhase::Move, egui::MouseWheelSource::Unknown);
                vec![Event::MouseWheel { unit, delta, phase, source, modifiers }]
            }
            _ => vec![Event::Key {
                key,
                physical_key: None,
                pressed: self.below(2) == 0 && key != Key::Tab,
                repeat: false,
                modifiers,
            }],
        };
        start.into_iter().chain(rest).collect()
    }

    fn act(&mut self) {
        let verb = &VERBS[self.below(VERBS.len())];
        if self.below(2) == 0
            && !matches!(verb.command, Command::Filing(_) | Command::Tuning(Tuning::Save))
        {
            let ctx = self.window.harness.ctx.clone();
            self.window.harness.state_mut().apply(&ctx, verb.command.clone());
            return self.window.harness.step();
        }
        for event in self.events() {
            self.window.harness.input_mut().events.push(event);
            self.window.harness.step();
            // A click inside one could write a file.
            self.window.harness.state_mut().dialogs = Default::default();
        }
    }
}

fn let_loose(seed: u8) {
    let mut monkey = Monkey {
        window: Window::open(&[]),
        random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
    };
    let mut states_checked = 0;
    for count in 0..MOVES {
        monkey.act();
        monkey.window.harness.step();
        let session = monkey.window.session();
        assert_eq!(session.mismatch, None);
        if let Some(moment) = session
            .sight
            .moment()
            .filter(|_| count % 20 == 0 && session.game().name == "platformer")
        {
            let fresh = fresh_platformer_hashes(
                &session.cursor.branch_so_far(session.branch()),
                session.run.seed,
            );
            assert_eq!(fresh.last(), moment.current.hash().ok().as_ref(), "after move {count}");
            states_checked += 1;
        }
    }
    assert!(states_checked > 0);
}

#[test]
fn first_monkey() {
    let_loose(1);
}

#[test]
fn second_monkey() {
    let_loose(2);
}
