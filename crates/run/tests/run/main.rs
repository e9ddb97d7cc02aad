//! The tests that need a game. The shared games are built on this crate, so these cannot be unit tests.

mod evaluate;
mod history;
mod recording;
mod sources;
