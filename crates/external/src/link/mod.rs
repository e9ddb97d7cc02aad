//! The window's end of a link.

mod block_merger;
mod connection;
mod decoder;
mod handshake;
mod listener;
mod read_ahead;
mod stream_branch;
mod update;

pub use tickscope_record::link::address::{Address, LinkFolder};

pub use connection::{Arrival, Connection};
pub use decoder::read_updates;
pub use handshake::read_hello;
pub use listener::{Listener, ListenerEvent, parse_listen_address};
pub use stream_branch::StreamBranch;
pub use update::Update;
