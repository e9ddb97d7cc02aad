//! Each step's tree and scene, kept exactly, so that they can be read without the game.
//!
//! A block holds up to 128 steps. It has one outline of every field that occurs in them, and a
//! column of numbers for each field. `docs/reference/recording-format.md` describes the bytes.

mod base;
mod block;
mod builder;
mod bytes;
pub mod column;
mod flat;
mod list;
mod scene;
mod timers;
pub mod types;

pub use base::Base;
pub use block::{SceneDetail, StateBlock};
pub use builder::{BlockBuilder, MAX_ROWS, SCENE, STATE};
pub use bytes::StoredBytes;
pub use flat::FlatState;
pub use list::{StateSpan, StoredStates};
pub use scene::{NAMED_PAINTS, RGB};
pub use timers::visit_timers;
