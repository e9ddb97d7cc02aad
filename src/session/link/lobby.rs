//! Decides which of the games that connect the window takes.

use std::time::Duration;

use tickscope_external::link::{Arrival, Connection, Listener, ListenerEvent};
use tickscope_record::link::protocol::Order;

use crate::session::{
    Session, SessionFactory, error::CommandResult, link::game::refuse, notices::Topic,
};

/// It outlasts any session.
pub struct Lobby {
    pub listener: Listener,
    /// Any game may replace the open run, if that is saved. This is for a window that was started
    /// with nothing to open.
    pub takes_any_game: bool,
    /// They would replace the open run, so the person is asked.
    offered: Vec<Connection>,
    /// Their first step has not arrived.
    accepted: Vec<Connection>,
}

impl Lobby {
    pub fn new(listener: Listener, takes_any_game: bool) -> Self {
        Self { listener, takes_any_game, offered: Vec::new(), accepted: Vec::new() }
    }

    /// The name of the newest game that waits for the person.
    pub fn offer(&self) -> Option<&str> {
        self.offered.last().map(|connection| &*connection.hello.name)
    }

    pub fn accept_offer(&mut self) {
        self.offered.pop().into_iter().for_each(|connection| self.accept(connection));
    }

    /// A game of the open run joins it. For another, this returns a new session.
    pub fn poll(&mut self, session: &mut Session, factory: &SessionFactory) -> Option<Session> {
        while let Some(event) = self.listener.next() {
            match event {
                ListenerEvent::Game(connection) => self.offered.push(connection),
                ListenerEvent::Problem(text) => session.context.notices.say(text),
            }
        }
        for connection in std::mem::take(&mut self.offered) {
            let is_free = self.takes_any_game && !session.is_unsaved && self.accepted.is_empty();
            match is_free || session.is_linked_to(&connection.hello.name) {
                true => self.accept(connection),
                false => self.offered.extend(Some(connection).filter(Connection::is_open)),
            }
        }
        let started = self.start_next(session, factory);
        started.unwrap_or_else(|error| {
            session.context.notices.report(Topic::Link, Err(error));
            None
        })
    }

    fn accept(&mut self, connection: Connection) {
        _ = connection.send(&Order::Run { speed: 1.0 });
        self.accepted.push(connection);
    }

    fn start_next(
        &mut self,
        session: &mut Session,
        factory: &SessionFactory,
    ) -> CommandResult<Option<Session>> {
        let arrivals = self.accepted.iter().map(|connection| connection.next(Duration::ZERO));
        let Some((index, arrival)) =
            arrivals.enumerate().find_map(|(index, it)| Some((index, it?)))
        else {
            return Ok(None);
        };
        let connection = self.accepted.remove(index);
        // Another game may be ready too, and it has woken the window already.
        (factory.wake)();
        match arrival {
            Arrival::Update(first) if session.can_join(&first) => {
                session.join(connection, first).map(|()| None)
            }
            Arrival::Update(first) => factory.linked(connection, first).map(Some),
            Arrival::Ended(Ok(())) => Ok(None),
            Arrival::Ended(Err(why)) => Err(refuse(&connection, &why).into()),
        }
    }
}
