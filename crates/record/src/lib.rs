//! All that a game compiles to be debugged: [`Capture`], [`Recorder`] and the game's end of the link.
//!
//! The game's thread only copies, and one kind of background thread encodes and writes. It knows
//! nothing of branches or of the window, and it compiles for the web.

mod background;
mod capture;
pub mod encoding;
pub mod link;
mod recorder;
mod trace;

pub use self::{capture::Capture, recorder::Recorder, trace::save_trace};
