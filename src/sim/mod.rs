//! What a game implements to be hosted in the debugger: [`Game`], and the types that it names.

mod axis;
mod channel;
#[cfg(feature = "files")]
pub(crate) mod config;
#[cfg(feature = "files")]
pub(crate) mod expression;
mod game;
#[cfg(feature = "files")]
pub(crate) mod host;
#[doc(hidden)]
pub mod log;
#[cfg(feature = "files")]
pub(crate) mod panics;
mod restore;
pub(crate) mod scene;
#[cfg(feature = "files")]
pub(crate) mod spelling;
#[cfg(feature = "files")]
pub(crate) mod tree;

pub use axis::Axis;
pub use channel::{Channel, Flag, Role};
pub use game::{Game, Rejection};
pub use restore::Restore;
pub use scene::{Paint, Scene, blend};
