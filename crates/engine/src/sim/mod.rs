//! What a game implements to be hosted in the debugger: [`Game`], and the types that it names.

#[doc(hidden)]
pub mod axis;
mod channel;
mod game;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod scene;

pub use axis::Axis;
pub use channel::{Channel, Flag, Role};
pub use game::{Game, Rejection, Restore};
pub use scene::{Paint, Scene, blend};
