//! A network in memory, which delivers each message a fixed number of frames late.

use std::{cell::RefCell, rc::Rc};

use ggrs::{Message, NonBlockingSocket};

pub const LAG_FRAMES: u32 = 4;

struct Packet {
    to: usize,
    frames_left: u32,
    message: Message,
}

#[derive(Clone, Default)]
pub struct Network(Rc<RefCell<Vec<Packet>>>);

impl Network {
    /// The address of a peer is its player number, 0 or 1.
    pub fn socket(&self, address: usize) -> Socket {
        Socket { network: self.clone(), address }
    }

    pub fn pass_frame(&self) {
        for packet in self.0.borrow_mut().iter_mut() {
            packet.frames_left = packet.frames_left.saturating_sub(1);
        }
    }
}

pub struct Socket {
    network: Network,
    address: usize,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let packet = Packet { to, frames_left: LAG_FRAMES, message: message.clone() };
        self.network.0.borrow_mut().push(packet);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut packets = self.network.0.borrow_mut();
        let arrived = packets.extract_if(.., |it| it.to == self.address && it.frames_left == 0);
        arrived.map(|packet| (1 - self.address, packet.message)).collect()
    }
}
