//! What a game implements to be hosted in the debugger: [`Game`], and the types that it names.

mod axis;
#[cfg_attr(not(feature = "record"), expect(dead_code))]
mod channel;
#[cfg(feature = "record")]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub(crate) mod config;
#[cfg(feature = "files")]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub(crate) mod expression;
mod game;
#[cfg(feature = "record")]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub(crate) mod host;
#[doc(hidden)]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod log;
#[cfg(feature = "record")]
pub(crate) mod panics;
mod restore;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub(crate) mod scene;
#[cfg(feature = "record")]
#[cfg_attr(not(feature = "files"), expect(dead_code))]
pub(crate) mod spelling;
#[cfg(feature = "record")]
#[cfg_attr(not(feature = "files"), expect(dead_code))]
pub(crate) mod tree;

pub use axis::Axis;
pub use channel::{Channel, Flag, Role};
pub use game::{Game, Rejection};
pub use restore::Restore;
pub use scene::{Paint, Scene, blend};
