//! Where a writer thread puts its messages for one connection.

use std::{
    io,
    sync::{Arc, Weak},
};

use crate::link::{
    outbox::Outbox,
    protocol::{MAX_MESSAGE_BYTES, Note, invalid, message},
};

/// While this much waits for the window, states are left out.
const MAX_BYTES_WAITING: usize = 4 << 20;

/// Two are equal if they are of one connection.
pub struct Sending(pub(super) Arc<Outbox>);

/// Names a connection, and does not keep its messages.
#[derive(Default)]
pub struct ConnectionId(Weak<Outbox>);

impl Sending {
    pub fn id(&self) -> ConnectionId {
        ConnectionId(Arc::downgrade(&self.0))
    }

    pub fn is_on(&self, connection: &ConnectionId) -> bool {
        self.id().0.ptr_eq(&connection.0)
    }

    pub fn is_full(&self) -> bool {
        self.0.bytes() >= MAX_BYTES_WAITING
    }

    pub fn send(&self, notes: &[Note], chunks: &[u8]) -> io::Result<()> {
        let message = message(&notes, chunks);
        if message.len() > MAX_MESSAGE_BYTES {
            return Err(invalid("its steps take more than the limit of 64 MiB for one message"));
        }
        self.0.push(message, false);
        Ok(())
    }
}

impl PartialEq for Sending {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
