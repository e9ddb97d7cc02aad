//! What the engine steps.

use crate::tick_input::TickInput;

/// A game's state, advanced one fixed step at a time.
pub trait TickSim {
    /// What a step tells the world outside: a sound to play, a score to show.
    type Event;

    /// Runs one step. The result must depend on nothing but `self` and `input`.
    fn step(&mut self, input: &TickInput) -> Vec<Self::Event>;
}
