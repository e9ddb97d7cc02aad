//! The window's end of a link with no window, for the adapters' tests.

use std::{error::Error, io, path::Path, sync::Arc, time::Duration};

use tickscope_external::link::{
    Arrival, Connection, LinkFolder, Listener, ListenerEvent, StreamBranch,
};
use tickscope_record::link::protocol::Order;

/// Takes the first game that links, and keeps one branch of it.
pub struct WindowStandIn {
    listener: Option<Listener>,
    connection: Option<Connection>,
    stream: Option<StreamBranch>,
}

impl WindowStandIn {
    /// `folder` is what the game's `Link::to` is given.
    pub fn listen(folder: &Path) -> io::Result<Self> {
        let listener = Listener::start(Some(LinkFolder::inside(folder)), None, Arc::new(|| {}))?;
        Ok(Self { listener: Some(listener), connection: None, stream: None })
    }

    /// Takes in what has arrived.
    pub fn poll(&mut self) -> Result<(), Box<dyn Error>> {
        if let Some(ListenerEvent::Game(connection)) =
            self.listener.as_ref().and_then(Listener::next)
        {
            self.connection = Some(connection);
            self.run(1.0);
        }
        while let Some(Arrival::Update(update)) =
            self.connection.as_ref().and_then(|it| it.next(Duration::ZERO))
        {
            let Some(stream) = &mut self.stream else {
                self.stream = Some(StreamBranch::start(update, None)?);
                continue;
            };
            stream.append(&update.notes, update.chunks)?;
        }
        Ok(())
    }

    /// The number of the last step that has arrived. A game may link some steps late.
    pub fn steps(&self) -> u64 {
        self.stream.as_ref().map_or(0, |stream| stream.branch().lanes.last_number())
    }

    /// Lets the game run at this speed.
    pub fn run(&self, speed: f64) {
        self.send(&Order::Run { speed });
    }

    /// Pauses the game.
    pub fn pause(&self) {
        self.send(&Order::Pause);
    }

    /// Asks for one step.
    pub fn step(&self) {
        self.send(&Order::Step);
    }

    /// Goes away, as a window that is closed does.
    pub fn disconnect(&mut self) {
        (self.listener, self.connection) = (None, None);
    }

    fn send(&self, order: &Order) {
        self.connection.as_ref().expect("a game has linked").send(order).expect("it is small");
    }
}
