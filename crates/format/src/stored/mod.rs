//! Each step's tree and scene, kept exactly, so that they can be read without the game.
//!
//! A block holds up to 128 steps. It has one outline of every field that occurs in them, and a
//! column of numbers for each field. `docs/recording-format.md` describes the bytes.

mod block;
mod builder;
mod column;
mod decoded;
mod list;
mod pager;
mod scene;
#[cfg(test)]
mod tests;
mod timers;
mod types;

pub use block::{SceneDetail, StateBlock};
pub use builder::{BlockBuilder, MAX_ROWS};
pub use decoded::DecodedBlock;
pub use list::{StateSpan, StoredStates};
pub use pager::BlockPager;
pub use timers::visit_timers;
