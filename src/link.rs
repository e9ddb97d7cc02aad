//! Lets the window pause, step and rewind a game that runs in its own process.
//!
//! Give a [`Link`] to a [`Capture`](crate::Capture) or a [`Recorder`](crate::Recorder), and ask it
//! for [`Request`]s once a frame. `docs/how-to/link.md` has the rest.
//!
//! ```no_run
//! use tickscope::{Capture, link::{Link, Request}};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Ball { x: f32 }
//!
//! let mut ball = Ball { x: 0.0 };
//! let mut capture = Capture::linked("ball", 60, Link::new().loads_states());
//! capture.step(&ball);
//! loop {
//!     for request in capture.requests() {
//!         match request {
//!             Request::Run { .. } | Request::Step => {
//!                 ball.x += 0.1;
//!                 capture.step(&ball);
//!             }
//!             Request::Load(state) => ball = state.read().unwrap_or(ball),
//!             _ => {}
//!         }
//!     }
//!     // Draw the ball, and wait for the next frame.
//! }
//! ```

pub use tickscope_record::link::{Link, NewConfig, Request, StateToLoad};
