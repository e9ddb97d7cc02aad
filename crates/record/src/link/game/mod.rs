//! The game's end of a link.

mod client;
mod options;
mod request;
mod sending;
mod step_sender;

pub use client::Client;
pub use options::Link;
pub use request::{NewConfig, Request, StateToLoad};
pub use sending::{ConnectionId, Sending};
pub use step_sender::StepSender;
