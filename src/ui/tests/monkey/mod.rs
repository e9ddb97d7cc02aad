//! Random commands, clicks, drags and keys must never bring the window down, or show a wrong state.
//! `TICKSCOPE_MONKEYS=40` lets that many loose in place of two. The commands come from the seed,
//! but which of them meet unfinished work depends on the machine.

mod commands;
mod dice;
mod gestures;

use std::collections::{BTreeSet, VecDeque};

use egui::Event;
use tempfile::{TempDir, tempdir};
use tickscope_fixtures::{fresh_platformer_hashes, fresh_racer_hashes};
use tickscope_format::entry::Entry;

use self::{commands::Chooser, dice::Dice};
use super::{
    comparing::{lap_file, race},
    window::Window,
};
use crate::{
    session::compare::CompareCommand,
    ui::{
        command::{Command, FileCommand, UnsavedAnswer},
        layout::Workspace,
    },
};

const FRAMES: usize = 500;
const COMMANDS_PER_FRAME: usize = 3;
const FRAMES_PER_CHECK: usize = 8;
const FRAMES_PER_PAIR: usize = 50;

struct Monkey {
    window: Window,
    dice: Dice,
    /// All that it may read or write.
    folder: TempDir,
    gesture: VecDeque<Event>,
    kinds_sent: BTreeSet<usize>,
    states_checked: usize,
    comparisons_drawn: usize,
}

impl Monkey {
    fn new(seed: u8) -> Self {
        let folder = tempdir().unwrap();
        for (seed, name) in [(1, "a.tick"), (2, "b.tick")] {
            std::fs::rename(race(&folder, seed).0, folder.path().join(name)).unwrap();
        }
        lap_file(&folder, "laps.csv", &[40.0, 50.0]);
        Self {
            window: Window::open_example("A rewind that loses an event"),
            dice: Dice::new(seed),
            folder,
            gesture: VecDeque::new(),
            kinds_sent: BTreeSet::new(),
            states_checked: 0,
            comparisons_drawn: 0,
        }
    }

    fn send_command(&mut self) {
        let (app, folder) = (self.window.app(), self.folder.path());
        let command = match (Chooser { dice: &mut self.dice, app, folder }).command() {
            // Left open, the question would keep the pointer from everything else.
            _ if app.file_jobs.question.is_some() => FileCommand::Unsaved(
                self.dice.pick(&[UnsavedAnswer::Discard, UnsavedAnswer::Cancel]),
            )
            .into(),
            // Each would leave only an empty run, or plays two long ones.
            Command::File(FileCommand::Restart) | Command::Compare(CompareCommand::Demonstrate)
                if !self.dice.one_in(4) =>
            {
                return;
            }
            command => command,
        };
        // Shown if the test fails.
        println!("{}", format!("{command:?}").chars().take(160).collect::<String>());
        self.kinds_sent.insert(commands::kind_of(&command));
        let ctx = self.window.harness.ctx.clone();
        self.window.harness.state_mut().apply(&ctx, command);
    }

    fn draw_frame(&mut self) {
        if self.gesture.is_empty() {
            self.gesture = gestures::random(&mut self.dice).into();
        }
        // A click inside one could write a file outside the folder.
        self.window.harness.state_mut().dialogs = Default::default();
        self.window.harness.input_mut().events.extend(self.gesture.pop_front());
        self.window.harness.step();
        let app = self.window.app();
        assert_eq!(app.session.mismatch(), None);
        self.comparisons_drawn +=
            usize::from(app.workspace == Workspace::Compare && app.compare.view().is_ok());
    }

    fn check_state(&mut self) {
        // A click in the last frame may have moved the cursor since the state was looked up.
        let session = &mut self.window.harness.state_mut().session;
        session.update(std::time::Duration::ZERO);
        let Some(moment) = session.state().pair() else { return };
        let (so_far, seed) = (session.cursor.branch_so_far(session.branch()), session.run.seed);
        // The oracle cannot edit a state.
        if so_far.log.iter().any(|entry| matches!(entry, Entry::State(_))) {
            return;
        }
        let fresh = match session.game().name.as_str() {
            "platformer" => fresh_platformer_hashes(&so_far, seed),
            "racer" => fresh_racer_hashes(&so_far, seed),
            _ => return,
        };
        assert_eq!(fresh.last(), moment.current.hash().ok().as_ref());
        self.states_checked += 1;
    }
}

fn let_loose(seed: u8) {
    println!("seed {seed}");
    let mut monkey = Monkey::new(seed);
    for frame in 0..FRAMES {
        (0..COMMANDS_PER_FRAME).for_each(|_| monkey.send_command());
        monkey.draw_frame();
        // On a slow machine, files would otherwise seldom be read before others are chosen.
        if frame % FRAMES_PER_PAIR == 0 {
            let pair = ["a.tick", "b.tick"].map(|name| monkey.folder.path().join(name));
            monkey.window.send(CompareCommand::OpenPair(pair));
            monkey.draw_frame();
        }
        if frame % FRAMES_PER_CHECK == 0 {
            monkey.check_state();
        }
    }
    let Monkey { kinds_sent, states_checked, comparisons_drawn, .. } = monkey;
    println!("checked {states_checked} states, and drew {comparisons_drawn} comparisons");
    assert_eq!(kinds_sent.len(), commands::KINDS);
    assert!(states_checked > 0 && comparisons_drawn > 0);
}

/// Two tests share the seeds, to use two cores.
fn let_half_loose(first: u8) {
    let count = std::env::var("TICKSCOPE_MONKEYS").map_or(2, |count| count.parse().unwrap());
    (first..count).step_by(2).for_each(let_loose);
}

#[test]
fn monkeys_with_even_seeds() {
    let_half_loose(0);
}

#[test]
fn monkeys_with_odd_seeds() {
    let_half_loose(1);
}
