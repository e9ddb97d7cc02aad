//! The link between a game and the window: where they meet, what they say, and the game's end.

pub mod address;
pub mod game;
#[cfg(any(windows, test))]
mod loopback;
pub mod outbox;
pub mod protocol;
pub mod socket;

pub use game::{Link, NewConfig, Request, StateToLoad};
